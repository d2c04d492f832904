//! How much a partition's buffers hold. They start with the room that worlds at rest need, and grow
//! on demand. A partition that would outgrow the limit on a buffer goes on as two.

use std::collections::VecDeque;
use std::ops::Range;

use wgpu::Buffer;

use super::super::super::stream::Stream;
use super::super::layout::{CONTACTS, HEADER, MATRIX, Region, Slot};
use super::super::mapping::Mapping;
use super::super::shader::{CONTACT_ROOM, Job, MATRIX_ROOM};
use super::super::upload::Writer;
use super::{Partition, Work};
use crate::engine::EngineError;
use crate::engine::rigid::{Model, Start};
use crate::scene::Scene;

/// In a dispatch, under WebGPU's default limits.
const MOST_WORKGROUPS: usize = 65_535;

/// What rests takes about one contact for each free collider.
pub(super) fn first_room(model: &Model) -> usize {
    let loose = model.colliders.iter().filter(|own| model.bodies[own.body].free).count();
    model.capacity.min(loose + 1)
}

/// That a partition can start with, if no buffer may have more than `binding` bytes.
pub fn most_worlds(model: &Model, scene: &Scene, binding: usize) -> usize {
    let (scenes, starts) = (std::slice::from_ref(scene), [Start::new(model, scene)]);
    let state = Writer::new(model, Mapping::Invocation).state(model, scenes, &starts).len();
    let slots = state.max(CONTACTS.slots(first_room(model)));
    (binding / size_of::<Slot>() / slots).clamp(1, MOST_WORKGROUPS)
}

impl Partition {
    /// Doubles these kinds of room, or gives `false` if that takes fewer worlds. The new slots follow
    /// the old, so those keep their places.
    pub(super) fn grow(&mut self, stream: &mut Stream, kinds: u32) -> Result<bool, EngineError> {
        if kinds & MATRIX_ROOM != 0 && self.newton.is_none() {
            self.newton = Some(self.variant.kernel(stream.gpu(), "newton_main")?);
        }
        let Self { job, contacts, matrix, .. } = self;
        for (kind, region, buffer, room, most) in [
            (CONTACT_ROOM, &CONTACTS, contacts, &mut job.room, job.capacity),
            (MATRIX_ROOM, &MATRIX, matrix, &mut job.matrix_room, self.most_blocks),
        ] {
            if kinds & kind == 0 {
                continue;
            }
            let wanted = (2 * (*room).max(job.body_count)).min(most);
            let first = job.regions[region.index()] as usize;
            let own = first + region.slots(wanted as usize);
            let slots = own * job.worlds as usize;
            if slots * size_of::<Slot>() > self.binding && job.worlds > 1 {
                return Ok(false);
            }
            let old = std::mem::replace(buffer, stream.zeros::<Slot>(slots)?);
            stream.copy(&old, buffer)?;
            *room = wanted;
        }
        Ok(true)
    }

    /// Some of its worlds, wherever in a step they are, with their share of `works` under way.
    pub(super) fn part(
        &self,
        stream: &mut Stream,
        worlds: Range<usize>,
        works: &[Work],
    ) -> Result<Self, EngineError> {
        let count = worlds.len() as u32;
        let share = Share { worlds: worlds.clone(), all: self.worlds() };
        let mut part = Self {
            troubles: self.troubles[worlds.clone()].into(),
            round: self.round.clone(),
            newton: self.newton.clone(),
            job: Job { worlds: count, ..self.job },
            structure: self.structure.clone(),
            state: share.of(stream, &self.state, &self.bands(&HEADER))?,
            contacts: share.of(stream, &self.contacts, &self.bands(&CONTACTS))?,
            matrix: share.of(stream, &self.matrix, &self.bands(&MATRIX))?,
            exchange: self.exchange.part(worlds.clone()),
            pace: self.pace.part(worlds),
            under_way: VecDeque::new(),
            ..*self
        };
        for work in works {
            let work = Work {
                job: Job { worlds: count, ..work.job },
                drives: share.of(stream, &work.drives, &[(REST, size_of::<Slot>())])?,
                schedule: work.schedule.clone(),
                samples: share.of(stream, &work.samples, &[(REST, size_of::<f32>())])?,
            };
            part.dispatch(stream, work)?;
        }
        Ok(part)
    }

    /// For [`Share::of`] the buffer that holds this region.
    fn bands(&self, region: &Region) -> Vec<(usize, usize)> {
        let first = |own: &Region| self.job.regions[own.index()] as usize;
        let ends = region.neighbours().skip(1).map(first).chain([REST]);
        let band = |(own, end): (&Region, usize)| {
            let run = own.run(self.mapping());
            ((end - first(own)) / run, run * size_of::<Slot>())
        };
        region.neighbours().zip(ends).map(band).collect()
    }
}

/// As many rows as a buffer has left.
const REST: usize = usize::MAX;

/// Some worlds of a buffer that is made of rows, each with a few bytes of every world.
struct Share {
    worlds: Range<usize>,
    all: usize,
}

impl Share {
    /// A buffer of these worlds alone. `bands` gives counts of rows, and each world's bytes in those.
    fn of(
        &self,
        stream: &mut Stream,
        buffer: &Buffer,
        bands: &[(usize, usize)],
    ) -> Result<Buffer, EngineError> {
        let readback = stream.read::<u8>(buffer, 0..buffer.size() as usize)?;
        let (bytes, mut own) = (stream.wait(readback)?, Vec::new());
        let mut left = &bytes[..];
        for &(rows, width) in bands {
            for row in left.chunks_exact(self.all * width).take(rows) {
                own.extend_from_slice(&row[self.worlds.start * width..self.worlds.end * width]);
                left = &left[row.len()..];
            }
        }
        // An empty buffer is bound as an array of slots too.
        own.resize(own.len().max(size_of::<Slot>()), 0);
        stream.upload(&own)
    }
}
