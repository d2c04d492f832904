"""rolling, "It accelerates as a rolling body …"; and meshes, "A ball swings …"."""

import math
from typing import Any

import numpy as np
from sapien import Entity, Pose, Scene, physx


def roll(ground: Any, axes: Pose, centre: list[float], k: float, steps: int) -> Any:
    """Yields a ball of radius 0.1 m and inertia k m r² after each step."""
    physx.set_body_config(sleep_threshold=0.0)
    scene, ball = Scene([physx.PhysxCpuSystem()]), physx.PhysxRigidDynamicComponent()
    scene.set_timestep(1 / 240)
    ball.attach(physx.PhysxCollisionShapeSphere(0.1, ground.physical_material))
    ball.mass, ball.inertia, ball.angular_damping = 0.5, [k * 0.005] * 3, 0.0
    for body, pose in (
        (physx.PhysxRigidStaticComponent().attach(ground), axes),
        (ball, Pose(centre)),
    ):
        entity = Entity().add_component(body)
        entity.pose = pose
        scene.add_entity(entity)
    for _ in range(steps):
        scene.step()
        yield ball


# A hoop on a slope of 30° needs μ = 0.289 to roll. A plane's normal is its x.
ramp = physx.PhysxCollisionShapePlane(physx.PhysxMaterial(0.32, 0.256, 0.0))
tilt = Pose(q=[math.cos(math.pi / 6), 0.0, -0.5, 0.0])
speeds = [
    math.hypot(*own.linear_velocity) for own in roll(ramp, tilt, [0.05, 0, 0.0866025], 1, 240)
]
print(f"the hoop gains {(speeds[239] - speeds[47]) / 0.8:.3f} m/s² for 2.453")

grid = np.linspace(-0.15, 0.15, 31)
points = [(x, y, 0.5 - math.sqrt(0.25 - x * x - y * y)) for y in grid for x in grid]
corners = [31 * j + i for j in range(30) for i in range(30)]
triangles = [own for n in corners for own in ((n, n + 1, n + 32), (n, n + 32, n + 31))]
bowl = physx.PhysxCollisionShapeTriangleMesh(
    points, triangles, [1] * 3, physx.PhysxMaterial(1, 1, 0)
)
out = 0.4 * math.sin(0.2)
start = [out * math.cos(0.4), out * math.sin(0.4), 0.50005 - 0.4 * math.cos(0.2)]
path = np.array([own.entity_pose.p[0] for own in roll(bowl, Pose(), start, 0.4, 552)], dtype=float)
first, second = (
    i + path[i] / (path[i] - path[i + 1]) for i in np.where(np.diff(np.sign(path)) < 0)[0]
)
print(f"the ball in the bowl has a period of {(second - first) / 240:.4f} s for 1.5012")
