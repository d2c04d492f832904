// Position correction: takes back overlaps, and the displacement of anchors.

// Goes on to a solve for positions, if some island needs it.
fn correct_positions() {
    for (var body = invocation; body < job.body_count; body += INVOCATIONS) {
        let change = load_change(body);
        store_motion(body, change);
        store_solver_body(body, SolverBody(change, 0u));
    }
    if JOINTS { forget_grasps(); }
    let needed = mark_displaced();
    for (var index = invocation; needed && index < cursor.contacts; index += INVOCATIONS) {
        var contact = load_contact(index);
        if has_law(ANCHORS_LAW) {
            contact.constraint.targets[FRICTION] += load_residual(contact.constraint)[FRICTION];
        }
        contact.constraint.targets += contact.constraint.correction;
        store_contact_targets(index, contact);
        contact.law.resists = false;
        if EXTRAS { store_contact_resists(index, contact); }
    }
    spent += share_of(job.body_count) + share_of(cursor.contacts) * u32(needed);
    enter(select(INTEGRATE, SOLVE_POSITIONS, needed));
}

fn mark_displaced() -> bool {
    let levels = broadcast(cursor.levels);
    for (var level = 0u; level < levels; level++) {
        let index = own_contact(level);
        if index != NONE {
            let own = load_contact(index).constraint;
            let island = island_of(index);
            let visible = own.length * parameters.rate * CORRECTION_SHARE;
            let least = min(island.error * CORRECTION_FACTOR, visible);
            if island.bounced || speed_of(own, own.correction) > least {
                mark_dirty(own.bodies, FIRST_SWEEP);
                flag_island(index);
            }
        }
        barrier();
    }
    island_barrier();
    var needed = false;
    for (var number = invocation; number < cursor.islands; number += INVOCATIONS) {
        var island = load_island(number);
        island.chosen = take_flag(number);
        store_island(number, island);
        needed = needed || island.chosen;
    }
    spent += levels + share_of(cursor.islands);
    return anyone(needed);
}

// The corrected change of velocity moves the bodies, and they keep the one from before.
fn end_correction() {
    for (var body = invocation; body < job.body_count; body += INVOCATIONS) {
        let corrected = load_change(body);
        store_solver_body(body, SolverBody(load_motion(body), 0u));
        store_motion(body, corrected);
    }
    barrier();
    if EXTRAS && cursor.bounced && is_first() { forbid_gain(); }
    barrier();
    move_anchors();
    if is_first() { audit_correction(); }
    spent += share_of(cursor.contacts) + share_of(job.body_count);
    enter(INTEGRATE);
}

fn move_anchors() {
    for (var index = invocation; index < cursor.contacts; index += INVOCATIONS) {
        if !island_of(index).chosen { continue; }
        let contact = load_contact(index);
        let own = contact.constraint;
        let a = load_motion(own.bodies.a) - load_change(own.bodies.a);
        let b = load_motion(own.bodies.b) - load_change(own.bodies.b);
        var slip = relative(own.frame, a, b)[FRICTION];
        let number = load_island_number(index);
        if is_jointed(number) && load_grasps(number) { slip = own.correction[FRICTION]; }
        var cached = load_cached(index);
        cached.anchor = add_to_anchor(cached.anchor, own.frame, slip * parameters.step);
        let torn = is_torn(contact) || (island_of(index).exact && !contact.law.stuck);
        if torn { cached.anchor = Anchor(cached.anchor.holds, vec3f(), 0.0); }
        cached.on_face = cached.on_face && (lies_flat(contact) || !island_of(index).exact);
        store_cached_anchor(index, cached);
    }
}
