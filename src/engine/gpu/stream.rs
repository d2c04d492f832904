//! One simulation's commands to the device, in order: many dispatches to a submission, and
//! readbacks that are waited for only when their values are needed.

use std::collections::{BTreeMap, VecDeque};
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::Instant;

use bytemuck::Pod;
use wgpu::{Buffer, BufferUsages};

use super::compiling::Compiling;
use super::device::Gpu;
use super::kernel::{Kernel, OPAQUE_ONE_BINDING, UNIFORM_BYTES};
use super::watchdog::{MOST_DISPATCHES, Watchdog};
use crate::engine::EngineError;

/// The host runs this far ahead of the device at most, since recorded commands take memory.
const SUBMISSIONS_IN_FLIGHT: usize = 32;

/// A kernel with its buffers, for the stream that bound them.
#[derive(Clone)]
pub struct Binding {
    kernel: Kernel,
    group: wgpu::BindGroup,
}

/// Values on their way to the host.
pub struct Readback<T> {
    staging: Buffer,
    bytes: u64,
    mapped: Signal<Result<(), wgpu::BufferAsyncError>>,
    values: PhantomData<T>,
}

/// What a callback sends once a submission is done.
struct Signal<T> {
    from: Receiver<T>,
    /// The stream's count of dispatches, up to that submission.
    dispatches: u64,
}

#[derive(Default)]
struct Counters {
    dispatches: u64,
    submissions: u64,
    waits: u64,
    /// The times that the host let the device run dry: it waited, with no later dispatch queued.
    stalls: u64,
    bytes_read_back: u64,
}

pub struct Stream {
    gpu: Arc<Gpu>,
    /// A slot for each dispatch of a submission.
    uniforms: Buffer,
    /// The dispatches not yet submitted, with their workgroup counts, and their uniforms.
    recorded: Vec<(Binding, u32)>,
    recorded_uniforms: Vec<u8>,
    in_flight: VecDeque<Signal<()>>,
    spare_staging: Vec<Buffer>,
    counters: Counters,
    /// The count of dispatches at the last stall.
    stalled_at: u64,
    watchdog: Watchdog,
}

impl Stream {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self, EngineError> {
        let bytes = (MOST_DISPATCHES * UNIFORM_BYTES) as u64;
        Ok(Self {
            gpu: Arc::clone(gpu),
            uniforms: allocate(gpu, bytes, BufferUsages::UNIFORM)?,
            recorded: Vec::new(),
            recorded_uniforms: Vec::new(),
            in_flight: VecDeque::new(),
            spare_staging: Vec::new(),
            counters: Counters::default(),
            stalled_at: 0,
            watchdog: Watchdog::new(gpu.is_software()),
        })
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// A storage buffer of `len` zeros.
    pub fn zeros<T: Pod>(&self, len: usize) -> Result<Buffer, EngineError> {
        // WebGPU cannot bind an empty buffer.
        let bytes = len.max(1) * size_of::<T>();
        if bytes > self.gpu.binding_limit {
            let (needed, limit) = (bytes.div_ceil(1 << 20), self.gpu.binding_limit >> 20);
            return Err(EngineError::Unsupported(format!(
                "the scene needs a GPU buffer of {needed} MiB, and the limit is {limit} MiB"
            )));
        }
        allocate(&self.gpu, bytes as u64, BufferUsages::STORAGE | BufferUsages::COPY_SRC)
    }

    /// A storage buffer with these values.
    pub fn upload<T: Pod>(&self, values: &[T]) -> Result<Buffer, EngineError> {
        let buffer = self.zeros::<T>(values.len())?;
        self.fill(&buffer, values)?;
        Ok(buffer)
    }

    /// Sets the start of a buffer that no recorded dispatch uses.
    pub fn fill<T: Pod>(&self, buffer: &Buffer, values: &[T]) -> Result<(), EngineError> {
        self.gpu.guarded(|| self.gpu.queue.write_buffer(buffer, 0, bytemuck::cast_slice(values)))
    }

