"""grasp, "At 90% of the limit the block does not creep, still or shaken": 2 kg, μ = 0.8, still.

It also holds the pads by PhysX's lock flags, which the adapter does not use.
"""

import math
from typing import Any

import sapien
from sapien import physx

GRIP = 2.0 * 9.81 / (2 * 0.8) / 0.9


def add(scene: Any, body: Any, half: list[float], mass: float, x: float) -> None:
    shape = physx.PhysxCollisionShapeBox(half, physx.PhysxMaterial(0.8, 0.8, 0.0))
    shape.density = mass / (8 * math.prod(half))
    body.attach(shape)
    body.linear_damping = body.angular_damping = 0.0
    entity = sapien.Entity().add_component(body)
    entity.pose = sapien.Pose([x, 0.0, 0.0])
    scene.add_entity(entity)


def creep(plain: bool, by_flags: bool) -> float:
    physx.set_scene_config(bounce_threshold=2.0 * plain, enable_pcm=plain, enable_tgs=plain)
    physx.set_body_config(10 if plain else 255, 1, sleep_threshold=0.0)
    scene = sapien.Scene([physx.PhysxCpuSystem()])
    scene.set_timestep(1 / 240)
    add(scene, block := physx.PhysxRigidDynamicComponent(), [0.03, 0.03, 0.04], 2.0, 0.0)
    pads = {}
    for side in (-1.0, 1.0):
        if by_flags:
            pad = physx.PhysxRigidDynamicComponent()
            pad.set_locked_motion_axes([False, True, True, True, True, True])
        else:
            pad = physx.PhysxArticulationLinkComponent(
                base := physx.PhysxArticulationLinkComponent()
            )
            base.joint.type, pad.joint.type = "fixed", "prismatic"
            pad.joint.limits, pad.joint.friction = [[-math.inf, math.inf]], 0.0
            pad.joint.pose_in_parent = sapien.Pose([0.035 * side, 0.0, 0.0])
            scene.add_entity(sapien.Entity().add_component(base))
        add(scene, pad, [0.005, 0.02, 0.02], 0.1, 0.035 * side)
        pads[side] = pad
    heights = []
    for _ in range(11 * 240):
        for side, pad in pads.items():
            pad.add_force_torque([-side * GRIP, 0.0, 0.0], [0.0, 0.0, 0.0])
        scene.step()
        heights.append(float(block.entity_pose.p[2]))
    return abs(heights[-1] - heights[239])


for case in ((True, False), (False, False), (False, True)):
    print("plain {}, lock flags {}:".format(*case), f"{creep(*case):.2g} m")
