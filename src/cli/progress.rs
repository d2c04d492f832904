//! The progress bar, or in a log a line now and then, with the time left.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::cli::terminal;
use crate::engine::GpuEngine;
use crate::runner::Progress;

const TEMPLATE: &str = "{msg} [{wide_bar}] {percent:>3}%, {eta} left";
const COMPILING: &str = "compiling a shader for gpu, which the driver keeps for later runs";
/// A log gets its first line after this long, and each later one after twice the last gap.
const FIRST_LINE: Duration = Duration::from_secs(5);
const LONGEST_GAP: Duration = Duration::from_secs(600);
/// How often it looks whether a shader is being compiled.
const GLANCE: Duration = Duration::from_millis(200);

pub struct Bar {
    shown: Arc<Shown>,
    /// When a fit's round last got a line in the log, or the first one began.
    last_round: Mutex<Option<Instant>>,
}

struct Shown {
    bar: ProgressBar,
    /// When this stretch of work began, and how long after that the next line is due.
    log: Mutex<(Instant, Duration)>,
}

/// A shader's number, since when it has been compiled, and whether the log has said so.
type Compiling = (usize, Instant, bool);

fn style(template: &str) -> ProgressStyle {
    let style = ProgressStyle::with_template(template).unwrap_or(ProgressStyle::default_bar());
    style.progress_chars("=> ")
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Bar {
    pub fn new() -> Self {
        let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr_with_hz(10));
        bar.set_style(style(TEMPLATE));
        let shown = Arc::new(Shown { bar, log: Mutex::new((Instant::now(), FIRST_LINE)) });
        let watched = Arc::downgrade(&shown);
        // No work advances while a driver compiles, so nothing else would speak.
        std::thread::spawn(move || {
            let mut compiling = None;
            while let Some(now) = watched.upgrade().map(|own| own.watch_shaders(compiling)) {
                compiling = now;
                std::thread::sleep(GLANCE);
            }
        });
        Self { shown, last_round: Mutex::new(None) }
    }

    /// Makes room for other output.
    pub fn clear(&self) {
        self.shown.bar.finish_and_clear();
    }
}

impl Shown {
    /// Says that a shader is being compiled, and keeps that time out of the estimate of what is left.
    fn watch_shaders(&self, before: Option<Compiling>) -> Option<Compiling> {
        let Some(number) = GpuEngine::compiling() else {
            if before.is_some() {
                self.bar.set_style(style(TEMPLATE));
                self.bar.reset_eta();
            }
            return None;
        };
        let (_, since, mut said) =
            before.filter(|own| own.0 == number).unwrap_or((number, Instant::now(), false));
        locked(&self.log).0 += GLANCE;
        self.bar.set_style(style(&format!("{{msg}}: {COMPILING} ({{elapsed}})")));
        if !self.bar.is_finished() {
            self.bar.tick();
        }
        if !said && self.bar.is_hidden() && since.elapsed() > FIRST_LINE {
            terminal::note(format!("{}: {COMPILING}", self.bar.message()));
            said = true;
        }
        Some((number, since, said))
    }
}

impl Progress for Bar {
    fn begin(&self, label: &str, work: u64) {
        let Shown { bar, log } = &*self.shown;
        *locked(log) = (Instant::now(), FIRST_LINE);
        bar.set_message(terminal::printable(label));
        bar.set_length(work);
        bar.reset();
    }

    fn round(&self, label: &str) {
        let mut last = locked(&self.last_round);
        let is_due = last.get_or_insert_with(Instant::now).elapsed() > FIRST_LINE;
        if is_due && self.shown.bar.is_hidden() {
            *last = Some(Instant::now());
            terminal::note(label);
        }
    }

    fn advance(&self, work: u64) {
        let Shown { bar, log } = &*self.shown;
        bar.inc(work);
        let Ok(mut log) = log.try_lock() else { return };
        let elapsed = log.0.elapsed();
        if elapsed > log.1 && bar.is_hidden() && bar.position() > 0 {
            log.1 = elapsed + elapsed.min(LONGEST_GAP);
            let done = bar.position() as f64 / bar.length().unwrap_or(1).max(1) as f64;
            let left = Duration::try_from_secs_f64(elapsed.as_secs_f64() * (1.0 / done - 1.0));
            let (label, left) = (bar.message(), HumanDuration(left.unwrap_or_default()));
            terminal::note(format!("{label}: {:.0}% done, {left} left", 100.0 * done));
        }
    }
}
