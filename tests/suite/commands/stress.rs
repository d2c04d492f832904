//! `study stress`, and our engines under it. `src/stress` tests that each invariant can fail.

use stiction::engine::{Engine, GpuEngine};

use crate::common::Folder;

/// How many of the resolved scenes broke an invariant, and the rest of that line, which names them.
fn broken(options: &str) -> (u32, String) {
    let ran = Folder::new().study(&format!("stress {options}"));
    let line = ran.text.split_once("resolved by their step: ").expect(&ran.text).1;
    let (count, rest) = line.lines().next().unwrap().split_once(' ').unwrap();
    (count.parse().unwrap(), rest.into())
}

/// The aim is none. docs/stress.md has the share that still fails.
#[test]
fn under_one_random_scene_in_a_hundred_fails_on_the_cpu_and_none_by_energy_overlap_or_escape() {
    for (options, most) in
        [("--engine cpu --count 256", 2), ("--engine cpu64 --count 128 --seed 1", 1)]
    {
        let (count, kinds) = broken(options);
        assert!(count <= most, "{options}: {count} {kinds}");
        for kind in ["finish", "energy", "overlap", "escape"] {
            assert!(!kinds.contains(kind), "{options}: {count} {kinds}");
        }
    }
}

/// These two families have hinges, a slide, a weld, parts and a hull.
#[test]
fn random_mechanisms_hold_together_on_the_cpu() {
    let (count, kinds) = broken("--mechanisms --engine cpu --count 32 --seed 3");
    assert!(count <= 1, "{count} {kinds}");
    for kind in ["finish", "energy", "gap", "escape"] {
        assert!(!kinds.contains(kind), "{count} {kinds}");
    }
}

/// Each driver rounds in its own way, so which scenes fail is a matter of chance.
#[test]
fn few_random_scenes_fail_on_the_gpu() {
    if let Err(why) = GpuEngine::new().info() {
        return crate::skip::skipped_outside_ci(format!("on gpu: {why}"));
    }
    let (count, kinds) = broken("--engine gpu --count 32 --seed 2");
    assert!(count <= 2, "{count} {kinds}");
}

#[test]
fn one_scene_is_written_as_a_study_with_a_replay_but_never_over_a_foreign_file() {
    let (folder, path) = (Folder::new(), "out/seed-3-scene-5-cpu64.md");
    let command = "stress --engine cpu64 --seed 3 --scene 5 --out out";
    folder
        .study(command)
        .says("scene 5 on cpu64")
        .says(&format!("study run {path} --engine cpu64"));
    let study = folder.read(path);
    folder.study(command);
    assert!(study == folder.read(path) && study.contains("```toml replay"));
    folder.study(&format!("run {path} --dry-run")).exits(0);
    folder.write(path, "# Mine");
    folder.study(command).exits(2).says("was not written by `study`");
}

#[test]
fn bad_arguments_are_refused() {
    let folder = Folder::new();
    folder.study("stress --count 0").exits(2);
    folder.study("stress --count 1000001").exits(2).says("1000000");
    folder.study("stress --scene 1 --count 2").exits(2);
    folder.study("stress --engine cpu46").exits(2).says("did you mean `cpu64`?");
    folder.study("stress --help").exits(0).says("Examples:");
    folder.study("completions bash").exits(0).says("stress");
}
