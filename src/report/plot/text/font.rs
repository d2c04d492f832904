//! The fonts that the program carries, so that a figure is the same on every machine.

use std::sync::LazyLock;

use ttf_parser::{Face, GlyphId};

use crate::label::Weight;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Font {
    Regular,
    Italic,
    Bold,
    BoldItalic,
    /// For the characters that the others lack.
    Fallback,
}

static FACES: LazyLock<[Face<'static>; 5]> = LazyLock::new(|| {
    [Font::Regular, Font::Italic, Font::Bold, Font::BoldItalic, Font::Fallback]
        .map(|font| Face::parse(font.file(), 0).expect("the embedded fonts are sound"))
});

/// A character in the font that has it.
#[derive(Clone, Copy)]
pub(crate) struct Glyph {
    pub font: Font,
    /// 0, an empty box, if no font has it.
    pub id: GlyphId,
}

impl Font {
    pub fn of(weight: Weight) -> Self {
        match (weight.is_bold, weight.is_italic) {
            (false, false) => Self::Regular,
            (false, true) => Self::Italic,
            (true, false) => Self::Bold,
            (true, true) => Self::BoldItalic,
        }
    }

    pub fn file(self) -> &'static [u8] {
        match self {
            Self::Regular => include_bytes!("fonts/Arimo-Regular.ttf"),
            Self::Italic => include_bytes!("fonts/Arimo-Italic.ttf"),
            Self::Bold => include_bytes!("fonts/Arimo-Bold.ttf"),
            Self::BoldItalic => include_bytes!("fonts/Arimo-BoldItalic.ttf"),
            Self::Fallback => dejavu::sans::regular(),
        }
    }

    /// Its PostScript name.
    pub fn name(self) -> &'static str {
        ["Arimo", "Arimo-Italic", "Arimo-Bold", "Arimo-BoldItalic", "DejaVuSans"][self as usize]
    }

    pub fn face(self) -> &'static Face<'static> {
        &FACES[self as usize]
    }

    pub fn is_italic(self) -> bool {
        matches!(self, Self::Italic | Self::BoldItalic)
    }

    pub fn is_bold(self) -> bool {
        matches!(self, Self::Bold | Self::BoldItalic)
    }

    /// A length in the font's own units, in em.
    pub fn em(self, length: impl Into<f64>) -> f64 {
        length.into() / f64::from(self.face().units_per_em())
    }

    pub fn glyph(self, c: char) -> Glyph {
        let find = |font: Self| Some(Glyph { font, id: font.face().glyph_index(c)? });
        let missing = Glyph { font: Self::Fallback, id: GlyphId(0) };
        find(self).or_else(|| find(Self::Fallback)).unwrap_or(missing)
    }
}

impl Glyph {
    pub fn is_missing(self) -> bool {
        self.id.0 == 0
    }

    /// In em. A browser finds a missing one in another font, where it is most often square.
    pub fn advance(self) -> f64 {
        let advance = self.font.face().glyph_hor_advance(self.id).filter(|_| !self.is_missing());
        advance.map_or(1.0, |advance| self.font.em(advance))
    }

    /// The left, bottom, right and top of its outline, em, with y up.
    pub fn ink(self) -> [f64; 4] {
        let bounds = self.font.face().glyph_bounding_box(self.id);
        bounds.map_or([0.0; 4], |b| [b.x_min, b.y_min, b.x_max, b.y_max].map(|x| self.font.em(x)))
    }
}
