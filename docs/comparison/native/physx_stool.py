"""compound-bodies, "A three-legged stool stands still below μ m g R": at 99% of that, μ = 0.6."""

import math

from sapien import Pose, Scene, physx

UPRIGHT = [math.sqrt(0.5), 0.0, -math.sqrt(0.5), 0.0]

for name, plain in (("physx", True), ("physx-accurate", False)):
    physx.set_body_config(10 if plain else 255, 1, 0.0)
    physx.set_scene_config(bounce_threshold=2.0 * plain, enable_pcm=plain, enable_tgs=plain)
    scene, wood = Scene([physx.PhysxCpuSystem()]), physx.PhysxMaterial(0.6, 0.6, 0.0)
    scene.add_ground(0.0, render=False, material=wood)
    scene.set_timestep(1 / 240)
    parts = scene.create_actor_builder()
    parts.add_cylinder_collision(Pose([0, 0, 0.3], UPRIGHT), 0.18, 0.015, wood)
    for angle in (0.0, math.tau / 3, -math.tau / 3):
        leg = Pose([0.15 * math.cos(angle), 0.15 * math.sin(angle), 0.15], UPRIGHT)
        parts.add_capsule_collision(leg, 0.015, 0.135, wood)
    stool = parts.build().components[0]
    stool.angular_damping = 0.0
    for _ in range(120):
        stool.add_force_torque([0, 0, 0], [0, 0, 0.99 * 0.6 * stool.mass * 9.81 * 0.15])
        scene.step()
    print(f"{name}: it turns by {2 * math.asin(stool.entity_pose.q[3]):.2g} rad")
