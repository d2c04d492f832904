//! Several figures as the lettered panels of one drawing.

use super::chart::{Drawn, EDGE, Picture, legend};
use super::drawing::{Drawing, Label, Layer};
use super::figure::{Figure, Marks, Series};
use super::kind;
use super::style::{INK, Style};
use super::text::{FONT_SIZE, Text};

/// There is a letter for each.
pub(crate) const MOST_PANELS: usize = 26;
/// The room for a panel's letter, px.
const HEADING: f64 = FONT_SIZE;

/// One figure in this width and, unless it cannot fit, this height.
pub(super) fn single(figure: &Figure, width: f64, height: Option<f64>) -> Drawn<Drawing> {
    match height {
        Some(height) => Picture::fill(figure, (width, height), kind::draw),
        None => Ok(Picture::draw(figure, width, kind::draw)?.0),
    }
}

/// The same for several, row by row.
pub(super) fn draw(
    figures: &[Figure],
    columns: usize,
    width: f64,
    height: Option<f64>,
) -> Drawn<Drawing> {
    let shared = shared_legend(figures);
    let foot = shared.as_ref().map(|own| Picture::draw(own, width, legend::draw)).transpose()?;
    let foot = foot.map(|own| own.0);
    let rows = figures.len().div_ceil(columns) as f64;
    let left_over = height.map(|all| all - foot.as_ref().map_or(0.0, |own| own.height));
    // Rounded down, so that the rows never add up to more than the whole.
    let each = (width / columns as f64, left_over.map(|all| (all / rows - HEADING).floor()));

    let mut whole = Drawing { width, height: 0.0, description: String::new(), layers: Vec::new() };
    let (mut letters, mut descriptions) = ('a'..='z', Vec::new());
    for row in figures.chunks(columns) {
        let top = whole.height;
        for ((column, figure), letter) in row.iter().enumerate().zip(&mut letters) {
            let figure = Figure { is_bare: figure.is_bare || shared.is_some(), ..figure.clone() };
            let (panel, left) = (single(&figure, each.0, each.1)?, each.0 * column as f64);
            let heading = Text::new(&format!("({letter})")).wrapped(each.0, 1, 0.0);
            let labels = vec![Label::level(heading, (left + EDGE, top + 2.0), (0.0, 0.0), INK)];
            whole.layers.push(Layer { labels, ..Layer::default() });
            descriptions.push(format!("({letter}) {}", panel.description));
            whole.place(panel, (left, top + HEADING));
        }
    }
    if let Some(foot) = foot {
        whole.place(foot, (0.0, whole.height));
    }
    let height = whole.height.max(height.unwrap_or(0.0));
    Ok(Drawing { height, description: descriptions.join("; "), ..whole })
}

/// A figure with nothing but the entries of all the legends. `None` if a label or a style would have
/// two meanings there, so that each panel needs its own.
fn shared_legend(figures: &[Figure]) -> Option<Figure> {
    let has_legend = |own: &&Figure| !own.is_bare && own.marks != Marks::Heatmap;
    let mut shared = Figure { marks: figures.iter().find(has_legend)?.marks, ..Figure::default() };
    let has_swatches = |own: &Figure| matches!(own.marks, Marks::Bar | Marks::Histogram);
    for figure in figures.iter().filter(has_legend) {
        if has_swatches(figure) != has_swatches(&shared) {
            return None;
        }
        for (_, key) in figure.keys() {
            match shared.legend.iter().find(|own| own.label == key.label || own.style == key.style)
            {
                Some(known) if known != key => return None,
                Some(_) => {}
                None => shared.legend.push(key.clone()),
            }
        }
        shared.limits.extend(figure.limits.iter().cloned());
        let bands = figure.curves.iter().filter(|own| !own.tolerances.is_empty());
        shared.curves.extend(bands.cloned());
    }
    shared.legend.sort_by_key(|key| key.is_variant);
    // A legend shows only the entries that describe some series.
    let keys = (0..shared.legend.len()).collect();
    shared.series.push(Series { keys, ..Series::new(String::new(), Style::LINE) });
    Some(shared)
}
