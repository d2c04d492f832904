// Projects a mechanism's velocities and poses onto its joints. phases.wgsl has the order of the passes.

struct JointErrors { gap: f32, length: f32, parts: bool }

// The end of the Rust `launch`.
fn find_first_modes() {
    mechanism.debt = 0.0;
    for (var block = outline.blocks.x; block < outline.blocks.y; block++) { store_row_kept(block, Rows()); }
    for (var joint = outline.joints.x; joint < outline.joints.y; joint++) {
        let own = load_joint_model(joint);
        let rates = load_row_last(own.block)[1];
        let scale = load_row_scale(own.block)[1].z;
        let rough = is_rough(load_coefficients(joint));
        var modes = load_modes(joint);
        if own.kind == BALL_JOINT {
            modes.ball = first_ball_mode(rates, scale, rough);
        } else {
            modes.axis = first_mode(rates.z, scale, rough);
        }
        store_kept_modes(joint, modes);
        store_joint_mobility(joint, load_found_mobility(own.block));
        store_joint_position(joint, 0.0);
    }
    spent += 2u * count_in(outline.blocks);
}

// What the Rust `project_velocities` does before its solve. The bodies have turned since their inverse
// masses were found.
fn begin_projection() {
    for (var block = outline.blocks.x; block < outline.blocks.y; block++) {
        store_row_impulse(block, load_row_kept(block));
        store_row_start(block, load_row_rate(block));
    }
    for (var member = outline.members.x; member < outline.free_end; member++) {
        let body = body_of(member);
        store_inverse_mass(body, orient(load_body_model(body), load_inertia(body), load_axes(body)));
        store_solver_body(body, SolverBody());
    }
    spent += count_in(outline.blocks) + count_in(outline.members);
}

// And after it. It leaves the rates for the solve that closes the gaps.
fn end_projection() {
    var work = 0.0;
    for (var block = outline.blocks.x; block < outline.blocks.y; block++) {
        let own = load_block_model(block);
        let impulse = load_row_impulse(block);
        let rate = load_row_rate(block);
        work += dot6(keep_rows(impulse - load_row_kept(block), held_rows(own)), load_row_start(block) + rate);
        store_row_kept(block, impulse);
        store_row_last(block, keep_rows(rate, free_rows(own)));
        let closing = rate + load_row_gap(block) * parameters.rate;
        store_row_rate(block, closing);
        store_row_start(block, closing);
    }
    mechanism.debt -= work * 0.5;
    for (var member = outline.members.x; member < outline.free_end; member++) {
        let body = body_of(member);
        let before = load_velocity(body);
        let change = load_change(body);
        let linear = accumulate(before.linear, change[LINEAR]);
        store_velocity(body, Velocity(linear, accumulate(before.angular, change[ANGULAR])));
        store_solver_body(body, SolverBody());
    }
    spent += count_in(outline.blocks) + count_in(outline.members);
}

// Gives the widest gap that may be left.
fn close_gaps() -> f32 {
    let step = parameters.step;
    var turn = ROTATION_ANGLE;
    var left = 0.0;
    for (var member = outline.members.x; member < outline.free_end; member++) {
        turn = max(turn, length(load_change(body_of(member))[ANGULAR]) * step);
    }
    for (var member = outline.members.x; member < outline.free_end; member++) {
        let body = body_of(member);
        let motion = load_change(body) * (ROTATION_ANGLE / turn);
        let work = dot(motion[LINEAR], load_external(body).change[LINEAR]) / load_inertia(body).inverse_mass;
        if !mechanism.disturbed { mechanism.debt += work; }
        let moved = member_speed(member, motion) * step;
        left = max(left, moved * moved / load_member_scales(member).length);
        store_body(body, displace(load_body(body), load_inertia(body), motion * step));
    }
    for (var block = outline.blocks.x; block < outline.blocks.y; block++) {
        let held = held_rows(load_block_model(block)) & ~load_redundant(block);
        left = max(left, largest6(keep_rows(times6(load_row_rate(block), load_row_scale(block)), held)) * step * 0.5);
    }
    spent += 2u * count_in(outline.members) + count_in(outline.blocks);
    return left;
}

