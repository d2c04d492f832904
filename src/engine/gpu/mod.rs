//! The `gpu` engine: the solvers as WGSL compute shaders, through wgpu.

mod adapter;
mod compiling;
mod device;
mod kernel;
mod particles;
mod rigid;
mod stream;
mod sums;
#[cfg(test)]
mod tests;
mod watchdog;

use device::Gpu;
#[cfg(test)]
pub(super) use rigid::harness;

use super::rigid::in_principal_axes;
use super::{Capabilities, Engine, EngineError, EngineInfo, Plan, Probe, Simulation};
use crate::scene::Scene;

/// The built-in solvers in f32 on a graphics adapter, which is opened on first use.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct GpuEngine;

impl GpuEngine {
    /// The engine `gpu`.
    pub fn new() -> Self {
        Self
    }

    /// While it waits for a shader to compile, a number that changes with each new one.
    pub(crate) fn compiling() -> Option<usize> {
        compiling::Compiling::latest()
    }

    /// A line on each graphics adapter of this machine, and whether it is the one that `gpu` takes.
    pub(crate) fn adapters() -> Vec<(String, bool)> {
        let all: Vec<_> = adapter::all().iter().map(wgpu::Adapter::get_info).collect();
        let chosen = adapter::Request::from_env().choose(&all).ok();
        let line = |(index, own)| (adapter::describe(own), chosen == Some(index));
        all.iter().enumerate().map(line).collect()
    }
}

impl Engine for GpuEngine {
    fn name(&self) -> &str {
        "gpu"
    }

    fn info(&self) -> Result<EngineInfo, EngineError> {
        Ok(Gpu::shared()?.info())
    }

    fn uses_settings(&self) -> bool {
        true
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { graphics_adapter: true, ..Capabilities::BUILT_IN }
    }

    fn unsupported(&self, scene: &Scene, plan: &Plan) -> Option<String> {
        let is_gauged = plan.probes.iter().any(|probe| matches!(probe, Probe::Contact { .. }));
        let gauge =
            is_gauged.then(|| "the signals of a `[contact]`, which `cpu` and `cpu64` have".into());
        gauge.or_else(|| rigid::unsupported(scene)).or_else(|| super::particles::unsupported(scene))
    }

    fn batch_size(&self, scene: &Scene) -> usize {
        rigid::batch_size(scene)
            .min(super::particles::batch_size(scene, particles::ITEMS_PER_BATCH))
    }

    fn start(&self, scenes: &[Scene], plan: &Plan) -> Result<Box<dyn Simulation>, EngineError> {
        let rigid = |scenes: &[Scene], plan: &Plan| in_principal_axes(scenes, plan, rigid::start);
        let scenes = &Scene::all_with_least_masses(scenes, f32::EPSILON.into());
        super::particles::start(scenes, plan, &rigid, &|model, inputs| {
            particles::start(scenes, model, inputs)
        })
    }
}
