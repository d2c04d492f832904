//! replay-N.json: a replay's motion at full precision. It is written as it is read from the
//! recordings, since a large cloth has millions of numbers.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use crate::notebook::Study;
use crate::report::rows;
use crate::results::{Outcome, Recording, Table};
use crate::scene::{Shape, Value};

/// The version of the file's layout.
const FORMAT: u32 = 1;

#[derive(Serialize)]
pub(crate) struct ReplayFile<'a> {
    /// In the study's folder.
    #[serde(skip)]
    pub name: String,
    format: u32,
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
    label: String,
    metric: &'a [f64],
    softs: Vec<Soft<'a>>,
    times: &'a [f64],
}

#[derive(Serialize)]
struct Body<'a> {
    fixed: bool,
    name: &'a str,
    poses: &'a [[f64; 7]],
    shape: Shape,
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
        ReplayFile {
            name: name(index),
            format: FORMAT,
            metric: cell.metric.as_ref().map(|metric| metric.text()),
            run: &run.name,
            study: &study.name,
            variants: replay.rows.iter().map(|own| variant(own, &run.table)).collect(),
        }
    })
}

impl ReplayFile<'_> {
    pub fn write(&self, file: impl Write) -> io::Result<()> {
        Ok(serde_json::to_writer(file, self)?)
    }
}

fn variant<'a>(recording: &'a Recording, table: &'a Table) -> Variant<'a> {
    let Recording { row, scene, times, poses, particles, metric, ghost } = recording;
    let bodies = scene.bodies.iter().zip(poses).map(|(body, poses)| Body {
        fixed: body.fixed,
        name: &body.name,
        poses,
        shape: body.shape,
    });
    let softs = scene.softs.iter().zip(particles).map(|(soft, positions)| Soft {
        name: &soft.name,
        pins: &soft.pins,
        positions: positions.chunks(soft.points.len().max(1)).collect(),
        springs: &soft.links,
    });
    Variant {
        bodies: bodies.collect(),
        case: table.case(*row).into_iter().collect(),
        engine: table.engine(*row),
        ghost: ghost.as_ref().map(|(body, poses)| Ghost { body: &scene.bodies[*body].name, poses }),
        label: rows::labels(table.axis_columns(), *row),
        metric,
        softs: softs.collect(),
        times,
    }
}
