//! Polars panics on some damaged files. That must end as an error about the file.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use polars::prelude::{PolarsResult, polars_err};
use polars_parquet_format::FileMetaData;
use polars_parquet_format::thrift::protocol::TCompactInputProtocol;
use polars_parquet_format::thrift::{Error, ProtocolErrorKind};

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

/// Polars reserves memory for a list in the footer by the length that it claims, and a failed
/// allocation cannot be caught. So a parser that keeps within a bound goes first.
pub(super) fn check_footer(bytes: &[u8]) -> PolarsResult<()> {
    let footer = || {
        let (rest, length) = bytes.strip_suffix(super::MAGIC)?.split_last_chunk()?;
        rest.get(rest.len().checked_sub(u32::from_le_bytes(*length) as usize)?..)
    };
    let footer = footer().ok_or_else(|| polars_err!(ComputeError: "its end is missing"))?;
    // The bound counts bytes in memory, of which one byte in the file may take several.
    let mut protocol = TCompactInputProtocol::new(footer, 16 * footer.len() + 1024);
    match FileMetaData::read_from_in_protocol(&mut protocol) {
        Err(Error::Protocol(error)) if error.kind == ProtocolErrorKind::SizeLimit => {
            Err(polars_err!(ComputeError: "its footer claims more than it holds"))
        }
        // This parser also stops at newer types of columns, which polars can read.
        _ => Ok(()),
    }
}
