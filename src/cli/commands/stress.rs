//! `study stress`: throws random scenes at engines, and says which break an invariant.

use std::collections::BTreeMap;
use std::error::Error;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use console::style;

use crate::cli::progress::Bar;
use crate::cli::terminal::{printable, say};
use crate::cli::{Verdict, options, session};
use crate::engine::{ProtocolLog, Registry};
use crate::input::{Diagnostic, limits};
use crate::stress::{self, Finding, Trial, Violation};
use crate::units::{count, counted, quantity_to};
use crate::{output, shell};

const EXAMPLES: &str = "Examples:
  study stress                          500 scenes on cpu
  study stress --count 10000 --seed 7
  study stress --engine cpu64,mujoco
  study stress --mechanisms             with joints, parts, hulls and terrain
  study stress --scene 1234             one scene, written as a study whether it fails or not";

/// An engine's failures beyond this many get a line, but no study.
const MOST_STUDIES: usize = 20;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The engines to run
    #[arg(long, value_name = "NAME,…", value_delimiter = ',', default_value = "cpu")]
    engine: Vec<String>,
    /// How many scenes
    #[arg(long, value_name = "N", default_value_t = 500,
        value_parser = clap::value_parser!(u64).range(1..=limits::RANDOM_SCENES))]
    count: u64,
    /// Draws other scenes
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Gives the scenes joints, bodies of parts, hulls and terrain
    #[arg(long)]
    mechanisms: bool,
    /// Only the scene with this number, from 0
    #[arg(long, value_name = "NUMBER", conflicts_with = "count",
        value_parser = clap::value_parser!(u64).range(..limits::RANDOM_SCENES))]
    scene: Option<u64>,
    /// The folder for the studies that reproduce failures
    #[arg(long, value_name = "DIR", default_value = "stress")]
    out: PathBuf,
    /// Threads, and processes of an external engine [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = options::threads)]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    log: options::LogOption,
}

impl Arguments {
    fn draw(&self, number: u64) -> Result<Trial, Diagnostic> {
        let trial = Trial::draw(self.seed, number);
        if self.mechanisms { trial.with_mechanisms() } else { Ok(trial) }
    }
}

pub fn run(arguments: Arguments) -> Verdict {
    arguments.log.around(|log| run_with(&arguments, log))
}

fn run_with(arguments: &Arguments, log: Option<Arc<ProtocolLog>>) -> Verdict {
    let threads = arguments.jobs.map_or(0, usize::from);
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    let entries = Registry::load(Path::new("."))?.select(&arguments.engine)?.into_iter();
    let entries = Vec::from_iter(entries.map(|entry| entry.logged(log.as_ref())));
    entries.iter().try_for_each(|entry| session::require(&*entry.engine))?;
    let numbers = arguments.scene.map_or(0..arguments.count, |number| number..number + 1);
    let mut passes = true;
    for entry in &entries {
        let (bar, started, name) = (Bar::new(), Instant::now(), entry.engine.name());
        let findings =
            stress::run(&*entry.engine, &|number| arguments.draw(number), numbers.clone(), &bar);
        bar.clear();
        let findings = findings?;
        let shown = |finding: &&Finding| arguments.scene.is_some() || has_failed(finding);
        for (index, finding) in findings.iter().filter(shown).enumerate() {
            show(arguments, name, finding, index < MOST_STUDIES)?;
        }
        let time = quantity_to(started.elapsed().as_secs_f64(), "s", 2);
        say(format!("{}: {}, {time}", style(name).bold(), counted(findings.len(), "scene")));
        totals(&findings);
        let any_ran = findings.iter().any(|finding| finding.outcome.is_ok());
        passes &= any_ran && !findings.iter().any(has_failed);
    }
    Ok(passes)
}

fn violations(finding: &Finding) -> &[Violation] {
    finding.outcome.as_deref().unwrap_or_default()
}

fn has_failed(finding: &Finding) -> bool {
    finding.resolved && !violations(finding).is_empty()
}

fn show(
    arguments: &Arguments,
    engine: &str,
    finding: &Finding,
    with_study: bool,
) -> Result<(), Box<dyn Error>> {
    let trial = arguments.draw(finding.number)?;
    let verdict = match finding {
        Finding { outcome: Err(_), .. } => style("unsupported").yellow(),
        Finding { resolved: false, .. } => style("unresolved").yellow(),
        _ if has_failed(finding) => style("FAIL").red().bold(),
        _ => style("pass").green(),
    };
    say(format!("{verdict}  scene {} on {engine}", finding.number));
    for violation in violations(finding) {
        say(format!("      {}", printable(&violation.describe(&trial))));
    }
    if with_study {
        let kind = if arguments.mechanisms { "mechanisms-" } else { "" };
        let file = format!("{kind}seed-{}-scene-{}-{engine}.md", trial.seed, trial.number);
        let path = arguments.out.join(file);
        output::check_replaceable(&path, |head| head.starts_with(stress::study::OPENING))?;
        output::replace(
            &path,
            stress::study::write(&trial, engine, violations(finding)).as_bytes(),
        )?;
        let path = shell::operand(&path.to_string_lossy());
        let command = shell::command(["study", "run", &path, "--engine", engine]);
        say(format!("        {}", style(printable(&command)).dim()));
    }
    Ok(())
}

fn totals(findings: &[Finding]) {
    for (resolved, label) in [(true, "resolved by their step"), (false, "too coarse to count")] {
        let ran = findings.iter().filter(|own| own.resolved == resolved && own.outcome.is_ok());
        let failed = ran.clone().filter(|finding| !violations(finding).is_empty());
        let mut kinds = BTreeMap::<&str, usize>::new();
        for violation in failed.clone().flat_map(violations) {
            *kinds.entry(violation.invariant.name()).or_default() += 1;
        }
        let kinds = kinds.iter().map(|(name, &n)| format!("{name} {}", count(n)));
        let kinds = kinds.reduce(|a, b| format!("{a}, {b}")).map(|kinds| format!(" ({kinds})"));
        if let ran @ 1.. = ran.count() {
            let (ran, failed) = (count(ran), count(failed.count()));
            say(format!(
                "  {ran} {label}: {failed} broke an invariant{}",
                kinds.unwrap_or_default()
            ));
        }
    }
    let mut refusals = findings.iter().filter_map(|finding| finding.outcome.as_ref().err());
    if let Some(why) = refusals.next() {
        say(format!("  {} unsupported, first: {}", count(1 + refusals.count()), printable(why)));
    }
}
