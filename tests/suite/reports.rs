//! What the pages hold. How they behave in a browser is tested in tests/browser.

use std::fs;

use crate::common::{Folder, assert_near, repository};

/// A puck launched at 1 m/s, which slides for 0.2 s and 0.1 m. Cells follow it.
const PUCK: &str = r#"# Puck

It slides.

```toml params
mu = 0.5
```

```toml scene
friction = "mu"

[body.floor]
plane = [0, 0, 1]

[body.puck]
box = [0.1, 0.1, 0.02]
pos = [0, 0, 0.02]
velocity = [1, 0, 0]
```

```toml run slide
duration = 0.5

[sweep]
mu = [0.25, 0.5, 1]

[measure]
distance = { value = "puck.dx", unit = "m" }
```
"#;

fn cell(kind: &str, toml: &str) -> String {
    format!("\n```toml {kind}\n{toml}\n```\n")
}

/// The page's content, without its style sheet and script.
fn article(folder: &Folder, study: &str) -> String {
    between(&folder.read(&format!("reports/{study}/index.html")), "<main", "</main>").into()
}

fn page_of(study: &str, arguments: &str) -> String {
    let folder = Folder::with_study(study);
    folder.study(&format!("run {arguments}")).exits(0);
    article(&folder, "s")
}

#[track_caller]
fn between<'a>(text: &'a str, open: &str, close: &str) -> &'a str {
    let rest = text.split_once(open).unwrap_or_else(|| panic!("no {open:?} in {text}")).1;
    rest.split_once(close).unwrap().0
}

/// The texts of the first wide plot.
fn labels(page: &str) -> Vec<&str> {
    let svg = between(page, "class=\"wide\"", "class=\"narrow\"");
    svg.split("</text>").filter_map(|text| Some(text.rsplit_once('>')?.1)).collect()
}

#[test]
fn axes_take_a_prefix_and_the_analytic_curve_is_smooth_inside_its_band() {
    let answer = "expect = '1 / (2 * mu * g)'";
    let check = cell("check", &format!("name = 'Stops'\nvalue = 'distance'\n{answer}\nabs = 'dt'"));
    let plot = cell("plot", &format!("x = 'mu'\ny = 'distance'\nwhere = 'mu > 0.3'\n{answer}"));
    let page = page_of(&format!("{PUCK}{check}{plot}"), "--engine cpu64");
    for label in ["distance (mm)", "analytic", "allowed by the check", "error / tolerance"] {
        assert!(labels(&page).contains(&label), "no {label} in {:?}", labels(&page));
    }
    let curve = between(between(&page, "stroke-dasharray=\"60 60\"", "</svg>"), "points=\"", "\"");
    assert!(curve.split_whitespace().count() > 8, "two rows gave a straight line: {curve}");
    assert!(between(&page, "class=\"allowed\"", "</svg>").contains("<polygon"));
}

#[test]
fn a_check_typesets_its_formula_and_those_behind_it() {
    let study = PUCK.replacen("mu = 0.5", "mu = 0.5\nreach = '1 / (2 * mu * g)'", 1);
    let check = cell("check", "name = 'Stops'\nvalue = 'distance'\nexpect = 'reach'\nabs = 'dt'");
    let page = page_of(&format!("{study}{check}"), "--engine cpu64");
    let statement = between(&page, "class=\"formula\">", "</stiction-maths>");
    assert!(statement.contains("distance") && statement.contains("reach"), "{statement}");
    let definition = between(&page, "class=\"formula note\">", "</stiction-maths>");
    assert!(definition.contains("<mfrac>") && definition.contains("μ"), "{definition}");
}

#[test]
fn a_condition_on_one_side_of_a_check_has_brackets() {
    let check = "name = 'Far'\nvalue = 'distance > 0.15'\nexpect = 'mu < 0.4'\nabs = 0";
    let study = format!("{PUCK}{}", cell("check", &format!("{check}\nwhere = 'mu > 0'")));
    let page = page_of(&study, "--engine cpu64");
    for typed in ["(distance &gt; 0.15)", " = (mu &lt; 0.4)", "mu &gt; 0"] {
        assert!(page.contains(&format!("data-typed=\"{typed}\"")), "{typed}");
    }
}

