// Solves all of a mechanism's joints at once. It is also the twin of modes.rs, and phases.wgsl has the rounds
// of the Rust `take_rounds`.

const CONVERGED_SHARE = max(CONVERGED_ULPS * EPSILON, CONVERGED_FLOOR);

// Sets each row's rate, and gives the rounding error of a rate, as a speed.
fn measure_rates(source: u32) -> f32 {
    multiply(source);
    for (var block = outline.blocks.x; block < outline.blocks.y; block++) {
        store_row_rate(block, load_row_start(block) + load_products(block));
    }
    var speed = mechanism.speed;
    for (var member = outline.members.x; member < outline.members.y; member++) {
        speed = max(speed, member_speed(member, load_change(body_of(member))));
    }
    spent += count_in(outline.blocks) + count_in(outline.members);
    return speed * EPSILON + NEGLIGIBLE;
}

// What the Rust `solve_again` finds before it solves: the largest error, and the largest that may be only rounding.
fn error_and_tolerance(noise: f32) -> vec2f {
    var error = 0.0;
    var fastest = noise * (1.0 / EPSILON) + mechanism.forced;
    for (var block = outline.blocks.x; block < outline.blocks.y; block++) {
        let own = load_block_model(block);
        let scale = load_row_scale(block);
        let mobility = load_row_mobility(block);
        let compliance = load_compliance(block).own;
        let both = mobility + compliance;
        let softened = times6(scale, Rows(mobility[0] / both[0], mobility[1] / both[1]));
        let share = keep_rows(softened, free_rows(own));
        let held = keep_rows(scale, held_rows(own) & ~load_redundant(block));
        error = max(error, largest6(times6(load_row_residual(block), held + share)));
        fastest = max(fastest, largest6(times6(times6(load_row_impulse(block), compliance), share)));
    }
    spent += count_in(outline.blocks);
    return vec2f(error, fastest * CONVERGED_SHARE);
}

// Sets each row's residual and compliance, from its rate and its law's mode.
fn linearise() {
    for (var block = outline.blocks.x; block < outline.blocks.y; block++) {
        let own = load_block_model(block);
        let impulse = load_row_impulse(block);
        let diagonal = load_row_diagonal(block);
        let give = select(0.0, sqrt(EPSILON), own.on_loop);
        var residual = load_row_rate(block);
        var compliance = Compliance();
        if has_axis_law(own) {
            let row = own.equalities;
            let least = EPSILON / row_of(diagonal, row);
            let law = linearise_axis(load_axis(own.joint), row_of(impulse, row), row_of(residual, row), least);
            residual = replace_rows(residual, 1u << row, in_all_rows(law.x));
            compliance.own = in_one_row(row, max(law.y, row_of(diagonal, row) * give));
        } else if has_ball_law(own) {
            let inertia = ball_inertia(diagonal);
            let law = linearise_ball(load_ball(own.joint), impulse[1], residual[1], inertia);
            let least = select(give, sqrt(EPSILON), load_axis(own.joint).mode.held);
            residual[1] = law.residual;
            compliance = Compliance(Rows(vec3f(), max(law.own, vec3f(least / inertia))), law.mixed);
        }
        let old = load_compliance(block);
        if old.own[0].x != compliance.own[0].x || any(old.own[1] != compliance.own[1])
            || any(old.mixed != compliance.mixed) {
            mechanism.stale = min(mechanism.stale, block);
        }
        store_compliance(block, compliance);
        store_row_residual(block, residual);
    }
    spent += count_in(outline.blocks);
}

