//! The signal `penetration`: a body's deepest overlap with any other.
//!
//! The overlap of two bodies that never collide, such as two fixed ones, does not count. A particle
//! is a point, which can be inside a rigid body and inside nothing else.

use std::collections::HashMap;
use std::ops::Range;

use super::{At, Sensor};
use crate::engine::Probe;
use crate::scene::penetration::Compound;
use crate::scene::{Object, Scene};

/// A rigid body, or some particles of a soft one.
enum Party {
    Body(usize),
    Particles(usize, Range<usize>),
}

impl Party {
    fn probes(&self) -> Vec<Probe> {
        match *self {
            Self::Body(body) => vec![Probe::Position(body), Probe::Orientation(body)],
            Self::Particles(soft, Range { start, end }) => {
                vec![Probe::ParticlePositions { soft, first: start, count: end - start }]
            }
        }
    }

    /// Where it is in one sample, given the columns of its probes.
    fn solids<'a>(&self, columns: &[&[f64]], at: At<'a>) -> impl Iterator<Item = Compound<'a>> {
        let count = if let Self::Particles(_, particles) = self { particles.len() } else { 1 };
        (0..count).map(move |n| {
            let position = [0, 1, 2].map(|axis| columns[3 * n + axis][at.index]);
            let Self::Body(body) = *self else { return Compound::particle(position) };
            let orientation = [3, 4, 5, 6].map(|part| columns[part][at.index]);
            Compound::posed(&at.scene.bodies[body], position, orientation)
        })
    }
}

pub(super) fn sensor(scene: &Scene, object: Object, particle: Option<usize>) -> Option<Sensor> {
    let all_of = |soft: usize| Party::Particles(soft, 0..scene.softs[soft].points.len());
    let bodies = 0..scene.bodies.len();
    let (own, others): (Party, Vec<Party>) = match (object, particle) {
        (Object::Body(own), _) => {
            let is_fixed = |body: usize| scene.bodies[body].fixed;
            let excluded = scene.excluded_pairs();
            let rigid = bodies.filter(|&other| other != own && !(is_fixed(own) && is_fixed(other)));
            let rigid =
                rigid.filter(|&other| !excluded.contains(&[own.min(other), own.max(other)]));
            let soft = (0..scene.softs.len()).map(all_of);
            (Party::Body(own), rigid.map(Party::Body).chain(soft).collect())
        }
        (Object::Soft(soft), None) => (all_of(soft), bodies.map(Party::Body).collect()),
        (Object::Soft(soft), Some(n)) => {
            scene.softs[soft].points.get(n)?;
            (Party::Particles(soft, n..n + 1), bodies.map(Party::Body).collect())
        }
    };
    let probes: Vec<Probe> = others.iter().chain([&own]).flat_map(Party::probes).collect();
    Some(Sensor::new(probes, move |state, out| {
        // Looking each probe up by itself would take a time that grows with the bodies squared.
        let starts = state.probes.iter().scan(0, |end, probe| {
            Some((*probe, std::mem::replace(end, *end + probe.components())))
        });
        let first: HashMap<Probe, usize> = starts.collect();
        let columns = |party: &Party| -> Vec<&[f64]> {
            let components = |probe: Probe| (first[&probe]..).take(probe.components());
            let components = party.probes().into_iter().flat_map(components);
            components.map(|n| state.samples.column(n)).collect()
        };
        let (own_columns, columns) = (columns(&own), Vec::from_iter(others.iter().map(columns)));
        state.fill(out, |at| {
            let own = Vec::from_iter(own.solids(&own_columns, at));
            let others =
                others.iter().zip(&columns).flat_map(|(other, columns)| other.solids(columns, at));
            others
                .flat_map(|other| own.iter().map(move |own| own.depth_in_scene(&other, at.scene)))
                .fold(0.0, f64::max)
        });
    }))
}
