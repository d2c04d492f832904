//! A run's parameters: what declares them, which declaration wins, and their values in each row.

mod csv;
mod declare;
mod grid;
mod layers;
mod overrides;
mod pairing;
mod rows;
mod rule;
mod series;
mod stand_ins;
mod units;

use std::sync::Arc;

pub(super) use declare::{Declaration, Declarations, check_name, flatten, read_params};
pub(crate) use grid::Grid;
pub(super) use layers::Context;
pub(crate) use overrides::Override;
pub(super) use overrides::separators;
pub(crate) use pairing::Pairing;
pub(crate) use rows::Rows;
pub(crate) use stand_ins::{Found, StandIns};

use crate::formula;
use crate::input::{Diagnostic, Span};
use crate::notebook::References;
use crate::scene::Value;
use crate::scene::settings::{Domain, Setting};

/// The slots that every row has.
pub(crate) mod slot {
    pub const WORLD: usize = 0;
    pub const G: usize = 1;
    pub const DT: usize = 2;
    pub const DURATION: usize = 3;
    pub const WORLDS: usize = 4;
    pub const SEED: usize = 5;
}

/// The name, default and unit of each of those.
pub(super) const PREDEFINED: [(&str, f64, &str); 6] = [
    ("world", 0.0, ""),
    ("g", 9.81, "m/s^2"),
    ("dt", 1.0 / 240.0, "s"),
    ("duration", 1.0, "s"),
    ("worlds", 1.0, ""),
    ("seed", 0.0, ""),
];

/// One slot of a row.
#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub name: Arc<str>,
    /// Its SI unit, where that is known; otherwise empty.
    pub unit: &'static str,
    pub kind: Kind,
    pub role: Role,
    /// Where the study gives the value that takes precedence; `None` for a default.
    pub span: Option<Span>,
    /// What its value changes with.
    pub varies: Varies,
}

/// Values of several kinds make a column of the last of those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    /// 1 or 0, to be shown as true or false.
    Flag,
    Number,
    Text,
}

/// Which engines a parameter is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Every engine.
    Common,
    /// Those that read `Scene::settings`.
    Setting,
    /// Those of this family.
    Option(Arc<str>),
    /// Every engine. It is no parameter of the study, but the first value of a series such as `lab.x`.
    Series,
}

/// One dimension of a run's rows: its cases, or a swept parameter.
#[derive(Clone, Debug)]
pub(crate) struct Axis {
    pub len: usize,
    /// The parameters that it sets: one, unless it is the cases.
    pub slots: Vec<usize>,
    /// If this axis is the cases: each one's index in the study, since `-P` may have left some out.
    cases: Option<Vec<u32>>,
    span: Span,
}

/// A bit set of the axes that a value changes along. `world` has a bit, and so has the search
/// of `find` or `fit`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Varies(u128);

impl Varies {
    const MOST_AXES: usize = 126;
    const WORLD: Self = Self(1 << 126);
    const SEARCH: Self = Self(1 << 127);

    pub fn at_all(self) -> bool {
        self.0 != 0
    }

    fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn with_axis(self, axis: usize) -> bool {
        self.0 >> axis & 1 == 1
    }

    pub fn with_world(self) -> bool {
        self.0 & Self::WORLD.0 != 0
    }

    /// Whether it differs between the rows that are fitted together.
    pub fn with_cases(self, axes: &[Axis]) -> bool {
        self.with_world() || self.with_axis(0) && axes[0].cases.is_some()
    }

    pub fn with_search(self) -> bool {
        self.0 & Self::SEARCH.0 != 0
    }
}

impl Axis {
    /// The index in the study of the case at `index`; `None` if this axis is a sweep.
    pub fn case(&self, index: usize) -> Option<usize> {
        self.cases.as_ref().map(|cases| cases[index] as usize)
    }
}

impl Role {
    /// For a name that is no series.
    fn of(name: &str) -> Self {
        match name.split_once('.') {
            _ if Setting::named(name).is_some() => Self::Setting,
            Some((family, _)) => Self::Option(family.into()),
            None => Self::Common,
        }
    }
}

impl Parameter {
    fn new(Declaration { name, span, .. }: &Declaration, references: &References) -> Self {
        let (name, series) = (name.text.as_str(), references.series(&name.text));
        let predefined = PREDEFINED.iter().find(|p| p.0 == name).map(|p| p.2);
        Self {
            name: name.into(),
            unit: predefined
                .or(Setting::named(name).map(|setting| setting.unit))
                .or(series.map(|series| references.unit(series)))
                .unwrap_or(""),
            kind: Kind::Number,
            role: if series.is_some() { Role::Series } else { Role::of(name) },
            span: Some(span.clone()).filter(|span| !span.source.path.is_empty()),
            varies: Varies::default(),
        }
    }

    /// One of its values, as an engine or a message wants it. An empty cell has none.
    pub fn value(&self, value: f64) -> Option<Value> {
        match formula::as_text(value) {
            Some(text) => Some(Value::Word(text)),
            None if formula::is_empty(value) => None,
            None if self.kind == Kind::Flag && (value == 0.0 || value == 1.0) => {
                Some(Value::Flag(value == 1.0))
            }
            None => Some(Value::Number(value)),
        }
    }
}

/// The words that a setting takes, if its values are words.
pub(super) fn words_of(name: &str) -> Option<&'static [&'static str]> {
    match Setting::named(name)?.domain {
        Domain::Words(words) => Some(words),
        _ => None,
    }
}

/// Adds a hint to the error for a name that is a setting's, but for its prefix.
pub(super) fn hint_at_setting(error: Diagnostic, name: &str) -> Diagnostic {
    let hint = |setting: &Setting| format!("the solver's setting is called `{}`", setting.name);
    Setting::but_for_prefix(name).map(hint).into_iter().fold(error, Diagnostic::hint)
}
