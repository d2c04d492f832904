//! A compiled shader function, and the layout of its bindings.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::compiling::Compiling;
use super::device::Gpu;
use crate::engine::EngineError;

/// Invocations in a workgroup; shaders know it by the same name.
pub const WORKGROUP: usize = 64;

/// The most bytes in a dispatch's own uniform, which is also WebGPU's alignment for one.
pub(super) const UNIFORM_BYTES: usize = 256;

/// Where prelude.wgsl finds its 1.0.
pub(super) const OPAQUE_ONE_BINDING: u32 = 15;

/// How a shader declares a storage buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    ReadWrite,
}

/// In group 0, binding 0 is the dispatch's uniform, and the storage buffers follow from 1.
#[derive(Clone)]
pub struct Kernel {
    pub(super) pipeline: wgpu::ComputePipeline,
    pub(super) layout: wgpu::BindGroupLayout,
    /// Some drivers compile a kernel only at its first dispatch.
    pub(super) was_submitted: Arc<AtomicBool>,
}

impl Kernel {
    pub(super) fn compile(
        gpu: &Gpu,
        source: &str,
        entry: &str,
        buffers: &[Access],
    ) -> Result<Self, EngineError> {
        let _compiling = Compiling::begin();
        let module = parse(gpu, with_prelude(source))?;
        gpu.guarded(|| {
            let layout = gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: Some(entry),
                entries: &layout_entries(buffers),
            });
            let layouts = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&layout)],
                ..Default::default()
            });
            let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: Some(&layouts),
                module: &module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                cache: None,
            });
            Self { pipeline, layout, was_submitted: Arc::default() }
        })
    }
}

/// A shader as the compiler gets it.
pub(super) fn with_prelude(source: &str) -> String {
    format!(
        "{source}\nconst WORKGROUP = {WORKGROUP}u;\n\
         const OPAQUE_ONE_BINDING = {OPAQUE_ONE_BINDING}u;\n{}",
        include_str!("prelude.wgsl")
    )
}

fn parse(gpu: &Gpu, source: String) -> Result<wgpu::ShaderModule, EngineError> {
    // The error that wgpu raises has no detail; the module itself keeps the compiler's messages.
    let mut messages = String::new();
    let module = gpu.guarded(|| {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let wanted = wgpu::ShaderModuleDescriptor { label: None, source };
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..Default::default() };
        // SAFETY: every loop must end. The shaders are our own, with no text of a user's in them, and
        // each loop runs over a count, spends the dispatch's budget, or takes a point off a bearing.
        let module = unsafe { gpu.device.create_shader_module_trusted(wanted, checks) };
        let info = pollster::block_on(module.get_compilation_info());
        messages.extend(info.messages.into_iter().map(|message| message.message));
        module
    });
    module.map_err(|error| EngineError::Failed(format!("{error}{messages}")))
}

fn layout_entries(buffers: &[Access]) -> Vec<wgpu::BindGroupLayoutEntry> {
    use wgpu::BufferBindingType::{Storage, Uniform};
    let entry = |binding, ty| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty,
            has_dynamic_offset: binding == 0,
            min_binding_size: None,
        },
        count: None,
    };
    let storage = (1..)
        .zip(buffers)
        .map(|(binding, &access)| entry(binding, Storage { read_only: access == Access::Read }));
    [entry(0, Uniform), entry(OPAQUE_ONE_BINDING, Uniform)].into_iter().chain(storage).collect()
}
