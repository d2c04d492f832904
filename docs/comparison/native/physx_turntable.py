"""conform, "a turning plane turns a box": why the adapter has no kinematic turntable under PGS."""

import math

import sapien

for tgs in (True, False):
    sapien.physx.set_scene_config(enable_tgs=tgs)
    scene = sapien.Scene([sapien.physx.PhysxCpuSystem()])
    slab = scene.create_actor_builder().add_box_collision(half_size=[1.0, 1.0, 0.1])
    table = slab.build_kinematic().components[0]
    crate = scene.create_actor_builder().add_box_collision(half_size=[0.2, 0.2, 0.1])
    box = crate.set_initial_pose(sapien.Pose([0.0, 0.0, 0.2])).build().components[0]
    box.sleep_threshold = 0.0
    for step in range(1, 101):
        half = step * scene.timestep / 2
        table.kinematic_target = sapien.Pose(q=[math.cos(half), 0.0, 0.0, math.sin(half)])
        scene.step()
    print(f"{'TGS' if tgs else 'PGS'}: {box.angular_velocity[2]:.3f} rad/s on a table at 1 rad/s")
