// Newton's method, for the islands that sweeps cannot finish. This file decides where it runs.

// The fields of the Rust `Island` that only Newton's method uses. `error` is its `change`, and the last
// two are the number of its contacts and their greatest load. The others last through a step.
struct IslandScales {
    error: f32,
    motion: f32,
    speed: f32,
    thinness: f32,
    length: f32,
    mass_ratio: f32,
    stirred: bool,
    warm: bool,
    restless: bool,
    contacts: u32,
    load: f32,
}

// The host starts the kernel of Newton's method once it has made room for a matrix.
fn solve_loops() {
    var needed = false;
    if is_first() { needed = choose_islands(); }
    enter(select(cursor.solving + 1u, NEWTON, uniformly(needed)));
    if cursor.stage == NEWTON && job.matrix_room == 0u { wait_for_room(MATRIX_ROOM); }
}

fn is_for_positions() -> bool {
    return cursor.solving == SOLVE_POSITIONS;
}

fn is_unsure(island: Island) -> bool {
    return island.chosen && (island.running || island.coarse);
}

// Sets each island's `due`, and says whether any is.
fn choose_islands() -> bool {
    for (var number = 0u; number < cursor.islands; number++) {
        var scales = load_island_scales(number);
        scales.error = 0.0;
        scales.contacts = 0u;
        scales.load = 0.0;
        store_island_scales(number, scales);
    }
    for (var index = 0u; index < cursor.contacts; index++) {
        let number = load_island_number(index);
        if !is_unsure(load_island(number)) { continue; }
        let contact = load_contact(index);
        let bodies = contact.constraint.bodies;
        let masses = vec2f(load_inertia(bodies.a).inverse_mass, load_inertia(bodies.b).inverse_mass);
        let residual = load_residual(contact.constraint);
        store_island_scales(number, measure(load_island_scales(number), contact, residual, masses));
    }
    if JOINTS { measure_mechanisms(); }
    var needed = false;
    for (var number = 0u; number < cursor.islands; number++) {
        var island = load_island(number);
        let scales = load_island_scales(number);
        let worth = f32(scales.contacts) <= NEWTON_CONTACTS * sqrt(scales.error / most_error_of(scales));
        let harmless = harmless_error(scales, island_rounding(number, island));
        island.due = is_unsure(island) && scales.error > harmless && worth;
        if is_unsure(island) { island.change = scales.error; }
        store_island(number, island);
        needed = needed || island.due;
    }
    spent += 2u * cursor.islands + cursor.contacts;
    return needed;
}

fn most_error_of(scales: IslandScales) -> f32 {
    return THICKNESS_SHARE * parameters.rate / max(scales.thinness, TINY);
}

fn harmless_error(scales: IslandScales, tolerance: f32) -> f32 {
    let share = select(1.0 / SLIP_FACTOR, 1.0, scales.restless);
    let passing = select(0.0, scales.motion * share, scales.warm || !scales.stirred);
    let slowness = max(scales.mass_ratio * scales.mass_ratio, 1.0);
    var rounding = min(tolerance * NOISE_FACTOR, scales.speed * REST_SHARE);
    if is_for_positions() {
        let shallow = select(0.0, most_error_of(scales) * parameters.push_share / 4.0, scales.restless);
        rounding = max(scales.length * parameters.rate * CORRECTION_SHARE, shallow);
    }
    return max(min(passing, most_error_of(scales) / max(scales.mass_ratio, 1.0)) / slowness, rounding);
}

fn measure_mechanisms() {
    for (var index = 0u; index < job.mechanism_count; index++) {
        open_mechanism(index);
        spent += 2u + count_in(outline.members);
        if !is_active() || !is_unsure(load_island(mechanism.island)) { continue; }
        var mass = 0.0;
        var most_inverse = 0.0;
        for (var member = outline.members.x; member < outline.free_end; member++) {
            let inverse = load_inertia(body_of(member)).inverse_mass;
            mass += 1.0 / inverse;
            most_inverse = max(most_inverse, inverse);
        }
        let size = load_member_scales(outline.members.x).length;
        var scales = load_island_scales(mechanism.island);
        scales.error = max(scales.error, mechanism.last_error);
        scales.speed = max(scales.speed, mechanism.speed + mechanism.forced);
        scales.thinness = max(scales.thinness, 1.0 / size);
        scales.length = max(scales.length, size);
        scales.mass_ratio = max(scales.mass_ratio, mass * most_inverse);
        store_island_scales(mechanism.island, scales);
    }
}

// Takes in one contact, whose bodies have these `inverse_masses`.
fn measure(before: IslandScales, contact: Contact, residual: Rows, inverse_masses: vec2f) -> IslandScales {
    let own = contact.constraint;
    let error = error_of(contact, residual);
    var scales = before;
    scales.contacts += 1u;
    if !(is_loaded(contact) || error > 0.0) { return scales; }
    let motion = speed_of(own, own.start);
    let heavier = min(inverse_masses.x, inverse_masses.y);
    let ratio = select(1.0, max(inverse_masses.x, inverse_masses.y) / max(heavier, TINY), heavier > 0.0);
    let still = motion < own.speed * REST_SHARE && error > own.speed * sqrt(REST_SHARE);
    return IslandScales(
        max(scales.error, error),
        max(scales.motion, motion),
        max(scales.speed, own.speed),
        max(scales.thinness, 1.0 / contact.thickness),
        max(scales.length, own.length),
        max(scales.mass_ratio, ratio),
        scales.stirred || still,
        scales.warm || contact.resting,
        scales.restless || contact.calm_time < LASTING_TIME,
        scales.contacts,
        max(scales.load, own.impulse[NORMAL].x),
    );
}
