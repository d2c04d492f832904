//! A figure follows the value that `-P` chooses, where its `where` names another.

use crate::common::{FLIGHT, Folder, cells};

const RUN: &str = "duration = 0.1
cases = [{ label = 'ice', mu = 0.1 }, { label = 'oak', mu = 0.5 }]
[sweep]
v = [1, 2, 4]
height = [0, 10]
[measure]
far = 'ball.dx'";

/// A study with this `where` in a plot, a table, a replay and the mean of the rows' ids.
fn folder(filter: &str) -> Folder {
    let view = |keys: &str| format!("{keys}\nwhere = \"{filter}\"");
    let study = cells(&[
        (
            "params",
            "v = 1\nheight = 0\nmu = 0.3\ntwice = '2 * v'\nid = '100 * mu + v + 10 * height'",
        ),
        ("scene", "[body.ball]\nsphere = 0.1\nvelocity = ['v', 0, 0]\npos = [0, 0, 'height']"),
        ("run r", RUN),
        ("plot", &view("x = 'v'\ny = 'far'")),
        ("plot", &view("x = 't'\ny = 'ball.x'")),
        ("table", &view("columns = ['v', 'far']")),
        ("replay", &view("")),
    ]);
    Folder::with_study(&format!("{study}\nIds: `{{= mean(id) where {filter}}}`."))
}

fn page(filter: &str, arguments: &str) -> String {
    let folder = folder(filter);
    folder.study(&format!("run --engine cpu64 {arguments}")).exits(0);
    folder.read("reports/s/index.html")
}

#[test]
fn every_kind_of_figure_shows_the_rows_that_take_the_place_of_its_own_and_says_so() {
    for (filter, arguments, ids, instead) in [
        ("v == 2 and height == 10 and label == 'oak'", "-P v=3", "153", "v = 3"),
        ("twice == 4 and height == 0 and mu < 0.2", "-P v=3", "13", "twice = 6"),
        ("(v < 1.5 or v > 3) and height == 0 and mu < 0.2", "-P v=2", "12", "v = 2"),
        ("v == 2 and height == 10 and label == 'oak'", "-P label=ice", "112", "label = ice"),
        ("v == 2 and height == 0 and mu == 0.5", "-P mu=0.7", "72", "mu = 0.7"),
        ("v == 2 and height == 10 and mu == 0.5", "-P v=2,3 -P height=1", "62", "height = 1"),
        ("v == 2 and height == 0 and far > 0.01", "-P v=3", "33", "v = 3"),
    ] {
        let page = page(filter, arguments);
        assert!(!page.contains("Nothing to show"), "{filter}");
        assert_eq!(page.matches(&format!("Shown for <b>{instead}</b>")).count(), 4, "{filter}");
        assert!(page.contains(&format!("{ids} [here {instead}]")), "{filter}");
    }
}

#[test]
fn a_figure_that_still_has_rows_of_its_own_shows_only_those() {
    let page = page("v == 2 and height == 0 and mu == 0.5", "-P v=2,3");
    assert!(!page.contains("Shown for") && page.contains(">52<"));
}

#[test]
fn a_question_about_the_results_may_have_no_rows_for_an_answer() {
    for filter in ["far > 0.15", "v == 4 and far > 0.15"] {
        assert_eq!(page(filter, "-P v=1").matches("Nothing to show").count(), 4, "{filter}");
    }
}

#[test]
fn a_chip_shows_the_value_that_was_run() {
    let page = page("v == 2", "-P mu=1/4");
    assert!(page.contains("<ins>1/4</ins>") && page.matches("<ins>").count() == 1);
}

#[test]
fn a_label_that_picks_the_cases_of_one_run_leaves_those_of_another_alone() {
    let run = |label: &str| format!("cases = [{{ label = '{label}' }}, {{ label = 'oak' }}]");
    let folder = Folder::with_study(&cells(&[
        ("scene", FLIGHT),
        ("run a", &run("ice")),
        ("run b", &run("felt")),
    ]));
    folder.study("run --engine cpu64 -P label=ice").exits(0);
    assert_eq!(folder.table("s", "a").texts("label"), ["ice"]);
    assert_eq!(folder.table("s", "b").texts("label"), ["felt", "oak"]);
}
