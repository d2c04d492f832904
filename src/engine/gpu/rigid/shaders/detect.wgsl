// From near pairs to contacts: the narrow phase, and the preparation of constraints.

// In each round, every invocation takes one of the next near pairs, and those that touch join the
// contact list in pair order.
fn find_contacts() {
    while uniformly(may_go_on() && cursor.at != NONE) {
        let cache_at = cursor.cache_at;
        var key = cursor.at;
        if !is_first() { key = next_near(cursor.at, invocation); }
        var found: NearPair;
        if key != NONE { examine(key, &found); }

        let touches = found.collision.manifold.touching;
        let touching = ballot(touches);
        let wanted = cursor.contacts + countOneBits(touching);
        if min(wanted, job.capacity) > job.room {
            // The round is done again once the host has made room.
            progress.needs_room = true;
            cursor.cache_at = cache_at;
            cursor.full_room = job.room;
        } else {
            let index = cursor.contacts + countOneBits(touching & ((1u << invocation) - 1u));
            if touches && index < job.capacity { add_contact(index, key, found); }
            if wanted > job.capacity { report(OVERFLOW); }
            cursor.contacts = min(wanted, job.capacity);
            cursor.at = next_near(cursor.at + 1u, INVOCATIONS - 1u);
        }
        spent += 12u;
    }
    if cursor.at == NONE { enter(WARM_START); }
}

struct NearPair { a: ColliderModel, b: ColliderModel, cached: CachedContact, collision: Collision }

fn examine(key: u32, found: ptr<function, NearPair>) {
    let pair = ordered(colliders_of(key));
    let a = load_collider(pair.x);
    let b = load_collider(pair.y);
    if a.shape.kind == PLANE && !is_near_plane(a, b, parameters.step) { return; }
    let cached = look_up(key);
    let collision = collide(a, b, cached.hint, current_gravity(), parameters.step);
    *found = NearPair(load_collider_model(pair.x), load_collider_model(pair.y), cached, collision);
}

// Two colliders as A and B, as in `Model::ordered`.
fn ordered(pair: vec2u) -> vec2u {
    let swap = load_collider_model(pair.y).rank < load_collider_model(pair.x).rank;
    return select(pair, pair.yx, swap);
}

fn add_contact(index: u32, key: u32, found: NearPair) {
    let a = found.a;
    let b = found.b;
    // As in `Model::surface_index`.
    let later = max(a.material, b.material);
    let material = load_material(later * (later + 1u) / 2u + min(a.material, b.material));
    store_contact(index, prepare(Inputs(
        key,
        BodyPair(a.body, b.body, a.free, b.free),
        found.collision,
        load_dynamics(a.body),
        load_dynamics(b.body),
        found.cached,
        material,
        parameters,
    )));
}
