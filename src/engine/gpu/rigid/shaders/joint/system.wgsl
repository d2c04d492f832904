// The products with a mechanism's Jacobian J.

// The velocities that `multiply` takes.
const OWN_VELOCITIES = 0u;
const CHANGES = 1u;
const CHANGES_WITH_CARRIED = 2u;
const RESPONSES = 3u;
const FORCED_CHANGES = 4u;
// Those of Newton's method.
const STRIDES = 5u;

// W, for the matrix at hand.
fn member_mobility(member: u32) -> Mobility {
    let body = body_of(member);
    if joint_job.pivots == DROPPED { return load_node(body).subtree.mobility; }
    let own = load_inverse_mass(body);
    if joint_job.pivots == RAISED { return mobility_of(own); }
    let size = load_member_scales(member).length;
    let angular = where_free(vec3f(1.0 / (size * size)), diagonal_of(own.angular));
    return mobility_of(InverseMass(where_free(vec3f(1.0), own.linear), diagonal(angular)));
}

// Of a row that is redundant, in the Rust `build`.
fn singular_share() -> f32 {
    let least = max(SINGULAR_ULPS * EPSILON, SINGULAR_SHARE * REST_SHARE);
    return max(min(mechanism.turn * mechanism.turn * 0.25, SINGULAR_SHARE), least);
}

// One end's six rows of J, with a parent's sign.
fn jacobian_of(link: u32) -> Square {
    let frame = load_joint_frame(link / 2u);
    let arm = arm_of(frame, link % 2u);
    let axes = frame.axes * select(-1.0, 1.0, link % 2u == 1u);
    let x = acting_at(Twist(axes[0], vec3f()), arm);
    let y = acting_at(Twist(axes[1], vec3f()), arm);
    let z = acting_at(Twist(axes[2], vec3f()), arm);
    let turns = array(Twist(vec3f(), axes[0]), Twist(vec3f(), axes[1]), Twist(vec3f(), axes[2]));
    if load_joint_model(link / 2u).kind == SLIDE_JOINT { return Square(turns[0], turns[1], turns[2], x, y, z); }
    return Square(x, y, z, turns[0], turns[1], turns[2]);
}

// K = J·W·Jᵀ. Unless contacts are folded in, it also sets each row's `diagonal`.
fn assemble() {
    let first = square_of(load_block_model(outline.blocks.x), outline.blocks.x);
    for (var at = 0u; at < count_in(outline.squares); at++) { store_entries(first + at, Square()); }
    for (var member = outline.members.x; member < outline.free_end; member++) {
        let links = load_member_model(member).joints;
        let w = member_mobility(member);
        for (var at = links.x; at < links.y; at++) {
            let j = jacobian_of(load_link(at));
            let answers = Square(
                answer_of(w, j[0]), answer_of(w, j[1]), answer_of(w, j[2]),
                answer_of(w, j[3]), answer_of(w, j[4]), answer_of(w, j[5]),
            );
            let row = load_block_model(load_joint_model(load_link(at) / 2u).block);
            for (var other = links.x; other <= at; other++) {
                let square = square_of(row, load_joint_model(load_link(other) / 2u).block);
                store_entries(square, add_product(load_entries(square), 1.0, answers, jacobian_of(load_link(other))));
            }
            spent += 3u + at - links.x;
        }
        spent += 3u;
    }
    for (var sum = outline.sums.x; sum < outline.sums.y; sum++) { assemble_sum(load_sum_model(sum)); }
    for (var block = outline.blocks.x; joint_job.pivots != DROPPED && block < outline.blocks.y; block++) {
        let own = square_diagonal(load_entries(square_of(load_block_model(block), block)));
        store_row_diagonal(block, Rows(max(own[0], vec3f(sqrt(TINY))), max(own[1], vec3f(sqrt(TINY)))));
    }
    spent += count_in(outline.squares) + count_in(outline.blocks);
}

fn assemble_sum(sum: SumModel) {
    let weights = load_weights(sum.block);
    for (var at = sum.neighbours.x; at < sum.neighbours.y; at++) {
        let other = load_link(at);
        var entries = Rows();
        for (var term = 0u; term < 2u; term++) {
            let block = sum.terms[term];
            let row = load_block_model(max(block, other));
            if row.first > min(block, other) { continue; }
            let k = load_entries(square_of(row, min(block, other)));
            let weight = Rows(vec3f(), select(weights[0], weights[1], term == 1u));
            if block >= other { entries += transposed_times(k, weight); } else { entries += square_times(k, weight); }
        }
        var square = Square(entries, Rows(), Rows(), Rows(), Rows(), Rows());
        if other > sum.block { square = add_outer(Square(), entries, in_one_row(0u, 1.0)); }
        store_entries(square_of(load_block_model(max(sum.block, other)), min(sum.block, other)), square);
    }
    spent += 4u * count_in(sum.neighbours) + 3u;
}

