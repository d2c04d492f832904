// Keeps the support that a body had before an impact within the step.

const LATEST = 2.0;

// Says in `cursor.holds` whether the contacts have their records `held`. The warm start applies
// what is held.
fn hold_until_impact() {
    cursor.holds = false;
    if POINT_FRICTION { return; }
    var concerned = false;
    for (var index = invocation; index < cursor.contacts; index += INVOCATIONS) {
        let contact = load_contact(index);
        concerned = concerned || contact.arrives || contact.owed > 0.0;
    }
    cursor.holds = anyone(concerned);
    let contacts = select(0u, cursor.contacts, cursor.holds);
    for (var index = invocation; index < contacts; index += INVOCATIONS) {
        let contact = load_contact(index);
        let left = select(0.0, LATEST - lead() - time_of_impact(contact), contact.arrives);
        let elastic = contact.arrives && contact.law.material.restitution > 0.0;
        let unsteady = elastic || (is_loaded(contact) && !contact.steady);
        raise_island(index, vec4f(left, f32(unsteady), 0.0, 0.0));
    }
    island_barrier();
    for (var number = invocation; cursor.holds && number < cursor.islands; number += INVOCATIONS) {
        let found = take_peaks(number);
        store_arrival(number, Arrival(found.x, found.y > 0.0));
    }
    barrier();
    for (var index = invocation; index < contacts; index += INVOCATIONS) {
        var contact = load_contact(index);
        let held = hold(contact, load_arrival(load_island_number(index)));
        contact.constraint.impulse -= held_impulse(held);
        store_contact_impulse(index, contact);
        store_held(index, held);
    }
    spent += share_of(cursor.contacts) + 3u * share_of(contacts);
    barrier();
}

fn hold(contact: Contact, arrival: Arrival) -> Held {
    let own = contact.constraint;
    let struck = arrival.left > 0.0;
    let share = select(contact.owed, LATEST - arrival.left, struck && !arrival.unsteady);
    let holds = is_loaded(contact) && effect_of(own, own.impulse) < own.speed;
    return Held(own.impulse, select(0.0, share, holds), struck);
}

fn held_by(contact: u32) -> Held {
    if (POINT_FRICTION && !EXTRAS) || !cursor.holds { return Held(); }
    return load_held(contact);
}

fn time_of_impact(contact: Contact) -> f32 {
    let speeds = -at_corners(contact.law.support, contact.constraint.start[NORMAL]);
    let gaps = -at_corners(contact.law.support, contact.constraint.targets[NORMAL]);
    let times = max(gaps, vec4f()) / max(speeds, vec4f(TINY));
    return min(min_of(select(vec4f(1.0), times, closes(contact))), 1.0);
}
