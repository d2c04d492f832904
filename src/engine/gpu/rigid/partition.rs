//! The worlds of a batch that share one set of buffers, and the host's side of their progress.
//!
//! Each world works until its budget is spent, wherever in a step that is, and goes on in the next
//! dispatch. For a subchunk the host submits as many dispatches as the pace so far suggests, and
//! then reads back how far each world got. By then it has submitted the next subchunk too, which a
//! world that fell short skips.

use std::collections::VecDeque;

use wgpu::Buffer;

use super::super::device::BINDING_LIMIT;
use super::super::kernel::Kernel;
use super::super::stream::{Readback, Stream, cut_short};
use super::exchange::{Exchange, sample_size, schedule};
use super::layout::{CONTACTS, Slot};
use super::mapping::Mapping;
use super::pace::{Pace, Tally};
use super::shader::{CUT_SHORT, Job};
use super::subchunk::Subchunk;
use super::upload::Writer;
use crate::engine::rigid::{Model, Start};
use crate::engine::{EngineError, Samples};
use crate::scene::Scene;

/// The contacts of each body in a block of flush cubes: half of its 26 neighbours.
const DENSE_CONTACTS: usize = 13;

/// A subchunk on the device.
struct Work {
    job: Job,
    drives: Buffer,
    schedule: Buffer,
    samples: Buffer,
}

/// What follows a subchunk's dispatches back to the host.
struct Report {
    progress: Readback<Slot>,
    samples: Option<Readback<f32>>,
}

pub struct Partition {
    /// Each world's.
    pub troubles: Vec<u32>,
    kernel: Kernel,
    mapping: Mapping,
    /// That of the latest subchunk.
    pub job: Job,
    structure: Buffer,
    pub state: Buffer,
    pub contacts: Buffer,
    exchange: Exchange,
    pace: Pace,
    /// The oldest first.
    under_way: VecDeque<(Work, Report)>,
}

impl Partition {
    /// As many partitions as the batch needs if every world comes to be a dense pile. Each world of a
    /// partition that is not full may have more contacts, up to the model's capacity.
    pub fn split(
        stream: &Stream,
        kernel: &Kernel,
        mapping: Mapping,
        model: &Model,
        scenes: &[Scene],
        budget: u32,
    ) -> Result<Vec<Self>, EngineError> {
        let mut writer = Writer::new(model, mapping);
        let structure = stream.upload(&writer.structure(model))?;
        let first = &scenes[..1];
        let own_slots = writer.state(model, first, &[Start::new(model, &first[0])]).len();
        let dense = model.capacity.min(DENSE_CONTACTS * model.bodies.len());
        let slots = BINDING_LIMIT / size_of::<Slot>();
        let size = (slots / own_slots.max(contact_slots(mapping, dense))).max(1);
        let room = model.capacity.min(mapping.padded(model.colliders.len() + 2));
        let mut partitions = Vec::new();
        for (index, scenes) in scenes.chunks(size).enumerate() {
            let starts: Vec<_> = scenes.iter().map(|scene| Start::new(model, scene)).collect();
            let tiles = slots / scenes.len() / contact_slots(mapping, 1);
            let capacity = model.capacity.min(tiles * mapping.padded(1)) as u32;
            let (worlds, room) = (scenes.len() as u32, room as u32);
            partitions.push(Self {
                troubles: vec![0; scenes.len()],
                kernel: kernel.clone(),
                mapping,
                job: Job { worlds, room, capacity, budget, ..writer.job },
                structure: structure.clone(),
                state: stream.upload(&writer.state(model, scenes, &starts))?,
                contacts: stream
                    .zeros::<Slot>(contact_slots(mapping, room as usize) * scenes.len())?,
                exchange: Exchange::new(index * size, scenes, &starts),
                pace: Pace::new(model, scenes.len(), budget),
                under_way: VecDeque::new(),
            });
        }
        Ok(partitions)
    }

    pub fn worlds(&self) -> usize {
        self.job.worlds as usize
    }

    pub fn bytes(&self) -> u64 {
        self.structure.size() + self.state.size() + self.contacts.size()
    }

