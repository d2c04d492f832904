//! `-P name=value`.

use super::declare::{self, Cases, Declaration, Values};
use crate::formula;
use crate::input::toml::Word;
use crate::input::{Diagnostic, Origin, Result, SourceText, Span, limits};
use crate::notebook::{Expr, Study, TRIAL};

/// A value, or a list to sweep, that replaces a parameter everywhere: `mu=0.3,0.5`.
///
/// Five names pick rows instead: `run`, `world`, and among the cases `label`, `trial` and `case` (from 0).
#[derive(Clone, Debug)]
pub(crate) struct Override {
    name: Word,
    values: Vec<Word>,
    /// Of all the values.
    span: Span,
}

impl Override {
    /// `@FILE` stands for the lines of that file, which may be longer than a command can be.
    pub fn parse_all(texts: &[impl AsRef<str>]) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for text in texts.iter().map(AsRef::as_ref) {
            let Some(path) = text.strip_prefix('@') else {
                all.push(Self::parse(text)?);
                continue;
            };
            let file = Origin::File(path.into()).read(limits::STUDY_BYTES)?;
            for line in file.text.lines().filter(|line| !line.trim().is_empty()) {
                all.push(Self::parse(line)?);
            }
        }
        Ok(all)
    }

    /// Reads `name=value`, `name=value,value,…` or `name:=JSON`. A value is a number, a formula or a word.
    fn parse(text: &str) -> Result<Self> {
        let argument = SourceText::new("-P", text).span(0..text.len());
        let word = |from: usize, to: usize| {
            let start = to - text[from..to].trim_start().len();
            let trimmed = text[start..to].trim_end();
            Word { text: trimmed.into(), span: argument.part(start..start + trimmed.len()) }
        };
        let usage = "write `-P mu=0.3`, or `-P mu=0.3,0.5` to sweep";
        let Some(equals) = text.find('=') else {
            return argument.refuse("-P needs a name and a value", usage);
        };
        if text[..equals].ends_with(':') {
            let span = argument.part(equals + 1..text.len());
            return Ok(Self { name: word(0, equals - 1), values: json_values(&span)?, span });
        }
        let mut cuts = vec![equals];
        cuts.extend(separators(&text[equals..]).map(|comma| equals + comma).chain([text.len()]));
        let values: Vec<Word> = cuts.windows(2).map(|cut| word(cut[0] + 1, cut[1])).collect();
        let name = word(0, equals);
        if let Some(missing) = values.iter().chain([&name]).find(|word| word.text.is_empty()) {
            return missing.span.refuse("-P needs a name and a value", usage);
        }
        Ok(Self { name, values, span: argument.part(equals + 1..text.len()) })
    }

    /// The parameter that it replaces.
    pub fn name(&self) -> &str {
        &self.name.text
    }

    /// The whole of it, as it was written.
    pub fn text(&self) -> &str {
        &self.span.source.text
    }

    /// The error for an override that none of these studies accepts.
    pub fn unknown(&self, studies: &[Study]) -> Diagnostic {
        if self.name() == "run" {
            let runs = studies.iter().flat_map(|study| &study.runs).map(|run| &run.name);
            return self.values[0].span.unknown("run", &self.values[0].text, runs);
        }
        let known = studies.iter().flat_map(|study| &study.settable);
        super::hint_at_setting(self.name.span.unknown("parameter", self.name(), known), self.name())
    }

    /// Whether this word is among its values.
    pub(in crate::notebook) fn lists(&self, word: &str) -> bool {
        self.values.iter().any(|value| value.text == word)
    }

    /// Its values, as they are written.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.values.iter().map(|value| &*value.text)
    }

    pub(super) fn len(&self) -> usize {
        self.values.len()
    }

    /// Its values. `holds_text` says that the study gives this parameter text.
    pub(super) fn declaration(&self, holds_text: bool) -> Result<Declaration> {
        let name = self.name();
        let value = |word: &Word| {
            let is_flag = word.text == "true" || word.text == "false";
            let number = word.text.parse::<f64>().ok().filter(|number| number.is_finite());
            Ok(Some(match number {
                _ if holds_text || name == "label" => {
                    Expr::of_text(unquoted(&word.text), &word.span)
                }
                Some(number) => Expr::constant(number, &word.text, &word.span),
                None if is_flag => Expr::parse(&word.text, word.span.clone())?,
                None => declare::text_or_formula(name, word.clone())?,
            }))
        };
        let values = Values::Formulas(self.values.iter().map(value).collect::<Result<_, _>>()?);
        Ok(Declaration { name: self.name.clone(), span: self.span.clone(), values })
    }

    /// Its values as indices, for `case` and `world`.
    pub(super) fn indices(&self) -> Result<Vec<u32>> {
        let index = |word: &Word| {
            word.text.parse().map_err(|_| {
                let message = format!("`{}` must be a whole number from 0", self.name());
                word.span.error(message).hint("it picks rows that the study already has")
            })
        };
        self.values.iter().map(index).collect()
    }

    /// The cases whose labels it names, if there are any.
    pub(super) fn labelled(&self, cases: &Cases) -> Option<Vec<u32>> {
        let texts = self.values.iter().map(|word| &*word.text).chain([self.span.text()]);
        let wanted: Vec<f64> = texts.map(|text| formula::text(unquoted(text))).collect();
        Some(cases_with(cases, "label", &wanted)).filter(|picked| !picked.is_empty())
    }

    /// The cases whose trials it names.
    pub(super) fn trials(&self, cases: &Cases) -> Result<Vec<u32>> {
        let of_word = |word: &Word| {
            let ids = [formula::text(unquoted(&word.text))].into_iter().chain(word.text.parse());
            match cases_with(cases, TRIAL, &Vec::from_iter(ids)) {
                picked if picked.is_empty() => {
                    let hint = format!("`-P case=0` picks the first of the {}", cases.len);
                    word.span.refuse(format!("there is no trial `{}`", word.text), hint)
                }
                picked => Ok(picked),
            }
        };
        Ok(self.values.iter().map(of_word).collect::<Result<Vec<_>>>()?.concat())
    }
}

