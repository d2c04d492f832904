//! The words with which a row's note owns up to an error of the solver, and by which it is found.

use crate::units::quantity;

const GAIN: &str = "the solver gained ";
const OVERLAP: &str = "the solver left a lasting overlap ";

/// Of `gain` joules, in a scene that has about `scale`.
pub(crate) fn gain(gain: f64, scale: f64) -> String {
    format!("{GAIN}{} of energy, in a scene of {}", quantity(gain, "J"), quantity(scale, "J"))
}

/// Of this share of the thinner body's least half-extent.
pub(crate) fn overlap(share: f64) -> String {
    format!("{OVERLAP}of {} of a body's half-thickness", quantity(100.0 * share, "%"))
}

pub(crate) fn is_noted(note: &str) -> bool {
    note.contains(GAIN) || note.contains(OVERLAP)
}
