// One stage of the integrator for one particle. The twin of cpu/particles/step.rs.

fn stage(index: u32, first_of_step: bool, parity: u32) {
    let tableau = job.tableau[index];
    let last = index + 1u == job.stages;
    let kick = accelerate(u32(tableau.x), parity);
    var velocity = collide(kick, last);
    if contact_count > 0u {
        velocity = solve(velocity);
    }
    if job.force_slots > 0u {
        store_forces(tableau.y, first_of_step);
    }
    integrate(kick, velocity, tableau.y, tableau.z, last);
}

fn add_forces(force_slot: u32, normal: vec3f, friction: vec3f) {
    let at = (FORCES + 2u * force_slot) * job.slots + slot;
    state[at] += vec4f(normal, 0.0);
    state[at + job.slots] += vec4f(friction, 0.0);
}

fn store_forces(weight: f32, first_of_step: bool) {
    for (var i = 0u; i < 2u * job.force_slots && first_of_step; i++) {
        state[(FORCES + i) * job.slots + slot] = vec4f();
    }
    let scale = weight / f32(job.substeps) / (h * inverse_mass);
    for (var i = 0u; i < contact_count; i++) {
        let normal = contacts[i].normal * (contacts[i].push * scale);
        let friction = contacts[i].friction * scale;
        add_forces(0u, normal, friction);
        if contacts[i].force_slot != NONE {
            add_forces(contacts[i].force_slot, normal, friction);
        }
    }
}

fn integrate(kick: vec3f, velocity: vec3f, weight: f32, reach: f32, last: bool) {
    var pushed = false;
    var anchored = false;
    for (var i = 0u; i < contact_count; i++) {
        pushed |= contacts[i].push > 0.0;
        anchored |= contacts[i].holds;
    }
    let own_change = select(kick, opaque(velocity - now.velocity), pushed);
    change += own_change * weight;
    travel += trial.velocity * weight;
    if !last {
        trial.position.low = now.position.low + trial.velocity * (h * reach);
        trial.velocity = now.velocity + own_change * reach;
        return;
    }

    now.velocity = select(now.velocity + opaque(change), velocity, anchored);
    var mean_velocity = select(select(travel, velocity, anchored), now.velocity, job.symplectic != 0u);
    if contact_count > 0u {
        mean_velocity = confine(mean_velocity);
    }
    now.position = accumulate(now.position, mean_velocity * h);
    if !is_finite(now.velocity) || dot(now.velocity, now.velocity) >= RUNAWAY_SPEED * RUNAWAY_SPEED {
        status_bits |= BLOWN_UP;
    }
    trial = now;
    change = vec3f();
    travel = vec3f();
}

@compute @workgroup_size(WORKGROUP)
fn advance(@builtin(global_invocation_id) id: vec3u) {
    slot = id.x;
    let in_tile = slot % job.tile_slots / job.particles;
    world = slot / job.tile_slots * job.tile_worlds + in_tile;
    particle = slot % job.tile_slots % job.particles;
    // Spare invocations stay, since all must reach the barrier.
    let live = in_tile < job.tile_worlds && world < job.worlds;
    if live {
        load_particle();
        record(job.opening_sample);
    }

    var finished = 0u;
    let ticks_per_step = job.stages * job.substeps;
    for (var done = 0u; done < job.ticks; done++) {
        let tick = job.first_tick + done;
        let parity = (job.parity + done) % 2u;
        if live {
            substep = tick / job.stages;
            stage(tick % job.stages, tick % ticks_per_step == 0u, parity);
            store_motion(TRIAL + 3u * (1u - parity), trial);
            if (tick + 1u) % ticks_per_step == 0u {
                record(schedule[job.particles + (tick + 1u) / ticks_per_step]);
            }
        }
        storageBarrier();
        finished++;
    }

    // A driver that has cut an inner loop of the last tick cuts this one too.
    for (var round = 0u; round < job.closing_rounds; round++) {
        finished++;
    }
    if live {
        store_particle();
        atomicAdd(&status[2u * world], finished);
        if status_bits != 0u {
            atomicOr(&status[2u * world + 1u], status_bits);
        }
    }
}
