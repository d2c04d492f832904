"""braking, "A wheel braked just short of the limit stops on static friction": 5.78 m from 10 m/s.

The wheel is sapien's cylinder, a prism of 32 sides, or a ball of the same inertia. Its axle slides
along x and z in an articulation, where the adapter has a D6 joint.
"""

import math

import sapien
from sapien import Pose, physx

RADIUS, HALF = 0.3, math.sqrt(0.5)
# Each joint's kind, the rotation of x onto its axis, its link's mass, and its first rate.
JOINTS = [
    ("prismatic", [1, 0, 0, 0], 1e-6, 10.0),
    ("prismatic", [HALF, 0, -HALF, 0], 5.0, 0.0),
    ("revolute_unwrapped", [HALF, 0, 0, HALF], 20.0, 10.0 / RADIUS),
]


def distance(is_round: bool, share: float) -> float:
    physx.set_body_config(10, 1, sleep_threshold=0.0)
    scene = sapien.Scene([physx.PhysxCpuSystem()])
    scene.set_timestep(1 / 480)
    road = physx.PhysxMaterial(0.9, 0.8, 0.0)
    scene.add_ground(-RADIUS, render=False, material=road)
    links = [physx.PhysxArticulationLinkComponent()]
    links[0].joint.type = "fixed"
    for kind, axes, mass, _ in JOINTS:
        links.append(link := physx.PhysxArticulationLinkComponent(links[-1]))
        link.mass, link.inertia = mass, [mass * RADIUS**2 / 2] * 3
        link.linear_damping = link.angular_damping = link.joint.friction = 0.0
        link.joint.type, link.joint.limits = kind, [[-math.inf, math.inf]]
        link.joint.pose_in_parent = link.joint.pose_in_child = Pose(q=axes)
        link.max_linear_velocity = 100.0
    prism = physx.PhysxCollisionShapeCylinder(RADIUS, 0.1, road)
    prism.local_pose = Pose(q=JOINTS[2][1])
    link.attach(physx.PhysxCollisionShapeSphere(RADIUS, road) if is_round else prism)
    link.joint.set_drive_properties(0.0, 1e15, share * 0.9 * 9.81 * RADIUS * 35.0)
    for own in links:
        scene.add_entity(sapien.Entity().add_component(own))
    link.articulation.qvel = [rate for *_, rate in JOINTS]
    while link.linear_velocity[0] > 0.1:
        scene.step()
    return float(link.entity_pose.p[0])


for is_round, share in ((False, 0.98), (True, 0.98), (True, 0.8)):
    exact = 100.0 / (2 * share * 0.9 * 9.81)
    found = distance(is_round, share)
    print(f"{'ball' if is_round else 'prism'} at {share:.0%}: {found:.2f} m for {exact:.2f}")
