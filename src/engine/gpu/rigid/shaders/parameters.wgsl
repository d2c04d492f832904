// The step size and the settings that may differ from world to world.

struct Parameters {
    step: f32,
    rate: f32,
    anchor_beta: f32,
    push_share: f32,
    softness: f32,
    damping: f32,
    warm_start: bool,
    // The CPU keeps this in `Forces`.
    gravity: vec3f,
}
