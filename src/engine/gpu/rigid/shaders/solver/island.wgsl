// What the solves of a step know of an island.

// A sweep raises the island's peaks, so `tolerance` serves as the Rust `least` too. What a visit
// reads comes first.
struct Island {
    running: bool,
    due: bool,
    tolerance: f32,
    error: f32,
    change: f32,
    last_change: f32,
    hopeful: bool,
    coarse: bool,
    chosen: bool,
    bounced: bool,
    exact: bool,
    failed: bool,
}

// The two fields of the Rust `Island` that only arrival.wgsl uses.
struct Arrival { left: f32, unsteady: bool }

fn find_islands() {
    if is_first() { cursor.islands = number_islands(); }
    cursor.islands = broadcast(cursor.islands);
    var island: Island;
    island.chosen = true;
    for (var number = invocation; number < cursor.islands; number += INVOCATIONS) {
        store_island(number, island);
        store_island_scales(number, IslandScales());
    }
    spent += share_of(cursor.islands);
    barrier();
}
