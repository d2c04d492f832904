//! Precedence: defaults < `params` < the run's own keys < cases < sweep < `find` < `-P`.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::declare::{self, Declaration, Declarations, NEWER_RUN_KEYS, RUN_KEYS, Values};
use super::series::{self, TrialChoice};
use super::{Axis, Grid, Kind, Override, PREDEFINED, Role, Varies};
use crate::formula;
use crate::input::toml::Word;
use crate::input::{Result, SourceText, Span, limits};
use crate::notebook::expr::is_count;
use crate::notebook::reading::Declared;
use crate::notebook::template::LoadedModel;
use crate::notebook::{Expr, TRIAL};
use crate::scene::settings::{SETTINGS, Setting};
use crate::scene::{Settings, Value};

const FRICTION: &str = "solver.friction";
/// [`Settings::contact_friction`], as a formula.
const SELECTED_FRICTION: &str = "if(anchor_beta > 0 and compliance == 0 \
    and solver.friction_mode == 'fixed_normal', 'patch', 'point')";

/// What a run's parameters get from outside its cell.
#[derive(Clone, Copy)]
pub(in crate::notebook) struct Context<'a> {
    /// From the `params` cells above.
    pub params: &'a [Declaration],
    pub overrides: &'a [Override],
    /// Those of the scene, whose files give `g` and `dt` their defaults.
    pub models: &'a [Arc<LoadedModel>],
    /// What all cells of the study declare.
    pub declared: &'a Declared,
}

impl Context<'_> {
    /// The parameters outside any run.
    pub fn grid(self) -> Result<Arc<Grid>> {
        Grid::new(self, &Declarations::default())
    }

    /// Whether `-P trial=…` picks among a run's cases, as it does in a study with data.
    fn picks_trials(self, run: &Declarations) -> bool {
        let mut columns = run.cases.iter().flat_map(|cases| &cases.columns);
        self.declared.references.all_data().next().is_some()
            && columns.any(|column| column.name.text == TRIAL)
    }
}

/// Each parameter's declarations, from the weakest to the strongest, with the axis of each.
#[derive(Default)]
pub(super) struct Layers {
    pub stacks: Vec<Vec<(Declaration, Option<usize>)>>,
    pub axes: Vec<Axis>,
    /// Derived parameters that this run cannot compute, each with the undeclared name that it
    /// needs.
    pub absent: HashMap<String, String>,
    pub searched: Vec<String>,
    pub only_worlds: Option<Vec<u32>>,
    index: HashMap<String, usize>,
}

impl Layers {
    pub fn new(context: Context<'_>, run: &Declarations) -> Result<Self> {
        let mut layers = Self::default();
        for (name, value, _) in PREDEFINED {
            layers.push(default(name, &Value::Number(value)), None);
        }
        for (name, value) in
            ["g", "dt"].into_iter().zip(LoadedModel::defaults(context.models).into_iter().flatten())
        {
            layers.push(default(name, &Value::Number(value)), None);
        }
        // The study's own names come before the settings in a table, so claim their places first.
        for declaration in context.params.iter().chain(run.introduced()) {
            if Setting::named(&declaration.name.text).is_none() {
                layers.place(&declaration.name.text);
            }
            if layers.stacks.len() > limits::COLUMNS {
                return Err(declare::too_many(&declaration.name.span));
            }
        }
        let settings = Settings::default();
        let defaults =
            SETTINGS.iter().map(|setting| default(setting.name, &setting.get(&settings)));
        defaults.chain(context.params.iter().cloned()).for_each(|d| layers.push(d, None));
        for own in &run.own {
            layers.check_declared(&own.name, context)?;
            layers.push(own.clone(), None);
        }
        layers.add_cases(run, context)?;
        for swept in &run.sweep {
            let len = layers.swept_len(swept, context, run)?;
            layers.add_axis(swept.clone(), len)?;
        }
        run.searched.iter().try_for_each(|searched| layers.add_search(searched))?;
        for given in context.overrides {
            if given.name() != TRIAL || !context.picks_trials(run) {
                layers.add_override(given, context, run)?;
            }
        }
        layers.add_series(context, run)?;
        layers.drop_absent(context);
        layers.derive_friction()?;
        Ok(layers)
    }

    fn place(&mut self, name: &str) -> usize {
        let place = *self.index.entry(name.into()).or_insert(self.stacks.len());
        self.stacks.resize_with(self.index.len(), Vec::new);
        place
    }

    fn push(&mut self, declaration: Declaration, axis: Option<usize>) {
        let place = self.place(&declaration.name.text);
        if axis.is_none() {
            self.stacks[place].clear();
        }
        self.stacks[place].push((declaration, axis));
    }

