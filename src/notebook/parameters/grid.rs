//! A run's parameters and axes, for every engine.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::declare::{Declaration, Declarations, Values};
use super::layers::{Context, Layers};
use super::rule::Rule;
use super::{Axis, Kind, Parameter, Varies, slot, words_of};
use crate::formula::Program;
use crate::input::{Diagnostic, Result, meant};
use crate::notebook::{Degrees, Expr, References, Series};
use crate::scene::settings::{Domain, Setting};

/// The columns that a run's rows have before anything is measured.
#[derive(Clone, Debug)]
pub(crate) struct Grid {
    /// By slot: `world`, the predefined ones, the study's own, and the solver's settings.
    pub parameters: Vec<Parameter>,
    /// The cases first, then the sweep; the last changes fastest, and `world` faster still.
    pub axes: Vec<Axis>,
    /// The slot that `find` searches, or those that `fit` does.
    pub searched: Vec<usize>,
    pub references: Arc<References>,
    /// For a run with `-P`: its grid without.
    pub as_written: Option<Arc<Self>>,
    pub degrees: Degrees,
    /// Each slot's rules, from the lowest precedence to the highest.
    pub(super) rules: Vec<Vec<Rule>>,
    pub(super) only_worlds: Option<Vec<u32>>,
    /// By name, whether each of the scene's `[joint.NAME]` is a slide: its signals have other units.
    pub(super) slides: HashMap<String, bool>,
    slots: HashMap<Arc<str>, usize>,
    absent: HashMap<String, String>,
}

impl Grid {
    pub(in crate::notebook) fn new(context: Context<'_>, run: &Declarations) -> Result<Arc<Self>> {
        let Layers { stacks, axes, absent, searched, only_worlds, .. } = Layers::new(context, run)?;
        let strongest = stacks.iter().filter_map(|stack| stack.last());
        let references = Arc::clone(&context.declared.references);
        let parameters: Vec<_> =
            strongest.map(|layer| Parameter::new(&layer.0, &references)).collect();
        let slots: HashMap<_, _> =
            parameters.iter().map(|p| Arc::clone(&p.name)).zip(0..).collect();
        let searched = searched.iter().filter_map(|name| slots.get(&**name).copied()).collect();
        let mut grid = Self {
            parameters,
            axes,
            searched,
            references,
            degrees: Degrees::default(),
            as_written: None,
            rules: Vec::new(),
            only_worlds,
            slides: HashMap::new(),
            slots,
            absent,
        };
        for (slot, stack) in stacks.into_iter().enumerate() {
            for axis in stack.iter().filter_map(|layer| layer.1) {
                grid.axes[axis].slots.push(slot);
            }
            let rules = stack.into_iter().map(|(own, axis)| Rule::new(own, axis, &grid));
            grid.rules.push(rules.collect::<Result<_, _>>()?);
        }
        grid.infer()?;
        if run.is_run && !context.overrides.is_empty() {
            grid.as_written = Some(Self::new(Context { overrides: &[], ..context }, run)?);
        }
        Ok(Arc::new(grid))
    }

