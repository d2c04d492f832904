// A block of six rows between two bodies. It knows nothing of friction.

struct BodyPair { a: u32, b: u32, a_free: bool, b_free: bool }

// To spare memory, K is factored for each solve, and the inverse masses stay with the bodies.
struct Constraint {
    length: f32,
    bodies: BodyPair,
    frame: ContactFrame,
    block: Block,
    speed: f32,
    // The sum of the two bodies'.
    pivot_scale: vec2f,
    // Either body has a locked axis.
    locked: bool,
    start: Rows,
    // WGSL reserves the word `target`.
    targets: Rows,
    correction: Rows,
    impulse: Rows,
}

// K = J·M⁻¹·Jᵀ. A fixed body's inverse mass is zero.
fn block_of(frame: ContactFrame, a: InverseMass, b: InverseMass) -> Block {
    let of_a = project(mobility_of(a), frame, frame.arm_a, Block()).block;
    return project(mobility_of(b), frame, frame.arm_b, of_a).block;
}

fn factor_of(own: Constraint) -> BlockFactor {
    let unlocked = Rows(own.pivot_scale.xyy, own.pivot_scale.xxy);
    let least = (block_diagonal(own.block) + unlocked) * (PIVOT_ULPS * EPSILON);
    var block = own.block;
    block.normal += diagonal(least[NORMAL] * f32(own.locked));
    block.friction += diagonal(least[FRICTION] * f32(own.locked));
    return factor_block(block, least, false);
}

fn has_lock(body: Dynamics) -> bool {
    let least = min(body.inverse_mass.linear, diagonal_of(body.inverse_mass.angular));
    return body.pivot_scale.x > 0.0 && any(least <= vec3f());
}

// `a` and `b` are the changes of the bodies' velocities.
fn residual_of(own: Constraint, a: Twist, b: Twist) -> Rows {
    let rows = own.start - own.targets + relative(own.frame, a, b);
    let least = vec3f(NEGLIGIBLE);
    return Rows(
        select(vec3f(), rows[NORMAL], abs(rows[NORMAL]) > least),
        select(vec3f(), rows[FRICTION], abs(rows[FRICTION]) > least),
    );
}

fn speed_of(own: Constraint, rows: Rows) -> f32 {
    let n = abs(rows[NORMAL]);
    let f = abs(rows[FRICTION]);
    return max(max_of(vec3f(n.x, f.xy)), max_of(vec3f(n.yz, f.z)) * own.length);
}

fn effect_of(own: Constraint, impulse: Rows) -> f32 {
    let k = block_diagonal(own.block);
    return speed_of(own, Rows(impulse[NORMAL] * k[NORMAL], impulse[FRICTION] * k[FRICTION]));
}
