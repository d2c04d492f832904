// The overlap of a box's face with a parallelogram, as its four most useful corners.

struct Parallelogram { centre: vec3f, u: vec3f, v: vec3f }
struct Facing { axes: mat3x3f, size: vec3f }

fn corners_of(p: Parallelogram) -> mat4x3f {
    let far = p.centre + p.u;
    let near = p.centre - p.u;
    return mat4x3f(far + p.v, near + p.v, near - p.v, far - p.v);
}

// The Rust `Largest`, as the index of the component.
fn largest(v: vec3f) -> u32 {
    return select(select(2u, 1u, v.y > v.z), 0u, v.x > max(v.y, v.z));
}

fn pick(axis: u32, x: vec3f, y: vec3f, z: vec3f) -> vec3f {
    return select(select(z, y, axis == 1u), x, axis == 0u);
}

// `v`, rotated so that this component is z.
fn put_last(axis: u32, v: vec3f) -> vec3f {
    return pick(axis, v.yzx, v.zxy, v);
}

fn facing_on_axis(axes: mat3x3f, size: vec3f, axis: u32, direction: vec3f) -> Facing {
    let z = pick(axis, axes[0], axes[1], axes[2]);
    let renamed = mat3x3f(
        pick(axis, axes[1], axes[2], axes[0]),
        pick(axis, axes[2], axes[0], axes[1]),
        z * sign_of(dot(z, direction)),
    );
    return Facing(renamed, put_last(axis, size));
}

fn facing_toward(axes: mat3x3f, size: vec3f, direction: vec3f) -> Facing {
    return facing_on_axis(axes, size, largest(abs(direction * axes)), direction);
}

fn face_of(f: Facing) -> Parallelogram {
    return Parallelogram(f.axes[2] * f.size.z, f.axes[0] * f.size.x, f.axes[1] * f.size.y);
}

fn nonzero(v: vec2f) -> vec2f {
    return select(v, vec2f(1.0 / HUGE), abs(v) < vec2f(1.0 / HUGE));
}

// Four points of a plane, which take a component each. So the twelve candidates need no array.
struct Four { x: vec4f, y: vec4f }

fn clip(
    f: Facing, other: Parallelogram, world_tilt: vec3f, load: vec3f, loaded: bool, noise: f32,
) -> Manifold {
    let own = Parallelogram(other.centre * f.axes, other.u * f.axes, other.v * f.axes);
    let tilt = world_tilt * f.axes;
    let slope = -tilt.xy / nonzero(tilt.zz);
    let corners = transpose(corners_of(own));
    var kept = Four(corners[0], corners[1]);
    var touching = true;
    if !all((abs(own.centre) + abs(own.u) + abs(own.v)).xy <= f.size.xy + noise) {
        touching = overlap(own, f.size.xy, slope, (load * f.axes).xy, loaded, noise, &kept);
    }
    let along_x = lifted(mat4x3f(), f.axes[2] * f.size.z, f.axes[0], kept.x);
    let points = lifted(along_x, vec3f(), f.axes[1], kept.y);
    let gaps = (own.centre.z - f.size.z)
        + (slope.x * (kept.x - own.centre.x) + slope.y * (kept.y - own.centre.y));
    return Manifold(touching, f.axes[2], points, gaps, 0.0, TWIST_SQUARE);
}

// The cut ends of the sides along u and along v, and the corners of the rectangle.
struct Candidates { u: Four, v: Four, corners: Four }

struct Best { point: vec2f, score: f32 }

fn offer_one(best: Best, x: f32, y: f32, score: f32) -> Best {
    return Best(select(best.point, vec2f(x, y), score > best.score), max(best.score, score));
}

fn offer(best: Best, points: Four, scores: vec4f) -> Best {
    let first = offer_one(best, points.x[0], points.y[0], scores[0]);
    let second = offer_one(first, points.x[1], points.y[1], scores[1]);
    let third = offer_one(second, points.x[2], points.y[2], scores[2]);
    return offer_one(third, points.x[3], points.y[3], scores[3]);
}

