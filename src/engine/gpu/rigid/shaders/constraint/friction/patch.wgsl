// Patch friction: one friction impulse and one torque for the whole patch.

fn solve_patch(contact: ptr<function, Contact>, residual: Rows, pyramid: Pyramid) -> Rows {
    let law = (*contact).law;
    let old = (*contact).constraint.impulse;
    let f = factor_of((*contact).constraint);
    if law.support.is_face {
        let step = solve6(f, residual) * -1.0;
        let trial = old + step;
        let force = force_at(pressure_of(law.support, trial[NORMAL], ON_FACE), trial[FRICTION]);
        let limit = coefficient(law, dot(trial[FRICTION], law.heading) < 0.0) * trial[NORMAL].x;
        if carries(law.support, trial[NORMAL]) && demand(force, pyramid) < limit * limit {
            (*contact).constraint.impulse = trial;
            (*contact).law.bearing = ON_FACE;
            (*contact).law.stuck = true;
            return step;
        }
    }
    on_bearing(contact, f, residual, pyramid);
    return (*contact).constraint.impulse - old;
}

fn on_bearing(contact: ptr<function, Contact>, f: BlockFactor, residual: Rows, pyramid: Pyramid) {
    var law = (*contact).law;
    let k = (*contact).constraint.block;
    let old = (*contact).constraint.impulse;
    var loading = Loading(old[NORMAL] - solve3(f.normal, residual[NORMAL]), ON_FACE);
    if !carries(law.support, loading.load) {
        loading = solve_rim(law.support, k.normal, residual[NORMAL] - k.normal * old[NORMAL]);
    }
    law.bearing = loading.bearing;
    var slip = residual[FRICTION] + (loading.load - old[NORMAL]) * k.coupling;
    var now = Rows(loading.load, old[FRICTION]);
    var result = Rows();
    var stuck = false;
    var tips = loading.load.x > 0.0;
    while tips {
        let at = pressure_of(law.support, now[NORMAL], law.bearing);
        var shift = f.coupling;
        if !law.bearing.on_face { shift = shift_on_rim(k, law.bearing, at); }
        let left = k.friction + transpose(k.coupling) * shift
            + diagonal(diagonal_of(k.friction) * (PIVOT_ULPS * EPSILON));
        let free = slip_at(at, slip - left * now[FRICTION]);
        let lean = transpose(shift)[0];
        let mu = coefficient(law, dot(free, slip_at(at, law.heading)) > 0.0);
        let limit = mu * (now[NORMAL].x - dot(lean, now[FRICTION]));
        let problem = Friction(inverse_mass_at(at, left), free, limit, slip_at(at, lean) * mu, pyramid);
        let grip = solve_friction(problem, force_at(at, now[FRICTION]));
        let friction = basis_at(at) * grip.force;
        let change = friction - now[FRICTION];
        let end = Rows(now[NORMAL] + shift * change, friction);
        let stop = feasible_load(law, now[NORMAL], end[NORMAL]);
        tips = stop.share < 1.0 && !stop.unloads;
        if !tips && end[NORMAL].x > 0.0 {
            result = end;
            stuck = grip.stuck;
        }
        if tips { law.bearing = stop.bearing; }
        now += (end - now) * stop.share;
        slip += left * change * stop.share;
        spent += 2u;
    }
    (*contact).constraint.impulse = result;
    (*contact).law.bearing = law.bearing;
    (*contact).law.stuck = stuck;
}

// The Rust `shift`, for an edge or a corner.
fn shift_on_rim(k: Block, bearing: Bearing, at: Pressure) -> mat3x3f {
    let row = vec3f(1.0, at.centre);
    let answer = k.normal * row;
    let mass = 1.0 / max(dot(answer, row), TINY);
    let shift = outer(row, row * k.coupling * -mass);
    let mixed = dot(answer.yz, bearing.along);
    let tilt = vec3f(0.0, bearing.along) - row * (mixed * mass);
    let pivot = dot(k.normal * tilt, tilt);
    if !(bearing.on_edge && pivot > mixed * mixed * mass * (PIVOT_ULPS * EPSILON)) { return shift; }
    return shift + outer(tilt, tilt * k.coupling / -max(pivot, TINY));
}

fn outer(column: vec3f, row: vec3f) -> mat3x3f {
    return mat3x3f(column * row.x, column * row.y, column * row.z);
}
