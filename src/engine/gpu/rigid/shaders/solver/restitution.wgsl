// Newton's restitution: a second solve, in the islands where something bounces.

struct Impact { speed: f32, gain: f32, arrival: f32, slack: vec3f, nearest: f32, place: vec3f }
// WGSL reserves the word `target`.
struct Before { impulse: Rows, targets: vec3f, lost: f32 }

// Goes on to the second solve if something bounces.
fn apply_restitution() {
    enter(STORE);
    if !EXTRAS { return; }
    var bouncing = false;
    for (var index = invocation; index < cursor.contacts; index += INVOCATIONS) {
        var contact = load_contact(index);
        let bodies = contact.constraint.bodies;
        if !bounces(contact, load_deltas(bodies.a), load_deltas(bodies.b), lead()) { continue; }
        contact.bounced = true;
        store_contact_bounced(index, contact);
        flag_island(index);
        bouncing = true;
    }
    spent += share_of(cursor.contacts);
    cursor.bounced = anyone(bouncing);
    if uniformly(cursor.bounced) { bounce(); }
}

fn bounce() {
    for (var number = invocation; number < cursor.islands; number += INVOCATIONS) {
        var island = load_island(number);
        island.bounced = take_flag(number);
        island.chosen = island.bounced;
        island.failed = false;
        store_island(number, island);
        store_excess(number, vec3f());
    }
    for (var body = invocation; body < job.body_count; body += INVOCATIONS) {
        let change = load_change(body);
        store_inelastic(body, change);
        store_solver_body(body, SolverBody(change, FIRST_SWEEP * u32(load_body_model(body).free)));
    }
    if JOINTS { keep_inelastic_joints(); }
    barrier();
    for (var index = invocation; index < cursor.contacts; index += INVOCATIONS) {
        if !island_of(index).bounced { continue; }
        var contact = load_contact(index);
        let bodies = contact.constraint.bodies;
        store_before(index, retarget(&contact, load_deltas(bodies.a), load_deltas(bodies.b), lead()));
        store_contact_targets(index, contact);
    }
    spent += 2u * share_of(job.body_count) + share_of(cursor.contacts);
    enter(SOLVE_BOUNCE);
}

// What the Rust `bounce` does after its solve.
fn end_bounce() {
    enter(STORE);
    if !EXTRAS { return; }
    let fails = find_runaways();
    for (var index = invocation; index < cursor.contacts; index += INVOCATIONS) {
        if fails && !cursor.holds { store_held(index, Held()); }
        if !island_of(index).bounced { continue; }
        var contact = load_contact(index);
        let before = load_before(index);
        if island_of(index).failed {
            var held = load_held(index);
            undo_bounce(&contact, &held, before);
            store_held(index, held);
            store_solution(index, contact);
            store_contact_bounced(index, contact);
            store_contact_targets(index, contact);
            continue;
        }
        let a = load_deltas(contact.constraint.bodies.a);
        let b = load_deltas(contact.constraint.bodies.b);
        store_bounce(index, work_of(contact, before, a, b));
        let residual = residual_of(contact.constraint, a.change, b.change)[NORMAL];
        restore_target(&contact, before, residual, lead(), parameters.rate);
        store_contact_targets(index, contact);
    }
    cursor.holds = cursor.holds || fails;
    barrier();
    if fails && is_first() { undo_failed_islands(); }
    spent += share_of(cursor.contacts);
    barrier();
}

// A workgroup leaves this to its first invocation.
fn undo_failed_islands() {
    if JOINTS { undo_joints_bounce(); }
    for (var body = 0u; body < job.body_count; body++) {
        let number = island_number_of_body(body);
        if number != NONE && load_island(number).failed {
            store_solver_body(body, SolverBody(load_inelastic(body), 0u));
        }
    }
    for (var number = 0u; number < cursor.islands; number++) {
        var island = load_island(number);
        island.bounced = island.bounced && !island.failed;
        store_island(number, island);
    }
    spent += 2u * job.body_count + cursor.islands;
}

// Also says whether any island's bounce has failed, for whatever reason.
fn find_runaways() -> bool {
    for (var index = invocation; index < cursor.contacts; index += INVOCATIONS) {
        let contact = load_contact(index);
        let bodies = contact.constraint.bodies;
        if !(bodies.a_free && bodies.b_free && is_loaded(contact) && island_of(index).bounced) { continue; }
        let masses = vec2f(load_inertia(bodies.a).inverse_mass, load_inertia(bodies.b).inverse_mass);
        let speeds = vec2f(signed_speed(bodies.a), signed_speed(bodies.b));
        if runs_away(contact, masses, speeds, parameters.rate) { flag_island(index); }
    }
    island_barrier();
    var fails = false;
    for (var number = invocation; number < cursor.islands; number += INVOCATIONS) {
        var island = load_island(number);
        island.failed = take_flag(number) || island.failed;
        store_island(number, island);
        fails = fails || island.failed;
    }
    spent += share_of(cursor.contacts) + share_of(cursor.islands);
    return anyone(fails);
}

