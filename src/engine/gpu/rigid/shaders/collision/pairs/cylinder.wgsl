// The geometry of one cylinder, for the pairs that have one.

fn stands(cylinder: Collider, normal: vec3f) -> bool {
    return abs(dot(cylinder.pose.axes[2], normal)) > sqrt(0.5);
}

fn lowest(cylinder: Collider, normal: vec3f, load_point: vec3f) -> vec3f {
    let axes = cylinder.pose.axes;
    // The second projection removes the first's rounding error, so a compiler must not merge them.
    let tilt = across(opaque(across(-normal, axes[2])), axes[2]);
    let load = across(load_point, axes[2]);
    let upright = select(axes[0], load, length(load) > cylinder.shape.size.x * CENTRAL_SHARE);
    return direction_or(select(upright, tilt, length(tilt) > UPRIGHT_SINE), axes[0]);
}

fn cap_centre(cylinder: Collider, normal: vec3f) -> vec3f {
    let axis = cylinder.pose.axes[2];
    return axis * (-sign_of(dot(axis, normal)) * cylinder.shape.size.z);
}

fn weight_point(pair: CollisionPair, gravity: vec3f) -> vec3f {
    let axis = pair.b.pose.axes[2];
    let cap = cap_centre(pair.b, pair.between);
    let down = direction_or(gravity, vec3f());
    let upper = select(-pair.b.pose.arm, -pair.between - pair.a.pose.arm, dot(cap, down) < 0.0);
    let steepness = max(abs(dot(axis, down)), sqrt(0.5));
    return upper + down * (abs(dot(cap - upper, axis)) / steepness);
}

fn outline_of(cylinder: Collider, normal: vec3f, load_point: vec3f) -> Parallelogram {
    let axis = cylinder.pose.axes[2];
    let size = cylinder.shape.size;
    let toward = lowest(cylinder, normal, load_point);
    if !stands(cylinder, normal) { return Parallelogram(toward * size.x, axis * size.z, vec3f()); }
    let first = toward * (size.x * 0.5);
    let second = cross(axis, toward) * (size.x * 0.5);
    return Parallelogram(cap_centre(cylinder, normal), first + second, first - second);
}

fn extent_of(cylinder: Collider, direction: vec3f) -> f32 {
    let axis = cylinder.pose.axes[2];
    let size = cylinder.shape.size;
    return size.z * abs(dot(axis, direction)) + size.x * length(cross(axis, direction));
}

fn lead_rim(pair: CollisionPair, manifold: ptr<function, Manifold>, loaded: bool) {
    let own = *manifold;
    let middle = (own.points[0] + own.points[2]) * 0.5;
    let height = (own.gaps.x + own.gaps.z) * 0.5;
    let radii = mat2x3f(own.points[0] - middle, own.points[1] - middle);
    let rises = own.gaps.xy - height;
    let tilting = cross(own.normal, pair.b.pose.spin - pair.a.pose.spin) * pair.step;
    let drops = -rises - tilting * radii;
    let uneven = abs(length(radii[0]) - length(radii[1]));
    let askew = length(own.points[3] - middle + radii[1]) + uneven;
    let square = own.twist_share == TWIST_DISK && askew < pair.deep && stands(pair.b, own.normal);
    let along = max(abs(drops.x), abs(drops.y));
    let rolls = loaded && min(abs(drops.x), abs(drops.y)) < along * (sqrt(2.0) - 1.0);
    let most = select(pair.deep, pair.skin * STRAY_SKINS, loaded);
    if !(square && !rolls && length(drops) - along > most) { return; }
    let first = drops / length(drops);
    let second = vec2f(-first.y, first.x);
    let turned = mat4x2f(first, second, -first, -second);
    (*manifold).points = lifted(radii * turned, middle, own.normal, vec4f());
    (*manifold).gaps = height + rises * turned;
}

fn flat_rise(pair: CollisionPair, width: f32) -> f32 {
    return pair.skin + pair.noise + width * UPRIGHT_SINE;
}

fn enclose_cap(pair: CollisionPair, manifold: ptr<function, Manifold>, loaded: bool) {
    let own = *manifold;
    let p = own.points;
    let middle = (p[0] + p[2]) * 0.5;
    let half = (p[0] - p[2]) * 0.5;
    let reach = length(half);
    let least = least_gap(own);
    let rise = -min_of(-own.gaps) - least;
    let skew = max(abs(dot(half, p[1] - middle)), abs(dot(half, p[3] - middle)));
    let tolerance = flat_rise(pair, reach * 2.0);
    let flat = own.twist_share == TWIST_DISK && rise < tolerance && skew < reach * tolerance;

    let a = pair.a.pose;
    let b = pair.b.pose;
    let speed = length(b.velocity - a.velocity) + length(b.spin - a.spin) * reach;
    let unknown = !loaded && speed * pair.step <= pair.noise;
    let aside = length(across(pair.load_point - middle, own.normal)) > reach * CENTRAL_SHARE;
    if !(flat && stands(pair.b, own.normal) && (unknown || aside)) { return; }
    let sums = p + mat4x3f(p[1], p[2], p[3], p[0]);
    let height = (own.gaps.x + own.gaps.z) * 0.5;
    (*manifold).points = lifted(sums, -middle, own.normal, vec4f());
    (*manifold).gaps = max(own.gaps + own.gaps.yzwx - height, vec4f(least));
    (*manifold).twist_share = TWIST_DISK * sqrt(0.5);
}
