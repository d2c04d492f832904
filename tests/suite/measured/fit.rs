//! A fit finds what the data were made from, and says truly how well it knows that.

use super::{BLOCK, G, MU, Noise, lab, launch_speed, run, slide, slide_study, slides};
use crate::common::{FLIGHT, Folder, assert_near, cells, column, run_exactly};

const SHARED: &str = "[fit]\nparams = { mu = [0.05, 1] }\nresidual = 'block.dx - lab.x'";
pub const WITH_SPEEDS: &str =
    "[fit]\nparams = { mu = [0.05, 1] }\neach = { v0 = [0.5, 3] }\nresidual = 'block.dx - lab.x'";

pub fn noisy(trials: usize, seed: u64) -> String {
    let mut noise = Noise::new(seed, 1e-3);
    slides(trials, |_| noise.draw())
}

#[test]
fn a_known_coefficient_and_the_speeds_come_back_from_noisy_slides() {
    let folder = lab(&slide_study(WITH_SPEEDS), &noisy(4, 1));
    folder.study("run --engine cpu,cpu64").exits(0).says("fit of r on cpu: mu = 0.3");
    let table = folder.table("s", "r");
    for row in 0..8 {
        let (mu_sd, v0_sd) = (table.numbers("mu_sd")[row], table.numbers("v0_sd")[row]);
        assert!(mu_sd < 0.01 * MU && v0_sd < 0.01);
        assert_near(table.numbers("mu")[row], MU, 3.0 * mu_sd);
        assert_near(table.numbers("v0")[row], launch_speed(row % 4), 3.0 * v0_sd);
    }
}

#[test]
fn a_linear_fit_has_the_value_and_the_error_of_the_closed_form() {
    let (mut noise, times) =
        (Noise::new(2, 0.01), Vec::from_iter((0..=40).map(|n| f64::from(n) / 40.0)));
    let falls: Vec<f64> = times.iter().map(|t| -G * t * t / 2.0 + noise.draw()).collect();
    let data = "t,z\n".to_string()
        + &String::from_iter(times.iter().zip(&falls).map(|(t, z)| format!("{t},{z}\n")));
    let fit = "[fit]\nparams = { g = [1, 20] }\nresidual = 'ball.z - lab.z'";
    let outcome = run(
        &lab(&cells(&[("data lab", "file = 'lab.csv'"), ("scene", FLIGHT), ("run r", fit)]), &data),
        &[],
    );
    let slopes = || times.iter().map(|t| -t * t / 2.0);
    let weight: f64 = slopes().map(|slope| slope * slope).sum();
    let best = slopes().zip(&falls).map(|(slope, z)| slope * z).sum::<f64>() / weight;
    let squares: f64 = slopes().zip(&falls).map(|(slope, z)| (best * slope - z).powi(2)).sum();
    assert_near(column(&outcome, "g")[0], best, 1e-7);
    assert_near(column(&outcome, "g_sd")[0], (squares / 40.0 / weight).sqrt(), 1e-9);
}

/// Fits `seeds` sets of `trials` slides each, and gives every row of the table.
fn many_fits(seeds: usize, trials: usize, data: &str, fit: &str) -> stiction::results::Outcome {
    let cases = String::from_iter((0..trials).map(|nth| format!("{{ nth = {nth} }}, ")));
    let run_cell = format!(
        "cases = [{cases}]\n[sweep]\nset = {{ from = 0, to = {}, count = {seeds} }}\n{fit}",
        seeds - 1
    );
    let params = format!(
        "m = 1\nv0 = 'lab.v'\nduration = 0.6\ndt = '1/160'\ntrial = 'set * {trials} + nth'"
    );
    let file = ("data lab", "file = 'lab.csv'\ntime = 'time'\ntrial = 'run'");
    run(
        &lab(&cells(&[("params", &params), file, ("scene", BLOCK), ("run r", &run_cell)]), data),
        &[],
    )
}

