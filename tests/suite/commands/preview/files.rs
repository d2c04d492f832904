//! The page follows every file that the study reads, or would read if it were there.

use std::fs;

use super::{Preview, starter};
use crate::common::{FLIGHT, cells};

#[test]
fn a_study_that_starts_broken_shows_its_error_until_it_is_mended() {
    let preview = Preview::of(&starter().replace("friction =", "fricton ="));
    preview.page_with("did you mean `friction`");
    preview.folder.write("studies/saving", starter());
    fs::rename(preview.folder.path("studies/saving"), preview.folder.path("studies/s.md")).unwrap();
    preview.page_with("Stopping distance");
}

#[test]
fn the_preview_follows_the_files_of_a_model() {
    let scene = "[model.m]\nfile = 'm.xml'";
    let preview = Preview::of(&cells(&[("scene", scene), ("run r", "measure.mass = 'm.b.mass'")]));
    preview.page_with("m.xml");
    let part = |mass: &str| {
        let body = format!("<body name='b'><freejoint/><geom size='1' mass='{mass}'/></body>");
        format!("<mujoco><worldbody>{body}</worldbody></mujoco>")
    };
    preview.folder.write("studies/parts/b.xml", part("heavy"));
    preview.folder.write("studies/m.xml", "<mujoco><include file='parts/b.xml'/></mujoco>");
    preview.page_with("heavy");
    preview.folder.write("studies/parts/b.xml", part("123"));
    preview.page_with(">123");
    preview.folder.write("studies/parts/b.xml", part("456"));
    preview.page_with(">456");
}

#[test]
fn the_preview_notices_a_changed_file_of_data_in_another_folder() {
    let run = ("run r", "trace = 'lab.x'\n[measure]\nlast = 'lab.x'");
    let study = cells(&[("data lab", "file = 'logs/lab.dat'"), ("scene", FLIGHT), run]);
    let preview = Preview::of(&starter());
    preview.folder.write("studies/logs/lab.dat", "t,x\n0,0\n1,1234\n");
    preview.folder.write("studies/s.md", study + "It ends at `{= max(last)}`.");
    preview.page_with("1234");
    preview.folder.write("studies/logs/lab.dat", "t,x\n0,0\n1,4321\n");
    preview.page_with("4321");
    assert!(preview.get("/r.trace.parquet").1.starts_with("PAR1"));
}

#[test]
fn a_file_that_appears_later_in_a_new_folder_is_noticed_and_so_is_a_folder_that_is_replaced() {
    let run = ("run r", "cases = 'a/b/cases.csv'\nduration = 0");
    let study = cells(&[("params", "x = 1"), ("scene", FLIGHT), run]) + "Up to `{= max(x)}`.";
    let preview = Preview::of(&study);
    preview.page_with("a/b/cases.csv");
    preview.folder.write("studies/a/b/cases.csv", "x\n1\n4711\n");
    preview.page_with("4711");
    preview.folder.write("other/b/cases.csv", "x\n1\n8153\n");
    fs::remove_dir_all(preview.folder.path("studies/a")).unwrap();
    fs::rename(preview.folder.path("other"), preview.folder.path("studies/a")).unwrap();
    preview.page_with("8153");
}

#[test]
fn a_new_file_that_matches_a_pattern_is_noticed() {
    let run = ("run r", "cases = 'lab'\n[measure]\nlast = 'lab.x'");
    let study = cells(&[("data lab", "file = 'logs/*/x.csv'"), ("scene", FLIGHT), run]);
    let preview = Preview::of(&(study + "It ends at `{= max(last)}`."));
    assert_ne!(preview.settled()["problem"], "");
    preview.folder.write("studies/logs/monday/x.csv", "t,x\n0,0\n1,4711\n");
    preview.page_with("4711");
    preview.folder.write("studies/logs/tuesday/x.csv", "t,x\n0,0\n1,8153\n");
    preview.page_with("8153");
}