    fn check_declared(&self, name: &Word, context: Context<'_>) -> Result<()> {
        let text = &name.text;
        if self.index.contains_key(text)
            || context.declared.names.contains(text)
            || text.contains('.')
        {
            return Ok(());
        }
        if text == "trace_every" {
            return name.span.refuse("`trace_every` has no effect here", "it goes with `trace`");
        }
        let mut known: Vec<&str> = self.index.keys().map(String::as_str).collect();
        known.sort_by_key(|known| self.index[*known]);
        known.extend(RUN_KEYS.iter().chain(NEWER_RUN_KEYS));
        let hint = "a new parameter is declared in a `params` cell";
        Err(super::hint_at_setting(name.span.unknown("key", text, known), text).hint(hint))
    }

    fn add_cases(&mut self, run: &Declarations, context: Context<'_>) -> Result<()> {
        let Some(cases) = &run.cases else { return Ok(()) };
        let mut picked: Vec<u32> = (0..cases.len as u32).collect();
        for given in context.overrides {
            let wanted = match given.name() {
                "label" => given.labelled(cases),
                TRIAL if context.picks_trials(run) => Some(given.trials(cases)?),
                "case" if !self.index.contains_key("case") => Some(given.indices()?),
                _ => None,
            };
            // A `-P` that matches none of these cases may be meant for another run of the study.
            if let Some(wanted) = wanted.filter(|w| w.iter().any(|case| picked.contains(case))) {
                picked.retain(|case| wanted.contains(case));
            }
        }
        cases.columns.iter().for_each(|column| self.push(column.clone(), Some(0)));
        let span = cases.span.clone();
        self.axes.push(Axis { len: picked.len(), slots: Vec::new(), cases: Some(picked), span });
        Ok(())
    }

    fn swept_len(
        &self,
        swept: &Declaration,
        context: Context<'_>,
        run: &Declarations,
    ) -> Result<usize> {
        let count = match &swept.values {
            Values::Formulas(values) => return Ok(values.len()),
            Values::Cells(cells, _) => return Ok(cells.len()),
            Values::Range { count, .. } => count,
            Values::OfTrial { .. } => return Ok(1),
        };
        let unswept = Declarations { own: run.own.clone(), ..Declarations::default() };
        let value = match count.as_constant() {
            Some(value) => value,
            None => {
                let grid = Grid::new(context, &unswept)?;
                grid.bind(count)?.eval(grid.rows(true, "")?.first())
            }
        };
        if value > limits::ROWS as f64 {
            return Err(super::rows::too_many(&count.span));
        }
        if !is_count(value) {
            return count.span.refuse(format!("`count` is {value}"), "use a whole number from 1");
        }
        Ok(value as usize)
    }

    /// Sweeps a parameter, in place of any sweep of it so far.
    fn add_axis(&mut self, declaration: Declaration, len: usize) -> Result<()> {
        let span = declaration.span.clone();
        let axis = self.swept_axis(&declaration.name.text).unwrap_or(self.axes.len());
        if axis == Varies::MOST_AXES {
            let message = format!("a sweep may have at most {axis} parameters");
            return span.refuse(message, "use `cases`");
        }
        let replaced = axis..self.axes.len().min(axis + 1);
        self.axes.splice(replaced, [Axis { len, slots: Vec::new(), cases: None, span }]);
        let place = self.place(&declaration.name.text);
        self.stacks[place].retain(|layer| layer.1 != Some(axis));
        self.push(declaration, Some(axis));
        Ok(())
    }

    fn swept_axis(&self, name: &str) -> Option<usize> {
        let axis = self.stacks[*self.index.get(name)?].last()?.1?;
        self.axes[axis].cases.is_none().then_some(axis)
    }

    fn add_search(&mut self, searched: &Declaration) -> Result<()> {
        let Word { text, span } = &searched.name;
        if self.swept_axis(text).is_some() {
            let message = format!("`{text}` cannot be both swept and searched");
            return span.refuse(message, "take it out of the sweep");
        }
        if text == "worlds" || super::words_of(text).is_some() {
            return span.refuse(format!("`{text}` cannot be searched"), "sweep it");
        }
        self.searched.push(text.clone());
        self.push(searched.clone(), None);
        Ok(())
    }

    fn add_override(
        &mut self,
        given: &Override,
        context: Context<'_>,
        run: &Declarations,
    ) -> Result<()> {
        let name = given.name();
        if name == "world" {
            self.only_worlds = Some(given.indices()?);
            return Ok(());
        }
        // Cases must not be given a label that is meant to pick among those of another run.
        let mut all_cases = context.declared.runs.iter().flat_map(|run| &run.cases);
        let picks_cases = name == "label"
            && run.cases.is_some()
            && all_cases.any(|cases| given.labelled(cases).is_some());
        if picks_cases || !(self.index.contains_key(name) || name.contains('.')) {
            return Ok(());
        }
        let place = self.place(name);
        let is_text = |(declaration, _): &(Declaration, _)| match &declaration.values {
            Values::Cells(_, kind) => *kind == Kind::Text,
            _ => declaration.formulas().any(|f| f.as_constant().is_some_and(formula::is_text)),
        };
        let free_text = Role::of(name) == Role::Common;
        let declaration = given.declaration(free_text && self.stacks[place].iter().any(is_text))?;
        declare::check_parameter_name(&declaration.name)?;
        self.searched.retain(|searched| searched != name);
        if given.len() > 1 || self.swept_axis(name).is_some() {
            return self.add_axis(declaration, given.len());
        }
        self.push(declaration, None);
        Ok(())
    }

