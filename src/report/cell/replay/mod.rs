//! The `replay` cell: the motion packed for the page's player.

pub(crate) mod file;
mod meshes;
mod parts;
mod simplify;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde_json::{Value, json};

pub(crate) use self::meshes::PageMeshes;
use crate::label;
use crate::report::html::json_for_script;
use crate::report::page::Notebook;
use crate::report::plot::{self, Plots, Source};
use crate::report::rows::with_results;
use crate::report::{ReportError, template};
use crate::results::Recording;
use crate::scene::{Joint, Scene, SpringEnd, Target, Vec3, math};
use crate::statistics::extent;
use crate::units::{self, counted};

/// The 16-bit numbers that all the replays of a page may hold. Frames are dropped to stay inside it.
const PAGE_NUMBERS: usize = 400_000;
/// The most springs of a soft body, and of a scene, that are drawn.
const DRAWN_LINKS: usize = 40_000;
const DRAWN_TETHERS: usize = 200;
const SPEEDS: [f64; 7] = [0.01, 0.1, 0.25, 0.5, 1.0, 2.0, 10.0];
/// The replay starts at the speed that brings its length nearest to this, s.
const COMFORTABLE_LENGTH: f64 = 4.0;

/// The player as HTML, and what to say under it. Both are empty if no row has a recording.
pub(crate) fn render(
    notebook: &Notebook<'_>,
    meshes: &PageMeshes<'_>,
    plots: &Plots<'_>,
    index: usize,
) -> Result<(String, Vec<String>), ReportError> {
    let cell = &notebook.study.replays[index];
    let replay = notebook.outcome.replays.get(&index).filter(|replay| !replay.rows.is_empty());
    let Some(replay) = replay else { return Ok(Default::default()) };
    let (recordings, figure) = (&replay.rows, plots.figure(Source::Replay(index)));
    let budget = PAGE_NUMBERS / notebook.study.replays.len() / recordings.len();
    let variant = |(place, recording): (usize, &Recording)| {
        let series = &figure.series[place];
        let (label, colour) = (label::plain(&series.label), series.style.hex());
        let shared = (place > 0).then(|| &recordings[0].scene);
        packed(recording, &label, &colour, shared, meshes, budget)
    };
    let variants: Vec<Value> = recordings.iter().enumerate().map(variant).collect();
    let metric = plot::render(&figure, &plots.listing(Source::Replay(index)).stem(notebook.study))?;
    let duration = recordings.iter().filter_map(|r| r.times.last().copied()).fold(0.0, f64::max);
    let view = json!({
        "block": index,
        "variants": variants.len(),
        "magnify": if cell.magnify == 1.0 { String::new() } else { units::number(cell.magnify, 4) },
        "speeds": speeds(duration),
        "metric": metric,
        "data": json_for_script(&json!({ "magnify": cell.magnify, "variants": variants })),
    });
    let table = &notebook.outcome.runs[cell.run].table;
    let (_, without_result) = with_results(table, cell.filter.as_deref());
    let omitted = (replay.omitted > 0)
        .then(|| format!("Not shown: {}.", counted(replay.omitted, "more variant")));
    let lacks_ghost = cell.ghost.is_some() && recordings.iter().any(|own| own.ghost.is_none());
    let lacks_ghost = lacks_ghost.then(|| "A ghost whose pose has no numbers is not shown.".into());
    let dense =
        recordings.iter().flat_map(|r| &r.scene.softs).any(|soft| soft.links.len() > DRAWN_LINKS);
    let dense = dense.then(|| "Only some of the springs are drawn.".into());
    let coarse = meshes.note(recordings);
    Ok((
        template::render("replay.html", &view)?,
        figure
            .notes
            .into_iter()
            .chain(without_result)
            .chain(omitted)
            .chain(dense)
            .chain(coarse)
            .chain(lacks_ghost)
            .collect(),
    ))
}

/// Real time, unless the replay would then be over in a blink or drag on.
fn speeds(duration: f64) -> Vec<Value> {
    let misfit = |speed: f64| libm::log(duration.max(1e-9) / speed / COMFORTABLE_LENGTH).abs();
    let best = SPEEDS.into_iter().min_by(|a, b| misfit(*a).total_cmp(&misfit(*b)));
    let chosen = best.filter(|_| !(1.5..=12.0).contains(&duration)).unwrap_or(1.0);
    SPEEDS
        .iter()
        .map(|&speed| json!({ "value": speed.to_string(), "chosen": speed == chosen }))
        .collect()
}

/// Rows of numbers at 16 bits, each column on a scale of its own.
#[derive(Serialize)]
struct Packed {
    low: Vec<f64>,
    step: Vec<f64>,
    data: String,
}

