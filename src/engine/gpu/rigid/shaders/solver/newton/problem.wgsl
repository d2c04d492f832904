// The contact problem of one island, as an augmented Lagrangian over its bodies' velocities.
//
// Three things make up for f32. Residuals and velocities move by increments, whose rounding shrinks
// with them. Tests of convergence allow for the rounding of the impulses. And the penalty stops growing
// before a body's own mass drowns in the rounding of its pivots.

const SMALL = 1e-2;
const MOST_BOOST = sqrt(SMALL) / (PIVOT_ULPS * EPSILON * PENALTY);

// The Rust `Problem`, its `Scales`, and the variables of its `solve` and `search`.
struct Problem {
    bodies: u32,
    patches: u32,
    blocks: u32,
    mass: f32,
    speed: f32,
    most_error: f32,
    most_motion: f32,
    iterations: u32,
    stalls: u32,
    stale: bool,
    moved: bool,
    boost: f32,
    decrement: f32,
    last_decrement: f32,
    last_error: f32,
    least_error: f32,
    found: Evaluation,
    line: LineSearch,
}

// What a pass over the patches finds at the present velocities.
struct Evaluation {
    error: f32,
    slip_error: f32,
    motion: f32,
    // The most by which a patch's penalty should grow, but for the boost.
    growth: f32,
    change: f32,
    // The decrement that rounding alone would give, over ε².
    noise: f32,
    // The four sums of the Rust `extrapolate_slips`.
    lags: vec4f,
}

// The next evaluation moves by `distance`.
struct LineSearch { distance: f32, low: f32, high: f32, start: f32, inertia: f32 }

// S, with S·Sᵀ = M⁻¹.
struct MassRoot { linear: vec3f, angular: mat3x3f }

// y, and the change of the body's velocity that goes with it.
struct Unknown { scaled: Rows, change: Twist }

fn load_corners(own: Patch) -> Corners {
    return corners_in(own, load_contact(own.contact).law.support, is_for_positions());
}

fn wanted_penalty(load: f32, mass: f32) -> f32 {
    return PENALTY * max(min(load / newton.problem.speed, newton.problem.mass), mass);
}

// J·S·`direction`
fn rows_along(ends: vec2u, frame: ContactFrame) -> Rows {
    var a = Twist();
    var b = Twist();
    if ends.x != NONE { a = load_stride(ends.x); }
    if ends.y != NONE { b = load_stride(ends.y); }
    return relative(frame, a, b);
}

// Moves along the line, and finds the impulses there.
fn evaluate() {
    let distance = newton.problem.line.distance;
    for (var place = 0u; place < newton.problem.bodies; place++) {
        let old = load_unknown(place);
        let scaled = old.scaled + load_direction(place) * distance;
        store_unknown(place, Unknown(scaled, old.change + load_stride(place) * distance));
        store_added(place, Twist());
    }
    newton.problem.found = Evaluation();
    for (var index = 0u; index < newton.problem.patches; index++) { evaluate_patch(index, distance); }
    if JOINTS { evaluate_joints(distance); }
    spent += newton.problem.bodies + newton.problem.patches;
    newton.problem.decrement = 0.0;
    newton.problem.line = LineSearch(1.0, 0.0, HUGE, 0.0, 0.0);
    enter_phase(select(FORWARD, CLEAR, newton.problem.stale));
    if newton.problem.iterations == NEWTON_STEPS { leave_island(); }
    newton.problem.iterations += 1u;
}

