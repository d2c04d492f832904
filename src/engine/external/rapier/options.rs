//! What Rapier offers. Its options are the fields of `IntegrationParameters`, with Rapier's
//! defaults, `joints` and `pack`.

use std::sync::LazyLock;

use rapier3d::dynamics::FrictionModel;
use rapier3d::prelude::*;
use serde_json::json;

use crate::engine::external::options::Values;
use crate::engine::external::reply::Hello;
use crate::scene::Value;

/// What Rapier would answer to `hello`, were it behind an adapter.
pub(super) static HELLO: LazyLock<Hello> = LazyLock::new(|| {
    // Rapier chooses its instructions when it is compiled, not when it runs.
    let code = match () {
        () if cfg!(target_feature = "avx512f") => "AVX-512",
        () if cfg!(target_feature = "avx2") => "AVX2",
        () => "baseline",
    };
    let hello = json!({
        "version": format!("Rapier {}", rapier3d::VERSION),
        "device": format!("CPU, {} lanes, {code} code", rapier3d::parry::math::SIMD_WIDTH),
        "features": [
            "plane", "sphere", "box", "capsule", "cylinder",
            "restitution", "locked_axes", "prescribed_motion", "belts", "contact_forces",
            "loads", "springs", "impulses", "teleports", "varying_gravity",
            "parts", "part_surfaces", "hull", "mesh", "inertia_tensor", "spring_points",
            "excluded_pairs", "hinge", "slide", "ball", "weld", "loops", "joint_limits",
            "joint_friction", "joint_damping", "joint_springs", "armature", "efforts",
            "joint_drives", "joint_drive_limits", "coupling", "joint_positions",
        ],
        "lacks": {
            "kinetic_friction": "Rapier has one coefficient for rest and for sliding",
            "rolling_friction": "Rapier has no rolling friction",
            "spin_friction": "Rapier has no spin friction at a single point",
            "joint_kinetic_friction": "Rapier has one joint friction for rest and for sliding",
            "joint_load_friction": "Rapier's joint friction does not depend on the load",
            "joint_friction_forces": "Rapier does not report the friction in a multibody's joint",
            "joint_forces": "Rapier does not report the force in a multibody's joint",
        },
        "options": declarations(),
    });
    serde_json::from_value(hello).expect("it follows the protocol")
});

/// Where our name differs from the field's, the field's is the alias.
fn declarations() -> serde_json::Value {
    let theirs = IntegrationParameters::default();
    json!({
        "solver_iterations": {
            "default": theirs.num_solver_iterations, "whole": true, "min": 1,
            "aliases": ["num_solver_iterations"],
            "description": "Substeps in a step.",
        },
        "pgs_iterations": {
            "default": theirs.num_internal_pgs_iterations, "whole": true, "min": 1,
            "aliases": ["num_internal_pgs_iterations"],
            "description": "Sweeps over the contacts in a substep.",
        },
        "stabilization_iterations": {
            "default": theirs.num_internal_stabilization_iterations, "whole": true, "min": 0,
            "aliases": ["num_internal_stabilization_iterations"],
            "description":
                "Further sweeps in a substep, which take back the speed of pushing bodies apart.",
        },
        "friction_model": {
            "default": "simplified", "choices": ["simplified", "coulomb"],
            "description":
                "One friction force and a twist for up to four contact points, or a force at each.",
        },
        "friction_in_bias_pass": {
            "default": theirs.friction_in_bias_pass,
            "description": "Also solves friction in the sweeps that push bodies apart.",
        },
        "contact_recycling": {
            "default": theirs.contact_recycling,
            "description": "Keeps a pair's contact points until it has moved some centimetres.",
        },
        "contact_frequency": {
            "default": theirs.contact_softness.natural_frequency, "min": 0,
            "aliases": ["contact_softness.natural_frequency"],
            "description": "The frequency of the contact spring between free bodies, Hz. \
                            A stiffer one sinks less.",
        },
        "static_contact_frequency": {
            "default": theirs.static_contact_softness.natural_frequency, "min": 0,
            "aliases": ["static_contact_softness.natural_frequency"],
            "description": "The frequency of the contact spring against a fixed body, Hz.",
        },
        "contact_damping_ratio": {
            "default": theirs.contact_softness.damping_ratio, "min": 0,
            "aliases": ["contact_softness.damping_ratio"],
            "description": "The damping ratio of the contact spring between free bodies.",
        },
        "static_contact_damping_ratio": {
            "default": theirs.static_contact_softness.damping_ratio, "min": 0,
            "aliases": ["static_contact_softness.damping_ratio"],
            "description": "The damping ratio of the contact spring against a fixed body.",
        },
        "warmstart_coefficient": {
            "default": theirs.warmstart_coefficient, "min": 0, "max": 1,
            "description": "The share of the last impulses that a substep starts from.",
        },
        "warmstart_joints": {
            "default": theirs.warmstart_joints,
            "description": "Starts impulse joints from the last impulses too.",
        },
        "joints": {
            "default": "multibody", "choices": ["multibody", "impulse"],
            "description": "Of our adapter: makes the joints outside loops multibodies, which cannot \
                            come apart, or makes every joint a constraint between free bodies.",
        },
        "pack": {
            "default": 1, "whole": true, "min": 1,
            "description": "Of our adapter: how many scenes share one Rapier world, which fills \
                            its SIMD lanes.",
        },
    })
}

/// An option's value; a flag is 0 or 1.
pub(super) fn number(options: &Values, name: &str) -> f64 {
    match options.0[name] {
        Value::Number(number) => number,
        Value::Flag(flag) => flag.into(),
        Value::Word(_) => f64::NAN,
    }
}

pub(super) fn parameters(options: &Values, dt: f64) -> IntegrationParameters {
    let get = |name| number(options, name);
    let coulomb = options.0["friction_model"] == Value::Word("coulomb".into());
    let mut parameters = IntegrationParameters {
        dt: dt as f32,
        num_solver_iterations: get("solver_iterations") as usize,
        num_internal_pgs_iterations: get("pgs_iterations") as usize,
        num_internal_stabilization_iterations: get("stabilization_iterations") as usize,
        friction_model: if coulomb { FrictionModel::Coulomb } else { FrictionModel::Simplified },
        friction_in_bias_pass: get("friction_in_bias_pass") != 0.0,
        contact_recycling: get("contact_recycling") != 0.0,
        warmstart_coefficient: get("warmstart_coefficient") as f32,
        warmstart_joints: get("warmstart_joints") != 0.0,
        normalized_max_linear_velocity: f32::MAX,
        ..IntegrationParameters::default()
    };
    parameters.contact_softness.natural_frequency = get("contact_frequency") as f32;
    parameters.contact_softness.damping_ratio = get("contact_damping_ratio") as f32;
    parameters.static_contact_softness.natural_frequency = get("static_contact_frequency") as f32;
    parameters.static_contact_softness.damping_ratio = get("static_contact_damping_ratio") as f32;
    parameters
}
