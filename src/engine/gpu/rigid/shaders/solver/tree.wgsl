// A direct solve along the trees of the contact graph. Each elimination needs the one before, so a
// workgroup leaves this to its first invocation.

struct Node { degree: i32, share: f32, subtree: Subtree }

// The length of the list of eliminations.
var<private> eliminations: u32;

// The first half of the Rust `solve`, for the islands that are `due`. The roots are solved after it.
fn fold_trees() {
    initialise();
    if JOINTS { mark_roots(); }
    eliminate_leaves();
    if JOINTS {
        joint_job.eliminations = eliminations;
        if find_roots() { begin_task(ROOT_SOLVE); }
    }
}

fn correct_trees() {
    if JOINTS { eliminations = joint_job.eliminations; }
    substitute();
    find_shares();
    if JOINTS { correct_roots(); }
    correct();
    spent += 2u * job.body_count + cursor.contacts + 3u * eliminations;
}

fn initialise() {
    eliminations = 0u;
    for (var body = 0u; body < job.body_count; body++) {
        store_node(body, Node(0, 1.0, Subtree(Twist(), mobility_of(load_inverse_mass(body)))));
    }
    for (var index = 0u; index < cursor.contacts; index++) {
        let contact = load_contact(index);
        let pending = is_loaded(contact) && island_of(index).due;
        store_pending(index, pending);
        if pending { add_degrees(contact.constraint.bodies, 1); }
    }
}

fn add_degrees(bodies: BodyPair, change: i32) {
    if !(bodies.a_free && bodies.b_free) { return; }
    var a = load_node(bodies.a);
    var b = load_node(bodies.b);
    a.degree += change;
    b.degree += change;
    store_node_counts(bodies.a, a);
    store_node_counts(bodies.b, b);
}

// The body that is kept, and the leaf.
fn kept_and_leaf(bodies: BodyPair, keeps_b: bool) -> vec2u {
    return select(vec2u(bodies.a, bodies.b), vec2u(bodies.b, bodies.a), keeps_b);
}

// With joints, one more round is the Rust `fold_grasped`.
fn eliminate_leaves() {
    for (var round = 0u; round <= TREE_ROUNDS + u32(JOINTS); round++) {
        let before = eliminations;
        let grasping = JOINTS && round > TREE_ROUNDS;
        for (var position = 0u; position < cursor.contacts; position++) {
            let index = select(cursor.contacts - 1u - position, position, round % 2u == 1u || grasping);
            if !load_pending(index) { continue; }
            let bodies = load_body_pair(index);
            if (bodies.a_free && bodies.b_free) != (round > 0u) { continue; }
            let degrees = vec2i(load_node(bodies.a).degree, load_node(bodies.b).degree);
            var keeps_b = degrees.x == 1;
            var ready = any(degrees == vec2i(1));
            if round == 0u {
                keeps_b = bodies.b_free;
                let dirty = load_solver_body(kept_and_leaf(bodies, keeps_b).x).dirty;
                let unsettled = dirty >= next_sweep();
                ready = unsettled || select(degrees.x, degrees.y, keeps_b) > 0;
            }
            if grasping {
                keeps_b = is_root(degrees.y);
                ready = keeps_b != is_root(degrees.x) && min(degrees.x, degrees.y) > 0;
            }
            if !ready { continue; }
            eliminate(index, keeps_b);
            store_pending(index, false);
            add_degrees(bodies, -1);
            if grasping {
                var leaf = load_node(kept_and_leaf(bodies, keeps_b).y);
                leaf.degree = 0;
                store_node_counts(kept_and_leaf(bodies, keeps_b).y, leaf);
                store_grasps(load_island_number(index), true);
            }
        }
        spent += cursor.contacts + 1u;
        if round > 0u && eliminations == before {
            if !JOINTS { break; }
            round = max(round, TREE_ROUNDS);
        }
    }
}

fn eliminate(index: u32, keeps_b: bool) {
    let contact = load_contact(index);
    let ends = kept_and_leaf(contact.constraint.bodies, keeps_b);
    var elimination = Elimination(index, keeps_b, Rows(), ContactFrame(), Blocks(), FeasibleStep());
    var kept = load_node(ends.x);
    let residual = load_residual(contact.constraint);
    kept.subtree = fold(&elimination, contact, residual, kept.subtree, load_node(ends.y).subtree);
    store_node(ends.x, kept);
    store_elimination(eliminations, elimination);
    eliminations += 1u;
}

fn substitute() {
    for (var body = 0u; body < job.body_count; body++) {
        store_node_carried(body, Node(0, 1.0, Subtree()));
    }
    if JOINTS { pass_down(); }
    for (var left = eliminations; left > 0u; left--) {
        var elimination = load_elimination(left - 1u);
        let own = load_contact(elimination.contact).constraint;
        let later = load_node(kept_and_leaf(own.bodies, elimination.keeps_b).x).subtree.carried;
        let found = back_substitute(elimination, own.frame, later);
        carry(own.bodies.a, found.on_a);
        carry(own.bodies.b, found.on_b);
        elimination.impulse = found.impulse;
        store_elimination_impulse(left - 1u, elimination);
    }
}

fn carry(body: u32, impulse: Twist) {
    var node = load_node(body);
    node.subtree.carried += impulse;
    store_node_carried(body, node);
}

fn find_shares() {
    for (var index = 0u; index < eliminations; index++) {
        var elimination = load_elimination(index);
        let contact = load_contact(elimination.contact);
        elimination.feasible = feasible_step(contact, elimination.impulse, load_pyramid(0u));
        store_elimination_feasible(index, elimination);
        let ends = kept_and_leaf(contact.constraint.bodies, elimination.keeps_b);
        let least = min(load_node(ends.x).share, load_node(ends.y).share);
        set_share(ends.x, min(elimination.feasible.share, least));
    }
}

// The rest of the node has served its purpose by then.
fn set_share(body: u32, share: f32) {
    store_node_counts(body, Node(0, share, Subtree()));
}

fn correct() {
    for (var left = eliminations; left > 0u; left--) {
        let elimination = load_elimination(left - 1u);
        var contact = load_contact(elimination.contact);
        let own = contact.constraint;
        let ends = kept_and_leaf(own.bodies, elimination.keeps_b);
        let share = load_node(ends.x).share;
        set_share(ends.y, share);
        let stops = share < 1.0 && elimination.feasible.share <= share;
        let step = take_step(&contact, elimination.impulse * share, elimination.feasible, stops);
        store_solution(elimination.contact, contact);
        let matters = stops || effect_of(own, step) > island_of(elimination.contact).tolerance;
        apply(own, step, select(0u, next_sweep(), matters));
    }
}
