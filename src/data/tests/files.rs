use std::fs::File;

use super::{read, read_at, read_files};
use crate::data::budget::Budget;
use crate::input::{Origin, limits, sha256};

const ONE: &str = "t,x\n0,1\n";

fn ids(names: &[&str], pattern: &str) -> String {
    let files: Vec<_> = names.iter().map(|&name| (name, ONE)).collect();
    read_files(&files, &format!("file = '{pattern}'")).ids()
}

#[test]
fn what_the_star_matches_names_the_trial() {
    assert_eq!(ids(&["d/r10.csv", "d/r2.csv", "d/r01.csv", "d/s.csv"], "./d/r*.csv"), "1 2 10");
    assert_eq!(ids(&["a10.csv", "a2.csv", "3.csv", "._a2.csv"], "*.csv"), "'3' 'a2' 'a10'");
    assert_eq!(ids(&["0.25/x[1].csv", "0.5/x[1].csv"], "*/x[1].csv"), "0.25 0.5");
    assert_eq!(ids(&["07.csv", "7.csv"], "*.csv"), "'07' '7'");
    assert_eq!(ids(&["oak/1.csv", "ash/1.csv"], "*/*.csv"), "'ash/1' 'oak/1'");
}

#[test]
fn a_star_and_a_column_name_a_trial_together() {
    let files = [("a.csv", "t,run\n0,1\n0,2\n"), ("b.csv", "t,run\n0,1\n")];
    assert_eq!(read_files(&files, "file = '*.csv'\ntrial = 'run'").ids(), "'a/1' 'a/2' 'b/1'");
}

#[test]
fn files_may_differ_in_the_order_and_the_units_of_their_columns() {
    let files =
        [("1.csv", "t,x (m),n\n1,2,\n2,3,\n"), ("2.csv", "n;x [cm];t (ms)\nok;5;0\nok;6;10\n")];
    let lab = read_files(&files, "file = '*.csv'");
    assert_eq!([lab.column("t"), lab.column("x")], ["0 1 | 0 0.01", "2 3 | 0.05 0.06"]);
    assert!(lab.dataset().columns[2].is_text);
    assert_eq!(lab.dataset().files[1].1, sha256(files[1].1.as_bytes()));
}

#[test]
fn files_must_have_the_same_columns() {
    let beside =
        |text| read_files(&[("1.csv", "t,x (m)\n0,1\n"), ("2.csv", text)], "file = '*.csv'");
    beside("t,y\n0,1\n").assert_refused("2.csv", 1, "lacks the column `x`");
    beside("t,x (m),y\n0,1,2\n").assert_refused("2.csv", 1, "no column `y`");
    beside("t,x (N)\n0,1\n").assert_refused("study.md", 1, "is in N");
    beside("t,x\n0,1\n").assert_warned("no unit");
}

#[test]
fn a_missing_file_shows_where_to_get_it() {
    for name in ["lab.csv", "lab.parquet", "runs/*.csv"] {
        let keys = format!("file = '{name}'\ncredit = 'Ask the lab.'");
        read_files(&[("other.txt", "")], &keys).assert_refused("study.md", 1, "Ask the lab.");
        read_at(&Origin::Library("a.md".into()), &keys).assert_refused(
            "study.md",
            1,
            "Ask the lab.",
        );
    }
}

#[test]
fn other_formats_are_named() {
    let lab = read_files(&[("a.xlsx", b"PK\x03\x04\0\0")], "file = 'a.xlsx'");
    lab.assert_refused("study.md", 1, "spreadsheet");
    let lab = read_files(&[("a.parquet", ONE)], "file = 'a.parquet'");
    lab.assert_refused("study.md", 1, "not a Parquet file");
}

#[test]
fn the_limit_of_bytes_is_for_all_files_together() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["1.csv", "2.csv"] {
        let file = File::create(folder.path().join(name)).unwrap();
        file.set_len(limits::RECORDING_BYTES / 2 + 1).unwrap();
    }
    let lab = read_at(&Origin::File(folder.path().join("study.md")), "file = '*.csv'");
    lab.assert_refused("study.md", 1, "together they are larger than the limit of 512 MiB");
}

#[test]
fn too_much_data_is_refused() {
    let names: Vec<_> = (0..=limits::COLUMNS).map(|column| format!("c{column}")).collect();
    let wide = format!("{}\n{}\n", names.join(","), vec!["1"; names.len()].join(","));
    read(&wide, "").assert_refused("study.md", 1, "4,096 columns");
    let mut budget = Budget::default();
    assert!(budget.take_samples("a", limits::SAMPLES, 2).is_ok());
    assert!(budget.take_samples("b", 1, 2).unwrap_err().message().contains("10,000,000 samples"));
    assert!(Budget::default().take_samples("a", limits::SAMPLES, 7).is_err());
    assert_eq!((0..).position(|_| budget.take_trial("a").is_err()), Some(limits::TRIALS));
}
