//! The study format: what a study means, and what is said when it means nothing.

mod bad_input;
mod cases_files;
mod coarse_steps;
mod coasting;
mod damage;
mod encodings;
mod following;
mod formulas;
mod joints;
mod library;
mod limits;
mod lints;
mod mechanisms;
mod model_files;
mod parameters;
mod parts;
mod polyhedra;
mod saved_files;
mod scenes;
mod settings;

use stiction::{Diagnostic, Study};

use crate::common::{Csv, Folder, cells};

/// A small sound study, for tests to change.
const SOUND: &str = r#"# Slope

A box slides.

```toml params
mu = 0.5
theta = "40 * deg"
```

Its friction is `{= mu}`.

```toml scene
friction = "mu"

[body.ramp]
plane = [0, 0, 1]
rotate = [0, "theta", 0]

[body.crate]
box = [0.2, 0.2, 0.05]
frame = "ramp"
pos = [0, 0, 0.05]
```

```toml run slide
duration = 0.05

[sweep]
mu = [0.25, 0.5]

[measure]
accel = { value = "crate.speed", reduce = "slope" }
```

```toml check
name = "Coulomb, with μ"
value = "accel"
expect = "g * (sin(theta) - mu * cos(theta))"
rel = 1e-3
```

```toml plot
x = "mu"
y = "accel"
```

At most `{= max(accel) where mu > 0.3}`.
"#;

/// The sound study, with the first `old` in it replaced.
#[track_caller]
fn changed(old: &str, new: &str) -> String {
    assert!(SOUND.contains(old), "no {old:?} in the study");
    SOUND.replacen(old, new, 1)
}

/// The sound study, with more lines at the end of its scene, in the table of the crate.
fn with_scene(lines: &str) -> String {
    changed("pos = [0, 0, 0.05]\n", &format!("pos = [0, 0, 0.05]\n{lines}\n"))
}

fn open(text: &str) -> Result<Study, Diagnostic> {
    Study::open(Folder::with_study(text).path("studies/s.md"), &[])
}

/// Asserts that a diagnostic about `text` says these words, with a hint, and a caret under `marked`.
#[track_caller]
fn assert_points_at(diagnostic: &Diagnostic, text: &str, marked: &str, words: &str) {
    let shown = diagnostic.to_string();
    assert!(shown.contains(words) && shown.contains("hint:"), "no {words:?} in:\n{shown}");
    let (_, line) = diagnostic.place().unwrap_or_else(|| panic!("no place in:\n{shown}"));
    let source = text.lines().nth(line - 1).unwrap();
    let lines: Vec<&str> = shown.lines().collect();
    let carets = lines.iter().rposition(|line| line.trim_end().ends_with('^')).unwrap();
    let above = lines[carets - 1].chars().zip(lines[carets].chars());
    let under: String = above.filter(|(_, mark)| *mark == '^').map(|(c, _)| c).collect();
    assert!(source.contains(marked) && under == marked, "{marked:?} is not marked in:\n{shown}");
}

#[track_caller]
fn refuses(text: &str, marked: &str, words: &str) {
    match open(text) {
        Ok(_) => panic!("this was accepted:\n{text}"),
        Err(error) => assert_points_at(&error, text, marked, words),
    }
}

#[track_caller]
fn warns(text: &str, marked: &str, words: &str) {
    let study = open(text).unwrap();
    let warning = study.warnings().first().unwrap_or_else(|| panic!("no warning for:\n{text}"));
    assert!(!warning.is_error());
    assert_points_at(warning, text, marked, words);
}

/// A study of this scene, about which there is nothing else to say.
fn scene(scene: &str) -> String {
    cells(&[("scene", scene), ("run r", ""), ("check", "value = 'g'\nabove = 0")])
}

/// Asserts that a scene gets no warning.
#[track_caller]
fn quiet(text: &str) {
    let study = open(&scene(text)).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(study.warnings().first().map(ToString::to_string), None);
}

/// The table of a run that takes no step, with these `params` and this run cell.
#[track_caller]
fn rows(params: &str, run: &str, arguments: &str) -> Csv {
    rows_of_scene(params, "[body.ball]\nsphere = 1", &format!("duration = 0\n{run}"), arguments)
}

#[track_caller]
fn rows_of_scene(params: &str, scene: &str, run: &str, arguments: &str) -> Csv {
    let folder = Folder::with_study(&format!(
        "# Rows\n\n```toml params\n{params}\n```\n\n```toml scene\n{scene}\n```\n\n```toml run r\n{run}\n```\n"
    ));
    folder.study(&format!("run --engine cpu64 {arguments}")).exits(0);
    folder.table("s", "r")
}
