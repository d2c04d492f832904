//! What the preview's threads share: what the reader wishes to see, and what there is to show.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use super::attempt::{Problem, Results};
use super::controls::{Chosen, Control};
use super::meter::Meter;
use crate::engine::Cancel;

/// No run is abandoned this young, so that a quick study keeps up with a slider that is moving.
const SHORT_RUN: Duration = Duration::from_millis(300);

/// All that a page depends on.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Wish {
    pub chosen: Chosen,
    /// How often the study's files have changed.
    pub saves: u64,
}

#[derive(Default)]
pub(super) struct State {
    /// Grows with every change to the rest.
    pub revision: u64,
    pub wish: Wish,
    /// The attempt under way.
    attempt: Option<(Wish, Cancel)>,
    /// The wish of the last attempt that came to its end.
    pub answered: Option<Wish>,
    /// Why that one failed, if it did.
    pub problem: Option<Problem>,
    /// Of the last attempt that worked, with the revision that brought them.
    pub results: Option<(u64, Arc<Results>)>,
    /// The choices that those results are for.
    shown: Chosen,
    /// Of the study as it was last read.
    pub controls: Vec<Control>,
    /// The wish that the reader went back to by cancelling, and what they gave up.
    pub undone: Option<(Wish, String)>,
    /// The wish whose run the reader cancelled, having no choice to take back.
    halted: Option<Wish>,
}

impl State {
    pub fn is_up_to_date(&self) -> bool {
        self.answered.as_ref() == Some(&self.wish)
    }

    pub fn is_halted(&self) -> bool {
        !self.is_up_to_date() && self.halted.is_some()
    }

    pub fn is_running(&self) -> bool {
        !self.is_up_to_date() && self.halted.is_none()
    }

    /// Whether an attempt is under way that nobody waits for.
    pub fn is_stopping(&self) -> bool {
        let attempt = self.attempt.as_ref();
        attempt
            .is_some_and(|(wish, cancel)| *wish != self.wish || self.is_halted() || cancel.is_set())
    }

    /// Sets the controls back to the values of the page that is shown. If they have those, it is the
    /// study's own run that takes long, and that waits for the next change.
    pub fn cancel(&mut self) {
        if !self.is_running() {
            return;
        }
        let wished = std::mem::replace(&mut self.wish.chosen, self.shown.clone());
        let set = wished.iter().filter(|&(name, text)| self.shown.get(name) != Some(text));
        let reset = self.shown.keys().filter(|&name| !wished.contains_key(name));
        let changes = set.map(|(name, text)| format!("{name} = {text}"));
        let changes = Vec::from_iter(changes.chain(reset.map(|name| format!("resetting {name}"))));
        if changes.is_empty() {
            self.halted = Some(self.wish.clone());
        } else {
            self.undone = Some((self.wish.clone(), changes.join(", ")));
        }
    }

    pub fn resume(&mut self) {
        self.halted = None;
    }

    /// `ending` is `None` if the attempt was abandoned.
    pub fn end_attempt(&mut self, wish: Wish, ending: Option<Result<Results, Problem>>) {
        self.attempt = None;
        match ending {
            None => return,
            Some(Ok(results)) => {
                (self.results, self.problem) = (Some((self.revision, Arc::new(results))), None);
                self.shown.clone_from(&wish.chosen);
            }
            Some(Err(problem)) => self.problem = Some(problem),
        }
        self.answered = Some(wish);
    }
}

pub(super) struct Shared {
    state: Mutex<State>,
    changed: Condvar,
    pub meter: Arc<Meter>,
}

impl Shared {
    pub fn new() -> Self {
        // A page left open from an earlier preview on this port must not take ours for its own.
        let revision = SystemTime::UNIX_EPOCH.elapsed().map_or(1, |time| time.as_micros() as u64);
        let state = Mutex::new(State { revision, ..State::default() });
        Self { state, changed: Condvar::new(), meter: Arc::default() }
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes the state, and abandons an attempt that this leaves out of date.
    pub fn update(&self, change: impl FnOnce(&mut State)) {
        let state = &mut *self.lock();
        state.revision += 1;
        change(state);
        state.undone.take_if(|undone| undone.0 != state.wish);
        state.halted.take_if(|halted| *halted != state.wish);
        if let Some((_, cancel)) = state.attempt.as_ref().filter(|_| state.is_stopping()) {
            cancel.request();
        }
        self.changed.notify_all();
    }

    /// The state once it is `ready`, or when the time is up.
    pub fn wait(
        &self,
        patience: Duration,
        ready: impl Fn(&State) -> bool,
    ) -> MutexGuard<'_, State> {
        let waited = self.changed.wait_timeout_while(self.lock(), patience, |state| !ready(state));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }

    /// Waits until there is something to do.
    pub fn begin_attempt(&self) -> (Wish, Cancel) {
        let mut state = self.wait(Duration::MAX, State::is_running);
        let attempt = (state.wish.clone(), Cancel::after(SHORT_RUN));
        state.attempt = Some(attempt.clone());
        self.meter.stage("reading the study");
        attempt
    }
}