fn heights(points: Four, origin: vec2f, direction: vec2f) -> vec4f {
    return (points.x - origin.x) * direction.x + (points.y - origin.y) * direction.y;
}

// The candidate furthest to the right of the line from `start` to `end`, if it beats `least`.
fn rightmost(c: Candidates, start: vec2f, end: vec2f, least: Best) -> Best {
    let direction = vec2f(end.y - start.y, start.x - end.x);
    var best = offer(least, c.u, heights(c.u, start, direction));
    best = offer(best, c.v, heights(c.v, start, direction));
    return offer(best, c.corners, heights(c.corners, start, direction));
}

// The ends of two parallel sides, cut to the rectangle. Each runs from its start by twice `along`.
fn cut_sides(starts: Four, along: vec2f, wide: vec2f, valid: ptr<function, vec4<bool>>) -> Four {
    let inverse = 1.0 / nonzero(along);
    let span = wide * abs(inverse);
    let middle = Four(-starts.x * inverse.x, -starts.y * inverse.y);
    let enters = max(max(middle.x - span.x, middle.y - span.y), vec4f());
    let leaves = min(min(middle.x + span.x, middle.y + span.y), vec4f(2.0));
    *valid = enters <= leaves;
    let at = vec4f(enters.x, leaves.y, enters.z, leaves.w);
    return Four(starts.x + along.x * at, starts.y + along.y * at);
}

fn from_origin(points: Four, origin: vec2f, valid: vec4<bool>) -> Four {
    return Four(
        select(vec4f(), points.x - origin.x, valid), select(vec4f(), points.y - origin.y, valid),
    );
}

// `kept` goes from the parallelogram's corners to the overlap's. Says whether there is one.
fn overlap(
    other: Parallelogram, half: vec2f, slope: vec2f, load: vec2f, loaded: bool, noise: f32,
    kept: ptr<function, Four>,
) -> bool {
    var u_valid: vec4<bool>;
    var v_valid: vec4<bool>;
    let u = cut_sides(Four((*kept).x.yyzz, (*kept).y.yyzz), other.u.xy, half + noise, &u_valid);
    let v = cut_sides(Four((*kept).x.zzww, (*kept).y.zzww), other.v.xy, half + noise, &v_valid);
    let corners = Four(vec4f(1.0, -1.0, -1.0, 1.0) * half.x, vec4f(1.0, 1.0, -1.0, -1.0) * half.y);
    let off_u = abs(heights(corners, other.centre.xy, vec2f(other.u.y, -other.u.x)));
    let off_v = abs(heights(corners, other.centre.xy, vec2f(other.v.y, -other.v.x)));
    let corners_valid = max(off_u, off_v) < vec4f(abs(cross2(other.u.xy, other.v.xy)));

    let downhill = vec2f(0.8, 0.6) * CORNER_BIAS - slope;
    let never = vec4f(-HUGE);
    var first = offer(Best(half, -HUGE), u, select(never, heights(u, vec2f(), downhill), u_valid));
    first = offer(first, v, select(never, heights(v, vec2f(), downhill), v_valid));
    first = offer(
        first, corners, select(never, heights(corners, vec2f(), downhill), corners_valid),
    );
    let origin = first.point;
    let candidates = Candidates(
        from_origin(u, origin, u_valid),
        from_origin(v, origin, v_valid),
        from_origin(corners, origin, corners_valid),
    );
    let wide = transpose(widest(candidates));
    if !(first.score > -HUGE) { return false; }
    var chosen = Four(vec4f(0.0, wide[0]), vec4f(0.0, wide[1]));
    if loaded { chosen = follow_load(chosen, candidates, load - origin, downhill, noise); }
    *kept = Four(chosen.x + origin.x, chosen.y + origin.y);
    return true;
}

fn beyond(start: vec2f, end: vec2f, point: vec2f) -> f32 {
    return cross2(point - start, end - start);
}

fn bears(start: vec2f, end: vec2f, load: vec2f) -> bool {
    return beyond(start, end, load) > dot(end - start, end - start) * -CENTRAL_SHARE;
}

