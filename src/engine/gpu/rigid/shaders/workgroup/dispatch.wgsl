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

// What the host reads back. `dispatches` counts those in which the world had work to do.
struct Progress { steps: u32, dispatches: u32, trouble: u32, needs_room: bool }

// Where in its step the world is, and what its stages hand to each other.
struct Cursor {
    stage: u32,
    substep: u32,
    // Within the stage: the broad phase's next word, the next near pair, or the sweep's index.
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
    // The error of the last solve for velocities, and the change that counts as none so far.
    error: f32,
    tolerance: f32,
    unconverged_streak: u32,
    bounced: bool,
    // The samples taken since the start.
    sampled: u32,
    // The room for contacts that it last ran out of.
    full_room: u32,
}

var<private> world: u32;
var<private> progress: Progress;
var<private> parameters: Parameters;
var<private> cursor: Cursor;
// Loop iterations in this dispatch, counted generously. Kernels add their own.
var<private> spent: u32;

fn run_world() {
    progress = load_progress(0u);
    parameters = load_parameters(0u);
    cursor = load_cursor(0u);
    barrier();
    // If the driver ends the shader early, this is what the host reads.
    if is_first() { store_progress(0u, Progress(progress.steps, 0u, CUT_SHORT, false)); }

    progress.needs_room = progress.needs_room && cursor.full_room == job.room;
    progress.dispatches += u32(has_steps_to_take() || job.first_step == job.last_step);
    loop {
        // Before the test, so that a world that reports a step has also written its sample.
        record_if_due();
        if !uniformly(may_go_on() && has_steps_to_take()) { break; }
        spent += 40u;
        substep();
        barrier();
    }
    report(reduce(vec3u(progress.trouble, 0u, 0u)).x);

    // A driver that has stopped our loops stops this one too, after its first round. The shifts
    // give zero, but keep the compiler from unrolling it.
    var rounds = 0u;
    while rounds < 3u + (job.worlds >> 31u) { rounds += 1u + (job.body_count >> 31u); }
    // Not by `report`: once a loop is cut short, the reduction above may have given any number.
    if !all_finished(rounds == 3u) { progress.trouble = CUT_SHORT; }
    if is_first() {
        store_progress(0u, progress);
        store_cursor(0u, cursor);
    }
}

// False for a world that has yet to finish an earlier subchunk, or that has finished this one.
fn has_steps_to_take() -> bool {
    return job.first_step <= progress.steps && progress.steps < job.last_step;
}

// Whether the busiest invocation has budget left, and the world has room for its contacts.
fn may_go_on() -> bool {
    spent = reduce(vec3u(spent, 0u, 0u)).x;
    return spent < job.budget && !progress.needs_room;
}

fn report(trouble: u32) {
    progress.trouble = max(progress.trouble, trouble);
}
