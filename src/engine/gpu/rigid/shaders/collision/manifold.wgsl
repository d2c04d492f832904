// Where two colliders touch: a normal and up to four points.

struct Manifold {
    touching: bool,
    normal: vec3f,
    points: mat4x3f,
    gaps: vec4f,
    lead: f32,
    twist_share: f32,
}

fn line_manifold(normal: vec3f, p: vec3f, q: vec3f, gaps: vec2f) -> Manifold {
    return Manifold(true, normal, mat4x3f(p, q, q, p), gaps.xyyx, 0.0, TWIST_SQUARE);
}

fn point_manifold(normal: vec3f, point: vec3f, gap: f32) -> Manifold {
    return line_manifold(normal, point, point, vec2f(gap));
}

fn least_gap(manifold: Manifold) -> f32 {
    return min_of(manifold.gaps);
}

fn has_normal(manifold: Manifold) -> bool {
    return dot(manifold.normal, manifold.normal) > 0.5;
}

// A manifold, and the `between` of the pose that it belongs to.
struct Placed { manifold: Manifold, between: vec3f }

// Each point, moved by `shift` and by its own height along `normal`.
fn lifted(points: mat4x3f, shift: vec3f, normal: vec3f, heights: vec4f) -> mat4x3f {
    return points + mat4x3f(
        normal * heights.x + shift,
        normal * heights.y + shift,
        normal * heights.z + shift,
        normal * heights.w + shift,
    );
}
