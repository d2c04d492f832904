//! Seeded bodies, pairs that touch, and contacts.

use super::super::algebra::{Rows, Twist};
use super::super::body::Dynamics;
use super::super::collision::{CachedContact, Collider, Collision, Hint, Manifold, collide};
use super::super::constraint::{Contact, Inputs, Material, prepare};
use super::super::simd::{Drives, LaneMap};
use super::super::worlds::Worlds;
use super::real::{Real, ZERO};
use super::words::contact_words;
use crate::engine::Plan;
use crate::engine::cpu::lanes::Lanes;
use crate::engine::cpu::vector::{Compensated, V3};
use crate::engine::rigid::{Law, Model, ShapeType};
use crate::random::mix;
use crate::scene::{Body, Cone, ContactFriction, FrictionMode, Scene, Settings, Shape, math};

pub const SHAPES: [ShapeType; 5] =
    [ShapeType::Plane, ShapeType::Box, ShapeType::Cylinder, ShapeType::Capsule, ShapeType::Sphere];

pub fn settings(law: Law, cone: Cone) -> Settings {
    let (friction, friction_mode) = match law {
        Law::Patch => (ContactFriction::Patch, FrictionMode::FixedNormal),
        Law::Anchors => (ContactFriction::Anchors, FrictionMode::FixedNormal),
        Law::Point => (ContactFriction::Point, FrictionMode::FixedNormal),
        Law::Coupled => (ContactFriction::Point, FrictionMode::Coupled),
        Law::Convex => (ContactFriction::Point, FrictionMode::Convex),
    };
    Settings { friction: Some(friction), friction_mode, cone, ..Settings::default() }
}

/// A seeded stream of random numbers.
pub struct Draw(pub u64);

impl Draw {
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0 = mix(self.0, 0);
        low + (high - low) * (self.0 >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// Each part lies within ±`size`.
    pub fn triple(&mut self, size: f64) -> [f64; 3] {
        [(); 3].map(|()| self.between(-size, size))
    }

    pub fn chance(&mut self, share: f64) -> bool {
        self.between(0.0, 1.0) < share
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.between(0.0, choices.len() as f64) as usize]
    }

    /// Between these powers of ten.
    pub fn size(&mut self, low: f64, high: f64) -> f64 {
        libm::exp10(self.between(low, high))
    }

    /// Zero in half of the draws.
    pub fn maybe(&mut self, most: f64) -> f64 {
        self.between(-most, most).max(0.0)
    }

    pub fn vector(&mut self, size: f64) -> V3<Real> {
        V3::fill(ZERO, |_| self.triple(size))
    }

    pub fn twist(&mut self, size: f64) -> Twist<Real> {
        Twist { linear: self.vector(size), angular: self.vector(5.0 * size) }
    }

    /// Velocity rows, whose parts differ in size.
    pub fn rows(&mut self) -> Rows<Real> {
        let [slip, tilt] = [self.size(-3.0, 0.5), self.size(-2.0, 1.0)];
        let closing = ZERO.splat(self.between(-1.0, 0.3));
        Rows { normal: V3 { x: closing, ..self.vector(tilt) }, friction: self.vector(slip) }
    }

    /// A body at the origin, with any surface.
    pub fn body(&mut self, shape: ShapeType) -> Body {
        let [radius, width, half_length] = [(); 3].map(|()| self.between(0.03, 0.12));
        let shape = match shape {
            ShapeType::Plane => Shape::Plane { normal: [0.0, 0.0, 1.0] },
            ShapeType::Box => Shape::Box { half_extents: [radius, width, half_length] },
            ShapeType::Cylinder => Shape::Cylinder { radius, half_length },
            ShapeType::Capsule => Shape::Capsule { radius, half_length },
            ShapeType::Sphere => Shape::Sphere { radius },
            ShapeType::Hull | ShapeType::Mesh => unreachable!("the GPU has no twin of them"),
        };
        let mut body = Body::new("body", shape);
        body.orientation = math::from_rotation_vector(self.triple(2.0));
        let surface = &mut body.surface;
        surface.friction = self.between(0.1, 1.0);
        surface.kinetic_friction = surface.friction * (1.0 - self.maybe(0.5));
        (surface.rolling_friction, surface.spin_friction) = (self.maybe(0.003), self.maybe(0.003));
        surface.restitution = self.maybe(0.8);
        body
    }

    /// A cache entry, with any flags.
    pub fn cached(&mut self) -> CachedContact<Real> {
        let mut own = CachedContact::blank(ZERO);
        [own.hint.loaded, own.anchor.holds] = [0.6; 2].map(|share| self.chance(share));
        [own.sliding, own.bounced, own.on_face] = [0.3, 0.2, 0.6].map(|share| self.chance(share));
        [own.pivoted, own.steady] = [0.3, 0.6].map(|share| self.chance(share));
        (own.pivot_velocity, own.owed) = (self.vector(0.1), ZERO.splat(self.maybe(0.5)));
        let strayed = self.size(-8.0, -4.0);
        (own.anchor.shift, own.anchor.twist) = (self.vector(strayed), self.vector(strayed).x);
        (own.hint.pressure_centre, own.resistance) = (self.vector(0.05), self.vector(1e-4));
        own.wrench = Twist { linear: self.vector(0.1), angular: self.vector(0.003) };
        own.points = [(); 4].map(|()| V3 { x: self.vector(0.1).x.abs(), ..self.vector(0.01) });
        own
    }
}

