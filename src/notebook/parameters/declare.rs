//! Parameters as cells declare them: `params`, a run's own keys, its cases and its sweep.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Kind, Role, csv, series, words_of};
use crate::formula::{self, WORDS};
use crate::input::toml::{Item, Table, Value, Word};
use crate::input::{Diagnostic, Result, Span, limits, meant};
use crate::notebook::cells::fit;
use crate::notebook::reading::Reading;
use crate::notebook::{Data, Expr, References};
use crate::scene::settings::SETTINGS;

/// Names that mean something else in a formula or a table.
const RESERVED: &[&str] = &["t", "i", "world", "engine", "status", "note"];
/// The keys of a run that are no parameters.
pub(super) const RUN_KEYS: &[&str] = &["engines", "cases", "sweep", "measure", "find"];
/// More of them, which a study may also have as parameters: see [`Declarations::newer_key`].
pub(super) const NEWER_RUN_KEYS: &[&str] = &["fit", "trace", "trace_every"];
const RANGE_KEYS: &[&str] = &["from", "to", "count", "log"];

#[derive(Clone, Debug)]
pub(in crate::notebook) struct Declaration {
    pub name: Word,
    /// Of the value or values.
    pub span: Span,
    pub values: Values,
}

#[derive(Clone, Debug)]
pub(in crate::notebook) enum Values {
    /// One, a sweep's list, or one for each case; a case may leave it out.
    Formulas(Vec<Option<Expr>>),
    /// A column of a CSV file.
    Cells(Arc<[f64]>, Kind),
    Range {
        ends: Box<[Expr; 2]>,
        count: Expr,
        log: bool,
    },
    /// The first value of a column in the row's trial; without a column, that trial's duration.
    OfTrial {
        trial: Expr,
        data: Arc<Data>,
        column: Option<usize>,
        kind: Kind,
    },
}

#[derive(Clone, Debug)]
pub(in crate::notebook) struct Cases {
    pub len: usize,
    pub columns: Vec<Declaration>,
    pub span: Span,
}

/// What one run declares.
#[derive(Clone, Debug, Default)]
pub(in crate::notebook) struct Declarations {
    pub own: Vec<Declaration>,
    pub cases: Option<Cases>,
    pub sweep: Vec<Declaration>,
    /// The parameters that `find` or `fit` searches, each at its lower bound.
    pub searched: Vec<Declaration>,
    /// False for the parameters outside any run.
    pub is_run: bool,
}

impl Declaration {
    pub fn one(name: Word, value: Expr) -> Self {
        Self { name, span: value.span.clone(), values: Values::Formulas(vec![Some(value)]) }
    }

    pub fn formulas(&self) -> impl Iterator<Item = &Expr> {
        let (formulas, ends) = match &self.values {
            Values::Formulas(formulas) => (&formulas[..], &[][..]),
            Values::Cells(..) => Default::default(),
            Values::Range { ends, .. } => (&[][..], &ends[..]),
            Values::OfTrial { trial, .. } => (&[][..], std::slice::from_ref(trial)),
        };
        formulas.iter().flatten().chain(ends)
    }
}

impl Declarations {
    /// `params` are those of the whole study.
    pub fn read(
        run: &Table,
        params: &[Declaration],
        references: &References,
        reading: &mut Reading,
    ) -> Result<Self> {
        let newer = |key: &str| Self::newer_key(run, key, params);
        let is_key = |key: &str| RUN_KEYS.contains(&key) || newer(key).is_some();
        let own = run.entries.iter().filter(|entry| !is_key(&entry.0.text));
        let found = |find: &Item| {
            let find = find.table()?;
            find.allow(&["param", "between", "until", "within"])?;
            let name = find.need("param", "\"theta\"")?.word()?;
            check_name(&name, "parameter")?;
            let [lower, _] = find.need("between", "[0, 1]")?.array("[lowest, highest]")?;
            Ok(Declaration::one(name, Expr::read(lower)?))
        };
        for (key, item) in own.clone() {
            let holds_structure = matches!(item.value, Value::List(_) | Value::Table(_));
            // Any other table near those names may hold an engine's options.
            let is_newer =
                item.table().map_or(true, |own| fit::KEYS.iter().any(|key| own.has(key)));
            let keys = RUN_KEYS.iter().chain(NEWER_RUN_KEYS.iter().filter(|_| is_newer));
            if holds_structure && crate::input::nearest(&key.text, keys.clone()).is_some() {
                return Err(key.span.unknown("key", &key.text, keys));
            }
        }
        let searched = match (run.get("find"), newer("fit")) {
            (Some(_), Some(fit)) => {
                return fit
                    .span
                    .refuse("a run cannot both `find` and `fit`", "give each its own run");
            }
            (Some(find), _) => vec![found(find)?],
            (_, fit) => {
                fit.map(|fit| fit::declarations(fit.table()?)).transpose()?.unwrap_or_default()
            }
        };
        Ok(Self {
            own: read_params(own)?,
            cases: run.read("cases", |item| read_cases(item, references, reading))?,
            sweep: run.read("sweep", read_sweep)?.unwrap_or_default(),
            searched,
            is_run: true,
        })
    }

