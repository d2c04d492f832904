// The law of a ball joint's turn.

struct BallMode { held: bool, direction: vec3f, speed: f32, heading: vec3f }

// The mode fills the first two slots, so that it is stored alone.
struct Ball { mode: BallMode, offset: vec3f, slope: f32, friction: vec2f, loaded: f32, rough: bool }

// As in `Compliance`.
struct BallRows { residual: vec3f, own: vec3f, mixed: vec3f }
struct NextBallMode { mode: BallMode, leaves: bool }

fn first_ball_mode(spin: vec3f, scale: f32, rough: bool) -> BallMode {
    let direction = direction_or(spin, UNIT[2]);
    let moves = length(spin) * scale > REST_SPEED;
    return BallMode(rough && !moves, direction, length(spin), select(vec3f(), direction, moves));
}

fn ball_resistance(ball: Ball, direction: vec3f) -> f32 {
    let heading = ball.mode.heading;
    let kinetic = dot(direction, heading) >= 0.0 && dot(heading, heading) > 0.0;
    return select(ball.friction.x, ball.friction.y, kinetic) + ball.loaded;
}

fn linearise_ball(ball: Ball, impulse: vec3f, spin: vec3f, inertia: f32) -> BallRows {
    if ball.mode.held { return BallRows(spin, vec3f(), vec3f()); }
    let n = ball.mode.direction;
    let slope = max(ball.slope, inertia * select(EPSILON, DISK_TOLERANCE, ball.rough));
    let friction = ball_resistance(ball, n);
    let along = 1.0 / slope;
    let inverse = 1.0 / max(ball.mode.speed * slope + friction, TINY);
    let athwart = select(along, ball.mode.speed * inverse, friction > 0.0);
    let more = n * (along - athwart);
    let excess = impulse - ball.offset + spin * ball.slope + n * friction;
    let residual = excess * athwart + more * dot(n, excess) + across(spin, n) * (friction * inverse);
    return BallRows(residual, more * n + athwart, more.xxy * n.yzz);
}

fn ball_margin(ball: Ball, impulse: vec3f) -> f32 {
    return ball_resistance(ball, ball.offset - impulse) - length(impulse - ball.offset);
}

fn next_ball_mode(ball: Ball, impulse: vec3f, spin: vec3f, inertia: f32, noise: f32, late: bool) -> NextBallMode {
    let old = ball.mode;
    let rate = length(spin);
    let friction = impulse - ball.offset + spin * ball.slope;
    let moves = !old.held && rate > noise;
    let limit = ball_resistance(ball, -friction);
    let aim = spin * select(0.0, limit / max(rate, TINY), moves) - friction;
    let direction = direction_or(aim, old.direction);
    let beyond = length(friction) - limit;
    let slack = limit * (2.0 * SPEED_ULPS * EPSILON) + noise * inertia;
    let damps = !old.held && dot(old.direction, old.direction) == 0.0;
    let breaks = old.held && beyond > slack;
    let reverses = dot(spin, old.direction) + noise < 0.0;
    let stops = !old.held && (reverses || (damps && (!moves || beyond + limit * DISK_TOLERANCE < 0.0)));
    let veers = !old.held && length(direction - old.direction) > DISK_TOLERANCE;
    let changes = breaks || stops || veers;

    if late && (changes || damps) {
        let lags = abs(max(rate, noise) - old.speed) > old.speed * DISK_TOLERANCE;
        return NextBallMode(BallMode(false, vec3f(), max(rate, noise), old.heading), lags || !damps);
    }
    let speed = select(max(rate, noise), min(beyond, limit) / inertia, breaks);
    return NextBallMode(BallMode((old.held && !breaks) || stops, direction, speed, old.heading), changes);
}
