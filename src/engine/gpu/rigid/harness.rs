//! For tests: calls any function of the shader, and reads a batch's whole state.

use std::fmt::Write;
use std::sync::Arc;

use super::super::device::Gpu;
use super::super::kernel::WORKGROUP;
use super::super::stream::Stream;
use super::layout::{AUDITS, BODIES, CONTACTS, HEADER, Region, SLOPES, Slot, Word, words};
use super::shader::{BUFFERS, Job, Variant};
use super::upload::Writer;
use super::{Batch, Limits, Mapping};
use crate::engine::rigid::Model;
use crate::engine::{Chunk, Plan, Samples, Simulation};
use crate::scene::Scene;

/// The adapter, or a notice that the test is skipped.
pub fn gpu() -> Option<Arc<Gpu>> {
    Gpu::shared().inspect_err(|why| crate::skip::skipped_outside_ci(why)).ok()
}

/// Every form of the shader, with a name.
pub fn variants() -> Vec<(String, String)> {
    let mut all = Vec::new();
    for mapping in [Mapping::Invocation, Mapping::Workgroup] {
        for (extras, kind) in [(false, "plain"), (true, "extras")] {
            for (point_friction, law) in [(false, "patch"), (true, "point")] {
                let name = format!("rigid-{mapping:?}-{kind}-{law}").to_lowercase();
                all.push((
                    name,
                    Variant {
                        mapping,
                        extras,
                        point_friction,
                        joints: false,
                        group_size: WORKGROUP,
                    }
                    .source(),
                ));
            }
        }
    }
    for (point_friction, law) in [(false, "patch"), (true, "point")] {
        let own = Variant {
            mapping: Mapping::Invocation,
            extras: true,
            point_friction,
            joints: true,
            group_size: WORKGROUP,
        };
        all.push((format!("rigid-invocation-joints-{law}"), own.source()));
    }
    all
}

/// Appends `wgsl` to the shader for this model's friction, and calls its
/// `fn twin(given: Given) -> Found` on each case. A value goes as its numbers, in the order of its
/// fields. Gives the names of the numbers in a `Found`, and those of each case.
pub fn call(model: &Model, wgsl: &str, cases: &[Vec<f32>]) -> (Vec<String>, Vec<Vec<f32>>) {
    let (mapping, point_friction) = (Mapping::Invocation, model.friction.at_points);
    let mut source =
        Variant { mapping, extras: true, point_friction, joints: false, group_size: WORKGROUP }
            .source()
            + wgsl;
    let (given, found) = (words(&source, "given", "Given"), words(&source, "found", "Found"));
    assert_eq!(cases[0].len(), given.len(), "the numbers in a `Given`");
    source += &entry_point(&given, &found);

    let gpu = Gpu::shared().unwrap();
    let kernel = gpu.kernel(&source, "run_case", &BUFFERS).unwrap_or_else(|why| panic!("{why}"));
    let (mut stream, mut writer) = (Stream::new(&gpu).unwrap(), Writer::new(model, mapping));
    let numbers = cases.len() * found.len();
    let structure = stream.upload(&writer.structure(model)).unwrap();
    let [state, contacts, drives, matrix] = [(); 4].map(|()| stream.zeros::<Slot>(1).unwrap());
    let inputs = stream.upload(&cases.concat()).unwrap();
    let outputs = stream.zeros::<f32>(numbers).unwrap();
    let binding =
        stream.bind(&kernel, &[&structure, &state, &contacts, &drives, &inputs, &outputs, &matrix]);
    let job = Job { worlds: cases.len() as u32, ..writer.job };
    stream.dispatch(&binding.unwrap(), &job, cases.len().div_ceil(WORKGROUP)).unwrap();
    let readback = stream.read::<f32>(&outputs, 0..numbers).unwrap();
    let values = stream.wait(readback).unwrap().chunks(found.len()).map(Vec::from).collect();
    (found.into_iter().map(|word| word.path).collect(), values)
}

