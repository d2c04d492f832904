//! Springs that the reader adds between particles, and the text that keeps them in the study.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::input::SourceText;
use crate::input::toml::{self, Item};
use crate::notebook::{Block, Cell, CellKind, Study};
use crate::scene::math::{length, sub};
use crate::scene::{LinkOverride, Soft};

/// Two particles of one soft body.
#[derive(Clone, PartialEq, Deserialize)]
pub(super) struct Join {
    body: String,
    ends: [u32; 2],
}

/// Text to paste into the study.
#[derive(Serialize)]
pub(super) struct Lines {
    /// A sentence that says where.
    place: String,
    text: String,
}

/// The pairs that are particles of this body, and that no spring joins yet, each once.
pub(super) fn lacking(soft: &Soft, joined: &[Join]) -> Vec<[u32; 2]> {
    let ordered = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
    let mut linked: HashSet<[u32; 2]> = soft.links.iter().copied().map(ordered).collect();
    let own = joined.iter().filter(|join| join.body == *soft.name).map(|join| ordered(join.ends));
    own.filter(|&[a, b]| a != b && (b as usize) < soft.points.len() && linked.insert([a, b]))
        .collect()
}

/// Adds the springs to a body that has moved, as the study would have added them `at_start`.
pub(super) fn add(soft: &mut Soft, at_start: &Soft, joined: &[Join]) {
    let pairs = lacking(soft, joined);
    let rest_length = |(ends, link): (&[u32; 2], usize)| {
        let [a, b] = ends.map(|end| at_start.points[end as usize]);
        LinkOverride { length: Some(length(sub(b, a))), ..LinkOverride::new(link) }
    };
    let lengths = pairs.iter().zip(soft.links.len()..).map(rest_length);
    soft.overrides = soft.overrides.iter().copied().chain(lengths).collect();
    soft.links = soft.links.iter().copied().chain(pairs).collect();
}

/// What joins these pairs of a body, in the scene of a run. TOML takes each key once, so it depends
/// on how the body lists the springs that it has.
pub(super) fn lines(study: &Study, run: usize, body: &str, pairs: &[[u32; 2]]) -> Option<Lines> {
    let scene = scene_of(study, run)?;
    let source = SourceText::new("", &*scene.text);
    let whole = source.span(0..scene.text.len());
    let cell = toml::parse(&scene.text, &whole, &|range| whole.part(range)).ok()?;
    let table = cell.get("soft")?.table().ok()?.get(body)?.table().ok()?;
    let file = &study.source.path;
    let particles = pairs.iter().map(|[a, b]| format!("particles = [{a}, {b}]"));
    let is_inline = |item: &Item| item.span.text().starts_with('{');
    let (place, had) = match table.get("spring") {
        None => {
            let line = scene.line + table.span.line();
            (format!("add this to `[soft.{body}]`, below line {line} of {file}"), &[][..])
        }
        Some(list) if list.each().iter().all(is_inline) => {
            let line = scene.line + list.span.line();
            (format!("put this in place of `spring`, at line {line} of {file}"), list.each())
        }
        Some(_) => {
            let line = scene.line + scene.text.lines().count();
            let tables = particles.map(|own| format!("[[soft.{body}.spring]]\n{own}"));
            return Some(Lines {
                place: format!("add this to the end of the scene, below line {line} of {file}"),
                text: Vec::from_iter(tables).join("\n"),
            });
        }
    };
    let had = had.iter().map(|item| item.span.text().to_owned());
    let all = Vec::from_iter(had.chain(particles.map(|own| format!("{{ {own} }}"))));
    Some(Lines { place, text: format!("spring = [{}]", all.join(", ")) })
}

/// The nearest `scene` cell above a run.
fn scene_of(study: &Study, run: usize) -> Option<&Cell> {
    let cells = study.blocks.iter().filter_map(|block| match block {
        Block::Cell(cell) => Some(cell),
        Block::Prose(_) => None,
    });
    let above = cells.take_while(|cell| cell.kind != CellKind::Run(run));
    above.filter(|cell| cell.kind == CellKind::Scene).last()
}
