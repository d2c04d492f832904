"""choosing-settings, "Some setting holds the block": two pads on slides squeeze a block at 90% of
its limit. Prints how far it has dropped after a second, and then after ten."""

import warp as wp

wp.config.enable_backward = False
import newton  # noqa: E402

MASS, MU, RATE, UPRIGHT = 0.5, 0.5, 240, (0, 0, 0, 1)
Kamino = newton.solvers.SolverKamino


def drop(method: str, **of_scc: object) -> None:
    builder = newton.ModelBuilder()
    Kamino.register_custom_attributes(builder)
    builder.begin_world()
    block = builder.add_body()
    shape = newton.ModelBuilder.ShapeConfig(mu=MU, density=MASS / 0.06**3)
    builder.add_shape_box(block, hx=0.03, hy=0.03, hz=0.03, cfg=shape)
    for side in (-1, 1):
        pose = ((side * (0.04 - 1e-9), 0, 0), UPRIGHT)
        pad, shape = builder.add_link(xform=pose), newton.ModelBuilder.ShapeConfig(mu=MU)
        builder.add_shape_box(pad, hx=0.01, hy=0.05, hz=0.05, cfg=shape)
        builder.add_articulation([builder.add_joint_prismatic(-1, pad, parent_xform=pose)])
    builder.end_world()
    model, config = builder.finalize(), Kamino.Config(dynamics_solver=method)
    for name, value in {"bilateral_solver_type": "LLTB", **of_scc}.items():
        setattr(config.scc, name, value)
    pipeline = newton.CollisionPipeline(model, rigid_contact_max=16)
    solver, contacts = Kamino(model, config=config), pipeline.contacts()
    now, control = model.state(), model.control()
    grip = MASS * 9.81 / (2 * MU * 0.9)
    now.body_f.assign([[force, 0, 0, 0, 0, 0] for force in (0, grip, -grip)])
    with wp.ScopedCapture() as capture:
        pipeline.collide(now, contacts)
        solver.step(now, now, control, contacts, 1 / RATE)
    drops = []
    for seconds in (1, 9):
        for _ in range(seconds * RATE):
            wp.capture_launch(capture.graph)
        drops.append(f"{-now.body_q.numpy()[block, 2]:.3g} m")
    print(method, of_scc, *drops)


drop("padmm")
drop("scc")
drop("scc", max_alternating_iterations=240)
drop("scc", use_schur_complement=True)
