//! The symbols that units are made of.

use std::f64::consts::{PI, TAU};

/// Standard gravity, m/s².
const GRAVITY: f64 = 9.80665;
const POUND: f64 = 0.453_592_37;
const INCH: f64 = 0.0254;

/// What units are converted to, in the order in which a product is spelt.
pub(super) const BASES: [&str; 18] = [
    "N", "J", "W", "Pa", "V", "A", "ohm", "T", "kg", "m", "px", "rad", "counts", "B", "dB", "s",
    "Hz", "K",
];

/// Its spellings, and its value: a factor, a power of ten, and powers of the bases.
type Symbol = (&'static str, f64, i32, &'static [(&'static str, i32)]);

/// These take an SI prefix, and case matters.
const PREFIXED: &[Symbol] = &[
    ("m", 1.0, 0, &[("m", 1)]),
    ("g", 1.0, -3, &[("kg", 1)]),
    ("s sec", 1.0, 0, &[("s", 1)]),
    ("rad", 1.0, 0, &[("rad", 1)]),
    ("N", 1.0, 0, &[("N", 1)]),
    ("Nm", 1.0, 0, &[("N", 1), ("m", 1)]),
    ("Nmm", 1.0, -3, &[("N", 1), ("m", 1)]),
    ("Ncm", 1.0, -2, &[("N", 1), ("m", 1)]),
    ("Ns", 1.0, 0, &[("N", 1), ("s", 1)]),
    ("J", 1.0, 0, &[("J", 1)]),
    ("W", 1.0, 0, &[("W", 1)]),
    ("Pa", 1.0, 0, &[("Pa", 1)]),
    ("bar", 1.0, 5, &[("Pa", 1)]),
    ("Hz", 1.0, 0, &[("Hz", 1)]),
    ("V", 1.0, 0, &[("V", 1)]),
    ("A", 1.0, 0, &[("A", 1)]),
    ("\u{3a9} \u{2126} ohm Ohm", 1.0, 0, &[("ohm", 1)]),
    ("T", 1.0, 0, &[("T", 1)]),
    ("K", 1.0, 0, &[("K", 1)]),
    ("B", 1.0, 0, &[("B", 1)]),
    ("L l", 1.0, -3, &[("m", 3)]),
    ("g0 gn g₀", GRAVITY, 0, &[("m", 1), ("s", -2)]),
    ("gf", GRAVITY, -3, &[("N", 1)]),
    ("ε strain", 1.0, 0, &[]),
];

/// These take no prefix. Those of three letters or more may be in any case, and plural. Some
/// loggers write all in capitals.
const PLAIN: &[Symbol] = &[
    ("M meter metre", 1.0, 0, &[("m", 1)]),
    ("CM centimeter centimetre", 1.0, -2, &[("m", 1)]),
    ("MM millimeter millimetre", 1.0, -3, &[("m", 1)]),
    ("micron micrometer micrometre", 1.0, -6, &[("m", 1)]),
    ("in IN inch inches", INCH, 0, &[("m", 1)]),
    ("ft foot feet", 0.3048, 0, &[("m", 1)]),
    ("yd yard", 0.9144, 0, &[("m", 1)]),
    ("mi mile", 1609.344, 0, &[("m", 1)]),
    ("S sec second", 1.0, 0, &[("s", 1)]),
    ("MS msec milli millisecond", 1.0, -3, &[("s", 1)]),
    ("usec micro microsecond", 1.0, -6, &[("s", 1)]),
    ("nsec nanosecond", 1.0, -9, &[("s", 1)]),
    ("min minute", 60.0, 0, &[("s", 1)]),
    ("h hr hrs hour", 3600.0, 0, &[("s", 1)]),
    ("day", 86_400.0, 0, &[("s", 1)]),
    ("hz HZ hertz", 1.0, 0, &[("Hz", 1)]),
    ("gram", 1.0, -3, &[("kg", 1)]),
    ("Kg KG kilogram", 1.0, 0, &[("kg", 1)]),
    ("kgm", 1.0, 0, &[("kg", 1), ("m", 1)]),
    ("lb lbs lbm", POUND, 0, &[("kg", 1)]),
    ("oz", POUND / 16.0, 0, &[("kg", 1)]),
    ("newton", 1.0, 0, &[("N", 1)]),
    ("lbf", POUND * GRAVITY, 0, &[("N", 1)]),
    ("ozf", POUND * GRAVITY / 16.0, 0, &[("N", 1)]),
    ("psi", POUND * GRAVITY / (INCH * INCH), 0, &[("Pa", 1)]),
    ("rad radian", 1.0, 0, &[("rad", 1)]),
    ("° º ˚ deg degree", PI / 180.0, 0, &[("rad", 1)]),
    ("rev turn revolution", TAU, 0, &[("rad", 1)]),
    ("rpm", TAU / 60.0, 0, &[("rad", 1), ("s", -1)]),
    ("rps", TAU, 0, &[("rad", 1), ("s", -1)]),
    ("dps", PI / 180.0, 0, &[("rad", 1), ("s", -1)]),
    ("kph kmh", 1.0 / 3.6, 0, &[("m", 1), ("s", -1)]),
    ("mph", 0.44704, 0, &[("m", 1), ("s", -1)]),
    ("volt", 1.0, 0, &[("V", 1)]),
    ("gauss", 1.0, -4, &[("T", 1)]),
    ("% percent", 1.0, -2, &[]),
    ("‰", 1.0, -3, &[]),
    ("ppm", 1.0, -6, &[]),
    ("px pixel", 1.0, 0, &[("px", 1)]),
    ("count tick frame sample step lsb", 1.0, 0, &[("counts", 1)]),
    ("byte", 1.0, 0, &[("B", 1)]),
    ("dB", 1.0, 0, &[("dB", 1)]),
];

/// With their powers of ten. Micro is written with the micro sign, with mu, or with `u`.
const PREFIXES: &[(char, i32)] = &[
    ('p', -12),
    ('n', -9),
    ('\u{b5}', -6),
    ('\u{3bc}', -6),
    ('u', -6),
    ('m', -3),
    ('c', -2),
    ('d', -1),
    ('h', 2),
    ('k', 3),
    ('M', 6),
    ('G', 9),
];

/// A multiple of a product of the bases. The power of ten is kept apart, since dividing by 1000
/// gives 9 mm the very bits of 0.009, and multiplying by 0.001 does not.
#[derive(Clone, Copy)]
pub(super) struct Product {
    pub factor: f64,
    pub decades: i32,
    pub powers: [i32; BASES.len()],
}

impl Product {
    pub const ONE: Self = Self { factor: 1.0, decades: 0, powers: [0; BASES.len()] };

    /// This times a power of another.
    pub fn times(mut self, other: Self, power: i32) -> Option<Self> {
        let add = |own: i32, other: i32| own.checked_add(other.checked_mul(power)?);
        self.factor *= libm::pow(other.factor, power.into());
        self.decades = add(self.decades, other.decades)?;
        for (own, other) in self.powers.iter_mut().zip(other.powers) {
            *own = add(*own, other)?;
        }
        Some(self)
    }
}

pub(super) fn look_up(symbol: &str) -> Option<Product> {
    let word = || {
        let lower = Some(symbol.to_lowercase()).filter(|word| word.len() >= 3)?;
        let singular = lower.strip_suffix('s').filter(|word| word.len() >= 3);
        find(PLAIN, &lower).or_else(|| find(PLAIN, singular?))
    };
    let prefixed = || {
        let (prefix, decades) = PREFIXES.iter().find(|prefix| symbol.starts_with(prefix.0))?;
        let bare = find(PREFIXED, &symbol[prefix.len_utf8()..])?;
        // `Ms` and `Mm` are far likelier to be slips for `ms` and `mm` than to be meant.
        let is_slip = ["Ms", "Mm"].contains(&symbol);
        (!is_slip).then_some(Product { decades: bare.decades + decades, ..bare })
    };
    find(PREFIXED, symbol).or_else(|| find(PLAIN, symbol)).or_else(word).or_else(prefixed)
}

fn find(table: &[Symbol], symbol: &str) -> Option<Product> {
    let &(_, factor, decades, bases) =
        table.iter().find(|entry| entry.0.split(' ').any(|spelling| spelling == symbol))?;
    let power = |base| bases.iter().find(|own| own.0 == base).map_or(0, |own| own.1);
    Some(Product { factor, decades, powers: BASES.map(power) })
}
