//! Says so where a figure or a value shows other rows than its `where` names, because of `-P`.

use super::html::escape;
use super::rows::{describe, joined};
use crate::formula::Formula;
use crate::results::{Selection, Table};

/// The most values of one column that are listed.
const LISTED: usize = 4;

/// What the rows have in place of what the `where` asks for, such as "mu = 0.6".
pub(super) fn values(table: &Table, selection: &Selection) -> Option<String> {
    let Selection { stand_ins: rows, unmet, .. } = selection;
    rows.first()?;
    let mut names: Vec<&str> = unmet.iter().flat_map(Formula::names).collect();
    names.sort_unstable();
    names.dedup();
    let columns = names.into_iter().filter_map(|name| table.column(name));
    Some(joined(columns.map(|column| {
        let firsts = column.distinct(rows);
        let listed: Vec<_> = firsts.iter().take(LISTED).map(|&row| describe(column, row)).collect();
        let more = if firsts.len() > LISTED { " or others" } else { "" };
        format!("{} = {}{more}", column.name(), listed.join(" or "))
    })))
}

/// A figure's HTML, below a notice if it does not show what its `where` names. An empty one stays so.
pub(super) fn noted(html: String, table: &Table, filter: Option<&Formula>) -> String {
    let filter = filter.filter(|_| !html.is_empty());
    let values = filter.and_then(|filter| values(table, &table.select(Some(filter))));
    let Some((filter, values)) = filter.zip(values) else { return html };
    format!(
        "<p class=\"callout known stand-in\">Shown for <b>{}</b>. It was written for \
         <code>{}</code>, so its caption and any analytic curve may not apply.</p>{html}",
        escape(&values),
        escape(filter.text())
    )
}
