//! replay-N.json: a replay's motion at full precision. It is written as it is read from the
//! recordings, since a large cloth has millions of numbers.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::parts::{MeshList, Triangles};
use crate::notebook::Study;
use crate::report::rows;
use crate::results::{Outcome, Recording, Table};
use crate::scene::{JointKind, Shape, Value, Vec3};

/// The version of the file's layout.
const FORMAT: u32 = 1;

#[derive(Serialize)]
pub(crate) struct ReplayFile<'a> {
    /// In the study's folder.
    #[serde(skip)]
    pub name: String,
    format: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    meshes: Vec<Triangles<'a>>,
    metric: Option<&'a str>,
    run: &'a str,
    study: &'a str,
    variants: Vec<Variant<'a>>,
}

#[derive(Serialize)]
struct Variant<'a> {
    bodies: Vec<Body<'a>>,
    case: BTreeMap<&'a str, Value>,
    engine: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    ghost: Option<Ghost<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    joints: Vec<Joint<'a>>,
    label: String,
    metric: &'a [f64],
    softs: Vec<Soft<'a>>,
    times: &'a [f64],
}

#[derive(Serialize)]
struct Body<'a> {
    fixed: bool,
    name: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    parts: Vec<serde_json::Value>,
    poses: &'a [[f64; 7]],
    shape: Shape,
}

#[derive(Serialize)]
struct Joint<'a> {
    axis: Option<Vec3>,
    child: &'a str,
    kind: JointKind,
    name: &'a str,
    parent: Option<&'a str>,
    point: Vec3,
}

#[derive(Serialize)]
struct Ghost<'a> {
    body: &'a str,
    poses: &'a [[f64; 7]],
}

#[derive(Serialize)]
struct Soft<'a> {
    name: &'a str,
    pins: &'a [u32],
    positions: Vec<&'a [[f64; 3]]>,
    springs: &'a [[u32; 2]],
}

/// The file of the replay with this index in its study.
pub(crate) fn name(index: usize) -> String {
    format!("replay-{}.json", index + 1)
}

/// One for each replay that has a recording.
pub(crate) fn replay_files<'a>(
    study: &'a Study,
    outcome: &'a Outcome,
) -> impl Iterator<Item = ReplayFile<'a>> {
    let recorded = outcome.replays.iter().filter(|(_, replay)| !replay.rows.is_empty());
    recorded.map(|(&index, replay)| {
        let cell = &study.replays[index];
        let run = &outcome.runs[cell.run];
        let list = MeshList::of(replay.rows.iter().flat_map(|own| &own.scene.bodies));
        ReplayFile {
            name: name(index),
            format: FORMAT,
            metric: cell.metric.as_ref().map(|metric| metric.text()),
            run: &run.name,
            study: &study.name,
            variants: replay.rows.iter().map(|own| variant(own, &run.table, &list)).collect(),
            meshes: list.meshes,
        }
    })
}

impl ReplayFile<'_> {
    pub fn write(&self, file: impl Write) -> io::Result<()> {
        Ok(serde_json::to_writer(file, self)?)
    }
}

fn variant<'a>(recording: &'a Recording, table: &'a Table, list: &MeshList<'_>) -> Variant<'a> {
    let Recording { row, scene, times, poses, particles, metric, ghost } = recording;
    let bodies = scene.bodies.iter().zip(poses).map(|(body, poses)| Body {
        fixed: body.fixed,
        name: &body.name,
        parts: list.parts(body),
        poses,
        shape: body.shape,
    });
    let softs = scene.softs.iter().zip(particles).map(|(soft, positions)| Soft {
        name: &soft.name,
        pins: &soft.pins,
        positions: positions.chunks(soft.points.len().max(1)).collect(),
        springs: &soft.links,
    });
    let joints = scene.joints.iter().map(|joint| Joint {
        axis: joint.kind.has_axis().then_some(joint.axis),
        child: &scene.bodies[joint.child].name,
        kind: joint.kind,
        name: &joint.name,
        parent: joint.parent.map(|parent| &*scene.bodies[parent].name),
        point: joint.point,
    });
    Variant {
        bodies: bodies.collect(),
        case: table.case(*row).into_iter().collect(),
        engine: table.engine(*row),
        ghost: ghost.as_ref().map(|(body, poses)| Ghost { body: &scene.bodies[*body].name, poses }),
        joints: joints.collect(),
        label: rows::labels(table.axis_columns(), *row),
        metric,
        softs: softs.collect(),
        times,
    }
}
