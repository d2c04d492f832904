// The law of a joint's free axis.

struct Coefficients {
    static_friction: f32,
    kinetic_friction: f32,
    load_friction: f32,
    damping: f32,
    stiffness: f32,
    rest: f32,
    armature: f32,
    drive_stiffness: f32,
    drive_damping: f32,
    drive_limit: f32,
    limits: vec2f,
}

struct Mode { held: bool, side: f32, saturation: f32, heading: f32 }

// The mode fills the first slot, so that it is stored alone.
struct Axis {
    mode: Mode,
    passive: vec2f,
    drive: vec2f,
    most: f32,
    bounds: vec2f,
    rough: bool,
    friction: vec2f,
    loaded: f32,
}

struct Moment { step: f32, position: f32, rate: f32, mobility: f32 }
// The next mode, and whether that is on another piece.
struct NextMode { mode: Mode, leaves: bool }

fn is_rough(own: Coefficients) -> bool {
    return own.static_friction + own.load_friction > 0.0;
}

// θ, and the mobility with the armature.
fn implicitness(own: Coefficients, step: f32, bare: f32) -> vec2f {
    let mobility = bare / (bare * own.armature + 1.0);
    let z = (own.damping + own.drive_damping) * step * mobility;
    return vec2f((z + 1.0) / (z + 2.0), mobility);
}

fn passive_weights(own: Coefficients, step: f32, theta: f32) -> vec2f {
    let inertia = own.armature + own.stiffness * step * step * 0.25;
    return inertia + own.damping * step * vec2f(theta - 1.0, theta);
}

fn first_mode(rate: f32, scale: f32, rough: bool) -> Mode {
    let moves = abs(rate) * scale > REST_SPEED;
    let held = rough && !moves;
    return Mode(held, select(sign_of(rate), 0.0, held), 0.0, select(0.0, sign_of(rate), moves));
}

fn set_forces(before: Axis, own: Coefficients, now: Moment, given: Actuation, lead: f32) -> Axis {
    let step = now.step;
    let implicit = implicitness(own, step, now.mobility);
    let theta = implicit.x;
    let weights = passive_weights(own, step, theta);
    let force = given.inputs.x + given.slopes.x * lead - own.stiffness * (now.position - own.rest);
    var axis = before;
    axis.passive = vec2f(force * step + weights.x * now.rate, weights.y);

    let s = min(own.drive_stiffness * step * step * implicit.y, sqrt(HUGE));
    let alpha = s * s / (s * s + 1.0);
    let beta = (1.0 - alpha) * 0.25;
    let lag = given.inputs.y - now.position + given.slopes.y * (alpha + lead) + beta * step * now.rate;
    let slowness = given.inputs.z + given.slopes.z * theta - (1.0 - theta) * now.rate;
    axis.drive = step * vec2f(
        own.drive_stiffness * lag + own.drive_damping * slowness,
        own.drive_stiffness * step * (alpha + beta) + own.drive_damping * theta,
    );
    axis.most = own.drive_limit * step;
    axis.friction = vec2f(own.static_friction, own.kinetic_friction) * step;
    axis.rough = is_rough(own);
    return axis;
}

// The Rust `set_bounds`.
fn rate_bounds(limits: vec2f, position: f32, noise: f32, rate: f32) -> vec2f {
    let ways = vec2f(position - limits.x, limits.y - position);
    return select(vec2f(), ways, ways > vec2f(noise)) * vec2f(-rate, rate);
}

fn axis_resistance(axis: Axis, side: f32) -> f32 {
    return select(axis.friction.x, axis.friction.y, side * axis.mode.heading > 0.0) + axis.loaded;
}

// The Rust `target`.
fn held_rate(axis: Axis) -> f32 {
    return select(select(0.0, axis.bounds.x, axis.mode.side < 0.0), axis.bounds.y, axis.mode.side > 0.0);
}

fn axis_sticks(axis: Axis) -> bool {
    return axis.mode.held && axis.rough && held_rate(axis) == 0.0;
}

