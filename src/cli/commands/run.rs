//! `study run`

use std::path::PathBuf;
use std::sync::Arc;

use crate::cli::options::{CacheOptions, Common, LogOption};
use crate::cli::session::{Session, Setup};
use crate::cli::{Verdict, first_run, shard, terminal};
use crate::engine::ProtocolLog;
use crate::publish::Reports;
use crate::results::Shard;
use crate::runner::Cache;

const EXAMPLES: &str = "Examples:
  study run                             every study in ./studies
  study run rolling my/slope.md --open
  study run sliding -P mu=0.3,0.5 -P dt=1/1000
  study run --engine cpu,mujoco --strict --junit verdicts.xml
  study run --quick --engine mine --protocol-log logs
  study run big-sweep --shard 3/16      then `study run big-sweep --gather 16` renders";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    common: Common,
    /// Open the report in a browser
    #[arg(long)]
    open: bool,
    /// Save every row of an external engine in that engine's own format
    #[arg(long, conflicts_with = "shard")]
    models: bool,
    /// Neither read nor write the cache
    #[arg(long, conflicts_with_all = ["shard", "gather"])]
    no_cache: bool,
    /// Write the reports to this folder as well as to that of --out
    #[arg(long, value_name = "DIR", conflicts_with = "shard")]
    also_out: Option<PathBuf>,
    #[command(flatten)]
    cache: CacheOptions,
    #[command(flatten)]
    log: LogOption,
    /// Compute that share of the rows into the cache, and write no report
    #[arg(long, value_name = "I/N", conflicts_with = "protocol_log")]
    shard: Option<Shard>,
    /// Render the work of N shards; name any that is lost, in place of computing it
    #[arg(long, value_name = "N", conflicts_with_all = ["shard", "protocol_log"], value_parser = shard::count())]
    gather: Option<u32>,
}

pub fn run(arguments: Arguments) -> Verdict {
    arguments.log.around(|log| run_with(&arguments, log))
}

fn run_with(arguments: &Arguments, log: Option<Arc<ProtocolLog>>) -> Verdict {
    let cache = arguments.cache.open()?.filter(|_| !arguments.no_cache).map(Arc::new);
    if cache.is_none() && (arguments.shard.is_some() || arguments.gather.is_some()) {
        return Err("shards need a cache; name its folder with --cache".into());
    }
    let gathers = arguments.gather.map(|count| count as usize);
    let (shard, every_model) = (arguments.shard, arguments.models);
    let Common { studies, engine, .. } = &arguments.common;
    // Shards and their gathering must agree on the engines, whatever their machines have.
    let first_run =
        studies.named.is_empty() && engine.is_empty() && shard.is_none() && gathers.is_none();
    let setup = Setup {
        cache: cache.clone(),
        shard,
        gathers,
        every_model,
        elsewhere: false,
        log,
        first_run,
    };
    let session = Session::start(&arguments.common, setup)?;
    session.require_engines()?;
    if arguments.common.dry_run {
        session.describe_work();
        return Ok(true);
    }
    if let Some(shards) = gathers {
        shard::require_all(&session, shards)?;
    }
    let verdict = match arguments.shard {
        Some(shard) => shard::compute(&session, shard),
        None => report(&session, arguments, cache.clone()),
    };
    if verdict.is_ok() {
        session.studies.iter().for_each(|study| session.runner.finish_gathering(study));
    }
    cache.iter().for_each(|cache| cache.trim());
    match cache.and_then(|cache| cache.trouble()) {
        Some(why) if arguments.shard.is_some() => Err(format!("the shard is lost: {why}").into()),
        Some(why) => {
            terminal::note(format!("some results are not cached: {why}"));
            verdict
        }
        None => verdict,
    }
}

fn report(session: &Session, arguments: &Arguments, cache: Option<Arc<Cache>>) -> Verdict {
    let prepare = |folder: &PathBuf| Reports::prepare(folder, &session.studies);
    let mut also = arguments.also_out.as_ref().map(prepare).transpose()?;
    if arguments.gather.is_none() {
        first_run::report_cpu_engines(session, &mut prepare(&arguments.common.out)?, cache)?;
    }
    let finished = session.report(|study, outcome| {
        Ok(also.iter_mut().try_for_each(|also| also.publish(study, outcome).map(drop))?)
    });
    also.iter_mut().try_for_each(Reports::update_index)?;
    session.conclude(&finished?, arguments.open)
}
