//! A column's name and unit, from a header such as `Angle (deg)`.

use super::sheet::Place;
use super::unit::Unit;
use crate::formula;
use crate::input::Diagnostic;

pub(super) struct Header {
    pub written: String,
    /// As a formula spells it.
    pub name: String,
    pub unit: Unit,
    /// Why its unit cannot be read. That only matters if the column holds numbers.
    pub unit_fault: Option<Diagnostic>,
    pub place: Place,
}

impl Header {
    pub fn read(written: &str, place: Place) -> Self {
        let (label, unit) = split(written);
        let mut header =
            Self { written: written.into(), ..Self::without_unit(label, place.clone()) };
        header.add_unit(unit.unwrap_or_default(), &place);
        header
    }

    /// All of the text is the name, brackets too.
    pub fn without_unit(written: &str, place: Place) -> Self {
        let name = to_name(written);
        Self { written: written.into(), name, unit: Unit::NONE, unit_fault: None, place }
    }

    /// Takes the unit that stands at `place`: in the header itself, or in a row of units.
    pub fn add_unit(&mut self, unit: &str, place: &Place) {
        let (message, hint) = match Unit::parse(unit, &self.name) {
            Ok(Unit::NONE) => return,
            Ok(unit) if [Unit::NONE, unit].contains(&self.unit) => {
                self.unit = unit;
                return;
            }
            Ok(_) => (format!("this unit is not that of `{}`", self.written), "give the unit once"),
            Err(fault) => (fault.message, fault.hint),
        };
        self.unit_fault.get_or_insert_with(|| place.error(message).hint(hint));
    }

    /// Whether a study's `time` or `trial` means this column.
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.written == name || split(&self.written).0 == name
    }

    /// Whether its name or its unit says that it holds times.
    pub fn suggests_time(&self) -> bool {
        self.unit.si == "s" || is_time_name(&self.name)
    }
}

pub(super) fn is_time_name(name: &str) -> bool {
    ["t", "time", "timestamp"].iter().any(|word| name.eq_ignore_ascii_case(word))
}

/// The label, and what the brackets at its end hold.
pub(super) fn split(written: &str) -> (&str, Option<&str>) {
    let written = written.trim();
    let (open, close) = match written.chars().next_back() {
        Some(')') => ('(', ')'),
        Some(']') => ('[', ']'),
        Some('）') => ('（', '）'),
        _ => return (written, None),
    };
    let mut depth = 0;
    let opening = written.char_indices().rev().find(|&(_, c)| {
        depth += i64::from(c == close) - i64::from(c == open);
        depth == 0
    });
    let Some((start, _)) = opening else { return (written, None) };
    let label = &written[..start];
    let unit = &written[start + open.len_utf8()..written.len() - close.len_utf8()];
    // `q[1]` is an element of a vector.
    let is_element = unit.parse::<u32>().is_ok() && !label.ends_with(' ');
    match label.is_empty() || is_element {
        true => (written, None),
        false => (label.trim_end(), Some(unit.trim())),
    }
}

pub(super) fn to_name(label: &str) -> String {
    let fits = |c: char| c.is_ascii_digit() || formula::is_name(c.encode_utf8(&mut [0; 4]));
    let name: String = label.trim().chars().map(|c| if fits(c) { c } else { '_' }).collect();
    if formula::is_name(&name) { name } else { format!("_{name}") }
}
