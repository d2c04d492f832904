// The convex relaxation of Coulomb's law, under which a sliding body glides.

fn pose_convex(corner: Corner) -> Posed {
    if !corner.can_bear { return Posed(); }
    let shut = closed(corner);
    let holding = holding_force(shut);
    let load = shut.load + dot(load_per_friction(corner), holding.force - corner.force);
    let limit = corner_coefficient(shut) * load;
    if holding.stuck && load > 0.0 && demand(holding.force, corner.pyramid) < limit * limit {
        return settled(CornerGrip(load, holding.force, true));
    }
    let first = first_load(corner);
    return on_disk(under_load(corner, first), first);
}

fn first_load(corner: Corner) -> f32 {
    if corner.load > 0.0 { return corner.load; }
    let pyramid = corner.pyramid;
    let widest = select(pyramid.apothem + pyramid.half_side, 1.0, is_round(pyramid));
    let mu = corner_coefficient(corner) * widest;
    let bound = max_of(absolute(corner.tangential) * vec3f(1.0));
    let closing = mu * length(corner.slip) - corner.parting;
    return max(closing / max(corner.normal + mu * mu * bound, TINY), 0.0);
}

fn along_ray(corner: Corner, ray: CornerGrip) -> CornerGrip {
    let unloaded = under_load(corner, 0.0);
    let per_load = ray.force / max(ray.load, TINY);
    let parting = unloaded.parting - dot(corner.coupling, corner.force);
    let slope = parting + dot(free_slip(unloaded), per_load);
    let bend = corner.normal + dot(corner.coupling * 2.0 + corner.tangential * per_load, per_load);
    let load = select(0.0, max(-slope / max(bend, TINY), 0.0), ray.load > 0.0 && bend > 0.0);
    return CornerGrip(load, per_load * load, ray.holds && load > 0.0);
}
