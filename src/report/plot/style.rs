//! Colours, markers and dashes, and which series gets which.
//!
//! The colours are those of the light theme. report.css maps the neutral ones to the dark theme's.

use plotters::style::{Color, RGBColor, ShapeStyle};

use super::figure::Key;

pub(super) const INK: RGBColor = RGBColor(0x1F, 0x23, 0x28);
pub(super) const MUTED: RGBColor = RGBColor(0x59, 0x63, 0x6E);
pub(super) const GRID: RGBColor = RGBColor(0xE4, 0xE7, 0xEB);
pub(super) const PAPER: RGBColor = RGBColor(0xFF, 0xFF, 0xFF);
pub(super) const BAND: RGBColor = RGBColor(0x80, 0x8A, 0x96);

/// Okabe and Ito's palette, which people with any common colour blindness can tell apart.
const ENGINES: [(&str, RGBColor); 7] = [
    ("cpu", RGBColor(0x00, 0x72, 0xB2)),
    ("cpu64", RGBColor(0xE6, 0x9F, 0x00)),
    ("gpu", RGBColor(0x00, 0x9E, 0x73)),
    ("mujoco", RGBColor(0xD5, 0x5E, 0x00)),
    ("rapier", RGBColor(0xCC, 0x79, 0xA7)),
    ("bullet", RGBColor(0x56, 0xB4, 0xE9)),
    ("steel", RGBColor(0x8C, 0x82, 0x1E)),
];

/// Paul Tol's colours, safe in the same way, for series that are not engines.
const OTHERS: [RGBColor; 7] = [
    RGBColor(0xEE, 0x66, 0x77),
    RGBColor(0x44, 0x77, 0xAA),
    RGBColor(0x22, 0x88, 0x33),
    RGBColor(0xCC, 0xBB, 0x44),
    RGBColor(0xAA, 0x33, 0x77),
    RGBColor(0x66, 0xCC, 0xEE),
    RGBColor(0x99, 0x99, 0x99),
];

/// Lengths of dash and gap in turn, px. Long even dashes are kept for the analytic curve.
const DASHES: [&[f64]; 5] =
    [&[], &[2.0, 4.0], &[12.0, 4.0, 2.0, 4.0], &[4.0, 3.0], &[12.0, 4.0, 2.0, 4.0, 2.0, 4.0]];
pub(super) const LINE_WIDTH: f64 = 2.3;
/// The radius of the innermost of nested markers, and of the outermost at most, px.
const RADII: [f64; 2] = [2.7, 8.5];
const RING_PITCH: f64 = 2.3;

/// The corners of a marker's outline, in units of its radius. A circle has none.
type Marker = &'static [(f64, f64)];

