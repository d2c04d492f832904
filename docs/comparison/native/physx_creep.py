"""patch-friction, "The box stays within 0.45 µm, even from a cold start": its creep in 10 s."""

import math

import sapien

SLOPE = math.atan(0.98 * 0.5)
TILT = [math.cos(SLOPE / 2), 0.0, -math.sin(SLOPE / 2), 0.0]


def creep(plain: bool, mass: float) -> float:
    sapien.physx.set_scene_config(bounce_threshold=2.0 * plain, enable_pcm=plain, enable_tgs=plain)
    sapien.physx.set_body_config(10 if plain else 255, 1, sleep_threshold=0.0)
    scene = sapien.Scene([sapien.physx.PhysxCpuSystem()])
    scene.set_timestep(1 / 240)
    surface = sapien.physx.PhysxMaterial(0.5, 0.5, 0.0)
    ramp = scene.create_actor_builder()
    ramp.add_box_collision(half_size=[0.8, 0.3, 0.05], material=surface)
    ramp.set_initial_pose(sapien.Pose([0.0, 0.0, 0.3], TILT)).build_static()
    builder = scene.create_actor_builder()
    builder.add_box_collision(half_size=[0.12, 0.08, 0.06], material=surface)
    centre = [-0.11 * math.sin(SLOPE), 0.0, 0.3 + 0.11 * math.cos(SLOPE)]
    box = builder.set_initial_pose(sapien.Pose(centre, TILT)).build()
    body = box.components[0]
    body.angular_damping, body.mass, body.inertia = 0.0, mass, [0.01536, 0.027648, 0.0319488]
    path = []
    for _ in range(11 * 240):
        scene.step()
        path.append(box.pose.p.tolist())
    return math.dist(path[239], path[-1])


print(f"physx: {creep(True, 4.608):.2g} m")
for mass in (4.608, 4.6081, 4.6082, 4.6083):
    print(f"physx-accurate, {mass} kg: {creep(False, mass):.2g} m")
