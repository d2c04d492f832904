//! The `data` cell: what its files hold, and whose they are.

use serde_json::json;

use crate::data::Dataset;
use crate::report::{ReportError, template};
use crate::statistics::extent;
use crate::units::{self, counted};

const SHOWN_COLUMNS: usize = 60;

pub(crate) fn render(name: &str, data: &Dataset) -> Result<String, ReportError> {
    let samples = data.trials.iter().map(|trial| trial.times.len()).sum();
    let (shortest, longest) = extent(data.trials.iter().map(|trial| trial.duration()));
    let [shortest, longest] = [shortest, longest].map(|time| units::quantity(time, "s"));
    let length = if shortest == longest { longest } else { format!("{shortest} to {longest}") };
    let columns = data.columns.iter().take(SHOWN_COLUMNS).map(|column| {
        let unit = if column.is_text { "text".into() } else { units::typeset(column.unit) };
        json!({ "name": column.name, "unit": unit })
    });
    let view = json!({
        "name": name,
        "size": format!("{} of {length}, {}", counted(data.trials.len(), "trial"), counted(samples, "sample")),
        "columns": columns.collect::<Vec<_>>(),
        "more": data.columns.len() > SHOWN_COLUMNS,
        "credit": data.credit.clone().unwrap_or_default(),
    });
    template::render("data.html", &view)
}
