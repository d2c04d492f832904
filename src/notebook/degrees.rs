//! Which values a page shows in degrees. Formulas and files always hold radians.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::prose::Aggregate;
use super::{Block, Check, Expr, Inline, MeasureKind, OverTime, Prose, Run, Study, Test};
use crate::formula::Formula;
use crate::units::Shown;

/// A run's angles.
#[derive(Clone, Debug, Default)]
pub(crate) struct Degrees {
    /// The study writes `deg` somewhere.
    is_used: bool,
    /// The parameters, measures and signals that it sets, compares or plots with `deg`.
    names: BTreeSet<String>,
}

/// Formulas of one kind, such as a check's value and its tolerance, and the name that holds them.
type Alike<'a> = (Option<&'a str>, Vec<&'a Formula>);

impl Degrees {
    /// How to show a formula's value, whose SI unit is `unit` as far as that is known.
    pub fn shown<'a>(&self, formula: &Formula, unit: &'a str) -> Shown<'a> {
        Shown::new(unit, (self.is_used && unit == "rad") || self.is_written(formula))
    }

    /// How to show a value in the prose.
    pub fn of_inline<'a>(&self, inline: &'a Inline) -> Shown<'a> {
        let is_angle = |name: &str| match inline.holes.iter().position(|hole| hole == name) {
            Some(hole) => {
                let Aggregate { value, gives, .. } = &inline.aggregates[hole];
                self.is_written(gives.as_ref().unwrap_or(value))
            }
            None => self.names.contains(name),
        };
        let is_written = inline.outer.angle_terms(is_angle, &mut Vec::new()).in_degrees;
        let in_degrees = is_written || (self.is_used && inline.unit == "rad");
        Shown::new(&inline.unit, in_degrees && !inline.precedes_radians)
    }

    /// Whether the study ties a formula to `deg`, as against only to radians.
    fn is_written(&self, formula: &Formula) -> bool {
        formula.angle_terms(|name| self.names.contains(name), &mut Vec::new()).in_degrees
    }

    /// Whether a check's numbers are in degrees. One that is stated in plain radians stays so.
    pub fn cover(&self, check: &Check) -> bool {
        compared(check).iter().any(|formula| self.is_written(formula))
    }

    fn infer(groups: &[Alike<'_>]) -> Self {
        let mut names = BTreeSet::<&str>::new();
        let mut has_grown = true;
        while has_grown {
            let before = names.len();
            for (name, formulas) in groups {
                let mut found = Vec::new();
                let known = |name: &str| names.contains(name);
                let terms: Vec<_> =
                    formulas.iter().map(|own| own.angle_terms(known, &mut found)).collect();
                if name.is_some_and(known) || terms.iter().any(|own| own.in_degrees) {
                    found.extend(terms.into_iter().flat_map(|own| own.alike).chain(*name));
                }
                names.extend(found);
            }
            has_grown = names.len() > before;
        }
        Self { is_used: true, names: names.into_iter().map(String::from).collect() }
    }
}

/// Gives each run its angles, once all cells are read.
pub(super) fn mark(study: &mut Study) {
    let says_deg = |text: &str| {
        text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == "deg")
    };
    let is_used = study.blocks.iter().any(|block| match block {
        Block::Cell(cell) => says_deg(&cell.text),
        Block::Prose(prose) => prose.inlines.iter().any(|inline| says_deg(&inline.code)),
    });
    for index in (0..study.runs.len()).filter(|_| is_used) {
        let mut groups = of_run(&study.runs[index]);
        groups.extend(of_cells(study, index));
        let degrees = Degrees::infer(&groups);
        Arc::make_mut(&mut study.runs[index].grid).degrees = degrees;
    }
}

fn formulas<'a>(all: impl IntoIterator<Item = &'a Expr>) -> Vec<&'a Formula> {
    all.into_iter().map(|expr| &**expr).collect()
}

fn alone(expr: &Expr) -> Alike<'_> {
    (None, vec![expr])
}

/// Those of a check's formulas that have the unit of its value.
fn compared(check: &Check) -> Vec<&Formula> {
    match &check.test {
        Test::Expect { expect, tolerance } => formulas([&check.value, expect, &tolerance.abs]),
        Test::Bounds { above, below } => formulas(above.iter().chain(below).chain([&check.value])),
        Test::SameAcross { tolerance, .. } => formulas([&check.value, &tolerance.abs]),
        Test::Order { .. } => Vec::new(),
    }
}

fn of_run(run: &Run) -> Vec<Alike<'_>> {
    let mut groups: Vec<Alike<'_>> = Vec::new();
    groups.extend(run.grid.declared().map(|(name, values)| (Some(name), formulas(values))));
    for measure in &run.measures {
        let changes_unit =
            matches!(measure.kind, MeasureKind::Reduce(OverTime::Slope | OverTime::Integral));
        groups.push((Some(&*measure.name).filter(|_| !changes_unit), vec![&measure.value]));
        if let MeasureKind::When { test, .. } = &measure.kind {
            groups.push(alone(test));
        }
    }
    if let Some(find) = &run.find {
        let name = &*run.grid.parameters[find.slot].name;
        groups.push((Some(name), formulas(find.between.iter().chain([&find.within]))));
        groups.push(alone(&find.until));
    }
    groups
}

fn of_cells(study: &Study, run: usize) -> Vec<Alike<'_>> {
    let mut groups: Vec<Alike<'_>> = Vec::new();
    for check in study.checks.iter().filter(|own| own.run == run) {
        groups.push((None, compared(check)));
        groups.extend(check.filter.iter().map(alone));
    }
    for plot in study.plots.iter().filter(|own| own.run == run) {
        let drawn = plot.y.iter().chain([&plot.x]).chain(&plot.z).chain(&plot.expect);
        groups.extend(drawn.chain(&plot.filter).map(alone));
    }
    for table in study.tables.iter().filter(|own| own.run == run) {
        groups.extend(table.columns.iter().chain(&table.filter).map(alone));
    }
    for replay in study.replays.iter().filter(|own| own.run == run) {
        groups.extend(replay.metric.iter().chain(&replay.filter).map(alone));
    }
    let inlines = study.blocks.iter().flat_map(|block| match block {
        Block::Prose(Prose { inlines, .. }) => &inlines[..],
        Block::Cell(_) => &[],
    });
    let aggregates = inlines.filter(|own| own.run == Some(run)).flat_map(|own| &own.aggregates);
    groups.extend(aggregates.map(|aggregate| alone(&aggregate.value)));
    groups
}
