"""pendulum, "The period is …"; and linkages, "Under that load it hangs and swings …"."""

import itertools
import math
from typing import Any

from sapien import Entity, Pose, Scene, physx


def hang(parent: Any, at: float, arm: float, mass: float, inertia: float) -> Any:
    """A link on a hinge about x, `at` above its parent's centre and `arm` below its own."""
    link = physx.PhysxArticulationLinkComponent(parent)
    link.mass, link.inertia, link.max_linear_velocity = mass, [inertia] * 3, 1e16
    link.linear_damping = link.angular_damping = link.joint.friction = 0.0
    link.joint.type, link.joint.limits = "revolute_unwrapped", [[-math.inf, math.inf]]
    link.joint.max_velocity = link.max_angular_velocity = 1e16
    link.joint.pose_in_parent, link.joint.pose_in_child = Pose([0, 0, at]), Pose([0, 0, -arm])
    return link


def swing(links: list[tuple[float, float, float, float]], start: float, steps: int) -> Any:
    """Yields a chain's articulation after each step."""
    physx.set_body_config(sleep_threshold=0.0)
    scene, chain = Scene([physx.PhysxCpuSystem()]), [physx.PhysxArticulationLinkComponent()]
    scene.set_timestep(1 / 240)
    chain[0].joint.type = "fixed"
    for own in links:
        chain.append(hang(chain[-1], *own))
    for link in chain:
        scene.add_entity(Entity().add_component(link))
    chain[0].articulation.qpos = [start] + [0.0] * (len(links) - 1)
    for _ in range(steps):
        scene.step()
        yield chain[0].articulation


angles = [float(own.qpos[0]) for own in swing([(0, -0.1, 1, 0.010025 / 3)], math.radians(170), 600)]
falls = [i + a / (a - b) for i, (a, b) in enumerate(itertools.pairwise(angles)) if a >= 0 > b]
print(f"the period from 170°: {(falls[1] - falls[0]) / 240:.6f} s for 1.787420")

links = [(-0.025 * (i > 0), -0.025, 0.01, 1.9e-6) for i in range(20)] + [(-0.025, 0.0, 10, 6.4e-3)]
highest = max(float(own.links[-1].entity_pose.p[2]) for own in swing(links, math.pi / 6, 480))
print(f"a ball of 1000 links' mass rises {highest + math.cos(math.pi / 6):.2g} m above its start")
