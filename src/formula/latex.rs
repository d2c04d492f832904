//! A formula as LaTeX.

use super::operation::{Binary, Ternary, Unary};
use super::parse::power;
use super::{Formula, TermKind, as_text};

/// Binds tighter than any operator.
const ATOM: u8 = power::EXPONENT + 1;

const GREEK: &[&str] = &[
    "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "kappa", "lambda", "mu",
    "nu", "xi", "pi", "rho", "sigma", "tau", "phi", "chi", "psi", "omega", "Gamma", "Delta",
    "Theta", "Lambda", "Sigma", "Phi", "Psi", "Omega",
];

/// A typeset piece of a formula, and how tightly it holds together.
struct Fragment(String, u8);

impl Fragment {
    /// In brackets, unless it binds at least this tightly.
    fn at_least(&self, binds: u8) -> String {
        if self.1 >= binds { self.0.clone() } else { bracketed(&self.0) }
    }
}

/// Brackets that stretch are set loosely, so only what is tall gets them.
fn bracketed(latex: &str) -> String {
    let is_tall = [r"\frac", r"\sqrt", r"\begin"].iter().any(|tall| latex.contains(tall));
    if is_tall { format!(r"\left({latex}\right)") } else { format!("({latex})") }
}

pub(super) fn typeset(formula: &Formula) -> String {
    let mut stack: Vec<Fragment> = Vec::new();
    for term in formula.terms.iter() {
        let spelling = &formula.text[term.at.clone()];
        let parts = stack.split_off(stack.len() - term.kind.arguments());
        stack.push(match (term.kind, &parts[..]) {
            (TermKind::Constant(value), _) => constant(value, spelling),
            (TermKind::Name, _) => Fragment(name(spelling), ATOM),
            (TermKind::Unary(operator), [x]) => unary(operator, spelling, x),
            (TermKind::Binary(operator), [a, b]) => {
                binary(operator, a, b).unwrap_or_else(|| call(spelling, &parts))
            }
            (TermKind::Ternary(Ternary::If), [Fragment(test, _), Fragment(a, _), Fragment(b, _)]) => Fragment(
                format!(r"\begin{{cases}}{a} & \text{{if }}{test} \\ {b} & \text{{otherwise}}\end{{cases}}"),
                0,
            ),
            _ => call(spelling, &parts),
        });
    }
    stack.pop().map(|part| part.0).unwrap_or_default()
}

fn constant(value: f64, spelling: &str) -> Fragment {
    if let Some(text) = as_text(value) {
        let plain = text.replace(|c| r"\{}$&#^~%".contains(c), " ").replace('_', r"\_");
        return Fragment(format!(r"\text{{‘{plain}’}}"), ATOM);
    }
    if spelling.starts_with(char::is_alphabetic) {
        return Fragment(name(spelling), ATOM);
    }
    let digits = spelling.replace(['_', '+'], "");
    let binds = |usual| if value < 0.0 { power::SUM } else { usual };
    match digits.split_once(['e', 'E']) {
        Some(("1", exponent)) => Fragment(format!("10^{{{exponent}}}"), power::EXPONENT),
        Some((mantissa, exponent)) => {
            Fragment(format!(r"{mantissa}\times 10^{{{exponent}}}"), binds(power::PRODUCT))
        }
        None => Fragment(digits, binds(ATOM)),
    }
}

/// A letter or a Greek name takes what follows as a subscript; any other name is a word.
fn name(name: &str) -> String {
    let word = |text: &str| format!(r"\mathrm{{{}}}", text.replace('_', r"\_").replace('#', r"\#"));
    let stem =
        name.split('_').next().unwrap_or(name).trim_end_matches(|c: char| c.is_ascii_digit());
    let symbol = match stem {
        _ if name.contains('.') => return word(name),
        _ if GREEK.contains(&stem) => format!(r"\{stem} "),
        _ if stem.chars().count() == 1 => stem.into(),
        _ => return word(name),
    };
    match name[stem.len()..].trim_start_matches('_') {
        "" => symbol,
        subscript => format!("{symbol}_{{{}}}", word(subscript)),
    }
}

fn unary(operator: Unary, spelling: &str, x: &Fragment) -> Fragment {
    let between = |open: &str, close: &str| Fragment(format!("{open}{}{close}", x.0), ATOM);
    match operator {
        Unary::Negate => Fragment(format!("-{}", x.at_least(power::PRODUCT)), power::SUM),
        Unary::Not => Fragment(format!(r"\text{{not }}{}", x.at_least(power::SUM)), power::NOT),
        Unary::Sqrt => between(r"\sqrt{", "}"),
        Unary::Abs => between(r"\left|", r"\right|"),
        Unary::Floor => between(r"\left\lfloor ", r"\right\rfloor "),
        Unary::Ceil => between(r"\left\lceil ", r"\right\rceil "),
        _ => call(spelling, std::slice::from_ref(x)),
    }
}

fn binary(operator: Binary, a: &Fragment, b: &Fragment) -> Option<Fragment> {
    let (symbol, binds) = match operator {
        Binary::Divide => {
            return Some(Fragment(format!(r"\frac{{{}}}{{{}}}", a.0, b.0), power::SIGN));
        }
        Binary::Power => {
            let latex = format!("{{{}}}^{{{}}}", a.at_least(ATOM), b.0);
            return Some(Fragment(latex, power::EXPONENT));
        }
        Binary::Multiply if b.0 == name("deg") && a.0.parse::<f64>().is_ok() => {
            return Some(Fragment(format!(r"{}\text{{°}}", a.0), a.1.min(power::EXPONENT)));
        }
        Binary::Multiply => {
            let (a, b) = (a.at_least(power::PRODUCT), b.at_least(power::PRODUCT));
            let is_word = |part: &str| part.starts_with(r"\mathrm");
            let unclear = b.starts_with(|c: char| c.is_ascii_digit() || c == '.')
                || b.starts_with(r"\frac")
                || b.starts_with('{')
                || is_word(&a)
                || is_word(&b);
            let symbol = if unclear { r"\cdot " } else { r"\," };
            return Some(Fragment(format!("{a}{symbol}{b}"), power::PRODUCT));
        }
        Binary::Add => ("+", power::SUM),
        Binary::Subtract => ("-", power::SUM),
        Binary::Less => ("<", power::COMPARE),
        Binary::AtMost => (r"\le", power::COMPARE),
        Binary::Greater => (">", power::COMPARE),
        Binary::AtLeast => (r"\ge", power::COMPARE),
        Binary::Equal => ("=", power::COMPARE),
        Binary::NotEqual => (r"\ne", power::COMPARE),
        Binary::And => (r"\text{ and }", power::AND),
        Binary::Or => (r"\text{ or }", power::OR),
        Binary::Min | Binary::Max | Binary::Mod | Binary::Hypot | Binary::Atan2 => return None,
    };
    let left = a.at_least(binds + u8::from(binds == power::COMPARE));
    Some(Fragment(format!("{left} {symbol} {}", b.at_least(binds + 1)), binds))
}

fn call(function: &str, arguments: &[Fragment]) -> Fragment {
    let arguments: Vec<&str> = arguments.iter().map(|part| &*part.0).collect();
    Fragment(format!(r"\operatorname{{{function}}}{}", bracketed(&arguments.join(", "))), ATOM)
}
