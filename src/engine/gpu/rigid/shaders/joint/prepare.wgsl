// Sets up the mechanisms' rows and laws for the solve at the middle of a substep, and keeps its result.
// The matrix is built later than on the CPU, with the warm start, from the same numbers.

// Before the forces and events. A run's first substep comes here twice, with the launch between, after
// which the poses lead.
fn prepare_mechanisms() {
    let launches = is_first_substep() && !is_after(LAUNCH);
    for (var index = 0u; index < job.mechanism_count; index++) {
        open_mechanism(index);
        stiffen_members();
        if !launches { prepare_rows(); }
        store_mechanism(index, mechanism);
        spent += 12u;
    }
    if launches {
        begin_task(LAUNCH);
    } else if is_first_substep() {
        drift_jointed(-lead() * parameters.step);
    }
}

// The Rust `Mechanism::prepare`.
fn prepare_rows() {
    let step = parameters.step;
    mechanism.turn = 0.0;
    for (var member = outline.members.x; member < outline.members.y; member++) {
        mechanism.turn = max(mechanism.turn, length(load_velocity(body_of(member)).angular.high) * step);
    }
    for (var joint = outline.joints.x; joint < outline.joints.y; joint++) {
        let own = load_joint_model(joint);
        let geometry = place_joint(joint);
        let rates = load_row_last(own.block)[1];
        let position = coordinate(own.kind, geometry, load_joint_position(joint) + rates.z * step * lead());
        set_laws(joint, geometry, position, rates);
    }
    multiply(OWN_VELOCITIES);
    for (var block = outline.blocks.x; block < outline.blocks.y; block++) {
        let rate = load_products(block);
        store_row_rate(block, rate);
        store_row_start(block, rate - load_row_last(block) + rate);
    }
    spent += count_in(outline.members) + 2u * count_in(outline.blocks);
}

// After the forces and events.
fn take_forces() {
    for (var index = 0u; index < job.mechanism_count; index++) {
        open_mechanism(index);
        mechanism.disturbed = false;
        mechanism.speed = 0.0;
        mechanism.forced = 0.0;
        for (var member = outline.members.x; member < outline.members.y; member++) {
            let body = body_of(member);
            var ahead = load_external(body);
            mechanism.disturbed = mechanism.disturbed || load_belt(body).disturbed;
            mechanism.speed = max(mechanism.speed, member_speed(member, twist_of(load_velocity(body))));
            mechanism.forced = max(mechanism.forced, length(ahead.change[LINEAR]));
            let motion = load_motion(body);
            let more = length(motion[LINEAR]) + length(motion[ANGULAR]) * load_inertia(body).radius;
            ahead.reach += more * parameters.step * REACH_STEPS;
            if member < outline.free_end { store_external(body, ahead); }
        }
        if mechanism.disturbed {
            multiply(OWN_VELOCITIES);
            for (var block = outline.blocks.x; block < outline.blocks.y; block++) {
                store_row_start(block, load_row_start(block) + (load_products(block) - load_row_rate(block)));
            }
        }
        plan_repayment();
        store_mechanism(index, mechanism);
        spent += 8u + count_in(outline.members) + count_in(outline.blocks);
    }
}

// The Rust `Mechanism::warm_start`, but for `bear_loads`.
fn warm_start_rows() {
    for (var block = outline.blocks.x; block < outline.blocks.y; block++) {
        let warm = select(0u, ~load_redundant(block), parameters.warm_start);
        store_row_impulse(block, Rows());
        store_steps(block, keep_rows(load_row_kept(block), warm));
    }
    respond();
    commit(1.0, 0u, false);
    for (var member = outline.members.x; member < outline.free_end; member++) {
        let before = load_solver_body(body_of(member));
        store_solver_body(body_of(member), SolverBody(before.change + load_repayment(member), before.dirty));
    }
    for (var joint = outline.joints.x; joint < outline.joints.y; joint++) {
        store_modes(joint, load_kept_modes(joint));
    }
    spent += 2u * count_in(outline.blocks) + count_in(outline.members);
}

fn load_modes(joint: u32) -> Modes {
    return Modes(load_axis(joint).mode, load_ball(joint).mode);
}

fn store_modes(joint: u32, modes: Modes) {
    var axis: Axis;
    var ball: Ball;
    axis.mode = modes.axis;
    ball.mode = modes.ball;
    store_axis_mode(joint, axis);
    store_ball_mode(joint, ball);
}

