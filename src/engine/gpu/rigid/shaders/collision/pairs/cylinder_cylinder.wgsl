// The overlap of two caps, as the ends of two of its chords.

fn cap_on_cap(pair: CollisionPair, normal: vec3f, deepest: vec3f) -> Manifold {
    let axis = pair.b.pose.axes[2];
    let up = pair.a.pose.axes[2];
    let cap = cap_centre(pair.b, normal);
    let radius = pair.b.shape.size.x;
    let radius_a = pair.a.shape.size.x;
    let apart = pair.between + cap - cap_centre(pair.a, -normal);
    let slope = up * (sign_of(dot(up, normal)) / max(abs(dot(up, normal)), 0.5));
    let height = dot(apart, axis) * sign_of(dot(axis, normal)) / max(abs(dot(axis, normal)), 0.5);
    let offset = across(normal * height - apart, axis);

    let distance = length(offset);
    let toward = select(pair.b.pose.axes[0], direction_or(offset, axis), distance > pair.skin);
    let near = clamp(distance - radius_a, -radius, radius);
    let far = min(distance + radius_a, radius);
    let middle = toward * ((near + far) * 0.5);
    let sine = length(cross(up, axis));
    let tilted = sine > UPRIGHT_SINE;
    let aim = across(select(pair.load_point, deepest, tilted), axis);
    let central = (far - near) * (0.5 * CENTRAL_SHARE) + pair.skin;
    let aimed = length(aim - middle) > central;
    let on_a = radius_a - length(aim - offset) < radius - length(aim);
    let centre = select(vec3f(), offset, on_a);
    let radial = direction_or(across(aim - centre, axis), toward);
    let rim = centre + radial * select(radius, radius_a, on_a);
    let room = select(radius_a, radius, on_a) - length(rim - select(offset, vec3f(), on_a));
    let flat = sine * (far - near) < flat_rise(pair, far - near);
    let square = aimed && room > select(central, pair.skin, flat);
    let inward = select(toward, direction_or(across(aim - middle, axis), toward), aimed);
    var along = select(inward, radial, square);
    var through = select(select(middle, rim, square), aim, tilted);

    var points = mat4x3f();
    var gaps = vec4f();
    // Each chord's ends shift in as the corners 1 and 3.
    for (var chords = 0; chords < 2; chords++) {
        let seen = apart + through;
        let rises = vec2f(dot(slope, seen), dot(slope, along));
        let own = chord(through, along, radius);
        let other = chord(seen - normal * rises.x, along - normal * rises.y, radius_a);
        let both = vec2f(min(own.y, other.y), max(own.x, other.x));
        let ends = select(vec2f(), both, both.y <= both.x);
        let start = cap + through;
        points = mat4x3f(points[1], start + along * ends.x, points[3], start + along * ends.y);
        gaps = vec4f(gaps.y, rises.x + rises.y * ends.x, gaps.w, rises.x + rises.y * ends.y);
        through += along * ((ends.x + ends.y) * 0.5);
        along = cross(axis, along);
    }
    spent += 3u;
    return Manifold(true, normal, points, gaps, 0.0, TWIST_DISK);
}
