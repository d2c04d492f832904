// Carries the solution from one step to the next, through the contact cache.

fn warm_start() {
    find_islands();
    make_room_for_leads();
    hold_until_impact();
    let levels = broadcast(cursor.levels);
    for (var level = 0u; level < levels; level++) {
        let index = own_contact(level);
        if index != NONE {
            let contact = load_contact(index);
            apply(contact.constraint, applied(contact, held_by(index)), 0u);
        }
        barrier();
    }
    spent += levels;
    enter(SOLVE_VELOCITIES);
    if JOINTS { begin_task(FIRST_SOLVE); } else { end_warm_start(); }
}

// What follows the mechanisms' first solve.
fn end_warm_start() {
    if !POINT_FRICTION && job.shares_loads != 0u && is_first() { share_loads(); }
    if JOINTS { joint_job.task = NO_TASK; }
}

fn store_contacts() {
    var overlap = 0.0;
    for (var index = invocation; index < cursor.contacts; index += INVOCATIONS) {
        let contact = load_contact(index);
        let own = contact.constraint;
        let held = held_by(index);
        let end = own.start + relative(own.frame, load_change(own.bodies.a), load_change(own.bodies.b));
        store_cached(index, to_cache(contact, held, end, island_of(index).error, parameters.step));
        let work = dot6(applied(contact, held), own.start + end) * 0.5;
        store_outcome(index, Outcome(own.impulse[NORMAL].x, work));
        overlap = max(overlap, deep_overlap(contact));
    }
    var residual = 0.0;
    for (var number = invocation; number < cursor.islands; number += INVOCATIONS) {
        residual = max(residual, load_island(number).change);
    }
    let largest = largest_of_all(vec2f(overlap, residual));
    if is_first() { audit_solve(largest.x, largest.y); }
    if job.records_forces != 0u && is_first() { record_forces(); }
    if JOINTS { store_mechanisms(); }
    cursor.cached = cursor.contacts;
    spent += share_of(cursor.contacts) + share_of(cursor.islands);
}

// `end` is its velocity after the solve.
fn to_cache(contact: Contact, held: Held, end: Rows, error: f32, step: f32) -> CachedContact {
    let own = contact.constraint;
    let law = contact.law;
    let at = pressure_now(contact);
    let slip = end[FRICTION] - own.targets[FRICTION];
    var cached: CachedContact;
    cached.key = contact.key;
    cached.hint = Hint(is_loaded(contact), own.frame.arm_b + tangents_of(own.frame) * at.centre);
    cached.sliding = slides(contact, slip, error);
    cached.bounced = contact.bounced;
    cached.on_face = lies_flat(contact);
    cached.anchor = next_anchor(contact, slip * step, slips(contact, slip, error));
    cached.resistance = law.resistance;
    cached.pivoted = pivots(contact);
    cached.calm_time = contact.calm_time;
    let rise = dot(end[NORMAL], vec3f(1.0, at.centre));
    cached.pivot_velocity = vec3f(slip_at(at, end[FRICTION]).xy, rise);
    if POINT_FRICTION {
        cached.points = law.points;
        return cached;
    }
    cached.steady = !held.struck;
    cached.owed = max(held.share - 1.0, 0.0);
    var impulse = own.impulse;
    if cached.owed > 0.0 {
        impulse = held.whole;
        cached.hint.loaded = true;
    }
    let arm = select(own.frame.arm_a, own.frame.arm_b, own.bodies.b_free);
    cached.wrench = acting_at(wrench_of(own.frame, impulse), arm);
    return cached;
}

// Not by levels, as the contacts of one level may share a fixed body.
fn record_forces() {
    for (var index = 0u; index < cursor.contacts; index++) {
        let contact = load_contact(index);
        let impulse = applied(contact, held_by(index));
        if !(impulse[NORMAL].x > 0.0) { continue; }
        let own = contact.constraint;
        let normal = own.frame.normal * impulse[NORMAL].x;
        let friction = tangents_of(own.frame) * impulse[FRICTION].xy;
        add_impulses(own.bodies.a, -normal, -friction);
        add_impulses(own.bodies.b, normal, friction);
    }
    spent += cursor.contacts;
}

fn add_impulses(body: u32, normal: vec3f, friction: vec3f) {
    let old = load_recorded_impulses(body);
    store_recorded_impulses(body, RecordedImpulses(old.normal + normal, old.friction + friction));
}
