//! `study figure`, and the names, styles and units that a plot's cell gives its figure.

use std::collections::BTreeSet;
use std::fs;

use crate::common::{FLIGHT, Folder, assert_near, cells, files, repository};

const RUN: &str = "duration = 0.05\n[sweep]\nk = [1, 2, 3]\nturn = ['0 * deg', '90 * deg']\n\
                   [measure]\nflown = { value = 'k * ball.dx', unit = 'm' }";

/// A study with these cells below one small run.
fn folder_with(views: &[(&str, &str)]) -> Folder {
    let check = "value = 'flown'\nexpect = '0.1 * k'\nabs = 0.01";
    let start =
        [("params", "k = 1\nturn = 0"), ("scene", FLIGHT), ("run r", RUN), ("check", check)];
    Folder::with_study(&cells(&[&start, views].concat()))
}

fn svg_of(folder: &Folder, arguments: &str) -> String {
    folder.study(&format!("figure s -o f.svg {arguments}")).exits(0);
    folder.read("f.svg")
}

/// The texts of an SVG file, where each change of font starts another.
fn texts(svg: &str) -> Vec<&str> {
    svg.split("</text>").filter_map(|text| Some(text.rsplit_once('>')?.1)).collect()
}

/// The labels of the legend.
fn entries(svg: &str) -> Vec<String> {
    let layers =
        svg.split("<g data-key=").skip(1).map(|rest| rest.split("<g data-").next().unwrap());
    layers.map(|layer| texts(layer).concat()).filter(|label| !label.trim().is_empty()).collect()
}

fn attribute<'a>(element: &'a str, name: &str) -> &'a str {
    element.split_once(&format!(" {name}=\"")).unwrap().1.split('"').next().unwrap()
}

/// The colour of each line of a series, in the order in which they are first drawn.
fn colours(svg: &str) -> Vec<&str> {
    let mut found = Vec::new();
    for layer in svg.split("<g data-keys=").skip(1) {
        let colour = attribute(layer, "stroke");
        found.extend((!found.contains(&colour)).then_some(colour));
    }
    found
}

#[test]
fn every_kind_of_plot_is_written_in_every_format_at_the_given_size() {
    let folder =
        Folder::with_study(&fs::read_to_string(repository("tests/studies/gallery.md")).unwrap());
    for format in ["svg", "pdf", "png"] {
        let size = "--width 3in --height 180pt --font-size 7 --dpi 100";
        folder.study(&format!("figure s --engine cpu64 --format {format} {size}")).exits(0);
    }
    let written = files(&folder.path("figures"));
    assert_eq!(written.len(), 3 * 9, "eight plots and a replay's metric: {:?}", written.keys());
    assert!(!folder.path("reports").exists());
    for (path, bytes) in written {
        let text = String::from_utf8_lossy(&bytes);
        match path.extension().unwrap().to_str().unwrap() {
            "svg" => assert!(text.contains("width=\"3in\" height=\"2.5in\""), "{path:?}"),
            "pdf" => {
                assert!(text.contains("/MediaBox [0 0 216 180]") && text.contains("/FontFile2"))
            }
            _ => {
                let image = lodepng::decode24(&bytes).unwrap();
                assert_eq!((image.width, image.height), (300, 250));
                let is_coloured = |pixel: &&lodepng::RGB<u8>| pixel.r.abs_diff(pixel.b) > 60;
                assert!(
                    image.buffer.iter().filter(is_coloured).count() > 30,
                    "{path:?} has no data"
                );
            }
        }
    }
}

#[test]
fn text_keeps_its_size_at_any_width_and_the_same_results_give_the_same_bytes() {
    let folder = folder_with(&[("plot", "x = 'k'\ny = 'flown'")]);
    for points in [200.0, 500.0] {
        let svg = svg_of(&folder, &format!("--engine cpu64 --width {points}pt --font-size 9"));
        let units: f64 = attribute(&svg, "viewBox").split(' ').nth(2).unwrap().parse().unwrap();
        assert_near(
            attribute(&svg, "font-size").parse::<f64>().unwrap() * points / units,
            9.0,
            0.01,
        );
    }
    let [first, second] = [(); 2].map(|()| {
        folder.study("figure s --engine cpu64 -o f.pdf").exits(0);
        fs::read(folder.path("f.pdf")).unwrap()
    });
    assert_eq!(first, second);
}

