//! Axes, as coordinates for plotters' charts.
//!
//! plotters' own axes have no place for zero on a log scale, and no ticks for a range under 2e-16,
//! which errors often are. Nor do they know units.

use std::collections::BTreeSet;
use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};

use crate::report::plot::figure::{LARGEST, MARGIN, Quantity, padded};
use crate::statistics::extent;
use crate::units::{self, Scale};

/// The share of a log axis that is set aside for values that have no logarithm.
const ZERO_STRIP: f64 = 0.09;
/// The steps that suit an axis in degrees, between the round ones of 10 and of 500.
const ANGLE_STEPS: [f64; 6] = [15.0, 30.0, 45.0, 90.0, 180.0, 360.0];

#[derive(Clone)]
pub(crate) struct Tick {
    pub value: f64,
    pub label: String,
}

#[derive(Clone, Default)]
pub(crate) struct Axis {
    /// The ends, as logarithms on a log axis.
    low: f64,
    high: f64,
    log: bool,
    /// The share of the axis, at its start, that holds zero and negative values.
    strip: f64,
    pub has_categories: bool,
    pub ticks: Vec<Tick>,
    pub title: String,
}

impl Axis {
    /// An axis that holds all the values, with about `wanted` ticks.
    pub fn fit(quantity: &Quantity, values: impl Iterator<Item = f64>, wanted: usize) -> Self {
        let largest = if quantity.log { f64::MAX } else { LARGEST };
        let values: Vec<f64> = values.filter(|value| (-LARGEST..largest).contains(value)).collect();
        if !quantity.categories.is_empty() {
            Self::of_categories(quantity)
        } else if quantity.log && values.iter().any(|&value| value > 0.0) {
            Self::logarithmic(quantity, &values, wanted.max(3))
        } else {
            let whole = values.iter().all(|value| value.fract() == 0.0);
            let (low, high) = padded(extent(values.into_iter()));
            let wanted = if whole { wanted.min((high - low) as usize) } else { wanted };
            Self::linear(quantity, (low, high), wanted)
        }
    }

    /// A linear axis with no ticks and no title.
    pub fn bare(low: f64, high: f64) -> Self {
        Self { low, high, ..Self::default() }
    }

    /// A linear axis with exactly these ends.
    pub fn linear(quantity: &Quantity, (low, high): (f64, f64), wanted: usize) -> Self {
        let largest = low.abs().max(high.abs());
        let Scale { factor, unit, .. } = Scale::for_magnitude(largest / 2.0, &quantity.unit);
        let title = match unit.as_str() {
            "" => quantity.title.clone(),
            unit => format!("{} ({unit})", quantity.title),
        };
        let rough = (high - low) / wanted.max(2) as f64;
        let angle =
            ANGLE_STEPS.into_iter().find(|step| (0.45 * step..1.25 * step).contains(&rough));
        let step =
            angle.filter(|_| unit == "°" && rough > 12.0).unwrap_or_else(|| round_step(rough));
        let first = (low / step - 1e-9).ceil();
        let label = |value: f64| tick_label(value / factor, step / factor, largest / factor);
        let ticks = (0..4 * wanted.max(2))
            .map(|index| (first + index as f64) * step)
            .take_while(|&value| value <= high + step * 1e-9)
            .map(|value| Tick { value, label: label(value) });
        match Vec::from_iter(ticks) {
            // One number alone gives no scale.
            ticks if ticks.len() < 2 && wanted < 4 => {
                Self::linear(quantity, (low, high), wanted + 1)
            }
            ticks => Self { ticks, title, ..Self::bare(low, high) },
        }
    }

    pub fn of_categories(quantity: &Quantity) -> Self {
        let tick = |(index, label): (u32, _)| Tick { value: index.into(), label };
        let ticks = (0..).zip(quantity.categories.clone()).map(tick).collect();
        let high = quantity.categories.len() as f64 - 0.5;
        Self {
            ticks,
            title: quantity.title.clone(),
            has_categories: true,
            ..Self::bare(-0.5, high)
        }
    }

    fn logarithmic(quantity: &Quantity, values: &[f64], wanted: usize) -> Self {
        let positive = || values.iter().copied().filter(|&value| value > 0.0);
        let (least, most) = extent(positive().map(libm::log10));
        let margin = ((most - least) * MARGIN).max((0.7 - (most - least)) / 2.0);
        let (low, high) = (least - margin, most + margin);
        let strip = if positive().count() < values.len() { ZERO_STRIP } else { 0.0 };
        let label = if values.iter().any(|&value| value < 0.0) { "≤ 0" } else { "0" };
        let zero = (strip > 0.0).then(|| Tick { value: 0.0, label: label.into() });
        let marked = whole_values(values, high - low, wanted)
            .unwrap_or_else(|| decade_ticks(low, high, wanted));
        let plain = marked.iter().all(|value| (1e-3..1e5).contains(value));
        let tick = |value| Tick { value, label: log_label(value, &quantity.unit, plain) };
        let ticks = zero.into_iter().chain(marked.into_iter().map(tick)).collect();
        Self { log: true, strip, ticks, title: quantity.title.clone(), ..Self::bare(low, high) }
    }

    /// The same grid, for a panel that shares the labels of the one under it.
    pub fn unlabelled(mut self) -> Self {
        self.ticks.iter_mut().for_each(|tick| tick.label.clear());
        Self { title: String::new(), ..self }
    }

