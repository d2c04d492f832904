//! `study bench`

use std::path::{Path, PathBuf};

use crate::bench::{self, Benchmark, Request, WORKLOADS};
use crate::engine::{Benchmarked, EngineError, Registry};
use clap::builder::PossibleValuesParser;
use clap::value_parser;

use super::engines::ask_all;
use crate::cli::Verdict;
use crate::cli::terminal::{self, note, say};

/// Seconds for one measurement in a run that names no world count.
const BUDGET: f64 = 10.0;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  study bench
  study bench --scene stack --worlds 1024 --engine cpu,rapier,mujoco")]
pub struct Arguments {
    /// The scenes [default: all]
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(WORKLOADS.iter().map(|scene| scene.name)))]
    scene: Vec<String>,
    /// The engines; ratios are to the first [default: all that are here, but drake, kamino and the -accurate ones]
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    engine: Vec<String>,
    /// The world counts [default: 1,64,1024,16384]
    #[arg(long, value_name = "N,…", value_delimiter = ',', value_parser = value_parser!(u32).range(1..=1 << 20))]
    worlds: Vec<u32>,
    /// The turns that each engine takes
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u16).range(1..=1000))]
    rounds: u16,
    /// The most time for one measurement [default: 10, or no limit with --worlds]
    #[arg(long, value_name = "SECONDS")]
    budget: Option<f64>,
    /// Time each engine on every world, also where fewer show its speed
    #[arg(long)]
    every_world: bool,
    /// The folder for bench.html and bench.json
    #[arg(long, value_name = "DIR", default_value = "reports")]
    out: PathBuf,
    /// Open the page in a browser
    #[arg(long)]
    open: bool,
}

pub fn run(arguments: Arguments) -> Verdict {
    let (registry, named) = (Registry::load(Path::new("."))?, !arguments.engine.is_empty());
    let plain =
        registry.entries().iter().filter(|entry| entry.benchmarked != Benchmarked::OnlyIfNamed);
    let entries =
        if named { registry.select(&arguments.engine)? } else { plain.cloned().collect() };
    let (mut engines, mut all_answered) = (Vec::new(), true);
    for (entry, (engine, info)) in entries.iter().zip(ask_all(&entries)) {
        match info {
            Ok(info) => engines.push((entry.clone(), info)),
            Err(EngineError::Missing(why)) if named => {
                return Err(format!("the engine {} is missing: {why}", engine.name()).into());
            }
            Err(error) => {
                note(format!("skipping {}: {error}", engine.name()));
                all_answered &= matches!(error, EngineError::Missing(_));
            }
        }
    }
    let mut worlds: Vec<_> = arguments.worlds.iter().map(|&count| count as usize).collect();
    worlds.sort_unstable();
    worlds.dedup();
    let chosen =
        |name: &str| arguments.scene.is_empty() || arguments.scene.iter().any(|s| s == name);
    let request = Request {
        engines,
        workloads: WORKLOADS.iter().filter(|scene| chosen(scene.name)).collect(),
        budget: arguments.budget.unwrap_or(if worlds.is_empty() { BUDGET } else { f64::INFINITY }),
        worlds: if worlds.is_empty() { bench::WORLDS.into() } else { worlds },
        rounds: arguments.rounds.into(),
        every_world: arguments.every_world,
    };
    Benchmark::prepare(&arguments.out)?;
    let benchmark = bench::run(&request, |group| say(group.text()))?;
    benchmark.caveats.iter().for_each(note);
    let page = benchmark.publish(&arguments.out)?;
    say(format!("Report: {}", page.display()));
    if arguments.open {
        terminal::open(page.as_os_str());
    }
    Ok(all_answered && !benchmark.has_failures())
}
