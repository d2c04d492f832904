//! The outline of a step. docs/solver.md describes each stage.

use super::scratch::Scratch;
use super::simd::Drives;
use super::solver::Solver;
use super::worlds::Worlds;
use super::{detect, integrate};
use crate::engine::cpu::lanes::Lanes;
use crate::engine::rigid::Model;

/// One step of `dt`, whose first knot in `drives` is `knot`.
#[inline(always)]
pub fn step<L: Lanes>(
    worlds: &mut Worlds<L>,
    scratch: &mut Scratch<L>,
    model: &Model,
    drives: &Drives<'_>,
    knot: usize,
) {
    for substep in 0..model.substeps {
        let Worlds { forces, bodies, parameters, origins, .. } = worlds;
        let drives = drives.at(knot + substep, worlds.first, &origins[..worlds.count]);
        let begins = (substep == 0).then_some(worlds.steps_taken);
        forces.apply(bodies, model, parameters, &drives, begins);

        detect::find_contacts(worlds, scratch, model);

        let Worlds { bodies, parameters, audit, layout, cache, .. } = worlds;
        let Scratch { contacts, solver: work, .. } = scratch;
        let mut solver = Solver { bodies, contacts, layout, parameters, model, audit, work };
        solver.warm_start(begins == Some(0));
        solver.solve_velocities();
        solver.apply_restitution();
        solver.store_contacts(cache);
        solver.correct_positions(cache);

        integrate::advance(bodies, model, parameters.step, begins == Some(0));
    }
    worlds.steps_taken += 1;
}
