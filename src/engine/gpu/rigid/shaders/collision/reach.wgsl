// The check that no body has outrun its reach.

// If the solve has sent a body beyond its reach, undoes it and goes back to the broad phase.
fn look_further() {
    cursor.attempts++;
    if job.collider_count <= 2u && !JOINTS { return; }
    var outran = false;
    // By body, as all of its colliders widen the same reach.
    for (var body = invocation; body < job.body_count; body += INVOCATIONS) {
        let model = load_body_model(body);
        if !model.free { continue; }
        let ahead = load_external(body);
        let start = twist_of(load_velocity(body));
        var pose = load_body_pose(body);
        for (var index = model.colliders.x; index < model.colliders.y; index++) {
            let own = Collider(load_shape(index), pose);
            let kind = vec2(load_collider_model(index).is_part, JOINTS && load_jointed(body));
            pose = widen_reach(own, kind, load_inertia(body).radius, start, ahead.change, load_change(body));
            spent += 2u;
        }
        if pose.reach > ahead.reach {
            outran = true;
            store_external(body, External(ahead.change, ahead.speed, pose.reach));
            store_heading(body, Heading(pose.velocity, pose.kick));
        }
    }
    spent += 2u * share_of(job.body_count);
    if !uniformly(anyone(outran) && cursor.attempts < ATTEMPTS) { return; }
    for (var body = invocation; body < job.body_count; body += INVOCATIONS) {
        let dirty = FIRST_SWEEP * u32(load_body_model(body).free);
        store_solver_body(body, SolverBody(load_external(body).change, dirty));
    }
    enter(BOUNDS);
}

// `own` has its body's pose, and `radius` is the body's too. `kind` says whether it is a part, and jointed.
// `forced` is the change of velocity from everything but contact, and `change` the whole.
fn widen_reach(own: Collider, kind: vec2<bool>, radius: f32, start: Twist, forced: Twist, change: Twist) -> Pose {
    let step = parameters.step;
    var pose = own.pose;
    let deep = own.shape.thickness * select(DEEP_SHARE, SKIN_SHARE, kind.y);
    let blow = change - forced;
    let struck = sum_of(abs(blow[LINEAR]) + abs(blow[ANGULAR]) * radius) * step > deep;
    let twist = start + change;
    let spin = select(visible_spin(own, twist[ANGULAR]), twist[ANGULAR], kind.x);
    let way = (length(twist[LINEAR]) + length(spin) * radius) * step;
    if struck && way > pose.reach + deep {
        pose.reach = way * REACH_STEPS;
        pose.kick = twist[LINEAR] - pose.velocity;
    }
    return pose;
}
