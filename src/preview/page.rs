//! One rendering of the preview's page. After an error it keeps the last results, under the message.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use super::Subject;
use super::controls::{self, Chosen, Control};
use crate::Diagnostic;
use crate::locate::check_engines;
use crate::notebook::Study;
use crate::report::template::{Layout, STUDY_SCRIPT};
use crate::report::{self, escape};
use crate::results::{Outcome, RunOutcome, Verdict};
use crate::units;

const SCRIPTS: [&str; 2] = [include_str!("assets/preview.js"), include_str!("assets/pull.js")];
const STYLE: &str = include_str!("assets/preview.css");

pub(super) struct RenderedPage {
    pub version: u64,
    pub html: String,
    pub controls: Vec<Control>,
    /// The results of the last run that worked.
    pub results: Option<Arc<Results>>,
    /// How the run went, for the terminal.
    pub summary: String,
    /// The file that its error points at, which may be a model that has never loaded.
    blamed: Option<String>,
}

pub(super) struct Results {
    pub study: Study,
    pub outcome: Outcome,
    article: String,
}

impl RenderedPage {
    pub fn render(subject: &Subject, chosen: &Chosen, version: u64, last: Option<&Self>) -> Self {
        let started = Instant::now();
        let mut controls = last.map(|last| last.controls.clone()).unwrap_or_default();
        let outcome = run(subject, chosen, &mut controls);
        let error = outcome.as_ref().err().and_then(|error| error.downcast_ref::<Diagnostic>());
        let blamed = error.and_then(Diagnostic::place).map(|place| place.0.to_owned());
        let (results, status, message, summary) = match outcome {
            Ok(results) => {
                let time = units::quantity_to(started.elapsed().as_secs_f64(), "s", 2);
                let status = format!("ran in {time}{}", failures(&results.outcome));
                (Some(Arc::new(results)), status.clone(), String::new(), status)
            }
            Err(error) => {
                let message = format!("<pre>{}</pre>", escape(&error.to_string()));
                let results = last.and_then(|last| last.results.clone());
                (results, "error".into(), message, error.to_string())
            }
        };
        let body = format!(
            "{}<div id=\"problem\" class=\"callout fail\" role=\"alert\">{message}</div>{}",
            controls::panel(&controls, chosen, version, &status),
            results.as_ref().map_or("<main></main>", |results| &results.article),
        );
        let layout = Layout {
            title: results.as_ref().map_or("Preview", |results| &results.study.title),
            modules: &[STUDY_SCRIPT, &SCRIPTS].concat(),
            more_style: STYLE,
            served: true,
            ..Layout::default()
        };
        let html = layout.around(&body).unwrap_or_else(|error| escape(&error.to_string()));
        Self { version, html, controls, results, summary, blamed }
    }

    /// The files of cases, models, meshes and data that the study reads.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        let studies = || self.results.iter().map(|results| &results.study);
        let data = studies()
            .flat_map(|study| study.references.all_data())
            .flat_map(|own| &own.1.set.files);
        let files = studies().flat_map(|study| &study.files).map(|file| &file.path);
        files.chain(data.map(|file| &file.0)).chain(&self.blamed).map(Path::new)
    }

    /// A file that the page links. It is written only when asked for.
    pub fn file(&self, name: &str) -> Option<Vec<u8>> {
        let results = self.results.as_ref()?;
        let mut bytes = Vec::new();
        let traced =
            results.outcome.runs.iter().find(|run| RunOutcome::trace_file(&run.name) == name);
        if let Some(trace) = traced.and_then(|run| run.trace.as_ref()) {
            return trace.write_parquet(&mut bytes).ok().map(|()| bytes);
        }
        match name.rsplit_once('.').map(|(run, kind)| (results.outcome.table(run), kind)) {
            Some((Some(table), "csv")) => table.write_csv(&mut bytes).ok()?,
            Some((Some(table), "parquet")) => table.write_parquet(&mut bytes).ok()?,
            _ => {
                let mut models = results.outcome.runs.iter().flat_map(|run| &run.models);
                let mut replays = report::replay_files(&results.study, &results.outcome);
                match models.find(|model| model.file == name) {
                    Some(model) => bytes.extend(model.text.bytes()),
                    None => replays.find(|replay| replay.name == name)?.write(&mut bytes).ok()?,
                }
            }
        }
        Some(bytes)
    }
}

/// The controls follow the study as written, even if it fails with the values chosen.
fn run(
    subject: &Subject,
    chosen: &Chosen,
    controls: &mut Vec<Control>,
) -> Result<Results, Box<dyn Error>> {
    let mut study = subject.selection.load(&subject.overrides)?.remove(0);
    *controls = controls::of(&study);
    // An edit may have removed a parameter that the reader had set.
    let fits = |name: &str, value| controls.iter().any(|c| c.name == name && c.takes(value));
    let set: Vec<_> = chosen.iter().filter(|(name, value)| fits(name, value)).collect();
    if !set.is_empty() {
        let replaced =
            |given: &String| set.iter().any(|(name, _)| given.split('=').next() == Some(name));
        let given = subject.overrides.iter().filter(|given| !replaced(given)).cloned();
        let all: Vec<String> =
            given.chain(set.iter().map(|(name, value)| format!("{name}={value}"))).collect();
        study = subject.selection.load(&all)?.remove(0);
        controls::follow(controls, &study, chosen);
    }
    check_engines(&study, &subject.registry)?;
    let outcome = subject.runner.run(&study)?;
    let article = report::article(&study, &outcome, &[])?;
    Ok(Results { study, outcome, article })
}

fn failures(outcome: &Outcome) -> String {
    let checks = outcome.checks();
    let verdicts = checks.iter().map(|check| check.engines());
    match verdicts.filter(|all| all.iter().any(|own| own.verdict() == Verdict::Fail)).count() {
        0 => String::new(),
        failed => format!("; failing checks: {failed} of {}", checks.len()),
    }
}
