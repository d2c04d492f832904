//! Reads `engines.toml`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Benchmarked, Entry, Known, Tolerance};
use crate::engine::Capabilities;
use crate::engine::external::{Backend, Choice, Recipe};
use crate::input::toml::{self, Item, Table, Word};
use crate::input::{Diagnostic, Origin, limits};
use crate::scene::Value;

const KEYS: [&str; 8] =
    ["adapter", "command", "options", "python", "timeout", "known", "default", "snapshot"];
/// A week, in seconds.
const LONGEST_TIMEOUT: f64 = 604_800.0;

/// Adds the file's engines to `entries`. A table with the name of one that is there amends it.
pub(super) fn read(path: &Path, entries: &mut Vec<Entry>) -> Result<(), Diagnostic> {
    let source = Origin::File(path.into()).read(limits::STUDY_BYTES)?;
    let root = toml::parse(&source.text, &source.span(0..0), &|range| source.span(range))?;
    root.allow(&["engine"])?;
    let folder = std::path::absolute(path).unwrap_or_else(|_| path.into()).with_file_name("");
    for (name, item) in root.read("engine", Item::table)?.iter().flat_map(|all| &all.entries) {
        let table = item.table()?;
        table.allow(&KEYS)?;
        let place = entries.iter().position(|entry| entry.engine.name() == name.text);
        let mut entry = match place.map(|place| &entries[place]) {
            Some(ours) if Capabilities::of_stored(&name.text).built_in => {
                table.allow(&["known", "default", "snapshot"]).map_err(|error| {
                    error.hint(
                        "a built-in engine's settings are parameters, as in `-P iterations=8`",
                    )
                })?;
                ours.clone()
            }
            known => Entry {
                benchmarked: known.map_or(Benchmarked::ByDefault, |known| known.benchmarked),
                ..Entry::external(recipe(name, table, &folder)?)
            },
        };
        entry.by_default = table.read("default", Item::flag)?.unwrap_or(entry.by_default);
        entry.snapshot = table.read("snapshot", tolerance)?;
        let listed = table.get("known").map_or(&[][..], Item::each);
        entry.known = listed.iter().map(known).collect::<Result<_, _>>()?;
        match place {
            Some(place) => entries[place] = entry,
            None => entries.push(entry),
        }
    }
    Ok(())
}

fn recipe(name: &Word, table: &Table, folder: &Path) -> Result<Recipe, Diagnostic> {
    let plain = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    if !name.text.starts_with(char::is_alphanumeric) || !name.text.chars().all(plain) {
        let error = name.span.error(format!("`{}` cannot be an engine's name", name.text));
        return Err(error.hint("use letters, digits, `-` and `_`, as in `mujoco-tight`"));
    }
    let mut recipe = base(name, table, folder)?;
    recipe.name.clone_from(&name.text);
    if let Some(item) = table.get("python") {
        let Backend::Python { interpreter, .. } = &mut recipe.backend else {
            let error = item.span.error("this engine does not run in Python");
            return Err(error.hint("`python` goes with each built-in adapter but rapier"));
        };
        *interpreter = Some(program(&item.word()?.text, folder));
    }
    recipe.timeout = table.read("timeout", |item| match item.value {
        toml::Value::Number(seconds @ 0.01..=LONGEST_TIMEOUT) => {
            Ok(Duration::from_secs_f64(seconds))
        }
        _ => Err(item.span.error("`timeout` must be a number of seconds, from 0.01 to a week")),
    })?;
    for (key, item) in table.read("options", Item::table)?.iter().flat_map(|all| &all.entries) {
        let value = match &item.value {
            toml::Value::Flag(flag) => Value::Flag(*flag),
            toml::Value::Number(number) => Value::Number(*number),
            toml::Value::Text(text) => Value::Word(text.as_str().into()),
            _ => return Err(item.expected("a number, true, false, or text in quotes")),
        };
        recipe.options.push(Choice { name: key.text.clone(), value, span: Some(key.span.clone()) });
    }
    Ok(recipe)
}

/// What the table builds on: its `command`, its `adapter`, or the preset of its own name.
fn base(name: &Word, table: &Table, folder: &Path) -> Result<Recipe, Diagnostic> {
    let presets = Recipe::presets();
    let preset = |name: &str| presets.iter().find(|preset| preset.name == name).cloned();
    match table.one_of(&["adapter", "command"])? {
        Some(("adapter", item)) => {
            let Word { text, span } = item.word()?;
            let names = presets.iter().map(|preset| &preset.name);
            preset(&text).ok_or_else(|| span.unknown("adapter", &text, names))
        }
        Some((_, item)) => {
            let words = item.each().iter().map(|word| Ok(word.word()?.text));
            let words: Vec<String> = words.collect::<Result<_, Diagnostic>>()?;
            let is_list = matches!(item.value, toml::Value::List(_));
            match words.split_first() {
                Some((first, rest)) if !first.is_empty() && (is_list || !first.contains(' ')) => {
                    Ok(Recipe::command(program(first, folder), rest.into(), folder.into()))
                }
                _ => Err(item
                    .span
                    .error("`command` is a list: the program, then its arguments")
                    .hint("write `command = [\"python3\", \"adapter.py\"]`; no shell reads it")),
            }
        }
        None => preset(&name.text).ok_or_else(|| {
            let error = name.span.error(format!("nothing says what `{}` runs", name.text));
            error.hint("add `adapter = \"mujoco\"`, or `command = [\"./my-adapter\"]`")
        }),
    }
}

/// A bare name is looked up on the path; any other starts from the file's folder.
fn program(word: &str, folder: &Path) -> PathBuf {
    if Path::new(word).components().count() > 1 { folder.join(word) } else { word.into() }
}

fn tolerance(item: &Item) -> Result<Tolerance, Diagnostic> {
    let form = "`{ rel = 1e-6, abs = 1e-9 }`: how far each number may move";
    let table = item.table().ok().filter(|table| !table.entries.is_empty());
    let table = table
        .ok_or_else(|| item.span.error("this needs a tolerance").hint(format!("write {form}")))?;
    table.allow(&["abs", "rel"])?;
    let read = |key| {
        table.read(key, |item| match item.value {
            toml::Value::Number(margin @ 0.0..) => Ok(margin),
            _ => Err(item.span.error(format!("`{key}` must be a number from 0 up"))),
        })
    };
    Ok(Tolerance { abs: read("abs")?.unwrap_or(0.0), rel: read("rel")?.unwrap_or(0.0) })
}

fn known(item: &Item) -> Result<Known, Diagnostic> {
    let table = item.table()?;
    table.allow(&["study", "check", "up_to", "because"])?;
    let up_to = table.read("up_to", |item| match item.value {
        toml::Value::Number(error @ 0.0..) => Ok(error),
        _ => Err(item.span.error("`up_to` must be a number from 0 up, in the check's own unit")),
    })?;
    Ok(Known {
        study: table.need("study", "\"patch-friction\"")?.word()?.text,
        check: table.read("check", Item::word)?.map(|word| word.text),
        up_to,
        because: table.need("because", "\"Its contacts are soft.\"")?.word()?.text,
    })
}
