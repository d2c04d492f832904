// Two cylinders, along the line of their centres.

fn collide_cylinder_cylinder(pair: CollisionPair) -> Manifold {
    let normal = direction_or(pair.between, pair.a.pose.axes[2]);
    let depth = extent_of(pair.b, normal);
    let gap = dot(normal, pair.between) - extent_of(pair.a, normal) - depth;
    return point_manifold(normal, -normal * depth, gap);
}
