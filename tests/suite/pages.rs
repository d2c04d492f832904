//! What a page says around its results: its parameters, its own words, its angles, and what it leaves out.

use crate::common::{Folder, cells};

const BALL: &str = "[body.ball]\nsphere = 0.1";
const FALL: &str = "duration = 'dt'\n[measure]\nfall = { value = '-ball.dz', unit = 'm' }";

/// The first `<main>` of a page, as the reader sees it: without tags, and without the cells' source.
fn text_of(folder: &Folder, page: &str) -> String {
    let html = folder.read(&format!("reports/{page}"));
    let main = html.split_once("<main").unwrap().1.split_once("</main>").unwrap().0;
    let outputs = main.split("<details class=\"source\">").enumerate().map(|(index, part)| {
        if index == 0 { part } else { part.split_once("</details>").unwrap().1 }
    });
    let outputs = String::from_iter(outputs);
    outputs.split('<').filter_map(|part| Some(part.split_once('>')?.1)).collect()
}

#[track_caller]
fn assert_holds(text: &str, all: &[&str]) {
    for words in all {
        assert!(text.contains(words), "no {words:?} in {text}");
    }
}

#[test]
fn a_parameter_is_shown_whole_however_it_is_written() {
    let params = "a = '''1\n  + 2 * if(g == 1,\n 3, 4)'''  # x = 1\nlabel = 'no. #1'\n[solver]\ndirect = false";
    let folder =
        Folder::with_study(&cells(&[("params", params), ("scene", BALL), ("run r", FALL)]));
    folder.study("run --engine cpu64").exits(0);
    let chips = "a = 1 + 2 * if(g == 1, 3, 4)label = no. #1solver.direct = false\n";
    assert_holds(&text_of(&folder, "s/index.html"), &[chips]);
}

#[test]
fn a_page_carries_only_as_much_of_the_maths_font_as_it_needs() {
    let sizes = ["No maths.", r"$\sqrt{\mu / 2}$", r"$\mathcal L \oplus x$"].map(|prose| {
        let folder = Folder::with_study(&(cells(&[("scene", BALL), ("run r", FALL)]) + prose));
        folder.study("run --engine cpu64").exits(0);
        let page = folder.read("reports/s/index.html");
        page.split_once("font/woff2;base64,").map_or(0, |(_, font)| font.find(')').unwrap())
    });
    assert!(sizes[0] == 0 && sizes[1] > 0 && sizes[2] > 2 * sizes[1], "{sizes:?}");
}

#[test]
fn pages_explain_the_engines_the_known_verdict_and_the_tolerance() {
    let check = "value = 'fall'\nbelow = 5e-6\nknown = [{ up_to = 1, because = 'It falls.' }]";
    let folder = Folder::with_study(&cells(&[("scene", BALL), ("run r", FALL), ("check", check)]));
    folder.study("run --engine cpu64").exits(0);
    let [page, index] = ["s/index.html", "index.html"].map(|page| text_of(&folder, page));
    let both = ["own solver, on the processor in double precision", "not counted as a failure"];
    assert_holds(&page, &both);
    assert_holds(&index, &both);
    assert_holds(&page, &["for a stated reason: It falls."]);
    assert_holds(&index, &["the worst error is 85 µm, where 5 µm is allowed"]);
    assert!(!page.contains("single precision") && !page.contains("unsupported"), "{page}");
}

#[test]
fn angles_are_shown_in_degrees_only_where_the_study_writes_them_so() {
    let scene = format!("{BALL}\nrotate = [0, 'tilt', 0]");
    for (tilts, within, shown) in [
        ("'30 * deg', '60 * deg'", "'0.05 * deg'", ["30°, 60°", "0.05°", "At most 60°."]),
        ("0.5, 1", "1e-3", ["0.5, 1", "0.001", "At most 1."]),
    ] {
        let run = format!("duration = 'dt'\n[sweep]\ntilt = [{tilts}]\n[measure]\nw = 'ball.qw'");
        let check = format!("value = 'tilt'\nexpect = 'tilt + 1e-4'\nabs = {within}");
        let study = cells(&[("scene", &scene), ("run r", &run), ("check", &check)]);
        let prose = "\nAt most `{= max(tilt)}`. At least `{= min(tilt)}` rad.";
        let folder = Folder::with_study(&(study + prose));
        folder.study("run --engine cpu64").exits(0);
        let page = text_of(&folder, "s/index.html");
        assert_holds(&page, &shown);
        assert!(!page.contains("° rad"), "{page}");
        assert_holds(&text_of(&folder, "index.html"), &[&format!("of {}", shown[1])]);
        assert!(folder.table("s", "r").numbers("tilt")[0] < 1.0, "files hold radians");
    }
}

#[test]
fn an_engine_that_is_not_on_the_machine_has_no_axis_row_or_column() {
    let run = FALL.replace("[measure]", "[sweep]\nmine.softness = [7, 9]\n[measure]");
    let (table, check) =
        ("columns = ['engine', 'mine.softness', 'fall']", "value = 'fall'\nbelow = 1");
    let study = cells(&[("scene", BALL), ("run r", &run), ("table", table), ("check", check)]);
    let folder = Folder::with_study(&study);
    let engines =
        "[engine.mine]\ncommand = ['./absent']\ndefault = true\n[engine.gpu]\ndefault = false";
    folder.write("engines.toml", engines);
    folder.study("run").exits(0);
    let page = text_of(&folder, "s/index.html");
    let body = page.split_once("study run").unwrap().0;
    assert_eq!(body.matches("mine").count(), 1, "{body}");
    assert_holds(body, &["mine is not on this machine"]);
    assert!(!folder.read("reports/index.html").contains("data-engine=\"mine\""));
    assert_holds(&text_of(&folder, "index.html"), &["mine is not on this machine"]);
}

#[test]
fn a_timed_run_has_one_note_on_its_times() {
    let run = "duration = 0.05\n[sweep]\ng = [1, 2, 3]\n[measure]\ntime = 'cost.step_time'";
    let folder = Folder::with_study(&cells(&[("scene", BALL), ("run r", run)]));
    folder.study("run --engine cpu,cpu64").exits(0);
    assert_eq!(text_of(&folder, "s/index.html").matches("spread").count(), 1);
    assert!(folder.table("s", "r").texts("note").iter().all(|note| note.contains("spread")));
}

#[test]
fn a_table_of_several_engines_says_whose_each_row_is() {
    let study = cells(&[("scene", BALL), ("run r", FALL), ("table", "columns = ['1 + fall']")]);
    for (engines, head) in [("cpu64", "\n1 + fall\n"), ("cpu,cpu64", "\nengine1 + fall\n")] {
        let folder = Folder::with_study(&study);
        folder.study(&format!("run --engine {engines}")).exits(0);
        assert_holds(&text_of(&folder, "s/index.html"), &[head]);
    }
}
