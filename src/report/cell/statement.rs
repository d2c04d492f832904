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
    let value = || piece("", &check.value);
    let (pieces, remark) = match &check.test {
        Test::Expect { expect, tolerance } => {
            (vec![value(), piece("=", expect)], within(tolerance))
        }
        Test::Bounds { above, below } => {
            let mut pieces = match (above, below) {
                (Some(low), Some(_)) => vec![piece("", low), piece("<", &check.value)],
                (Some(low), None) => vec![value(), piece(">", low)],
                (None, _) => vec![value()],
            };
            pieces.extend(below.iter().map(|high| piece("<", high)));
            (pieces, String::new())
        }
        Test::SameAcross { column, tolerance } => (
            vec![value()],
            format!(
                "is the same for every {}, {}",
                typeset(&Formula::name(column)),
                within(tolerance)
            ),
        ),
        Test::Order { order, against, tolerance } => {
            let (value, against) = (check.value.latex(), Formula::name(against).latex());
            let slope = format!(
                r"\frac{{\mathrm{{d}}\ln\left|{value}\right|}}{{\mathrm{{d}}\ln {against}}}"
            );
            (
                vec![maths::typeset(&slope, MathDisplay::Inline), piece("=", order)],
                within(tolerance),
            )
        }
    };
    let filter = check.filter.as_ref().map(|filter| format!("where {}", typeset(filter)));
    let share = (check.share < 1.0)
        .then(|| format!("in {} of the rows", units::quantity_to(100.0 * check.share, "%", 6)));
    let remarks = rows::joined([remark, filter.unwrap_or_default(), share.unwrap_or_default()]);
    format!("<span>{}</span> <span class=\"note\">{remarks}</span>", pieces.join("<wbr>"))
}

/// One side of a relation, after its sign if any. A condition gets brackets, as in `(a < b) = c`.
fn piece(relation: &str, formula: &Formula) -> String {
    let (latex, text) = (formula.latex(), formula.text());
    match formula.is_condition() {
        true => span(relation, &format!(r"\left({latex}\right)"), &format!("({text})")),
        false => span(relation, &latex, text),
    }
}

/// A narrow screen may put it on a line of its own, or show it as typed.
fn span(relation: &str, latex: &str, text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    // The empty group gives the relation its space on both sides.
    let (latex, typed) = match relation {
        "" => (latex.to_string(), escape(&words.join(" "))),
        _ => (
            format!("{{}} {relation} {latex}"),
            escape(&format!(" {relation} {}", words.join(" "))),
        ),
    };
    match maths::convert(&latex, MathDisplay::Inline) {
        Ok(maths) => format!("<span data-typed=\"{typed}\">{maths}</span>"),
        Err(_) => format!("<code>{typed}</code>"),
    }
}

fn typeset(formula: &Formula) -> String {
    span("", &formula.latex(), formula.text())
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
        Some(format!("<span>{}<wbr>{}</span>", typeset(&Formula::name(name)), piece("=", formula)))
    };
    names.into_iter().filter_map(defined).take(MOST_DEFINITIONS).collect()
}
