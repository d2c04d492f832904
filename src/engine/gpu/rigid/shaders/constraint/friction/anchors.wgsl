// The two-anchor patch: a normal row for each corner, and friction at two, which share the load.

fn prepare_anchors(contact: ptr<function, Contact>, inputs: Inputs) {
    let own = (*contact).constraint;
    let law = (*contact).law;
    let settings = inputs.parameters;
    (*contact).law.anchors = farthest_pair(law.support, inputs.collision);
    let load = (inputs.cached.points * vec4f(1.0)).x;
    let moved = anchor_rows(inputs.cached.anchor, own.frame);
    let rate = settings.anchor_beta * settings.rate;
    let aim = dot(abs(moved), vec3f(1.0, 1.0, sqrt(law.support.spread))) * rate;
    let k = diagonal_of(own.block.friction);
    if inputs.collision.persists && aim <= law.material.static_friction * load * (k.x + k.y) {
        (*contact).constraint.start[FRICTION] += moved * rate;
        (*contact).anchor = moved - moved * settings.anchor_beta;
    }
}

// Gives a bit for each corner.
fn farthest_pair(s: Support, collision: Collision) -> u32 {
    if s.corners == 1u { return 1u; }
    let near = collision.manifold.gaps - least_gap(collision.manifold) <= vec4f(collision.skin);
    let touches = dot(vec4u(near), vec4u(1u, 2u, 4u, 8u)) & ((1u << s.corners) - 1u);
    var pairs = array(1u, 2u, 4u, 8u, 5u, 10u, 3u, 6u, 12u, 9u);
    var chosen = 0u;
    var most = -1.0;
    for (var at = 0u; at < 10u; at++) {
        let pair = pairs[at];
        let apart = corner_row(s, firstTrailingBit(pair)) - corner_row(s, firstLeadingBit(pair));
        if (touches & pair) == pair && dot(apart, apart) > most {
            chosen = pair;
            most = dot(apart, apart) * (1.0 + SLIVER_SHARE);
        }
    }
    spent += 10u;
    return chosen;
}

// The Rust `share`, for all corners.
fn anchor_shares(law: ContactLaw) -> vec4f {
    let chosen = vec4f((vec4u(law.anchors) >> vec4u(0u, 1u, 2u, 3u)) & vec4u(1u));
    return chosen * ((law.points * vec4f(1.0)).x / max(dot(chosen, chosen), 1.0));
}

const ANCHOR_PASSES = 3u;

// WGSL reserves the word `pass`.
fn pose_anchored(corner: Corner, law: ContactLaw, index: u32, round: u32) -> Posed {
    if round != 1u { return settled(CornerGrip(point_load(corner), corner.force, true)); }
    let is_anchor = ((law.anchors >> index) & 1u) != 0u;
    if !is_anchor { return settled(CornerGrip(corner.load, vec3f(), true)); }
    return on_disk(corner, anchor_shares(law)[index]);
}
