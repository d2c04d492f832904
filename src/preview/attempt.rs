//! One attempt at a page: reads the study, runs it with the reader's choices, and draws it.

use std::time::Instant;

use super::Subject;
use super::controls::{self, Chosen};
use super::state::{Shared, State, Wish};
use crate::engine::Cancel;
use crate::input::{Diagnostic, Result};
use crate::locate::check_engines;
use crate::notebook::Study;
use crate::report;
use crate::results::{CheckOutcome, Outcome, Verdict};
use crate::units;

pub(super) struct Results {
    pub study: Study,
    pub outcome: Outcome,
    pub article: String,
    /// How the run went, in a few words.
    pub summary: String,
}

pub(super) struct Problem {
    /// As a terminal shows it.
    pub text: String,
    /// Its first line.
    pub message: String,
    /// The choices that cause it.
    pub at_fault: Chosen,
}

impl Problem {
    fn new(error: &Diagnostic, at_fault: Chosen) -> Self {
        Self { text: error.to_string(), message: error.message().into(), at_fault }
    }
}

/// `None` if it is abandoned, since its rows may then have failed for no other reason.
pub(super) fn make(
    subject: &Subject,
    shared: &Shared,
    wish: &Wish,
    cancel: &Cancel,
) -> Option<Result<Results, Problem>> {
    let started = Instant::now();
    let ending = read(subject, shared, wish, cancel).and_then(|(study, chosen)| {
        let run = || {
            check_engines(&study, &subject.registry)?;
            let outcome = subject.runner.run_until(&study, Some(cancel))?;
            shared.meter.stage("drawing the page");
            let article = report::article(&study, &outcome, &[]);
            Ok((article.map_err(|error| Diagnostic::error(error.to_string()))?, outcome))
        };
        let (article, outcome) = run()
            .map_err(|error| Problem::new(&error, newly(chosen, &error, &shared.lock(), wish)))?;
        let time = units::quantity_to(started.elapsed().as_secs_f64(), "s", 2);
        Ok(Results {
            summary: format!("ran in {time}{}", verdicts(&outcome)),
            study,
            outcome,
            article,
        })
    });
    (!cancel.is_set()).then_some(ending)
}

/// The study with those of the choices that it has a control for. The controls are handed over at
/// once, so that the reader can use them during a long run.
fn read(
    subject: &Subject,
    shared: &Shared,
    wish: &Wish,
    cancel: &Cancel,
) -> Result<(Study, Chosen), Problem> {
    let written = load(subject, &Chosen::new());
    let written = written.map_err(|error| Problem::new(&error, Chosen::new()))?;
    let (mut controls, mut chosen) = (controls::of(&written), wish.chosen.clone());
    // An edit may have removed a parameter that the reader had set.
    chosen.retain(|name, text| controls.iter().any(|c| c.name == *name && c.check(text).is_ok()));
    let study = if chosen.is_empty() { Ok(written) } else { load(subject, &chosen) };
    if let Some(study) = study.as_ref().ok().filter(|_| !chosen.is_empty()) {
        controls::follow(&mut controls, study, &chosen);
    }
    shared.update(|state| state.controls = controls);
    match study {
        Ok(study) => Ok((study, chosen)),
        Err(error) => Err(Problem::new(&error, causes(subject, &error, chosen, cancel))),
    }
}

/// The choices without any one of which the study loads. If there are none, as with two mistakes,
/// those without which the error is another; or else all.
fn causes(subject: &Subject, error: &Diagnostic, chosen: Chosen, cancel: &Cancel) -> Chosen {
    let (mut mending, mut changing) = (Chosen::new(), Chosen::new());
    for (name, text) in chosen.iter().take_while(|_| !cancel.is_set()) {
        let mut others = chosen.clone();
        others.remove(name);
        match load(subject, &others) {
            Ok(_) => &mut mending,
            Err(other) if other.message() != error.message() => &mut changing,
            Err(_) => continue,
        }
        .insert(name.clone(), text.clone());
    }
    [mending, changing].into_iter().find(|found| !found.is_empty()).unwrap_or(chosen)
}

fn load(subject: &Subject, chosen: &Chosen) -> Result<Study> {
    let is_replaced =
        |given: &String| given.split_once('=').is_some_and(|own| chosen.contains_key(own.0.trim()));
    let given = subject.overrides.iter().filter(|given| !is_replaced(given)).cloned();
    let all = given.chain(chosen.iter().map(|(name, text)| format!("{name}={text}")));
    Ok(subject.selection.load(&Vec::from_iter(all))?.remove(0))
}

/// For an error that only a run can show: the choices that were made since it was not there.
fn newly(mut chosen: Chosen, error: &Diagnostic, state: &State, wish: &Wish) -> Chosen {
    let last = state.answered.as_ref().filter(|last| last.saves == wish.saves);
    chosen.retain(|name, text| match state.problem.as_ref() {
        Some(problem) if problem.message == error.message() => problem.at_fault.contains_key(name),
        _ => last.is_some_and(|last| last.chosen.get(name) != Some(text)),
    });
    chosen
}

/// A check without rows has not passed, so the reader is told of those too.
fn verdicts(outcome: &Outcome) -> String {
    let checks = outcome.checks();
    let fails =
        |check: &CheckOutcome| check.engines().iter().any(|own| own.verdict() == Verdict::Fail);
    let is_idle = |check: &CheckOutcome| {
        let idle = [Verdict::Skipped, Verdict::Unsupported];
        check.engines().iter().all(|own| idle.contains(&own.verdict()))
    };
    let count = |kind: &str, test: &dyn Fn(&CheckOutcome) -> bool| match checks
        .iter()
        .filter(|check| test(check))
        .count()
    {
        0 => String::new(),
        count => format!("; {kind}: {count} of {}", checks.len()),
    };
    count("failing checks", &fails) + &count("checks with no row to judge", &is_idle)
}
