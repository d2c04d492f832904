//! The formula that a check evaluates, typeset.

use math_core::MathDisplay;

use crate::formula::Formula;
use crate::notebook::{Check, MeasureKind, Run, Test, Tolerance};
use crate::report::html::escape;
use crate::report::prose::maths;
use crate::report::rows;
use crate::units;

const MOST_DEFINITIONS: usize = 3;
/// A longer formula would bury the check, and stands in its own cell.
const LONGEST_DEFINITION: usize = 100;

/// What the check evaluates, as HTML.
pub(crate) fn of(check: &Check) -> String {
    let value = check.value.latex();
    // A narrow screen may break the line between two pieces. The `{}` keeps the space around a relation.
    let (pieces, remark) = match &check.test {
        Test::Expect { expect, tolerance } => {
            (vec![value, format!("{{}} = {}", expect.latex())], within(tolerance))
        }
        Test::Bounds { above, below } => {
            let mut pieces = match (above, below) {
                (Some(low), Some(_)) => vec![low.latex(), format!("{{}} < {value}")],
                (Some(low), None) => vec![value, format!("{{}} > {}", low.latex())],
                (None, _) => vec![value],
            };
            pieces.extend(below.iter().map(|high| format!("{{}} < {}", high.latex())));
            (pieces, String::new())
        }
        Test::SameAcross { column, tolerance } => (
            vec![value],
            format!(
                "is the same for every {}, {}",
                typeset(&Formula::name(column)),
                within(tolerance)
            ),
        ),
        Test::Order { order, against, tolerance } => {
            let against = Formula::name(against).latex();
            let slope = format!(
                r"\frac{{\mathrm{{d}}\ln\left|{value}\right|}}{{\mathrm{{d}}\ln {against}}}"
            );
            (vec![format!("{slope} = {}", order.latex())], within(tolerance))
        }
    };
    let filter = check.filter.as_ref().map(|filter| format!("where {}", typeset(filter)));
    let share = (check.share < 1.0)
        .then(|| format!("in {} of the rows", units::quantity_to(100.0 * check.share, "%", 6)));
    let remarks = rows::joined([remark, filter.unwrap_or_default(), share.unwrap_or_default()]);
    let pieces: Vec<_> =
        pieces.iter().map(|piece| maths::typeset(piece, MathDisplay::Inline)).collect();
    format!("<span>{}</span> <span class=\"note\">{remarks}</span>", pieces.join("<wbr>"))
}

fn typeset(formula: &Formula) -> String {
    let as_typed = |_| format!("<code>{}</code>", escape(formula.text()));
    maths::convert(&formula.latex(), MathDisplay::Inline).unwrap_or_else(as_typed)
}

fn within(Tolerance { abs, rel }: &Tolerance) -> String {
    let given = |formula: &Formula| (formula.as_constant() != Some(0.0)).then(|| typeset(formula));
    match (given(abs), given(rel)) {
        (Some(abs), Some(rel)) => format!("within {abs} plus {rel} relative"),
        (None, Some(rel)) => format!("within {rel} relative"),
        (Some(abs), None) => format!("within {abs}"),
        (None, None) => "exactly".into(),
    }
}

/// The formulas behind the derived names that the check compares, as HTML.
pub(crate) fn definitions(check: &Check, run: &Run) -> Vec<String> {
    let answer = if let Test::Expect { expect, .. } = &check.test { Some(expect) } else { None };
    let mut names: Vec<&str> = Vec::new();
    for name in [&check.value].into_iter().chain(answer).flat_map(|formula| formula.names()) {
        names.extend(Some(name).filter(|name| !names.contains(name)));
    }
    let defined = |name: &str| {
        let measure = run.measures.iter().find(|measure| &*measure.name == name);
        let derived = measure.filter(|measure| matches!(measure.kind, MeasureKind::Derived));
        let formula = derived.map(|measure| &measure.value).or_else(|| run.grid.definition(name));
        let formula = formula.filter(|formula| formula.text().len() <= LONGEST_DEFINITION)?;
        let latex = format!("{} = {}", Formula::name(name).latex(), formula.latex());
        maths::convert(&latex, MathDisplay::Inline).ok()
    };
    names.into_iter().filter_map(defined).take(MOST_DEFINITIONS).collect()
}
