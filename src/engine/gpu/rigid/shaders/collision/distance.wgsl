// The signed distance of a point, or of a curve, from a shape, in that shape's axes.

// The outward normal at the nearest surface, and the signed distance as w.
fn distance_to(shape: Shape, point: vec3f) -> vec4f {
    let size = shape.size;
    if shape.kind == PLANE { return vec4f(size, dot(size, point)); }
    if shape.kind == BOX { return beyond_box(abs(point) - size) * vec4f(signs_of(point), 1.0); }
    if EXTRAS && shape.kind == CYLINDER {
        let radial = vec3f(point.xy, 0.0);
        let side = length(radial) - size.x;
        let flat = beyond_box(vec3f(side, min(side, 0.0) - size.x, abs(point.z) - size.z));
        let normal = direction_or(radial, UNIT[0]) * flat.x + UNIT[2] * (flat.z * sign_of(point.z));
        return vec4f(normal, flat.w);
    }
    let away = vec3f(point.xy, point.z - clamp(point.z, -size.z, size.z));
    return vec4f(direction_or(away, UNIT[0]), length(away) - size.x);
}

fn beyond_box(excess: vec3f) -> vec4f {
    let outside = max(excess, vec3f());
    let face = pick(largest(excess), UNIT[0], UNIT[1], UNIT[2]);
    return vec4f(direction_or(outside, face), length(outside) + min(max_of(excess), 0.0));
}

fn support_of(kind: u32, size: vec3f, direction: vec3f) -> vec3f {
    let corner = signs_of(direction);
    let radial = direction_or(vec3f(direction.xy, 0.0), vec3f());
    return select(vec3f(radial.xy, corner.z), corner, kind == BOX) * size;
}

struct Curve { origin: vec3f, along: vec3f, bend: vec3f, ends: vec2f }
// `seen` is as `distance_to` gives it.
struct Sample { place: f32, seen: vec4f, slope: f32 }

// The point, and the tangent.
fn curve_at(curve: Curve, place: f32) -> mat2x3f {
    let bend = curve.bend * place;
    let scale = 1.0 / (1.0 + dot(bend, bend));
    return mat2x3f(
        curve.origin + (curve.along + bend) * (place * scale),
        (curve.along * (1.0 - dot(bend, bend)) + bend + bend) * scale,
    );
}

fn nearest_on(curve: Curve, shape: Shape) -> Sample {
    var low = Sample(curve.ends.x, vec4f(), 0.0);
    var high = Sample(curve.ends.y, vec4f(), 0.0);
    // The first two rounds look at the ends. Every round takes the whole distance, so that it is inlined once.
    for (var round = 0u; round < BISECTIONS + 2u; round++) {
        let end = select(high.place, low.place, round == 0u);
        let place = select((low.place + high.place) * 0.5, end, round < 2u);
        let at = curve_at(curve, place);
        let seen = distance_to(shape, at[0]);
        let found = Sample(place, seen, dot(seen.xyz, at[1]));
        if round == 0u || (round > 1u && found.slope < 0.0) { low = found; } else { high = found; }
    }
    spent += BISECTIONS + 3u;
    let level = GAP_ULPS * EPSILON;
    let below = max(-low.slope - level, 0.0);
    let share = below / max(below + max(high.slope - level, 0.0), TINY);
    let seen = low.seen + (high.seen - low.seen) * share;
    let place = low.place + (high.place - low.place) * share;
    return Sample(place, vec4f(direction_or(seen.xyz, low.seen.xyz), seen.w), 0.0);
}