    /// Gives each series that the study names a slot for its first value.
    fn add_series(&mut self, context: Context<'_>, run: &Declarations) -> Result<()> {
        let references = &context.declared.references;
        let mut names = self.stacks.iter().flatten().map(|layer| &layer.0.name);
        if let Some(name) = names.find(|name| references.owner(&name.text).is_some()) {
            let hint =
                "read it into a parameter of your own, such as `x0 = \"lab.x\"`, and set that";
            let message =
                format!("`{}` belongs to a `data` or `ode` cell, and cannot be set", name.text);
            return name.span.refuse(message, hint);
        }
        let choice = match (self.index.contains_key(TRIAL), run.is_run) {
            (true, _) => TrialChoice::Parameter,
            (false, true) => TrialChoice::Nothing,
            (false, false) => TrialChoice::First,
        };
        let named = context.declared.series.iter();
        for first in named.filter_map(|name| series::first_value(name, references, choice)) {
            self.push(first, None);
        }
        Ok(())
    }

    /// Where nothing sets `solver.friction`, it shows the model that the other settings select.
    fn derive_friction(&mut self) -> Result<()> {
        let source = SourceText::new("", SELECTED_FRICTION);
        let selected = Expr::parse(SELECTED_FRICTION, source.span(0..SELECTED_FRICTION.len()))?;
        let stack = |name: &str| self.stacks.iter().find(|stack| stack[0].0.name.text == name);
        // A study may derive those settings from it instead.
        let mut read: Vec<&str> = selected.names().collect();
        let mut seen = HashSet::new();
        while let Some(name) = read.pop() {
            if name == FRICTION {
                return Ok(());
            }
            let layers = seen.insert(name).then(|| stack(name)).flatten().into_iter().flatten();
            read.extend(layers.flat_map(|layer| layer.0.formulas()).flat_map(|own| own.names()));
        }
        let mut weakest = self.stacks.iter_mut().map(|stack| &mut stack[0].0);
        let is_default = |own: &Declaration| own.span.source.path.is_empty();
        if let Some(default) = weakest.find(|own| own.name.text == FRICTION && is_default(own)) {
            default.values = Values::Formulas(vec![Some(selected)]);
        }
        Ok(())
    }

    /// A `params` cell may derive a parameter from a name that only some runs declare. This removes
    /// such parameters from a run that does not declare the name.
    fn drop_absent(&mut self, context: Context<'_>) {
        let in_params: HashSet<usize> =
            context.params.iter().map(|d| d.name.span.range.start).collect();
        loop {
            let lacks = |stack: &Vec<(Declaration, Option<usize>)>| {
                let [(declaration, None)] = &stack[..] else { return None };
                let name = &declaration.name;
                let built_in = Role::of(&name.text) != Role::Common
                    || PREDEFINED.iter().any(|predefined| predefined.0 == name.text);
                let is_series = context.declared.series.contains(&name.text);
                if !is_series && (built_in || !in_params.contains(&name.span.range.start)) {
                    return None;
                }
                let mut names = declaration.formulas().flat_map(|expr| expr.names());
                let lacking = names.find(|n| {
                    !self.index.contains_key(*n) && context.declared.names.contains(*n)
                })?;
                let root = self.absent.get(lacking).map_or(lacking, |root| root);
                Some((name.text.clone(), root.to_owned()))
            };
            let dropped: HashMap<String, String> = self.stacks.iter().filter_map(lacks).collect();
            if dropped.is_empty() {
                return;
            }
            self.stacks.retain(|stack| !dropped.contains_key(&stack[0].0.name.text));
            self.index.retain(|name, _| !dropped.contains_key(name));
            self.absent.extend(dropped);
        }
    }
}

/// An empty span, for defaults, which stand in no file.
pub(super) fn nowhere() -> Span {
    SourceText::new("", "").span(0..0)
}

/// A default, as a column of one cell.
fn default(name: &str, value: &Value) -> Declaration {
    let (value, kind) = match value {
        Value::Flag(flag) => (f64::from(*flag), Kind::Flag),
        Value::Number(number) => (*number, Kind::Number),
        Value::Word(word) => (formula::text(word), Kind::Text),
    };
    let values = Values::Cells(Arc::new([value]), kind);
    Declaration { name: Word { text: name.into(), span: nowhere() }, span: nowhere(), values }
}
