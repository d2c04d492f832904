//! A plot's `[[series]]` tables, which give series their own names and styles.

use super::show::{Plot, PlotKind};
use crate::input::toml::{self, Item, Word};
use crate::input::{Result, Span};
use crate::notebook::Expr;
use crate::notebook::scope::{Over, Scope};

const KEYS: &[&str] =
    &["where", "y", "label", "colour", "color", "line", "marker", "width", "size"];
/// Okabe and Ito's colours under their plain names, with black and grey.
const COLOURS: &[(&str, u32)] = &[
    ("black", 0x000000),
    ("grey", 0x999999),
    ("gray", 0x999999),
    ("blue", 0x0072B2),
    ("sky", 0x56B4E9),
    ("green", 0x009E73),
    ("yellow", 0xF0E442),
    ("orange", 0xE69F00),
    ("red", 0xD55E00),
    ("purple", 0xCC79A7),
];
const LINES: &[(&str, LineStyle)] = &[
    ("solid", LineStyle::Solid),
    ("dashed", LineStyle::Dashed),
    ("dotted", LineStyle::Dotted),
    ("dash-dot", LineStyle::DashDot),
    ("none", LineStyle::None),
];
const MARKERS: &[(&str, MarkerShape)] = &[
    ("circle", MarkerShape::Circle),
    ("square", MarkerShape::Square),
    ("triangle", MarkerShape::Triangle),
    ("diamond", MarkerShape::Diamond),
    ("wedge", MarkerShape::Wedge),
    ("cross", MarkerShape::Cross),
    ("plus", MarkerShape::Plus),
    ("star", MarkerShape::Star),
    ("dot", MarkerShape::Dot),
    ("none", MarkerShape::None),
];

/// One way in which a plot's series differ.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Facet {
    Column(String),
    /// In which of the plot's `y` they show.
    Y,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LineStyle {
    Solid,
    Dashed,
    Dotted,
    DashDot,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MarkerShape {
    Circle,
    Square,
    Triangle,
    Diamond,
    Wedge,
    Cross,
    Plus,
    Star,
    Dot,
    None,
}

/// What a study sets of a series' style.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Look {
    /// As 0xRRGGBB.
    pub colour: Option<u32>,
    pub line: Option<LineStyle>,
    pub marker: Option<MarkerShape>,
    /// Of the line and of the markers, as multiples of the usual.
    pub width: Option<f64>,
    pub size: Option<f64>,
}

#[derive(Clone, Debug)]
pub(crate) enum LabelPart {
    Text(String),
    /// A `{= formula}`, whose value in the series' rows stands in its place.
    Value(Expr),
}

/// One `[[series]]`.
#[derive(Clone, Debug)]
pub(crate) struct SeriesRule {
    pub filter: Option<Expr>,
    /// Indices among the plot's `y` and then its `expect`. Without any, it is for every simulated `y`.
    pub curves: Vec<usize>,
    pub label: Option<Vec<LabelPart>>,
    pub look: Look,
}

impl Facet {
    /// Reads `colour_by`.
    pub(super) fn read(item: &Item, plot: &Plot) -> Result<Self> {
        let Word { text, span } = item.word()?;
        let columns = plot.by.iter().map(String::as_str).filter(|&name| name != "engine");
        match &*text {
            name if name == "engine" || plot.by.contains(&text) => Ok(Self::Column(text)),
            "y" => Ok(Self::Y),
            _ => Err(span.unknown("column of `by`", &text, columns.chain(["engine", "y"]))),
        }
    }
}

impl Look {
    /// With what a later table sets in place of its own.
    pub fn under(self, later: Self) -> Self {
        Self {
            colour: later.colour.or(self.colour),
            line: later.line.or(self.line),
            marker: later.marker.or(self.marker),
            width: later.width.or(self.width),
            size: later.size.or(self.size),
        }
    }

    fn read(table: &toml::Table, scope: &mut Scope<'_>) -> Result<Self> {
        let mut factor = |key| {
            let allowed = |factor| (0.1..=5.0).contains(&factor);
            table.read(key, |item| scope.constant(item, "from 0.1 to 5 times the usual", allowed))
        };
        Ok(Self {
            colour: table.one_of(&["colour", "color"])?.map(|own| colour(own.1)).transpose()?,
            line: table.read("line", |item| item.choice("line", LINES))?,
            marker: table.read("marker", |item| item.choice("marker", MARKERS))?,
            width: factor("width")?,
            size: factor("size")?,
        })
    }
}

