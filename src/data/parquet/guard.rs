//! Polars panics on some damaged files. That must end as an error about the file.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use polars::prelude::PolarsResult;

use crate::input::{Diagnostic, Result, unreadable};

thread_local! {
    /// Whether a panic of this thread will be caught, so that it must not be printed.
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

pub(super) fn damaged(path: &str, why: impl Display) -> Diagnostic {
    unreadable(
        path,
        format!("it is damaged, or uses a part of Parquet that is not supported: {why}"),
    )
    .hint("copy it again, or write it anew with the default settings of pandas or pyarrow")
}

pub(super) fn guarded<T>(path: &str, read: impl FnOnce() -> PolarsResult<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                print(panic);
            }
        }));
    });
    IS_GUARDED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    IS_GUARDED.set(false);
    match outcome {
        Ok(read) => read.map_err(|error| damaged(path, error)),
        Err(_) => Err(damaged(path, "its contents do not fit together")),
    }
}
