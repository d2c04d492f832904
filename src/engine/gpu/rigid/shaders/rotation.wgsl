// The free rotation of a body, in compensated sums.

struct Rotor { orientation: Orientation, spin: Compensated, coupling: vec3f }

fn drift(start: Rotor, time: f32) -> Rotor {
    let angle = length(start.spin.high) * abs(time);
    var parts = u32(angle > EPSILON * EPSILON);
    var part = time;
    while parts > 0u && angle > f32(parts) * ROTATION_ANGLE && parts < ROTATION_PARTS {
        parts *= 2u;
        part *= 0.5;
    }
    spent += 2u * parts;
    var rotor = start;
    for (; parts > 0u; parts--) { rotor = midpoint_step(rotor, part); }
    return rotor;
}

fn midpoint_step(rotor: Rotor, time: f32) -> Rotor {
    let spin = rotor.spin.high;
    let before = axes_of(rotor.orientation.high);
    let x2 = min(dot(spin, spin) * time * time * 0.25, 2.25);
    let half = time * 0.5 * ((x2 - 105.0) * x2 + 945.0) / ((x2 * 15.0 - 420.0) * x2 + 945.0);
    let precession = half_precession(rotor.coupling, spin * before, half);
    let first = before * precession;
    let turned = turn_by(rotor.orientation, (spin + first) * half);
    return Rotor(turned, accumulate(rotor.spin, first + axes_of(turned.high) * precession), rotor.coupling);
}

fn half_precession(coupling: vec3f, spin: vec3f, half: f32) -> vec3f {
    let speed = length(spin);
    let most = 0.4 / max(speed, TINY);
    let rates = coupling * clamp(half, -most, most);
    var change = vec3f();
    for (var round = 0u; round < ROTATION_STEPS; round++) {
        let mid = spin + change;
        let next = rates * mid.yzx * mid.zxy;
        let moved = sum_of(abs(next - change));
        change = next;
        spent += 1u;
        if !(moved > speed * (0.25 * EPSILON)) { break; }
    }
    return change;
}

fn turn_by(q: Orientation, turn: vec3f) -> Orientation {
    let square = dot(turn, turn);
    let norm = sqrt(square + 1.0);
    let inverse = 1.0 / (norm * (norm + 1.0));
    let w = -square * inverse - opaque(vec3f(dot(q.high, q.high) - 1.0)).x * 0.5;
    let v = turn * ((norm + 1.0) * inverse);
    let vector = accumulate(
        Compensated(q.high.xyz, q.low.xyz), q.high.xyz * w + v * q.high.w + cross(v, q.high.xyz),
    );
    let scalar = accumulate(
        Compensated(q.high.www, q.low.www), vec3f(w * q.high.w - dot(v, q.high.xyz)),
    );
    return Orientation(vec4f(vector.high, scalar.high.x), vec4f(vector.low, scalar.low.x));
}
