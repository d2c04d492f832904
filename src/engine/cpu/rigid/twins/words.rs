//! Rust values as the numbers of their WGSL twins, in the order of those structs' fields.

use super::super::algebra::{Block, Rows, Symmetric, Twist};
use super::super::audit::Audit;
use super::super::body::{Deltas, Dynamics, InverseMass, Pose};
use super::super::collision::{Anchor, CachedContact, Hint, Manifold, Shape, Shelter};
use super::super::constraint::rows::has_lock;
use super::super::constraint::state::ContactLaw;
use super::super::constraint::support::{Bearing, Pressure, Support};
use super::super::constraint::{Contact, ContactFrame, FeasibleStep, Material};
use super::super::joint::axis::{Coefficients, Mode, Moment};
use super::super::joint::ball::{Ball, BallMode};
use super::super::parameters::Parameters;
use super::super::solver::elimination::Subtree;
use super::super::solver::mobility::Mobility;
use super::cases::Collided;
use super::real::Real;
use crate::engine::cpu::vector::{Axes, Compensated, Quaternion, V3};
use crate::engine::rigid::ShapeType;

/// Stands for a number that nothing will read, so that the twins may differ in it.
pub const UNUSED: f32 = f32::MAX;

pub trait Words {
    fn words(&self) -> Vec<f32>;

    /// As many numbers, which are [`UNUSED`] unless they are `used`.
    fn words_if(&self, used: bool) -> Vec<f32> {
        self.words().into_iter().map(|word| if used { word } else { UNUSED }).collect()
    }
}

/// The numbers of several values.
macro_rules! words {
    ($($value:expr),+ $(,)?) => { [$($value.words()),+].concat() };
}
pub(super) use words;

macro_rules! layouts {
    ($($type:ty: |$own:ident| $words:expr;)+) => {
        $(impl Words for $type {
            fn words(&self) -> Vec<f32> {
                let $own = self;
                $words
            }
        })+
    };
}

/// For structs whose twins have these fields.
macro_rules! fields {
    ($($name:ident: $($field:ident),+;)+) => {
        layouts! { $($name<Real>: |own| words![$(own.$field),+];)+ }
    };
}

impl<T: Words> Words for [T] {
    fn words(&self) -> Vec<f32> {
        self.iter().flat_map(T::words).collect()
    }
}

fields! {
    V3: x, y, z;
    Axes: x, y, z;
    Symmetric: xx, xy, xz, xy, yy, yz, xz, yz, zz;
    Quaternion: v, w;
    Compensated: high, low;
    Twist: linear, angular;
    Rows: normal, friction;
    Block: normal, coupling, friction;
    InverseMass: linear, angular;
    Pose: position, axes, velocity, spin, kick, reach, disturbed, arm;
    Shape: kind, size, radius, thickness;
    Shelter: normal, heights, rank, lands, is_floor;
    Hint: loaded, pressure_centre;
    Anchor: holds, shift, twist;
    Material: static_friction, kinetic_friction, restitution, rolling_friction, spin_friction;
    Parameters: step, rate, anchor_beta, push_share, softness, damping, warm_start;
    CachedContact: sliding, bounced, on_face, pivoted, pivot_velocity, calm_time, steady, owed, anchor, hint, wrench, resistance, points;
    ContactFrame: normal, x, arm_a, arm_b;
    Support: x, y, corners, is_face, area, spread, middle, twist_share;
    Pressure: x, y, radius;
    FeasibleStep: share, bearing, stuck, unloads;
    Audit: gained, lasting, residual, surplus, overlap, staying, clock;
    Mobility: linear, mixed, angular;
    Subtree: carried, mobility;
    Coefficients: static_friction, kinetic_friction, load_friction, damping, stiffness, rest, armature, drive_stiffness, drive_damping, drive_limit, limits;
    Mode: held, side, saturation, heading;
    Moment: step, position, rate, mobility;
    BallMode: held, direction, speed, heading;
    Ball: mode, offset, slope, friction, loaded, rough;
}

layouts! {
    f32: |own| vec![*own];
    Real: |own| vec![own.0];
    bool: |own| vec![f32::from(*own)];
    Option<V3<Real>>: |own| own.map_or(vec![0.0; 3], |arm| arm.words());
    usize: |own| vec![*own as f32];
    ShapeType: |own| vec![f32::from(*own as u8)];
    Deltas<Real>: |own| words![own.external, own.motion, own.inelastic, own.solver.change];
    Dynamics<Real>: |own| words![
        own.twist(), own.belt, own.belt_change, own.speed, own.inverse_mass, own.pivot_scale,
    ];
    ContactLaw<Real>: |own| words![
        own.bearing, own.stuck, own.resistance, own.points, own.kinetic, own.heading, own.support,
        own.material, own.resists, own.softness, own.damping,
        own.anchors.iter().rev().fold(0, |bits, &set| 2 * bits + usize::from(set)),
    ];
    Bearing<Real>: |own| words![
        own.on_face, own.on_edge, words![own.from, own.along].words_if(own.on_edge),
    ];
    Manifold<Real>: |own| words![
        own.touching,
        words![own.normal, own.points, own.gaps, own.lead, own.twist_share].words_if(own.touching),
    ];
    Collided: |all| {
        let (manifold, own) = all;
        let between = own.between.words_if(manifold.touching);
        let arms = [0, 1].map(|end| own.arms.map(|arms| arms[end])).words_if(manifold.touching);
        words![manifold, own.shape, between, own.noise, own.skin, own.time.words_if(manifold.touching), arms, own.length, own.persists, own.doubtful, own.sag.words_if(manifold.touching)]
    };
}

/// A contact between the bodies 0 and 1, which are these. Its key is zero.
pub fn contact_words(contact: &Contact<Real>, [a, b]: [&Dynamics<Real>; 2]) -> Vec<f32> {
    let own = &contact.constraint;
    let pivot_scale = [0, 1].map(|at| a.pivot_scale[at] + b.pivot_scale[at]);
    let (bodies, locked) = (words![[0_usize, 1], own.map.free], has_lock(a) | has_lock(b));
    let constants =
        words![own.length, bodies, own.frame, own.block, own.speed, pivot_scale, locked];
    let constraint = words![constants, own.start, own.target, own.correction, own.impulse];
    let Contact {
        resting, bounced, law, anchor, thickness, overlap, arrives, steady, owed, ..
    } = contact;
    words![
        0_usize,
        resting,
        contact.rebounding,
        bounced,
        constraint,
        law,
        anchor,
        thickness,
        overlap,
        arrives,
        contact.calm_time,
        steady,
        owed
    ]
}
