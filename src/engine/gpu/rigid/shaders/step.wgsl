// The outline of a step.
//
// Each file is the twin of the Rust file with its path in cpu/rigid, which has the derivations. A
// kernel is a function of values; only a stage's driver reads and writes the buffers. The constants
// in capitals, and `load_…` and `store_…` for each record in layout.rs, are generated from Rust.

const FORCES = 0u;
const BOUNDS = 1u;
const BROAD_PHASE = 2u;
const NARROW_PHASE = 3u;
const WARM_START = 4u;
// Each of the three solves is followed by the stage with the next number.
const SOLVE_VELOCITIES = 5u;
const RESTITUTION = 6u;
const SOLVE_BOUNCE = 7u;
const END_BOUNCE = 8u;
const STORE = 9u;
const SOLVE_POSITIONS = 10u;
const END_CORRECTION = 11u;
const INTEGRATE = 12u;
// These may come between any solve and the stage that follows. In the second the world waits for
// the kernel of Newton's method.
const SOLVE_LOOPS = 13u;
const NEWTON = 14u;
// With joints, a substep ends here.
const END_PROJECTION = 15u;
// Any stage may give way to this one for a while: see joint/phases.wgsl.
const MECHANISMS = 16u;

// Takes the world as far through a substep as it can. The long stages pause when the
// dispatch's budget is spent. Each test of the stage is also a barrier.
fn substep() {
    if JOINTS && is_at(FORCES) { prepare_mechanisms(); }
    if is_at(FORCES) { apply_forces(); }
    if is_at(BOUNDS) { find_bounds(); }
    if is_at(BROAD_PHASE) { find_near(); }
    if is_at(NARROW_PHASE) { find_contacts(); }
    if is_at(WARM_START) { plan_levels(); warm_start(); }
    // With joints, the rest is the work of other kernels: see workgroup/jointed.wgsl.
    if !JOINTS {
        // A compiler inlines every call, so the later solves come back here, on the next round.
        if is_at_a_solve() { solve(); }
        follow_solve();
    }
}

fn follow_solve() {
    if is_at(SOLVE_LOOPS) { solve_loops(); }
    if is_at(RESTITUTION) { apply_restitution(); }
    if is_at(END_BOUNCE) { end_bounce(); }
    if is_at(STORE) { look_further(); }
    if is_at(STORE) { store_contacts(); correct_positions(); }
    if is_at(END_CORRECTION) { end_correction(); }
    if is_at(INTEGRATE) { advance(); }
}

fn is_at(stage: u32) -> bool {
    return uniformly(cursor.stage == stage);
}

fn is_at_a_solve() -> bool {
    let solves = vec3u(SOLVE_VELOCITIES, SOLVE_BOUNCE, SOLVE_POSITIONS);
    return uniformly(any(vec3u(cursor.stage) == solves));
}

fn enter(stage: u32) {
    cursor.stage = stage;
    cursor.at = 0u;
}

fn is_first_substep() -> bool {
    return progress.steps == 0u && cursor.substep == 0u;
}

// By how many substeps the poses are ahead of the velocities.
fn lead() -> f32 {
    return bitcast<f32>(job.lead_bits);
}
