//! A panel's axes, and the room that their labels leave it.

use super::axis::Axis;
use super::picture::Picture;
use super::ticks;
use crate::report::plot::drawing::Label;
use crate::report::plot::figure::Marks;
use crate::report::plot::style::INK;
use crate::report::plot::text::{Block, FONT_SIZE, Text};

/// The length of a tick mark, and the gap between a label and its axis, px.
pub(super) const TICK: f64 = 4.0;
const INSET: f64 = TICK + 3.0;
/// The gap between ticks' labels and their axis' title, px.
const TITLE_GAP: f64 = 5.0;
/// No text comes nearer than this to the picture's sides, px.
pub(crate) const EDGE: f64 = 3.0;
const RIGHT_MARGIN: f64 = 12.0;
/// The most lines of a title that runs along x, and of one that stands beside y.
const TITLE_LINES: usize = 3;
const UPRIGHT_LINES: usize = 2;

/// A panel's axes, and the rectangle between them, px.
pub(crate) struct Layout {
    pub x: Axis,
    pub y: Axis,
    pub left: f64,
    pub width: f64,
    pub height: f64,
}

/// The text around a panel, and the room that it takes above and below, px.
pub(super) struct Lettering {
    pub labels: Vec<Label>,
    pub head: f64,
    pub foot: f64,
}

impl Layout {
    /// Axes that hold every point, curve and limit, with at least `margin` to their left.
    pub fn fit(picture: &Picture<'_>, margin: f64) -> Self {
        let figure = picture.figure;
        let height = picture.stretched(match (figure.compact, picture.is_narrow()) {
            (true, _) => 120.0,
            (false, true) => 220.0,
            (false, false) => 290.0,
        });
        let from_zero = matches!(figure.marks, Marks::Bar | Marks::Histogram) && !figure.y.log;
        let bands = figure.curves.iter().flat_map(|curve| curve.edge(1.0).chain(curve.edge(-1.0)));
        let ys = (figure.points().chain(figure.curve_points()).map(|point| point.y))
            .chain(bands.map(|point| point.y).filter(|&y| y > 0.0 || !figure.y.log))
            .chain(figure.limits.iter().map(|limit| limit.value))
            .chain(from_zero.then_some(0.0));
        let y = Axis::fit(&figure.y, ys, (height / 48.0) as usize + 1);
        let xs = figure.points().map(|point| point.x);
        Self::beside(picture, y, margin, height, |_, ticks| Axis::fit(&figure.x, xs, ticks))
    }

    /// Takes the width that the labels of `y` leave. `x` gets that width, and a number of ticks.
    pub fn beside(
        picture: &Picture<'_>,
        y: Axis,
        margin: f64,
        height: f64,
        x: impl FnOnce(f64, usize) -> Axis,
    ) -> Self {
        let left = Self::margin_for(picture, &y, height).max(margin);
        let width = (picture.width - left - RIGHT_MARGIN).max(FONT_SIZE);
        Self { x: x(width, (width / 85.0) as usize + 1), y, left, width, height }
    }

    /// The room that a vertical axis of this height needs to its left.
    pub fn margin_for(picture: &Picture<'_>, y: &Axis, height: f64) -> f64 {
        let labels = y_labels(picture, y, height);
        let widest = labels.iter().map(|label| label.area.width).fold(0.0, f64::max);
        let title = upright_title(y, height).map_or(0.0, |title| title.height() + TITLE_GAP);
        EDGE + title + widest + INSET
    }

    /// The labels, for a panel that starts at the bottom of the picture.
    pub(super) fn lettering(&self, picture: &Picture<'_>) -> Lettering {
        let Self { ref x, ref y, left, width, height } = *self;
        let (room, middle) = (picture.width - 2.0 * EDGE, left + width / 2.0);
        let (title, head) = match upright_title(y, height) {
            Some(title) => {
                let at = (EDGE, picture.bottom + height / 2.0);
                (Label::upright(title, at, (0.0, 0.5), INK), 0.0)
            }
            None => {
                let title = Text::new(&y.title).wrapped(room, TITLE_LINES, 0.0);
                let head = title.height() + 0.7 * FONT_SIZE;
                (Label::level(title, (EDGE, picture.bottom), (0.0, 0.0), INK), head)
            }
        };
        let base = picture.bottom + head + height;
        let beside = y_labels(picture, y, height).into_iter();
        let mut labels: Vec<Label> = beside.map(|own| own.moved((left - INSET, base))).collect();
        // The lowest label of y may reach below the axis, where the first of x would meet it.
        let is_low = labels.iter().any(|label| label.area.bottom() > base + INSET - 1.0);
        let ends = [if is_low { 1.0 - INSET } else { EDGE - left }, picture.width - EDGE - left];
        let below = ticks::below(x, width, ends);
        let depth = below.iter().map(|own| INSET + own.area.height).fold(TICK, f64::max);
        labels.extend(below.into_iter().map(|own| own.moved((left, base + INSET - 1.0))));
        let x_room = 2.0 * (middle - EDGE).min(picture.width - EDGE - middle);
        let x_title = Text::new(&x.title).wrapped(x_room, TITLE_LINES, 0.5);
        let foot = depth + x_title.height() + if x.title.is_empty() { 0.0 } else { 2.0 };
        labels.extend([title, Label::level(x_title, (middle, base + foot), (0.5, 1.0), INK)]);
        Lettering { labels, head, foot }
    }
}

fn y_labels(picture: &Picture<'_>, y: &Axis, height: f64) -> Vec<Label> {
    ticks::beside(y, height, 0.3 * picture.width)
}

/// `None` if the title of y is too long to stand beside its axis, and so goes above it.
fn upright_title(y: &Axis, height: f64) -> Option<Block> {
    let (title, room) = (Text::new(&y.title), height + 0.6 * FONT_SIZE);
    let fits = title.longest_word() <= room && title.count_lines(room) <= UPRIGHT_LINES;
    fits.then(|| title.wrapped(room, UPRIGHT_LINES, 0.5))
}
