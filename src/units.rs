//! Numbers for people: a few significant digits, and an SI prefix where the unit takes one.

/// The digits of a figure in prose or in a summary.
const DIGITS: usize = 3;

const PREFIXES: [&str; 10] = ["f", "p", "n", "µ", "m", "", "k", "M", "G", "T"];
/// The power of 1000 of the first prefix.
const FIRST_PREFIX: i32 = -5;

/// `value`, in the SI unit `unit` (which may be empty), to three digits: "0.45 µm".
pub(crate) fn quantity(value: f64, unit: &str) -> String {
    quantity_to(value, unit, DIGITS)
}

/// The same, to `digits` significant digits.
pub(crate) fn quantity_to(value: f64, unit: &str, digits: usize) -> String {
    quantity_beside(value, value, unit, digits)
}

/// The same, with the prefix that suits another value.
pub(crate) fn quantity_beside(value: f64, other: f64, unit: &str, digits: usize) -> String {
    let scale = Scale::for_magnitude(round(other, digits), unit);
    let number = number(value / scale.factor, digits);
    match scale.unit.as_str() {
        "" => number,
        unit @ ("°" | "%") => format!("{number}{unit}"),
        unit => format!("{number} {unit}"),
    }
}

/// `value` to `digits` significant digits, without trailing zeros. Whole digits are all kept.
pub(crate) fn number(value: f64, digits: usize) -> String {
    if value == 0.0 {
        return "0".into();
    }
    if !value.is_finite() {
        return value.to_string().replace("inf", "∞");
    }
    let scientific = format!("{value:.*e}", digits.max(1) - 1);
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    match exponent.parse::<i32>().unwrap_or(0) {
        power @ -3..=6 => {
            let decimals = (digits as i32 - 1 - power).max(0) as usize;
            trim_zeros(&format!("{value:.decimals$}")).into()
        }
        _ => format!("{}e{exponent}", trim_zeros(mantissa)),
    }
}

/// "1 row", "2,000 rows", "3 studies".
pub(crate) fn counted(n: usize, noun: &str) -> String {
    match (n, noun) {
        (1, _) => format!("1 {noun}"),
        (_, "study") => format!("{} studies", count(n)),
        _ => format!("{} {noun}s", count(n)),
    }
}

/// A count with its thousands set apart: "100,000".
pub(crate) fn count(n: usize) -> String {
    let digits = n.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// The unit in which people are shown a value that is held in SI: the same, or degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shown<'a> {
    pub unit: &'a str,
    /// What the SI value is multiplied by.
    pub factor: f64,
}

impl<'a> Shown<'a> {
    /// Only radians, and a number whose unit is not known, can be shown in degrees.
    pub fn new(unit: &'a str, in_degrees: bool) -> Self {
        match unit {
            "" | "rad" if in_degrees => Self { unit: "deg", factor: 1f64.to_degrees() },
            _ => Self { unit, factor: 1.0 },
        }
    }

    /// Whether it converts radians to degrees.
    pub fn converts(self) -> bool {
        self.factor != 1.0
    }

    /// An SI value in this unit, to so many significant digits.
    pub fn quantity(self, value: f64, digits: usize) -> String {
        quantity_to(value * self.factor, self.unit, digits)
    }
}

/// A unit with a prefix, for showing one value or a whole axis.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Scale {
    /// One of this unit, in SI.
    pub factor: f64,
    /// As printed: "mm/s²".
    pub unit: String,
}

impl Scale {
    /// The prefix that writes `value` from 0.1 to 100 below one, and from 1 to 1000 above.
    pub fn for_magnitude(value: f64, unit: &str) -> Self {
        let (size, pretty) = (value.abs(), typeset(unit));
        let decade = libm::log10(size) + 1e-9;
        let thousands = (if size < 1.0 { decade + 1.0 } else { decade } / 3.0).floor();
        let index = thousands - f64::from(FIRST_PREFIX);
        let exists = index >= 0.0 && index < PREFIXES.len() as f64;
        if !exists || !takes_prefix(&pretty, thousands > 0.0) {
            return Self { factor: 1.0, unit: pretty };
        }
        let factor = libm::pow(1000.0, thousands);
        Self { factor, unit: format!("{}{pretty}", PREFIXES[index as usize]) }
    }
}

/// A prefix binds to the unit's first symbol, so that must be a bare one: "km²" is not 1000 m².
fn takes_prefix(unit: &str, large: bool) -> bool {
    match unit.split(['/', '·']).next().unwrap_or("") {
        "m" | "N" | "J" | "W" | "Pa" | "Hz" => true,
        "s" | "rad" => !large,
        "B" => large,
        _ => false,
    }
}

/// A unit as typed ("kg*m^2/s") in its printed form ("kg·m²/s").
pub(crate) fn typeset(unit: &str) -> String {
    let unit = match unit.trim() {
        "1" => "",
        "deg" => "°",
        "bytes" | "byte" => "B",
        unit => unit,
    };
    let (mut text, mut raised) = (String::new(), false);
    for c in unit.chars() {
        match (c, superscript(c)) {
            ('^', _) => raised = true,
            (_, Some(high)) if raised => text.push(high),
            _ => {
                raised = false;
                text.push(if c == '*' { '·' } else { c });
            }
        }
    }
    // "N m" is a product; "per step" is not.
    let is_symbol = |word: &str| word.split('/').all(|part| part.chars().count() <= 2);
    if text.split(' ').all(is_symbol) { text.replace(' ', "·") } else { text }
}

/// The raised form of a digit or a minus sign.
pub(crate) fn superscript(c: char) -> Option<char> {
    match c {
        '-' => Some('⁻'),
        _ => "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(c.to_digit(10)? as usize),
    }
}

fn round(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits.max(1) - 1).parse().unwrap_or(value)
}

fn trim_zeros(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_take_the_prefix_that_people_use() {
        for (value, unit, text) in [
            (0.45e-6, "m", "0.45 µm"),
            (50e-6, "m", "50 µm"),
            (1e-4, "m", "0.1 mm"),
            (-2.2449e-3, "m/s^2", "-2.24 mm/s²"),
            (0.462963, "rad/s^2", "0.463 rad/s²"),
            (18_750.0, "N*m", "18.8 kN·m"),
            (999.9, "N", "1 kN"),
            (215e6, "B", "215 MB"),
            (1200.0, "kg", "1200 kg"),
            (3600.0, "s", "3600 s"),
            (1e-6, "m^2", "1e-6 m²"),
            (3e-20, "m", "3e-20 m"),
            (0.01, "deg", "0.01°"),
            (0.0, "m", "0 m"),
            (f64::NAN, "m", "NaN m"),
            (1.25e-5, "", "1.25e-5"),
        ] {
            assert_eq!(quantity(value, unit), text);
        }
    }

    #[test]
    fn counts_group_their_thousands() {
        assert_eq!([count(7), count(1024), count(100_000)], ["7", "1,024", "100,000"]);
    }
}
