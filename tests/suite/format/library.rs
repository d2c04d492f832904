use std::fs;

use stiction::Study;

use crate::common::repository;

#[test]
fn every_study_is_built_in_with_its_files_and_draws_no_warning() {
    let mut studies = 0;
    for entry in fs::read_dir(repository("studies")).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        if let Some(name) = file.strip_suffix(".md") {
            let study = Study::built_in(name, &[]).unwrap_or_else(|error| panic!("{error}"));
            let warnings: Vec<String> = study.warnings().iter().map(ToString::to_string).collect();
            assert!(warnings.is_empty(), "{}", warnings.join("\n"));
            studies += 1;
        }
    }
    assert!(studies >= 42);
}
