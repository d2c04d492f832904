// Small matrices, and the six-vectors of bodies and of contacts. As everywhere in these files,
// `m * v` is the Rust `m.out(v)`, and `v * m` is `m.local(v)`.

// A velocity and a spin, or an impulse and its moment, in world axes.
alias Twist = mat2x3f;
const LINEAR = 0;
const ANGULAR = 1;

// The six rows of a contact, in its frame.
alias Rows = mat2x3f;
const NORMAL = 0;
const FRICTION = 1;

const UNIT = mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);

fn sign_of(value: f32) -> f32 { return select(1.0, -1.0, value < 0.0); }
fn signs_of(v: vec3f) -> vec3f { return select(vec3f(1.0), vec3f(-1.0), v < vec3f()); }
fn sum_of(v: vec3f) -> f32 { return v.x + v.y + v.z; }
fn max_of(v: vec3f) -> f32 { return max(v.x, max(v.y, v.z)); }
fn min_of(v: vec4f) -> f32 { return min(min(v.x, v.y), min(v.z, v.w)); }
fn max4(v: vec4f) -> f32 { return max(max(v.x, v.y), max(v.z, v.w)); }
fn dot6(a: mat2x3f, b: mat2x3f) -> f32 { return dot(a[0], b[0]) + dot(a[1], b[1]); }
fn cross2(a: vec2f, b: vec2f) -> f32 { return a.x * b.y - a.y * b.x; }
fn across(v: vec3f, axis: vec3f) -> vec3f { return v - axis * dot(axis, v); }
fn diagonal(d: vec3f) -> mat3x3f { return mat3x3f(d.x, 0.0, 0.0, 0.0, d.y, 0.0, 0.0, 0.0, d.z); }
fn diagonal_of(m: mat3x3f) -> vec3f { return vec3f(m[0].x, m[1].y, m[2].z); }
fn absolute(m: mat3x3f) -> mat3x3f { return mat3x3f(abs(m[0]), abs(m[1]), abs(m[2])); }

// The index of the first that is true, or 3.
fn first_of(flags: vec4<bool>) -> u32 {
    return select(select(select(3u, 2u, flags.z), 1u, flags.y), 0u, flags.x);
}

fn direction_or(v: vec3f, fallback: vec3f) -> vec3f {
    let size = length(v);
    return select(fallback, v / size, size > 1e-15);
}

// The Rust `Twist::at`.
fn seen_at(motion: Twist, arm: vec3f) -> Twist {
    return Twist(motion[LINEAR] + cross(motion[ANGULAR], arm), motion[ANGULAR]);
}

fn acting_at(impulse: Twist, arm: vec3f) -> Twist {
    return Twist(impulse[LINEAR], impulse[ANGULAR] + cross(arm, impulse[LINEAR]));
}

// The columns are the images of the axes. The quaternion's scalar part is last.
fn axes_of(q: vec4f) -> mat3x3f {
    let d = q.xyz + q.xyz;
    return mat3x3f(
        1.0 - (q.y * d.y + q.z * d.z), q.x * d.y + q.w * d.z, q.x * d.z - q.w * d.y,
        q.x * d.y - q.w * d.z, 1.0 - (q.x * d.x + q.z * d.z), q.y * d.z + q.w * d.x,
        q.x * d.z + q.w * d.y, q.y * d.z - q.w * d.x, 1.0 - (q.x * d.x + q.y * d.y),
    );
}

// The factors L·D·Lᵀ of a symmetric matrix: yx, zx and zy of L, and the inverse of D.
struct Factor { lower: vec3f, inverse: vec3f }

fn inverse_pivot(pivot: f32, least: f32, dropping: bool) -> f32 {
    return select(1.0 / max(pivot, least), 0.0, dropping && !(pivot > least));
}

fn factor(m: mat3x3f, least: vec3f, dropping: bool) -> Factor {
    let x = inverse_pivot(m[0].x, least.x, dropping);
    let yx = m[1].x * x;
    let zx = m[2].x * x;
    let y = inverse_pivot(m[1].y - yx * m[1].x, least.y, dropping);
    let yz = m[2].y - yx * m[2].x;
    let zy = yz * y;
    let z = inverse_pivot(m[2].z - zx * m[2].x - zy * yz, least.z, dropping);
    return Factor(vec3f(yx, zx, zy), vec3f(x, y, z));
}

fn solve3(f: Factor, r: vec3f) -> vec3f {
    let forward = r.y - f.lower.x * r.x;
    let z = (r.z - f.lower.y * r.x - f.lower.z * forward) * f.inverse.z;
    let y = forward * f.inverse.y - f.lower.z * z;
    return vec3f(r.x * f.inverse.x - f.lower.x * y - f.lower.y * z, y, z);
}

fn solve_columns(f: Factor, m: mat3x3f) -> mat3x3f {
    return mat3x3f(solve3(f, m[0]), solve3(f, m[1]), solve3(f, m[2]));
}

struct Block { normal: mat3x3f, coupling: mat3x3f, friction: mat3x3f }
struct BlockFactor { normal: Factor, coupling: mat3x3f, schur: Factor }

fn factor_block(k: Block, least: Rows, dropping: bool) -> BlockFactor {
    let normal = factor(k.normal, least[NORMAL], dropping);
    let coupling = solve_columns(normal, k.coupling) * -1.0;
    let schur = k.friction + transpose(k.coupling) * coupling;
    return BlockFactor(normal, coupling, factor(schur, least[FRICTION], dropping));
}

fn solve6(f: BlockFactor, r: Rows) -> Rows {
    let friction = solve3(f.schur, r[FRICTION] + r[NORMAL] * f.coupling);
    return Rows(solve3(f.normal, r[NORMAL]) + f.coupling * friction, friction);
}

// `solve6` for three columns at once.
fn solve_wide(f: BlockFactor, normal: mat3x3f, friction: mat3x3f) -> array<mat3x3f, 2> {
    let second = solve_columns(f.schur, friction + transpose(f.coupling) * normal);
    return array(solve_columns(f.normal, normal) + f.coupling * second, second);
}

fn block_diagonal(k: Block) -> Rows {
    return Rows(diagonal_of(k.normal), diagonal_of(k.friction));
}

// K·impulse
fn answer_to(k: Block, impulse: Rows) -> Rows {
    return Rows(
        k.normal * impulse[NORMAL] + k.coupling * impulse[FRICTION],
        impulse[NORMAL] * k.coupling + k.friction * impulse[FRICTION],
    );
}
