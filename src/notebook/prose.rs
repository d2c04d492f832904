//! Prose and captions, and the values inside them: `` `{= max(creep) where mu > 0.5}` ``.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use pulldown_cmark::{Event, Parser};

use super::cells::measure::OVER_ROWS;
use super::parameters::separators;
use super::scope::Over;
use super::{Expr, Grid, OverRows, Run, markdown};
use crate::formula::{self, Program};
use crate::input::{Result, Span, limits};

/// Markdown, with the inline values that it holds.
#[derive(Clone, Debug)]
pub(crate) struct Prose {
    pub markdown: String,
    pub inlines: Vec<Inline>,
}

/// A formula of parameters, and of reductions over a run's rows.
#[derive(Clone, Debug)]
pub(crate) struct Inline {
    /// The content of its code span.
    pub code: String,
    /// The run that its aggregates read.
    pub run: Option<usize>,
    pub aggregates: Vec<Aggregate>,
    pub filter: Option<Expr>,
    /// Its SI unit, where that of what it reads settles it; otherwise empty.
    pub unit: String,
    /// For each parameter in it that `-P` sweeps: the value that it takes, such as "mu = 0.3".
    pub first_of: Vec<String>,
    /// Reads the aggregates, and then `parameters`.
    program: Program,
    parameters: Vec<f64>,
    /// Its formula, in which each of the `holes` names an aggregate.
    pub(super) outer: Expr,
    pub(super) holes: Vec<String>,
    /// The prose goes on with "rad", so the number must be in radians.
    pub(super) precedes_radians: bool,
}

/// One `max(creep)`, or one `argmax(engine, creep)`.
#[derive(Clone, Debug)]
pub(crate) struct Aggregate {
    pub reduce: OverRows,
    pub value: Expr,
    /// For `argmin` and `argmax`: what they give, of the row in which `value` is least or greatest.
    pub gives: Option<Expr>,
}

const ARG_REDUCTIONS: &[(&str, OverRows)] = &[("argmin", OverRows::Min), ("argmax", OverRows::Max)];

/// The call of a reduction in an inline value's text.
struct Call {
    reduce: OverRows,
    whole: Range<usize>,
    gives: Option<Range<usize>>,
    value: Range<usize>,
}

/// What inline values see at one place in the study.
pub(super) struct Surroundings<'a> {
    /// The parameters of the `params` cells above, made on demand.
    pub params: &'a dyn Fn() -> Result<Arc<Grid>>,
    pub runs: &'a mut [Run],
    /// The one that reductions read: the nearest above, unless the value names one.
    pub run: Option<usize>,
}

impl Prose {
    /// Text of our own, without inline values.
    pub(super) fn plain(markdown: &str) -> Self {
        Self { markdown: markdown.into(), inlines: Vec::new() }
    }

    /// `span` is where the text stands.
    pub(super) fn read(markdown: &str, span: &Span, around: &mut Surroundings<'_>) -> Result<Self> {
        let (mut inlines, mut before_radians) = (Vec::<Inline>::new(), BTreeSet::new());
        for (event, range) in Parser::new_ext(markdown, markdown::OPTIONS).into_offset_iter() {
            match event {
                Event::Code(code) if code.trim_start().starts_with("{=") => {
                    let start = range.start + markdown[range.clone()].find("{=").unwrap_or(0);
                    let span = span.part_of(markdown, start..start + code.trim().len());
                    inlines.push(Inline::read(&code, &span, around)?);
                    let mut after =
                        markdown[range.end..].trim_start().split(|c: char| !c.is_alphabetic());
                    if matches!(after.next(), Some("rad" | "radian" | "radians")) {
                        before_radians.insert(code.into_string());
                    }
                }
                Event::InlineMath(latex) | Event::DisplayMath(latex)
                    if nesting(&latex) > limits::LATEX_NESTING =>
                {
                    let message = format!("maths may nest at most {} deep", limits::LATEX_NESTING);
                    return span.part_of(markdown, range).refuse(message, "split the equation");
                }
                _ => {}
            }
        }
        for inline in &mut inlines {
            inline.precedes_radians = before_radians.contains(&*inline.code);
        }
        Ok(Self { markdown: markdown.into(), inlines })
    }

    /// The inline value that a code span with this content stands for, if it is one.
    pub fn inline(&self, code: &str) -> Option<&Inline> {
        self.inlines.iter().find(|inline| inline.code == code)
    }
}

