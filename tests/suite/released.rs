//! What the first release stored still opens. That release wrote tests/released, but for its pages.

use crate::common::{Folder, files, repository};

fn folder() -> Folder {
    let (folder, samples) = (Folder::new(), repository("tests/released"));
    for (path, bytes) in files(&samples) {
        folder.write(path.strip_prefix(&samples).unwrap().to_str().unwrap(), bytes);
    }
    folder
}

#[test]
fn its_snapshots_match_and_accept_adds_the_digest_of_the_cases() {
    let folder = folder();
    folder.study("verify --engine cpu64").exits(0).says("would add a digest of the cases");
    assert!(!folder.path("golden/fall.snap.new").exists());
    let study = folder.read("studies/fall.md");
    folder.write("studies/fall.md", study.replace("-ball.vz", "1e-5 - ball.vz"));
    folder.study("verify --engine cpu64").exits(1).says("+digest");
    folder.write("studies/fall.md", &study);
    folder.study("verify --engine cpu64 --accept").exits(0);
    assert!(!folder.study("verify --engine cpu64").exits(0).text.contains("would add"));
    let swapped = study.replace("\"Moon\"", "\"?\"").replace("\"Mars\"", "\"Moon\"");
    folder.write("studies/fall.md", swapped.replace("\"?\"", "\"Mars\""));
    folder.study("verify --engine cpu64").exits(1).says("+cases | digest=");
}

#[test]
fn its_report_folder_can_be_compared_and_run_into() {
    let folder = folder();
    folder.study("run --engine cpu64 --out new").exits(0);
    folder.study("compare old new --cost-growth 1e9").exits(0).says("2 checks and costs compared");
    folder.write("other.md", folder.read("studies/fall.md"));
    folder.study("run other.md --engine cpu64 --out old").exits(0);
    assert!(folder.read("old/index.html").contains("fall/index.html"));
    folder.study("run --engine cpu64 --out old").exits(0);
}

#[test]
fn a_snapshot_of_its_own_that_differs_says_how_to_upgrade() {
    let folder = folder();
    let study = folder.read("studies/fall.md");
    folder.write("studies/fall.md", study.replace("-ball.vz", "1e-5 - ball.vz"));
    folder.study("verify --engine cpu64").exits(1).says("set `solver.positions = \"euler\"`");
    folder.study("verify --engine cpu64 --accept").exits(0);
    folder.write("studies/fall.md", study);
    assert!(!folder.study("verify --engine cpu64").exits(1).text.contains("solver.positions"));
}