fn evaluate_patch(index: u32, distance: f32) {
    var own = load_patch(index);
    let constraint = load_contact(own.contact).constraint;
    own.now += own.along * distance;
    var c = load_corners(own);
    let velocity = corner_velocities(c, own.now);
    if newton.problem.iterations == 0u {
        own.slip = tangential(velocity);
        c.slip = own.slip;
        store_patch_slip(index, own);
    }
    let now = project_corners(c, velocity);
    let torques = torques_at(own, own.now);
    let states = corner_bits(now.touches) | (corner_bits(now.sticks) << 4u)
        | (corner_bits(vec4(torques.sticks, false, false)) << 8u);
    newton.problem.stale = newton.problem.stale || states != own.states;
    own.states = states;
    store_patch_now(index, own);

    let frame = constraint.frame;
    let impulse = corner_rows(c, now.impulse) + torque_rows(own.resistance, torques.impulse);
    let wrench = wrench_of(frame, impulse - own.first);
    if own.ends.x != NONE {
        store_added(own.ends.x, load_added(own.ends.x) - acting_at(wrench, frame.arm_a));
    }
    if own.ends.y != NONE {
        store_added(own.ends.y, load_added(own.ends.y) + acting_at(wrench, frame.arm_b));
    }

    let load = total4(now.impulse[0]);
    let slip = keep4(tangential(velocity), now.touches);
    let lag = keep4(slip - own.slip, now.touches);
    let last_lag = keep4(own.last_lag, now.touches);
    let turn = lag - last_lag;
    let change = now.impulse - own.impulse;
    let torque_change = length(torques.impulse - own.resistance.impulse);
    var rows = own.now + constraint.targets;
    rows[NORMAL].x -= own.rise;
    let motion = select(0.0, speed_of(constraint, rows), acts(now) || torques_act(torques));
    let old = newton.problem.found;
    newton.problem.found = Evaluation(
        max(old.error, max(patch_error(c, velocity, now), torque_change / own.penalty)),
        max(old.slip_error, now.slope * max4(keep4(abs(lag), !now.sticks))),
        max(old.motion, motion),
        max(old.growth, wanted_penalty(load, own.mass) / own.penalty),
        old.change + (dot16(change, change) + torque_change * torque_change) / own.penalty,
        old.noise + own.penalty * dot(slip, slip) + load * load / own.mass,
        old.lags + vec4f(dot(lag, turn), dot(turn, turn), dot(lag, lag), dot(last_lag, last_lag)),
    );
}

fn gradient_at(place: u32) -> Rows {
    let root = load_mass_root(place);
    let added = load_added(place);
    return load_unknown(place).scaled - Rows(added[LINEAR] * root.linear, added[ANGULAR] * root.angular);
}

fn take_direction(place: u32, direction: Rows) {
    let root = load_mass_root(place);
    store_stride(place, Twist(root.linear * direction[0], root.angular * direction[1]));
    newton.problem.line.start += dot6(direction, load_unknown(place).scaled);
    newton.problem.line.inertia += dot6(direction, direction);
}

// The columns of J·S for B. Those for A are their opposites.
fn scaled_jacobian(frame: ContactFrame, arm: vec3f, root: MassRoot) -> Square {
    return Square(
        rows_of(frame, Twist(UNIT[0] * root.linear, vec3f())),
        rows_of(frame, Twist(UNIT[1] * root.linear, vec3f())),
        rows_of(frame, Twist(UNIT[2] * root.linear, vec3f())),
        rows_of(frame, seen_at(Twist(vec3f(), root.angular[0]), arm)),
        rows_of(frame, seen_at(Twist(vec3f(), root.angular[1]), arm)),
        rows_of(frame, seen_at(Twist(vec3f(), root.angular[2]), arm)),
    );
}

// Each patch has three items: the blocks of A, of B, and between them.
fn assemble_matrix() {
    for (; newton.at < 3u * newton.problem.patches && has_budget(); newton.at++) {
        spent += 1u;
        let own = load_patch(newton.at / 3u);
        let item = newton.at % 3u;
        // Whether the block's row is B's, and its column.
        let later = own.ends.y > own.ends.x;
        let is_b = select(vec2(later, !later), vec2(item == 1u), item < 2u);
        let places = select(own.ends.xx, own.ends.yy, is_b);
        let c = load_corners(own);
        let now = project_corners(c, corner_velocities(c, own.now));
        let torques = torques_at(own, own.now);
        if any(places == vec2u(NONE)) || !(acts(now) || torques_act(torques)) { continue; }
        let frame = load_contact(own.contact).constraint.frame;
        let j = scaled_jacobian(frame, select(frame.arm_a, frame.arm_b, is_b.x), load_mass_root(places.x));
        let k = scaled_jacobian(frame, select(frame.arm_a, frame.arm_b, is_b.y), load_mass_root(places.y));
        let answers = Square(
            whole_stiffness(own, c, now, torques, j[0]), whole_stiffness(own, c, now, torques, j[1]),
            whole_stiffness(own, c, now, torques, j[2]), whole_stiffness(own, c, now, torques, j[3]),
            whole_stiffness(own, c, now, torques, j[4]), whole_stiffness(own, c, now, torques, j[5]),
        );
        let index = block_index(load_skyline(places.x), places.y);
        store_square(index, add_product(load_square(index), select(-1.0, 1.0, item < 2u), answers, k));
    }
    if newton.at == 3u * newton.problem.patches { enter_phase(select(FACTOR, ASSEMBLE_JOINTS, JOINTS)); }
}

