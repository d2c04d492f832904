// Gives a mechanism back the energy that its projections have taken.

fn plan_repayment() {
    var momentum = vec3f();
    var whole = 0.0;
    for (var member = outline.members.x; outline.floats && member < outline.free_end; member++) {
        let mass = 1.0 / load_inertia(body_of(member)).inverse_mass;
        momentum += load_velocity(body_of(member)).linear.high * mass;
        whole += mass;
    }
    let drift = momentum / max(whole, TINY);
    var twice = 0.0;
    for (var member = outline.members.x; member < outline.free_end; member++) {
        let body = body_of(member);
        let inverse = load_inverse_mass(body);
        let twist = twist_of(load_velocity(body));
        let linear = where_free(twist[LINEAR] - drift, inverse.linear);
        let motion = Twist(linear, where_free(twist[ANGULAR], diagonal_of(inverse.angular)));
        let speed = mean_speed(load_inertia(body), load_axes(body), motion);
        twice += speed * speed / load_inertia(body).inverse_mass;
        store_repayment(member, motion);
    }
    let most = min(mechanism.turn, DEEP_SHARE);
    let share = max(min(mechanism.debt / max(twice, TINY), most), -most);
    for (var member = outline.members.x; member < outline.free_end; member++) {
        store_repayment(member, load_repayment(member) * share);
    }
    spent += 3u * count_in(outline.members);
}

fn work_of_correction() -> f32 {
    multiply(FORCED_CHANGES);
    var work = 0.0;
    for (var block = outline.blocks.x; block < outline.blocks.y; block++) {
        work += dot6(load_row_kept(block) - load_row_impulse(block), load_products(block));
    }
    spent += count_in(outline.blocks);
    return work;
}

fn count_repayment() {
    for (var member = outline.members.x; member < outline.free_end; member++) {
        let body = body_of(member);
        let repayment = load_repayment(member);
        let inertia = load_inertia(body);
        let axes = load_axes(body);
        let mean = twist_of(load_velocity(body)) + load_change(body) * 0.5;
        let turning = dot((repayment[ANGULAR] * axes) * inertia.moments, mean[ANGULAR] * axes);
        mechanism.debt -= dot(repayment[LINEAR], mean[LINEAR]) / inertia.inverse_mass + turning;
    }
    spent += count_in(outline.members);
}