    pub fn slot(&self, name: &str) -> Option<usize> {
        self.slots.get(name).copied()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.parameters.iter().map(|parameter| &*parameter.name)
    }

    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.slot(name).map(|slot| &self.parameters[slot])
    }

    /// The series of this name, if this run can read it.
    pub fn series(&self, name: &str) -> Option<Series> {
        let series = self.references.series(name)?;
        (self.slot(name).is_some() || self.references.first_value(series).is_none())
            .then_some(series)
    }

    /// Whether a name is a series that only a simulation can follow: any but a trial's duration.
    pub fn is_timeline(&self, name: &str) -> bool {
        self.series(name).is_some_and(|series| series.column.is_some() || self.slot(name).is_none())
    }

    /// The columns in which the rows of one fit differ.
    pub fn fitted_together(&self) -> Vec<&str> {
        let cases =
            self.axes.iter().filter(|axis| axis.cases.is_some()).flat_map(|axis| &axis.slots);
        cases.chain([&slot::WORLD]).map(|&slot| &*self.parameters[slot].name).collect()
    }

    /// Binds a formula of parameters to a row's slots.
    pub fn bind(&self, expr: &Expr) -> Result<Program> {
        expr.bind(|name| self.slot(name)).map_err(|error| self.unknown(expr, error.at, &[]))
    }

    /// The error for the name at this place in a formula, which may also read `others`.
    pub(in crate::notebook) fn unknown(
        &self,
        expr: &Expr,
        at: Range<usize>,
        others: &[&str],
    ) -> Diagnostic {
        let (name, span) = (&expr.text()[at.clone()], expr.part(at));
        let lacking = self.absent.get(name);
        if let Some(error) = self.references.unreadable(lacking.map_or(name, |own| own), &span) {
            return error;
        } else if let Some(lacking) = lacking {
            return span
                .error(format!("`{name}` needs `{lacking}`, which is not declared here"))
                .hint(format!("give `{lacking}` a value in a `params` cell above"));
        }
        let hint = match name {
            "t" => {
                "only loads, a joint's effort and drive, gravity, a fixed body's motion, a spring's `to`, measures and plots over time see `t`"
            }
            "i" => "`i` is the index of a body with `repeat`, or of such a part or joint",
            _ if let Some((owner, _)) = name.split_once('.')
                && let Some(meant) = meant(owner, self.references.names().map(|own| &own.text)) =>
            {
                return span
                    .error(format!("unknown name `{name}`"))
                    .hint(format!("did you mean `{meant}`?"));
            }
            _ if crate::notebook::Signal::parse(name).is_some() => {
                "only loads, a joint's effort and drive, measures, plots over time and a replay's metric see signals"
            }
            _ => {
                let known = others.iter().copied().chain(self.names()).chain(["pi", "deg"]);
                return super::hint_at_setting(span.unknown("name", name, known), name);
            }
        };
        span.error(format!("`{name}` has no value here")).hint(hint)
    }

    /// Whether a formula's value is text, given which other names than parameters hold text.
    pub(in crate::notebook) fn yields_text(
        &self,
        expr: &Expr,
        other_texts: &[&str],
    ) -> Result<bool> {
        let holds_text = |name: &str| {
            other_texts.contains(&name)
                || self.parameter(name).is_some_and(|p| p.kind == Kind::Text)
        };
        expr.yields_text(holds_text).map_err(|error| self.blame_cell(expr, expr.locate(error)))
    }

    /// The error for a formula that takes text for a number: at the cell of a CSV file, if the text
    /// comes from one, and else `error`.
    pub(in crate::notebook) fn blame_cell(&self, expr: &Expr, error: Diagnostic) -> Diagnostic {
        let compared: Vec<&str> = expr.compared_texts().map(|compared| compared.0).collect();
        let read = expr.names().filter(|name| !compared.contains(name));
        let texts = read.filter_map(|name| self.slot(name));
        let texts = texts.filter(|&slot| self.parameters[slot].kind == Kind::Text);
        let mut rules =
            texts.flat_map(|slot| self.sources(slot)).flat_map(|slot| &self.rules[slot]);
        let column = rules.find(|rule| {
            let Declaration { name, span, values } = &rule.declaration;
            matches!(values, Values::Cells(_, Kind::Text)) && span.range != name.span.range
        });
        let Some(Declaration { name, span, .. }) = column.map(|rule| &rule.declaration) else {
            return error;
        };
        let place = format!("{}:{}", expr.span.source.path, expr.span.line());
        let (cell, name) = (span.text(), &name.text);
        let message = format!("`{cell}` is not a number, and {place} needs `{name}` as one");
        span.error(message).hint(super::csv::AS_NUMBER)
    }

    /// A formula's value in a row, if that is finite and allowed. `wanted` describes what is.
    pub fn evaluate(
        &self,
        expr: &Expr,
        row: &[f64],
        wanted: &str,
        allowed: impl Fn(f64) -> bool,
    ) -> Result<f64> {
        let value = self.bind(expr)?.eval(row);
        if value.is_finite() && allowed(value) {
            return Ok(value);
        }
        expr.span.refuse(format!("this cannot be {value}"), format!("it must be {wanted}"))
    }

    /// Every formula that gives a parameter a value.
    pub(in crate::notebook) fn formulas(&self) -> impl Iterator<Item = &Expr> {
        self.rules.iter().flatten().flat_map(|rule| rule.declaration.formulas())
    }

    /// The same, by the parameter's name.
    pub(in crate::notebook) fn declared(
        &self,
    ) -> impl Iterator<Item = (&str, impl Iterator<Item = &Expr>)> {
        let formulas =
            self.rules.iter().map(|own| own.iter().flat_map(|rule| rule.declaration.formulas()));
        self.names().zip(formulas)
    }

    /// The one formula that derives a parameter from others in every row, if there is one.
    pub fn definition(&self, name: &str) -> Option<&Expr> {
        let slot = self.slot(name).filter(|slot| !self.searched.contains(slot))?;
        let rule = self.rules[slot].last().filter(|rule| rule.axis.is_none())?;
        let formula = rule.declaration.formulas().next()?;
        formula.names().next().is_some().then_some(formula)
    }

    /// The rules that can give a slot its value, by falling precedence, among the axes that an
    /// engine has.
    pub(super) fn live_rules(&self, slot: usize, has_axis: impl Fn(usize) -> bool) -> Vec<usize> {
        let rules = &self.rules[slot];
        let mut live = Vec::new();
        for rule in (0..rules.len()).rev().filter(|&r| rules[r].axis.is_none_or(&has_axis)) {
            live.push(rule);
            if !rules[rule].partial {
                break;
            }
        }
        live
    }

    /// The same rules, for an engine that has every axis.
    pub(super) fn in_force(&self, slot: usize) -> impl Iterator<Item = &Rule> {
        self.live_rules(slot, |_| true).into_iter().map(move |rule| &self.rules[slot][rule])
    }

    /// Works out each parameter's kind, and what it varies with.
    fn infer(&mut self) -> Result<()> {
        let mut readers = vec![Vec::new(); self.parameters.len()];
        for slot in 0..self.parameters.len() {
            let mut varies = Varies::default();
            for rule in self.in_force(slot) {
                varies.0 |= rule.axis.map_or(0, |axis| 1 << axis);
                rule.needs(None).for_each(|needed| readers[needed].push(slot));
            }
            self.parameters[slot].varies = varies;
        }
        readers.iter_mut().for_each(Vec::dedup);
        self.parameters[slot::WORLD].varies = Varies::WORLD;
        for &searched in &self.searched {
            self.parameters[searched].varies = Varies::SEARCH;
        }
        let mut pending: Vec<usize> = (0..self.parameters.len()).rev().collect();
        while let Some(slot) = pending.pop() {
            let (kind, varies) = (self.kind(slot)?, self.parameters[slot].varies);
            let became_text = std::mem::replace(&mut self.parameters[slot].kind, kind) != kind
                && kind == Kind::Text;
            for &reader in &readers[slot] {
                let known = &mut self.parameters[reader].varies;
                if became_text || known.0 | varies.0 != known.0 {
                    known.0 |= varies.0;
                    pending.push(reader);
                }
            }
        }
        self.check_ranges()
    }

    fn kind(&self, slot: usize) -> Result<Kind> {
        let name = &self.parameters[slot].name;
        if let Some(setting) = Setting::named(name) {
            return Ok(match setting.domain {
                Domain::Flag => Kind::Flag,
                _ if words_of(name).is_some() => Kind::Text,
                _ => Kind::Number,
            });
        }
        self.in_force(slot).try_fold(Kind::Flag, |widest, rule| Ok(widest.max(rule.kind(self)?)))
    }

    fn check_ranges(&self) -> Result<()> {
        for declaration in self.rules.iter().flatten().map(|rule| &rule.declaration) {
            if let Values::Range { ends, log: true, .. } = &declaration.values {
                let [from, to] = ends.each_ref().map(|end| end.as_constant());
                let crosses = from.zip(to).is_some_and(|(from, to)| from * to < 0.0);
                if crosses || [from, to].contains(&Some(0.0)) {
                    let message = "a range spaced by ratio cannot reach or cross 0";
                    let hint = "give both ends the same sign, or take out `log`";
                    return declaration.span.refuse(message, hint);
                }
            }
        }
        Ok(())
    }
}
