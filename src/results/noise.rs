//! How far a timed figure can be trusted, and so when two of them are a tie.

use serde::{Deserialize, Serialize};

use crate::units::quantity;

const TIMED: &str = "timed up to t = ";

/// The noise in one timed figure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Noise {
    /// The interquartile range of the rounds, as a share of their median.
    pub spread: f64,
    /// What a fixed piece of work took between those rounds, s; 0 if that is not known. A busy
    /// machine can slow all rounds alike, which their spread does not show.
    pub pace: f64,
    /// What that work took at best, s.
    pub best_pace: f64,
    /// The power of the step's time with which the figure moves: 1 for a time or a rate, and less
    /// for a formula in which it is only one term.
    pub power: f64,
}

impl Noise {
    /// The largest factor by which noise alone may make this figure look dearer than another.
    pub fn margin_over(self, other: Self) -> f64 {
        let quartiles = (1.0 + self.spread / 2.0) * (1.0 + other.spread / 2.0);
        let best = [self.best_pace, other.best_pace].into_iter().filter(|&pace| pace > 0.0);
        let slowdown = best.map(|best| self.pace / best).fold(1.0, f64::max);
        libm::pow(quartiles * slowdown, self.power.max(other.power))
    }
}

/// The noise in a row, from a list of each case's first row and its noise.
pub(crate) fn in_row(cases: &[(usize, Noise)], row: usize) -> Option<Noise> {
    cases[..cases.partition_point(|case| case.0 <= row)].last().map(|case| case.1)
}

/// What a timed row's note says of the simulated time that it `reached`, and of its spread.
pub(crate) fn note(reached: f64, spread: f64) -> String {
    format!("{TIMED}{}, with a spread of {:.0}%", quantity(reached, "s"), 100.0 * spread)
}

/// A row's note without that part.
pub(crate) fn without_note(note: &str) -> String {
    note.split("; ").filter(|part| !part.starts_with(TIMED)).collect::<Vec<_>>().join("; ")
}
