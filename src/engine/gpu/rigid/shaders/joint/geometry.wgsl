// Where a joint's two frames are, and how they move against each other.

// Quaternions have their scalar part last. Only a point in the world needs its low part.
struct JointMounts { parent_frame: vec4f, child_frame: vec4f, parent_point: Compensated, child_point: vec3f }
struct JointFrame { axes: mat3x3f, arms: mat2x3f }
struct Geometry { frame: JointFrame, offset: vec3f, relative: vec4f }
// Where one end's body is.
struct Stance { position: Compensated, orientation: vec4f }

const TAU = 6.283185307179586;

fn joint_rows(kind: u32, axes: mat3x3f, motion: Twist) -> Rows {
    return in_row_order(kind, Twist(motion[LINEAR] * axes, motion[ANGULAR] * axes));
}

fn joint_wrench(kind: u32, axes: mat3x3f, rows: Rows) -> Twist {
    return in_row_order(kind, axes * rows);
}

fn arm_of(frame: JointFrame, end: u32) -> vec3f {
    return select(frame.arms[0], frame.arms[1], end == 1u);
}

// The world stands at its joint's point, unturned.
fn geometry_of(kind: u32, mounts: JointMounts, has_parent: bool, parent: Stance, child: Stance) -> Geometry {
    let arm = axes_of(child.orientation) * mounts.child_point;
    let frame = compose(child.orientation, mounts.child_frame);
    var parent_arm = vec3f();
    var parent_frame = mounts.parent_frame;
    var base = mounts.parent_point;
    if has_parent {
        parent_arm = axes_of(parent.orientation) * mounts.parent_point.high;
        parent_frame = compose(parent.orientation, mounts.parent_frame);
        base = parent.position;
    }
    let offset = minus(child.position, base) + arm - parent_arm;
    if kind == SLIDE_JOINT { parent_arm += offset; }
    let axes = axes_of(select(parent_frame, frame, kind == BALL_JOINT));
    return Geometry(JointFrame(axes, mat2x3f(parent_arm, arm)), offset * axes, between_turns(parent_frame, frame));
}

fn turn_axis(geometry: Geometry) -> vec3f {
    return direction_or(geometry.relative.xyz, UNIT[2]);
}

fn gaps_of(kind: u32, geometry: Geometry) -> Rows {
    let q = geometry.relative;
    let tilt = select(q.xyz, vec3f(q.w * q.x - q.y * q.z, q.w * q.y + q.x * q.z, q.z), kind == HINGE_JOINT);
    return in_row_order(kind, Twist(geometry.offset, tilt + tilt));
}

fn coordinate(kind: u32, geometry: Geometry, expected: f32) -> f32 {
    let q = geometry.relative;
    let within = angle_of(q.w, select(q.z, length(q.xyz), kind == BALL_JOINT));
    if kind == HINGE_JOINT { return within + round((expected - within) * (1.0 / TAU)) * TAU; }
    return select(select(0.0, within, kind == BALL_JOINT), geometry.offset.z, kind == SLIDE_JOINT);
}

fn compose(a: vec4f, b: vec4f) -> vec4f {
    return vec4f(b.xyz * a.w + a.xyz * b.w + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

fn between_turns(start: vec4f, end: vec4f) -> vec4f {
    let q = compose(vec4f(-start.xyz, start.w), end);
    return q * sign_of(q.w);
}

// WGSL's own `atan2` may be 4,096 ulps off.
fn angle_of(cosine: f32, sine: f32) -> f32 {
    let half = cosine + length(vec2f(cosine, sine));
    let quarter = half + length(vec2f(half, sine));
    let tangent = sine / max(quarter + length(vec2f(quarter, sine)), TINY);
    let s = tangent * tangent;
    let tail = 1.0 / 7.0 - s * (1.0 / 9.0 - s / 11.0);
    return tangent * (1.0 - s * (1.0 / 3.0 - s * (1.0 / 5.0 - s * tail))) * 16.0;
}

fn in_row_order(kind: u32, twist: Twist) -> Rows {
    let swap = kind == SLIDE_JOINT;
    return Rows(select(twist[0], twist[1], swap), select(twist[1], twist[0], swap));
}
