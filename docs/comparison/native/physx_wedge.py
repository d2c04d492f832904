"""jamming, "A wedge locks itself below its friction angle": 1 kg under 100 kg, μ = 0.6."""

import math

from sapien import Entity, Pose, Scene, physx


def slides(angle: float) -> bool:
    physx.set_body_config(sleep_threshold=0.0)
    scene = Scene([physx.PhysxCpuSystem()])
    scene.set_timestep(1 / 240)
    tilt, trees = Pose(q=[math.cos(angle / 2), 0, -math.sin(angle / 2), 0]), []
    for half, mass, centre, way in (
        ([0.4, 0.08, 0.02], 1.0, [0, 0, 0], [1, 0, 0, 0]),
        ([0.05] * 3, 100.0, [0.3, 0, 0.07], [math.sqrt(0.5), 0, -math.sqrt(0.5), 0]),
    ):
        guide = physx.PhysxArticulationLinkComponent()
        block = physx.PhysxArticulationLinkComponent(guide)
        block.attach(physx.PhysxCollisionShapeBox(half, physx.PhysxMaterial(0.6, 0.6, 0.0)))
        guide.joint.type, block.joint.type, block.mass = "fixed", "prismatic", mass
        block.joint.friction = block.linear_damping = 0.0
        block.joint.limits = [[-math.inf, math.inf]]
        block.joint.pose_in_parent = Pose(q=way)
        block.joint.pose_in_child = (tilt * Pose(centre)).inv() * Pose(q=way)
        for link in (guide, block):
            scene.add_entity(Entity().add_component(link))
        trees.append(block.articulation)
    path = []
    for _ in range(120):
        scene.step()
        path.append(float(trees[0].qpos[0]))
    return abs(path[-1] - path[47]) > 2e-4


low, high = 0.054, 0.7
while high - low > 1e-4:
    middle = (low + high) / 2
    low, high = (low, middle) if slides(middle) else (middle, high)
print(f"it lets go at {high:.3f} rad for {math.atan(0.6):.3f}")
