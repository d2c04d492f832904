//! The labels of plots: text, with LaTeX between dollar signs.

mod maths;

use std::ops::Range;

pub(crate) use maths::{Maths, Weight};

use crate::input::Diagnostic;
use crate::input::toml::Word;

const DOLLARS: &str = "maths is LaTeX between dollar signs, as in '$\\mu_k$'; a plain one is `\\$`";
const QUOTES: &str =
    "write the label in single quotes, in which a backslash stays one: '$\\theta$'";

/// A stretch of a label.
#[derive(Debug, PartialEq)]
pub(crate) enum Piece<'a> {
    Text(String),
    /// The LaTeX, and what it says.
    Maths(&'a str, Maths),
}

/// A label's text and maths in turn. Maths that cannot be read stays as it was typed.
pub(crate) fn pieces(label: &str) -> Vec<Piece<'_>> {
    let text = |text: &str| Piece::Text(text.replace("\\$", "$"));
    let (mut pieces, mut done) = (Vec::new(), 0);
    for range in formulas(label) {
        let latex = &label[range.clone()];
        if let Ok(maths) = Maths::parse(latex) {
            pieces.extend([text(&label[done..range.start - 1]), Piece::Maths(latex, maths)]);
            done = range.end + 1;
        }
    }
    pieces.push(text(&label[done..]));
    pieces
}

/// A label for places that cannot typeset: "v_0^2/(2μg)".
pub(crate) fn plain(label: &str) -> String {
    let spell = |piece| match piece {
        Piece::Text(text) => text,
        Piece::Maths(_, maths) => maths.to_string(),
    };
    pieces(label).into_iter().map(spell).collect()
}

/// A warning for the first maths in a study's label that will be shown as it was typed. It is no
/// error, because a label with dollar signs need not be meant as maths.
pub(crate) fn warning(Word { text, span }: &Word) -> Option<Diagnostic> {
    let formulas = formulas(text);
    let unreadable = formulas.iter().find_map(|range| {
        let latex = &text[range.clone()];
        let message = format!("this maths is shown as typed: {}", Maths::parse(latex).err()?);
        let hint = if latex.contains(char::is_control) { QUOTES } else { DOLLARS };
        Some(span.part_of(text, range.clone()).warning(message).hint(hint))
    });
    let closed = formulas.last().map_or(0, |range| range.end + 1);
    unreadable.or_else(|| {
        let at = dollars(text).into_iter().rfind(|&at| at >= closed && is_latex(&text[at..]))?;
        let place = span.part_of(text, at..at + 1);
        Some(place.warning("this `$` opens maths that never ends").hint(DOLLARS))
    })
}

fn dollars(label: &str) -> Vec<usize> {
    let all = label.match_indices('$').map(|(at, _)| at);
    all.filter(|&at| !label[..at].ends_with('\\')).collect()
}

/// In double quotes, TOML turns the start of `\theta` or `\frac` into a control character.
fn is_latex(text: &str) -> bool {
    let starts_command = |pair: &[u8]| {
        (pair[0] == b'\\' || pair[0].is_ascii_control()) && pair[1].is_ascii_lowercase()
    };
    text.contains('^') || text.as_bytes().windows(2).any(starts_command)
}

/// What stands between each pair of dollar signs that holds maths, and not prices.
fn formulas(label: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for pair in dollars(label).windows(2) {
        let (before, inside, after) =
            (&label[..pair[0]], &label[pair[0] + 1..pair[1]], &label[pair[1] + 1..]);
        let is_digit = |c: char| c.is_ascii_digit();
        let is_money = inside.is_empty()
            || inside.starts_with([' ', ')', ']', '/', ',', ';'])
            || inside.ends_with([' ', '(', '[', '/'])
            || after.starts_with(is_digit)
            || (before.ends_with(|c: char| c.is_ascii_uppercase() || is_digit(c))
                && !inside.starts_with('_'));
        let is_free = found.last().is_none_or(|last| last.end < pair[0]);
        if is_free && (is_latex(inside) || !is_money) {
            found.push(pair[0] + 1..pair[1]);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prices_stay_text() {
        for label in [
            "cost ($)",
            "$5 to $10",
            "$5-$10",
            "price ($) over wage ($)",
            "US$/kg and US$/lb",
            "$/step, in k$",
            "US$5 or A$ 7",
            "$$$",
        ] {
            assert_eq!(pieces(label), [Piece::Text(label.into())]);
        }
    }

    #[test]
    fn maths_is_spelt_out_where_it_cannot_be_typeset() {
        for (label, spelt) in [
            (r"$\mu_k$, for \$5", "μ_k, for $5"),
            (r"$v_0^2/(2\mu g)$", "v_0^2/(2μg)"),
            (r"$\sqrt{\frac{a + b}{2}}$", "√((a+b)/2)"),
            ("CO$_2$ per m$^2$", "CO_2 per m^2"),
            ("d$x$/d$t$", "dx/dt"),
            (r"$a < b$ & $\mathbf{v}$", "a < b & v"),
            (r"$\nosuch$", r"$\nosuch$"),
        ] {
            assert_eq!(plain(label), spelt);
        }
    }
}
