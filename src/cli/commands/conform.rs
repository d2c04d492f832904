//! `study conform`: tells an adapter's author what is wrong with it.

use std::path::Path;
use std::sync::Arc;

use crate::conform::{self, Fault, Finding};
use crate::engine::{EngineError, Entry, ProtocolLog, Registry};
use console::style;

use crate::cli::Verdict;
use crate::cli::options::LogOption;
use crate::cli::terminal::say;

const BROKEN: &str = "the adapter broke off before this could be tested; it must answer each request \
                      with one JSON object on one line, and log to standard error only";

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  study conform mine\n  study conform -- python3 my_adapter.py")]
pub struct Arguments {
    /// An engine from `study engines`
    #[arg(required_unless_present = "command", conflicts_with = "command")]
    engine: Option<String>,
    /// Or the command that starts an adapter
    #[arg(last = true)]
    command: Vec<String>,
    /// Draws other scenes
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    log: LogOption,
}

pub fn run(arguments: Arguments) -> Verdict {
    arguments.log.around(|log| run_with(&arguments, log))
}

fn run_with(arguments: &Arguments, log: Option<Arc<ProtocolLog>>) -> Verdict {
    let entry = match arguments.command.split_first() {
        Some((program, rest)) => Entry::command(program.into(), rest.into()),
        None => Registry::load(Path::new("."))?
            .get(arguments.engine.as_deref().unwrap_or_default())?
            .clone(),
    };
    let entry = entry.logged(log.as_ref());
    let (engine, hello) = (&entry.engine, "it answers `hello`");
    match engine.info() {
        Ok(info) => say(format!("{} {hello}: {}", style("pass       ").green(), info.version)),
        Err(EngineError::Missing(why)) => return Err(format!("{}: {why}", engine.name()).into()),
        Err(error) => {
            let outcome = Err(Fault::Broken(error.to_string()));
            show(&Finding { claim: hello.into(), hint: String::new(), outcome });
            return Ok(false);
        }
    }
    let (mut passed, mut failed, mut unsupported) = (0, 0, 0);
    conform::run(engine, arguments.seed, |finding| {
        show(&finding);
        *match finding.outcome {
            Ok(()) => &mut passed,
            Err(Fault::Unsupported(_)) => &mut unsupported,
            Err(_) => &mut failed,
        } += 1;
    })?;
    say(format!("\n{passed} passed, {failed} failed, {unsupported} unsupported"));
    if passed + failed == 0 {
        say("No trial could run: the simplest ones need the feature `box`.");
    }
    Ok(failed == 0 && passed > 0)
}

fn show(Finding { claim, hint, outcome }: &Finding) {
    let (why, hint) = match outcome {
        Ok(()) => return say(format!("{} {claim}", style("pass       ").green())),
        Err(Fault::Unsupported(why)) => {
            return say(format!("{} {claim} ({why})", style("unsupported").dim()));
        }
        Err(Fault::Broken(why)) => (why, Some(BROKEN)),
        Err(Fault::World(why)) => (why, None),
        Err(Fault::Wrong(why)) => (why, Some(&**hint)),
    };
    say(format!("{} {claim}\n            {why}", style("FAIL       ").red().bold()));
    hint.into_iter().for_each(|hint| say(format!("            hint: {hint}")));
}
