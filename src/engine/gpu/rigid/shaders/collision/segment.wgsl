// The line along which a capsule, or the side of a cylinder, meets a shape.

struct Segment { centre: vec3f, along: vec3f, half_length: f32, radius: f32 }
struct SegmentContact { normal: vec3f, places: vec2f, gaps: vec2f }

fn chord(point: vec3f, along: vec3f, radius: f32) -> vec2f {
    let inverse = 1.0 / max(length(along), EPSILON);
    let middle = -dot(point, along) * inverse * inverse;
    let nearest = length(point + along * middle);
    let half = sqrt(max(radius - nearest, 0.0) * (radius + nearest)) * inverse;
    return vec2f(middle - half, middle + half);
}

fn segment_at(segment: Segment, place: f32) -> vec3f {
    return segment.centre + segment.along * place;
}

fn on_segment(segment: Segment, places: vec2f) -> vec2f {
    return clamp(places, vec2f(-segment.half_length), vec2f(segment.half_length));
}

fn beside(segment: Segment, shape: Shape) -> Curve {
    let middle = -dot(segment.centre, segment.along);
    let ends = on_segment(segment, middle + vec2f(-shape.radius, shape.radius));
    return Curve(segment.centre, segment.along, vec3f(), ends);
}

fn touch_of(segment: Segment, shape: Shape, noise: f32, pair_skin: f32) -> SegmentContact {
    let skin = pair_skin * min(shape.thickness / segment.radius, 1.0);
    let nearest = nearest_on(beside(segment, shape), shape);
    let span = on_segment(segment, over(segment, shape, nearest.seen.xyz, noise, skin));
    var places = vec2f(min(span.x, nearest.place), max(span.y, nearest.place));
    let first = distance_to(shape, segment_at(segment, places.x));
    let second = distance_to(shape, segment_at(segment, places.y));
    var rises = max(vec2f(first.w, second.w) - nearest.seen.w, vec2f());
    if min(rises.x, rises.y) > noise {
        let runs = abs(places - nearest.place);
        let far = select(rises, vec2f(), vec2(runs.x < runs.y, !(runs.x < runs.y)));
        let kept = select(far, min(rises, vec2f(skin)), all(rises < runs * FLAT_SLOPE));
        let share = sqrt(kept / max(rises, vec2f(TINY)));
        places = nearest.place + (places - nearest.place) * share;
        rises = kept;
    }
    let base = nearest.seen.w - segment.radius - min(rises.x, rises.y);
    return SegmentContact(nearest.seen.xyz, places, base + rises);
}

fn over(segment: Segment, shape: Shape, outward: vec3f, noise: f32, skin: f32) -> vec2f {
    let face = select(2u, largest(abs(outward)), shape.kind == BOX);
    let normal = put_last(face, outward);
    let size = put_last(face, shape.size);
    let centre = put_last(face, segment.centre);
    let line = shadow(centre, put_last(face, segment.along), normal, size.z);
    if shape.kind == BOX {
        let rate = abs(line[1].xy);
        let most = sqrt(segment.radius * skin * 2.0);
        let stray = min(vec2f(most), segment.radius * abs(normal.xy)) + noise;
        let half = size.xy + select(vec2f(), stray, rate < vec2f(FLAT_SLOPE));
        let at = (line[0] * signs_of(line[1])).xy;
        let inverse = 1.0 / max(rate, vec2f(EPSILON * EPSILON));
        let enter = (-half - at) * inverse;
        let leave = (half - at) * inverse;
        return vec2f(max(enter.x, enter.y), min(leave.x, leave.y));
    }
    if shape.kind == CYLINDER && abs(normal.z) > sqrt(0.5) {
        return chord(line[0], line[1], size.x);
    }
    let half = size.z * abs(segment.along.z);
    return vec2f(-half, half) - dot(segment.centre, segment.along);
}

fn shadow(point: vec3f, along: vec3f, normal: vec3f, height: f32) -> mat2x3f {
    let side = sign_of(normal.z);
    let lean = normal.xy * (side / max(abs(normal.z), 0.5));
    return mat2x3f(
        vec3f(point.xy - lean * (point.z - height * side), 0.0),
        vec3f(along.xy - lean * along.z, 0.0),
    );
}
