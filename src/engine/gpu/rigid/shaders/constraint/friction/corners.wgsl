// What the laws with an impulse for each corner share. They are one variant of the shader, in which
// `job.law` chooses.

fn has_law(law: u32) -> bool {
    return POINT_FRICTION && job.law == law;
}

// The two coefficients are μ for a slip against the heading, and along it.
struct Corner {
    load: f32,
    force: vec3f,
    parting: f32,
    slip: vec3f,
    normal: f32,
    coupling: vec3f,
    tangential: mat3x3f,
    can_bear: bool,
    pyramid: Pyramid,
    heading: vec3f,
    coefficients: vec2f,
}

// The Rust `Grip`.
struct CornerGrip { load: f32, force: vec3f, holds: bool }

fn under_load(corner: Corner, load: f32) -> Corner {
    var loaded = corner;
    loaded.load = load;
    loaded.parting += corner.normal * (load - corner.load);
    loaded.slip += corner.coupling * (load - corner.load);
    return loaded;
}

fn closing_load(corner: Corner) -> f32 {
    return corner.load - corner.parting / max(corner.normal, TINY);
}

fn free_slip(corner: Corner) -> vec3f {
    return corner.slip - corner.tangential * corner.force;
}

fn corner_coefficient(corner: Corner) -> f32 {
    let along = dot(free_slip(corner), corner.heading) > 0.0;
    return select(corner.coefficients.x, corner.coefficients.y, along);
}

// `stuck` says that there is only one such force.
fn holding_force(corner: Corner) -> Grip {
    let k = corner.tangential;
    let slip = corner.slip;
    let determinant = k[0].x * k[1].y - k[1].x * k[1].x;
    let change = vec3f(k[1].x * slip.y - k[1].y * slip.x, k[1].x * slip.x - k[0].x * slip.y, 0.0);
    let trace = k[0].x + k[1].y;
    let sound = determinant > trace * trace * (PIVOT_ULPS * EPSILON);
    return Grip(corner.force + change / max(determinant, TINY), sound);
}

fn point_rows(row: vec3f, point: vec3f) -> Rows {
    return Rows(row * point.x, vec3f(point.yz, cross2(row.yz, point.yz)));
}

// `point_rows`, summed over the corners.
fn sum_of_points(s: Support, points: mat4x3f) -> Rows {
    let parts = transpose(points);
    let sums = points * vec4f(1.0);
    let twist = dot(parts[2], s.x) - dot(parts[1], s.y);
    return Rows(sums.x, dot(parts[0], s.x), dot(parts[0], s.y), sums.y, sums.z, twist);
}

fn is_distinct(s: Support, corner: u32, size: f32) -> bool {
    let row = corner_row(s, corner);
    let apart = abs(s.x - row.y) + abs(s.y - row.z);
    return all((apart > vec4f(size * SLIVER_SHARE)) | (vec4u(0u, 1u, 2u, 3u) >= vec4u(corner)));
}

fn solve_corners(contact: ptr<function, Contact>, first_residual: Rows, pyramid: Pyramid) -> Rows {
    let own = (*contact).constraint;
    let count = (*contact).law.support.corners;
    var step = Rows();
    if count > 1u { step = load_evenly(contact, first_residual); }
    var law = (*contact).law;
    var residual = first_residual + answer_to(own.block, step);
    var any_holds = false;
    var all_hold = true;
    let turns = select(count, ANCHOR_PASSES * count, has_law(ANCHORS_LAW));
    for (var turn = 0u; turn < turns; turn++) {
        let index = turn % count;
        let corner = corner_of(own, law, index, residual, pyramid);
        let grip = solve_corner(corner, law, index, turn / count);
        let point = vec3f(grip.load, grip.force.xy);
        let change = point_rows(corner_row(law.support, index), point - law.points[index]);
        residual += answer_to(own.block, change);
        step += change;
        law.points[index] = point;
        any_holds = any_holds || grip.holds;
        all_hold = all_hold && grip.holds;
    }
    (*contact).law.points = law.points;
    (*contact).law.stuck = select(any_holds, all_hold, has_law(ANCHORS_LAW));
    spent += 4u + turns;
    return step + gather_corners(contact, residual);
}

// What a law leaves to `solve_friction`, if it is `open`; else its `grip` is final.
struct Posed { open: bool, friction: Friction, grip: CornerGrip }

fn settled(grip: CornerGrip) -> Posed {
    return Posed(false, Friction(), grip);
}

// Each law's Rust `solve` is split around `solve_friction`, so that the shader holds one copy of that.
fn solve_corner(corner: Corner, law: ContactLaw, index: u32, round: u32) -> CornerGrip {
    var posed: Posed;
    if has_law(ANCHORS_LAW) {
        posed = pose_anchored(corner, law, index, round);
    } else if has_law(COUPLED_LAW) {
        posed = pose_coupled(corner);
    } else if has_law(CONVEX_LAW) {
        posed = pose_convex(corner);
    } else {
        posed = pose_point(corner);
    }
    if !posed.open { return posed.grip; }
    var grip = posed.grip;
    if !grip.holds {
        let found = solve_friction(posed.friction, corner.force);
        grip = CornerGrip(grip.load, found.force, found.stuck);
    }
    if has_law(COUPLED_LAW) { return finish_coupled(corner, grip); }
    if has_law(CONVEX_LAW) { return along_ray(corner, grip); }
    return grip;
}

