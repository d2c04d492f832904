// What one dispatch does with a world: it resumes it, takes substeps until the budget is spent, and
// saves its place. This folder does for invocations what cpu/rigid/simd does for lanes.

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> structure: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> state: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> contact_list: array<vec4u>;
@group(0) @binding(4) var<storage, read> drives: array<vec4f>;
// Each probe's kind, body and place in a sample, and then the steps after which to take a sample.
@group(0) @binding(5) var<storage, read> schedule: array<u32>;
@group(0) @binding(6) var<storage, read_write> samples: array<f32>;
@group(0) @binding(7) var<storage, read_write> matrix: array<vec4u>;

// What the host reads back. `rounds` counts those of dispatches in which the world had work to do.
// `needs_room` is CONTACT_ROOM, MATRIX_ROOM or zero.
struct Progress { steps: u32, rounds: u32, trouble: u32, needs_room: u32 }

// Where in its step the world is, and what its stages hand to each other.
struct Cursor {
    stage: u32,
    substep: u32,
    // Within the stage: the broad phase's next word, the next near pair or body, or the sweep's index.
    at: u32,
    // The lengths of the contact list and of the cache, and how far the cache has been searched.
    contacts: u32,
    cached: u32,
    cache_at: u32,
    // Some contact may need a shelter, and the narrow phase is looking for those.
    doubts: bool,
    sheltering: bool,
    // How often this substep has been solved.
    attempts: u32,
    levels: u32,
    islands: u32,
    // Some contacts hold a part of their impulse until an impact.
    holds: bool,
    bounced: bool,
    // The stage of the solve that Newton's method is finishing.
    solving: u32,
    // The samples taken since the start.
    sampled: u32,
    // The room that it last ran out of.
    full_room: u32,
}

var<private> world: u32;
var<private> progress: Progress;
var<private> parameters: Parameters;
var<private> cursor: Cursor;
// Loop iterations in this dispatch, counted generously. Kernels add their own.
var<private> spent: u32;

// In a kernel that has one invocation for each world. A workgroup's last invocations may get NONE.
fn world_of(global_index: u32) -> u32 {
    let place = global_index % GROUP_SIZE;
    return select(NONE, global_index / GROUP_SIZE * job.group_worlds + place, place < job.group_worlds);
}

fn resume_world() {
    progress = load_progress(0u);
    parameters = load_parameters(0u);
    cursor = load_cursor(0u);
    if JOINTS { joint_job = load_joint_job(0u); }
    if cursor.full_room != room_for(progress.needs_room) { progress.needs_room = 0u; }
}

// If the driver ends the shader early, this is what the host reads.
fn expect_to_be_cut_short() {
    store_progress(0u, Progress(progress.steps, 0u, CUT_SHORT, 0u));
}

// A driver that has stopped our loops stops this one too, after its first round. The shifts give
// zero, but keep the compiler from unrolling it.
fn loops_still_run() -> bool {
    var rounds = 0u;
    while rounds < 3u + (job.worlds >> 31u) { rounds += 1u + (job.body_count >> 31u); }
    return rounds == 3u;
}

fn save_world() {
    store_progress(0u, progress);
    store_cursor(0u, cursor);
    if JOINTS { store_joint_job(0u, joint_job); }
}

fn run_world() {
    resume_world();
    barrier();
    if is_first() { expect_to_be_cut_short(); }

    progress.rounds += u32(has_steps_to_take() || job.first_step == job.last_step);
    if JOINTS && is_at(END_PROJECTION) && has_steps_to_take() { end_jointed_substep(); }
    loop {
        // Before the test, so that a world that reports a step has also written its sample.
        record_if_due();
        if !uniformly(may_go_on() && has_steps_to_take() && (!JOINTS || cursor.stage <= WARM_START)) { break; }
        spent += 80u;
        substep();
        barrier();
    }
    report(reduce(vec3u(progress.trouble, 0u, 0u)).x);

    // Not by `report`: once a loop is cut short, the reduction above may have given any number.
    if !all_finished(loops_still_run()) { progress.trouble = CUT_SHORT; }
    if is_first() { save_world(); }
}

// Newton's method is a kernel of its own, with one invocation for each world. Most batches never
// compile it, and a software adapter compiles two shaders far sooner than their sum.
@compute @workgroup_size(GROUP_SIZE)
fn newton_main(@builtin(global_invocation_id) id: vec3u) {
    world = world_of(id.x);
    if world >= job.worlds { return; }
    resume_world();
    if cursor.stage != NEWTON { return; }
    expect_to_be_cut_short();
    run_newton();
    leave_world();
}

// The end of a kernel that has one invocation for each world.
fn leave_world() {
    if !loops_still_run() { progress.trouble = CUT_SHORT; }
    save_world();
}

// False for a world that has yet to finish an earlier subchunk, or that has finished this one.
fn has_steps_to_take() -> bool {
    return job.first_step <= progress.steps && progress.steps < job.last_step;
}

// Whether the busiest invocation has budget left, and the world waits neither for room nor
// for Newton's method.
fn may_go_on() -> bool {
    spent = reduce(vec3u(spent, 0u, 0u)).x;
    return spent < job.budget && progress.needs_room == 0u && cursor.stage != NEWTON;
}

fn room_for(kind: u32) -> u32 {
    return select(job.room, job.matrix_room, kind == MATRIX_ROOM);
}

// Pauses the world until the host has made more room of this kind.
fn wait_for_room(kind: u32) {
    progress.needs_room = kind;
    cursor.full_room = room_for(kind);
}

fn report(trouble: u32) {
    progress.trouble = max(progress.trouble, trouble);
}
