// Shares a load out among the contacts that two bodies have in one plane. A workgroup leaves this to
// its first invocation. `pending` marks the contacts that have yet to join a footing, and a node's
// `degree` the bodies that have had one.

fn share_loads() {
    for (var body = 0u; body < job.body_count; body++) { store_node_counts(body, Node()); }
    for (var index = 0u; index < cursor.contacts; index++) {
        let own = load_contact(index).constraint;
        let rise = at_corners(load_contact(index).law.support, own.start[NORMAL] - own.targets[NORMAL]);
        let noise = own.speed * (CONVERGED_ULPS * EPSILON);
        store_pending(index, max4(abs(rise)) <= own.speed * IMPACT_SHARE && speed_of(own, load_residual(own)) > noise);
    }
    for (var index = 0u; index < cursor.contacts; index++) {
        if load_pending(index) { share_footing(index); }
    }
    spent += job.body_count + 2u * cursor.contacts;
}

// The first contact after `index` in the leader's footing, or NONE. In pair order, the contacts with
// one later body follow each other.
fn next_foot(leader: u32, index: u32) -> u32 {
    let own = load_contact(leader).constraint;
    let skin = load_contact(leader).thickness * SKIN_SHARE;
    for (var at = index + 1u; at < cursor.contacts; at++) {
        let other = load_contact(at).constraint;
        spent += 1u;
        if max(other.bodies.a, other.bodies.b) != max(own.bodies.a, own.bodies.b) { break; }
        let askew = length(own.frame.normal - other.frame.normal) + length(own.frame.x - other.frame.x);
        let height = dot(own.frame.normal, free_arm(own) - free_arm(other));
        let same = other.bodies.a == own.bodies.a && other.bodies.b == own.bodies.b;
        if same && load_pending(at) && askew < UPRIGHT_SINE && abs(height) < skin { return at; }
    }
    return NONE;
}

fn free_arm(own: Constraint) -> vec3f {
    return select(own.frame.arm_a, own.frame.arm_b, own.bodies.b_free);
}

// `place` is its origin in the leader's plane, and `rows` has (1, x, y) of its corners in its own.
struct Foot { place: vec2f, rows: mat4x3f, weight: f32, twist_radius: f32, coefficient: f32, impulse: Rows }

fn foot_of(contact: Contact, leader: Constraint) -> Foot {
    let s = contact.law.support;
    return Foot(
        along_tangents(leader.frame, free_arm(contact.constraint) - free_arm(leader)).xy,
        transpose(mat3x4f(vec4f(1.0), s.x, s.y)),
        max(abs(s.area) * 0.5, contact.thickness * contact.thickness),
        select(0.0, sqrt(s.spread) * s.twist_share, s.is_face),
        coefficient(contact.law, true),
        contact.constraint.impulse,
    );
}

// Takes a foot's normal rows to the leader's.
fn to_leader(foot: Foot) -> mat3x3f {
    return mat3x3f(vec3f(1.0, foot.place), UNIT[1], UNIT[2]);
}

fn corner_loads(foot: Foot, pressure: vec3f) -> vec4f {
    return pressure * (to_leader(foot) * foot.rows) * foot.weight;
}

// The passes of the Rust `share`. They have one loop, so that the search for feet is inlined only once.
const SUM_LOADS = 0u;
const SUM_SHEAR = 1u;
const TEST_CONES = 2u;
const HAND_OUT = 3u;

fn share_footing(first: u32) {
    let leader = load_contact(first).constraint;
    let bodies = leader.bodies;
    var total = Rows();
    var stopping = Rows();
    var springs = mat3x3f();
    var shear = mat3x3f();
    var pressures = mat2x3f();
    var strain = vec3f();
    var fits = true;
    var holds = load_node(bodies.a).degree + load_node(bodies.b).degree == 0;
    for (var round = SUM_LOADS; round <= HAND_OUT; round++) {
        var count = 0u;
        for (var index = first; index != NONE; index = next_foot(first, index)) {
            count++;
            var contact = load_contact(index);
            let foot = foot_of(contact, leader);
            let loads = corner_loads(foot, select(pressures[0], pressures[1], holds));
            let load = foot.rows * loads;
            let centre = load.yz / max(load.x, TINY);
            let at = Pressure(foot.place + centre, foot.twist_radius);
            if round == SUM_LOADS {
                let rows = to_leader(foot) * foot.rows;
                let friction = basis_at(Pressure(foot.place, 1.0)) * foot.impulse[FRICTION];
                total += Rows(to_leader(foot) * foot.impulse[NORMAL], friction);
                springs += rows * transpose(rows) * foot.weight;
            } else if round == SUM_SHEAR {
                fits = fits && min_of(corner_loads(foot, pressures[0])) > 0.0;
                holds = holds && min_of(loads) > 0.0;
                shear += basis_at(at) * transpose(basis_at(at)) * (foot.coefficient * load.x);
            } else if round == TEST_CONES {
                holds = holds && demand(slip_at(at, strain), load_pyramid(0u)) < 1.0;
            } else {
                store_pending(index, false);
                if !(fits || holds) { continue; }
                let mean = total[FRICTION].xy / max(total[NORMAL].x, TINY);
                let gain = load - foot.impulse[NORMAL];
                let carried = foot.impulse[FRICTION] + vec3f(mean * gain.x, cross2(gain.yz, mean));
                let holding = basis_at(Pressure(centre, at.radius)) * slip_at(at, strain) * (foot.coefficient * load.x);
                contact.constraint.impulse = Rows(load, select(carried, holding, holds));
                apply(contact.constraint, contact.constraint.impulse - foot.impulse, 0u);
                store_contact_impulse(index, contact);
            }
        }
        spent += 2u * count;
        if count == 1u { return; }
        if round == SUM_LOADS {
            let least = block_diagonal(leader.block) * (REDUNDANT_ULPS * EPSILON) + Rows(vec3f(TINY), vec3f(TINY));
            stopping = total - solve6(factor_block(leader.block, least, true), load_residual(leader));
            let sliver = (springs[1].y + springs[2].z) * SLIVER_SHARE;
            let factored = factor(springs, vec3f(0.0, sliver, sliver), true);
            pressures = mat2x3f(solve3(factored, total[NORMAL]), solve3(factored, stopping[NORMAL]));
            fits = has_moments(springs * pressures[0], total[NORMAL], leader.length);
            holds = holds && has_moments(springs * pressures[1], stopping[NORMAL], leader.length);
            store_node_counts(bodies.a, Node(i32(bodies.a_free), 0.0, Subtree()));
            store_node_counts(bodies.b, Node(i32(bodies.b_free), 0.0, Subtree()));
        } else if round == SUM_SHEAR {
            strain = solve3(factor(shear, vec3f(TINY), false), stopping[FRICTION]);
        }
    }
}

// Whether the springs' load has the moments of the one that is wanted.
fn has_moments(given: vec3f, wanted: vec3f, size: f32) -> bool {
    let missing = abs(given - wanted);
    return missing.y + missing.z < wanted.x * size * SLIVER_SHARE;
}
