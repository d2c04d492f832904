//! What made a study's results.

use std::collections::{BTreeMap, BTreeSet};

use sysinfo::{CpuRefreshKind, RefreshKind, System};

use super::engines::SelectedEngine;
use crate::engine::EngineError;
use crate::notebook::Study;
use crate::results::summary::Swept;
use crate::results::{Column, Provenance, RunOutcome};

/// The most values of one option that are listed.
const LISTED: usize = 16;

pub(super) fn of(study: &Study, engines: &[SelectedEngine], runs: &[RunOutcome]) -> Provenance {
    let present =
        engines.iter().filter_map(|engine| Some((engine.name().into(), engine.info.clone().ok()?)));
    let missing = engines.iter().filter_map(|engine| match &engine.info {
        Err(EngineError::Missing(why)) => Some((engine.name().into(), why.clone())),
        _ => None,
    });
    let gpu = engines.iter().find(|engine| engine.engine.capabilities().graphics_adapter);
    Provenance {
        sha256: study.source.sha256.clone(),
        version: env!("CARGO_PKG_VERSION").into(),
        commit: option_env!("STICTION_COMMIT").map(String::from),
        cpu: processor(),
        gpu: gpu.and_then(|gpu| Some(gpu.info.as_ref().ok()?.device.clone())),
        engines: present.collect(),
        swept: engines.iter().filter_map(|engine| swept(engine, runs)).collect(),
        missing: missing.collect(),
        overrides: study.overrides.clone(),
        source: study.argument(),
    }
}

/// An engine's name, with those of its settings that have another value than its own in any row.
fn swept(
    engine: &SelectedEngine,
    runs: &[RunOutcome],
) -> Option<(String, BTreeMap<String, Swept>)> {
    let prefix = format!("{}.", engine.engine.family());
    let prefix = if engine.engine.capabilities().solver_settings { "" } else { &prefix };
    let parts = || {
        let parts = runs.iter().flat_map(|run| run.table.parts.iter().map(|own| (&run.table, own)));
        parts.filter(|(_, part)| part.engine == engine.name())
    };
    let settings = &engine.info.as_ref().ok()?.settings;
    // An option may have no value unless a study gives it one.
    let columns = parts().flat_map(|(table, _)| table.columns()).map(Column::name);
    let given = columns.filter_map(|name| name.strip_prefix(prefix).filter(|_| !prefix.is_empty()));
    let names: BTreeSet<&str> = settings.keys().map(String::as_str).chain(given).collect();
    let of_name = |name: &str| {
        let (own, mut values) = (settings.get(name), Vec::new());
        for (table, part) in parts() {
            let name = format!("{prefix}{name}");
            let column = table.column(&name);
            let varies = table.grid.parameter(&name).is_some_and(|own| own.varies.at_all());
            for row in part.rows.clone().take(if varies { usize::MAX } else { 1 }) {
                let value = column.and_then(|column| column.value(row)).or_else(|| own.cloned());
                values.extend(
                    value.filter(|value| values.len() <= LISTED && !values.contains(value)),
                );
            }
        }
        let more = values.len() > LISTED;
        values.truncate(LISTED);
        values.iter().any(|value| Some(value) != own).then(|| (name.into(), Swept { values, more }))
    };
    let swept: BTreeMap<_, _> = names.into_iter().filter_map(of_name).collect();
    (!swept.is_empty()).then(|| (engine.name().into(), swept))
}

/// The processor's model, or its architecture if it has no name.
pub(crate) fn processor() -> String {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let model = system.cpus().first().map(|cpu| cpu.brand().trim()).filter(|name| !name.is_empty());
    model.unwrap_or(std::env::consts::ARCH).into()
}
