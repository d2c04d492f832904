"""meshes, "Box or hull, on a plane or a mesh, it slides as Coulomb's law says".

A box slides down a flat mesh. Prints its mean acceleration from 0.2 s to 0.6 s.
"""

import math

import warp as wp

wp.config.enable_backward = False
import newton  # noqa: E402

MU, RATE = 0.5, 240
ANGLE = math.atan(1.8 * MU)
VERTICES = [(0.1 * i - 0.6, 0.1 * j - 0.2, 0.0) for i in range(13) for j in range(5)]
CORNERS = [5 * i + j + k for i in range(12) for j in range(4) for k in (0, 5, 6, 0, 6, 1)]


def acceleration(gap: float) -> float:
    builder = newton.ModelBuilder()
    newton.solvers.SolverKamino.register_custom_attributes(builder)
    builder.default_shape_cfg.mu, builder.rigid_gap = MU, gap
    builder.begin_world(gravity=(9.81 * math.sin(ANGLE), 0, -9.81 * math.cos(ANGLE)))
    builder.add_shape_mesh(-1, mesh=newton.Mesh(VERTICES, CORNERS, compute_inertia=False))
    box = builder.add_body(xform=((-0.45, 0.02, 0.03), (0, 0, math.sin(0.15), math.cos(0.15))))
    builder.add_shape_box(box, hx=0.06, hy=0.05, hz=0.03)
    builder.end_world()
    model = builder.finalize()
    pipeline = newton.CollisionPipeline(model, rigid_contact_max=256)
    solver, contacts = newton.solvers.SolverKamino(model), pipeline.contacts()
    now, control, speeds = model.state(), model.control(), []
    with wp.ScopedCapture() as capture:
        pipeline.collide(now, contacts)
        solver.step(now, now, control, contacts, 1 / RATE)
    for seconds in (0.2, 0.4):
        for _ in range(round(seconds * RATE)):
            wp.capture_launch(capture.graph)
        speeds.append(float(now.body_qd.numpy()[box, 0]))
    return (speeds[1] - speeds[0]) / 0.4


print(f"Coulomb's law: {9.81 * (math.sin(ANGLE) - MU * math.cos(ANGLE)):.3g} m/s²")
for rigid_gap in (0.1, 0.001):
    print(f"rigid_gap {rigid_gap}: {acceleration(rigid_gap):.3g} m/s²")
