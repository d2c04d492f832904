// A contact: its constraint, its law, and how it came into this step.

struct Contact {
    // That of its pair of colliders.
    key: u32,
    resting: bool,
    rebounding: bool,
    bounced: bool,
    constraint: Constraint,
    law: ContactLaw,
    anchor: vec3f,
    thickness: f32,
    overlap: f32,
    arrives: bool,
    calm_time: f32,
    steady: bool,
    owed: f32,
}

// Stored apart, as few steps have it. `struck` is the Rust contact's.
struct Held { whole: Rows, share: f32, struck: bool }
// The two fields of the Rust contact that are set once the velocities are solved.
struct Outcome { load: f32, work: f32 }

fn held_impulse(held: Held) -> Rows {
    return held.whole * min(held.share, 1.0);
}

fn is_loaded(contact: Contact) -> bool {
    return contact.constraint.impulse[NORMAL].x > 0.0;
}

fn total_of(contact: Contact) -> Rows {
    return contact.constraint.impulse + rolling_rows(contact.law.resistance);
}

fn applied(contact: Contact, held: Held) -> Rows {
    return total_of(contact) + held_impulse(held);
}

// The Rust `error`.
fn error_of(contact: Contact, residual: Rows) -> f32 {
    let at = pressure_now(contact);
    let rise = dot(residual[NORMAL], vec3f(1.0, at.centre));
    let slip = select(0.0, length(slip_at(at, residual[FRICTION])), contact.law.stuck);
    let overshoot = -min_of(at_corners(contact.law.support, residual[NORMAL]));
    return max(select(0.0, max(rise, slip), is_loaded(contact)), overshoot);
}

fn pivots(contact: Contact) -> bool {
    return is_loaded(contact) && !contact.law.bearing.on_face && !contact.law.bearing.on_edge;
}

// For each corner.
fn closes(contact: Contact) -> vec4<bool> {
    let own = contact.constraint;
    let excess = at_corners(contact.law.support, own.targets[NORMAL] - own.start[NORMAL]);
    return excess > vec4f(own.speed * IMPACT_SHARE);
}

fn pressure_now(contact: Contact) -> Pressure {
    let law = contact.law;
    return pressure_of(law.support, contact.constraint.impulse[NORMAL], law.bearing);
}

fn slips(contact: Contact, slip: vec3f, error: f32) -> bool {
    return is_loaded(contact) && !contact.law.stuck
        && length(slip_at(pressure_now(contact), slip)) > error * SLIP_FACTOR;
}

// The second mask of the Rust `slips`.
fn slides(contact: Contact, slip: vec3f, error: f32) -> bool {
    let at = pressure_now(contact);
    let grows = length(slip_at(at, slip)) > length(slip_at(at, contact.law.heading));
    return slips(contact, slip, error) && (contact.law.kinetic || grows);
}
