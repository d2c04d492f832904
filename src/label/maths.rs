//! The maths of a label as a tree. math-core reads the LaTeX, as for prose, and this reads its MathML.

use std::fmt;

use math_core::MathDisplay;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::formula::mathml;

/// The most characters of LaTeX between two dollar signs. It also bounds the depth of the tree.
const LONGEST: usize = 300;
/// TeX's space on each side of a relation, and of a binary operator, em.
const THICK: f64 = 5.0 / 18.0;
const MEDIUM: f64 = 4.0 / 18.0;
const THIN: f64 = 3.0 / 18.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Weight {
    pub is_bold: bool,
    pub is_italic: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Maths {
    Row(Vec<Maths>),
    Symbols(String, Weight),
    /// `space` is to its left and right, em. A fence that `stretches` grows with its row.
    Operator {
        sign: String,
        space: [f64; 2],
        stretches: bool,
    },
    /// In em.
    Space(f64),
    Scripts {
        base: Box<Maths>,
        sub: Option<Box<Maths>>,
        sup: Option<Box<Maths>>,
    },
    Fraction {
        parts: Box<[Maths; 2]>,
        has_bar: bool,
        is_full_size: bool,
    },
    Root {
        radicand: Box<Maths>,
        index: Option<Box<Maths>>,
    },
    Accent {
        base: Box<Maths>,
        mark: char,
    },
}

impl Maths {
    /// The error says what is wrong with the LaTeX.
    pub(super) fn parse(latex: &str) -> Result<Self, String> {
        if latex.chars().count() > LONGEST {
            return Err(format!("it is longer than {LONGEST} characters"));
        }
        if latex.contains(char::is_control) {
            return Err(
                "it holds a control character, such as the tab that `\\t` stands for".into()
            );
        }
        let mathml = mathml::convert(latex, MathDisplay::Inline)?;
        let mut reader = Reader::from_str(&mathml);
        reader.config_mut().expand_empty_elements = true;
        Element::default().read(&mut reader).map_err(|error| error.to_string())?.row()
    }
}

/// An element of MathML.
#[derive(Default)]
struct Element {
    tag: String,
    attributes: Vec<(String, String)>,
    text: String,
    children: Vec<Element>,
}

impl Element {
    fn open(start: &BytesStart<'_>) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let attributes = start.attributes().flatten();
        let attributes = attributes.map(|own| (text(own.key.as_ref()), text(&own.value))).collect();
        Self { tag: text(start.name().as_ref()), attributes, ..Self::default() }
    }

    /// Reads up to its end.
    fn read(mut self, reader: &mut Reader<&[u8]>) -> quick_xml::Result<Self> {
        loop {
            match reader.read_event()? {
                Event::Start(start) => self.children.push(Self::open(&start).read(reader)?),
                Event::Text(text) => self.text += &text.decode()?,
                Event::GeneralRef(name) => {
                    self.text += &quick_xml::escape::unescape(&format!("&{};", name.decode()?))?;
                }
                Event::End(_) | Event::Eof => return Ok(self),
                _ => {}
            }
        }
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|own| own.0 == name).map(|own| &*own.1)
    }

    /// A length in em.
    fn length(&self, name: &str) -> Option<f64> {
        let length: f64 = self.get(name)?.trim_end_matches("em").parse().ok()?;
        Some(length.clamp(-1.0, 4.0))
    }

    fn row(&self) -> Result<Maths, String> {
        let mut follows_operand = false;
        let child = |child: &Self| {
            let maths = child.maths(follows_operand);
            follows_operand =
                child.tag != "mo" || child.text.contains([')', ']', '}', '|', '‖', '⟩', '!']);
            maths
        };
        self.children.iter().map(child).collect::<Result<_, _>>().map(Maths::Row)
    }

    fn maths(&self, follows_operand: bool) -> Result<Maths, String> {
        let part = |child: &Self| child.maths(false).map(Box::new);
        let scripts = |base, sub: Option<&Self>, sup: Option<&Self>| {
            let (sub, sup) = (sub.map(part).transpose()?, sup.map(part).transpose()?);
            Ok(Maths::Scripts { base: part(base)?, sub, sup })
        };
        let styled = |is_bold, is_italic| Ok(symbols(&self.text, Weight { is_bold, is_italic }));
        match (&*self.tag, &self.children[..]) {
            ("math" | "mrow" | "mpadded", _) | ("mtext", [_]) => self.row(),
            ("mi", _) => {
                styled(false, self.text.chars().count() == 1 && self.get("mathvariant").is_none())
            }
            ("mn" | "mtext" | "span" | "code", []) => styled(false, false),
            ("b", []) => styled(true, false),
            ("i" | "em", []) => styled(false, true),
            ("mo", _) => Ok(self.operator(follows_operand)),
            ("mspace", _) => Ok(Maths::Space(self.length("width").unwrap_or(0.0))),
            ("mover", [base, mark]) if self.get("accent").is_some() => Ok(Maths::Accent {
                base: part(base)?,
                mark: mark.text.chars().next().unwrap_or(' '),
            }),
            ("msub" | "munder", [base, sub]) if self.attributes.is_empty() => {
                scripts(base, Some(sub), None)
            }
            ("msup", [base, sup]) => scripts(base, None, Some(sup)),
            ("msubsup" | "munderover", [base, sub, sup]) => scripts(base, Some(sub), Some(sup)),
            ("mfrac", [above, below]) => Ok(Maths::Fraction {
                parts: Box::new([*part(above)?, *part(below)?]),
                has_bar: self.get("linethickness").is_none(),
                is_full_size: self.get("displaystyle") == Some("true"),
            }),
            ("msqrt", _) => Ok(Maths::Root { radicand: Box::new(self.row()?), index: None }),
            ("mroot", [radicand, index]) => {
                Ok(Maths::Root { radicand: part(radicand)?, index: Some(part(index)?) })
            }
            _ => {
                Err("a label takes symbols, scripts, fractions, roots and accents, and no more"
                    .into())
            }
        }
    }

    /// MathML states an operator's spaces only where they are not the usual ones.
    fn operator(&self, follows_operand: bool) -> Maths {
        let usual = match self.text.chars().next().unwrap_or(' ') {
            '=' | '<' | '>' | '←'..='⇿' | '∈'..='∍' | '∝' | '∼'..='⊋' | '⟂' => {
                [THICK; 2]
            }
            '+' | '−' | '±' | '∓' | '×' | '·' | '⋅' | '∗' | '÷' | '∘' if follows_operand => {
                [MEDIUM; 2]
            }
            ',' | ';' => [0.0, THIN],
            _ => [0.0; 2],
        };
        let space = [("lspace", usual[0]), ("rspace", usual[1])];
        let is_fence = self.text.contains(['(', ')', '[', ']', '{', '}', '|', '‖', '⟨', '⟩']);
        Maths::Operator {
            // The text fonts have these under other numbers.
            sign: self.text.replace('⋅', "·").replace('∣', "|").replace('∥', "‖").replace('⟂', "⊥"),
            space: space.map(|(side, usual)| self.length(side).unwrap_or(usual)),
            stretches: is_fence && self.get("stretchy") != Some("false"),
        }
    }
}

