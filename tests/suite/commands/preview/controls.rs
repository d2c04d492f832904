//! What the controls take, and what they do.

use super::{Preview, starter};
use crate::common::{FLIGHT, Folder, assert_near, cells, repository};

#[test]
fn a_control_reruns_the_study_and_takes_only_its_own_values() {
    let preview = Preview::of(&starter());
    for bad in [r#"{"nosuch": 1}"#, r#"{"mu": "0.1,"}"#, r#"{"cone": "square"}"#, "{"] {
        assert_eq!(preview.post("parameters", bad).0, 400, "{bad}");
    }
    preview.set(r#"{"mu": -1}"#);
    assert_ne!(preview.settled()["problem"], "");
    preview.post("parameters", r#"{"mu": 0.25, "speed": 1}"#);
    preview.page_with("-P mu=0.25 -P speed=1");
    assert_eq!(preview.settled()["problem"], "");
    let csv = preview.get("/slide.csv").1;
    let distance = csv.trim_end().rsplit(',').next().unwrap().parse().unwrap();
    assert_near(distance, 1.0 / (2.0 * 0.25 * 9.81), 1.0 / 240.0);
}

#[test]
fn the_dotted_settings_have_controls_too() {
    let preview = Preview::of(&starter());
    let page = preview.page_with("data-name=\"solver.friction_mode\"");
    assert!(page.contains("<option value=\"anchors\">") && page.contains("set-solver.direct"));
    assert_eq!(preview.post("parameters", r#"{"solver.friction": "glue"}"#).0, 400);
    preview.post("parameters", r#"{"solver.direct": false, "solver.friction": "point"}"#);
    preview.page_with("solver.friction = point (set for this study)");
    assert!(preview.get("/slide.csv").1.contains(",point,fixed_normal,false,"));
}

/// The column `x` of a study that only lists it.
fn values_after(preview: &Preview, text: &str) -> Vec<f64> {
    preview.set(&format!(r#"{{"x": "{text}"}}"#));
    assert_eq!(preview.settled()["problem"], "", "{text}");
    let csv = preview.get("/r.csv").1;
    let rows = csv.lines().filter(|row| row.starts_with("cpu64,"));
    rows.map(|row| row.rsplit(',').next().unwrap().parse().unwrap()).collect()
}

#[test]
fn a_box_takes_what_the_command_line_takes_but_for_a_decimal_comma() {
    let run = ("run r", "duration = 0\nmeasure.shown = 'x'");
    let preview = Preview::of(&cells(&[("params", "x = 1\ny = 4"), ("scene", FLIGHT), run]));
    for (text, values) in [
        ("1/500", &[0.002][..]),
        ("2e-3", &[0.002]),
        ("max(y,3) / 2", &[2.0]),
        ("0.1,0.2", &[0.1, 0.2]),
        ("0,0.5", &[0.0, 0.5]),
        ("0, 3", &[0.0, 3.0]),
        ("1,2,4", &[1.0, 2.0, 4.0]),
    ] {
        assert_eq!(values_after(&preview, text), values, "{text}");
    }
    for text in ["0,3", "-1,5", "1,5e-3", "1,000,000", "1,000.5", "0,1, 0,2", "2 * 0,3"] {
        let (status, why) = preview.post("parameters", &format!(r#"{{"x": "{text}"}}"#));
        assert!(status == 400 && why.contains("one number or two"), "{text}: {why}");
    }
}

#[test]
fn an_error_is_laid_to_the_control_that_causes_it() {
    // A bad `mu` spoils the duration too, unless that is set.
    let preview = Preview::of(&starter().replace("duration = 1.5", "duration = '0.3 / mu'"));
    for bad in ["-1", "1 +", "nosuch", "0.3 m"] {
        preview.set(&format!(r#"{{"speed": 1, "duration": 0.1, "mu": "{bad}"}}"#));
        let status = preview.settled();
        let controls = status["controls"].as_str().unwrap();
        assert!(controls.contains("id=\"fault-speed\"></p>"), "{bad}");
        assert!(controls.contains("id=\"fault-duration\"></p>"), "{bad}");
        assert!(!controls.contains("id=\"fault-mu\"></p>"), "{bad}");
    }
}

/// The library's figures are tried without a simulation, beside the loader. These are drawn.
#[test]
fn no_parameter_of_the_gallery_blanks_any_kind_of_figure() {
    let gallery = std::fs::read_to_string(repository("tests/studies/gallery.md")).unwrap();
    let preview = Preview::start(Folder::with_study(&gallery), &["--engine", "cpu64"]);
    let figures = |page: &str| page.matches("<stiction-").count();
    let written = figures(&preview.page_with("Provenance"));
    for (name, value) in [("mu", 0.6), ("speed", 1.5), ("heading", 2.0), ("worlds", 2.0)] {
        preview.set(&format!(r#"{{"{name}": {value}}}"#));
        let page = preview.page_with(&format!("<code>-P {name}={value}</code>"));
        assert_eq!(figures(&page), written, "{name}");
        preview.set(&format!(r#"{{"{name}": null}}"#));
    }
}

#[test]
fn a_slider_moves_by_whole_numbers_only_where_the_scene_needs_them() {
    let scene =
        "restitution = 'bounce'\n[body.ball]\nsphere = 0.1\nrepeat = 'n'\npos = ['i', 0, 0]";
    let study = cells(&[("params", "n = 3\nbounce = 1"), ("scene", scene), ("run r", "")]);
    let status = Preview::of(&study).settled();
    let step = |name: &str| {
        let control = status["controls"].as_str().unwrap().split_once(name).unwrap().1;
        control.split_once("step=\"").unwrap().1.split('"').next().unwrap()
    };
    assert_eq!([step("set-n"), step("set-bounce")], ["1", "0.01"]);
}
