//! The progress bar, or in a log a line now and then, with the time left.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::cli::terminal;
use crate::runner::Progress;

const TEMPLATE: &str = "{msg} [{wide_bar}] {percent:>3}%, {eta} left";
/// A log gets its first line after this long, and each later one after twice the last gap.
const FIRST_LINE: Duration = Duration::from_secs(5);
const LONGEST_GAP: Duration = Duration::from_secs(600);

pub struct Bar {
    bar: ProgressBar,
    /// When this stretch of work began, and how long after that the next line is due.
    log: Mutex<(Instant, Duration)>,
    /// When a fit's round last got a line in the log, or the first one began.
    last_round: Mutex<Option<Instant>>,
}

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template(TEMPLATE).unwrap_or(ProgressStyle::default_bar());
        let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr_with_hz(10));
        bar.set_style(style.progress_chars("=> "));
        Self { bar, log: Mutex::new((Instant::now(), FIRST_LINE)), last_round: Mutex::new(None) }
    }

    /// Makes room for other output.
    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

impl Progress for Bar {
    fn begin(&self, label: &str, work: u64) {
        *self.log.lock().unwrap_or_else(PoisonError::into_inner) = (Instant::now(), FIRST_LINE);
        self.bar.set_message(terminal::printable(label));
        self.bar.set_length(work);
        self.bar.reset();
    }

    fn round(&self, label: &str) {
        let mut last = self.last_round.lock().unwrap_or_else(PoisonError::into_inner);
        if last.get_or_insert_with(Instant::now).elapsed() > FIRST_LINE && self.bar.is_hidden() {
            *last = Some(Instant::now());
            terminal::note(label);
        }
    }

    fn advance(&self, work: u64) {
        self.bar.inc(work);
        let Ok(mut log) = self.log.try_lock() else { return };
        let elapsed = log.0.elapsed();
        if elapsed > log.1 && self.bar.is_hidden() && self.bar.position() > 0 {
            log.1 = elapsed + elapsed.min(LONGEST_GAP);
            let done = self.bar.position() as f64 / self.bar.length().unwrap_or(1).max(1) as f64;
            let left = Duration::try_from_secs_f64(elapsed.as_secs_f64() * (1.0 / done - 1.0));
            let (label, left) = (self.bar.message(), HumanDuration(left.unwrap_or_default()));
            terminal::note(format!("{label}: {:.0}% done, {left} left", 100.0 * done));
        }
    }
}
