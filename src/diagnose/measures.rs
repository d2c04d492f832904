//! The contacts and joints that a diagnosis watches, and the measures of them as a study writes those.

use super::subject::{quoted, quoted_key};

const LATE: &str = r#"over = ["settle", "duration"]"#;

/// A place where something may slip.
#[derive(Clone, Debug)]
pub(super) struct Spot {
    /// Starts the names of its measures. A contact has that name itself.
    pub name: String,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
    /// One body against all others, or two: each by its index and its name in the study.
    Contact(Vec<(usize, String)>),
    Joint {
        name: String,
        turns: bool,
        friction: f64,
    },
}

/// A body's or a joint's name without its model's.
pub(super) fn short(name: &str) -> &str {
    name.split_once('.').map_or(name, |parts| parts.1)
}

/// The line of a measure. `more` are further keys.
pub(super) fn measure(name: &str, value: &str, more: &str) -> String {
    match more {
        "" => format!("{} = {}\n", quoted_key(name), quoted(value)),
        _ => format!("{} = {{ value = {}, {more} }}\n", quoted_key(name), quoted(value)),
    }
}

impl Spot {
    /// Its `[contact]` table, if it is one.
    pub fn table(&self) -> String {
        let Kind::Contact(bodies) = &self.kind else { return String::new() };
        let names = Vec::from_iter(bodies.iter().map(|own| quoted(&own.1))).join(", ");
        format!("\n[contact.{}]\nbodies = [{names}]\n", quoted_key(&self.name))
    }

    pub fn is_contact(&self) -> bool {
        matches!(self.kind, Kind::Contact(_))
    }

    pub fn column(&self, what: &str) -> String {
        format!("{}_{what}", self.name)
    }

    /// A formula that is true while it touches.
    pub fn touching(&self) -> Option<String> {
        self.is_contact().then(|| format!("{}.normal_force > 0", self.name))
    }

    /// The measure `mu` of a contact.
    pub fn coefficient(&self) -> String {
        let value = format!("{}.mu", self.name);
        if self.is_contact() {
            measure(&self.column("mu"), &value, r#"reduce = "max""#)
        } else {
            String::new()
        }
    }

    /// The measures `speed`, and `share` of its friction limit in per cent.
    pub fn measures(&self) -> String {
        let (name, late_mean) = (&self.name, format!(r#"reduce = "mean", {LATE}"#));
        if let Kind::Joint { name: joint, friction, .. } = &self.kind {
            let share = format!("100 * abs({joint}.friction) / {friction:?}");
            return speed(name, &[self]) + &measure(&self.column("share"), &share, &late_mean);
        }
        let share =
            format!("100 * if({name}_touch > 0.5, {name}_used / {name}_touch, {name}_peak)");
        speed(name, &[self])
            + &measure(&self.column("used"), &format!("{name}.share"), &late_mean)
            + &measure(&self.column("peak"), &format!("{name}.share"), r#"reduce = "max""#)
            + &measure(&self.column("share"), &share, "")
    }
}

/// The greatest of some formulas, or 0 of none.
pub(super) fn greatest(formulas: impl IntoIterator<Item = String>) -> String {
    match &Vec::from_iter(formulas)[..] {
        [] => "0".into(),
        [one] => one.clone(),
        several => format!("max({})", several.join(", ")),
    }
}

/// A formula that is true while all of these contacts touch, and one of the fastest one's slip.
fn together(spots: &[&Spot]) -> (Option<String>, String) {
    let touching =
        spots.iter().filter_map(|spot| spot.touching()).reduce(|a, b| format!("{a} and {b}"));
    let contacts = spots.iter().filter(|spot| spot.is_contact());
    (touching, greatest(contacts.map(|spot| format!("{}.slip", spot.name))))
}

/// The measures of the range that each of these joints covers, and formulas of their slips. A joint's
/// rate would not do, since some engines report one for a joint that stands still.
fn of_joints(name: &str, spots: &[&Spot]) -> (String, Vec<String>) {
    let (mut measures, mut slips) = (String::new(), Vec::new());
    for spot in spots {
        let Kind::Joint { name: joint, turns, .. } = &spot.kind else { continue };
        let [most, least] = ["max", "min"].map(|end| {
            let column = format!("{name}_{end}{}", slips.len());
            measures +=
                &measure(&column, &format!("{joint}.q"), &format!(r#"reduce = "{end}", {LATE}"#));
            column
        });
        let arm = if *turns { "arm * " } else { "" };
        slips.push(format!("{arm}({most} - {least}) / (duration - settle)"));
    }
    (measures, slips)
}

/// The measures `NAME_touch`, the share of the time after settling in which all these spots touch, and
/// `NAME_speed`, the fastest one's mean slip in that time.
pub(super) fn late_speed(name: &str, spots: &[&Spot]) -> String {
    speed_or(name, spots, "0")
}

/// The same, but if they have slid apart before, the speed is the mean while they touched.
pub(super) fn speed(name: &str, spots: &[&Spot]) -> String {
    let (Some(touching), slip) = together(spots) else { return late_speed(name, spots) };
    measure(&format!("{name}_time"), &touching, r#"reduce = "integral", unit = "s""#)
        + &measure(&format!("{name}_slid"), &slip, r#"reduce = "integral", unit = "m""#)
        + &speed_or(
            name,
            spots,
            &format!("if({name}_slid > slack, {name}_slid / max({name}_time, dt), 0)"),
        )
}

/// It is rounded to a nanometre a second, below which there is only noise.
fn speed_or(name: &str, spots: &[&Spot], apart: &str) -> String {
    let ((touching, slip), late_mean) = (together(spots), format!(r#"reduce = "mean", {LATE}"#));
    let (mut measures, mut slips) = of_joints(name, spots);
    let touch = format!("{name}_touch");
    match touching {
        Some(touching) => {
            measures += &measure(&touch, &touching, &late_mean);
            measures +=
                &measure(&format!("{name}_late"), &slip, &format!(r#"{late_mean}, unit = "m/s""#));
            slips.push(format!("if({touch} > 0.5, {name}_late / {touch}, {apart})"));
        }
        None => measures += &measure(&touch, "1", ""),
    }
    let speed = format!("round(1e9 * {}) / 1e9", greatest(slips));
    measures + &measure(&format!("{name}_speed"), &speed, r#"unit = "m/s""#)
}
