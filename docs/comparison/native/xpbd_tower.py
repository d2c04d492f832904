"""structures, "The top of the tower moves less than 1 µm in 10 s".

Prints how far the top layer of a tower of 36 blocks has gone after 10 s.
"""

import math

import numpy as np
import warp as wp

wp.config.enable_backward = False
import newton  # noqa: E402

LAYERS, RATE = 12, 960


def moved(matching: str, **options: object) -> float:
    builder = newton.ModelBuilder()
    builder.default_shape_cfg.mu = 0.5
    builder.add_ground_plane()
    for layer in range(LAYERS):
        for aside in (-0.025, 0, 0.025):
            place, half_turn = ((aside, 0), math.pi / 4) if layer % 2 == 0 else ((0, aside), 0)
            orientation = (0, 0, math.sin(half_turn), math.cos(half_turn))
            block = builder.add_body(xform=((*place, 0.015 * (layer + 0.5)), orientation))
            builder.add_shape_box(block, hx=0.0375, hy=0.0115, hz=0.0075)
    model = builder.finalize()
    pipeline = newton.CollisionPipeline(model, rigid_contact_max=4000, contact_matching=matching)
    solver, contacts = newton.solvers.SolverXPBD(model, **options), pipeline.contacts()
    now, after, control = model.state(), model.state(), model.control()
    start = now.body_q.numpy()[-3:, :3].copy()
    with wp.ScopedCapture() as capture:
        pipeline.collide(now, contacts)
        solver.step(now, after, control, contacts, 1 / RATE)
        now.assign(after)
    for _ in range(10 * RATE):
        wp.capture_launch(capture.graph)
    return float(np.linalg.norm(now.body_q.numpy()[-3:, :3] - start, axis=1).max())


print(f"xpbd: {moved('disabled'):.2g} m")
print(f"xpbd-accurate: {moved('sticky', iterations=10, rigid_contact_con_weighting=False):.2g} m")
