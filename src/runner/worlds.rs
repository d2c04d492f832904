//! The worlds of one batch.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::plan::RowPlan;
use crate::engine::Channel;
use crate::formula::EMPTY;
use crate::input::Diagnostic;
use crate::notebook::{Contact, Drive, Marker, RowSeries, Rows, Run, Series, World};
use crate::scene::{Scene, Value, Vec3};

pub(super) type Options = BTreeMap<String, Value>;

/// Rows that agree on their [`batch_hash`]. Each list has an entry for each world.
#[derive(Clone, Default)]
pub(crate) struct Worlds {
    /// Rows of the plan.
    pub rows: Vec<usize>,
    pub scenes: Vec<Scene>,
    /// Parameters, by slot.
    pub values: Vec<Vec<f64>>,
    pub drives: Vec<Vec<Drive>>,
    pub markers: Vec<Vec<Marker>>,
    pub series: Vec<Option<Arc<RowSeries>>>,
    pub steps: usize,
    pub contacts: Vec<Contact>,
    /// The engine's own.
    pub options: Options,
    /// The signals that loads read.
    pub feedback: Vec<String>,
    /// Whether they are rows of a built-in engine.
    pub on_built_in: bool,
    spring_names: Vec<Option<Arc<str>>>,
}

/// A hash of all that the worlds of one batch must share.
pub(super) fn batch_hash(world: &World, options: &Options) -> u64 {
    let mut hasher = DefaultHasher::new();
    (world.scene.structure(), world.layout(), world.steps).hash(&mut hasher);
    options.iter().for_each(|(name, value)| (name, value.to_string()).hash(&mut hasher));
    hasher.finish()
}

impl Worlds {
    /// The worlds of rows that are known to fit in one batch.
    pub(super) fn build(
        plan: &RowPlan<'_>,
        rows: impl IntoIterator<Item = usize>,
    ) -> Result<Self, Diagnostic> {
        let mut worlds = Self::default();
        for row in rows {
            worlds.push_row(plan, row, plan.world(row)?);
        }
        Ok(worlds)
    }

    /// The first worlds of a run whose rows all fit in one batch, whatever the engine.
    pub fn of_run(run: &Run, count: usize) -> Result<Self, Diagnostic> {
        let (sweep, mut worlds) = (run.grid.rows(true, "")?, Self::default());
        for row in 0..count.min(sweep.len()) {
            let mut values = sweep.first().to_vec();
            sweep.fill(row, &mut values);
            worlds.push(run, &sweep, row, (run.scene.build(&values)?, values));
        }
        Ok(worlds)
    }

    /// The worlds of any rows of one engine, in as few batches as can be.
    pub(super) fn split(plan: &RowPlan<'_>, rows: &[usize]) -> Result<Vec<Self>, Diagnostic> {
        let mut batches = BTreeMap::<u64, Self>::new();
        for &row in rows {
            let (world, values) = plan.world(row)?;
            let hash = batch_hash(&world, &plan.sweep(row).options(&values));
            batches.entry(hash).or_default().push_row(plan, row, (world, values));
        }
        Ok(batches.into_values().collect())
    }

    fn push_row(&mut self, plan: &RowPlan<'_>, row: usize, world: (World, Vec<f64>)) {
        if self.rows.is_empty() {
            self.on_built_in = plan.engine(row).engine.capabilities().built_in;
        }
        self.push(plan.run, plan.sweep(row), row, world);
    }

    fn push(&mut self, run: &Run, sweep: &Rows, row: usize, (world, values): (World, Vec<f64>)) {
        if self.rows.is_empty() {
            (self.steps, self.spring_names) = (world.steps, world.spring_names);
            self.contacts = world.contacts;
            self.options = sweep.options(&values);
            self.feedback.clone_from(&run.scene.signals);
        }
        self.rows.push(row);
        self.scenes.push(world.scene);
        self.values.push(values);
        self.drives.push(world.drives);
        self.markers.push(world.markers);
        self.series.push(world.series);
    }

    /// Keeps the worlds whose index passes.
    pub fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        fn retain<T>(list: &mut Vec<T>, keep: impl Fn(usize) -> bool) {
            let mut indices = 0..;
            list.retain(|_| indices.next().is_some_and(&keep));
        }
        retain(&mut self.rows, &keep);
        retain(&mut self.scenes, &keep);
        retain(&mut self.values, &keep);
        retain(&mut self.drives, &keep);
        retain(&mut self.markers, &keep);
        retain(&mut self.series, &keep);
    }

    /// The index of the spring with this name.
    pub fn spring(&self, name: &str) -> Option<usize> {
        self.spring_names.iter().position(|own| own.as_deref() == Some(name))
    }

    /// A series of a world at a time. Rounding a run to whole steps may take it just past the end
    /// of its data; any later, they are empty.
    pub fn recorded(&self, series: Series, world: usize, time: f64) -> f64 {
        let slack = self.scenes[world].dt;
        self.series[world].as_ref().map_or(EMPTY, |row| row.recorded_at(series, time, slack))
    }

    /// A world's value of a channel that reads no signal, if the channel is driven.
    pub fn driven(&self, channel: Channel, world: usize, time: f64) -> Option<Vec3> {
        let drive = self.drives[world].iter().find(|drive| drive.channel == channel)?;
        Some(drive.value(&self.values[world], time, &[]))
    }
}
