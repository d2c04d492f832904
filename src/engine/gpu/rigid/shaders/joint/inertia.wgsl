// Gives a jointed body more rotational inertia where it has too little for the step or the precision.
// The host has measured the members.

// The Rust `stiffen`. The inverse masses follow as the forces are applied.
fn stiffen_members() {
    for (var member = outline.members.x; member < outline.free_end; member++) {
        let own = load_member_model(member);
        var stiffness = vec3f();
        for (var at = own.joints.x; at < own.joints.y; at++) { stiffness += stiffness_from(load_link(at)); }
        stiffness = max(load_member_stiffness(member) * STIFFNESS_DECAY, stiffness);
        store_member_stiffness(member, stiffness);
        spent += 2u + count_in(own.joints);

        let scales = load_member_scales(member);
        let moments = max(scales.least_inertia, stiffness - scales.levered);
        var inertia = load_inertia(own.body);
        if all(moments == inertia.moments) { continue; }
        let spin = load_velocity(own.body).angular.high * load_axes(own.body);
        mechanism.debt -= dot(moments - inertia.moments, spin * spin) * 0.5;
        inertia.moments = moments;
        inertia.inverse_moments = 1.0 / moments;
        if turns_freely(load_body_model(own.body)) { inertia.coupling = (moments.yzx - moments.zxy) / moments; }
        store_inertia(own.body, inertia);
    }
}

// What one joint adds, about the axes of the body at this end.
fn stiffness_from(link: u32) -> vec3f {
    let joint = link / 2u;
    let own = load_joint_model(joint);
    let force = length(linear_rows(own.kind, load_row_kept(own.block))) * parameters.step;
    var cone = 0.0;
    if own.kind == BALL_JOINT && own.axis_block != NONE {
        let torque = abs(load_row_kept(own.axis_block)[0].x) * parameters.step;
        cone = torque / max(load_joint_position(joint), SINGULAR_SHARE);
    }
    let mounts = load_joint_mounts(joint);
    let arm = select(mounts.parent_point.high, mounts.child_point, link % 2u == 1u);
    let travel = select(0.0, abs(load_joint_position(joint)), own.kind == SLIDE_JOINT && link % 2u == 0u);
    let squares = arm * arm;
    return sqrt(squares.yxx + squares.zzy) * force + (travel * force + cone);
}
