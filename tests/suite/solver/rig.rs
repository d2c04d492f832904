//! Scenes, seeded random numbers and a way to run them.

use std::array::from_fn;
use std::f64::consts::TAU;

use stiction::engine::{
    Chunk, CpuEngine, Engine, Faults, GpuEngine, Plan, Probe, Samples, WorldStatus,
};
use stiction::scene::{Body, Object, Quat, Scene, Shape, Surface, Vec3};

pub const G: f64 = 9.81;
pub const DT: f64 = 1.0 / 240.0;

/// The `gpu` engine, or `None` after saying that it was skipped. CI must have one.
pub fn gpu() -> Option<GpuEngine> {
    match GpuEngine::new().info() {
        Ok(_) => Some(GpuEngine::new()),
        Err(why) => {
            crate::skip::skipped_outside_ci(format!("on gpu: {why}"));
            None
        }
    }
}

pub fn engines() -> Vec<Box<dyn Engine>> {
    let mut engines: Vec<Box<dyn Engine>> =
        vec![Box::new(CpuEngine::f64()), Box::new(CpuEngine::f32())];
    engines.extend(gpu().map(|gpu| Box::new(gpu) as Box<dyn Engine>));
    engines
}

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        low + (high - low) * ((z ^ (z >> 31)) >> 11) as f64 / (1u64 << 53) as f64
    }
    pub fn angle(&mut self) -> f64 {
        self.between(0.0, TAU)
    }
    pub fn vector(&mut self, size: f64) -> Vec3 {
        from_fn(|_| self.between(-size, size))
    }
    pub fn orientation(&mut self) -> Quat {
        turn(self.vector(3.0))
    }
    /// Half-extents of a box that slides without tipping up to this coefficient.
    pub fn slab(&mut self, mu: f64) -> Vec3 {
        let height = self.between(0.01, 0.3);
        let least = height * (2.0 * mu).max(0.5);
        [least * self.between(1.0, 3.0), least * self.between(1.0, 3.0), height]
    }
}

pub fn add(a: Vec3, b: Vec3) -> Vec3 {
    from_fn(|i| a[i] + b[i])
}
pub fn sub(a: Vec3, b: Vec3) -> Vec3 {
    from_fn(|i| a[i] - b[i])
}
pub fn scale(a: Vec3, s: f64) -> Vec3 {
    a.map(|x| x * s)
}
pub fn dot(a: Vec3, b: Vec3) -> f64 {
    (0..3).map(|i| a[i] * b[i]).sum()
}
pub fn cross(a: Vec3, b: Vec3) -> Vec3 {
    from_fn(|i| a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3])
}
pub fn length(a: Vec3) -> f64 {
    dot(a, a).sqrt()
}
pub fn level(angle: f64, size: f64) -> Vec3 {
    [size * libm::cos(angle), size * libm::sin(angle), 0.0]
}
/// The quaternion of a rotation vector.
pub fn turn(r: Vec3) -> Quat {
    let angle = length(r).max(1e-300);
    let [x, y, z] = scale(r, libm::sin(angle / 2.0) / angle);
    [libm::cos(angle / 2.0), x, y, z]
}
pub fn compose([a, u @ ..]: Quat, [b, v @ ..]: Quat) -> Quat {
    let [x, y, z] = add(add(scale(v, a), scale(u, b)), cross(u, v));
    [a * b - dot(u, v), x, y, z]
}
pub fn inverse([w, x, y, z]: Quat) -> Quat {
    [w, -x, -y, -z]
}
pub fn rotate(q: Quat, [x, y, z]: Vec3) -> Vec3 {
    let [_, v @ ..] = compose(compose(q, [0.0, x, y, z]), inverse(q));
    v
}

