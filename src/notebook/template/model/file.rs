//! A model's file, as far as it is the same in every row.

use std::sync::Arc;

use super::super::named_tables;
use super::KEYS;
use crate::input::Result;
use crate::input::toml::{Item, Table, Word};
use crate::notebook::reading::Reading;
use crate::robot::{ModelFile, Robot};
use crate::scene::math;

#[derive(Debug)]
pub(in crate::notebook) struct LoadedModel {
    pub file: Arc<ModelFile>,
    pub keyframe: Option<Word>,
    /// Before any `append` or `set`.
    pub robot: Robot,
}

impl LoadedModel {
    /// Those of a `scene` cell, in order.
    pub fn all(scene: &Table, reading: &mut Reading) -> Result<Vec<Arc<Self>>> {
        let load = |(_, table): (_, &Table)| {
            table.allow(KEYS)?;
            let name = table.need("file", "\"gripper.xml\"")?.word()?;
            let file = reading.robot_file(&name)?;
            let keyframe = table.read("keyframe", Item::word)?;
            Ok(Arc::new(Self { robot: file.robot(None, &[], keyframe.as_ref())?, file, keyframe }))
        };
        named_tables(scene, "model")?.into_iter().map(load).collect()
    }

    /// The defaults of `g` and `dt` in a scene with these models: the first one's gravity, and the shortest step.
    pub fn defaults(all: &[Arc<Self>]) -> Option<[f64; 2]> {
        let gravity = all.iter().find_map(|own| own.robot.gravity)?;
        Some([math::length(gravity), all.iter().filter_map(|own| own.robot.step).reduce(f64::min)?])
    }
}
