//! Which fences are cells. One that only looks like a cell is never taken for prose in silence.

use std::ops::Range;

use crate::input::{Diagnostic, Result, Span, nearest};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::notebook) enum Kind {
    Params,
    Scene,
    Run,
    Check,
    Plot,
    Table,
    Replay,
    Data,
    Ode,
}

const ONLY_SHOWN: &str = "this fence is not a cell, so it is only shown";

const KINDS: &[(&str, Kind)] = &[
    ("params", Kind::Params),
    ("scene", Kind::Scene),
    ("run", Kind::Run),
    ("check", Kind::Check),
    ("plot", Kind::Plot),
    ("table", Kind::Table),
    ("replay", Kind::Replay),
];

/// Kinds that the first release only displayed, each with the keys that such a cell cannot lack.
/// Without them, or misspelt as `toml code` would be, the fence is still only displayed.
const REFERENCE_KINDS: &[(&str, Kind, &[&str])] =
    &[("data", Kind::Data, &["file"]), ("ode", Kind::Ode, &["start", "rate"])];

fn kind_names() -> impl Iterator<Item = &'static str> {
    KINDS.iter().map(|kind| kind.0)
}

/// The kind that a word names, or misspells.
fn near_kind(word: &str) -> Option<&'static str> {
    match word {
        "parameters" | "parameter" => Some("params"),
        _ => nearest(word, kind_names()).filter(|kind| strsim::osa_distance(word, kind) <= 2),
    }
}

/// The kind of cell that an info string comes close to naming.
fn resembles(info: &str) -> Option<&'static str> {
    let info = info.to_lowercase();
    let mut words = info.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let (first, second) = (words.next()?, words.next());
    let is_toml = |word: &str| word.len() <= 6 && strsim::osa_distance(word, "toml") <= 1;
    let joined = first.strip_prefix("toml").filter(|rest| rest.len() > 2);
    match second {
        Some(second) if is_toml(first) => near_kind(second),
        // `run.toml` is a file's name.
        Some(second) if is_toml(second) && !info.contains(".toml") => near_kind(first),
        _ => joined.and_then(near_kind),
    }
}

/// A fence's kind and name, if it is a cell.
pub(super) fn classify(
    info: &str,
    content: &str,
    opening: &Span,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Option<(Kind, Option<String>)>> {
    let words: Vec<&str> = info.split_whitespace().collect();
    let is_toml = words.first().is_some_and(|word| word.eq_ignore_ascii_case("toml"));
    let kind = |word: &str| KINDS.iter().find(|kind| word.eq_ignore_ascii_case(kind.0));
    let second = words.get(1).filter(|_| is_toml);
    let reference = REFERENCE_KINDS
        .iter()
        .find(|own| second.is_some_and(|word| word.eq_ignore_ascii_case(own.0)));
    if let Some((word, _, keys)) =
        reference.filter(|own| !own.2.iter().any(|key| content.contains(key)))
    {
        let hint =
            format!("a `{word}` cell needs `{}`; mark an example as `text`", keys.join("` and `"));
        warnings.push(opening.warning(ONLY_SHOWN).hint(hint));
        return Ok(None);
    }
    let known = second.and_then(|word| kind(word)).copied();
    if let Some((word, kind)) = known.or(reference.map(|own| (own.0, own.1))) {
        if words.len() > 3 {
            let hint = format!("write `toml {word} {}`", words[2..].join("-"));
            return opening.refuse("a cell's name is one word", hint);
        }
        return Ok(Some((kind, words.get(2).map(|&name| name.into()))));
    }
    if let Some(meant) = resembles(info) {
        let message = format!("unknown cell `{}`", info.trim());
        return opening.refuse(message, format!("did you mean `toml {meant}`?"));
    }
    let names_a_kind = words.iter().take(2).any(|word| kind(word).is_some());
    let could_be_toml = is_toml || words.is_empty();
    if names_a_kind || (is_toml && words.len() > 1) || (could_be_toml && reads_like_a_cell(content))
    {
        let kinds = kind_names().chain(REFERENCE_KINDS.iter().map(|kind| kind.0));
        let kinds = kinds.collect::<Vec<_>>().join(", ");
        let hint =
            format!("a cell opens with `toml` and one of {kinds}; mark an example as `text`");
        warnings.push(opening.warning(ONLY_SHOWN).hint(hint));
    }
    Ok(None)
}

fn reads_like_a_cell(content: &str) -> bool {
    let starts = |marks: &[&str]| {
        content
            .lines()
            .any(|line| marks.iter().any(|mark| line.replace([' ', '\t'], "").starts_with(mark)))
    };
    starts(&["[body.", "[soft.", "[sweep]", "[measure]", "[find]"])
        || (starts(&["value="])
            && starts(&["expect=", "below=", "above=", "same_across=", "order="]))
        || (starts(&["x=\""]) && starts(&["y=\"", "y=["]))
}

/// The marks that open a line, if what follows them looks like a cell's info string.
fn cell_marks(line: &str) -> Option<&str> {
    let line = line.trim_start_matches([' ', '\t', '>', '\u{a0}']);
    let info = line.trim_start_matches(['`', '~', '\'', '´', '’', '‘']);
    let marks = &line[..line.len() - info.len()];
    let is_inline_code = info.contains('`');
    (marks.chars().count() >= 2 && !is_inline_code && resembles(info).is_some()).then_some(marks)
}

fn lines(span: &Span) -> impl Iterator<Item = (Range<usize>, &str)> {
    span.text().split_inclusive('\n').scan(0, |start, line| {
        let range = *start..*start + line.trim_end().len();
        *start += line.len();
        Some((range, line.trim_end()))
    })
}

/// Refuses a fence that swallows the next cell because it was left open.
pub(super) fn check_closed(whole: &Span, opening: &Span) -> Result<()> {
    let info = opening.text().trim_start().trim_start_matches(['`', '~']);
    let marks = opening.text().trim_start().strip_suffix(info);
    let opens_cell = |line: &str| cell_marks(line).is_some_and(|inner| Some(inner) == marks);
    let Some((next, _)) = lines(whole).skip(1).find(|line| opens_cell(line.1)) else {
        return Ok(());
    };
    let line = whole.part(next).line();
    let message = format!("this fence is still open where the cell of line {line} begins");
    opening.refuse(message, "close it; to show a cell as an example, put it inside a longer fence")
}

/// Refuses a cell's opening line that Markdown takes for something else. `settled` is ascending.
pub(super) fn check_lost_cells(body: &Span, settled: &[Range<usize>]) -> Result<()> {
    for (range, line) in lines(body) {
        let Some(marks) = cell_marks(line) else { continue };
        let span = body.part(range);
        let next = settled.partition_point(|stretch| stretch.end < span.range.end);
        if settled.get(next).is_some_and(|stretch| stretch.start < span.range.end) {
            continue;
        }
        let hint =
            match (marks.starts_with("```") || marks.starts_with("~~~"), line.starts_with(marks)) {
                (false, _) => "a fence is three backticks: ```",
                (true, false) => "it is indented too far: indent a fence by three spaces at most",
                (true, true) => "put an empty line between it and the HTML above",
            };
        return span.refuse("Markdown does not take this line for the start of a cell", hint);
    }
    Ok(())
}
