"""stick-slip, "The cycle has the period of a ride and a swing": 3.43 s at ω = 3 and V = 0.2.

The belt here is a long slab that really moves. The block should break loose at μ = 0.6.
"""

import sapien

STEP, SPEED = 1 / 240, 0.2


def cycle(plain: bool) -> str:
    sapien.physx.set_scene_config(bounce_threshold=2.0 * plain, enable_pcm=plain, enable_tgs=plain)
    sapien.physx.set_body_config(10 if plain else 255, 1, sleep_threshold=0.0)
    scene = sapien.Scene([sapien.physx.PhysxCpuSystem()])
    scene.set_timestep(STEP)
    rubber = sapien.physx.PhysxMaterial(0.6, 0.4, 0.0)
    slab = scene.create_actor_builder().add_box_collision(half_size=[3, 0.2, 0.02], material=rubber)
    belt = slab.set_initial_pose(sapien.Pose([0, 0, -0.02])).build_kinematic().components[0]
    builder = scene.create_actor_builder().set_initial_pose(sapien.Pose([0, 0, 0.03]))
    builder.add_box_collision(half_size=[0.08, 0.06, 0.03], material=rubber, density=1 / 1.152e-3)
    block = builder.build().components[0]
    block.angular_damping, block.linear_velocity = 0.0, [SPEED, 0, 0]
    turns, most = [], 0.0
    for step in range(1, 9 * 240):
        pull, before = 9.0 * block.entity_pose.p[0] + 0.4 * 9.81, block.linear_velocity[0]
        block.add_force_torque([-pull, 0, 0], [0, 0, 0])
        belt.kinematic_target = sapien.Pose([SPEED * step * STEP, 0, -0.02])
        scene.step()
        if block.linear_velocity[0] < 0 <= before:
            turns.append(step * STEP)
        if block.linear_velocity[0] > 0.9 * SPEED:
            most = max(most, pull / 9.81)
    return f"a period of {turns[2] - turns[1]:.2f} s; it rides until μ = {most:.2f}"


print("physx:", cycle(True))
print("physx-accurate:", cycle(False))
