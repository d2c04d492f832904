//! Draws a scene: a few bodies, thrown into a closed room.
//!
//! Lengths go with the scene's size L, the radius of its largest body, times with τ = √(L/g), and
//! speeds with √(g·L). Scenes come in families, which share their kinds of shapes and their number
//! of steps in τ, so that an engine can run a family as one batch.

use std::f64::consts::PI;
use std::ops::Range;

use super::assemble::Assembly;
use crate::random::Draws;
use crate::scene::math::{self, Vec3};
use crate::scene::{Body, Scene, Shape, Surface};

/// The scenes in a family: enough to fill the widest SIMD register.
pub const FAMILY: u64 = 16;
/// The range of L, m. Bodies are down to [`SMALLEST`] of it, so they are 1 mm to 10 m long.
const SIZES: [f64; 2] = [1.25e-3, 5.0];
const SMALLEST: f64 = 0.4;
/// The range of steps in a second.
const RATES: [f64; 2] = [30.0, 1000.0];
const MASS_RATIO: f64 = 1e4;
/// A run lasts this many τ, in which a scene that loses energy comes to rest.
pub const LIFETIME: usize = 100;
/// It is cut short after this many steps.
const MOST_STEPS: usize = 5000;
/// The room's six sides come first among the bodies. Each has a name and an inward axis.
const SIDES: [(&str, usize, f64); 6] = [
    ("floor", 2, 1.0),
    ("roof", 2, -1.0),
    ("west", 0, 1.0),
    ("east", 0, -1.0),
    ("south", 1, 1.0),
    ("north", 1, -1.0),
];

/// One random scene.
#[derive(Clone, Debug)]
pub struct Trial {
    pub seed: u64,
    pub number: u64,
    pub scene: Scene,
    pub steps: usize,
    /// The steps in τ.
    pub fineness: usize,
    /// L, m.
    pub size: f64,
    /// The room's least and greatest corner. Its floor is at z = 0, or a terrain a little below.
    pub room: [Vec3; 2],
    /// The rotation vector of each free body, from which a study gets the same quaternion.
    pub rotations: Vec<Vec3>,
    /// Set by [`Trial::with_mechanisms`].
    pub assembly: Option<Assembly>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Box,
    Plate,
    Bar,
    Rod,
    Cylinder,
    Coin,
    Capsule,
    Sphere,
}

struct Family {
    kinds: Vec<Kind>,
    walls_are_boxes: bool,
    fineness: usize,
}

impl Family {
    fn draw(draws: &mut Draws) -> Self {
        use Kind::{Bar, Box, Capsule, Coin, Cylinder, Plate, Rod, Sphere};
        let kinds: &[Kind] = match draws.chance(0.2) {
            true => &[Box, Box, Plate, Bar],
            false => &[Box, Box, Plate, Bar, Rod, Cylinder, Coin, Capsule, Sphere],
        };
        let count = draws.pick(&[1, 2, 3, 3, 4, 4, 5, 5, 6, 7, 8]);
        // Most runs are short enough to see their end. The finest is 10 m at the shortest step.
        let whole = (MOST_STEPS / LIFETIME) as f64;
        let (least, most) = if draws.chance(0.85) { (8.0, whole) } else { (whole, 700.0) };
        Self {
            fineness: draws.log_uniform(least, most).round() as usize,
            kinds: (0..count).map(|_| draws.pick(kinds)).collect(),
            walls_are_boxes: draws.chance(0.5),
        }
    }
}

