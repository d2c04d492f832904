// Keeps a bounce from adding energy.

// WGSL reserves the word `external`.
struct Work { kinetic: vec3f, forced: f32, external_change: Rows, due: f32 }

fn work_of(contact: Contact, before: Before, a: Deltas, b: Deltas) -> Work {
    let own = contact.constraint;
    let total = total_of(contact);
    let sum = own.start * 2.0 + relative(own.frame, a.inelastic, b.inelastic);
    let more = relative(own.frame, a.change - a.inelastic, b.change - b.inelastic);
    let first = before.impulse;
    let added = total - first;
    let kinetic = vec3f(dot6(first, sum), dot6(first, more) + dot6(added, sum), dot6(added, more));
    let forcing = relative(own.frame, a.external_change, b.external_change);
    let due = total[NORMAL].x * (before.lost * 0.25 - own.speed * (WORK_ULPS * EPSILON));
    return Work(kinetic * 0.5, dot6(total, forcing), forcing, due);
}

fn excess_of(work: Work, contact: Contact) -> vec3f {
    let lifted = work.forced - dot6(total_of(contact), work.external_change);
    return work.kinetic + vec3f(0.0, lifted + work.due, 0.0);
}

fn excess_share(sums: vec3f) -> f32 {
    let constant = min(sums.x, 0.0);
    let linear = sums.y;
    let square = sums.z;
    if !(constant + linear + square > 0.0) { return 0.0; }
    let root = sqrt(max(linear * linear - 4.0 * square * constant, 0.0));
    return 1.0 - clamp((root - linear) / max(square * 2.0, TINY), 0.0, 1.0);
}

fn excess_in(number: u32) -> f32 {
    let island = load_island(number);
    return select(0.0, select(excess_share(load_excess(number)), 1.0, island.failed), island.bounced);
}

// A workgroup leaves this to its first invocation.
fn forbid_gain() {
    for (var index = 0u; index < cursor.contacts; index++) {
        let number = load_island_number(index);
        if !load_island(number).bounced { continue; }
        store_excess(number, load_excess(number) + excess_of(load_bounce(index), load_contact(index)));
    }
    if JOINTS {
        add_joints_excess();
        take_joints_excess();
    }
    for (var index = 0u; index < cursor.contacts; index++) {
        let excess = excess_in(load_island_number(index));
        if !(excess > 0.0) { continue; }
        let kinetic = load_bounce(index).kinetic;
        let kept = 1.0 - excess;
        let work = kinetic.x + (kinetic.y + kinetic.z * kept) * kept;
        store_outcome(index, Outcome(load_outcome(index).load, work));
    }
    for (var body = 0u; body < job.body_count; body++) {
        let number = island_number_of_body(body);
        if number == NONE { continue; }
        let excess = excess_in(number);
        if !(excess > 0.0) { continue; }
        let own = load_deltas(body);
        store_motion(body, own.motion + (own.inelastic - own.motion) * excess);
        store_solver_body(body, SolverBody(own.change + (own.inelastic - own.change) * excess, 0u));
    }
    spent += 2u * (cursor.contacts + job.body_count);
}
