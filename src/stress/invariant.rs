//! What must hold in any scene, within which bounds, and how a violation reads.

use super::generate::{LIFETIME, Trial};
use crate::scene::{Body, Geometry, JointKind, math, resolution};
use crate::units::quantity;

/// Energy may rise by this share of what the bodies start with, counted from the floor.
pub const ENERGY_SHARE: f64 = 0.01;
/// A lasting overlap may be this share of the thinner body's least half-extent.
pub const LASTING_SHARE: f64 = 0.01;
/// An overlap lasts if it outlives two windows, and this time too, s: stabilisers work at rates of
/// some tens of Hz, whatever the scene's size.
pub const LASTING_TIME: f64 = 0.25;
/// A joint may come apart by this share of L.
pub const GAP_SHARE: f64 = 1e-3;
/// A body rests if no point of it is faster than this share of √(g·L).
const REST_SHARE: f64 = 1e-3;
/// Motion is judged in windows of this many τ, about the time of a fall through the room.
const WINDOW: usize = 5;

/// The steps from the first to the last, both included.
pub type Steps = [usize; 2];

/// An invariant, with the indices of the bodies that break it.
#[derive(Clone, Debug, PartialEq)]
pub enum Invariant {
    /// The engine finishes, and the state is finite. This is why not.
    Finish(String),
    /// The energy never exceeds the most that it was in an earlier window.
    Energy { earlier: Steps },
    /// No body gets half way through another.
    DeepOverlap([usize; 2]),
    /// No body stays inside another.
    LastingOverlap([usize; 2]),
    /// Every centre stays in the room.
    Escape(usize),
    /// The joint with this index holds together.
    Gap(usize),
    /// A scene that [must settle](Trial::must_settle) is still in some window of its second half.
    Rest,
    /// A body goes where its velocity says.
    Speed(usize),
    /// A body turns as far as its spin says.
    Spin(usize),
}

/// The worst breach of one invariant in a scene.
#[derive(Clone, Debug, PartialEq)]
pub struct Violation {
    pub invariant: Invariant,
    /// In [`Invariant::unit`].
    pub figure: f64,
    pub bound: f64,
    pub steps: Steps,
}

impl Invariant {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Finish(_) => "finish",
            Self::Energy { .. } => "energy",
            Self::DeepOverlap(_) => "deep overlap",
            Self::LastingOverlap(_) => "lasting overlap",
            Self::Escape(_) => "escape",
            Self::Gap(_) => "gap",
            Self::Rest => "rest",
            Self::Speed(_) => "speed",
            Self::Spin(_) => "spin",
        }
    }

    pub fn unit(&self) -> &'static str {
        match self {
            Self::Energy { .. } => "J",
            Self::Rest => "m/s",
            Self::Spin(_) => "rad",
            _ => "m",
        }
    }
}

impl Violation {
    pub(super) fn unfinished(why: String) -> Self {
        Self { invariant: Invariant::Finish(why), figure: f64::INFINITY, bound: 0.0, steps: [0; 2] }
    }

    /// "deep overlap: `b1` is 3 mm inside `floor` at 0.4 s (bound 1 mm)"
    pub fn describe(&self, trial: &Trial) -> String {
        let name = |body: usize| &trial.scene.bodies[body].name;
        let [figure, bound] = [self.figure, self.bound].map(|x| quantity(x, self.invariant.unit()));
        let what = match self.invariant {
            Invariant::Finish(ref why) => return format!("finish: {why}"),
            Invariant::Energy { .. } => format!("it has grown by {figure}"),
            Invariant::DeepOverlap([a, b]) | Invariant::LastingOverlap([a, b]) => {
                format!("`{}` is {figure} inside `{}`", name(a), name(b))
            }
            Invariant::Escape(body) => format!("`{}` is {figure} outside the room", name(body)),
            Invariant::Gap(joint) => {
                format!("`{}` is {figure} apart", trial.scene.joints[joint].name)
            }
            Invariant::Rest => format!("bodies still move at {figure}"),
            Invariant::Speed(body) => format!("`{}` strays {figure} from its velocity", name(body)),
            Invariant::Spin(body) => format!("`{}` strays {figure} from its spin", name(body)),
        };
        let when = match self.steps.map(|step| quantity(trial.time(step), "s")) {
            [from, to] if from == to => format!("at {to}"),
            [from, to] => format!("from {from} to {to}"),
        };
        format!("{}: {what} {when} (bound {bound})", self.invariant.name())
    }
}

/// Two bodies come out on each other's far sides once they overlap by both their least half-extents,
/// and a step may carry a body as far as its stride. An overlap may reach half of either, m.
pub fn deepest_allowed(a: &Body, b: &Body) -> f64 {
    let stride = |body: &Body| (body.bounding_radius() * body.inner_radius()).sqrt();
    (a.inner_radius() + b.inner_radius()).min(stride(a)).min(stride(b)) / 2.0
}

impl Trial {
    /// Whether its step resolves its bodies.
    pub(super) fn is_resolved(&self) -> bool {
        resolution::exceeded(&self.scene, self.time(self.steps)).is_none()
    }

    /// The steps in a window.
    pub(super) fn window(&self) -> usize {
        WINDOW * self.fineness
    }

    /// m/s
    pub(super) fn rest_speed(&self) -> f64 {
        REST_SHARE * (math::length(self.scene.gravity) * self.size).sqrt()
    }

    /// Whether bouncing, sliding and rolling all end within half of the run. From a fall at 5 √(g·L),
    /// bounces take 5 τ·(1 + e)/(1 − e), a slide 5 τ/μ, and a roll about 5 τ·r/`rolling_friction`.
    pub(super) fn must_settle(&self) -> bool {
        let loses_energy = |body: &Body| {
            let resistance = body.surface.rolling_friction.min(body.surface.spin_friction);
            body.surface.restitution <= 0.5
                && body.surface.kinetic_friction >= 0.2
                && body.colliders().iter().all(|part| match part.geometry {
                    Geometry::Primitive(shape) => {
                        shape.rolling_radius().is_none_or(|radius| resistance >= 0.1 * radius)
                    }
                    _ => true,
                })
        };
        let mut joints = self.scene.joints.iter();
        let is_braked = joints.all(|joint| joint.friction > 0.0 || joint.kind == JointKind::Weld);
        self.steps >= LIFETIME * self.fineness
            && is_braked
            && self.scene.bodies.iter().all(loses_energy)
    }
}
