//! The numbers of a mechanism.

use super::super::algebra::Twist;
use super::super::body::Body;
use super::super::reused::held;
use super::super::simd::{Fill, LaneMap};
use super::axis::{Axis, Coefficients};
use super::ball::Ball;
use super::geometry::{Mounts, in_row_order};
use super::skyline::Skyline;
use crate::engine::cpu::lanes::Lanes;
use crate::engine::cpu::vector::{Axes, Quaternion, V3};
use crate::engine::rigid::{JointModel, MechanismModel, MemberModel};

/// Each list is in the order of the model's.
pub struct Mechanism<L: Lanes> {
    pub members: Vec<Member<L>>,
    pub joints: Vec<Joint<L>>,
    /// Of each coupling.
    pub ratios: Vec<L>,
    pub rows: Vec<Row<L>>,
    /// The Jacobian's entries.
    pub entries: Vec<Twist<L>>,
    /// The change of each row's impulse that the latest solve asks for.
    pub steps: Vec<L>,
    pub skyline: Skyline<L>,
    /// The same with contacts folded into the bodies, once a direct solve has needed it.
    pub folded: Option<Skyline<L>>,
    /// They join each free member to the first, so that all lie in one island.
    pub links: Vec<LaneMap>,
    /// The lanes that hold a world, unless it has no free member.
    pub active: L::Mask,
    /// Its last solve may have left an error, and `last_error` is the one that it removed, m/s.
    pub unsettled: L::Mask,
    pub last_error: L,
    /// Its free members' mass over that of the lightest.
    pub mass_ratio: L,
    /// The rounding error of its gaps, as a speed, in a position correction.
    pub gap_noise: L,
    /// No member turns by more than this in the substep, rad.
    pub turn: L,
    /// The energy that its projections have taken and that it has not got back, J.
    pub debt: L,
    /// An event has acted on a member in this substep.
    pub disturbed: L::Mask,
}

pub struct Member<L> {
    /// The impulse of the latest solve, and the change of velocity that it gives.
    pub impulse: Twist<L>,
    pub response: Twist<L>,
    /// The change of its velocity that returns energy: see `energy.rs`.
    pub repayment: Twist<L>,
    /// The farthest that its joints or its own shape are from its centre, m.
    pub length: L,
    /// Its principal moments, or the least that rounding allows. See `inertia.rs`.
    pub least_inertia: V3<L>,
    /// The greatest `JointStart::levered`, and how stiff its joints' forces make a turn, times h².
    pub levered: V3<L>,
    pub stiffness: V3<L>,
}

/// The laws of a joint's free rows. A ball's `axis` is its limit.
#[derive(Clone, Copy)]
pub struct Law<L: Lanes> {
    pub axis: Axis<L>,
    pub ball: Ball<L>,
}

pub struct Joint<L: Lanes> {
    pub mounts: Mounts<L>,
    pub coefficients: Coefficients<L>,
    pub length: L,
    /// Its effort and its drive's aims, and how those changed over the last substep.
    pub inputs: V3<L>,
    pub slopes: V3<L>,
    pub law: Law<L>,
    /// The law as the last solve for velocities left it, and as it was before a bounce.
    pub kept: Law<L>,
    pub inelastic: Law<L>,
    /// Of its rows.
    pub axes: Axes<L>,
    /// q as the last substep ended.
    pub position: L,
    /// The greatest mobility of its free rows in the last substep.
    pub mobility: L,
    /// That mobility in the latest solve.
    pub found_mobility: L,
    /// Where friction first held it: q, or a ball's rotation.
    pub anchor: Quaternion<L>,
    pub anchored: L::Mask,
    /// Its impulse on the child and that of its friction, in the current `dt`.
    pub force: V3<L>,
    pub friction: L,
}

#[derive(Clone, Copy)]
pub struct Row<L: Lanes> {
    /// Turns its rate into a speed: 1, or a length.
    pub scale: L,
    /// Its rate as the last substep ended, if it is free.
    pub last: L,
    /// J·v before the solve at hand, and what the turning of the bodies adds in half a substep.
    pub start: L,
    pub bend: L,
    /// How far it has come apart, and what the projection of the poses asks of its rate.
    pub gap: L,
    pub correction: L,
    /// Its rate now, and after the latest solve.
    pub rate: L,
    pub trial: L,
    /// λ so far, as the last solve for velocities left it, and before a bounce.
    pub impulse: L,
    pub kept: L,
    pub inelastic: L,
    /// K's diagonal.
    pub diagonal: L,
    pub residual: L,
    /// C's diagonal, and for a ball its entries with the two rows before.
    pub compliance: [L; 3],
    /// Other rows imply it, so it takes no impulse.
    pub redundant: L::Mask,
}

