// The check that no body has outrun its reach.

// If the solve has sent a body beyond its reach, undoes it and goes back to the broad phase.
fn look_further() {
    cursor.attempts++;
    if job.collider_count <= 2u { return; }
    var outran = false;
    for (var index = invocation; index < job.collider_count; index += INVOCATIONS) {
        let model = load_collider_model(index);
        if !model.free { continue; }
        let own = load_collider(index);
        let ahead = load_external(model.body);
        let start = twist_of(load_velocity(model.body));
        let pose = widen_reach(own, start, ahead.change, load_change(model.body), parameters.step);
        if pose.reach > own.pose.reach {
            outran = true;
            store_external(model.body, External(ahead.change, ahead.speed, pose.reach));
            store_heading(model.body, Heading(pose.velocity, pose.kick));
        }
    }
    spent += 2u * share_of(job.collider_count);
    if !uniformly(anyone(outran) && cursor.attempts < ATTEMPTS) { return; }
    for (var body = invocation; body < job.body_count; body += INVOCATIONS) {
        let dirty = FIRST_SWEEP * u32(load_body_model(body).free);
        store_solver_body(body, SolverBody(load_external(body).change, dirty));
    }
    enter(BOUNDS);
}

// `forced` is the change of velocity from everything but contact, and `change` the whole.
fn widen_reach(own: Collider, start: Twist, forced: Twist, change: Twist, step: f32) -> Pose {
    var pose = own.pose;
    let deep = own.shape.thickness * DEEP_SHARE;
    let blow = change - forced;
    let struck = sum_of(abs(blow[LINEAR]) + abs(blow[ANGULAR]) * own.shape.radius) * step > deep;
    let twist = start + change;
    let way = (length(twist[LINEAR]) + length(visible_spin(own, twist[ANGULAR])) * own.shape.radius) * step;
    if struck && way > pose.reach + deep {
        pose.reach = way * REACH_STEPS;
        pose.kick = twist[LINEAR] - pose.velocity;
    }
    return pose;
}