// a − b·u, or d − k·u.
fn on_piece(line: vec2f, rate: f32) -> f32 {
    return line.x - line.y * rate;
}

fn driven(axis: Axis, rate: f32) -> f32 {
    return max(min(on_piece(axis.drive, rate), axis.most), -axis.most);
}

// The residual and the compliance.
fn linearise_axis(axis: Axis, impulse: f32, rate: f32, least: f32) -> vec2f {
    let mode = axis.mode;
    let linear = mode.saturation == 0.0;
    let drive = select(mode.saturation * axis.most, on_piece(axis.drive, rate), linear);
    let wanted = on_piece(axis.passive, rate) + drive - mode.side * axis_resistance(axis, mode.side);
    let compliance = 1.0 / max(axis.passive.y + select(0.0, axis.drive.y, linear), least);
    return select(vec2f((impulse - wanted) * compliance, compliance), vec2f(rate - held_rate(axis), 0.0), mode.held);
}

// The Rust `margins`.
fn axis_margins(axis: Axis, impulse: f32) -> vec2f {
    let at = held_rate(axis);
    let forward = axis_resistance(axis, 1.0);
    let backward = axis_resistance(axis, -1.0);
    let needed = impulse - on_piece(axis.passive, at) - driven(axis, at);
    let margins = vec2f(needed - select(backward, -forward, at >= 0.0), select(-forward, backward, at <= 0.0) - needed);
    return select(margins, vec2f(HUGE), vec2(at >= axis.bounds.y, at <= axis.bounds.x));
}

fn next_axis_mode(axis: Axis, impulse: f32, rate: f32, noise: f32) -> NextMode {
    let old = axis.mode;
    let at = held_rate(axis);
    let margins = axis_margins(axis, impulse);
    let slack = (abs(impulse) + axis_resistance(axis, 1.0)) * (SPEED_ULPS * EPSILON);
    let rises = old.held && margins.x < -slack;
    let falls = old.held && margins.y < -slack;
    let leaves = select(1.0, -1.0, (rises && at < 0.0) || (falls && at <= 0.0));

    let least = select(axis.bounds.x, 0.0, axis.rough && old.side > 0.0);
    let most = select(axis.bounds.y, 0.0, axis.rough && old.side < 0.0);
    let under = rate + noise < least;
    let over = rate - noise > most;
    let reached = select(max(min(rate, most), least), at, old.held);
    let taken = impulse - on_piece(axis.passive, rate) + old.side * axis_resistance(axis, old.side);
    let direct = !old.held && !under && !over && old.saturation == 0.0;
    let asked = select(on_piece(axis.drive, reached), taken, direct);
    let margin = select(-slack - axis.drive.y * noise, slack, old.saturation == 0.0);
    var saturation = select(0.0, sign_of(asked), abs(asked) > axis.most + margin);
    if !old.held && saturation * old.saturation < 0.0 { saturation = 0.0; }
    let switches = !old.held && saturation != old.saturation;

    let stops = !old.held && !switches && (under || over);
    let bound = select(1.0, -1.0, under);
    let stop = select(0.0, bound, !axis.rough || bound * old.side > 0.0);
    let side = select(select(old.side, leaves, rises || falls), stop, stops);
    let held = (old.held && !rises && !falls) || stops;
    return NextMode(Mode(held, side, saturation, old.heading), rises || falls || switches || stops);
}

fn axis_direction(axis: Axis) -> f32 {
    return select(0.0, axis.mode.side, !axis.mode.held || held_rate(axis) != 0.0);
}

fn friction_of(axis: Axis, impulse: f32) -> f32 {
    let direction = axis_direction(axis);
    let needed = impulse - axis.passive.x - driven(axis, 0.0);
    let at_rest = max(min(needed, axis_resistance(axis, -1.0)), -axis_resistance(axis, 1.0));
    return select(-direction * axis_resistance(axis, direction), at_rest, direction == 0.0);
}
