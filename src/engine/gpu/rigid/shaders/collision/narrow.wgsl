// The narrow phase: the manifold of one pair, with a look ahead along its path.

// With both results of the Rust `collide`.
struct Collision {
    manifold: Manifold,
    shape: u32,
    between: vec3f,
    noise: f32,
    skin: f32,
    time: f32,
    arms: Arms,
    length: f32,
    persists: bool,
    doubtful: bool,
    sag: f32,
}

fn collide(a: Collider, b: Collider, hint: Hint, gravity: vec3f, step: f32) -> Collision {
    var pair = collision_pair(a, b, step);
    let persists = hint.loaded && !a.pose.disturbed && !b.pose.disturbed;
    let arm_before = b.pose.arm - cross(b.pose.spin, b.pose.arm) * step;
    pair.load_point = select(weight_point(pair, gravity), hint.pressure_centre - arm_before, persists);
    pair.loaded = persists;
    let ahead = look_ahead(pair, persists);
    var manifold = ahead.placed.manifold;
    if EXTRAS && b.shape.kind == CYLINDER {
        lead_rim(pair, &manifold, persists);
        enclose_cap(pair, &manifold, persists);
    }
    let doubtful = ahead.nearly && manifold.touching && a.shape.kind != PLANE;
    let size = select(min(span_of(a), span_of(b)), span_of(b), a.shape.kind == PLANE);
    return Collision(
        manifold, b.shape.kind, ahead.placed.between, pair.noise, pair.skin, ahead.time, ahead.arms,
        size, persists, doubtful, ahead.sag,
    );
}
