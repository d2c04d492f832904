//! `solver.residual`, and the notes of rows in which the solver knows that it is wrong.

use std::sync::Arc;

use stiction::engine::{
    Chunk, CpuEngine, Engine, EngineError, EngineInfo, Faults, Plan, Samples, Simulation,
    WorldStatus,
};
use stiction::results::Status;
use stiction::scene::Scene;

use crate::common::{FLIGHT, Folder, cells, column, run_exactly, run_on};

/// `cpu64` under another name, which owns up to these faults.
struct Owning(Faults);

struct Running(Box<dyn Simulation>, Vec<Faults>);

impl Engine for Owning {
    fn name(&self) -> &str {
        "owning"
    }

    fn info(&self) -> Result<EngineInfo, EngineError> {
        CpuEngine::f64().info()
    }

    fn start(&self, scenes: &[Scene], plan: &Plan) -> Result<Box<dyn Simulation>, EngineError> {
        Ok(Box::new(Running(CpuEngine::f64().start(scenes, plan)?, vec![self.0; scenes.len()])))
    }
}

impl Simulation for Running {
    fn advance(&mut self, chunk: &Chunk<'_>, samples: &mut Samples) -> Result<(), EngineError> {
        self.0.advance(chunk, samples)
    }

    fn status(&mut self) -> Result<Vec<WorldStatus>, EngineError> {
        self.0.status()
    }

    fn faults(&mut self) -> Result<Vec<Faults>, EngineError> {
        Ok(self.1.clone())
    }
}

/// The note of a row whose engine reports this gain of energy and this overlap.
#[track_caller]
fn note(scene: &str, run: &str, [gain, overlap]: [f64; 2]) -> String {
    let mut faults = Faults::default();
    (faults.energy_gained, faults.lasting_overlap) = (gain, overlap);
    let study = cells(&[("scene", scene), ("run r", &format!("{run}\n[measure]\nx = 'ball.x'"))]);
    let outcome = run_on(vec![Arc::new(Owning(faults))], &study, &[]);
    let table = outcome.table("r").unwrap();
    assert!(table.status(0) == Status::Ok && column(&outcome, "x")[0].is_finite());
    table.note(0).to_string()
}

#[test]
fn a_gain_above_a_hundredth_of_the_scenes_energy_is_noted() {
    // The ball has 4 J.
    assert_eq!(note(FLIGHT, "g = 0", [0.039, 0.0]), "");
    let noted = "the solver gained 41 mJ of energy, in a scene of 4 J";
    assert_eq!(note(FLIGHT, "g = 0", [0.041, 0.0]), noted);
}

#[test]
fn a_scenes_energy_counts_heights_loads_belts_springs_and_impulses() {
    let ball = "[body.ball]\nsphere = 0.1\nmass = 2\n";
    let floor = "[body.floor]\nplane = [0, 0, 1]\npos = [0, 0, -0.9]\n";
    for (more, g, energy) in [
        (floor.into(), 10, "20 J"),
        (format!("{floor}surface_velocity = ['3 * t', 0, 0]"), 0, "9 J"),
        ("[[load]]\nbody = 'ball'\nforce = ['70 * t', 0, 0]".into(), 0, "7 J"),
        (
            "[[spring]]\nbodies = ['ball']\nto = [3, 0, 0]\nstiffness = 4\nlength = 1".into(),
            0,
            "8 J",
        ),
        ("[[event]]\ntime = 0.5\nbody = 'ball'\nimpulse = [0, 10, 0]".into(), 0, "25 J"),
    ] {
        let note = note(&format!("{ball}{more}"), &format!("g = {g}"), [1.0, 0.0]);
        assert!(note.ends_with(&format!("in a scene of {energy}")), "{more}: {note}");
    }
}

