//! `study compare`: what got worse between two report folders.

mod checks;
mod costs;

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::input::{Diagnostic, unknown_near};
use crate::output::Output;
use crate::publish::PublishError;
use crate::report::grid::{Entry, Grid, Row};
use crate::report::{self, escape};
use crate::results::summary::FORMAT;
use crate::results::{Noise, Summary};
use crate::units::{count, number};

const PAGE: &str = "compare.html";

/// How much growth counts, each as a share.
pub struct Thresholds {
    /// Of the old error.
    pub error: f64,
    /// Of the old cost.
    pub cost: f64,
    /// Of the check's tolerance: a smaller change of an error is rounding, however large its ratio.
    pub floor: f64,
}

/// Why two folders cannot be compared.
#[derive(Debug, thiserror::Error)]
pub enum CompareError {
    #[error("cannot read {}: {why}; give a folder that `study run --out` wrote", path.display())]
    Unreadable { path: PathBuf, why: String },
    #[error("the two reports share no check and no cost; run the same studies on the same engines")]
    NothingShared,
    #[error("none of these studies has `quick: true`; leave out --quick")]
    NothingQuick,
    #[error("{0}")]
    UnknownStudy(Diagnostic),
}

impl CompareError {
    fn unreadable(path: &Path, why: impl Display) -> Self {
        Self::Unreadable { path: path.into(), why: why.to_string() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Direction {
    Worse,
    /// It held, and the new report does not have it. That fails too, since nothing shows that it
    /// still holds.
    Absent,
    Better,
    /// A time changed by more than the threshold, but noise could explain that.
    Tie,
    Other,
}

impl Direction {
    /// Of something that should be small. `noise` is that of the old and the new value.
    fn of_growth([old, new]: [f64; 2], threshold: f64, noise: [Noise; 2]) -> Option<Self> {
        let grew = |from: f64, to: f64, margin: f64| to > from * (1.0 + threshold) * margin;
        if grew(old, new, noise[1].margin_over(noise[0])) {
            Some(Self::Worse)
        } else if grew(new, old, noise[0].margin_over(noise[1])) {
            Some(Self::Better)
        } else {
            (grew(old, new, 1.0) || grew(new, old, 1.0)).then_some(Self::Tie)
        }
    }
}

struct Change {
    direction: Direction,
    study: String,
    /// A check's name, or a run and its case.
    subject: String,
    engine: String,
    what: String,
    /// Old and new.
    values: [String; 2],
}

/// The differences between two reports.
pub struct Comparison {
    /// In the order of [`Direction`].
    changes: Vec<Change>,
    /// The folders, the thresholds, and what else differs that could explain a change.
    pub notes: Vec<String>,
    compared: usize,
}

impl Comparison {
    /// Compares the studies with these names, or else all.
    pub fn new(
        [old, new]: [&Path; 2],
        (studies, only_quick): (&[String], bool),
        thresholds: &Thresholds,
    ) -> Result<Self, CompareError> {
        let summaries = [read(old)?, read(new)?];
        let mut names: BTreeSet<_> =
            summaries.iter().flat_map(|s| &s.studies).map(|s| &s.name).collect();
        if let Some(name) = studies.iter().find(|name| !names.contains(name)) {
            return Err(CompareError::UnknownStudy(unknown_near("study", name, names)));
        }
        names.retain(|name| studies.is_empty() || studies.contains(name));
        if only_quick {
            let quick = || summaries.iter().flat_map(|s| &s.studies).filter(|study| study.quick);
            names.retain(|name| quick().any(|study| study.name == **name));
            names.first().ok_or(CompareError::NothingQuick)?;
        }
        let (mut changes, mut compared, mut notes) = (Vec::new(), 0, BTreeSet::new());
        for name in names {
            let studies = summaries.each_ref().map(|s| s.studies.iter().find(|s| s.name == *name));
            let mut found = vec![checks::compare(name, studies, thresholds)];
            if let [Some(before), Some(after)] = studies {
                found.push(costs::compare([old, new], [before, after], thresholds)?);
                notes.extend(differences(name, [&before.provenance, &after.provenance]));
            }
            for (some, shared) in found {
                changes.extend(some);
                compared += shared;
            }
        }
        if compared == 0 && changes.iter().all(|change| change.direction > Direction::Absent) {
            return Err(CompareError::NothingShared);
        }
        changes.sort_by_key(|change| change.direction);
        let [error, cost] =
            [thresholds.error, thresholds.cost].map(|share| number(100.0 * share, 3));
        let (old, new) = (old.display(), new.display());
        let setting =
            format!("From {old} to {new}. Errors may grow by {error}%, and costs by {cost}%.");
        Ok(Self { changes, notes: [setting].into_iter().chain(notes).collect(), compared })
    }

    pub fn got_worse(&self) -> bool {
        self.count(Direction::Worse) + self.count(Direction::Absent) > 0
    }

    fn count(&self, direction: Direction) -> usize {
        self.changes.iter().filter(|change| change.direction == direction).count()
    }

    /// One line.
    pub fn verdict(&self) -> String {
        let [worse, better] = [Direction::Worse, Direction::Better].map(|d| count(self.count(d)));
        let if_any = |direction, word: &str| match self.count(direction) {
            0 => String::new(),
            n => format!(", {} {word}", count(n)),
        };
        let others = if_any(Direction::Absent, "absent") + &if_any(Direction::Tie, "tied");
        let compared = count(self.compared);
        format!("{worse} worse, {better} better{others}; {compared} checks and costs compared")
    }

    fn sections(&self) -> impl Iterator<Item = (&'static str, Grid)> {
        self.changes.chunk_by(|a, b| a.direction == b.direction).map(|changes| {
            let row = |change: &Change| {
                let Change { study, subject, engine, what, values: [old, new], .. } = change;
                let [study, subject, what, old, new] =
                    [study, subject, what, old, new].map(Entry::text);
                Row::new(vec![study, subject, Entry::engine(engine), what, old, new])
            };
            let titles = ["study", "check or run", "engine", "change", "old", "new"];
            let title = match changes[0].direction {
                Direction::Worse => "Worse",
                Direction::Absent => {
                    "Absent from the new report; name studies to compare only those"
                }
                Direction::Better => "Better",
                Direction::Tie => "Ties: noise could explain these, and a quiet machine has less",
                Direction::Other => "New, or no longer tried",
            };
            (title, Grid::new(titles, changes.iter().map(row)))
        })
    }

    /// The changes, for a terminal.
    pub fn text(&self) -> String {
        self.sections().map(|(title, grid)| format!("{title}\n{}\n", grid.plain())).collect()
    }

    /// Writes the page into a report folder, and returns its path.
    pub fn publish(&self, folder: &Path) -> Result<PathBuf, PublishError> {
        let (class, verdict) = (if self.got_worse() { "fail" } else { "pass" }, self.verdict());
        let mut body =
            format!("<h1>What changed</h1><p><span class=\"badge {class}\">{verdict}</span></p>");
        body.extend(
            self.notes.iter().map(|note| format!("<p class=\"note\">{}</p>", escape(note))),
        );
        for (title, grid) in self.sections() {
            body += &format!("<h2>{title}</h2>{}", grid.render()?);
        }
        let mut output = Output::open(folder)?;
        output.stage(PAGE, report::page("What changed", &body)?.as_bytes())?;
        output.commit(|_| false)?;
        Ok(folder.join(PAGE))
    }
}

fn read(folder: &Path) -> Result<Summary, CompareError> {
    let path = folder.join("summary.json");
    let bytes = std::fs::read(&path).map_err(|error| CompareError::unreadable(&path, error))?;
    match serde_json::from_slice(&bytes) {
        Ok(summary @ Summary { format: FORMAT, .. }) => Ok(summary),
        Ok(Summary { format, .. }) => {
            Err(CompareError::unreadable(&path, format!("its format is {format}, not {FORMAT}")))
        }
        Err(error) => Err(CompareError::unreadable(&path, error)),
    }
}

fn differences(study: &str, [old, new]: [&crate::results::Provenance; 2]) -> Vec<String> {
    let mut notes = Vec::new();
    if old.sha256 != new.sha256 {
        notes.push(format!("The study {study} was edited in between."));
    }
    if old.overrides != new.overrides {
        let [old, new] = [old, new].map(|provenance| provenance.overrides.join(" "));
        notes.push(format!("The -P arguments went from [{old}] to [{new}]."));
    }
    if old.cpu != new.cpu {
        notes.push(format!("The CPU went from {} to {}, so times may differ.", old.cpu, new.cpu));
    }
    for (name, now) in &new.engines {
        let Some(then) = old.engines.get(name) else { continue };
        if then.version != now.version {
            notes.push(format!("{name} went from {} to {}.", then.version, now.version));
        }
        let changed =
            now.settings.iter().filter(|(key, value)| then.settings.get(*key) != Some(value));
        let is_swept = |key: &String| new.swept.get(name).is_some_and(|own| own.contains_key(key));
        let changed = changed.filter(|(key, _)| !is_swept(key));
        notes.extend(changed.map(|(key, value)| format!("{name} now has {key} = {value}.")));
    }
    notes
}
