//! The style of each series, and the legend that explains them.

use super::PlotInput;
use super::figure::{Key, Sample, Series};
use super::palette::Palette;
use super::series::{SeriesRows, SeriesSet, place_in};
use super::style::{DASHES, MARKERS, MUTED, Style};
use crate::notebook::{LabelPart, Look};
use crate::report::rows::joined;

/// A series without points for each of the set's, and the legend. `adapt` suits a series to its
/// kind of plot, before the study has its say.
pub(super) fn dress(
    set: &SeriesSet,
    palette: &Palette,
    adapt: impl Fn(&SeriesRows, &mut Series),
) -> (Vec<Series>, Vec<Key>) {
    let colours: Vec<_> = set.hues.iter().map(|hue| palette.colour(hue)).collect();
    let is_varied = set.variants.len() > 1;
    let markers = palette.choices(if is_varied { &set.variants } else { &set.hues }, MARKERS.len());
    let dashes = palette.choices(&set.variants, DASHES.len());
    let series = |own: &SeriesRows| {
        let (hue, variant, colour) = (own.hue, own.variant, colours[own.hue]);
        // Where colours run out, or two engines have the same, markers and dashes must tell more.
        let repeats = colours[..hue].iter().filter(|&&other| other == colour).count();
        let shift = repeats * set.variants.len();
        let (marker, dash) = match is_varied {
            true => (markers[variant] + shift, dashes[variant] + shift),
            false => (markers[hue], repeats),
        };
        let style = Style {
            colour,
            marker: MARKERS[marker % MARKERS.len()],
            dash: DASHES[dash % DASHES.len()],
            hue,
            hues: set.hues.len(),
            variant,
            ..Style::LINE
        };
        let mut series = Series::new(joined(set.labels(own)), style);
        adapt(own, &mut series);
        Series { style: series.style.with(own.look), ..series }
    };
    let mut series: Vec<Series> = set.all.iter().map(series).collect();
    let legend = is_varied.then(|| by_facet(set, &mut series)).flatten();
    let legend = legend.unwrap_or_else(|| by_series(&mut series));
    (series, legend)
}

fn sample(series: &Series) -> Sample {
    if series.is_dots { Sample::Dots } else { Sample::Series }
}

fn by_series(series: &mut [Series]) -> Vec<Key> {
    let mut legend = Vec::new();
    for own in series {
        let key = Key::new(own.label.clone(), own.style.apart(), sample(own));
        own.keys = vec![place_in(&mut legend, key)];
    }
    legend
}

/// An entry for each hue, and a grey one for each variant. `None` if the study names or styles
/// series so that those would not be true of all.
fn by_facet(set: &SeriesSet, series: &mut [Series]) -> Option<Vec<Key>> {
    let hues = set.hues.len();
    let places = |own: &SeriesRows| [own.hue, hues + own.variant];
    let has_lines = series.iter().any(|own| own.style.width > 0.0);
    let plain = if has_lines { Style::LINE } else { Style { width: 0.0, ..Style::LINE } };
    let mut legend: Vec<Option<Key>> = vec![None; hues + set.variants.len()];
    for (own, series) in set.all.iter().zip(&*series) {
        let [hue, variant] = set.labels(own);
        let grey = Style { colour: MUTED, ..series.style.apart() };
        let keys = [
            Key::new(hue, Style { colour: series.style.colour, ..plain }, Sample::Series),
            Key { is_variant: true, ..Key::new(variant, grey, sample(series)) },
        ];
        for (place, key) in places(own).into_iter().zip(keys) {
            if *legend[place].get_or_insert_with(|| key.clone()) != key {
                return None;
            }
        }
    }
    set.all.iter().zip(series).for_each(|(own, series)| series.keys = places(own).into());
    legend.into_iter().collect()
}

/// The legend's entry for an `expect`, or for a curve of data, by its index among the plot's `y` and
/// then its `expect`. `usual` is that entry before the study has its say.
pub(super) fn shared_key(input: &PlotInput<'_>, curve: usize, usual: Key) -> (Key, Look) {
    let (mut label, mut look) = (usual.label, Look::default());
    for rule in input.plot.series.iter().filter(|rule| rule.curves.contains(&curve)) {
        look = look.under(rule.look);
        if let Some([LabelPart::Text(text)]) = rule.label.as_deref() {
            label.clone_from(text);
        }
    }
    (Key { label, style: usual.style.with(look), ..usual }, look)
}

/// Adds the entry for the plot's `expect` with this index, unless it is there, and gives its place.
pub(super) fn answer_key(input: &PlotInput<'_>, expect: usize, legend: &mut Vec<Key>) -> usize {
    let usual = Key::new("analytic".into(), Style::ANALYTIC, Sample::Curve);
    place_in(legend, shared_key(input, input.plot.y.len() + expect, usual).0)
}