pub fn body(shape: Shape, position: Vec3) -> Body {
    let mut body = Body::new("body", shape);
    body.position = position;
    body
}
pub fn block(half_extents: Vec3, position: Vec3) -> Body {
    body(Shape::Box { half_extents }, position)
}
pub fn ball(radius: f64, position: Vec3) -> Body {
    body(Shape::Sphere { radius }, position)
}
pub fn ground() -> Body {
    body(Shape::Plane { normal: [0.0, 0.0, 1.0] }, [0.0; 3])
}
pub fn fixed(mut body: Body) -> Body {
    body.fixed = true;
    body
}
/// A fixed box whose top is at z = 0.
pub fn table(half: f64) -> Body {
    fixed(block([half, half, 0.5], [0.0, 0.0, -0.5]))
}
pub fn turned(mut body: Body, rotation: Vec3) -> Body {
    body.orientation = compose(turn(rotation), body.orientation);
    body
}

pub fn scene(mu: f64, bodies: impl IntoIterator<Item = Body>) -> Scene {
    let mut scene = Scene::default();
    scene.bodies.extend(bodies);
    surfaces(&mut scene, |surface| *surface = Surface::with_friction(mu));
    scene
}

pub fn surfaces(scene: &mut Scene, change: impl Fn(&mut Surface)) {
    scene.bodies.iter_mut().for_each(|body| change(&mut body.surface));
}

