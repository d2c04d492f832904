// The broad phase: the pairs of colliders that may touch within the step.
//
// In place of a list it fills a matrix of bits, in which a collider's row has a bit for each
// earlier collider. A pair's `key` is the number of its bit, so ascending keys are pair order.

const WORD_BITS = 32u;

struct Bounds { low: vec3f, high: vec3f }

fn row_words() -> u32 {
    return (job.collider_count + WORD_BITS - 1u) / WORD_BITS;
}

fn near_words() -> u32 {
    return job.collider_count * row_words();
}

// The earlier collider and the later.
fn colliders_of(key: u32) -> vec2u {
    let row = row_words() * WORD_BITS;
    return vec2u(key % row, key / row);
}

fn find_bounds() {
    for (var index = invocation; index < job.collider_count; index += INVOCATIONS) {
        let own = place_collider(index);
        store_pose(index, own.pose);
        store_bounds(index, bounds_of(own));
    }
    spent += share_of(job.collider_count);
    enter(BROAD_PHASE);
}

fn find_near() {
    while uniformly(may_go_on() && cursor.at < near_words()) {
        let word = cursor.at + invocation;
        if word < near_words() { store_near(word, near_bits(word)); }
        cursor.at += INVOCATIONS;
        spent += 2u;
    }
    if cursor.at >= near_words() {
        enter(NARROW_PHASE);
        cursor.at = next_near(0u, 0u);
        cursor.contacts = 0u;
        cursor.cache_at = 0u;
        cursor.doubts = false;
        cursor.sheltering = false;
    }
}

// This word of the matrix.
fn near_bits(word: u32) -> u32 {
    let pair = colliders_of(word * WORD_BITS);
    let own = load_bounds(pair.y);
    var bits = 0u;
    for (var left = load_eligible(word); left != 0u; left &= left - 1u) {
        let bit = firstTrailingBit(left);
        bits |= u32(bounds_meet(own, load_bounds(pair.x + bit))) << bit;
        spent += 1u;
    }
    return bits;
}

// The key of the near pair that follows `skipped` others from the key `start` on, or NONE.
fn next_near(start: u32, skipped: u32) -> u32 {
    var left = skipped;
    var wanted = ~0u << (start % WORD_BITS);
    for (var word = start / WORD_BITS; word < near_words(); word++) {
        var bits = load_near(word) & wanted;
        wanted = ~0u;
        spent += 1u;
        if left < countOneBits(bits) {
            spent += left;
            for (; left > 0u; left--) { bits &= bits - 1u; }
            return word * WORD_BITS + firstTrailingBit(bits);
        }
        left -= countOneBits(bits);
    }
    return NONE;
}

fn bounds_of(own: Collider) -> Bounds {
    let shape = own.shape;
    let centre = own.pose.position.high;
    var half = absolute(own.pose.axes) * shape.size;
    if shape.kind == PLANE { half = vec3f(HUGE); }
    if shape.kind == SPHERE { half = vec3f(shape.radius); }
    if shape.kind == CAPSULE { half = abs(own.pose.axes[2]) * shape.size.z + shape.size.x; }
    half += own.pose.reach + abs(centre) * (GAP_ULPS * EPSILON);
    return Bounds(centre - half, centre + half);
}

fn bounds_meet(one: Bounds, two: Bounds) -> bool {
    return all(one.low <= two.high) && all(two.low <= one.high);
}

// The second test of a pair with a plane. It waits for the narrow phase, which loads both poses.
fn is_near_plane(plane: Collider, other: Collider, step: f32) -> bool {
    let between = minus(other.pose.position, plane.pose.position);
    let gap = dot(plane_normal(plane), between) - other.shape.radius;
    return gap < margin_of(plane, other, between, step);
}
