//! Which of a run's cases differ only in one column, for `across`, `same_across` and `order`.

use std::collections::HashMap;

use super::Grid;
use super::declare::Values;
use super::rule::Rule;
use crate::formula::{self, EMPTY};

/// How a run's cases fall into groups along a column.
pub(crate) enum Pairing {
    /// They make one group: the column is their label, or nothing else tells them apart.
    Together,
    /// For each case of the study, the number of its group.
    Groups(Vec<u32>),
    /// No two cases differ only in the column, because the named parameter changes with it. They
    /// make one group.
    Tied(String),
}

impl Grid {
    /// Groups the cases that differ only in `column`. It reads what they declare, so the groups
    /// stay the same whichever cases `-P` picks.
    pub fn pairing(&self, column: &str) -> Pairing {
        let cases = self.axes.first().filter(|axis| axis.cases.is_some());
        let along = self.slot(column).filter(|&slot| self.parameters[slot].varies.with_axis(0));
        let (Some(cases), Some(along)) = (cases, along) else { return Pairing::Together };
        let (free, label) = (self.sources(along), self.slot("label"));
        if label.is_some_and(|label| free.contains(&label)) {
            return Pairing::Together;
        }
        let held = cases.slots.iter().filter(|&&slot| Some(slot) != label && !free.contains(&slot));
        let (mut groups, mut count, mut culprit) = (Vec::<u32>::new(), 1, None);
        for (slot, cells) in held.filter_map(|&slot| Some((slot, self.case_cells(slot)?))) {
            groups.resize(cells.len(), 0);
            let mut numbers = HashMap::new();
            for (group, cell) in groups.iter_mut().zip(cells) {
                let next = numbers.len() as u32;
                *group = *numbers.entry((*group, cell)).or_insert(next);
            }
            culprit = if numbers.len() > count { Some(slot) } else { culprit };
            count = numbers.len();
        }
        match culprit {
            None => Pairing::Together,
            Some(slot) if count == groups.len() => {
                Pairing::Tied(self.parameters[slot].name.to_string())
            }
            Some(_) => Pairing::Groups(groups),
        }
    }

    /// A slot, and all from which it is derived.
    pub(super) fn sources(&self, slot: usize) -> Vec<usize> {
        let (mut found, mut next) = (vec![slot], 0);
        while let Some(&slot) = found.get(next) {
            for source in self.in_force(slot).flat_map(|rule| rule.needs(None)) {
                found.extend((!found.contains(&source)).then_some(source));
            }
            next += 1;
        }
        found
    }

    /// A key for each case, equal for cases that give the slot the same value or formula. `None` if
    /// a sweep or `-P` overrides the cases.
    fn case_cells(&self, slot: usize) -> Option<Vec<u64>> {
        let cells = |rule: &Rule| match &rule.declaration.values {
            Values::Cells(cells, _) => cells.to_vec(),
            Values::Formulas(formulas) => {
                let cell = |expr: &crate::notebook::Expr| {
                    expr.as_constant().unwrap_or_else(|| formula::text(expr.text()))
                };
                formulas.iter().map(|expr| expr.as_ref().map_or(EMPTY, cell)).collect()
            }
            Values::Range { .. } | Values::OfTrial { .. } => Vec::new(),
        };
        let mut rules = self.in_force(slot);
        let own = rules.next().filter(|rule| rule.axis == Some(0))?;
        let declared = rules.next().and_then(|weaker| cells(weaker).first().copied());
        let filled = |cell: f64| declared.filter(|_| formula::is_empty(cell)).unwrap_or(cell);
        Some(cells(own).into_iter().map(|cell| filled(cell).to_bits()).collect())
    }
}
