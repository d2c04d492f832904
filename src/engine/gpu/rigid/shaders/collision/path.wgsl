// The motion that is expected of a pair in this step. Time along it runs from 0 to 1.

// The parts of a pose that say where it is heading.
struct Heading { velocity: vec3f, kick: vec3f }

fn expected_velocity(velocity: vec3f, forced: vec3f, last: vec3f, free: bool) -> vec3f {
    let steady = dot(last, last) <= dot(forced, forced) * 4.0;
    return velocity + select(forced, select(vec3f(), last, steady), free);
}

struct Path { travel: vec3f, turn_a: vec3f, turn_b: vec3f }

fn path_of(pair: CollisionPair) -> Path {
    let travel = (pair.b.pose.velocity - pair.a.pose.velocity) * pair.step;
    let turn_a = visible_spin(pair.a, pair.a.pose.spin) * pair.step;
    return Path(travel, turn_a, visible_spin(pair.b, pair.b.pose.spin) * pair.step);
}

fn kicked(path: Path, pair: CollisionPair, normal: vec3f) -> Path {
    let kick = (pair.b.pose.kick - pair.a.pose.kick) * pair.step;
    return Path(path.travel + select(vec3f(), kick, dot(kick, normal) < 0.0), path.turn_a, path.turn_b);
}

// The Rust `Path::later`, in two parts. `later` is the pair `now`, turned for this `time`.
fn between_later(path: Path, now: CollisionPair, later: CollisionPair, time: f32) -> vec3f {
    let moved = (later.b.pose.arm - now.b.pose.arm) - (later.a.pose.arm - now.a.pose.arm);
    let tangent = cross(now.b.pose.spin, now.b.pose.arm) - cross(now.a.pose.spin, now.a.pose.arm);
    return now.between + path.travel * time + (moved - tangent * (now.step * time));
}

fn path_later(path: Path, now: CollisionPair, later: CollisionPair) -> Path {
    let of_a = cross(now.a.pose.spin, later.a.pose.arm - now.a.pose.arm);
    let of_b = cross(now.b.pose.spin, later.b.pose.arm - now.b.pose.arm);
    return Path(path.travel + (of_b - of_a) * now.step, path.turn_a, path.turn_b);
}

fn closing_of(path: Path, manifold: Manifold, between: vec3f) -> vec4f {
    let at_centre = dot(manifold.normal, cross(path.turn_a, between) - path.travel);
    return at_centre - cross(manifold.normal, path.turn_b - path.turn_a) * manifold.points;
}

fn sag_of(path: Path, pair: CollisionPair, normal: vec3f, rest: f32, push: f32) -> f32 {
    let larger_b = span_of(pair.b) > span_of(pair.a) && pair.a.shape.kind != PLANE;
    if !select(has_side(pair.a, normal), has_side(pair.b, normal), larger_b) { return 0.0; }
    let turn = select(path.turn_a, path.turn_b, larger_b) * rest;
    let later = rotation_of(turn) * normal;
    let end = pair.between + path.travel * rest + normal * push;
    let depth = dot(normal - later, end) + dot(cross(turn, normal), pair.between) - pair.deep;
    let bent = bend_of(pair.b.pose, pair.step * rest) - bend_of(pair.a.pose, pair.step * rest);
    return max(depth - dot(later, bent), 0.0) / max(dot(normal, later), 0.5);
}

fn swing_of(path: Path, pair: CollisionPair, normal: vec3f) -> f32 {
    let arm_b = pair.b.shape.radius;
    let arm_a = select(pair.a.shape.radius, length(pair.between) + arm_b, pair.a.shape.kind == PLANE);
    let a = pair.a.pose.spin * pair.step;
    let b = pair.b.pose.spin * pair.step;
    let bends = length(cross(a, cross(a, pair.a.pose.arm))) + length(cross(b, cross(b, pair.b.pose.arm)));
    return length(cross(path.turn_a, normal)) * arm_a + length(cross(path.turn_b, normal)) * arm_b + bends * 0.5;
}

// The Rust `bend`, of a pose's arm in this time.
fn bend_of(pose: Pose, seconds: f32) -> vec3f {
    let turn = pose.spin * seconds;
    return rotation_of(turn) * pose.arm - pose.arm - cross(turn, pose.arm);
}

fn visible_spin(own: Collider, spin: vec3f) -> vec3f {
    if own.shape.kind <= BOX { return spin; }
    return select(across(spin, own.pose.axes[2]), vec3f(), own.shape.kind == SPHERE);
}

fn turned(own: Collider, seconds: f32) -> Pose {
    var pose = own.pose;
    let turn = rotation_of(pose.spin * seconds);
    pose.arm = turn * pose.arm;
    if own.shape.kind != SPHERE { pose.axes = turn * pose.axes; }
    return pose;
}

fn rotation_of(turn: vec3f) -> mat3x3f {
    let half = turn * 0.5;
    let x2 = min(dot(half, half), 2.25);
    let v = half * (((x2 - 105.0) * x2 + 945.0) / ((x2 * 15.0 - 420.0) * x2 + 945.0));
    return axes_of(vec4f(v, 1.0) / sqrt(dot(v, v) + 1.0));
}