/// How deep groups, `\left` and environments go.
fn nesting(latex: &str) -> usize {
    let (mut depth, mut deepest, mut escaped) = (0usize, 0, false);
    for (at, c) in latex.char_indices() {
        let command = |names: [&str; 2]| {
            let word = || latex[at..].split(|c: char| !c.is_ascii_alphabetic()).next();
            escaped && word().is_some_and(|word| names.contains(&word))
        };
        if (c == '{' && !escaped) || command(["left", "begin"]) {
            depth += 1;
        } else if (c == '}' && !escaped) || command(["right", "end"]) {
            depth = depth.saturating_sub(1);
        }
        deepest = deepest.max(depth);
        escaped = c == '\\' && !escaped;
    }
    deepest
}

impl Inline {
    /// Its value, given a way to reduce a formula over the rows of its run that its filter picks.
    pub fn evaluate(&self, reduce: impl FnMut(&Aggregate) -> f64) -> f64 {
        let aggregates = self.aggregates.iter().map(reduce);
        self.program.eval(&aggregates.chain(self.parameters.iter().copied()).collect::<Vec<_>>())
    }

    fn read(code: &str, span: &Span, around: &mut Surroundings<'_>) -> Result<Self> {
        let text = code.trim();
        if !text.ends_with('}') {
            return span.refuse("this inline value is never closed", "end it with `}`");
        }
        let parse = |text: &str, at: Range<usize>| {
            Expr::parse(&text[at.clone()], span.part(at))?.without_draws()
        };
        let keyword = words(text).find(|at| &text[at.clone()] == "where");
        let end = text.len() - 1;
        let filter = keyword.as_ref().map(|at| parse(text, at.end..end)).transpose()?;
        let mut value = 2..keyword.map_or(end, |at| at.start);
        let mut run = around.run;
        if let Some((formula_end, name)) = named_run(&text[..value.end]) {
            let runs: Vec<_> = around.runs.iter().map(|run| &*run.name).zip(0..).collect();
            run = Some(span.part(name.clone()).choose("run", &text[name], &runs)?);
            value.end = formula_end;
        }
        let around = &mut Surroundings { params: around.params, runs: around.runs, run };
        // Each reduction is replaced by a name of the same length, so that error spans stay right.
        let (mut outer, mut aggregates, mut holes) = (text.to_owned(), Vec::new(), Vec::new());
        for Call { reduce, whole, gives, value } in reductions(&text[..value.end], span)? {
            let gives = gives.map(|at| parse(text, at)).transpose()?;
            aggregates.push(Aggregate { reduce, value: parse(text, value)?, gives });
            holes.push(format!("{:_>width$}", holes.len(), width = whole.len()));
            outer.replace_range(whole, &holes[holes.len() - 1]);
        }
        let outer = parse(&outer, value)?;
        let names = outer.placed_names().filter(|(name, _)| !holes.iter().any(|hole| hole == name));
        let parameters: Vec<(f64, &str)> =
            names.map(|(_, at)| parameter(&outer, at, around)).collect::<Result<_, _>>()?;
        let mut slots = holes.len()..;
        let slot = |name: &str| holes.iter().position(|hole| hole == name).or_else(|| slots.next());
        let mut inline = Self {
            code: code.into(),
            run: None,
            unit: String::new(),
            first_of: if parameters.is_empty() {
                Vec::new()
            } else {
                first_values(&outer, around)?
            },
            program: outer.bind(slot).map_err(|error| outer.locate(error))?,
            parameters: parameters.iter().map(|parameter| parameter.0).collect(),
            aggregates,
            filter,
            outer: outer.clone(),
            holes: holes.clone(),
            precedes_radians: false,
        };
        inline.attach(span, around)?;
        let unit_of = |name: &str| match (holes.iter().position(|hole| hole == name), around.run) {
            (Some(hole), Some(run)) => {
                let Aggregate { value, gives, .. } = &inline.aggregates[hole];
                around.runs[run].unit(gives.as_ref().unwrap_or(value))
            }
            _ => parameters.first().filter(|_| outer.as_name().is_some()).map_or("", |p| p.1),
        };
        inline.unit = outer.unit(unit_of).into();
        Ok(inline)
    }

    /// Checks the aggregates and the filter against the run.
    fn attach(&mut self, span: &Span, around: &mut Surroundings<'_>) -> Result<()> {
        if self.aggregates.is_empty() {
            let hint = "take the `min`, `max` or `mean` of a column";
            return match self.filter {
                None => Ok(()),
                Some(_) => span.refuse("`where` has no rows to choose from", hint),
            };
        }
        let Some(run) = around.run else {
            let hint = "move it below one, or name one, as in `{= max(x) from NAME}`";
            return span.refuse("there is no run above this value", hint);
        };
        self.run = Some(run);
        around.runs[run].with_scope(|scope| {
            for Aggregate { value, gives, .. } in &mut self.aggregates {
                if let Some(gives) = gives {
                    // Text has no least value, so it is what is asked for, wherever it stands.
                    if !scope.check(gives, Over::Table)? && scope.check(value, Over::Table)? {
                        std::mem::swap(value, gives);
                    }
                }
                scope.check_number(value, Over::Table)?;
            }
            self.filter.iter().try_for_each(|filter| scope.check_number(filter, Over::Table))
        })
    }
}

