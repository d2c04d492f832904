//! The numbers of a mechanism.

use super::super::algebra::{Symmetric, Twist};
use super::super::body::Body;
use super::super::reused::held;
use super::super::simd::{Fill, LaneMap};
use super::axis::{Axis, Coefficients, Mode};
use super::ball::{Ball, BallMode};
use super::branch::Branch;
use super::geometry::{JointFrame, Mounts, Six};
use super::rows::JointRows;
use super::skyline::Skyline;
use crate::engine::cpu::lanes::Lanes;
use crate::engine::cpu::vector::{Axes, Quaternion, V3};
use crate::engine::rigid::{JointModel, MechanismModel, MemberModel};
use crate::scene::JointKind;

/// Each list is in the order of the model's.
pub struct Mechanism<L: Lanes> {
    pub members: Vec<Member<L>>,
    pub joints: Vec<Joint<L>>,
    /// Of each sum's terms.
    pub weights: Vec<[L; 3]>,
    pub rows: Vec<JointRows<L>>,
    /// Room for a number of each row, from which the sums take theirs.
    pub terms: Vec<Six<L>>,
    /// Each joint's impulse on its child, in the latest solve.
    pub wrenches: Vec<Twist<L>>,
    /// Its factors: the branches if it is `articulated`, and else the skyline. The other is empty.
    pub branches: Vec<Branch<L>>,
    pub skyline: Skyline<L>,
    /// The first row that has changed since they were found.
    pub stale: usize,
    /// A skyline with contacts folded into the bodies, once a direct solve has needed it.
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
    /// Of a free member of a tree. The inertia tensor is in world axes.
    pub mass: L,
    pub tensor: Symmetric<L>,
    /// The impulse of the latest solve, and the change of velocity that it gives.
    pub impulse: Twist<L>,
    pub response: Twist<L>,
    /// Twice the kinetic energy of that change.
    pub twice: L,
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
    /// The distances of each end's point from that body's three axes.
    pub across: [V3<L>; 2],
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

impl<L: Lanes> Mechanism<L> {
    pub fn new(
        fill: &Fill<'_, L>,
        model: &MechanismModel,
        bodies: &[Body<L>],
        occupied: L::Mask,
    ) -> Self {
        let (zero, no, one) = (fill.zero, fill.zero.mask(false), fill.zero.splat(1.0));
        let joints: Vec<_> = model.joints.iter().map(|own| Joint::new(fill, own)).collect();
        let mut rows = vec![JointRows::new(zero); model.blocks.len()];
        for (joint, own) in joints.iter().zip(&model.joints) {
            rows[own.block].scales =
                [0, 3].map(|row| if own.is_linear(row) { one } else { joint.length });
        }
        for own in model.joints.iter().filter(|_| model.articulated) {
            let Body { dynamics, inverse_moments, .. } =
                &bodies[model.members[own.outer_member()].body];
            let mobility = |lane| match own.kind {
                JointKind::Slide => dynamics.pivot_scale[0].lane(lane),
                _ => inverse_moments.lane(lane).into_iter().fold(0.0, f64::max),
            };
            rows[own.block].least_slope = zero.fill(|lane| L::EPSILON / mobility(lane));
        }
        for sum in &model.sums {
            rows[sum.block].scales = [rows[sum.rows[0] / 6].scales[1]; 2];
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
            terms: vec![[zero; 6]; model.blocks.len()],
            wrenches: vec![Twist::all(zero); model.joints.len()],
            branches: vec![
                Branch::new(zero);
                if model.articulated { model.joints.len() } else { 0 }
            ],
            skyline: if model.articulated { Skyline::default() } else { Skyline::new(zero, model) },
            stale: 0,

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
        lists
            + matrices
            + held(&self.weights)
            + held(&self.terms)
            + held(&self.wrenches)
            + held(&self.branches)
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
            mass: none.x.fill(|lane| body.dynamics.pivot_scale[0].lane(lane).recip()),
            tensor: Symmetric::diagonal(none),
            impulse: still,
            response: still,
            twice: none.x,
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
            across: [none; 2],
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
