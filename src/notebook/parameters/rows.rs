//! The rows of one engine in one run, each worked out on demand from its number.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::{Axis, Grid, Parameter, Role, Varies, slot};
use crate::formula::EMPTY;
use crate::input::{Diagnostic, Result, Span, limits};
use crate::notebook::expr::is_count;
use crate::notebook::order::{cycle_error, dependencies_first};
use crate::scene::Value;
use crate::units;

/// A case is one combination of indices, one on each axis. Its worlds are consecutive rows.
#[derive(Clone, Debug)]
pub(crate) struct Rows {
    grid: Arc<Grid>,
    /// Whether the engine reads the solver's settings, and its family.
    engine: (bool, Arc<str>),
    /// By slot: whether the parameter is for this engine.
    shown: Vec<bool>,
    /// By axis: how many cases lie between two of its consecutive indices, or 0 if only other
    /// engines sweep it.
    strides: Vec<usize>,
    /// By slot: the rules that can give it a value, by falling precedence.
    live: Vec<Vec<usize>>,
    /// The order in which to compute the slots; `None` if it differs between cases.
    order: Option<Vec<usize>>,
    /// The part of that order that differs between rows.
    varying: Vec<usize>,
    first: Vec<f64>,
    cases: usize,
    starts: Starts,
}

/// Each case's first row.
#[derive(Clone, Debug)]
enum Starts {
    Every(usize),
    /// With the number of rows at the end.
    Listed(Vec<u32>),
}

pub(super) fn too_many(span: &Span) -> Diagnostic {
    span.error(format!("this run has more than the limit of {} rows", units::count(limits::ROWS)))
        .hint("rows are cases × each swept list × worlds; use fewer, or split the run")
}

impl Grid {
    /// The rows of an engine. `solver_settings` says whether it reads `Scene::settings`, and
    /// `family` is the prefix of its own options.
    pub fn rows(self: &Arc<Self>, solver_settings: bool, family: &str) -> Result<Rows> {
        let is_for_engine = |role: &Role| match role {
            Role::Common | Role::Series => true,
            Role::Setting => solver_settings,
            Role::Option(owner) => &**owner == family,
        };
        let shown: Vec<bool> = self.parameters.iter().map(|p| is_for_engine(&p.role)).collect();
        // An engine that ignores every column of the cases but their label runs them only once.
        let counts = |axis: &Axis| {
            let mut slots =
                axis.slots.iter().filter(|&&s| &*self.parameters[s].name != "label").peekable();
            slots.peek().is_none() || slots.any(|&slot| shown[slot])
        };
        let (mut strides, mut cases) = (vec![0; self.axes.len()], 1usize);
        for (axis, stride) in
            self.axes.iter().zip(&mut strides).rev().filter(|(axis, _)| counts(axis))
        {
            *stride = cases;
            cases = cases.saturating_mul(axis.len);
            if cases > limits::ROWS {
                return Err(too_many(&axis.span));
            }
        }
        let live =
            (0..shown.len()).map(|slot| self.live_rules(slot, |axis| strides[axis] > 0)).collect();
        let mut rows = Rows {
            grid: Arc::clone(self),
            engine: (solver_settings, family.into()),
            first: vec![EMPTY; shown.len()],
            shown,
            strides,
            live,
            order: None,
            varying: Vec::new(),
            cases,
            starts: Starts::Every(1),
        };
        rows.choose_order()?;
        rows.count_worlds()?;
        let mut first = rows.first.clone();
        rows.compute(&rows.order_for(0), rows.locate(0), &[], &mut first);
        Ok(Rows { first, ..rows })
    }
}

impl Rows {
    pub(super) fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The same engine's rows without `-P`, if there is any.
    pub(super) fn as_written(&self) -> Option<Self> {
        self.grid.as_written.as_ref()?.rows(self.engine.0, &self.engine.1).ok()
    }

    pub fn len(&self) -> usize {
        self.of_case(self.cases - 1).end
    }

    pub fn cases(&self) -> usize {
        self.cases
    }

    /// The rows of a case.
    pub fn of_case(&self, case: usize) -> Range<usize> {
        match &self.starts {
            Starts::Every(worlds) => case * worlds..(case + 1) * worlds,
            Starts::Listed(starts) => starts[case] as usize..starts[case + 1] as usize,
        }
    }

    /// A row's case and world.
    pub fn locate(&self, row: usize) -> (usize, usize) {
        let case = match &self.starts {
            Starts::Every(worlds) => row / worlds,
            Starts::Listed(starts) => starts.partition_point(|&start| start as usize <= row) - 1,
        };
        let nth = row - self.of_case(case).start;
        (case, self.grid.only_worlds.as_ref().map_or(nth, |only| only[nth] as usize))
    }