    /// The value of `fit`, `trace` or `trace_every` in a run, unless that sets a parameter or an
    /// engine's option of the same name, as it did in the first release.
    pub fn newer_key<'a>(run: &'a Table, key: &str, params: &[Declaration]) -> Option<&'a Item> {
        let item = run.get(key)?;
        let is_free = || params.iter().all(|own| own.name.text != key);
        let is_key = match (key, &item.value) {
            ("fit", Value::Table(table)) => fit::KEYS.iter().any(|key| table.has(key)),
            ("trace", Value::List(_)) => true,
            ("trace", Value::Text(_)) => is_free(),
            ("trace_every", _) => Self::newer_key(run, "trace", params).is_some(),
            _ => false,
        };
        is_key.then_some(item)
    }

    /// The declarations that may introduce a name which `params` does not have.
    pub fn introduced(&self) -> impl Iterator<Item = &Declaration> {
        self.cases.iter().flat_map(|cases| &cases.columns).chain(&self.sweep).chain(&self.searched)
    }
}

/// Reads entries that each give a parameter one value.
pub(in crate::notebook) fn read_params<'a>(
    entries: impl IntoIterator<Item = &'a (Word, Item)>,
) -> Result<Vec<Declaration>> {
    let lone = |(name, item): (Word, &Item)| {
        read_value(&name.text, item).map(|value| Declaration::one(name, value))
    };
    flatten(entries)?.into_iter().map(lone).collect()
}

/// Refuses a name that a parameter or a measure cannot have.
pub(in crate::notebook) fn check_name(name: &Word, kind: &str) -> Result<()> {
    let text = name.text.as_str();
    if RESERVED.contains(&text) || WORDS.contains(&text) {
        let hint = format!("give the {kind} another name, such as `{text}_0`");
        return name.span.refuse(format!("`{text}` is a reserved word"), hint);
    }
    if !formula::is_name(text) {
        let message = format!("`{text}` cannot be the name of a {kind}");
        return name.span.refuse(message, "use letters, digits and `_`, and start with a letter");
    }
    Ok(())
}

/// The same for a parameter, which may also be a dotted setting, or an engine's `family.option`.
pub(super) fn check_parameter_name(name: &Word) -> Result<()> {
    let dotted = || SETTINGS.iter().map(|setting| setting.name).filter(|own| own.contains('.'));
    match name.text.split_once('.') {
        Some(_) if meant(&name.text, dotted()).is_some_and(|setting| setting != name.text) => {
            Err(name.span.unknown("setting", &name.text, dotted()))
        }
        Some((family, option)) if family.starts_with(char::is_alphabetic) && !option.is_empty() => {
            Ok(())
        }
        _ => check_name(name, "parameter"),
    }
}

fn is_range(table: &Table) -> bool {
    RANGE_KEYS[..3].iter().any(|key| table.has(key))
}

/// The entries, with dotted keys such as `mujoco.impratio` joined again.
pub(in crate::notebook) fn flatten<'a>(
    entries: impl IntoIterator<Item = &'a (Word, Item)>,
) -> Result<Vec<(Word, &'a Item)>> {
    let mut flat = Vec::new();
    let mut pending: Vec<_> = entries.into_iter().map(|(key, item)| (key.clone(), item)).collect();
    while let Some((name, item)) = pending.pop() {
        match &item.value {
            Value::Table(table) if !is_range(table) && !table.entries.is_empty() => {
                pending.extend(table.entries.iter().map(|(key, item)| {
                    let text = format!("{}.{}", name.text, key.text);
                    let on_one_line = name.span.range.end + 1 == key.span.range.start;
                    let start = if on_one_line { &name.span } else { &key.span }.range.start;
                    (Word { text, span: key.span.source.span(start..key.span.range.end) }, item)
                }));
            }
            _ => flat.push((name, item)),
        }
    }
    flat.sort_by_key(|(name, _)| name.span.range.start);
    if let Some((name, _)) = flat.get(limits::COLUMNS) {
        return Err(too_many(&name.span));
    }
    flat.iter().try_for_each(|(name, _)| check_parameter_name(name))?;
    Ok(flat)
}

