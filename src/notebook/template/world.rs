//! What one row simulates: a scene, and the vectors of it that change with time.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::model::Controls;
use super::number::{At, Number, Vector};
use super::{Contact, Marker};
use crate::engine::Channel;
use crate::input::{Result, Span};
use crate::notebook::{Field, RowSeries, Signal};
use crate::scene::math::{self, IDENTITY};
pub(super) use crate::scene::pose::turned;
use crate::scene::{Quat, Scene, Vec3};

/// Worlds with up to this many triangles of their own count as equally large.
const OWN_TRIANGLES: usize = 1024;

#[derive(Clone, Debug, Default)]
pub(crate) struct World {
    /// A driven vector has its value at the start, or zero if it reads signals.
    pub scene: Scene,
    pub steps: usize,
    pub drives: Vec<Drive>,
    pub markers: Vec<Marker>,
    pub contacts: Vec<Contact>,
    /// `None` in a study without `data` or `ode` cells.
    pub series: Option<Arc<RowSeries>>,
    /// One for each of the scene's springs.
    pub spring_names: Vec<Option<Arc<str>>>,
    /// The same, if it was built for the lints: where the study gives the spring's stiffness.
    pub(super) spring_places: Vec<Span>,
    /// The triangles of those of its hulls and meshes that other rows may not share.
    pub own_triangles: usize,
}

/// A vector of the scene whose formulas read `t`, series or signals.
#[derive(Clone, Debug)]
pub(crate) struct Drive {
    pub channel: Channel,
    /// If it reads signals: the steps between samples of them. It is constant in between.
    pub period: Option<usize>,
    source: Source,
    index: usize,
    constants: Vec<f64>,
    /// From the formulas' axes to the world's.
    axes: Quat,
    /// Is taken from the formulas' value: for a point of a body, its centre of mass.
    origin: Vec3,
    pub(super) series: Option<Arc<RowSeries>>,
}

#[derive(Clone, Debug)]
enum Source {
    Vector(Vector),
    Controls(Box<Controls>),
}

impl Drive {
    fn new(channel: Channel, period: Option<usize>, source: Source, at: At<'_>) -> Self {
        let (index, constants) = (at.index, at.constants.to_vec());
        Self {
            channel,
            period,
            source,
            index,
            constants,
            axes: IDENTITY,
            origin: [0.0; 3],
            series: None,
        }
    }

    /// All that its values depend on besides time, series and signals, as text: for a cache's key.
    pub fn fingerprint(&self, row: &[f64]) -> String {
        let (numbers, rule) = match &self.source {
            Source::Vector(vector) => (Vec::from_iter(&*vector.axes), None),
            Source::Controls(own) => {
                (own.numbers().collect(), Some((&own.actuation, own.value(|_| 0.0))))
            }
        };
        let axes = numbers.into_iter().map(|axis| {
            let read = axis.program.slots().filter_map(|slot| row.get(slot));
            (axis.expr.text(), read.map(|value| value.to_bits()).collect::<Vec<_>>())
        });
        let Self { channel, period, index, constants, axes: frame, origin, .. } = self;
        format!(
            "{:?}",
            (channel, period, index, constants, frame, origin, rule, axes.collect::<Vec<_>>())
        )
    }

    /// Its value at a time, for a row, with signals in the order of `SceneTemplate::signals`.
    pub fn value(&self, row: &[f64], time: f64, signals: &[f64]) -> Vec3 {
        let (index, constants) = (self.index, &self.constants);
        let at = At { row, time, index, signals, constants, warnings: None };
        let of_formula = |number: &Number| number.driven(at, self.series.as_deref());
        let value = match &self.source {
            Source::Vector(vector) => vector.axes.each_ref().map(of_formula),
            Source::Controls(controls) => controls.value(of_formula),
        };
        turned(self.axes, math::sub(value, self.origin))
    }

    /// Its value between two readings of the signals, given that at the first. A joint's effort and
    /// its drive's targets are separate inputs, of which only those that read signals are held.
    pub fn holding(&self, held: Vec3, row: &[f64], time: f64) -> Vec3 {
        let (Channel::Actuation(_), Source::Vector(vector)) = (self.channel, &self.source) else {
            return held;
        };
        let (index, constants) = (self.index, &self.constants);
        let at = At { time, index, constants, ..At::new(row, None) };
        [0, 1, 2].map(|n| match &vector.axes[n] {
            input if input.reads_signals => held[n],
            input => input.driven(at, self.series.as_deref()),
        })
    }
}

