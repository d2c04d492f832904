//! The pose of a replay's ghost in each frame.

use crate::formula::{Formula, Program};
use crate::notebook::{Ghost, Grid, Series};
use crate::runner::simulate::{Binding, Bindings, SampleChunk, between};
use crate::runner::worlds::Worlds;
use crate::scene::math::normalized;

const POSE: [&str; 7] = ["x", "y", "z", "qw", "qx", "qy", "qz"];

pub(super) struct BoundGhost {
    pose: [Program; 7],
    /// The first column of data that its orientation reads.
    turning: Option<Series>,
}

impl BoundGhost {
    pub fn new(ghost: &Ghost, bindings: &mut Bindings, grid: &Grid) -> Self {
        let pose = std::array::from_fn(|part| {
            let given = match part.checked_sub(3) {
                None => ghost.pos.as_ref().map(|pos| &pos[part]),
                Some(part) => ghost.quat.as_ref().map(|quat| &quat[part]),
            };
            let simulated = Formula::name(&format!("{}.{}", ghost.body, POSE[part]));
            bindings.bind(given.map_or(&simulated, |given| given), grid)
        });
        let mut read = ghost.quat.iter().flatten().flat_map(|part| grid.references.read_by(part));
        Self { pose, turning: read.find(|series| series.is_sampled) }
    }

    /// It stays where the data end.
    pub fn pose(
        &self,
        chunk: &SampleChunk<'_>,
        sample: usize,
        worlds: &Worlds,
        world: usize,
    ) -> [f64; 7] {
        let (row, time) =
            (worlds.series[world].as_ref(), chunk.steps[sample] as f64 * worlds.scenes[world].dt);
        let part = |part: usize, time: f64| {
            self.pose[part].eval_with(|slot| match (&chunk.bindings.names[slot], row) {
                (&Binding::Series(series), Some(row)) => row.at(series, time),
                _ => chunk.get(slot, sample, world),
            })
        };
        // A tracker may turn q into −q between two samples, so blend whole orientations, not columns.
        let around = self.turning.zip(row).and_then(|(series, row)| {
            let trial = row.trial(series.reference)?;
            let (samples, share) = trial.around(series.column?, time)?;
            Some((samples.map(|own| trial.times[own]), share))
        });
        let (times, share) = around.unwrap_or(([time; 2], 0.0));
        let [before, after]: [[f64; 4]; 2] =
            times.map(|time| std::array::from_fn(|n| part(3 + n, time)));
        let sign = (0..4).map(|n| before[n] * after[n]).sum::<f64>().signum();
        let turn = normalized(std::array::from_fn(|n| between(before[n], sign * after[n], share)));
        std::array::from_fn(|n| if n < 3 { part(n, time) } else { turn[n - 3] })
    }
}
