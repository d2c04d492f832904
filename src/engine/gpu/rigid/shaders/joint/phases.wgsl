// All that needs a mechanism's matrix, as a sequence of phases. It has no twin: the Rust simply calls
// its functions. Here every call would be one more copy of them in the shader, and could not pause.
//
// A stage sets a task for all mechanisms and gives way to the stage MECHANISMS, which then goes back
// to it. The task stays, to tell that stage where it left off.

const NO_TASK = 0u;
// The Rust `launch` and `project`.
const LAUNCH = 1u;
const PROJECTION = 2u;
// The Rust `warm_start_mechanisms`, `sweep_mechanisms` and `roots::solve`.
const FIRST_SOLVE = 3u;
const SWEEP_SOLVE = 4u;
const ROOT_SOLVE = 5u;
// After Newton's method.
const LAST_SOLVE = 6u;

const BEGINNING = 0u;
const MEASURING_ERRORS = 1u;
const ASSEMBLING = 2u;
const MEASURING_RATES = 3u;
const LINEARISING = 4u;
const FACTORING = 5u;
const JUDGING = 6u;
const SOLVING = 7u;
const REVISING = 8u;
const SOLVED = 9u;
const DONE = 10u;

struct JointJob {
    task: u32,
    // The stage that set it.
    caller: u32,
    mechanism: u32,
    phase: u32,
    pivots: u32,
    // The next block to factor.
    block: u32,
    // Of the Rust `take_rounds`.
    round: u32,
    noise: f32,
    // The Rust `drift` of a tree.
    drift: vec3f,
    // Of the Rust `project`: its passes, the gap that counts as none and the last one, whether that is
    // to be closed, and whether the solve at hand does so.
    passes: u32,
    least_gap: f32,
    last_gap: f32,
    apart: bool,
    closes: bool,
    // What `solve_trees` has found before it set the task.
    eliminations: u32,
    // The islands that have mechanisms, which are numbered first.
    islands: u32,
    // The Rust `Problem::joint_penalty`.
    penalty: f32,
}

var<private> joint_job: JointJob;

fn begin_task(task: u32) {
    joint_job.task = task;
    joint_job.caller = cursor.stage;
    joint_job.mechanism = 0u;
    joint_job.phase = BEGINNING;
    cursor.stage = MECHANISMS;
}

// Whether the stage has just come back from this task.
fn is_after(task: u32) -> bool {
    return JOINTS && joint_job.task == task;
}

fn run_mechanisms() {
    loop {
        let index = joint_job.mechanism;
        open_mechanism(index);
        run_phases();
        store_mechanism(index, mechanism);
        if joint_job.phase == DONE {
            joint_job.mechanism += 1u;
            joint_job.phase = BEGINNING;
        }
        spent += 70u;
        if joint_job.mechanism == job.mechanism_count || spent >= job.budget { break; }
    }
    if joint_job.mechanism == job.mechanism_count { cursor.stage = joint_job.caller; }
}

fn has_reached(phase: u32) -> bool {
    return joint_job.phase == phase && spent < job.budget;
}

fn run_phases() {
    let task = joint_job.task;
    if joint_job.phase == BEGINNING { begin_phases(); }
    if has_reached(MEASURING_ERRORS) { begin_pass(); }
    if has_reached(ASSEMBLING) { build(); }
    if has_reached(MEASURING_RATES) {
        if task == FIRST_SOLVE { warm_start_rows(); }
        if (task == FIRST_SOLVE || task == SWEEP_SOLVE) && joint_job.caller != SOLVE_POSITIONS { bear_loads(); }
        begin_rounds(measure_rates(CHANGES_WITH_CARRIED));
    }
    if has_reached(LINEARISING) {
        linearise();
        if solves_tree() { find_drift(); }
        joint_job.block = select(mechanism.stale, outline.blocks.x, task == ROOT_SOLVE || outline.articulated);
        joint_job.phase = FACTORING;
    }
    if has_reached(FACTORING) { factor_skyline(); }
    if has_reached(JUDGING) {
        joint_job.phase = select(DONE, SOLVING, judge_sweep(error_and_tolerance(joint_job.noise)));
    }
    if has_reached(SOLVING) {
        if solves_tree() {
            solve_tree();
        } else {
            solve_skyline(joint_job.noise);
            respond();
        }
        joint_job.phase = select(REVISING, DONE, task == ROOT_SOLVE);
    }
    if has_reached(REVISING) { end_round(); }
    if has_reached(SOLVED) { end_solve(); }
    if joint_job.phase == DONE && task == LAUNCH { find_first_modes(); }
}

