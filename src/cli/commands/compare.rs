//! `study compare`

use std::path::PathBuf;

use crate::cli::Verdict;
use crate::cli::terminal::{self, note, say};
use crate::compare::{Comparison, Thresholds};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  study run --engine mine --out before
  study run --engine mine --out after
  study compare before after --cost-growth 20%
  study compare before after rolling sliding

Exit status: 0 nothing got worse, 1 something did or is absent, 2 the folders cannot be compared.")]
pub struct Arguments {
    /// The earlier report folder
    old: PathBuf,
    /// The later one
    new: PathBuf,
    /// Only the studies with these names [default: all in either folder]
    #[arg(value_name = "STUDY")]
    studies: Vec<String>,
    /// Only the studies that `study run --quick` runs
    #[arg(long)]
    quick: bool,
    /// How much a check's worst error may grow
    #[arg(long, value_name = "SHARE", default_value = "10%", value_parser = share)]
    error_growth: f64,
    /// How much a memory size may grow, or a time beyond its noise
    #[arg(long, value_name = "SHARE", default_value = "50%", value_parser = share)]
    cost_growth: f64,
    /// Ignore a change of an error that is below this share of its check's tolerance
    #[arg(long, value_name = "SHARE", default_value = "0.01%", value_parser = share)]
    error_floor: f64,
    /// The folder for compare.html [default: NEW]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Open the page in a browser
    #[arg(long)]
    open: bool,
}

fn share(text: &str) -> Result<f64, &'static str> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let number = number.trim().parse().ok().filter(|number: &f64| *number >= 0.0);
    number.map(|number| number / whole).ok_or("give a share, such as 20% or 0.2")
}

pub fn run(arguments: Arguments) -> Verdict {
    let Arguments { old, new, studies, quick, error_growth, cost_growth, error_floor, out, open } =
        arguments;
    let thresholds = Thresholds { error: error_growth, cost: cost_growth, floor: error_floor };
    let comparison = Comparison::new([&old, &new], (&studies, quick), &thresholds)?;
    comparison.notes.iter().for_each(note);
    say(format!("{}{}.", comparison.text(), comparison.verdict()));
    let page = comparison.publish(&out.unwrap_or(new))?;
    say(format!("Report: {}", page.display()));
    if open {
        terminal::open(page.as_os_str());
    }
    Ok(!comparison.got_worse())
}
