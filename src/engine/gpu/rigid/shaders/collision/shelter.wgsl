// Makes flush tiles, or level rollers, act as one floor.

const EDGE_RANK = 3.0;

struct Shelter { normal: vec3f, heights: vec2f, rank: f32, lands: bool, is_floor: bool }
// A contact's, for A and for B, with what a search needs to find them.
struct Shelters {
    key: u32,
    colliders: vec2u,
    bodies: vec2u,
    doubtful: bool,
    normal: vec3f,
    of_a: Shelter,
    of_b: Shelter,
}

fn shelters_of(pair: CollisionPair, collision: Collision, free: vec2<bool>) -> array<Shelter, 2> {
    let path = path_of(pair);
    let manifold = collision.manifold;
    let to_a = -normal_now(pair.b, manifold.normal, collision.time * pair.step);
    let to_b = normal_now(pair.a, manifold.normal, collision.time * pair.step);
    let gap = least_gap(manifold) + manifold.lead;
    let latest = select(2.0, min(gap / pair.deep, 2.0), collision.persists);
    let closing = closing_of(path, manifold, collision.between);
    let times = (manifold.gaps + manifold.lead) / max(closing, vec4f(TINY));
    let time = max(min(latest, min_of(select(vec4f(HUGE), times, closing > vec4f()))), 0.0);
    let lands = !collision.persists && time < 1.0;
    let of_a = heights_over(pair, path, false, to_a) - rounding_of(pair);
    let of_b = heights_over(pair, path, true, to_b) - rounding_of(pair);
    let faces = vec2(has_face(pair.b, to_a), has_face(pair.a, to_b));
    let stirs = vec2f(
        length(path.turn_b) * pair.b.shape.radius, length(path.turn_a) * pair.a.shape.radius,
    );
    let floors = free & !(free.yx & (stirs > vec2f(pair.skin)));
    let ranks = select(vec2f(time + EDGE_RANK), vec2f(time), faces);
    return array(
        Shelter(to_a, of_a, ranks.x, lands, floors.x), Shelter(to_b, of_b, ranks.y, lands, floors.y),
    );
}

// That of a part's face which was met this many `seconds` ahead. Any other stays as it is.
fn normal_now(own: Collider, normal: vec3f, seconds: f32) -> vec3f {
    let now = rotation_of(own.pose.spin * -seconds) * normal;
    return select(normal, now, any(own.pose.arm != vec3f()) && has_face(own, now));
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

struct Search { own: vec3f, normal: vec3f, rank: f32, of_sibling: vec2<bool> }

fn search_from(own: vec3f) -> Search {
    return Search(own, own, HUGE, vec2(false));
}

fn offer_shelter(search: Search, pair: CollisionPair, of_b: bool, other: Shelter, siblings: bool) -> Search {
    let normal = select(-other.normal, other.normal, of_b);
    let excess = heights_over(pair, path_of(pair), of_b, other.normal) - other.heights;
    let share = select(length(normal - search.own), 1.0, other.rank < EDGE_RANK);
    let proud = pair.skin * share + rounding_of(pair);
    let flush = excess.x < pair.skin + rounding_of(pair) * 2.0;
    let behind = select(min(excess.x, excess.y), excess.x, siblings && flush) > -proud && (other.lands || flush);
    if !(behind && other.rank < search.rank) { return search; }
    return Search(search.own, normal, other.rank, vec2(of_b, !of_b) & vec2(siblings));
}

fn changes_plane(search: Search) -> bool {
    return length(search.normal - search.own) > GAP_ULPS * EPSILON;
}

// The Rust `Search::apply`.
fn sheltered(pair: CollisionPair, collision: Collision, search: Search) -> Collision {
    let normal = search.normal;
    var above = pair;
    above.between = collision.between - normal * dot(normal, collision.between - pair.between);
    let placed = recast(above, collision.manifold, normal);
    var changed = collision;
    changed.manifold = placed.manifold;
    let overlap = min(least_gap(collision.manifold) + collision.manifold.lead, 0.0);
    changed.manifold.lead = max(overlap - least_gap(placed.manifold), 0.0);
    changed.between = placed.between;
    let shift = placed.between - pair.between;
    changed.arms.a = pair.a.pose.arm - select(vec3f(), shift, search.of_sibling.x);
    changed.arms.b = pair.b.pose.arm + select(vec3f(), shift, search.of_sibling.y);
    return changed;
}
