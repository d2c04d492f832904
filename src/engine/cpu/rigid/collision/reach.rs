//! The check that no body has outrun its reach.
//!
//! A body looks for contacts as far as its own speed can carry it. One that is struck within the
//! step may go much further, into something that it has no contact with. Only the solve can tell,
//! as the blow may come through a chain of others, so the step is then made again.

use super::super::body::Body;
use super::collider::{Collider, Shape};
use super::path::visible_spin;
use crate::engine::cpu::lanes::{Lanes, Mask};
use crate::engine::rigid::tuning::{DEEP_SHARE, REACH_STEPS, SKIN_SHARE};

/// If the solved velocity takes the body deep beyond its reach, gives it a longer one and says so.
/// `shape` is one of its colliders. The whole spin moves one that `is_part`, whatever its shape.
#[inline(always)]
pub fn widen_reach<L: Lanes>(
    body: &mut Body<L>,
    shape: &Shape<L>,
    [is_part, jointed]: [bool; 2],
    step: L,
) -> L::Mask {
    // A drive may close a gripper from rest, which is no blow and has to be exact.
    let deep = shape.thickness * if jointed { SKIN_SHARE } else { DEEP_SHARE };
    let change = body.deltas.solver.change;
    let blow = change - body.deltas.external;
    let most = blow.linear.abs() + blow.angular.abs() * body.radius;
    let struck = ((most.x + most.y + most.z) * step).gt(deep);
    if !struck.any() {
        return struck;
    }
    let (pose, twist) = (&mut body.pose, body.dynamics.twist() + change);
    let spin = if is_part {
        twist.angular
    } else {
        visible_spin(Collider::new(shape, pose), twist.angular)
    };
    let way = (twist.linear.length() + spin.length() * body.radius) * step;
    let outran = struck & way.gt(pose.reach + deep);
    pose.reach = pose.reach.replace(outran, way * REACH_STEPS);
    pose.kick = pose.kick.replace(outran, twist.linear - pose.velocity);
    outran
}
