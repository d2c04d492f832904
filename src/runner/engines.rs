//! The selected engines, each asked once whether it is here.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::engine::{Engine, EngineError, EngineInfo, Entry};
use crate::input::Diagnostic;
use crate::notebook::Run;
use crate::scene::Value;

pub(super) struct SelectedEngine {
    pub engine: Arc<dyn Engine>,
    pub info: Result<EngineInfo, EngineError>,
}

impl SelectedEngine {
    pub fn new(entry: &Entry) -> Self {
        Self { engine: entry.engine.clone(), info: guarded(|| entry.engine.info()) }
    }

    pub fn name(&self) -> &str {
        self.engine.name()
    }

    /// Whether more worlds in a batch cost it little, as with the built-in solvers.
    pub fn is_batched(&self) -> bool {
        self.engine.capabilities().batched
    }

    /// Refuses an option of its family that it does not have, or a value that it does not take.
    pub fn check_options(
        &self,
        run: &Run,
        options: &BTreeMap<String, Value>,
    ) -> Result<(), Diagnostic> {
        for (name, value) in options.iter().filter(|_| self.info.is_ok()) {
            let parameter = run.grid.parameter(&format!("{}.{name}", self.engine.family()));
            let span = parameter.and_then(|parameter| parameter.span.as_ref()).unwrap_or(&run.span);
            self.engine.check_option(name, value).map_err(|error| error.at(span))?;
        }
        if options.len() > 1 {
            self.engine.check_together(options).map_err(|error| error.at(&run.span))?;
        }
        Ok(())
    }
}

/// Calls into an engine. If it panics, only the work in hand is lost.
pub(crate) fn guarded<T>(call: impl FnOnce() -> Result<T, EngineError>) -> Result<T, EngineError> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let words = panic.downcast_ref::<String>().map(String::as_str);
        let words = words.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Err(EngineError::Failed(format!("the engine crashed: {words}")))
    })
}
