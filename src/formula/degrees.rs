//! What a formula tells of the angles that its author thinks of in degrees.

use super::operation::{Binary, Ternary, Unary};
use super::{Formula, TermKind};

/// A formula's value, or that of a part of it.
#[derive(Default)]
pub(crate) struct AngleTerms<'a> {
    /// It is an angle in radians that was written in degrees, as `30 * deg` is.
    pub in_degrees: bool,
    /// The names that are of the same kind as it, as both are in `a - abs(b)`.
    pub alike: Vec<&'a str>,
    factors: Factors,
}

/// What a value is a product of. `a * 30 * deg` may be an arc or a torque, so it is not taken for an angle.
#[derive(Clone, Copy, Default)]
enum Factors {
    Numbers,
    Deg,
    /// `deg` and numbers, or `deg` and one other thing.
    Angle,
    /// One thing that is none of these.
    #[default]
    One,
    Several,
}

impl AngleTerms<'_> {
    fn joined(parts: Vec<Self>) -> Self {
        let in_degrees = parts.iter().any(|part| part.in_degrees);
        let alike = parts.into_iter().flat_map(|part| part.alike).collect();
        Self { in_degrees, alike, factors: Factors::One }
    }

    fn product(factors: Factors) -> Self {
        let in_degrees = matches!(factors, Factors::Deg | Factors::Angle);
        Self { in_degrees, alike: Vec::new(), factors }
    }
}

impl Formula {
    /// `known` says which names hold such angles. Those that the formula adds to one, compares with
    /// one or divides by `deg` are added to `found`.
    pub fn angle_terms<'a>(
        &'a self,
        known: impl Fn(&str) -> bool,
        found: &mut Vec<&'a str>,
    ) -> AngleTerms<'a> {
        use Binary::*;
        use Factors::*;
        let mut stack = Vec::<AngleTerms<'a>>::new();
        for term in self.terms.iter() {
            let spelling = &self.text[term.at.clone()];
            let mut parts = stack.split_off(stack.len() - term.kind.arguments());
            let own = match term.kind {
                TermKind::Constant(_) if spelling == "deg" => AngleTerms::product(Deg),
                TermKind::Constant(_) => AngleTerms::product(Numbers),
                TermKind::Name => {
                    AngleTerms { in_degrees: known(spelling), alike: vec![spelling], factors: One }
                }
                TermKind::Binary(Divide) if matches!(parts[1].factors, Deg) => {
                    found.append(&mut parts[0].alike);
                    AngleTerms::default()
                }
                TermKind::Binary(operator @ (Multiply | Divide)) => {
                    AngleTerms::product(match (parts[0].factors, operator, parts[1].factors) {
                        (Numbers, _, Numbers) => Numbers,
                        (Deg | Angle, _, Numbers)
                        | (Numbers, Multiply, Deg | Angle)
                        | (One, Multiply, Deg)
                        | (Deg, Multiply, One) => Angle,
                        _ => Several,
                    })
                }
                TermKind::Unary(Unary::Negate) => parts.remove(0),
                TermKind::Ternary(Ternary::If) => AngleTerms::joined(parts.split_off(1)),
                TermKind::Unary(Unary::Abs)
                | TermKind::Binary(Add | Subtract | Min | Max | Mod | Hypot)
                | TermKind::Ternary(Ternary::Clamp)
                | TermKind::Draw(_) => AngleTerms::joined(parts),
                TermKind::Binary(Less | AtMost | Greater | AtLeast | Equal | NotEqual) => {
                    let sides = AngleTerms::joined(parts);
                    found.extend(sides.alike.into_iter().filter(|_| sides.in_degrees));
                    AngleTerms::default()
                }
                _ => AngleTerms::default(),
            };
            found.extend(own.alike.iter().filter(|_| own.in_degrees));
            stack.push(own);
        }
        stack.pop().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_keeps_an_angle_s_unit_is_an_angle() {
        for (text, in_degrees, names) in [
            ("-30 * deg / 2", true, ""),
            ("limit + excess * deg", true, "limit"),
            ("if(wet, 45 * deg, dry)", true, "dry"),
            ("uniform(0, theta)", true, "theta"),
            ("abs(a - b) / deg", false, "a b"),
            ("turned > 45 * deg and slid < 1", false, "turned"),
            ("g * sin(30 * deg)", false, ""),
            ("30 * deg / duration", false, ""),
            ("radius * 30 * deg", false, ""),
            ("stiffness * (5 * deg)", false, ""),
            ("radius * theta", false, "theta"),
            ("theta * 180 / pi", false, "theta"),
        ] {
            let (formula, mut found) = (Formula::parse(text).unwrap(), Vec::new());
            let terms = formula.angle_terms(|name| name == "theta", &mut found);
            found.dedup();
            assert_eq!((terms.in_degrees, &*found.join(" ")), (in_degrees, names), "{text}");
        }
    }
}
