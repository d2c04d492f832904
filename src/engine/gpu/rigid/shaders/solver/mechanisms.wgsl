// Mechanisms in the stages of the solver. A world with joints always has a single invocation.

fn is_jointed(island: u32) -> bool {
    return JOINTS && island < joint_job.islands;
}

// The Rust `sweep_mechanisms`, before its solve.
fn is_due_in_sweep() -> bool {
    if !load_island(mechanism.island).running { return false; }
    var due = false;
    for (var member = outline.members.x; member < outline.free_end; member++) {
        due = due || load_solver_body(body_of(member)).dirty >= FIRST_SWEEP + cursor.at;
    }
    if !due { mechanism.last_error = 0.0; }
    spent += count_in(outline.members);
    return due;
}

// The rest of it. That depends only on what was `found` before the solve, and says whether there is to be one.
fn judge_sweep(found: vec2f) -> bool {
    let error = found.x;
    let matters = error > max(load_island(mechanism.island).tolerance, found.y);
    for (var member = outline.members.x; matters && member < outline.free_end; member++) {
        store_solver_body(body_of(member), SolverBody(load_change(body_of(member)), next_sweep()));
    }
    mechanism.last_error = error;
    raise_peaks(mechanism.island, bitcast<vec4u>(abs(vec4f(found, 0.0, 0.0))));
    spent += count_in(outline.members);
    return mechanism.unchecked || error > joint_job.noise * CONVERGED_ULPS;
}

fn break_joints_away() {
    for (var index = 0u; index < job.mechanism_count; index++) {
        open_mechanism(index);
        spent += 6u;
        if !is_active() { continue; }
        let island = load_island(mechanism.island);
        if !island.due || !break_mechanism_away(island.error) { continue; }
        let body = body_of(outline.members.x);
        store_solver_body(body, SolverBody(load_change(body), next_sweep()));
        raise_peaks(mechanism.island, bitcast<vec4u>(vec4f(1.0, 0.0, 0.0, 0.0)));
    }
}

// Before the solve for positions.
fn forget_grasps() {
    for (var island = 0u; island < joint_job.islands; island++) { store_grasps(island, false); }
    spent += joint_job.islands;
}

fn keep_inelastic_joints() {
    let last = load_mechanism_model(job.mechanism_count - 1u);
    for (var block = 0u; block < last.blocks.y; block++) { store_row_inelastic(block, load_row_impulse(block)); }
    for (var joint = 0u; joint < last.joints.y; joint++) { store_inelastic_modes(joint, load_modes(joint)); }
    spent += 2u * last.blocks.y;
}

// The bodies go back with the rest of their islands.
fn undo_joints_bounce() {
    for (var index = 0u; index < job.mechanism_count; index++) {
        open_mechanism(index);
        spent += 3u + 2u * count_in(outline.blocks);
        if !is_active() || !load_island(mechanism.island).failed { continue; }
        for (var block = outline.blocks.x; block < outline.blocks.y; block++) {
            store_row_impulse(block, load_row_inelastic(block));
        }
        for (var joint = outline.joints.x; joint < outline.joints.y; joint++) {
            var modes = load_inelastic_modes(joint);
            modes.axis.heading = load_modes(joint).axis.heading;
            modes.ball.heading = load_modes(joint).ball.heading;
            store_modes(joint, modes);
        }
    }
}

// The mechanisms' part in the Rust `forbid_gain`: first in the islands' sums, and then with their shares.
fn add_joints_excess() {
    for (var index = 0u; index < job.mechanism_count; index++) {
        open_mechanism(index);
        spent += 4u;
        if !is_active() || !load_island(mechanism.island).bounced { continue; }
        store_excess(mechanism.island, load_excess(mechanism.island) + vec3f(0.0, work_of_correction(), 0.0));
    }
}

fn take_joints_excess() {
    for (var index = 0u; index < job.mechanism_count; index++) {
        open_mechanism(index);
        spent += 2u + count_in(outline.blocks);
        if !is_active() { continue; }
        let excess = excess_in(mechanism.island);
        for (var block = outline.blocks.x; excess > 0.0 && block < outline.blocks.y; block++) {
            let kept = load_row_kept(block);
            store_row_kept(block, kept + (load_row_inelastic(block) - kept) * excess);
        }
    }
}
