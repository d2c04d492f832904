//! A drawing as a PDF of one page. Text stays text, and the glyphs that it uses are embedded.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use pdf_writer::types::{CidFontType, FontFlags, LineJoinStyle, SystemInfo, UnicodeCmap};
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref, Str, TextStr};
use plotters::style::RGBColor;
use sha2::{Digest, Sha256};
use subsetter::GlyphRemapper;
use ttf_parser::GlyphId;

use super::{Drawing, Label, Layer, MAKER, Outline, Paint, Pixel, Segment};
use crate::report::plot::text::Font;

type Written<T> = Result<T, Box<dyn Error>>;

/// Characters are addressed by their glyphs' numbers.
const IDENTITY: SystemInfo<'static> =
    SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };

/// `scale` is in points for each pixel.
pub(crate) fn file(drawing: &Drawing, scale: f64) -> Written<Vec<u8>> {
    let (fonts, opacities) = Default::default();
    let mut page =
        Page { content: Content::new(), scale, height: drawing.height, fonts, opacities };
    page.content.set_line_join(LineJoinStyle::RoundJoin);
    drawing.layers.iter().for_each(|layer| page.layer(layer));

    let (mut pdf, mut next) = (Pdf::new(), Ref::new(1));
    let [info, catalog, tree, leaf, content] = [(); 5].map(|()| next.bump());
    // pdfTeX warns of a figure that is newer than this.
    pdf.set_version(1, 4);
    pdf.document_info(info).creator(TextStr(MAKER)).title(TextStr(&drawing.description));
    pdf.catalog(catalog).pages(tree);
    pdf.pages(tree).kids([leaf]).count(1);
    pdf.stream(content, &deflated(&page.content.finish())?).filter(Filter::FlateDecode);
    let mut fonts = Vec::new();
    for (&font, used) in &page.fonts {
        fonts.push((Name(font.name().as_bytes()), embed(&mut pdf, &mut next, font, used)?));
    }
    let mut states = Vec::new();
    for &thousandths in &page.opacities {
        let (id, opacity) = (next.bump(), f32::from(thousandths) / 1000.0);
        pdf.ext_graphics(id).non_stroking_alpha(opacity).stroking_alpha(opacity);
        states.push((state_name(thousandths), id));
    }
    let [width, height] = [drawing.width, drawing.height].map(|length| (length * scale) as f32);
    let mut leaf = pdf.page(leaf);
    leaf.parent(tree).media_box(Rect::new(0.0, 0.0, width, height)).contents(content);
    let mut resources = leaf.resources();
    resources.fonts().pairs(fonts);
    resources.ext_g_states().pairs(states.iter().map(|(name, id)| (Name(name.as_bytes()), *id)));
    resources.finish();
    leaf.finish();
    Ok(pdf.finish())
}

fn state_name(thousandths: u16) -> String {
    format!("Opacity{thousandths}")
}

fn deflated(bytes: &[u8]) -> std::io::Result<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes)?;
    encoder.finish()
}

/// The glyphs of one font that a page uses, and the character of each by its new number.
#[derive(Default)]
struct Used {
    glyphs: GlyphRemapper,
    characters: BTreeMap<u16, char>,
}

struct Page {
    content: Content,
    scale: f64,
    height: f64,
    fonts: BTreeMap<Font, Used>,
    /// In thousandths.
    opacities: BTreeSet<u16>,
}

impl Page {
    fn points(&self, length: f64) -> f32 {
        ((length * self.scale * 1e3).round() / 1e3) as f32
    }

    /// PDF's y points up.
    fn place(&self, (x, y): Pixel) -> [f32; 2] {
        [self.points(x), self.points(self.height - y)]
    }

    fn layer(&mut self, layer: &Layer) {
        self.content.save_state();
        if let Some(area) = layer.clip {
            self.trace(&Outline::Rectangle(area));
            self.content.clip_nonzero().end_path();
        }
        let dash: Vec<f32> = layer.dash.iter().map(|&length| self.points(length)).collect();
        let offset = self.points(layer.dash_offset);
        self.content.set_dash_pattern(dash, offset);
        layer.shapes.iter().for_each(|(outline, paint)| self.shape(outline, paint));
        layer.labels.iter().for_each(|label| self.label(label));
        self.content.restore_state();
    }

    fn trace(&mut self, outline: &Outline) {
        for segment in outline.segments() {
            match segment {
                Segment::Move(to) => {
                    let [x, y] = self.place(to);
                    self.content.move_to(x, y)
                }
                Segment::Line(to) => {
                    let [x, y] = self.place(to);
                    self.content.line_to(x, y)
                }
                Segment::Cubic(handles) => {
                    let [a, b, to] = handles.map(|at| self.place(at));
                    self.content.cubic_to(a[0], a[1], b[0], b[1], to[0], to[1])
                }
                Segment::Close => self.content.close_path(),
            };
        }
    }

