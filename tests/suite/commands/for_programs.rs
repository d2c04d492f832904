//! What another program needs of `study`: messages as JSON, values that need no quoting, and
//! a copy of the report that is its own.

use serde_json::{Value, json};

use crate::common::{Folder, Ran, cells};

fn folder() -> Folder {
    Folder::with_study(&cells(&[
        ("params", "speed = 1\nnote_to_self = \"'none'\""),
        ("scene", "[body.ball]\nsphere = 0.1\nvelocity = ['speed', 0, 0]"),
        ("run r", "duration = 0.1\n[measure]\nv = 'ball.vx'"),
    ]))
}

fn messages(folder: &Folder, arguments: &[&str]) -> Vec<Value> {
    let output = folder.command(&["--message-format", "json"]).args(arguments).output().unwrap();
    let lines = String::from_utf8(output.stderr).unwrap();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn every_line_of_standard_error_is_json() {
    let folder = folder();
    let said = messages(&folder, &["run", "--engine", "cpu64", "--protocol-log", "logs"]);
    let of_kind = |kind: &str| said.iter().rfind(|own| own["kind"] == kind).unwrap();
    assert!(of_kind("warning")["message"].as_str().unwrap().contains("has no check"));
    assert!(of_kind("note")["message"].as_str().unwrap().contains("nothing was logged"));

    folder.write("s.md", folder.read("studies/s.md").replace("sphere", "sphear"));
    let error = messages(&folder, &["s.md"]).pop().unwrap();
    assert_eq!(
        [&error["kind"], &error["file"], &error["line"]],
        [&json!("error"), &json!("s.md"), &json!(12)]
    );
    assert!(error["hints"][0].as_str().unwrap().contains("sphere"));
    assert_eq!(error["rendered"].as_str().unwrap(), folder.study("run s.md").text.trim_end());

    let error = messages(&folder, &["verify", "--accept", "-P", "speed=2"]).pop().unwrap();
    assert_eq!([&error["kind"], &error["file"]], [&json!("error"), &Value::Null]);
}

fn run(folder: &Folder, value: &str) -> Ran {
    Ran::from(folder.command(&["run", "--engine", "cpu64", "-P", value]).output().unwrap())
}

#[test]
fn values_in_json_keep_their_commas_quotes_and_spaces() {
    let folder = folder();
    let texts = ["ice, wet", "it's \"dry", " (oak ", "1e3", "µ"];
    run(&folder, &format!("note_to_self:={}", json!(texts))).exits(0);
    assert_eq!(folder.table("s", "r").texts("note_to_self"), texts);
    run(&folder, r#"speed:=[2, "max(1, 3)", true]"#).exits(0);
    assert_eq!(folder.table("s", "r").numbers("v"), [2.0, 3.0, 1.0]);
    for (value, words) in
        [("0,3", "takes JSON"), ("[]", "no number"), ("[null]", "no number"), (r#""0,3""#, "-P:1:")]
    {
        run(&folder, &format!("speed:={value}")).exits(2).says(words);
    }
}

#[test]
fn values_can_come_from_a_file() {
    let folder = folder();
    folder.write("my values", "speed=2,4\r\n\r\nduration=0.05\r\n");
    run(&folder, "@my values").exits(0);
    assert_eq!(folder.table("s", "r").numbers("v"), [2.0, 4.0]);
    assert_eq!(folder.table("s", "r").numbers("duration"), [0.05, 0.05]);
    run(&folder, "@absent").exits(2).says("cannot read absent");
}

#[test]
fn a_second_folder_gets_the_same_report() {
    let folder = folder();
    folder.study("run --engine cpu64 --out own --also-out reports").exits(0);
    for file in ["summary.json", "index.html", "s/r.csv"] {
        assert_eq!(folder.read(&format!("own/{file}")), folder.read(&format!("reports/{file}")));
    }
    folder.study("run --engine cpu64 --also-out reports").exits(0);
    folder.study("run --engine cpu64 --also-out studies/s.md").exits(2).says("cannot write");
}