fn bear_loads() {
    for (var joint = outline.joints.x; joint < outline.joints.y; joint++) {
        let share = load_coefficients(joint).load_friction;
        if !(share > 0.0) { continue; }
        let own = load_joint_model(joint);
        let load = linear_rows(own.kind, load_row_impulse(own.block));
        if own.kind == BALL_JOINT {
            var ball = load_ball(joint);
            ball.loaded = length(load) * share;
            store_ball_loaded(joint, ball);
        } else {
            var axis = load_axis(joint);
            axis.loaded = length(load.xy) * share;
            store_axis_loaded(joint, axis);
        }
        mechanism.unchecked = true;
    }
    spent += count_in(outline.joints);
}

// The Rust `Mechanism::store`, for all.
fn store_mechanisms() {
    for (var index = 0u; index < job.mechanism_count; index++) {
        open_mechanism(index);
        for (var block = outline.blocks.x; block < outline.blocks.y; block++) {
            store_row_kept(block, load_row_impulse(block));
        }
        count_repayment();
        for (var joint = outline.joints.x; joint < outline.joints.y; joint++) { store_joint(joint); }
        store_mechanism(index, mechanism);
        spent += 8u + 2u * count_in(outline.blocks);
    }
}

fn store_joint(joint: u32) {
    let own = load_joint_model(joint);
    let axis = load_axis(joint);
    let ball = load_ball(joint);
    let impulse = load_row_impulse(own.block);
    var kept = Modes(axis.mode, ball.mode);
    if axis.mode.heading != axis_direction(axis) { kept.axis.heading = 0.0; }
    let goes_on = !ball.mode.held && dot(ball.mode.direction, ball.mode.heading) > 0.0;
    kept.ball.heading = select(vec3f(), ball.mode.direction, goes_on);
    store_kept_modes(joint, kept);
    store_joint_mobility(joint, load_found_mobility(own.block));
    store_sticks(joint, select(axis_sticks(axis), ball.mode.held, own.kind == BALL_JOINT));

    var friction = select(0.0, friction_of(axis, impulse[1].z), axis.rough);
    if ball.rough { friction = length(impulse[1] - (ball.offset - free_rates(joint) * ball.slope)); }
    var force = linear_rows(own.kind, impulse);
    if own.kind == SLIDE_JOINT { force.z = 0.0; }
    var sums = JointImpulses();
    if cursor.substep > 0u { sums = load_joint_impulses(joint); }
    let axes = load_joint_frame(joint).axes;
    store_joint_impulses(joint, JointImpulses(sums.force + axes * force, sums.friction + friction));
}

fn set_laws(joint: u32, geometry: Geometry, position: f32, rates: vec3f) {
    let own = load_joint_model(joint);
    let coefficients = load_coefficients(joint);
    let mobility = load_joint_mobility(joint);
    let step = parameters.step;
    var axis = load_axis(joint);
    if own.kind == BALL_JOINT {
        var ball = load_ball(joint);
        let weights = passive_weights(coefficients, step, implicitness(coefficients, step, mobility).x);
        ball.offset = rates * weights.x - turn_axis(geometry) * (coefficients.stiffness * position * step);
        ball.slope = weights.y;
        ball.friction = vec2f(coefficients.static_friction, coefficients.kinetic_friction) * step;
        ball.rough = is_rough(coefficients);
        store_ball(joint, ball);
    } else if own.kind != WELD_JOINT {
        var given = load_actuation(joint);
        if own.channel != NONE {
            given.inputs = drive(current_knot(), own.channel).high;
            let slopes = drive(current_knot() + 1u, own.channel).high - given.inputs;
            store_actuation(joint, Actuation(given.inputs, slopes));
            given.slopes = minmod(given.slopes, slopes);
        }
        axis = set_forces(axis, coefficients, Moment(step, position, rates.z, mobility), given, lead());
    }
    axis.bounds = rate_bounds(coefficients.limits, position, coordinate_noise(joint, position), parameters.rate);
    store_axis(joint, axis);
}

fn coordinate_noise(joint: u32, position: f32) -> f32 {
    let size = select(1.0, load_joint_length(joint), load_joint_model(joint).kind == SLIDE_JOINT);
    return (size + abs(position)) * (GAP_ULPS * EPSILON);
}
