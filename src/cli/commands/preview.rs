//! `study preview`: serves one study's page, and reruns it on save.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Runner;
use crate::cli::Verdict;
use crate::cli::options::CacheOptions;
use crate::cli::session;
use crate::cli::terminal::{self, say};
use crate::engine::Registry;
use crate::locate::Selection;
use crate::preview::{Preview, Subject};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  study preview kicker --open
  study preview my/slope.md --engine cpu,mujoco --port 8000")]
pub struct Arguments {
    /// A file or a name
    study: PathBuf,
    /// The engines to run
    #[arg(long, value_name = "NAME,…", value_delimiter = ',', default_value = "cpu,cpu64")]
    engine: Vec<String>,
    /// Replace a parameter everywhere; a list sweeps it
    #[arg(short = 'P', value_name = "NAME=VALUE,…")]
    overrides: Vec<String>,
    /// The port on 127.0.0.1 [default: a free one]
    #[arg(long)]
    port: Option<u16>,
    /// Open the page in a browser
    #[arg(long)]
    open: bool,
    #[command(flatten)]
    cache: CacheOptions,
}

pub fn run(arguments: Arguments) -> Verdict {
    let registry = Registry::load(Path::new("."))?;
    let entries = registry.select(&arguments.engine)?;
    entries.iter().try_for_each(|entry| session::require(&*entry.engine))?;
    let cache = arguments.cache.open()?.map(Arc::new);
    let subject = Subject {
        selection: Selection::new(&[arguments.study])?,
        overrides: arguments.overrides,
        registry,
        runner: Runner::of_entries(entries).with_cache(cache.clone()),
    };
    let preview = Preview::listen(subject, arguments.port.unwrap_or(0))?;
    say(format!("Previewing at {} (Ctrl-C stops it)", preview.address()));
    if arguments.open {
        terminal::open(preview.address().as_ref());
    }
    preview.serve(|outcome| {
        say(outcome);
        // A preview ends by a signal, so there is no last moment at which to do this.
        cache.iter().for_each(|cache| cache.trim());
    })
}
