// A contact in Newton's method: its corners, and their sums in its six rows.

// Its frame and polygon stay in its contact. What each iteration changes comes first.
struct Patch {
    now: Rows,
    // A bit for each corner that touches, then for each that sticks, and then the torques' two.
    states: u32,
    penalty: f32,
    along: Rows,
    mass: f32,
    // A bit for each corner.
    used: u32,
    contact: u32,
    // The places of A and B among the island's bodies, or NONE.
    ends: vec2u,
    mu: f32,
    most: f32,
    // The impulse that the sweeps left, with its torques.
    first: Rows,
    // By how much its normal target is lower than its contact's.
    rise: f32,
    resistance: Resistance,
    // Under patch friction.
    pressure: Pressure,
    impulse: Fours,
    slip: vec4f,
    last_slip: vec4f,
    last_lag: vec4f,
}

const CORNER_BITS = vec4u(1u, 2u, 4u, 8u);

fn corner_bits(flags: vec4<bool>) -> u32 {
    return dot(vec4u(flags), CORNER_BITS);
}

fn count_of(flags: vec4<bool>) -> f32 {
    return total4(vec4f(flags));
}

// `fixed` is for a solve for positions.
fn corners_in(own: Patch, s: Support, fixed: bool) -> Corners {
    let used = (vec4u(own.used) & CORNER_BITS) != vec4u();
    let at_x = select(vec4f(own.pressure.centre.x), s.x, POINT_FRICTION);
    let at_y = select(vec4f(own.pressure.centre.y), s.y, POINT_FRICTION);
    let radius = select(own.pressure.radius, 0.0, POINT_FRICTION);
    return Corners(
        used, s.x, s.y, at_x, at_y, radius, own.impulse, own.slip, own.penalty, fixed, own.mu, own.most,
    );
}

// At this residual.
fn torques_at(own: Patch, residual: Rows) -> Torques {
    if !EXTRAS { return Torques(); }
    let velocity = residual + load_contact(own.contact).constraint.targets;
    return project_torques(own.resistance, spins_of(own.resistance, velocity), own.penalty);
}

// How the impulse's rows fall as the residual's rise by these.
fn stiffness_times(c: Corners, now: Projected, rows: Rows) -> Rows {
    return corner_rows(c, derivative(now, corner_velocities(c, rows))) * c.penalty;
}

// The same with its torques.
fn whole_stiffness(own: Patch, c: Corners, now: Projected, torques: Torques, rows: Rows) -> Rows {
    let answer = stiffness_times(c, now, rows);
    if !EXTRAS { return answer; }
    let change = torques_derivative(torques, spins_of(own.resistance, rows));
    return answer + torque_rows(own.resistance, change) * own.penalty;
}

// Its part of the cost's slope and curvature, and the scale of the slope's rounding error.
fn on_line(own: Patch, c: Corners, distance: f32) -> vec3f {
    let velocity = corner_velocities(c, own.now + own.along * distance);
    let there = project_corners(c, velocity);
    let along = corner_velocities(c, own.along);
    let torques = torques_at(own, own.now + own.along * distance);
    let spins = spins_of(own.resistance, own.along);
    let slope = dot6(own.first - corner_rows(c, there.impulse), own.along) - dot(torques.impulse, spins);
    let curvature = c.penalty
        * (dot16(derivative(there, along), along) + dot(torques_derivative(torques, spins), spins));
    let terms = there.impulse[0] + keep4(c.penalty * tangential(velocity), there.touches);
    return vec3f(slope, curvature, dot(terms, abs(along[0]) + there.slope * tangential(along)));
}

fn patch_error(c: Corners, velocity: Fours, now: Projected) -> f32 {
    let rise = select(-velocity[0], abs(velocity[0]), now.impulse[0] > vec4f());
    return max4(keep4(max(rise, tangential(now.impulse - c.impulse) / c.penalty), c.used));
}

fn share_out_load(own: ptr<function, Patch>, s: Support, rows: Rows) {
    let load = rows[NORMAL].x;
    var loads = keep4(vec4f(max(load, 0.0)), corners_in(*own, s, false).used);
    for (var round = 0u; load > 0.0 && round < countOneBits((*own).used); round++) {
        loads = affine_loads(s, rows[NORMAL], loads > vec4f());
    }
    (*own).impulse[0] = loads;
    pool_friction(own, s, rows);
}

// One round of the Rust `share_out`. In f32 its slack would be lost, so a line is a case of its own.
fn affine_loads(s: Support, normal: vec3f, loaded: vec4<bool>) -> vec4f {
    let count = max(count_of(loaded), 1.0);
    let middle = vec2f(total4(keep4(s.x, loaded)), total4(keep4(s.y, loaded))) / count;
    let x = keep4(s.x - middle.x, loaded);
    let y = keep4(s.y - middle.y, loaded);
    let trace = max(dot(x, x) + dot(y, y), TINY);
    let m = vec3f(dot(x, x), dot(x, y), dot(y, y)) / trace;
    let offset = normal.yz - middle * normal.x;
    let determinant = m.x * m.z - m.y * m.y;
    var slope = vec2f(dot(m.xy, offset), dot(m.yz, offset));
    if determinant > PIVOT_ULPS * EPSILON {
        slope = vec2f(m.z * offset.x - m.y * offset.y, m.x * offset.y - m.y * offset.x) / determinant;
    }
    let loads = normal.x / count + (slope.x * x + slope.y * y) / trace;
    return keep4(loads, loaded & (loads > vec4f(normal.x * SUPPORT_SLACK)));
}

fn pool_friction(own: ptr<function, Patch>, s: Support, rows: Rows) {
    let loads = (*own).impulse[0];
    if POINT_FRICTION || !(total4(loads) > 0.0) { return; }
    let shares = loads / total4(loads);
    let centre = vec2f(dot(shares, s.x), dot(shares, s.y));
    let x = s.x - centre.x;
    let y = s.y - centre.y;
    let off_middle = s.middle - centre;
    let on_face = s.twist_share * sqrt(max(s.spread - dot(off_middle, off_middle), 0.0));
    let on_edge = TWIST_LINE * sqrt(dot(shares, x * x + y * y));
    let loaded = count_of(loads > vec4f());
    let at = Pressure(centre, select(select(0.0, on_edge, loaded > 1.0), on_face, loaded > 2.0));
    let force = force_at(at, rows[FRICTION]);
    (*own).pressure = at;
    (*own).impulse = Fours(loads, force.x * shares, force.y * shares, force.z * shares);
}
