//! How far the attempt under way has come.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use crate::runner::Progress;

#[derive(Default)]
pub(super) struct Meter(Mutex<Stretch>);

#[derive(Default)]
struct Stretch {
    label: String,
    work: u64,
    done: u64,
    began: Option<Instant>,
}

impl Meter {
    fn lock(&self) -> MutexGuard<'_, Stretch> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Begins a stretch whose work cannot be counted.
    pub fn stage(&self, label: &str) {
        *self.lock() = Stretch { label: label.into(), ..Stretch::default() };
    }

    /// What is being done, in words, and the share of it that is done, if that is known.
    pub fn read(&self) -> (String, Option<f64>) {
        let Stretch { label, work, done, began } = &*self.lock();
        let Some(began) = began.filter(|_| *work > 0) else { return (format!("{label}…"), None) };
        let share = (*done as f64 / *work as f64).min(1.0);
        // Rounded down, so that 100% means done. The clock shows life where the share hardly moves.
        let (percent, seconds) = ((share * 1000.0).floor() / 10.0, began.elapsed().as_secs());
        (format!("{label}: {percent:.1}% after {seconds} s"), Some(share))
    }
}

impl Progress for Meter {
    fn begin(&self, label: &str, work: u64) {
        // The label starts with the name of the study, which the reader knows.
        let run = label.split_once(" › ").map_or(label, |parts| parts.1);
        *self.lock() =
            Stretch { label: format!("running {run}"), work, done: 0, began: Some(Instant::now()) };
    }

    fn advance(&self, work: u64) {
        self.lock().done += work;
    }
}
