//! The worlds of a batch that share one set of buffers, and the host's side of their progress.
//!
//! Each world works until its budget is spent, wherever in a step that is, and goes on in the next
//! dispatch. For a subchunk the host submits as many rounds as the pace so far suggests, and
//! then reads back how far each world got. By then it has submitted the next subchunk too, which a
//! world that fell short skips.
//!
//! Dispatches come in rounds: of one kernel or, with joints, of several. Once some world has asked for
//! Newton's method, a dispatch of that kernel ends each round.

use std::collections::VecDeque;

use wgpu::Buffer;

use super::super::device::BINDING_LIMIT;
use super::super::kernel::Kernel;
use super::super::stream::{Readback, Stream, cut_short};
use super::exchange::{Exchange, sample_size, schedule};
use super::layout::{AUDITS, CONTACTS, MATRIX, Region, Slot, UNKNOWNS};
use super::mapping::Mapping;
use super::pace::{Pace, Tally};
use super::shader::{CONTACT_ROOM, CUT_SHORT, Job, MATRIX_ROOM, Variant};
use super::subchunk::Subchunk;
use super::upload::Writer;
use crate::engine::rigid::{Model, Start};
use crate::engine::{EngineError, Faults, Samples};
use crate::scene::Scene;

/// The contacts of each collider in a block of flush cubes: half of its 26 neighbours.
const DENSE_CONTACTS: usize = 13;

