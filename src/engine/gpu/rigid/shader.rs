//! Puts the rigid solver's shader together: the WGSL files, and all that comes from Rust.

use std::fmt::Write;
use std::sync::LazyLock;

use super::super::device::Gpu;
use super::super::kernel::Access::{self, Read, ReadWrite};
use super::super::kernel::{Kernel, WORKGROUP};
use super::layout::{self, REGIONS};
use super::mapping::Mapping;
use crate::engine::EngineError;
use crate::engine::rigid::{AXIS_ROW, BALL_ROW, Law, Model, ShapeType, Trouble, tuning};
use crate::scene::{JointKind, Scene, Surface};

/// An absent channel or body.
pub const NONE: u32 = u32::MAX;

/// The `trouble` of a world whose shader the driver stopped early; above any [`Trouble`].
pub const CUT_SHORT: u32 = 100;

/// What a world may wait for more of.
pub const CONTACT_ROOM: u32 = 1;
pub const MATRIX_ROOM: u32 = 2;

/// The storage buffers, as dispatch.wgsl declares them.
pub const BUFFERS: [Access; 7] = [Read, ReadWrite, ReadWrite, Read, Read, ReadWrite, ReadWrite];

macro_rules! numbers {
    ($($(#[$doc:meta])* $name:ident,)+) => {
        /// A dispatch's uniform.
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub struct Job {
            $($(#[$doc])* pub $name: u32,)+
            /// The first slot of each of the layout's regions.
            pub regions: [u32; REGIONS.len()],
        }

        const JOB_NUMBERS: &[&str] = &[$(stringify!($name)),+];
    };
}

numbers! {
    worlds,
    /// In a workgroup, in a kernel that has one invocation for each.
    group_worlds,
    body_count,
    collider_count,
    load_count,
    spring_count,
    event_count,
    mechanism_count,
    gravity_channel,
    channels,
    iterations,
    substeps,
    /// A [`Law`].
    law,
    records_forces,
    direct,
    has_newton,
    shares_loads,
    /// `Model::lead`, as an f32.
    lead_bits,
    /// The contacts that a world has room for, and the most that it may ask for.
    room,
    capacity,
    /// The blocks of the matrix that it has room for: none until some world needs Newton's method.
    matrix_room,
    /// The step at which the drives and the schedule begin, and the one to stop at.
    first_step,
    last_step,
    /// Samples taken before `first_step`, and the number of them in the schedule.
    first_sample,
    sample_count,
    probe_count,
    /// Numbers in a sample.
    sample_size,
    /// Loop iterations after which a world pauses until the next dispatch.
    budget,
}

macro_rules! files {
    ($($folder:literal: $($name:literal)+;)+) => {
        concat!($($(include_str!(concat!("shaders/", $folder, $name, ".wgsl")),)+)+)
    };
}

/// All that is the same in every variant.
pub const FILES: &str = files! {
    "": "step" "algebra" "body" "parameters" "forces" "detect" "integrate" "rotation" "sample"
        "audit";
    "collision/": "ahead" "broad" "cache" "clip" "collider" "distance" "extent" "manifold" "mount"
        "narrow" "path" "reach" "segment" "shelter";
    "collision/pairs/": "mod" "box_box" "box_cylinder" "capsule" "cylinder" "cylinder_cylinder"
        "plane" "solid_cylinder" "sphere";
    "constraint/": "anchor" "cone" "contact" "curvature" "feasible" "frame" "law" "prepare" "rim" "rows"
        "state" "support";
    "constraint/friction/": "anchors" "convex" "corners" "coupled" "patch" "point" "rolling";
    "joint/": "articulated" "axis" "ball" "energy" "folded" "geometry" "inertia" "phases" "prepare"
        "project" "skyline" "solve" "spatial" "state" "system";
    "solver/": "arrival" "elimination" "energy" "footing" "island" "lead" "mechanisms" "mobility"
        "position" "restitution" "roots" "sweeps" "tree" "warm_start";
    "solver/newton/": "mod" "cholesky" "corner" "exchange" "joint" "mechanism" "patch" "phases"
        "problem" "resistance";
    "workgroup/": "dispatch" "drives" "gather" "invocation" "islands" "levels";
};

/// The constants, the uniform's struct and the records' accessors.
static GENERATED: LazyLock<String> = LazyLock::new(|| {
    use ShapeType::{Box, Capsule, Cylinder, Plane, Sphere};
    let mut text = tuning::wgsl() + &layout::wgsl();
    let names = JOB_NUMBERS.iter().copied().chain(REGIONS.iter().map(|region| region.name));
    let fields: String = names.map(|name| format!("{name}: u32, ")).collect();
    _ = writeln!(text, "struct Job {{ {fields} }}\nconst EPSILON: f32 = {:e};", f32::EPSILON);
    let shapes =
        [Plane, Box, Cylinder, Capsule, Sphere].map(|own| (format!("{own:?}"), own as u32));
    let troubles =
        [Trouble::Overflow, Trouble::Diverged].map(|own| (format!("{own:?}"), own as u32));
    let others = [
        ("none", NONE),
        ("cut_short", CUT_SHORT),
        ("contact_room", CONTACT_ROOM),
        ("matrix_room", MATRIX_ROOM),
        ("max_bodies", super::MAX_BODIES as u32),
        ("axis_row", AXIS_ROW as u32),
        ("ball_row", BALL_ROW as u32),
        ("mantissa_digits", f32::MANTISSA_DIGITS),
    ]
    .map(|(name, value)| (name.into(), value));
    for (name, value) in shapes.into_iter().chain(troubles).chain(others) {
        _ = writeln!(text, "const {} = {value}u;", name.to_uppercase());
    }
    for law in Law::ALL {
        _ = writeln!(text, "const {}_LAW = {}u;", format!("{law:?}").to_uppercase(), law as u32);
    }
    for kind in [JointKind::Hinge, JointKind::Slide, JointKind::Ball, JointKind::Weld] {
        _ = writeln!(text, "const {}_JOINT = {}u;", kind.name().to_uppercase(), kind as u32);
    }
    text
});

/// One form of the shader. There are few, as a software adapter takes many seconds to compile each.
#[derive(Clone, Copy)]
pub struct Variant {
    pub mapping: Mapping,
    /// It has what plain boxes and spheres do without: capsules, cylinders, restitution, rolling and
    /// spin friction, and the pyramid.
    pub extras: bool,
    /// It has the laws that keep an impulse for each corner, of which `Job::law` picks one.
    pub point_friction: bool,
    /// It has joints. Such a form always has the extras, and one invocation for each world.
    pub joints: bool,
    /// The invocations in a workgroup, in a kernel that has one for each world.
    pub group_size: usize,
}

/// A software adapter runs every invocation of a workgroup through a whole kernel, with a world or
/// without, one register at a time. Joints take several kernels in each substep, so it adds up.
const SOFTWARE_GROUP_SIZE: usize = 8;

impl Variant {
    pub fn for_batch(model: &Model, scenes: &[Scene], mapping: Mapping, software: bool) -> Self {
        let special = |own: &Surface| {
            own.restitution > 0.0 || own.rolling_friction > 0.0 || own.spin_friction > 0.0
        };
        let joints = !model.joints.is_empty();
        let extras = joints
            || model.friction.pyramid.is_some()
            || (model.colliders.iter())
                .any(|own| matches!(own.shape, ShapeType::Capsule | ShapeType::Cylinder))
            || scenes.iter().any(|scene| {
                model.materials.iter().any(|own| special(own.surface(scene)))
                    || scene.pairs.iter().any(|pair| special(&pair.surface))
            });
        let group_size = if joints && software { SOFTWARE_GROUP_SIZE } else { WORKGROUP };
        Self { mapping, extras, point_friction: model.friction.at_points, joints, group_size }
    }

    /// The kernels of one round of dispatches, in order and without Newton's method. With joints, a
    /// round takes at most one substep. The second solve is its projection.
    pub fn round(self, gpu: &Gpu) -> Result<Vec<Kernel>, EngineError> {
        let jointed = ["main", "solve_main", "follow_main", "solve_main"];
        let entries = if self.joints { &jointed[..] } else { &["main"] };
        entries.iter().map(|entry| self.kernel(gpu, entry)).collect()
    }

    /// One of its entry points.
    pub fn kernel(self, gpu: &Gpu, entry: &'static str) -> Result<Kernel, EngineError> {
        gpu.kernel(&self.source(), entry, &BUFFERS)
    }

    pub fn source(self) -> String {
        let Self { mapping, extras, point_friction, joints, group_size } = self;
        let switches = format!(
            "const EXTRAS = {extras};\nconst POINT_FRICTION = {point_friction};\n\
             const JOINTS = {joints};\nconst GROUP_SIZE = {group_size}u;\n"
        );
        let jointed = if joints { include_str!("shaders/workgroup/jointed.wgsl") } else { "" };
        switches + &mapping.wgsl() + &GENERATED + FILES + jointed
    }
}
