//! `study diagnose`: writes an ordinary study that says why a model's contacts and joints creep.
//!
//! Short studies of its own first find what touches, and which settings are worth timing. The study that
//! it leaves measures all of that again, so its report follows later changes to the model.

mod cures;
mod measures;
mod rule;
mod settings;
mod subject;
mod survey;
mod write;

pub(crate) use subject::{Question, Subject, quoted};
pub(crate) use write::{findings, is_unedited};

use crate::Runner;
use crate::engine::Engine;
use crate::input::Result;

/// The engine whose friction is Coulomb's law, to rounding.
pub(crate) const REFERENCE: &str = "cpu64";

/// The text of the study. `runner` has the engine and the reference.
pub(crate) fn diagnose(
    subject: &Subject<'_>,
    engine: &dyn Engine,
    runner: &Runner,
) -> Result<String> {
    let subject = &subject::Examination { subject, engine, runner };
    let survey = survey::Survey::of(subject)?;
    let cures = cures::search(subject, &survey)?;
    write::study(subject, &survey, cures.as_ref())
}
