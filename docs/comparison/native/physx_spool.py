"""compound-bodies, "It accelerates as the lever about its contact says": a level pull.

The spool's flanges are sapien's own cylinders, which are prisms of 32 sides.
"""

import math

import numpy as np
import sapien

sapien.physx.set_body_config(sleep_threshold=0.0)
scene = sapien.Scene([sapien.physx.PhysxCpuSystem()])
scene.set_timestep(1 / 240)
grippy = sapien.physx.PhysxMaterial(1.0, 1.0, 0.0)
scene.add_ground(-0.05, render=False, material=grippy)
flanges = scene.create_actor_builder()
for y in (-0.033, 0.033):
    pose = sapien.Pose([0.0, y, 0.0], [math.sqrt(0.5), 0.0, 0.0, math.sqrt(0.5)])
    flanges.add_cylinder_collision(pose, radius=0.05, half_length=0.003, material=grippy)
spool = flanges.build().components[0]
spool.mass, spool.cmass_local_pose, spool.angular_damping = 0.2, sapien.Pose(), 0.0
spool.inertia = [2.173e-4, 1.5625e-4, 2.173e-4]
speeds = []
for _ in range(120):
    spool.add_force_torque([0.4, 0.0, 0.0], [0.0, -0.4 * 0.025, 0.0])
    scene.step()
    speeds.append(spool.linear_velocity[0])
slope = np.polyfit(np.arange(47, 120) / 240, speeds[47:], 1)[0]
print(f"{slope:.3f} m/s² for {0.4 * 0.5 / 0.2625:.3f}")
