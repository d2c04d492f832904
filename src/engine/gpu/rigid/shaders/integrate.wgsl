// Advances poses and velocities by the leapfrog rule, in compensated sums.

// What a step does besides: the first gives a pose its lead, and one after an event restores it.
struct Leading { lead: f32, first: bool, disturbed: bool, owed: Twist, jointed: bool }

fn advance() {
    while uniformly(may_go_on() && cursor.at < job.body_count) {
        let index = cursor.at + invocation;
        if index < job.body_count && load_body_model(index).moves { advance_body(index); }
        cursor.at += INVOCATIONS;
        spent += 6u;
    }
    if cursor.at < job.body_count { return; }
    if is_first() { audit_step(); }
    if JOINTS {
        enter(END_PROJECTION);
        begin_task(PROJECTION);
    } else {
        end_substep();
    }
}

fn end_substep() {
    cursor.substep += 1u;
    if cursor.substep == job.substeps {
        cursor.substep = 0u;
        progress.steps += 1u;
    }
    enter(FORCES);
}

fn advance_body(index: u32) {
    let jointed = JOINTS && load_jointed(index);
    let leading = Leading(lead(), is_first_substep(), load_belt(index).disturbed, load_owed(index), jointed);
    let body =
        integrate(load_body(index), load_inertia(index), load_deltas(index), leading, parameters.step);
    store_body(index, body);
    if !is_finite(body.position.high) || !is_finite(body.velocity.linear.high)
        || !is_finite(body.velocity.angular.high) {
        report(DIVERGED);
    }
}

// Gives the jointed bodies their lead, once they have been projected.
fn end_jointed_substep() {
    drift_jointed(lead() * parameters.step);
    end_substep();
}

fn drift_jointed(time: f32) {
    for (var index = 0u; index < job.body_count; index++) {
        if !load_jointed(index) || !load_body_model(index).moves { continue; }
        let body = load_body(index);
        let start = Rotor(body.orientation, body.velocity.angular, load_inertia(index).coupling);
        let rotor = drift(start, time);
        let position = accumulate(body.position, body.velocity.linear.high * time);
        store_body(index, Body(position, rotor.orientation, Velocity(body.velocity.linear, rotor.spin)));
        if !is_finite(position.high) || !is_finite(rotor.spin.high) { report(DIVERGED); }
    }
    spent += 5u * job.body_count;
}

fn displace(body: Body, inertia: Inertia, by: Twist) -> Body {
    var rotor = Rotor(body.orientation, body.velocity.angular, inertia.coupling);
    let turn = by[ANGULAR] * 0.5;
    if dot(turn, turn) > 0.0 { rotor = shift_rotor(rotor, inertia, turn, false); }
    return Body(accumulate(body.position, by[LINEAR]), rotor.orientation, Velocity(body.velocity.linear, rotor.spin));
}

// The inverse mass of a free body with these axes.
fn orient(model: BodyModel, inertia: Inertia, axes: mat3x3f) -> InverseMass {
    var angular = axes * diagonal(inertia.inverse_moments) * transpose(axes);
    if !turns_freely(model) {
        let least = select(vec3f(), vec3f(HUGE), locked_axes(model, ANGULAR));
        let moments = axes * diagonal(inertia.moments) * transpose(axes);
        angular = solve_columns(factor(moments, least, true), UNIT);
    }
    let linear = select(vec3f(inertia.inverse_mass), vec3f(), locked_axes(model, LINEAR));
    return InverseMass(linear, angular);
}

fn integrate(body: Body, inertia: Inertia, deltas: Deltas, leading: Leading, step: f32) -> Body {
    var time = step;
    var extra = deltas.motion - deltas.change;
    if leading.first {
        time += step * leading.lead;
        extra -= deltas.change * leading.lead;
    } else if leading.disturbed {
        extra += leading.owed;
    }
    if leading.jointed { time -= step * leading.lead; }
    let linear = accumulate(body.velocity.linear, deltas.change[LINEAR]);
    let travel = opaque(linear.high * time) + opaque(linear.low * time + extra[LINEAR] * step);
    let spin = accumulate(body.velocity.angular, deltas.change[ANGULAR]);
    var rotor = Rotor(body.orientation, spin, inertia.coupling);
    let turn = extra[ANGULAR] * (step * 0.5);
    if dot(turn, turn) > 0.0 { rotor = shift_rotor(rotor, inertia, turn, leading.disturbed); }
    rotor = drift(rotor, time);
    return Body(accumulate(body.position, travel), rotor.orientation, Velocity(linear, rotor.spin));
}

// The Rust `shift`.
fn shift_rotor(rotor: Rotor, inertia: Inertia, turn: vec3f, disturbed: bool) -> Rotor {
    let spin = rotor.spin.high;
    let turned = turn_by(rotor.orientation, turn);
    if !(dot(rotor.coupling, rotor.coupling) > 0.0) {
        return Rotor(turned, rotor.spin, rotor.coupling);
    }
    let sideways = cross(turn, spin);
    var change = (sideways + cross(turn, sideways)) * (2.0 / (dot(turn, turn) + 1.0));
    if disturbed {
        let before = axes_of(rotor.orientation.high);
        let after = axes_of(turned.high);
        let momentum = before * ((spin * before) * inertia.moments);
        change = after * ((momentum * after) * inertia.inverse_moments) - spin;
    }
    return Rotor(turned, accumulate(rotor.spin, change), rotor.coupling);
}