/// Tilts everything by `slope`, so that it falls away toward `heading`.
pub fn tilt(scene: &mut Scene, slope: f64, heading: f64) {
    let q = turn(scale(cross([0.0, 0.0, 1.0], level(heading, 1.0)), slope));
    for body in &mut scene.bodies {
        body.position = rotate(q, body.position);
        body.velocity = rotate(q, body.velocity);
        body.spin = rotate(q, body.spin);
        body.orientation = compose(q, body.orientation);
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct State {
    pub position: Vec3,
    pub orientation: Quat,
    pub velocity: Vec3,
    pub spin: Vec3,
    pub normal_force: Vec3,
    pub friction_force: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JointState {
    pub q: f64,
    pub friction: f64,
    pub force: Vec3,
}

/// One world's samples, the first at the start.
#[derive(Debug)]
pub struct History {
    pub label: String,
    pub scene: Scene,
    pub samples: Vec<Vec<State>>,
    pub joints: Vec<Vec<JointState>>,
    pub status: WorldStatus,
    pub faults: Faults,
}

impl History {
    pub fn end(&self, body: usize) -> State {
        self.samples[self.samples.len() - 1][body]
    }
    pub fn moved(&self, body: usize) -> Vec3 {
        sub(self.end(body).position, self.samples[0][body].position)
    }
    pub fn turned(&self, body: usize) -> f64 {
        let [w, v @ ..] =
            compose(self.end(body).orientation, inverse(self.samples[0][body].orientation));
        2.0 * length(v).atan2(w.abs())
    }
    pub fn momentum(&self, sample: usize, body: usize) -> Vec3 {
        let State { orientation, spin, .. } = self.samples[sample][body];
        let local = rotate(inverse(orientation), spin);
        let Body { inertia: [xx, yy, zz], products: [xy, xz, yz], .. } = self.scene.bodies[body];
        rotate(orientation, [[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]].map(|row| dot(row, local)))
    }
    pub fn energy(&self, sample: usize) -> f64 {
        let gravity = self.scene.gravity;
        let of = |(index, body): (usize, &Body)| {
            let State { position, velocity, spin, .. } = self.samples[sample][index];
            body.mass * (dot(velocity, velocity) / 2.0 - dot(gravity, position))
                + dot(spin, self.momentum(sample, index)) / 2.0
        };
        self.scene.bodies.iter().enumerate().filter(|(_, body)| !body.fixed).map(of).sum()
    }
    #[track_caller]
    pub fn near(&self, what: &str, value: f64, expected: f64, tolerance: f64) {
        let error = (value - expected).abs();
        assert!(
            error <= tolerance,
            "{}: {what} is {value:e}, not {expected:e} ± {tolerance:e}",
            self.label
        );
    }
    #[track_caller]
    pub fn below(&self, what: &str, value: f64, bound: f64) {
        assert!(value <= bound, "{}: {what} is {value:e}, above {bound:e}", self.label);
    }
}

/// Runs one batch for `steps`, with a sample every `stride`, whatever becomes of its worlds.
pub fn attempt(engine: &dyn Engine, scenes: &[Scene], steps: usize, stride: usize) -> Vec<History> {
    let bodies = scenes[0].bodies.len();
    let mut plan = Plan::default();
    for index in 0..bodies {
        let object = Object::Body(index);
        plan.probes.extend([
            Probe::Position(index),
            Probe::Orientation(index),
            Probe::Velocity(index),
        ]);
        plan.probes.extend([
            Probe::Spin(index),
            Probe::NormalForce(object),
            Probe::FrictionForce(object),
        ]);
    }
    for index in 0..scenes[0].joints.len() {
        plan.probes.extend(
            [Probe::JointPosition, Probe::JointFriction, Probe::JointForce]
                .map(|probe| probe(index)),
        );
    }
    let times: Vec<_> = (0..=steps).step_by(stride).collect();
    let mut simulation = engine.start(scenes, &plan).unwrap();
    let mut samples = Samples::default();
    simulation.advance(&Chunk::new(steps, &plan.probes, &times), &mut samples).unwrap();
    let state = |world, sample, body: usize| {
        let value = |component: usize| samples.get(19 * body + component, sample, world);
        let vector = |first: usize| from_fn(|axis| value(first + axis));
        State {
            position: vector(0),
            orientation: from_fn(|part| value(3 + part)),
            velocity: vector(7),
            spin: vector(10),
            normal_force: vector(13),
            friction_force: vector(16),
        }
    };
    let joint_state = |world, sample, joint: usize| {
        let [q, friction, force @ ..]: [f64; 5] =
            from_fn(|part| samples.get(19 * bodies + 5 * joint + part, sample, world));
        JointState { q, friction, force }
    };
    let faults = simulation.faults().unwrap();
    (simulation.status().unwrap().into_iter().enumerate())
        .map(|(world, status)| History {
            label: format!("{}, world {world}", engine.name()),
            scene: scenes[world].clone(),
            samples: (0..times.len())
                .map(|at| (0..bodies).map(|body| state(world, at, body)).collect())
                .collect(),
            joints: (0..times.len())
                .map(|at| {
                    (0..scenes[0].joints.len()).map(|joint| joint_state(world, at, joint)).collect()
                })
                .collect(),
            status,
            faults: faults[world],
        })
        .collect()
}

pub fn run(engine: &dyn Engine, scenes: &[Scene], steps: usize, stride: usize) -> Vec<History> {
    let histories = attempt(engine, scenes, steps, stride);
    for history in &histories {
        assert_eq!(history.status, WorldStatus::Ok, "{}", history.label);
    }
    histories
}

/// Runs `count` seeded scenes on every engine.
pub fn sweep(
    seed: u64,
    count: usize,
    steps: usize,
    stride: usize,
    mut make: impl FnMut(&mut Random) -> Scene,
) -> Vec<History> {
    let mut random = Random(seed);
    let scenes: Vec<_> = (0..count).map(|_| make(&mut random)).collect();
    engines().iter().flat_map(|engine| run(engine.as_ref(), &scenes, steps, stride)).collect()
}

/// A box of random size, mass and yaw that rests on `floor`.
pub fn resting_box(random: &mut Random, mu: f64, floor: Body) -> Scene {
    let size = random.slab(mu);
    let mut crate_ = turned(block(size, [0.0, 0.0, size[2]]), [0.0, 0.0, random.angle()]);
    crate_.set_mass(10f64.powf(random.between(-2.0, 3.0)));
    scene(mu, [floor, crate_])
}

/// One of each shape, in turn.
pub fn shape(kind: usize, random: &mut Random) -> Shape {
    let mut size = || random.between(0.05, 0.1);
    match kind % 4 {
        0 => Shape::Box { half_extents: [size(), size(), size()] },
        1 => Shape::Sphere { radius: size() },
        2 => Shape::Capsule { radius: size() * 0.7, half_length: size() },
        _ => Shape::Cylinder { radius: size(), half_length: size() },
    }
}