fn load_evenly(contact: ptr<function, Contact>, residual: Rows) -> Rows {
    let own = (*contact).constraint;
    let law = (*contact).law;
    let s = law.support;
    let distinct = vec4(
        true,
        is_distinct(s, 1u, own.length),
        s.corners > 2u && is_distinct(s, 2u, own.length),
        s.corners > 2u && is_distinct(s, 3u, own.length),
    );
    let weights = vec4f(distinct);
    let loads = transpose(law.points)[0];
    let row = vec3f(dot(weights, weights), dot(weights, s.x), dot(weights, s.y));
    let least = select(min_of(select(vec4f(HUGE), loads, distinct)), 0.0, has_law(CONVEX_LAW));
    let k = dot(own.block.normal * row, row) + law.softness * row.x;
    if !(k > TINY) { return Rows(); }
    let targets = own.targets[NORMAL];
    let held = law.damping * dot(weights, max(targets.x + targets.y * s.x + targets.z * s.y, vec4f()));
    let parting = dot(residual[NORMAL], row) + law.softness * dot(weights, loads) + held;
    let more = max(-parting / k, -least);
    (*contact).law.points += transpose(mat3x4f(weights * more, vec4f(), vec4f()));
    return Rows(row * more, vec3f());
}

fn held_back(own: Constraint, law: ContactLaw, row: vec3f) -> f32 {
    return law.damping * max(dot(own.targets[NORMAL], row), 0.0);
}

fn corner_of(
    own: Constraint, law: ContactLaw, index: u32, residual: Rows, pyramid: Pyramid,
) -> Corner {
    let old = law.points[index];
    let row = corner_row(law.support, index);
    let here = Pressure(row.yz, 0.0);
    let normal = dot(own.block.normal * row, row) + law.softness;
    return Corner(
        old.x,
        vec3f(old.yz, 0.0),
        dot(residual[NORMAL], row) + law.softness * old.x + held_back(own, law, row),
        slip_at(here, residual[FRICTION]),
        normal,
        slip_at(here, row * own.block.coupling),
        inverse_mass_at(here, own.block.friction),
        is_distinct(law.support, index, own.length) && normal > TINY,
        pyramid,
        slip_at(here, law.heading),
        vec2f(coefficient(law, false), coefficient(law, true)),
    );
}

fn gather_corners(contact: ptr<function, Contact>, residual: Rows) -> Rows {
    let s = (*contact).law.support;
    var points = (*contact).law.points;
    let total = sum_of_points(s, points);
    let work = dot6(total, residual);
    let square = dot6(total, answer_to((*contact).constraint.block, total));
    let gains = square > 0.0 && work > square * 0.5;
    let excess = select(0.0, min(work / max(square, TINY), 1.0), gains);
    points -= points * excess;
    var bearing: Bearing;
    var loaded = 0u;
    for (var corner = 0u; corner < s.corners; corner++) {
        let place = corner_row(s, corner).yz;
        if loaded == 0u { bearing.start = place; }
        if points[corner].x > 0.0 {
            bearing.along = place - bearing.start;
            loaded++;
        }
    }
    (*contact).law.points = points;
    (*contact).law.bearing = Bearing(loaded > 2u, loaded == 2u, bearing.start, bearing.along);
    (*contact).constraint.impulse = total - total * excess;
    return total * -excess;
}

fn share_out(contact: ptr<function, Contact>, step: Rows) -> Rows {
    let s = (*contact).law.support;
    let loads = transpose((*contact).law.points)[0];
    let grips = select(loads, anchor_shares((*contact).law), has_law(ANCHORS_LAW));
    let of_loads = moments_of(s, loads);
    let load = solve3(factor(of_loads.m, vec3f(0.0, vec2f(of_loads.least)), true), step[NORMAL]);
    let of_grips = moments_of(s, grips);
    let first = of_grips.m[0];
    let polar = of_grips.m[1].y + of_grips.m[2].z;
    let turning = mat3x3f(first.x, 0.0, -first.z, 0.0, first.x, first.y, -first.z, first.y, polar);
    let friction = solve3(factor(turning, vec3f(0.0, 0.0, of_grips.least), true), step[FRICTION]);
    let added = transpose(mat3x4f(
        at_corners(s, load) * loads,
        (friction.x - s.y * friction.z) * grips,
        (friction.y + s.x * friction.z) * grips,
    ));
    (*contact).law.points += added;
    return sum_of_points(s, added);
}

struct Moments { m: mat3x3f, least: f32 }

fn moments_of(s: Support, weights: vec4f) -> Moments {
    let rows = transpose(mat3x4f(vec4f(1.0), s.x, s.y));
    let m = rows * mat3x4f(weights, weights * s.x, weights * s.y);
    return Moments(m, (m[1].y + m[2].z + m[0].x * s.spread) * SLIVER_SHARE + TINY);
}
