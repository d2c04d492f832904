//! Precedence climbing, from tokens to terms in postfix order.

use std::ops::Range;

use super::lex::{self, Token};
use super::operation::{self, Binary, FUNCTIONS, Unary};
use super::{FormulaError, Term, TermKind, value};
use crate::input::{limits, meant};

/// How tightly operators bind.
pub(super) mod power {
    pub const OR: u8 = 1;
    pub const AND: u8 = 2;
    pub const NOT: u8 = 3;
    pub const COMPARE: u8 = 4;
    pub const SUM: u8 = 5;
    pub const PRODUCT: u8 = 6;
    pub const SIGN: u8 = 7;
    pub const EXPONENT: u8 = 8;
}

pub(super) fn parse(text: &str) -> Result<Vec<Term>, FormulaError> {
    let mut parser =
        Parser { text, token: Token::End, at: 0..0, terms: Vec::new(), operands: 0, depth: 0 };
    parser.advance()?;
    parser.expression(0)?;
    match parser.token {
        Token::End => Ok(parser.terms),
        _ => Err(parser.stray()),
    }
}

struct Parser<'a> {
    text: &'a str,
    token: Token<'a>,
    at: Range<usize>,
    terms: Vec<Term>,
    /// How many of the terms are numbers, texts and names, which are what a reader counts.
    operands: usize,
    depth: usize,
}

fn infix(token: Token<'_>) -> Option<(Binary, u8)> {
    let (Token::Symbol(symbol) | Token::Name(symbol)) = token else { return None };
    Some(match symbol {
        "or" => (Binary::Or, power::OR),
        "and" => (Binary::And, power::AND),
        "<" => (Binary::Less, power::COMPARE),
        "<=" => (Binary::AtMost, power::COMPARE),
        ">" => (Binary::Greater, power::COMPARE),
        ">=" => (Binary::AtLeast, power::COMPARE),
        "==" => (Binary::Equal, power::COMPARE),
        "!=" => (Binary::NotEqual, power::COMPARE),
        "+" => (Binary::Add, power::SUM),
        "-" => (Binary::Subtract, power::SUM),
        "*" => (Binary::Multiply, power::PRODUCT),
        "/" => (Binary::Divide, power::PRODUCT),
        "^" | "**" => (Binary::Power, power::EXPONENT),
        _ => return None,
    })
}

