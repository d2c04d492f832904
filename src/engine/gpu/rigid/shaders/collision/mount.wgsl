// Where a part sits on its body, and the pose that this gives it.

struct Mount { offset: Compensated, axes: mat3x3f }

// The Rust `place`, for one collider. A body's own shape has no arm, and adding that changes nothing.
fn place_collider(collider: u32) -> Collider {
    let model = load_collider_model(collider);
    var own = Collider(load_shape(collider), load_body_pose(model.body));
    if model.is_part {
        let turns = model.free || any(abs(own.pose.spin) + abs(load_velocity(model.body).angular.high) > vec3f());
        own.pose = mounted(load_mount(collider), own, load_inertia(model.body).radius, turns);
    }
    return own;
}

// The Rust `Mount::pose`. `own` has the pose of its body, which has this `radius`.
fn mounted(mount: Mount, own: Collider, radius: f32, turns: bool) -> Pose {
    var pose = own.pose;
    let arm = pose.axes * mount.offset.high;
    let sum = accumulate(Compensated(pose.position.high, vec3f()), arm);
    pose.position = Compensated(sum.high, opaque(sum.low) + (pose.position.low + pose.axes * mount.offset.low));
    pose.arm = select(vec3f(), arm, turns);
    pose.axes = pose.axes * mount.axes;
    pose.velocity += cross(pose.spin, pose.arm);
    pose.reach -= (radius - length(pose.arm) - own.shape.radius) * REACH_SHARE;
    return pose;
}