impl<L: Lanes> Mechanism<L> {
    pub fn new(
        fill: &Fill<'_, L>,
        model: &MechanismModel,
        bodies: &[Body<L>],
        occupied: L::Mask,
    ) -> Self {
        let (zero, no) = (fill.zero, fill.zero.mask(false));
        let joints: Vec<_> = model.joints.iter().map(|own| Joint::new(fill, own)).collect();
        let mut rows = vec![Row::new(zero); model.rows.len()];
        for (joint, own) in joints.iter().zip(&model.joints) {
            let scales = in_row_order(own.kind, [[zero.splat(1.0); 3], [joint.length; 3]]);
            for (at, row) in rows[own.rows.clone()].iter_mut().enumerate() {
                row.scale = scales[at.min(5)];
            }
        }
        for gear in &model.gears {
            rows[gear.row].scale = rows[model.joints[gear.joints[0]].rows.end - 1].scale;
        }
        let ratio = |follower: usize| {
            let index = model.joints[follower].index;
            fill.number(&|scene, _| scene.joints[index].follows.map_or(0.0, |own| own.ratio))
        };
        let free = &model.members[..model.free];
        let mut own = Self {
            members: model.members.iter().map(|own| Member::new(&bodies[own.body])).collect(),
            joints,
            ratios: model.gears.iter().map(|gear| ratio(gear.joints[0])).collect(),
            rows,
            entries: vec![Twist::all(zero); model.entries.len()],
            steps: vec![zero; model.rows.len()],
            skyline: Skyline::new(zero, model.size, model.rows.len()),
            folded: None,
            links: free
                .iter()
                .map(|own| LaneMap::of_free_bodies([free[0].body, own.body]))
                .collect(),
            active: occupied & zero.mask(model.free > 0),
            unsettled: no,
            last_error: zero,
            mass_ratio: mass_ratio(free, bodies, zero),
            gap_noise: zero,
            turn: zero,
            debt: zero,
            disturbed: no,
        };
        own.measure_members(fill, model, bodies);
        own
    }

    pub fn bytes(&self) -> usize {
        let lists = held(&self.members) + held(&self.joints) + held(&self.rows) + held(&self.links);
        let matrices = self.skyline.bytes() + self.folded.as_ref().map_or(0, Skyline::bytes);
        lists + matrices + held(&self.ratios) + held(&self.entries) + held(&self.steps)
    }
}

fn mass_ratio<L: Lanes>(free: &[MemberModel], bodies: &[Body<L>], zero: L) -> L {
    zero.fill(|lane| {
        let inverses =
            || free.iter().map(|own| bodies[own.body].dynamics.pivot_scale[0].lane(lane));
        inverses().fold(0.0, f64::max) * inverses().map(f64::recip).sum::<f64>()
    })
}

impl<L: Lanes> Member<L> {
    fn new(body: &Body<L>) -> Self {
        let (still, none) = (Twist::all(body.radius.zero()), body.inertia.zero());
        Self {
            impulse: still,
            response: still,
            repayment: still,
            length: body.radius,
            least_inertia: body.inertia,
            levered: none,
            stiffness: none,
        }
    }
}

impl<L: Lanes> Joint<L> {
    fn new(fill: &Fill<'_, L>, model: &JointModel) -> Self {
        let (zero, index, none) = (fill.zero, model.index, V3::all(fill.zero));
        let frame = |end: usize| Quaternion {
            w: fill.number(&|_, start| start.joints[index].frames[end][0]),
            v: fill.vector(&|_, start| [1, 2, 3].map(|at| start.joints[index].frames[end][at])),
        };
        let points = [0, 1].map(|end| fill.precise(&|_, start| start.joints[index].points[end]));
        let law = Law { axis: Axis::free(zero), ball: Ball::free(zero) };
        Self {
            mounts: Mounts { points, frames: [0, 1].map(frame) },
            coefficients: Coefficients::new(fill, index),
            length: fill.number(&|_, start| start.joints[index].length),
            inputs: fill.vector(&|scene, _| scene.joints[index].actuation()),
            slopes: none,
            law,
            kept: law,
            inelastic: law,
            axes: Axes::identity(zero),
            position: zero,
            mobility: zero,
            found_mobility: zero,
            anchor: Quaternion { w: zero, v: none },
            anchored: zero.mask(false),
            force: none,
            friction: zero,
        }
    }
}

impl<L: Lanes> Law<L> {
    /// Takes another's modes in these lanes.
    #[inline(always)]
    pub fn adopt(&mut self, other: &Self, lanes: L::Mask) {
        self.axis.adopt(other.axis.mode, lanes);
        self.ball.adopt(other.ball.mode, lanes);
    }
}

impl<L: Lanes> Row<L> {
    fn new(zero: L) -> Self {
        let [scale, start, bend, correction, rate, trial, impulse] = [zero; 7];
        let [last, gap, kept, inelastic, diagonal, residual] = [zero; 6];
        let (compliance, redundant) = ([zero; 3], zero.mask(false));
        Self {
            scale,
            last,
            gap,
            start,
            bend,
            correction,
            rate,
            trial,
            impulse,
            kept,
            inelastic,
            diagonal,
            residual,
            compliance,
            redundant,
        }
    }
}

/// One number of each of three rows.
#[inline(always)]
pub fn triple<L: Lanes>(rows: &[Row<L>], field: impl Fn(&Row<L>) -> L) -> V3<L> {
    V3 { x: field(&rows[0]), y: field(&rows[1]), z: field(&rows[2]) }
}
