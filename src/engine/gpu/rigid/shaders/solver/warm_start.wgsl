// Carries the solution from one step to the next, through the contact cache.

fn warm_start() {
    let levels = broadcast(cursor.levels);
    for (var level = 0u; level < levels; level++) {
        let index = own_contact(level);
        if index != NONE {
            let contact = load_contact(index);
            apply(contact.constraint, total_of(contact), 0u);
        }
        barrier();
    }
    spent += levels;
    enter(SOLVE_VELOCITIES);
}

fn store_contacts() {
    for (var index = invocation; index < cursor.contacts; index += INVOCATIONS) {
        let contact = load_contact(index);
        let own = contact.constraint;
        let change = relative(own.frame, load_change(own.bodies.a), load_change(own.bodies.b));
        let slip = own.start[FRICTION] + change[FRICTION];
        store_cached(index, to_cache(contact, slip, cursor.error, parameters.step));
    }
    if job.records_forces != 0u && is_first() { record_forces(); }
    cursor.cached = cursor.contacts;
    spent += share_of(cursor.contacts);
}

fn to_cache(contact: Contact, slip: vec3f, error: f32, step: f32) -> CachedContact {
    let own = contact.constraint;
    let law = contact.law;
    let pressure_centre = own.frame.arm_b + tangents_of(own.frame) * pressure_now(contact).centre;
    let arm = select(own.frame.arm_a, own.frame.arm_b, own.bodies.b_free);
    var cached: CachedContact;
    cached.key = contact.key;
    cached.hint = Hint(is_loaded(contact), pressure_centre);
    cached.sliding = slides(contact, slip, error);
    cached.bounced = contact.bounced;
    cached.on_face = lies_flat(contact);
    cached.anchor = next_anchor(contact, slip * step, slips(contact, slip, error));
    cached.resistance = law.resistance;
    if POINT_FRICTION {
        cached.points = law.points;
    } else {
        cached.wrench = acting_at(wrench_of(own.frame, own.impulse), arm);
    }
    return cached;
}

// Not by levels, as the contacts of one level may share a fixed body.
fn record_forces() {
    for (var index = 0u; index < cursor.contacts; index++) {
        let contact = load_contact(index);
        if !is_loaded(contact) { continue; }
        let own = contact.constraint;
        let normal = own.frame.normal * own.impulse[NORMAL].x;
        let friction = tangents_of(own.frame) * own.impulse[FRICTION].xy;
        add_impulses(own.bodies.a, -normal, -friction);
        add_impulses(own.bodies.b, normal, friction);
    }
    spent += cursor.contacts;
}

fn add_impulses(body: u32, normal: vec3f, friction: vec3f) {
    let old = load_recorded_impulses(body);
    store_recorded_impulses(body, RecordedImpulses(old.normal + normal, old.friction + friction));
}
