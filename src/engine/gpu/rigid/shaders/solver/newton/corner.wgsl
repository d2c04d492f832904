// The law of a corner, as a projection. The four corners of a patch take a component each.

// The columns are the four parts of a corner's vector: the normal, two tangents and the twist.
alias Fours = mat4x4f;

// Where they are and where their friction acts, and all else that their law takes. Friction is at
// most `mu` times the load or, if it is `fixed`, the impulse `most`.
struct Corners {
    used: vec4<bool>,
    x: vec4f,
    y: vec4f,
    at_x: vec4f,
    at_y: vec4f,
    radius: f32,
    impulse: Fours,
    slip: vec4f,
    penalty: f32,
    fixed: bool,
    mu: f32,
    most: f32,
}

// The Rust `Projection`. The first column of `direction` is unused.
struct Projected {
    impulse: Fours,
    touches: vec4<bool>,
    sticks: vec4<bool>,
    direction: Fours,
    shrink: vec4f,
    slope: f32,
}

fn total4(v: vec4f) -> f32 { return (v.x + v.y) + (v.z + v.w); }
fn keep4(v: vec4f, kept: vec4<bool>) -> vec4f { return select(vec4f(), v, kept); }

fn dot16(a: Fours, b: Fours) -> f32 {
    return (dot(a[0], b[0]) + dot(a[1], b[1])) + (dot(a[2], b[2]) + dot(a[3], b[3]));
}

fn tangential(v: Fours) -> vec4f {
    return sqrt(v[1] * v[1] + v[2] * v[2] + v[3] * v[3]);
}

fn corner_velocities(c: Corners, rows: Rows) -> Fours {
    let n = rows[NORMAL];
    let f = rows[FRICTION];
    return Fours(
        n.x + c.x * n.y + c.y * n.z, f.x - c.at_y * f.z, f.y + c.at_x * f.z, vec4f(c.radius * f.z),
    );
}

// The Rust `add_rows`, for all of them.
fn corner_rows(c: Corners, impulse: Fours) -> Rows {
    let torque = c.at_x * impulse[2] - c.at_y * impulse[1] + c.radius * impulse[3];
    return Rows(
        total4(impulse[0]), dot(c.x, impulse[0]), dot(c.y, impulse[0]),
        total4(impulse[1]), total4(impulse[2]), total4(torque),
    );
}

fn project_corners(c: Corners, velocity: Fours) -> Projected {
    let trial = c.impulse - velocity * c.penalty;
    let size = tangential(trial);
    let slope = select(c.mu, 0.0, c.fixed);
    let pressed = trial[0] - c.slip * (c.penalty * slope);
    let load = max(pressed, (pressed + slope * size) / (1.0 + slope * slope));
    let most = select(slope * max(load, vec4f()), vec4f(c.most), c.fixed);
    let inside = select((size <= slope * pressed) & vec4(slope > 0.0), size < most, c.fixed);
    let inverse = keep4(1.0 / max(size, vec4f(TINY)), size > vec4f());
    let shrink = keep4(select(most * inverse, vec4f(1.0), inside), c.used);
    let borne = keep4(max(load, vec4f()), c.used);
    return Projected(
        Fours(borne, trial[1] * shrink, trial[2] * shrink, trial[3] * shrink),
        (load >= vec4f()) & c.used,
        inside & c.used,
        Fours(vec4f(), trial[1] * inverse, trial[2] * inverse, trial[3] * inverse),
        shrink,
        slope,
    );
}

// Whether any of them does.
fn acts(now: Projected) -> bool {
    return any(now.touches | (now.shrink > vec4f()));
}

fn derivative(now: Projected, change: Fours) -> Fours {
    let d = now.direction;
    let mu = keep4(vec4f(now.slope), !now.sticks);
    let along = keep4(d[1] * change[1] + d[2] * change[2] + d[3] * change[3], !now.sticks);
    let load = keep4((change[0] + mu * along) / (1.0 + mu * mu), now.touches);
    let forward = mu * load - now.shrink * along;
    return Fours(
        load,
        now.shrink * change[1] + forward * d[1],
        now.shrink * change[2] + forward * d[2],
        now.shrink * change[3] + forward * d[3],
    );
}