impl Packed {
    fn new<const WIDTH: usize>(rows: &[[f64; WIDTH]]) -> Self {
        let ranges: [(f64, f64); WIDTH] =
            std::array::from_fn(|column| extent(rows.iter().map(|row| row[column])));
        let step = ranges.map(|(low, high)| (high - low) / f64::from(u16::MAX));
        let level = |(column, value): (usize, &f64)| {
            ((value - ranges[column].0) / step[column]).round() as u16
        };
        let levels = rows.iter().flat_map(|row| row.iter().enumerate().map(level));
        let data = BASE64_STANDARD.encode(levels.flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        Self { low: ranges.map(|range| range.0).into(), step: step.into(), data }
    }
}

/// Positions go in as offsets from the start, so that a micrometre of creep keeps all 16 bits.
fn packed(
    recording: &Recording,
    label: &str,
    colour: &str,
    shared: Option<&Scene>,
    meshes: &PageMeshes<'_>,
    budget: usize,
) -> Value {
    let (scene, frames) = (&recording.scene, kept_frames(recording, budget));
    let bodies = scene.bodies.iter().zip(&recording.poses).map(|(body, poses)| {
        let start = poses[0];
        let own = json!({
            "name": body.name,
            "shape": body.shape,
            "fixed": body.fixed,
            "belt": body.surface_velocity,
            "start": start,
            "track": moves(poses).then(|| Packed::new(&track(poses, &frames))),
        });
        with_list(own, "parts", meshes.list.parts(body))
    });
    let softs = scene.softs.iter().zip(&recording.particles).enumerate().map(|(index, (soft, positions))| {
        let count = soft.points.len();
        let offset = |frame: usize| (0..count).map(move |p| math::sub(positions[frame * count + p], positions[p]));
        let offsets: Vec<[f64; 3]> = frames.iter().copied().flat_map(offset).collect();
        let sent = shared.and_then(|first| first.softs.get(index)).is_some_and(|first| first.links == soft.links);
        let links = soft.links.iter().step_by(soft.links.len().div_ceil(DRAWN_LINKS).max(1)).flatten();
        json!({
            "pins": soft.pins,
            "links": (!sent).then(|| BASE64_STANDARD.encode(links.flat_map(|end| end.to_le_bytes()).collect::<Vec<_>>())),
            "start": Packed::new(&positions[..count]),
            "track": Packed::new(&offsets),
        })
    });
    let ghost = recording.ghost.as_ref().map(|(body, poses)| {
        json!({ "body": body, "start": poses[0], "track": Packed::new(&track(poses, &frames)) })
    });
    let variant = json!({
        "label": label,
        "ghost": ghost,
        "colour": colour,
        "times": frames.iter().map(|&frame| (recording.times[frame] * 1e9).round() / 1e9).collect::<Vec<_>>(),
        "bodies": bodies.collect::<Vec<_>>(),
        "softs": softs.collect::<Vec<_>>(),
        "tethers": tethers(scene),
    });
    with_list(variant, "joints", scene.joints.iter().map(|own| joint(own, scene)).collect())
}

/// An empty list is left out.
fn with_list(mut object: Value, key: &str, list: Vec<Value>) -> Value {
    if !list.is_empty() {
        object[key] = list.into();
    }
    object
}

/// A place that a body carries: from its centre of mass, in its axes.
fn on_body(body: usize, at: Vec3) -> Value {
    if at == [0.0; 3] { json!({ "body": body }) } else { json!({ "body": body, "at": at }) }
}

/// Its point as the parent and the child each carry it, and its axis in the parent's axes.
fn joint(joint: &Joint, scene: &Scene) -> Value {
    let own =
        |body: usize, vector| math::rotate(math::inverse(scene.bodies[body].orientation), vector);
    let end = |body| on_body(body, own(body, math::sub(joint.point, scene.bodies[body].position)));
    json!({
        "kind": joint.kind,
        "ends": [joint.parent.map_or_else(|| json!({ "point": joint.point }), end), end(joint.child)],
        "axis": joint.parent.map_or(joint.axis, |parent| own(parent, joint.axis)),
    })
}

fn moves(poses: &[[f64; 7]]) -> bool {
    poses.iter().any(|pose| *pose != poses[0])
}

/// Evenly spaced frames within the budget, up to the last before the world blew up, if it did.
fn kept_frames(recording: &Recording, budget: usize) -> Vec<usize> {
    let softs = || recording.scene.softs.iter().zip(&recording.particles);
    let sane = |values: &[f64]| values.iter().all(|x| x.abs() < 1e9);
    let is_sane = |&frame: &usize| {
        let particles = |(soft, all): (&crate::scene::Soft, &Vec<[f64; 3]>)| {
            sane(all[frame * soft.points.len()..][..soft.points.len()].as_flattened())
        };
        recording.poses.iter().all(|poses| sane(&poses[frame])) && softs().all(particles)
    };
    let last = (1..recording.times.len()).take_while(is_sane).count();
    let moving = recording.poses.iter().filter(|poses| moves(poses)).count();
    let moving = moving + usize::from(recording.ghost.is_some());
    let numbers = 7 * moving + 3 * softs().map(|(soft, _)| soft.points.len()).sum::<usize>();
    let steps = (budget / numbers.max(1)).saturating_sub(2).clamp(1, last.max(1));
    (0..=steps).map(|step| step * last / steps).collect()
}

/// Of q and −q, which are one rotation, takes that nearer to the last, so that they can be blended.
fn track(poses: &[[f64; 7]], frames: &[usize]) -> Vec<[f64; 7]> {
    let mut last = poses[0];
    let frame = |&frame: &usize| {
        let pose = poses[frame];
        let sign = (3..7).map(|i| pose[i] * last[i]).sum::<f64>().signum();
        last = std::array::from_fn(|i| if i < 3 { pose[i] - poses[0][i] } else { sign * pose[i] });
        last
    };
    frames.iter().map(frame).collect()
}

/// Both ends of each of the scene's own springs.
fn tethers(scene: &Scene) -> Vec<[Value; 2]> {
    let ends = scene.springs.iter().flat_map(|spring| {
        let far = match spring.to {
            SpringEnd::Body(body) => on_body(body, spring.points[1]),
            SpringEnd::Point(point) => json!({ "point": point }),
        };
        let near: Vec<Value> = match &spring.target {
            Target::Body(body) => vec![on_body(*body, spring.points[0])],
            Target::Particles { soft, particles } => particles
                .iter()
                .take(DRAWN_TETHERS)
                .map(|p| json!({ "soft": soft, "particle": p }))
                .collect(),
        };
        near.into_iter().map(move |near| [near, far.clone()])
    });
    ends.take(DRAWN_TETHERS).collect()
}
