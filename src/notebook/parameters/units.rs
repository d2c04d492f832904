//! The units of a run's parameters, which a study never states.

use super::Grid;
use crate::formula::Formula;
use crate::input::toml::Table;

/// The scene's keys whose numbers have one unit.
const UNITS: &[(&str, &[&str])] = &[
    ("m", &["pos", "point", "to", "length", "teleport", "box", "sphere", "capsule", "cylinder"]),
    ("m", &["rolling_friction", "spin_friction"]),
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

impl Grid {
    /// A parameter that `find` or `fit` searches has the unit in which the scene takes it, or else that of
    /// its lower bound. Any other has that of its formulas.
    pub(in crate::notebook) fn infer_units(&mut self, scene: &Table) {
        let unknown = self.searched.iter().filter(|&&slot| self.parameters[slot].unit.is_empty());
        for slot in unknown.copied().collect::<Vec<_>>() {
            let name = self.parameters[slot].name.clone();
            let texts = scene.texts(|_| true).into_iter();
            let mut units: Vec<_> = texts.flat_map(|(key, text)| uses(&name, key, text)).collect();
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
fn uses(name: &str, key: &str, text: &str) -> [&'static str; 2] {
    let Ok(formula) = Formula::parse(text) else { return [""; 2] };
    let passed = formula.unit(|own| if own == name { "?" } else { "" }) == "?";
    let of_key = UNITS.iter().find(|(_, keys)| passed && keys.contains(&key));
    [of_key.map_or("", |own| own.0), if takes_angle(&formula, name) { "rad" } else { "" }]
}
