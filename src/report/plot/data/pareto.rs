//! The Pareto front of a series: the rows that no other row beats in both x and y.

use super::figure::Point;
use crate::report::rows;
use crate::results::Table;

/// Of these rows, those on the front, from the least x on. Of equal rows the first counts.
pub(super) fn front(rows: &[usize], point: impl Fn(&usize) -> Point) -> Vec<usize> {
    let mut rows = Vec::from_iter(rows.iter().map(|row| (*row, point(row))));
    rows.retain(|own| own.1.is_drawable());
    rows.sort_by(|(_, a), (_, b)| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    rows.dedup_by(|later, kept| later.1.y >= kept.1.y);
    rows.into_iter().map(|own| own.0).collect()
}

/// The engine and the swept values that give a row.
pub(super) fn setting(table: &Table, row: usize) -> String {
    rows::labels([table.engines()].into_iter().chain(table.axis_columns()), row)
}
