// The numbers of a mechanism. Each field of the Rust `JointRows` is a record of a block.

// Each pair is a first index and the one past the last, in the world's list of such things. The
// matrix with contacts folded in follows the other's `squares`.
struct MechanismModel {
    members: vec2u,
    free_end: u32,
    floats: bool,
    joints: vec2u,
    blocks: vec2u,
    sums: vec2u,
    squares: vec2u,
    has_loops: bool,
    articulated: bool,
}
// Each of its `joints` is a link: twice the joint's index, plus the end that this member is.
struct MemberModel { body: u32, joints: vec2u }
// A parent that is the world is NONE, as is whatever else it lacks.
struct JointModel { kind: u32, block: u32, bodies: vec2u, ends: vec2u, axis_block: u32, channel: u32, outer: u32 }
// Its terms are the last three rows of two blocks. Its own block is the last of its `neighbours`.
struct SumModel { block: u32, terms: vec2u, coupled: vec2u, neighbours: vec2u }
// The rows after its equalities follow a law of the `joint`: one row an axis's, and three a ball's.
struct BlockModel { first: u32, offset: u32, equalities: u32, rows: u32, joint: u32, on_loop: bool }

struct Mechanism {
    // NONE if it has no free member.
    island: u32,
    unchecked: bool,
    last_error: f32,
    turn: f32,
    speed: f32,
    forced: f32,
    debt: f32,
    disturbed: bool,
    // The first block that has changed since it was factored.
    stale: u32,
    // The direct solve at hand has folded a contact into it.
    is_root: bool,
}

struct MemberScales { length: f32, least_inertia: vec3f, levered: vec3f }
struct Modes { axis: Mode, ball: BallMode }
struct JointAnchor { at: vec4f, holds: bool }
struct JointImpulses { force: vec3f, friction: f32 }
struct Actuation { inputs: vec3f, slopes: vec3f }
// C's diagonal, and a ball's xy, xz and yz.
struct Compliance { own: Rows, mixed: vec3f }

// The one that the functions of this folder work on.
var<private> mechanism: Mechanism;
var<private> outline: MechanismModel;

fn open_mechanism(index: u32) {
    mechanism = load_mechanism(index);
    outline = load_mechanism_model(index);
}

fn is_active() -> bool {
    return outline.free_end > outline.members.x;
}

fn count_in(range: vec2u) -> u32 {
    return range.y - range.x;
}

fn body_of(member: u32) -> u32 {
    return load_member_model(member).body;
}

// No point of a member is faster under this motion.
fn member_speed(member: u32, motion: Twist) -> f32 {
    return sum_of(abs(motion[LINEAR]) + abs(motion[ANGULAR]) * load_member_scales(member).length);
}

// Sets of a block's rows have a bit for each.
fn held_rows(own: BlockModel) -> u32 {
    return (1u << own.equalities) - 1u;
}

fn free_rows(own: BlockModel) -> u32 {
    return ((1u << own.rows) - 1u) & ~held_rows(own);
}

fn has_axis_law(own: BlockModel) -> bool {
    return own.rows == own.equalities + 1u;
}

fn has_ball_law(own: BlockModel) -> bool {
    return own.equalities == BALL_ROW;
}

// `new_rows` in those of the set, and `old_rows` in the others.
fn replace_rows(old_rows: Rows, bits: u32, new_rows: Rows) -> Rows {
    let first = (vec3u(bits) & vec3u(1u, 2u, 4u)) != vec3u();
    let last = (vec3u(bits) & vec3u(8u, 16u, 32u)) != vec3u();
    return Rows(select(old_rows[0], new_rows[0], first), select(old_rows[1], new_rows[1], last));
}

fn keep_rows(rows: Rows, bits: u32) -> Rows {
    return replace_rows(Rows(), bits, rows);
}

fn in_all_rows(value: f32) -> Rows {
    return Rows(vec3f(value), vec3f(value));
}

fn in_one_row(row: u32, value: f32) -> Rows {
    return keep_rows(in_all_rows(value), 1u << row);
}

fn row_of(rows: Rows, row: u32) -> f32 {
    return select(rows[0], rows[1], row >= 3u)[row % 3u];
}

fn times6(a: Rows, b: Rows) -> Rows {
    return Rows(a[0] * b[0], a[1] * b[1]);
}

fn largest6(rows: Rows) -> f32 {
    return max_of(max(abs(rows[0]), abs(rows[1])));
}

// The three linear ones of a joint's rows.
fn linear_rows(kind: u32, rows: Rows) -> vec3f {
    return select(rows[0], rows[1], kind == SLIDE_JOINT);
}

// In its `axis_block`.
fn axis_row(kind: u32) -> u32 {
    return select(AXIS_ROW, 0u, kind == BALL_JOINT);
}
