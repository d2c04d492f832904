// A world's time-dependent inputs, which the host tabulates at the knots between substeps.

fn current_knot() -> u32 {
    return (progress.steps - job.first_step) * job.substeps + cursor.substep;
}

fn drive(knot: u32, channel: u32) -> Compensated {
    let high = (knot * job.channels + channel) * 2u * job.worlds + world;
    return Compensated(drives[high].xyz, drives[high + job.worlds].xyz);
}

fn drive_or(knot: u32, channel: u32, constant: vec3f) -> vec3f {
    if channel == NONE { return constant; }
    return drive(knot, channel).high;
}

fn current_gravity() -> vec3f {
    return load_gravity(0u);
}