/// Newton's method comes in bursts, which say little of the pace to come. So the host looks again
/// after this many rounds.
const MOST_WITH_NEWTON: usize = 128;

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
    variant: Variant,
    round: Vec<Kernel>,
    newton: Option<Kernel>,
    /// That of the latest subchunk.
    pub job: Job,
    structure: Buffer,
    pub state: Buffer,
    pub contacts: Buffer,
    matrix: Buffer,
    /// The most blocks that a world's matrix can have.
    most_blocks: u32,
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
        variant: Variant,
        model: &Model,
        scenes: &[Scene],
        budget: u32,
    ) -> Result<Vec<Self>, EngineError> {
        let (mapping, round) = (variant.mapping, variant.round()?);
        let mut writer = Writer::new(model, mapping);
        let structure = stream.upload(&writer.structure(model))?;
        let first = &scenes[..1];
        let own_slots = writer.state(model, first, &[Start::new(model, &first[0])]).len();
        let dense = model.capacity.min(DENSE_CONTACTS * model.colliders.len());
        let free = model.free_bodies();
        let most_blocks = free * (free + 1) / 2;
        let unknowns = slots(&UNKNOWNS, mapping, model.bodies.len());
        writer.job.regions[MATRIX.index()] = unknowns as u32;
        let matrix_slots = unknowns + slots(&MATRIX, mapping, most_blocks);
        let most_slots = own_slots.max(slots(&CONTACTS, mapping, dense)).max(matrix_slots);
        let binding = BINDING_LIMIT / size_of::<Slot>();
        let size = (binding / most_slots).max(1);
        // What rests takes about one contact for each free collider, and the room grows on demand.
        let loose = model.colliders.iter().filter(|own| model.bodies[own.body].free).count();
        let room = model.capacity.min(mapping.padded(loose + 1));
        let mut partitions = Vec::new();
        for (index, scenes) in scenes.chunks(size).enumerate() {
            let starts: Vec<_> = scenes.iter().map(|scene| Start::new(model, scene)).collect();
            let tiles = binding / scenes.len() / slots(&CONTACTS, mapping, 1);
            let capacity = model.capacity.min(tiles * mapping.padded(1)) as u32;
            let (worlds, room) = (scenes.len() as u32, room as u32);
            let state = stream.upload(&writer.state(model, scenes, &starts))?;
            partitions.push(Self {
                troubles: vec![0; scenes.len()],
                variant,
                round: round.clone(),
                newton: None,
                job: Job { worlds, room, capacity, budget, ..writer.job },
                structure: structure.clone(),
                state,
                contacts: stream
                    .zeros::<Slot>(slots(&CONTACTS, mapping, room as usize) * scenes.len())?,
                matrix: stream.zeros::<Slot>(0)?,
                most_blocks: most_blocks as u32,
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
        self.structure.size() + self.state.size() + self.contacts.size() + self.matrix.size()
    }

    /// Reads each world's back from the device.
    pub fn faults(&self, stream: &mut Stream) -> Result<Vec<Faults>, EngineError> {
        let first = self.job.regions[AUDITS.index()] as usize * self.worlds();
        let readback = stream.read::<[f32; 4]>(&self.state, first..first + self.worlds())?;
        let faults = |[gained, lasting, ..]: [f32; 4]| Faults {
            energy_gained: gained.into(),
            lasting_overlap: lasting.into(),
        };
        Ok(stream.wait(readback)?.into_iter().map(faults).collect())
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
            self.grow(stream, needs_room)?;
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
            &self.matrix,
        ];
        let round = self.round.iter().map(|kernel| stream.bind(kernel, &buffers));
        let round = round.collect::<Result<Vec<_>, _>>()?;
        let job = Job { room: self.job.room, matrix_room: self.job.matrix_room, ..work.job };
        let steps = job.last_step.saturating_sub(self.pace.slowest().max(job.first_step));
        let newton = self.newton.as_ref().map(|own| stream.bind(own, &buffers)).transpose()?;
        let most = if newton.is_some() { MOST_WITH_NEWTON } else { usize::MAX };
        for _ in 0..self.pace.rounds_for(steps).min(most) {
            for binding in &round {
                stream.dispatch(binding, &job, self.variant.workgroups(self.worlds()))?;
            }
            if let Some(newton) = &newton {
                stream.dispatch(newton, &job, self.worlds().div_ceil(self.variant.group_worlds))?;
            }
        }
        let numbers = sample_numbers(&job);
        let report = Report {
            progress: stream.read(&self.state, 0..self.worlds())?,
            samples: (numbers > 0).then(|| stream.read(&work.samples, 0..numbers)).transpose()?,
        };
        self.under_way.push_back((work, report));
        Ok(())
    }

    /// Takes in each world's count of finished work, and gives the kinds of room that any is waiting for.
    fn note(&mut self, progress: &[Slot], goal: u32) -> Result<u32, EngineError> {
        self.troubles = progress.iter().map(|&[_, _, trouble, _]| trouble).collect();
        let needs_room = progress.iter().fold(0, |all, &[.., own]| all | own);
        let tallies = progress.iter().map(|&[steps, rounds, ..]| Tally { steps, rounds });
        let at_work = self.pace.note(tallies.collect(), goal, needs_room != 0);
        if !at_work || self.troubles.contains(&CUT_SHORT) {
            return Err(cut_short());
        }
        Ok(needs_room)
    }

    /// Doubles these kinds of room. The new slots follow the old, so those keep their places.
    fn grow(&mut self, stream: &mut Stream, kinds: u32) -> Result<(), EngineError> {
        if kinds & MATRIX_ROOM != 0 && self.newton.is_none() {
            self.newton = Some(self.variant.kernel("newton_main")?);
        }
        let Self { job, contacts, matrix, .. } = self;
        for (kind, region, buffer, room, most) in [
            (CONTACT_ROOM, &CONTACTS, contacts, &mut job.room, job.capacity),
            (MATRIX_ROOM, &MATRIX, matrix, &mut job.matrix_room, self.most_blocks),
        ] {
            if kinds & kind != 0 {
                *room = (2 * (*room).max(job.body_count)).min(most);
                let first = job.regions[region.index()] as usize;
                let own = first + slots(region, self.variant.mapping, *room as usize);
                let slots = own * job.worlds as usize;
                let old = std::mem::replace(buffer, stream.zeros::<Slot>(slots)?);
                stream.copy(&old, buffer)?;
            }
        }
        Ok(())
    }
}

/// For one world with room for this many items.
fn slots(region: &Region, mapping: Mapping, room: usize) -> usize {
    mapping.padded(room) * region.item().slots
}

fn sample_numbers(job: &Job) -> usize {
    job.sample_count as usize * job.sample_size as usize * job.worlds as usize
}
