// A body's state.

// A channel that is absent is NONE. `locked` has a bit for each of the six axes. `colliders` has the
// index of its first, and the one past its last.
struct BodyModel { free: bool, locked: u32, moves: bool, velocity: u32, spin: u32, belt: u32, colliders: vec2u }

// These are stored apart, so that a stage writes only what it changes.
struct Inertia {
    moments: vec3f,
    inverse_mass: f32,
    inverse_moments: vec3f,
    radius: f32,
    coupling: vec3f,
}
// A compensated quaternion, with its scalar part last.
struct Orientation { high: vec4f, low: vec4f }
struct Velocity { linear: Compensated, angular: Compensated }
struct Belt { velocity: vec3f, change: vec3f, disturbed: bool }
struct InverseMass { linear: vec3f, angular: mat3x3f }
// The change of velocity from everything but contact, and the speed and reach that follow from it.
struct External { change: Twist, speed: f32, reach: f32 }
struct SolverBody { change: Twist, dirty: u32 }
struct RecordedImpulses { normal: vec3f, friction: vec3f }

// workgroup/gather.wgsl puts these together from them.
struct Body { position: Compensated, orientation: Orientation, velocity: Velocity }
struct Pose {
    position: Compensated,
    axes: mat3x3f,
    velocity: vec3f,
    spin: vec3f,
    kick: vec3f,
    reach: f32,
    disturbed: bool,
    arm: vec3f,
}
struct Dynamics {
    twist: Twist,
    belt: vec3f,
    belt_change: vec3f,
    speed: f32,
    inverse_mass: InverseMass,
    pivot_scale: vec2f,
}
// WGSL reserves the word `external`.
struct Deltas { external_change: Twist, motion: Twist, inelastic: Twist, change: Twist }

fn response(inverse_mass: InverseMass, impulse: Twist) -> Twist {
    return Twist(inverse_mass.linear * impulse[LINEAR], inverse_mass.angular * impulse[ANGULAR]);
}

fn mean_speed(inertia: Inertia, axes: mat3x3f, twist: Twist) -> f32 {
    let spin = twist[ANGULAR] * axes;
    let turning = dot(spin * inertia.moments, spin) * inertia.inverse_mass;
    return sqrt(dot(twist[LINEAR], twist[LINEAR]) + turning);
}

// `kind` is LINEAR or ANGULAR.
fn locked_axes(model: BodyModel, kind: u32) -> vec3<bool> {
    return (vec3u(model.locked >> (3u * kind)) & vec3u(1u, 2u, 4u)) != vec3u();
}

fn turns_freely(model: BodyModel) -> bool {
    return model.free && !any(locked_axes(model, ANGULAR));
}
