//! No value of any parameter leaves a figure of the library without rows. The study is read once,
//! and only its grids again for each value, so nothing is simulated.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::*;
use crate::formula::Formula;
use crate::input::limits;
use crate::notebook::{Role, slot};
use crate::scene::Value;
use crate::scene::settings::{Domain, Setting};

/// The `where` of each plot, table, replay and inline value of a run.
fn filters(study: &Study, run: usize) -> Vec<&Formula> {
    let plots = study.plots.iter().map(|own| (own.run, &own.filter, &own.caption));
    let tables = study.tables.iter().map(|own| (own.run, &own.filter, &own.caption));
    let replays = study.replays.iter().map(|own| (own.run, &own.filter, &own.caption));
    let cells = Vec::from_iter(plots.chain(tables).chain(replays));
    let prose = study.blocks.iter().filter_map(|block| match block {
        Block::Prose(prose) => Some(prose),
        Block::Cell(_) => None,
    });
    let inlines = prose.chain(cells.iter().flat_map(|cell| cell.2)).flat_map(|own| &own.inlines);
    let inlines = inlines.filter(|own| own.run == Some(run)).map(|own| &own.filter);
    let all = cells.iter().filter(|cell| cell.0 == run).map(|cell| cell.1).chain(inlines);
    all.flatten().map(|filter| &filter.formula).collect()
}

/// What each control may send: values that the study has, others around them, and every word.
fn choices(grid: &Arc<Grid>) -> BTreeSet<String> {
    let rows = grid.rows(true, "").unwrap();
    let (mut choices, mut values) = (BTreeSet::new(), rows.first().to_vec());
    for row in [0, rows.len() / 2, rows.len() - 1] {
        rows.fill(row, &mut values);
        for (index, parameter) in grid.parameters.iter().enumerate() {
            let name = &parameter.name;
            let own = match (parameter.value(values[index]), Setting::named(name).map(|s| s.domain))
            {
                _ if index == slot::WORLD || parameter.role == Role::Series => Vec::new(),
                (_, Some(Domain::Words(words))) => words.iter().map(|&word| word.into()).collect(),
                (Some(Value::Flag(_)), _) => vec!["true".into(), "false".into()],
                (Some(Value::Word(word)), _) => vec![format!("'{word}'")],
                (Some(Value::Number(x)), _)
                    if index == slot::WORLDS || x >= 2.0 && x.fract() == 0.0 =>
                {
                    [1.0, x, x + 1.0].map(|x| x.to_string()).into()
                }
                (Some(Value::Number(x)), _) => [x, 1.37 * x + 0.01].map(|x| x.to_string()).into(),
                (None, _) => Vec::new(),
            };
            choices.extend(own.iter().map(|value| format!("{name}={value}")));
        }
    }
    choices
}

/// Tries each choice on each figure, and counts those that match no row, and so have to follow.
fn followed(origin: &Origin, source: Arc<SourceText>) -> usize {
    let study = load(origin, Arc::clone(&source), &[]).unwrap();
    let mut reading = Reading::new(origin);
    let document = markdown::split(&source, &mut reading.warnings).unwrap();
    let declared = Declared::read(&document, &source.text, &[], &mut reading).unwrap();
    let pieces = document.cells().filter(|cell| cell.1.kind == Kind::Run).map(|cell| cell.0);
    let mut followed = 0;
    for (index, (piece, run)) in pieces.zip(&study.runs).enumerate() {
        let written = run.grid.rows(true, "").unwrap();
        let mut filters = filters(&study, index);
        filters.retain(|filter| !written.shown_by("cpu", filter).is_empty());
        // A figure that picks only by engine or by result has all rows to pick from.
        filters.retain(|filter| filter.names().any(|name| run.grid.slot(name).is_some()));
        for choice in choices(&run.grid).iter().filter(|_| !filters.is_empty()) {
            let overrides = &Override::parse_all(&[choice]).unwrap();
            let params = &declared.params[..declared.params_above[piece]];
            let context =
                Context { params, overrides, models: &declared.models[piece], declared: &declared };
            // A value that the study refuses shows as an error, and not as an empty figure.
            let Ok(grid) = Grid::new(context, &declared.runs[index]) else { continue };
            let Ok(rows) = grid.rows(true, "") else { continue };
            let mut strict = Grid::clone(&grid);
            strict.as_written = None;
            let strict = Arc::new(strict).rows(true, "").unwrap();
            for filter in filters.iter().filter(|own| strict.shown_by("cpu", own).is_empty()) {
                let shown = rows.shown_by("cpu", filter);
                assert!(!shown.is_empty(), "{}: -P {choice} blanks {}", study.name, filter.text());
                followed += 1;
            }
        }
    }
    followed
}

/// Another engine is most often compared with `cpu` alone, as in `--engine cpu,mujoco`.
#[test]
fn every_figure_of_the_library_shows_cpu() {
    for origin in Origin::library() {
        let study = load(&origin, origin.read(limits::STUDY_BYTES).unwrap(), &[]).unwrap();
        let plots = study.plots.iter().map(|own| (own.run, &own.filter));
        let tables = study.tables.iter().map(|own| (own.run, &own.filter));
        let replays = study.replays.iter().map(|own| (own.run, &own.filter));
        for (run, filter) in plots.chain(tables).chain(replays) {
            let Some(filter) = filter else { continue };
            let rows = study.runs[run].grid.rows(true, "").unwrap();
            let shown = rows.shown_by("cpu", &filter.formula);
            assert!(!shown.is_empty(), "{}: {}", study.name, filter.formula.text());
        }
    }
}

#[test]
fn no_control_blanks_a_figure_of_the_library_or_the_starter() {
    let of_study = |origin: &Origin| followed(origin, origin.read(limits::STUDY_BYTES).unwrap());
    let library: usize = Vec::from_iter(Origin::library()).par_iter().map(of_study).sum();
    let starter = SourceText::new("starter.md", include_str!("../../cli/commands/starter.md"));
    let starter = followed(&Origin::Library("starter.md".into()), starter);
    assert!(library > 100 && starter > 0, "only {library} and {starter} figures had to follow");
}