impl Trial {
    /// The scene with this seed and number, which is the same on every machine.
    pub fn draw(seed: u64, number: u64) -> Self {
        let family = Family::draw(&mut Draws::new(&[seed, 0, number / FAMILY]));
        let draws = &mut Draws::new(&[seed, 1, number]);
        let (mut scene, fineness) = (Scene::default(), family.fineness as f64);
        let g = math::length(scene.gravity);
        let [fastest, slowest] = SIZES.map(|size| fineness / (size / g).sqrt());
        let (least, most) = (slowest.max(RATES[0]), fastest.min(RATES[1]));
        scene.dt = 1.0 / draws.log_uniform(least, most).round().clamp(least.ceil(), most.floor());
        let size = g * (fineness * scene.dt) * (fineness * scene.dt);

        // Thinner bodies need finer steps, and a scene that its step does not resolve proves little.
        let thinnest = (fineness * fineness / 100.0).clamp(4.0, 200.0);
        let body = |(index, &kind): (usize, &Kind)| {
            let radius = if index == 0 { size } else { size * draws.log_uniform(SMALLEST, 1.0) };
            Body::new(format!("b{index}"), shape(draws, kind, radius, thinnest))
        };
        let mut bodies: Vec<Body> = family.kinds.iter().enumerate().map(body).collect();
        weigh(draws, &mut bodies);
        let surface = coat(draws, &mut bodies);
        let room = place(draws, &mut bodies, size);
        let rotations = throw(draws, &mut bodies, (g * size).sqrt());
        scene.bodies = walls(room, family.walls_are_boxes.then_some(size), surface);
        scene.bodies.extend(bodies);
        let steps = (LIFETIME * family.fineness).min(MOST_STEPS);
        Self {
            seed,
            number,
            scene,
            steps,
            fineness: family.fineness,
            size,
            room,
            rotations,
            assembly: None,
        }
    }

    /// The indices of the free bodies.
    pub fn free(&self) -> Range<usize> {
        SIDES.len()..self.scene.bodies.len()
    }

    /// The time after this many steps, s.
    pub fn time(&self, steps: usize) -> f64 {
        steps as f64 * self.scene.dt
    }
}

/// Four digits, so that a study which holds the number is easy to read.
pub(super) fn rounded(value: f64) -> f64 {
    format!("{value:.3e}").parse().unwrap_or(value)
}

/// A shape of about this bounding radius, at most `thinnest` times as long as it is thick.
fn shape(draws: &mut Draws, kind: Kind, radius: f64, thinnest: f64) -> Shape {
    let thin = 1.0 / draws.log_uniform(3.0, thinnest);
    let [a, b] = [(); 2].map(|()| draws.uniform(0.5, 1.0));
    let fit = |sides: Vec3| math::scale(sides, radius / math::length(sides)).map(rounded);
    let cylinder = |[radius, half_length, _]: Vec3| Shape::Cylinder { radius, half_length };
    match kind {
        Kind::Box => Shape::Box { half_extents: fit([1.0, a, b]) },
        Kind::Plate => Shape::Box { half_extents: fit([1.0, a, thin]) },
        Kind::Bar => Shape::Box { half_extents: fit([thin, thin / a, 1.0]) },
        Kind::Rod => cylinder(fit([thin, 1.0, 0.0])),
        Kind::Cylinder => cylinder(fit([a, b, 0.0])),
        Kind::Coin => cylinder(fit([1.0, thin, 0.0])),
        Kind::Capsule => {
            let share = draws.log_uniform(1.0 / thinnest, 0.7);
            let [radius, half_length] = [share, 1.0 - share].map(|part| rounded(part * radius));
            Shape::Capsule { radius, half_length }
        }
        Kind::Sphere => Shape::Sphere { radius: rounded(radius) },
    }
}

/// Gives the bodies one density, or else masses that span a drawn ratio.
fn weigh(draws: &mut Draws, bodies: &mut [Body]) {
    let heaviest = bodies.iter().map(|body| body.mass).fold(0.0, f64::max);
    let ratio = draws.chance(0.5).then(|| draws.log_uniform(1.0, MASS_RATIO));
    for body in bodies {
        let mass = match ratio {
            Some(ratio) => {
                let between = draws.log_uniform(1.0, ratio);
                heaviest / draws.pick(&[1.0, between, ratio])
            }
            None => body.mass.max(heaviest / MASS_RATIO),
        };
        body.set_mass(rounded(mass));
    }
}

