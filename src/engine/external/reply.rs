//! What an adapter answers, and the checks that stand between its answers and our results.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::feature::Feature;
use super::options::{Declared, Values};
use super::world::{Motion, World};
use crate::engine::{EngineInfo, WorldStatus};
use crate::scene::{Joint, Vec3, math};

/// Engines in single precision round what they are given by a few parts in ten million.
const READ_BACK_TOLERANCE: f64 = 1e-5;
pub(super) const MISTRANSLATED: &str = "the scene was mistranslated: ";
/// The most characters of an adapter's output that a message quotes.
const QUOTED: usize = 200;

/// What every version of the protocol answers to `hello`.
#[derive(Deserialize)]
pub(super) struct Greeting {
    pub protocol: u32,
    pub missing: Option<String>,
}

/// The rest of the answer to `hello`.
#[derive(Clone, Debug, Deserialize)]
pub(super) struct Hello {
    pub version: String,
    #[serde(default)]
    pub device: String,
    pub features: Vec<Feature>,
    /// Why a feature is not among those: whether the engine lacks it, or only the adapter.
    #[serde(default)]
    pub lacks: BTreeMap<Feature, String>,
    #[serde(default)]
    pub options: Declared,
    pub batch: Option<usize>,
    pub max_worlds: Option<usize>,
    #[serde(default)]
    pub cache: bool,
    /// It computes in double precision.
    #[serde(default)]
    pub double: bool,
}

impl Hello {
    pub fn info(&self, options: &Values) -> EngineInfo {
        let (version, device) = (self.version.clone(), quote(self.device.as_bytes()));
        EngineInfo { version, device, software_device: false, settings: options.0.clone() }
    }
}

/// The answer to `start` and to `advance`.
#[derive(Deserialize)]
pub(super) struct Worlds {
    pub worlds: Vec<WorldReply>,
}

#[derive(Default, Deserialize)]
pub(super) struct WorldReply {
    pub unsupported: Option<String>,
    pub failed: Option<String>,
    pub bodies: Option<Vec<Option<MassProperties>>>,
    pub friction: Option<Vec<Option<f64>>>,
    pub joints: Option<Vec<JointProperties>>,
    /// `None` stands for a number that is not finite.
    pub samples: Option<Vec<Vec<Option<f64>>>>,
}

#[derive(Deserialize)]
pub(super) struct MassProperties {
    pub mass: Option<f64>,
    pub inertia: [Option<f64>; 3],
    #[serde(default)]
    pub products: [Option<f64>; 3],
    /// Of its centre of mass at the start, if it is a body of a file.
    pub position: Option<Vec3>,
}

/// What the engine holds of a joint. It lacks what the engine cannot be asked for.
#[derive(Default, Deserialize)]
pub(super) struct JointProperties {
    pub limits: Option<[f64; 2]>,
    pub friction: Option<f64>,
    pub damping: Option<f64>,
    pub stiffness: Option<f64>,
    pub armature: Option<f64>,
}

impl JointProperties {
    fn proves(&self, joint: &Joint) -> Result<(), String> {
        let limit = |side: usize| (self.limits.map(|own| own[side]), joint.limits.map(|l| l[side]));
        let pairs = [
            ("lower limit", limit(0)),
            ("upper limit", limit(1)),
            ("friction", (self.friction, Some(joint.friction))),
            ("damping", (self.damping, Some(joint.damping))),
            ("stiffness", (self.stiffness, Some(joint.stiffness))),
            ("armature", (self.armature, Some(joint.armature))),
        ];
        for (what, (held, sent)) in pairs {
            // A ball has only an upper limit.
            let applies = joint.kind.has_axis() || what != "lower limit";
            if let Some(sent) = sent.filter(|_| held.is_some() && applies) {
                agree(held, sent, sent, || format!("the {what} of the joint `{}`", joint.name))?;
            }
        }
        Ok(())
    }
}

/// The answer to `model`; empty if the adapter has none.
#[derive(Deserialize)]
pub(super) struct Model {
    pub extension: Option<String>,
    pub text: Option<String>,
}

/// Reads one line. The error completes "the adapter …".
pub(super) fn parse<T: DeserializeOwned>(line: &[u8]) -> Result<T, String> {
    #[derive(Deserialize)]
    struct Refusal {
        error: String,
    }
    let parsed = serde_json::from_slice(line).or_else(|_| serde_json::from_slice(&finite(line)));
    parsed.map_err(|error| match serde_json::from_slice::<Refusal>(line) {
        Ok(refusal) => format!("gave up: {}", quote(refusal.error.as_bytes())),
        Err(_) if error.is_data() => {
            // The parser's message repeats the adapter's own words.
            let why = error.to_string().replace(char::is_control, " ");
            format!("answered wrongly ({why}): {}", quote(line))
        }
        Err(_) => format!("printed something that is not a JSON object: {}", quote(line)),
    })
}