    pub(super) fn is_log(&self) -> bool {
        self.log
    }

    /// Where a value falls, from 0 to 1 if it is in range.
    pub fn share(&self, value: f64) -> f64 {
        if self.is_apart(value) {
            return self.strip * 0.4;
        }
        let value = if self.log && value.is_finite() { libm::log10(value) } else { value };
        self.strip + (1.0 - self.strip) * (value - self.low) / (self.high - self.low)
    }

    /// The inverse of [`Self::share`], with the log scale continued into the strip for zero.
    pub fn value_at(&self, share: f64) -> f64 {
        let value = self.low + (self.high - self.low) * (share - self.strip) / (1.0 - self.strip);
        if self.log { libm::pow(10.0, value) } else { value }
    }

    /// The value at which the axis is broken, if it has a strip for zero.
    pub fn gap(&self) -> Option<f64> {
        (self.strip > 0.0).then(|| self.base())
    }

    /// Whether the value lies in the strip for zero.
    pub fn is_apart(&self, value: f64) -> bool {
        self.log && (f64::MIN..=0.0).contains(&value)
    }

    /// The value at which bars start.
    pub fn base(&self) -> f64 {
        if self.log { self.value_at(self.strip * 0.85) } else { self.low.max(0.0).min(self.high) }
    }
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (start, end): (i32, i32)) -> i32 {
        // A curve may leave the chart. It is clipped there, but its coordinates must stay small.
        start + (self.share(*value).clamp(-10.0, 11.0) * f64::from(end - start)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let most = hint.max_num_points();
        let stride = self.ticks.len().div_ceil(most.max(1)).max(1);
        self.ticks.iter().step_by(stride).take(most).map(|tick| tick.value).collect()
    }

    fn range(&self) -> Range<f64> {
        self.value_at(0.0)..self.value_at(1.0)
    }
}

/// The nearest of 1, 2 and 5 times a power of ten.
pub(crate) fn round_step(step: f64) -> f64 {
    let decade = libm::pow(10.0, libm::log10(step).floor());
    decade
        * match step / decade {
            ..1.5 => 1.0,
            ..3.2 => 2.0,
            ..7.1 => 5.0,
            _ => 10.0,
        }
}

/// All the labels of an axis have the same form, and the digits that its step needs.
fn tick_label(value: f64, step: f64, largest: f64) -> String {
    let decade = |x: f64| (libm::log10(x) + 1e-9).floor();
    let text = if value.abs() < step * 1e-6 {
        "0".into()
    } else if (1e-3..1e7).contains(&largest) {
        format!("{value:.*}", (-decade(step)).max(0.0) as usize)
    } else {
        power_of_ten(value, (decade(value.abs()) - decade(step)).max(0.0) as usize)
    };
    text.replace('-', "−")
}

/// A sweep over a few whole numbers, such as 1, 64 and 1024 worlds, has its ticks at those.
fn whole_values(values: &[f64], decades: f64, wanted: usize) -> Option<Vec<f64>> {
    let whole = |&value: &f64| (value.fract() == 0.0 && value <= 1e5).then_some(value as u32);
    let positive = values.iter().filter(|&&value| value > 0.0);
    let distinct: BTreeSet<u32> = positive.map(whole).collect::<Option<_>>()?;
    let distinct: Vec<f64> = distinct.into_iter().map(f64::from).collect();
    let apart = |pair: &[f64]| libm::log10(pair[1] / pair[0]) > decades / (2 * wanted) as f64;
    ((2..=wanted + 2).contains(&distinct.len()) && distinct.windows(2).all(apart))
        .then_some(distinct)
}

fn decade_ticks(low: f64, high: f64, wanted: usize) -> Vec<f64> {
    let per_decade = wanted as f64 / (high - low);
    let mantissas: &[f64] = match per_decade {
        ..2.2 if high - low >= 2.0 => &[1.0],
        ..3.0 if high - low >= 1.1 => &[1.0, 3.0],
        _ if high - low < 1.0 => &[1.0, 2.0, 3.0, 5.0, 7.0],
        _ => &[1.0, 2.0, 5.0],
    };
    let stride = (0.8 / per_decade).ceil().max(1.0) as i32;
    let decades = (low.floor() as i32..=high.ceil() as i32).filter(|power| power % stride == 0);
    decades
        .flat_map(|power| mantissas.iter().map(move |m| m * libm::pow(10.0, f64::from(power))))
        .filter(|&value| (low..=high).contains(&libm::log10(value)))
        .collect()
}

/// "10 µm" where the unit takes a prefix, else "10⁻⁵", or "0.01" if all the ticks are `plain`.
fn log_label(value: f64, unit: &str, plain: bool) -> String {
    if plain || Scale::for_magnitude(value, unit).factor != 1.0 {
        return units::quantity_to(value, unit, 5);
    }
    let unit = units::typeset(unit);
    if !unit.is_empty() && (0.09..1e3).contains(&value) {
        return units::quantity(value, &unit);
    }
    format!("{} {unit}", power_of_ten(value, 0).trim_start_matches("1×")).trim_end().into()
}

/// "2.5×10⁻⁷", with so many decimals.
fn power_of_ten(value: f64, decimals: usize) -> String {
    let scientific = format!("{value:.decimals$e}");
    let (mantissa, power) = scientific.split_once('e').unwrap_or(("1", "0"));
    format!("{mantissa}×10{}", String::from_iter(power.chars().filter_map(units::superscript)))
}
