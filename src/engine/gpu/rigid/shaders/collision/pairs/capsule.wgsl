// Any shape against a capsule.

fn collide_capsule(pair: CollisionPair) -> Manifold {
    let axes = pair.a.pose.axes;
    let axis = pair.b.pose.axes[2];
    let size = pair.b.shape.size;
    let segment = Segment(pair.between * axes, axis * axes, size.z, size.x);
    let touch = touch_of(segment, pair.a.shape, pair.noise, pair.skin);
    let normal = axes * touch.normal;
    let low = -normal * size.x;
    let places = touch.places;
    return line_manifold(normal, low + axis * places.x, low + axis * places.y, touch.gaps);
}
