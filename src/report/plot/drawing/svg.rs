//! A drawing as SVG, for a page or a file. Its units are tenths of a pixel, so its numbers are short.

use super::{Area, Drawing, Label, Layer, MAKER, OVERSAMPLING, Outline, Paint, Pixel};
use crate::report::html::escape;
use crate::report::plot::style::{PAPER, hex};
use crate::report::plot::text::{FONT_SIZE, Font, Run};

/// Fonts whose letters are as wide as those that we measure.
const FAMILIES: &str = "Arimo, 'Liberation Sans', Arial, Helvetica, sans-serif";

fn units(length: f64) -> i64 {
    (length * OVERSAMPLING).round() as i64
}

/// A file of its own. `size` has the width and the height with their units.
pub(crate) fn file(drawing: &Drawing, [width, height]: [String; 2]) -> String {
    let element = element(drawing, &format!("width=\"{width}\" height=\"{height}\""));
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- {MAKER} -->\n{element}\n")
}

/// The `<svg>` element. It has a background, so that it reads on any page.
pub(crate) fn element(drawing: &Drawing, attributes: &str) -> String {
    let [right, bottom, size] = [drawing.width, drawing.height, FONT_SIZE].map(units);
    let (label, paper) = (escape(&drawing.description), hex(PAPER));
    let layers: String = drawing.layers.iter().map(layer).collect();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" {attributes} viewBox=\"0 0 {right} {bottom}\" \
         stroke-linejoin=\"round\" font-family=\"{FAMILIES}\" font-size=\"{size}\" \
         text-rendering=\"geometricPrecision\" role=\"img\" aria-label=\"{label}\">\
         <g class=\"paper\"><rect width=\"{right}\" height=\"{bottom}\" fill=\"{paper}\"/></g>\
         {layers}</svg>"
    )
}

fn place(area: &Area) -> String {
    let [x, y, width, height] = [area.left, area.top, area.width, area.height].map(units);
    format!("x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\"")
}

/// A nested `<svg>` clips, and needs no id that is unique in the page.
fn layer(layer: &Layer) -> String {
    let shapes = layer.shapes.iter().map(|(outline, paint)| shape(outline, paint));
    let content: String = shapes.chain(layer.labels.iter().map(label)).collect();
    let mut attributes = layer.tag.clone();
    if !layer.dash.is_empty() {
        let lengths: Vec<String> = layer.dash.iter().map(|&own| units(own).to_string()).collect();
        attributes += &format!(" stroke-dasharray=\"{}\"", lengths.join(" "));
    }
    if layer.dash_offset != 0.0 {
        attributes += &format!(" stroke-dashoffset=\"{}\"", units(layer.dash_offset));
    }
    match layer.clip {
        _ if content.is_empty() => content,
        None => format!("<g {attributes}>{content}</g>"),
        Some(area) => {
            let [x, y, width, height] = [area.left, area.top, area.width, area.height].map(units);
            let view = format!("{} viewBox=\"{x} {y} {width} {height}\"", place(&area));
            format!("<svg {view} {attributes}>{content}</svg>")
        }
    }
}

fn shape(outline: &Outline, paint: &Paint) -> String {
    let points = |corners: &[Pixel]| {
        let pairs = corners.iter().map(|&(x, y)| format!("{},{}", units(x), units(y)));
        pairs.collect::<Vec<_>>().join(" ")
    };
    let start = match outline {
        Outline::Line(corners) => format!("polyline points=\"{}\"", points(corners)),
        Outline::Polygon(corners) => format!("polygon points=\"{}\"", points(corners)),
        Outline::Rectangle(area) => format!("rect {}", place(area)),
        &Outline::Circle((x, y), radius) => {
            format!("circle cx=\"{}\" cy=\"{}\" r=\"{}\"", units(x), units(y), units(radius))
        }
    };
    let colour = hex(paint.colour);
    let ink = match paint.stroke.map(units) {
        Some(width) => format!("fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\""),
        None => format!("fill=\"{colour}\""),
    };
    match paint.opacity {
        1.0 => format!("<{start} {ink}/>"),
        opacity => format!("<{start} {ink} opacity=\"{opacity:.3}\"/>"),
    }
}

fn label(label: &Label) -> String {
    let runs = label.block.runs.iter().map(|run| text(run, label));
    let parts: Vec<String> = runs.chain(label.rules().map(|own| shape(&own.0, &own.1))).collect();
    match parts.len() {
        0 | 1 => parts.concat(),
        _ => format!("<g class=\"label\">{}</g>", parts.concat()),
    }
}

/// `textLength` keeps a run in its place on a machine that has none of the [`FAMILIES`].
fn text(run: &Run, label: &Label) -> String {
    let [x, y, size, width] = [run.at.0, run.at.1, run.size, run.width].map(units);
    let options = [
        (label.is_upright, format!(" transform=\"rotate(270 {x} {y})\"")),
        (size != units(FONT_SIZE), format!(" font-size=\"{size}\"")),
        (run.font.is_italic(), " font-style=\"italic\"".into()),
        (run.font.is_bold(), " font-weight=\"bold\"".into()),
        (
            run.font != Font::Fallback,
            format!(" textLength=\"{width}\" lengthAdjust=\"spacingAndGlyphs\""),
        ),
    ];
    let options: String = options.into_iter().filter(|own| own.0).map(|own| own.1).collect();
    let (colour, text) = (hex(label.colour), escape(&run.text));
    format!("<text x=\"{x}\" y=\"{y}\" fill=\"{colour}\"{options}>{text}</text>")
}
