"""patch-friction, "The box stays within 0.45 µm, even from a cold start", on XPBD and Kamino.

A box lies on a ramp at 98% of the limit. Prints its creep from 1 s to 11 s, and its sinking.
"""

import math

import numpy as np
import warp as wp

wp.config.enable_backward = False
import newton  # noqa: E402

MU = 0.5
ANGLE = math.atan(0.98 * MU)
NORMAL = np.array([-math.sin(ANGLE), 0, math.cos(ANGLE)])
TILT = (0, -math.sin(ANGLE / 2), 0, math.cos(ANGLE / 2))


def run(solver_name: str, rate: int, matching: str = "disabled", **options: object) -> None:
    builder, kind = newton.ModelBuilder(), getattr(newton.solvers, solver_name)
    kind.register_custom_attributes(builder)
    builder.default_shape_cfg.mu = MU
    builder.begin_world()
    builder.add_shape_box(-1, xform=((0, 0, 0.3), TILT), hx=0.8, hy=0.3, hz=0.05)
    box = builder.add_body(xform=(tuple((0, 0, 0.3) + (0.11 - 1e-9) * NORMAL), TILT))
    builder.add_shape_box(box, hx=0.12, hy=0.08, hz=0.06)
    builder.end_world()
    model = builder.finalize()
    pipeline = newton.CollisionPipeline(model, rigid_contact_max=8, contact_matching=matching)
    solver, contacts = kind(model, **options), pipeline.contacts()
    now, after, control = model.state(), model.state(), model.control()
    with wp.ScopedCapture() as capture:
        pipeline.collide(now, contacts)
        solver.step(now, after, control, contacts, 1 / rate)
        now.assign(after)
    places = []
    for seconds in (0, 1, 10):
        for _ in range(seconds * rate):
            wp.capture_launch(capture.graph)
        places.append(now.body_q.numpy()[box, :3].astype(float))
    creep = np.linalg.norm(np.cross(places[2] - places[1], NORMAL))
    sinking = (places[0] - places[2]) @ NORMAL
    print(f"{solver_name} {matching} {options}: creep {creep:.2g} m, sinking {sinking:.2g} m")


run("SolverXPBD", 960)
run("SolverXPBD", 960, "sticky", iterations=10, rigid_contact_con_weighting=False)
run("SolverKamino", 240)