/// What `collide` gives, which is one struct in WGSL.
pub type Collided = (Manifold<Real>, Collision<Real>);

/// Two bodies, A and B, that touch or nearly, with their forces applied.
pub struct Encounter {
    pub model: Model,
    pub worlds: Worlds<Real>,
    pub cached: CachedContact<Real>,
}

impl Encounter {
    /// Half of the pairs meet squarely, or nearly so, as resting bodies do.
    pub fn new(draw: &mut Draw, shapes: [ShapeType; 2], settings: &Settings) -> Self {
        Self::drawn(draw, shapes, settings, true)
    }

    fn drawn(draw: &mut Draw, shapes: [ShapeType; 2], settings: &Settings, parts: bool) -> Self {
        let [mut a, mut b] = shapes.map(|shape| draw.body(shape));
        let square = draw.chance(0.5);
        if square {
            let tilt = draw.pick(&[0.0, 1e-4, 1e-2, 0.1]);
            let lying = [draw.pick(&[0.0, std::f64::consts::FRAC_PI_2]), 0.0, 0.0];
            let turns = [draw.triple(tilt), [0.0, 0.0, draw.between(-3.0, 3.0)], lying];
            b.orientation = turns
                .map(math::from_rotation_vector)
                .into_iter()
                .fold(a.orientation, math::compose);
        }
        for body in [&mut a, &mut b] {
            let speed = draw.pick(&[0.0, 0.01, 0.3, 3.0]);
            (body.velocity, body.spin) = (draw.triple(speed), draw.triple(3.0 * speed));
            body.surface_velocity = draw.triple(0.1 * speed);
            body.locked = [(); 6].map(|()| draw.chance(0.03));
        }
        a.fixed |= draw.chance(0.3);
        b.fixed = !a.fixed && draw.chance(0.2);
        let direction = if square || shapes[0] == ShapeType::Plane {
            math::rotate(a.orientation, [0.0, 0.0, 1.0])
        } else {
            draw.triple(1.0)
        };
        let mut scene = Scene { bodies: vec![a, b], settings: *settings, ..Scene::default() };
        if settings.contact_friction() != ContactFriction::Patch {
            scene.settings.compliance = draw.maybe(1e-6);
            scene.settings.relaxation = 5e3 * scene.settings.compliance;
        }
        let scenes = [scene];
        let model = Model::new(&scenes, &Plan::default());
        let mut worlds = Worlds::new(ZERO, &model, &scenes, 0);
        let drives = Drives { values: &[], channels: 0, worlds: 1 };
        let Worlds { forces, bodies, parameters, origins, .. } = &mut worlds;
        forces.apply(bodies, &model, parameters, &drives.at(0, 0, origins), None);
        bodies[0].pose.disturbed = draw.chance(0.05);
        bodies[1].dynamics.belt_change = draw.vector(1e-3);
        if parts && draw.chance(0.3) {
            // Each stands for a part, whose body has its centre elsewhere.
            for (body, shape) in bodies.iter_mut().zip(shapes) {
                body.pose.arm = Some(draw.vector(0.3).keep(shape != ShapeType::Plane));
            }
        }
        let mut encounter = Self { model, worlds, cached: draw.cached() };
        encounter.bring_together(draw, direction);
        encounter
    }

    /// Moves B along `direction` until it begins to overlap A, and then a little in or out.
    fn bring_together(&mut self, draw: &mut Draw, direction: [f64; 3]) {
        let direction = math::scale(direction, 1.0 / math::length(direction));
        let start = math::add(self.worlds.bodies[0].pose.position.lane(0), draw.triple(0.07));
        let place = |own: &mut Self, distance: f64| {
            let position = math::add(start, math::scale(direction, distance));
            own.worlds.bodies[1].pose.position = Compensated::fill(ZERO, |_| position);
        };
        let (mut inside, mut outside) = (-0.05, 0.6);
        for _ in 0..22 {
            let middle = (inside + outside) / 2.0;
            place(self, middle);
            let (manifold, _) = self.collide(ZERO);
            let overlaps = manifold.touching && manifold.least_gap().lt(0.0);
            *(if overlaps { &mut inside } else { &mut outside }) = middle;
        }
        let reach = self.worlds.bodies.iter().map(|body| body.pose.reach.lane(0)).sum::<f64>();
        place(
            self,
            inside + draw.pick(&[1e-5, 0.1 * reach, 1.5 * reach]) * draw.between(-0.5, 1.0),
        );
    }

