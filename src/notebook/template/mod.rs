//! The `scene` cell: formulas bound to one run's slots, from which each row gets its world.

mod binder;
mod body;
mod contact;
mod event;
mod family;
mod force;
mod joint;
mod lints;
mod marker;
mod model;
mod names;
mod number;
mod part;
mod place;
mod polyhedron;
mod shape;
mod soft;
mod solid;
mod step;
mod store;
mod surface;
mod terrain;
mod world;

use std::sync::Arc;

use binder::{Binder, Sees};
use body::BodyTemplate;
pub(crate) use contact::Contact;
use contact::ContactTemplate;
use event::EventTemplate;
use force::{LoadTemplate, SpringTemplate};
use joint::JointTemplate;
pub(crate) use marker::Marker;
use marker::MarkerTemplate;
pub(super) use model::LoadedModel;
use model::ModelTemplate;
pub(super) use names::Names;
use names::Placed;
pub(super) use number::describe;
use number::{At, Number, Vector};
use soft::SoftTemplate;
pub(super) use store::{ShapeStore, triangles};
use surface::{CombineTemplate, PairTemplate, SURFACE_KEYS, SurfaceTemplate};
pub(crate) use world::{Drive, World};

use super::order::{cycle_error, dependencies_first};
use super::reading::Reading;
use super::reference::SeriesTemplate;
use super::{Grid, slot};
use crate::engine::Channel;
use crate::formula;
use crate::input::toml::{Table, Word};
use crate::input::{Result, Span, limits};
use crate::scene::settings::{SETTINGS, Setting};
use crate::scene::{Scene, Settings, Surface, Value};
use crate::units;

const KEYS: &[&str] = &[
    "combine", "gravity", "body", "soft", "joint", "pair", "load", "spring", "event", "marker",
    "model", "contact",
];

/// A scene whose numbers are formulas of a run's parameters.
#[derive(Debug)]
pub(crate) struct SceneTemplate {
    /// The signals that loads read, in the order that [`Drive::value`] takes them.
    pub signals: Vec<String>,
    pub(super) names: Names,
    pub(super) series: SeriesTemplate,
    grid: Arc<Grid>,
    span: Span,
    /// The settings that the study gives values, with their slots.
    settings: Vec<(usize, &'static Setting)>,
    surface: SurfaceTemplate,
    combine: Option<CombineTemplate>,
    gravity: Option<Vector>,
    bodies: Vec<BodyTemplate>,
    softs: Vec<SoftTemplate>,
    models: Vec<ModelTemplate>,
    /// The bodies that others use as their `frame`, each listed after its own frame.
    frames: Vec<usize>,
    joints: Vec<JointTemplate>,
    pairs: Vec<PairTemplate>,
    loads: Vec<LoadTemplate>,
    springs: Vec<SpringTemplate>,
    events: Vec<EventTemplate>,
    markers: Vec<MarkerTemplate>,
    contacts: Vec<ContactTemplate>,
    /// The bodies' constants that loads read.
    constants: Vec<String>,
    /// What formulas take the sine, cosine or tangent of.
    angles: Vec<Number>,
}

impl SceneTemplate {
    /// `loaded` are the cell's models.
    pub(super) fn read(
        cell: &Table,
        loaded: &[Arc<LoadedModel>],
        grid: &Arc<Grid>,
        reading: &mut Reading,
    ) -> Result<Self> {
        cell.allow(&[KEYS, SURFACE_KEYS].concat())?;
        let names = Names::read(cell, &grid.references, loaded)?;
        let series = SeriesTemplate::new(grid, &names);
        let mut binder = Binder::new(grid, &names, &series);
        grid.formulas().try_for_each(|expr| binder.note_angles(expr))?;
        let b = &mut binder;
        let (mut bodies, mut softs) = (Vec::new(), Vec::new());
        for (name, table) in named_tables(cell, "body")? {
            bodies.push(BodyTemplate::read(name, table, b, reading)?);
        }
        for (name, table) in named_tables(cell, "soft")? {
            softs.push(SoftTemplate::read(name, table, b, reading)?);
        }
        let joints = named_tables(cell, "joint")?.into_iter();
        let joints = joints.map(|(name, table)| JointTemplate::read(name, table, b));
        let joints = joints.collect::<Result<Vec<_>>>()?;
        let markers = named_tables(cell, "marker")?.into_iter();
        let markers = markers.map(|(name, table)| MarkerTemplate::read(name, table, b));
        let markers = markers.collect::<Result<_>>()?;
        let models = named_tables(cell, "model")?.into_iter().zip(loaded).zip(&names.models);
        let models = models.map(|(((name, table), loaded), own)| {
            ModelTemplate::read(name, table, Arc::clone(loaded), own.1, b)
        });
        let models = models.collect::<Result<_>>()?;
        let contacts = named_tables(cell, "contact")?.into_iter();
        let contacts = contacts.map(|(name, table)| ContactTemplate::read(name, table, &names));
        let contacts = contacts.collect::<Result<_>>()?;
        let given = |setting: &'static Setting| {
            let slot =
                grid.slot(setting.name).filter(|&slot| grid.parameters[slot].span.is_some())?;
            Some((slot, setting))
        };
        Ok(Self {
            settings: SETTINGS.iter().filter_map(given).collect(),
            surface: SurfaceTemplate::read(cell, b, Sees::PARAMETERS)?,
            combine: cell.read("combine", |item| CombineTemplate::read(item, b))?,
            gravity: b.vector(cell, "gravity", Sees::PARAMETERS.and_time())?,
            frames: frame_order(&bodies, &softs, &joints, names.bodies.len())?,
            joints,
            bodies,
            softs,
            pairs: cell.tables("pair", |table| PairTemplate::read(table, b))?,
            loads: cell.tables("load", |table| LoadTemplate::read(table, b))?,
            springs: cell.tables("spring", |table| SpringTemplate::read(table, b))?,
            events: cell.tables("event", |table| EventTemplate::read(table, b))?,
            signals: binder.signals,
            constants: binder.constants,
            angles: binder.angles,
            markers,
            models,
            contacts,
            series,
            names,
            grid: Arc::clone(grid),
            span: cell.span.clone(),
        })
    }

