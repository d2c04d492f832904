//! What the terminal shows. Results go to standard output, and all else to standard error.

use std::collections::BTreeSet;
use std::error::Error;
use std::ffi::OsStr;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::Duration;

use console::{StyledObject, style};

use crate::Diagnostic;
use crate::cli::messages;
use crate::results::summary::{CheckSummary, EngineRows, RunSummary, StudySummary};
use crate::results::{FitSummary, Shard, Tally, Verdict};
use crate::units::{count, counted, quantity, quantity_to};

/// The most fits of a run that get a line.
const SHOWN_FITS: usize = 12;

pub fn choose_colours() {
    if std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) {
        console::set_colors_enabled(false);
        console::set_colors_enabled_stderr(false);
    }
}

/// Why standard output could not be written, the first time that it could not.
static UNWRITTEN: OnceLock<io::Error> = OnceLock::new();

/// Prints a line. If that fails the work goes on, since reports may still be written.
pub fn say(line: impl Display) {
    keep_failure(writeln!(io::stdout(), "{line}"));
}

/// Notes how a write to standard output went. A reader that has gone away, as `head` does, has
/// all that it wants.
pub fn keep_failure(written: io::Result<()>) {
    if let Some(error) = written.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
        UNWRITTEN.get_or_init(|| error);
    }
}

/// Whether all that was printed has arrived.
pub fn flush() -> Result<(), String> {
    keep_failure(io::stdout().flush());
    UNWRITTEN.get().map_or(Ok(()), |error| Err(format!("cannot write to standard output: {error}")))
}

