// The contact cache: what a contact hands to the next step. It is a list in pair order.

struct Hint { loaded: bool, pressure_centre: vec3f }
struct Anchor { holds: bool, shift: vec3f, twist: f32 }

struct CachedContact {
    key: u32,
    sliding: bool,
    bounced: bool,
    on_face: bool,
    pivoted: bool,
    pivot_velocity: vec3f,
    calm_time: f32,
    steady: bool,
    owed: f32,
    anchor: Anchor,
    hint: Hint,
    wrench: Twist,
    resistance: vec3f,
    points: mat4x3f,
}

// Blank for a pair that did not touch. Each invocation asks for ascending keys, and so searches on
// from its own `cache_at`. A pause keeps only the first invocation's, which is the least.
fn look_up(key: u32) -> CachedContact {
    var found = NONE;
    for (; cursor.cache_at < cursor.cached; cursor.cache_at++) {
        found = load_cached(cursor.cache_at).key;
        spent += 1u;
        if found >= key { break; }
    }
    if found != key { return CachedContact(); }
    return load_cached(cursor.cache_at);
}
