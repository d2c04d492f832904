// A mechanism's part in the direct solve. The Rust `solve_folded` is the task ROOT_SOLVE of phases.wgsl.

// The Rust `feasible_step`.
fn feasible_joint_step() -> f32 {
    var share = 1.0;
    for (var block = outline.blocks.x; block < outline.blocks.y; block++) {
        let own = load_block_model(block);
        let impulse = load_row_impulse(block);
        let asked = impulse + load_steps(block);
        var before = vec2f();
        var after = vec2f();
        if has_axis_law(own) && load_axis(own.joint).mode.held {
            let axis = load_axis(own.joint);
            before = axis_margins(axis, row_of(impulse, own.equalities));
            after = axis_margins(axis, row_of(asked, own.equalities));
        } else if has_ball_law(own) && load_ball(own.joint).mode.held {
            let ball = load_ball(own.joint);
            before.x = ball_margin(ball, impulse[1]);
            after.x = ball_margin(ball, asked[1]);
        }
        before = max(before, vec2f());
        let reach = select(vec2f(1.0), before / max(before - after, vec2f(TINY)), after < vec2f());
        share = min(share, min(reach.x, reach.y));
    }
    spent += count_in(outline.blocks);
    return share;
}
