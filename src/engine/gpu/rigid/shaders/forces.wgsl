// Everything but contact: events, gravity, loads, springs and prescribed motion.

// A channel or a body that is absent is NONE.
struct LoadModel { body: u32, force: u32, torque: u32, point: u32 }
struct SpringModel { body: u32, other: u32, point: u32 }

struct Load { force: vec3f, torque: vec3f, point: vec3f }
struct Spring { point: Compensated, stiffness: f32, damping: f32, length: f32, points: Arms }
struct Event {
    step: u32,
    body: u32,
    teleports: bool,
    linear: Compensated,
    point: vec3f,
    angular: vec3f,
}

fn apply_forces() {
    let knot = current_knot();
    if is_first() { store_gravity(0u, forcing_or(knot, job.gravity_channel, parameters.gravity)); }
    barrier();
    let fall = current_gravity() * parameters.step;
    for (var body = invocation; body < job.body_count; body += INVOCATIONS) {
        begin_substep(body, knot);
        gravity_and_motions(body, knot, fall);
    }
    barrier();
    if is_first() {
        for (var index = 0u; cursor.substep == 0u && index < job.event_count; index++) {
            apply_event(load_event(index));
        }
        for (var index = 0u; index < job.load_count; index++) { apply_load(index, knot); }
        for (var index = 0u; index < job.spring_count; index++) { apply_spring(index, knot); }
        spent += job.event_count + job.load_count + job.spring_count;
    }
    barrier();
    for (var body = invocation; body < job.body_count; body += INVOCATIONS) {
        let change = load_external(body).change;
        let twist = twist_of(load_velocity(body)) + change;
        let radius = load_inertia(body).radius;
        let speed = length(twist[LINEAR]) + length(twist[ANGULAR]) * radius;
        let reach = speed * parameters.step * REACH_STEPS + radius * REACH_SHARE;
        store_external(body, External(change, speed, reach));
        let expected = expected_velocity(
            load_velocity(body).linear.high, change[LINEAR], load_motion(body)[LINEAR],
            load_body_model(body).free,
        );
        store_heading(body, Heading(expected, vec3f()));
        store_solver_body(body, SolverBody(change, FIRST_SWEEP * u32(load_body_model(body).free)));
    }
    spent += 2u * share_of(job.body_count);
    if JOINTS { take_forces(); }
    cursor.attempts = 0u;
    enter(BOUNDS);
}

// The CPU turns the inverse mass and advances the belt as a step ends. Here that comes first, so
// that the host need not do it for the first step.
fn begin_substep(body: u32, knot: u32) {
    let model = load_body_model(body);
    if model.free { store_inverse_mass(body, orient(model, load_inertia(body), load_axes(body))); }
    let before = load_belt(body);
    let belt = before.velocity + before.change;
    store_belt(body, Belt(belt, drive_or(knot + 1u, model.belt, belt) - belt, false));
    if before.disturbed { store_owed(body, Twist()); }
    if job.records_forces != 0u && cursor.substep == 0u {
        store_recorded_impulses(body, RecordedImpulses());
    }
}

fn gravity_and_motions(body: u32, knot: u32, fall: vec3f) {
    let model = load_body_model(body);
    var change = Twist();
    if model.free { change[LINEAR] = select(fall, vec3f(), locked_axes(model, LINEAR)); }
    if model.velocity != NONE {
        let next = Compensated(drive(knot + 1u, model.velocity).high, vec3f());
        change[LINEAR] = minus(next, load_velocity(body).linear);
    }
    if model.spin != NONE {
        let next = Compensated(drive(knot + 1u, model.spin).high, vec3f());
        change[ANGULAR] = minus(next, load_velocity(body).angular);
    }
    store_external(body, External(change, 0.0, 0.0));
}

fn apply_event(event: Event) {
    if event.step != progress.steps { return; }
    let body = event.body;
    let belt = load_belt(body);
    store_belt(body, Belt(belt.velocity, belt.change, true));
    let before = load_velocity(body);
    let owed = load_owed(body);
    if event.teleports {
        store_position(body, event.linear);
        store_owed(body, Twist(before.linear.high * lead(), owed[ANGULAR]));
        return;
    }
    let impulse = acting_at(Twist(event.linear.high, event.angular), load_axes(body) * event.point);
    let change = response(load_inverse_mass(body), impulse);
    store_owed(body, owed + change * lead());
    let linear = accumulate(before.linear, change[LINEAR]);
    store_velocity(body, Velocity(linear, accumulate(before.angular, change[ANGULAR])));
}

// The Rust `Forcing::value_or`.
fn forcing_or(knot: u32, channel: u32, constant: vec3f) -> vec3f {
    if channel == NONE { return constant; }
    let now = drive(knot, channel).high;
    let slope = drive(knot + 1u, channel).high - now;
    let last = load_slope(channel);
    store_slope(channel, slope);
    return now + minmod(slope, last) * lead();
}

fn minmod(one: vec3f, other: vec3f) -> vec3f {
    return max(min(one, other), vec3f()) + min(max(one, other), vec3f());
}

fn apply_load(index: u32, knot: u32) {
    let channels = load_load_model(index);
    let load = load_load(index);
    let force = forcing_or(knot, channels.force, load.force);
    let torque = forcing_or(knot, channels.torque, load.torque);
    let arm = load_axes(channels.body) * forcing_or(knot, channels.point, load.point);
    push(channels.body, acting_at(Twist(force, torque), arm) * parameters.step);
}

fn apply_spring(index: u32, knot: u32) {
    let ends = load_spring_model(index);
    let spring = load_spring(index);
    var far = spring.point;
    var far_velocity = vec3f();
    var arms = Arms(load_axes(ends.body) * spring.points.a, vec3f());
    if ends.other != NONE {
        far = load_position(ends.other);
        arms.b = load_axes(ends.other) * spring.points.b;
        far_velocity = seen_at(twist_of(load_velocity(ends.other)), arms.b)[LINEAR];
    } else if ends.point != NONE {
        let now = drive(knot, ends.point);
        let way = minus(drive(knot + 1u, ends.point), now);
        far = accumulate(now, way * lead());
        far_velocity = way * parameters.rate;
    }
    let line = minus(far, load_position(ends.body)) + (arms.b - arms.a);
    let velocity = far_velocity - seen_at(twist_of(load_velocity(ends.body)), arms.a)[LINEAR];
    let impulse = pull(spring, line, velocity, parameters.step);
    push(ends.body, acting_at(impulse, arms.a));
    if ends.other != NONE { push(ends.other, acting_at(impulse, arms.b) * -1.0); }
}

fn push(body: u32, impulse: Twist) {
    let change = load_external(body).change + response(load_inverse_mass(body), impulse);
    store_external(body, External(change, 0.0, 0.0));
}

// The impulse on a spring's body. `line` and `velocity` are the far end's, as seen from that body.
fn pull(spring: Spring, line: vec3f, velocity: vec3f, step: f32) -> Twist {
    let direction = direction_or(line, vec3f());
    let tension = spring.stiffness * (length(line) - spring.length)
        + spring.damping * dot(direction, velocity);
    return Twist(direction * (tension * step), vec3f());
}
