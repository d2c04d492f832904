//! The numbers of a scene: formulas bound to slots, and the checks on their values.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use crate::formula::{self, Program};
use crate::input::{Diagnostic, Result, Span};
use crate::notebook::{Expr, RowSeries, Series};
use crate::scene::{Vec3, math};
use crate::units;

/// What a scene's formulas are evaluated on. Slots count the row's parameters, then `t` and `i`.
/// Beyond those, even offsets are signals and odd ones are bodies' constants. A terrain's `x` and
/// `y` take the place of the first two signals.
#[derive(Clone, Copy)]
pub(super) struct At<'a> {
    pub row: &'a [f64],
    pub time: f64,
    pub index: usize,
    pub signals: &'a [f64],
    pub constants: &'a [f64],
    /// Collects the lints' warnings; `None` switches the lints off.
    pub warnings: Option<&'a RefCell<Vec<Diagnostic>>>,
}

impl<'a> At<'a> {
    pub fn new(row: &'a [f64], warnings: Option<&'a RefCell<Vec<Diagnostic>>>) -> Self {
        Self { row, time: 0.0, index: 0, signals: &[], constants: &[], warnings }
    }

    pub fn copy(self, index: usize) -> Self {
        Self { index, ..self }
    }

    pub fn read(&self, slot: usize) -> f64 {
        match slot.checked_sub(self.row.len()) {
            None => self.row[slot],
            Some(0) => self.time,
            Some(1) => self.index as f64,
            Some(extra) if extra % 2 == 0 => self.signals[extra / 2 - 1],
            Some(extra) => self.constants[extra / 2 - 1],
        }
    }

    /// Runs a lint, unless lints are switched off.
    pub fn warn(&self, lint: impl FnOnce() -> Option<Diagnostic>) {
        if let Some(warnings) = self.warnings {
            warnings.borrow_mut().extend(lint());
        }
    }
}

/// A number of the scene.
#[derive(Clone, Debug)]
pub(super) struct Number {
    pub program: Program,
    pub expr: Expr,
    /// The key that it stands under, for messages.
    pub key: &'static str,
    pub reads_time: bool,
    pub reads_signals: bool,
    /// Whether it reads a body's constant, such as `crate.mass`.
    pub reads_constants: bool,
    /// If it sees `t`: the slots that hold a series' first value, and are to follow that series.
    pub series: Vec<(usize, Series)>,
}

impl Number {
    /// Whether it reads `t`, a series or a signal.
    pub fn changes(&self) -> bool {
        self.reads_time || self.reads_signals || !self.series.is_empty()
    }

    /// Its value, unchecked.
    pub fn raw(&self, at: At<'_>) -> f64 {
        self.program.eval_with(|slot| at.read(slot))
    }

    /// The same with its series at the time, and not at the start.
    pub fn driven(&self, at: At<'_>, row: Option<&RowSeries>) -> f64 {
        self.program.eval_with(|slot| match self.series.iter().find(|own| own.0 == slot).zip(row) {
            Some((&(_, series), row)) => row.at(series, at.time),
            None => at.read(slot),
        })
    }

    pub fn get(&self, at: At<'_>) -> Result<f64> {
        self.such_that(at, "a finite number", |_| true)
    }

    pub fn positive(&self, at: At<'_>) -> Result<f64> {
        self.such_that(at, "above 0", |value| value > 0.0)
    }

    pub fn not_negative(&self, at: At<'_>) -> Result<f64> {
        self.such_that(at, "0 or more", |value| value >= 0.0)
    }

    /// Its value, or an error unless that is finite and allowed. `wanted` describes what is
    /// allowed.
    pub fn such_that(
        &self,
        at: At<'_>,
        wanted: &str,
        allowed: impl Fn(f64) -> bool,
    ) -> Result<f64> {
        let value = self.raw(at);
        let is_allowed = value.is_finite() && allowed(value);
        if is_allowed { Ok(value) } else { Err(self.refuse(value, wanted, at)) }
    }

    #[cold]
    fn refuse(&self, value: f64, wanted: &str, at: At<'_>) -> Diagnostic {
        let message = format!("`{}` must be {wanted}, and is {}", self.key, describe(value));
        let inputs = self.expr.names().zip(self.program.slots());
        let inputs: BTreeSet<String> =
            inputs.map(|(name, slot)| format!("`{name}` is {}", describe(at.read(slot)))).collect();
        self.expr.span.error(message).hint(match inputs.is_empty() {
            true => format!("give it a value that is {wanted}"),
            false => format!("here {}", Vec::from_iter(inputs).join(", ")),
        })
    }
}

/// The value, from 0, of a key that may be absent.
pub(super) fn optional(number: &Option<Number>, at: At<'_>) -> Result<Option<f64>> {
    number.as_ref().map(|number| number.not_negative(at)).transpose()
}

/// A factor above 0 for each axis, from three numbers, from one for all, or from none.
pub(super) fn factors(numbers: &[Number], at: At<'_>) -> Result<Vec3> {
    let mut factors = [1.0; 3];
    for (factor, number) in factors.iter_mut().zip(numbers.iter().cycle()) {
        *factor = number.positive(at)?;
    }
    Ok(factors)
}

/// Whether a thing with this `enabled` key is there. An empty cell counts as false.
pub(super) fn is_enabled(enabled: Option<&Number>, at: At<'_>) -> Result<bool> {
    match enabled {
        None => Ok(true),
        Some(test) if formula::is_empty(test.raw(at)) => Ok(false),
        Some(test) => test.get(at).map(formula::is_true),
    }
}

/// A value, for a message.
pub(in crate::notebook) fn describe(value: f64) -> String {
    match formula::as_text(value) {
        Some(text) => format!("the text '{text}'"),
        None if formula::is_empty(value) => "empty".into(),
        None if value.is_nan() => "not a number".into(),
        None if value.is_infinite() => "infinite".into(),
        None => units::number(value, 6),
    }
}

/// Three numbers.
#[derive(Clone, Debug)]
pub(super) struct Vector {
    pub axes: Arc<[Number; 3]>,
    pub span: Span,
    /// Distinguishes it from the scene's other vectors.
    pub id: usize,
}

impl Vector {
    pub fn get(&self, at: At<'_>) -> Result<Vec3> {
        let [x, y, z] = &*self.axes;
        Ok([x.get(at)?, y.get(at)?, z.get(at)?])
    }

    /// The value of a vector whose key may be absent, and which is then zero.
    pub fn or_zero(vector: Option<&Self>, at: At<'_>) -> Result<Vec3> {
        vector.map_or(Ok([0.0; 3]), |vector| vector.get(at))
    }

    /// A point of a body that has this centre of mass, from that centre. If absent, it is the centre.
    pub fn from_centre(point: Option<&Self>, centre: Vec3, at: At<'_>) -> Result<Vec3> {
        point.map_or(Ok([0.0; 3]), |point| Ok(math::sub(point.get(at)?, centre)))
    }

    pub fn reads_time(&self) -> bool {
        self.axes.iter().any(|axis| axis.reads_time)
    }

    pub fn reads_series(&self) -> bool {
        self.axes.iter().any(|axis| !axis.series.is_empty())
    }

    pub fn reads_signals(&self) -> bool {
        self.axes.iter().any(|axis| axis.reads_signals)
    }
}
