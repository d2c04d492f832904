//! What `run`, `verify` and `submit` all do: read and check the input, then run and report it.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use crate::cli::options::Common;
use crate::cli::progress::Bar;
use crate::cli::terminal::{self, say};
use crate::cli::{Verdict, first_run};
use crate::engine::{Engine, EngineError, Entry, ProtocolLog, Registry};
use crate::locate;
use crate::publish::{Junit, Reports};
use crate::results::summary::StudySummary;
use crate::results::{Outcome, Shard};
use crate::runner::{Cache, Workload};
use crate::units::{count, counted};
use crate::{Runner, Study};

/// Work beyond this many world-steps may take minutes, so its size is stated before it starts.
const LONG: u64 = 50_000_000;

pub struct Session<'a> {
    options: &'a Common,
    pub studies: Vec<Study>,
    /// `studies` are all that their folders hold.
    pub whole_folders: bool,
    pub runner: Runner,
    pub bar: Arc<Bar>,
    pub entries: Vec<Entry>,
    /// By study.
    workloads: Vec<Vec<Workload>>,
}

/// What a command asks of the runner besides the common options.
#[derive(Default)]
pub struct Setup {
    pub cache: Option<Arc<Cache>>,
    pub shard: Option<Shard>,
    /// The number of shards to gather.
    pub gathers: Option<usize>,
    pub every_model: bool,
    /// Other machines will do the work, so this one's memory does not matter.
    pub elsewhere: bool,
    pub log: Option<Arc<ProtocolLog>>,
    /// Neither studies nor engines were named, and the command may choose what is quick.
    pub first_run: bool,
}

/// Studies that have run, and have their reports.
pub struct Finished {
    pub summaries: Vec<StudySummary>,
    pub reports: Reports,
    pub junit: Option<Junit>,
}

impl<'a> Session<'a> {
    /// Reads all studies and tries all their rows, so that bad input stops before any output.
    pub fn start(options: &'a Common, setup: Setup) -> Result<Self, Box<dyn Error>> {
        let threads = options.jobs.map_or(0, usize::from);
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
        Self::on_current_threads(options, setup)
    }

    /// The same, where the threads have been started already.
    pub fn on_current_threads(options: &'a Common, setup: Setup) -> Result<Self, Box<dyn Error>> {
        let registry = Registry::load(Path::new("."))?;
        let entries = registry.select(&options.engine)?.into_iter();
        let mut entries = Vec::from_iter(entries.map(|entry| entry.logged(setup.log.as_ref())));
        let selection = options.studies.select()?;
        let (studies, passed_over) = selection.load_studies(&options.overrides)?;
        passed_over.iter().for_each(terminal::diagnostic);
        studies.iter().try_for_each(|study| locate::check_engines(study, &registry))?;
        studies.iter().flat_map(Study::warnings).for_each(terminal::diagnostic);
        for study in &studies {
            locate::misspelt_known(study, &entries).iter().for_each(terminal::diagnostic);
        }
        if setup.first_run {
            first_run::drop_software_adapter(&mut entries, &studies);
        }

        let bar = Arc::new(Bar::new());
        let runner = Runner::of_entries(entries.clone())
            .with_cache(setup.cache)
            .with_progress(bar.clone())
            .gathering(setup.gathers)
            .with_every_model(setup.every_model);
        for study in studies.iter().filter(|_| !setup.elsewhere) {
            runner.check_memory(study, setup.shard.map_or(1, |shard| shard.count))?;
        }
        let workloads =
            studies.iter().map(|study| runner.survey(study)).collect::<Result<_, _>>()?;
        let whole_folders = selection.whole_folders;
        Ok(Self { options, studies, whole_folders, runner, bar, entries, workloads })
    }

    /// An engine that is missing is an error if it was named, and otherwise gets a line.
    pub fn require_engines(&self) -> Result<(), Box<dyn Error>> {
        for Entry { engine, .. } in &self.entries {
            match engine.info() {
                Err(EngineError::Missing(why)) if self.options.engine.is_empty() => {
                    terminal::note(format!("skipping {}: {why}", engine.name()));
                }
                Ok(info) if info.software_device && std::env::var_os("SLURM_JOB_ID").is_some() => {
                    terminal::note(format!(
                        "{} falls back to a software adapter in this Slurm job ({}), which is slow. \
                         Ask for a card with `--gpus 1`; `study engines` lists those that a job sees",
                        engine.name(),
                        info.device
                    ));
                }
                _ => require(&**engine)?,
            }
        }
        Ok(())
    }

