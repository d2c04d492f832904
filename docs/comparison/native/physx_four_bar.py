"""linkages, "The tip follows 3 θ″ = −3.5 g cos θ through the flat poses". It lies in y and z."""

import math
from typing import Any

from sapien import Entity, Pose, Scene, physx

STEP = 1 / 360
physx.set_body_config(sleep_threshold=0.0)
scene = Scene([physx.PhysxCpuSystem()])
scene.set_timestep(STEP)
base = physx.PhysxArticulationLinkComponent()
base.joint.type = "fixed"


def rod(parent: Any, on_parent: list[float], on_rod: list[float]) -> Any:
    link = physx.PhysxArticulationLinkComponent(parent)
    link.joint.type = "revolute_unwrapped"
    link.joint.limits, link.joint.friction = [[-math.inf, math.inf]], 0.0
    link.joint.pose_in_parent, link.joint.pose_in_child = Pose(on_parent), Pose(on_rod)
    link.mass, link.inertia, link.max_linear_velocity = 1.0, [1 / 12] * 3, 1e3
    link.linear_damping, link.angular_damping = 0.0, 0.0
    return link


cranks = [rod(base, [0, i, 0], [0, 0, -0.5]) for i in range(3)]
couplers = [rod(crank, [0, 0, 0.5], [0, -0.5, 0]) for crank in cranks[:2]]
for link in (base, *cranks, *couplers):
    scene.add_entity(Entity().add_component(link))
for coupler, crank in zip(couplers, cranks[1:], strict=True):
    pin = physx.PhysxDriveComponent(coupler)
    pin.parent, pin.pose_in_parent, pin.pose_in_child = crank, Pose([0, 0, 0.5]), Pose([0, 0.5, 0])
    pin.set_limit_y(0.0, 0.0)
    pin.set_limit_z(0.0, 0.0)
    coupler.entity.add_component(pin)
joints = base.articulation.active_joints
base.articulation.qvel = [-1.0 if joint.child_link in cranks else 1.0 for joint in joints]

theta, omega, strayed = math.pi / 2, -1.0, 0.0
for _ in range(3600):
    scene.step()
    for _ in range(100):
        omega -= 3.5 / 3 * 9.81 * math.cos(theta) * STEP / 100
        theta += omega * STEP / 100
    tip = 2 * cranks[0].entity_pose.p[1:]
    strayed = max(strayed, math.dist(tip, (math.cos(theta), math.sin(theta))))
print(f"the tip strays by {strayed:.2g} m")
