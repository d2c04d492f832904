// Keeps a lasting contact on its curved path.

// The Rust `follow`: what it adds to the targets.
fn curvature_of(contact: Contact, inputs: Inputs) -> Rows {
    let frame = contact.constraint.frame;
    if inputs.collision.persists && !inputs.cached.bounced && inputs.cached.pivoted {
        return follow_pivot(contact, inputs);
    }
    if inputs.collision.shape > CYLINDER || contact.law.kinetic { return Rows(); }
    let bent = bend(inputs.b, frame.arm_b) - bend(inputs.a, frame.arm_a);
    return Rows(vec3f(), along_tangents(frame, bent) * (inputs.parameters.step * -0.5));
}

fn bend(body: Dynamics, arm: vec3f) -> vec3f {
    return cross(body.twist[ANGULAR], cross(body.twist[ANGULAR], arm));
}

// The Rust `pivot_velocity`, and the targets that follow from it.
fn follow_pivot(contact: Contact, inputs: Inputs) -> Rows {
    let own = contact.constraint;
    let support = contact.law.support;
    let gaps = inputs.collision.manifold.gaps;
    let row = corner_row(support, first_of(gaps == vec4f(min_of(gaps))));
    let pivot = own.frame.arm_b + tangents_of(own.frame) * row.yz;
    if !(length(pivot - inputs.cached.hint.pressure_centre) < own.length * PIVOT_TRAVEL) {
        return Rows();
    }
    let slip = slip_at(Pressure(row.yz, 0.0), contact.law.heading).xy;
    let closing = -dot(own.start[NORMAL], row);
    let half = (inputs.cached.pivot_velocity - vec3f(slip, -closing)) * 0.5;
    let aim = half.xy * min(length(slip) / max(length(half.xy), TINY), 1.0);
    let rise = clamp(half.z, min(closing, 0.0), max(closing, 0.0));
    return Rows(vec3f(rise, 0.0, 0.0), select(vec3f(aim, 0.0), vec3f(), contact.law.kinetic));
}