    /// Uploads the next subchunk and submits its work, without waiting.
    pub fn submit(
        &mut self,
        stream: &mut Stream,
        subchunk: &Subchunk<'_>,
    ) -> Result<(), EngineError> {
        let job = &mut self.job;
        job.first_step = job.last_step;
        job.last_step += subchunk.steps.len() as u32;
        job.first_sample += job.sample_count;
        job.sample_count = subchunk.samples.len() as u32;
        job.probe_count = subchunk.chunk.probes.len() as u32;
        job.sample_size = sample_size(subchunk.chunk.probes) as u32;
        let work = Work {
            job: *job,
            drives: stream.upload(&self.exchange.drives(subchunk, job.substeps as usize))?,
            schedule: stream.upload(&schedule(subchunk))?,
            samples: stream.zeros::<f32>(sample_numbers(job))?,
        };
        self.dispatch(stream, work)
    }

    /// Waits for the oldest subchunk under way, which is this one, and writes its samples.
    pub fn finish(
        &mut self,
        stream: &mut Stream,
        subchunk: &Subchunk<'_>,
        samples: &mut Samples,
    ) -> Result<(), EngineError> {
        while let Some((work, report)) = self.under_way.pop_front() {
            let needs_room = self.note(&stream.wait(report.progress)?, work.job.last_step)?;
            // A world reports its last step only once it has written its samples too.
            if self.pace.slowest() >= work.job.last_step {
                if let Some(values) = report.samples {
                    self.exchange.unpack(&stream.wait(values)?, subchunk, samples);
                }
                break;
            }
            if needs_room {
                self.grow(stream)?;
            }
            // The worlds that fell short have missed the later subchunks as well.
            let later = std::mem::take(&mut self.under_way).into_iter().map(|(work, _)| work);
            for work in std::iter::once(work).chain(later) {
                self.dispatch(stream, work)?;
            }
        }
        Ok(())
    }

    fn dispatch(&mut self, stream: &mut Stream, work: Work) -> Result<(), EngineError> {
        let buffers = [
            &self.structure,
            &self.state,
            &self.contacts,
            &work.drives,
            &work.schedule,
            &work.samples,
        ];
        let binding = stream.bind(&self.kernel, &buffers)?;
        let job = Job { room: self.job.room, ..work.job };
        let steps = job.last_step.saturating_sub(self.pace.slowest().max(job.first_step));
        for _ in 0..self.pace.dispatches_for(steps) {
            stream.dispatch(&binding, &job, self.mapping.workgroups(self.worlds()))?;
        }
        let numbers = sample_numbers(&job);
        let report = Report {
            progress: stream.read(&self.state, 0..self.worlds())?,
            samples: (numbers > 0).then(|| stream.read(&work.samples, 0..numbers)).transpose()?,
        };
        self.under_way.push_back((work, report));
        Ok(())
    }

    /// Takes in each world's count of finished work, and says whether any is waiting for room.
    fn note(&mut self, progress: &[Slot], goal: u32) -> Result<bool, EngineError> {
        self.troubles = progress.iter().map(|&[_, _, trouble, _]| trouble).collect();
        let needs_room = progress.iter().any(|&[.., needs_room]| needs_room != 0);
        let tallies = progress.iter().map(|&[steps, dispatches, ..]| Tally { steps, dispatches });
        let at_work = self.pace.note(tallies.collect(), goal, needs_room);
        if !at_work || self.troubles.contains(&CUT_SHORT) {
            return Err(cut_short());
        }
        Ok(needs_room)
    }

    /// Doubles the room for contacts. The new slots follow the old, so those keep their places.
    fn grow(&mut self, stream: &mut Stream) -> Result<(), EngineError> {
        self.job.room = (2 * self.job.room).min(self.job.capacity);
        let slots = contact_slots(self.mapping, self.job.room as usize) * self.worlds();
        let old = std::mem::replace(&mut self.contacts, stream.zeros::<Slot>(slots)?);
        stream.copy(&old, &self.contacts)
    }
}

/// For one world with room for this many contacts.
fn contact_slots(mapping: Mapping, room: usize) -> usize {
    mapping.padded(room) * CONTACTS.item().slots
}

fn sample_numbers(job: &Job) -> usize {
    job.sample_count as usize * job.sample_size as usize * job.worlds as usize
}
