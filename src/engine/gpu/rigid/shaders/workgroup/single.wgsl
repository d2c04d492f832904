// A single invocation for each world: the functions of whole.wgsl, with no barrier.

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    world = world_of(id.x);
    if world < job.worlds { run_world(); }
}

fn within_item(slot: u32, slots: u32) -> u32 {
    return slot * job.worlds + world;
}

fn barrier() {}

fn island_barrier() {}

fn broadcast(value: u32) -> u32 {
    return value;
}

fn reduce(own: vec3u) -> vec3u {
    return own;
}

fn all_finished(finished: bool) -> bool {
    return finished;
}

fn raise_peaks(island: u32, bits: vec4u) {
    store_peaks(island, max(load_peaks(island), bits));
}

fn take_peaks(island: u32) -> vec4f {
    let bits = load_peaks(island);
    store_peaks(island, vec4u());
    return bitcast<vec4f>(bits);
}
