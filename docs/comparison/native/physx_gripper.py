"""gripper, "At 90% of the limit the bottle does not creep": two like servos, at μ = 0.3."""

import math

import numpy as np
from sapien import Entity, Pose, Scene, physx

FORCE = 0.5 * 9.81 / (2 * 0.3) / 0.9
ALONG_Z = [math.sqrt(0.5), 0.0, -math.sqrt(0.5), 0.0]
# The bottle's parts: radius, half-length, height and mass.
PARTS = [(0.03, 0.07, 0.0, 0.45), (0.012, 0.02, 0.09, 0.04), (0.015, 0.006, 0.116, 0.01)]

for name, plain in (("physx", True), ("physx-accurate", False)):
    physx.set_scene_config(enable_tgs=plain, enable_pcm=plain, bounce_threshold=2.0 * plain)
    physx.set_body_config(10 if plain else 255, sleep_threshold=0.0)
    glass, scene = physx.PhysxMaterial(0.3, 0.3, 0.0), Scene([physx.PhysxCpuSystem()])
    scene.set_timestep(1 / 240)
    builder = scene.create_actor_builder()
    for radius, half, z, mass in PARTS:
        volume = 2 * half * radius**2 * 16 * math.sin(math.tau / 32)
        builder.add_cylinder_collision(Pose([0, 0, z], ALONG_Z), radius, half, glass, mass / volume)
    bottle = builder.build().components[0]
    bottle.angular_damping = 0.0
    links = [physx.PhysxArticulationLinkComponent()]
    links[0].joint.type = "fixed"
    for x, axes in ((-0.034, [1, 0, 0, 0]), (0.034, [0, 0, 0, 1])):
        links.append(finger := physx.PhysxArticulationLinkComponent(links[0]))
        finger.attach(physx.PhysxCollisionShapeBox([0.004, 0.011, 0.018], glass))
        finger.mass, finger.linear_damping, slide = 0.05, 0.0, finger.joint
        slide.type, slide.limits, slide.friction = "prismatic", [[-math.inf, math.inf]], 0.0
        slide.pose_in_parent = Pose([x, 0, 0], axes)
        slide.set_drive_properties(5000.0, 0.0, FORCE)
        slide.set_drive_target(0.02)
    # The stiffness is that of sapien's own mimic joints.
    finger.articulation.create_fixed_tendon(links, [0, -1, 1], [0, -1, 1], stiffness=1e5)
    for link in links:
        scene.add_entity(Entity().add_component(link))
    heights = []
    for _ in range(11 * 240):
        scene.step()
        heights.append(bottle.entity_pose.p[2])
    print(f"{name}: {np.ptp(heights[239:]):.2g} m")
