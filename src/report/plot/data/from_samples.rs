//! The data in a plot over time: dots at their own samples.

use super::PlotInput;
use super::figure::{Figure, Key, Point, Sample, Series};
use super::looks::shared_key;
use super::style::{BAND, INK, Style};
use crate::report::rows::joined;
use crate::results::{Trace, Traces};

/// A row's dots of the curve with this index among the plot's `y` and `expect`, if it reads data.
pub(super) fn dots(trace: &Trace, curve: usize) -> Option<Vec<Point>> {
    let dots = trace.dots.iter().find(|dots| dots.curve == curve)?;
    Some(dots.points.iter().map(|&[x, y]| Point::new(x, y)).filter(Point::is_drawable).collect())
}

/// Adds the curves with these indices, which read data and no simulation. Rows that share a trial
/// share its dots. `line_of` gives the series that a row's nth such curve is to be compared with,
/// whose colour the dots take if no other shares them.
pub(super) fn add_data(
    figure: &mut Figure,
    input: &PlotInput<'_>,
    traces: &Traces,
    curves: &[usize],
    line_of: impl Fn(usize, usize) -> Option<usize>,
) {
    let formulas: Vec<_> = input.plot.y.iter().chain(&input.plot.expect).collect();
    for (nth, &curve) in curves.iter().enumerate() {
        let mut distinct: Vec<(Vec<Point>, Option<usize>)> = Vec::new();
        for trace in &traces.rows {
            let (own, line) = (dots(trace, curve).unwrap_or_default(), line_of(trace.row, nth));
            match distinct.iter_mut().find(|known| known.0 == own) {
                Some((_, known)) => *known = known.filter(|_| *known == line),
                None => distinct.push((own, line)),
            }
        }
        let plain = Style { colour: [INK, BAND][nth % 2], ..Style::LINE.of_samples() };
        let usual = Key::new(format!("{} (data)", formulas[curve].text()), plain, Sample::Dots);
        let (key, look) = shared_key(input, curve, usual);
        // Dots in the colour of a lone line would hide it.
        let has_many = distinct.len() > 1;
        for (points, line) in distinct {
            let line = line.filter(|_| has_many).map(|index| &figure.series[index]);
            let keys =
                line.iter().flat_map(|line| &line.keys).copied().chain([figure.legend.len()]);
            figure.series.push(Series {
                label: joined(
                    [key.label.clone()].into_iter().chain(line.map(|own| own.label.clone())),
                ),
                style: line.map_or(key.style, |line| {
                    Style { colour: line.style.colour, ..plain }.with(look)
                }),
                keys: keys.collect(),
                strokes: vec![points],
                residuals: Vec::new(),
                settings: Vec::new(),
                is_dots: true,
            });
        }
        figure.legend.push(key);
    }
}

/// What to say if not all samples are drawn.
pub(super) fn thinning(traces: &Traces) -> Option<String> {
    let stride = traces.rows.iter().flat_map(|trace| &trace.dots).map(|dots| dots.stride).max()?;
    (stride > 1).then(|| format!("The dots are as few as one sample in {stride}."))
}
