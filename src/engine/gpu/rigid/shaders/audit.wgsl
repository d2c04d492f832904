// What the solver knows of its own errors. A workgroup leaves the sums to its first invocation.

// The host reads the first two.
struct Audit {
    gained: f32,
    lasting: f32,
    residual: f32,
    surplus: f32,
    overlap: f32,
    staying: f32,
    clock: f32,
}

// A contact's overlap as a share of the thinner body, if it is deep enough to count.
fn deep_overlap(contact: Contact) -> f32 {
    let deep = contact.overlap > contact.thickness * SKIN_SHARE;
    return select(0.0, contact.overlap / contact.thickness, deep);
}

fn audit_solve(overlap: f32, residual: f32) {
    var audit = load_audit(0u);
    audit.overlap = overlap;
    audit.residual = residual;
    store_audit(0u, audit);
}

// Adds the contacts' work, and ends the step.
fn audit_step() {
    var audit = load_audit(0u);
    for (var index = 0u; index < cursor.contacts; index++) { audit.surplus += load_outcome(index).work; }
    store_audit(0u, close_audit(audit, parameters));
    spent += cursor.contacts;
}

fn audit_correction() {
    var audit = load_audit(0u);
    for (var body = 0u; body < job.body_count; body++) {
        let deltas = load_deltas(body);
        let moved = deltas.motion[LINEAR] - deltas.change[LINEAR];
        let mass = 1.0 / max(load_inertia(body).inverse_mass, TINY);
        audit.surplus -= dot(moved, deltas.external_change[LINEAR]) * mass;
    }
    store_audit(0u, audit);
    spent += job.body_count;
}

// The Rust `Audit::end_step`.
fn close_audit(before: Audit, settings: Parameters) -> Audit {
    let rigid = settings.softness <= 0.0;
    var audit = before;
    audit.surplus = select(0.0, max(audit.surplus, 0.0), rigid);
    audit.gained = max(audit.gained, audit.surplus);
    audit.staying = select(min(audit.staying, audit.overlap), audit.overlap, audit.clock <= 0.0);
    audit.clock = select(0.0, audit.clock + settings.step, audit.staying > 0.0 && rigid);
    if audit.clock >= LASTING_TIME {
        audit.lasting = max(audit.lasting, audit.staying);
        audit.clock = 0.0;
    }
    audit.overlap = 0.0;
    return audit;
}
