"""thin-parts, "A pad enters the plate by less than 1% of its thickness": a squeeze of 40 N."""

import warp as wp

wp.config.enable_backward = False
import newton  # noqa: E402

RATE, START = 960, 0.0055 - 1e-9

builder = newton.ModelBuilder(gravity=(0, 0, 0))
shape = newton.ModelBuilder.ShapeConfig(mu=0.5, density=2000)
builder.add_shape_box(builder.add_body(), hx=0.0005, hy=0.02, hz=0.04, cfg=shape)
for side in (-1, 1):
    pose = ((side * START, 0, 0), (0, 0, 0, 1))
    pad = builder.add_link(xform=pose)
    shape = newton.ModelBuilder.ShapeConfig(mu=0.5, density=0.05 / (0.01 * 0.02 * 0.02))
    builder.add_shape_box(pad, hx=0.005, hy=0.01, hz=0.01, cfg=shape)
    builder.add_articulation([builder.add_joint_prismatic(-1, pad, parent_xform=pose)])
model = builder.finalize()
pipeline = newton.CollisionPipeline(model)
solver = newton.solvers.SolverXPBD(model, joint_linear_relaxation=0.4)
contacts, now, after = pipeline.contacts(), model.state(), model.state()
sunk = 0.0
for step in range(round(0.3 * RATE)):
    pull = -0.9 * 40 if step > 0.15 * RATE else 0
    now.body_f.assign([[0, 0, pull, 0, 0, 0], [40, 0, 0, 0, 0, 0], [-40, 0, 0, 0, 0, 0]])
    pipeline.collide(now, contacts)
    solver.step(now, after, None, contacts, 1 / RATE)
    now, after = after, now
    left, right = now.body_q.numpy()[1:, 0]
    sunk = max(sunk, START - (right - left) / 2)
print(f"{sunk:.3g} m")