fn measure_errors(first: bool) -> JointErrors {
    var errors = JointErrors();
    for (var joint = outline.joints.x; joint < outline.joints.y; joint++) {
        let own = load_joint_model(joint);
        let geometry = place_joint(joint);
        let turned = select(0.0, load_row_last(own.block)[1].z * parameters.step, first);
        let position = coordinate(own.kind, geometry, load_joint_position(joint) + turned);
        store_joint_position(joint, position);
        measure_slip(joint, geometry, position, first);
        errors.length = max(errors.length, max(load_joint_length(joint), abs(geometry.offset.z)));
    }
    measure_couplings();
    multiply(OWN_VELOCITIES);
    var fastest = 0.0;
    for (var block = outline.blocks.x; block < outline.blocks.y; block++) {
        let own = load_block_model(block);
        let rate = load_products(block);
        let scale = keep_rows(load_row_scale(block), ~load_redundant(block));
        errors.gap = max(errors.gap, largest6(times6(load_row_gap(block), scale)));
        fastest = max(fastest, largest6(keep_rows(times6(rate, scale), held_rows(own))));
        store_row_rate(block, rate);
        store_row_last(block, keep_rows(rate, free_rows(own)));
    }
    mechanism.speed = 0.0;
    for (var member = outline.members.x; member < outline.members.y; member++) {
        mechanism.speed = max(mechanism.speed, member_speed(member, twist_of(load_velocity(body_of(member)))));
    }
    errors.parts = fastest > mechanism.speed * CONVERGED_SHARE + NEGLIGIBLE && mechanism.turn > EPSILON;
    spent += 2u * count_in(outline.blocks) + count_in(outline.members);
    return errors;
}

fn measure_couplings() {
    for (var index = outline.sums.x; index < outline.sums.y; index++) {
        let sum = load_sum_model(index);
        if sum.coupled.x == NONE { continue; }
        let weights = vec2f(load_weights(sum.block)[0].z, load_weights(sum.block)[1].z);
        let at = vec2f(load_joint_position(sum.coupled.x), load_joint_position(sum.coupled.y));
        let noises = vec2f(coordinate_noise(sum.coupled.x, at.x), coordinate_noise(sum.coupled.y, at.y));
        store_row_gap(sum.block, in_one_row(0u, beyond_noise(dot(at, weights), 1.0, dot(noises, abs(weights)))));
    }
}

// Stores the gaps of all of the joint's rows.
fn measure_slip(joint: u32, geometry: Geometry, position: f32, first: bool) {
    let own = load_joint_model(joint);
    let limits = load_coefficients(joint).limits;
    let is_ball = own.kind == BALL_JOINT;
    let noise = coordinate_noise(joint, position);
    let overshoot = position - min(max(position, limits.x), limits.y);
    let beyond = abs(overshoot) > noise;
    var anchor = load_joint_anchor(joint);
    if first {
        let modes = load_modes(joint);
        let sticks = load_sticks(joint) && select(modes.axis.held, modes.ball.held, is_ball);
        let here = vec4f(geometry.relative.xyz, select(position, geometry.relative.w, is_ball));
        anchor = JointAnchor(select(here, anchor.at, anchor.holds && sticks), sticks && !beyond);
        store_joint_anchor(joint, anchor);
    }
    var gaps = gaps_of(own.kind, geometry);
    let push = select(0.0, overshoot * parameters.push_share, beyond && first);
    if is_ball {
        let half = between_turns(anchor.at, geometry.relative).xyz;
        gaps[1] = select(vec3f(), half + half, anchor.holds && length(half) > noise * 0.5);
        if own.axis_block != NONE { store_row_gap(own.axis_block, in_one_row(0u, push)); }
    } else if own.axis_block != NONE {
        gaps[1].z = select(0.0, beyond_noise(position - anchor.at.w, 1.0, noise), anchor.holds) + push;
    }
    store_row_gap(own.block, gaps);
}
