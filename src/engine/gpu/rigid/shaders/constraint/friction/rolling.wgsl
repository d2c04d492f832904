// Rolling and spin friction.

fn solve_rolling(contact: ptr<function, Contact>, residual: Rows, step: Rows) -> Rows {
    let own = (*contact).constraint;
    let law = (*contact).law;
    let k = own.block;
    let old = law.resistance;
    let load = own.impulse[NORMAL].x;
    let spin = residual + own.targets + answer_to(k, step);
    let inverse_mass = mat3x3f(vec3f(k.normal[1].yz, 0.0), vec3f(k.normal[2].yz, 0.0), vec3f());
    let free = vec3f(spin[NORMAL].yz, 0.0) - inverse_mass * old;
    let most = law.material.rolling_friction * load;
    let rolling = Friction(inverse_mass, free, most, vec3f(), Pyramid());
    let torque = solve_friction(rolling, old).force;

    let twisting = k.friction[2].z;
    let at_one_point = !law.bearing.on_face && !law.bearing.on_edge && twisting > 0.0;
    let limit = select(0.0, law.material.spin_friction * load, at_one_point);
    let twist = clamp(old.z - spin[FRICTION].z / max(twisting, TINY), -limit, limit);
    (*contact).law.resistance = vec3f(torque.xy, twist);
    return rolling_rows(vec3f(torque.xy, twist) - old);
}

fn rolling_rows(torques: vec3f) -> Rows {
    return Rows(0.0, torques.x, torques.y, 0.0, 0.0, torques.z);
}
