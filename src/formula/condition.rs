//! A condition taken apart: the tests in it, and the `and`, `or` and `not` that join them.

use std::ops::Range;

use super::operation::{Binary, Unary};
use super::{Formula, Program, Term, TermKind};

impl Formula {
    /// Whether its outermost operator is a comparison, `and`, `or` or `not`.
    pub fn is_condition(&self) -> bool {
        use Binary::{And, AtLeast, AtMost, Equal, Greater, Less, NotEqual, Or};
        matches!(
            self.terms.last().map(|term| term.kind),
            Some(
                TermKind::Binary(Less | AtMost | Greater | AtLeast | Equal | NotEqual | And | Or)
                    | TermKind::Unary(Unary::Not)
            )
        )
    }

    /// Its tests, and a program that gives its value from theirs, each in the slot of its index.
    pub fn tests(&self) -> (Vec<Self>, Program) {
        self.split(|kind| {
            matches!(kind, TermKind::Binary(Binary::And | Binary::Or) | TermKind::Unary(Unary::Not))
        })
    }

    /// The parts that its outermost `and`s join, all of which must hold.
    pub fn conjuncts(&self) -> Vec<Self> {
        self.split(|kind| matches!(kind, TermKind::Binary(Binary::And))).0
    }

    /// Cuts it below the outermost operators that `joins` accepts.
    fn split(&self, joins: fn(TermKind) -> bool) -> (Vec<Self>, Program) {
        let (mut parts, mut outline, mut end) = (Vec::new(), Vec::new(), self.terms.len());
        // In postfix order, an operator's last operand ends just before it.
        while end > 0 {
            let Term { kind, at } = self.terms[end - 1].clone();
            let (mut start, mut lacking) = (end - 1, kind.arguments());
            if joins(kind) {
                outline.push(Term { kind, at });
            } else {
                while lacking > 0 {
                    start -= 1;
                    lacking = lacking + self.terms[start].kind.arguments() - 1;
                }
                parts.push(self.part(start..end));
                outline.push(Term { kind: TermKind::Name, at });
            }
            end = start;
        }
        parts.reverse();
        outline.reverse();
        let mut slots = 0..;
        let outline = Self { text: self.text.clone(), terms: outline.into() };
        (parts, outline.bind(|_| slots.next()).expect("every part has a slot"))
    }

    /// Some terms that make a formula by themselves.
    fn part(&self, terms: Range<usize>) -> Self {
        let terms = &self.terms[terms];
        let cover =
            |all: Range<usize>, term: &Term| all.start.min(term.at.start)..all.end.max(term.at.end);
        let whole = self.with_brackets(terms.iter().fold(terms[0].at.clone(), cover));
        let moved = |Term { kind, at }: &Term| Term {
            kind: *kind,
            at: at.start - whole.start..at.end - whole.start,
        };
        Self { terms: terms.iter().map(moved).collect(), text: self.text[whole].into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_is_its_tests_joined_again() {
        let text = "(a + 1) * 2 > abs(b) and not (c == 'x' or d) and if(e and f, 1, 0)";
        let condition = Formula::parse(text).unwrap();
        let texts = |parts: &[Formula]| Vec::from_iter(parts.iter().map(|p| p.text().to_owned()));
        let (tests, join) = condition.tests();
        assert_eq!(texts(&tests), ["(a + 1) * 2 > abs(b)", "c == 'x'", "d", "if(e and f, 1, 0)"]);
        assert_eq!(Vec::from_iter(tests[3].names()), ["e", "f"]);
        assert_eq!([[1.0, 0.0, 0.0, 1.0], [1.0, 0.0, 1.0, 1.0]].map(|x| join.eval(&x)), [1.0, 0.0]);
        assert_eq!(texts(&condition.conjuncts())[1], "not (c == 'x' or d)");
    }
}