    /// Replaces the start of a buffer. Dispatches recorded before this see the old values.
    pub fn write<T: Pod>(&mut self, buffer: &Buffer, values: &[T]) -> Result<(), EngineError> {
        self.flush()?;
        self.fill(buffer, values)
    }

    /// Copies a whole buffer to the start of another, after what is recorded.
    pub fn copy(&mut self, from: &Buffer, to: &Buffer) -> Result<(), EngineError> {
        self.submit(|encoder| encoder.copy_buffer_to_buffer(from, 0, to, 0, from.size()))
    }

    /// Gives a kernel its storage buffers, in the order of their bindings.
    pub fn bind(&self, kernel: &Kernel, buffers: &[&Buffer]) -> Result<Binding, EngineError> {
        let size = wgpu::BufferSize::new(UNIFORM_BYTES as u64);
        let slot = wgpu::BufferBinding { buffer: &self.uniforms, offset: 0, size };
        let uniforms = [
            (0, wgpu::BindingResource::Buffer(slot)),
            (OPAQUE_ONE_BINDING, self.gpu.opaque_one.as_entire_binding()),
        ];
        let entries: Vec<_> = (uniforms.into_iter())
            .chain((1..).zip(buffers.iter().map(|buffer| buffer.as_entire_binding())))
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let wanted =
            wgpu::BindGroupDescriptor { label: None, layout: &kernel.layout, entries: &entries };
        let group = self.gpu.guarded(|| self.gpu.device.create_bind_group(&wanted))?;
        Ok(Binding { kernel: kernel.clone(), group })
    }

    /// Records a dispatch along x. It sees all that earlier ones wrote.
    pub fn dispatch<U: Pod>(
        &mut self,
        binding: &Binding,
        uniform: &U,
        workgroups: usize,
    ) -> Result<(), EngineError> {
        const { assert!(size_of::<U>() <= UNIFORM_BYTES) };
        self.recorded.push((binding.clone(), workgroups as u32));
        self.recorded_uniforms.extend_from_slice(bytemuck::bytes_of(uniform));
        self.recorded_uniforms.resize(self.recorded.len() * UNIFORM_BYTES, 0);
        self.counters.dispatches += 1;
        if self.recorded.len() >= self.watchdog.dispatches() { self.flush() } else { Ok(()) }
    }

    /// Submits what is recorded, then a copy of these elements. It does not wait, and later
    /// dispatches may overwrite the buffer.
    pub fn read<T: Pod>(
        &mut self,
        buffer: &Buffer,
        elements: Range<usize>,
    ) -> Result<Readback<T>, EngineError> {
        let [offset, bytes] = [elements.start, elements.len()].map(|n| (n * size_of::<T>()) as u64);
        let staging = self.staging(bytes)?;
        self.submit(|encoder| encoder.copy_buffer_to_buffer(buffer, offset, &staging, 0, bytes))?;
        let (sender, from) = mpsc::channel();
        self.gpu.guarded(|| {
            // Nobody listens if the simulation was dropped meanwhile.
            staging.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        })?;
        self.counters.bytes_read_back += bytes;
        let mapped = Signal { from, dispatches: self.counters.dispatches };
        Ok(Readback { staging, bytes, mapped, values: PhantomData })
    }

    /// Blocks until the values have come. The device goes on with what was submitted after them.
    pub fn wait<T: Pod>(&mut self, readback: Readback<T>) -> Result<Vec<T>, EngineError> {
        let Readback { staging, bytes, mapped, .. } = readback;
        let unreadable = || EngineError::Failed("the GPU's results could not be read back".into());
        if !matches!(self.receive(&mapped)?, Some(Ok(()))) {
            // A lost device refuses the mapping first, and gives its reason at the next poll.
            self.gpu.poll()?;
            return Err(unreadable());
        }
        let view = staging.get_mapped_range(..).map_err(|_| unreadable())?;
        let mut values = vec![T::zeroed(); bytes as usize / size_of::<T>()];
        bytemuck::cast_slice_mut(&mut values).copy_from_slice(&view[..bytes as usize]);
        drop(view);
        self.gpu.guarded(|| staging.unmap())?;
        self.spare_staging.push(staging);
        Ok(values)
    }

