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
    } else if law.support.corners == 1u {
        let sticking = stick_at_point((*contact).constraint.block, residual);
        let trial = old + sticking.step;
        let limit = coefficient(law, dot(trial[FRICTION], law.heading) < 0.0) * trial[NORMAL].x;
        if sticking.sound && limit > 0.0 && demand(trial[FRICTION], pyramid) < limit * limit {
            (*contact).constraint.impulse = trial;
            (*contact).law.stuck = true;
            return sticking.step;
        }
    }
    on_bearing(contact, f, residual, pyramid);
    return (*contact).constraint.impulse - old;
}

struct Sticking { step: Rows, sound: bool }

fn stick_at_point(k: Block, residual: Rows) -> Sticking {
    let mass = 1.0 / max(k.normal[0].x, TINY);
    let a = vec2f(k.coupling[0].x, k.coupling[1].x);
    let load = -residual[NORMAL].x * mass;
    let slip = residual[FRICTION].xy + a * load;
    let trace = k.friction[0].x + k.friction[1].y;
    let x = k.friction[0].xy - a * a.x * mass;
    let y = k.friction[1].xy - a * a.y * mass;
    let determinant = cross2(x, y);
    let friction = vec2f(cross2(y, slip), cross2(slip, x)) / max(determinant, TINY);
    let sound = determinant > trace * trace * (PIVOT_ULPS * EPSILON) && k.normal[0].x > TINY;
    return Sticking(Rows(vec3f(load - dot(a, friction) * mass, 0.0, 0.0), vec3f(friction, 0.0)), sound);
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
