//! The frames of a replay, from a second simulation of the rows that it shows.

use super::ghost::BoundGhost;
use super::rows::{MeasuredRun, evenly};
use crate::engine::{EngineError, Probe};
use crate::formula::Program;
use crate::input::Diagnostic;
use crate::notebook;
use crate::results::{Recording, Replay};
use crate::runner::simulate::{Batch, Bindings, Recorder};
use crate::scene::Scene;

const MOST_VARIANTS: usize = 8;
const MOST_FRAMES: usize = 240;
const FEWEST_FRAMES: usize = 24;
/// Frames, and then variants, are dropped to keep a replay to about this many numbers.
const NUMBERS: usize = 200_000;

pub(in crate::runner) fn record(
    run: MeasuredRun<'_>,
    replay: &notebook::Replay,
) -> Result<Replay, Diagnostic> {
    let MeasuredRun { plan, table, .. } = run;
    let matching = run.matching(replay.filter.as_deref());
    let Some(&first) = matching.first() else { return Ok(Replay::default()) };
    // The built-in engines look alike, so one stands for all. Any other shows for itself.
    let by = if replay.by.is_empty() { &table.axes } else { &replay.by };
    let (ours, others): (Vec<usize>, Vec<usize>) =
        matching.iter().partition(|&&row| plan.engine(row).engine.capabilities().built_in);
    let mut variants = table.groups_by(&ours, by);
    variants.extend(table.groups_by(&others, &[by, &["engine".into()][..]].concat()));
    let width = numbers(&plan.world(first)?.0.scene).max(1);
    let most =
        (NUMBERS / (FEWEST_FRAMES * width)).clamp(2, replay.most_cases.unwrap_or(MOST_VARIANTS));
    let rows: Vec<usize> = evenly(&variants, most).map(|rows| rows[0]).collect();

    let mut bindings = Bindings { raw_probes: Some(probes), ..Bindings::default() };
    let metric = replay.metric.as_ref().map(|metric| bindings.bind(metric, &plan.run.grid));
    let ghost =
        replay.ghost.as_ref().map(|own| BoundGhost::new(own, &mut bindings, &plan.run.grid));
    let frames = (NUMBERS / (rows.len() * width)).clamp(FEWEST_FRAMES, MOST_FRAMES);
    let recorder = Recorder {
        bindings,
        subject: format!("frames {frames} {}", metric.is_some()),
        is_bulky: true,
        record: &|batch| record_frames(batch, metric.as_ref(), ghost.as_ref(), frames),
    };
    let mut recordings = Vec::new();
    for (row, values) in run.simulate(rows, &recorder, "(replay)")? {
        recordings.push(unpack(row, plan.world(row)?.0.scene.into_drawn(), &values, replay));
    }
    Ok(Replay { omitted: variants.len() - recordings.len(), rows: recordings })
}

/// What a frame records, in order.
fn probes(scene: &Scene) -> Vec<Probe> {
    let poses =
        (0..scene.bodies.len()).flat_map(|body| [Probe::Position(body), Probe::Orientation(body)]);
    let particles = scene.softs.iter().enumerate().map(|(soft, body)| Probe::ParticlePositions {
        soft,
        first: 0,
        count: body.points.len(),
    });
    poses.chain(particles).collect()
}

fn numbers(scene: &Scene) -> usize {
    probes(scene).iter().map(Probe::components).sum()
}

/// Gives the frames one after another, each as its time, its metric, its probes and any ghost.
fn record_frames(
    batch: &mut Batch<'_>,
    metric: Option<&Program>,
    ghost: Option<&BoundGhost>,
    frames: usize,
) -> Result<Vec<Vec<f64>>, EngineError> {
    let worlds = batch.worlds;
    let (probes, mut metrics) = (probes(&worlds.scenes[0]), Vec::new());
    let stride = worlds.steps.div_ceil(frames).max(1);
    let length = (worlds.steps.div_ceil(stride) + 1) * (2 + numbers(&worlds.scenes[0]));
    let mut recorded: Vec<_> = worlds.scenes.iter().map(|_| Vec::with_capacity(length)).collect();
    batch.run(&[batch.bindings.watch(0..worlds.steps + 1)], stride, &mut |chunk, state| {
        metric.iter().for_each(|program| chunk.evaluate(program, &mut metrics));
        let components = probes
            .iter()
            .flat_map(|&probe| (state.first_component(probe)..).take(probe.components()));
        let components: Vec<usize> = components.collect();
        for (sample, &step) in chunk.steps.iter().enumerate() {
            for (world, numbers) in recorded.iter_mut().enumerate() {
                let metric = metrics.get(sample * chunk.worlds + world).copied();
                numbers.extend([step as f64 * worlds.scenes[world].dt, metric.unwrap_or(0.0)]);
                numbers.extend(components.iter().map(|&n| state.samples.get(n, sample, world)));
                numbers.extend(ghost.iter().flat_map(|own| own.pose(chunk, sample, worlds, world)));
            }
        }
    })?;
    Ok(recorded)
}

fn unpack(row: usize, scene: Scene, values: &[f64], replay: &notebook::Replay) -> Recording {
    let own = 2 + numbers(&scene);
    let frames = || values.chunks_exact(own + if replay.ghost.is_some() { 7 } else { 0 });
    let poses_at = |first: usize| -> Vec<[f64; 7]> {
        frames().map(|frame| std::array::from_fn(|n| frame[first + n])).collect()
    };
    let ghost = replay.ghost.as_ref().and_then(|ghost| {
        let body = scene.bodies.iter().position(|body| *body.name == ghost.body)?;
        Some((body, poses_at(own)))
            .filter(|(_, poses)| poses.as_flattened().iter().all(|x| x.is_finite()))
    });
    let mut next = 2 + 7 * scene.bodies.len();
    let particles = scene.softs.iter().map(|soft| {
        let own = next..next + 3 * soft.points.len();
        next = own.end;
        frames().map(|frame| frame[own.clone()].as_chunks::<3>().0).collect::<Vec<_>>().concat()
    });
    Recording {
        row,
        particles: particles.collect(),
        times: frames().map(|frame| frame[0]).collect(),
        poses: (0..scene.bodies.len()).map(|body| poses_at(2 + 7 * body)).collect(),
        metric: frames().filter(|_| replay.metric.is_some()).map(|frame| frame[1]).collect(),
        ghost,
        scene,
    }
}
