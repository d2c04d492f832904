// Solves a tree of hinges, slides and welds. It is also the twin of branch.rs. Each solve finds the inertias anew,
// together with the impulses, and so needs one copy of `fork_of`. K is still assembled, for its diagonal.

// They take the places of the joint's block on the diagonal of K and of its factor.
struct Branch { inertia: Block, along: Twist, firmness: f32, give: f32 }
struct BranchBias { shift: Twist, bias: Twist, slip: f32, step: f32 }

struct Fork { inertia: Block, momentum: Twist }

fn solves_tree() -> bool {
    return outline.articulated && joint_job.pivots == RAISED;
}

fn branch_of(joint: u32) -> u32 {
    let block = joint - outline.joints.x + outline.blocks.x;
    return square_of(load_block_model(block), block);
}

// Sets the job's `drift`.
fn find_drift() {
    var sum = vec4f();
    for (var member = outline.members.x; outline.floats && member < outline.free_end; member++) {
        let body = body_of(member);
        sum += vec4f(load_change(body)[LINEAR], 1.0) / load_inertia(body).inverse_mass;
    }
    joint_job.drift = sum.xyz / max(sum.w, TINY);
    spent += count_in(outline.members);
}

// Of a member with its joints before this one, at `arm`.
fn fork_of(member: u32, joint: u32, arm: vec3f) -> Fork {
    let own = load_member_model(member);
    let body = load_inertia(own.body);
    let axes = load_axes(own.body);
    let rigid = Block(UNIT * (1.0 / body.inverse_mass), mat3x3f(), axes * diagonal(body.moments) * transpose(axes));
    let momentum = answer_to(rigid, load_change(own.body) - Twist(joint_job.drift, vec3f()));
    var sum = Fork(inertia_acting_at(rigid, -arm), acting_at(momentum, -arm));
    var share = 0.0;
    for (var at = own.joints.x; at < own.joints.y; at++) {
        let link = load_link(at);
        if link / 2u >= joint { break; }
        let place = branch_of(link / 2u);
        sum = with_branch(
            sum, load_branch(place), load_branch_bias(place), arm_of(load_joint_frame(link / 2u), link % 2u) - arm,
        );
        share = INERTIA_ULPS * EPSILON;
        spent += 1u;
    }
    return Fork(padded(sum.inertia, share), sum.momentum);
}

fn with_branch(sum: Fork, own: Branch, bias: BranchBias, offset: vec3f) -> Fork {
    let inertia = inertia_acting_at(plus_outer(own.inertia, own.along, -own.give), offset);
    return Fork(inertia_sum(sum.inertia, inertia), sum.momentum - acting_at(bias.bias + own.along * bias.slip, offset));
}

// S
fn free_axis(own: JointModel, frame: JointFrame) -> Twist {
    return joint_wrench(own.kind, frame.axes, in_one_row(AXIS_ROW, 1.0));
}

// One joint's part of the pass from the tips. The last also finds a floating root's response. The row's mobility is
// the Rust `found_mobility` where a law needs that, and else `least_mobility`.
fn gather_branch(block: u32) {
    let joint = block - outline.blocks.x + outline.joints.x;
    let own = load_joint_model(joint);
    let frame = load_joint_frame(joint);
    let inner = own.ends[1u - own.outer];
    let is_root = outline.floats && joint + 1u == outline.joints.y;
    let laws = load_coefficients(joint);
    let is_implicit = laws.damping + laws.drive_stiffness + laws.drive_damping > 0.0;
    let has_inner = inner < outline.free_end && (is_root || is_implicit);
    var fork: Fork;
    var other: Fork;
    for (var side = u32(!has_inner); side < 2u; side++) {
        let end = select(1u - own.outer, own.outer, side == 1u);
        other = fork;
        fork = fork_of(own.ends[end], joint, arm_of(frame, end));
    }

    let axis = free_axis(own, frame);
    let along = answer_to(fork.inertia, axis);
    let least = EPSILON / load_row_diagonal(block)[1].z;
    let pivot = max(dot6(axis, along), least);
    let compliance = load_compliance(block).own[1].z;
    let firmness = 1.0 / (compliance * pivot + 1.0);
    let branch = Branch(fork.inertia, along, firmness, compliance * firmness);

    let errors = tree_errors(block) * select(1.0, -1.0, own.outer == 1u);
    let shift = joint_wrench(own.kind, frame.axes, keep_rows(errors, (1u << AXIS_ROW) - 1u));
    let impulse = answer_to(fork.inertia, shift) - fork.momentum;
    let needed = dot6(axis, impulse);
    let slip = firmness * errors[1].z - branch.give * needed;
    let bias = BranchBias(shift, impulse, slip, firmness * (needed + pivot * errors[1].z));
    store_branch(branch_of(joint), branch);
    store_branch_bias(branch_of(joint), bias);

    var held = pivot;
    if has_inner {
        let shared_motion = motion_with(inertia_sum(fork.inertia, other.inertia), along);
        held = max(min(pivot, dot6(axis, answer_to(other.inertia, shared_motion))), least);
    }
    store_row_mobility(block, in_all_rows(1.0 / held));
    if is_root {
        let whole = with_branch(other, branch, bias, vec3f());
        let motion = motion_with(padded(whole.inertia, INERTIA_ULPS * EPSILON), whole.momentum);
        store_member_response(inner, seen_at(motion, -arm_of(frame, 1u - own.outer)));
    }
    spent += 4u;
}

// The Rust `errors_of`.
fn tree_errors(block: u32) -> Rows {
    let errors = load_row_start(block) + in_one_row(AXIS_ROW, load_row_residual(block)[1].z - load_row_rate(block)[1].z);
    let speeds = times6(errors, load_row_scale(block));
    let noise = vec3f(joint_job.noise);
    return Rows(select(vec3f(), errors[0], abs(speeds[0]) > noise), select(vec3f(), errors[1], abs(speeds[1]) > noise));
}

// The pass from the root. It sets the responses and `steps`, and leaves the new rates in `products`.
fn solve_tree() {
    let projects = joint_job.task == LAUNCH || joint_job.task == PROJECTION;
    for (var end = outline.joints.y; end > outline.joints.x; end--) {
        let own = load_joint_model(end - 1u);
        let frame = load_joint_frame(end - 1u);
        let branch = load_branch(branch_of(end - 1u));
        let bias = load_branch_bias(branch_of(end - 1u));
        let inner = own.ends[1u - own.outer];
        var carried = Twist();
        if inner < outline.free_end {
            carried = load_member_response(inner);
        } else if inner != NONE && !projects {
            carried = load_change(own.bodies[1u - own.outer]);
        }
        carried = seen_at(carried, arm_of(frame, 1u - own.outer));
        let pull = dot6(branch.along, carried);
        let slip = bias.slip - branch.give * pull;
        let relative = bias.shift + free_axis(own, frame) * slip;
        store_member_response(own.ends[own.outer], seen_at(carried + relative, -arm_of(frame, own.outer)));

        let outward = select(-1.0, 1.0, own.outer == 1u);
        let impulse = bias.bias + branch.along * slip + answer_to(branch.inertia, carried);
        var steps = joint_rows(own.kind, frame.axes, impulse);
        steps[1].z = bias.step + branch.firmness * pull;
        store_steps(own.block, steps * outward);
        let removed = keep_rows(tree_errors(own.block), (1u << AXIS_ROW) - 1u);
        store_products(own.block, load_row_start(own.block) - removed + in_one_row(AXIS_ROW, slip * outward));
    }
    spent += 3u * count_in(outline.joints);
}