/// Writes `null` for what Python, C and Rust print for numbers that JSON lacks.
fn finite(line: &[u8]) -> Vec<u8> {
    const WORDS: [&[u8]; 6] = [b"-infinity", b"infinity", b"-inf", b"inf", b"-nan", b"nan"];
    let (mut mended, mut rest) = (Vec::with_capacity(line.len()), line);
    let (mut in_text, mut escaped) = (false, false);
    while let [byte, tail @ ..] = rest {
        let starts = |word: &&&[u8]| {
            !in_text && rest.get(..word.len()).is_some_and(|head| head.eq_ignore_ascii_case(word))
        };
        if let Some(word) = WORDS.iter().find(starts) {
            mended.extend(b"null");
            rest = &rest[word.len()..];
            continue;
        }
        in_text ^= *byte == b'"' && !escaped;
        escaped = *byte == b'\\' && !escaped;
        mended.push(*byte);
        rest = tail;
    }
    mended
}

/// The start of an adapter's output, fit for one line of a terminal or a table.
pub(super) fn quote(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(4 * QUOTED + 4)]);
    let mut characters = text.trim().chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = characters.by_ref().take(QUOTED).collect();
    if characters.next().is_some() { start + "…" } else { start }
}

impl WorldReply {
    /// The trouble that the adapter itself reports.
    pub fn trouble(&self) -> Option<WorldStatus> {
        let failed = self.failed.as_ref().map(|why| WorldStatus::Failed(quote(why.as_bytes())));
        let unsupported = self.unsupported.as_ref().map(|why| quote(why.as_bytes()));
        failed.or(unsupported.map(WorldStatus::Unsupported))
    }

    /// Whether the engine holds the masses, moments, friction and joints that it was sent.
    pub fn proves(&self, world: &World) -> Result<(), String> {
        let complete = |key: &str, found: Option<usize>, wanted: usize| {
            let message = || format!("the answer to `start` needs `{key}`, a list of {wanted}");
            (found == Some(wanted)).then_some(()).ok_or_else(message)
        };
        complete("bodies", self.bodies.as_ref().map(Vec::len), world.bodies.len())?;
        complete("friction", self.friction.as_ref().map(Vec::len), world.surfaces.len())?;
        let bodies = world.bodies.iter().zip(self.bodies.iter().flatten());
        for (body, held) in bodies.filter(|(body, _)| body.motion == Motion::Free) {
            let name = &body.name;
            if held.is_none() && body.mass == 0.0 {
                continue;
            }
            let held = held.as_ref().ok_or_else(|| format!("`{name}` is not read back"))?;
            agree(held.mass, body.mass, body.mass, || format!("the mass of `{name}`"))?;
            for (axis, held) in held.position.into_iter().flatten().enumerate() {
                let size = math::length(body.position) + body.shape.bounding_radius();
                agree(Some(held), body.position[axis], size, || {
                    format!("the {} of `{name}`", ["x", "y", "z"][axis])
                })?;
            }
            // Turning a tensor spreads the rounding of its largest moment over all entries.
            let is_turned = body.tensor.is_some() || held.position.is_some();
            let spread = body.inertia.into_iter().filter(|_| is_turned).fold(0.0, f64::max);
            for (axis, letter) in ["x", "y", "z"].into_iter().enumerate() {
                let (sent, what) =
                    (body.inertia[axis], || format!("the inertia of `{name}` about {letter}"));
                agree(held.inertia[axis], sent, sent.max(spread), what)?;
            }
            for (entry, sent) in body.tensor.iter().flat_map(|own| own.products).enumerate() {
                let what = || format!("the inertia {} of `{name}`", ["xy", "xz", "yz"][entry]);
                agree(held.products[entry], sent, spread, what)?;
            }
        }
        for (contact, &held) in world.surfaces.iter().zip(self.friction.iter().flatten()) {
            let [a, b] = contact.example.map(|(body, _)| &world.bodies[body].name);
            let what = || format!("the friction between `{a}` and `{b}`");
            agree(held, contact.surface.friction, contact.surface.friction, what)?;
        }
        if !world.joints.is_empty() {
            complete("joints", self.joints.as_ref().map(Vec::len), world.joints.len())?;
        }
        let mut joints = self.joints.iter().flatten().zip(&world.joints);
        joints.try_for_each(|(held, joint)| held.proves(joint))
    }
}

fn agree(
    held: Option<f64>,
    sent: f64,
    scale: f64,
    what: impl FnOnce() -> String,
) -> Result<(), String> {
    let held = held.unwrap_or(f64::NAN);
    if (held - sent).abs() <= READ_BACK_TOLERANCE * scale.abs() {
        return Ok(());
    }
    Err(format!("{MISTRANSLATED}{} is {held} in the engine, not {sent}", what()))
}
