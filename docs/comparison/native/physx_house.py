"""structures, "No card moves 1 µm in 10 s": the house of seven cards."""

import math

from sapien import Pose, Scene, physx

LENGTH, THICKNESS, LEAN = 0.09, 0.0003, math.radians(15)
REACH = (LENGTH * math.sin(LEAN) + THICKNESS * math.cos(LEAN)) / 2
STOREY = LENGTH * math.cos(LEAN) + THICKNESS * math.sin(LEAN)
# Each card's x, z, and turn about y from upright.
CARDS = [(x + side * REACH, STOREY / 2, -side * LEAN) for x in (-0.04, 0.04) for side in (-1, 1)]
CARDS += [(0.0, STOREY + THICKNESS / 2, math.pi / 2)]
CARDS += [(side * REACH, 1.5 * STOREY + THICKNESS, -side * LEAN) for side in (-1, 1)]

for name, plain in (("physx", True), ("physx-accurate", False)):
    physx.set_scene_config(bounce_threshold=2.0 * plain, enable_pcm=plain, enable_tgs=plain)
    physx.set_body_config(10 if plain else 255, 1, 0.0)
    scene, paper = Scene([physx.PhysxCpuSystem()]), physx.PhysxMaterial(0.5, 0.5, 0.0)
    scene.set_timestep(1 / 240)
    scene.add_ground(0.0, render=False, material=paper)
    cards = []
    for x, z, turn in CARDS:
        card = scene.create_actor_builder()
        card.add_box_collision(half_size=[THICKNESS / 2, 0.03, LENGTH / 2], material=paper)
        card.set_initial_pose(Pose([x, 0, z], [math.cos(turn / 2), 0, math.sin(turn / 2), 0]))
        cards.append(entity := card.build())
        # sapien raises each moment of inertia to at least 1e-6 kg·m².
        squares = [own**2 for own in (THICKNESS, 0.06, LENGTH)]
        body = entity.components[0]
        body.inertia = [body.mass * (sum(squares) - own) / 12 for own in squares]
        body.angular_damping = 0.0
    starts, moved = [card.pose.p for card in cards], 0.0
    for _ in range(2400):
        scene.step()
        moved = max(moved, *map(math.dist, starts, (card.pose.p for card in cards)))
    print(f"{name}: {moved:.2g} m")