    /// For `Simulation::counters`.
    pub fn counters(&self) -> BTreeMap<&'static str, u64> {
        let Counters { dispatches, submissions, waits, stalls, bytes_read_back } = self.counters;
        BTreeMap::from([
            ("dispatches", dispatches),
            ("submissions", submissions),
            ("waits", waits),
            ("stalls", stalls),
            ("bytes_read_back", bytes_read_back),
        ])
    }

    /// The smallest spare buffer that holds this much, or a new one in place of a smaller.
    fn staging(&mut self, bytes: u64) -> Result<Buffer, EngineError> {
        self.spare_staging.sort_by_key(Buffer::size);
        if let Some(at) = self.spare_staging.iter().position(|spare| spare.size() >= bytes) {
            return Ok(self.spare_staging.remove(at));
        }
        self.spare_staging.pop();
        allocate(&self.gpu, bytes.max(wgpu::MAP_ALIGNMENT), BufferUsages::MAP_READ)
    }

    fn flush(&mut self) -> Result<(), EngineError> {
        if self.recorded.is_empty() { Ok(()) } else { self.submit(|_| ()) }
    }

    fn submit(&mut self, then: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<(), EngineError> {
        if self.in_flight.len() == SUBMISSIONS_IN_FLIGHT
            && let Some(oldest) = self.in_flight.pop_front()
            && oldest.from.try_recv().is_err()
        {
            self.receive(&oldest)?;
        }
        self.watchdog.submitted(Instant::now(), self.counters.dispatches);
        let (sender, from) = mpsc::channel();
        let is_new =
            |own: &&(Binding, u32)| !own.0.kernel.was_submitted.swap(true, Ordering::Relaxed);
        let compiling = (self.recorded.iter().filter(is_new).count() > 0).then(Compiling::begin);
        let Gpu { device, queue, .. } = &*self.gpu;
        self.gpu.guarded(|| {
            let mut encoder = device.create_command_encoder(&Default::default());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            for (slot, (binding, workgroups)) in self.recorded.drain(..).enumerate() {
                pass.set_pipeline(&binding.kernel.pipeline);
                pass.set_bind_group(0, &binding.group, &[(slot * UNIFORM_BYTES) as u32]);
                pass.dispatch_workgroups(workgroups, 1, 1);
            }
            drop(pass);
            then(&mut encoder);
            encoder.on_submitted_work_done(move || {
                drop(compiling);
                _ = sender.send(());
            });
            queue.write_buffer(&self.uniforms, 0, &self.recorded_uniforms);
            queue.submit([encoder.finish()]);
        })?;
        self.recorded_uniforms.clear();
        let dispatches = self.counters.dispatches;
        self.in_flight.push_back(Signal { from, dispatches });
        self.counters.submissions += 1;
        Ok(())
    }

    /// What a callback sends, or `None` if wgpu dropped it uncalled.
    fn receive<T>(&mut self, signal: &Signal<T>) -> Result<Option<T>, EngineError> {
        self.counters.waits += 1;
        let submitted = self.counters.dispatches - self.recorded.len() as u64;
        if signal.dispatches == submitted && self.stalled_at != submitted {
            self.counters.stalls += 1;
            self.stalled_at = submitted;
        }
        let sent = self.gpu.wait_for(|| match signal.from.try_recv() {
            Err(TryRecvError::Empty) => None,
            result => Some(result.ok()),
        })?;
        self.watchdog.finished(Instant::now(), signal.dispatches);
        Ok(sent)
    }
}

fn allocate(gpu: &Gpu, size: u64, usage: BufferUsages) -> Result<Buffer, EngineError> {
    let usage = usage | BufferUsages::COPY_DST;
    let wanted = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
    gpu.guarded(|| gpu.device.create_buffer(&wanted))
}

/// The error for a shader whose own count of finished work falls short.
pub fn cut_short() -> EngineError {
    EngineError::Failed(
        "the GPU's driver stopped a shader before it had finished, so there is no result".into(),
    )
}

#[cfg(test)]
mod tests {
    use super::super::kernel::Access;
    use super::*;

