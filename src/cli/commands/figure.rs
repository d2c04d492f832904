//! `study figure`

use std::error::Error;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::ValueEnum;

use crate::cli::Verdict;
use crate::cli::options::{CacheOptions, Common, Studies, threads};
use crate::cli::session::{Session, Setup};
use crate::cli::terminal::{note, printable, say};
use crate::input::{Diagnostic, unknown_near};
use crate::report::plot::{
    Figure, Format, Length, Listing, MAKER, MOST_PANELS, Plots, Sheet, Source, catalogue,
};
use crate::{Study, output};

const EXAMPLES: &str = "Examples:
  study figure sliding --list
  study figure sliding                  every plot, as PDF files in ./figures
  study figure sliding 2 -o paper/stop.pdf --width 85mm --height 55mm
  study figure sliding 1 -o slide.png --width 1600px --engine cpu,mujoco --hide analytic
  study figure sliding --columns 2 -o all.pdf    as the panels of one figure

Exit status: 0 the files are written, whatever the study's checks say; 2 bad input or set-up.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A file or a name
    study: PathBuf,
    /// Numbers as on the page, names of plot cells, or replay-N for a replay's metric [default: all]
    #[arg(value_name = "FIGURE")]
    figures: Vec<String>,
    /// A file that ends in .svg, .pdf or .png, or else a folder
    #[arg(short, long, value_name = "PATH", default_value = "figures")]
    out: PathBuf,
    /// [default: that of the file, or else pdf]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// In mm, cm, in, pt or px
    #[arg(long, value_name = "LENGTH", default_value = "160mm")]
    width: Length,
    /// With the labels and the legend [default: what suits the plot]
    #[arg(long, value_name = "LENGTH")]
    height: Option<Length>,
    /// The size of the text, in points; lines and markers follow it
    #[arg(long, value_name = "PT", default_value_t = 8.0)]
    font_size: f64,
    /// Pixels to the inch [default: 300, or what suits a width in px]
    #[arg(long, value_name = "N")]
    dpi: Option<f64>,
    /// Leave out what this entry of the legend describes; may be repeated
    #[arg(long, value_name = "ENTRY")]
    hide: Vec<String>,
    /// Put the figures into one file, as lettered panels in so many columns
    #[arg(long, value_name = "N")]
    columns: Option<NonZeroUsize>,
    /// Leave out the legend
    #[arg(long)]
    no_legend: bool,
    /// List the study's figures, and run nothing
    #[arg(long)]
    list: bool,
    /// The engines to run [default: cpu,cpu64,gpu]
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    engine: Vec<String>,
    /// Replace a parameter everywhere; a list sweeps it
    #[arg(short = 'P', value_name = "NAME=VALUE,…")]
    overrides: Vec<String>,
    /// Threads, and processes of an external engine [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = threads)]
    jobs: Option<NonZeroUsize>,
    /// Neither read nor write the cache
    #[arg(long)]
    no_cache: bool,
    #[command(flatten)]
    cache: CacheOptions,
}

pub fn run(arguments: Arguments) -> Verdict {
    let sheet = arguments.sheet()?;
    let cache = arguments.cache.open()?.filter(|_| !arguments.no_cache).map(Arc::new);
    let options = arguments.common();
    let session = Session::start(&options, Setup { cache: cache.clone(), ..Setup::default() })?;
    let [study] = &session.studies[..] else {
        return Err("name one study, and not a folder of them".into());
    };
    let chosen = choose(study, &arguments.figures)?;
    if arguments.list {
        chosen.iter().for_each(|listing| say(printable(&listing.line(study))));
        return Ok(true);
    }
    let paths = arguments.paths(study, &chosen, sheet.format)?;
    let columns = arguments.columns.map_or(1, usize::from).min(chosen.len());
    sheet.check_columns(columns)?;
    session.require_engines()?;
    session.announce_if_long();
    let outcome = session.runner.run(study);
    session.bar.clear();
    cache.iter().for_each(|cache| cache.trim());
    let outcome = outcome?;

    let plots = Plots::new(study, &outcome);
    let mut figures: Vec<Figure> = chosen.iter().map(|own| plots.figure(own.source)).collect();
    hide(&mut figures, &arguments.hide)?;
    let mut shown = Vec::new();
    for (index, (listing, figure)) in chosen.iter().zip(figures).enumerate() {
        let id = listing.id();
        figure.notes.iter().for_each(|words| note(format!("{id}: {words}")));
        if let Some(values) = plots.stand_ins(listing.source) {
            note(format!("{id}: shown for {values}, so any analytic curve may not apply"));
        }
        let is_empty = format!("{id} has nothing to show with these engines and options");
        match figure.is_empty() {
            true if arguments.figures.is_empty() => note(is_empty),
            true => return Err(is_empty.into()),
            false => shown.push((index, Figure { is_bare: arguments.no_legend, ..figure })),
        }
    }
    if shown.is_empty() {
        return Err("no figure has anything to show, so no file is written".into());
    }
    // All are drawn before any is written, so an error leaves no mix of old and new files.
    let (indices, figures): (Vec<_>, Vec<_>) = shown.into_iter().unzip();
    let in_one_file = if arguments.columns.is_some() { figures.len() } else { 1 };
    let mut files = Vec::new();
    for (indices, figures) in indices.chunks(in_one_file).zip(figures.chunks(in_one_file)) {
        let id = Vec::from_iter(indices.iter().map(|&own| chosen[own].id())).join(", ");
        let file = sheet.export(figures, columns).map_err(|why| format!("{id}: {why}"))?;
        if !file.missing.is_empty() {
            note(format!("{id}: the fonts lack {}, drawn as boxes; SVG keeps them", file.missing));
        }
        files.push((&paths[indices[0]], file));
    }
    for (path, file) in files {
        output::replace(path, &file.bytes)?;
        say(format!("{}  {}", path.display(), file.size));
    }
    Ok(true)
}