fn begin_phases() {
    let task = joint_job.task;
    joint_job.pivots = RAISED;
    joint_job.phase = DONE;
    if task == LAUNCH || task == PROJECTION {
        joint_job.passes = 0u;
        joint_job.last_gap = HUGE;
        joint_job.phase = MEASURING_ERRORS;
    } else if task == FIRST_SOLVE {
        if is_active() { begin_building(); }
    } else if task == SWEEP_SOLVE {
        if is_active() && is_due_in_sweep() { joint_job.phase = MEASURING_RATES; }
    } else if task == LAST_SOLVE {
        if is_active() && load_island(mechanism.island).due { joint_job.phase = MEASURING_RATES; }
    } else if mechanism.is_root {
        joint_job.pivots = DROPPED;
        joint_job.phase = ASSEMBLING;
    }
}

fn begin_building() {
    joint_job.pivots = select(RAISED, RANKED, outline.has_loops);
    joint_job.phase = ASSEMBLING;
}

// The Rust `build`. With loops it runs twice, and the first matrix is factored to find the redundant rows.
fn build() {
    assemble();
    if joint_job.pivots != DROPPED { mechanism.stale = outline.blocks.x; }
    if joint_job.pivots == RANKED {
        joint_job.block = outline.blocks.x;
        joint_job.phase = FACTORING;
    } else if joint_job.task == LAUNCH || joint_job.task == PROJECTION {
        begin_rounds(mechanism.speed * EPSILON + NEGLIGIBLE);
    } else {
        joint_job.phase = MEASURING_RATES;
    }
}

fn begin_rounds(noise: f32) {
    joint_job.noise = noise;
    joint_job.round = 0u;
    joint_job.phase = LINEARISING;
}

fn factor_skyline() {
    while joint_job.block < outline.blocks.y && spent < job.budget {
        if solves_tree() { gather_branch(joint_job.block); } else { factor_block_row(joint_job.block); }
        joint_job.block += 1u;
    }
    if joint_job.block < outline.blocks.y { return; }
    if joint_job.pivots == RANKED {
        joint_job.pivots = RAISED;
        joint_job.phase = ASSEMBLING;
        return;
    }
    if joint_job.pivots == RAISED { mechanism.stale = outline.blocks.y; }
    joint_job.phase = select(SOLVING, JUDGING, joint_job.task == SWEEP_SOLVE && joint_job.round == 0u);
}

fn end_round() {
    let round = joint_job.round;
    let most = BLOCK_ROUNDS * (count_in(outline.joints) + 2u * BLOCK_ROUNDS);
    if revise(joint_job.noise, round < most, round) {
        joint_job.round += 1u;
        joint_job.phase = LINEARISING;
        return;
    }
    accept();
    joint_job.phase = select(DONE, SOLVED, joint_job.task == LAUNCH || joint_job.task == PROJECTION);
}

// A pass of the Rust `project` or `launch`, up to its first solve.
fn begin_pass() {
    let projects = joint_job.task == PROJECTION;
    let errors = measure_errors(projects && joint_job.passes == 0u);
    joint_job.least_gap = errors.length * max(JOINT_GAP_ULPS * EPSILON, CONVERGED_FLOOR);
    joint_job.apart = projects && errors.gap > joint_job.least_gap && errors.gap < joint_job.last_gap;
    joint_job.last_gap = errors.gap;
    joint_job.closes = false;
    joint_job.passes += 1u;
    joint_job.phase = DONE;
    if is_active() && (joint_job.apart || errors.parts || !projects) {
        begin_projection();
        begin_building();
    }
}

// The rest of that pass, after either of its solves.
fn end_solve() {
    var again = joint_job.task == LAUNCH && joint_job.passes < 2u;
    if joint_job.closes {
        again = close_gaps() > joint_job.least_gap * 0.5 && joint_job.passes < GAP_PASSES;
    } else {
        end_projection();
    }
    joint_job.phase = select(DONE, MEASURING_ERRORS, again);
    if joint_job.apart && !joint_job.closes {
        joint_job.closes = true;
        begin_rounds(joint_job.least_gap * parameters.rate * 0.5 + mechanism.speed * EPSILON);
    }
}
