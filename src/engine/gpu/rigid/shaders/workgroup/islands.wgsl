// Numbers the islands: the groups of free bodies that contacts join.

// A body's place in the union-find forest, and the number of its island, or NONE.
struct Membership { parent: u32, island: u32 }

// A workgroup leaves this to its first invocation. Gives their count.
fn number_islands() -> u32 {
    for (var body = 0u; body < job.body_count; body++) {
        store_membership(body, Membership(body, NONE));
    }
    for (var index = 0u; index < cursor.contacts; index++) {
        let bodies = load_body_pair(index);
        if !(bodies.a_free && bodies.b_free) { continue; }
        let roots = vec2u(root_of(bodies.a), root_of(bodies.b));
        store_membership(max(roots.x, roots.y), Membership(min(roots.x, roots.y), NONE));
    }
    var count = 0u;
    for (var index = 0u; index < cursor.contacts; index++) {
        let bodies = load_body_pair(index);
        let root = root_of(select(bodies.a, bodies.b, bodies.b_free));
        let island = min(load_membership(root).island, count);
        count = max(count, island + 1u);
        store_membership(root, Membership(root, island));
        store_island_number(index, island);
    }
    spent += job.body_count + 5u * cursor.contacts;
    return count;
}

// Leaves the body one step from its root.
fn root_of(body: u32) -> u32 {
    var root = body;
    loop {
        let parent = load_membership(root).parent;
        if parent == root { break; }
        root = parent;
        spent += 1u;
    }
    if root != body { store_membership(body, Membership(root, NONE)); }
    return root;
}

// NONE for a body that is fixed, or touches nothing.
fn island_number_of_body(body: u32) -> u32 {
    return load_membership(root_of(body)).island;
}

fn island_of(contact: u32) -> Island {
    return load_island(load_island_number(contact));
}

// Raises four numbers of a contact's island, which `take_peaks` gives after `island_barrier`.
// None is negative, so they have the order of their bits.
fn raise_island(contact: u32, values: vec4f) {
    raise_peaks(load_island_number(contact), bitcast<vec4u>(abs(values)));
}

fn flag_island(contact: u32) {
    raise_island(contact, vec4f(1.0, 0.0, 0.0, 0.0));
}

fn take_flag(island: u32) -> bool {
    return take_peaks(island).x > 0.0;
}
