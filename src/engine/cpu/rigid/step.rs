//! The outline of a step. docs/solver.md describes each stage.

use super::collision::CachedContact;
use super::reused::Reused;
use super::scratch::Scratch;
use super::simd::Drives;
use super::solver::Solver;
use super::worlds::Worlds;
use super::{detect, integrate};
use crate::engine::cpu::lanes::Lanes;
use crate::engine::rigid::Model;
use crate::engine::rigid::tuning::ATTEMPTS;

/// One step of `dt`, whose first knot in `drives` is `knot`.
#[inline(always)]
pub fn step<L: Lanes>(
    worlds: &mut Worlds<L>,
    scratch: &mut Scratch<L>,
    model: &Model,
    drives: &Drives<'_>,
    knot: usize,
) {
    let jointed = !worlds.mechanisms.is_empty();
    for substep in 0..model.substeps {
        let Worlds { forces, bodies, mechanisms, parameters, origins, .. } = worlds;
        let drives = drives.at(knot + substep, worlds.first, &origins[..worlds.count]);
        let begins = (substep == 0).then_some(worlds.steps_taken);
        if jointed {
            for (mechanism, own) in mechanisms.iter_mut().zip(&model.mechanisms) {
                mechanism.prepare((own, model), bodies, parameters, &drives, begins == Some(0));
            }
        }
        forces.apply(bodies, model, parameters, &drives, begins);
        if jointed {
            for (mechanism, own) in mechanisms.iter_mut().zip(&model.mechanisms) {
                mechanism.take_forces(own, bodies, parameters.step);
            }
        }

        detect::find_contacts(worlds, scratch, model);
        for attempt in 1..=ATTEMPTS {
            let mut solver = solver(worlds, scratch, model).0;
            solver.warm_start(begins == Some(0));
            solver.solve_velocities();
            solver.apply_restitution();
            if attempt == ATTEMPTS || !detect::look_further(worlds, scratch, model) {
                break;
            }
        }
        let (mut solver, cache) = solver(worlds, scratch, model);
        solver.store_contacts(cache);
        if !model.gauges.is_empty() {
            solver.gauge_contacts(begins.is_some());
        }
        if jointed {
            for (mechanism, own) in solver.mechanisms.iter_mut().zip(&model.mechanisms) {
                mechanism.store(own, solver.bodies, begins.is_some());
            }
        }
        solver.correct_positions(cache);

        let Worlds { bodies, mechanisms, parameters, .. } = worlds;
        integrate::advance(bodies, model, parameters.step, begins == Some(0));
        if jointed {
            for (mechanism, own) in mechanisms.iter_mut().zip(&model.mechanisms) {
                mechanism.project((own, model), bodies, parameters);
            }
            integrate::lead_jointed(bodies, model, parameters.step);
        }
    }
    worlds.steps_taken += 1;
}

#[inline(always)]
fn solver<'a, L: Lanes>(
    Worlds { bodies, mechanisms, parameters, audit, gauges, layout, cache, count, .. }: &'a mut Worlds<L>,
    Scratch { contacts, solver: work, schedule, cores, .. }: &'a mut Scratch<L>,
    model: &'a Model,
) -> (Solver<'a, L>, &'a mut Reused<CachedContact<L>>) {
    let (shares, worlds, cores) = (&schedule.shares[..], *count, *cores);
    (
        Solver {
            bodies,
            contacts,
            mechanisms,
            layout,
            shares,
            worlds,
            cores,
            parameters,
            model,
            audit,
            gauges,
            work,
        },
        cache,
    )
}
