//! The `cpu` and `cpu64` engines: one world to a SIMD lane, and registers across threads.

pub(crate) mod lanes;
mod particles;
mod rigid;
mod vector;

use lanes::{InstructionSet, Precision, WIDEST};

use super::rigid::in_principal_axes;
use super::{Capabilities, Engine, EngineError, EngineInfo, Plan, Simulation};
use crate::scene::{Geometry, Scene};

/// A batch holds about this many bodies: enough to spread the cost of starting it, and few enough
/// that a small sweep still uses every core.
const BATCH_BODIES: usize = 128;

/// The built-in solvers on the CPU. A world's result has the same bits on every machine.
#[derive(Clone, Copy, Debug)]
pub struct CpuEngine {
    precision: Precision,
    /// `None` in a development build that has come from a machine with wider instructions.
    instructions: Option<InstructionSet>,
}

impl CpuEngine {
    /// The engine `cpu`, in single precision.
    pub fn f32() -> Self {
        Self {
            precision: Precision::Single,
            instructions: InstructionSet::available().first().copied(),
        }
    }

    /// The engine `cpu64`: the same code in double precision.
    pub fn f64() -> Self {
        Self { precision: Precision::Double, ..Self::f32() }
    }

    /// This engine on each instruction set that the CPU and the build have, the widest first. The results are
    /// the same; `EngineInfo::device` names the set.
    pub fn on_each_instruction_set(&self) -> Vec<Self> {
        InstructionSet::available()
            .into_iter()
            .map(|set| Self { instructions: Some(set), ..*self })
            .collect()
    }

    fn instructions(&self) -> Result<InstructionSet, EngineError> {
        let why = "this build is for a processor with wider instructions. \
                   One from `cargo install` or `cargo build --release` runs on any";
        self.instructions.ok_or_else(|| EngineError::Missing(why.into()))
    }
}

/// What the rigid solver cannot do.
fn unsupported(scene: &Scene) -> Option<String> {
    let mut free = scene.bodies.iter().filter(|body| !body.fixed).flat_map(|body| &body.parts);
    if free.any(|part| matches!(part.geometry, Geometry::Mesh(_))) {
        return Some("a mesh on a body that is not fixed".into());
    }
    None
}

impl Engine for CpuEngine {
    fn name(&self) -> &str {
        match self.precision {
            Precision::Single => "cpu",
            Precision::Double => "cpu64",
        }
    }

    fn info(&self) -> Result<EngineInfo, EngineError> {
        Ok(EngineInfo::built_in(self.instructions()?.name().into()))
    }

    fn uses_settings(&self) -> bool {
        true
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { reproducible: true, threaded: true, ..Capabilities::BUILT_IN }
    }

    fn unsupported(&self, scene: &Scene, _: &Plan) -> Option<String> {
        unsupported(scene)
            .or_else(|| super::particles::unsupported(scene))
            .or_else(|| super::rigid::too_entangled(scene))
    }

    fn batch_size(&self, scene: &Scene) -> usize {
        let rigid = (BATCH_BODIES / scene.bodies.len().max(2)).max(1).next_multiple_of(WIDEST);
        rigid.min(super::particles::batch_size(scene, particles::ITEMS_PER_BATCH))
    }

    fn start(&self, scenes: &[Scene], plan: &Plan) -> Result<Box<dyn Simulation>, EngineError> {
        let (precision, instructions) = (self.precision, self.instructions()?);
        let rigid = |scenes: &[Scene], plan: &Plan| match unsupported(&scenes[0]) {
            Some(why) => Err(EngineError::Unsupported(why)),
            None => Ok(instructions.dispatch(precision, rigid::StartBatch { scenes, plan })),
        };
        let epsilon =
            if precision == Precision::Single { f32::EPSILON.into() } else { f64::EPSILON };
        super::particles::start(
            &Scene::all_with_least_masses(scenes, epsilon),
            plan,
            &|scenes, plan| in_principal_axes(scenes, plan, rigid),
            &|model, inputs| Ok(particles::start(instructions, precision, scenes, model, inputs)),
        )
    }
}
