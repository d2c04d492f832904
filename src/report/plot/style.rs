//! Colours, markers and dashes.
//!
//! The colours are those of the light theme. report.css maps the neutral ones to the dark theme's.

use plotters::style::{Color, RGBColor, ShapeStyle};

use crate::notebook::{LineStyle, Look, MarkerShape};

pub(super) const INK: RGBColor = RGBColor(0x1F, 0x23, 0x28);
pub(super) const MUTED: RGBColor = RGBColor(0x59, 0x63, 0x6E);
pub(super) const GRID: RGBColor = RGBColor(0xE4, 0xE7, 0xEB);
pub(super) const PAPER: RGBColor = RGBColor(0xFF, 0xFF, 0xFF);
pub(super) const BAND: RGBColor = RGBColor(0x80, 0x8A, 0x96);

/// Lengths of dash and gap in turn, px. Long even dashes are kept for the analytic curve.
pub(super) const DASHES: [&[f64]; 5] =
    [&[], &[2.0, 4.0], &[12.0, 4.0, 2.0, 4.0], &[4.0, 3.0], &[12.0, 4.0, 2.0, 4.0, 2.0, 4.0]];
const LONG_DASHES: &[f64] = &[6.0, 6.0];
pub(super) const MARKERS: [MarkerShape; 8] = {
    use MarkerShape::*;
    [Circle, Square, Triangle, Diamond, Wedge, Cross, Plus, Star]
};
const LINE_WIDTH: f64 = 2.3;
/// The radius of the innermost of nested markers, and of the outermost at most, px.
const RADII: [f64; 2] = [2.7, 8.5];
const RING_PITCH: f64 = 2.3;
const LONE_RADIUS: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Style {
    pub colour: RGBColor,
    pub marker: MarkerShape,
    /// The study chose the marker, so it stays where rows are too many for our own.
    pub has_own_marker: bool,
    /// Its markers are this many times their usual size.
    pub size: f64,
    pub dash: &'static [f64],
    /// Of its line, px; 0 if it has none.
    pub width: f64,
    /// Which of the figure's colours it has, and how many there are.
    pub hue: usize,
    pub hues: usize,
    /// Which of the variants that share its colour it is.
    pub variant: usize,
}

impl Style {
    pub const LINE: Self = Self {
        colour: MUTED,
        marker: MarkerShape::Circle,
        has_own_marker: false,
        size: 1.0,
        dash: &[],
        width: LINE_WIDTH,
        hue: 0,
        hues: 1,
        variant: 0,
    };
    pub const ANALYTIC: Self = Self {
        colour: INK,
        marker: MarkerShape::None,
        dash: LONG_DASHES,
        width: 1.2,
        ..Self::LINE
    };

    /// The same for samples of data: dots, and no line.
    pub fn of_samples(self) -> Self {
        Self { marker: MarkerShape::Dot, dash: &[], width: 0.0, ..self }
    }

    /// With what the study sets.
    pub fn with(self, look: Look) -> Self {
        let usual = if self.width > 0.0 { self.width } else { LINE_WIDTH };
        let (dash, width) = match look.line {
            None => (self.dash, self.width),
            Some(LineStyle::None) => (DASHES[0], 0.0),
            Some(LineStyle::Solid) => (DASHES[0], usual),
            Some(LineStyle::Dotted) => (DASHES[1], usual),
            Some(LineStyle::DashDot) => (DASHES[2], usual),
            Some(LineStyle::Dashed) => (LONG_DASHES, usual),
        };
        Self {
            colour: look.colour.map_or(self.colour, rgb),
            marker: look.marker.unwrap_or(self.marker),
            has_own_marker: look.marker.is_some(),
            size: look.size.unwrap_or(self.size),
            dash,
            width: width * look.width.unwrap_or(1.0),
            ..self
        }
    }

    pub fn hex(&self) -> String {
        hex(self.colour)
    }

    /// Of its markers, px. Those of earlier colours are larger, so that they nest.
    pub(super) fn radius(&self) -> f64 {
        let last = self.hues - 1;
        let pitch = RING_PITCH.min((RADII[1] - RADII[0]) / last as f64);
        self.size
            * if last == 0 { LONE_RADIUS } else { RADII[0] + pitch * (last - self.hue) as f64 }
    }

    /// For a marker that need not nest in others.
    pub(super) fn apart(&self) -> Self {
        Self { hue: 0, hues: 1, ..*self }
    }

    /// Bars have no marker or dash, so variants of one colour grow paler.
    pub(super) fn fill(&self) -> ShapeStyle {
        self.colour.mix(0.95 * libm::pow(0.6, (self.variant % 4) as f64)).filled()
    }
}

/// The corners of a marker's outline, in units of its radius. A round one has none.
pub(super) fn corners(marker: MarkerShape) -> &'static [(f64, f64)] {
    use MarkerShape::*;
    match marker {
        Circle | Dot | None => &[],
        Square => &[(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9), (-0.9, -0.9)],
        Triangle => &[(0.0, -1.25), (1.1, 0.75), (-1.1, 0.75), (0.0, -1.25)],
        Diamond => &[(0.0, -1.25), (1.25, 0.0), (0.0, 1.25), (-1.25, 0.0), (0.0, -1.25)],
        Wedge => &[(0.0, 1.25), (1.1, -0.75), (-1.1, -0.75), (0.0, 1.25)],
        Cross => &[(-1.0, -1.0), (1.0, 1.0), (0.0, 0.0), (1.0, -1.0), (-1.0, 1.0)],
        Plus => &[(0.0, -1.3), (0.0, 1.3), (0.0, 0.0), (1.3, 0.0), (-1.3, 0.0)],
        Star => &[
            (0.0, -1.3),
            (0.0, 1.3),
            (0.0, 0.0),
            (1.13, -0.65),
            (-1.13, 0.65),
            (0.0, 0.0),
            (1.13, 0.65),
            (-1.13, -0.65),
        ],
    }
}

/// From 0xRRGGBB.
pub(super) const fn rgb(colour: u32) -> RGBColor {
    let [_, red, green, blue] = colour.to_be_bytes();
    RGBColor(red, green, blue)
}

pub(super) fn hex(RGBColor(r, g, b): RGBColor) -> String {
    format!("#{r:02X}{g:02X}{b:02X}")
}
