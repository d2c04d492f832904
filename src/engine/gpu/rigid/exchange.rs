//! A subchunk's inputs and samples, between the caller's f64s and the f32s of one partition's buffers.

use std::ops::Range;

use super::layout::Slot;
use super::subchunk::Subchunk;
use super::upload::split;
use crate::engine::plan::drive_offset;
use crate::engine::rigid::Start;
use crate::engine::{Channel, Probe, Samples};
use crate::scene::math::{self, Vec3};
use crate::scene::{Object, Scene};

/// One driven vector: its nearest f32s, and what they leave out.
pub const DRIVE_BYTES: usize = 2 * size_of::<Slot>();

/// A probe's kind and body, as sample.wgsl takes them, and the numbers that it writes.
fn encode(probe: &Probe) -> ([usize; 2], usize) {
    match *probe {
        Probe::Position(body) => ([0, body], 6),
        Probe::Orientation(body) => ([1, body], 8),
        Probe::Velocity(body) => ([2, body], 6),
        Probe::Spin(body) => ([3, body], 6),
        Probe::NormalForce(Object::Body(body)) => ([4, body], 3),
        Probe::FrictionForce(Object::Body(body)) => ([5, body], 3),
        Probe::Residual => ([6, 0], 1),
        Probe::JointPosition(joint) => ([7, joint], 1),
        Probe::JointFriction(joint) => ([8, joint], 1),
        Probe::JointForce(joint) => ([9, joint], 3),
        _ => ([10, 0], 0),
    }
}

pub fn sample_size(probes: &[Probe]) -> usize {
    probes.iter().map(|probe| encode(probe).1).sum()
}

/// The subchunk's probes and sampled steps, as dispatch.wgsl declares them.
pub fn schedule(subchunk: &Subchunk<'_>) -> Vec<u32> {
    let (mut schedule, mut place) = (Vec::new(), 0);
    for ([kind, body], numbers) in subchunk.chunk.probes.iter().map(encode) {
        schedule.extend([kind, body, place]);
        place += numbers;
    }
    let due = &subchunk.chunk.sample_after[subchunk.samples.clone()];
    schedule.extend(due.iter().map(|step| step - subchunk.steps.start));
    schedule.into_iter().map(|number| number as u32).collect()
}

/// What the host keeps of a partition's worlds.
pub struct Exchange {
    /// In the batch.
    worlds: Range<usize>,
    origins: Vec<Vec3>,
    /// For each world, each body's.
    offsets: Vec<Vec<Vec3>>,
    dts: Vec<f64>,
}

impl Exchange {
    pub fn new(first_world: usize, scenes: &[Scene], starts: &[Start]) -> Self {
        let offsets = |start: &Start| start.bodies.iter().map(|body| body.offset).collect();
        Self {
            worlds: first_world..first_world + scenes.len(),
            origins: starts.iter().map(|start| start.origin).collect(),
            offsets: starts.iter().map(offsets).collect(),
            dts: scenes.iter().map(|scene| scene.dt).collect(),
        }
    }

    /// For some of its worlds.
    pub fn part(&self, worlds: Range<usize>) -> Self {
        Self {
            worlds: self.worlds.start + worlds.start..self.worlds.start + worlds.end,
            origins: self.origins[worlds.clone()].into(),
            offsets: self.offsets[worlds.clone()].into(),
            dts: self.dts[worlds].into(),
        }
    }

    pub fn drives(&self, subchunk: &Subchunk<'_>, substeps: usize) -> Vec<[f32; 4]> {
        let mut drives = Vec::new();
        if subchunk.steps.is_empty() {
            return drives;
        }
        for knot in subchunk.steps.start * substeps..=subchunk.steps.end * substeps {
            for (index, channel) in subchunk.plan.channels.iter().enumerate() {
                let first = drive_offset(subchunk.plan, knot, index, subchunk.worlds);
                let value = |(world, origin): (usize, &Vec3)| {
                    let value = [0, 1, 2]
                        .map(|axis| subchunk.chunk.drives[first + axis * subchunk.worlds + world]);
                    split(if matches!(channel, Channel::SpringPoint(_)) {
                        math::sub(value, *origin)
                    } else {
                        value
                    })
                };
                for half in 0..2 {
                    let values =
                        self.worlds.clone().zip(&self.origins).map(|world| value(world)[half]);
                    drives.extend(values.map(|[x, y, z]| [x as f32, y as f32, z as f32, 0.0]));
                }
            }
        }
        drives
    }

    pub fn unpack(&self, values: &[f32], subchunk: &Subchunk<'_>, samples: &mut Samples) {
        let (worlds, size) = (self.worlds.len(), sample_size(subchunk.chunk.probes));
        let (mut first, mut column) = (0, 0);
        for probe in subchunk.chunk.probes {
            let (count, numbers) = (probe.components(), encode(probe).1);
            for (own, sample) in subchunk.samples.clone().enumerate().filter(|_| numbers > 0) {
                for world in 0..worlds {
                    let number = |index: usize| {
                        f64::from(values[(own * size + first + index) * worlds + world])
                    };
                    let mut value = [0.0; 4];
                    for (index, value) in value[..count].iter_mut().enumerate() {
                        *value = match *probe {
                            Probe::NormalForce(_)
                            | Probe::FrictionForce(_)
                            | Probe::JointFriction(_)
                            | Probe::JointForce(_) => number(index) / self.dts[world],
                            Probe::Residual | Probe::JointPosition(_) => number(index),
                            Probe::Position(body) => {
                                number(index)
                                    + number(count + index)
                                    + self.offsets[world][body][index]
                            }
                            _ => number(index) + number(count + index),
                        };
                    }
                    if count == 4 {
                        value = math::normalized(value);
                    }
                    for (index, &value) in value[..count].iter().enumerate() {
                        samples.column_mut(column + index)
                            [sample * subchunk.worlds + self.worlds.start + world] = value;
                    }
                }
            }
            (first, column) = (first + numbers, column + count);
        }
    }
}
