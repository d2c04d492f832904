//! The signals of a named spring: its tension, and the energy that it holds.

use super::{At, Sensor, State, body};
use crate::engine::{Channel, Probe};
use crate::notebook::Field;
use crate::scene::motion::BodyState;
use crate::scene::{Scene, Spring, SpringEnd, Target, Vec3, math};

/// The share of a step over which a moving point's velocity is taken.
const MOMENT: f64 = 1e-3;

/// Where one end of a spring is, and how it moves.
#[derive(Clone, Copy)]
struct End {
    start: Vec3,
    position: Vec3,
    velocity: Vec3,
}

/// With several particles, each has a spring of its own, and the signal is their sum.
pub(super) fn sensor(scene: &Scene, spring: usize, field: Field) -> Sensor {
    let Spring { target, to, points, .. } = &scene.springs[spring];
    // A spring between centres of mass needs no orientation or spin.
    let needed = if *points == [[0.0; 3]; 2] { 2 } else { 4 };
    let mut probes = match *target {
        Target::Body(near) => body::probes(near)[..needed].to_vec(),
        Target::Particles { soft, .. } => of_particles(scene, soft).to_vec(),
    };
    if let SpringEnd::Body(far) = *to {
        probes.extend(&body::probes(far)[..needed]);
    }
    Sensor::new(probes, move |state, out| {
        state.fill(out, |at| {
            let far = far_end(state, at, spring);
            let spring = &at.scene.springs[spring];
            let value = |near| value(spring, near, far, field);
            match &spring.target {
                Target::Body(near) => value(on_body(state, at, *near, spring.points[0])),
                Target::Particles { soft, particles } => {
                    let (probes, starts) =
                        (of_particles(at.scene, *soft), &at.scene.softs[*soft].points);
                    let end = |n: usize| end(state, at, probes, n, starts[n]);
                    particles.iter().map(|&n| value(end(n as usize))).sum()
                }
            }
        });
    })
}

fn of_particles(scene: &Scene, soft: usize) -> [Probe; 2] {
    let (first, count) = (0, scene.softs[soft].points.len());
    [
        Probe::ParticlePositions { soft, first, count },
        Probe::ParticleVelocities { soft, first, count },
    ]
}

/// The end at a point of a rigid body.
fn on_body(state: &State<'_>, at: At<'_>, body: usize, point: Vec3) -> End {
    let start = BodyState::at_start(&at.scene.bodies[body]);
    if point == [0.0; 3] {
        return end(state, at, [Probe::Position(body), Probe::Velocity(body)], 0, start.position);
    }
    let now = body::reader(state, body)(at.index);
    let position = now.place(point);
    End { start: start.place(point), position, velocity: now.velocity_at(position) }
}

/// The end whose position and velocity are the vectors numbered `nth` in these two probes.
fn end(state: &State<'_>, at: At<'_>, probes: [Probe; 2], nth: usize, start: Vec3) -> End {
    let [position, velocity] = probes.map(|probe| {
        let first = state.first_component(probe) + 3 * nth;
        std::array::from_fn(|axis| state.samples.column(first + axis)[at.index])
    });
    End { start, position, velocity }
}

fn far_end(state: &State<'_>, at: At<'_>, spring: usize) -> End {
    match at.scene.springs[spring].to {
        SpringEnd::Body(body) => on_body(state, at, body, at.scene.springs[spring].points[1]),
        SpringEnd::Point(start) => {
            let channel = Channel::SpringPoint(spring);
            let point = |time| state.worlds.driven(channel, at.world, time).unwrap_or(start);
            let (time, moment) = (at.step as f64 * at.scene.dt, MOMENT * at.scene.dt);
            let (before, after) = ((time - moment).max(0.0), time + moment);
            let moved = math::sub(point(after), point(before));
            End {
                start,
                position: point(time),
                velocity: math::scale(moved, 1.0 / (after - before)),
            }
        }
    }
}

fn value(spring: &Spring, near: End, far: End, field: Field) -> f64 {
    let line = math::sub(far.position, near.position);
    let distance = math::length(line);
    let rest = spring.length.unwrap_or_else(|| math::length(math::sub(far.start, near.start)));
    let stretch = distance - rest;
    if field == Field::Energy {
        return 0.5 * spring.stiffness * stretch * stretch;
    }
    let parting = math::dot(line, math::sub(far.velocity, near.velocity));
    let rate = if distance > 0.0 { parting / distance } else { 0.0 };
    spring.stiffness * stretch + spring.damping * rate
}
