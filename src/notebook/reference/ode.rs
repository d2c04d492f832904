//! The `ode` cell: a reference without a closed form.

use super::References;
use super::integrate::{Input, System};
use crate::formula::Program;
use crate::input::toml::Table;
use crate::input::{Result, limits};
use crate::notebook::parameters::check_name;
use crate::notebook::template::Names;
use crate::notebook::{Expr, Grid};

#[derive(Debug)]
pub(super) struct Ode {
    pub states: Vec<String>,
    /// These two have a formula for each state.
    pub start: Vec<Expr>,
    rate: Vec<Expr>,
    until: Option<Expr>,
}

impl Ode {
    pub fn read(cell: &Table) -> Result<Self> {
        cell.allow(&["start", "rate", "until"])?;
        let start = cell.need("start", "{ theta = 0.5, omega = 0 }")?.table()?;
        let rate = cell.need("rate", "{ theta = \"omega\", omega = \"-sin(theta)\" }")?.table()?;
        if !(1..=limits::ODE_STATES).contains(&start.entries.len()) {
            let message = format!("an ODE has from 1 to {} states", limits::ODE_STATES);
            return start.span.refuse(message, "give each its value at the start");
        }
        let states: Vec<String> = start.entries.iter().map(|entry| entry.0.text.clone()).collect();
        if let Some((name, _)) = rate.entries.iter().find(|entry| !states.contains(&entry.0.text)) {
            let error = name.span.unknown("state", &name.text, &states);
            return Err(error.hint("each state has a value in `start`"));
        }
        let mut ode = Self { states, start: Vec::new(), rate: Vec::new(), until: None };
        for (name, value) in &start.entries {
            check_name(name, "state")?;
            let Some(own) = rate.get(&name.text) else {
                let hint = format!("add `{} = 0` to `rate` if it stays as it is", name.text);
                return name.span.refuse(format!("`{}` has no rate", name.text), hint);
            };
            ode.start.push(Expr::read(value)?);
            ode.rate.push(Expr::read(own)?);
        }
        Ok(Self { until: cell.read("until", Expr::read)?, ..ode })
    }

    /// Finds misspelt names even if no run reads the cell. Each run binds the rest.
    pub fn check_names(
        &self,
        references: &References,
        is_declared: impl Fn(&str) -> bool,
        known: &[&str],
    ) -> Result<()> {
        let of_start = self.start.iter().map(|expr| (expr, &[][..]));
        let of_time = self.rate.iter().chain(&self.until).map(|expr| (expr, &self.states[..]));
        for (expr, states) in of_start.chain(of_time) {
            for (name, at) in expr.placed_names() {
                let is_own = states.iter().any(|own| own == name || name == "t");
                if references.owner(name).is_some_and(|owner| references.data(owner).is_none()) {
                    let hint =
                        "write all the states in one cell, and read them by their bare names";
                    return expr.part(at).refuse("an `ode` cell cannot read one, or itself", hint);
                } else if !is_own && !name.contains('.') && !is_declared(name) {
                    let known = states.iter().map(String::as_str).chain(known.iter().copied());
                    return Err(expr.part(at).unknown("name", name, known.collect::<Vec<_>>()));
                }
            }
        }
        Ok(())
    }

    /// The equations for one run. In a rate, a state hides a parameter of the same name.
    pub fn bind(&self, grid: &Grid, names: &Names) -> Result<System> {
        let mut inputs = Vec::new();
        let mut bind = |expr: &Expr, of_time: bool| -> Result<Program> {
            let first = inputs.len();
            for (name, at) in expr.placed_names() {
                let state = self.states.iter().position(|own| own == name).filter(|_| of_time);
                let series = grid.series(name).filter(|series| of_time && series.is_sampled);
                inputs.push(match (state, series, grid.slot(name)) {
                    (Some(state), ..) => Input::State(state),
                    (_, Some(series), _) => Input::Data(series),
                    (.., Some(slot)) => Input::Parameter(slot),
                    _ if of_time && name == "t" => Input::Time,
                    _ if of_time && name.contains('.') && grid.references.owner(name).is_none() => {
                        if !names.check_signal(name, &expr.part(at.clone()))?.field.is_constant() {
                            let hint =
                                "a reference stands apart from the simulation; make it a state";
                            return expr.part(at).refuse("an ODE cannot read a signal", hint);
                        }
                        Input::Constant(name.into())
                    }
                    _ => return Err(grid.unknown(expr, at, &[])),
                });
            }
            if grid.yields_text(expr, &[])? {
                return expr
                    .span
                    .refuse("this needs a number, and is text", "compare text with `==`");
            }
            let mut slots = first..;
            expr.bind(|_| slots.next()).map_err(|error| expr.locate(error))
        };
        let start = self.start.iter().map(|expr| bind(expr, false)).collect::<Result<_>>()?;
        let rate = self.rate.iter().map(|expr| bind(expr, true)).collect::<Result<_>>()?;
        let until = self.until.as_ref().map(|expr| bind(expr, true)).transpose()?;
        let formulas = self.start.iter().chain(&self.rate).chain(&self.until);
        let text =
            format!("{:?}", (&self.states, Vec::from_iter(formulas.map(|expr| expr.text()))));
        Ok(System { inputs, start, rate, until, text })
    }
}
