//! All that the kernels read besides particles and springs, as a numbered list of vectors for each
//! world. The host moves the fixed bodies, in f64, so that both solvers see the same ones.

use std::ops::Range;

use super::model::{Model, Obstacle, shape_of};
use super::riding::Rider;
use crate::engine::{Channel, Chunk, Plan};
use crate::scene::math::{self, UNIT_AXES, Vec3};
use crate::scene::{ParticleFriction, Scene, Shape, SpringEnd};

macro_rules! entries {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)+) => {
        $($(#[$doc])* pub const $name: usize = $value;)+
        /// For shaders, which know them by the same names.
        pub const ENTRIES: &[(&str, usize)] = &[$((stringify!($name), $name)),+];
    };
}

entries! {
    /// The substep, 1 / a particle's mass, and the drag.
    STEP = 0;
    /// `contact_epsilon`, `static_threshold`, and the slip speed up to which anchor friction keeps
    /// its static coefficient.
    MARGINS = 1;
    /// Like each load's force, it has a value at the substep's start, middle and end.
    GRAVITY = 2;
    TIMES = 3;
    FIRST_LOAD = GRAVITY + TIMES;

    /// Within a tether: its far point at the three times, each as a high and a low part.
    TETHER_POINT = 0;
    TETHER_VELOCITY = 2 * TIMES;
    TETHER_SIZE = TETHER_VELOCITY + 1;

    /// Within an obstacle: its centre at the substep's start, as a high and a low part.
    CENTRE = 0;
    /// Its three axes. A plane's normal is the last.
    AXES = 2;
    /// Over the substep, its point at r from the centre moves at VELOCITY + TURNING·r.
    VELOCITY = 5;
    TURNING = 6;
    BELT = 9;
    /// Half-extents, or the radius (twice) and the half-length.
    EXTENTS = 10;
    /// The static and kinetic coefficients, and the restitution.
    SURFACE = 11;
    OBSTACLE_SIZE = 12;
}

/// Where the entries of each load, tether and obstacle begin.
impl Model {
    pub fn load_entry(&self, index: usize) -> usize {
        FIRST_LOAD + TIMES * index
    }

    pub fn tether_entry(&self, index: usize) -> usize {
        self.load_entry(self.loads.len()) + TETHER_SIZE * index
    }

    pub fn obstacle_entry(&self, index: usize) -> usize {
        self.tether_entry(self.tethers.len()) + OBSTACLE_SIZE * index
    }

    pub fn entries(&self) -> usize {
        self.obstacle_entry(self.obstacles.len())
    }
}

/// What makes some entries change. Channels are indices into the plan's.
enum Variation {
    /// Gravity, or a load's force.
    Vector { channel: usize },
    /// A tether to a point that moves.
    Point { channel: usize },
    /// A tether to a fixed body that moves.
    Follower(Motion),
    /// An obstacle on such a body, with its shape in each world.
    Mover(Motion, Vec<Shape>),
}

/// The channels of a body's velocity, spin and belt, and a place on it as it is now in each world.
struct Motion {
    channels: [Option<usize>; 3],
    riders: Vec<Rider>,
}

impl Motion {
    /// Gives one world's rider as the substep begins, with the `driven` values, and moves it on.
    fn step(&mut self, world: usize, h: f64, driven: impl Fn(usize) -> Vec3) -> Rider {
        let rider = &mut self.riders[world];
        let values = [&mut rider.velocity, &mut rider.spin, &mut rider.belt];
        for (value, channel) in values.into_iter().zip(self.channels) {
            *value = channel.map_or(*value, &driven);
        }
        let now = *rider;
        rider.advance(h);
        now
    }
}

pub struct Inputs {
    /// The entries that change from one substep to the next.
    pub varying: Vec<usize>,
    /// The current values, world by world.
    values: Vec<Vec<Vec3>>,
    table: Vec<Vec3>,
    /// Each with its first entry.
    variations: Vec<(usize, Variation)>,
    channels: usize,
    substeps: usize,
    /// How many of the `TIMES` the integrator reads.
    times: usize,
}

impl Inputs {
    pub fn new(model: &Model, scenes: &[Scene], plan: &Plan) -> Self {
        let times = if model.stages.len() > 1 { TIMES } else { 1 };
        let variations = variations(model, scenes, plan);
        let varying = variations.iter().flat_map(|(first, variation)| {
            let offsets: Vec<usize> = match variation {
                Variation::Vector { .. } => (0..times).collect(),
                Variation::Point { .. } | Variation::Follower(_) => {
                    (0..2 * times).chain([TETHER_VELOCITY]).collect()
                }
                Variation::Mover(..) => (0..EXTENTS).collect(),
            };
            offsets.into_iter().map(move |offset| first + offset)
        });
        Self {
            varying: varying.collect(),
            values: scenes.iter().map(|scene| initial_values(model, scene)).collect(),
            table: Vec::new(),
            variations,
            channels: plan.channels.len(),
            substeps: model.substeps,
            times,
        }
    }

    pub fn of_world(&self, world: usize) -> &[Vec3] {
        &self.values[world]
    }

    /// The `Span::input_table` for these steps of the chunk, which follow the last ones tabulated.
    pub fn tabulate(&mut self, chunk: &Chunk<'_>, steps: Range<usize>) -> &[Vec3] {
        self.table.clear();
        if self.varying.is_empty() {
            return &[];
        }
        for substep in steps.start * self.substeps..steps.end * self.substeps {
            for world in 0..self.values.len() {
                self.refresh(chunk, substep, world);
            }
            for &entry in &self.varying {
                self.table.extend(self.values.iter().map(|values| values[entry]));
            }
        }
        &self.table
    }

    fn refresh(&mut self, chunk: &Chunk<'_>, substep: usize, world: usize) {
        let (worlds, times) = (self.values.len(), self.times);
        let knots = if times == 1 { 1 } else { 2 };
        let drive = |channel: usize, knot: usize| {
            let x = ((substep * knots + knot) * self.channels + channel) * 3;
            [x, x + 1, x + 2].map(|row| chunk.drives[row * worlds + world])
        };
        let values = &mut self.values[world];
        let h = values[STEP][0];
        for (first, variation) in &mut self.variations {
            match variation {
                Variation::Vector { channel } => {
                    (0..times).for_each(|time| values[*first + time] = drive(*channel, time));
                }
                &mut Variation::Point { channel } => {
                    let path = math::sub(drive(channel, knots), drive(channel, 0));
                    let point = |time| drive(channel, time);
                    set_tether(&mut values[*first..], times, point, math::scale(path, 1.0 / h));
                }
                Variation::Follower(motion) => {
                    let rider = motion.step(world, h, |channel| drive(channel, knots));
                    let (start, velocity) = (rider.place(), rider.mean_velocity(h));
                    let point =
                        |time| math::add(start, math::scale(velocity, h * time as f64 / 2.0));
                    set_tether(&mut values[*first..], times, point, velocity);
                }
                Variation::Mover(motion, shapes) => {
                    let rider = motion.step(world, h, |channel| drive(channel, knots));
                    set_motion(&mut values[*first..], &rider, shapes[world], h);
                }
            }
        }
    }
}

fn variations(model: &Model, scenes: &[Scene], plan: &Plan) -> Vec<(usize, Variation)> {
    let find = |channel| plan.channels.iter().position(|&known| known == channel);
    let vector = |first, channel| Some((first, Variation::Vector { channel: find(channel)? }));
    let mut variations = Vec::from_iter(vector(GRAVITY, Channel::Gravity));
    for (index, &load) in model.loads.iter().enumerate() {
        variations.extend(vector(model.load_entry(index), Channel::Force(load)));
    }

    let motion = |body: usize, rider: &dyn Fn(&Scene) -> Rider| {
        let channels =
            [Channel::Velocity(body), Channel::Spin(body), Channel::SurfaceVelocity(body)]
                .map(find);
        let riders: Vec<_> = scenes.iter().map(rider).collect();
        let moves = riders.iter().any(|own| [own.velocity, own.spin] != [[0.0; 3]; 2]);
        (moves || channels != [None; 3]).then_some(Motion { channels, riders })
    };
    for (index, &Obstacle { body, part, .. }) in model.obstacles.iter().enumerate() {
        if let Some(motion) = motion(body, &|scene| Rider::of_part(&scene.bodies[body], part)) {
            let shapes = scenes.iter().map(|scene| shape_of(&scene.bodies[body], part)).collect();
            variations.push((model.obstacle_entry(index), Variation::Mover(motion, shapes)));
        }
    }
    for (index, &spring) in model.tethers.iter().enumerate() {
        let variation = match scenes[0].springs[spring].to {
            SpringEnd::Point(_) => {
                find(Channel::SpringPoint(spring)).map(|channel| Variation::Point { channel })
            }
            SpringEnd::Body(far) => {
                let end =
                    |scene: &Scene| Rider::at(&scene.bodies[far], scene.springs[spring].points[1]);
                motion(far, &end).map(Variation::Follower)
            }
        };
        variations.extend(variation.map(|variation| (model.tether_entry(index), variation)));
    }
    variations
}

fn initial_values(model: &Model, scene: &Scene) -> Vec<Vec3> {
    let (soft, settings) = (&scene.softs[model.soft], &scene.settings);
    let h = scene.dt / model.substeps as f64;
    let mut values = vec![[0.0; 3]; model.entries()];
    values[STEP] = [h, 1.0 / soft.particle_mass(), soft.drag];
    // A body's feet slip a little whenever the load shifts among them. Were that to cost them their
    // static friction, one after another would give way, long before the body's own limit.
    let shifts_load =
        settings.particle_friction == ParticleFriction::Anchor && !soft.links.is_empty();
    let settling_speed = if shifts_load { settings.static_threshold } else { 0.0 };
    values[MARGINS] = [settings.contact_epsilon, settings.static_threshold, settling_speed];
    values[GRAVITY..][..TIMES].fill(scene.gravity);
    for (index, &load) in model.loads.iter().enumerate() {
        values[model.load_entry(index)..][..TIMES].fill(scene.loads[load].force);
    }
    for (index, &spring) in model.tethers.iter().enumerate() {
        let (point, velocity) = match scene.springs[spring].to {
            SpringEnd::Body(body) => {
                let rider = Rider::at(&scene.bodies[body], scene.springs[spring].points[1]);
                (rider.place(), rider.mean_velocity(h))
            }
            SpringEnd::Point(point) => (point, [0.0; 3]),
        };
        set_tether(&mut values[model.tether_entry(index)..], TIMES, |_| point, velocity);
    }
    for (index, obstacle) in model.obstacles.iter().enumerate() {
        let (entries, body) =
            (&mut values[model.obstacle_entry(index)..], &scene.bodies[obstacle.body]);
        let shape = shape_of(body, obstacle.part);
        set_motion(entries, &Rider::of_part(body, obstacle.part), shape, h);
        entries[EXTENTS] = match shape {
            Shape::Plane { .. } => [0.0; 3],
            Shape::Sphere { radius } => [radius, radius, 0.0],
            Shape::Capsule { radius, half_length } | Shape::Cylinder { radius, half_length } => {
                [radius, radius, half_length]
            }
            Shape::Box { half_extents } => half_extents,
        };
        let own = obstacle.part.map_or(&body.surface, |part| &body.parts[part].surface);
        let surface = scene.surface_against_part(model.soft, (obstacle.body, own));
        entries[SURFACE] = match settings.particle_friction {
            ParticleFriction::Off => [0.0, 0.0, surface.restitution],
            _ => [surface.friction, surface.kinetic_friction, surface.restitution],
        };
    }
    values
}

fn set_tether(entries: &mut [Vec3], times: usize, point: impl Fn(usize) -> Vec3, velocity: Vec3) {
    for time in 0..times {
        entries[TETHER_POINT + 2 * time..][..2].copy_from_slice(&split(point(time)));
    }
    entries[TETHER_VELOCITY] = velocity;
}

/// Sets an obstacle's pose and motion for one substep.
fn set_motion(entries: &mut [Vec3], rider: &Rider, shape: Shape, h: f64) {
    entries[CENTRE..][..2].copy_from_slice(&split(rider.place()));
    let mut axes = UNIT_AXES;
    if let Shape::Plane { normal } = shape {
        axes = [[0.0; 3], [0.0; 3], normal];
    }
    entries[AXES..][..3].copy_from_slice(&axes.map(|axis| rider.direction(axis)));
    entries[TURNING..][..3].copy_from_slice(&UNIT_AXES.map(|axis| rider.chord(axis, h)));
    entries[VELOCITY] = rider.mean_velocity(h);
    entries[BELT] = rider.belt;
}

/// A part that f32 holds exactly, and the rest.
pub fn split(point: Vec3) -> [Vec3; 2] {
    let high = point.map(|x| f64::from(x as f32));
    [high, math::sub(point, high)]
}
