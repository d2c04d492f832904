// A corner's three rows at once, on the exact Coulomb cone.

fn solve_coupled(corner: Corner) -> CornerGrip {
    if !corner.can_bear { return CornerGrip(); }
    let shut = closed(corner);
    let follows = load_per_friction(corner);
    let mu = corner_coefficient(shut);
    let limit = mu * (shut.load - dot(follows, corner.force));
    let friction = Friction(shut.tangential, free_slip(shut), limit, follows * mu, corner.pyramid);
    let grip = solve_friction(friction, corner.force);
    let load = shut.load + dot(follows, grip.force - corner.force);
    if !(load > 0.0) { return CornerGrip(); }
    return CornerGrip(load, grip.force, grip.stuck);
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
