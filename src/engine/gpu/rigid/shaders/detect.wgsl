// From near pairs to contacts: the narrow phase, and the preparation of constraints.

// In each round, every invocation takes one of the next near pairs, and those that touch join the
// contact list in pair order. If any is in doubt, further rounds go through that list, and make
// the sheltered contacts anew. They share the loop, so that its kernels are inlined only once.
fn find_contacts() {
    while uniformly(may_go_on() && cursor.at != NONE) {
        let cache_at = cursor.cache_at;
        var key = NONE;
        var index = cursor.at + invocation;
        var shelter: Search;
        if cursor.sheltering {
            if index < cursor.contacts { key = find_shelter(index, &shelter); }
        } else {
            key = cursor.at;
            if !is_first() { key = next_near(cursor.at, invocation); }
        }
        var found: NearPair;
        if key != NONE { examine(key, shelter, &found); }

        var stores = found.collision.manifold.touching;
        let touching = ballot(stores);
        let doubts = anyone(found.collision.doubtful);
        let wanted = cursor.contacts + countOneBits(touching);
        let listing = !cursor.sheltering;
        if cursor.sheltering {
            cursor.at = select(NONE, cursor.at + INVOCATIONS, cursor.at + INVOCATIONS < cursor.contacts);
        } else if min(wanted, job.capacity) > job.room {
            // The round is done again once the host has made room.
            wait_for_room(CONTACT_ROOM);
            cursor.cache_at = cache_at;
            stores = false;
        } else {
            index = cursor.contacts + countOneBits(touching & ((1u << invocation) - 1u));
            stores = stores && index < job.capacity;
            if wanted > job.capacity { report(OVERFLOW); }
            cursor.contacts = min(wanted, job.capacity);
            cursor.at = next_near(cursor.at + 1u, INVOCATIONS - 1u);
            cursor.doubts = cursor.doubts || doubts;
            if cursor.at == NONE && cursor.doubts {
                cursor.sheltering = true;
                cursor.at = 0u;
                cursor.cache_at = 0u;
            }
        }
        if stores && listing { store_shelters(index, found.shelters); }
        if stores { add_contact(index, key, found); }
        spent += 12u;
    }
    if cursor.at == NONE { enter(WARM_START); }
}

struct NearPair {
    a: ColliderModel,
    b: ColliderModel,
    cached: CachedContact,
    collision: Collision,
    shelters: Shelters,
}

// While the contacts are being sheltered, the pair takes the plane that `shelter` has found.
fn examine(key: u32, shelter: Search, found: ptr<function, NearPair>) {
    let ends = ordered(colliders_of(key));
    let a = load_collider(ends.x);
    let b = load_collider(ends.y);
    if a.shape.kind == PLANE && !is_near_plane(a, b, horizon()) { return; }
    let cached = look_up(key);
    var collision = collide(a, b, cached.hint, current_gravity(), horizon());
    if !collision.manifold.touching { return; }
    let pair = collision_pair(a, b, horizon());
    let one = load_collider_model(ends.x);
    let two = load_collider_model(ends.y);
    let both = shelters_of(pair, collision, vec2(one.free, two.free));
    let seeks = both[0].is_floor || both[1].is_floor || one.is_part || two.is_part;
    collision.doubtful = collision.doubtful && seeks;
    let shelters = Shelters(
        key, ends, vec2u(one.body, two.body), collision.doubtful, collision.manifold.normal, both[0], both[1],
    );
    if cursor.sheltering { collision = sheltered(pair, collision, shelter); }
    *found = NearPair(one, two, cached, collision, shelters);
}

// Gives the contact's key and its new plane, or NONE if it keeps its plane.
fn find_shelter(index: u32, found: ptr<function, Search>) -> u32 {
    if !load_shelters(index).doubtful { return NONE; }
    let own = load_shelters(index);
    let ends = own.colliders;
    let pair = collision_pair(load_collider(ends.x), load_collider(ends.y), horizon());
    var search = search_from(own.normal);
    for (var at = 0u; at < cursor.contacts; at++) {
        let colliders = load_shelters(at).colliders;
        let of_b = any(colliders == ends.yy);
        if of_b == any(colliders == ends.xx) { continue; }
        // The collider that the two share is the other contact's B.
        let is_b = colliders.y == select(ends.x, ends.y, of_b);
        var other = load_shelters(at).of_a;
        if is_b { other = load_shelters(at).of_b; }
        let bodies = load_shelters(at).bodies;
        let siblings = select(bodies.y, bodies.x, is_b) == select(own.bodies.y, own.bodies.x, of_b);
        if siblings || (other.is_floor && select(own.of_a.is_floor, own.of_b.is_floor, of_b)) {
            search = offer_shelter(search, pair, of_b, other, siblings);
        }
    }
    spent += cursor.contacts;
    *found = search;
    return select(NONE, own.key, changes_plane(search));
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

// The time for which the poses will move. The first step also gives them their lead.
fn horizon() -> f32 {
    return parameters.step * select(1.0, 1.0 + lead(), progress.steps == 0u);
}
