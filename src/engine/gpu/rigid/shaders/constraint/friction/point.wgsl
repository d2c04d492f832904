// Point friction with a fixed normal: a corner's load, and then its friction on the disk of that.

fn pose_point(corner: Corner) -> Posed {
    let load = point_load(corner);
    return on_disk(under_load(corner, load), load);
}

fn point_load(corner: Corner) -> f32 {
    return select(0.0, max(closing_load(corner), 0.0), corner.can_bear);
}

fn on_disk(corner: Corner, budget: f32) -> Posed {
    let limit = corner_coefficient(corner) * budget;
    let holding = holding_force(corner);
    let holds = holding.stuck && demand(holding.force, corner.pyramid) < limit * limit;
    let friction = Friction(corner.tangential, free_slip(corner), limit, vec3f(), corner.pyramid);
    return Posed(true, friction, CornerGrip(corner.load, holding.force, holds));
}
