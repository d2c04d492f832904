// Copies an island into the lists of Newton's method, and its solution back.

// Sets up the next island that is due. If the matrix lacks room, that is done again once the host has
// made some.
fn gather_next_island() {
    while newton.island < cursor.islands && !load_island(newton.island).due {
        newton.island += 1u;
        spent += 1u;
    }
    if newton.island == cursor.islands {
        enter_phase(FINISHED);
        return;
    }
    let scales = load_island_scales(newton.island);
    newton.problem = Problem();
    newton.problem.speed = max(scales.speed, scales.error);
    newton.problem.most_error = most_error_of(scales) / scales.mass_ratio;
    newton.problem.stale = true;
    newton.problem.boost = 1.0;
    newton.problem.last_decrement = HUGE;
    newton.problem.last_error = HUGE;
    newton.problem.least_error = HUGE;
    // The Rust `choose_start`: by how much the guess costs more than the sweeps' velocities.
    var cost = gather_bodies();
    cost += gather_patches(is_strain(scales.load));
    if JOINTS { cost += gather_joints(); }
    let most_motion = (newton.problem.most_motion + scales.error) * CORRECTION_GAIN;
    newton.problem.most_motion = select(HUGE, most_motion, is_for_positions() && scales.restless);
    newton.problem.line.distance = f32(cost < 0.0);
    for (var place = 0u; place < newton.problem.bodies; place++) {
        let first = load_skyline(place).first;
        store_skyline(place, Skyline(first, newton.problem.blocks));
        newton.problem.blocks += place - first + 1u;
    }
    spent += 3u * job.body_count + cursor.contacts + 5u * newton.problem.patches;
    if newton.problem.blocks > job.matrix_room {
        wait_for_room(MATRIX_ROOM);
    } else {
        enter_phase(EVALUATE);
    }
}

fn is_strain(load: f32) -> bool {
    return load * sqrt(SMALL) > newton.problem.mass * newton.problem.speed;
}

// The first direction leads to the guess: the velocities of the step's start.
fn gather_bodies() -> f32 {
    var cost = 0.0;
    for (var body = 0u; body < job.body_count; body++) {
        let member = island_number_of_body(body) == newton.island;
        let place = newton.problem.bodies;
        store_place(body, select(NONE, place, member));
        if !member { continue; }
        let change = load_change(body);
        let root = mass_root(load_inverse_mass(body));
        let guess = scaled_by(root, change) * -1.0;
        store_member(place, body);
        store_skyline(place, Skyline(place, 0u));
        store_mass_root(place, root);
        store_unknown(place, Unknown(Rows(), change));
        store_direction(place, guess);
        store_stride(place, change * -1.0);
        newton.problem.mass += 1.0 / load_inertia(body).inverse_mass;
        newton.problem.bodies += 1u;
        cost += dot6(guess, guess) / 2.0;
    }
    return cost;
}

// `strained` patches start without impulses. It leaves the fastest one's motion in `most_motion`.
fn gather_patches(strained: bool) -> f32 {
    var cost = 0.0;
    for (var index = 0u; index < cursor.contacts; index++) {
        if load_island_number(index) != newton.island { continue; }
        let contact = load_contact(index);
        let constraint = contact.constraint;
        let load = select(constraint.impulse[NORMAL].x, load_outcome(index).load, is_for_positions());
        var own = patch_of(contact, load_residual(constraint), load, is_for_positions());
        if strained {
            own.impulse = Fours();
            own.resistance.impulse = vec3f();
            own.resistance.load = 0.0;
        }
        let motion = speed_of(constraint, own.now + constraint.targets);
        newton.problem.most_motion = max(newton.problem.most_motion, motion);
        own.contact = index;
        own.ends = vec2u(load_place(constraint.bodies.a), load_place(constraint.bodies.b));
        own.along = rows_along(own.ends, constraint.frame);
        own.penalty = wanted_penalty(total4(own.impulse[0]), own.mass);
        store_patch(newton.problem.patches, own);
        newton.problem.patches += 1u;
        let later = max(own.ends.x, own.ends.y);
        if later != NONE {
            let first = min(load_skyline(later).first, min(own.ends.x, own.ends.y));
            store_skyline(later, Skyline(first, 0u));
        }
        let c = corners_in(own, contact.law.support, is_for_positions());
        cost += dot6(own.first, own.along)
            + (cost_at(own, c, own.now + own.along) - cost_at(own, c, own.now));
    }
    return cost;
}

// Σ |λ|²/(2·r), with s taken from this residual.
fn cost_at(own: Patch, corners: Corners, residual: Rows) -> f32 {
    var c = corners;
    let velocity = corner_velocities(c, residual);
    c.slip = tangential(velocity);
    let impulse = project_corners(c, velocity).impulse;
    let torques = torques_at(own, residual).impulse;
    return (dot16(impulse, impulse) + dot(torques, torques)) / (2.0 * c.penalty);
}

// Lower triangular. A locked axis has a column of zeros.
fn mass_root(inverse: InverseMass) -> MassRoot {
    let f = factor(inverse.angular, vec3f(TINY), true);
    let d = select(vec3f(), inverseSqrt(max(f.inverse, vec3f(TINY))), f.inverse > vec3f());
    let angular = mat3x3f(vec3f(1.0, f.lower.xy) * d.x, vec3f(0.0, 1.0, f.lower.z) * d.y, UNIT[2] * d.z);
    return MassRoot(sqrt(inverse.linear), angular);
}

