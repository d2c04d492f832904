//! Time series out.

use std::fs::File;

use stiction::polars::prelude::*;

use super::{lab, run};
use crate::common::{FLIGHT, Folder, assert_near, cells, column, run_exactly};

fn numbers(frame: &DataFrame, name: &str) -> Vec<f64> {
    frame.column(name).unwrap().f64().unwrap().iter().map(|cell| cell.unwrap_or(f64::NAN)).collect()
}

#[test]
fn a_trace_has_the_axes_the_time_and_the_values_at_the_same_instants_for_any_step() {
    let run_cell = "trace = ['ball.x', 'lab.x', 'ball.vz / g']\ntrace_every = 0.25\n[sweep]\ndt = [0.1, 0.001]";
    let study = cells(&[("data lab", "file = 'lab.csv'"), ("scene", FLIGHT), ("run r", run_cell)]);
    let folder = lab(&study, "t,x (cm)\n0,0\n0.5,100\n");
    folder.study("run --engine cpu,cpu64").exits(0);
    let frame = ParquetReader::new(File::open(folder.path("reports/s/r.trace.parquet")).unwrap())
        .finish()
        .unwrap();
    assert_eq!(frame.get_column_names(), ["engine", "dt", "t", "ball.x", "lab.x", "ball.vz / g"]);
    assert_eq!(frame.height(), 2 * 2 * 5);
    assert_eq!(frame.column("engine").unwrap().str().unwrap().get(10), Some("cpu64"));
    for (instant, time) in numbers(&frame, "t").into_iter().enumerate() {
        assert_eq!(time, 0.25 * (instant % 5) as f64);
        assert_near(numbers(&frame, "ball.x")[instant], 2.0 * time, 1e-6);
        assert_near(numbers(&frame, "ball.vz / g")[instant], -time, 1e-6);
        let recorded = numbers(&frame, "lab.x")[instant];
        assert!(if time <= 0.5 { recorded == 2.0 * time } else { recorded.is_nan() });
    }
    assert!(folder.read("reports/s/index.html").contains("href=\"r.trace.parquet\""));
}

#[test]
fn without_a_period_a_trace_has_every_step_and_reads_back_as_data() {
    let first = cells(&[("scene", FLIGHT), ("run r", "trace = 'ball.z'")]);
    assert_eq!(run_exactly(&first, &[]).trace("r").unwrap().height(), 241);
    let folder = Folder::with_study(&first);
    folder.study("run --engine cpu64").exits(0);
    let data = ("data before", "file = '../reports/s/r.trace.parquet'\ntime = 't'");
    let run_cell = "[fit]\nparams = { g = [1, 20] }\nresidual = 'ball.z - before.ball_z'";
    folder.write("studies/s.md", cells(&[data, ("scene", FLIGHT), ("run r", run_cell)]));
    assert_near(column(&run(&folder, &[]), "g")[0], 9.81, 1e-6);
}

#[test]
fn a_trace_that_is_too_large_is_refused_before_anything_runs() {
    let folder = Folder::with_study(&cells(&[
        ("scene", FLIGHT),
        ("run r", "trace = ['ball.x']\ntrace_every = 1e-9"),
    ]));
    folder
        .study("run --engine cpu64")
        .exits(2)
        .says("limit of 100,000,000 numbers")
        .says("`trace_every`");
    folder.write("studies/s.md", cells(&[("scene", FLIGHT), ("run r", "trace_every = 1")]));
    folder.study("run --engine cpu64").exits(2).says("it goes with `trace`");
}

#[test]
fn a_plot_over_time_of_a_plain_measure_says_what_to_write() {
    let run_cell = ("run r", "[measure]\nheight = 'ball.z'\ntwice = '2 * height'");
    let warnings = |plot| {
        let folder = Folder::with_study(&cells(&[("scene", FLIGHT), run_cell, ("plot", plot)]));
        folder.study("run --engine cpu64").exits(0)
    };
    warnings("x = 't'\ny = 'twice'").says("`twice` is a measure").says("`y = \"ball.z\"`");
    assert!(
        !warnings("x = 't'\ny = 'ball.z / height'\nexpect = 'height'")
            .text
            .contains("is a measure")
    );
}
