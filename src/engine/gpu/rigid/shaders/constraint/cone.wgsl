// Coulomb's law, as maximum dissipation.

// With no normals, the cone is round. WGSL has no slices, so the normals stay in their buffer,
// which is the only one that a kernel reads.
struct Pyramid { normals: u32, apothem: f32, half_side: f32 }

struct Friction { inverse_mass: mat3x3f, free: vec3f, limit: f32, lean: vec3f, pyramid: Pyramid }
struct Grip { force: vec3f, stuck: bool }

fn is_round(pyramid: Pyramid) -> bool {
    return !EXTRAS || pyramid.normals == 0u;
}

fn demand(force: vec3f, pyramid: Pyramid) -> f32 {
    if is_round(pyramid) { return dot(force, force); }
    let height = nearest_face(force, pyramid).z / pyramid.apothem;
    return height * height + force.z * force.z;
}

// The face's normal, and the height as z.
fn nearest_face(force: vec3f, pyramid: Pyramid) -> vec3f {
    var best = vec3f(1.0, 0.0, 0.0);
    for (var face = 0u; face < pyramid.normals; face++) {
        let normal = load_pyramid_normal(face);
        let own = dot(force.xy, normal);
        if abs(own) > best.z { best = vec3f(normal * sign_of(own), abs(own)); }
    }
    spent += pyramid.normals + 1u;
    return best;
}

fn solve_friction(friction: Friction, guess: vec3f) -> Grip {
    let bound = max_of(absolute(friction.inverse_mass) * vec3f(1.0));
    let now = friction.limit + dot(friction.lean, guess);
    if !(max(friction.limit, now) > 0.0 && bound > 0.0) { return Grip(); }
    if is_round(friction.pyramid) {
        return on_ball(friction, guess, max(abs(friction.limit), now), bound);
    }
    return on_pyramid(friction, guess, bound);
}

fn need_of(friction: Friction, force: vec3f) -> f32 {
    return sqrt(demand(force, friction.pyramid)) - dot(friction.lean, force);
}

fn shifted_factor(k: mat3x3f, shift: f32, bound: f32) -> Factor {
    return factor(k + diagonal(vec3f(shift)), vec3f(bound * (PIVOT_ULPS * EPSILON)), false);
}

fn on_ball(friction: Friction, guess: vec3f, unit: f32, bound: f32) -> Grip {
    let k = friction.inverse_mass;
    let lean = friction.lean;
    let speed = length(friction.free);
    let scale = bound / max(max(unit * bound, speed * EPSILON), TINY);
    let free = friction.free * scale;
    let limit = friction.limit / max(unit, TINY);
    let inverse = 1.0 / max(limit, EPSILON);
    let reach = speed * scale * inverse;
    let tilt = sum_of(abs(lean));
    let least = max(reach - reach * tilt - bound, 0.0);
    let along = direction_or(guess, vec3f());
    let opposed = dot(along, free) * inverse * (dot(lean, along) - 1.0);
    var shift = select(0.0, max(least, opposed - dot(along, k * along)), limit > 0.0);
    var low = least;
    var high = reach + reach * tilt;
    var bracketed = false;
    var force = vec3f();
    var need = 0.0;
    var stuck = false;
    for (var round = 0u; round < DISK_STEPS; round++) {
        let f = shifted_factor(k, shift, bound);
        force = -solve3(f, free);
        let size = length(force);
        need = size - dot(lean, force);
        spent += 1u;
        let inside = need <= limit + 4.0 * EPSILON;
        stuck = inside && shift <= 0.0;
        let near = shift > 0.0 && abs(need - limit) <= limit * DISK_TOLERANCE;
        if !(limit > 0.0) || near || (inside && shift <= least) { break; }
        low = select(shift, low, inside);
        high = select(high, shift, inside);
        bracketed = bracketed || !inside;
        let fall = dot(force - lean * size, solve3(f, force));
        let next = shift + (need * inverse - 1.0) * need * size / fall;
        let sound = need > 0.0 && next >= low && next <= high;
        shift = select(select(low, (low + high) * 0.5, bracketed), next, sound);
    }
    return Grip(force * select(unit * onto_cone(limit, need), unit, stuck), stuck);
}

fn on_pyramid(friction: Friction, guess: vec3f, bound: f32) -> Grip {
    let k = friction.inverse_mass;
    let pyramid = friction.pyramid;
    let holding = -solve3(shifted_factor(k, 0.0, bound), friction.free);
    if need_of(friction, holding) <= friction.limit { return Grip(holding, true); }
    let base = max(friction.limit, 0.0);
    var force = guess;
    var need = need_of(friction, guess);
    for (var round = 0u; round < PYRAMID_STEPS; round++) {
        let limit = max(base + dot(friction.lean, force) * onto_cone(base, need), 0.0);
        let trial = force - (friction.free + k * force) / bound;
        let face = nearest_face(trial, pyramid);
        let needed = length(vec2f(face.z / pyramid.apothem, trial.z));
        let twist = trial.z * min(limit / max(needed, TINY), 1.0);
        let left = sqrt(max(limit * limit - twist * twist, 0.0));
        let height = min(face.z, left * pyramid.apothem);
        let half_side = left * pyramid.half_side;
        let aside = clamp(cross2(face.xy, trial.xy), -half_side, half_side);
        force = vec3f(face.xy * height + vec2f(-face.y, face.x) * aside, twist);
        need = min(needed, limit) - dot(friction.lean, force);
    }
    let level = dot(friction.free, force) * -2.0 / max(dot(force, k * force), TINY);
    return Grip(force * min(onto_cone(base, need), clamp(level, 0.0, 1.0)), false);
}

fn onto_cone(limit: f32, need: f32) -> f32 {
    return max(limit, 0.0) / max(max(need, limit * 0.5), TINY);
}
