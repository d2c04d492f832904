//! `study verify`

use std::path::PathBuf;
use std::sync::Arc;

use console::style;

use crate::cli::Verdict;
use crate::cli::options::{Common, LogOption};
use crate::cli::session::{Session, Setup};
use crate::cli::terminal::{self, say};
use crate::engine::ProtocolLog;
use crate::snapshot::Golden;
use crate::units::counted;

const EXAMPLES: &str = "Examples:
  study verify                          compare every study with golden/
  study verify --engine cpu,cpu64,gpu   the same, and fail if there is no GPU adapter
  study verify rolling --accept         rewrite one snapshot";

/// The terminal shows this much of a diff; the page of changes has all of it.
const DIFF_LINES: usize = 40;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    common: Common,
    /// The folder of snapshots
    #[arg(long, value_name = "DIR", default_value = "golden")]
    golden: PathBuf,
    /// Rewrite the snapshots that differ, and remove orphans
    #[arg(long)]
    accept: bool,
    /// Open the report in a browser
    #[arg(long)]
    open: bool,
    /// Taken so that `run` and `verify` can share their options; `verify` never uses the cache.
    #[arg(long, hide = true)]
    no_cache: bool,
    #[command(flatten)]
    log: LogOption,
}

pub fn run(arguments: Arguments) -> Verdict {
    arguments.log.around(|log| run_with(&arguments, log))
}

fn run_with(arguments: &Arguments, log: Option<Arc<ProtocolLog>>) -> Verdict {
    let Arguments { common, accept, .. } = arguments;
    if *accept && !common.overrides.is_empty() {
        return Err("--accept refuses -P: a snapshot is of the study as written".into());
    }
    let session = Session::start(common, Setup { log, ..Setup::default() })?;
    session.require_engines()?;
    if common.dry_run {
        session.describe_work();
        return Ok(true);
    }
    let mut golden = Golden::new(&arguments.golden, *accept, &session.entries);
    let mut finished = session.report(|study, outcome| Ok(golden.compare(study, outcome)?))?;
    if session.whole_folders {
        golden.find_orphans(&session.studies)?;
    }

    for (study, kind, diff) in golden.changes.iter() {
        let done = if kind == "orphaned" { "removed" } else { "accepted" };
        match accept {
            true => say(format!("snapshot of {study}: {kind}, {done}")),
            false => show(study, kind, diff),
        }
    }
    if !golden.dated.is_empty() {
        terminal::note(format!(
            "`study verify --accept` would add a digest of the cases, which shows labels that \
             trade places, to: {}",
            golden.dated.join(", "),
        ));
    }
    if !golden.first_order.is_empty() {
        terminal::note(format!(
            "the first release wrote the snapshots of {}. Its solver differs from this one, above \
             all in its positions, which were of first order: accept the new results, or set \
             `solver.positions = \"euler\"` in a `params` cell to keep that rule",
            golden.first_order.join(", "),
        ));
    }
    for path in &golden.foreign {
        terminal::note(format!(
            "{} has no study, but stays: `study` did not write it",
            path.display()
        ));
    }
    let page = finished.reports.publish_changes(&golden.changes)?;
    if !accept {
        finished.junit.iter_mut().for_each(|junit| junit.add_changes(&golden.changes));
    }
    let passes = session.conclude(&finished, arguments.open)?;
    match (page, accept) {
        (None, _) => say(format!("Snapshots: all as in {}.", arguments.golden.display())),
        (Some(page), true) => say(format!("What the snapshots were: {}", page.display())),
        (Some(page), false) => say(format!(
            "{} to review: {}\nIf the change is right, run `study verify --accept` or `cargo insta review`.",
            counted(golden.changes.iter().count(), "snapshot"),
            page.display(),
        )),
    }
    Ok(passes && (*accept || golden.changes.is_empty()))
}

fn show(study: &str, kind: &str, diff: &str) {
    say(format!("\n{} the snapshot of {study} is {kind}", style("FAIL").red().bold()));
    let lines = diff.lines().filter(|_| kind == "changed");
    for line in lines.clone().take(DIFF_LINES).map(terminal::printable) {
        say(match line.chars().next() {
            Some('+') => style(line).green(),
            Some('-') => style(line).red(),
            _ => style(line).dim(),
        });
    }
    if let more @ 1.. = lines.count().saturating_sub(DIFF_LINES) {
        say(format!("… and {} more", counted(more, "line")));
    }
}
