// Writes states out, with poses drifted back to the time of the velocities. A compensated sum goes
// as its high parts and then its low parts.

// The kinds of probe, as exchange.rs numbers them.
const POSITION = 0u;
const ORIENTATION = 1u;
const VELOCITY = 2u;
const SPIN = 3u;
const NORMAL_FORCE = 4u;
const FRICTION_FORCE = 5u;
const RESIDUAL = 6u;
const JOINT_POSITION = 7u;
const JOINT_FRICTION = 8u;
const JOINT_FORCE = 9u;

// The place of the next number among this world's samples.
var<private> written: u32;

fn put(value: f32) {
    samples[written * job.worlds + world] = value;
    written += 1u;
}

fn put3(v: vec3f) {
    put(v.x);
    put(v.y);
    put(v.z);
}

fn record_if_due() {
    let index = cursor.sampled - job.first_sample;
    if index >= job.sample_count
        || schedule[3u * job.probe_count + index] != progress.steps - job.first_step {
        return;
    }
    for (var probe = invocation; probe < job.probe_count; probe += INVOCATIONS) {
        written = index * job.sample_size + schedule[3u * probe + 2u];
        record(schedule[3u * probe], schedule[3u * probe + 1u]);
    }
    spent += 4u * share_of(job.probe_count);
    cursor.sampled += 1u;
}

fn record_joint(kind: u32, joint: u32) {
    if kind == JOINT_POSITION { put(load_joint_position(joint)); }
    if kind == JOINT_FRICTION { put(load_joint_impulses(joint).friction); }
    if kind == JOINT_FORCE { put3(load_joint_impulses(joint).force); }
}

// In a joint's probe, `body` is the joint's index in the scene.
fn record(kind: u32, body: u32) {
    if JOINTS && kind > RESIDUAL { record_joint(kind, load_joint_place(body)); }
    if kind == RESIDUAL { put(load_audit(0u).residual); }
    if kind >= RESIDUAL { return; }
    let back = select(0.0, -lead() * parameters.step, progress.steps > 0u);
    let velocity = load_velocity(body);
    var vector = velocity.linear;
    // The high and the low part of a quaternion's w, which goes before its vector.
    var scalar: vec2f;
    if kind == POSITION {
        vector = accumulate(load_position(body), velocity.linear.high * back);
    } else if kind == ORIENTATION || kind == SPIN {
        let rotor =
            drift(Rotor(load_orientation(body), velocity.angular, load_inertia(body).coupling), back);
        let q = rotor.orientation;
        vector = rotor.spin;
        if kind == ORIENTATION { vector = Compensated(q.high.xyz, q.low.xyz); }
        scalar = vec2f(q.high.w, q.low.w);
    } else if kind != VELOCITY {
        let impulses = load_recorded_impulses(body);
        vector.high = select(impulses.friction, impulses.normal, kind == NORMAL_FORCE);
    }
    if kind == ORIENTATION { put(scalar.x); }
    put3(vector.high);
    if kind == ORIENTATION { put(scalar.y); }
    if kind <= SPIN { put3(vector.low); }
}
