// Block Gauss–Seidel sweeps over the contacts, with direct solves between them.

const FIRST_SWEEP = 1u;

fn next_sweep() -> u32 {
    return FIRST_SWEEP + cursor.at + 1u;
}

// Solves the chosen islands, for velocities or for positions as the stage says, from the sweep with
// the index `cursor.at` on. It gives way to the mechanisms within a sweep and within a direct solve.
fn solve() {
    let positions = cursor.stage == SOLVE_POSITIONS;
    let most = select(job.iterations, min(job.iterations, CORRECTION_SWEEPS), positions);
    if cursor.at == 0u && !is_after(SWEEP_SOLVE) { start_islands(); }
    while uniformly(may_go_on()) {
        if !(JOINTS && uniformly(is_after(SWEEP_SOLVE) || is_after(ROOT_SOLVE))) {
            sweep(positions);
            if JOINTS {
                begin_task(SWEEP_SOLVE);
                break;
            }
        }
        var plan = SweepPlan(true, true, false);
        if !(JOINTS && uniformly(is_after(ROOT_SOLVE))) {
            if uniformly(end_sweep(positions, 2u * cursor.at >= most) && !positions) { break_away(); }
            plan = plan_next_sweep(cursor.at > 0u && cursor.at + 1u < most);
            if plan.trees && is_first() { fold_trees(); }
            if JOINTS && is_at(MECHANISMS) { break; }
        }
        if plan.trees && is_first() { correct_trees(); }
        if JOINTS { joint_job.task = NO_TASK; }
        if uniformly(!plan.running || cursor.at + 1u == most) {
            cursor.solving = cursor.stage;
            let loops = plan.unsure && has_direct_solves() && job.has_newton != 0u;
            enter(select(cursor.stage + 1u, SOLVE_LOOPS, loops));
            break;
        }
        cursor.at += 1u;
        spent += 20u + 2u * share_of(cursor.islands);
    }
}

fn has_direct_solves() -> bool {
    return parameters.softness <= 0.0 && job.direct != 0u;
}

fn start_islands() {
    for (var number = invocation; number < cursor.islands; number += INVOCATIONS) {
        var island = load_island(number);
        island.running = island.chosen;
        island.hopeful = has_direct_solves();
        if island.chosen { island.tolerance = 0.0; }
        store_island(number, island);
    }
    spent += 3u * share_of(cursor.islands);
}

// The Rust `Island::rounding`.
fn island_rounding(number: u32, island: Island) -> f32 {
    return island.tolerance * select(1.0, NOISE_FACTOR, is_jointed(number));
}

// Takes in what the sweep found, and says whether any island is `due` to be judged.
fn end_sweep(positions: bool, late: bool) -> bool {
    var due = false;
    for (var number = invocation; number < cursor.islands; number += INVOCATIONS) {
        let found = take_peaks(number);
        var island = load_island(number);
        island.last_change = island.change;
        if island.running { island.change = found.x; }
        island.tolerance = max(island.tolerance, found.y);
        island.coarse = island.coarse || found.z > 0.0;
        let converged = island.running && !(island.change > island_rounding(number, island));
        if island.running && !positions {
            let slowness = select(1.0, POINT_SLOWNESS, POINT_FRICTION);
            island.error = select(island.change * slowness, island.tolerance, converged);
        }
        island.due = select(converged, island.running, late);
        island.running = island.running && !converged;
        store_island(number, island);
        due = due || island.due;
    }
    return anyone(due);
}

// Whether any island sweeps on, is due for a direct solve first, or may need Newton's method.
struct SweepPlan { running: bool, trees: bool, unsure: bool }

// Restarts the islands in which a contact broke away. The rest is the Rust `solve_trees`.
fn plan_next_sweep(with_trees: bool) -> SweepPlan {
    var votes = vec3u();
    for (var number = invocation; number < cursor.islands; number += INVOCATIONS) {
        var island = load_island(number);
        island.running = take_flag(number) || island.running;
        let unconverged = with_trees && island.running && island.change > island.tolerance;
        if unconverged && cursor.at > 1u {
            island.hopeful = island.hopeful && island.change * 10.0 < island.last_change;
        }
        island.due = island.hopeful && unconverged;
        store_island(number, island);
        votes |= vec3u(vec3(island.running, island.due, is_unsure(island)));
    }
    let anywhere = reduce(votes) != vec3u();
    return SweepPlan(anywhere.x, anywhere.y, anywhere.z);
}

fn sweep(backward: bool) {
    let levels = broadcast(cursor.levels);
    for (var level = 0u; level < levels; level++) {
        let index = own_contact(select(level, levels - 1u - level, backward));
        if index != NONE { visit(index); }
        barrier();
    }
    spent += levels;
    island_barrier();
}

// Solves a contact if it needs it. Its island's peaks take the change of its velocity, its rounding
// error, and whether that is coarse.
fn visit(index: u32) {
    let bodies = load_body_pair(index);
    let a = load_solver_body(bodies.a);
    let b = load_solver_body(bodies.b);
    let island = island_of(index);
    if !island.running || max(a.dirty, b.dirty) < FIRST_SWEEP + cursor.at { return; }
    var contact = load_contact(index);
    let residual = residual_of(contact.constraint, a.change, b.change);
    if !needs_solving(contact, residual) { return; }
    let solved = solve_contact(&contact, residual, load_pyramid(0u));
    store_solution(index, contact);

    let own = contact.constraint;
    let load = own.impulse[NORMAL].x * own.block.normal[0].x;
    let noise = (load * CONVERGED_ULPS + own.speed * SPEED_ULPS) * EPSILON;
    apply(own, solved.step, select(0u, next_sweep(), solved.size > max(island.tolerance, noise)));
    raise_island(index, vec4f(solved.size, noise, f32(noise > own.speed * REST_SHARE), 0.0));
    spent += 4u;
}

fn store_solution(index: u32, contact: Contact) {
    store_contact_impulse(index, contact);
    if POINT_FRICTION { store_contact_points(index, contact); }
}

fn break_away() {
    let levels = broadcast(cursor.levels);
    for (var level = 0u; level < levels; level++) {
        let index = own_contact(level);
        if index != NONE && breaks_away(index) { flag_island(index); }
        barrier();
    }
    if JOINTS { break_joints_away(); }
    spent += levels;
    island_barrier();
}

// Turns a contact kinetic if it has begun to slide.
fn breaks_away(index: u32) -> bool {
    let law = load_contact(index).law;
    let has_two = law.material.static_friction != law.material.kinetic_friction;
    let island = island_of(index);
    if law.kinetic || !has_two || !island.due { return false; }
    var contact = load_contact(index);
    let slip = load_residual(contact.constraint)[FRICTION];
    if !slides(contact, slip, island.error) { return false; }
    contact.law.kinetic = true;
    contact.law.heading = slip;
    store_contact_heading(index, contact);
    mark_dirty(contact.constraint.bodies, next_sweep());
    return true;
}
