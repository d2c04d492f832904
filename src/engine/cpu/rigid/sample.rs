//! Hands states out, in f64 and in the world's coordinates. Poses are drifted back to the time of
//! the velocities.

use super::body::Body;
use super::rotation::Rotor;
use super::worlds::Worlds;
use crate::engine::cpu::lanes::{Lanes, kernel};
use crate::engine::cpu::vector::{Compensated, Quaternion, V3};
use crate::engine::rigid::{Model, Trouble};
use crate::engine::{Chunk, Probe, Samples};
use crate::scene::{Object, math};

/// Appends one sample: for each component of each probe, a value for each lane.
pub fn record<L: Lanes>(worlds: &Worlds<L>, model: &Model, probes: &[Probe], out: &mut Vec<f64>) {
    let precise = |value: &Compensated<L>, out: &mut Vec<f64>| sum(&value.high, &value.low, out);
    fn sum<L: Lanes>(high: &V3<L>, low: &V3<L>, out: &mut Vec<f64>) {
        for (high, low) in [(&high.x, &low.x), (&high.y, &low.y), (&high.z, &low.z)] {
            out.extend((0..L::WIDTH).map(|lane| high.lane(lane) + low.lane(lane)));
        }
    }
    let mean = |impulse: &L, out: &mut Vec<f64>| {
        let dt = |lane| worlds.parameters.step.lane(lane) * model.substeps as f64;
        out.extend((0..L::WIDTH).map(|lane| impulse.lane(lane) / dt(lane)));
    };
    let mean_force = |V3 { x, y, z }: &V3<L>, out: &mut Vec<f64>| {
        [x, y, z].into_iter().for_each(|axis| mean(axis, out));
    };
    let joint = |index: usize| {
        let [mechanism, joint] = model.joints[index];
        &worlds.mechanisms[mechanism].joints[joint]
    };
    let lead = if worlds.steps_taken > 0 { model.lead } else { 0.0 };
    let back = kernel!(worlds.zero, worlds.parameters.step * -lead);
    for &probe in probes {
        let start = out.len();
        match probe {
            Probe::Position(index) => {
                precise(&position(&worlds.bodies[index], back), out);
                for (lane, offset) in
                    worlds.offsets[index * L::WIDTH..][..L::WIDTH].iter().enumerate()
                {
                    for (axis, offset) in offset.iter().enumerate() {
                        out[start + axis * L::WIDTH + lane] += offset;
                    }
                }
            }
            Probe::Orientation(index) => {
                let (high, low, _) = rotation(&worlds.bodies[index], back);
                out.extend((0..L::WIDTH).map(|lane| high.w.lane(lane) + low.w.lane(lane)));
                sum(&high.v, &low.v, out);
                for lane in 0..worlds.count {
                    let slots = [0, 1, 2, 3].map(|part| start + part * L::WIDTH + lane);
                    for (slot, value) in
                        slots.into_iter().zip(math::normalized(slots.map(|slot| out[slot])))
                    {
                        out[slot] = value;
                    }
                }
            }
            Probe::Velocity(index) => precise(&worlds.bodies[index].dynamics.velocity, out),
            Probe::Spin(index) => precise(&rotation(&worlds.bodies[index], back).2, out),
            Probe::NormalForce(Object::Body(index)) => {
                mean_force(&worlds.bodies[index].normal_impulse, out)
            }
            Probe::FrictionForce(Object::Body(index)) => {
                mean_force(&worlds.bodies[index].friction_impulse, out)
            }
            Probe::Contact { body, other } => {
                worlds.gauges[model.gauges[&(body, other)]].iter().for_each(|sum| mean(sum, out))
            }
            Probe::Residual => {
                out.extend((0..L::WIDTH).map(|lane| worlds.audit.residual.lane(lane)))
            }
            Probe::JointPosition(index) => {
                out.extend((0..L::WIDTH).map(|lane| joint(index).position.lane(lane)))
            }
            Probe::JointFriction(index) => mean(&joint(index).friction, out),
            Probe::JointForce(index) => mean_force(&joint(index).force, out),
            _ => out.resize(start + probe.components() * L::WIDTH, f64::NAN),
        }
    }
}

/// A body's position after it has drifted for this `time`.
fn position<L: Lanes>(body: &Body<L>, time: L) -> Compensated<L> {
    let mut position = body.pose.position;
    kernel!(time, position.add(body.dynamics.velocity.high * time));
    position
}

/// The same for the two parts of its orientation, and its spin.
fn rotation<L: Lanes>(body: &Body<L>, time: L) -> (Quaternion<L>, Quaternion<L>, Compensated<L>) {
    let (mut high, mut low, mut spin) =
        (body.orientation, body.orientation_low, body.dynamics.spin);
    let (orientation, orientation_low, axes) = (&mut high, &mut low, &mut { body.pose.axes });
    Rotor { orientation, orientation_low, axes, spin: &mut spin, coupling: body.coupling }
        .drift(time);
    (high, low, spin)
}

/// Copies what each register's worlds recorded into the batch's columns.
pub fn collect<L: Lanes>(
    registers: &[(Worlds<L>, Vec<f64>)],
    chunk: &Chunk<'_>,
    worlds: usize,
    samples: &mut Samples,
) {
    let components: usize = chunk.probes.iter().map(Probe::components).sum();
    for component in 0..components {
        for (sample, row) in samples.column_mut(component).chunks_exact_mut(worlds).enumerate() {
            let at = (sample * components + component) * L::WIDTH;
            for (values, (_, recorded)) in row.chunks_mut(L::WIDTH).zip(registers) {
                values.copy_from_slice(&recorded[at..][..values.len()]);
            }
        }
    }
}

/// The number of a world's worst [`Trouble`].
pub fn trouble<L: Lanes>(worlds: &Worlds<L>, lane: usize) -> u32 {
    let finite = worlds.bodies.iter().all(|body| {
        let state = [
            body.pose.position.lane(lane),
            body.dynamics.velocity.lane(lane),
            body.dynamics.spin.lane(lane),
            body.orientation.v.lane(lane),
        ];
        state.as_flattened().iter().all(|value| value.is_finite())
    });
    if finite { worlds.trouble.lane(lane) as u32 } else { Trouble::Diverged as u32 }
}