    /// The world of a row. Impossible values are an error.
    pub fn build(&self, values: &[f64]) -> Result<World> {
        self.build_at(At::new(values, None))
    }

    fn build_at(&self, at: At<'_>) -> Result<World> {
        let (dt, steps) = self.timing(at.row)?;
        let scene = Scene { dt, settings: self.settings(at.row)?, ..Scene::default() };
        let mut world = World { scene, steps, ..World::default() };
        let of_model = self.models.iter().find_map(|own| own.loaded.robot.gravity);
        world.scene.gravity = match &self.gravity {
            Some(gravity) => world.drive(Channel::Gravity, gravity, at)?,
            None if let Some(gravity) =
                of_model.filter(|_| self.grid.parameters[slot::G].span.is_none()) =>
            {
                gravity
            }
            None => [0.0, 0.0, -self.predefined(slot::G, at.row, "a number", f64::is_finite)?],
        };
        if let Some(combine) = &self.combine {
            world.scene.combine = combine.get(at)?;
        }
        let surface = self.surface.over(Surface::default(), at)?;
        let mut placed = self.add_bodies(surface, at, &mut world)?;
        let constants = self.constants(&world);
        let at = At { constants: &constants, ..at };
        joint::add_all(&self.joints, self.names.joints.len(), &mut placed, at, &mut world)?;
        self.pairs.iter().try_for_each(|pair| pair.add(&placed, at, &mut world))?;
        self.loads.iter().try_for_each(|load| load.add(&placed, at, &mut world))?;
        self.springs.iter().try_for_each(|spring| spring.add(&placed, at, &mut world))?;
        self.events.iter().try_for_each(|event| event.add(&placed, at, &mut world))?;
        self.markers.iter().try_for_each(|marker| marker.add(&placed, at, &mut world))?;
        self.contacts.iter().for_each(|contact| contact.add(&placed, &mut world));
        let series = self.series.build(at.row, &world);
        world.drives.iter_mut().for_each(|drive| drive.series.clone_from(&series));
        Ok(World { series, ..world })
    }

    fn add_bodies(&self, surface: Surface, at: At<'_>, world: &mut World) -> Result<Placed> {
        let mut placed = Placed::default();
        placed.frames.resize_with(self.frames.iter().max().map_or(0, |last| last + 1), Vec::new);
        let robots = self.models.iter().map(|model| model.robot(&mut placed, at));
        let robots = robots.collect::<Result<Vec<_>>>()?;
        for &frame in self.frames.iter().filter(|&&frame| frame < self.bodies.len()) {
            placed.frames[frame] = self.bodies[frame].poses(&placed, at)?;
        }
        world.scene.bodies.reserve_exact(self.bodies.len());
        for (table, body) in self.bodies.iter().enumerate() {
            body.add(table, surface, &mut placed, at, world)?;
        }
        for (soft, table) in self.softs.iter().zip(self.bodies.len()..) {
            soft.add(table, surface, &mut placed, at, world)?;
        }
        // A model's controls may read the masses of the scene's own bodies, and those of models above it.
        for (model, robot) in self.models.iter().zip(robots) {
            model.add(
                robot,
                surface,
                &mut placed,
                At { constants: &self.constants(world), ..at },
                world,
            )?;
        }
        world.own_triangles = placed.tally.own_triangles;
        Ok(placed)
    }

