// The narrow phase: the manifold of one pair, with a look ahead along its path.

// With both results of the Rust `collide`.
struct Collision {
    manifold: Manifold,
    shape: u32,
    between: vec3f,
    noise: f32,
    skin: f32,
    length: f32,
    persists: bool,
}

fn collide(a: Collider, b: Collider, hint: Hint, gravity: vec3f, step: f32) -> Collision {
    var pair = collision_pair(a, b, step);
    let persists = hint.loaded && !a.pose.disturbed && !b.pose.disturbed;
    pair.load_point = select(weight_point(pair, gravity), hint.pressure_centre, persists);
    let manifold = look_ahead(&pair, persists, step);
    let size = select(min(a.shape.radius, b.shape.radius), b.shape.radius, a.shape.kind == PLANE);
    return Collision(manifold, b.shape.kind, pair.between, pair.noise, pair.skin, size, persists);
}

// Finds the manifold now and, for a round body that is about to cross the tangent plane, at the end
// of the step and at the moment of impact. It is one loop, so that the pairs are inlined only once.
fn look_ahead(pair: ptr<function, CollisionPair>, loaded: bool, step: f32) -> Manifold {
    let now = *pair;
    let travel = (now.b.pose.velocity - now.a.pose.velocity) * step;
    var manifold: Manifold;
    var approach = vec3f();
    for (var look = 0u; look < 3u; look++) {
        var found = manifold_of(*pair);
        if look == 0u { manifold = found; }
        let gap = least_gap(manifold);
        if look == 0u {
            let closing = -dot(travel, found.normal);
            let is_round = now.a.shape.kind != PLANE && now.b.shape.kind != BOX;
            let crosses = closing > max(gap, 0.0) + select(0.0, now.noise * 3.0, loaded);
            if !(is_round && found.touching && crosses) { break; }
            approach = travel * (max(gap, 0.0) / closing);
            (*pair).between = now.between + travel;
        } else if look == 1u {
            let passes = least_gap(found) >= min(gap, 0.0) - now.noise
                && dot(found.normal, manifold.normal) > PASSING_COSINE
                && length(cross(found.normal, manifold.normal)) > PASSING_SINE;
            if passes {
                manifold.touching = false;
                break;
            }
            (*pair).between = now.between + approach;
        } else if found.touching {
            found.lead = -dot(approach, found.normal);
            manifold = found;
        } else {
            (*pair).between = now.between;
        }
    }
    return manifold;
}
