// The three things that the solvers ask of a law: a local solve, which rows are equalities now,
// and the largest feasible step, which feasible.wgsl finds.

fn adopt_law(contact: ptr<function, Contact>, inputs: Inputs) {
    if has_law(ANCHORS_LAW) { prepare_anchors(contact, inputs); }
}

fn meets_target(contact: Contact) -> bool {
    return contact.law.stuck || !has_law(CONVEX_LAW);
}

fn lies_flat(contact: Contact) -> bool {
    return contact.law.bearing.on_face && contact.law.support.is_face && meets_target(contact);
}

fn needs_solving(contact: Contact, residual: Rows) -> bool {
    let impulse = contact.constraint.impulse;
    return dot6(impulse, impulse) > 0.0 || has_law(CONVEX_LAW)
        || min_of(at_corners(contact.law.support, residual[NORMAL])) < 0.0;
}

// A change of a contact's impulse, and its size as a speed.
struct Solved { step: Rows, size: f32 }

fn solve_contact(contact: ptr<function, Contact>, residual: Rows, pyramid: Pyramid) -> Solved {
    var step: Rows;
    if POINT_FRICTION {
        step = solve_corners(contact, residual, pyramid);
    } else {
        step = solve_patch(contact, residual, pyramid);
    }
    let own = (*contact).constraint;
    if !EXTRAS || !(*contact).law.resists { return Solved(step, effect_of(own, step)); }
    let torque = solve_rolling(contact, residual, step);
    return Solved(step + torque, max(effect_of(own, step), effect_of(own, torque)));
}

// `shift` leads from the contact's own origin to that of `frame`.
struct Equalities { frame: ContactFrame, least: Rows, shift: vec3f }

fn equalities_of(contact: Contact) -> Equalities {
    let old = contact.constraint.frame;
    let at = pressure_now(contact);
    let bearing = contact.law.bearing;
    let stuck = contact.law.stuck;
    let shift = tangents_of(old) * at.centre;
    let x = select(old.x, direction_or(tangents_of(old) * bearing.along, old.x), bearing.on_edge);
    let frame = ContactFrame(old.normal, x, old.arm_a + shift, old.arm_b + shift);

    let n = diagonal_of(contact.constraint.block.normal);
    let f = diagonal_of(contact.constraint.block.friction);
    let share = REDUNDANT_ULPS * EPSILON;
    let normal = vec3f(n.x, vec2f(max(n.y, n.z))) * share + TINY;
    let friction = vec3f(vec2f(max(f.x, f.y)), f.z) * share + TINY;
    let bears = vec3(true, bearing.on_face || bearing.on_edge, bearing.on_face);
    let least = Rows(
        select(vec3f(HUGE), normal, bears & vec3(meets_target(contact))),
        select(vec3f(HUGE), friction, vec3(stuck, stuck, stuck && at.radius > 0.0)),
    );
    return Equalities(frame, least, shift);
}

fn take_step(
    contact: ptr<function, Contact>, wanted: Rows, feasible: FeasibleStep, stops: bool,
) -> Rows {
    var step = wanted;
    if stops {
        (*contact).law.bearing = feasible.bearing;
        (*contact).law.stuck = feasible.stuck;
        if feasible.unloads { step = (*contact).constraint.impulse * -1.0; }
    }
    if POINT_FRICTION { step = share_out(contact, step); }
    (*contact).constraint.impulse += step;
    return step;
}
