//! The one graphics device of the process, and the kernels compiled for it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use wgpu::util::DeviceExt;

use super::adapter::{self, HOW_TO_GET_ONE, Request};
use super::kernel::{Access, Kernel};
use crate::engine::{EngineError, EngineInfo};

/// How long one poll blocks before its caller looks again whether its own work is done.
const POLL_SLICE: Duration = Duration::from_millis(1);

pub struct Gpu {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    /// A 1.0 that the shader compiler cannot see; prelude.wgsl says why.
    pub(super) opaque_one: wgpu::Buffer,
    /// The most bytes in one storage buffer.
    pub(super) binding_limit: usize,
    adapter: wgpu::AdapterInfo,
    /// Why the device can no longer be trusted.
    fault: Arc<OnceLock<String>>,
    kernels: Mutex<HashMap<(String, &'static str), Arc<Compiled>>>,
}

type Compiled = OnceLock<Result<Kernel, EngineError>>;

impl Gpu {
    /// The process's device, opened and tested on first use, and again after it was lost.
    pub fn shared() -> Result<Arc<Self>, EngineError> {
        static SHARED: Mutex<Option<Result<Arc<Gpu>, EngineError>>> = Mutex::new(None);
        Self::kept_in(&mut SHARED.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(super) fn kept_in(
        kept: &mut Option<Result<Arc<Self>, EngineError>>,
    ) -> Result<Arc<Self>, EngineError> {
        kept.take_if(|kept| kept.as_ref().is_ok_and(|gpu| gpu.healthy().is_err()));
        kept.get_or_insert_with(Self::open).clone()
    }

    pub(super) fn open() -> Result<Arc<Self>, EngineError> {
        let adapters = adapter::all();
        let infos: Vec<_> = adapters.iter().map(wgpu::Adapter::get_info).collect();
        let adapter = &adapters[Request::from_env().choose(&infos)?];
        let (info, most) = (adapter.get_info(), adapter.limits());
        let binding_limit = most.max_storage_buffer_binding_size.min(most.max_buffer_size);
        // Shaders count a buffer's numbers in u32.
        let binding_limit = binding_limit.min(u32::MAX.into()) as usize;
        let wanted = wgpu::DeviceDescriptor {
            required_limits: wgpu::Limits {
                max_storage_buffer_binding_size: most.max_storage_buffer_binding_size,
                max_buffer_size: most.max_buffer_size,
                ..Default::default()
            },
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted)).map_err(|e| {
            EngineError::Missing(format!("cannot use {} ({e}): {HOW_TO_GET_ONE}", info.name))
        })?;

        // Without these handlers wgpu panics on an error, and says nothing of a lost device.
        let fault = Arc::new(OnceLock::new());
        let (on_loss, on_error) = (Arc::clone(&fault), Arc::clone(&fault));
        device.set_device_lost_callback(move |reason, message| {
            on_loss.get_or_init(|| lost(format!("{reason:?} {message}").trim()));
        });
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| describe(&error));
        }));

        let opaque_one = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::bytes_of(&[1.0_f32; 4]),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let kernels = Mutex::default();
        let gpu = Arc::new(Self {
            device,
            queue,
            opaque_one,
            binding_limit,
            adapter: info,
            fault,
            kernels,
        });
        super::sums::test_adapter(&gpu)?;
        Ok(gpu)
    }

    pub fn info(&self) -> EngineInfo {
        let wgpu::AdapterInfo { name, driver, driver_info, backend, .. } = &self.adapter;
        EngineInfo {
            version: format!("{} on {name}, {driver} {driver_info}", env!("CARGO_PKG_VERSION")),
            software_device: self.is_software(),
            ..EngineInfo::built_in(format!("{name}, {backend}"))
        }
    }

    pub fn is_software(&self) -> bool {
        self.adapter.device_type == wgpu::DeviceType::Cpu
    }

    /// The function `entry` of a shader, compiled once for the device. Several compile at a time.
    pub fn kernel(
        &self,
        source: &str,
        entry: &'static str,
        buffers: &[Access],
    ) -> Result<Kernel, EngineError> {
        let mut kernels = self.kernels.lock().unwrap_or_else(PoisonError::into_inner);
        let compiled = Arc::clone(kernels.entry((source.to_owned(), entry)).or_default());
        drop(kernels);
        compiled.get_or_init(|| Kernel::compile(self, source, entry, buffers)).clone()
    }

    /// Makes wgpu calls, and returns the first error that they raise.
    pub(super) fn guarded<T>(&self, calls: impl FnOnce() -> T) -> Result<T, EngineError> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        self.healthy()?;
        let scopes = [Validation, Internal, OutOfMemory].map(|f| self.device.push_error_scope(f));
        let result = calls();
        // Innermost first: want of memory also raises validation errors, and is their cause.
        let mut first = None;
        for scope in scopes.into_iter().rev() {
            first = first.or(pollster::block_on(scope.pop()));
        }
        self.healthy()?;
        first.map_or(Ok(result), |error| Err(EngineError::Failed(describe(&error))))
    }

    /// Blocks until `ready` gives a value, which one of wgpu's callbacks brings about.
    pub(super) fn wait_for<T>(
        &self,
        mut ready: impl FnMut() -> Option<T>,
    ) -> Result<T, EngineError> {
        loop {
            if let Some(value) = ready() {
                return Ok(value);
            }
            self.poll()?;
        }
    }

    /// Runs the callbacks that are due, the one for a lost device among them.
    pub(super) fn poll(&self) -> Result<(), EngineError> {
        let slice = wgpu::wgt::PollType::Wait { submission_index: None, timeout: Some(POLL_SLICE) };
        // `wgpu::Device::poll` panics on a lost device, where the layer below returns an error.
        match self.device.as_core().map(|core| core.poll(slice)) {
            Some(Ok(_)) => {}
            Some(Err(error)) if error.to_poll_error().is_some() => {}
            Some(Err(error)) => _ = self.fault.set(lost(&error.to_string())),
            None => _ = self.fault.set(lost("it cannot be polled")),
        }
        self.healthy()
    }

    fn healthy(&self) -> Result<(), EngineError> {
        self.fault.get().map_or(Ok(()), |why| Err(EngineError::Failed(why.clone())))
    }
}

fn lost(cause: &str) -> String {
    format!("the GPU was lost ({cause}); run again, and check its driver if this recurs")
}

fn describe(error: &wgpu::Error) -> String {
    match error {
        wgpu::Error::OutOfMemory { .. } => {
            "the GPU is out of memory; run fewer worlds at once (`-j 1`), or free some".into()
        }
        other => {
            let text = other.to_string();
            format!(
                "the GPU refused a command: {}",
                Vec::from_iter(text.split_whitespace()).join(" ")
            )
        }
    }
}
