// The overlap of a box's face with a cylinder's cap, as four points of its boundary.

// The four sides take a column or a component each.
struct CapOverlap {
    outward: mat4x3f,
    along: mat4x3f,
    reach: vec4f,
    on_cap: vec4<bool>,
    first: vec4f,
    last: vec4f,
    radius: f32,
    is_round: bool,
    grazed: vec3f,
}

// `side` is 1 for the chosen one, and 0 for the others.
struct Furthest { point: vec3f, on_rim: bool, side: vec4f }

const SIDES = vec4u(0u, 1u, 2u, 3u);

fn cap_on_face(pair: CollisionPair, normal: vec3f, deepest: vec3f) -> Manifold {
    let axis = pair.b.pose.axes[2];
    let radius = pair.b.shape.size.x;
    let cap = cap_centre(pair.b, normal);
    let face = facing_toward(pair.a.pose.axes, pair.a.shape.size, normal);
    let steepness = 1.0 / max(dot(face.axes[2], normal), 0.5);
    let slope = face.axes[2] * steepness;
    let height = (dot(face.axes[2], pair.between + cap) - face.size.z) * steepness;
    let foot = ((pair.between + cap - normal * height) * face.axes).xy;
    let x = across(face.axes[0] - slope * dot(face.axes[0], normal), axis);
    let y = across(face.axes[1] - slope * dot(face.axes[1], normal), axis);
    let scale = 1.0 / max(vec2f(length(x), length(y)), vec2f(TINY));
    let outward = mat4x3f(x * scale.x, y * scale.y, -x * scale.x, -y * scale.y);
    let reach = vec4f(face.size.xy - foot, face.size.xy + foot) * scale.xyxy;
    let both = cap_overlap(outward, reach, axis, radius, across(deepest, axis));

    let load = across(pair.load_point, axis);
    var toward = lowest(pair.b, face.axes[2], load);
    if length(cross(face.axes[2], axis)) <= UPRIGHT_SINE {
        var room = radius - length(load);
        let rooms = select(vec4f(HUGE), reach - load * outward, both.on_cap);
        for (var side = 0u; side < 4u; side++) {
            if rooms[side] < room - radius * CORNER_BIAS {
                toward = outward * vec4f(SIDES == vec4u(side));
                room = rooms[side];
            }
        }
    }
    let first = furthest(both, toward);
    let side = mat2x3f(outward * first.side, both.along * first.side);
    let own_reach = dot(reach, first.side);
    let back = -side[0] * (radius * 2.0);
    let spread = side[1] * (radius + own_reach);
    let sideways = cross(axis, toward);
    var points = mat4x3f(first.point, first.point, first.point, first.point);
    // Each point shifts in from the right.
    for (var index = 0u; index < 3u; index++) {
        let behind = direction_or(pick(index, back + spread, back - spread, back), toward);
        let direction = select(behind, pick(index, sideways, -toward, -sideways), first.on_rim);
        points = mat4x3f(points[0], points[2], points[3], furthest(both, direction).point);
    }
    if !first.on_rim && any(both.on_cap) {
        points[0] = side * vec2f(own_reach, dot(both.last, first.side));
        points[3] = side * vec2f(own_reach, dot(both.first, first.side));
    }
    spent += 9u;
    let gaps = height + slope * points;
    let twist_share = select(TWIST_SQUARE, TWIST_DISK, both.is_round);
    return Manifold(true, normal, lifted(points, cap, normal, vec4f()), gaps, 0.0, twist_share);
}

fn cap_overlap(
    outward: mat4x3f, reach: vec4f, axis: vec3f, radius: f32, grazed: vec3f,
) -> CapOverlap {
    let x = cross(axis, outward[0]);
    let y = cross(axis, outward[1]);
    // From one side to the next, the rate stays and the cosine changes its sign.
    let rate = dot(outward[1], x);
    let skew = dot(outward[1], outward[0]) * vec4f(1.0, -1.0, 1.0, -1.0) * reach;
    let inverse = sign_of(rate) / max(abs(rate), EPSILON);
    let one = (reach.yzwx - skew) * inverse;
    let two = (-reach.wxyz - skew) * inverse;
    let half = sqrt(max((radius - reach) * (radius + reach), vec4f()));
    let first = max(min(one, two), -half);
    let last = min(max(one, two), half);
    let on_cap = (half > vec4f()) & (first <= last);
    let is_round = any(max(abs(one), abs(two)) >= half);
    let along = mat4x3f(x, y, -x, -y);
    return CapOverlap(outward, along, reach, on_cap, first, last, radius, is_round, grazed);
}

fn furthest(own: CapOverlap, direction: vec3f) -> Furthest {
    let out = direction * own.outward;
    let along = direction * own.along;
    let places = select(own.first, own.last, along > vec4f(-CORNER_BIAS));
    let scores = out * (own.reach + own.radius * CORNER_BIAS) + along * places;
    let losses = select(vec4f(HUGE), -scores, own.on_cap);
    let best = losses == vec4f(min_of(losses));
    let index = select(select(select(3u, 2u, best.z), 1u, best.y), 0u, best.x);
    let side = vec4f(SIDES == vec4u(index));
    let on_side = own.outward * side * dot(own.reach, side) + own.along * side * dot(places, side);
    let on_rim = all(out * own.radius <= own.reach);
    let point = select(own.grazed, on_side, any(own.on_cap));
    return Furthest(select(point, direction * own.radius, on_rim), on_rim, side);
}