#[test]
fn maths_is_typeset_in_files_and_a_mistake_in_it_gets_a_warning() {
    let labels = "x = 'k'\ny = 'flown'\nxlabel = 'slope $\\theta_0$'\nylabel = '$\\nosuch$ 質'";
    let folder = folder_with(&[("plot", labels)]);
    let ran = folder.study("figure s --engine cpu64 -o f.pdf").exits(0);
    ran.says("this maths is shown as typed").says("the fonts lack 質");
    let pdf = String::from_utf8_lossy(&fs::read(folder.path("f.pdf")).unwrap()).into_owned();
    assert!(pdf.contains("+Arimo-Italic") && pdf.contains("<03B8>"), "no italic θ");
    let svg = svg_of(&folder, "--engine cpu64");
    assert!(texts(&svg).windows(3).any(|own| own == ["slope", "θ", "0"]), "{:?}", texts(&svg));
}

#[test]
fn series_take_their_own_names_and_styles() {
    let plot = "x = 'turn'\ny = 'flown'\nby = 'k'\nwhere = 'k < 3'\nexpect = '0.1 * k'\n\
                [[series]]\nlabel = 'gain {= 10 * k}'\n\
                [[series]]\nwhere = \"engine == 'cpu'\"\nlabel = 'ours'\ncolour = '#123'\n\
                [[series]]\ny = 'expect'\nlabel = 'theory'\nline = 'dash-dot'\nwidth = 2";
    let svg = svg_of(&folder_with(&[("plot", plot)]), "--engine cpu,cpu64");
    assert_eq!(entries(&svg), ["ours", "cpu64", "gain 10", "gain 20", "theory"]);
    assert_eq!(colours(&svg), ["#112233", "#E69F00"]);
    let curve = svg.rsplit_once("data-answer").unwrap().1;
    assert_eq!(attribute(curve, "stroke-dasharray"), "120 40 20 40");
    assert_eq!(attribute(curve, "stroke-width"), "24");
}

#[test]
fn a_style_for_one_combination_gives_every_series_its_own_entry() {
    let plot = "x = 'turn'\ny = 'flown'\nby = 'k'\nwhere = 'k < 3'\n\
                [[series]]\nwhere = \"engine == 'cpu' and k == 2\"\nlabel = 'best'\nmarker = 'star'\n\
                [[series]]\nwhere = 'turn > 0'\nline = 'none'";
    let folder = folder_with(&[("plot", plot)]);
    folder.study("figure s --engine cpu,cpu64 -o f.svg").exits(0).says("Add its column to `by`");
    let entries = entries(&folder.read("f.svg"));
    assert_eq!(entries, ["cpu, k = 1", "best", "cpu64, k = 1", "cpu64, k = 2"]);
}

#[test]
fn a_value_keeps_its_colour_in_plots_and_replays_that_show_other_values() {
    let by_k = |rest: &str| format!("x = 'turn'\ny = 'flown'\nby = 'k'\n{rest}");
    let folder = folder_with(&[
        ("plot", &by_k("where = 'k > 1'\n[[series]]\nwhere = 'k == 2'\ncolour = 'black'")),
        ("plot", &by_k("")),
        ("plot", &by_k("where = 'k == 3'")),
        ("replay", "where = 'k != 2'\nby = ['turn', 'k']\nmetric = 'ball.x'"),
    ]);
    let [some, all, one, replay] =
        ["1", "2", "3", "replay-1"].map(|id| svg_of(&folder, &format!("{id} --engine cpu64")));
    let all = colours(&all);
    assert_eq!((all.len(), all[1]), (3, "#000000"));
    assert_eq!(colours(&some), all[1..]);
    assert_eq!(colours(&one), all[2..]);
    assert_eq!(colours(&replay), [all[0], all[2]]);
    folder.study("run --engine cpu64").exits(0);
    let page = folder.read("reports/s/index.html");
    let player = page.split_once("<stiction-replay").unwrap().1;
    let variants = player.split("\"colour\":\"").skip(1).map(|rest| &rest[..7]);
    assert_eq!(BTreeSet::from_iter(variants), BTreeSet::from([all[0], all[2]]));
}