impl SeriesRule {
    pub(super) fn read(table: &toml::Table, plot: &Plot, scope: &mut Scope<'_>) -> Result<Self> {
        table.allow(KEYS)?;
        let rule = Self {
            filter: scope.optional(table, "where")?,
            curves: table.each("y", |item| curves(item, plot))?.concat(),
            label: table.read("label", |item| label(&item.word()?, scope))?,
            look: Look::read(table, scope)?,
        };
        let is_shared = |&curve: &usize| curve >= plot.y.len() || plot.is_beside(curve, scope.grid);
        let is_analytic =
            |&curve: &usize| curve >= plot.y.len() && !plot.is_beside(curve, scope.grid);
        let (unused, what): (&[&str], _) = match plot.kind {
            PlotKind::Heatmap => (&KEYS[3..], "a heatmap's panel has only a `label`"),
            _ if rule.curves.iter().any(is_analytic) => {
                (&["marker", "size"], "an analytic curve has no markers")
            }
            PlotKind::Bar => (&KEYS[5..], "a bar has only a `label` and a `colour`"),
            PlotKind::Histogram => (&["marker", "size"], "a histogram has no markers"),
            _ => (&[], ""),
        };
        if let Some(item) = unused.iter().find_map(|key| table.get(key)) {
            return item.span.refuse(what, "take this key out");
        }
        if let Some(formula) = rule.formulas().next().filter(|_| rule.curves.iter().any(is_shared))
        {
            let message = "an `expect` or a curve of data has one name and style for all rows";
            return formula.span.refuse(message, "take this out");
        }
        Ok(rule)
    }

    fn formulas(&self) -> impl Iterator<Item = &Expr> {
        let values = self.label.iter().flatten().filter_map(|part| match part {
            LabelPart::Value(formula) => Some(formula),
            LabelPart::Text(_) => None,
        });
        self.filter.iter().chain(values)
    }

    /// Whether it picks or names series by this facet.
    pub fn reads(&self, facet: &Facet) -> bool {
        match facet {
            Facet::Y => !self.curves.is_empty(),
            Facet::Column(name) => self.formulas().any(|own| own.names().any(|read| read == name)),
        }
    }
}

/// The curves that a table's `y` names: one by its formula, or with "expect" all the answers.
fn curves(item: &Item, plot: &Plot) -> Result<Vec<usize>> {
    let Word { text, span } = item.word()?;
    let squeezed = |text: &str| text.replace(char::is_whitespace, "");
    let all: Vec<&str> = plot.y.iter().chain(&plot.expect).map(|own| own.text()).collect();
    match all.iter().position(|own| squeezed(own) == squeezed(&text)) {
        Some(curve) => Ok(vec![curve]),
        None if text == "expect" && !plot.expect.is_empty() => {
            Ok((plot.y.len()..all.len()).collect())
        }
        None => {
            let every_answer = (!plot.expect.is_empty()).then_some("expect");
            Err(span.unknown("curve", &text, all.into_iter().chain(every_answer)))
        }
    }
}

fn colour(item: &Item) -> Result<u32> {
    const HINT: &str = "write red, green and blue as six hexadecimal digits, as in \"#0072B2\"";
    let Word { text, span } = item.word()?;
    let Some(digits) = text.strip_prefix('#') else {
        return span.choose("colour", &text, COLOURS).map_err(|error| error.hint(HINT));
    };
    let digits: String = match digits.len() {
        3 => digits.chars().flat_map(|digit| [digit; 2]).collect(),
        _ => digits.into(),
    };
    match hex::decode(digits).as_deref() {
        Ok(&[red, green, blue]) => Ok(u32::from_be_bytes([0, red, green, blue])),
        _ => span.refuse(format!("`{text}` is not a colour"), HINT),
    }
}

fn label(Word { text, span }: &Word, scope: &mut Scope<'_>) -> Result<Vec<LabelPart>> {
    let place = |range| -> Span { span.part_of(text, range) };
    let (mut parts, mut done) = (Vec::new(), 0);
    while let Some(open) = text[done..].find("{=").map(|at| done + at) {
        let Some(close) = text[open..].find('}').map(|at| open + at) else {
            return place(open..open + 2).refuse("this value never ends", "write `{= formula}`");
        };
        let value = Expr::parse(&text[open + 2..close], place(open + 2..close))?.without_draws()?;
        scope.check(&value, Over::Table)?;
        parts.extend([LabelPart::Text(text[done..open].into()), LabelPart::Value(value)]);
        done = close + 1;
    }
    parts.push(LabelPart::Text(text[done..].into()));
    Ok(parts)
}
