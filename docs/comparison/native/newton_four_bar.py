"""linkages, "The tip follows 3 θ″ = −3.5 g cos θ through the flat poses": a double four-bar of
rods of 1 m and 1 kg turns for 10 s. Prints how far its tip strays, and where that ends."""

import math

import numpy as np
import warp as wp

wp.config.enable_backward = False
import newton  # noqa: E402

RATE, UPRIGHT = 360, (0, 0, 0, 1)


def turn(solver_name: str, substeps: int, speed: float = 1.0, **options: object) -> None:
    builder, kind = newton.ModelBuilder(), getattr(newton.solvers, solver_name)
    kind.register_custom_attributes(builder)
    builder.begin_world()

    def rod(x: float, z: float, moments: list[float]) -> int:
        inertia = wp.mat33(np.diag(moments))
        return int(builder.add_link(xform=((x, 0, z), UPRIGHT), mass=1.0, inertia=inertia))

    def hinge(parent: int, child: int, on_parent: list[float], on_child: list[float]) -> object:
        frames = {"parent_xform": (on_parent, UPRIGHT), "child_xform": (on_child, UPRIGHT)}
        return builder.add_joint_revolute(parent, child, axis=(0, 1, 0), **frames)

    cranks = [rod(i, 0.5, [1 / 12, 1 / 12, 1e-3]) for i in range(3)]
    couplers = [rod(i + 0.5, 1, [1e-3, 1 / 12, 1 / 12]) for i in range(2)]
    tree = [hinge(-1, crank, [i, 0, 0], [0, 0, -0.5]) for i, crank in enumerate(cranks)]
    tree += [hinge(cranks[i], couplers[i], [0, 0, 0.5], [-0.5, 0, 0]) for i in range(2)]
    builder.add_articulation(tree)
    for i in range(2):
        hinge(cranks[i + 1], couplers[i], [0, 0, 0.5], [0.5, 0, 0])
    builder.end_world()
    model = builder.finalize()
    if solver_name == "SolverSteel":
        model.steel.rigid_body_angular_damping.zero_()
    contacts = newton.CollisionPipeline(model, rigid_contact_max=1).contacts()
    solver, now, after, control = (
        kind(model, **options),
        model.state(),
        model.state(),
        model.control(),
    )
    now.joint_qd.assign(speed * np.array([1, 1, 1, -1, -1, -1, -1]))
    now.body_qd.assign(speed * np.array([[0.5, 0, 0, 0, 1, 0]] * 3 + [[1, 0, 0, 0, 0, 0]] * 2))
    with wp.ScopedCapture() as capture:
        solver.step(now, after, control, contacts, 1 / (RATE * substeps))
        now.assign(after)
    theta, omega, strayed, poses = math.pi / 2, -1.0, 0.0, now.body_q.numpy()
    for _ in range(10 * RATE):
        for _ in range(substeps):
            wp.capture_launch(capture.graph)
        for _ in range(20):
            theta += omega / (40 * RATE)
            omega -= 3.5 / 3 * 9.81 * math.cos(theta) / (20 * RATE)
            theta += omega / (40 * RATE)
        tip = 2 * poses[0, [0, 2]]
        strayed = max(strayed, math.dist(tip, (math.cos(theta), math.sin(theta))))
    print(f"{solver_name}: strays {strayed:.3g} m, and ends at {tip.round(3)} for [0.328 0.945]")


turn("SolverXPBD", 4, joint_linear_relaxation=0.4)
# A start that is faster by a millionth shows how much of each figure is rounding.
for start in (1.0, 1.000001):
    turn("SolverKamino", 1, start)
    turn("SolverSteel", 1, start)
