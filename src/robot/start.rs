//! Where a robot's hinges and slides start.

use super::Robot;

impl Robot {
    /// Starts these joints at these positions. Any other that follows one of them goes with it.
    pub fn start_at(&mut self, given: &[(usize, f64)]) {
        for &(joint, position) in given {
            (self.joints[joint].start, self.joints[joint].is_moved) = (position, true);
        }
        // Each pass settles one more joint of every chain.
        for own in std::iter::repeat_n(&self.couplings, self.couplings.len()).flatten() {
            let Some(leader) = own.leader.map(|index| &self.joints[index]) else { continue };
            if leader.is_moved && given.iter().all(|other| other.0 != own.follower) {
                let travel = own.offset + own.ratio * (leader.start - leader.reference);
                let follower = &mut self.joints[own.follower];
                (follower.start, follower.is_moved) = (follower.reference + travel, true);
            }
        }
    }
}