    /// With a `step` of zero there is no look ahead.
    pub fn collide(&self, step: Real) -> Collided {
        self.collide_with(&self.cached.hint, step)
    }

    fn collide_with(&self, hint: &Hint<Real>, step: Real) -> Collided {
        let Worlds { shapes, bodies, forces, .. } = &self.worlds;
        let ends = Collider::pair([&shapes[0], &shapes[1]], [&bodies[0].pose, &bodies[1].pose]);
        let mut found = Collision::blank(ZERO);
        collide(&mut found, ends, true, hint, forces.gravity, step);
        found
    }

    /// Whether its points would be others if it had borne no load.
    pub fn depends_on_load(&self) -> bool {
        let (unloaded, _) = self.collide_with(&Hint::blank(ZERO), ZERO);
        let pairs = unloaded.points.into_iter().zip(self.collide(ZERO).0.points);
        unloaded.touching && pairs.into_iter().any(|(one, other)| (one - other).length().gt(1e-4))
    }

    pub fn dynamics(&self) -> [&Dynamics<Real>; 2] {
        [0, 1].map(|body| &self.worlds.bodies[body].dynamics)
    }

    pub fn material(&self) -> &Material<Real> {
        self.worlds.materials.in_table([0, 1], &self.model).unwrap()
    }

    pub fn prepare(&self, (manifold, collision): &Collided) -> Contact<Real> {
        let inputs = Inputs {
            map: &LaneMap::world_major([0, 1], &self.model),
            manifold,
            collision,
            bodies: self.dynamics(),
            cached: &self.cached,
            material: self.material(),
            parameters: &self.worlds.parameters,
        };
        let mut contact = Contact::blank(ZERO);
        prepare(&mut contact, &inputs, &self.model.friction);
        contact
    }
}

/// A contact in the midst of a solve, and rows that a test may use as it likes.
pub struct Touching {
    pub pair: Encounter,
    pub collision: Collided,
    pub solved: Contact<Real>,
    pub rows: Rows<Real>,
}

impl Touching {
    /// Most are between flat sides, since those have the most branches.
    pub fn many(draw: &mut Draw, count: usize, settings: &Settings) -> Vec<Self> {
        Self::drawn(draw, count, settings, true)
    }

    /// The same, with no shape that stands for a part.
    pub fn of_whole_bodies(draw: &mut Draw, count: usize, settings: &Settings) -> Vec<Self> {
        Self::drawn(draw, count, settings, false)
    }

    fn drawn(draw: &mut Draw, count: usize, settings: &Settings, parts: bool) -> Vec<Self> {
        use ShapeType::{Box, Capsule, Cylinder, Plane, Sphere};
        let mut one = || {
            let shapes = [&[Plane, Box][..], &[Box, Box, Box, Cylinder, Capsule, Sphere]];
            let shapes = shapes.map(|choices| draw.pick(choices));
            let mut pair = Encounter::drawn(draw, shapes, settings, parts);
            let collision = pair.collide(pair.worlds.parameters.step);
            collision.0.touching.then(|| {
                let corners = pair.prepare(&collision).law.support.corners;
                pair.cached.points[corners..].fill(V3::all(ZERO));
                let mut solved = pair.prepare(&collision);
                // It starts without the cached impulse, which is random and so breaks the law.
                (solved.constraint.impulse, solved.law.points) =
                    (Rows::all(ZERO), [V3::all(ZERO); 4]);
                solved.law.resistance = V3::all(ZERO);
                solved.solve(&draw.rows(), &pair.model.friction, true);
                let rows = draw.rows() * ZERO.splat(draw.size(-1.5, 0.3));
                Self { pair, collision, solved, rows }
            })
        };
        std::iter::repeat_with(&mut one).flatten().take(count).collect()
    }

    /// K is factored anew, as on the GPU, so that its conditioning shows under random rounding.
    pub fn contact(&self) -> Contact<Real> {
        let mut contact = self.solved.clone();
        contact.constraint.set_masses(self.pair.dynamics());
        contact.constraint.set_factor(self.pair.dynamics());
        contact.law.rim = None;
        contact
    }

    pub fn contact_words(&self) -> Vec<f32> {
        contact_words(&self.solved, self.pair.dynamics())
    }
}

/// Such as "edge, slips".
pub fn describe(contact: &Contact<Real>) -> String {
    let bearing = match (contact.loaded(), contact.law.bearing.on_face, contact.law.bearing.on_edge)
    {
        (false, ..) => "unloaded",
        (_, true, _) => "face",
        (_, _, true) => "edge",
        _ => "corner",
    };
    format!("{bearing}, {}", if contact.law.stuck { "sticks" } else { "slips" })
}

/// The names of the flags that are set.
pub fn flags<const N: usize>(all: [(&str, bool); N]) -> String {
    all.iter().filter(|(_, set)| *set).map(|(name, _)| format!(" [{name}]")).collect()
}
