//! Refuses a `trace` that would be too large, before any time goes into its run.

use crate::input::{Diagnostic, limits};
use crate::notebook::{Run, slot};
use crate::runner::engines::SelectedEngine;
use crate::runner::plan;
use crate::units::count;

pub(in crate::runner) fn check(run: &Run, engines: &[SelectedEngine]) -> Result<(), Diagnostic> {
    let Some(trace) = &run.trace else { return Ok(()) };
    let width = trace.values.len() + run.grid.axes.len() + 2;
    let mut instants = 0.0;
    for (_, sweep) in plan::sweeps(run, engines)? {
        let mut values = sweep.first().to_vec();
        for row in 0..sweep.len() {
            sweep.fill(row, &mut values);
            let every = trace
                .every
                .as_ref()
                .map(|own| run.grid.evaluate(own, &values, "above 0", |x| x > 0.0));
            instants += values[slot::DURATION] / every.unwrap_or(Ok(values[slot::DT]))? + 1.0;
            if instants * width as f64 > limits::TRACE_NUMBERS as f64 {
                let message = format!(
                    "this trace has more than the limit of {} numbers",
                    count(limits::TRACE_NUMBERS)
                );
                return trace.span.refuse(message, "lengthen `trace_every`, or run fewer rows");
            }
        }
    }
    Ok(())
}
