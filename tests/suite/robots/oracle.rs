//! Compares a model in a study with the same file in a script that shares no code with us.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::table_on;
use crate::common::{Csv, Folder, cells, repository};
use crate::engines::peers::python;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Trial {
    pub file: PathBuf,
    pub dt: f64,
    pub steps: usize,
    pub keyframe: Option<&'static str>,
    /// By default, a small one for each actuator.
    pub control: Option<BTreeMap<&'static str, f64>>,
    /// MuJoCo's flags to disable.
    pub flags: &'static [&'static str],
}

#[derive(Deserialize)]
struct Expected {
    start: BTreeMap<String, f64>,
    end: BTreeMap<String, f64>,
    control: BTreeMap<String, f64>,
}

/// The script's numbers, and a row for each engine.
pub struct Comparison {
    expected: Expected,
    pub table: Csv,
}

impl Trial {
    #[track_caller]
    pub fn on(&self, engines: &str) -> Comparison {
        let (folder, script) = (Folder::new(), repository("tests/suite/robots/own_script.py"));
        let arguments = [script.to_str().unwrap(), &serde_json::to_string(self).unwrap()];
        python(&folder, &arguments).unwrap().exits(0);
        let expected: Expected = serde_json::from_str(&folder.read("expected.json")).unwrap();

        let mut scene = format!("[model.m]\nfile = {:?}\n", self.file);
        scene.extend(self.keyframe.map(|name| format!("keyframe = {name:?}\n")));
        scene.extend(
            expected.control.iter().map(|(name, value)| format!("control.{name:?} = {value:?}\n")),
        );
        scene.extend(self.flags.iter().map(|flag| format!("set.option.flag.{flag} = 'disable'\n")));
        let mut run = format!("dt = {:?}\nduration = '{} * dt'\n[measure]\n", self.dt, self.steps);
        run.extend(
            expected.start.keys().enumerate().map(|(n, signal)| {
                format!("start{n} = {{ value = '{signal} + 0 * t', at = 0 }}\n")
            }),
        );
        run.extend(
            expected.end.keys().enumerate().map(|(n, signal)| format!("end{n} = '{signal}'\n")),
        );
        folder.write("studies/s.md", cells(&[("scene", &scene), ("run r", &run)]));
        Comparison { expected, table: table_on(engines, &folder) }
    }
}

impl Comparison {
    #[track_caller]
    fn found(&self, engine: &str, column: &str) -> f64 {
        let row = self.table.texts("engine").iter().position(|own| *own == engine).unwrap();
        assert_eq!(self.table.texts("status")[row], "ok", "{}", self.table.texts("note")[row]);
        self.table.numbers(column)[row]
    }

    /// The worst error at the start: of a mass or a moment as a share, and of a pose as it is.
    #[track_caller]
    pub fn loading_error(&self, engine: &str) -> f64 {
        let start = &self.expected.start;
        let found = BTreeMap::from_iter(
            start
                .keys()
                .enumerate()
                .map(|(n, signal)| (signal, self.found(engine, &format!("start{n}")))),
        );
        let error = |(signal, expected): (&String, &f64)| {
            let (body, field) = signal.rsplit_once('.').unwrap();
            let of_body = |field: &str| format!("{body}.{field}");
            match field {
                "mass" => found[signal] / expected - 1.0,
                "ixx" | "iyy" | "izz" => {
                    let size =
                        ["ixx", "iyy", "izz"].map(|own| start[&of_body(own)]).iter().sum::<f64>();
                    (found[signal] - expected) / size.max(f64::MIN_POSITIVE)
                }
                "qw" | "qx" | "qy" | "qz" => {
                    let parts = ["qw", "qx", "qy", "qz"].map(of_body);
                    let sign =
                        parts.iter().map(|own| start[own] * found[own]).sum::<f64>().signum();
                    sign * found[signal] - expected
                }
                _ => found[signal] - expected,
            }
        };
        worst(start.iter().map(error))
    }

    /// The worst error of a centre of mass at the end, m.
    #[track_caller]
    pub fn motion_error(&self, engine: &str) -> f64 {
        let ends = self.expected.end.values().enumerate();
        worst(ends.map(|(n, expected)| self.found(engine, &format!("end{n}")) - expected))
    }

    /// How far the script's bodies went.
    pub fn travel(&self) -> f64 {
        worst(self.expected.end.iter().map(|(signal, end)| end - self.expected.start[signal]))
    }
}

/// NaN if any is, or if there are none.
fn worst(errors: impl Iterator<Item = f64>) -> f64 {
    errors.map(f64::abs).max_by(f64::total_cmp).unwrap_or(f64::NAN)
}