impl Parser<'_> {
    /// Moves on, and returns the place of the token left behind.
    fn advance(&mut self) -> Result<Range<usize>, FormulaError> {
        let (token, at) = lex::token(self.text, self.at.end)?;
        self.token = token;
        Ok(std::mem::replace(&mut self.at, at))
    }

    fn push(&mut self, kind: TermKind, at: Range<usize>) -> Result<(), FormulaError> {
        self.operands += usize::from(kind.arguments() == 0);
        if self.operands > limits::FORMULA_TERMS {
            let message = format!("a formula may have at most {} terms", limits::FORMULA_TERMS);
            return Err(FormulaError::new(message, at).hint("give its parts names of their own"));
        }
        self.terms.push(Term { kind, at });
        Ok(())
    }

    /// Parses what follows a bracket, a sign or a `^`: whatever can recur without end.
    fn nested(&mut self, weakest: u8) -> Result<(), FormulaError> {
        self.depth += 1;
        if self.depth > limits::FORMULA_NESTING {
            let message = format!("a formula may nest at most {} deep", limits::FORMULA_NESTING);
            return Err(FormulaError::new(message, self.at.clone())
                .hint("give its parts names of their own"));
        }
        self.expression(weakest)?;
        self.depth -= 1;
        Ok(())
    }

    fn expression(&mut self, weakest: u8) -> Result<(), FormulaError> {
        self.operand()?;
        let mut compared = false;
        while let Some((operator, binds)) = infix(self.token).filter(|found| found.1 >= weakest) {
            let at = self.advance()?;
            if binds == power::COMPARE && std::mem::replace(&mut compared, true) {
                return Err(FormulaError::new("comparisons cannot be chained", at)
                    .hint("write `a < b and b < c`"));
            }
            match operator {
                Binary::Power => self.nested(power::SIGN)?,
                _ => self.expression(binds + 1)?,
            }
            self.push(TermKind::Binary(operator), at)?;
        }
        Ok(())
    }

    fn operand(&mut self) -> Result<(), FormulaError> {
        let token = self.token;
        let begins_value = matches!(token, Token::Symbol("-" | "+" | "("))
            || !matches!(token, Token::Symbol(_) | Token::End | Token::Name("and" | "or"));
        if !begins_value {
            let message = match token {
                Token::End if self.text.trim().is_empty() => "the formula is empty".into(),
                Token::End => "the formula ends too early".into(),
                _ => format!("a value is missing before `{}`", &self.text[self.at.clone()]),
            };
            return Err(FormulaError::new(message, self.at.clone())
                .hint("a number, a name or `(` must stand here"));
        }
        let at = self.advance()?;
        let kind = match token {
            Token::Number(number) => TermKind::Constant(number),
            Token::Text(text) => TermKind::Constant(value::text(text)),
            Token::Symbol("+") => return self.nested(power::SIGN),
            Token::Symbol("-") => {
                self.nested(power::SIGN).map(|()| TermKind::Unary(Unary::Negate))?
            }
            Token::Name("not") => self.nested(power::NOT).map(|()| TermKind::Unary(Unary::Not))?,
            Token::Name(name) if self.token == Token::Symbol("(") => return self.call(name, at),
            Token::Name(name) => {
                operation::constant(name).map_or(TermKind::Name, TermKind::Constant)
            }
            Token::Symbol(_) | Token::End => return self.nested(0).and_then(|()| self.close(at)),
        };
        self.push(kind, at)
    }

    fn call(&mut self, name: &str, at: Range<usize>) -> Result<(), FormulaError> {
        let Some(&(_, kind)) = FUNCTIONS.iter().find(|function| function.0 == name) else {
            return Err(FormulaError::new(format!("unknown function `{name}`"), at)
                .hint(function_hint(name)));
        };
        let folds = matches!(kind, TermKind::Binary(operator) if operator.folds());
        let open = self.advance()?;
        let mut count = 0;
        while count == 0 || self.token == Token::Symbol(",") {
            if count > 0 {
                self.advance()?;
            }
            self.nested(0)?;
            count += 1;
            if folds && count >= 2 {
                self.push(kind, at.clone())?;
            }
        }
        self.close(open)?;
        let wanted = kind.arguments();
        match (folds, count) {
            (true, 2..) => Ok(()),
            (false, _) if count == wanted => self.push(kind, at),
            _ => {
                let arguments = match kind {
                    TermKind::Angle => "qw, qx, qy, qz, qw2, qx2, qy2, qz2",
                    _ if folds => "a, b, …",
                    _ => ["x", "a, b", "a, b, c"][wanted - 1],
                };
                let noun = if count == 1 { "argument" } else { "arguments" };
                Err(FormulaError::new(format!("`{name}` cannot take {count} {noun}"), at)
                    .hint(format!("write `{name}({arguments})`")))
            }
        }
    }

    fn close(&mut self, open: Range<usize>) -> Result<(), FormulaError> {
        match self.token {
            Token::Symbol(")") => self.advance().map(drop),
            Token::End => {
                Err(FormulaError::new("this `(` is never closed", open).hint("add a `)`"))
            }
            _ => Err(self.stray()),
        }
    }

    /// The error for a token that follows a complete value.
    fn stray(&self) -> FormulaError {
        let hint = match self.token {
            Token::Symbol(")") => "no `(` opens it",
            Token::Symbol(",") => "decimals take a point: 0.5",
            _ => "an operator is missing before it, such as `*`; numbers are in SI units, unnamed",
        };
        let message = format!("unexpected `{}`", &self.text[self.at.clone()]);
        FormulaError::new(message, self.at.clone()).hint(hint)
    }
}

/// Functions with near names compute different things, so only letters that are swapped, left out or
/// doubled make a slip.
fn function_hint(name: &str) -> String {
    let names = || FUNCTIONS.iter().map(|function| function.0);
    let has_only_letters_of =
        |known: &&str| name.chars().all(|c| known.contains(c.to_ascii_lowercase()));
    let instead = match name {
        "log" => "`ln` or `log10`",
        "log2" => "`ln(x) / ln(2)`",
        "log1p" => "`ln(1 + x)`",
        "pow" => "`a^b`",
        "sqr" => "`x^2` for a square, or `sqrt(x)` for a root",
        "cbrt" => "`x^(1/3)`",
        "arcsin" | "arccos" | "arctan" | "arctan2" => return format!("write `a{}`", &name[3..]),
        _ => match meant(name, names().filter(has_only_letters_of)) {
            Some(known) => return format!("did you mean `{known}`?"),
            None => {
                let all = names().collect::<Vec<_>>().join(", ");
                return format!("the functions are {all}; a product needs its `*`");
            }
        },
    };
    format!("write {instead}")
}