#[test]
fn a_word_keeps_its_colour_in_any_column() {
    let cases = |column: &str, words: [&str; 2]| {
        let cases = words.map(|word| format!("{{ {column} = \"'{word}'\" }}")).join(", ");
        format!("duration = 0.05\ncases = [{cases}]\n[measure]\nflown = 'ball.dx'")
    };
    let folder = folder_with(&[
        ("run first", &cases("label", ["oak", "ice"])),
        ("plot", "x = 't'\ny = 'ball.x'\nby = 'label'"),
        ("params", "floor = \"'ice'\""),
        ("run second", &cases("floor", ["ice", "felt"])),
        ("plot", "x = 't'\ny = 'ball.x'\nby = 'floor'"),
    ]);
    let [first, second] = [1, 2].map(|id| svg_of(&folder, &format!("{id} --engine cpu64")));
    assert_eq!(colours(&first)[1], colours(&second)[0]);
    assert_ne!(colours(&second)[0], colours(&second)[1]);
}

#[test]
fn the_axis_of_an_engine_that_did_not_run_is_left_out() {
    let run = "duration = 0.05\n[sweep]\nk = [1, 2]\n'mujoco.impratio' = [1, 10]\n\
               [measure]\nflown = 'ball.dx'";
    let folder = folder_with(&[
        ("run options", run),
        ("plot", "kind = 'heatmap'\nx = 'k'\ny = 'mujoco.impratio'\nz = 'flown'"),
        ("plot", "x = 'k'\ny = 'flown'\nby = 'mujoco.impratio'"),
        ("plot", "kind = 'bar'\nx = 'mujoco.impratio'\ny = 'flown'"),
    ]);
    for id in [1, 2] {
        let svg = svg_of(&folder, &format!("{id} --engine cpu64"));
        assert!(!svg.contains("mujoco") && texts(&svg).contains(&"cpu64"), "{:?}", texts(&svg));
    }
    folder.study("figure s 3 --engine cpu64").exits(2).says("is an option of mujoco");
}

#[test]
fn series_look_different_even_where_colours_run_out() {
    let folder = folder_with(&[("plot", "x = 't'\ny = 'k * ball.x'\nby = ['k', 'turn']")]);
    let svg = svg_of(&folder, "--engine cpu64 -P k=1,2,3,4,5,6,7,8,9,10,11,12");
    let samples = svg.split("<g data-key=").filter(|layer| layer.contains("stroke-width=\"23\""));
    let looks = samples.skip(1).map(|layer| {
        let dashes = layer.contains("dasharray").then(|| attribute(layer, "stroke-dasharray"));
        (attribute(layer, "stroke"), dashes)
    });
    assert_eq!((entries(&svg).len(), BTreeSet::from_iter(looks).len()), (24, 24));
}

#[test]
fn colour_can_tell_a_column_apart_in_place_of_the_engines() {
    let plot = "x = 'turn'\ny = 'flown'\nby = 'k'\ncolour_by = 'k'";
    let svg = svg_of(&folder_with(&[("plot", plot)]), "--engine cpu,cpu64");
    assert_eq!(entries(&svg), ["k = 1", "k = 2", "k = 3", "cpu", "cpu64"]);
    assert_eq!(colours(&svg).len(), 3);
}

#[test]
fn angles_are_in_degrees_unless_the_cell_asks_for_radians() {
    let folder = folder_with(&[
        ("plot", "x = 'turn'\ny = 'flown'"),
        ("plot", "x = 'turn'\ny = 'flown'\nxunit = 'rad'"),
        ("plot", "kind = 'bar'\nx = 'turn'\ny = 'flown'"),
        ("plot", "x = 'k'\ny = 'flown'\nby = 'turn'"),
    ]);
    let wanted: [&[&str]; 4] =
        [&["turn (°)", "45", "90"], &["turn (rad)", "1.4"], &["90°"], &["turn = 90°"]];
    for (id, wanted) in (1..).zip(wanted) {
        let svg = svg_of(&folder, &format!("{id} --engine cpu64"));
        assert!(wanted.iter().all(|own| texts(&svg).contains(own)), "{:?}", texts(&svg));
    }
}

