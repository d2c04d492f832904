//! What the browser gets of the state: the whole page, its status, and the files that it links.

use serde::Serialize;

use super::attempt::Results;
use super::meter::Meter;
use super::panel;
use super::state::State;
use crate::report::template::{Layout, STUDY_SCRIPT};
use crate::report::{self, escape};
use crate::results::RunOutcome;

const SCRIPTS: [&str; 6] = [
    include_str!("assets/server.js"),
    include_str!("assets/controls.js"),
    include_str!("assets/article.js"),
    include_str!("assets/preview.js"),
    include_str!("assets/rig.js"),
    include_str!("assets/pull.js"),
];
const STYLE: &str = include_str!("assets/preview.css");

/// All of the page but its article.
#[derive(Serialize)]
pub(super) struct Status {
    revision: u64,
    /// Names the article.
    version: u64,
    running: bool,
    /// Whether the reader has stopped the run that the page waits for.
    halted: bool,
    text: String,
    /// Of the stretch of work under way.
    share: Option<f64>,
    problem: String,
    /// As HTML.
    controls: String,
}

impl Status {
    pub fn of(state: &State, meter: &Meter) -> Self {
        // Once the reader has changed something, an error may no longer be true.
        let problem = state.problem.as_ref().filter(|_| state.is_up_to_date());
        let older = match state.results {
            Some(_) => "; the page shows an earlier run",
            None => "",
        };
        let (text, share) = match (problem, &state.results) {
            _ if state.is_halted() => (format!("cancelled{older}"), None),
            _ if state.is_running() && state.is_stopping() => {
                ("stopping the last run…".into(), None)
            }
            _ if state.is_running() => meter.read(),
            (None, Some((_, results))) => (results.summary.clone(), None),
            _ => (format!("error{older}"), None),
        };
        let undone = state.undone.as_ref().filter(|_| !state.is_halted());
        let undone = undone.map(|undone| format!("cancelled {}; ", undone.1));
        Self {
            revision: state.revision,
            version: state.results.as_ref().map_or(0, |results| results.0),
            running: state.is_running(),
            halted: state.is_halted(),
            text: undone.unwrap_or_default() + &text,
            share,
            problem: problem.map(|problem| problem.text.clone()).unwrap_or_default(),
            controls: panel::sections(&state.controls, &state.wish.chosen, problem),
        }
    }

    /// The whole page, around the article of the results that it was made with.
    pub fn page(&self, results: Option<&Results>) -> String {
        let Self { version, controls, .. } = self;
        let (text, problem) = (escape(&self.text), escape(&self.problem));
        let body = format!(
            "<div id=\"preview-bar\" data-version=\"{version}\"><aside id=\"controls\"><header>\
             <b>Preview</b><button type=\"button\" name=\"cancel\" hidden>Cancel</button>\
             <button type=\"button\" name=\"resume\" hidden>Run again</button>\
             <span id=\"status\" role=\"status\">{text}</span><progress hidden></progress></header>\
             {controls}</aside><div id=\"problem\" class=\"callout fail\" role=\"alert\">\
             <pre>{problem}</pre></div></div>{}",
            results.map_or("<main></main>", |results| &results.article),
        );
        let layout = Layout {
            title: results.map_or("Preview", |results| &results.study.title),
            modules: &[STUDY_SCRIPT, &SCRIPTS].concat(),
            more_style: STYLE,
            served: true,
            ..Layout::default()
        };
        layout.around(&body).unwrap_or_else(|error| escape(&error.to_string()))
    }
}

/// A file that the page links. It is written only when asked for.
pub(super) fn file(results: &Results, name: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let traced = results.outcome.runs.iter().find(|run| RunOutcome::trace_file(&run.name) == name);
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
