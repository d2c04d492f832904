//! What plots over time and replays show.

use crate::scene::Scene;

/// The curves of one plot with `x = "t"` or `kind = "path"`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Traces {
    pub rows: Vec<Trace>,
    /// How many more rows the plot's `where` matches. Say so under the plot.
    pub omitted: usize,
}

/// One row's curves, at the same instants. A long run keeps its first and last step, and those at
/// which any curve is lowest or highest in each short stretch of time, so no spike is lost.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Trace {
    /// The row of the run's table.
    pub row: usize,
    pub x: Vec<f64>,
    /// One curve for each of the plot's `y`.
    pub y: Vec<Vec<f64>>,
    /// One curve for each of the plot's `expect`.
    pub expect: Vec<Vec<f64>>,
    /// The curves that read data are drawn from these instead.
    pub dots: Vec<Dots>,
}

/// One curve of one row, at the samples of the data that it reads.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Dots {
    /// Its index among the plot's `y` and then its `expect`.
    pub curve: usize,
    /// Every so-manyth sample is kept.
    pub stride: usize,
    pub points: Vec<[f64; 2]>,
}

/// The worlds of one replay.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Replay {
    pub rows: Vec<Recording>,
    /// How many more variants the replay's `where` and `by` match.
    pub omitted: usize,
}

/// One row's motion, from its first instant to its last.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Recording {
    /// The row of the run's table.
    pub row: usize,
    /// Names, shapes, springs and starting places.
    pub scene: Scene,
    /// Each frame's time, s.
    pub times: Vec<f64>,
    /// For each body and frame: x, y, z, qw, qx, qy, qz.
    pub poses: Vec<Vec<[f64; 7]>>,
    /// For each soft body: its particles' positions, at `frame · particles + particle`.
    pub particles: Vec<Vec<[f64; 3]>>,
    /// The replay's `metric` in each frame; empty if it has none.
    pub metric: Vec<f64>,
    /// The replay's `ghost`: the index of its body, and its pose in each frame.
    pub ghost: Option<(usize, Vec<[f64; 7]>)>,
}
