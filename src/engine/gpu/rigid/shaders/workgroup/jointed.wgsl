// With joints, `main` only begins a substep, and two more kernels take it on. A software adapter's
// compile time grows with the square of a kernel's size, or faster. A world waits at each stage for
// the kernel that has it.

@compute @workgroup_size(GROUP_SIZE)
fn solve_main(@builtin(global_invocation_id) id: vec3u) {
    world = world_of(id.x);
    if world >= job.worlds { return; }
    resume_world();
    if !(has_steps_to_take() && may_go_on() && (is_at_a_solve() || is_at(MECHANISMS))) { return; }
    expect_to_be_cut_short();
    solve_with_mechanisms();
    leave_world();
}

@compute @workgroup_size(GROUP_SIZE)
fn follow_main(@builtin(global_invocation_id) id: vec3u) {
    world = world_of(id.x);
    if world >= job.worlds { return; }
    resume_world();
    if !(has_steps_to_take() && may_go_on()) { return; }
    expect_to_be_cut_short();
    follow_solve();
    leave_world();
}

// The two take turns, for as long as either has work.
fn solve_with_mechanisms() {
    loop {
        if is_at(MECHANISMS) { run_mechanisms(); }
        if is_at(SOLVE_VELOCITIES) && is_after(FIRST_SOLVE) { end_warm_start(); }
        if is_at_a_solve() { solve(); }
        spent += 50u;
        if cursor.stage != MECHANISMS || spent >= job.budget { break; }
    }
    if is_at(FORCES) && is_after(LAUNCH) { drift_jointed(lead() * parameters.step); }
}
