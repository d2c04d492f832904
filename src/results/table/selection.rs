//! The rows that the `where` of a figure or an inline value picks. Unlike a check's, it follows `-P`.

use polars::prelude::BooleanChunked;

use super::{EngineSweep, Status, Table};
use crate::formula::Formula;
use crate::notebook::{Found, StandIns};

/// What a `where` picks.
pub(crate) struct Selection {
    pub mask: BooleanChunked,
    /// Those of the rows, with results, that only stand in for rows which `-P` has replaced.
    pub stand_ins: Vec<usize>,
    /// The parts of the `where` that they do not meet.
    pub unmet: Vec<Formula>,
}

impl Table {
    pub(crate) fn select(&self, filter: Option<&Formula>) -> Selection {
        let mut selection =
            Selection { mask: self.matches(filter), stand_ins: Vec::new(), unmet: Vec::new() };
        let Some(filter) = filter.filter(|_| self.grid.as_written.is_some()) else {
            return selection;
        };
        let mut mask: Vec<bool> = selection.mask.iter().map(|own| own == Some(true)).collect();
        for part in &self.parts {
            let own = &mut mask[part.rows.clone()];
            let lacks_rows = !own.is_empty() && !own.contains(&true);
            let Some(found) = lacks_rows.then(|| self.stand_ins(part, filter)).flatten() else {
                continue;
            };
            found.rows.iter().for_each(|&row| own[row] = true);
            let rows = found.rows.iter().map(|row| part.rows.start + row);
            selection.stand_ins.extend(rows.filter(|&row| self.status(row) == Status::Ok));
            selection.unmet.extend(found.unmet);
        }
        Selection { mask: mask.into_iter().collect(), ..selection }
    }

    fn stand_ins(&self, part: &EngineSweep, filter: &Formula) -> Option<StandIns> {
        let values = |test: &Formula| {
            let column = self.evaluate(test);
            part.rows.clone().map(|row| column.operand(row)).collect()
        };
        let is_simulated = |name: &str| self.simulated.iter().any(|own| own == name);
        let found = Found { engine: &part.engine, values: &values, is_simulated: &is_simulated };
        part.sweep.stand_ins(filter, &found)
    }
}
