// Colliders, and the pair of them that a kernel of the narrow phase takes.

// `free` is its body's. In a pair, the collider with the lower `rank` is A.
struct ColliderModel { body: u32, free: bool, rank: u32, material: u32 }

struct Shape { kind: u32, size: vec3f, radius: f32, thickness: f32 }
struct Collider { shape: Shape, pose: Pose }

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

fn plane_normal(plane: Collider) -> vec3f {
    return plane.pose.axes * plane.shape.size;
}

fn collision_pair(a: Collider, b: Collider, step: f32) -> CollisionPair {
    let between = minus(b.pose.position, a.pose.position);
    let noise = (sum_of(abs(between)) + b.shape.radius) * (GAP_ULPS * EPSILON);
    let thickness = min(a.shape.thickness, b.shape.thickness);
    let margin = margin_of(a, b, between, step);
    return CollisionPair(
        a, b, between, margin, noise, thickness * SKIN_SHARE, thickness * DEEP_SHARE, step, between,
        false,
    );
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
