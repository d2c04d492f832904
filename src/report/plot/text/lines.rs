//! Breaks a label into lines.

use super::{Block, FONT_SIZE, Font, maths};
use crate::label::{self, Piece};
use crate::report::html::printable;

/// No place in a plot could show more of a label than this many characters.
const LONGEST: usize = 2000;

/// What a line cannot break within.
#[derive(Clone)]
enum Atom {
    Char(char),
    Maths(Block),
}

impl Atom {
    fn width(&self) -> f64 {
        match self {
            Self::Char(c) => Font::Regular.glyph(*c).advance() * FONT_SIZE,
            Self::Maths(block) => block.width,
        }
    }

    fn is(&self, any: &str) -> bool {
        matches!(self, Self::Char(c) if any.contains(*c))
    }
}

/// A label, ready to be set.
pub(crate) struct Text(Vec<Atom>);

impl Text {
    pub fn new(label: &str) -> Self {
        let label: String = printable(label).trim().chars().take(LONGEST).collect();
        let mut atoms = Vec::new();
        for piece in label::pieces(&label) {
            match piece {
                Piece::Text(text) => atoms.extend(text.replace('\t', " ").chars().map(Atom::Char)),
                Piece::Maths(_, maths) => atoms.push(Atom::Maths(maths::typeset(&maths))),
            }
        }
        atoms.dedup_by(|a, b| a.is(" ") && b.is(" "));
        Self(atoms)
    }

    /// The least room in which no word is broken, px.
    pub fn longest_word(&self) -> f64 {
        self.0.split(|atom| atom.is(" \n")).map(width).fold(0.0, f64::max)
    }

    pub fn count_lines(&self, room: f64) -> usize {
        lines(&self.0, room).count()
    }

    pub fn unbroken(&self) -> Block {
        self.wrapped(f64::INFINITY, usize::MAX, 0.0)
    }

    /// In lines no wider than `room`, which `align` sets left (0), centred (0.5) or right (1). If
    /// `most` lines cannot hold it, an ellipsis stands for its middle: its end is often a number.
    pub fn wrapped(&self, room: f64, most: usize, align: f64) -> Block {
        let mut lines: Vec<Vec<Atom>> = lines(&self.0, room).map(Vec::from).collect();
        if lines.len() > most.max(1) {
            lines.truncate(most.max(1));
            let (last, half) = (lines.len() - 1, (room - FONT_SIZE) / 2.0);
            let start = &lines[last][..fitting(lines[last].iter(), half)];
            let end = &self.0[self.0.len() - fitting(self.0.iter().rev(), half)..];
            lines[last] = [start, &[Atom::Char('…')], end].concat();
        }
        let lines: Vec<Block> = lines.into_iter().map(|line| set(line, room)).collect();
        let widest = lines.iter().map(|line| line.width).fold(0.0, f64::max);
        let mut block = Block::default();
        for (index, line) in lines.into_iter().enumerate() {
            let y = if index == 0 { 0.0 } else { block.descent + line.ascent };
            let x = align * (widest - line.width);
            block.place(line, (x, y));
        }
        block
    }
}

fn width(atoms: &[Atom]) -> f64 {
    atoms.iter().map(Atom::width).sum()
}

/// How many of the atoms fit on one line.
fn fitting<'a>(atoms: impl Iterator<Item = &'a Atom>, room: f64) -> usize {
    let mut left = room + 1e-6;
    let fits = |atom: &&Atom| {
        left -= atom.width();
        left >= 0.0 && !atom.is("\n")
    };
    atoms.take_while(fits).count()
}

fn lines(mut rest: &[Atom], room: f64) -> impl Iterator<Item = &[Atom]> {
    std::iter::from_fn(move || {
        let line;
        (line, rest) = rest.split_at_checked(line_end(rest, room))?;
        rest = rest.split_first().filter(|(first, _)| first.is(" \n")).map_or(rest, |own| own.1);
        Some(line)
    })
}

/// Breaks after a comma if it can, and would rather not part a name, its value and its unit.
fn line_end(atoms: &[Atom], room: f64) -> usize {
    let full = fitting(atoms.iter(), room);
    if atoms.get(full).is_none_or(|next| next.is("\n")) {
        return full.max(usize::from(atoms.is_empty()));
    }
    let merit = |&at: &usize| match &atoms[at - 1] {
        _ if 2 * at < full => 0,
        before if before.is(",;") => 3,
        before if before.is("=0123456789") || atoms.get(at + 1).is_some_and(|a| a.is("=")) => 1,
        _ => 2,
    };
    let space = (1..=full).filter(|&at| atoms[at].is(" ")).max_by_key(merit);
    let joint = || (1..=full).rfind(|&at| atoms[at - 1].is("-_/,)"));
    space.or_else(joint).unwrap_or(full.max(1))
}

/// Maths that is wider than the room is made smaller.
fn set(atoms: Vec<Atom>, room: f64) -> Block {
    let mut line = Block::default();
    for atom in atoms {
        match atom {
            Atom::Char(c) => line.push(c, Font::Regular, FONT_SIZE),
            Atom::Maths(block) => line.append(block),
        }
    }
    let factor = if line.width > room + 1e-6 { room.max(1.0) / line.width } else { 1.0 };
    line.scaled(factor).finished()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(label: &str, room: f64, most: usize) -> Vec<String> {
        let block = Text::new(label).wrapped(room, most, 0.0);
        assert!(block.width <= room, "{label} is {} wide", block.width);
        block.runs.into_iter().map(|run| run.text).collect()
    }

    #[test]
    fn a_name_stays_with_its_value() {
        assert_eq!(texts("speed = 2 m/s, mu = 0.25", 125.0, 3), ["speed = 2 m/s,", "mu = 0.25"]);
    }

    #[test]
    fn a_label_that_is_cut_keeps_its_end() {
        let [line] = &texts("the coefficient of kinetic friction = 0.25", 100.0, 1)[..] else {
            panic!("one line was asked for")
        };
        assert!(line.starts_with("the") && line.contains('…') && line.ends_with("0.25"), "{line}");
    }
}