/// A name outside any reduction has one value, so of a list that `-P` sweeps it takes the first.
fn first_values(expr: &Expr, around: &Surroundings<'_>) -> Result<Vec<String>> {
    let params = (around.params)()?;
    let read = || expr.names().filter_map(|name| params.parameter(name));
    let mut values = Vec::new();
    for (index, axis) in params.axes.iter().enumerate() {
        if read().any(|parameter| parameter.varies.with_axis(index)) {
            let (swept, rows) = (&params.parameters[axis.slots[0]], params.rows(true, "")?);
            let value = swept.value(rows.first()[axis.slots[0]]);
            values.extend(value.map(|value| format!("{} = {value}", swept.name)));
        }
    }
    Ok(values)
}

/// The value and unit of a name outside any reduction: from the `params` cells, or else the run.
fn parameter(
    expr: &Expr,
    at: Range<usize>,
    around: &Surroundings<'_>,
) -> Result<(f64, &'static str)> {
    let (name, params) = (&expr.text()[at.clone()], (around.params)()?);
    let run = around.run.map(|run| &around.runs[run]);
    let unvarying = run
        .map(|run| &run.grid)
        .filter(|grid| grid.parameter(name).is_some_and(|p| !p.varies.at_all()));
    if let Some((grid, slot)) =
        [&params].into_iter().chain(unvarying).find_map(|grid| Some((grid, grid.slot(name)?)))
    {
        return Ok((grid.rows(true, "")?.first()[slot], grid.parameters[slot].unit));
    }
    let is_measure = |run: &Run| run.measures.iter().any(|measure| &*measure.name == name);
    if run.is_some_and(|run| run.grid.slot(name).is_some() || is_measure(run)) {
        let hint = format!("write `max({name})`, `min({name})` or `mean({name})`");
        return expr.part(at).refuse(format!("`{name}` has a value in each row"), hint);
    }
    Err(params.unknown(expr, at, &[]))
}

/// If a formula ends in `) from NAME`: where it ends without that, and the name's place.
fn named_run(text: &str) -> Option<(usize, Range<usize>)> {
    let is_keyword = |at: &Range<usize>| {
        &text[at.clone()] == "from" && text[..at.start].trim_end().ends_with(')')
    };
    let keyword = words(text).filter(is_keyword).last()?;
    let name = text[keyword.end..].trim();
    let start = text.trim_end().len() - name.len();
    Some((keyword.start, start..start + name.len()))
}

/// The places of the words that stand outside quotes.
fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut quoted = false;
    let mut start = 0;
    text.char_indices().chain([(text.len(), ' ')]).filter_map(move |(at, c)| {
        if c.is_alphanumeric() || c == '_' || c == '.' {
            return None;
        }
        let word = std::mem::replace(&mut start, at + c.len_utf8())..at;
        let outside = !quoted;
        quoted ^= c == '\'';
        (outside && formula::is_name(&text[word.clone()])).then_some(word)
    })
}

/// Each outermost call of a reduction. With more than one argument, `min` and `max` are the
/// formulas' own functions.
fn reductions(text: &str, span: &Span) -> Result<Vec<Call>> {
    let mut found: Vec<Call> = Vec::new();
    for word in words(text).take(2 * limits::FORMULA_TERMS) {
        let name = &text[word.clone()];
        let known = OVER_ROWS.iter().chain(ARG_REDUCTIONS).find(|known| known.0 == name);
        let Some(&(_, reduce)) = known.filter(|known| known.1 != OverRows::First) else { continue };
        let Some(inside) = text[word.end..].trim_start().strip_prefix('(') else { continue };
        let mut depth = 1;
        let closes = |c: char| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth == 0
        };
        let Some(len) = inside.find(closes) else { break };
        if found.last().is_some_and(|last| last.whole.end > word.start) {
            continue;
        }
        let start = text.len() - inside.len();
        let (whole, end) = (word.start..start + len + 1, start + len);
        let commas: Vec<usize> = separators(&inside[..len]).map(|comma| start + comma).collect();
        match (name.starts_with("arg"), &commas[..]) {
            (false, []) => found.push(Call { reduce, whole, gives: None, value: start..end }),
            (false, _) => {}
            (true, &[comma]) => {
                found.push(Call {
                    reduce,
                    whole,
                    gives: Some(start..comma),
                    value: comma + 1..end,
                });
            }
            (true, _) => {
                let hint = format!("`{name}(mu, error)` is the `mu` of the row that `error` picks");
                return span.part(whole).refuse(format!("`{name}` takes two arguments"), hint);
            }
        }
    }
    Ok(found)
}
