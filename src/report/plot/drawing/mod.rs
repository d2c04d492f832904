//! A finished picture as layers of plain shapes, and a file that writes it in each format.

pub(super) mod pdf;
pub(super) mod png;
mod recorder;
pub(super) mod svg;

use plotters::style::RGBColor;
pub(crate) use recorder::{Layers, OVERSAMPLING, Recorder};

use super::text::Block;

/// How a file names its maker. The command recognises its own files by this, near their start.
pub(crate) const MAKER: &str = "Stiction study figure";

/// A place in pixels, from the top left corner.
pub(crate) type Pixel = (f64, f64);

/// A rectangle, px.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Area {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl Area {
    fn at((x, y): Pixel, anchor: (f64, f64), (width, height): (f64, f64)) -> Self {
        Self { left: x - anchor.0 * width, top: y - anchor.1 * height, width, height }
    }

    pub fn right(&self) -> f64 {
        self.left + self.width
    }

    pub fn bottom(&self) -> f64 {
        self.top + self.height
    }

    fn moved(self, (dx, dy): Pixel) -> Self {
        Self { left: self.left + dx, top: self.top + dy, ..self }
    }

    /// Wider by this much on each side.
    pub fn widened(&self, by: f64) -> Self {
        Self { left: self.left - by, width: self.width + 2.0 * by, ..*self }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.left < other.right()
            && other.left < self.right()
            && self.top < other.bottom()
            && other.top < self.bottom()
    }

    fn corners(&self) -> [Pixel; 4] {
        let (right, bottom) = (self.right(), self.bottom());
        [(self.left, self.top), (right, self.top), (right, bottom), (self.left, bottom)]
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Paint {
    pub colour: RGBColor,
    pub opacity: f64,
    /// The width of the line, px. Without one, the outline is filled.
    pub stroke: Option<f64>,
}

#[derive(Clone, Debug)]
pub(crate) enum Outline {
    Line(Vec<Pixel>),
    Polygon(Vec<Pixel>),
    Rectangle(Area),
    /// Its centre and radius.
    Circle(Pixel, f64),
}

/// A step of a path, as PDF and rasterisers take it.
enum Segment {
    Move(Pixel),
    Line(Pixel),
    Cubic([Pixel; 3]),
    Close,
}

impl Outline {
    fn shift(&mut self, (dx, dy): Pixel) {
        let shift = |at: &mut Pixel| *at = (at.0 + dx, at.1 + dy);
        match self {
            Self::Line(corners) | Self::Polygon(corners) => corners.iter_mut().for_each(shift),
            Self::Rectangle(area) => *area = area.moved((dx, dy)),
            Self::Circle(centre, _) => shift(centre),
        }
    }

    fn segments(&self) -> Vec<Segment> {
        /// A cubic whose handles are this long is within 0.03% of a quarter of the unit circle.
        const HANDLE: f64 = 0.552_284_75;
        let through = |corners: &[Pixel], is_closed: bool| {
            let step =
                |(index, &at)| if index == 0 { Segment::Move(at) } else { Segment::Line(at) };
            corners
                .iter()
                .enumerate()
                .map(step)
                .chain(is_closed.then_some(Segment::Close))
                .collect()
        };
        match self {
            Self::Line(corners) => through(corners, false),
            Self::Polygon(corners) => through(corners, true),
            Self::Rectangle(area) => through(&area.corners(), true),
            &Self::Circle((x, y), radius) => {
                let quarter = |(cos, sin): (f64, f64)| {
                    let turned = |(a, b): (f64, f64)| {
                        (x + radius * (a * cos - b * sin), y + radius * (a * sin + b * cos))
                    };
                    Segment::Cubic([(1.0, HANDLE), (HANDLE, 1.0), (0.0, 1.0)].map(turned))
                };
                let quarters = [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)].map(quarter);
                let start = Segment::Move((x + radius, y));
                [start].into_iter().chain(quarters).chain([Segment::Close]).collect()
            }
        }
    }
}

/// Text in its place. The places in its block are the picture's.
#[derive(Clone, Debug)]
pub(crate) struct Label {
    block: Block,
    pub area: Area,
    colour: RGBColor,
    /// It reads from bottom to top.
    is_upright: bool,
}

impl Label {
    /// `anchor` is the point of its area that lies `at`: (0, 0) is the top left, and (1, 1) the bottom right.
    pub fn level(block: Block, at: Pixel, anchor: (f64, f64), colour: RGBColor) -> Self {
        let (area, ascent) = (Area::at(at, anchor, (block.width, block.height())), block.ascent);
        let block = block.mapped(|(x, y)| (area.left + x, area.top + ascent + y));
        Self { block, area, colour, is_upright: false }
    }

    /// The same, turned a quarter to the left.
    pub fn upright(block: Block, at: Pixel, anchor: (f64, f64), colour: RGBColor) -> Self {
        let (area, ascent) = (Area::at(at, anchor, (block.height(), block.width)), block.ascent);
        let block = block.mapped(|(x, y)| (area.left + ascent + y, area.bottom() - x));
        Self { block, area, colour, is_upright: true }
    }

    pub fn moved(self, (dx, dy): Pixel) -> Self {
        let area = self.area.moved((dx, dy));
        Self { block: self.block.mapped(|(x, y)| (x + dx, y + dy)), area, ..self }
    }

    fn rules(&self) -> impl Iterator<Item = (Outline, Paint)> {
        self.block.rules.iter().map(|rule| {
            let paint = Paint { colour: self.colour, opacity: 1.0, stroke: Some(rule.width) };
            (Outline::Line(rule.corners.clone()), paint)
        })
    }

    /// The unit vector along its baseline.
    fn direction(&self) -> Pixel {
        if self.is_upright { (0.0, -1.0) } else { (1.0, 0.0) }
    }
}

/// Shapes that are dashed, clipped, and hidden on a page together, and labels above them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layer {
    /// The attributes by which a page's script and style sheet know it.
    pub tag: String,
    /// Lengths of dash and gap in turn, and how far into them each line starts, px.
    pub dash: Vec<f64>,
    pub dash_offset: f64,
    pub clip: Option<Area>,
    pub shapes: Vec<(Outline, Paint)>,
    pub labels: Vec<Label>,
}

impl Layer {
    pub fn tagged(tag: impl Into<String>) -> Self {
        Self { tag: tag.into(), ..Self::default() }
    }

    pub fn dashed(self, dash: &[f64]) -> Self {
        Self { dash: dash.into(), ..self }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Drawing {
    pub width: f64,
    pub height: f64,
    /// What it shows, for those who cannot see it.
    pub description: String,
    pub layers: Vec<Layer>,
}

impl Drawing {
    /// Adds another, with its top left corner there, and grows as tall as that needs.
    pub fn place(&mut self, other: Self, corner: Pixel) {
        self.height = self.height.max(corner.1 + other.height);
        for mut layer in other.layers {
            layer.clip = layer.clip.map(|area| area.moved(corner));
            layer.shapes.iter_mut().for_each(|shape| shape.0.shift(corner));
            layer.labels = layer.labels.into_iter().map(|label| label.moved(corner)).collect();
            self.layers.push(layer);
        }
    }

    /// The characters that none of our fonts has.
    pub fn missing_characters(&self) -> String {
        let labels = self.layers.iter().flat_map(|layer| &layer.labels);
        let runs = labels.flat_map(|label| &label.block.runs);
        let missing =
            runs.flat_map(|run| run.text.chars().filter(|&c| run.font.glyph(c).is_missing()));
        missing.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}
