//! Gives a mechanism back the energy that its projections have taken.
//!
//! Ideal joints do no work. But the projection of the velocities takes about θ⁴ of the kinetic energy K in a
//! substep that turns by θ, and that of the poses moves the bodies by θ³ against their forces. Both are
//! summed as a debt D, of either sign. The next substep adds the share D/(2·K) to every velocity, as a
//! force would. This is projection onto the energy, as in Hairer, Lubich and Wanner, "Geometric Numerical
//! Integration", section IV.4.

use super::super::algebra::Twist;
use super::super::body::Body;
use super::state::{Mechanism, Member};
use super::system::where_free;
use crate::engine::cpu::lanes::Lanes;
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::MechanismModel;
use crate::engine::rigid::tuning::{DEEP_SHARE, TINY};

impl<L: Lanes> Mechanism<L> {
    /// The share is at most θ, so that a mechanism at rest stays so. A mechanism that hangs on nothing keeps
    /// its momentum, as only its motion about its centre of mass counts.
    #[inline(always)]
    pub(super) fn plan_repayment(&mut self, model: &MechanismModel, bodies: &[Body<L>]) {
        let (free, zero) = (&model.members[..model.free], self.turn.zero());
        let mut drift = V3::all(zero);
        if model.floats() {
            let mut whole = zero;
            for own in free {
                let own = &bodies[own.body].dynamics;
                let mass = own.pivot_scale[0].recip();
                (drift, whole) = (drift + own.velocity.high * mass, whole + mass);
            }
            drift = drift * whole.recip();
        }
        let mut twice = zero;
        for own in free {
            let body = &bodies[own.body];
            let speed = body.mean_speed(&motion(body, drift));
            twice += speed * speed / body.dynamics.pivot_scale[0];
        }
        let most = self.turn.min(DEEP_SHARE);
        let share = (self.debt / twice.max(TINY)).min(most).max(-most);
        for (member, own) in self.members.iter_mut().zip(free) {
            member.repayment = motion(&bodies[own.body], drift) * share;
        }
    }

    /// Its joints' part of the work that a position correction does against the other forces.
    #[inline(always)]
    pub fn work_of_correction(&mut self, model: &MechanismModel, bodies: &[Body<L>]) -> L {
        self.multiply(
            model,
            #[inline(always)]
            |_, member| bodies[model.members[member].body].deltas.external,
            #[inline(always)]
            |rows, forced| rows.change = forced,
        );
        let mut work = self.turn.zero();
        for rows in &self.rows {
            for row in 0..6 {
                work += (rows.kept[row] - rows.impulse[row]) * rows.change[row];
            }
        }
        work
    }

    /// Once the velocities are solved: takes the work that the repayment has done off the debt.
    #[inline(always)]
    pub(super) fn count_repayment(&mut self, model: &MechanismModel, bodies: &[Body<L>]) {
        for (Member { repayment, .. }, own) in self.members.iter().zip(&model.members[..model.free])
        {
            let Body { pose, dynamics, deltas, inertia, .. } = &bodies[own.body];
            let mean = dynamics.twist() + deltas.solver.change * self.turn.splat(0.5);
            let turning = pose
                .axes
                .local(repayment.angular)
                .times(*inertia)
                .dot(pose.axes.local(mean.angular));
            self.debt -= repayment.linear.dot(mean.linear) / dynamics.pivot_scale[0] + turning;
        }
    }
}

/// A body's velocity less `drift`, along the axes on which forces act.
#[inline(always)]
fn motion<L: Lanes>(body: &Body<L>, drift: V3<L>) -> Twist<L> {
    let Twist { linear, angular } = body.dynamics.twist();
    let angular = where_free(angular, body.dynamics.inverse_mass.angular.diagonal_of());
    Twist { linear: (linear - drift).times(body.unlocked), angular }
}
