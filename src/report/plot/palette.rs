//! Which colour each engine has in every report, and each other value in all of one page.

use std::collections::HashMap;

use plotters::style::RGBColor;

use super::style::{INK, hex, rgb};
use crate::notebook::Facet;

/// Okabe and Ito's palette, which people with any common colour blindness can tell apart. It runs out
/// after Steel, so the later engines rely on their markers too.
const ENGINES: &[(&str, u32)] = &[
    ("cpu", 0x0072B2),
    ("cpu64", 0xE69F00),
    ("gpu", 0x009E73),
    ("mujoco", 0xD55E00),
    ("rapier", 0xCC79A7),
    ("bullet", 0x56B4E9),
    ("steel", 0x8C821E),
    ("physx", 0x5FB000),
    ("drake", 0xC2183C),
    ("xpbd", 0x8A8F98),
    ("kamino", 0x8455D6),
];

/// Paul Tol's colours, for values that are not engines. The first seven are safe in the same way.
const OTHERS: [u32; 10] = [
    0xEE6677, 0x4477AA, 0x228833, 0xCCBB44, 0xAA3377, 0x66CCEE, 0x999999, 0xEE7733, 0x44AA99,
    0x997700,
];

/// An engine's colour. A preset is a shade of its family's.
fn engine_colour(name: &str) -> RGBColor {
    let known = |name: &str| ENGINES.iter().find(|own| own.0 == name).map(|own| rgb(own.1));
    let hash = name.bytes().fold(0usize, |sum, byte| (sum * 31 + usize::from(byte)) % 9973);
    let family = name.split_once('-').and_then(|(family, _)| known(family));
    let shade = |colour| mix(colour, INK, 0.3 + 0.08 * (hash % 3) as f64);
    known(name).or(family.map(shade)).unwrap_or(rgb(OTHERS[hash % OTHERS.len()]))
}

/// The same for a page.
pub(crate) fn engine_hex(name: &str) -> String {
    hex(engine_colour(name))
}

fn mix(from: RGBColor, to: RGBColor, share: f64) -> RGBColor {
    let channel = |a: u8, b: u8| (f64::from(a) + (f64::from(b) - f64::from(a)) * share) as u8;
    RGBColor(channel(from.0, to.0), channel(from.1, to.1), channel(from.2, to.2))
}

/// What sets a series apart in one way, such as `mu` being 0.5.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Trait {
    pub facet: Facet,
    /// It is the same wherever a reader would take it for the same: a number with its column's name,
    /// but a word by itself, as in the legend.
    pub value: String,
}

#[derive(Default)]
pub(super) struct Palette {
    /// Each trait's place among the colours, which also picks its marker and its dashes.
    slots: HashMap<String, usize>,
    /// The colours that the study sets.
    given: HashMap<String, RGBColor>,
}

impl Palette {
    /// Each of the `legends` lists traits that one figure has to tell apart. A trait takes the slot
    /// that the fewest of those beside it have, and then the fewest other values of its column.
    pub fn new(legends: &[Vec<Trait>], given: impl IntoIterator<Item = (Trait, RGBColor)>) -> Self {
        let mut palette = Self::default();
        for (own, colour) in given {
            palette.given.entry(own.value).or_insert(colour);
        }
        let mut holders: HashMap<&str, Vec<&[Trait]>> = HashMap::new();
        for legend in legends {
            legend.iter().for_each(|own| holders.entry(&own.value).or_default().push(legend));
        }
        let mut uses: HashMap<&Facet, [usize; OTHERS.len()]> = HashMap::new();
        for own in legends.iter().flatten() {
            if palette.slots.contains_key(&own.value) {
                continue;
            }
            let mut beside = [0; OTHERS.len()];
            let neighbours = holders[&*own.value].iter().copied().flatten();
            neighbours
                .filter_map(|other| palette.slots.get(&other.value))
                .for_each(|&slot| beside[slot] += 1);
            let uses = uses.entry(&own.facet).or_default();
            let slot =
                (0..OTHERS.len()).min_by_key(|&slot| (beside[slot], uses[slot])).unwrap_or(0);
            uses[slot] += 1;
            palette.slots.insert(own.value.clone(), slot);
        }
        palette
    }

    pub fn colour(&self, own: &Trait) -> RGBColor {
        match (self.given.get(&own.value), &own.facet) {
            (Some(&colour), _) => colour,
            (None, Facet::Column(name)) if name == "engine" => engine_colour(&own.value),
            (None, _) => rgb(OTHERS[self.slot(own)]),
        }
    }

    fn slot(&self, own: &Trait) -> usize {
        self.slots.get(&own.value).copied().unwrap_or(0)
    }

    /// Which of `count` markers or dashes each trait takes: that of its slot, if those all differ.
    pub fn choices(&self, traits: &[Trait], count: usize) -> Vec<usize> {
        let own: Vec<usize> = traits.iter().map(|own| self.slot(own) % count).collect();
        let differ = own.iter().enumerate().all(|(index, choice)| !own[..index].contains(choice));
        if differ { own } else { (0..traits.len()).map(|index| index % count).collect() }
    }
}
