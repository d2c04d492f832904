// Block Gauss–Seidel sweeps over the contacts, with direct solves between them.

const FIRST_SWEEP = 1u;

fn next_sweep() -> u32 {
    return FIRST_SWEEP + cursor.at + 1u;
}

// For velocities or for positions, as the stage says, from the sweep with the index `cursor.at` on.
fn solve() {
    let positions = cursor.stage == SOLVE_POSITIONS;
    let most = select(job.iterations, min(job.iterations, CORRECTION_SWEEPS), positions);
    while uniformly(may_go_on()) {
        let change = sweep(positions);
        let converged = !(change > cursor.tolerance);
        let slowness = select(1.0, POINT_SLOWNESS, POINT_FRICTION);
        if !positions { cursor.error = select(change * slowness, cursor.tolerance, converged); }
        var broken = false;
        if uniformly(!positions && (converged || 2u * cursor.at >= most)) { broken = break_away(); }
        if !converged && trees_are_due(cursor.at, most, positions) && is_first() { solve_trees(); }
        let done = converged && !broken;
        if uniformly(done || cursor.at + 1u == most) {
            let longer = min(cursor.unconverged_streak + 1u, UNCONVERGED_STREAK);
            if !positions { cursor.unconverged_streak = select(longer, 0u, done); }
            enter(cursor.stage + 1u);
            break;
        }
        cursor.at += 1u;
        spent += 20u;
    }
}

fn trees_are_due(index: u32, most: u32, positions: bool) -> bool {
    let hopeful = cursor.unconverged_streak < UNCONVERGED_STREAK || (index == 1u && !positions);
    let scheduled = (index >= 1u && index <= 4u) || index % 4u == 2u;
    let planned = hopeful && scheduled && index + 1u < most;
    return (planned || (parameters.uneven && index > 0u)) && parameters.softness <= 0.0
        && job.direct != 0u;
}

// Gives the largest change of a contact's velocity, and raises `cursor.tolerance`.
fn sweep(backward: bool) -> f32 {
    let levels = broadcast(cursor.levels);
    var sizes = vec2f(0.0, cursor.tolerance);
    for (var level = 0u; level < levels; level++) {
        let index = own_contact(select(level, levels - 1u - level, backward));
        if index != NONE { sizes = max(sizes, visit(index)); }
        barrier();
    }
    spent += levels;
    sizes = largest_of_all(sizes);
    cursor.tolerance = sizes.y;
    return sizes.x;
}

// Solves a contact if it needs it. Gives the change of its velocity, and its rounding error.
fn visit(index: u32) -> vec2f {
    let bodies = load_body_pair(index);
    let a = load_solver_body(bodies.a);
    let b = load_solver_body(bodies.b);
    if max(a.dirty, b.dirty) < FIRST_SWEEP + cursor.at { return vec2f(); }
    var contact = load_contact(index);
    let residual = residual_of(contact.constraint, a.change, b.change);
    if !needs_solving(contact, residual) { return vec2f(); }
    let solved = solve_contact(&contact, residual, load_pyramid(0u));
    store_solution(index, contact);

    let own = contact.constraint;
    let load = own.impulse[NORMAL].x * own.block.normal[0].x;
    let noise = (load * CONVERGED_ULPS + own.speed * SPEED_ULPS) * EPSILON;
    apply(own, solved.step, select(0u, next_sweep(), solved.size > max(cursor.tolerance, noise)));
    spent += 4u;
    return vec2f(solved.size, noise);
}

fn store_solution(index: u32, contact: Contact) {
    store_contact_impulse(index, contact);
    if POINT_FRICTION { store_contact_points(index, contact); }
}

fn break_away() -> bool {
    let levels = broadcast(cursor.levels);
    var changed = false;
    for (var level = 0u; level < levels; level++) {
        let index = own_contact(level);
        if index != NONE && breaks_away(index) { changed = true; }
        barrier();
    }
    spent += levels;
    return anyone(changed);
}

// Turns a contact kinetic if it has begun to slide.
fn breaks_away(index: u32) -> bool {
    let law = load_contact(index).law;
    let has_two = law.material.static_friction != law.material.kinetic_friction;
    if law.kinetic || !has_two { return false; }
    var contact = load_contact(index);
    let slip = load_residual(contact.constraint)[FRICTION];
    if !slides(contact, slip, cursor.error) { return false; }
    contact.law.kinetic = true;
    contact.law.heading = slip;
    store_contact_heading(index, contact);
    mark_dirty(contact.constraint.bodies, next_sweep());
    return true;
}
