"""grasp, "At 90% of the limit the block does not creep, still or shaken": the case `still`.

Two pads on slides squeeze a block. Prints how far it drops from 1 s to 11 s.
"""

import warp as wp

wp.config.enable_backward = False
import newton  # noqa: E402

MU, RATE = 0.8, 960
UPRIGHT = (0, 0, 0, 1)


def drop(mass: float, matching: str, **options: object) -> float:
    builder = newton.ModelBuilder()
    block = builder.add_body()
    shape = newton.ModelBuilder.ShapeConfig(mu=MU, density=mass / (0.06 * 0.06 * 0.08))
    builder.add_shape_box(block, hx=0.03, hy=0.03, hz=0.04, cfg=shape)
    for side in (-1, 1):
        pose = ((side * (0.035 - 1e-9), 0, 0), UPRIGHT)
        pad = builder.add_link(xform=pose)
        shape = newton.ModelBuilder.ShapeConfig(mu=MU, density=0.1 / (0.01 * 0.04 * 0.04))
        builder.add_shape_box(pad, hx=0.005, hy=0.02, hz=0.02, cfg=shape)
        builder.add_articulation([builder.add_joint_prismatic(-1, pad, parent_xform=pose)])
    model = builder.finalize()
    pipeline = newton.CollisionPipeline(model, rigid_contact_max=16, contact_matching=matching)
    solver, contacts = newton.solvers.SolverXPBD(model, **options), pipeline.contacts()
    now, after, control = model.state(), model.state(), model.control()
    grip = mass * 9.81 / (2 * MU) / 0.9
    now.body_f.assign([[force, 0, 0, 0, 0, 0] for force in (0, grip, -grip)])
    with wp.ScopedCapture() as capture:
        pipeline.collide(now, contacts)
        solver.step(now, after, control, contacts, 1 / RATE)
        wp.copy(now.body_q, after.body_q)
        wp.copy(now.body_qd, after.body_qd)
    heights = []
    for seconds in (1, 10):
        for _ in range(seconds * RATE):
            wp.capture_launch(capture.graph)
        heights.append(float(now.body_q.numpy()[block, 2]))
    return heights[0] - heights[1]


PRESET = {"iterations": 10, "rigid_contact_con_weighting": False, "joint_linear_relaxation": 0.4}
for kg in (0.2, 2):
    plain = drop(kg, "disabled", joint_linear_relaxation=0.4)
    print(f"{kg} kg: xpbd {plain:.2g} m, xpbd-accurate {drop(kg, 'sticky', **PRESET):.2g} m")
