//! The command that gives one row its verdict again, with as few others as that takes.

use super::{Outcome, Table};
use crate::notebook::{Check, Study, needed_by};

/// Makes the commands for the rows of one run.
pub(crate) struct Rerun<'a> {
    outcome: &'a Outcome,
    table: &'a Table,
    /// The run's name, if there are others to leave out.
    run: Option<&'a str>,
    /// The columns along which a row's verdict depends on other rows.
    free: Vec<&'a str>,
}

impl<'a> Rerun<'a> {
    /// For a row by itself, such as one that crashed.
    pub fn of_run(study: &'a Study, outcome: &'a Outcome, run: usize) -> Self {
        let own = &outcome.runs[run];
        let picks = study.runs.len() > 1 && study.can_pick_runs();
        let free =
            study.runs[run].fit.as_ref().map_or(Vec::new(), |_| own.table.grid.fitted_together());
        Self { outcome, table: &own.table, run: picks.then_some(&*own.name), free }
    }

    /// For a row under a check, which may compare it with others or read a measure that does.
    pub fn of_check(study: &'a Study, outcome: &'a Outcome, check: &'a Check) -> Self {
        let names = check.formulas().flat_map(|expr| expr.names());
        let measures = needed_by(names, &study.runs[check.run].measures);
        let across = measures.into_iter().filter_map(|measure| measure.across());
        let mut free: Vec<&str> = across.chain(check.across()).collect();
        let rerun = Self::of_run(study, outcome, check.run);
        // The worlds of a case are timed together.
        free.extend(check.formulas().any(|expr| rerun.table.is_timed(expr)).then_some("world"));
        // A row that fails alone misses any share, but a group of rows need not.
        if check.share < 1.0 && !free.is_empty() {
            free.extend(rerun.table.axes.iter().map(String::as_str));
        }
        free.extend(&rerun.free);
        Self { free, ..rerun }
    }

    pub fn command(&self, row: usize) -> String {
        let engine = (!self.free.contains(&"engine")).then(|| self.table.engine(row));
        self.narrowed(engine, self.table.arguments(row, &self.free))
    }

    /// The command for all rows of the run.
    pub fn whole(&self) -> String {
        self.narrowed(None, Vec::new())
    }

    fn narrowed(&self, engine: Option<&str>, mut arguments: Vec<String>) -> String {
        arguments.extend(self.run.map(|run| format!("run={run}")));
        self.outcome.command(engine, &arguments)
    }
}

impl Outcome {
    /// The command for these results, narrowed to an engine and by more `-P` values.
    pub(crate) fn command(&self, engine: Option<&str>, arguments: &[String]) -> String {
        let made = &self.provenance;
        let present = self.engines.iter().filter(|name| !made.missing.contains_key(*name));
        let all = present.map(String::as_str).collect::<Vec<_>>().join(",");
        let name =
            |argument: &str| argument.split([':', '=']).next().map(|name| name.trim().to_owned());
        let is_kept = |given: &&String| arguments.iter().all(|own| name(own) != name(given));
        let values = made.overrides.iter().filter(is_kept).chain(arguments);
        let source = crate::shell::operand(&made.source);
        let start = ["study", "run", &source, "--engine", engine.unwrap_or(&all)];
        crate::shell::command(start.into_iter().chain(values.flat_map(|value| ["-P", value])))
    }
}
