//! Abandoning work that is under way.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// A switch by which one thread tells others that their work is no longer wanted. Once they have
/// seen it set, it stays so.
#[derive(Clone, Debug)]
pub(crate) struct Cancel {
    requested: Arc<AtomicBool>,
    earliest: Instant,
}

thread_local! {
    static CURRENT: RefCell<Option<Cancel>> = const { RefCell::new(None) };
}

impl Cancel {
    /// One that takes no effect for the first `grace`, so that short work always gets done.
    pub fn after(grace: Duration) -> Self {
        Self { requested: Arc::default(), earliest: Instant::now() + grace }
    }

    pub fn request(&self) {
        self.requested.store(true, Ordering::SeqCst);
    }

    pub fn is_set(&self) -> bool {
        self.requested.load(Ordering::SeqCst) && Instant::now() >= self.earliest
    }

    /// Calls into an engine, which may then ask [`Self::is_set_here`] while it waits. The public
    /// traits have no argument that could carry the switch.
    pub fn over<T>(cancel: Option<&Self>, call: impl FnOnce() -> T) -> T {
        let outer = CURRENT.replace(cancel.cloned());
        let result = call();
        CURRENT.set(outer);
        result
    }

    /// Whether the work that this thread is doing has been abandoned.
    pub fn is_set_here() -> bool {
        CURRENT.with_borrow(|cancel| cancel.as_ref().is_some_and(Self::is_set))
    }
}
