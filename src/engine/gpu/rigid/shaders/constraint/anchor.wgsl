// Anchors, which keep unconverged solves from adding up to creep.

fn anchor_rows(anchor: Anchor, frame: ContactFrame) -> vec3f {
    return vec3f(along_tangents(frame, anchor.shift).xy, anchor.twist);
}

fn add_to_anchor(anchor: Anchor, frame: ContactFrame, moved: vec3f) -> Anchor {
    if !anchor.holds { return anchor; }
    let shift = frame.x * moved.x + tangent_y(frame) * moved.y;
    return Anchor(true, anchor.shift + shift, anchor.twist + moved.z);
}

fn next_anchor(contact: Contact, moved: vec3f, slipping: bool) -> Anchor {
    let anchor = Anchor(!slipping && !contact.law.kinetic && !contact.bounced, vec3f(), 0.0);
    if !is_loaded(contact) { return anchor; }
    let total = contact.anchor + moved;
    let resisted = select(total, slip_at(pressure_now(contact), total), pivots(contact));
    return add_to_anchor(anchor, contact.constraint.frame, resisted);
}

fn is_torn(contact: Contact) -> bool {
    let own = contact.constraint;
    let far_off = speed_of(own, Rows(vec3f(), contact.anchor)) > own.length * TORN_SHARE;
    return !POINT_FRICTION && !contact.law.stuck && far_off;
}
