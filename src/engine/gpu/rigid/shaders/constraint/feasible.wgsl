// The largest feasible step: how much of a change of its impulse a contact can take.

struct FeasibleStep { share: f32, bearing: Bearing, stuck: bool, unloads: bool }

fn feasible_step(contact: Contact, step: Rows, pyramid: Pyramid) -> FeasibleStep {
    let law = contact.law;
    let old = contact.constraint.impulse;
    let feasible = feasible_load(law, old[NORMAL], old[NORMAL] + step[NORMAL]);
    let before = cone_margin(law, old, pyramid);
    let after = cone_margin(law, old + step * feasible.share, pyramid);
    let cone = limits(vec4f(before), vec4f(after)).x;
    if !(law.stuck && cone < 1.0) { return feasible; }
    return FeasibleStep(feasible.share * cone, law.bearing, false, false);
}

fn feasible_load(law: ContactLaw, old: vec3f, load: vec3f) -> FeasibleStep {
    let unloading = limits(old.xxxx, load.xxxx).x;
    var feasible = FeasibleStep(unloading, law.bearing, law.stuck, unloading < 1.0);

    let sides = limits(margins_of(law.support, old), margins_of(law.support, load));
    if law.bearing.on_face && min_of(sides) < unloading {
        // The first of the sides that stop it soonest.
        let soonest = select(vec4u(3u), vec4u(0u, 1u, 2u, 3u), sides == vec4f(min_of(sides)));
        let side = side_of(law.support, min(soonest.x, min(soonest.y, soonest.z)));
        feasible = FeasibleStep(min_of(sides), side, law.stuck, false);
    }
    let ends = limits(ends_of(law.bearing, old).xyxy, ends_of(law.bearing, load).xyxy);
    if law.bearing.on_edge && min_of(ends) < unloading {
        feasible = FeasibleStep(min_of(ends), ON_CORNER, law.stuck, false);
    }
    return feasible;
}

// For four lines from `before` to `after`, where each falls below zero, or 1 if it does not.
fn limits(before: vec4f, after: vec4f) -> vec4f {
    let start = max(before, vec4f());
    return select(vec4f(1.0), start / max(start - after, vec4f(TINY)), after < vec4f());
}

fn cone_margin(law: ContactLaw, impulse: Rows, pyramid: Pyramid) -> f32 {
    let force = force_at(pressure_of(law.support, impulse[NORMAL], law.bearing), impulse[FRICTION]);
    let opposed = dot(impulse[FRICTION], law.heading) < 0.0;
    return coefficient(law, opposed) * impulse[NORMAL].x - sqrt(demand(force, pyramid));
}
