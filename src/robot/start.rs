//! Where a robot's hinges and slides start.

use super::Robot;
use super::tree::TreeJoint;

impl Robot {
    /// Starts these joints at these positions. Any other that follows one of them goes with it.
    pub fn start_at(&mut self, given: &[(usize, f64)]) {
        for &(joint, position) in given {
            (self.joints[joint].start, self.joints[joint].is_moved) = (position, true);
        }
        self.settle_followers(|leader, follower| {
            leader.is_moved && given.iter().all(|own| own.0 != follower)
        });
    }

    /// Starts a coupled joint where its leader puts it, if `follows` that leader and the joint's index.
    pub(super) fn settle_followers(&mut self, follows: impl Fn(&TreeJoint, usize) -> bool) {
        // Each pass settles one more joint of every chain.
        for own in std::iter::repeat_n(&self.couplings, self.couplings.len()).flatten() {
            let leader = own.leader.map(|index| &self.joints[index]);
            if let Some(leader) = leader.filter(|leader| follows(leader, own.follower)) {
                let travel = own.offset + own.ratio * (leader.start - leader.reference);
                let (is_moved, follower) = (leader.is_moved, &mut self.joints[own.follower]);
                (follower.start, follower.is_moved) = (follower.reference + travel, is_moved);
            }
        }
    }
}
