//! How worlds are mapped to invocations.

use crate::engine::rigid::Model;

/// In a world's workgroup: the lanes that most cards run in step, and the bits of the shader's ballot.
const INVOCATIONS: usize = 32;

/// From a stack of this many free bodies on, a workgroup more than halves the loop iterations of the
/// busiest invocation. With fewer, it saves too little to pay for its barriers.
const FEWEST_BODIES: usize = 8;

/// About the workgroups that a large card holds at once, as each invocation takes all the registers
/// that it may. Beyond that, invocations with nothing to do would keep other worlds waiting.
const MOST_WORLDS: usize = 1024;

/// What each world gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mapping {
    Invocation,
    Workgroup,
}

impl Mapping {
    /// A software adapter has no idle lanes for a workgroup to fill, and pays for every invocation.
    /// Joints are the work of one.
    pub fn for_batch(model: &Model, worlds: usize, software_device: bool) -> Self {
        let pays =
            model.free_bodies() >= FEWEST_BODIES && worlds <= MOST_WORLDS && !software_device;
        if pays && model.joints.is_empty() { Self::Workgroup } else { Self::Invocation }
    }

    /// For each world.
    pub fn invocations(self) -> usize {
        match self {
            Self::Invocation => 1,
            Self::Workgroup => INVOCATIONS,
        }
    }

    /// The shader's entry point, its barrier and its reductions.
    pub fn wgsl(self) -> String {
        let functions = match self {
            Self::Invocation => include_str!("shaders/workgroup/single.wgsl"),
            Self::Workgroup => include_str!("shaders/workgroup/whole.wgsl"),
        };
        format!("const INVOCATIONS = {}u;\n{functions}", self.invocations())
    }
}
