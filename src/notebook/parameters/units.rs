//! The units of a run's parameters, which a study never states.

use std::sync::Arc;

use super::Grid;
use crate::formula::Formula;
use crate::input::toml::{Table, Value};
use crate::notebook::Signal;
use crate::notebook::template::LoadedModel;
use crate::scene::JointKind;

type Units = [(&'static str, &'static [&'static str])];

/// The scene's keys whose numbers have one unit.
const UNITS: &Units = &[
    ("m", &["pos", "point", "to", "length", "teleport", "box", "sphere", "capsule", "cylinder"]),
    ("m", &["rolling_friction", "spin_friction", "com", "hull", "size", "height"]),
    ("rad", &["rotate"]),
    ("m/s", &["velocity", "surface_velocity"]),
    ("rad/s", &["spin"]),
    ("m/s^2", &["gravity"]),
    ("s", &["time", "period"]),
    ("kg", &["mass"]),
    ("kg/m^3", &["density"]),
    ("N", &["force"]),
    ("N*m", &["torque"]),
    ("N*s", &["impulse"]),
    ("N/m", &["stiffness"]),
];

/// The same for a joint that turns, and for a slide.
const JOINT_UNITS: [&Units; 2] = [
    &[
        ("m", &["point", "load_friction"]),
        ("rad", &["limits", "rest", "position"]),
        ("rad/s", &["velocity"]),
        ("N*m", &["friction", "kinetic_friction", "effort", "limit"]),
        ("N*m/rad", &["stiffness"]),
        ("N*m*s/rad", &["damping"]),
        ("kg*m^2", &["armature"]),
        ("s", &["period"]),
    ],
    &[
        ("m", &["point", "limits", "rest", "position"]),
        ("m/s", &["velocity"]),
        ("N", &["friction", "kinetic_friction", "effort", "limit"]),
        ("N/m", &["stiffness"]),
        ("N*s/m", &["damping"]),
        ("kg", &["armature"]),
        ("s", &["period"]),
    ],
];

/// A scene's joints: the name and the table of each, and whether it is a slide.
fn joints(scene: &Table) -> impl Iterator<Item = (&str, &Table, bool)> {
    let all = scene.get("joint").and_then(|item| item.table().ok());
    all.into_iter().flat_map(|all| &all.entries).filter_map(|(name, item)| {
        let kind = &item.table().ok()?.get("kind")?.value;
        Some((
            &*name.text,
            item.table().ok()?,
            matches!(kind, Value::Text(kind) if kind == "slide"),
        ))
    })
}

impl Grid {
    /// The unit of a name that has the form of a signal.
    pub fn unit_of_signal(&self, name: &str) -> Option<&'static str> {
        let Signal { owner, field, .. } = Signal::parse(name)?.of_model();
        // A copy's name is its table's, and a number.
        let stem = owner.trim_end_matches(|c: char| c.is_ascii_digit()).len();
        let is_slide = (stem..=owner.len()).rev().find_map(|end| self.slides.get(&owner[..end]));
        // A column of data may be called `q` or `rate` too.
        let is_known = is_slide.is_some() || !field.is_of_joint() || field.is_of_spring();
        is_known.then(|| field.unit(is_slide == Some(&true)))
    }

    /// A parameter that `find` or `fit` searches has the unit in which the scene takes it, or else that of
    /// its lower bound. Any other has that of its formulas.
    pub(in crate::notebook) fn infer_units(&mut self, scene: &Table, models: &[Arc<LoadedModel>]) {
        self.slides = joints(scene).map(|(name, _, is_slide)| (name.into(), is_slide)).collect();
        let names = scene
            .get("model")
            .and_then(|item| item.table().ok())
            .into_iter()
            .flat_map(|all| &all.entries);
        for ((name, _), model) in names.zip(models) {
            let all = model.robot.joints.iter();
            self.slides.extend(
                all.map(|own| {
                    (format!("{}.{}", name.text, own.label), own.kind == JointKind::Slide)
                }),
            );
        }
        let unknown = self.searched.iter().filter(|&&slot| self.parameters[slot].unit.is_empty());
        for slot in unknown.copied().collect::<Vec<_>>() {
            let name = self.parameters[slot].name.clone();
            let mut others = scene.clone();
            others.entries.retain(|(key, _)| key.text != "joint");
            let tables =
                joints(scene).map(|(_, own, is_slide)| (own, JOINT_UNITS[usize::from(is_slide)]));
            let mut units = Vec::new();
            for (table, known) in tables.chain([(&others, UNITS)]) {
                let texts = table.texts(|_| true).into_iter();
                units.extend(texts.flat_map(|(key, text)| uses(&name, (key, known), text)));
            }
            let is_angle = self.formulas().any(|formula| takes_angle(formula, &name));
            units.extend(is_angle.then_some("rad"));
            self.parameters[slot].unit = agreed(units);
        }
        for _ in 0..LONGEST_CHAIN {
            let inferred = |slot: usize| {
                let formulas = self.in_force(slot).flat_map(|rule| rule.declaration.formulas());
                let of_name = |name: &str| self.parameter(name).map_or("", |own| own.unit);
                (slot, agreed(formulas.map(|formula| formula.unit(of_name)).collect()))
            };
            let unknown =
                (0..self.parameters.len()).filter(|&s| self.parameters[s].unit.is_empty());
            let found: Vec<_> = unknown.map(inferred).filter(|own| !own.1.is_empty()).collect();
            if found.is_empty() {
                break;
            }
            found.into_iter().for_each(|(slot, unit)| self.parameters[slot].unit = unit);
        }
    }
}

/// A unit is passed on through at most this many parameters.
const LONGEST_CHAIN: usize = 16;

/// The one unit among these, if there is just one.
fn agreed(mut units: Vec<&'static str>) -> &'static str {
    units.retain(|unit| !unit.is_empty());
    units.dedup();
    if let [unit] = units[..] { unit } else { "" }
}

fn takes_angle(formula: &Formula, name: &str) -> bool {
    formula.lone_angles().any(|at| formula.text()[at] == *name)
}

/// The units that a key's formula implies for a parameter: the key's, if the parameter stands as it
/// is or as a term of a sum, and radians if it is an angle. Each is empty otherwise.
fn uses(name: &str, (key, known): (&str, &Units), text: &str) -> [&'static str; 2] {
    let Ok(formula) = Formula::parse(text) else { return [""; 2] };
    let passed = formula.unit(|own| if own == name { "?" } else { "" }) == "?";
    let of_key = known.iter().find(|(_, keys)| passed && keys.contains(&key));
    [of_key.map_or("", |own| own.0), if takes_angle(&formula, name) { "rad" } else { "" }]
}
