// A mechanism as the root of trees of contacts, in the direct solve.

// The degree of a jointed body, far above any count of contacts.
const ROOT = 0x100000i;

fn is_root(degree: i32) -> bool {
    return degree > ROOT / 2;
}

fn mark_roots() {
    let members = load_mechanism_model(job.mechanism_count - 1u).members.y;
    for (var member = 0u; member < members; member++) {
        store_node_counts(body_of(member), Node(ROOT, 1.0, Subtree()));
    }
    spent += members;
}

// The first half of the Rust `solve`. Says whether a contact has been folded into any mechanism.
fn find_roots() -> bool {
    var found = false;
    for (var index = 0u; index < job.mechanism_count; index++) {
        open_mechanism(index);
        mechanism.is_root = false;
        for (var member = outline.members.x; member < outline.free_end; member++) {
            let body = body_of(member);
            let stiffer = is_stiffer(load_node(body).subtree.mobility, load_inverse_mass(body));
            mechanism.is_root = mechanism.is_root || stiffer;
        }
        store_mechanism(index, mechanism);
        found = found || mechanism.is_root;
        spent += 2u + count_in(outline.members);
    }
    return found;
}

fn pass_down() {
    for (var index = 0u; index < job.mechanism_count; index++) {
        open_mechanism(index);
        for (var member = outline.members.x; mechanism.is_root && member < outline.free_end; member++) {
            store_node_carried(body_of(member), Node(0, 1.0, Subtree(load_member_impulse(member), Mobility())));
        }
        spent += 2u + count_in(outline.members);
    }
}

// The Rust `correct`.
fn correct_roots() {
    for (var index = 0u; index < job.mechanism_count; index++) {
        open_mechanism(index);
        spent += 5u + 2u * count_in(outline.members);
        if !mechanism.is_root { continue; }
        var share = feasible_joint_step();
        for (var member = outline.members.x; member < outline.free_end; member++) {
            share = min(share, load_node(body_of(member)).share);
        }
        for (var member = outline.members.x; member < outline.free_end; member++) { set_share(body_of(member), share); }
        commit(share, next_sweep(), false);
        mechanism.unchecked = true;
        store_mechanism(index, mechanism);
    }
}