    /// The engines whose results no later run reuses.
    pub fn uncached_engines(&self) -> impl Iterator<Item = &str> {
        let engines = self.entries.iter().map(|entry| &entry.engine);
        engines
            .filter(|own| own.info().is_ok() && own.capabilities().uncacheable)
            .map(|own| own.name())
    }

    /// "120 rows, 28,800 world-steps", for all studies together.
    pub fn size(&self) -> String {
        size(self.workloads.iter().flatten())
    }

    pub fn describe_work(&self) {
        for (study, workloads) in self.studies.iter().zip(&self.workloads) {
            for workload in workloads {
                say(format!("{} › {}: {}", study.name(), workload.run, size([workload])));
            }
        }
        let studies = counted(self.studies.len(), "study");
        say(format!("The input is sound. {studies}: {}.", self.size()));
    }

    pub fn is_long(&self) -> bool {
        self.workloads.iter().flatten().map(|run| run.world_steps).sum::<u64>() > LONG
    }

    /// The name of the study, if there is only one.
    pub fn only_study(&self) -> Option<&str> {
        if let [study] = &self.studies[..] { Some(study.name()) } else { None }
    }

    pub fn announce_if_long(&self) {
        if self.is_long() {
            terminal::note(format!("this may take a while: {}", self.size()));
        }
    }

    /// Runs each study, writes its report, and hands its results to `then`.
    pub fn report(
        &self,
        mut then: impl FnMut(&Study, &Outcome) -> Result<(), Box<dyn Error>>,
    ) -> Result<Finished, Box<dyn Error>> {
        let Common { out, junit, strict, .. } = self.options;
        let mut junit = junit.as_ref().map(|path| Junit::new(path, *strict)).transpose()?;
        let mut reports = Reports::prepare(out, &self.studies)?;
        let width =
            self.studies.iter().map(|study| study.name().chars().count()).max().unwrap_or(0);
        let layout =
            terminal::Layout { width, strict: *strict, every_check: self.studies.len() <= 3 };
        self.announce_if_long();
        let mut summaries = Vec::new();
        let done = self.studies.iter().try_for_each(|study| {
            let started = Instant::now();
            let outcome = self.runner.run(study);
            self.bar.clear();
            let outcome = outcome?;
            let summary = reports.publish(study, &outcome)?;
            terminal::study(&summary, &outcome.tally, started.elapsed(), layout);
            junit.iter_mut().for_each(|junit| junit.add_study(&summary, started.elapsed()));
            summaries.push(summary);
            then(study, &outcome)
        });
        // The studies before one that stops the run belong in the index too.
        done.and(reports.update_index().map_err(Into::into))?;
        Ok(Finished { summaries, reports, junit })
    }

    /// Writes the JUnit file and the last lines. Returns whether every study passes.
    pub fn conclude(&self, finished: &Finished, open: bool) -> Verdict {
        finished.junit.iter().try_for_each(Junit::write)?;
        let page = finished.reports.page(self.only_study());
        terminal::totals(&finished.summaries, self.options.strict, &page);
        if open {
            terminal::open(page.as_os_str());
        }
        Ok(finished.summaries.iter().all(|summary| summary.passes(self.options.strict)))
    }
}

/// Refuses an engine that is not installed.
pub fn require(engine: &dyn Engine) -> Result<(), String> {
    match engine.info() {
        Err(EngineError::Missing(why)) => {
            Err(format!("the engine {} is missing: {why}", engine.name()))
        }
        _ => Ok(()),
    }
}

fn size<'a>(workloads: impl IntoIterator<Item = &'a Workload>) -> String {
    let add =
        |(rows, steps): (usize, u64), run: &Workload| (rows + run.rows, steps + run.world_steps);
    let (rows, steps) = workloads.into_iter().fold((0, 0), add);
    format!("{}, {} world-steps", counted(rows, "row"), count(steps as usize))
}
