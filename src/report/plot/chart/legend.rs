//! The legend. plotters' own is one column over the data; this flows in rows under the axes, where
//! it can cover nothing.

use plotters::prelude::*;

use super::series::{line, marker, of_sample};
use super::{Drawn, EDGE, Picture, answer};
use crate::report::plot::drawing::{Label, Layer, Pixel};
use crate::report::plot::figure::{ALLOWED, Figure, Key, Marks, Sample};
use crate::report::plot::style::INK;
use crate::report::plot::text::{Block, FONT_SIZE, Text};

/// The width of an entry's sample, and where its label starts, px.
const SAMPLE: f64 = 26.0;
const LABEL: f64 = 31.0;
/// The gaps between entries, and between rows, px.
const GAP: f64 = 14.0;
const LEADING: f64 = 3.0;
const MOST_LINES: usize = 3;
/// How far above the baseline a sample stands, px.
const MIDDLE: f64 = 0.35 * FONT_SIZE;

/// A label, and the key that it belongs to with its index. That of bands and limits has none.
struct Entry<'a> {
    label: Block,
    key: Option<(usize, &'a Key)>,
}

impl Entry<'_> {
    fn is_variant(&self) -> bool {
        self.key.is_some_and(|key| key.1.is_variant)
    }

    /// How far to its right the next one starts, px.
    fn advance(&self) -> f64 {
        LABEL + self.label.width + GAP
    }
}

pub(crate) fn draw(picture: &mut Picture<'_>) -> Drawn {
    let figure = picture.figure;
    if figure.is_bare || figure.marks == Marks::Heatmap {
        return Ok(());
    }
    let left = if picture.is_narrow() { 2.0 * EDGE } else { 40.0 };
    for row in rows(figure, picture.width - EDGE - left) {
        let (mut x, top) = (left, picture.bottom);
        let baseline = top + row.iter().map(|entry| entry.label.ascent).fold(0.0, f64::max);
        for entry in row {
            // A page needs the place to close the gap that a hidden entry leaves in a download.
            let key = entry.key.map_or(String::new(), |key| format!("data-key=\"{}\" ", key.0));
            let tag = format!("{key}data-place=\"{x:.1} {top:.1} {:.1}\"", entry.advance());
            let (corner, y) = ((x + LABEL, baseline - entry.label.ascent), baseline - MIDDLE);
            let (start, advance) = ((x, y), entry.advance());
            picture.bottom = picture.bottom.max(baseline + entry.label.descent + LEADING);
            picture.write(&tag, [Label::level(entry.label, corner, (0.0, 0.0), INK)]);
            match entry.key {
                Some((_, key)) => draw_sample(picture, key, start, &tag)?,
                None => {
                    picture.layer(Layer::tagged(tag)).draw(&swatch(start, answer::band_fill()))?
                }
            }
            x += advance;
        }
    }
    Ok(())
}

/// The entries from left to right, in as many rows of this width as they need.
fn rows(figure: &Figure, width: f64) -> Vec<Vec<Entry<'_>>> {
    let keys = figure.keys().map(|key| (&*key.1.label, Some(key)));
    let mut rows: Vec<Vec<Entry<'_>>> = Vec::new();
    for (label, key) in keys.chain(figure.has_checks().then_some((ALLOWED, None))) {
        let entry = Entry { label: Text::new(label).wrapped(width - LABEL, MOST_LINES, 0.0), key };
        let fits = |row: &[Entry<'_>]| {
            row.iter().chain([&entry]).map(Entry::advance).sum::<f64>() - GAP <= width
        };
        // The variants start a row of their own.
        let joins = |row: &[Entry<'_>]| !entry.is_variant() || row[0].is_variant();
        match rows.last_mut() {
            Some(row) if fits(row) && joins(row) => row.push(entry),
            _ => rows.push(vec![entry]),
        }
    }
    rows
}

fn swatch((x, y): Pixel, fill: ShapeStyle) -> Rectangle<Pixel> {
    Rectangle::new([(x + 8.0, y - 6.0), (x + SAMPLE, y + 6.0)], fill)
}

fn draw_sample(picture: &mut Picture<'_>, key: &Key, (x, y): Pixel, tag: &str) -> Drawn {
    let (style, canvas) = (key.style, picture.layer(Layer::tagged(tag)));
    match key.sample {
        Sample::Curve => {}
        Sample::Series if matches!(picture.figure.marks, Marks::Bar | Marks::Histogram) => {
            return canvas.draw(&swatch((x, y), style.fill()));
        }
        Sample::Series => canvas.draw(&marker((x + SAMPLE / 2.0, y), style))?,
        Sample::Dots => {
            let places = [0.2, 0.5, 0.8].map(|share| (x + share * SAMPLE, y));
            places.into_iter().try_for_each(|at| canvas.draw(&marker(at, of_sample(style))))?;
        }
    }
    let canvas = picture.layer(Layer::tagged(tag).dashed(style.dash));
    canvas.draw(&line([(x, y), (x + SAMPLE, y)], style))
}