/// One value or a list of them, in JSON, which can hold any text: commas, quotes and spaces too.
fn json_values(span: &Span) -> Result<Vec<Word>> {
    use serde_json::Value;
    let refusal = |why: String| {
        span.error(why)
            .hint(r#"write a value or a list of values, as in `label:=["ice, wet", "oak"]`"#)
    };
    let values = match serde_json::from_str(span.text()) {
        Ok(Value::Array(values)) if !values.is_empty() => values,
        Ok(value) => vec![value],
        Err(error) => return Err(refusal(format!("`:=` takes JSON: {error}"))),
    };
    // Each value is looked for after the last, to give a mistake in it its own place.
    let mut from = 0;
    let word = |value: Value| {
        let text = match value {
            Value::String(text) => text,
            Value::Bool(_) | Value::Number(_) => value.to_string(),
            _ => return Err(refusal(format!("`{value}` is no number, flag or text"))),
        };
        let rest = &span.text()[from..];
        let start = rest.len() - rest.trim_start_matches(['[', ' ', ',', '"']).len();
        if !rest[start..].starts_with(&text) {
            return Ok(Word { text, span: span.clone() });
        }
        from += start + text.len();
        Ok(Word { span: span.part(from - text.len()..from), text })
    };
    values.into_iter().map(word).collect()
}

/// The cases that give a column one of these values.
fn cases_with(cases: &Cases, column: &str, wanted: &[f64]) -> Vec<u32> {
    let column = cases.columns.iter().find(|own| own.name.text == column);
    let value = |case: usize| match &column?.values {
        Values::Formulas(formulas) => formulas[case].as_ref()?.as_constant(),
        Values::Cells(cells, _) => Some(cells[case]),
        _ => None,
    };
    let is_wanted = |value: f64| wanted.iter().any(|own| own.to_bits() == value.to_bits());
    (0..cases.len as u32).filter(|&case| value(case as usize).is_some_and(is_wanted)).collect()
}

fn unquoted(text: &str) -> &str {
    let between = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    between('\'').or_else(|| between('"')).unwrap_or(text)
}

/// The places of the commas that stand outside brackets and quotes.
pub(in crate::notebook) fn separators(text: &str) -> impl Iterator<Item = usize> {
    let (mut depth, mut quote) = (0usize, None);
    text.char_indices().filter_map(move |(at, c)| {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (None, '\'' | '"') => quote = Some(c),
            (None, '(') => depth += 1,
            (None, ')') => depth = depth.saturating_sub(1),
            (None, ',') if depth == 0 => return Some(at),
            _ => {}
        }
        None
    })
}