/// Asserts that the truth lies within one and within two errors as often as `expected`, to three
/// deviations of the binomial distribution.
#[track_caller]
fn covers(misses: impl Iterator<Item = f64>, expected: [f64; 2]) {
    let misses: Vec<f64> = misses.collect();
    for (errors, chance) in [1.0, 2.0].into_iter().zip(expected) {
        let count = misses.len() as f64;
        let share = misses.iter().filter(|miss| miss.abs() <= errors).count() as f64 / count;
        println!("within {errors}: {share}");
        assert_near(share, chance, 3.0 * (chance * (1.0 - chance) / count).sqrt());
    }
}

/// The first `seeds` rows are those of the first case.
fn misses(
    outcome: &stiction::results::Outcome,
    name: &str,
    seeds: usize,
    truth: impl Fn(usize) -> f64,
) -> impl Iterator<Item = f64> {
    let pairs = column(outcome, name).into_iter().zip(column(outcome, &format!("{name}_sd")));
    pairs.take(seeds).enumerate().map(move |(set, (value, sd))| (value - truth(set)) / sd)
}

const NORMAL: [f64; 2] = [0.683, 0.954];
/// Student's t with 11 degrees of freedom, for an error that comes from twelve cases.
const OF_TWELVE: [f64; 2] = [0.661, 0.929];

#[test]
fn over_many_seeds_the_standard_errors_cover_the_truth_as_often_as_they_should() {
    let outcome = many_fits(200, 2, &noisy(400, 3), WITH_SPEEDS);
    covers(misses(&outcome, "mu", 200, |_| MU), NORMAL);
    covers(misses(&outcome, "v0", 200, |set| launch_speed(2 * set)), NORMAL);
}

#[test]
fn they_also_do_where_each_trial_has_an_offset_of_its_own() {
    let mut noise = Noise::new(4, 1e-3);
    let offsets: Vec<f64> = (0..1200).map(|_| 2.0 * noise.draw()).collect();
    let outcome = many_fits(100, 12, &slides(1200, |trial| offsets[trial] + noise.draw()), SHARED);
    covers(misses(&outcome, "mu", 100, |_| MU), OF_TWELVE);
}

#[test]
fn they_also_do_without_derivatives() {
    let mut noise = Noise::new(5, 0.01);
    let fit = "[fit]\nparams = { mu = [0.05, 1] }\nminimize = 'miss^2'\n[measure]\nmiss = 'block.dx - lab.x'";
    let outcome = many_fits(60, 12, &slides(720, |_| noise.draw()), fit);
    covers(misses(&outcome, "mu", 60, |_| MU), OF_TWELVE);
}

#[test]
fn a_cost_with_corners_is_minimised_with_values_of_each_case() {
    let fit = "[fit]\nparams = { mu = [0.05, 1] }\neach = { v0 = [0.5, 3] }\nminimize = 'miss'\n\
        [measure]\nmiss = { value = 'abs(block.dx - lab.x)', reduce = 'max' }";
    let outcome = run(&lab(&slide_study(fit), &slides(2, |_| 0.0)), &[]);
    assert_near(column(&outcome, "mu")[0], MU, 2e-3);
    assert_near(column(&outcome, "v0")[1], launch_speed(1), 5e-3);
}

#[test]
fn a_cost_is_minimised_over_many_cases_that_share_no_value() {
    let cost =
        "minimize = 'miss'\n[measure]\nmiss = { value = 'block.dx - lab.x', reduce = 'rms' }";
    let folder = |unknowns: &str| {
        lab(&slide_study(&format!("[fit]\n{unknowns}\n{cost}")), &slides(6, |_| 0.0))
    };
    let own = folder("each = { mu = [0.05, 1] }");
    column(&run(&own, &[]), "mu").iter().for_each(|&mu| assert_near(mu, MU, 2e-3));

    let fixed = folder("params = { mu = [0.05, 1] }");
    fixed.study("run --engine cpu64 -P mu=0.35").exits(0).says("so this run does not fit it");
    assert_eq!(fixed.table("s", "r").numbers("mu"), [MU; 6]);
}

