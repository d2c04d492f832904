//! A first run does not wait for the GPU's shaders.

use std::process::Stdio;

use crate::common::{Folder, wait_until};

/// What `study engines` says of `gpu`, if it is here.
fn adapter(folder: &Folder) -> Option<String> {
    let listed = folder.study("engines gpu").text;
    if !listed.contains(" ready ") {
        crate::skip::skipped_outside_ci(listed);
        return None;
    }
    Some(listed)
}

#[test]
fn the_library_leaves_out_a_software_adapter_unless_something_is_named() {
    let folder = Folder::new();
    let Some(listed) = adapter(&folder) else { return };
    let work = |arguments: &str| {
        let text = folder.study(&format!("{arguments} --dry-run")).exits(0).text;
        (text.lines().find(|line| line.contains("is sound")).unwrap().to_owned(), text)
    };
    let ((plain, said), (named, _)) = (work("run"), work("run --engine cpu,cpu64,gpu"));
    let is_software =
        listed.lines().any(|line| line.contains(" ready ") && line.contains("software"));
    assert_eq!(said.contains("skipping gpu: its adapter is emulated"), is_software, "{said}");
    assert_eq!(plain, if is_software { work("run --engine cpu,cpu64").0 } else { named.clone() });
    assert_eq!(work("verify").0, named);
    assert_eq!(work("run --quick").0, work("run --quick --engine cpu,cpu64,gpu").0);
}

#[test]
fn the_report_of_the_cpu_engines_is_there_while_a_shader_compiles_and_the_log_says_so() {
    let folder = Folder::new();
    let Some(listed) = adapter(&folder) else { return };
    if !listed.lines().any(|line| line.contains(" ready ") && line.contains("llvmpipe")) {
        return crate::skip::skipped("only Mesa's software adapter is known to compile for long");
    }
    let log = std::fs::File::create(folder.path("log")).unwrap();
    let mut command = folder.command(&["run", "sliding"]);
    command.env("MESA_SHADER_CACHE_DISABLE", "true").stdout(Stdio::null()).stderr(log);
    let mut running = command.spawn().unwrap();
    wait_until(|| folder.read("log").contains("compiling a shader for gpu"));
    running.kill().unwrap();
    running.wait().unwrap();
    assert!(folder.read("log").contains("has the rows of cpu and cpu64; gpu's follow"));
    let table = folder.table("sliding", "level");
    let mut engines = table.texts("engine");
    engines.dedup();
    assert_eq!(engines, ["cpu", "cpu64"]);
}
