// Makes flush tiles, or level rollers, act as one floor.

struct Shelter { normal: vec3f, heights: vec2f, closed: bool, order: f32, is_new: bool }
// A contact's, for A and for B, with what a search needs to find them.
struct Shelters { key: u32, a: u32, b: u32, doubtful: bool, of_a: Shelter, of_b: Shelter }

fn shelters_of(pair: CollisionPair, collision: Collision) -> array<Shelter, 2> {
    let path = path_of(pair);
    let manifold = collision.manifold;
    let normal = manifold.normal;
    let of_a = heights_over(pair, path, false, -normal);
    let of_b = heights_over(pair, path, true, normal);
    let separation = of_a.x + of_b.x - dot(normal, pair.between);
    let approach = -dot(normal, path.travel);
    let closing = closing_of(path, manifold, collision.between);
    let times = (manifold.gaps + manifold.lead) / max(closing, vec4f(TINY));
    let time = min(
        select(HUGE, separation / max(approach, TINY), approach > 0.0),
        min_of(select(vec4f(HUGE), times, closing > vec4f())),
    );
    let gap = least_gap(manifold) + manifold.lead;
    let is_new = !collision.persists;
    let closed = gap < select(pair.deep, preference_of(pair), is_new);
    let order = select(time, gap, closed);
    return array(
        Shelter(-normal, of_a, closed, order, is_new), Shelter(normal, of_b, closed, order, is_new),
    );
}

// Of the centre of B, or else of A.
fn heights_over(pair: CollisionPair, path: Path, of_b: bool, normal: vec3f) -> vec2f {
    var other = pair.b;
    if of_b { other = pair.a; }
    let toward_b = select(-normal, normal, of_b);
    let later = normal - cross(select(path.turn_b, path.turn_a, of_b), normal);
    return vec2f(
        dot(toward_b, pair.between) - extent_along(other, normal),
        dot(toward_b, pair.between + path.travel) - extent_along(other, later),
    );
}

struct Search { normal: vec3f, closed: bool, order: f32, found: bool }

fn search_from(own: Shelter) -> Search {
    return Search(own.normal, own.closed, select(min(own.order, 1.0), own.order, own.closed), false);
}

fn offer_shelter(search: Search, pair: CollisionPair, of_b: bool, other: Shelter) -> Search {
    let excess = heights_over(pair, path_of(pair), of_b, other.normal) - other.heights;
    let flush = pair.skin + preference_of(pair);
    let behind = min(excess.x, excess.y) > -flush && (other.is_new || excess.x < flush);
    let first = select(other.closed, other.order <= search.order, other.closed == search.closed);
    if !(behind && first) { return search; }
    return Search(select(-other.normal, other.normal, of_b), other.closed, other.order, true);
}

fn changes_plane(search: Search, normal: vec3f) -> bool {
    return search.found && length(search.normal - normal) > GAP_ULPS * EPSILON;
}

// The Rust `Search::apply`.
fn sheltered(pair: CollisionPair, collision: Collision, normal: vec3f) -> Collision {
    var above = pair;
    above.between = collision.between - normal * dot(normal, collision.between - pair.between);
    let placed = recast(above, collision.manifold, normal);
    var changed = collision;
    changed.manifold = placed.manifold;
    changed.between = placed.between;
    return changed;
}