#[test]
fn plots_over_time_and_replays_say_which_rows_have_no_result() {
    // At the least `mu`, this force soon is not a number.
    let force = "[[load]]\nbody = 'puck'\nforce = ['sqrt(mu - 0.75 * t)', 0, 0]\n\n[body.floor]";
    let figures = [cell("plot", "x = 't'\ny = 'puck.x'"), cell("replay", "")].concat();
    let folder = Folder::with_study(&(PUCK.replace("[body.floor]", force) + &figures));
    folder.study("run --engine cpu64").exits(1);
    assert_eq!(article(&folder, "s").matches("Not shown: 1 row of cpu64 (error).").count(), 2);
}

#[test]
fn zero_on_a_log_axis_has_a_place_of_its_own() {
    let plot = cell("plot", "x = 'mu'\ny = 'if(mu == 1, 0, distance)'\nlog = 'y'");
    let page = page_of(&format!("{PUCK}{plot}"), "--engine cpu64");
    assert!(
        labels(&page).contains(&"0") && labels(&page).contains(&"0.1 m"),
        "{:?}",
        labels(&page)
    );
    assert!(page.contains(r#""1\t0 m""#), "the row at zero must answer hover");
}

#[test]
fn errors_below_the_last_bit_of_one_still_get_ticks() {
    let plot = cell("plot", "x = 'mu'\ny = '1e-17 * mu'");
    let page = page_of(&format!("{PUCK}{plot}"), "--engine cpu64");
    assert!(["4×10⁻¹⁸", "8×10⁻¹⁸"].iter().all(|tick| labels(&page).contains(tick)), "{page}");
}

#[test]
fn a_curve_that_outlasts_the_data_keeps_its_slope_and_is_clipped() {
    let keys = "x = 't'\ny = 'if(t < 0.2, puck.vx, 0 / 0)'\nexpect = '1 - t'\nwhere = 'mu < 0.3'";
    let page = page_of(&format!("{PUCK}{}", cell("plot", keys)), "--engine cpu64");
    let (before, layer) = page.split_once("stroke-dasharray=\"60 60\"").unwrap();
    assert!(before.rsplit_once('<').unwrap().1.starts_with("svg x="), "nothing clips the curve");
    let corners = between(layer, "points=\"", "\"").split_whitespace();
    let xs: Vec<f64> = corners.map(|at| at.split_once(',').unwrap().0.parse().unwrap()).collect();
    let data = between(&page, "data-cursor=\"", "\"").split(' ');
    let data: Vec<f64> = data.map(|px| 10.0 * px.parse::<f64>().unwrap()).collect();
    // The data end within a step of 0.2 s, and the curve at 0.5 s.
    assert_near((xs[xs.len() - 1] - xs[0]) / (data[1] - data[0]), 2.5, 0.1);
}

#[test]
fn labels_stand_upright_only_where_they_would_collide() {
    let plot = cell("plot", "kind = 'bar'\nx = 'world'\ny = 'left'");
    for (worlds, upright) in [(3, false), (42, true)] {
        let keys = format!("duration = 'dt'\nworlds = {worlds}\n[measure]\nleft = 'puck.vx'");
        let study = format!("{PUCK}{}{plot}", cell("run many", &keys));
        let page = page_of(&study, "--engine cpu64");
        let tag = between(&page, "class=\"wide\"", ">2</text>").rsplit_once('<').unwrap().1;
        assert_eq!(tag.contains("rotate(270"), upright, "{tag}");
        assert_eq!(labels(&page).iter().filter(|&&label| label == "2").count(), 1);
    }
}

#[test]
fn an_engine_keeps_its_colour_whichever_others_run() {
    let study = format!("{PUCK}{}", cell("plot", "x = 'mu'\ny = 'distance'"));
    for engines in ["cpu64", "cpu,cpu64", "cpu64,cpu"] {
        let page = page_of(&study, &format!("--engine {engines}"));
        let hover =
            between(between(&page, "<stiction-plot", "</stiction-plot>"), "json\">", "</script>");
        let hover: serde_json::Value = serde_json::from_str(hover).unwrap();
        let series = hover["series"].as_array().unwrap().iter().find(|s| s["label"] == "cpu64");
        assert_eq!(series.unwrap()["colour"], "#E69F00");
    }
}

#[test]
fn failing_rows_come_first_and_their_command_reruns_that_case_alone() {
    let check = cell("check", "name = 'Far'\nvalue = 'distance'\nabove = 0.07");
    let folder = Folder::with_study(&format!("{PUCK}{check}"));
    folder.study("run --engine cpu,cpu64").exits(1);
    let page = article(&folder, "s");
    let rows = between(&page, "<details open>", "</details>");
    assert!(rows.rfind("badge fail").unwrap() < rows.find("badge pass").unwrap());
    assert!(folder.read("reports/index.html").contains("“Far” on cpu, cpu64"));
    folder.study(between(rows, "<code>study ", "</code>")).exits(1);
    assert_eq!(folder.table("s", "slide").numbers("mu"), [1.0]);
}

#[test]
fn inline_values_and_pivots_come_from_the_table() {
    let table = cell("table", "columns = ['engine', 'distance + 1']\nacross = 'mu'");
    let prose = "\nAt most `{= max(distance) where mu > 0.6}`, at `{= atan(1) / deg}`.\n";
    let folder = Folder::with_study(&format!("{PUCK}{table}{prose}"));
    folder.study("run --engine cpu64").exits(0);
    let (page, distances) = (article(&folder, "s"), folder.table("s", "slide").numbers("distance"));
    let millimetres = (1e6 * distances[2]).round() / 1e3;
    let sentence = format!("{millimetres} mm</span>, at <span class=\"value\">45°");
    assert!(page.contains(&sentence), "{}", between(&page, "At most", "</p>"));
    let cells = between(&page, "<figure>", "</figure>").split("data-sort=\"").skip(1);
    let cells: Vec<f64> =
        cells.map(|cell| cell.split('"').next().unwrap().parse().unwrap()).collect();
    assert_eq!(cells, distances.iter().map(|distance| distance + 1.0).collect::<Vec<_>>());
}

#[test]
fn a_replay_saves_the_poses_that_were_measured() {
    let replay = cell("replay", "where = 'mu == 0.5'\nmetric = 'puck.speed'");
    let folder = Folder::with_study(&format!("{PUCK}{replay}"));
    folder.study("run --engine cpu64").exits(0);
    let file: serde_json::Value =
        serde_json::from_str(&folder.read("reports/s/replay-1.json")).unwrap();
    let (variant, last) = (&file["variants"][0], 120);
    assert_eq!((&file["format"], &variant["case"]["mu"]), (&1.into(), &0.5.into()));
    assert_eq!(variant["bodies"][1]["shape"]["kind"], "box");
    assert_near(variant["times"][last].as_f64().unwrap(), 0.5, 1e-12);
    assert_near(variant["metric"][0].as_f64().unwrap(), 1.0, 1e-12);
    let distance = folder.table("s", "slide").numbers("distance")[1];
    assert_near(variant["bodies"][1]["poses"][last][0].as_f64().unwrap(), distance, 1e-12);
}

#[test]
fn the_index_groups_by_topic_and_counts_known_rows_beside_the_passes() {
    let known = "known = [{ where = 'mu == 1', up_to = 1, because = 'Too rough.' }]";
    let check = cell("check", &format!("name = 'Far'\nvalue = 'distance'\nabove = 0.07\n{known}"));
    let folder = Folder::with_study(&format!("---\ntopic: Later\norder: 2\n---\n{PUCK}{check}"));
    folder.write("studies/t.md", format!("---\ntopic: Sooner\norder: 1\n---\n{PUCK}"));
    folder.study("run s --engine cpu,cpu64").exits(0);
    folder.study("run t --engine cpu").exits(0);
    let index = article(&folder, ".");
    assert!(index.find("Sooner").unwrap() < index.find("Later").unwrap());
    assert_eq!(index.matches("2 pass · 1 known</small>").count(), 2);
    for words in ["no check", "not run", "parity", "without a stated reason"] {
        assert!(index.contains(words), "no {words:?} in {index}");
    }
    assert!(article(&folder, "s").contains("Too rough."));
}

#[test]
fn the_index_gives_an_error_with_the_tolerance_of_the_same_row() {
    let answer = "expect = 'distance + if(mu == 1, 0.001, 0.2)'\nabs = 'if(mu == 1, 0.002, 1)'";
    let check = cell("check", &format!("name = 'Near'\nvalue = 'distance'\n{answer}"));
    let most = cell("check", "name = 'Most'\nvalue = 'distance'\nbelow = 0.15\nshare = 0.5");
    let folder = Folder::with_study(&format!("{PUCK}{check}{most}"));
    folder.study("run --engine cpu64").exits(0);
    let index = article(&folder, ".");
    assert!(index.contains(">1 mm</span> <small class=\"allowed\">of 2 mm<"), "{index}");
    assert!(index.contains("1 fail · 5 pass (a share may fail)"), "{index}");
}

#[test]
fn markup_in_a_study_stays_text() {
    let folder =
        Folder::with_study(&fs::read_to_string(repository("tests/studies/hostile.md")).unwrap());
    folder.study("run --engine cpu64").exits(1);
    for name in ["reports/s/index.html", "reports/index.html"] {
        let page = folder.read(name);
        for planted in
            ["<script>", "<img", "<svg onload", "<b onmouse", "<i>m", "<!--", "href=\"javascript"]
        {
            assert!(
                !page.contains(planted),
                "{name} holds {planted}: {}",
                between(&page, planted, "\n")
            );
        }
        assert!(page.contains("&lt;script&gt;window.ran = 1&lt;"));
    }
}

#[test]
fn a_picture_beside_the_study_is_embedded_and_no_other_file_is() {
    let prose = "\n![near](near.svg) ![far](../far.svg) [Self](s.md) [gone](gone.md)\n";
    let folder = Folder::with_study(&format!("{PUCK}{prose}"));
    folder.write("studies/near.svg", "<svg/>");
    folder.write("far.svg", "<svg/>");
    folder.study("run --engine cpu64").exits(0);
    let page = article(&folder, "s");
    assert_eq!(page.matches("<img src=\"data:image/svg+xml;base64,PHN2Zy8+\"").count(), 1);
    assert!(page.contains("href=\"../s/index.html\"") && !page.contains("href=\"../gone"));
}

#[test]
fn extreme_values_give_a_page_in_every_kind_of_plot() {
    let values = [
        "0",
        "-distance",
        "distance / 0",
        "0 / 0",
        "1e300 * distance",
        "1e-320 * distance",
        "1 + 1e-15 * mu",
    ];
    let mut study = PUCK.to_owned();
    for (value, log) in values.iter().flat_map(|value| [(value, ""), (value, "log = 'xy'")]) {
        for kind in ["line", "bar", "polar"] {
            study += &cell(
                "plot",
                &format!("kind = '{kind}'\nx = 'mu'\ny = '{value}'\nexpect = '{value}'\n{log}"),
            );
        }
        study += &cell("plot", &format!("kind = 'histogram'\nx = '{value}'\n{log}"));
        study += &cell("plot", &format!("kind = 'heatmap'\nx = 'mu'\ny = 'engine'\nz = '{value}'"));
        study += &cell(
            "plot",
            &format!("kind = 'path'\nx = 'puck.y'\ny = 'puck.z * 0 + {value}'\n{log}"),
        );
    }
    let page = page_of(&study, "--engine cpu64");
    assert_eq!(page.matches("<figure>").count(), 6 * 2 * values.len());
    assert!(!page.contains("NaN") && !page.contains("2147483647"));
}

#[test]
fn the_page_of_a_hundred_thousand_failing_rows_stays_small() {
    let run = "duration = 'dt'\nworlds = 100000\nmu = 'uniform(0.1, 1)'\n\
               [measure]\nleft = 'puck.vx + noise'";
    let cells = [
        cell("params", "noise = 'normal(0, 1)'"),
        cell("run many", run),
        cell("check", "name = 'Fails'\nvalue = 'left'\nexpect = 'mu'\nabs = 1e-9"),
        cell("plot", "kind = 'scatter'\nx = 'mu'\ny = 'left'\nexpect = 'mu'"),
        cell("plot", "x = 'world'\ny = 'left'"),
        cell("plot", "kind = 'heatmap'\nx = 'mu'\ny = 'noise'\nz = 'left'"),
        cell("plot", "kind = 'bar'\nx = 'world'\ny = 'left'"),
        cell("plot", "x = 't'\ny = 'puck.vx'"),
        cell("table", ""),
        cell("replay", ""),
    ];
    let folder = Folder::with_study(&format!("{PUCK}{}", cells.concat()));
    folder.study("run --engine cpu --no-cache").exits(1);
    let size = folder.read("reports/s/index.html").len();
    assert!(size < 5_000_000, "{size} bytes");
}
