//! Summaries of lists of numbers. Sums go from first to last, so a result's bits never change.

use crate::notebook::OverRows;

pub(crate) fn least(values: &[f64]) -> Option<f64> {
    values.iter().copied().min_by(f64::total_cmp)
}

pub(crate) fn greatest(values: &[f64]) -> Option<f64> {
    values.iter().copied().max_by(f64::total_cmp)
}

/// The least and the greatest; 0 and 0 of nothing.
pub(crate) fn extent(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.map(|x| (x, x)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 0.0))
}

pub(crate) fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

/// The standard deviation of a sample, with n − 1 degrees of freedom; `None` of fewer than two.
pub(crate) fn standard_deviation(values: &[f64]) -> Option<f64> {
    let mean = mean(values).filter(|_| values.len() > 1)?;
    let squares: f64 = values.iter().map(|x| (x - mean) * (x - mean)).sum();
    Some((squares / (values.len() - 1) as f64).sqrt())
}

/// The middle value, or the mean of the middle two; NaN of nothing.
pub(crate) fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    match values.len() {
        0 => f64::NAN,
        n if n % 2 == 1 => values[n / 2],
        n => values[n / 2 - 1].midpoint(values[n / 2]),
    }
}

/// The median of one or more times, and their interquartile range as a share of it.
pub(crate) fn median_and_spread(mut times: Vec<f64>) -> (f64, f64) {
    times.sort_by(f64::total_cmp);
    let [low, median, high] = [0.25, 0.5, 0.75].map(|share| {
        let place = share * (times.len() - 1) as f64;
        let [below, above] = [place.floor(), place.ceil()].map(|index| times[index as usize]);
        below + (above - below) * place.fract()
    });
    (median, (high - low) / median.max(f64::MIN_POSITIVE))
}

/// The slope of the least-squares line through the points (x, y).
pub(crate) fn slope(xs: &[f64], ys: &[f64]) -> f64 {
    let mean = mean(xs).unwrap_or(f64::NAN);
    let covariance: f64 = xs.iter().zip(ys).map(|(x, y)| (x - mean) * y).sum();
    let variance: f64 = xs.iter().map(|x| (x - mean) * (x - mean)).sum();
    covariance / variance
}

/// The summary that a study asks for by name; NaN of nothing.
pub(crate) fn reduce(how: OverRows, values: Vec<f64>) -> f64 {
    let summary = match how {
        OverRows::First => values.first().copied(),
        OverRows::Min => least(&values),
        OverRows::Max => greatest(&values),
        OverRows::Mean => mean(&values),
        OverRows::Median => Some(median(values)),
        OverRows::Std => standard_deviation(&values),
    };
    summary.unwrap_or(f64::NAN)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quartiles_lie_between_the_values_around_them() {
        // The quartiles of 1, 2, 4 and 8 are 1.75, 3 and 5.
        assert_eq!(median_and_spread(vec![8.0, 1.0, 4.0, 2.0]), (3.0, 3.25 / 3.0));
        assert_eq!(median_and_spread(vec![0.0]), (0.0, 0.0));
    }
}