#[test]
fn an_engine_without_a_value_gets_no_entry_and_no_place_on_an_axis() {
    let value = "\"if(engine == 'cpu', 0 / 0, flown)\"";
    let folder = folder_with(&[
        ("plot", &format!("x = 'k'\ny = {value}")),
        ("plot", &format!("kind = 'bar'\nx = 'engine'\ny = {value}")),
        ("plot", &format!("kind = 'heatmap'\nx = 'k'\ny = 'turn'\nz = {value}")),
    ]);
    for id in 1..=3 {
        let svg = svg_of(&folder, &format!("{id} --engine cpu,cpu64"));
        assert!(
            texts(&svg).contains(&"cpu64") && !texts(&svg).contains(&"cpu"),
            "{:?}",
            texts(&svg)
        );
    }
}

#[test]
fn the_only_engine_with_values_leaves_the_colours_to_a_column() {
    let plot = |x: &str| format!("x = '{x}'\ny = \"if(engine == 'cpu', 0 / 0, flown)\"\nby = 'k'");
    let folder = folder_with(&[("plot", &plot("turn")), ("plot", &plot("t"))]);
    for id in [1, 2] {
        folder
            .study(&format!("figure s {id} --engine cpu,cpu64 -o f.svg"))
            .exits(0)
            .says("no finite value");
        assert_eq!(entries(&folder.read("f.svg")), ["k = 1", "k = 2", "k = 3"]);
    }
}

#[test]
fn a_figure_that_follows_another_value_says_so() {
    let folder = folder_with(&[("plot", "x = 'turn'\ny = 'flown'\nwhere = 'k == 2'")]);
    folder.study("figure s --engine cpu64 -P k=5").exits(0).says("shown for k = 5");
}

#[test]
fn a_hidden_entry_takes_its_series_and_their_curve_with_it() {
    let folder =
        folder_with(&[("plot lines", "x = 'turn'\ny = 'flown'\nby = 'k'\nexpect = '0.1 * k'")]);
    let whole = svg_of(&folder, "lines --engine cpu64");
    assert!(texts(&whole).contains(&"error / tolerance"));
    let hide = ["--hide", "k=2", "--hide", "allowed by the check"];
    let mut command = folder.command(&["figure", "s", "--engine", "cpu64", "--format", "svg"]);
    assert!(command.args(hide).output().unwrap().status.success());
    let svg = folder.read("figures/s-lines.svg");
    assert_eq!(entries(&svg), ["k = 1", "k = 3", "analytic"]);
    assert_eq!(colours(&svg), [colours(&whole)[0], colours(&whole)[2]]);
    assert_eq!(svg.matches("data-answer").count(), 2);
    assert!(!texts(&svg).contains(&"error / tolerance"));
    assert!(entries(&svg_of(&folder, "--engine cpu64 --no-legend")).is_empty());
}

#[test]
fn panels_share_one_legend_only_where_its_entries_mean_the_same_in_all() {
    let plot = ("plot", "x = 'k'\ny = 'flown'");
    let folder = folder_with(&[plot, ("plot", "x = 'flown'\ny = 'k'"), plot]);
    let grid = "--engine cpu,cpu64 --columns 2 --width 160mm --height 100mm";
    let svg = svg_of(&folder, grid);
    assert_eq!(entries(&svg), ["cpu", "cpu64"]);
    assert_eq!([attribute(&svg, "width"), attribute(&svg, "height")], ["160mm", "100mm"]);
    let letters = Vec::from_iter(texts(&svg).into_iter().filter(|text| text.starts_with('(')));
    assert_eq!(letters, ["(a)", "(b)", "(c)"]);
    assert!(entries(&svg_of(&folder, &format!("{grid} --no-legend"))).is_empty());
    folder.study("figure s --engine cpu64 --columns 3").exits(0);
    assert!(folder.path("figures/s.pdf").exists());
    folder.study("figure s --engine cpu64 --columns 1 --height 4cm").exits(2).says("need a height");

    let dotted = "x = 'k'\ny = 'flown'\n[[series]]\nwhere = \"engine == 'cpu'\"\nline = 'dotted'";
    let folder = folder_with(&[plot, ("plot", dotted)]);
    assert_eq!(texts(&svg_of(&folder, grid)).iter().filter(|&&own| own == "cpu64").count(), 2);
}

