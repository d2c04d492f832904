//! `[model.NAME]`: a robot from an MJCF or URDF file.

mod control;
mod file;
mod set;

use std::borrow::Cow;
use std::sync::Arc;

use control::ControlTemplate;
pub(super) use control::Controls;
pub(in crate::notebook) use file::LoadedModel;
use set::SetTemplate;

use super::World;
use super::binder::{Binder, Sees};
use super::family::{BODIES, JOINTS};
use super::names::Placed;
use super::number::{At, Number, is_enabled};
use super::place::PlaceTemplate;
use crate::engine::Channel;
use crate::input::toml::{Item, Table, Word};
use crate::input::{Result, Span};
use crate::robot::{self, Placement, Robot};
use crate::scene::Surface;
use crate::scene::model::Format;

const KEYS: &[&str] = &[
    "file",
    "append",
    "pos",
    "rotate",
    "quat",
    "fixed",
    "self_collision",
    "keyframe",
    "start",
    "control",
    "period",
    "set",
    "enabled",
];

#[derive(Debug)]
pub(super) struct ModelTemplate {
    name: Arc<str>,
    pub span: Span,
    pub loaded: Arc<LoadedModel>,
    /// The table of its first link among the scene's bodies, and that of its first joint among the joints.
    pub tables: [usize; 2],
    place: PlaceTemplate,
    fixed: Option<Number>,
    self_collision: Option<Number>,
    enabled: Option<Number>,
    /// Hinges and slides, each with its position.
    start: Vec<(usize, Number)>,
    control: ControlTemplate,
    set: SetTemplate,
}

impl ModelTemplate {
    pub fn read(
        name: &Word,
        table: &Table,
        loaded: Arc<LoadedModel>,
        tables: [usize; 2],
        binder: &mut Binder<'_>,
    ) -> Result<Self> {
        let of_urdf =
            table.entries.iter().find(|own| ["fixed", "self_collision"].contains(&&*own.0.text));
        if let Some((key, _)) = of_urdf.filter(|_| loaded.file.format == Format::Mjcf) {
            let hint =
                "an MJCF file says this itself; to hold a free body, weld it with a `[joint]`";
            return key.span.refuse(format!("`{}` is for a URDF", key.text), hint);
        }
        let mut start = Vec::new();
        for (joint, item) in table.read("start", Item::table)?.iter().flat_map(|own| &own.entries) {
            let joint = control::pick_joint(&loaded.robot, joint)?;
            start.push((joint, binder.item(item, "start", Sees::PARAMETERS)?));
        }
        Ok(Self {
            start,
            name: name.text.as_str().into(),
            span: name.span.clone(),
            place: PlaceTemplate::read(table, binder, Sees::PARAMETERS)?,
            fixed: binder.number(table, "fixed", Sees::PARAMETERS)?,
            self_collision: binder.number(table, "self_collision", Sees::PARAMETERS)?,
            enabled: binder.number(table, "enabled", Sees::PARAMETERS)?,
            control: ControlTemplate::read(table, &loaded, binder)?,
            set: SetTemplate::read(table, &loaded.file, binder)?,
            loaded,
            tables,
        })
    }

    /// The robot of a row. It also notes its links' poses, for those that use one as their `frame`.
    pub fn robot(&self, placed: &mut Placed, at: At<'_>) -> Result<Cow<'_, Robot>> {
        let (edits, appended) = (self.set.values(at)?, self.set.appended(at)?);
        let LoadedModel { file, keyframe, robot } = &*self.loaded;
        let mut own = Cow::Borrowed(robot);
        if !edits.is_empty() || appended.is_some() {
            own = Cow::Owned(file.robot(appended.as_ref(), &edits, keyframe.as_ref())?);
            let counts =
                |robot: &Robot| [robot.links.len(), robot.joints.len(), robot.actuators.len()];
            if counts(&own) != counts(robot) {
                let message =
                    "`set` or `append` changes which bodies, joints or actuators this model has";
                return self.span.refuse(message, "make that change in its file");
            }
        }
        if !self.start.is_empty() {
            let given = self.start.iter().map(|(joint, position)| Ok((*joint, position.get(at)?)));
            own.to_mut().start_at(&given.collect::<Result<Vec<_>>>()?);
        }
        if placed.frames.len() > self.tables[0] {
            let poses = robot::link_poses(&own, &self.place.own(at)?);
            placed.frames[self.tables[0]..]
                .iter_mut()
                .zip(poses)
                .for_each(|(own, pose)| *own = vec![pose]);
        }
        Ok(own)
    }

    /// `surface` is the scene's.
    pub fn add(
        &self,
        mut robot: Cow<'_, Robot>,
        surface: Surface,
        placed: &mut Placed,
        at: At<'_>,
        world: &mut World,
    ) -> Result<()> {
        placed.copies.resize(self.tables[0] + robot.links.len(), 1);
        if !is_enabled(self.enabled.as_ref(), at)? {
            return Ok(());
        }
        let is_set =
            |key: &Option<Number>| key.as_ref().map_or(Ok(false), |_| is_enabled(key.as_ref(), at));
        let commands = self.control.commands(&mut robot, at)?;
        let placement = Placement {
            name: &self.name,
            pose: self.place.own(at)?,
            fixed: is_set(&self.fixed)?,
            self_collision: is_set(&self.self_collision)?,
            keyframe: self.loaded.keyframe.as_ref().map(|own| &*own.text),
            surface,
            gravity_varies: world.drives.iter().any(|drive| drive.channel == Channel::Gravity),
            commands: &commands,
        };
        let assembled = robot::assemble(&self.loaded.file, &robot, &placement, &mut world.scene);
        for (kind, count) in
            [(BODIES, world.scene.bodies.len()), (JOINTS, world.scene.joints.len())]
        {
            if count > kind.limit {
                return Err(kind
                    .too_many(&self.span)
                    .hint("a body with several joints counts once for each"));
            }
        }
        for (index, own) in
            world.scene.models.last().iter().flat_map(|model| model.bodies.iter().enumerate())
        {
            // A carrier counts as a further copy of the last link, which no name stands for.
            let link = index.min(robot.links.len() - 1);
            placed.bodies.push((self.tables[0] + link, index - link));
            placed.centres.push(own.centre);
            for part in world.scene.bodies[own.body].colliders().iter() {
                placed.tally.add(
                    &part.geometry,
                    self.set.varies,
                    &robot.links[link].source.span,
                )?;
            }
        }
        placed.joints.extend(
            (self.tables[1]..)
                .zip(assembled.joints)
                .filter_map(|(table, own)| Some(((table, 0), own?))),
        );
        assembled.warnings.into_iter().for_each(|warning| at.warn(|| Some(warning)));
        self.control.drive(&commands, assembled.actuations, at, world)
    }
}