    fn choose(&mut self, RGBColor(r, g, b): RGBColor, opacity: f64) {
        let [r, g, b] = [r, g, b].map(|channel| f32::from(channel) / 255.0);
        let thousandths = (opacity * 1000.0).round() as u16;
        self.opacities.insert(thousandths);
        self.content.set_parameters(Name(state_name(thousandths).as_bytes()));
        self.content.set_fill_rgb(r, g, b).set_stroke_rgb(r, g, b);
    }

    fn shape(&mut self, outline: &Outline, paint: &Paint) {
        self.choose(paint.colour, paint.opacity);
        let width = paint.stroke.map(|width| self.points(width));
        if let Some(width) = width {
            self.content.set_line_width(width);
        }
        self.trace(outline);
        match width {
            Some(_) => self.content.stroke(),
            None => self.content.fill_nonzero(),
        };
    }

    fn label(&mut self, label: &Label) {
        self.choose(label.colour, 1.0);
        let (cos, sin) = (label.direction().0 as f32, -label.direction().1 as f32);
        for run in &label.block.runs {
            let ([x, y], size) = (self.place(run.at), self.points(run.size));
            let used = self.fonts.entry(run.font).or_default();
            let code = |c: char| {
                let code = used.glyphs.remap(run.font.glyph(c).id.0);
                used.characters.entry(code).or_insert(c);
                code.to_be_bytes()
            };
            let codes: Vec<u8> = run.text.chars().flat_map(code).collect();
            self.content.begin_text().set_font(Name(run.font.name().as_bytes()), size);
            self.content.set_text_matrix([cos, sin, -sin, cos, x, y]).show(Str(&codes)).end_text();
        }
        label.rules().for_each(|(outline, paint)| self.shape(&outline, &paint));
    }
}

/// Writes a subset of a font as a composite font (PDF 1.7, section 9.7), and returns its object.
fn embed(pdf: &mut Pdf, next: &mut Ref, font: Font, used: &Used) -> Written<Ref> {
    let [composite, glyphs, descriptor, characters, program] = [(); 5].map(|()| next.bump());
    let subset = subsetter::subset(font.file(), 0, &used.glyphs)?;
    // Six capitals tell this subset from those of a paper's other figures.
    let capital = |byte: &u8| char::from(b'A' + byte % 26);
    let tag: String = Sha256::digest(&subset).iter().take(6).map(capital).collect();
    let name = format!("{tag}+{}", font.name());
    let (name, face) = (Name(name.as_bytes()), font.face());
    let thousandths = |length: i16| (1000.0 * font.em(length)) as f32;

    pdf.type0_font(composite)
        .base_font(name)
        .encoding_predefined(Name(b"Identity-H"))
        .descendant_font(glyphs)
        .to_unicode(characters);
    let advance = |id| thousandths(face.glyph_hor_advance(GlyphId(id)).unwrap_or(0) as i16);
    pdf.cid_font(glyphs)
        .subtype(CidFontType::Type2)
        .base_font(name)
        .system_info(IDENTITY)
        .font_descriptor(descriptor)
        .cid_to_gid_map_predefined(Name(b"Identity"))
        .widths()
        .consecutive(0, used.glyphs.remapped_gids().map(advance));
    let all = face.global_bounding_box();
    let [left, bottom, right, top] = [all.x_min, all.y_min, all.x_max, all.y_max].map(thousandths);
    let slant = if font.is_italic() { FontFlags::ITALIC } else { FontFlags::empty() };
    pdf.font_descriptor(descriptor)
        .name(name)
        .flags(FontFlags::SYMBOLIC | slant)
        .bbox(Rect::new(left, bottom, right, top))
        .italic_angle(face.italic_angle())
        .ascent(thousandths(face.ascender()))
        .descent(thousandths(face.descender()))
        .cap_height(thousandths(face.capital_height().unwrap_or(face.ascender())))
        // 0 says that the stems' width is not known.
        .stem_v(0.0)
        .font_file2(program);

    let mut map = UnicodeCmap::new(Name(b"Custom"), IDENTITY);
    used.characters.iter().for_each(|(&code, &c)| map.pair(code, c));
    pdf.cmap(characters, &map.finish());
    pdf.stream(program, &deflated(&subset)?)
        .filter(Filter::FlateDecode)
        .pair(Name(b"Length1"), subset.len() as i32);
    Ok(composite)
}
