// How far a shape extends in a direction, and the contact of a pair across a given plane.

fn extent_along(own: Collider, direction: vec3f) -> f32 {
    let size = own.shape.size;
    let kind = own.shape.kind;
    if kind == PLANE { return 0.0; }
    if kind == BOX { return dot(abs(direction * own.pose.axes), size); }
    let axis = own.pose.axes[2];
    let share = select(1.0, length(cross(axis, direction)), EXTRAS && kind == CYLINDER);
    return size.z * abs(dot(axis, direction)) + size.x * share;
}

fn has_face(own: Collider, direction: vec3f) -> bool {
    let parts = abs(direction * own.pose.axes);
    let tilts = parts + parts.yzx;
    let tilt = select(tilts.x, -max_of(-tilts), own.shape.kind == BOX);
    return own.shape.kind == PLANE || (own.shape.kind <= CYLINDER && tilt <= UPRIGHT_SINE);
}

fn has_side(own: Collider, direction: vec3f) -> bool {
    let parts = abs(direction * own.pose.axes);
    let along = select(parts.z, -max_of(-parts), own.shape.kind == BOX);
    return along <= UPRIGHT_SINE || has_face(own, direction);
}

fn foremost(own: Collider, world_direction: vec3f, world_point: vec3f) -> vec3f {
    let axes = own.pose.axes;
    let size = own.shape.size;
    let point = world_point * axes;
    let inside = clamp(point, -size, size);
    if own.shape.kind >= CAPSULE { return axes[2] * inside.z + world_direction * size.x; }
    let direction = world_direction * axes;
    if !EXTRAS || own.shape.kind == BOX {
        let axis = pick(largest(abs(direction)), UNIT[0], UNIT[1], UNIT[2]);
        return axes * (inside + (signs_of(direction) * size - inside) * axis);
    }
    let on_cap = abs(direction.z) > sqrt(0.5);
    let radial = select(direction.xy, point.xy, on_cap);
    let scale = size.x / max(length(radial), select(0.0, size.x, on_cap) + TINY);
    return axes * vec3f(radial * scale, select(inside.z, sign_of(direction.z) * size.z, on_cap));
}

fn separation_of(pair: CollisionPair, normal: vec3f) -> f32 {
    return dot(normal, pair.between) - extent_along(pair.a, normal) - extent_along(pair.b, normal);
}

fn recast(pair: CollisionPair, manifold: Manifold, normal: vec3f) -> Placed {
    var points = manifold.points;
    var gaps = vec4f();
    var aside = vec3f();
    // Each result shifts in from the right, as the first point shifts out.
    for (var corner = 0u; corner < 4u; corner++) {
        let on_a = foremost(pair.a, normal, pair.between + points[0]) - pair.between;
        let point = foremost(pair.b, -normal, on_a);
        let apart = point - foremost(pair.a, normal, pair.between + point) + pair.between;
        points = mat4x3f(points[1], points[2], points[3], point);
        gaps = vec4f(gaps.yzw, dot(normal, apart));
        aside += apart - normal * gaps.w;
    }
    spent += 5u;
    let made = Manifold(true, normal, points, gaps, 0.0, TWIST_SQUARE);
    return Placed(made, pair.between - aside * 0.25);
}
