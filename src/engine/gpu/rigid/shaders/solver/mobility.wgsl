// The 6×6 inverse mass W of a body, with other bodies and their contacts folded into it.

struct Mobility { linear: mat3x3f, mixed: mat3x3f, angular: mat3x3f }

// A 6×6 matrix between a contact's rows and a body's twist, as four blocks.
struct Blocks {
    normal_linear: mat3x3f,
    normal_angular: mat3x3f,
    friction_linear: mat3x3f,
    friction_angular: mat3x3f,
}

// K with one body's J·W·Jᵀ added, and that body's W·Jᵀ.
struct Projection { block: Block, seen: Blocks }

fn mobility_of(body: InverseMass) -> Mobility {
    return Mobility(diagonal(body.linear), mat3x3f(), body.angular);
}

// The Rust `response`.
fn answer_of(w: Mobility, impulse: Twist) -> Twist {
    let linear = w.linear * impulse[LINEAR] + w.mixed * impulse[ANGULAR];
    return Twist(linear, impulse[LINEAR] * w.mixed + w.angular * impulse[ANGULAR]);
}

fn is_stiffer(w: Mobility, body: InverseMass) -> bool {
    return any(diagonal_of(w.linear) != body.linear) || any(diagonal_of(w.angular) != diagonal_of(body.angular));
}

// Jᵀ
fn jacobian(frame: ContactFrame, arm: vec3f) -> Blocks {
    let n = frame.normal;
    let x = frame.x;
    let y = tangent_y(frame);
    return Blocks(
        mat3x3f(n, vec3f(), vec3f()),
        mat3x3f(cross(arm, n), -y, x),
        mat3x3f(x, y, vec3f()),
        mat3x3f(cross(arm, x), cross(arm, y), n),
    );
}

fn project(w: Mobility, frame: ContactFrame, arm: vec3f, k: Block) -> Projection {
    let j = jacobian(frame, arm);
    let back = transpose(w.mixed);
    let seen = Blocks(
        w.linear * j.normal_linear + w.mixed * j.normal_angular,
        back * j.normal_linear + w.angular * j.normal_angular,
        w.linear * j.friction_linear + w.mixed * j.friction_angular,
        back * j.friction_linear + w.angular * j.friction_angular,
    );
    let linear = transpose(j.normal_linear);
    let angular = transpose(j.normal_angular);
    let block = Block(
        k.normal + linear * seen.normal_linear + angular * seen.normal_angular,
        k.coupling + linear * seen.friction_linear + angular * seen.friction_angular,
        k.friction + transpose(j.friction_linear) * seen.friction_linear
            + transpose(j.friction_angular) * seen.friction_angular,
    );
    return Projection(block, seen);
}

// W − `seen`·`gain`
fn stiffen(w: Mobility, seen: Blocks, gain: Blocks) -> Mobility {
    return Mobility(
        w.linear - seen.normal_linear * gain.normal_linear
            - seen.friction_linear * gain.friction_linear,
        w.mixed - seen.normal_linear * gain.normal_angular
            - seen.friction_linear * gain.friction_angular,
        w.angular - seen.normal_angular * gain.normal_angular
            - seen.friction_angular * gain.friction_angular,
    );
}