#[test]
fn a_lasting_overlap_is_noted_unless_the_study_asks_for_it() {
    assert_eq!(note(FLIGHT, "", [0.0, 0.009]), "");
    let noted = "the solver left a lasting overlap of 25% of a body's half-thickness";
    assert_eq!(note(FLIGHT, "", [0.0, 0.25]), noted);
    assert_eq!(note(FLIGHT, "push_out_rate = 0", [0.0, 0.25]), "");
    assert_eq!(note(FLIGHT, "compliance = 1e-6", [1.0, 0.25]), "");
}

/// A cube between a floor and a lid that are too close for it.
const SQUEEZED: &str = "[body.floor]\nplane = [0, 0, 1]\n\
    [body.lid]\nplane = [0, 0, -1]\npos = [0, 0, 0.18]\n\
    [body.cube]\nbox = [0.1, 0.1, 0.1]\npos = [0, 0, 0.09]\n";
const ROPE: &str = "[soft.rope]\npoints = [[1, 0, 0.1], [2, 0, 0.1]]\npin = [0, 1]\n";

#[test]
fn our_solvers_fault_reaches_the_table_the_terminal_and_the_page_also_from_the_cache() {
    for scene in [SQUEEZED.into(), format!("{SQUEEZED}{ROPE}")] {
        let run = "[measure]\ndepth = 'cube.penetration'";
        let folder = Folder::with_study(&cells(&[("scene", &scene), ("run r", run)]));
        for _ in 0..2 {
            let ran = folder.study("run --engine cpu64").exits(0);
            ran.says("suspect results in 1 row of r on cpu64").says("left a lasting overlap");
            assert!(folder.table("s", "r").texts("note")[0].contains("lasting overlap"));
            assert!(folder.read("reports/s/index.html").contains(">suspect</span>"));
            assert_eq!(folder.summary()["studies"][0]["runs"][0]["engines"][0]["suspect"], 1);
        }
    }
}

const RESIDUAL: &str = "[measure]\nleft = { value = 'solver.residual', reduce = 'max' }";

#[test]
fn the_residual_shows_a_solve_that_is_cut_short_also_beside_a_soft_body() {
    let stack = "[body.floor]\nplane = [0, 0, 1]\n\
        [body.b]\nrepeat = 6\nbox = [0.1, 0.1, 0.1]\npos = [0, 0, '0.1 + 0.2 * i']\n";
    let cases = "duration = 0.05\ncases = [{}, { iterations = 1, solver.direct = false }]";
    for scene in [stack.into(), format!("{stack}{ROPE}")] {
        let study = cells(&[("scene", &scene), ("run r", &format!("{cases}\n{RESIDUAL}"))]);
        let outcome = run_exactly(&study, &[]);
        let left = column(&outcome, "left");
        assert!(left[0] < 1e-6 && left[1] > 1e-3, "{left:?}");
        assert_eq!(outcome.table("r").unwrap().column("left").unwrap().unit(), "m/s");
    }
    let alone = run_exactly(&cells(&[("scene", ROPE), ("run r", RESIDUAL)]), &[]);
    assert_eq!(column(&alone, "left"), [0.0]);
}

#[test]
fn on_another_engine_the_residual_is_empty_and_the_row_is_ok() {
    let run = format!("{RESIDUAL}\nlast = 'solver.residual'\nx = 'ball.x'");
    let study = cells(&[("scene", FLIGHT), ("run r", &run)]);
    let outcome = run_on(vec![Arc::new(Owning(Faults::default()))], &study, &[]);
    let table = outcome.table("r").unwrap();
    assert!(column(&outcome, "left")[0].is_nan() && column(&outcome, "last")[0].is_nan());
    assert!(table.status(0) == Status::Ok && column(&outcome, "x")[0] > 1.9);
    assert_eq!(&*table.note(0), "only the built-in engines report `solver.residual`");
}

#[test]
fn a_slip_of_the_residuals_name_is_corrected() {
    for (slip, hint) in
        [("solver.residul", "`solver.residual`?"), ("ball.residual", "unknown signal")]
    {
        let study = cells(&[("scene", FLIGHT), ("run r", &format!("[measure]\nr = '{slip}'"))]);
        Folder::with_study(&study).study("run").exits(2).says(hint);
    }
}
