//! What each operator and function computes. Transcendentals come from `libm`, whose bits are the
//! same on every machine.

use std::f64::consts::{PI, TAU};

use super::value::{self, EMPTY, is_empty, is_text, is_true, is_undefined};
use super::{TermKind, special};
use crate::random::mix;

#[derive(Clone, Copy, Debug)]
pub(super) enum Unary {
    Negate,
    Not,
    Sqrt,
    Abs,
    Sign,
    Floor,
    Ceil,
    Round,
    /// The sine, cosine or tangent.
    OfAngle(fn(f64) -> f64),
    /// The inverse of one of those.
    ToAngle(fn(f64) -> f64),
    /// An exponential, a logarithm, a hyperbolic function or an elliptic integral.
    Transcendental(fn(f64) -> f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    NotEqual,
    And,
    Or,
    Min,
    Max,
    Mod,
    Hypot,
    Atan2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ternary {
    If,
    Clamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Draw {
    Uniform,
    Normal,
}

/// The words of the language that are not functions.
pub(crate) const WORDS: &[&str] = &["and", "or", "not", "true", "false", "pi", "deg"];

pub(super) fn constant(name: &str) -> Option<f64> {
    match name {
        "true" => Some(1.0),
        "false" => Some(0.0),
        "pi" => Some(PI),
        "deg" => Some(PI / 180.0),
        _ => None,
    }
}

pub(super) const FUNCTIONS: &[(&str, TermKind)] = &[
    ("sqrt", TermKind::Unary(Unary::Sqrt)),
    ("abs", TermKind::Unary(Unary::Abs)),
    ("sign", TermKind::Unary(Unary::Sign)),
    ("floor", TermKind::Unary(Unary::Floor)),
    ("ceil", TermKind::Unary(Unary::Ceil)),
    ("round", TermKind::Unary(Unary::Round)),
    ("exp", TermKind::Unary(Unary::Transcendental(libm::exp))),
    ("ln", TermKind::Unary(Unary::Transcendental(libm::log))),
    ("log10", TermKind::Unary(Unary::Transcendental(libm::log10))),
    ("sin", TermKind::Unary(Unary::OfAngle(libm::sin))),
    ("cos", TermKind::Unary(Unary::OfAngle(libm::cos))),
    ("tan", TermKind::Unary(Unary::OfAngle(libm::tan))),
    ("asin", TermKind::Unary(Unary::ToAngle(libm::asin))),
    ("acos", TermKind::Unary(Unary::ToAngle(libm::acos))),
    ("atan", TermKind::Unary(Unary::ToAngle(libm::atan))),
    ("sinh", TermKind::Unary(Unary::Transcendental(libm::sinh))),
    ("cosh", TermKind::Unary(Unary::Transcendental(libm::cosh))),
    ("tanh", TermKind::Unary(Unary::Transcendental(libm::tanh))),
    ("asinh", TermKind::Unary(Unary::Transcendental(libm::asinh))),
    ("acosh", TermKind::Unary(Unary::Transcendental(libm::acosh))),
    ("atanh", TermKind::Unary(Unary::Transcendental(libm::atanh))),
    ("ellipk", TermKind::Unary(Unary::Transcendental(special::ellipk))),
    ("ellipe", TermKind::Unary(Unary::Transcendental(special::ellipe))),
    ("angle", TermKind::Angle),
    ("min", TermKind::Binary(Binary::Min)),
    ("max", TermKind::Binary(Binary::Max)),
    ("mod", TermKind::Binary(Binary::Mod)),
    ("hypot", TermKind::Binary(Binary::Hypot)),
    ("atan2", TermKind::Binary(Binary::Atan2)),
    ("if", TermKind::Ternary(Ternary::If)),
    ("clamp", TermKind::Ternary(Ternary::Clamp)),
    ("uniform", TermKind::Draw(Draw::Uniform)),
    ("normal", TermKind::Draw(Draw::Normal)),
];

/// Hardware differs in which payload and sign a NaN result gets, so choose them here.
#[inline(always)]
pub(super) fn settle(result: f64, any_empty: bool) -> f64 {
    match (any_empty, result.is_nan()) {
        (true, _) => EMPTY,
        (false, true) => f64::NAN,
        (false, false) => result,
    }
}

impl Unary {
    #[inline(always)]
    pub fn apply(self, x: f64) -> f64 {
        let result = match self {
            Self::Negate => -x,
            Self::Not if is_undefined(x) => x,
            Self::Not => f64::from(x == 0.0),
            Self::Sqrt => x.sqrt(),
            Self::Abs => x.abs(),
            Self::Sign if x == 0.0 => 0.0,
            Self::Sign => x.signum(),
            Self::Floor => x.floor(),
            Self::Ceil => x.ceil(),
            Self::Round => x.round(),
            Self::OfAngle(f) | Self::ToAngle(f) | Self::Transcendental(f) => f(x),
        };
        settle(result, is_empty(x))
    }
}

impl Binary {
    /// Whether the function takes any number of arguments from two up.
    pub fn folds(self) -> bool {
        matches!(self, Self::Min | Self::Max | Self::Hypot)
    }

    #[inline(always)]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        let any_empty = is_empty(a) | is_empty(b);
        let equal = || a == b || (is_text(a) && a.to_bits() == b.to_bits());
        // A test of a NaN is NaN, so that nothing mistakes it for a test that came out false.
        let undefined = is_undefined(a) | is_undefined(b);
        let answer = |holds: bool, known: bool| if known { f64::from(holds) } else { f64::NAN };
        let compared = |holds: bool| answer(holds, any_empty | !undefined);
        let is_false = |x: f64| !is_true(x) & !is_undefined(x);
        let result = match self {
            Self::Less => return compared(a < b),
            Self::AtMost => return compared(a <= b),
            Self::Greater => return compared(a > b),
            Self::AtLeast => return compared(a >= b),
            Self::Equal => return compared(equal()),
            Self::NotEqual => return compared(!equal() && !any_empty),
            // One side may decide alone, as in `x > 0 and ln(x) < 1`.
            Self::And => {
                return answer(is_true(a) & is_true(b), !undefined | is_false(a) | is_false(b));
            }
            Self::Or => {
                let holds = is_true(a) | is_true(b);
                return answer(holds, !undefined | holds);
            }
            // IEEE 754 gives NaN^0, 1^NaN and hypot(∞, NaN) a value.
            Self::Power | Self::Hypot if undefined => f64::NAN,
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Power if b == 2.0 => a * a,
            Self::Power => libm::pow(a, b),
            // Unlike `f64::min`, these never hide a NaN.
            Self::Min if a < b || a.is_nan() => a,
            Self::Max if a > b || a.is_nan() => a,
            Self::Min | Self::Max => b,
            Self::Mod => floored_remainder(a, b),
            Self::Hypot => libm::hypot(a, b),
            Self::Atan2 => libm::atan2(a, b),
        };
        settle(result, any_empty)
    }
}

/// The remainder with the sign of `b`, which wraps angles and positions.
fn floored_remainder(a: f64, b: f64) -> f64 {
    let rest = libm::fmod(a, b);
    if rest != 0.0 && (rest < 0.0) != (b < 0.0) { rest + b } else { rest }
}

impl Ternary {
    #[inline(always)]
    pub fn apply(self, a: f64, b: f64, c: f64) -> f64 {
        match self {
            Self::If if is_true(a) => b,
            Self::If if a == 0.0 || is_empty(a) => c,
            Self::If => f64::NAN,
            Self::Clamp => Binary::Min.apply(Binary::Max.apply(a, b), c),
        }
    }
}

impl Draw {
    /// The stream of draws for one parameter in one world.
    pub fn stream(seed: f64, parameter: &str, world: f64) -> u64 {
        // Adding 0 turns -0 into 0.
        mix(mix(mix(0, value::hash(parameter)), (seed + 0.0).to_bits()), world.to_bits())
    }

    /// The `nth` draw of a stream.
    pub(super) fn apply(self, stream: u64, nth: usize, a: f64, b: f64) -> f64 {
        let unit =
            |k: usize| (mix(stream, (2 * nth + k) as u64) >> 11) as f64 / (1u64 << 53) as f64;
        let result = match self {
            Self::Uniform => a + (b - a) * unit(0),
            // Box and Muller's method.
            Self::Normal => {
                a + b * (-2.0 * libm::log(1.0 - unit(0))).sqrt() * libm::cos(TAU * unit(1))
            }
        };
        settle(result, is_empty(a) | is_empty(b))
    }
}
