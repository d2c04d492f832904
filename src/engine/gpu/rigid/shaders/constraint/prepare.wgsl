// From a collision to a contact: its frame, polygon, targets and first impulse.

struct Inputs {
    key: u32,
    bodies: BodyPair,
    collision: Collision,
    a: Dynamics,
    b: Dynamics,
    cached: CachedContact,
    material: Material,
    parameters: Parameters,
}

fn prepare(inputs: Inputs) -> Contact {
    let collision = inputs.collision;
    let settings = inputs.parameters;
    var frame = frame_of(collision);
    let support = polygon(collision, frame);
    frame.arm_a += collision.arms.a;
    frame.arm_b += collision.arms.b;
    let resting = collision.persists && !inputs.cached.bounced;
    var anchor = vec3f();
    if !POINT_FRICTION && collision.persists { anchor = anchor_rows(inputs.cached.anchor, frame); }
    var normal = normal_target(collision, support, settings, resting && inputs.cached.on_face);
    normal[1].x += collision.sag * settings.rate;

    var own: Constraint;
    own.length = collision.length;
    own.bodies = inputs.bodies;
    own.frame = frame;
    own.block = block_of(frame, inputs.a.inverse_mass, inputs.b.inverse_mass);
    own.speed = inputs.a.speed + inputs.b.speed;
    own.pivot_scale = inputs.a.pivot_scale + inputs.b.pivot_scale;
    own.locked = has_lock(inputs.a) || has_lock(inputs.b);
    own.targets = Rows(normal[0], vec3f());
    own.correction = Rows(normal[1], -anchor * (settings.anchor_beta * settings.rate));

    var law: ContactLaw;
    law.support = support;
    law.material = inputs.material;
    law.softness = settings.softness;
    law.damping = settings.damping;
    if collision.shape == BOX { law.material.rolling_friction = 0.0; }
    law.resists = law.material.rolling_friction > 0.0 || law.material.spin_friction > 0.0;

    var contact: Contact;
    contact.key = inputs.key;
    contact.resting = resting;
    contact.rebounding = inputs.cached.bounced;
    contact.constraint = own;
    contact.law = law;
    contact.anchor = anchor;
    contact.thickness = collision.skin * (1.0 / SKIN_SHARE);
    contact.overlap = -(least_gap(collision.manifold) + collision.manifold.lead);
    contact.steady = inputs.cached.steady;
    start_velocity(&contact, inputs);
    contact.constraint.targets += curvature_of(contact, inputs);
    if resting && settings.warm_start { recall(&contact, inputs.cached); }
    if is_loaded(contact) { contact.owed = inputs.cached.owed; }
    if speed_of(own, contact.constraint.start) * 4.0 <= own.speed {
        contact.calm_time = inputs.cached.calm_time + settings.step;
    }
    contact.arrives = any(closes(contact));
    adopt_law(&contact, inputs);
    return contact;
}

fn start_velocity(contact: ptr<function, Contact>, inputs: Inputs) {
    let a = inputs.a;
    let b = inputs.b;
    let own = (*contact).constraint;
    var start = relative(own.frame, a.twist, b.twist);
    start[FRICTION] += along_tangents(own.frame, b.belt - a.belt);
    let heading = start[FRICTION];
    let radius = sqrt((*contact).law.support.spread);
    let slip = abs(heading.x) + abs(heading.y) + abs(heading.z) * radius;
    let moving = slip > own.speed * (SLIP_FACTOR * SPEED_ULPS * EPSILON) + REST_SPEED;
    let kinetic = select(moving, inputs.cached.sliding, inputs.collision.persists);
    start[FRICTION] += along_tangents(own.frame, b.belt_change - a.belt_change);
    (*contact).constraint.start = start;
    (*contact).law.heading = heading;
    (*contact).law.kinetic = kinetic;
}

