// A whole workgroup for each world. single.wgsl has the same functions for one invocation.
//
// Every invocation keeps a copy of the cursor, and changes it only by values that all of them have.
// Each function from `barrier` on holds one: all must call it, and afterwards each sees what the others
// stored. So WGSL allows it only in uniform control flow, under conditions that come from
// `uniformly` or from `job`.

@compute @workgroup_size(INVOCATIONS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
    world = group.x;
    invocation = index;
    run_world();
}

// Where this world's slot lies among all worlds' items with one index: see layout.rs.
fn within_item(slot: u32, slots: u32) -> u32 {
    return world * slots + slot;
}

fn barrier() {
    storageBarrier();
}

// Between raising the islands' peaks and taking them.
fn island_barrier() {
    workgroupBarrier();
}

var<workgroup> broadcast_value: u32;

// The first invocation's value, in a form that the compiler knows to be uniform.
fn broadcast(value: u32) -> u32 {
    if is_first() { broadcast_value = value; }
    barrier();
    return workgroupUniformLoad(&broadcast_value);
}

// Three sets of accumulators take turns, so that the next is cleared while the last is still read.
var<workgroup> accumulators: array<array<atomic<u32>, 3>, 3>;
var<private> next_set: u32;

// The largest x and the largest y of all invocations, and the union of the bits of z.
fn reduce(own: vec3u) -> vec3u {
    let now = next_set;
    next_set = (now + 1u) % 3u;
    if invocation < 3u { atomicStore(&accumulators[next_set][invocation], 0u); }
    atomicMax(&accumulators[now][0], own.x);
    atomicMax(&accumulators[now][1], own.y);
    atomicOr(&accumulators[now][2], own.z);
    barrier();
    workgroupBarrier();
    return vec3u(
        atomicLoad(&accumulators[now][0]),
        atomicLoad(&accumulators[now][1]),
        atomicLoad(&accumulators[now][2]),
    );
}

var<workgroup> finishers: atomic<u32>;

// Not by `reduce`: invocations that a driver has cut short disagree on whose turn it is.
fn all_finished(finished: bool) -> bool {
    if finished { atomicAdd(&finishers, 1u); }
    barrier();
    workgroupBarrier();
    return atomicLoad(&finishers) == INVOCATIONS;
}

// Zero between stages. The two functions that use it hold no barrier.
var<workgroup> peaks: array<array<atomic<u32>, 4>, MAX_BODIES>;

fn raise_peaks(island: u32, bits: vec4u) {
    atomicMax(&peaks[island][0], bits.x);
    atomicMax(&peaks[island][1], bits.y);
    atomicMax(&peaks[island][2], bits.z);
    atomicMax(&peaks[island][3], bits.w);
}

fn take_peaks(island: u32) -> vec4f {
    return bitcast<vec4f>(vec4u(
        atomicExchange(&peaks[island][0], 0u),
        atomicExchange(&peaks[island][1], 0u),
        atomicExchange(&peaks[island][2], 0u),
        atomicExchange(&peaks[island][3], 0u),
    ));
}
