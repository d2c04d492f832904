//! Whether the driver is at work on a shader, for a progress bar to say.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

static BEGUN: AtomicUsize = AtomicUsize::new(0);
static ENDED: AtomicUsize = AtomicUsize::new(0);

/// Lives as long as that work may last.
pub struct Compiling(());

impl Compiling {
    pub fn begin() -> Self {
        BEGUN.fetch_add(1, SeqCst);
        Self(())
    }

    /// While any lives, a number that changes with each that begins.
    pub fn latest() -> Option<usize> {
        let ended = ENDED.load(SeqCst);
        Some(BEGUN.load(SeqCst)).filter(|&begun| begun > ended)
    }
}

impl Drop for Compiling {
    fn drop(&mut self) {
        ENDED.fetch_add(1, SeqCst);
    }
}
