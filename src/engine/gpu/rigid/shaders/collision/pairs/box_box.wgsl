// Box against box, by separating axes: six faces and nine pairs of edges.

fn collide_box_box(pair: CollisionPair) -> Manifold {
    let a = pair.a;
    let b = pair.b;
    let turn = transpose(a.pose.axes) * b.pose.axes;
    let spread = absolute(turn);
    let offset = pair.between * a.pose.axes;
    let gaps_a = abs(offset) - a.shape.size - spread * b.shape.size;
    let gaps_b = abs(pair.between * b.pose.axes) - b.shape.size - a.shape.size * spread;
    if !(max(max_of(gaps_a), max_of(gaps_b)) < pair.margin) { return Manifold(); }
    let preference = preference_of(pair);
    let use_b = max_of(gaps_b) > max_of(gaps_a) + preference;
    let axis = largest(select(gaps_a, gaps_b, use_b));
    let gaps = put_last(axis, select(gaps_a, gaps_b, use_b));
    var manifold = faces(pair, use_b, axis);
    manifold.touching = manifold.touching && max(gaps.x, gaps.y) < -pair.skin;

    if max_of(max(spread[0], max(spread[1], spread[2]))) < 1.0 - GAP_ULPS * EPSILON {
        var edges = Edges(-HUGE, UNIT[0], UNIT[0]);
        edges = widen(edges, pair, turn, offset, UNIT[0]);
        edges = widen(edges, pair, turn, offset, UNIT[1]);
        edges = widen(edges, pair, turn, offset, UNIT[2]);
        if edges.gap > gaps.z + preference {
            let point = edge_manifold(edges, pair, turn, offset);
            let cosine = dot(point.normal, manifold.normal);
            if manifold.touching && cosine > FACE_COSINE {
                manifold.normal = point.normal;
                manifold.gaps *= cosine;
            } else {
                manifold = point;
            }
        }
    }
    return manifold;
}

fn faces(pair: CollisionPair, use_b: bool, axis: u32) -> Manifold {
    var own = Facing(pair.a.pose.axes, pair.a.shape.size);
    var other = Facing(pair.b.pose.axes, pair.b.shape.size);
    if use_b {
        own = other;
        other = Facing(pair.a.pose.axes, pair.a.shape.size);
    }
    let toward = select(pair.between, -pair.between, use_b);
    let reference = facing_on_axis(own.axes, own.size, axis, toward);
    let normal = reference.axes[2];
    let incident = facing_toward(other.axes, other.size, -normal);
    var face = face_of(incident);
    face.centre += toward;
    let load = select(pair.load_point + pair.between, pair.load_point, use_b);
    var manifold = clip(reference, face, incident.axes[2], load, pair.loaded, pair.noise);
    if use_b {
        manifold.normal = -normal;
    } else {
        manifold.points = lifted(manifold.points, -pair.between, normal, manifold.gaps);
    }
    return manifold;
}

struct Edges { gap: f32, along_a: vec3f, along_b: vec3f }

// Tries one of A's edge directions against B's three, which take a component each.
fn widen(best: Edges, pair: CollisionPair, turn: mat3x3f, offset: vec3f, along_a: vec3f) -> Edges {
    let axes = mat3x3f(cross(along_a, turn[0]), cross(along_a, turn[1]), cross(along_a, turn[2]));
    let lengths = vec3f(length(axes[0]), length(axes[1]), length(axes[2]));
    let row = abs(along_a * turn);
    let size = pair.b.shape.size;
    let extents = pair.a.shape.size * absolute(axes) + size.yzx * row.zxy + size.zxy * row.yzx;
    let distinct = lengths > vec3f(sqrt(EPSILON) * 10.0);
    let all_gaps = (abs(offset * axes) - extents) / max(lengths, vec3f(TINY));
    let gaps = select(vec3f(-HUGE), all_gaps, distinct);
    if !(max_of(gaps) > best.gap) { return best; }
    // Reversed, so that the first of equal gaps wins.
    return Edges(max_of(gaps), along_a, pick(largest(gaps.zyx), UNIT[2], UNIT[1], UNIT[0]));
}

fn edge_manifold(edges: Edges, pair: CollisionPair, turn: mat3x3f, offset: vec3f) -> Manifold {
    let along = turn * edges.along_b;
    var normal = direction_or(cross(edges.along_a, along), UNIT[2]);
    normal *= sign_of(dot(normal, offset));
    let middle_a = signs_of(normal) * pair.a.shape.size * (1.0 - edges.along_a);
    let middle_b = signs_of(-(normal * turn)) * pair.b.shape.size * (1.0 - edges.along_b);
    let apart = middle_a - offset - turn * middle_b;
    let cosine = dot(along, edges.along_a);
    let sine2 = max(1.0 - cosine * cosine, TINY);
    let half = dot(pair.b.shape.size, edges.along_b);
    let at = clamp((dot(apart, along) - cosine * dot(apart, edges.along_a)) / sine2, -half, half);
    let point = pair.b.pose.axes * (middle_b + edges.along_b * at);
    return point_manifold(pair.a.pose.axes * normal, point, edges.gap);
}
