//! `study bench`: what it reports, never how fast.

use serde_json::Value;
use stiction::engine::CpuEngine;

use crate::common::{Folder, assert_near, repository};

fn groups(folder: &Folder) -> Vec<Value> {
    let bench: Value = serde_json::from_str(&folder.read("reports/bench.json")).unwrap();
    bench["groups"].as_array().unwrap().clone()
}

fn number(measurement: &Value, key: &str) -> f64 {
    measurement[key].as_f64().unwrap_or_else(|| panic!("no {key} in {measurement}"))
}

#[test]
fn each_time_is_a_median_with_its_ratio_accuracy_and_memory() {
    let folder = Folder::new();
    folder.study("bench --scene slope,ball --worlds 1,20 --engine cpu,cpu64 --rounds 3").exits(0);
    let groups = groups(&folder);
    assert_eq!(groups.len(), 4);
    for group in &groups {
        let measurements = group["measurements"].as_array().unwrap();
        for measurement in measurements {
            let mut rounds: Vec<f64> =
                serde_json::from_value(measurement["rounds"].clone()).unwrap();
            rounds.sort_by(f64::total_cmp);
            assert_eq!((rounds.len(), rounds[1]), (3, number(measurement, "world_step")));
            let ratio = rounds[1] / number(&measurements[0], "world_step");
            assert_near(number(measurement, "ratio"), ratio, 1e-12);
            assert_eq!(measurement["worlds_timed"], group["worlds"]);
            assert!(
                number(measurement, "error") < 1e-4 && number(measurement, "solver_bytes") > 0.0
            );
        }
    }
    let on_one_core = |m: &&Value| m["engine"] == "cpu" && m["cores"] == 1;
    let sets = groups[1]["measurements"].as_array().unwrap().iter().filter(on_one_core).count();
    assert_eq!(sets, CpuEngine::f32().on_each_instruction_set().len());
    assert!(folder.read("reports/bench.html").contains("ball, 20 worlds"));
}

#[test]
fn a_measurement_over_the_budget_is_left_out_and_says_so() {
    let folder = Folder::new();
    let ran =
        folder.study("bench --scene jelly --worlds 1,64 --engine cpu64 --rounds 1 --budget 0");
    ran.exits(0).says("over --budget");
    let groups = groups(&folder);
    assert!(number(&groups[0]["measurements"][0], "error") < 0.02);
    assert!(groups[1]["measurements"][0]["world_step"].is_null());
}

#[test]
fn a_gpu_reports_its_counters_and_a_software_one_is_never_ranked() {
    let folder = Folder::new();
    let listed = folder.study("engines gpu").text;
    if !listed.contains(" ready ") {
        return crate::skip::skipped_outside_ci(listed);
    }
    folder.study("bench --scene ball --worlds 8 --engine gpu,cpu64 --rounds 1").exits(0);
    let measurements = groups(&folder)[0]["measurements"].as_array().unwrap().clone();
    let gpu = measurements.iter().find(|measurement| measurement["engine"] == "gpu").unwrap();
    assert!(number(&gpu["counters"], "dispatches") > 0.0);
    assert!(number(&gpu["counters"], "waits") <= number(gpu, "timed_steps") / 8.0);
    assert_eq!(gpu["ratio"].is_null(), listed.contains("software"));
}

#[test]
fn a_scene_is_a_study_whose_worst_error_the_benchmark_reports() {
    let folder = Folder::new();
    folder.study("bench --scene heap,slope --worlds 1 --engine cpu64 --rounds 1").exits(0);
    for group in groups(&folder) {
        let scene = group["scene"].as_str().unwrap();
        let study = std::fs::read(repository(&format!("src/bench/studies/{scene}.md"))).unwrap();
        folder.write(&format!("{scene}.md"), study);
        let ran = folder.study(&format!("run {scene}.md --engine cpu64")).exits(0);
        assert!(!ran.text.contains("warning"), "{}", ran.text);
        let worst = folder.table(scene, scene).numbers("error").into_iter().reduce(f64::max);
        assert_eq!(Some(number(&group["measurements"][0], "error")), worst);
        assert_eq!(group["error_unit"], "m");
    }
}

#[test]
fn a_cloth_is_one_world_whatever_the_counts() {
    let folder = Folder::new();
    folder.study("bench --scene cloth-50 --worlds 4,8 --engine cpu64 --rounds 1").exits(0);
    let [group] = &groups(&folder)[..] else { panic!("not one group") };
    assert!(group["worlds"] == 1 && number(&group["measurements"][0], "error") < 0.01);
}

#[test]
fn a_large_scene_ends_at_the_budget_and_a_wall_within_it_stands() {
    let folder = Folder::new();
    let ran = folder.study("bench --scene wall,bin --engine cpu64 --rounds 1 --budget 0");
    ran.exits(0).says("over --budget after");
    assert!(groups(&folder).iter().all(|own| own["measurements"][0]["world_step"].is_null()));
    folder.study("bench --scene wall --engine cpu64 --rounds 1 --budget 1000").exits(0);
    assert!(number(&groups(&folder)[0]["measurements"][0], "error") < 1e-4);
}

#[test]
fn a_round_of_heaps_takes_a_part_of_a_large_batch_and_says_so() {
    let folder = Folder::new();
    let ran = folder.study("bench --scene heap --worlds 1024 --engine cpu64 --rounds 1");
    ran.exits(0).says("timed on 64 worlds");
    assert_eq!(groups(&folder)[0]["measurements"][0]["worlds_timed"], 64);
}
