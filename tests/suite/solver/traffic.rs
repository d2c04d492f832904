//! What passes between the host and the GPU, in counts.

use std::collections::BTreeMap;

use stiction::engine::{Channel, Chunk, Engine, GpuEngine, Plan, Probe, Samples};
use stiction::scene::{Load, Scene, Target};

use super::piles::stack;
use super::rig::*;

type Counters = BTreeMap<&'static str, u64>;

#[test]
fn the_gpu_takes_many_steps_for_each_dispatch_and_wait_and_reads_back_only_what_is_asked() {
    let Some(gpu) = gpu() else { return };
    let mut random = Random(62);
    let scenes: Vec<_> = (0..16).map(|_| stack(&mut random)).collect();
    let (probes, mut samples) = ([Probe::Position(8)], Samples::default());
    let mut simulation = gpu.start(&scenes, &Plan::default()).unwrap();
    simulation.advance(&Chunk::new(1200, &probes, &[1200]), &mut samples).unwrap();
    assert!((samples.get(2, 0, 0) - 0.75).abs() < 1e-5);
    let counters = simulation.counters();
    assert!(counters["dispatches"] <= 1200 / 5, "{counters:?}");
    // On a card, the first submissions are short, until some have been timed against its watchdog.
    let submissions = if gpu.info().unwrap().software_device { 4 } else { 4 + 1200 / 5 / 16 };
    assert!(counters["submissions"] <= submissions && counters["waits"] <= 4, "{counters:?}");
    assert!(counters["bytes_read_back"] <= 2 * 16 * (16 + 24), "{counters:?}");
}

#[test]
fn a_thousand_stacks_fit_in_twenty_megabytes_of_the_gpu() {
    let Some(gpu) = gpu() else { return };
    let mut random = Random(62);
    let scenes: Vec<_> = (0..1024).map(|_| stack(&mut random)).collect();
    let mut simulation = gpu.start(&scenes, &Plan::default()).unwrap();
    simulation.advance(&Chunk::new(20, &[], &[]), &mut Samples::default()).unwrap();
    assert!(simulation.solver_bytes().unwrap() < 20_000_000);
    let is_card = !gpu.info().unwrap().software_device;
    assert_eq!(simulation.counters()["team_dispatches"] > 0, is_card);
}

/// Every body's position after every step, as one column for each axis, with a force on body 1
/// that swings. The counts are those of the last chunk.
fn film(
    gpu: &GpuEngine,
    scenes: &[Scene],
    steps: usize,
    chunk_steps: usize,
) -> (Vec<Vec<f64>>, Counters) {
    let mut scenes = scenes.to_vec();
    scenes.iter_mut().for_each(|scene| scene.loads.push(Load::new(Target::Body(1), [0.0; 3])));
    let mut plan = Plan::default();
    plan.channels.push(Channel::Force(0));
    plan.probes.extend((0..scenes[0].bodies.len()).map(Probe::Position));
    let knot = 3 * scenes.len();
    let drives: Vec<f64> = (0..(steps + 1) * knot).map(|at| (at as f64).sin()).collect();
    let every_step: Vec<usize> = (1..=chunk_steps).collect();

    let mut simulation = gpu.start(&scenes, &plan).unwrap();
    let (mut samples, mut columns) = (Samples::default(), vec![Vec::new(); 3 * plan.probes.len()]);
    let mut before = Counters::new();
    for first in (0..steps).step_by(chunk_steps) {
        before = simulation.counters();
        let mut chunk = Chunk::new(chunk_steps, &plan.probes, &every_step);
        chunk.drives = &drives[first * knot..(first + chunk_steps + 1) * knot];
        simulation.advance(&chunk, &mut samples).unwrap();
        for (component, column) in columns.iter_mut().enumerate() {
            column.extend(samples.column(component));
        }
    }
    let since = |(name, total)| (name, total - before[name]);
    (columns, simulation.counters().into_iter().map(since).collect())
}

/// Each piece ends with a look at each world's progress.
fn bytes_of_one_reading(scenes: &[Scene], steps: usize, pieces: usize) -> u64 {
    (scenes.len() * (steps * scenes[0].bodies.len() * 24 + pieces * 16)) as u64
}

#[test]
fn samples_come_back_while_the_gpu_works_on_the_next_ones() {
    let Some(gpu) = gpu() else { return };
    let mut random = Random(63);
    let scenes: Vec<_> = (0..64).map(|_| resting_box(&mut random, 0.5, ground())).collect();
    // The first chunk teaches the host the pace.
    let (columns, counters) = film(&gpu, &scenes, 800, 400);
    assert!(columns == film(&gpu, &scenes, 800, 50).0);
    assert_eq!((counters["waits"], counters["stalls"]), (8, 1), "{counters:?}");
    assert_eq!(counters["bytes_read_back"], bytes_of_one_reading(&scenes, 400, 4));
}

/// In all but one world a block of boxes lands at a time of its own. Its steps then take many times
/// the work, and more contacts than a world has room for at first.
#[test]
fn worlds_that_fall_behind_or_need_room_catch_up_with_the_same_results() {
    let Some(gpu) = gpu() else { return };
    let landing = |world: u32| {
        let height = if world == 0 { 50.0 } else { 0.1 * f64::from(world) };
        let cube = |index: u32| {
            let [x, y, z] = [index % 3, index / 3 % 3, index / 9].map(f64::from);
            let place = [0.11 * x + 0.05 * z, 0.11 * y + 0.05 * z, height + 0.3 * z];
            block([0.05; 3], place)
        };
        scene(0.5, [ground()].into_iter().chain((0..18).map(cube)))
    };
    let scenes: Vec<_> = (0..16).map(landing).collect();
    let (columns, counters) = film(&gpu, &scenes, 160, 160);
    assert!(columns == film(&gpu, &scenes, 160, 20).0);
    assert!(
        counters["bytes_read_back"] > bytes_of_one_reading(&scenes, 160, 4),
        "none fell behind"
    );
    assert!(counters["waits"] <= 16 && counters["stalls"] <= 3, "{counters:?}");
}
