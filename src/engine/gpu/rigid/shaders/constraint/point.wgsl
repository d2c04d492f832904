// Point friction: each corner has its own normal row, two tangent rows and cone.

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

fn solve_points(contact: ptr<function, Contact>, first_residual: Rows, pyramid: Pyramid) -> Rows {
    let own = (*contact).constraint;
    let law = (*contact).law;
    var points = law.points;
    var residual = first_residual;
    var step = Rows();
    var stuck = false;
    var loaded = 0u;
    var bearing: Bearing;
    for (var corner = 0u; corner < law.support.corners; corner++) {
        let old = points[corner];
        let row = corner_row(law.support, corner);
        let answer = answer_to(own.block, Rows(row, vec3f()));
        let k = dot(answer[NORMAL], row) + law.softness;
        let speed = dot(residual[NORMAL], row) + law.softness * old.x;
        var load = max(old.x - speed / max(k, TINY), 0.0);
        if !is_distinct(law.support, corner, own.length) || !(k > TINY) { load = 0.0; }
        residual += answer * (load - old.x);

        let here = Pressure(row.yz, 0.0);
        let grip = point_friction(own, law, here, residual[FRICTION], vec3f(load, old.yz), pyramid);
        points[corner] = vec3f(load, grip.force.xy);
        let change = point_rows(row, points[corner] - old);
        residual += answer_to(own.block, Rows(vec3f(), change[FRICTION]));
        step += change;
        stuck = stuck || grip.stuck;
        if loaded == 0u { bearing.start = row.yz; }
        if load > 0.0 { bearing.along = row.yz - bearing.start; }
        loaded += u32(load > 0.0);
    }
    (*contact).constraint.impulse = sum_of_points(law.support, points);
    (*contact).law.points = points;
    (*contact).law.stuck = stuck;
    (*contact).law.bearing = Bearing(loaded > 2u, loaded == 2u, bearing.start, bearing.along);
    spent += 8u;
    return step;
}

// `point` is the corner's new load, and its two tangential impulses so far.
fn point_friction(
    own: Constraint, law: ContactLaw, here: Pressure, residual: vec3f, point: vec3f,
    pyramid: Pyramid,
) -> Grip {
    let k = inverse_mass_at(here, own.block.friction);
    let old = vec3f(point.yz, 0.0);
    let slip = slip_at(here, residual);
    let free = slip - k * old;
    let limit = coefficient(law, dot(free, slip_at(here, law.heading)) > 0.0) * point.x;

    let determinant = k[0].x * k[1].y - k[1].x * k[1].x;
    let cramer = vec2f(k[1].x * slip.y - k[1].y * slip.x, k[1].x * slip.x - k[0].x * slip.y);
    let holding = old + vec3f(cramer / max(determinant, TINY), 0.0);
    let trace = k[0].x + k[1].y;
    let sound = determinant > trace * trace * (PIVOT_ULPS * EPSILON);
    if sound && demand(holding, pyramid) < limit * limit { return Grip(holding, true); }
    return solve_friction(Friction(k, free, limit, vec3f(), pyramid), old);
}

fn share_out(contact: ptr<function, Contact>, step: Rows) -> Rows {
    let s = (*contact).law.support;
    let weights = transpose((*contact).law.points)[0];
    let first = vec3f(dot(weights, vec4f(1.0)), dot(weights, s.x), dot(weights, s.y));
    let second = vec3f(dot(weights, s.x * s.x), dot(weights, s.x * s.y), dot(weights, s.y * s.y));
    let polar = second.x + second.z;
    let least = (polar + first.x * s.spread) * SLIVER_SHARE + TINY;
    let moments = mat3x3f(first, vec3f(first.y, second.xy), vec3f(first.z, second.yz));
    let load = solve3(factor(moments, vec3f(0.0, least, least), true), step[NORMAL]);
    let turning = mat3x3f(first.x, 0.0, -first.z, 0.0, first.x, first.y, -first.z, first.y, polar);
    let friction = solve3(factor(turning, vec3f(0.0, 0.0, least), true), step[FRICTION]);
    let added = transpose(mat3x4f(
        at_corners(s, load) * weights,
        (friction.x - s.y * friction.z) * weights,
        (friction.y + s.x * friction.z) * weights,
    ));
    (*contact).law.points += added;
    return sum_of_points(s, added);
}
