//! `study stress`, and our engines under it. `src/stress` tests that each invariant can fail.

use stiction::engine::{Engine, GpuEngine};

use crate::common::Folder;

#[test]
fn no_random_scene_breaks_an_invariant_on_the_cpu() {
    Folder::new().study("stress --engine cpu --count 256").exits(0).says("cpu: 256 scenes");
    Folder::new().study("stress --engine cpu64 --count 128 --seed 1").exits(0);
}

#[test]
fn no_random_scene_breaks_an_invariant_on_the_gpu() {
    match GpuEngine::new().info() {
        Ok(_) => drop(Folder::new().study("stress --engine gpu --count 32 --seed 2").exits(0)),
        Err(why) => crate::skip::skipped_outside_ci(format!("on gpu: {why}")),
    }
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
