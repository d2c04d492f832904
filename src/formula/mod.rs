//! Formulas: parse, evaluate, typeset.
//!
//! A [`Formula`] is parsed once, and bound to slots as a [`Program`], which evaluates one row or
//! whole columns. Every value is an `f64`, text and empty cells too: see [`value`].

mod condition;
mod degrees;
mod latex;
mod lex;
pub(crate) mod mathml;
mod operation;
mod parse;
mod program;
mod sides;
mod special;
mod unit;
mod value;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use lex::is_name;
use operation::{Binary, Ternary, Unary};
pub(crate) use operation::{Draw, WORDS};
pub(crate) use program::{Column, Program};
pub(crate) use value::{EMPTY, as_text, is_empty, is_text, is_true, is_undefined, text};

/// A parsed formula. Cloning it is cheap.
#[derive(Clone, Debug)]
pub(crate) struct Formula {
    text: Arc<str>,
    /// In postfix order, so that nothing needs recursion once it is parsed.
    terms: Arc<[Term]>,
}

#[derive(Clone, Debug)]
struct Term {
    kind: TermKind,
    /// Where its number, name or operator stands in the text.
    at: Range<usize>,
}

#[derive(Clone, Copy, Debug)]
enum TermKind {
    Constant(f64),
    Name,
    Unary(Unary),
    Binary(Binary),
    Ternary(Ternary),
    Draw(Draw),
    /// Between two quaternions.
    Angle,
}

impl TermKind {
    fn arguments(self) -> usize {
        match self {
            Self::Constant(_) | Self::Name => 0,
            Self::Unary(_) => 1,
            Self::Binary(_) | Self::Draw(_) => 2,
            Self::Ternary(_) => 3,
            Self::Angle => 8,
        }
    }
}

/// What is wrong with a formula, and where in its text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub(crate) struct FormulaError {
    pub message: String,
    pub hint: Option<String>,
    pub at: Range<usize>,
}

impl FormulaError {
    fn new(message: impl Into<String>, at: Range<usize>) -> Self {
        Self { message: message.into(), hint: None, at }
    }

    fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

impl Formula {
    pub fn parse(text: &str) -> Result<Self, FormulaError> {
        Ok(Self { terms: parse::parse(text)?.into(), text: text.into() })
    }

    /// A number or a text value, to be shown as `spelling`.
    pub fn constant(value: f64, spelling: &str) -> Self {
        Self::single(TermKind::Constant(value), spelling)
    }

    /// The value of one name, which need not be one that a formula could spell.
    pub fn name(name: &str) -> Self {
        Self::single(TermKind::Name, name)
    }

    fn single(kind: TermKind, text: &str) -> Self {
        Self { text: text.into(), terms: [Term { kind, at: 0..text.len() }].into() }
    }

    /// The formula as written.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The names that it reads, as often as they occur.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.placed_names().map(|(name, _)| name)
    }

    /// The same, each with its place in the text.
    pub fn placed_names(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        let names = self.terms.iter().filter(|term| matches!(term.kind, TermKind::Name));
        names.map(|term| (&self.text[term.at.clone()], term.at.clone()))
    }

    /// The name, if the formula is nothing else.
    pub fn as_name(&self) -> Option<&str> {
        self.names().next().filter(|_| self.terms.len() == 1)
    }

    /// The value, if the formula is a lone number or text.
    pub fn as_constant(&self) -> Option<f64> {
        match *self.terms {
            [Term { kind: TermKind::Constant(value), .. }] => Some(value),
            _ => None,
        }
    }

    /// Where it first calls `uniform` or `normal`.
    pub fn first_draw(&self) -> Option<Range<usize>> {
        let draw = self.terms.iter().find(|term| matches!(term.kind, TermKind::Draw(_)));
        draw.map(|term| term.at.clone())
    }

    /// Where it takes the sine, cosine or tangent of a lone name or number.
    pub fn lone_angles(&self) -> impl Iterator<Item = Range<usize>> {
        self.terms.windows(2).filter_map(|terms| {
            let takes_angle = matches!(terms[1].kind, TermKind::Unary(Unary::OfAngle(_)));
            (takes_angle && terms[0].kind.arguments() == 0).then(|| terms[0].at.clone())
        })
    }

    /// Each `name == 'text'` or `name != 'text'`, either way round, with the place of the text.
    pub fn compared_texts(&self) -> impl Iterator<Item = (&str, Arc<str>, Range<usize>)> {
        self.terms.windows(3).filter_map(|terms| {
            let [a, b, operator] = terms else { return None };
            let TermKind::Binary(Binary::Equal | Binary::NotEqual) = operator.kind else {
                return None;
            };
            let (name, other, value) = match (a.kind, b.kind) {
                (TermKind::Name, TermKind::Constant(value)) => (a, b, value),
                (TermKind::Constant(value), TermKind::Name) => (b, a, value),
                _ => return None,
            };
            Some((&self.text[name.at.clone()], as_text(value)?, other.at.clone()))
        })
    }

    /// Whether its value is text, given which names hold text. Text in arithmetic is an error.
    pub fn yields_text(&self, holds_text: impl Fn(&str) -> bool) -> Result<bool, FormulaError> {
        let mut stack: Vec<Option<Range<usize>>> = Vec::new();
        for term in self.terms.iter() {
            let mut texts = stack.split_off(stack.len() - term.kind.arguments());
            let result = match term.kind {
                TermKind::Constant(value) => is_text(value).then(|| term.at.clone()),
                TermKind::Name => holds_text(&self.text[term.at.clone()]).then(|| term.at.clone()),
                TermKind::Binary(Binary::Equal | Binary::NotEqual) => {
                    texts.drain(..).find_map(|_| None)
                }
                TermKind::Ternary(Ternary::If) => texts.drain(1..).flatten().next(),
                _ => None,
            };
            if let Some(at) = texts.into_iter().flatten().next() {
                let message = format!("`{}` is text, not a number", &self.text[at.clone()]);
                return Err(FormulaError::new(message, at).hint("compare text with `==` or `!=`"));
            }
            stack.push(result);
        }
        Ok(stack.pop().flatten().is_some())
    }

    /// Gives each name a slot, asking in the order of [`Self::names`].
    pub fn bind(
        &self,
        slot_of: impl FnMut(&str) -> Option<usize>,
    ) -> Result<Program, FormulaError> {
        Program::new(self, slot_of)
    }

    /// The formula as LaTeX, without delimiters.
    pub fn latex(&self) -> String {
        latex::typeset(self)
    }
}