/// Gives the bodies their surfaces, and returns the walls'. Half of all scenes must come to rest.
fn coat(draws: &mut Draws, bodies: &mut [Body]) -> Surface {
    let settles = draws.chance(0.5);
    let (friction, restitution) = if settles {
        (draws.log_uniform(0.2, 3.0), draws.uniform(-0.3, 0.5))
    } else {
        // The ranges are wider than their clamps, so that the ends themselves are drawn often.
        (draws.uniform(-0.5, 3.2), draws.uniform(-0.3, 1.2))
    };
    let mut surface = Surface::with_friction(rounded(friction.clamp(0.0, 3.0)));
    surface.restitution = rounded(restitution.clamp(0.0, 1.0));
    for body in bodies {
        body.surface = surface;
        if let Some(radius) = body.shape.rolling_radius().filter(|_| settles) {
            body.surface.rolling_friction = rounded(radius * draws.uniform(0.11, 0.3));
            body.surface.spin_friction = body.surface.rolling_friction;
        } else if settles {
            // A box that sticks at two points is on a hinge, and without this would swing for ever.
            body.surface.spin_friction = rounded(0.05 * body.shape.bounding_radius());
        }
    }
    surface
}

/// Puts the bodies where their bounding spheres are apart, and returns a room that holds them.
fn place(draws: &mut Draws, bodies: &mut [Body], size: f64) -> [Vec3; 2] {
    let widest = if draws.chance(0.4) { 1.6 } else { 4.0 };
    let [x, y] = [(); 2].map(|()| rounded(size * draws.uniform(1.05, widest)));
    let reach = |body: &Body| 1.02 * body.shape.bounding_radius();
    let mut height = size * draws.uniform(2.5, 5.0);
    for index in 0..bodies.len() {
        let (placed, radius) = (&bodies[..index], reach(&bodies[index]));
        bodies[index].position = loop {
            let ranges = [[-x, x], [-y, y], [0.0, height]];
            let point =
                ranges.map(|[low, high]| rounded(draws.uniform(low + radius, high - radius)));
            let is_clear = |other: &Body| {
                math::length(math::sub(point, other.position)) > radius + reach(other)
            };
            if placed.iter().all(is_clear) {
                break point;
            }
            height += 0.05 * size;
        };
    }
    [[-x, -y, 0.0], [x, y, rounded(height + 0.1 * size)]]
}

/// Turns and throws the bodies, and returns their rotation vectors.
fn throw(draws: &mut Draws, bodies: &mut [Body], unit_speed: f64) -> Vec<Vec3> {
    let speed = unit_speed * draws.uniform(0.1, 1.5);
    let throw = |body: &mut Body| {
        // Level faces and parallel edges are the special cases of collision detection.
        let tilt = if draws.chance(0.15) { 0.0 } else { 1.0 };
        let mut vector = |most: f64| [(); 3].map(|()| rounded(draws.uniform(-most, most)));
        let rotation = vector(tilt * PI / 2.0);
        body.orientation = math::from_rotation_vector(rotation);
        body.velocity = vector(speed);
        body.spin = vector(tilt * speed / body.shape.bounding_radius());
        rotation
    };
    bodies.iter_mut().map(throw).collect()
}

/// The room's sides: planes, or boxes of this half-thickness, which overlap at the room's edges.
fn walls([low, high]: [Vec3; 2], thickness: Option<f64>, surface: Surface) -> Vec<Body> {
    let wall = |(name, axis, inward): (&str, usize, f64)| {
        let face = if inward > 0.0 { low[axis] } else { high[axis] };
        let mut position = [0.0; 3];
        let shape = match thickness.map(rounded) {
            None => {
                position[axis] = face;
                Shape::Plane { normal: [0, 1, 2].map(|n| if n == axis { inward } else { 0.0 }) }
            }
            Some(thickness) => {
                position[2] = high[2] / 2.0;
                position[axis] = face - inward * thickness;
                let across = |n: usize| rounded((high[n] - low[n]) / 2.0 + 2.0 * thickness);
                let half_extents = [0, 1, 2].map(|n| if n == axis { thickness } else { across(n) });
                Shape::Box { half_extents }
            }
        };
        Body { position, surface, fixed: true, ..Body::new(name, shape) }
    };
    SIDES.map(wall).into()
}
