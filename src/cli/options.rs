//! The options that several subcommands share.

use std::error::Error;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use crate::Diagnostic;
use crate::cli::{Verdict, terminal};
use crate::engine::ProtocolLog;
use crate::locate::Selection;
use crate::runner::Cache;
use crate::units::counted;

/// Which studies a command takes.
#[derive(clap::Args)]
pub struct Studies {
    /// Files, folders, names, or - for standard input [default: ./studies, or else the built-in library]
    #[arg(value_name = "STUDY")]
    pub named: Vec<PathBuf>,
    /// Only the studies marked `quick: true`
    #[arg(long)]
    pub quick: bool,
}

impl Studies {
    pub fn select(&self) -> Result<Selection, Diagnostic> {
        let selection = Selection::new(&self.named)?;
        if self.quick { selection.only_quick() } else { Ok(selection) }
    }
}

/// What to run, and where its reports go.
#[derive(clap::Args)]
pub struct Common {
    #[command(flatten)]
    pub studies: Studies,
    /// The engines to run [default: cpu,cpu64,gpu]
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    pub engine: Vec<String>,
    /// Replace a parameter everywhere; a list sweeps it
    #[arg(short = 'P', value_name = "NAME=VALUE,…")]
    pub overrides: Vec<String>,
    /// The folder for reports
    #[arg(long, value_name = "DIR", default_value = "reports")]
    pub out: PathBuf,
    /// Threads, and processes of an external engine [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = threads)]
    pub jobs: Option<NonZeroUsize>,
    /// Also write the verdicts as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Count unsupported, skipped and stale as failures
    #[arg(long)]
    pub strict: bool,
    /// Check the input and count the work, but run nothing
    #[arg(long)]
    pub dry_run: bool,
}

pub fn threads(text: &str) -> Result<NonZeroUsize, &'static str> {
    let threads = text.parse().ok().filter(|threads: &NonZeroUsize| threads.get() <= 1024);
    threads.ok_or("give a whole number from 1 to 1024")
}

#[derive(clap::Args)]
pub struct LogOption {
    /// Save each adapter's requests, replies and standard error in this folder
    #[arg(long, value_name = "DIR")]
    protocol_log: Option<PathBuf>,
}

impl LogOption {
    /// Carries out a command with the log, if one is wanted, and then says where that is.
    pub fn around(&self, command: impl FnOnce(Option<Arc<ProtocolLog>>) -> Verdict) -> Verdict {
        let Some(folder) = &self.protocol_log else { return command(None) };
        let log = ProtocolLog::create(folder)?;
        let verdict = command(Some(log.clone()));
        match &log.files()?[..] {
            [] if verdict.is_err() => {}
            [] => terminal::note(
                "nothing was logged: only an engine behind an adapter speaks the protocol, \
                 and cpu, cpu64, gpu and rapier have none",
            ),
            [only] => terminal::note(format!("the protocol's log is {}", only.display())),
            all @ [first, .., last] => terminal::note(format!(
                "the protocol has {}, one for each process, from {} to {}",
                counted(all.len(), "log"),
                first.display(),
                last.display(),
            )),
        }
        verdict
    }
}

#[derive(clap::Args, Default)]
pub struct CacheOptions {
    /// The cache's folder [default: $STUDY_CACHE, or else ~/.cache/stiction]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// The most that it holds, such as 500M [default: $STUDY_CACHE_LIMIT, or else 2G]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    cache_limit: Option<u64>,
}

impl CacheOptions {
    /// `None` if the user has no home folder, and names no other.
    pub fn folder(&self) -> Option<PathBuf> {
        let variable = || std::env::var_os("STUDY_CACHE").filter(|path| !path.is_empty());
        self.cache.clone().or_else(|| variable().map(PathBuf::from)).or_else(Cache::default_folder)
    }

    pub fn limit(&self) -> Result<u64, Box<dyn Error>> {
        match (self.cache_limit, std::env::var("STUDY_CACHE_LIMIT")) {
            (Some(limit), _) => Ok(limit),
            (None, Ok(text)) => Ok(size(&text).map_err(|why| format!("STUDY_CACHE_LIMIT: {why}"))?),
            (None, Err(_)) => Ok(Cache::DEFAULT_LIMIT),
        }
    }

    pub fn open(&self) -> Result<Option<Cache>, Box<dyn Error>> {
        let limit = self.limit()?;
        Ok(self.folder().map(|folder| Cache::new(folder, limit)))
    }
}

fn size(text: &str) -> Result<u64, &'static str> {
    let text = text.trim().to_ascii_uppercase();
    let text = text.strip_suffix('B').unwrap_or(&text);
    let prefixed = |(prefix, factor)| Some((text.strip_suffix(prefix)?, factor));
    let prefixes = [('K', 1e3), ('M', 1e6), ('G', 1e9), ('T', 1e12)];
    let (number, factor) = prefixes.into_iter().find_map(prefixed).unwrap_or((text, 1.0));
    let number = number.trim().parse().ok().filter(|number: &f64| *number >= 0.0);
    number.map(|number| (number * factor) as u64).ok_or("give bytes, or a size such as 500M or 2G")
}
