// The manifold of each pair of shapes.

fn manifold_of(pair: CollisionPair) -> Manifold {
    var manifold: Manifold;
    let kind = pair.b.shape.kind;
    if kind == SPHERE {
        manifold = collide_sphere(pair);
    } else if pair.a.shape.kind == PLANE {
        manifold = collide_plane(pair);
    } else if EXTRAS && kind == CAPSULE {
        manifold = collide_capsule(pair);
    } else if EXTRAS && kind == CYLINDER {
        manifold = collide_solid_cylinder(pair);
    } else {
        manifold = collide_box_box(pair);
    }
    manifold.touching = manifold.touching && least_gap(manifold) < pair.margin;
    if !manifold.touching && pair.a.shape.kind != PLANE { return cover_overlap(pair, manifold); }
    return manifold;
}

fn cover_overlap(pair: CollisionPair, manifold: Manifold) -> Manifold {
    let gap = separation_of(pair, manifold.normal);
    if !(has_normal(manifold) && gap < -pair.skin - preference_of(pair)) { return manifold; }
    let nearest = recast(pair, manifold, manifold.normal).manifold;
    return point_manifold(manifold.normal, nearest.points * vec4f(0.25), gap);
}
