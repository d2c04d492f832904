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
    return manifold;
}
