//! A back end for plotters that keeps what is drawn, in the newest layer.

use std::cell::RefCell;
use std::convert::Infallible;
use std::rc::Rc;

use plotters::style::RGBColor;
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind,
};

use super::{Area, Layer, Outline, Paint, Pixel};

/// plotters takes whole coordinates, so we draw this many times larger than the plot is shown.
pub(crate) const OVERSAMPLING: f64 = 10.0;

pub(crate) type Layers = Rc<RefCell<Vec<Layer>>>;
type Recorded<T = ()> = Result<T, DrawingErrorKind<Infallible>>;

pub(crate) struct Recorder {
    pub layers: Layers,
    /// Its width and height, in plotters' units.
    pub size: u32,
}

fn pixel((x, y): BackendCoord) -> Pixel {
    (f64::from(x) / OVERSAMPLING, f64::from(y) / OVERSAMPLING)
}

impl Recorder {
    fn add(&self, outline: Outline, style: &impl BackendStyle, is_filled: bool) -> Recorded {
        let BackendColor { rgb: (r, g, b), alpha } = style.color();
        let stroke = (!is_filled).then(|| f64::from(style.stroke_width()) / OVERSAMPLING);
        let is_empty =
            matches!(&outline, Outline::Line(all) | Outline::Polygon(all) if all.len() < 2);
        let shows = alpha > 0.0 && stroke != Some(0.0) && !is_empty;
        if let Some(layer) = self.layers.borrow_mut().last_mut().filter(|_| shows) {
            layer
                .shapes
                .push((outline, Paint { colour: RGBColor(r, g, b), opacity: alpha, stroke }));
        }
        Ok(())
    }
}

impl DrawingBackend for Recorder {
    type ErrorType = Infallible;

    fn get_size(&self) -> (u32, u32) {
        (self.size, self.size)
    }

    fn ensure_prepared(&mut self) -> Recorded {
        Ok(())
    }

    fn present(&mut self) -> Recorded {
        Ok(())
    }

    fn draw_pixel(&mut self, (x, y): BackendCoord, colour: BackendColor) -> Recorded {
        self.draw_rect((x, y), (x + 1, y + 1), &colour, true)
    }

    fn draw_line<S: BackendStyle>(
        &mut self,
        a: BackendCoord,
        b: BackendCoord,
        style: &S,
    ) -> Recorded {
        self.draw_path([a, b], style)
    }

    fn draw_rect<S: BackendStyle>(
        &mut self,
        a: BackendCoord,
        b: BackendCoord,
        style: &S,
        is_filled: bool,
    ) -> Recorded {
        let (left, top) = pixel((a.0.min(b.0), a.1.min(b.1)));
        let (width, height) = pixel(((a.0 - b.0).abs(), (a.1 - b.1).abs()));
        self.add(Outline::Rectangle(Area { left, top, width, height }), style, is_filled)
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        path: I,
        style: &S,
    ) -> Recorded {
        let corners: Vec<Pixel> = path.into_iter().map(pixel).collect();
        let outline = match &corners[..] {
            [first, _, _, .., last] if first == last => Outline::Polygon(corners),
            _ => Outline::Line(corners),
        };
        self.add(outline, style, false)
    }

    fn draw_circle<S: BackendStyle>(
        &mut self,
        centre: BackendCoord,
        radius: u32,
        style: &S,
        is_filled: bool,
    ) -> Recorded {
        self.add(Outline::Circle(pixel(centre), f64::from(radius) / OVERSAMPLING), style, is_filled)
    }

    fn fill_polygon<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        corners: I,
        style: &S,
    ) -> Recorded {
        self.add(Outline::Polygon(corners.into_iter().map(pixel).collect()), style, true)
    }

    /// plotters knows neither maths nor our fonts, so a picture sets all text itself.
    fn draw_text<S: BackendTextStyle>(&mut self, _: &str, _: &S, _: BackendCoord) -> Recorded {
        Ok(())
    }

    fn estimate_text_size<S: BackendTextStyle>(&self, _: &str, _: &S) -> Recorded<(u32, u32)> {
        Ok((0, 0))
    }
}
