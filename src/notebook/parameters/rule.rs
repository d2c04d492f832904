//! One declaration of a parameter, ready to evaluate.

use super::declare::{Declaration, Values};
use super::{Grid, Kind, slot};
use crate::formula::{self, Draw, Program};
use crate::input::Result;
use crate::notebook::{Data, Expr};
use crate::scene::settings::{Domain, Setting};

#[derive(Clone, Debug)]
pub(super) struct Rule {
    /// The axis along which it changes, if any.
    pub axis: Option<usize>,
    pub declaration: Declaration,
    /// One for each formula, or for each end of a range.
    programs: Vec<Option<Program>>,
    draws: bool,
    /// What a range rounds its values to a multiple of, if anything.
    step: Option<f64>,
    /// Whether it gives no value in some cases, which then use the next rule in precedence.
    pub partial: bool,
}

impl Rule {
    pub fn new(declaration: Declaration, axis: Option<usize>, grid: &Grid) -> Result<Self> {
        // A lone word may be meant as text.
        let bind = |expr: &Expr| {
            grid.bind(expr).map_err(|error| {
                match expr.as_name().filter(|name| grid.references.owner(name).is_none()) {
                    Some(word) => error.hint(format!("for text, write \"'{word}'\"")),
                    None => error,
                }
            })
        };
        let programs: Result<Vec<_>> = match &declaration.values {
            Values::Formulas(all) => all.iter().map(|f| f.as_ref().map(bind).transpose()).collect(),
            _ => declaration.formulas().map(|end| bind(end).map(Some)).collect(),
        };
        let programs = programs?;
        let name = declaration.name.text.as_str();
        let step = match Setting::named(name).map(|setting| setting.domain) {
            Some(Domain::Whole { step, .. }) => Some(f64::from(step)),
            _ => (name == "worlds").then_some(1.0),
        };
        let partial = match &declaration.values {
            Values::Cells(cells, _) => cells.iter().any(|&cell| formula::is_empty(cell)),
            _ => programs.iter().any(Option::is_none),
        };
        let draws = declaration.formulas().any(|formula| formula.first_draw().is_some());
        Ok(Self { axis, declaration, programs, draws, step, partial })
    }

    /// The slots that it reads at one index of its axis, or with `None` at any.
    pub fn needs(&self, index: Option<usize>) -> impl Iterator<Item = usize> {
        let programs = match (&self.declaration.values, index) {
            (Values::Formulas(_), Some(index)) => &self.programs[index..=index],
            _ => &self.programs[..],
        };
        let for_draws = [slot::SEED, slot::WORLD].into_iter().filter(|_| self.draws);
        programs.iter().flatten().flat_map(Program::slots).chain(for_draws)
    }

    pub fn gives(&self, index: usize) -> bool {
        match &self.declaration.values {
            Values::Formulas(_) => self.programs[index].is_some(),
            Values::Cells(cells, _) => !formula::is_empty(cells[index]),
            Values::Range { .. } | Values::OfTrial { .. } => true,
        }
    }

    /// Its value at `index` of the `len` places on its axis, where it gives one.
    pub fn value(&self, index: usize, len: usize, row: &[f64]) -> f64 {
        let eval = |index: usize| match &self.programs[index] {
            Some(program) if self.draws => {
                let name = &self.declaration.name.text;
                let stream = Draw::stream(row[slot::SEED], name, row[slot::WORLD]);
                program.eval_drawing(&|slot| row[slot], stream)
            }
            Some(program) => program.eval(row),
            None => formula::EMPTY,
        };
        match &self.declaration.values {
            Values::Formulas(_) => eval(index),
            Values::Cells(cells, _) => cells[index],
            Values::OfTrial { data, column, .. } => Data::first(data.trial(eval(0)), *column),
            Values::Range { log, .. } => {
                let value = spaced(eval(0), eval(1), index, len, *log);
                self.step.map_or(value, |step| (value / step).round() * step)
            }
        }
    }

    /// The kind of its values, given the kinds of the names that it reads.
    pub fn kind(&self, grid: &Grid) -> Result<Kind> {
        if let Values::Cells(_, kind) | Values::OfTrial { kind, .. } = self.declaration.values {
            return Ok(kind);
        }
        let (mut any_text, mut all_flags) = (false, true);
        for expr in self.declaration.formulas() {
            any_text |= grid.yields_text(expr, &[])?;
            all_flags &= matches!(expr.text(), "true" | "false");
        }
        Ok(match (any_text, all_flags) {
            (true, _) => Kind::Text,
            (false, true) => Kind::Flag,
            (false, false) => Kind::Number,
        })
    }
}

fn spaced(from: f64, to: f64, index: usize, len: usize, log: bool) -> f64 {
    let (gone, left, steps) = (index as f64, (len - 1 - index) as f64, (len - 1) as f64);
    match (index, log) {
        (0, _) => from,
        _ if left == 0.0 => to,
        (_, true) => nearest_short(from * libm::pow(to / from, gone / steps), 0.0),
        (_, false) => nearest_short((from * left + to * gone) / steps, from.abs().max(to.abs())),
    }
}

/// Turns 0.30000000000000004 into 0.3, so that `mu == 0.3` finds its row. Rounding errors are
/// relative to the larger of the value and `scale`.
fn nearest_short(value: f64, scale: f64) -> f64 {
    const DIGITS: f64 = 10.0;
    let scale = scale.max(value.abs());
    let decimals = DIGITS - libm::log10(scale).floor();
    // Only these powers of ten are exact.
    if !(0.0..=22.0).contains(&decimals) {
        return value;
    }
    let shift = libm::pow(10.0, decimals);
    let short = (value * shift).round() / shift + 0.0;
    if (short - value).abs() <= 8.0 * f64::EPSILON * scale { short } else { value }
}
