//! The numbers of a mechanism.

use super::super::algebra::Twist;
use super::super::body::Body;
use super::super::reused::held;
use super::super::simd::{Fill, LaneMap};
use super::axis::{Axis, Coefficients, Mode};
use super::ball::{Ball, BallMode};
use super::geometry::{JointFrame, Mounts, Six, in_row_order};
use super::skyline::Skyline;
use crate::engine::cpu::lanes::Lanes;
use crate::engine::cpu::vector::{Axes, Quaternion, V3};
use crate::engine::rigid::{JointModel, MechanismModel, MemberModel};

/// Each list is in the order of the model's.
pub struct Mechanism<L: Lanes> {
    pub members: Vec<Member<L>>,
    pub joints: Vec<Joint<L>>,
    /// Of each sum's terms.
    pub weights: Vec<[L; 3]>,
    /// Six for each block.
    pub rows: Vec<Row<L>>,
    /// For each block: the changes of its impulses that the latest solve asks for, and the latest J·v.
    pub steps: Vec<Six<L>>,
    pub products: Vec<Six<L>>,
    pub skyline: Skyline<L>,
    /// The same with contacts folded into the bodies, once a direct solve has needed it.
    pub folded: Option<Skyline<L>>,
    /// They join each free member to the first, so that all lie in one island.
    pub links: Vec<LaneMap>,
    /// The lanes that hold a world, unless it has no free member.
    pub active: L::Mask,
    /// The error that the latest sweep has removed, m/s.
    pub last_error: L,
    /// Its impulses, or the limits on them, have changed since the modes were found.
    pub unchecked: L::Mask,
    /// Its free members' mass over that of the lightest.
    pub mass_ratio: L,
    /// As the substep begins: no member turns by more than this in it, rad, and no point is faster, m/s.
    pub turn: L,
    pub speed: L,
    /// The most that the other forces add to a member's speed in the substep.
    pub forced: L,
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

pub struct Joint<L: Lanes> {
    pub mounts: Mounts<L>,
    pub coefficients: Coefficients<L>,
    pub length: L,
    pub frame: JointFrame<L>,
    /// Its effort and its drive's aims, and how those changed over the last substep.
    pub inputs: V3<L>,
    pub slopes: V3<L>,
    /// The laws of its free rows. A ball's `axis` is its limit.
    pub axis: Axis<L>,
    pub ball: Ball<L>,
    /// Their modes as the last solve for velocities left them, and as they were before a bounce.
    pub kept: (Mode<L>, BallMode<L>),
    pub inelastic: (Mode<L>, BallMode<L>),
    /// q as the last substep ended.
    pub position: L,
    /// The greatest mobility of its free rows: in the last substep, and in the latest solve.
    pub mobility: L,
    pub found_mobility: L,
    /// Friction holds it in this substep, and has held it at the `anchor` since an earlier one. That is a
    /// ball's rotation, or has q as its w.
    pub sticks: L::Mask,
    pub anchored: L::Mask,
    pub anchor: Quaternion<L>,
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
    /// Its rate at the substep's end if no velocity changed, and as last measured.
    pub start: L,
    pub rate: L,
    /// How far it has come apart.
    pub gap: L,
    /// λ so far, as the last solve for velocities left it, and before a bounce.
    pub impulse: L,
    pub kept: L,
    pub inelastic: L,
    /// K's diagonal, and what is left of that with all earlier rows at work.
    pub diagonal: L,
    pub mobility: L,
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
        let (zero, no, one) = (fill.zero, fill.zero.mask(false), fill.zero.splat(1.0));
        let joints: Vec<_> = model.joints.iter().map(|own| Joint::new(fill, own)).collect();
        let mut rows = vec![Row::new(zero); 6 * model.blocks.len()];
        for (joint, own) in joints.iter().zip(&model.joints) {
            let scales = in_row_order(
                own.kind,
                Twist { linear: V3::all(one), angular: V3::all(joint.length) },
            );
            rows[6 * own.block..].iter_mut().zip(scales).for_each(|(row, scale)| row.scale = scale);
        }
        for sum in &model.sums {
            rows[6 * sum.block].scale = rows[sum.rows[0]].scale;
        }
        let weights = |[follower, _]: [usize; 2]| {
            let index = model.joints[follower].index;
            [
                one,
                fill.number(&|scene, _| scene.joints[index].follows.map_or(0.0, |own| -own.ratio)),
                zero,
            ]
        };
        let free = &model.members[..model.free];
        let mut own = Self {
            members: model.members.iter().map(|own| Member::new(&bodies[own.body])).collect(),
            joints,
            weights: model.sums.iter().map(|sum| sum.coupled.map_or([zero; 3], weights)).collect(),
            rows,
            steps: vec![[zero; 6]; model.blocks.len()],
            products: vec![[zero; 6]; model.blocks.len()],
            skyline: Skyline::new(zero, model),
            folded: None,
            links: free
                .iter()
                .map(|own| LaneMap::of_free_bodies([free[0].body, own.body]))
                .collect(),
            active: occupied & zero.mask(model.free > 0),
            unchecked: no,
            last_error: zero,
            mass_ratio: mass_ratio(free, bodies, zero),
            turn: zero,
            speed: zero,
            forced: zero,
            debt: zero,
            disturbed: no,
        };
        own.measure_members(fill, model);
        own
    }

    pub fn bytes(&self) -> usize {
        let lists = held(&self.members) + held(&self.joints) + held(&self.rows) + held(&self.links);
        let matrices = self.skyline.bytes() + self.folded.as_ref().map_or(0, Skyline::bytes);
        lists + matrices + held(&self.weights) + 2 * held(&self.steps)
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

    /// No point of it is faster under this motion.
    #[inline(always)]
    pub fn speed_of(&self, motion: &Twist<L>) -> L {
        let sum = motion.linear.abs() + motion.angular.abs() * self.length;
        sum.x + sum.y + sum.z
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
        let (axis, ball) = (Axis::free(zero), Ball::free(zero));
        Self {
            mounts: Mounts { points, frames: [0, 1].map(frame) },
            coefficients: Coefficients::new(fill, index),
            length: fill.number(&|_, start| start.joints[index].length),
            frame: JointFrame { axes: Axes::identity(zero), arms: [none; 2] },
            inputs: fill.vector(&|scene, _| scene.joints[index].actuation()),
            slopes: none,
            axis,
            ball,
            kept: (axis.mode, ball.mode),
            inelastic: (axis.mode, ball.mode),
            position: zero,
            mobility: zero,
            found_mobility: zero,
            sticks: zero.mask(false),
            anchored: zero.mask(false),
            anchor: Quaternion { w: zero, v: none },
            force: none,
            friction: zero,
        }
    }
}

impl<L: Lanes> Row<L> {
    fn new(zero: L) -> Self {
        let [scale, last, start, rate, gap, impulse, kept, inelastic] = [zero; 8];
        let ([diagonal, mobility, residual], compliance) = ([zero; 3], [zero; 3]);
        let redundant = zero.mask(false);
        Self {
            scale,
            last,
            start,
            rate,
            gap,
            impulse,
            kept,
            inelastic,
            diagonal,
            mobility,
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