pub(super) fn too_many(span: &Span) -> Diagnostic {
    span.error(format!("a run may have at most {} parameters", limits::COLUMNS))
        .hint("split the study")
}

fn read_value(name: &str, item: &Item) -> Result<Expr> {
    match item.value {
        Value::Text(_) => item.word().and_then(|word| text_or_formula(name, word)),
        Value::Number(_) if name == "label" => Ok(Expr::of_text(item.span.text(), &item.span)),
        Value::List(_) | Value::Table(_) => item.span.refuse(
            format!("`{name}` takes one value here"),
            "to try several, put them under `[sweep]` in a run",
        ),
        _ => Expr::read_parameter(item),
    }
}

/// A string is text for a label, an option or a setting that takes words, and else a formula.
pub(super) fn text_or_formula(name: &str, word: Word) -> Result<Expr> {
    let Word { text, span } = word;
    if name == "label" || matches!(Role::of(name), Role::Option(_)) {
        let unquoted = text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
        return Ok(Expr::of_text(unquoted.unwrap_or(&text), &span));
    }
    match words_of(name) {
        Some(words) if words.contains(&&*text) => Ok(Expr::of_text(&text, &span)),
        Some(words) if !text.contains('\'') => Err(span.unknown(name, &text, words)),
        _ => Expr::parse(&text, span),
    }
}

fn read_sweep(sweep: &Item) -> Result<Vec<Declaration>> {
    let axis = |(name, item): (Word, &Item)| {
        let values = match &item.value {
            Value::List(items) if items.is_empty() => {
                return item.span.refuse("this list is empty", "give at least one value");
            }
            Value::List(items) => {
                let values = items.iter().map(|item| read_value(&name.text, item).map(Some));
                Values::Formulas(values.collect::<Result<_, _>>()?)
            }
            Value::Table(range) => read_range(range)?,
            _ => {
                let (name, value) = (&name.text, item.span.text());
                let hint = format!("write `{name} = [{value}]`, or move the line above `[sweep]`");
                return item.span.refuse("a sweep needs a list or a range, not a lone value", hint);
            }
        };
        Ok(Declaration { name, span: item.span.clone(), values })
    };
    let entries = &sweep.table()?.entries;
    if let Some((key, _)) = entries.iter().find(|entry| RUN_KEYS.contains(&&*entry.0.text)) {
        let message = format!("`{}` is a key of the run, not of its sweep", key.text);
        return key.span.refuse(message, "move it above `[sweep]`");
    }
    flatten(entries)?.into_iter().map(axis).collect()
}

fn read_range(range: &Table) -> Result<Values> {
    range.allow(RANGE_KEYS)?;
    let read = |key, example| Expr::read(range.need(key, example)?);
    Ok(Values::Range {
        ends: Box::new([read("from", "0")?, read("to", "1")?]),
        count: read("count", "10")?,
        log: range.read("log", Item::flag)?.unwrap_or(false),
    })
}

fn read_cases(item: &Item, references: &References, reading: &mut Reading) -> Result<Cases> {
    let cases =
        match &item.value {
            Value::Text(name) => {
                let names = || references.all_data().map(|own| own.0);
                if let Some((_, data)) = references.all_data().find(|own| own.0 == &**name) {
                    return Ok(series::cases(data, &item.span));
                } else if !name.contains('.') && crate::input::nearest(name, names()).is_some() {
                    return Err(item.span.unknown("data", name, names()));
                }
                let source = reading.file(&item.word()?)?;
                return csv::read(&source, &item.span, &mut reading.warnings);
            }
            Value::List(cases) if !cases.is_empty() => cases,
            _ => return Err(item.expected(
                "one or more cases, `[{ mu = 0.5 }]`, or the name of a CSV file or a `data` cell",
            )),
        };
    let mut columns: Vec<(Word, Vec<Option<Expr>>)> = Vec::new();
    let mut column_of = HashMap::new();
    for (index, case) in cases.iter().enumerate() {
        for (name, value) in flatten(&case.table()?.entries)? {
            let column = *column_of.entry(name.text.clone()).or_insert(columns.len());
            if column == columns.len() {
                if (column + 1) * cases.len() > limits::ROWS || column == limits::COLUMNS {
                    return Err(too_many(&name.span));
                }
                columns.push((name.clone(), vec![None; cases.len()]));
            }
            columns[column].1[index] = Some(read_value(&name.text, value)?);
        }
    }
    let columns = columns.into_iter().map(|(name, values)| Declaration {
        span: name.span.clone(),
        name,
        values: Values::Formulas(values),
    });
    Ok(Cases { len: cases.len(), columns: columns.collect(), span: item.span.clone() })
}
