//! Models from MJCF and URDF files, and their diagnosis.

mod bad_files;
mod contacts;
mod diagnosis;
mod foreign;
mod in_studies;
mod mjcf;
mod native;
mod oracle;
mod urdf;

use crate::common::{Csv, Folder, cells};

const G: f64 = 9.81;

/// An MJCF file of these bodies, and then these sections.
fn mjcf(bodies: &str, rest: &str) -> String {
    format!("<mujoco>\n<worldbody>\n{bodies}\n</worldbody>\n{rest}\n</mujoco>\n")
}

/// A study whose model `m` is the file `m.xml`. `keys` follow in the model's table.
fn study(keys: &str, run: &str) -> String {
    cells(&[("scene", &format!("[model.m]\nfile = 'm.xml'\n{keys}")), ("run r", run)])
}

/// A run that measures these formulas at its end, as `v0`, `v1` and so on.
fn measuring(top: &str, formulas: &[&str]) -> String {
    let measures = formulas.iter().enumerate().map(|(n, own)| format!("v{n} = {own:?}\n"));
    format!("{top}\n[measure]\n{}", String::from_iter(measures))
}

fn folder_with(model: &str, keys: &str, run: &str) -> Folder {
    let folder = Folder::with_study(&study(keys, run));
    folder.write("studies/m.xml", model);
    folder
}

/// The table of a folder's run.
#[track_caller]
fn table_on(engines: &str, folder: &Folder) -> Csv {
    folder.study(&format!("run --engine {engines}")).exits(0);
    folder.table("s", "r")
}

/// The formulas' values after some time, on one engine.
#[track_caller]
fn values_on<const N: usize>(
    engine: &str,
    [model, keys]: [&str; 2],
    duration: f64,
    formulas: [&str; N],
) -> [f64; N] {
    let run = measuring(&format!("duration = {duration}"), &formulas);
    let table = table_on(engine, &folder_with(model, keys, &run));
    assert_eq!(table.texts("status"), ["ok"], "{:?}", table.texts("note"));
    std::array::from_fn(|n| table.numbers(&format!("v{n}"))[0])
}

#[track_caller]
fn values<const N: usize>(model: &str, keys: &str, duration: f64, formulas: [&str; N]) -> [f64; N] {
    values_on("cpu64", [model, keys], duration, formulas)
}

#[track_caller]
fn assert_all_near<const N: usize>(found: [f64; N], expected: [f64; N], tolerance: f64) {
    let is_near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_near, "{found:?} is not {expected:?} ± {tolerance}");
}
