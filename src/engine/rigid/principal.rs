//! Gives each body the axes that the solvers work in, and turns its samples back.
//!
//! The kernels know only a diagonal inertia, so a free body takes its principal axes. A fixed body
//! with parts takes the world's, in which f32 places a part without rounding, however far out it is.

use std::collections::BTreeMap;

use crate::engine::{
    Channel, Chunk, EngineError, Faults, Plan, Probe, Samples, Simulation, WorldStatus,
};
use crate::scene::mass::diagonalise;
use crate::scene::math::{self, IDENTITY};
use crate::scene::{Action, Body, Quat, Scene, Shape, SpringEnd, Target, Vec3};

type Started = Result<Box<dyn Simulation>, EngineError>;

/// Starts a batch that holds no soft body on a `solver`, which never sees products of inertia.
pub fn in_principal_axes(
    scenes: &[Scene],
    plan: &Plan,
    solver: impl Fn(&[Scene], &Plan) -> Started,
) -> Started {
    let bodies = &scenes[0].bodies;
    if !bodies.iter().any(takes_new_axes) {
        return solver(scenes, plan);
    }
    let mut scenes = scenes.to_vec();
    let turns: BTreeMap<_, _> = (0..bodies.len())
        .filter(|&body| takes_new_axes(&bodies[body]))
        .map(|body| (body, scenes.iter_mut().map(|scene| change_axes(scene, body)).collect()))
        .collect();
    let holder = |channel: &Channel| match *channel {
        Channel::LoadPoint(load) => match scenes[0].loads.get(load)?.target {
            Target::Body(body) => turns.contains_key(&body).then_some(body),
            Target::Particles { .. } => None,
        },
        _ => None,
    };
    let holders = plan.channels.iter().map(holder).collect();
    let (inner, worlds) = (solver(&scenes, plan)?, scenes.len());
    Ok(Box::new(Turned { inner, worlds, turns, holders, drives: Vec::new() }))
}

fn takes_new_axes(body: &Body) -> bool {
    let is_plane = matches!(body.shape, Shape::Plane { .. });
    !is_plane && if body.fixed { !body.parts.is_empty() } else { body.products != [0.0; 3] }
}

/// Rewrites all that is given in a body's axes. Gives the rotation from its new axes to its old.
fn change_axes(scene: &mut Scene, index: usize) -> Quat {
    let body = &mut scene.bodies[index];
    let old = math::normalized(body.orientation);
    let turn = if body.fixed {
        body.orientation = IDENTITY;
        math::inverse(old)
    } else {
        let (moments, turn) = diagonalise(body.inertia, body.products);
        (body.inertia, body.orientation) = (moments, math::compose(old, turn));
        turn
    };
    let back = math::inverse(turn);
    let rewrite = |point: &mut Vec3| *point = math::rotate(back, *point);
    (body.parts, body.products) = (body.colliders().into_owned(), [0.0; 3]);
    for part in &mut body.parts {
        rewrite(&mut part.position);
        part.orientation = math::compose(back, part.orientation);
    }
    let target = Target::Body(index);
    for load in scene.loads.iter_mut().filter(|load| load.target == target) {
        rewrite(&mut load.point);
    }
    for event in scene.events.iter_mut().filter(|event| event.target == target) {
        if let Action::Impulse { point, .. } = &mut event.action {
            rewrite(point);
        }
    }
    for spring in &mut scene.springs {
        let holds = [spring.target == target, spring.to == SpringEnd::Body(index)];
        (0..2).filter(|&end| holds[end]).for_each(|end| rewrite(&mut spring.points[end]));
    }
    turn
}

struct Turned {
    inner: Box<dyn Simulation>,
    worlds: usize,
    /// For each body with new axes, the rotation from those to its old ones in each world.
    turns: BTreeMap<usize, Vec<Quat>>,
    /// For each channel, the body among those in whose axes it is given.
    holders: Vec<Option<usize>>,
    drives: Vec<f64>,
}

impl Turned {
    /// Copies the chunk's tables, with the points of loads in the new axes.
    fn turn_drives(&mut self, chunk: &Chunk<'_>) {
        let worlds = self.worlds;
        chunk.drives.clone_into(&mut self.drives);
        let tables = self.drives.chunks_exact_mut(3 * worlds).zip(self.holders.iter().cycle());
        for (table, body) in tables.filter_map(|(table, &holder)| Some((table, holder?))) {
            for (world, &turn) in self.turns[&body].iter().enumerate() {
                let slots = [0, 1, 2].map(|axis| axis * worlds + world);
                let point = math::rotate(math::inverse(turn), slots.map(|slot| table[slot]));
                slots.into_iter().zip(point).for_each(|(slot, value)| table[slot] = value);
            }
        }
    }
}

impl Simulation for Turned {
    fn advance(&mut self, chunk: &Chunk<'_>, samples: &mut Samples) -> Result<(), EngineError> {
        if self.holders.iter().any(Option::is_some) {
            self.turn_drives(chunk);
            self.inner.advance(&Chunk { drives: &self.drives, ..*chunk }, samples)?;
        } else {
            self.inner.advance(chunk, samples)?;
        }
        let mut first = 0;
        for probe in chunk.probes {
            if let Probe::Orientation(body) = probe
                && let Some(turns) = self.turns.get(body)
            {
                let count = chunk.sample_after.len() * self.worlds;
                for (at, &turn) in turns.iter().cycle().take(count).enumerate() {
                    let solved = std::array::from_fn(|part| samples.column(first + part)[at]);
                    for (column, value) in (first..).zip(math::compose(solved, math::inverse(turn)))
                    {
                        samples.column_mut(column)[at] = value;
                    }
                }
            }
            first += probe.components();
        }
        Ok(())
    }

    fn status(&mut self) -> Result<Vec<WorldStatus>, EngineError> {
        self.inner.status()
    }

    fn faults(&mut self) -> Result<Vec<Faults>, EngineError> {
        self.inner.faults()
    }

    fn solver_bytes(&self) -> Option<u64> {
        self.inner.solver_bytes()
    }

    fn counters(&self) -> BTreeMap<&'static str, u64> {
        self.inner.counters()
    }
}
