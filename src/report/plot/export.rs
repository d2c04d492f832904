//! A figure as a file of a given size.

use std::error::Error;
use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use super::drawing::{Drawing, pdf, png, svg};
use super::figure::Figure;
use super::grid;
use super::text::FONT_SIZE;
use crate::units::{count, number};

const POINTS_PER_INCH: f64 = 72.0;
/// Each unit of length but the pixel, in inches.
const UNITS: [(&str, f64); 4] =
    [("mm", 1.0 / 25.4), ("cm", 1.0 / 2.54), ("in", 1.0), ("pt", 1.0 / POINTS_PER_INCH)];
const PRINT_DPI: f64 = 300.0;
const SCREEN_DPI: f64 = 96.0;
/// A width in pixels stands for no more than this, a page's text, so that more pixels enlarge it all.
const PAGE_INCHES: f64 = 6.5;

const DPI: RangeInclusive<f64> = 30.0..=2400.0;
const FONT_POINTS: RangeInclusive<f64> = 3.0..=72.0;
/// A figure's width and its height, in multiples of its font's size.
const WIDTH_EMS: RangeInclusive<f64> = 12.0..=400.0;
const HEIGHT_EMS: RangeInclusive<f64> = 5.0..=400.0;
/// The longest side of a PNG file, in pixels. The rasteriser's coordinates overflow beyond it.
const MOST_PIXELS: usize = 8000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    Svg,
    Pdf,
    Png,
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Pdf => "pdf",
            Self::Png => "png",
        }
    }
}

/// A length as its user gave it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Length {
    number: f64,
    unit: &'static str,
}

impl FromStr for Length {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let with = |unit: &'static str| {
            let number: f64 = text.strip_suffix(unit)?.trim().parse().ok()?;
            (number > 0.0 && number.is_finite()).then_some(Self { number, unit })
        };
        let mut units = UNITS.iter().map(|own| own.0).chain(["px"]);
        units.find_map(with).ok_or("give a length above 0 in mm, cm, in, pt or px, such as 85mm")
    }
}

impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", number(self.number, 6), self.unit)
    }
}

impl Length {
    /// One of its unit, in inches.
    fn unit_inches(self, dpi: f64) -> f64 {
        UNITS.iter().find(|own| own.0 == self.unit).map_or(1.0 / dpi, |own| own.1)
    }

    fn inches(self, dpi: f64) -> f64 {
        self.number * self.unit_inches(dpi)
    }
}

/// The format and the size of a file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sheet {
    pub format: Format,
    width: Length,
    /// Without one, a figure is as tall as on a page.
    height: Option<Length>,
    /// In points.
    font_size: f64,
    dpi: f64,
}

pub(crate) struct Exported {
    pub bytes: Vec<u8>,
    /// Such as "85mm × 60mm".
    pub size: String,
    /// The characters that are drawn as empty boxes.
    pub missing: String,
}

impl Sheet {
    /// The error names the option at fault.
    pub fn new(
        format: Format,
        (width, height): (Length, Option<Length>),
        font_size: f64,
        dpi: Option<f64>,
    ) -> Result<Self, String> {
        let within =
            |option: &str, value: f64, range: RangeInclusive<f64>| match range.contains(&value) {
                true => Ok(value),
                false => Err(format!("{option} must be from {} to {}", range.start(), range.end())),
            };
        let font_size = within("--font-size", font_size, FONT_POINTS)?;
        let dpi = match dpi {
            Some(dpi) => within("--dpi", dpi, DPI)?,
            None if width.unit == "px" => SCREEN_DPI.max(width.number / PAGE_INCHES),
            None => PRINT_DPI,
        };
        let sheet = Self { format, width, height, font_size, dpi };
        for (option, length, ems) in
            [("--width", Some(width), WIDTH_EMS), ("--height", height, HEIGHT_EMS)]
        {
            let Some(length) = length else { continue };
            sheet.raster(sheet.pixels(length))?;
            if !ems.contains(&(sheet.pixels(length) / FONT_SIZE)) {
                let [least, most] =
                    [ems.start(), ems.end()].map(|ems| sheet.spell(ems * FONT_SIZE, length));
                return Err(format!(
                    "with text of {font_size} pt, {option} must be from {least} to {most}; \
                     change it or --font-size"
                ));
            }
        }
        Ok(sheet)
    }

