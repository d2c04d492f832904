// Numbers the islands: the groups of free bodies that contacts and joints join.

// A body's place in the union-find forest, and the number of its island, or NONE.
struct Membership { parent: u32, island: u32 }

// A workgroup leaves this to its first invocation. Gives their count.
fn number_islands() -> u32 {
    for (var body = 0u; body < job.body_count; body++) {
        store_membership(body, Membership(body, NONE));
    }
    for (var index = 0u; index < cursor.contacts; index++) {
        let bodies = load_body_pair(index);
        if bodies.a_free && bodies.b_free { unite(bodies.a, bodies.b); }
    }
    var count = 0u;
    if JOINTS { count = number_mechanisms(); }
    for (var index = 0u; index < cursor.contacts; index++) {
        let bodies = load_body_pair(index);
        store_island_number(index, number_island_of(select(bodies.a, bodies.b, bodies.b_free), &count));
    }
    spent += job.body_count + 5u * cursor.contacts;
    return count;
}

// Their islands get the first numbers. Gives the count of those.
fn number_mechanisms() -> u32 {
    for (var index = 0u; index < job.mechanism_count; index++) {
        let own = load_mechanism_model(index);
        for (var member = own.members.x + 1u; member < own.free_end; member++) {
            unite(body_of(own.members.x), body_of(member));
        }
        spent += 6u + 3u * count_in(own.members);
    }
    var count = 0u;
    for (var index = 0u; index < job.mechanism_count; index++) {
        open_mechanism(index);
        mechanism.island = NONE;
        if is_active() { mechanism.island = number_island_of(body_of(outline.members.x), &count); }
        store_mechanism(index, mechanism);
    }
    joint_job.islands = count;
    return count;
}

fn unite(a: u32, b: u32) {
    let roots = vec2u(root_of(a), root_of(b));
    store_membership(max(roots.x, roots.y), Membership(min(roots.x, roots.y), NONE));
}

// Gives the body's island the next number, unless it has one.
fn number_island_of(body: u32, count: ptr<function, u32>) -> u32 {
    let root = root_of(body);
    let island = min(load_membership(root).island, *count);
    *count = max(*count, island + 1u);
    store_membership(root, Membership(root, island));
    return island;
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