fn stance_of(body: u32) -> Stance {
    return Stance(load_position(body), load_orientation(body).high);
}

// The Rust `place`.
fn place_joint(joint: u32) -> Geometry {
    let own = load_joint_model(joint);
    let has_parent = own.bodies.x != NONE;
    let parent = stance_of(select(own.bodies.y, own.bodies.x, has_parent));
    let geometry = geometry_of(own.kind, load_joint_mounts(joint), has_parent, parent, stance_of(own.bodies.y));
    store_joint_frame(joint, geometry.frame);
    if own.kind == BALL_JOINT && own.axis_block != NONE {
        store_weights(own.axis_block, mat2x3f(turn_axis(geometry), vec3f()));
    }
    return geometry;
}

fn twist_in(source: u32, member: u32, body: u32) -> Twist {
    if body == NONE { return Twist(); }
    if source == OWN_VELOCITIES { return twist_of(load_velocity(body)); }
    if source == RESPONSES { return load_member_response(member); }
    if source == FORCED_CHANGES { return load_external(body).change; }
    if source == STRIDES {
        if load_place(body) == NONE { return Twist(); }
        return load_stride(load_place(body));
    }
    var twist = load_change(body);
    if source == CHANGES_WITH_CARRIED && joint_job.pivots == DROPPED { twist += load_node(body).subtree.carried; }
    return twist;
}

fn joint_products(source: u32, joint: u32) -> Rows {
    let own = load_joint_model(joint);
    let frame = load_joint_frame(joint);
    let motion = seen_at(twist_in(source, own.ends.y, own.bodies.y), frame.arms[1])
        - seen_at(twist_in(source, own.ends.x, own.bodies.x), frame.arms[0]);
    return joint_rows(own.kind, frame.axes, motion);
}

// Sets `products` to J·v.
fn multiply(source: u32) {
    for (var joint = outline.joints.x; joint < outline.joints.y; joint++) {
        store_products(load_joint_model(joint).block, joint_products(source, joint));
    }
    for (var index = outline.sums.x; index < outline.sums.y; index++) {
        let sum = load_sum_model(index);
        let terms = mat2x3f(load_products(sum.terms.x)[1], load_products(sum.terms.y)[1]);
        store_products(sum.block, in_one_row(0u, dot6(terms, load_weights(sum.block))));
    }
    spent += count_in(outline.blocks) + 2u;
}

// Sets each member's impulse to Jᵀ·`steps`, and its response.
fn respond() {
    for (var block = outline.blocks.x; block < outline.blocks.y; block++) {
        store_products(block, load_steps(block));
    }
    for (var index = outline.sums.x; index < outline.sums.y; index++) {
        let sum = load_sum_model(index);
        let terms = load_weights(sum.block) * load_steps(sum.block)[0].x;
        store_products(sum.terms.x, load_products(sum.terms.x) + Rows(vec3f(), terms[0]));
        store_products(sum.terms.y, load_products(sum.terms.y) + Rows(vec3f(), terms[1]));
    }
    for (var member = outline.members.x; member < outline.free_end; member++) {
        let own = load_member_model(member);
        var sum = Twist();
        for (var at = own.joints.x; at < own.joints.y; at++) {
            let link = load_link(at);
            let joint = load_joint_model(link / 2u);
            let frame = load_joint_frame(link / 2u);
            let wrench = joint_wrench(joint.kind, frame.axes, load_products(joint.block));
            sum += acting_at(wrench, arm_of(frame, link % 2u)) * select(-1.0, 1.0, link % 2u == 1u);
        }
        store_member_impulse(member, sum);
        store_member_response(member, response(load_inverse_mass(own.body), sum));
    }
    spent += 4u * count_in(outline.blocks) + 2u * count_in(outline.members);
}

// Adds this share of the latest solve to the impulses and the velocities, and marks the free members
// dirty up to this sweep. A tree's own solve gives `whole` changes.
fn commit(share: f32, sweep: u32, whole: bool) {
    for (var block = outline.blocks.x; block < outline.blocks.y; block++) {
        store_row_impulse(block, load_row_impulse(block) + load_steps(block) * share);
    }
    for (var member = outline.members.x; member < outline.free_end; member++) {
        let before = load_solver_body(body_of(member));
        var change = before.change;
        if whole { change = Twist(joint_job.drift, vec3f()); }
        change += load_member_response(member) * share;
        store_solver_body(body_of(member), SolverBody(change, max(before.dirty, sweep)));
    }
    spent += count_in(outline.blocks) + count_in(outline.members);
}

fn where_free(vector: vec3f, inverse: vec3f) -> vec3f {
    return select(vec3f(), vector, inverse > vec3f());
}