fn say_aside(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

pub fn note(words: impl AsRef<str>) {
    if messages::are_json() {
        return say_aside(messages::plain("note", &printable(words.as_ref())));
    }
    let label = style("note:").for_stderr().cyan().bold();
    say_aside(format!("{label} {}", printable(words.as_ref())));
}

pub fn diagnostic(diagnostic: &Diagnostic) {
    if messages::are_json() {
        return say_aside(messages::diagnostic(diagnostic));
    }
    say_aside(diagnostic.render(console::colors_enabled_stderr()));
}

pub fn error(error: &(dyn Error + 'static)) {
    match (error.downcast_ref(), error.to_string()) {
        (Some(found), _) => diagnostic(found),
        (None, text) if messages::are_json() => {
            say_aside(messages::plain("error", text.trim_start_matches("error: ")));
        }
        (None, text) if text.starts_with("error") => say_aside(text),
        (None, text) => say_aside(format!("{} {text}", style("error:").for_stderr().red().bold())),
    }
}

/// Blanks control characters, so that text from a study or an engine cannot send escape codes.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// How studies are shown.
#[derive(Clone, Copy)]
pub struct Layout {
    /// The width of the longest study's name.
    pub width: usize,
    pub strict: bool,
    /// Passing checks get a line too.
    pub every_check: bool,
}

fn word(verdict: Verdict) -> StyledObject<&'static str> {
    match verdict {
        Verdict::Pass => style("pass").green(),
        Verdict::Fail => style("FAIL").red().bold(),
        other => style(other.as_str()).yellow(),
    }
}

/// The verdict on a whole study; `None` if it checks nothing.
fn overall(study: &StudySummary, strict: bool) -> Option<Verdict> {
    let any = |verdict: &Verdict| study.checks.iter().any(|check| check.verdict == *verdict);
    let best = [Verdict::Pass, Verdict::Known, Verdict::Unsupported, Verdict::Skipped]
        .into_iter()
        .find(any);
    if study.passes(strict) { best } else { Some(Verdict::Fail) }
}

pub fn study(study: &StudySummary, tally: &Tally, time: Duration, layout: Layout) {
    let checks = || study.checks.chunk_by(|a, b| (&a.name, &a.run) == (&b.name, &b.run));
    let rows = counted(study.runs.iter().map(|run| run.rows).sum(), "row");
    let verdict = overall(study, layout.strict).map_or(style("ran").yellow(), word);
    let mut size = match checks().count() {
        0 => format!("no check, {rows}"),
        checks => format!("{}, {rows}", counted(checks, "check")),
    };
    if let known @ 1.. = study.checks.iter().filter(|own| own.verdict == Verdict::Known).count() {
        size += &format!(", {known} known");
    }
    if let Some(rows) = EngineRows::without_results(study.rows()) {
        size += &format!(", {}", style(rows).yellow());
    }
    let (name, time, width) =
        (style(&study.name).bold(), quantity_to(time.as_secs_f64(), "s", 2), layout.width);
    say(format!("{verdict:4}  {name:width$}  {size}, {time}{}", cached(tally)));
    for engines in checks() {
        if layout.every_check || engines.iter().any(|own| !own.passes(layout.strict)) {
            check(study, engines, layout.strict);
        }
    }
    study.runs.iter().for_each(|run| fits(run, layout));
    for run in study.runs.iter().filter(|run| run.errors > 0) {
        let (error, rows) = (style("error").red(), counted(run.errors, "row"));
        let first = printable(run.first_error.as_deref().unwrap_or_default());
        say(format!("      {error} in {rows} of {}, first on {first}", run.name));
    }
    for (run, own) in
        study.runs.iter().flat_map(|run| run.engines.iter().map(move |own| (run, own)))
    {
        if let Some(first) = &own.first_suspect {
            let (suspect, rows) = (style("suspect").yellow(), counted(own.suspect, "row"));
            let (run, engine, first) = (&run.name, &own.engine, printable(first));
            say(format!("      {suspect} results in {rows} of {run} on {engine}, first: {first}"));
        }
    }
    for stale in study.stale.iter().map(|stale| printable(stale)) {
        say(format!("      {} `known`, whose rows all pass: {stale}", style("stale").yellow()));
    }
    if !tally.lost.is_empty() {
        let lost = shards(&tally.lost);
        note(format!("the cache lacked rows of {lost}, so they were computed here"));
    }
}

/// A run's fitted values, and their warnings.
fn fits(run: &RunSummary, layout: Layout) {
    let shown = if layout.every_check { SHOWN_FITS } else { 0 };
    for fit in run.fits.iter().take(shown) {
        let values = fit.values.iter().map(|own| format!("{} = {}", own.name, own.spelt()));
        let errors = fit.errors.iter().filter_map(|error| {
            let others = error
                .others
                .map(|own| format!(" ({} on the other rows)", quantity(own, &error.unit)));
            let what = if fit.least_squares { "rms" } else { "mean" };
            let own = quantity(error.training?, &error.unit);
            Some(format!("{what} of {}: {own}{}", error.formula, others.unwrap_or_default()))
        });
        let said = values.chain(errors).collect::<Vec<_>>().join(", ");
        say(format!(
            "      fit of {} on {}: {}",
            run.name,
            printable(&fit.subject()),
            printable(&said)
        ));
    }
    for (subjects, words) in FitSummary::warnings(&run.fits).into_iter().take(SHOWN_FITS) {
        let (warning, said) =
            (style("warning").yellow(), printable(&format!("{subjects}: {words}")));
        say(format!("      {warning} in the fit of {} on {said}", run.name));
    }
}

/// One check, on each engine.
fn check(study: &StudySummary, engines: &[CheckSummary], strict: bool) {
    let result = |own: &CheckSummary| {
        // If the worst row has no number, the others' errors would only mislead.
        let error = own.worst_error.filter(|_| own.worst_row.is_some());
        let error = error.map(|error| quantity(error, &own.unit));
        let passes = matches!(own.verdict, Verdict::Pass | Verdict::Known);
        let details = [error, study.beside(own).filter(|_| passes)].into_iter().flatten();
        let details = details.reduce(|error, rows| format!("{error}; {rows}"));
        let details = details.map(|details| format!(" ({details})"));
        format!("{} {}{}", own.engine, word(own.verdict), details.unwrap_or_default())
    };
    say(format!("      {}", printable(&engines[0].name)));
    say(format!("        {}", engines.iter().map(result).collect::<Vec<_>>().join(", ")));
    let needs_words = |own: &&CheckSummary| {
        !own.passes(strict) || matches!(own.verdict, Verdict::Known | Verdict::Unsupported)
    };
    for own in engines.iter().filter(needs_words) {
        say(format!("        {}: {}", own.engine, printable(&own.explanation())));
        if let Some(command) = &own.rerun {
            say(format!("          {}", style(printable(command)).dim()));
        }
    }
}

pub fn cached(tally: &Tally) -> String {
    match (tally.cached, tally.computed) {
        (0, _) => String::new(),
        (_, 0) => ", all cached".into(),
        (cached, computed) => {
            format!(", {} of {} cached", count(cached), counted(cached + computed, "simulation"))
        }
    }
}

/// "shard 3/16", "shards 3/16, 5/16".
pub fn shards(shards: &BTreeSet<Shard>) -> String {
    let names = shards.iter().map(Shard::to_string).collect::<Vec<_>>().join(", ");
    format!("shard{} {names}", if shards.len() == 1 { "" } else { "s" })
}

pub fn totals(studies: &[StudySummary], strict: bool, page: &Path) {
    let kinds = [
        (Some(Verdict::Pass), "passed"),
        (Some(Verdict::Fail), "failed"),
        (Some(Verdict::Known), "with known failures only"),
        (Some(Verdict::Unsupported), "unsupported"),
        (Some(Verdict::Skipped), "skipped"),
        (None, "without a check"),
    ];
    let counts = kinds.into_iter().filter_map(|(kind, words)| {
        let n = studies.iter().filter(|study| overall(study, strict) == kind).count();
        (n > 0).then(|| format!("{n} {words}"))
    });
    let rows = EngineRows::without_results(studies.iter().flat_map(StudySummary::rows));
    let rows = rows.map(|rows| format!("; {}", style(rows).yellow())).unwrap_or_default();
    let counts = counts.collect::<Vec<_>>().join(", ");
    say(format!("\n{}: {counts}{rows}.", counted(studies.len(), "study")));
    say(format!("Report: {}", page.display()));
}

/// Shows a file or an address in `$BROWSER`, or else in the system's.
pub fn open(page: &OsStr) {
    let system = match std::env::consts::OS {
        "macos" => "open",
        "windows" => "explorer",
        _ => "xdg-open",
    };
    let program =
        std::env::var_os("BROWSER").filter(|name| !name.is_empty()).unwrap_or(system.into());
    // A relative path could be taken for an option, or for an address.
    let file = Path::new(page).exists().then(|| std::path::absolute(page).ok()).flatten();
    let mut browser = Command::new(&program);
    browser.arg(file.as_deref().map_or(page, Path::as_os_str));
    browser.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    if let Err(error) = browser.spawn() {
        let (program, page) = (program.display(), page.display());
        note(format!("cannot start {program}: {error}; open {page} yourself"));
    }
}