// The Rust `scaled`.
fn scaled_by(root: MassRoot, velocity: Twist) -> Rows {
    let s = root.angular;
    let inverse = inverses_or_zero(diagonal_of(s));
    let w = velocity[ANGULAR];
    let x = w.x * inverse.x;
    let y = (w.y - s[0].y * x) * inverse.y;
    let z = (w.z - s[0].z * x - s[1].z * y) * inverse.z;
    return Rows(velocity[LINEAR] * inverses_or_zero(root.linear), vec3f(x, y, z));
}

fn inverses_or_zero(v: vec3f) -> vec3f {
    return select(vec3f(), 1.0 / max(v, vec3f(TINY)), v > vec3f());
}

// The Rust `gather`, but for what ties it to the island.
fn patch_of(contact: Contact, residual: Rows, load: f32, for_positions: bool) -> Patch {
    let constraint = contact.constraint;
    let law = contact.law;
    let used = distinct_corners(law.support, constraint.length * SLIVER_SHARE);
    var own: Patch;
    own.now = residual;
    if !for_positions && !contact.bounced {
        own.rise = max(max4(at_corners(law.support, constraint.targets[NORMAL])), 0.0);
        own.now[NORMAL].x += own.rise;
    }
    own.first = total_of(contact);
    own.used = corner_bits(used);
    own.mu = coefficient(law, dot(constraint.impulse[FRICTION], law.heading) <= 0.0);
    own.most = own.mu * max(load, 0.0) / count_of(used);
    let k = block_diagonal(constraint.block);
    own.mass = 1.0 / max(max_of(vec3f(k[NORMAL].x, k[FRICTION].xy)), TINY);
    let gyration = own.mass * max_of(vec3f(k[NORMAL].yz, k[FRICTION].z));
    if EXTRAS && gyration > 0.0 { own.resistance = resistance_of(law, load, gyration); }
    if POINT_FRICTION {
        let parts = transpose(law.points);
        own.impulse = Fours(keep4(parts[0], used), keep4(parts[1], used), keep4(parts[2], used), vec4f());
    } else {
        share_out_load(&own, law.support, constraint.impulse);
    }
    return own;
}

// The Rust `resistance`.
fn resistance_of(law: ContactLaw, load: f32, gyration: f32) -> Resistance {
    let at_one_point = !law.bearing.on_face && !law.bearing.on_edge;
    let arms = vec2f(law.material.rolling_friction, select(0.0, law.material.spin_friction, at_one_point));
    let inverse = sqrt(gyration);
    return Resistance(1.0 / inverse, arms * inverse, load, law.resistance * inverse);
}

// Those that are further than `least` from each earlier one.
fn distinct_corners(s: Support, least: f32) -> vec4<bool> {
    var used = vec4u(0u, 1u, 2u, 3u) < vec4u(s.corners);
    let apart = abs(s.x - s.x[0]) + abs(s.y - s.y[0]) > vec4f(least);
    used &= apart | vec4(true, false, false, false);
    let from_second = abs(s.x - s.x[1]) + abs(s.y - s.y[1]) > vec4f(least);
    used &= from_second | vec4(true, true, !used.y, !used.y);
    used.w = used.w && (!used.z || abs(s.x[3] - s.x[2]) + abs(s.y[3] - s.y[2]) > least);
    return used;
}

// Hands the present solution back. Each better round does so again, so the best needs no copy.
fn scatter_island() {
    var strained = false;
    for (var place = 0u; place < newton.problem.bodies; place++) {
        store_solver_body(load_member(place), SolverBody(load_unknown(place).change, 0u));
    }
    for (var index = 0u; index < newton.problem.patches; index++) {
        let own = load_patch(index);
        var contact = load_contact(own.contact);
        let c = corners_in(own, contact.law.support, is_for_positions());
        scatter(&contact, c, project_corners(c, corner_velocities(c, own.now)));
        contact.law.resistance = torques_at(own, own.now).impulse * own.resistance.radius;
        store_solution(own.contact, contact);
        strained = strained || is_strain(contact.constraint.impulse[NORMAL].x);
        if !is_for_positions() {
            // The Rust `drop_anchor`.
            contact.anchor = vec3f();
            contact.constraint.correction[FRICTION] = vec3f();
            store_contact_anchor(own.contact, contact);
        }
    }
    if JOINTS { scatter_joints(); }
    let error = newton.problem.least_error;
    var island = load_island(newton.island);
    island.change = error;
    island.exact = true;
    island.failed = strained;
    if !is_for_positions() { island.error = max(error, newton.problem.speed * (SPEED_ULPS * EPSILON)); }
    store_island(newton.island, island);
    spent += newton.problem.bodies + newton.problem.patches;
}

fn leave_island() {
    let scales = load_island_scales(newton.island);
    if min(newton.problem.least_error, scales.error) > scales.motion * SMALL {
        var island = load_island(newton.island);
        island.failed = true;
        store_island(newton.island, island);
    }
    newton.island += 1u;
    enter_phase(GATHER);
}

fn scatter(contact: ptr<function, Contact>, c: Corners, now: Projected) {
    let support = (*contact).law.support;
    (*contact).constraint.impulse = corner_rows(c, now.impulse);
    if POINT_FRICTION {
        (*contact).law.points = transpose(mat3x4f(now.impulse[0], now.impulse[1], now.impulse[2]));
    }
    let loaded = now.impulse[0] > vec4f();
    let on_face = count_of(loaded) > 2.0 && support.is_face;
    let start = corner_row(support, first_of(loaded)).yz;
    let end = corner_row(support, 3u - first_of(loaded.wzyx)).yz;
    (*contact).law.stuck = any(loaded & now.sticks);
    (*contact).law.bearing = Bearing(on_face, count_of(loaded) > 1.0 && !on_face, start, end - start);
}
