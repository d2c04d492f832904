//! What a simulation found in one row.

use serde::{Deserialize, Serialize};

use crate::engine::EngineError;
use crate::results::Status;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct RowResult {
    pub values: Box<[f64]>,
    /// Why it has no values. It is boxed to keep the many rows without trouble small.
    pub trouble: Option<Box<(Status, String)>>,
    /// What the solver knows to be wrong with its values.
    pub fault: Option<Box<str>>,
}

impl RowResult {
    pub fn trouble(status: Status, note: impl Into<String>) -> Self {
        Self { trouble: Some(Box::new((status, note.into()))), ..Self::default() }
    }
}

impl From<EngineError> for RowResult {
    fn from(error: EngineError) -> Self {
        match error {
            EngineError::Missing(why) => Self::trouble(Status::Skipped, why),
            EngineError::Unsupported(why) => Self::trouble(Status::Unsupported, why),
            EngineError::Failed(why) => Self::trouble(Status::Error, why),
        }
    }
}
