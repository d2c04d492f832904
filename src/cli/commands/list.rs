//! `study list`

use console::style;

use crate::cli::Verdict;
use crate::cli::options::Studies;
use crate::cli::terminal::{printable, say};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  study list\n  study list my-studies\n  study list --quick")]
pub struct Arguments {
    #[command(flatten)]
    studies: Studies,
    /// Print a line of JSON for each study
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Verdict {
    let (studies, _) = arguments.studies.select()?.load_studies(&[])?;
    let width = studies.iter().map(|study| study.name().chars().count()).max().unwrap_or(0);
    for study in &studies {
        let (name, title) = (study.name(), study.title());
        if arguments.json {
            say(serde_json::json!({ "name": name, "title": title, "source": study.argument() }));
        } else {
            say(format!("{:width$}  {}", style(name).bold(), printable(title)));
        }
    }
    Ok(true)
}
