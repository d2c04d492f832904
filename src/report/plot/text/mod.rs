//! Typesetting: from a label to a [`Block`] of glyphs and rules, whose size is known exactly.

mod font;
mod lines;
mod maths;

pub(crate) use font::Font;
pub(crate) use lines::Text;

use super::drawing::Pixel;

/// The size of all text, px. A figure for a paper is scaled so that this is its font size.
pub(super) const FONT_SIZE: f64 = 12.5;
/// How far a line of text reaches above and below its baseline, em.
const ASCENT: f64 = 0.93;
const DESCENT: f64 = 0.27;
/// The height of a line of plain text, px.
pub(super) const LINE: f64 = (ASCENT + DESCENT) * FONT_SIZE;

/// Characters of one font and size, in a row.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub text: String,
    pub font: Font,
    pub size: f64,
    /// The start of its baseline.
    pub at: Pixel,
    pub width: f64,
}

/// A line in maths: a fraction's bar, or a root sign.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub corners: Vec<Pixel>,
    pub width: f64,
}

/// Typeset text, px. Its origin is the start of its first baseline, and y points down.
#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    pub runs: Vec<Run>,
    pub rules: Vec<Rule>,
    pub width: f64,
    pub ascent: f64,
    pub descent: f64,
}

impl Block {
    pub fn height(&self) -> f64 {
        self.ascent + self.descent
    }

    /// Adds a character at the right. One that follows its like on the baseline joins that run.
    fn push(&mut self, c: char, font: Font, size: f64) {
        let glyph = font.glyph(c);
        let (font, width) = (glyph.font, glyph.advance() * size);
        let ends_here = |run: &Run| (run.at.0 + run.width - self.width).abs() < 1e-6;
        match self.runs.last_mut() {
            Some(run) if (run.font, run.size, run.at.1) == (font, size, 0.0) && ends_here(run) => {
                run.text.push(c);
                run.width += width;
            }
            _ => self.runs.push(Run { text: c.into(), font, size, at: (self.width, 0.0), width }),
        }
        self.width += width;
    }

    /// Takes in another block, with its origin at this place.
    fn place(&mut self, other: Self, (x, y): Pixel) {
        let other = other.mapped(|at| (at.0 + x, at.1 + y));
        self.width = self.width.max(x + other.width);
        self.ascent = self.ascent.max(other.ascent - y);
        self.descent = self.descent.max(other.descent + y);
        self.runs.extend(other.runs);
        self.rules.extend(other.rules);
    }

    fn append(&mut self, other: Self) {
        self.place(other, (self.width, 0.0));
    }

    /// With each run and rule moved.
    pub fn mapped(mut self, moved: impl Fn(Pixel) -> Pixel) -> Self {
        let corners = self.rules.iter_mut().flat_map(|rule| &mut rule.corners);
        corners.chain(self.runs.iter_mut().map(|run| &mut run.at)).for_each(|at| *at = moved(*at));
        self
    }

    fn scaled(mut self, factor: f64) -> Self {
        let runs = self.runs.iter_mut().flat_map(|run| [&mut run.size, &mut run.width]);
        let rules = self.rules.iter_mut().map(|rule| &mut rule.width);
        let own = [&mut self.width, &mut self.ascent, &mut self.descent];
        runs.chain(rules).chain(own).for_each(|length| *length *= factor);
        self.mapped(|(x, y)| (x * factor, y * factor))
    }

    /// As tall as its runs' lines, and with no space at the end of a run, where SVG would drop it.
    fn finished(mut self) -> Self {
        for run in &mut self.runs {
            let space = run.font.glyph(' ').advance() * run.size;
            let text = run.text.trim_matches(' ');
            run.at.0 += (run.text.len() - run.text.trim_start_matches(' ').len()) as f64 * space;
            run.width -= (run.text.len() - text.len()) as f64 * space;
            run.text = text.into();
            self.ascent = self.ascent.max(ASCENT * run.size - run.at.1);
            self.descent = self.descent.max(DESCENT * run.size + run.at.1);
        }
        self.runs.retain(|run| !run.text.is_empty());
        self
    }
}
