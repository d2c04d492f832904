//! Reads a scene's formulas, and gives each name its slot.

use std::sync::Arc;

use super::Names;
use super::number::{Number, Vector};
use crate::input::toml::{Item, Table, Value};
use crate::input::{Result, Span};
use crate::notebook::reference::SeriesTemplate;
use crate::notebook::scope::check_words;
use crate::notebook::{Expr, Grid};

/// A key of a scene's table.
pub(super) type Key = &'static str;

/// What a formula may read besides parameters.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sees {
    index: bool,
    time: bool,
    signals: bool,
    place: bool,
}

impl Sees {
    pub const PARAMETERS: Self = Self { index: false, time: false, signals: false, place: false };

    /// Parameters, and also the index `i` if the table stands for several bodies or particles.
    pub fn index_if(repeats: bool) -> Self {
        Self { index: repeats, ..Self::PARAMETERS }
    }

    pub fn and_time(self) -> Self {
        Self { time: true, ..self }
    }

    /// A terrain's `x` and `y`, which hide parameters of those names.
    pub fn and_place(self) -> Self {
        Self { place: true, ..self }
    }

    pub fn and_signals(self) -> Self {
        Self { signals: true, ..self }
    }
}

/// Reads a scene's formulas, and keeps track of what they need.
pub(super) struct Binder<'a> {
    pub grid: &'a Grid,
    pub names: &'a Names,
    series: &'a SeriesTemplate,
    pub signals: Vec<String>,
    pub constants: Vec<String>,
    pub angles: Vec<Number>,
    vectors: usize,
}

impl<'a> Binder<'a> {
    pub fn new(grid: &'a Grid, names: &'a Names, series: &'a SeriesTemplate) -> Self {
        Self { grid, names, series, signals: vec![], constants: vec![], angles: vec![], vectors: 0 }
    }

    /// The number under a key that may be absent.
    pub fn number(&mut self, table: &Table, key: Key, sees: Sees) -> Result<Option<Number>> {
        table.read(key, |item| self.item(item, key, sees))
    }

    /// The vector under a key that may be absent.
    pub fn vector(&mut self, table: &Table, key: Key, sees: Sees) -> Result<Option<Vector>> {
        table.read(key, |item| {
            let axes = self.list(item, key, "[x, y, z]", sees)?;
            Ok(self.vector_of(axes, &item.span))
        })
    }

    pub fn vector_of(&mut self, axes: [Number; 3], span: &Span) -> Vector {
        self.vectors += 1;
        Vector { axes: Arc::new(axes), span: span.clone(), id: self.vectors }
    }

    /// A list of `N` numbers. `form` shows one.
    pub fn list<const N: usize>(
        &mut self,
        item: &Item,
        key: Key,
        form: &str,
        sees: Sees,
    ) -> Result<[Number; N]> {
        let numbers = item.array::<N>(form)?.iter().map(|item| self.item(item, key, sees));
        numbers.collect::<Result<Vec<_>, _>>()?.try_into().map_err(|_| item.expected(form))
    }

    /// One number for all axes, or one for each, or none if the key is absent.
    pub fn per_axis(&mut self, item: Option<&Item>, key: Key, sees: Sees) -> Result<Vec<Number>> {
        let Some(item) = item else { return Ok(Vec::new()) };
        Ok(match item.value {
            Value::List(_) => self.list::<3>(item, key, "one number, or [x, y, z]", sees)?.into(),
            _ => vec![self.item(item, key, sees)?],
        })
    }

    pub fn item(&mut self, item: &Item, key: Key, sees: Sees) -> Result<Number> {
        let number = self.bind(Expr::read(item)?, key, sees)?;
        if self.grid.yields_text(&number.expr, &[])? {
            let error = number.expr.span.error(format!("`{key}` needs a number, and this is text"));
            return Err(self.grid.blame_cell(&number.expr, error.hint("compare text with `==`")));
        }
        self.note_angles(&number.expr)?;
        Ok(number)
    }

    pub fn bind(&mut self, expr: Expr, key: Key, sees: Sees) -> Result<Number> {
        let (mut reads_time, mut reads_signals, mut reads_constants) = (false, false, false);
        let after_row = self.grid.parameters.len();
        let (mut slots, mut series) = (Vec::new(), Vec::new());
        for (name, at) in expr.placed_names() {
            slots.push(match (self.grid.slot(name), name) {
                (_, "x") if sees.place => after_row + 2,
                (_, "y") if sees.place => after_row + 4,
                (Some(slot), _) => {
                    if let Some(own) =
                        self.grid.series(name).filter(|own| sees.time && own.column.is_some())
                    {
                        self.series.check(own)?;
                        series.push((slot, own));
                    }
                    slot
                }
                (None, "t") if sees.time => {
                    reads_time = true;
                    after_row
                }
                (None, "i") if sees.index => after_row + 1,
                (None, _)
                    if sees.signals
                        && name.contains('.')
                        && self.grid.references.owner(name).is_none() =>
                {
                    let span = expr.part(at);
                    let field = self.names.check_signal(name, &span)?.field;
                    if field.is_cost() {
                        return span.refuse("a load cannot read a cost", "costs are for measures");
                    }
                    reads_signals |= !field.is_constant();
                    reads_constants |= field.is_constant();
                    let list =
                        if field.is_constant() { &mut self.constants } else { &mut self.signals };
                    after_row + 2 + 2 * place_in(list, name) + usize::from(field.is_constant())
                }
                (None, _) => return Err(self.grid.unknown(&expr, at, &[])),
            });
        }
        check_words(&expr)?;
        let mut slots = slots.into_iter();
        let program = expr.bind(|_| slots.next()).map_err(|error| expr.locate(error))?;
        Ok(Number { program, expr, key, reads_time, reads_signals, reads_constants, series })
    }

    /// Records each number or parameter that is the whole argument of `sin`, `cos` or `tan`, for
    /// the lint on degrees.
    pub fn note_angles(&mut self, expr: &Expr) -> Result<()> {
        for at in expr.lone_angles() {
            let angle = Expr::parse(&expr.text()[at.clone()], expr.part(at))?;
            if angle.names().all(|name| self.grid.slot(name).is_some()) {
                let angle = self.bind(angle, "angle", Sees::PARAMETERS)?;
                self.angles.push(angle);
            }
        }
        Ok(())
    }
}

fn place_in(list: &mut Vec<String>, name: &str) -> usize {
    list.iter().position(|known| known == name).unwrap_or_else(|| {
        list.push(name.into());
        list.len() - 1
    })
}
