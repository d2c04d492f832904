//! Formulas over time: the names that they read, and their values in a chunk of samples.

use std::ops::Range;

use crate::engine::Probe;
use crate::formula::{Column, Formula, Program};
use crate::notebook::{Grid, Series};
use crate::runner::plan::reads;
use crate::runner::signal;
use crate::scene::Scene;

/// What a name in a formula over time stands for.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::runner) enum Binding {
    Time,
    Signal(String),
    Series(Series),
    /// The column with this index in [`Bindings::columns`]: one number for each world.
    Input(usize),
}

/// The names that one recorder's formulas read. A program's slots are indices into `names`.
#[derive(Debug, Default)]
pub(in crate::runner) struct Bindings {
    pub names: Vec<Binding>,
    /// The parameters, measures and other columns of the run that are read.
    pub columns: Vec<String>,
    /// Every formula bound so far, as written, for the cache.
    pub texts: Vec<String>,
    /// What the recorder reads of the state itself, in every sample.
    pub raw_probes: Option<fn(&Scene) -> Vec<Probe>>,
}

impl Bindings {
    pub fn bind(&mut self, formula: &Formula, grid: &Grid) -> Program {
        self.bind_with(formula, |name| match grid.series(name).filter(|_| grid.is_timeline(name)) {
            Some(series) => Some(Binding::Series(series)),
            None if name == "t" => Some(Binding::Time),
            // An engine's option has a dot in its name too.
            None if grid.slot(name).is_none() && reads::changes(name) => {
                Some(Binding::Signal(name.into()))
            }
            None => None,
        })
    }

    /// Binds a formula that is settled before the simulation, such as the start of a window.
    pub fn bind_settled(&mut self, formula: &Formula) -> Program {
        self.bind_with(formula, |_| None)
    }

    /// A name is an input unless `changing` says otherwise.
    fn bind_with(
        &mut self,
        formula: &Formula,
        changing: impl Fn(&str) -> Option<Binding>,
    ) -> Program {
        self.texts.push(formula.text().into());
        let slot = |name: &str| {
            let input = || Binding::Input(index_in(&mut self.columns, name.into()));
            Some(index_in(&mut self.names, changing(name).unwrap_or_else(input)))
        };
        formula.bind(slot).expect("every name gets a slot")
    }

    pub(super) fn slot_of_signal(&mut self, name: String) -> usize {
        index_in(&mut self.names, Binding::Signal(name))
    }

    /// A row's inputs, by slot, given its cell in each of `columns`; 0 in the other slots.
    pub(super) fn inputs(&self, cell: impl Fn(usize) -> f64) -> Vec<f64> {
        let input = |name: &Binding| match *name {
            Binding::Input(column) => cell(column),
            _ => 0.0,
        };
        self.names.iter().map(input).collect()
    }

    /// Watches every slot.
    pub fn watch(&self, steps: Range<usize>) -> Watch {
        Watch { steps, slots: (0..self.names.len()).collect(), only: None }
    }

    /// Whether a program reads a contact force, which has no value before the first step.
    pub fn reads_contact_force(&self, program: &Program) -> bool {
        program.slots().any(|slot| {
            matches!(&self.names[slot], Binding::Signal(name) if signal::is_of_last_step(name))
        })
    }
}

/// An item's index in a list, to which it is added if it is new.
fn index_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

/// The steps after which something wants samples, and the slots that it then reads.
pub(in crate::runner) struct Watch {
    pub steps: Range<usize>,
    pub slots: Vec<usize>,
    /// By step, if it needs only some of `steps`: whether it needs that one.
    pub only: Option<Vec<bool>>,
}

impl Watch {
    pub(super) fn needs(&self, step: usize) -> bool {
        self.only.as_ref().is_none_or(|only| only[step])
    }
}

/// One chunk of samples, by the slots of some [`Bindings`].
pub(in crate::runner) struct SampleChunk<'a> {
    pub bindings: &'a Bindings,
    /// By slot: a value for each sample and world, or for an input one for each world.
    pub columns: &'a [Vec<f64>],
    /// How many steps the simulation had taken at each sample.
    pub steps: &'a [usize],
    pub worlds: usize,
}

impl SampleChunk<'_> {
    /// Puts a program's values in `out`, at `sample · worlds + world`.
    pub fn evaluate(&self, program: &Program, out: &mut Vec<f64>) {
        out.resize(self.steps.len() * self.worlds, 0.0);
        let column = |slot: usize| match self.bindings.names[slot] {
            Binding::Input(_) => Column::Tiled(&self.columns[slot]),
            _ => Column::Values(&self.columns[slot]),
        };
        program.eval_columns(column, out);
    }

    pub fn get(&self, slot: usize, sample: usize, world: usize) -> f64 {
        match self.bindings.names[slot] {
            Binding::Input(_) => self.columns[slot][world],
            _ => self.columns[slot][sample * self.worlds + world],
        }
    }
}
