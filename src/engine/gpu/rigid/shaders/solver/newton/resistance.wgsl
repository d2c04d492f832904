// Rolling and spin friction, as a projection.

// All zero without them.
struct Resistance { radius: f32, coefficients: vec2f, load: f32, impulse: vec3f }
struct Torques { impulse: vec3f, sticks: vec2<bool>, direction: vec2f, shrink: f32 }

// The Rust `velocity`.
fn spins_of(own: Resistance, rows: Rows) -> vec3f {
    return vec3f(rows[NORMAL].yz, rows[FRICTION].z) * own.radius;
}

// The Rust `rows`.
fn torque_rows(own: Resistance, impulse: vec3f) -> Rows {
    return rolling_rows(impulse * own.radius);
}

fn project_torques(own: Resistance, velocity: vec3f, penalty: f32) -> Torques {
    let trial = own.impulse - velocity * penalty;
    let most = own.coefficients * max(own.load, 0.0);
    let size = length(trial.xy);
    let sticks = vec2f(size, abs(trial.z)) < most;
    let inverse = select(0.0, 1.0 / max(size, TINY), size > 0.0 && !sticks.x);
    let shrink = select(most.x * inverse, 1.0, sticks.x);
    let impulse = vec3f(trial.xy * shrink, clamp(trial.z, -most.y, most.y));
    return Torques(impulse, sticks, trial.xy * inverse, shrink);
}

fn torques_act(now: Torques) -> bool {
    return now.shrink > 0.0 || now.sticks.y;
}

fn torques_derivative(now: Torques, change: vec3f) -> vec3f {
    let across = change.xy - now.direction * dot(now.direction, change.xy);
    return vec3f(across * now.shrink, select(0.0, change.z, now.sticks.y));
}