    /// A case's place on an axis; `None` if the axis is for other engines.
    pub fn axis_index(&self, case: usize, axis: usize) -> Option<usize> {
        Some(case.checked_div(self.strides[axis])? % self.grid.axes[axis].len)
    }

    /// The first of the rows that differ from this one only in their entry of `cases` and their world.
    pub fn first_of_fit(&self, row: usize) -> usize {
        let has_cases = self.grid.axes.first().is_some_and(|axis| axis.cases.is_some());
        let stride = self.strides.first().filter(|&&stride| has_cases && stride > 0);
        self.of_case(self.locate(row).0 % stride.unwrap_or(&self.cases)).start
    }

    /// Whether a parameter is for this engine. If not, its cell in the table is empty, though
    /// the row holds the value that the scene is built with.
    pub fn shows(&self, slot: usize) -> bool {
        self.shown[slot]
    }

    /// The values of the first row.
    pub fn first(&self) -> &[f64] {
        &self.first
    }

    /// Writes a row's values, one for each of the grid's parameters.
    pub fn fill(&self, row: usize, values: &mut [f64]) {
        self.fill_with(row, &[], values);
    }

    /// The same with some slots set to values, and the slots that depend on them computed from those.
    pub fn fill_with(&self, row: usize, pinned: &[(usize, f64)], values: &mut [f64]) {
        let place = self.locate(row);
        values.copy_from_slice(&self.first);
        let pins_a_constant =
            pinned.iter().any(|&(slot, _)| !self.grid.parameters[slot].varies.at_all());
        if self.order.is_none() || pins_a_constant {
            self.compute(&self.order_for(place.0), place, pinned, values);
        } else {
            self.compute(&self.varying, place, pinned, values);
        }
    }

    /// The engine's own options in a row, without the family's name.
    pub fn options(&self, values: &[f64]) -> BTreeMap<String, Value> {
        let option = |(slot, parameter): (usize, &Parameter)| {
            let is_option = self.shown[slot] && matches!(parameter.role, Role::Option(_));
            let (_, name) = parameter.name.split_once('.').filter(|_| is_option)?;
            Some((name.to_owned(), parameter.value(values[slot])?))
        };
        self.grid.parameters.iter().enumerate().filter_map(option).collect()
    }

    /// The `name=value` of each `-P` that narrows the run down to this row.
    pub fn arguments(&self, row: usize) -> Vec<String> {
        self.narrowing(row, &[])
    }

    /// The same, but keeping all rows that differ from it only in the columns `free`.
    pub fn narrowing(&self, row: usize, free: &[&str]) -> Vec<String> {
        let grid = &self.grid;
        let (case, world) = self.locate(row);
        let mut values = self.first.clone();
        self.fill(row, &mut values);
        let free = free.iter().filter_map(|name| grid.parameter(name));
        let free = Varies(free.fold(Varies::SEARCH.0, |all, own| all | own.varies.0));
        // Setting a parameter that is derived from a free column would stop it from following that
        // column.
        let is_fixed = |slot: usize| !grid.parameters[slot].varies.meets(free);
        let argument = |(index, axis): (usize, &Axis)| {
            let place = self.axis_index(case, index).filter(|_| !free.with_axis(index))?;
            if let Some(case) = axis.case(place) {
                return grid.slot("case").is_none().then(|| format!("case={case}"));
            }
            let slot = Some(axis.slots[0]).filter(|&slot| is_fixed(slot))?;
            let parameter = &grid.parameters[slot];
            Some(match parameter.value(values[slot])? {
                Value::Word(text) => format!("{}={}", parameter.name, self.spelt(slot, &text)),
                value => format!("{}={value}", parameter.name),
            })
        };
        let picks_world =
            values[slot::WORLDS] > 1.0 && is_fixed(slot::WORLD) && is_fixed(slot::WORLDS);
        let world = picks_world.then(|| format!("world={world}"));
        grid.axes.iter().enumerate().filter_map(argument).chain(world).collect()
    }

    /// Writes a text value for `-P`, which takes a bare word for text only if the study gives that
    /// parameter text.
    fn spelt(&self, slot: usize, text: &str) -> String {
        let mut formulas =
            self.grid.rules[slot].iter().flat_map(|rule| rule.declaration.formulas());
        let is_plain = text.starts_with(char::is_alphabetic)
            && text.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
            && !matches!(text, "true" | "false");
        match formulas.any(|expr| expr.as_constant().is_some()) && is_plain {
            true => text.into(),
            false if text.contains('\'') => format!("\"{text}\""),
            false => format!("'{text}'"),
        }
    }

