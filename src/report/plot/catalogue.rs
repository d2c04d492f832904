//! The plots of a study, as its page numbers them and as files are named after them.

use crate::notebook::{Block, CellKind, Study};

/// The cell that a plot comes from, by its index in the study.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Plot(usize),
    /// The metric under a replay.
    Replay(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct Listing {
    pub source: Source,
    /// Among the page's figures, or among its replays, from 1.
    pub number: usize,
    /// The word after `toml plot`, if that can name a file and no earlier plot has it.
    pub name: Option<String>,
}

impl Listing {
    /// "figure-2" or "replay-1".
    pub fn id(&self) -> String {
        match self.source {
            Source::Plot(_) => format!("figure-{}", self.number),
            Source::Replay(_) => format!("replay-{}", self.number),
        }
    }

    /// The name of its file, without an extension.
    pub fn stem(&self, study: &Study) -> String {
        format!("{}-{}", study.name, self.name.clone().unwrap_or_else(|| self.id()))
    }

    /// Whether a word is its name, its id, or its number among the figures.
    pub fn is_called(&self, word: &str) -> bool {
        self.name.as_deref() == Some(word)
            || [word.into(), format!("figure-{word}")].contains(&self.id())
    }

    /// What it is called, and what it shows in the study's own formulas.
    pub fn line(&self, study: &Study) -> String {
        let (x, ys) = match self.source {
            Source::Plot(index) => (study.plots[index].x.text(), &study.plots[index].y[..]),
            Source::Replay(index) => ("t", study.replays[index].metric.as_slice()),
        };
        let ys: Vec<&str> = ys.iter().map(|y| y.text()).collect();
        let shown = if ys.is_empty() { "rows".into() } else { ys.join(", ") };
        let name = self.name.as_ref().map_or(String::new(), |name| format!(" ({name})"));
        format!("{}{name}: {shown} against {x}", self.id()).replace('\n', " ")
    }
}

/// In the order of the page. It does not depend on results, so a number holds for any engines.
pub(crate) fn catalogue(study: &Study) -> Vec<Listing> {
    let (mut all, mut plots, mut replays) = (Vec::<Listing>::new(), 0, 0);
    for block in &study.blocks {
        let Block::Cell(cell) = block else { continue };
        let name = cell.info.split_whitespace().nth(2).filter(|name| is_name(name));
        let (sources, name) = match cell.kind {
            CellKind::Plot(index) => (vec![Source::Plot(index)], name),
            CellKind::Replay(index) => (vec![Source::Replay(index)], name),
            CellKind::Run(index) if let Some(fit) = &study.runs[index].fit => {
                let plots = fit.plots.iter().copied().map(Source::Plot);
                (plots.chain(fit.replay.map(Source::Replay)).collect(), None)
            }
            _ => continue,
        };
        for source in sources {
            let count = if let Source::Plot(_) = source { &mut plots } else { &mut replays };
            *count += 1;
            // Some file systems do not tell capitals apart.
            let is_free = |name: &&str| {
                !all.iter().flat_map(|own| &own.name).any(|own| own.eq_ignore_ascii_case(name))
            };
            let name = name.filter(is_free).map(String::from);
            all.push(Listing { source, number: *count, name });
        }
    }
    all
}

/// It must suit a file, and not pass for another plot's number.
fn is_name(name: &str) -> bool {
    let is_numbered = name.trim_end_matches(|c: char| c.is_ascii_digit()).to_lowercase();
    name.len() <= 64
        && name.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'))
        && !matches!(&*is_numbered, "figure-" | "replay-")
}