#[test]
fn a_pareto_front_has_the_rows_that_no_other_beats_and_says_what_gives_them() {
    let run = "cases = [{ k = 1, e = 5 }, { k = 2, e = 6 }, { k = 2, e = 3 }, { k = 3, e = 3 }, \
               { k = 4, e = 1 }, { k = 0.5, e = '0 / 0' }]\nduration = 0.01";
    let plot = "kind = 'pareto'\nx = 'k'\ny = 'e'";
    let study = [("params", "k = 1\ne = 1"), ("scene", FLIGHT), ("run r", run), ("plot", plot)];
    let folder = Folder::with_study(&cells(&study));
    folder.study("run --engine cpu64").exits(0);
    let page = folder.read("reports/s/index.html");
    assert!(page.contains("2 rows that another beats"));
    let is_shown = |setting: &str| page.contains(&format!("(cpu64, {setting})"));
    assert!(["k = 1, e = 5", "k = 2, e = 3", "k = 4, e = 1"].into_iter().all(is_shown));
    assert!(!["k = 2, e = 6", "k = 3, e = 3"].into_iter().any(is_shown));

    folder.write("studies/s.md", cells(&study).replace("x = 'k'", "x = 't'"));
    folder.study("run --engine cpu64").exits(2).says("not over time");
}

#[test]
fn bad_requests_are_refused_and_write_nothing() {
    let plot = ("plot", "x = 'k'\ny = 'flown'");
    let folder = folder_with(&[plot, ("plot empty", "x = 'k'\ny = '0 / 0'")]);
    folder.write("mine.svg", "<svg/>");
    for (arguments, words) in [
        ("3", "figure-2 (empty): 0 / 0 against k"),
        ("-o f.pdf", "a file holds one figure"),
        ("1 -o f.jpg", "not .jpg"),
        ("1 -o f.pdf --format png", "--format differs"),
        ("1 -o mine.svg", "was not written by `study`"),
        ("1 --width 85", "such as 85mm"),
        ("1 --width 1cm", "--width must be from 3.39cm"),
        ("1 --font-size NaN", "--font-size must be from"),
        ("1 --format png --dpi 2400", "at most 8,000 pixels"),
        ("1 --height 15mm", "need a height of"),
        ("1 --hide cpu46", "did you mean `cpu64`?"),
        ("--columns 2 --width 5cm", "2 columns need a --width of 6.81cm"),
        ("--columns 0", "--columns"),
        ("1 empty", "figure-2 has nothing to show"),
    ] {
        folder.study(&format!("figure s --engine cpu64 {arguments}")).exits(2).says(words);
    }
    assert_eq!(folder.read("mine.svg"), "<svg/>");
    assert!(!folder.path("figures").exists());
}

#[test]
fn a_series_table_that_cannot_apply_is_refused() {
    for (keys, words) in [
        ("[[series]]\ncolour = '#12345'", "is not a colour"),
        ("[[series]]\ncolour = 'blu'", "did you mean `blue`?"),
        ("[[series]]\ny = 'flow'", "unknown curve `flow`"),
        ("[[series]]\nwhere = 'k == 7'", "no row of the run matches"),
        ("[[series]]\nlabel = '{= kk}'", "`kk`"),
        ("[[series]]\nlabel = '{= k'", "never ends"),
        ("[[series]]\nwidth = 0", "from 0.1 to 5"),
        ("[[series]]\ny = 'expect'\nwhere = 'k == 1'", "one name and style for all rows"),
        ("kind = 'bar'\n[[series]]\nline = 'dotted'", "a bar has only"),
        ("colour_by = 'turn'", "unknown column of `by`"),
    ] {
        let folder =
            folder_with(&[("plot", &format!("x = 'k'\ny = 'flown'\nexpect = 'k'\n{keys}"))]);
        folder.study("figure s --list").exits(2).says(words);
    }
}