fn point_of(points: Four, index: u32) -> vec2f {
    return vec2f(points.x[index % 4u], points.y[index % 4u]);
}

// Offers the points that lie further than `least` beyond a side, by their depth.
fn offer_beyond(
    best: Best, points: Four, start: vec2f, along: vec2f, least: f32, load: vec2f, downhill: vec2f,
) -> Best {
    let outside = heights(points, start, vec2f(along.y, -along.x)) > vec4f(least);
    let way = abs(points.x - load.x) + abs(points.y - load.y);
    let scores = heights(points, vec2f(), downhill) - way * (10.0 * CORNER_BIAS);
    return offer(best, points, select(vec4f(-HUGE), scores, outside));
}

// Of the polygon that has `cut` after the corner `side`.
fn one_of_five(kept: Four, cut: vec2f, side: u32, index: u32) -> vec2f {
    return select(point_of(kept, index - u32(index > side)), cut, index == side + 1u);
}

fn follow_load(kept: Four, c: Candidates, load: vec2f, downhill: vec2f, noise: f32) -> Four {
    var best = kept;
    var depth = -HUGE;
    for (var side = 0u; side < 4u; side++) {
        let start = point_of(kept, side);
        let along = point_of(kept, side + 1u) - start;
        if !bears(start, start + along, load) { continue; }
        let least = (abs(along.x) + abs(along.y)) * noise * 4.0;
        var cut = offer_beyond(Best(load, depth), c.u, start, along, least, load, downhill);
        cut = offer_beyond(cut, c.v, start, along, least, load, downhill);
        cut = offer_beyond(cut, c.corners, start, along, least, load, downhill);
        if !(cut.score > depth) { continue; }
        var least_loss = HUGE;
        for (var dropped = 1u; dropped < 5u; dropped++) {
            let before = one_of_five(kept, cut.point, side, dropped - 1u);
            let after = one_of_five(kept, cut.point, side, (dropped + 1u) % 5u);
            let room = -beyond(before, after, load);
            let loss = beyond(before, after, one_of_five(kept, cut.point, side, dropped)) / max(room, TINY);
            if dropped == side + 1u || !(room > 0.0 && loss < least_loss) { continue; }
            least_loss = loss;
            depth = cut.score;
            let rest = transpose(mat3x2f(
                one_of_five(kept, cut.point, side, 1u + u32(dropped <= 1u)),
                one_of_five(kept, cut.point, side, 2u + u32(dropped <= 2u)),
                one_of_five(kept, cut.point, side, 3u + u32(dropped <= 3u)),
            ));
            best = Four(vec4f(0.0, rest[0]), vec4f(0.0, rest[1]));
        }
        spent += 4u;
    }
    spent += 4u;
    return best;
}

fn squares(points: Four) -> vec4f {
    return points.x * points.x + points.y * points.y;
}

// The three corners that follow the origin, anticlockwise.
fn widest(c: Candidates) -> mat3x2f {
    let origin = vec2f();
    var far = offer(Best(origin, 0.0), c.u, squares(c.u));
    far = offer(far, c.v, squares(c.v));
    far = offer(far, c.corners, squares(c.corners));
    let least = far.score * SLIVER_SHARE + TINY;
    let left = rightmost(c, origin, -far.point, Best(origin, least));
    let right = rightmost(c, origin, far.point, Best(far.point, least));
    let has_left = left.score > least;
    if has_left == (right.score > least) { return mat3x2f(right.point, far.point, left.point); }

    let apex = select(right.point, left.point, has_left);
    let before = rightmost(c, select(origin, far.point, has_left), apex, Best(apex, least));
    let after = rightmost(c, apex, select(far.point, origin, has_left), Best(apex, least));
    let earlier = before.score > after.score;
    let one = select(apex, before.point, earlier);
    let two = select(after.point, apex, earlier);
    if has_left { return mat3x2f(far.point, one, two); }
    return mat3x2f(one, two, far.point);
}
