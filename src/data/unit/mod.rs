//! Units as people write them in headers, and how to convert from them to SI.

mod grammar;
mod symbols;

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use symbols::{BASES, Product};

/// What stands where a unit would, and says that there is none. The cells of a clock's format
/// speak for themselves.
const NO_UNIT: &str = "- -- – — 1 # none n/a na unitless dimensionless a.u. au arb. raw bool \
    text id utc iso hh:mm:ss h:mm:ss h:m:s mm:ss yyyy-mm-dd";
/// The largest power of ten in a unit.
const MOST_DECADES: u32 = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Unit {
    /// What it is converted to, spelt as signals spell theirs.
    pub si: &'static str,
    factor: f64,
    divisor: f64,
    /// Its zero, in SI. Only temperatures have one.
    zero: f64,
}

#[derive(Debug)]
pub(super) struct UnitFault {
    pub message: String,
    pub hint: &'static str,
}

impl Unit {
    pub const NONE: Self = Self { si: "", factor: 1.0, divisor: 1.0, zero: 0.0 };
    pub const PERCENT: Self = Self { divisor: 100.0, ..Self::NONE };

    /// The unit of which so many make a second.
    pub fn ticks(per_second: f64) -> Self {
        Self { si: "s", divisor: per_second, ..Self::NONE }
    }

    /// Reads the unit of the column with this name.
    pub fn parse(text: &str, column: &str) -> Result<Self, UnitFault> {
        let text = match text.trim() {
            "g" | "G" => gram_or_gravity(text, column, ["g", "g0"])?,
            "mg" | "mG" => gram_or_gravity(text, column, ["mg", "mg0"])?,
            text => text,
        };
        Self::known(text).ok_or_else(|| UnitFault {
            message: format!("unknown unit `{text}` of the column `{column}`"),
            hint: "write a unit such as mm, deg, m/s^2 or N*m, or `-` for none; \
                if this is part of the name, leave out the brackets",
        })
    }

    /// The unit that a text spells, taking `g` for the gram.
    pub fn known(text: &str) -> Option<Self> {
        let lower = text.to_lowercase();
        let is_clock = ["hh:mm:ss", "mm:ss."].iter().any(|format| lower.contains(format));
        if text.is_empty() || is_clock || NO_UNIT.split(' ').any(|word| word == lower) {
            return Some(Self::NONE);
        }
        let kelvin = |divisor, zero| Some(Self { si: "K", factor: 1.0, divisor, zero });
        match lower.replace([' ', '_'], "").replace('º', "°").as_str() {
            "°c" | "℃" | "degc" | "celsius" => return kelvin(1.0, 273.15),
            "°f" | "℉" | "degf" | "fahrenheit" => return kelvin(1.8, 459.67 / 1.8),
            _ => {}
        }
        let Product { factor, decades, powers } = grammar::parse(text)?;
        let scale = |decades: i32| libm::exp10(decades.max(0).into());
        (factor.is_normal() && decades.unsigned_abs() <= MOST_DECADES).then(|| Self {
            si: intern(spell(&powers)),
            factor: factor * scale(decades),
            divisor: scale(-decades),
            zero: 0.0,
        })
    }

    pub fn to_si(self, value: f64) -> f64 {
        value * self.factor / self.divisor + self.zero
    }
}

/// Accelerometers write `g` for standard gravity, and scales for the gram. The name must say which.
fn gram_or_gravity<'a>(
    text: &str,
    column: &str,
    units: [&'a str; 2],
) -> Result<&'a str, UnitFault> {
    let name = column.to_lowercase();
    let has_word =
        |words: &[&str]| name.split(|c: char| !c.is_alphabetic()).any(|word| words.contains(&word));
    let is_mass = name.contains("mass") || name.contains("weight") || has_word(&["m"]);
    let is_acceleration = name.contains("acc")
        || name.contains("gravity")
        || has_word(&["a", "ax", "ay", "az", "gfx", "gfy", "gfz"]);
    match (is_mass, is_acceleration) {
        (true, false) => Ok(units[0]),
        (false, true) => Ok(units[1]),
        _ => Err(UnitFault {
            message: format!("the `{text}` of the column `{column}` could be a mass or gravity"),
            hint: "write `gram` for a mass, `gf` for its weight, or `g0` for 9.80665 m/s²; \
                or put `mass` or `acc` in the column's name",
        }),
    }
}

fn spell(powers: &[i32]) -> String {
    let side = |sign: i32| -> Vec<String> {
        let own = BASES.iter().zip(powers).filter(|(_, power)| power.signum() == sign);
        own.map(|(base, power)| match power.unsigned_abs() {
            1 => base.to_string(),
            power => format!("{base}^{power}"),
        })
        .collect()
    };
    let above = side(1).join("*");
    let over = if above.is_empty() { "1" } else { &above };
    match &side(-1)[..] {
        [] => above,
        [below] => format!("{over}/{below}"),
        below => format!("{over}/({})", below.join("*")),
    }
}

/// Keeps each spelling once, however often a preview reads the files again.
fn intern(unit: String) -> &'static str {
    static UNITS: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut units = UNITS.lock().unwrap_or_else(PoisonError::into_inner);
    units.get(&*unit).copied().unwrap_or_else(|| {
        let unit: &str = unit.leak();
        units.insert(unit);
        unit
    })
}