/// A circle, a square, a triangle, a diamond, a wedge and a cross.
const MARKERS: [Marker; 6] = [
    &[],
    &[(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9), (-0.9, -0.9)],
    &[(0.0, -1.25), (1.1, 0.75), (-1.1, 0.75), (0.0, -1.25)],
    &[(0.0, -1.25), (1.25, 0.0), (0.0, 1.25), (-1.25, 0.0), (0.0, -1.25)],
    &[(0.0, 1.25), (1.1, -0.75), (-1.1, -0.75), (0.0, 1.25)],
    &[(-1.0, -1.0), (1.0, 1.0), (0.0, 0.0), (1.0, -1.0), (-1.0, 1.0)],
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Style {
    pub colour: RGBColor,
    pub marker: Marker,
    pub dash: &'static [f64],
    /// Of its markers, px.
    pub radius: f64,
    /// Which of the figure's colours it has, and how many there are.
    pub hue: usize,
    pub hues: usize,
    /// Which of the variants that share its colour it is.
    pub variant: usize,
}

impl Style {
    /// For the nth kind of data in a figure, where no simulated line lends it a colour.
    pub fn of_data(nth: usize) -> Self {
        let colour = [INK, BAND][nth % 2];
        Self { colour, marker: &[], dash: &[], radius: RADII[0], hue: 0, hues: 1, variant: 0 }
    }

    pub fn hex(&self) -> String {
        hex(self.colour)
    }

    /// For a marker that need not nest in others.
    pub(super) fn apart(&self) -> Self {
        Self { radius: 4.0, ..*self }
    }

    /// Bars have no marker or dash, so variants of one colour grow paler.
    pub(super) fn fill(&self) -> ShapeStyle {
        self.colour.mix(0.95 * libm::pow(0.6, (self.variant % 4) as f64)).filled()
    }
}

pub(crate) fn hex(RGBColor(r, g, b): RGBColor) -> String {
    format!("#{r:02X}{g:02X}{b:02X}")
}

/// An engine's colour, the same in every plot of every report. A preset is a shade of its family's.
fn engine_colour(name: &str) -> RGBColor {
    let known = |name: &str| ENGINES.iter().find(|(engine, _)| *engine == name).map(|e| e.1);
    let hash = name.bytes().fold(0usize, |sum, byte| (sum * 31 + usize::from(byte)) % 9973);
    let family = name.split_once('-').and_then(|(family, _)| known(family));
    let shade = |colour| mix(colour, INK, 0.3 + 0.08 * (hash % 3) as f64);
    known(name).or(family.map(shade)).unwrap_or(OTHERS[hash % OTHERS.len()])
}

/// The same for a page.
pub(crate) fn engine_hex(name: &str) -> String {
    hex(engine_colour(name))
}

fn mix(from: RGBColor, to: RGBColor, share: f64) -> RGBColor {
    let channel = |a: u8, b: u8| (f64::from(a) + (f64::from(b) - f64::from(a)) * share) as u8;
    RGBColor(channel(from.0, to.0), channel(from.1, to.1), channel(from.2, to.2))
}

/// Styles for series that differ in up to two ways: hues by colour, variants by marker and dash.
pub(crate) struct Palette {
    hues: Vec<(String, RGBColor)>,
    variants: Vec<String>,
}

impl Palette {
    /// `hues` and `variants` are labels. If the hues are `engines`, each takes its engine's colour.
    pub fn new(hues: Vec<String>, engines: bool, variants: Vec<String>) -> Self {
        let coloured = |(index, label): (usize, String)| {
            let colour = if engines { engine_colour(&label) } else { OTHERS[index % OTHERS.len()] };
            (label, colour)
        };
        Self { hues: hues.into_iter().enumerate().map(coloured).collect(), variants }
    }

    pub fn style(&self, hue: usize, variant: usize) -> Style {
        let varied = self.variants.len() > 1;
        let last = self.hues.len() - 1;
        let pitch = RING_PITCH.min((RADII[1] - RADII[0]) / last as f64);
        let dash = if varied { variant } else { hue / OTHERS.len() };
        Style {
            colour: self.hues[hue].1,
            marker: MARKERS[if varied { variant } else { hue } % MARKERS.len()],
            dash: DASHES[dash % DASHES.len()],
            radius: if last == 0 { 4.0 } else { RADII[0] + pitch * (last - hue) as f64 },
            hue,
            hues: self.hues.len(),
            variant,
        }
    }

    /// The indices in [`Self::legend`] of the entries that describe a series.
    pub fn keys(&self, hue: usize, variant: usize) -> Vec<usize> {
        if self.variants.len() > 1 { vec![hue, self.hues.len() + variant] } else { vec![hue] }
    }

    pub fn legend(&self) -> Vec<Key> {
        let hue_key = |(hue, (label, _)): (usize, &(String, RGBColor))| Key {
            label: label.clone(),
            style: self.style(hue, 0),
            is_dots: false,
        };
        let variant_key = |(variant, label): (usize, &String)| Key {
            label: label.clone(),
            style: Style { colour: MUTED, ..self.style(0, variant).apart() },
            is_dots: false,
        };
        let variants = self.variants.iter().enumerate().filter(|_| self.variants.len() > 1);
        self.hues.iter().enumerate().map(hue_key).chain(variants.map(variant_key)).collect()
    }
}
