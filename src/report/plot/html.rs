//! A figure in a page: two pictures, and the values that its script tells on hover.

use math_core::MathDisplay;
use serde_json::json;

use super::chart::Picture;
use super::drawing::svg;
use super::figure::{Figure, Marks};
use super::kind;
use crate::label::{self, Piece};
use crate::report::html::{escape, json_for_script};
use crate::report::prose::maths;
use crate::report::{ReportError, template};

/// Text must not shrink with the picture, so a phone gets its own layout.
const LAYOUTS: [(&str, f64); 2] = [("wide", 760.0), ("narrow", 360.0)];

/// The figure as HTML, which the reader can download under the name `stem`. Empty without a point.
pub(crate) fn render(figure: &Figure, stem: &str) -> Result<String, ReportError> {
    if figure.is_empty() {
        return Ok(String::new());
    }
    let series = figure.series.iter().map(|series| {
        json!({ "label": typeset(&series.label), "colour": series.style.hex(), "keys": series.keys })
    });
    let mut hover = json!({
        "titles": ([&figure.x, &figure.y, &figure.z].map(|axis| typeset(&axis.title))),
        "series": series.collect::<Vec<_>>(),
        "marks": match figure.marks {
            Marks::Line | Marks::Trace => "lines",
            Marks::Heatmap => "cells",
            _ => "points",
        },
    });
    let mut pictures = String::new();
    for (class, width) in LAYOUTS {
        let drawn = Picture::draw(figure, width, kind::draw);
        let (drawing, hints) = drawn.map_err(|error| ReportError(error.to_string()))?;
        let cursor = hints.cursor.map_or(String::new(), |[from, to, top, bottom]| {
            format!(" data-cursor=\"{from:.1} {to:.1} {top:.1} {bottom:.1}\"")
        });
        let size = format!("width=\"{width}\" height=\"{}\"", drawing.height);
        pictures += &svg::element(&drawing, &format!("class=\"{class}\" {size}{cursor}"));
        hover[class] = json!(hints.spots);
    }
    let view = json!({ "file": stem, "svg": pictures, "hover": json_for_script(&hover) });
    template::render("figure.html", &view)
}

/// A label as HTML.
fn typeset(label: &str) -> String {
    let html = |piece| match piece {
        Piece::Text(text) => escape(&text),
        Piece::Maths(latex, _) => maths::typeset(latex, MathDisplay::Inline),
    };
    label::pieces(label).into_iter().map(html).collect()
}
