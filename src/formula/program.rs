//! A formula whose names are slots: a small stack machine, for one row or for whole columns.

use std::sync::Arc;

use super::operation::{Binary, Unary};
use super::{Formula, FormulaError, TermKind, special};

/// Rows that are evaluated together; a stack of such blocks stays in the first-level cache.
const BLOCK: usize = 256;
/// The stack that one row gets without allocating.
const SMALL_STACK: usize = 12;

/// A term, with a name's slot or a draw's number among the formula's draws.
type Step = (TermKind, usize);

/// The values of one slot in all rows.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Column<'a> {
    Values(&'a [f64]),
    Constant(f64),
    /// Row `n` has the value at `n % len`.
    Tiled(&'a [f64]),
}

/// A formula, ready to evaluate. Cloning it is cheap.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    steps: Arc<[Step]>,
    /// The most values on the stack at once.
    depth: usize,
}

impl Program {
    pub(super) fn new(
        formula: &Formula,
        mut slot_of: impl FnMut(&str) -> Option<usize>,
    ) -> Result<Self, FormulaError> {
        let mut steps = Vec::with_capacity(formula.terms.len());
        let (mut height, mut depth, mut draws) = (0, 0, 0);
        for term in formula.terms.iter() {
            draws += usize::from(matches!(term.kind, TermKind::Draw(_)));
            let name = &formula.text[term.at.clone()];
            let unknown = || FormulaError::new(format!("unknown name `{name}`"), term.at.clone());
            steps.push(match term.kind {
                TermKind::Name => (term.kind, slot_of(name).ok_or_else(unknown)?),
                _ => (term.kind, draws),
            });
            height = height + 1 - term.kind.arguments();
            depth = depth.max(height);
        }
        Ok(Self { steps: steps.into(), depth })
    }

    /// The slots that it reads, as often as it does.
    pub fn slots(&self) -> impl Iterator<Item = usize> {
        self.steps.iter().filter(|step| matches!(step.0, TermKind::Name)).map(|step| step.1)
    }

    pub fn eval(&self, row: &[f64]) -> f64 {
        self.eval_with(|slot| row[slot])
    }

    pub fn eval_with(&self, read: impl Fn(usize) -> f64) -> f64 {
        match *self.steps {
            [(TermKind::Constant(value), _)] => value,
            [(TermKind::Name, slot)] => read(slot),
            _ => self.eval_drawing(&read, 0),
        }
    }

    /// Evaluates a parameter, whose random draws come from [`Draw::stream`](super::Draw::stream).
    pub fn eval_drawing(&self, read: &dyn Fn(usize) -> f64, stream: u64) -> f64 {
        if self.depth <= SMALL_STACK {
            self.run(&mut [0.0; SMALL_STACK], read, stream)
        } else {
            self.run(&mut vec![0.0; self.depth], read, stream)
        }
    }

    fn run(&self, stack: &mut [f64], read: &dyn Fn(usize) -> f64, stream: u64) -> f64 {
        let mut n = 0;
        for &(kind, index) in self.steps.iter() {
            let (taken, value) = match kind {
                TermKind::Constant(value) => (0, value),
                TermKind::Name => (0, read(index)),
                TermKind::Unary(f) => (1, f.apply(stack[n - 1])),
                TermKind::Binary(f) => (2, f.apply(stack[n - 2], stack[n - 1])),
                TermKind::Ternary(f) => (3, f.apply(stack[n - 3], stack[n - 2], stack[n - 1])),
                TermKind::Draw(f) => (2, f.apply(stream, index, stack[n - 2], stack[n - 1])),
                TermKind::Angle => (8, special::angle(std::array::from_fn(|k| stack[n - 8 + k]))),
            };
            stack[n - taken] = value;
            n = n + 1 - taken;
        }
        stack[0]
    }

    /// Evaluates as many rows as `out` has, with the same bits as [`Self::eval`].
    pub fn eval_columns<'a>(&self, column: impl Fn(usize) -> Column<'a>, out: &mut [f64]) {
        self.run_columns(&column, out);
    }

    fn run_columns<'a>(&self, column: &dyn Fn(usize) -> Column<'a>, out: &mut [f64]) {
        if let [(TermKind::Name, slot)] = *self.steps {
            return column(slot).copy(0, out);
        }
        let mut stack = vec![0.0; self.depth * BLOCK.min(out.len())];
        for (block, out) in out.chunks_mut(BLOCK).enumerate() {
            let (len, mut n) = (out.len(), 0);
            for &(kind, index) in self.steps.iter() {
                n -= kind.arguments();
                let (a, rest) = stack[n * len..].split_at_mut(len);
                match kind {
                    TermKind::Constant(value) => a.fill(value),
                    TermKind::Name => column(index).copy(block * BLOCK, a),
                    TermKind::Unary(f) => map(f, a),
                    TermKind::Binary(f) => combine(f, a, rest),
                    TermKind::Ternary(f) => {
                        (0..len).for_each(|k| a[k] = f.apply(a[k], rest[k], rest[len + k]));
                    }
                    TermKind::Draw(f) => {
                        (0..len).for_each(|k| a[k] = f.apply(0, index, a[k], rest[k]))
                    }
                    TermKind::Angle => (0..len).for_each(|k| {
                        let part = |n: usize| if n == 0 { a[k] } else { rest[(n - 1) * len + k] };
                        a[k] = special::angle(std::array::from_fn(part));
                    }),
                }
                n += 1;
            }
            out.copy_from_slice(&stack[..len]);
        }
    }
}

impl Column<'_> {
    fn copy(self, first_row: usize, mut out: &mut [f64]) {
        match self {
            Self::Values(values) => out.copy_from_slice(&values[first_row..][..out.len()]),
            Self::Constant(value) | Self::Tiled(&[value]) => out.fill(value),
            Self::Tiled(tile) => {
                let mut from = first_row.checked_rem(tile.len()).unwrap_or(0);
                while !out.is_empty() && !tile.is_empty() {
                    let (now, later) = out.split_at_mut(out.len().min(tile.len() - from));
                    now.copy_from_slice(&tile[from..][..now.len()]);
                    (out, from) = (later, 0);
                }
            }
        }
    }
}

/// Gives each listed operator a loop of its own, which the compiler turns into vector code.
macro_rules! unswitch {
    ($operator:ident: $kind:ident { $($cheap:ident)* } $body:expr) => {
        match $operator {
            $($kind::$cheap => {
                let $operator = $kind::$cheap;
                $body
            })*
            _ => $body,
        }
    };
}

fn map(f: Unary, values: &mut [f64]) {
    unswitch!(f: Unary { Negate Sqrt Abs } values.iter_mut().for_each(|x| *x = f.apply(*x)));
}

fn combine(f: Binary, left: &mut [f64], right: &[f64]) {
    unswitch!(f: Binary { Add Subtract Multiply Divide Power Less AtMost Greater AtLeast And Or Min Max }
        left.iter_mut().zip(right).for_each(|(a, b)| *a = f.apply(*a, *b)));
}
