//! The unit of a formula, where the units of its names settle it.

use super::operation::{Binary, Ternary, Unary};
use super::{Formula, TermKind};

impl Formula {
    /// Sums, extremes and choices keep their terms' unit, an inverse trigonometric function gives
    /// radians, and `/ deg` degrees. Any other product has none: a study's own numbers carry no
    /// unit, so `1000 * creep` could be in any.
    pub fn unit<'a>(&self, unit_of: impl Fn(&str) -> &'a str) -> &'a str {
        let shared = |a: &'a str, b: &'a str| match (a, b) {
            ("", unit) | (unit, "") => unit,
            _ if a == b => a,
            _ => "",
        };
        let mut stack: Vec<&'a str> = Vec::new();
        let mut previous = "";
        for term in self.terms.iter() {
            let spelling = &self.text[term.at.clone()];
            let units = stack.split_off(stack.len() - term.kind.arguments());
            stack.push(match (term.kind, &units[..]) {
                (TermKind::Name, _) => unit_of(spelling),
                (TermKind::Unary(Unary::Negate | Unary::Abs), &[unit]) => unit,
                (
                    TermKind::Unary(Unary::ToAngle(_))
                    | TermKind::Binary(Binary::Atan2)
                    | TermKind::Angle,
                    _,
                ) => "rad",
                (TermKind::Binary(Binary::Divide), _) if previous == "deg" => "deg",
                (
                    TermKind::Binary(
                        Binary::Add | Binary::Subtract | Binary::Min | Binary::Max | Binary::Hypot,
                    ),
                    &[a, b],
                )
                | (TermKind::Ternary(Ternary::If), &[_, a, b]) => shared(a, b),
                (TermKind::Ternary(Ternary::Clamp), &[unit, ..]) => unit,
                _ => "",
            });
            previous = spelling;
        }
        stack.pop().unwrap_or_default()
    }
}
