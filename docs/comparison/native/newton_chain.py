"""linkages, "Under that load it hangs and swings as a rigid pendulum", on XPBD and Kamino.

A ball of 10 kg hangs from 20 links of 10 g, tilted by 30°. Prints where it is after 2 s.
"""

import math

import warp as wp

wp.config.enable_backward = False
import newton  # noqa: E402

LINKS, TILT = 20, math.radians(30)
HALF, UPRIGHT = 0.5 / LINKS, (0, 0, 0, 1)
TURNED = (0, math.sin(TILT / 2), 0, math.cos(TILT / 2))


def pose(depth: float) -> object:
    return (-depth * math.sin(TILT), 0, -depth * math.cos(TILT)), TURNED


def swing(solver_name: str, rate: int, **options: object) -> None:
    builder, kind = newton.ModelBuilder(), getattr(newton.solvers, solver_name)
    kind.register_custom_attributes(builder)
    builder.begin_world()
    joints, above, hook = [], -1, pose(0)
    for index in range(LINKS + 1):
        if index < LINKS:
            body, offset = builder.add_link(xform=pose((2 * index + 1) * HALF)), HALF
            volume = math.pi * 0.006**2 * (2 * HALF - 2 / 3 * 0.006)
            shape = newton.ModelBuilder.ShapeConfig(density=0.01 / volume)
            builder.add_shape_capsule(body, radius=0.006, half_height=HALF - 0.006, cfg=shape)
        else:
            body, offset = builder.add_link(xform=pose(1)), 0
            shape = newton.ModelBuilder.ShapeConfig(density=10 / (4 / 3 * math.pi * 0.04**3))
            builder.add_shape_sphere(body, radius=0.04, cfg=shape)
        frames = {"parent_xform": hook, "child_xform": ((0, 0, offset), UPRIGHT)}
        joints.append(builder.add_joint_revolute(above, body, axis=(0, 1, 0), **frames))
        above, hook = body, ((0, 0, -HALF), UPRIGHT)
    builder.add_articulation(joints)
    builder.end_world()
    model = builder.finalize()
    pipeline = newton.CollisionPipeline(model, rigid_contact_max=300)
    solver, contacts = kind(model, **options), pipeline.contacts()
    now, after, control = model.state(), model.state(), model.control()
    with wp.ScopedCapture() as capture:
        pipeline.collide(now, contacts)
        solver.step(now, after, control, contacts, 1 / rate)
        now.assign(after)
    for _ in range(2 * rate):
        wp.capture_launch(capture.graph)
    print(solver_name, now.body_q.numpy()[-1, :3])


swing("SolverXPBD", 960, joint_linear_relaxation=0.4)
swing("SolverKamino", 240)