fn recall(contact: ptr<function, Contact>, cached: CachedContact) {
    let own = (*contact).constraint;
    let support = (*contact).law.support;
    (*contact).law.resistance = cached.resistance;
    if POINT_FRICTION {
        (*contact).law.points = cached.points;
        (*contact).constraint.impulse = sum_of_points(support, cached.points);
        return;
    }
    let arm = select(own.frame.arm_a, own.frame.arm_b, own.bodies.b_free);
    let rows = rows_of(own.frame, acting_at(cached.wrench, -arm));
    let moments = f32(support.corners > 1u);
    (*contact).constraint.impulse = Rows(
        rows[NORMAL] * vec3f(1.0, moments, moments), rows[FRICTION] * vec3f(1.0, 1.0, moments),
    );
}

// This and `polygon` are the Rust `geometry`. Its arms are from the colliders' centres.
fn frame_of(collision: Collision) -> ContactFrame {
    let manifold = collision.manifold;
    let normal = manifold.normal;
    let x = across(select(UNIT[0], UNIT[1], abs(normal.x) > 0.999), normal);
    let least = least_gap(manifold);
    let above = (manifold.gaps - least) / collision.skin;
    let weights = 1.0 / (above * above + 1.0);
    let mean = manifold.points * weights / dot(weights, vec4f(1.0));
    let origin = select(mean, manifold.points[0], collision.shape == SPHERE);
    return ContactFrame(normal, x / length(x), collision.between + origin - normal * least, origin);
}

fn polygon(collision: Collision, frame: ContactFrame) -> Support {
    var s: Support;
    let points = lifted(collision.manifold.points, -frame.arm_b, vec3f(), vec4f());
    s.corners = select(select(4u, 2u, collision.shape == CAPSULE), 1u, collision.shape == SPHERE);
    s.x = frame.x * points;
    s.y = tangent_y(frame) * points;
    s.middle = vec2f(dot(s.x, vec4f(0.25)), dot(s.y, vec4f(0.25)));
    s.spread = max((dot(s.x, s.x) + dot(s.y, s.y)) * 0.25 - dot(s.middle, s.middle), 0.0);
    let d = diagonals(s, vec4f());
    s.area = cross2(d[0].xy, d[1].xy);
    s.is_face = abs(s.area) > max(dot(d[0], d[0]), dot(d[1], d[1])) * SLIVER_SHARE;
    s.twist_share = select(collision.manifold.twist_share, 1.0, POINT_FRICTION);
    return s;
}

fn diagonals(s: Support, heights: vec4f) -> mat2x3f {
    return mat2x3f(
        vec3f(s.x[2] - s.x[0], s.y[2] - s.y[0], heights[2] - heights[0]),
        vec3f(s.x[3] - s.x[1], s.y[3] - s.y[1], heights[3] - heights[1]),
    );
}

// The columns are the target and the correction.
fn normal_target(
    collision: Collision, support: Support, settings: Parameters, was_flat: bool,
) -> mat2x3f {
    let rigid = settings.softness <= 0.0;
    let noise = select(0.0, collision.noise * 0.5, rigid);
    let least = least_gap(collision.manifold) + collision.manifold.lead;
    let depth = select(0.0, max(-least - noise, 0.0), rigid);
    var gap = vec3f(select(least, max(least - noise, 0.0), rigid), 0.0, 0.0);

    let d = diagonals(support, collision.manifold.gaps);
    let squares = vec2f(dot(d[0].xy, d[0].xy), dot(d[1].xy, d[1].xy));
    let line = select(d[0], d[1], squares.y > squares.x);
    let longest = max(squares.x, squares.y);
    let rise = select(0.0, line.z / max(longest, TINY), longest > noise * noise);
    let tilt = cross(d[0], d[1]);
    let slope = select(line.xy * rise, -tilt.xy / tilt.z, support.is_face);
    let above = at_corners(support, vec3f(0.0, slope));
    let range = -min_of(-above) - min_of(above);
    let stray = support.corners > 1u && was_flat && rigid
        && gap.x + range < collision.skin * STRAY_SKINS;
    let height = vec3f(-min_of(above), slope) / max(range, TINY);
    let real = max(range - noise, 0.0);
    gap += height * max(real - depth, 0.0);
    let overlap = vec3f(depth, 0.0, 0.0) - height * min(real, depth);
    let correction = overlap * settings.push_share - select(vec3f(), gap, stray);
    return mat2x3f(-select(gap, vec3f(), stray), correction) * settings.rate;
}
