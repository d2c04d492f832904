"""`study conform`, "an effort turns a hinge": why `xpbd` makes its two relaxations equal.

A torque turns a ball on an arm from rest. Prints its spin after 1 s, over torque × time / inertia.
"""

import warp as wp

wp.config.enable_backward = False
import newton  # noqa: E402

ARM, OWN_INERTIA, TORQUE, STEPS = 0.4, 0.004, 0.1, 960
UPRIGHT = (0, 0, 0, 1)


def spin(linear_relaxation: float) -> float:
    builder = newton.ModelBuilder(gravity=(0, 0, 0))
    inertia = wp.diag(wp.vec3(OWN_INERTIA))
    ball = builder.add_link(xform=((ARM, 0, 0), UPRIGHT), mass=1.0, inertia=inertia)
    pivot = ((-ARM, 0, 0), UPRIGHT)
    hinge = builder.add_joint_revolute(-1, ball, axis=(0, 0, 1), child_xform=pivot)
    builder.add_articulation([hinge])
    model = builder.finalize()
    solver = newton.solvers.SolverXPBD(model, joint_linear_relaxation=linear_relaxation)
    now, after, control = model.state(), model.state(), model.control()
    control.joint_f.fill_(TORQUE)
    for _ in range(STEPS):
        solver.step(now, after, control, None, 1 / STEPS)
        now, after = after, now
    return float(now.body_qd.numpy()[ball, 5])


for relaxation in (0.7, 0.4):
    ratio = spin(relaxation) * (OWN_INERTIA + ARM**2) / TORQUE
    print(f"joint_linear_relaxation {relaxation}: {ratio:.3f}")
