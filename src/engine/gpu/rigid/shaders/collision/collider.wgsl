// Colliders, and the pair of them that a kernel of the narrow phase takes.

// `free` is its body's. In a pair, the collider with the lower `rank` is A.
struct ColliderModel { body: u32, free: bool, rank: u32, material: u32, is_part: bool }

struct Shape { kind: u32, size: vec3f, radius: f32, thickness: f32 }
struct Collider { shape: Shape, pose: Pose }

struct Arms { a: vec3f, b: vec3f }

struct CollisionPair {
    a: Collider,
    b: Collider,
    between: vec3f,
    margin: f32,
    noise: f32,
    skin: f32,
    deep: f32,
    step: f32,
    load_point: vec3f,
    loaded: bool,
}

fn span_of(own: Collider) -> f32 {
    return own.shape.radius + length(own.pose.arm);
}

fn plane_normal(plane: Collider) -> vec3f {
    return plane.pose.axes * plane.shape.size;
}

fn collision_pair(a: Collider, b: Collider, step: f32) -> CollisionPair {
    let between = minus(b.pose.position, a.pose.position);
    let extent = abs(between) + (abs(a.pose.arm) + abs(b.pose.arm));
    let noise = (sum_of(extent) + b.shape.radius) * (GAP_ULPS * EPSILON);
    let thickness = min(a.shape.thickness, b.shape.thickness);
    let margin = margin_of(a, b, between, step);
    return CollisionPair(
        a, b, between, margin, noise, thickness * SKIN_SHARE, thickness * DEEP_SHARE, step, between,
        false,
    );
}

fn arms_of(pair: CollisionPair) -> Arms {
    return Arms(pair.a.pose.arm, pair.b.pose.arm);
}

fn preference_of(pair: CollisionPair) -> f32 {
    return pair.skin * PREFERENCE + rounding_of(pair);
}

fn rounding_of(pair: CollisionPair) -> f32 {
    return pair.noise + pair.a.shape.radius * (GAP_ULPS * EPSILON);
}

fn margin_of(a: Collider, b: Collider, between: vec3f, step: f32) -> f32 {
    let both = a.pose.reach + b.pose.reach;
    if a.shape.kind != PLANE { return both; }
    let tilt = dot(cross(a.pose.spin, between), plane_normal(a));
    return both + abs(tilt) * step * 2.0;
}
