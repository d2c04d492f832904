"""thin-parts, "A pad enters the plate by less than 1% of its thickness": 1 mm, under 40 N."""

import math

from sapien import Entity, Pose, Scene, physx

for name, plain in (("physx", True), ("physx-accurate", False)):
    physx.set_scene_config([0, 0, 0], 2.0 * plain, enable_pcm=plain, enable_tgs=plain)
    physx.set_body_config(10 if plain else 255, 1, 0.0)
    scene, steel = Scene([physx.PhysxCpuSystem()]), physx.PhysxMaterial(0.5, 0.5, 0.0)
    scene.set_timestep(1 / 240)
    sheet = scene.create_actor_builder()
    sheet.add_box_collision(half_size=[0.0005, 0.02, 0.04], material=steel, density=2000)
    plate = sheet.build().components[0]
    plate.inertia = [0.0064 / 3 * own for own in (0.002, 0.00160025, 0.00040025)]
    plate.angular_damping, pads = 0.0, []
    for side in (-1, 1):
        rail = physx.PhysxArticulationLinkComponent()
        pad = physx.PhysxArticulationLinkComponent(rail)
        pad.attach(physx.PhysxCollisionShapeBox([0.005, 0.01, 0.01], steel))
        pad.mass, pad.linear_damping, pad.joint.friction = 0.05, 0.0, 0.0
        rail.joint.type, pad.joint.type = "fixed", "prismatic"
        pad.joint.limits = [[-math.inf, math.inf]]
        pad.joint.pose_in_parent = Pose([side * 0.0055, 0, 0])
        scene.add_entity(Entity().add_component(rail))
        scene.add_entity(Entity().add_component(pad))
        pad.articulation.qf = [-40.0 * side]
        pads.append(pad.articulation)
    depth = 0.0
    for step in range(72):
        plate.add_force_torque([0, 0, -36.0 * (step > 36)], [0, 0, 0])
        scene.step()
        depth = max(depth, float(pads[0].qpos[0] - pads[1].qpos[0]) / 2)
    print(f"{name}: {depth:.2g} m")
