//! Default classes, and an element's attributes as they hold under its class.

use std::collections::HashMap;

use super::schema::{ACTUATORS, OTHER_ACTUATORS};
use super::settings::Settings;
use crate::input::xml::{Attribute, Element, Node};
use crate::input::{Diagnostic, Result, limits};
use crate::scene::math::{self, IDENTITY, Quat, UNIT_AXES, Vec3};
use crate::scene::pose::Pose;

const ORIENTATIONS: &[&str] = &["quat", "axisangle", "euler", "xyaxes", "zaxis"];
pub(super) const FLAGS: &[(&str, bool)] = &[("true", true), ("false", false)];

/// By name, the elements that give each class its defaults, from the outermost in.
pub(super) struct Classes<'a>(HashMap<&'a str, Vec<&'a Element>>);

/// An element, over the elements that give its defaults.
pub(super) struct Styled<'a> {
    /// The tag that says which attributes it has.
    pub kind: &'a str,
    /// From the weakest to the element itself.
    pub layers: Vec<&'a Element>,
}

impl<'a> Classes<'a> {
    pub fn read(root: Node<'a>) -> Result<Self> {
        let (mut classes, mut main) = (HashMap::new(), Vec::new());
        for outermost in root.all("default") {
            main = with_own(&main, outermost)?;
            let mut pending = vec![(outermost, main.clone())];
            while let Some((outer, inherited)) = pending.pop() {
                for class in outer.all("default") {
                    let (name, defaults) =
                        (class.element().need("class")?, with_own(&inherited, class)?);
                    if &*name.value == "main"
                        || classes.insert(&*name.value, defaults.clone()).is_some()
                    {
                        return name
                            .span
                            .refuse("another class has this name", "rename one of them");
                    }
                    pending.push((class, defaults));
                }
            }
            classes.extend(outermost.element().text("class").map(|name| (name, main.clone())));
        }
        classes.insert("main", main);
        Ok(Self(classes))
    }

    /// `inherited` is the `childclass` in force.
    pub fn style(&self, element: Node<'a>, inherited: Option<&'a Attribute>) -> Result<Styled<'a>> {
        let element = element.element();
        let chain = match element.get("class").or(inherited) {
            None => &self.0["main"],
            Some(name) => self.0.get(&*name.value).ok_or_else(|| {
                let mut names = Vec::from_iter(self.0.keys());
                names.sort_unstable();
                name.span.unknown("class", &name.value, names)
            })?,
        };
        let is_actuator = |tag: &str| ACTUATORS.contains(&tag) || OTHER_ACTUATORS.contains(&tag);
        let kind = match &*element.tag {
            "fixed" | "spatial" => "tendon",
            "connect" | "weld" => "equality",
            "joint" if element.get("joint1").is_some() => "equality",
            "tendon" if element.get("tendon1").is_some() => "equality",
            // All actuators of a class share one default.
            tag if is_actuator(tag) => "actuator",
            tag => tag,
        };
        let applies =
            |own: &&Element| &*own.tag == kind || kind == "actuator" && is_actuator(&own.tag);
        let defaults = chain.iter().copied();
        Ok(Styled { kind, layers: defaults.filter(applies).chain([element]).collect() })
    }
}

fn with_own<'a>(inherited: &[&'a Element], class: Node<'a>) -> Result<Vec<&'a Element>> {
    let own = class.children().map(Node::element).filter(|own| &*own.tag != "default");
    let all = Vec::from_iter(inherited.iter().copied().chain(own));
    if all.len() > limits::CLASS_DEFAULTS {
        let message = format!(
            "a class may have at most {} defaults, with those that it inherits",
            limits::CLASS_DEFAULTS
        );
        return class.span.refuse(message, "merge them");
    }
    Ok(all)
}

impl<'a> Styled<'a> {
    /// For elements that have no class. Of several, the later overrides the earlier.
    pub fn plain(kind: &'a str, layers: impl IntoIterator<Item = Node<'a>>) -> Self {
        Self { kind, layers: layers.into_iter().map(Node::element).collect() }
    }

