//! The labels of an axis' ticks, set so that none touches another or leaves the picture.

use super::axis::Axis;
use crate::report::plot::drawing::Label;
use crate::report::plot::style::MUTED;
use crate::report::plot::text::{Block, FONT_SIZE, LINE, Text};

/// The least gap between two labels that stand side by side, px.
const GAP: f64 = 0.6 * FONT_SIZE;
/// The most lines of a category's name, and the most room across the axis that it takes, px.
const MOST_LINES: usize = 3;
const LONGEST: f64 = 170.0;

/// Each tick's place along its axis, from 0 to 1, and its label.
fn texts(axis: &Axis) -> Vec<(f64, Text)> {
    let labelled = axis.ticks.iter().filter(|tick| !tick.label.is_empty());
    labelled.map(|tick| (axis.share(tick.value), Text::new(&tick.label))).collect()
}

/// A label that runs across its axis. A number is never cut; a name wraps, as far as its slot allows.
fn across(axis: &Axis, text: &Text, (length, room): (f64, f64)) -> Block {
    let lines = (length / axis.ticks.len() as f64 / LINE) as usize;
    match axis.has_categories {
        true => text.wrapped(room.min(LONGEST), lines.min(MOST_LINES), 1.0),
        false => text.unbroken(),
    }
}

/// The labels to the left of a vertical axis, whose foot is at the origin. They take at most `room`.
pub(super) fn beside(y: &Axis, height: f64, room: f64) -> Vec<Label> {
    let label = |(share, text): &(f64, Text)| {
        Label::level(across(y, text, (height, room)), (0.0, -share * height), (1.0, 0.5), MUTED)
    };
    spaced(y, texts(y).iter().map(label).collect(), 0.0)
}

/// The labels under a horizontal axis, whose start is at the origin. They stay between `ends`.
pub(super) fn below(x: &Axis, width: f64, ends: [f64; 2]) -> Vec<Label> {
    let (texts, slot) = (texts(x), width / x.ticks.len().max(1) as f64 - GAP);
    let fits = |(_, text): &(f64, Text)| {
        text.longest_word() <= slot && text.count_lines(slot) <= MOST_LINES
    };
    let is_level = !x.has_categories || texts.iter().all(fits);
    let label = |(share, text): &(f64, Text)| {
        let at = (share * width, 0.0);
        let label = match (is_level, x.has_categories) {
            (true, true) => {
                Label::level(text.wrapped(slot, MOST_LINES, 0.5), at, (0.5, 0.0), MUTED)
            }
            (true, false) => Label::level(text.unbroken(), at, (0.5, 0.0), MUTED),
            (false, _) => {
                Label::upright(across(x, text, (width, width / 2.5)), at, (0.5, 0.0), MUTED)
            }
        };
        let inward = (ends[0] - label.area.left).max(0.0) + (ends[1] - label.area.right()).min(0.0);
        label.moved((inward, 0.0))
    };
    spaced(x, texts.iter().map(label).collect(), if is_level { GAP - 0.01 } else { 0.0 })
}

/// Leaves labels out until the others are `gap` apart: all but every nth, unless the axis is logarithmic.
fn spaced(axis: &Axis, mut labels: Vec<Label>, gap: f64) -> Vec<Label> {
    let collide = |a: &Label, b: &Label| a.area.widened(gap).overlaps(&b.area);
    if axis.is_log() {
        labels.dedup_by(|next, kept| collide(kept, next));
        return labels;
    }
    let is_clear = |&stride: &usize| {
        let kept = labels.iter().step_by(stride);
        kept.clone().zip(kept.skip(1)).all(|(a, b)| !collide(a, b))
    };
    let stride = (1..=labels.len()).find(is_clear).unwrap_or(1);
    labels.into_iter().step_by(stride).collect()
}
