// Spatial inertia. It is a `Block` whose first three rows are linear, so `answer_to` gives a momentum.

fn inertia_sum(a: Block, b: Block) -> Block {
    return Block(a.normal + b.normal, a.coupling + b.coupling, a.friction + b.friction);
}

fn padded(k: Block, share: f32) -> Block {
    let linear = k.normal + UNIT * (sum_of(diagonal_of(k.normal)) * share);
    return Block(linear, k.coupling, k.friction + UNIT * (sum_of(diagonal_of(k.friction)) * share));
}

fn plus_outer(k: Block, u: Twist, weight: f32) -> Block {
    let scaled = u * weight;
    let linear = outer(scaled[LINEAR], u[LINEAR]);
    return inertia_sum(k, Block(linear, outer(scaled[LINEAR], u[ANGULAR]), outer(scaled[ANGULAR], u[ANGULAR])));
}

fn inertia_acting_at(k: Block, arm: vec3f) -> Block {
    let swing = mat3x3f(0.0, -arm.z, arm.y, arm.z, 0.0, -arm.x, -arm.y, arm.x, 0.0);
    let mixed = k.coupling + k.normal * swing;
    return Block(k.normal, mixed, k.friction + transpose(k.coupling) * swing + transpose(swing) * mixed);
}

// The Rust `Inertia::motion`.
fn motion_with(k: Block, momentum: Twist) -> Twist {
    return solve6(factor_block(k, block_diagonal(k) * EPSILON, false), momentum);
}