    /// The length of one of a drawing's pixels. A drawing's text has one size, so this scales it.
    fn pixel_inches(&self) -> f64 {
        self.font_size / FONT_SIZE / POINTS_PER_INCH
    }

    /// A length in a drawing's pixels.
    fn pixels(&self, length: Length) -> f64 {
        length.inches(self.dpi) / self.pixel_inches()
    }

    /// A length in a drawing's pixels, in the unit of another.
    fn like(&self, pixels: f64, other: Length) -> Length {
        Length { number: pixels * self.pixel_inches() / other.unit_inches(self.dpi), ..other }
    }

    /// The same to three digits, for people.
    fn spell(&self, pixels: f64, other: Length) -> String {
        format!("{}{}", number(self.like(pixels, other).number, 3), other.unit)
    }

    /// A length in a drawing's pixels, in those of a PNG file.
    fn raster(&self, pixels: f64) -> Result<usize, String> {
        let side = (pixels * self.pixel_inches() * self.dpi).round() as usize;
        if self.format == Format::Png && side > MOST_PIXELS {
            let most = count(MOST_PIXELS);
            return Err(format!("a PNG has at most {most} pixels a side; lower --dpi or the size"));
        }
        Ok(side)
    }

    /// Refuses a width that is too small for so many panels side by side.
    pub fn check_columns(&self, columns: usize) -> Result<(), String> {
        let least = WIDTH_EMS.start() * FONT_SIZE * columns as f64;
        if self.pixels(self.width) < least {
            let least = self.spell(1.005 * least, self.width);
            return Err(format!(
                "{columns} columns need a --width of {least}; raise it, or lower --font-size"
            ));
        }
        Ok(())
    }

    fn draw(&self, figures: &[Figure], columns: usize) -> Result<Drawing, Box<dyn Error>> {
        let (width, tall) = (self.pixels(self.width), self.height.map(|own| self.pixels(own)));
        let drawing = match figures {
            [figure] => grid::single(figure, width, tall),
            _ => grid::draw(figures, columns.min(figures.len()), width, tall),
        }?;
        if let Some(height) = self.height.filter(|&own| drawing.height > self.pixels(own)) {
            // Half a per cent more, since the length is rounded.
            let needed = self.spell(1.005 * drawing.height, height);
            let ways = "raise --height or --width, lower --font-size, or --hide series";
            return Err(format!("its labels and legend need a height of {needed}; {ways}").into());
        }
        Ok(drawing)
    }

    /// One figure, or several as panels in so many columns.
    pub fn export(&self, figures: &[Figure], columns: usize) -> Result<Exported, Box<dyn Error>> {
        let drawing = self.draw(figures, columns)?;
        let height = self.height.unwrap_or(self.like(drawing.height, self.width));
        let mut size = format!("{} × {}", self.width, self.spell(drawing.height, height));
        let mut missing = drawing.missing_characters();
        let bytes = match self.format {
            Format::Svg => {
                // Its viewer finds a font for them.
                missing.clear();
                let lengths =
                    [self.width, height].map(|own| self.like(self.pixels(own), self.width));
                svg::file(&drawing, lengths.map(|own| own.to_string())).into()
            }
            Format::Pdf => pdf::file(&drawing, self.pixel_inches() * POINTS_PER_INCH)?,
            Format::Png => {
                let sides = [self.raster(drawing.width)?, self.raster(drawing.height)?];
                size = format!("{} × {} pixels at {:.0} dpi", sides[0], sides[1], self.dpi);
                png::file(&drawing, sides, self.dpi)?
            }
        };
        Ok(Exported { bytes, size, missing })
    }
}
