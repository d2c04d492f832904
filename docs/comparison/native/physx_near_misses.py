"""near-misses, "A body that clears the post by 1 mm is untouched", "Flush tiles act as one slab"
and "A crate keeps its speed on level rollers". The starts are those of the study's worst rows."""

import math
from typing import Any

from sapien import Entity, Pose, Scene, physx

Box, Sphere = physx.PhysxCollisionShapeBox, physx.PhysxCollisionShapeSphere
SLIPPERY = physx.PhysxMaterial(0.0, 0.0, 0.0)


def throw(fixed: list[tuple[Any, Pose]], shape: Any, start: Pose, speed: float, steps: int) -> Any:
    """Yields the body's velocity after each step."""
    scene, body = Scene([physx.PhysxCpuSystem()]), physx.PhysxRigidDynamicComponent()
    scene.set_timestep(1 / 240)
    parts = [(physx.PhysxRigidStaticComponent().attach(own), pose) for own, pose in fixed]
    for component, pose in (*parts, (body.attach(shape), start)):
        entity = Entity().add_component(component)
        entity.pose = pose
        scene.add_entity(entity)
    body.linear_velocity, body.angular_damping = [speed, 0, 0], 0.0
    for _ in range(steps):
        scene.step()
        yield body.linear_velocity


physx.set_body_config(sleep_threshold=0.0)
for offset in (0.01, 0.0004):
    physx.set_shape_config(contact_offset=offset)
    print(f"with a contact offset of {offset} m:")
    physx.set_scene_config(gravity=[0, 0, 0])
    rough = physx.PhysxMaterial(0.5, 0.5, 0.0)
    post = [(Box([0.05, 0.05, 0.4], rough), Pose([0, 0.05, 0]))]
    *_, end = throw(post, Sphere(0.05, rough), Pose([-0.2302271, -0.051, -0.1]), 3, 36)
    print(f"  the ball that clears the post loses {math.dist(end, (3, 0, 0)) / 3:.3f}")

    physx.set_scene_config(gravity=[0, 0, -9.81])
    places = (Pose([0.15 * i - 0.025, 0, -0.05]) for i in range(8))
    tiles = [(Box([0.075, 0.3, 0.05], SLIPPERY), place) for place in places]
    heading = [math.cos(math.radians(10)), 0, 0, math.sin(math.radians(10))]
    start = Pose([0.0762279, -0.2, 0.025 + 0.0266959], heading)
    *_, end = throw(tiles, Box([0.05, 0.05, 0.025], SLIPPERY), start, 3, 60)
    print(f"  the box on tiles loses {1 - end[0] / 3:.3f}")

    # The axis of sapien's cylinder is x.
    places = (Pose([0.08 * i, 0, -0.025], [0.5**0.5, 0, 0, 0.5**0.5]) for i in range(12))
    rollers = [(physx.PhysxCollisionShapeCylinder(0.025, 0.15, SLIPPERY), own) for own in places]
    path = throw(rollers, Box([0.14, 0.1, 0.05], SLIPPERY), Pose([0.13, 0, 0.05]), 2, 72)
    print(f"  the crate on rollers loses {max(abs(own[0] / 2 - 1) for own in path):.3f}")