// Says whether the mechanism has to be solved again. Unless it `may_change`, it only sets `products`.
fn revise(rate_noise: f32, may_change: bool, round: u32) -> bool {
    if !outline.articulated { multiply(RESPONSES); }
    var speed = 0.0;
    for (var member = outline.members.x; member < outline.free_end; member++) {
        speed = max(speed, member_speed(member, load_member_response(member)));
    }
    let noise = (rate_noise + speed * EPSILON) * (2.0 * SPEED_ULPS);
    var axis_changed = false;
    var ball_changed = false;
    for (var block = outline.blocks.x; may_change && block < outline.blocks.y; block++) {
        let own = load_block_model(block);
        let impulse = load_row_impulse(block) + load_steps(block);
        let rate = reached_rates(block, 1.0);
        let row = min(own.equalities, AXIS_ROW);
        let own_noise = noise / row_of(load_row_scale(block), row);
        if has_axis_law(own) && (round < BLOCK_ROUNDS || !axis_changed) {
            var axis = load_axis(own.joint);
            let next = next_axis_mode(axis, row_of(impulse, row), row_of(rate, row), own_noise);
            axis.mode = next.mode;
            store_axis_mode(own.joint, axis);
            axis_changed = axis_changed || next.leaves;
        } else if has_ball_law(own) && load_ball(own.joint).rough {
            var ball = load_ball(own.joint);
            let inertia = ball_inertia(load_row_diagonal(block));
            let late = round >= BLOCK_ROUNDS * BLOCK_ROUNDS;
            let next = next_ball_mode(ball, impulse[1], rate[1], inertia, own_noise, late);
            ball.mode = next.mode;
            store_ball_mode(own.joint, ball);
            ball_changed = ball_changed || next.leaves;
        }
    }
    spent += count_in(outline.blocks) + count_in(outline.members);
    return axis_changed || ball_changed;
}

// After this share of the latest solve.
fn reached_rates(block: u32, share: f32) -> Rows {
    var rates = load_products(block);
    if !outline.articulated { rates = load_row_rate(block) + rates * share; }
    return rates;
}

fn sound_share() -> f32 {
    var excess = 0.0;
    var twice = 0.0;
    for (var block = outline.blocks.x; block < outline.blocks.y; block++) {
        let steps = keep_rows(load_steps(block), held_rows(load_block_model(block)));
        excess += dot6(steps, load_row_residual(block) + load_products(block));
    }
    for (var member = outline.members.x; member < outline.free_end; member++) {
        twice += dot6(load_member_impulse(member), load_member_response(member));
    }
    return select(1.0, max(1.0 - excess / max(twice, TINY), 0.0), excess * 4.0 > twice);
}

// Takes the latest solve as final.
fn accept() {
    var share = 1.0;
    if !outline.articulated { share = sound_share(); }
    commit(share, 0u, outline.articulated);
    for (var block = outline.blocks.x; block < outline.blocks.y; block++) {
        store_row_rate(block, reached_rates(block, share));
        let last = load_row_mobility(block)[1];
        store_found_mobility(block, select(last.z, max_of(last), has_ball_law(load_block_model(block))));
    }
    mechanism.unchecked = false;
    spent += 2u * count_in(outline.blocks) + count_in(outline.members);
}

// The Rust `Mechanism::break_away`.
fn break_mechanism_away(error: f32) -> bool {
    var broken = false;
    for (var joint = outline.joints.x; joint < outline.joints.y; joint++) {
        let own = load_joint_model(joint);
        let both = load_coefficients(joint);
        var axis = load_axis(joint);
        var ball = load_ball(joint);
        let rates = free_rates(joint);
        var moves = axis_direction(axis) != 0.0 && axis.mode.side != axis.mode.heading;
        var rate = abs(rates.z);
        if own.kind == BALL_JOINT {
            moves = !ball.mode.held && dot(ball.mode.direction, ball.mode.heading) <= 0.0;
            rate = length(rates);
        }
        let slips = rate * load_row_scale(own.block)[1].z > error * SLIP_FACTOR;
        if !(moves && slips) || both.static_friction == both.kinetic_friction { continue; }
        axis.mode.heading = axis.mode.side;
        ball.mode.heading = ball.mode.direction;
        store_axis_mode(joint, axis);
        store_ball_mode(joint, ball);
        broken = true;
    }
    spent += count_in(outline.joints);
    return broken;
}

// Those of one joint's last three rows, without a pass over the mechanism.
fn free_rates(joint: u32) -> vec3f {
    return load_row_start(load_joint_model(joint).block)[1] + joint_products(CHANGES, joint)[1];
}

// The Rust `least_inertia`.
fn ball_inertia(diagonal: Rows) -> f32 {
    return 1.0 / max_of(diagonal[1]);
}
