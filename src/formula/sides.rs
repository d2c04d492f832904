//! The two sides of the differences in a formula, by which a report tells data from simulation.

use std::ops::Range;

use super::operation::Binary;
use super::{Formula, TermKind};

impl Formula {
    /// For each `a - b` in it, inner ones first: where `a` and `b` stand in its text.
    pub fn differences(&self) -> Vec<[Range<usize>; 2]> {
        let (mut stack, mut found) = (Vec::<Range<usize>>::new(), Vec::new());
        for term in self.terms.iter() {
            let parts = stack.split_off(stack.len() - term.kind.arguments());
            if let (TermKind::Binary(Binary::Subtract), [a, b]) = (term.kind, &parts[..]) {
                found.push([a, b].map(|side| self.with_brackets(side.clone())));
            }
            let cover = |all: Range<usize>, part: &Range<usize>| {
                all.start.min(part.start)..all.end.max(part.end)
            };
            stack.push(parts.iter().fold(term.at.clone(), cover));
        }
        found
    }

    /// Widens a stretch of the text until it holds the partner of each of its brackets.
    pub(super) fn with_brackets(&self, at: Range<usize>) -> Range<usize> {
        let (mut open, mut unopened) = (0usize, 0);
        for bracket in self.text[at.clone()].split('\'').step_by(2).flat_map(str::chars) {
            match bracket {
                '(' => open += 1,
                ')' if open == 0 => unopened += 1,
                ')' => open -= 1,
                _ => {}
            }
        }
        let before = self.text[..at.start].rmatch_indices('(').take(unopened).last();
        let after = self.text[at.end..].match_indices(')').take(open).last();
        before.map_or(at.start, |found| found.0)..after.map_or(at.end, |found| at.end + found.0 + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sides_of_a_difference_are_whole_formulas() {
        let text = "abs((a + 1) * max(b, (c)) - sin(d)) / -(e - 2)";
        let found = Formula::parse(text).unwrap().differences();
        let sides: Vec<_> = found.into_iter().map(|sides| sides.map(|at| &text[at])).collect();
        assert_eq!(sides, [["(a + 1) * max(b, (c))", "sin(d)"], ["e", "2"]]);
    }
}