    const ADD: &str = "
        @group(0) @binding(0) var<uniform> amount: u32;
        @group(0) @binding(1) var<storage, read_write> totals: array<u32>;
        @compute @workgroup_size(WORKGROUP)
        fn add(@builtin(global_invocation_id) id: vec3u) {
            if id.x < arrayLength(&totals) { totals[id.x] += amount; }
        }";

    /// A device of the test's own, with 100 totals to add to.
    fn adder() -> Option<(Arc<Gpu>, Stream, Buffer, Binding)> {
        let gpu = Gpu::open().inspect_err(|why| crate::skip::skipped_outside_ci(why)).ok()?;
        let stream = Stream::new(&gpu).unwrap();
        let totals = stream.zeros::<u32>(100).unwrap();
        let kernel = gpu.kernel(ADD, "add", &[Access::ReadWrite]).unwrap();
        let binding = stream.bind(&kernel, &[&totals]).unwrap();
        Some((gpu, stream, totals, binding))
    }

    #[test]
    fn commands_keep_their_order_and_share_submissions() {
        let Some((_, mut stream, totals, add)) = adder() else { return };
        stream.watchdog = Watchdog::new(true);
        for amount in 1..=1000_u32 {
            stream.dispatch(&add, &amount, 2).unwrap();
        }
        let early = stream.read::<u32>(&totals, 98..100).unwrap();
        stream.write(&totals, &[7_u32]).unwrap();
        stream.dispatch(&add, &1_u32, 2).unwrap();
        let late = stream.read::<u32>(&totals, 0..2).unwrap();
        assert_eq!(stream.wait(early).unwrap(), [500_500; 2]);
        assert_eq!(stream.wait(late).unwrap(), [8, 500_501]);
        let counts = [
            ("bytes_read_back", 16),
            ("dispatches", 1001),
            ("submissions", 5),
            ("waits", 2),
            ("stalls", 1),
        ];
        assert_eq!(stream.counters(), counts.into());
    }

    #[test]
    fn a_lost_device_is_an_error_that_says_so_and_the_next_batch_gets_a_new_one() {
        let Some((gpu, mut stream, totals, add)) = adder() else { return };
        gpu.device.destroy();
        let result = (stream.dispatch(&add, &1_u32, 2))
            .and_then(|()| stream.read::<u32>(&totals, 0..1))
            .and_then(|readback| stream.wait(readback));
        assert!(
            matches!(&result, Err(EngineError::Failed(why)) if why.contains("was lost")),
            "{result:?}"
        );
        assert!(Stream::new(&gpu).is_err());
        let reopened = Gpu::kept_in(&mut Some(Ok(gpu))).unwrap();
        assert!(Stream::new(&reopened).is_ok());
    }

    #[test]
    fn a_refused_command_fails_alone() {
        let Some((gpu, mut stream, totals, _)) = adder() else { return };
        assert!(matches!(stream.read::<u32>(&totals, 0..101), Err(EngineError::Failed(_))));
        assert!(matches!(stream.zeros::<u32>(gpu.binding_limit), Err(EngineError::Unsupported(_))));
        let broken = gpu.kernel("fn add() { misspelt(); }", "add", &[]).err();
        assert!(broken.is_some_and(|why| why.to_string().contains("misspelt")));
        let readback = stream.read::<u32>(&totals, 0..1).unwrap();
        assert_eq!(stream.wait(readback).unwrap(), [0]);
    }
}