/// `\mathbf` and its kin give Unicode's mathematical alphabets, which text fonts lack.
fn symbols(text: &str, weight: Weight) -> Maths {
    const LATIN: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    const GREEK: &str = "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡϴΣΤΥΦΧΨΩ∇αβγδεζηθικλμνξοπρςστυφχψω∂ϵϑϰϕϱϖ";
    let symbol = |c: char| {
        let letter = |first: char, alphabet: &str| {
            let (offset, length) = (c as usize - first as usize, alphabet.chars().count());
            (alphabet.chars().nth(offset % length).unwrap_or(c), offset / length)
        };
        let (plain, is_bold, is_italic) = match c {
            // Bold, italic, and both.
            '𝐀'..='𝒛' | '𝚨'..='𝝕' => {
                let (plain, nth) =
                    if c < '𝚨' { letter('𝐀', LATIN) } else { letter('𝚨', GREEK) };
                (plain, nth != 1, nth != 0)
            }
            // Without serifs: plain, bold, italic, and both. Then typewriter letters.
            '𝖠'..='𝚣' => {
                let (plain, nth) = letter('𝖠', LATIN);
                (plain, nth & 1 != 0, nth & 2 != 0)
            }
            '𝟎'..='𝟗' => (letter('𝟎', "0123456789").0, true, false),
            'ℎ' => ('h', false, true),
            _ => (c, weight.is_bold, weight.is_italic && c.is_alphabetic()),
        };
        Maths::Symbols(plain.into(), Weight { is_bold, is_italic })
    };
    let shown = text.chars().filter(|c| !('\u{FE00}'..='\u{FE0F}').contains(c));
    Maths::Row(shown.map(symbol).collect())
}

impl fmt::Display for Maths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let grouped = |part: &Self| match part.to_string() {
            text if text.chars().all(|c| c.is_alphanumeric() || c == '.') => text,
            text => format!("({text})"),
        };
        let marked = |mark: &str, part: &Option<Box<Self>>| {
            part.as_deref().map_or(String::new(), |part| format!("{mark}{}", grouped(part)))
        };
        let gap = |width: f64| if width > 0.0 { " " } else { "" };
        match self {
            Self::Row(all) => all.iter().try_for_each(|part| part.fmt(f)),
            Self::Symbols(text, _) => f.write_str(text),
            Self::Operator { sign, space, .. } => {
                write!(f, "{}{sign}{}", gap(space[0]), gap(space[1]))
            }
            Self::Space(width) => f.write_str(gap(*width)),
            Self::Scripts { base, sub, sup } => {
                write!(f, "{base}{}{}", marked("_", sub), marked("^", sup))
            }
            Self::Fraction { parts, .. } => {
                write!(f, "{}/{}", grouped(&parts[0]), grouped(&parts[1]))
            }
            Self::Root { radicand, index } => {
                write!(f, "{}√{}", marked("^", index), grouped(radicand))
            }
            Self::Accent { base, mark } => write!(f, "{base}{mark}"),
        }
    }
}