impl Arguments {
    fn common(&self) -> Common {
        Common {
            studies: Studies { named: vec![self.study.clone()], quick: false },
            engine: self.engine.clone(),
            overrides: self.overrides.clone(),
            jobs: self.jobs,
            out: PathBuf::new(),
            junit: None,
            strict: false,
            dry_run: false,
        }
    }

    /// The extension of `--out`, if that names a file.
    fn extension(&self) -> Option<&str> {
        let is_folder = self.out.is_dir() || self.out.to_string_lossy().ends_with(['/', '\\']);
        self.out.extension().filter(|_| !is_folder)?.to_str()
    }

    fn sheet(&self) -> Result<Sheet, String> {
        let of_file = self.extension().map(|extension| {
            Format::from_str(extension, true).map_err(|_| {
                format!(
                    "a figure is a .svg, .pdf or .png file, not .{extension}; end a folder with /"
                )
            })
        });
        let format = match (of_file.transpose()?, self.format) {
            (Some(own), Some(given)) if own != given => {
                return Err("--format differs from the extension of --out; leave it out".into());
            }
            (own, given) => own.or(given).unwrap_or(Format::Pdf),
        };
        Sheet::new(format, (self.width, self.height), self.font_size, self.dpi)
    }

    /// Each figure's file, which panels share. It refuses one that is in use by something else.
    fn paths(
        &self,
        study: &Study,
        chosen: &[Listing],
        format: Format,
    ) -> Result<Vec<PathBuf>, Box<dyn Error>> {
        let is_grid = self.columns.is_some();
        if is_grid && chosen.len() > MOST_PANELS {
            return Err(format!("a file holds at most {MOST_PANELS} panels: name fewer").into());
        }
        let in_folder = |own: &Listing| {
            let stem = if is_grid { study.name().into() } else { own.stem(study) };
            self.out.join(format!("{stem}.{}", format.extension()))
        };
        let paths: Vec<PathBuf> = match self.extension() {
            None => chosen.iter().map(in_folder).collect(),
            Some(_) if is_grid || chosen.len() == 1 => vec![self.out.clone(); chosen.len()],
            Some(_) => {
                let ways = "name one, give a folder, or add --columns";
                let error = Diagnostic::error(format!("a file holds one figure: {ways}"));
                return Err(with_choices(error, study, chosen).into());
            }
        };
        let check = |path: &Path| output::check_replaceable(path, |head| head.contains(MAKER));
        paths.iter().try_for_each(|path| check(path))?;
        Ok(paths)
    }
}

/// The figures that these words name, or all.
fn choose(study: &Study, words: &[String]) -> Result<Vec<Listing>, Diagnostic> {
    let mut all = catalogue(study);
    all.retain(
        |own| !matches!(own.source, Source::Replay(index) if study.replays[index].metric.is_none()),
    );
    if all.is_empty() {
        let error = Diagnostic::error(format!("{} has no plot", study.name()));
        return Err(error.hint("add a `toml plot` cell below a run"));
    }
    if let Some(word) = words.iter().find(|word| !all.iter().any(|own| own.is_called(word))) {
        let error = Diagnostic::error(format!("{} has no figure `{word}`", study.name()));
        return Err(with_choices(error, study, &all));
    }
    all.retain(|own| words.is_empty() || words.iter().any(|word| own.is_called(word)));
    Ok(all)
}

fn with_choices(error: Diagnostic, study: &Study, choices: &[Listing]) -> Diagnostic {
    choices.iter().map(|own| own.line(study)).fold(error, Diagnostic::hint)
}

/// Each name must stand in the legend of at least one of the figures.
fn hide(figures: &mut [Figure], names: &[String]) -> Result<(), Diagnostic> {
    if let Some(name) = names.iter().find(|name| !figures.iter().any(|own| own.has_entry(name))) {
        let mut known: Vec<String> = figures.iter().flat_map(Figure::entries).collect();
        known.sort();
        known.dedup();
        return Err(unknown_near("entry of the legend", name, known));
    }
    for figure in figures {
        names.iter().for_each(|name| figure.hide(name));
    }
    Ok(())
}
