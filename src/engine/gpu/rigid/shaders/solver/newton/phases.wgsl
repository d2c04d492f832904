// The course of Newton's method, one island at a time. It may need many dispatches, so the Rust loops
// are cut into phases. Each is one pass over the island's patches, or can pause within itself.

const GATHER = 0u;
const EVALUATE = 1u;
const CLEAR = 2u;
const ASSEMBLE = 3u;
const ASSEMBLE_JOINTS = 4u;
const FACTOR = 5u;
const FORWARD = 6u;
const BACKWARD = 7u;
const DECIDE = 8u;
const LINE_SEARCH = 9u;
const FINISHED = 10u;

struct Newton {
    phase: u32,
    // Within the phase: the next item, and the next block of a row.
    at: u32,
    column: u32,
    island: u32,
    problem: Problem,
}

var<private> newton: Newton;

fn run_newton() {
    newton = load_newton(0u);
    if cursor.at == 0u {
        cursor.at = 1u;
        newton.island = 0u;
        enter_phase(GATHER);
    }
    while newton.phase != FINISHED && has_budget() && progress.needs_room == 0u {
        if is_in(GATHER) { gather_next_island(); }
        if is_in(EVALUATE) { evaluate(); }
        if is_in(CLEAR) { clear_matrix(); }
        if is_in(ASSEMBLE) { assemble_matrix(); }
        if JOINTS && is_in(ASSEMBLE_JOINTS) { assemble_joints(); }
        if is_in(FACTOR) { factor_matrix(); }
        if is_in(FORWARD) { substitute_forward(); }
        if is_in(BACKWARD) { substitute_backward(); }
        if is_in(DECIDE) { decide(); }
        if is_in(LINE_SEARCH) { search_line(); }
        spent += select(30u, 70u, JOINTS);
    }
    store_newton(0u, newton);
    if newton.phase != FINISHED { return; }
    enter(cursor.solving + 1u);
    if JOINTS { begin_task(LAST_SOLVE); }
}

fn has_budget() -> bool {
    return spent < job.budget;
}

fn is_in(phase: u32) -> bool {
    return newton.phase == phase && has_budget();
}

fn enter_phase(phase: u32) {
    newton.phase = phase;
    newton.at = 0u;
    newton.column = 0u;
}
