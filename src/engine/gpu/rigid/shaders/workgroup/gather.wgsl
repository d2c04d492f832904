// Gathers the values that kernels take from a body's records, and scatters what they change. The
// compiler drops the loads of whatever a caller does not use.

fn twist_of(velocity: Velocity) -> Twist {
    return Twist(velocity.linear.high, velocity.angular.high);
}

fn load_axes(body: u32) -> mat3x3f {
    return axes_of(load_orientation(body).high);
}

fn load_body(body: u32) -> Body {
    return Body(load_position(body), load_orientation(body), load_velocity(body));
}

fn store_body(body: u32, value: Body) {
    store_position(body, value.position);
    store_orientation(body, value.orientation);
    store_velocity(body, value.velocity);
}

fn load_body_pose(body: u32) -> Pose {
    let twist = twist_of(load_velocity(body));
    let ahead = load_external(body);
    return Pose(
        load_position(body),
        load_axes(body),
        load_heading(body).velocity,
        twist[ANGULAR] + ahead.change[ANGULAR],
        load_heading(body).kick,
        ahead.reach,
        load_belt(body).disturbed,
        vec3f(),
    );
}

// As `find_bounds` has placed it.
fn load_collider(collider: u32) -> Collider {
    return Collider(load_shape(collider), load_pose(collider));
}

fn load_dynamics(body: u32) -> Dynamics {
    let belt = load_belt(body);
    let inertia = load_inertia(body);
    return Dynamics(
        twist_of(load_velocity(body)),
        belt.velocity,
        belt.change,
        load_external(body).speed,
        load_inverse_mass(body),
        vec2f(inertia.inverse_mass, -max_of(-inertia.inverse_moments)),
    );
}

fn load_change(body: u32) -> Twist {
    return load_solver_body(body).change;
}

fn load_deltas(body: u32) -> Deltas {
    let external_change = load_external(body).change;
    return Deltas(external_change, load_motion(body), load_inelastic(body), load_change(body));
}

fn load_body_pair(contact: u32) -> BodyPair {
    return load_contact(contact).constraint.bodies;
}

fn load_residual(own: Constraint) -> Rows {
    return residual_of(own, load_change(own.bodies.a), load_change(own.bodies.b));
}

// Applies an impulse to a constraint's free bodies, and marks them dirty up to this sweep.
fn apply(own: Constraint, impulse: Rows, sweep: u32) {
    let wrench = wrench_of(own.frame, impulse);
    let bodies = own.bodies;
    if bodies.a_free { apply_to(bodies.a, acting_at(wrench, own.frame.arm_a) * -1.0, sweep); }
    if bodies.b_free { apply_to(bodies.b, acting_at(wrench, own.frame.arm_b), sweep); }
}

fn apply_to(body: u32, impulse: Twist, sweep: u32) {
    let before = load_solver_body(body);
    let change = before.change + response(load_inverse_mass(body), impulse);
    store_solver_body(body, SolverBody(change, max(before.dirty, sweep)));
}

fn mark_dirty(bodies: BodyPair, sweep: u32) {
    if bodies.a_free { store_solver_body(bodies.a, SolverBody(load_change(bodies.a), sweep)); }
    if bodies.b_free { store_solver_body(bodies.b, SolverBody(load_change(bodies.b), sweep)); }
}
