// Turns a mechanism's rows and laws into the terms of Newton's method.

struct TermBounds { low: Rows, high: Rows }

// Gives these rows one term each, with its `bounds` about the sweeps' impulse.
fn add_terms(terms: ptr<function, Terms>, bits: u32, residual: Rows, compliance: f32, bounds: TermBounds) {
    (*terms).residual += keep_rows(residual, bits);
    (*terms).compliance += keep_rows(in_all_rows(compliance), bits);
    (*terms).low += keep_rows(bounds.low, bits);
    (*terms).high += keep_rows(bounds.high, bits);
}

fn in_speeds(terms: Terms, scale: Rows) -> Terms {
    let inverse = Rows(inverses_or_zero(scale[0]), inverses_or_zero(scale[1]));
    let compliance = times6(terms.compliance, times6(scale, scale));
    let residual = times6(terms.residual, scale);
    let low = times6(terms.low, inverse);
    return Terms(residual, compliance, low, times6(terms.high, inverse), Rows(), terms.round);
}

// The second set of the Rust `axis_terms`.
fn axis_terms(axis: Axis, impulse: f32, rate: f32) -> Terms {
    let grip = vec2f(-axis_resistance(axis, 1.0), axis_resistance(axis, -1.0));
    let drive = driven(axis, rate);
    let left = impulse - on_piece(axis.passive, rate) - drive;
    let side = axis.mode.side;
    let moves = !axis.mode.held || held_rate(axis) != 0.0;
    let friction = select(max(min(left, grip.y), grip.x), -side * axis_resistance(axis, side), moves);
    let stop = select(0.0, left - friction, axis.mode.held);
    let compliance = 1.0 / max(axis.drive.y, TINY);
    let lag = (drive - on_piece(axis.drive, rate)) * compliance;
    let residual = Rows(lag, rate, 0.0, rate - axis.bounds.x, rate - axis.bounds.y, 0.0);
    let bounds = TermBounds(
        Rows(-axis.most - drive, grip.x - friction, 0.0, -max(stop, 0.0), -HUGE, 0.0),
        Rows(axis.most - drive, grip.y - friction, 0.0, HUGE, -min(stop, 0.0), 0.0),
    );
    let limited = select(vec2u(), vec2u(8u, 16u), abs(axis.bounds) < vec2f(sqrt(HUGE)));
    var terms = Terms();
    add_terms(&terms, u32(axis.drive.y > 0.0), residual, compliance, bounds);
    add_terms(&terms, 2u * u32(axis.rough) + limited.x + limited.y, residual, 0.0, bounds);
    return terms;
}

// Sets a block's terms, and gives by how much the guess costs more than the sweeps' velocities.
fn gather_terms(block: u32) -> f32 {
    let own = load_block_model(block);
    let impulse = load_row_impulse(block);
    let rate = load_row_rate(block);
    let unbounded = TermBounds(in_all_rows(-HUGE), in_all_rows(HUGE));
    var first = Terms();
    var second = Terms();
    var slope = 0.0;
    if has_axis_law(own) {
        slope = load_axis(own.joint).passive.y;
        second = axis_terms(load_axis(own.joint), row_of(impulse, own.equalities), row_of(rate, own.equalities));
    } else if has_ball_law(own) {
        let ball = load_ball(own.joint);
        let kinetic = !ball.mode.held && any(ball.mode.heading != vec3f());
        let most = vec3f(select(ball.friction.x, ball.friction.y, kinetic) + ball.loaded);
        let friction = impulse[1] - (ball.offset - rate[1] * ball.slope);
        let bounds = TermBounds(Rows(vec3f(), -most - friction), Rows(vec3f(), most - friction));
        add_terms(&second, select(0u, free_rows(own), ball.rough), rate, 0.0, bounds);
        second.round = ball.rough;
        slope = ball.slope;
    }
    add_terms(&first, held_rows(own) & ~load_redundant(block), rate, 0.0, unbounded);
    add_terms(&first, select(0u, free_rows(own), slope > 0.0), Rows(), 1.0 / max(slope, TINY), unbounded);
    let scale = load_row_scale(block);
    first = in_speeds(first, scale);
    second = in_speeds(second, to_second(own, scale));
    let along = times6(load_products(block), scale);
    store_first_terms(block, first);
    store_second_terms(block, second);
    store_swept_impulse(block, impulse);
    store_row_along(block, along);
    return cost_of_terms(first, along) - cost_of_terms(first, Rows())
        + (cost_of_terms(second, to_second(own, along)) - cost_of_terms(second, Rows()));
}

// The open mechanism's joints, and then its sums.
fn coupled_at(item: u32) -> Coupled {
    let joint = outline.joints.x + item;
    if joint < outline.joints.y { return Coupled(load_joint_model(joint).block, false, vec2u(joint), mat2x3f()); }
    let sum = load_sum_model(outline.sums.x + joint - outline.joints.y);
    let joints = vec2u(load_block_model(sum.terms.x).joint, load_block_model(sum.terms.y).joint);
    return Coupled(sum.block, true, joints, load_weights(sum.block));
}

// Those of both ends of its two joints.
fn places_of(own: Coupled) -> vec4u {
    let bodies = vec4u(load_joint_model(own.joints.x).bodies, load_joint_model(own.joints.y).bodies);
    return vec4u(place_of(bodies.x), place_of(bodies.y), place_of(bodies.z), place_of(bodies.w));
}

fn place_of(body: u32) -> u32 {
    if body == NONE { return NONE; }
    return load_place(body);
}

// As `gather_patches`.
fn gather_joints() -> f32 {
    var cost = 0.0;
    joint_job.penalty = PENALTY * newton.problem.mass;
    for (var index = 0u; index < job.mechanism_count; index++) {
        if !opens_in_island(index) { continue; }
        measure_rates(CHANGES);
        multiply(STRIDES);
        for (var item = 0u; item < count_in(outline.blocks); item++) {
            cost += gather_terms(outline.blocks.x + item);
            let places = places_of(coupled_at(item));
            let first = min(min(places.x, places.y), min(places.z, places.w));
            for (var end = 0u; end < 4u; end++) {
                let place = places[end];
                if place != NONE { store_skyline(place, Skyline(min(load_skyline(place).first, first), 0u)); }
            }
        }
        spent += 6u * count_in(outline.blocks);
    }
    return cost;
}