    /// A case's index on an axis, and the length of that axis.
    fn place(&self, axis: Option<usize>, case: usize) -> (usize, usize) {
        let Some(axis) = axis else { return (0, 1) };
        let (index, axis) = (self.axis_index(case, axis).unwrap_or(0), &self.grid.axes[axis]);
        (axis.case(index).unwrap_or(index), axis.len)
    }

    fn compute(
        &self,
        order: &[usize],
        (case, world): (usize, usize),
        pinned: &[(usize, f64)],
        values: &mut [f64],
    ) {
        for &slot in order {
            let mut rules = self.live[slot].iter().map(|&rule| &self.grid.rules[slot][rule]);
            values[slot] = match pinned.iter().find(|pin| pin.0 == slot) {
                Some(&(_, value)) => value,
                _ if slot == slot::WORLD => world as f64,
                _ => rules
                    .find_map(|rule| {
                        let (index, len) = self.place(rule.axis, case);
                        rule.gives(index).then(|| rule.value(index, len, values))
                    })
                    .unwrap_or(EMPTY),
            };
        }
    }

    /// The order in which to compute the slots of one case, or of all. It starts with what `worlds`
    /// needs.
    fn sort(&self, case: Option<usize>) -> Result<Vec<usize>, Vec<usize>> {
        let needs = |slot: usize| {
            let mut needs = if slot == slot::WORLD { vec![slot::WORLDS] } else { Vec::new() };
            for rule in self.live[slot].iter().map(|&rule| &self.grid.rules[slot][rule]) {
                let in_cases = rule.axis.is_some_and(|axis| self.grid.axes[axis].cases.is_some());
                let index = case.filter(|_| in_cases).map(|case| self.place(rule.axis, case).0);
                needs.extend(rule.needs(index));
                if index.is_some_and(|index| rule.gives(index)) {
                    break;
                }
            }
            needs
        };
        let needs: Vec<_> = (0..self.live.len()).map(needs).collect();
        dependencies_first(&needs, [slot::WORLDS].into_iter().chain(0..needs.len()))
    }

    fn order_for(&self, case: usize) -> Vec<usize> {
        self.order.clone().unwrap_or_else(|| self.sort(Some(case)).unwrap_or_default())
    }

    /// One case may derive `a` from `b` and another `b` from `a`, which is no cycle.
    fn choose_order(&mut self) -> Result<()> {
        let parameters = &self.grid.parameters;
        if let Ok(order) = self.sort(None) {
            self.varying =
                order.iter().copied().filter(|&slot| parameters[slot].varies.at_all()).collect();
            self.order = Some(order);
            return Ok(());
        }
        let stride =
            self.strides.first().copied().filter(|&stride| stride > 0).unwrap_or(self.cases);
        for case in (0..self.cases).step_by(stride) {
            if let Err(cycle) = self.sort(Some(case)) {
                let names = cycle.iter().map(|&slot| &*parameters[slot].name);
                let span = cycle.iter().find_map(|&slot| parameters[slot].span.clone());
                return Err(cycle_error(names, &span.unwrap_or_else(super::layers::nowhere)));
            }
        }
        Ok(())
    }

    fn count_worlds(&mut self) -> Result<()> {
        let parameter = &self.grid.parameters[slot::WORLDS];
        let Some(span) = &parameter.span else {
            self.starts = Starts::Every(self.grid.only_worlds.as_ref().map_or(1, Vec::len));
            return Ok(());
        };
        let mut values = self.first.clone();
        let mut worlds = |case: usize| {
            let own_order = self.order.is_none().then(|| self.order_for(case));
            let order = own_order.as_ref().or(self.order.as_ref()).map_or(&[][..], |order| order);
            let needed =
                order.split_inclusive(|&slot| slot == slot::WORLDS).next().unwrap_or(order);
            self.compute(needed, (case, 0), &[], &mut values);
            match values[slot::WORLDS] {
                n if is_count(n) => Ok(self.grid.only_worlds.as_ref().map_or(n as usize, Vec::len)),
                n => span.refuse(format!("`worlds` is {n}"), "use a whole number from 1"),
            }
        };
        let within_limit =
            |rows: usize| if rows > limits::ROWS { Err(too_many(span)) } else { Ok(rows) };
        self.starts = if parameter.varies.at_all() {
            let (mut starts, mut rows) = (vec![0], 0usize);
            for case in 0..self.cases {
                rows = within_limit(rows.saturating_add(worlds(case)?))?;
                // Each case still to come has a row at least.
                within_limit(rows + self.cases - 1 - case)?;
                starts.push(rows as u32);
            }
            Starts::Listed(starts)
        } else {
            Starts::Every(within_limit(worlds(0)?.saturating_mul(self.cases))? / self.cases)
        };
        Ok(())
    }
}