    fn constants(&self, world: &World) -> Vec<f64> {
        self.constants.iter().map(|name| world.constant(name).unwrap_or(formula::EMPTY)).collect()
    }

    /// Where the study, or a model's file, has the body of this name.
    fn place_of_body(&self, name: &str) -> Option<&Span> {
        let (table, _) = self.names.lookup(name)?;
        match self.models.iter().rfind(|own| own.tables[0] <= table) {
            Some(model) => Some(&model.loaded.robot.links[table - model.tables[0]].source.span),
            None => Some(&self.bodies.get(table)?.span),
        }
    }

    /// The time step, and the number of steps.
    fn timing(&self, row: &[f64]) -> Result<(f64, usize)> {
        let dt = self.predefined(slot::DT, row, "above 0", |dt| dt > 0.0 && dt.is_finite())?;
        let duration = self.predefined(slot::DURATION, row, "0 or more", |time| time >= 0.0)?;
        let steps = (duration / dt).round();
        if steps > limits::STEPS as f64 {
            let [duration, dt] =
                [slot::DURATION, slot::DT].map(|s| self.grid.parameters[s].span.as_ref());
            let (steps, limit) = (units::number(steps, 3), units::count(limits::STEPS));
            let blamed = if row[slot::DT] < 1e-5 { dt.or(duration) } else { duration.or(dt) };
            return blamed.unwrap_or(&self.span).refuse(
                format!("a case would take {steps} steps, more than the limit of {limit}"),
                "shorten `duration`, or lengthen `dt`",
            );
        }
        // A search for a duration may begin at one that is too short, and moves on from there.
        let searched = self.grid.parameters[slot::DURATION].varies.with_search();
        if steps == 0.0 && duration > 0.0 && !searched {
            let blamed = self.grid.parameters[slot::DURATION].span.as_ref();
            let [duration, dt] = [duration, dt].map(|time| units::quantity(time, "s"));
            let message = format!("a `duration` of {duration} rounds to no step of {dt}");
            let hint = "lengthen `duration`, or shorten `dt`; `duration = 0` measures the start";
            return blamed.unwrap_or(self.place_of(slot::DT)).refuse(message, hint);
        }
        Ok((dt, steps as usize))
    }

    fn predefined(
        &self,
        slot: usize,
        row: &[f64],
        wanted: &str,
        allowed: fn(f64) -> bool,
    ) -> Result<f64> {
        if allowed(row[slot]) {
            return Ok(row[slot]);
        }
        let (name, value) = (&self.grid.parameters[slot].name, number::describe(row[slot]));
        self.place_of(slot).refuse(format!("`{name}` is {value}"), format!("it must be {wanted}"))
    }

    /// The solver's settings in a row.
    pub fn settings(&self, row: &[f64]) -> Result<Settings> {
        let mut settings = Settings::default();
        for &(slot, setting) in &self.settings {
            let value =
                self.grid.parameters[slot].value(row[slot]).unwrap_or(Value::Number(f64::NAN));
            setting.set(&mut settings, &value).map_err(|error| {
                let message = format!("`{}` cannot be {}", error.name, error.value);
                self.place_of(slot).error(message).hint(format!("it must be {}", error.domain))
            })?;
        }
        Ok(settings)
    }

    /// Whether the study gives any setting a value.
    pub fn has_settings(&self) -> bool {
        !self.settings.is_empty()
    }

    fn place_of(&self, slot: usize) -> &Span {
        self.grid.parameters[slot].span.as_ref().unwrap_or(&self.span)
    }
}

/// The tables `[key.NAME]`.
fn named_tables<'a>(cell: &'a Table, key: &str) -> Result<Vec<(&'a Word, &'a Table)>> {
    let Some(item) = cell.get(key) else { return Ok(Vec::new()) };
    let form = format!("`[{key}.NAME]`, with the keys below it");
    let tables = item.table().map_err(|_| item.expected(&form))?.entries.iter();
    tables.map(|(name, item)| Ok((name, item.table().map_err(|_| item.expected(&form))?))).collect()
}

fn frame_order(
    bodies: &[BodyTemplate],
    softs: &[SoftTemplate],
    joints: &[JointTemplate],
    tables: usize,
) -> Result<Vec<usize>> {
    let mut needs: Vec<Vec<usize>> =
        bodies.iter().map(|body| body.place.frame_table().into_iter().collect()).collect();
    needs.resize(tables, Vec::new());
    let of_softs = softs.iter().filter_map(|soft| soft.place.frame_table());
    let others = of_softs.chain(joints.iter().filter_map(JointTemplate::frame_table));
    dependencies_first(&needs, needs.iter().flatten().copied().chain(others)).map_err(|cycle| {
        let names = cycle.iter().map(|&body| &*bodies[body].name);
        cycle_error(names, &bodies[cycle[0]].span).hint("each is placed in the frame of the next")
    })
}
