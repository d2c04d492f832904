//! How many dispatches go in one submission. A driver resets a card that spends too long on one:
//! after 2 s on Windows, and after 2 to 10 s on other desktops.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// In one submission. More would save nothing.
pub const MOST_DISPATCHES: usize = 256;

/// Until some have been timed.
const FIRST_DISPATCHES: usize = 16;

/// For a submission. It leaves room for dispatches that take eight times as long as those timed.
const TARGET: Duration = Duration::from_millis(250);

pub struct Watchdog {
    /// `None` on a software adapter, which has no watchdog.
    allowed: Option<usize>,
    /// For each submission that is not known to have finished: the earliest time at which it can
    /// have begun, and the stream's count of dispatches at its end.
    pending: VecDeque<(Instant, u64)>,
    /// That count at the end of the last one that has finished.
    finished: u64,
}

impl Watchdog {
    pub fn new(software: bool) -> Self {
        let allowed = (!software).then_some(FIRST_DISPATCHES);
        Self { allowed, pending: VecDeque::new(), finished: 0 }
    }

    /// For the next submission.
    pub fn dispatches(&self) -> usize {
        self.allowed.unwrap_or(MOST_DISPATCHES)
    }

    pub fn submitted(&mut self, now: Instant, dispatches: u64) {
        self.pending.push_back((now, dispatches));
    }

    /// The host has seen this count of dispatches done. If it looked late, or shared the card, it
    /// takes them for slower than they are, which costs only a few more submissions.
    pub fn finished(&mut self, now: Instant, dispatches: u64) {
        let began = self.pending.front().map_or(now, |first| first.0);
        self.pending.retain(|own| own.1 > dispatches);
        let count = dispatches.saturating_sub(self.finished);
        if count == 0 {
            return;
        }
        self.finished = dispatches;
        self.pending.iter_mut().for_each(|own| own.0 = now);
        let fitting = count as f64 * TARGET.div_duration_f64(now - began);
        // Dispatches that found their worlds finished are quick, so the count grows by steps.
        let next = |before: usize| (fitting as usize).clamp(1, MOST_DISPATCHES.min(2 * before));
        self.allowed = self.allowed.map(next);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The dispatches in each submission, on a card that takes this long for each of them.
    fn submissions(software: bool, milliseconds: &[u32]) -> Vec<usize> {
        let (mut watchdog, mut now, mut total) = (Watchdog::new(software), Instant::now(), 0);
        let submit = |each: &u32| {
            let count = watchdog.dispatches();
            total += count as u64;
            watchdog.submitted(now, total);
            now += Duration::from_millis(count as u64) * *each;
            watchdog.finished(now, total);
            // The host's own work in between does not count.
            now += Duration::from_secs(5);
            count
        };
        milliseconds.iter().map(submit).collect()
    }

    #[test]
    fn submissions_grow_on_a_quick_card_and_shrink_at_once_when_the_work_gets_heavy() {
        assert_eq!(submissions(false, &[0; 6]), [16, 32, 64, 128, 256, 256]);
        assert_eq!(submissions(false, &[2, 2, 2, 2, 12, 12]), [16, 32, 64, 125, 125, 20]);
        assert_eq!(submissions(false, &[400; 3]), [16, 1, 1]);
        assert_eq!(submissions(true, &[400; 3]), [MOST_DISPATCHES; 3]);
    }
}
