//! Which studies a command takes: `--quick`, and one on standard input.

use std::collections::BTreeSet;
use std::fs::File;

use serde_json::Value;

use crate::commands::command_line::falling;
use crate::common::{Folder, Ran, files};

/// The studies `short`, which is quick, and `long`.
fn both() -> Folder {
    let folder = Folder::new();
    folder.write("studies/short.md", format!("---\nquick: true\n---\n{}", falling()));
    folder.write("studies/long.md", format!("---\nquick: false\n---\n{}", falling()));
    folder
}

fn listed(folder: &Folder, arguments: &str) -> BTreeSet<String> {
    let name =
        |line| serde_json::from_str::<Value>(line).unwrap()["name"].as_str().map(String::from);
    folder.study(&format!("list --json {arguments}")).exits(0).text.lines().flat_map(name).collect()
}

#[test]
fn quick_takes_the_marked_studies_and_leaves_the_others_files_alone() {
    let folder = both();
    assert_eq!(listed(&folder, "--quick"), ["short".into()].into());
    folder.study("verify --engine cpu64 --accept").exits(0);
    let others = || (files(&folder.path("reports/long")), files(&folder.path("golden")));
    let before = others();
    // The others are not even validated.
    folder.write("studies/long.md", "```toml scene\nnonsense\n```");
    for command in ["run", "verify", "verify --accept"] {
        folder
            .study(&format!("{command} --quick --engine cpu64"))
            .exits(0)
            .says("1 study: 1 passed");
        assert_eq!(others(), before);
        assert_eq!(folder.summary()["studies"].as_array().unwrap().len(), 2);
    }
    folder.study("run long --quick").exits(2).says("`quick: true`");
    assert_eq!(
        folder.study("submit --quick --dry-run").exits(0).text.matches("--quick").count(),
        2
    );
}

#[test]
fn a_quick_run_compares_with_a_full_one() {
    let folder = both();
    folder.study("run --engine cpu64 --out full").exits(0);
    folder.study("run --engine cpu64 --out part --quick").exits(0);
    folder.study("compare full part").exits(1).says("absent");
    folder.study("compare full part --quick").exits(0);
    folder.study("compare full full long --quick").exits(2).says("`quick: true`");
}

#[test]
fn the_quick_part_of_the_library_is_small() {
    let folder = Folder::new();
    assert!(listed(&folder, "--quick").contains("sliding"));
    let said = folder.study("run --quick --engine cpu --dry-run").exits(0).text;
    let steps = said.split_whitespace().nth_back(1).unwrap().replace(',', "");
    // A Python adapter takes some seconds for that many.
    assert!(steps.parse::<u64>().unwrap() < 500_000, "{said}");
}

fn piped(folder: &Folder, arguments: &[&str], text: &str) -> Ran {
    folder.write("elsewhere/text", text);
    let input = File::open(folder.path("elsewhere/text")).unwrap();
    Ran::from(folder.command(arguments).stdin(input).output().unwrap())
}

#[test]
fn a_study_on_standard_input_has_its_titles_name_and_reads_the_working_folder() {
    let folder = Folder::new();
    folder.write("speeds.csv", "speed\n1\n2\n");
    let study = "# ../Two balls!\n```toml scene\n[body.ball]\nsphere = 0.1\nvelocity = ['speed', 0, 0]\n```\n\
        ```toml run r\ncases = 'speeds.csv'\n[measure]\nv = 'ball.vx'\n```\n\
        ```toml check\nvalue = 'v'\nexpect = 1\nabs = 0.1\n```\n";
    let run = ["run", "-", "--engine", "cpu64"];
    piped(&folder, &run, study).exits(1).says("study run - --engine cpu64");
    assert_eq!(folder.table("two-balls", "r").numbers("v"), [1.0, 2.0]);

    piped(&folder, &run, &study.replace("sphere", "sphear")).exits(2).says("<stdin>:4");
    piped(&folder, &run, "").exits(2).says("<stdin> has no cell");
    piped(&folder, &["run", "-", "sliding"], study).exits(2).says("runs alone");
    piped(&folder, &["submit", "-", "--dry-run"], study).exits(2).says("save it as a file");
}
