// Point friction with a fixed normal: a corner's load, and then its friction on the disk of that.

fn solve_point(corner: Corner) -> CornerGrip {
    let load = point_load(corner);
    return on_disk(under_load(corner, load), load);
}

fn point_load(corner: Corner) -> f32 {
    return select(0.0, max(closing_load(corner), 0.0), corner.can_bear);
}

fn on_disk(corner: Corner, budget: f32) -> CornerGrip {
    let limit = corner_coefficient(corner) * budget;
    var grip = holding_force(corner);
    if !(grip.stuck && demand(grip.force, corner.pyramid) < limit * limit) {
        let friction = Friction(corner.tangential, free_slip(corner), limit, vec3f(), corner.pyramid);
        grip = solve_friction(friction, corner.force);
    }
    return CornerGrip(corner.load, grip.force, grip.stuck);
}