impl World {
    /// A hash of the names and the drives, which the worlds of one batch must share.
    pub fn layout(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.scene.bodies.iter().for_each(|body| body.name.hash(&mut hasher));
        self.scene.softs.iter().for_each(|soft| soft.name.hash(&mut hasher));
        self.scene.joints.iter().for_each(|joint| joint.name.hash(&mut hasher));
        self.markers.iter().for_each(|marker| (&marker.name, marker.body).hash(&mut hasher));
        self.spring_names.hash(&mut hasher);
        // The first world of a batch decides how many fit in it.
        self.own_triangles.div_ceil(OWN_TRIANGLES).next_power_of_two().hash(&mut hasher);
        self.contacts.hash(&mut hasher);
        for Drive { channel, period, source, .. } in &self.drives {
            let id = if let Source::Vector(vector) = source { vector.id } else { 0 };
            (channel, period, id).hash(&mut hasher);
        }
        hasher.finish()
    }

    /// A body's constant, such as `crate.mass`, if this world has that body.
    pub fn constant(&self, name: &str) -> Option<f64> {
        let Signal { owner, particle, field, .. } = Signal::parse(name)?.in_scene(&self.scene);
        let body = self.scene.bodies.iter().find(|body| &*body.name == owner);
        let soft = || self.scene.softs.iter().find(|soft| &*soft.name == owner);
        match (field, body) {
            (Field::Mass, Some(body)) => Some(body.mass),
            (Field::Inertia(axis), Some(body)) => Some(body.inertia[axis]),
            (Field::Inertia(axis), None) => soft().map(|soft| soft.inertia()[axis]),
            (Field::Mass, None) if particle.is_some() => soft().map(|soft| soft.particle_mass()),
            (Field::Mass, None) => soft().map(|soft| soft.mass),
            _ => None,
        }
    }

    /// A vector's value at the start. If it changes, it becomes the drive of a channel.
    pub(super) fn drive(&mut self, channel: Channel, vector: &Vector, at: At<'_>) -> Result<Vec3> {
        self.drive_in(IDENTITY, 1, channel, Some(vector), at)
    }

    /// The same for one that may be absent, is given in these axes, and samples with this period.
    pub(super) fn drive_in(
        &mut self,
        axes: Quat,
        period: usize,
        channel: Channel,
        vector: Option<&Vector>,
        at: At<'_>,
    ) -> Result<Vec3> {
        let Some(vector) = vector else { return Ok([0.0; 3]) };
        let period = vector.reads_signals().then_some(period);
        if period.is_some() || vector.reads_time() || vector.reads_series() {
            self.drives.push(Drive {
                axes,
                ..Drive::new(channel, period, Source::Vector(vector.clone()), at)
            });
        }
        Ok(if period.is_some() { [0.0; 3] } else { turned(axes, vector.get(at)?) })
    }

    /// The same for a point of a body with this centre of mass. The scene counts it from there.
    pub(super) fn drive_point(
        &mut self,
        centre: Vec3,
        period: usize,
        channel: Channel,
        point: Option<&Vector>,
        at: At<'_>,
    ) -> Result<Vec3> {
        let start = self.drive_in(IDENTITY, period, channel, point, at)?;
        if let Some(drive) = self.drives.last_mut().filter(|drive| drive.channel == channel) {
            drive.origin = centre;
        }
        Ok(if point.is_some() { math::sub(start, centre) } else { start })
    }

    /// The same for a joint's three inputs, of which only those that read signals start at zero.
    pub(super) fn actuate(
        &mut self,
        period: usize,
        channel: Channel,
        inputs: &Vector,
        at: At<'_>,
    ) -> Result<Vec3> {
        self.drive_in(IDENTITY, period, channel, Some(inputs), at)?;
        let start = |input: &Number| if input.reads_signals { Ok(0.0) } else { input.get(at) };
        Ok([start(&inputs.axes[0])?, start(&inputs.axes[1])?, start(&inputs.axes[2])?])
    }

    pub(super) fn drive_by_controls(
        &mut self,
        channel: Channel,
        period: usize,
        controls: Controls,
        at: At<'_>,
    ) {
        let period = controls.numbers().any(|own| own.reads_signals).then_some(period);
        self.drives.push(Drive::new(channel, period, Source::Controls(controls.into()), at));
    }

    /// The steps in a `period` that may be absent.
    pub(super) fn steps_in(&self, period: Option<&Number>, at: At<'_>) -> Result<usize> {
        let period = period.map_or(Ok(0.0), |period| period.positive(at))?;
        Ok(((period / self.scene.dt).round() as usize).clamp(1, self.steps.max(1)))
    }
}
