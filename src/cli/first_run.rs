//! Keeps a first run from waiting for the GPU, whose driver takes minutes to compile all shaders.

use std::error::Error;
use std::sync::Arc;

use crate::cli::session::Session;
use crate::cli::terminal;
use crate::engine::Entry;
use crate::input::Origin;
use crate::publish::Reports;
use crate::runner::Cache;
use crate::{Runner, Study};

/// Leaves a software adapter out of a run of the whole library. It would take many times as long as the CPU
/// engines, and its times say nothing of a card.
pub fn drop_software_adapter(entries: &mut Vec<Entry>, studies: &[Study]) {
    let is_run = |own: Origin| studies.iter().any(|study| study.name() == own.stem());
    if !Origin::library().all(is_run) {
        return;
    }
    entries.retain(|Entry { engine, .. }| {
        let Some(info) = engine.info().ok().filter(|info| info.software_device) else {
            return true;
        };
        terminal::note(format!(
            "skipping {}: its adapter is emulated in software ({}), and takes some minutes for the \
             library. `--engine cpu,cpu64,gpu` runs it all the same",
            engine.name(),
            info.device
        ));
        false
    });
}

/// Gives the studies that have no report yet one of our CPU engines alone, if `gpu` is to run too. The
/// whole run replaces it, and finds these rows in the cache.
pub fn report_cpu_engines(
    session: &Session,
    reports: &mut Reports,
    cache: Option<Arc<Cache>>,
) -> Result<(), Box<dyn Error>> {
    let here = session.entries.iter().filter(|entry| entry.engine.info().is_ok());
    let ours = here.filter(|entry| entry.engine.capabilities().built_in).cloned();
    let (on_gpu, on_cpu): (Vec<_>, Vec<_>) =
        ours.partition(|entry| entry.engine.capabilities().graphics_adapter);
    if on_gpu.is_empty() || on_cpu.is_empty() || (cache.is_none() && session.is_long()) {
        return Ok(());
    }
    let names = Vec::from_iter(on_cpu.iter().map(|entry| entry.engine.name())).join(" and ");
    let runner = Runner::of_entries(on_cpu).with_cache(cache).with_progress(session.bar.clone());
    let is_new = |study: &&Study| !reports.page(Some(study.name())).exists();
    let new: Vec<_> = session.studies.iter().filter(is_new).collect();
    for study in &new {
        // The whole run meets the same error, after it has reported the studies before this one.
        let Ok(outcome) = runner.run(study) else { break };
        reports.publish(study, &outcome)?;
    }
    session.bar.clear();
    reports.update_index()?;
    if new.first().is_some_and(|study| reports.page(Some(study.name())).exists()) {
        let page = reports.page(session.only_study());
        terminal::note(format!("{} has the rows of {names}; gpu's follow", page.display()));
    }
    Ok(())
}
