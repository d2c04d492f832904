//! Products, quotients and powers of symbols: `kg*m^2/s`, `m s⁻¹`, `N/(m·s)`.

use super::symbols::{self, Product};
use crate::units::superscript;

/// No unit is longer, in bytes. This also bounds the depth of its brackets.
const LONGEST: usize = 64;
const TIMES: [char; 7] = ['*', '·', '⋅', '∙', '×', '.', '-'];

pub(super) fn parse(text: &str) -> Option<Product> {
    let text = plain_powers(Some(text).filter(|text| text.len() <= LONGEST)?);
    let mut rest = text.as_str();
    quotient(&mut rest).filter(|_| rest.is_empty())
}

/// Writes `s⁻²` and `s**-2` as `s-2` and `s^-2`.
fn plain_powers(text: &str) -> String {
    let lower = |c| "-0123456789".chars().find(|&low| superscript(low) == Some(c)).unwrap_or(c);
    text.replace("**", "^").replace('−', "-").chars().map(lower).collect()
}

/// Takes one of these characters, and the spaces before it.
fn take(rest: &mut &str, any: &[char]) -> bool {
    *rest = rest.trim_start();
    rest.strip_prefix(any).map(|after| *rest = after).is_some()
}

/// All that follows a `/` divides, as in `J/kg K`, unless a `*` says otherwise, as in `N/m*s`.
fn quotient(rest: &mut &str) -> Option<Product> {
    let (mut product, mut sign) = (Product::ONE, 1);
    // `/s` is short for `1/s`.
    if take(rest, &['/']) {
        sign = -1;
    }
    loop {
        product = product.times(power(rest)?, sign)?;
        if take(rest, &['/']) {
            sign = -1;
        } else if take(rest, &['*']) {
            sign = 1;
        } else if !take(rest, &TIMES) && (rest.is_empty() || rest.starts_with(')')) {
            return Some(product);
        }
    }
}

fn power(rest: &mut &str) -> Option<Product> {
    if take(rest, &['(']) {
        let inner = quotient(rest).filter(|_| take(rest, &[')']))?;
        return Product::ONE.times(inner, exponent(rest)?);
    }
    if let Some(after) = rest.strip_prefix("10^") {
        *rest = after;
        return Some(Product { decades: integer(rest)?, ..Product::ONE });
    }
    if let Some(after) = rest.strip_prefix('1').filter(|r| !r.starts_with(char::is_numeric)) {
        *rest = after;
        return Some(Product::ONE);
    }
    let is_part = |c: char| c.is_alphabetic() || "°˚%‰₀".contains(c);
    let mut end = rest.find(|c| !is_part(c)).unwrap_or(rest.len());
    // The 0 of `g0` is no power.
    end += usize::from(rest[end..].starts_with('0'));
    let (symbol, after) = rest.split_at(end);
    *rest = after;
    let exponent = exponent(rest)?;
    // In `kgm^2` the power is the metre's alone, and `ms^-1` is metres per second.
    let first = match symbol {
        "kgm" => "kg",
        "ms" if exponent < 0 => "m",
        "Nm" | "Ns" => "N",
        _ => return Product::ONE.times(symbols::look_up(symbol)?, exponent),
    };
    symbols::look_up(first)?.times(symbols::look_up(&symbol[first.len()..])?, exponent)
}

/// `^2`, `^(-1)`, `2` or `-1`, or else 1.
fn exponent(rest: &mut &str) -> Option<i32> {
    let Some(after) = rest.strip_prefix('^') else { return Some(integer(rest).unwrap_or(1)) };
    *rest = after;
    let is_bracketed = take(rest, &['(', '{']);
    integer(rest).filter(|_| !is_bracketed || take(rest, &[')', '}']))
}

fn integer(rest: &mut &str) -> Option<i32> {
    let sign = usize::from(rest.starts_with(['-', '+']));
    let (digits, after) =
        rest.split_at(sign + rest[sign..].bytes().take_while(u8::is_ascii_digit).count());
    let integer: i8 = digits.parse().ok()?;
    *rest = after;
    Some(integer.into())
}
