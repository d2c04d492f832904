"""patch-friction, "The box stays within 0.45 µm, even from a cold start": its creep in 10 s."""

import math

import sapien

SLOPE = math.atan(0.98 * 0.5)
TILT = [math.cos(SLOPE / 2), 0.0, -math.sin(SLOPE / 2), 0.0]


def creep(tgs: bool, iterations: int) -> float:
    sapien.physx.set_scene_config(enable_tgs=tgs)
    sapien.physx.set_body_config(iterations, 1, sleep_threshold=0.0)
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
    box.components[0].angular_damping = 0.0
    path = []
    for _ in range(11 * 240):
        scene.step()
        path.append(box.pose.p.tolist())
    return math.dist(path[239], path[-1])


print(f"TGS, 10 iterations: {creep(True, 10):.2g} m")
print(f"PGS, 255 iterations: {creep(False, 255):.2g} m")
