// Makes room for the motion that poses owe.

fn make_room_for_leads() {
    var disturbed = is_first_substep();
    for (var body = invocation; body < job.body_count; body += INVOCATIONS) {
        disturbed = disturbed || load_belt(body).disturbed;
    }
    let contacts = select(0u, cursor.contacts, anyone(disturbed));
    for (var index = invocation; index < contacts; index += INVOCATIONS) {
        var contact = load_contact(index);
        let own = contact.constraint;
        var owed = own.start * lead();
        if !is_first_substep() {
            owed = relative(own.frame, load_owed(own.bodies.a), load_owed(own.bodies.b));
        }
        owe(&contact, owed, parameters.step);
        store_contact_targets(index, contact);
        store_contact_anchor(index, contact);
    }
    spent += share_of(job.body_count) + share_of(contacts);
    barrier();
}

fn owe(contact: ptr<function, Contact>, owed: Rows, step: f32) {
    if !(dot6(owed, owed) > 0.0) { return; }
    let targets = (*contact).constraint.targets[NORMAL] - owed[NORMAL];
    let excess = vec3f(max(max4(at_corners((*contact).law.support, targets)), 0.0), 0.0, 0.0);
    (*contact).constraint.targets[NORMAL] = targets - excess;
    (*contact).constraint.correction += Rows(excess, -owed[FRICTION]);
    (*contact).anchor += owed[FRICTION] * step;
}
