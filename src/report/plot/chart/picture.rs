//! One picture of a figure, filled from top to bottom, and the places in it that answer hover.

use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

use crate::label;
use crate::report::plot::drawing::{Area, Drawing, Label, Layer, Layers, OVERSAMPLING, Recorder};
use crate::report::plot::figure::Figure;
use crate::report::plot::style::PAPER;

/// plotters bends a line that leaves its area, so ours reaches this far each way, in its units.
const FAR: i32 = 10_000_000;
/// The room above the first part and below the last, px.
const TOP: f64 = 8.0;
const FOOT: f64 = 1.0;
/// No panel is lower than this, and none is lower than twice this until it is squeezed, px.
const LOWEST_PANEL: f64 = 44.0;
/// How often the search for the panels' height halves its range.
const HALVINGS: usize = 16;

pub(crate) type Drawn<T = ()> = DrawResult<T, Recorder>;
/// The whole picture, addressed in pixels.
pub(super) type Canvas = DrawingArea<Recorder, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
/// A place that answers hover: its pixel, its series, its values as text, and its panel.
pub(super) type Spot = (i32, i32, usize, String, usize);
type Painter = fn(&mut Picture<'_>) -> Drawn;

/// A length in pixels, in plotters' units.
pub(crate) fn px(length: f64) -> i32 {
    (length * OVERSAMPLING).round() as i32
}

pub(crate) fn stroke(colour: RGBColor, width: f64) -> ShapeStyle {
    colour.stroke_width(px(width) as u32)
}

/// What a page's script needs to know of a picture.
#[derive(Default)]
pub(crate) struct Hints {
    pub spots: Vec<Spot>,
    /// For a replay's cursor, px: where the data start and end, and their panel's top and bottom.
    pub cursor: Option<[f64; 4]>,
}

pub(crate) struct Picture<'a> {
    pub figure: &'a Figure,
    pub width: f64,
    /// Where the next part starts, px.
    pub bottom: f64,
    pub hints: Hints,
    pub(super) panels: usize,
    pub(super) root: DrawingArea<Recorder, Shift>,
    /// Panels are this many times as tall as on a page.
    stretch: f64,
    layers: Layers,
}

impl<'a> Picture<'a> {
    /// What `paint` draws in this width, as tall as that comes out.
    pub fn draw(figure: &'a Figure, width: f64, paint: Painter) -> Drawn<(Drawing, Hints)> {
        let (drawing, hints) = Self::attempt(figure, width, (1.0, TOP), paint)?;
        Ok((Drawing { height: drawing.height.ceil(), ..drawing }, hints))
    }

    /// The same, with its panels as tall as the height allows. It is taller if it cannot fit at all.
    pub fn fill(figure: &'a Figure, (width, height): (f64, f64), paint: Painter) -> Drawn<Drawing> {
        let attempt = |stretch, top| Ok(Self::attempt(figure, width, (stretch, top), paint)?.0);
        let lowest: Drawn<Drawing> = attempt(0.0, TOP);
        let (mut best, mut fits, mut too_tall) = (lowest?, 0.0, height / (2.0 * LOWEST_PANEL));
        // Ticks and titles change with a panel's height, so the whole does not grow in proportion.
        for _ in 0..HALVINGS {
            if best.height > height - 0.5 {
                break;
            }
            let stretch = f64::midpoint(fits, too_tall);
            match attempt(stretch, TOP)? {
                taller if taller.height <= height => (best, fits) = (taller, stretch),
                _ => too_tall = stretch,
            }
        }
        if best.height > height {
            return Ok(best);
        }
        Ok(Drawing { height, ..attempt(fits, TOP + (height - best.height) / 2.0)? })
    }

    fn attempt(
        figure: &'a Figure,
        width: f64,
        (stretch, bottom): (f64, f64),
        paint: Painter,
    ) -> Drawn<(Drawing, Hints)> {
        let (layers, hints) = (Layers::default(), Hints::default());
        let root = Recorder { layers: layers.clone(), size: FAR as u32 }.into_drawing_area();
        let mut picture = Self { figure, width, bottom, hints, panels: 0, root, stretch, layers };
        paint(&mut picture)?;
        let description = label::plain(&format!("{} against {}", figure.y.title, figure.x.title));
        let (height, layers) = (picture.bottom + FOOT, picture.layers.take());
        Ok((Drawing { width, height, description, layers }, picture.hints))
    }

    pub fn is_narrow(&self) -> bool {
        self.width < 500.0
    }

    /// The height of a panel that has this one on a page.
    pub fn stretched(&self, height: f64) -> f64 {
        (height * self.stretch).max(LOWEST_PANEL)
    }

    /// One stroke's share of a budget for the whole picture. A narrow one has less to fill.
    pub(super) fn share(&self, budget: usize) -> usize {
        let strokes: usize = self.figure.series.iter().map(|series| series.strokes.len()).sum();
        budget / strokes.max(1) / if self.is_narrow() { 2 } else { 1 }
    }

    /// Starts a layer. It holds all that is drawn until the next one.
    pub fn layer(&mut self, layer: Layer) -> Canvas {
        self.layers.borrow_mut().push(layer);
        let pixels = Cartesian2d::new(0.0..1.0, 0.0..1.0, (0..px(1.0), 0..px(1.0)));
        self.root.margin(-FAR, -FAR, 0, 0).apply_coord_spec(pixels)
    }

    /// Adds a layer of text.
    pub fn write(&mut self, tag: &str, labels: impl IntoIterator<Item = Label>) {
        self.layer(Layer { labels: labels.into_iter().collect(), ..Layer::tagged(tag) });
    }

    /// Writes a label over the data, on a patch that dims them. It is left out where other text stands.
    pub fn write_over(&mut self, label: Label) -> Drawn {
        if self.is_free(&label.area) {
            let area = label.area;
            let corners =
                [(area.left - 1.5, area.top + 1.0), (area.right() + 1.5, area.bottom() - 1.0)];
            let canvas = self.layer(Layer { labels: vec![label], ..Layer::default() });
            canvas.draw(&Rectangle::new(corners, PAPER.mix(0.8).filled()))?;
        }
        Ok(())
    }

    /// Whether no text reaches into an area.
    pub(super) fn is_free(&self, area: &Area) -> bool {
        let layers = self.layers.borrow();
        layers.iter().flat_map(|layer| &layer.labels).all(|label| !label.area.overlaps(area))
    }
}
