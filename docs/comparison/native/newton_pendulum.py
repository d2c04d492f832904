"""pendulum, "It keeps its energy to 0.1% over 100 swings", on XPBD and Kamino.

A rod is let go at 120°. Prints the share of its energy that it has lost after 101 s.
"""

import math

import warp as wp

wp.config.enable_backward = False
import newton  # noqa: E402

HALF, WIDTH, ANGLE, G = 0.1, 0.005, math.radians(120), 9.81
OWN_INERTIA = (HALF**2 + WIDTH**2) / 3


def loss(solver_name: str, rate: int, **options: object) -> float:
    builder, kind = newton.ModelBuilder(), getattr(newton.solvers, solver_name)
    kind.register_custom_attributes(builder)
    builder.begin_world()
    tilt = (0, math.sin(ANGLE / 2), 0, math.cos(ANGLE / 2))
    rod = builder.add_link(xform=((-HALF * math.sin(ANGLE), 0, -HALF * math.cos(ANGLE)), tilt))
    shape = newton.ModelBuilder.ShapeConfig(density=1 / (8 * WIDTH**2 * HALF))
    builder.add_shape_box(rod, hx=WIDTH, hy=WIDTH, hz=HALF, cfg=shape)
    frames = {"parent_xform": ((0, 0, 0), tilt), "child_xform": ((0, 0, HALF), (0, 0, 0, 1))}
    builder.add_articulation([builder.add_joint_revolute(-1, rod, axis=(0, 1, 0), **frames)])
    builder.end_world()
    model = builder.finalize()
    model.rigid_contact_max = 1
    solver = kind(model, **options)
    now, after, control = model.state(), model.state(), model.control()
    with wp.ScopedCapture() as capture:
        solver.step(now, after, control, None, 1 / rate)
        now.assign(after)
    for _ in range(101 * rate):
        wp.capture_launch(capture.graph)
    height, rates = now.body_q.numpy()[rod, 2] + HALF, now.body_qd.numpy()[rod]
    energy = G * height + (rates[:3] @ rates[:3] + OWN_INERTIA * rates[4] ** 2) / 2
    return float(1 - energy / (G * HALF * (1 - math.cos(ANGLE))))


print(f"xpbd: {loss('SolverXPBD', 960, joint_linear_relaxation=0.4):.3f}")
print(f"kamino: {loss('SolverKamino', 240):.3f}")
