//! The worlds of a batch that share one set of buffers, and the host's side of their progress.
//!
//! Each world works until its budget is spent, wherever in a step that is, and goes on in the next
//! dispatch. For a subchunk the host submits as many rounds as the pace so far suggests, and
//! then reads back how far each world got. By then it has submitted the next subchunk too, which a
//! world that fell short skips.
//!
//! Dispatches come in rounds: of one kernel or, with joints, of several. Once some world has asked for
//! Newton's method, a dispatch of that kernel ends each round.

mod room;

use std::collections::VecDeque;

use wgpu::Buffer;

use super::super::kernel::Kernel;
use super::super::stream::{Readback, Stream, cut_short};
use super::exchange::{Exchange, sample_size, schedule};
use super::layout::{AUDITS, CONTACTS, MATRIX, Slot, UNKNOWNS};
use super::mapping::Mapping;
use super::pace::{Pace, Tally};
use super::shader::{CUT_SHORT, Job, Variant};
use super::subchunk::Subchunk;
use super::upload::Writer;
use super::{Limits, SPREAD};
use crate::engine::rigid::{Model, Start};
use crate::engine::{EngineError, Faults, Samples};
use crate::scene::Scene;
use room::first_room;
pub use room::most_worlds;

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
    /// The most bytes in a buffer.
    binding: usize,
    /// The workgroups that its worlds are spread over, until those are full.
    spread: usize,
    exchange: Exchange,
    pace: Pace,
    /// The oldest first.
    under_way: VecDeque<(Work, Report)>,
}

impl Partition {
    /// These worlds, of which the first has this index in the batch.
    pub fn new(
        stream: &Stream,
        variant: Variant,
        model: &Model,
        first_world: usize,
        scenes: &[Scene],
        limits: Limits,
    ) -> Result<Self, EngineError> {
        let mut writer = Writer::new(model, variant.mapping);
        let starts: Vec<_> = scenes.iter().map(|scene| Start::new(model, scene)).collect();
        let structure = stream.upload(&writer.structure(model))?;
        let state = stream.upload(&writer.state(model, scenes, &starts))?;
        writer.job.regions[MATRIX.index()] = UNKNOWNS.slots(model.bodies.len()) as u32;
        let (free, room) = (model.free_bodies(), first_room(model));
        let Limits { budget, binding, spread } = limits;
        Ok(Self {
            troubles: vec![0; scenes.len()],
            variant,
            round: variant.round(stream.gpu())?,
            newton: None,
            job: Job { worlds: scenes.len() as u32, room: room as u32, budget, ..writer.job },
            structure,
            state,
            contacts: stream.zeros::<Slot>(CONTACTS.slots(room) * scenes.len())?,
            matrix: stream.zeros::<Slot>(0)?,
            most_blocks: (free * (free + 1) / 2) as u32,
            binding,
            spread: spread.unwrap_or(if stream.gpu().is_software() { 1 } else { SPREAD }),
            exchange: Exchange::new(first_world, scenes, &starts),
            pace: Pace::new(model, scenes.len(), budget),
            under_way: VecDeque::new(),
        })
    }

    pub fn worlds(&self) -> usize {
        self.job.worlds as usize
    }

    /// As `Job::group_worlds`.
    pub fn group_worlds(&self) -> usize {
        self.worlds().div_ceil(self.spread).min(self.variant.group_size)
    }

    pub fn mapping(&self) -> Mapping {
        self.variant.mapping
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

    /// Waits for the oldest subchunk under way, which is this one, and writes its samples. If the
    /// worlds outgrow a buffer, it gives away half of them instead, and both halves have yet to finish.
    pub fn finish(
        &mut self,
        stream: &mut Stream,
        subchunk: &Subchunk<'_>,
        samples: &mut Samples,
    ) -> Result<Option<Self>, EngineError> {
        while let Some((work, report)) = self.under_way.pop_front() {
            let needs_room = self.note(&stream.wait(report.progress)?, work.job.last_step)?;
            // A world reports its last step only once it has written its samples too.
            if self.pace.slowest() >= work.job.last_step {
                if let Some(values) = report.samples {
                    self.exchange.unpack(&stream.wait(values)?, subchunk, samples);
                }
                break;
            }
            // The worlds that fell short have missed the later subchunks as well.
            let later = std::mem::take(&mut self.under_way).into_iter().map(|(work, _)| work);
            let works: Vec<_> = std::iter::once(work).chain(later).collect();
            if !self.grow(stream, needs_room)? {
                let (all, half) = (self.worlds(), self.worlds() / 2);
                let second = self.part(stream, half..all, &works)?;
                *self = self.part(stream, 0..half, &works)?;
                return Ok(Some(second));
            }
            works.into_iter().try_for_each(|work| self.dispatch(stream, work))?;
        }
        Ok(None)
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
        let Job { room, matrix_room, .. } = self.job;
        let group_worlds = self.group_worlds();
        let job = Job { room, matrix_room, group_worlds: group_worlds as u32, ..work.job };
        let groups = self.worlds().div_ceil(group_worlds);
        let whole = self.mapping() == Mapping::Workgroup;
        let steps = job.last_step.saturating_sub(self.pace.slowest().max(job.first_step));
        let newton = self.newton.as_ref().map(|own| stream.bind(own, &buffers)).transpose()?;
        let most = if newton.is_some() { MOST_WITH_NEWTON } else { usize::MAX };
        for _ in 0..self.pace.rounds_for(steps).min(most) {
            for binding in &round {
                stream.dispatch(binding, &job, if whole { self.worlds() } else { groups })?;
            }
            if let Some(newton) = &newton {
                stream.dispatch(newton, &job, groups)?;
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
}

fn sample_numbers(job: &Job) -> usize {
    job.sample_count as usize * job.sample_size as usize * job.worlds as usize
}
