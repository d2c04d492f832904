//! A chart with two axes: its mesh, the layers drawn on it, and the places that answer hover.

use plotters::prelude::*;

use super::axis::Axis;
use super::layout::{Layout, Lettering, TICK};
use super::picture::{Drawn, Picture, px, stroke};
use super::thin;
use crate::report::plot::drawing::{Area, Label, Layer, OVERSAMPLING, Pixel, Recorder};
use crate::report::plot::figure::{Marks, Point, Series};
use crate::report::plot::style::{GRID, MUTED, PAPER};

/// The room between a panel's labels and the next part, px.
const SPACING: f64 = 7.0;
/// Tick marks stand at least this far apart, px.
const TICK_PITCH: f64 = 4.0;
/// The most places in a picture that answer hover, unless that leaves a stroke fewer than the least.
const HOVER_POINTS: usize = 1200;
const LEAST_HOVER_POINTS: usize = 60;

/// A place in the units of a chart's axes. An infinite value stands for an edge of the chart.
pub(crate) type Coord = (f64, f64);
type Chart = ChartContext<'static, Recorder, Cartesian2d<Axis, Axis>>;

pub(crate) struct Panel<'p, 'a> {
    pub picture: &'p mut Picture<'a>,
    pub layout: Layout,
    pub top: f64,
    /// Where a point of the figure stands on the axes.
    pub project: Box<dyn Fn(&Point) -> Coord>,
    labels: Vec<Label>,
    chart: Chart,
}

impl<'p, 'a> Panel<'p, 'a> {
    /// Adds an empty chart at the bottom of the picture.
    pub fn new(picture: &'p mut Picture<'a>, layout: Layout) -> Drawn<Self> {
        let Layout { left, width, height, .. } = layout;
        let Lettering { labels, head, foot } = layout.lettering(picture);
        let top = picture.bottom + head;
        picture.bottom = top + height + foot + SPACING;
        picture.panels += 1;
        // plotters draws an axis and its tick marks in the area that it keeps for labels.
        let size = (px(width) + px(TICK), px(height) + px(TICK));
        let area = picture.root.clone().shrink((px(left) - px(TICK), px(top)), size);
        let chart = ChartBuilder::on(&area)
            .set_left_and_bottom_label_area_size(px(TICK))
            .build_cartesian_2d(layout.x.clone(), layout.y.clone())?;
        let project = Box::new(|point: &Point| (point.x, point.y));
        Ok(Self { picture, layout, top, project, labels, chart })
    }

    /// The axes with their ticks, labels and titles, and a grid if asked.
    pub fn draw_mesh(&mut self, grid: bool) -> Drawn {
        self.picture.write("", std::mem::take(&mut self.labels));
        let Layout { x, width, height, .. } = &self.layout;
        let mut mesh = self.chart.configure_mesh();
        mesh.x_labels((width / TICK_PITCH) as usize)
            .y_labels((height / TICK_PITCH) as usize)
            .max_light_lines(0)
            .bold_line_style(stroke(GRID, 1.0))
            .axis_style(stroke(MUTED, 1.0))
            .set_all_tick_mark_size(px(TICK));
        if !grid {
            mesh.disable_mesh();
        } else if x.ticks.len() >= 20 {
            mesh.disable_x_mesh();
        }
        mesh.draw()?;
        self.draw_breaks()
    }

    /// Two slashes across an axis, where its strip for zero ends and its log scale begins.
    fn draw_breaks(&mut self) -> Drawn {
        let on_x = self.layout.x.gap().map(|x| ((x, f64::NEG_INFINITY), true));
        let on_y = self.layout.y.gap().map(|y| ((f64::NEG_INFINITY, y), false));
        self.chart.draw_series(on_x.into_iter().chain(on_y).map(|(gap, is_level)| {
            let turn = |(a, b): Pixel| if is_level { (px(a), px(b)) } else { (px(b), px(a)) };
            let line = |ends: [Pixel; 2], style| PathElement::new(ends.map(turn), style);
            EmptyElement::at(gap)
                + line([(-2.0, 0.0), (2.0, 0.0)], stroke(PAPER, 3.0))
                + line([(0.0, -5.0), (-4.0, 5.0)], stroke(MUTED, 1.0))
                + line([(4.0, -5.0), (0.0, 5.0)], stroke(MUTED, 1.0))
        }))?;
        Ok(())
    }

    /// The chart, to draw on in a new layer.
    pub fn layer(&mut self, layer: Layer) -> &mut Chart {
        self.picture.layer(layer);
        &mut self.chart
    }

    /// A layer for a part of a series, which the legend can then pick out.
    pub fn series_layer(&mut self, series: &Series, layer: Layer) -> &mut Chart {
        self.layer(Layer { tag: listed("data-keys", &series.keys), ..layer })
    }

    /// A layer for what may leave the axes, and is cut off there. The chart itself would move such
    /// points onto its edge.
    pub fn clipped_layer(
        &mut self,
        layer: Layer,
    ) -> DrawingArea<Recorder, Cartesian2d<Axis, Axis>> {
        let Layout { left, width, height, .. } = self.layout;
        let clip = Some(Area { left, top: self.top, width, height });
        let canvas = self.picture.layer(Layer { clip, ..layer });
        canvas.strip_coord_spec().apply_coord_spec(self.chart.as_coord_spec().clone())
    }

    /// Where a place on the axes is in the picture.
    pub fn locate(&self, at: Coord) -> Pixel {
        let (x, y) = self.chart.backend_coord(&at);
        (f64::from(x) / OVERSAMPLING, f64::from(y) / OVERSAMPLING)
    }

    pub fn pixel(&self, point: &Point) -> Pixel {
        self.locate((self.project)(point))
    }

    pub(super) fn pixels(&self, points: &[Point]) -> Vec<Pixel> {
        points.iter().map(|point| self.pixel(point)).collect()
    }

    /// The corners that show of the line through these points, at most `limit` of them.
    pub(super) fn corners(&self, points: &[Point], limit: usize) -> Vec<Coord> {
        let kept = thin::line(&self.pixels(points), limit);
        kept.into_iter().map(|index| (self.project)(&points[index])).collect()
    }

    /// Lets these points of a series answer hover. `describe` gives the values of one, by its index.
    pub fn add_spots(&mut self, series: usize, at: &[Point], describe: impl Fn(usize) -> String) {
        let (pixels, marks) = (self.pixels(at), self.picture.figure.marks);
        let limit = self.picture.share(HOVER_POINTS).max(LEAST_HOVER_POINTS);
        let kept = match marks {
            Marks::Heatmap => (0..at.len()).collect(),
            Marks::Line | Marks::Trace if at.len() > limit && at.is_sorted_by(|a, b| a.x < b.x) => {
                thin::columns(&pixels, self.layout.width / limit as f64)
            }
            _ => thin::scattered(&pixels, limit),
        };
        let spot = |index: usize| {
            let (x, y) = pixels[index];
            (x.round() as i32, y.round() as i32, series, describe(index), self.picture.panels)
        };
        let spots: Vec<_> = kept.into_iter().map(spot).collect();
        self.picture.hints.spots.extend(spots);
    }
}

/// An attribute that holds a list of numbers.
pub(super) fn listed(attribute: &str, numbers: &[usize]) -> String {
    let numbers: Vec<String> = numbers.iter().map(usize::to_string).collect();
    format!("{attribute}=\"{}\"", numbers.join(" "))
}
