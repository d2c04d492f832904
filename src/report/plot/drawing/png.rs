//! A drawing as PNG: raqote fills the pixels, and lodepng packs them.

use std::error::Error;

use lodepng::{ChunkPosition, Encoder, RGBA};
use plotters::style::RGBColor;
use raqote::{
    DrawOptions, DrawTarget, IntPoint, IntRect, LineJoin, PathBuilder, SolidSource, Source,
    StrokeStyle, Transform,
};
use ttf_parser::OutlineBuilder;

use super::{Area, Drawing, Label, Layer, MAKER, Outline, Paint, Pixel, Segment};
use crate::report::plot::style::PAPER;

const INCHES_PER_METRE: f64 = 1.0 / 0.0254;
/// How far outside its clip a shape is cut off, px: farther than any line is wide.
const BLEED: f64 = 20.0;

pub(crate) fn file(
    drawing: &Drawing,
    [width, height]: [usize; 2],
    dpi: f64,
) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut target = DrawTarget::new(width as i32, height as i32);
    target.clear(solid(PAPER, 1.0));
    let mut raster = Raster { target, scale: width as f64 / drawing.width };
    drawing.layers.iter().for_each(|layer| raster.layer(layer));

    let rgba = |argb: &u32| {
        let [_, r, g, b] = argb.to_be_bytes();
        RGBA::new(r, g, b, u8::MAX)
    };
    let pixels: Vec<RGBA> = raster.target.get_data().iter().map(rgba).collect();
    let (mut encoder, density) = (Encoder::new(), (dpi * INCHES_PER_METRE).round() as u32);
    let info = encoder.info_png_mut();
    (info.phys_defined, info.phys_x, info.phys_y, info.phys_unit) = (true, density, density, 1);
    info.create_chunk(ChunkPosition::IHDR, "tEXt", format!("Software\0{MAKER}").as_bytes())?;
    Ok(encoder.encode(&pixels, width, height)?)
}

fn solid(RGBColor(r, g, b): RGBColor, opacity: f64) -> SolidSource {
    SolidSource::from_unpremultiplied_argb((opacity * 255.0).round() as u8, r, g, b)
}

struct Raster {
    target: DrawTarget,
    /// The file's pixels for each of the drawing's.
    scale: f64,
}

impl Raster {
    fn place(&self, (x, y): Pixel) -> [f32; 2] {
        [x, y].map(|length| (length * self.scale) as f32)
    }

    fn layer(&mut self, layer: &Layer) {
        if let Some(area) = layer.clip {
            let [from, _, to, _] = area.corners().map(|at| self.place(at));
            let [from, to] = [from, to].map(|[x, y]| IntPoint::new(x as i32, y as i32));
            self.target.push_clip_rect(IntRect::new(from, to));
        }
        for (outline, paint) in &layer.shapes {
            match (outline, &layer.clip) {
                (Outline::Line(all), Some(area)) => {
                    self.shape(&Outline::Line(cut(all, area, false)), paint, layer);
                }
                (Outline::Polygon(all), Some(area)) => {
                    self.shape(&Outline::Polygon(cut(all, area, true)), paint, layer);
                }
                _ => self.shape(outline, paint, layer),
            }
        }
        for label in &layer.labels {
            self.glyphs(label);
            label.rules().for_each(|(outline, paint)| self.shape(&outline, &paint, layer));
        }
        if layer.clip.is_some() {
            self.target.pop_clip();
        }
    }

    fn shape(&mut self, outline: &Outline, paint: &Paint, layer: &Layer) {
        let mut path = PathBuilder::new();
        for segment in outline.segments() {
            match segment {
                Segment::Move(to) => path.move_to(self.place(to)[0], self.place(to)[1]),
                Segment::Line(to) => path.line_to(self.place(to)[0], self.place(to)[1]),
                Segment::Cubic(handles) => {
                    let [a, b, to] = handles.map(|at| self.place(at));
                    path.cubic_to(a[0], a[1], b[0], b[1], to[0], to[1]);
                }
                Segment::Close => path.close(),
            }
        }
        let (path, source) = (path.finish(), Source::Solid(solid(paint.colour, paint.opacity)));
        let Some(width) = paint.stroke else {
            return self.target.fill(&path, &source, &DrawOptions::new());
        };
        let scaled = |length: &f64| (length * self.scale) as f32;
        let style = StrokeStyle {
            width: scaled(&width),
            join: LineJoin::Round,
            dash_array: layer.dash.iter().map(scaled).collect(),
            dash_offset: scaled(&layer.dash_offset),
            ..StrokeStyle::default()
        };
        self.target.stroke(&path, &source, &style, &DrawOptions::new());
    }

    fn glyphs(&mut self, label: &Label) {
        let ((dx, dy), source) = (label.direction(), Source::Solid(solid(label.colour, 1.0)));
        for run in &label.block.runs {
            let mut along = 0.0;
            for glyph in run.text.chars().map(|c| run.font.glyph(c)) {
                let mut pen = Pen(PathBuilder::new());
                glyph.font.face().outline_glyph(glyph.id, &mut pen);
                // A font's y points up.
                let [a, b] =
                    self.place((glyph.font.em(run.size) * dx, glyph.font.em(run.size) * dy));
                let [x, y] = self.place((run.at.0 + along * dx, run.at.1 + along * dy));
                let path = pen.0.finish().transform(&Transform::new(a, b, b, -a, x, y));
                self.target.fill(&path, &source, &DrawOptions::new());
                along += glyph.advance() * run.size;
            }
        }
    }
}

/// Sutherland and Hodgman's clipping, to a little outside the area. raqote's coordinates overflow
/// at 32,768 pixels, and a curve may leave its chart by ten times that chart's size.
fn cut(corners: &[Pixel], area: &Area, is_closed: bool) -> Vec<Pixel> {
    let sides = [
        (1.0, 0.0, -area.left),
        (-1.0, 0.0, area.right()),
        (0.0, 1.0, -area.top),
        (0.0, -1.0, area.bottom()),
    ];
    sides.into_iter().fold(corners.to_vec(), |corners, (x, y, offset)| {
        let depth = |at: Pixel| x * at.0 + y * at.1 + offset + BLEED;
        let mut previous = corners.last().copied().filter(|_| is_closed);
        let mut kept = Vec::new();
        for to in corners {
            if let Some(from) = previous.filter(|&from| (depth(from) < 0.0) != (depth(to) < 0.0)) {
                let share = depth(from) / (depth(from) - depth(to));
                kept.push((from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1)));
            }
            kept.extend((depth(to) >= 0.0).then_some(to));
            previous = Some(to);
        }
        kept
    })
}

/// Takes down a glyph's outline.
struct Pen(PathBuilder);

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}
