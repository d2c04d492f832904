//! What a plot shows, in SI values, before any layout.

use super::style::Style;
use crate::statistics::median;

/// Larger values come from a world that blew up, and would overflow the layout's arithmetic.
pub(crate) const LARGEST: f64 = 1e150;
/// The room between the data and the ends of an axis, as a share of the data's range.
pub(super) const MARGIN: f64 = 0.05;

/// Whether a value is a number that a plot can place.
pub(super) fn is_drawable(value: f64) -> bool {
    value.abs() < LARGEST
}

/// How the series are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Marks {
    /// A marker for each row, joined by a line.
    #[default]
    Line,
    /// A sampled curve with a few markers along it.
    Trace,
    /// A trace in a plane, at the same scale on both axes.
    Path,
    Scatter,
    Bar,
    /// The points are the left edges of bins and their counts, closed by the last bin's right edge.
    Histogram,
    /// x is an angle in radians, and y a radius.
    Polar,
    /// The points are the centres of cells, coloured by z.
    Heatmap,
}

/// What an axis stands for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Quantity {
    pub title: String,
    pub unit: String,
    pub log: bool,
    /// If there are any, the value k stands for the k-th of them.
    pub categories: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
    /// A heatmap's value.
    pub z: f64,
}

impl Point {
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y, z: 0.0 }
    }

    pub fn is_drawable(&self) -> bool {
        is_drawable(self.x) && is_drawable(self.y)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Series {
    pub label: String,
    pub style: Style,
    /// The legend entries that describe it.
    pub keys: Vec<usize>,
    /// One list for each trace, or a single one of rows.
    pub strokes: Vec<Vec<Point>>,
    /// Each row's error as a multiple of its tolerance.
    pub residuals: Vec<Point>,
    /// Whether its points are samples of data, drawn as dots without a line.
    pub is_dots: bool,
}

impl Series {
    pub fn points(&self) -> impl Iterator<Item = &Point> {
        self.strokes.iter().flatten()
    }
}

/// An analytic curve.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Curve {
    pub points: Vec<Point>,
    /// The half-width of the tolerance band at each point; empty where no check gives one.
    pub tolerances: Vec<f64>,
}

impl Curve {
    /// The band's upper edge for a `side` of 1, and its lower one for -1.
    pub fn edge(&self, side: f64) -> impl Iterator<Item = Point> {
        let shifted =
            move |(point, width): (&Point, &f64)| Point::new(point.x, point.y + side * width);
        self.points.iter().zip(&self.tolerances).map(shifted)
    }
}

/// A check's `below` or `above`.
#[derive(Clone, Debug)]
pub(crate) struct Limit {
    pub value: f64,
    pub is_upper: bool,
    /// The check's `where`, if that leaves out some of the plot's rows.
    pub filter: Option<String>,
}

/// One entry of the legend.
#[derive(Clone, Debug)]
pub(crate) struct Key {
    pub label: String,
    pub style: Style,
    pub is_dots: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Figure {
    pub marks: Marks,
    pub x: Quantity,
    pub y: Quantity,
    pub z: Quantity,
    pub series: Vec<Series>,
    pub legend: Vec<Key>,
    pub curves: Vec<Curve>,
    pub limits: Vec<Limit>,
    /// Draw it low, to stand under a replay.
    pub compact: bool,
    /// What the reader must know to read it right.
    pub notes: Vec<String>,
}

impl Figure {
    pub fn points(&self) -> impl Iterator<Item = &Point> {
        self.series.iter().flat_map(Series::points)
    }

    pub fn curve_points(&self) -> impl Iterator<Item = &Point> {
        self.curves.iter().flat_map(|curve| &curve.points)
    }

    /// A point's x and y, as two cells of the table that shows on hover.
    pub fn describe(&self, point: &Point) -> String {
        format!("{}\t{}", self.x.describe(point.x), self.y.describe(point.y))
    }
}

impl Quantity {
    /// One value in full, as the reader sees it on hover.
    pub fn describe(&self, value: f64) -> String {
        match self.categories.get(value as usize) {
            Some(category) => category.clone(),
            None => crate::units::quantity_to(value, &self.unit, 6),
        }
    }
}

/// A range with a margin. One too narrow for its ticks to differ is widened.
pub(super) fn padded((low, high): (f64, f64)) -> (f64, f64) {
    let size = low.abs().max(high.abs());
    let margin = match high - low {
        _ if size < 1e-280 => 1.0,
        range if range < size * 1e-10 => size * 0.1,
        range => range * MARGIN,
    };
    (low - margin, high + margin)
}

/// One point for each x, in order: the median of the rows there.
pub(super) fn medians(rows: &[Point]) -> Vec<Point> {
    let mut sorted = rows.to_vec();
    sorted.sort_by(|a, b| a.x.total_cmp(&b.x));
    let middle = |rows: &[Point]| Point::new(rows[0].x, median(rows.iter().map(|p| p.y).collect()));
    sorted.chunk_by(|a, b| a.x == b.x).map(middle).collect()
}
