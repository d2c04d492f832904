// A corner's three rows at once, on the exact Coulomb cone.

fn pose_coupled(corner: Corner) -> Posed {
    if !corner.can_bear { return Posed(); }
    let shut = closed(corner);
    let follows = load_per_friction(corner);
    let mu = corner_coefficient(shut);
    let limit = mu * (shut.load - dot(follows, corner.force));
    let friction = Friction(shut.tangential, free_slip(shut), limit, follows * mu, corner.pyramid);
    return Posed(true, friction, CornerGrip(shut.load, vec3f(), false));
}

fn finish_coupled(corner: Corner, grip: CornerGrip) -> CornerGrip {
    let load = grip.load + dot(load_per_friction(corner), grip.force - corner.force);
    if !(load > 0.0) { return CornerGrip(); }
    return CornerGrip(load, grip.force, grip.holds);
}

// c, which the Rust `closed` gives too.
fn load_per_friction(corner: Corner) -> vec3f {
    return corner.coupling / -max(corner.normal, TINY);
}

fn closed(corner: Corner) -> Corner {
    var shut = under_load(corner, closing_load(corner));
    shut.tangential += diagonal(diagonal_of(corner.tangential) * (PIVOT_ULPS * EPSILON));
    shut.tangential += outer(corner.coupling, load_per_friction(corner));
    return shut;
}