// With the direction found: goes along it, starts another round, or ends.
fn decide() {
    let p = newton.problem;
    let error = p.found.error;
    let noise = p.found.noise * (SPEED_ULPS * EPSILON) * (SPEED_ULPS * EPSILON);
    if !p.moved || p.decrement > SMALL * p.found.change + noise {
        newton.problem.stale = p.decrement * 10.0 > p.last_decrement;
        newton.problem.last_decrement = p.decrement;
        newton.problem.moved = true;
        enter_phase(LINE_SEARCH);
        return;
    }
    if p.found.motion > p.most_motion {
        leave_island();
        return;
    }
    let harmless = max(min(p.found.motion * SMALL, p.most_error), p.speed * REST_SHARE);
    newton.problem.stalls = select(0u, p.stalls + 1u, error > 0.95 * p.last_error);
    if error < 0.95 * p.least_error && is_finite(vec3f(error, p.found.change, p.decrement)) {
        newton.problem.least_error = error;
        if error * 2.0 <= load_island_scales(newton.island).error { scatter_island(); }
    }
    let enough = error * 10.0 <= harmless
        && (error * 3.0 > p.last_error || p.found.motion > p.speed * REST_SHARE);
    if enough || error <= p.speed * (SPEED_ULPS * EPSILON) || newton.problem.stalls > 3u {
        leave_island();
        return;
    }
    if error * 10.0 > p.last_error && p.found.slip_error * 10.0 < error {
        newton.problem.boost = min(p.boost * sqrt(PENALTY), MOST_BOOST);
    }
    newton.problem.last_error = error;
    start_round();
}

// The Rust `accept`, `extrapolate_slips` and `set_penalties`.
fn start_round() {
    let lags = newton.problem.found.lags;
    let reach = select(0.0, min(-lags.x / max(lags.y, TINY), 1.0 / SMALL), lags.z < lags.w);
    let outgrown = newton.problem.found.growth * newton.problem.boost * 2.0 > sqrt(PENALTY);
    for (var index = 0u; index < newton.problem.patches; index++) {
        var own = load_patch(index);
        let support = load_contact(own.contact).law.support;
        let c = corners_in(own, support, is_for_positions());
        own.impulse = project_corners(c, corner_velocities(c, own.now)).impulse;
        own.resistance.impulse = torques_at(own, own.now).impulse;
        if !is_for_positions() { own.resistance.load = total4(own.impulse[0]); }
        pool_friction(&own, support, corner_rows(c, own.impulse));
        let slip = tangential(corner_velocities(corners_in(own, support, false), own.now));
        own.last_lag = slip - own.slip;
        own.slip = max(slip + reach * (slip - own.last_slip), vec4f());
        own.last_slip = slip;
        if outgrown {
            own.penalty = wanted_penalty(total4(own.impulse[0]), own.mass) * newton.problem.boost;
        }
        store_patch(index, own);
    }
    if JOINTS {
        accept_terms();
        if outgrown { joint_job.penalty = PENALTY * newton.problem.mass * newton.problem.boost; }
    }
    spent += newton.problem.patches;
    newton.problem.stale = outgrown;
    newton.problem.last_decrement = HUGE;
    newton.problem.moved = false;
    newton.problem.line.distance = 0.0;
    enter_phase(EVALUATE);
}

// Each item is one try of a distance.
fn search_line() {
    while is_in(LINE_SEARCH) {
        var line = newton.problem.line;
        var sums = vec3f(line.start + line.inertia * line.distance, line.inertia, 0.0);
        for (var index = 0u; index < newton.problem.patches; index++) {
            var own = load_patch(index);
            if newton.at == 0u {
                own.along = rows_along(own.ends, load_contact(own.contact).constraint.frame);
                store_patch_along(index, own);
            }
            sums += on_line(own, load_corners(own), line.distance);
        }
        if JOINTS { sums += joints_on_line(line.distance, newton.at == 0u); }
        spent += newton.problem.patches + 2u;
        newton.at += 1u;
        let found = !(abs(sums.x) > SMALL * newton.problem.decrement + sums.z * EPSILON);
        if !found {
            if sums.x < 0.0 { line.low = line.distance; } else { line.high = line.distance; }
            let next = line.distance - sums.x / max(sums.y, TINY);
            let between = (line.low + min(line.high, 4.0 * line.distance)) / 2.0;
            line.distance = select(between, next, next > line.low && next < line.high);
            newton.problem.line = line;
        }
        if found || newton.at == MANTISSA_DIGITS { enter_phase(EVALUATE); }
    }
}