#[test]
fn only_the_training_rows_decide_and_each_swept_value_has_its_own_fit() {
    // The odd slides went 1 cm further than their friction allows.
    let data = slides(4, |trial| 0.01 * (trial % 2) as f64);
    let folder = lab(
        &slide_study(&format!(
            "[sweep]\ng = [9.81, 4.905]\n{SHARED}\ntrain = 'mod(trial, 2) == 0'"
        )),
        &data,
    );
    folder.study("run --engine cpu64").exits(0);
    for (row, mu) in folder.table("s", "r").numbers("mu").into_iter().enumerate() {
        assert_near(mu, MU * (1 + row % 2) as f64, 1e-4);
    }
    let fit = &folder.summary()["studies"][0]["runs"][0]["fits"][0];
    assert_eq!(
        (&fit["training_rows"], &fit["other_rows"], &fit["case"][0]),
        (&2.into(), &2.into(), &"g=9.81".into())
    );
    assert!(fit["errors"][0]["training"].as_f64().unwrap() < 1e-5);
    assert_near(fit["errors"][0]["others"].as_f64().unwrap(), 0.01, 1e-5);
    let page = folder.read("reports/s/index.html");
    for words in [
        "rms residual, training",
        "other rows",
        "lab.x (data)",
        "The residuals.",
        "recording as a ghost",
    ] {
        assert!(page.contains(words), "{words}");
    }
}

#[test]
fn residuals_may_be_measures_a_list_or_against_an_ode_and_wide_bounds_go_by_ratio() {
    let cases =
        [1.0, 2.0].map(|v0| format!("{{ v0 = {v0}, seen = {} }}", slide(MU, v0, 9.0))).join(", ");
    let fit = format!(
        "cases = [{cases}]\n[measure]\nd = 'block.dx'\n[fit]\nparams = {{ mu = [0.1, 1] }}\nresidual = 'd - seen'"
    );
    let outcome =
        run_exactly(&cells(&[("params", "m = 1"), ("scene", BLOCK), ("run r", &fit)]), &[]);
    assert_near(column(&outcome, "mu")[0], MU, 1e-4);

    let ode = ("ode ref", "start = { x = 0, v = 2 }\nrate = { x = 'v', v = '-3 / 2 * x' }");
    let scene = format!(
        "{FLIGHT}\n[[spring]]\nbodies = ['ball']\nto = [0, 0, 0]\nlength = 0\nstiffness = 'k'"
    );
    let fit = "dt = 1e-3\n[fit]\nparams = { k = [1e-3, 1e4] }\nresidual = ['ball.x - ref.x', '(ball.vx - ref.v) / 10']";
    assert_near(
        column(&run_exactly(&cells(&[ode, ("scene", &scene), ("run r", fit)]), &[]), "k")[0],
        3.0,
        1e-4,
    );
}

#[test]
fn a_fit_is_the_same_on_any_threads_in_shards_and_from_the_cache() {
    let study = slide_study(&format!("[sweep]\nm = [1, 2, 3]\n{WITH_SPEEDS}"));
    let [alone, shared] = [(); 2].map(|()| lab(&study, &noisy(3, 6)));
    alone.study("run --engine cpu -j 1").exits(0);
    let table = alone.read("reports/s/r.csv");
    alone.study("run --engine cpu -j 3").exits(0).says("all cached");
    assert_eq!(alone.read("reports/s/r.csv"), table);
    for shard in 1..=2 {
        shared.study(&format!("run --engine cpu --shard {shard}/2 -j 2")).exits(0);
    }
    shared.study("run --engine cpu --gather 2").exits(0);
    assert_eq!(shared.read("reports/s/r.csv"), table);
}

#[test]
fn a_value_from_the_command_line_is_not_fitted_and_a_rerun_keeps_all_cases() {
    let check = cells(&[("check", "value = 'mu'\nbelow = 0.1")]);
    let folder: Folder = lab(&(slide_study(WITH_SPEEDS) + &check), &noisy(2, 7));
    folder.study("run --engine cpu64").exits(1);
    assert_eq!(
        folder.summary()["studies"][0]["checks"][0]["rerun"],
        "study run studies/s.md --engine cpu64"
    );
    folder.study("run --engine cpu64 -P mu=0.35").exits(1).says("so this run does not fit it");
    let table = folder.table("s", "r");
    assert!(table.numbers("mu") == [MU; 2] && table.numbers("mu_sd")[0].is_nan());
    assert_near(table.numbers("v0")[1], launch_speed(1), 3.0 * table.numbers("v0_sd")[1]);
}