/// The inputs come through the buffer `schedule`, and the outputs leave through `samples`.
fn entry_point(given: &[Word], found: &[Word]) -> String {
    let mut text = String::from(
        "@compute @workgroup_size(WORKGROUP) fn run_case(@builtin(global_invocation_id) id: vec3u) {
        if id.x >= job.worlds { return; }
        var given: Given;\n",
    );
    for (at, Word { path, scalar }) in given.iter().enumerate() {
        let word = format!("schedule[id.x * {}u + {at}u]", given.len());
        _ = writeln!(text, "{path} = {scalar}(bitcast<f32>({word}));");
    }
    text.push_str("let found = twin(given);\n");
    for (at, Word { path, .. }) in found.iter().enumerate() {
        _ = writeln!(text, "samples[id.x * {}u + {at}u] = f32({path});", found.len());
    }
    text + "}"
}

/// A batch that fits one partition.
pub struct Inspected(pub(super) Batch);

/// Its buffers between two steps.
pub struct Snapshot {
    job: Job,
    mapping: Mapping,
    state: Vec<Slot>,
    contacts: Vec<Slot>,
}

impl Inspected {
    pub fn new(scenes: &[Scene], plan: &Plan) -> Self {
        Self(
            Batch::new(
                Model::new(scenes, plan),
                scenes,
                plan,
                Some(Mapping::Invocation),
                Limits::default(),
            )
            .unwrap(),
        )
    }

    pub fn advance(&mut self, chunk: &Chunk<'_>) {
        self.0.advance(chunk, &mut Samples::default()).unwrap();
    }

    pub fn read(&mut self) -> Snapshot {
        let Batch { stream, partitions, .. } = &mut self.0;
        let [state, contacts] = [&partitions[0].state, &partitions[0].contacts].map(|buffer| {
            let readback = stream.read(buffer, 0..buffer.size() as usize / size_of::<Slot>());
            stream.wait(readback.unwrap()).unwrap()
        });
        Snapshot { job: partitions[0].job, mapping: partitions[0].mapping(), state, contacts }
    }
}

impl Snapshot {
    /// The numbers of these records of a body.
    pub fn body(&self, world: usize, body: usize, records: &[&str]) -> Vec<f32> {
        records.iter().flat_map(|name| self.record(&BODIES, name, world, body)).collect()
    }

    pub fn audit(&self, world: usize) -> Vec<f32> {
        self.record(&AUDITS, "audit", world, 0)
    }

    /// The bits of the state of Newton's method, which change whenever it runs.
    pub fn newton(&self, world: usize) -> Vec<u32> {
        self.record(&HEADER, "newton", world, 0).into_iter().map(f32::to_bits).collect()
    }

    pub fn slope(&self, world: usize, channel: usize) -> Vec<f32> {
        self.record(&SLOPES, "slope", world, channel)
    }

    /// A field of the cursor, or of the progress.
    pub fn header(&self, world: usize, record: &str, field: &str) -> f32 {
        let words = &HEADER.item().record(record).words;
        let at = words.iter().position(|word| word.path == format!("value.{field}"));
        self.record(&HEADER, record, world, 0)[at.unwrap()]
    }

    /// Each cached contact's later and earlier collider, and its other numbers.
    pub fn cache(&self, world: usize) -> Vec<((usize, usize), Vec<f32>)> {
        let row = self.job.collider_count.next_multiple_of(u32::BITS) as usize;
        let entry = |index| {
            let mut numbers = self.record(&CONTACTS, "cached", world, index);
            let key = numbers.remove(0) as usize;
            ((key / row, key % row), numbers)
        };
        (0..self.header(world, "cursor", "cached") as usize).map(entry).collect()
    }

    fn record(&self, region: &Region, name: &str, world: usize, index: usize) -> Vec<f32> {
        let (item, worlds) = (region.item(), self.job.worlds as usize);
        let buffer = if region.name == CONTACTS.name { &self.contacts } else { &self.state };
        let slots = &buffer[self.job.regions[region.index()] as usize * worlds..];
        let record = item.record(name);
        let first = region.slots(index) + record.first_slot;
        let number = |(at, word): (usize, &Word)| {
            let offset = region.offset(self.mapping, [world, worlds], first + at / 4);
            let bits = slots[offset][at % 4];
            if word.scalar == "f32" { f32::from_bits(bits) } else { bits as f32 }
        };
        record.words.iter().enumerate().map(number).collect()
    }
}
