//! Which graphics adapter `gpu` takes, and what it says about that.

use stiction::engine::{Engine, GpuEngine};

use crate::common::{Folder, Ran};

const FALL: &str = "# Fall\n```toml scene\n[body.ball]\nsphere = 0.1\n```\n\
    ```toml run fall\n[measure]\nv = 'ball.vz'\n```\n";

fn with_variable(name: &str, value: &str, arguments: &[&str]) -> Ran {
    Ran::from(Folder::with_study(FALL).command(arguments).env(name, value).output().unwrap())
}

/// The name of the adapter in use, and whether that is a software one.
fn adapter() -> Option<(String, bool)> {
    let info = GpuEngine::new().info();
    let info =
        info.map_err(|why| crate::skip::skipped_outside_ci(format!("on gpu: {why}"))).ok()?;
    Some((info.device.rsplit_once(", ").unwrap().0.into(), info.software_device))
}

#[test]
fn the_list_of_engines_names_the_adapters_and_marks_the_one_that_was_chosen() {
    let Some((name, _)) = adapter() else { return };
    let listed =
        |wanted: &str| with_variable("WGPU_ADAPTER_NAME", wanted, &["engines", "gpu"]).text;
    let (found, absent) = (listed(&name.to_uppercase()), listed("abacus"));
    assert!(
        found.lines().any(|line| line.contains(&name) && line.ends_with("(in use)")),
        "{found}"
    );
    assert!(absent.contains(&format!("adapter: {name}")) && !absent.contains("in use"), "{absent}");
    assert!(absent.contains("no GPU adapter matches WGPU_ADAPTER_NAME=abacus"), "{absent}");
}

#[test]
fn a_slurm_job_says_that_it_fell_back_only_if_its_adapter_is_a_software_one() {
    let Some((_, is_software)) = adapter() else { return };
    let says_so = |variable| {
        let ran = with_variable(variable, "7", &["run", "--engine", "gpu"]).exits(0);
        ran.text.contains("falls back to a software adapter")
    };
    assert_eq!([says_so("SLURM_JOB_ID"), says_so("OTHER_JOB_ID")], [is_software, false]);
}
