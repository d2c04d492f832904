//! What a fit found, for one engine and one combination of swept values.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::units::{self, Scale};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FitSummary {
    pub engine: String,
    /// The swept values, as `-P` takes them.
    pub case: Vec<String>,
    /// Those of `params`. Each row holds its own values of `each`.
    pub values: Vec<FittedValue>,
    /// Whether `errors` are the root mean squares of residuals, and not the mean of a measure.
    pub least_squares: bool,
    pub errors: Vec<FitError>,
    pub training_rows: usize,
    pub other_rows: usize,
    /// The cases disagree by more than the noise explains, so the standard errors come from their scatter.
    pub from_scatter: bool,
    /// How many rows it tried, whether or not the cache held them.
    pub simulations: usize,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FittedValue {
    pub name: String,
    pub unit: String,
    pub value: f64,
    /// Its standard error, where the data give one.
    pub sd: Option<f64>,
}

/// What the fitted values leave of one formula of the objective.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FitError {
    pub formula: String,
    pub unit: String,
    pub training: Option<f64>,
    pub others: Option<f64>,
}

impl FitSummary {
    /// "cpu, dt=0.001".
    pub fn subject(&self) -> String {
        [std::slice::from_ref(&self.engine), &self.case].concat().join(", ")
    }

    /// Each distinct warning of some fits, after the subjects of the first few that have it.
    pub fn warnings(fits: &[Self]) -> Vec<(String, &str)> {
        const NAMED: usize = 4;
        let all: BTreeSet<&String> = fits.iter().flat_map(|fit| &fit.warnings).collect();
        let subjects = |words: &String| {
            let having = fits.iter().filter(|fit| fit.warnings.contains(words));
            let mut named: Vec<String> = having.clone().take(NAMED).map(Self::subject).collect();
            named.extend(
                having.count().checked_sub(NAMED + 1).map(|more| format!("{} more", more + 1)),
            );
            named.join("; ")
        };
        all.into_iter().map(|words| (subjects(words), &**words)).collect()
    }
}

impl FittedValue {
    /// "0.3012 ± 0.0021": the error to two digits, and the value to the same place.
    pub fn spelt(&self) -> String {
        /// Beyond this many decimals, or before the point, the two are easier to read as they are.
        const DECIMALS: std::ops::RangeInclusive<f64> = 0.0..=6.0;
        let Some(sd) = self.sd else { return units::quantity_to(self.value, &self.unit, 5) };
        let Scale { factor, unit } = Scale::for_magnitude(self.value, &self.unit);
        let decimals = 1.0 - libm::log10(sd / factor).floor();
        if !DECIMALS.contains(&decimals) {
            let [value, sd] = [(self.value, 7), (sd, 2)]
                .map(|(x, digits)| units::quantity_to(x, &self.unit, digits));
            return format!("{value} ± {sd}");
        }
        let (decimals, value, sd) = (decimals as usize, self.value / factor, sd / factor);
        match unit.as_str() {
            "°" => format!("{value:.decimals$}° ± {sd:.decimals$}°"),
            _ => format!("{value:.decimals$} ± {sd:.decimals$} {unit}").trim_end().into(),
        }
    }
}