    pub fn element(&self) -> &'a Element {
        self.layers[self.layers.len() - 1]
    }

    pub fn get(&self, name: &str) -> Option<&'a Attribute> {
        self.layers.iter().rev().find_map(|own| own.get(name))
    }

    /// A layer that gives only the first numbers keeps the others.
    pub fn numbers<const N: usize>(&self, name: &str, default: [f64; N]) -> Result<[f64; N]> {
        let mut given = self.layers.iter().filter_map(|own| own.get(name));
        given.try_fold(default, |values, own| own.over(values, 1))
    }

    pub fn exactly<const N: usize>(&self, name: &str) -> Result<Option<[f64; N]>> {
        self.get(name).map(Attribute::exactly).transpose()
    }

    pub fn number(&self, name: &str, default: f64) -> Result<f64> {
        Ok(self.exactly(name)?.map_or(default, |[value]| value))
    }

    pub fn not_negative(&self, name: &str, default: f64) -> Result<f64> {
        match (self.number(name, default)?, self.get(name)) {
            (value, Some(own)) if value < 0.0 => {
                own.span.refuse(format!("`{name}` is negative"), "it must be 0 or more")
            }
            (value, _) => Ok(value),
        }
    }

    pub fn choice<T: Copy>(&self, name: &str, default: T, choices: &[(&str, T)]) -> Result<T> {
        self.get(name).map_or(Ok(default), |own| own.choice(choices))
    }

    /// The `range`, if `limited` or the compiler's `autolimits` puts it in force.
    pub fn range(&self, [limited, range]: [&str; 2]) -> Result<Option<[f64; 2]>> {
        let given = self.exactly(range)?.unwrap_or([0.0; 2]);
        let choices = [("true", true), ("false", false), ("auto", given != [0.0; 2])];
        if !self.choice(limited, choices[2].1, &choices)? {
            return Ok(None);
        }
        if given[0] >= given[1] {
            let span = self.get(range).map_or(&self.element().span, |own| &own.span);
            return span.refuse(
                format!("`{range}` is empty"),
                "give the least value, and then the greatest",
            );
        }
        Ok(Some(given))
    }

    pub fn pose(&self, settings: &Settings) -> Result<Pose> {
        let mut given: Option<&Attribute> = None;
        for layer in &self.layers {
            let mut own = layer.attributes.iter().filter(|own| ORIENTATIONS.contains(&&*own.name));
            given = own.next().or(given);
            if let Some(second) = own.next() {
                return second.span.refuse("this element has two orientations", "keep one of them");
            }
        }
        let orientation = given.map_or(Ok(IDENTITY), |own| orientation(own, settings))?;
        Ok(Pose { position: self.exactly("pos")?.unwrap_or_default(), orientation })
    }
}

fn orientation(given: &Attribute, settings: &Settings) -> Result<Quat> {
    let unit = |vector: Vec3| math::unit(vector).ok_or_else(|| no_rotation(given));
    let about = |axis: Vec3, angle: f64| {
        math::from_rotation_vector(math::scale(axis, angle * settings.angle))
    };
    Ok(match &*given.name {
        "quat" => return unit_quaternion(given.exactly()?, given),
        "axisangle" => {
            let [x, y, z, angle] = given.exactly()?;
            about(unit([x, y, z])?, angle)
        }
        "euler" => (settings.euler.iter().zip(given.exactly::<3>()?)).fold(
            IDENTITY,
            |sum, (letter, angle)| {
                let turn = about(UNIT_AXES[usize::from(letter.to_ascii_lowercase() - b'x')], angle);
                // A small letter is an axis that turns with the body.
                if letter.is_ascii_lowercase() {
                    math::compose(sum, turn)
                } else {
                    math::compose(turn, sum)
                }
            },
        ),
        "xyaxes" => {
            let [a, b, c, d, e, f] = given.exactly()?;
            let x = unit([a, b, c])?;
            let onto = z_onto(unit(math::cross(x, [d, e, f]))?);
            let [along, across, _] = math::rotate(math::inverse(onto), x);
            math::compose(onto, math::from_rotation_vector([0.0, 0.0, libm::atan2(across, along)]))
        }
        _ => z_onto(unit(given.exactly()?)?),
    })
}

pub(super) fn unit_quaternion(numbers: Quat, given: &Attribute) -> Result<Quat> {
    Some(math::normalized(numbers))
        .filter(|own| own.iter().all(|x| x.is_finite()))
        .ok_or_else(|| no_rotation(given))
}

fn no_rotation(given: &Attribute) -> Diagnostic {
    given
        .span
        .error(format!("this `{}` is no rotation", given.name))
        .hint("it has a vector of zero length")
}

/// The shortest rotation that takes the z axis to a unit vector.
pub(super) fn z_onto([x, y, z]: Vec3) -> Quat {
    let sine = math::length([x, y, 0.0]);
    let axis = if sine > 1e-10 { [-y / sine, x / sine, 0.0] } else { UNIT_AXES[0] };
    math::from_rotation_vector(math::scale(axis, libm::atan2(sine, z)))
}
