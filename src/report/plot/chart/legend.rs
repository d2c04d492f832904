//! The legend. plotters' own is one column over the data; this flows in rows under the axes, where
//! it can cover nothing.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::picture::{Canvas, Pixel};
use super::series::{dashed, dot, marker};
use super::text::{FONT_SIZE, fitted, font, text_width};
use super::{Drawn, Picture, answer, stroke};
use crate::report::plot::figure::Marks;
use crate::report::plot::style::{INK, LINE_WIDTH, MUTED};

/// The width of an entry's sample, and where its label starts, px.
const SAMPLE: f64 = 30.0;
const LABEL: f64 = 36.0;
const ROW: f64 = FONT_SIZE * 1.6;
const GAP: f64 = 16.0;

/// Places entries from left to right, in as many rows as they need.
struct Flow {
    left: f64,
    right: f64,
    next: Pixel,
}

impl Flow {
    /// Writes an entry's label, and returns the left end of its sample.
    fn place(&mut self, canvas: &Canvas<'_>, label: &str) -> Drawn<Pixel> {
        let label = fitted(label, self.right - self.left - LABEL);
        let width = LABEL + text_width(&label);
        if self.next.0 + width > self.right {
            self.break_row();
        }
        let (x, y) = self.next;
        self.next.0 += width + GAP;
        canvas.draw(&Text::new(label, (x + LABEL, y), font(INK, HPos::Left)))?;
        Ok((x, y))
    }

    fn break_row(&mut self) {
        if self.next.0 > self.left {
            self.next = (self.left, self.next.1 + ROW);
        }
    }
}

pub(crate) fn draw(picture: &mut Picture<'_>) -> Drawn {
    let figure = picture.figure;
    let left = if picture.is_narrow() { 6.0 } else { 40.0 };
    let next = (left, picture.bottom + ROW * 0.6);
    let mut flow = Flow { left, right: picture.width - 4.0, next };
    let keys = figure.legend.iter().enumerate().filter(|(_, key)| !key.label.is_empty());
    for (index, key) in keys.filter(|_| figure.marks != Marks::Heatmap) {
        let (style, entry) = (key.style, format!("data-key=\"{index}\""));
        // The grey entries, which explain markers and dashes, start a row of their own.
        if style.colour == MUTED && style.variant == 0 {
            flow.break_row();
        }
        let canvas = picture.layer(&entry)?;
        let (x, y) = flow.place(&canvas, &key.label)?;
        if matches!(figure.marks, Marks::Bar | Marks::Histogram) {
            let corners = [(x + 12.0, y - 6.0), (x + SAMPLE, y + 6.0)];
            canvas.draw(&Rectangle::new(corners, style.fill()))?;
            continue;
        }
        if key.is_dots {
            let places = [0.25, 0.5, 0.75].map(|share| (x + share * SAMPLE, y));
            places.into_iter().try_for_each(|at| canvas.draw(&dot(at, style)))?;
            continue;
        }
        canvas.draw(&marker((x + SAMPLE / 2.0, y), style.apart()))?;
        if figure.marks != Marks::Scatter {
            let line =
                PathElement::new([(x, y), (x + SAMPLE, y)], stroke(style.colour, LINE_WIDTH));
            picture.layer(&format!("{entry} {}", dashed(style.dash)))?.draw(&line)?;
        }
    }
    let canvas = picture.layer(&answer::dashes())?;
    if !figure.curves.is_empty() {
        let (x, y) = flow.place(&canvas, "analytic")?;
        canvas.draw(&answer::line([(x, y), (x + SAMPLE, y)]))?;
    }
    if !figure.limits.is_empty() || figure.curves.iter().any(|curve| !curve.tolerances.is_empty()) {
        let (x, y) = flow.place(&canvas, "allowed by the check")?;
        canvas.draw(&Rectangle::new([(x, y - 6.0), (x + SAMPLE, y + 6.0)], answer::band_fill()))?;
    }
    flow.break_row();
    picture.bottom = flow.next.1 - ROW * 0.5;
    Ok(())
}
