//! What a plot shows, before any layout.

use super::style::Style;
use crate::label;
use crate::statistics::median;

/// Larger values come from a world that blew up, and would overflow the layout's arithmetic.
pub(crate) const LARGEST: f64 = 1e150;
/// The room between the data and the ends of an axis, as a share of the data's range.
pub(super) const MARGIN: f64 = 0.05;

/// The legend's words for bands and limits.
pub(super) const ALLOWED: &str = "allowed by the check";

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
    /// x is an angle in degrees, and y a radius.
    Polar,
    /// The points are the centres of cells, coloured by z.
    Heatmap,
}

/// What an axis stands for.
#[derive(Clone, Debug)]
pub(crate) struct Quantity {
    pub title: String,
    pub unit: String,
    /// What a formula's value is multiplied by to be in that unit. See [`Figure::convert_units`].
    pub factor: f64,
    pub log: bool,
    /// If there are any, the value k stands for the k-th of them.
    pub categories: Vec<String>,
}

impl Default for Quantity {
    fn default() -> Self {
        let (title, unit, categories) = Default::default();
        Self { title, unit, factor: 1.0, log: false, categories }
    }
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
    /// For a Pareto front, what gives each point.
    pub settings: Vec<String>,
    /// Whether its points are samples of data, of which each gets a marker.
    pub is_dots: bool,
}

impl Series {
    pub fn new(label: String, style: Style) -> Self {
        let (keys, strokes, residuals, settings) = Default::default();
        Self { label, style, keys, strokes, residuals, settings, is_dots: false }
    }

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
    /// Its entry in the legend, which has its style.
    pub key: usize,
    /// The series whose answer it is. It is hidden when they all are.
    pub owners: Vec<usize>,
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

/// What an entry of the legend shows beside its label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sample {
    Series,
    Dots,
    Curve,
}

/// One entry of the legend. Without a label it is not shown.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Key {
    pub label: String,
    pub style: Style,
    pub sample: Sample,
    /// It explains a marker and dashes, which series of any colour may have.
    pub is_variant: bool,
}

impl Key {
    pub fn new(label: String, style: Style, sample: Sample) -> Self {
        Self { label, style, sample, is_variant: false }
    }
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
    /// Leave the legend out.
    pub is_bare: bool,
    /// What the reader must know to read it right.
    pub notes: Vec<String>,
}

impl Figure {
    pub fn points(&self) -> impl Iterator<Item = &Point> {
        self.series.iter().flat_map(Series::points)
    }

    pub fn is_empty(&self) -> bool {
        self.points().next().is_none()
    }

    pub fn has_checks(&self) -> bool {
        !self.limits.is_empty() || self.curves.iter().any(|curve| !curve.tolerances.is_empty())
    }

    /// The entries of the legend that have a label and describe something, each with its index.
    pub fn keys(&self) -> impl Iterator<Item = (usize, &Key)> {
        self.legend.iter().enumerate().filter(|(index, key)| {
            let is_used = self.series.iter().any(|series| series.keys.contains(index))
                || self.curves.iter().any(|curve| curve.key == *index);
            is_used && !key.label.is_empty()
        })
    }

    /// Takes all values from their formulas' units to those of the axes.
    pub(super) fn convert_units(&mut self) {
        let [x, y, z] = [&self.x, &self.y, &self.z]
            .map(|axis| if axis.categories.is_empty() { axis.factor } else { 1.0 });
        let scale = |point: &mut Point, [x, y, z]: [f64; 3]| {
            *point = Point { x: point.x * x, y: point.y * y, z: point.z * z };
        };
        for series in &mut self.series {
            series.strokes.iter_mut().flatten().for_each(|point| scale(point, [x, y, z]));
            series.residuals.iter_mut().for_each(|point| scale(point, [x, 1.0, y]));
        }
        for curve in &mut self.curves {
            curve.points.iter_mut().for_each(|point| scale(point, [x, y, z]));
            curve.tolerances.iter_mut().for_each(|tolerance| *tolerance *= y);
        }
        self.limits.iter_mut().for_each(|limit| limit.value *= y);
    }

    /// Takes out the other series, and the curves that are answers to them alone.
    pub(super) fn retain_series(&mut self, is_kept: impl Fn(&Series) -> bool) {
        let kept: Vec<usize> =
            (0..self.series.len()).filter(|&i| is_kept(&self.series[i])).collect();
        self.series.retain(is_kept);
        self.curves.retain_mut(|curve| {
            curve.owners =
                curve.owners.iter().filter_map(|own| kept.binary_search(own).ok()).collect();
            !curve.owners.is_empty()
        });
    }

    /// The labels in the legend, with their maths spelt out.
    pub fn entries(&self) -> Vec<String> {
        let keys = self.keys().map(|(_, key)| label::plain(&key.label));
        keys.chain(self.has_checks().then(|| ALLOWED.into())).collect()
    }

    /// Whether [`Self::hide`] would take anything out.
    pub fn has_entry(&self, name: &str) -> bool {
        let labels = self.series.iter().map(|own| &*own.label);
        let labels = labels.chain(self.keys().map(|(_, key)| &*key.label));
        labels.chain(self.has_checks().then_some(ALLOWED)).any(|label| is_called(label, name))
    }

    /// Takes out what an entry of the legend describes, or one series by its whole label.
    pub fn hide(&mut self, name: &str) {
        let named = self.keys().filter(|(_, key)| is_called(&key.label, name));
        let named: Vec<usize> = named.map(|own| own.0).collect();
        self.curves.retain(|curve| !named.contains(&curve.key));
        self.retain_series(|own| {
            !is_called(&own.label, name) && !own.keys.iter().any(|key| named.contains(key))
        });
        if is_called(ALLOWED, name) {
            self.limits.clear();
            self.curves.iter_mut().for_each(|curve| curve.tolerances.clear());
            self.series.iter_mut().for_each(|series| series.residuals.clear());
        }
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
            Some(category) => label::plain(category).replace('\t', " "),
            None => crate::units::quantity_to(value, &self.unit, 6),
        }
    }
}

/// A name may give a label's maths as typed or spelt out, and its spaces do not count.
fn is_called(label: &str, name: &str) -> bool {
    let squeezed = |text: &str| text.replace(' ', "");
    [squeezed(label), squeezed(&label::plain(label))].contains(&squeezed(name))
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
