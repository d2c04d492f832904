//! A value reduced over the rows that differ in one column alone.

use crate::formula::{EMPTY, is_undefined};
use crate::notebook::OverRows;
use crate::results::{Status, groups_along};
use crate::runner::store::RunStore;
use crate::statistics;

/// Gives each row the reduction of its group's `values`. Empty cells are left out, and a NaN is not.
pub(super) fn reduce(
    store: &RunStore<'_>,
    values: &[f64],
    column: &str,
    how: OverRows,
) -> Vec<f64> {
    let plan = store.plan;
    let tried = |&row: &usize| matches!(store.status(row), Status::Ok | Status::Error);
    let rows: Vec<usize> = (0..plan.len()).filter(tried).collect();
    let value = |&row: &usize| if store.status(row) == Status::Ok { values[row] } else { EMPTY };
    let mut reduced = vec![EMPTY; plan.len()];
    for group in groups_along(&plan.run.grid, &plan.parts, &rows, column) {
        let numbers: Vec<f64> = group.iter().map(value).filter(|x| !x.is_nan()).collect();
        let result = match how {
            // A first row without a value is not replaced by the second: that would be another base.
            OverRows::First => value(&group[0]),
            _ if group.iter().map(value).any(is_undefined) => f64::NAN,
            _ if numbers.is_empty() => EMPTY,
            OverRows::Std if numbers.len() == 1 => EMPTY,
            _ => statistics::reduce(how, numbers),
        };
        group.iter().for_each(|&row| reduced[row] = result);
    }
    reduced
}
