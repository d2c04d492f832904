//! What data give a run's parameters: its cases, and the first value of each series.

use std::sync::Arc;

use super::Kind;
use super::declare::{Cases, Declaration, Values};
use super::layers::nowhere;
use crate::formula;
use crate::input::Span;
use crate::input::toml::Word;
use crate::notebook::reference::FirstValue;
use crate::notebook::{Data, Expr, References, TRIAL};

/// A case for each trial.
pub(super) fn cases(data: &Data, span: &Span) -> Cases {
    let ids: Arc<[f64]> = data.set.trials.iter().map(|trial| trial.id).collect();
    let (len, kind) = (ids.len(), if formula::is_text(ids[0]) { Kind::Text } else { Kind::Number });
    let name = Word { text: TRIAL.into(), span: span.clone() };
    let column = Declaration { name, span: span.clone(), values: Values::Cells(ids, kind) };
    Cases { len, columns: vec![column], span: span.clone() }
}

/// What tells a row which trial to read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TrialChoice {
    Parameter,
    /// Outside a run, the first trial stands for all.
    First,
    Nothing,
}

/// The first value of a series, if a row can tell it.
pub(super) fn first_value(
    name: &str,
    references: &References,
    choice: TrialChoice,
) -> Option<Declaration> {
    let name = Word { text: name.into(), span: nowhere() };
    let (data, column) = match references.first_value(references.series(&name.text)?)? {
        FirstValue::Formula(start) => return Some(Declaration::one(name, start.clone())),
        FirstValue::Data(data, column) => (Arc::clone(data), column),
    };
    let is_text = column.is_some_and(|column| data.set.columns[column].is_text);
    let kind = if is_text { Kind::Text } else { Kind::Number };
    let values = if data.set.trials.len() == 1 || choice == TrialChoice::First {
        Values::Cells(Arc::new([Data::first(data.set.trials.first(), column)]), kind)
    } else if choice == TrialChoice::Parameter {
        Values::OfTrial { trial: Expr::of_name(TRIAL, &nowhere()), data, column, kind }
    } else {
        return None;
    };
    Some(Declaration { name, span: nowhere(), values })
}