// A body's mean speed after the bounce, negative unless it grew.
fn signed_speed(body: u32) -> f32 {
    let before = twist_of(load_velocity(body));
    let after = mean_speed(load_inertia(body), load_axes(body), before + load_change(body));
    let forced = length(load_external(body).change[LINEAR]);
    return select(-after, after, after > mean_speed(load_inertia(body), load_axes(body), before) + forced);
}

fn runs_away(contact: Contact, inverse_masses: vec2f, speeds: vec2f, rate: f32) -> bool {
    let a_is_lighter = inverse_masses.x > inverse_masses.y;
    let masses = select(inverse_masses.yx, inverse_masses, a_is_lighter);
    let light_and_heavy = select(speeds.yx, speeds, a_is_lighter);
    let resolved = sqrt(contact.constraint.length * contact.thickness) * rate;
    return masses.x > masses.y * RUNAWAY_FACTOR
        && light_and_heavy.x > max(resolved, abs(light_and_heavy.y) * RUNAWAY_FACTOR);
}

fn undo_bounce(contact: ptr<function, Contact>, held: ptr<function, Held>, before: Before) {
    *held = Held(before.impulse + held_impulse(*held), 1.0, (*held).struck);
    (*contact).constraint.impulse = Rows();
    (*contact).constraint.targets[NORMAL] = before.targets;
    (*contact).law.resistance = vec3f();
    (*contact).law.points = mat4x3f();
    (*contact).bounced = true;
}

fn impact_of(contact: Contact, a: Deltas, b: Deltas, lead: f32) -> Impact {
    let own = contact.constraint;
    let support = contact.law.support;
    var slack = residual_of(own, a.change, b.change)[NORMAL];
    slack.x -= min_of(at_corners(support, slack));
    let left = at_corners(support, slack);
    let arrived = left <= vec4f(own.speed * IMPACT_SHARE);
    let approaches = select(vec4f(-HUGE), -at_corners(support, own.start[NORMAL]), arrived);
    let speed = -min_of(-approaches);
    let place = corner_row(support, first_of(approaches == vec4f(speed)));
    let gain = -dot(relative(own.frame, a.external_change, b.external_change)[NORMAL], place);
    let gap_rate = max(-dot(own.targets[NORMAL], place), 0.0);
    let fall = gain * (gap_rate * 2.0 + speed + gain * (0.25 - 0.5 * lead));
    let nearest = min_of(select(left, vec4f(HUGE), arrived));
    return Impact(speed, gain, sqrt(max(speed * speed + fall, 0.0)), slack, nearest, place);
}

fn bounces(contact: Contact, a: Deltas, b: Deltas, lead: f32) -> bool {
    let impact = impact_of(contact, a, b, lead);
    let elastic = contact.law.material.restitution > 0.0 && contact.law.softness <= 0.0;
    let pressed = max(length(a.external_change[LINEAR]), length(b.external_change[LINEAR]));
    let gain = max(impact.gain, select(0.0, pressed, contact.resting));
    let curving = max(dot(contact.constraint.targets[NORMAL], impact.place), 0.0) * 2.0;
    let least = contact.constraint.speed * IMPACT_SHARE + REST_SPEED;
    let fast = impact.speed > gain * BOUNCE_STEPS + curving + least;
    return is_loaded(contact) && elastic && fast;
}

fn retarget(contact: ptr<function, Contact>, a: Deltas, b: Deltas, lead: f32) -> Before {
    let old = *contact;
    let own = old.constraint;
    let impact = impact_of(old, a, b, lead);
    let e = old.law.material.restitution;
    let lift = impact.gain * (0.5 - lead);
    var normal = select(own.targets[NORMAL], -impact.slack, is_loaded(old));
    if old.bounced {
        let leaves = own.start[NORMAL] * (-e * impact.arrival / max(impact.speed, TINY));
        normal = leaves + vec3f(lift, 0.0, 0.0) - impact.slack * (own.speed * 8.0 / impact.nearest);
    } else if e > 0.0 && old.rebounding {
        if is_loaded(old) { normal.x -= e * max(dot(own.start[NORMAL], impact.place), 0.0); }
    } else if e > 0.0 && !old.resting {
        normal = vec3f(-sqrt(HUGE), 0.0, 0.0);
    }
    (*contact).constraint.targets[NORMAL] = normal;
    let lost = select(0.0, impact.arrival - impact.arrival * e, old.bounced);
    return Before(total_of(old), own.targets[NORMAL], lost);
}

fn restore_target(contact: ptr<function, Contact>, before: Before, residual: vec3f, lead: f32, rate: f32) {
    let old = *contact;
    let struck = old.bounced && is_loaded(old);
    var way = (residual + old.constraint.targets[NORMAL]) * lead;
    if !struck { way.x -= old.thickness * rate * DEEP_SHARE; }
    let ways = at_corners(old.law.support, way);
    let leaves = max(select(-min_of(-ways), dot(way, vec3f(1.0, pressure_now(old).centre)), struck), 0.0);
    let share = leaves / max(leaves - min(min_of(ways), 0.0), TINY);
    (*contact).constraint.correction[NORMAL] += way * share + vec3f(leaves - leaves * share, 0.0, 0.0);
    (*contact).constraint.targets[NORMAL] = before.targets;
}
