// A box or a cylinder, A, against a cylinder, B.

struct Separation { normal: vec3f, gap: f32, deepest: vec3f }

fn collide_solid_cylinder(pair: CollisionPair) -> Manifold {
    let b = pair.b;
    let axes = pair.a.pose.axes;
    let is_box = pair.a.shape.kind == BOX;
    let extents = vec3f(extent_of(b, axes[0]), extent_of(b, axes[1]), extent_of(b, axes[2]));
    let all_faces = abs(pair.between * axes) - pair.a.shape.size - extents;
    let faces = select(vec3f(-HUGE, -HUGE, all_faces.z), all_faces, is_box);
    let face = onward(pair, pick(largest(faces), axes[0], axes[1], axes[2]));
    var best = Separation(face, max_of(faces), vec3f());
    let cap = offer_normal(&best, pair, onward(pair, b.pose.axes[2]));
    if !(best.gap < pair.margin) { return Manifold(); }
    search(&best, pair);

    let normal = best.normal;
    var manifold: Manifold;
    if stands(b, normal) && is_box {
        manifold = cap_on_face(pair, normal, best.deepest);
    } else if stands(b, normal) && stands(pair.a, normal) {
        manifold = cap_on_cap(pair, normal, best.deepest);
    } else {
        manifold = side_on_solid(pair, normal);
    }
    let least = least_gap(manifold);
    let preference = preference_of(pair);
    manifold.gaps -= least - clamp(least, best.gap - preference, best.gap + preference);
    let sideways = abs(vec4f(normal * axes, dot(normal, b.pose.axes[2]))) < vec4f(FLAT_SLOPE);
    manifold.touching = !any(sideways & (vec4f(faces, cap) >= vec4f(-pair.skin)));
    return manifold;
}

fn onward(pair: CollisionPair, direction: vec3f) -> vec3f {
    return direction * sign_of(dot(direction, pair.between));
}

fn offer_normal(best: ptr<function, Separation>, pair: CollisionPair, normal: vec3f) -> f32 {
    let local = normal * pair.a.pose.axes;
    let reach = dot(support_of(pair.a.shape.kind, pair.a.shape.size, local), local);
    let gap = dot(normal, pair.between) - reach - extent_of(pair.b, normal);
    if gap > (*best).gap + preference_of(pair) {
        (*best).normal = normal;
        (*best).gap = gap;
    }
    return gap;
}

// With a kind that can only be one of two, the distances to other shapes are compiled away.
fn solid(shape: Shape) -> Shape {
    let kind = select(CYLINDER, BOX, shape.kind == BOX);
    return Shape(kind, shape.size, shape.radius, shape.thickness);
}

fn search(best: ptr<function, Separation>, pair: CollisionPair) {
    let b = pair.b;
    let shape = solid(pair.a.shape);
    let axes = pair.a.pose.axes;
    let size = b.shape.size;
    let preference = preference_of(pair);
    let side = lowest(b, (*best).normal, pair.between) * size.x;
    (*best).deepest = cap_centre(b, (*best).normal) + side;
    let known = distance_to(shape, (pair.between + (*best).deepest) * axes).w;
    if !(known > (*best).gap + preference) { return; }

    let core = Segment(pair.between * axes, b.pose.axes[2] * axes, size.z, size.x);
    var points = mat2x3f();
    // The axis, the two rims and A's three edges take one loop, so that each call is inlined once.
    for (var index = 0u; index < 6u; index++) {
        var normal: vec3f;
        var distance: f32;
        if index < 3u {
            let end = segment_at(core, select(size.z, -size.z, index == 1u));
            var rim = rim_facing(shape, end, core.along, size.x);
            points = mat2x3f(points[1], rim.hub);
            if index > 0u && !(rim.arc.ends.y > 0.0) { continue; }
            if index == 0u { rim.arc = beside(core, shape); }
            let nearest = nearest_on(rim.arc, shape);
            points[1] = curve_at(rim.arc, nearest.place)[0];
            normal = axes * nearest.seen.xyz;
            distance = nearest.seen.w;
        } else {
            if index == 3u {
                let point = select(points[0], points[1], dot((*best).normal, b.pose.axes[2]) < 0.0);
                (*best).deepest = axes * (point - core.centre);
                if !((*best).gap < -pair.skin) { break; }
            }
            let edge = pick(index - 3u, axes[0], axes[1], axes[2]);
            normal = onward(pair, direction_or(cross(edge, b.pose.axes[2]), edge));
        }
        offer_normal(best, pair, normal);
        let on_side = abs(dot(normal, b.pose.axes[2])) * size.x < preference
            && distance - size.x < (*best).gap + preference
            && (*best).gap > -pair.skin
            && !stands(b, (*best).normal);
        if index == 0u && (on_side || !((*best).gap < pair.margin)) { break; }
    }
    spent += 7u;
}

struct RimArc { arc: Curve, hub: vec3f }

fn rim_facing(shape: Shape, centre: vec3f, axis: vec3f, radius: f32) -> RimArc {
    let height = dot(centre, axis);
    let shrinking = support_of(shape.kind, vec3f(1.0), axis);
    let beyond = dot(shrinking * shape.size, axis) - abs(height);
    let depth = clamp(beyond / dot(shrinking, axis), 0.0, shape.thickness);
    let top = shrinking * (shape.size - depth);
    let share = height / max(max(dot(top, axis), abs(height)), TINY);
    let offset = across(opaque(across(top * share - centre, axis)), axis);
    let distance = length(offset);
    let outward = direction_or(offset, axis);
    let half = sqrt(max(distance - radius, 0.0) / (distance + radius)) * radius * 2.0;
    let bend = outward * (-0.5 / radius);
    let arc = Curve(centre + outward * radius, cross(axis, outward), bend, vec2f(-half, half));
    return RimArc(arc, centre + offset);
}

fn side_on_solid(pair: CollisionPair, normal: vec3f) -> Manifold {
    let swapped = stands(pair.b, normal);
    var own = pair.b;
    var other = pair.a;
    if swapped {
        own = pair.a;
        other = pair.b;
    }
    let axis = own.pose.axes[2];
    let size = own.shape.size;
    var up = select(normal, -normal, swapped);
    let shift = (direction_or(across(-up, axis), own.pose.axes[0]) + up) * size.x;
    let centre = select(pair.between, -pair.between, swapped) + shift;
    let segment = Segment(centre * other.pose.axes, axis * other.pose.axes, size.z, size.x);
    let touch = touch_of(segment, solid(other.shape), pair.noise, pair.skin);
    let exact = other.pose.axes * touch.normal;
    if length(exact - up) < FLAT_SLOPE { up = exact; }
    let line = shift - up * size.x;
    let places = touch.places;
    var manifold = line_manifold(up, line + axis * places.x, line + axis * places.y, touch.gaps);
    if swapped {
        manifold.normal = -up;
        manifold.points = lifted(manifold.points, -pair.between, -up, manifold.gaps);
    }
    return manifold;
}
