//! An external engine's own options: what it declares, and what users give.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::discriminant;

use serde::{Deserialize, Serialize, Serializer};

use super::Choice;
use crate::engine::EngineError;
use crate::input::{Diagnostic, Span, unknown};
use crate::scene::Value;

/// The largest whole number that every language's `int` holds.
const LARGEST_WHOLE: f64 = i32::MAX as f64;

/// One option, as `hello` declares it. Its default gives its type.
#[derive(Clone, Debug, Deserialize)]
struct Declaration {
    default: Value,
    #[serde(default)]
    choices: Vec<Value>,
    #[serde(default)]
    whole: bool,
    min: Option<f64>,
    max: Option<f64>,
    #[serde(default)]
    description: String,
    /// Other names for it.
    #[serde(default)]
    aliases: Vec<String>,
    /// For text that holds numbers, as `solref` does: the options that stand for the first of them.
    #[serde(default)]
    parts: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub(super) struct Declared(BTreeMap<String, Declaration>);

/// A value for every declared option.
#[derive(Clone, Debug)]
pub(super) struct Values(pub BTreeMap<String, Value>);

/// The numbers in a text such as "0.02 1", if it holds nothing else.
fn numbers(value: &Value) -> Option<Vec<f64>> {
    let Value::Word(text) = value else { return None };
    text.split_whitespace().map(|word| word.parse().ok().filter(|x: &f64| x.is_finite())).collect()
}

impl Declaration {
    /// Those of the choices that are of the option's own type.
    fn choices(&self) -> Vec<&Value> {
        let kind = discriminant(&self.default);
        self.choices.iter().filter(|&choice| discriminant(choice) == kind).collect()
    }

    /// How many numbers its text may hold.
    fn counts(&self) -> (usize, usize) {
        (self.parts.len(), numbers(&self.default).map_or(0, |all| all.len()))
    }

    /// The value in the option's own type, if the option takes it.
    fn accept(&self, value: &Value) -> Option<Value> {
        let min = self.min.unwrap_or(if self.whole { -LARGEST_WHOLE } else { f64::MIN });
        let max = self.max.unwrap_or(if self.whole { LARGEST_WHOLE } else { f64::MAX });
        let value = match (&self.default, value) {
            (Value::Flag(_), Value::Flag(_)) => return Some(value.clone()),
            (Value::Flag(_), &Value::Number(x)) if x == 0.0 || x == 1.0 => {
                return Some(Value::Flag(x == 1.0));
            }
            // A range sweep rarely lands on whole numbers.
            (Value::Number(_), &Value::Number(x)) if (min..=max).contains(&x) => {
                Value::Number(if self.whole { x.round() } else { x })
            }
            (Value::Word(_), Value::Word(_)) if self.parts.is_empty() => value.clone(),
            (Value::Word(_), Value::Word(_)) => {
                let (fewest, most) = self.counts();
                numbers(value).filter(|given| (fewest..=most).contains(&given.len()))?;
                value.clone()
            }
            _ => return None,
        };
        let choices = self.choices();
        (choices.is_empty() || choices.contains(&&value)).then_some(value)
    }

    /// Completes "it must be …".
    fn takes(&self) -> String {
        let shown = |choice: &&Value| match choice {
            Value::Word(word) => format!("\"{word}\""),
            other => other.to_string(),
        };
        let choices: Vec<String> = self.choices().iter().map(shown).collect();
        match &self.default {
            Value::Flag(_) => "true or false".into(),
            _ if !choices.is_empty() => format!("one of {}", choices.join(", ")),
            Value::Number(_) => {
                let kind = if self.whole { "a whole number" } else { "a number" };
                let from = self.min.map(|min| format!(" from {min}")).unwrap_or_default();
                let to = self.max.map(|max| format!(" up to {max}")).unwrap_or_default();
                format!("{kind}{from}{to}")
            }
            Value::Word(_) if self.parts.is_empty() => "text".into(),
            Value::Word(example) => match self.counts() {
                (fewest, most) if fewest == most => format!("{most} numbers, as in \"{example}\""),
                (fewest, most) => format!("{fewest} to {most} numbers, as in \"{example}\""),
            },
        }
    }
}

impl Declared {
    /// The option that has this name or alias, under its declared name.
    fn find(&self, name: &str) -> Result<(&String, &Declaration), Diagnostic> {
        let by_alias =
            || self.0.iter().find(|(_, option)| option.aliases.iter().any(|a| a == name));
        let names = self.0.keys().chain(self.0.values().flat_map(|option| &option.aliases));
        self.0.get_key_value(name).or_else(by_alias).ok_or_else(|| unknown("option", name, names))
    }

    pub fn accept(&self, name: &str, value: &Value) -> Result<Value, Diagnostic> {
        let (_, declaration) = self.find(name)?;
        declaration.accept(value).ok_or_else(|| {
            let takes = declaration.takes();
            Diagnostic::error(format!("the option `{name}` must be {takes}, not {value}"))
        })
    }

    /// What `study engines NAME` says of each option.
    pub fn help(&self) -> BTreeMap<String, String> {
        let help = |(name, option): (&String, &Declaration)| {
            let mut text = format!("{} Takes {}.", option.description, option.takes());
            if !option.aliases.is_empty() {
                text += &format!(" Also named {}.", option.aliases.join(" and "));
            }
            (name.clone(), text.trim_start().to_owned())
        };
        self.0.iter().map(help).collect()
    }

    fn defaults(&self) -> Values {
        Values(self.0.iter().map(|(name, option)| (name.clone(), option.default.clone())).collect())
    }

    /// The defaults, under those of a preset, under those of `engines.toml`. An engine that is set
    /// up wrongly counts as missing: no row of it can be tried.
    pub fn configure(&self, choices: &[Choice]) -> Result<Values, EngineError> {
        let mut values = self.defaults();
        let (preset, own): (Vec<_>, Vec<_>) = choices.iter().partition(|c| c.span.is_none());
        // A preset does without what the installed version of its engine lacks.
        let preset = preset.into_iter().filter(|c| self.accept(&c.name, &c.value).is_ok());
        for layer in [preset.collect(), own] {
            let given = layer.into_iter().map(|c| (&c.name, &c.value, c.span.as_ref()));
            self.overlay(&mut values, given)
                .map_err(|error| EngineError::Missing(format!("its options are wrong\n{error}")))?;
        }
        Ok(values)
    }

    /// Refuses a study's own options if two of them set the same thing.
    pub fn check_together(&self, own: &BTreeMap<String, Value>) -> Result<(), Diagnostic> {
        let given = own.iter().map(|(name, value)| (name, value, None));
        self.overlay(&mut self.defaults(), given)
    }

    /// `base`, under a study's own options.
    pub fn apply(
        &self,
        base: &Values,
        own: &BTreeMap<String, Value>,
    ) -> Result<Values, EngineError> {
        let mut values = base.clone();
        self.overlay(&mut values, own.iter().map(|(name, value)| (name, value, None)))
            .map_err(|error| EngineError::Failed(error.message().into()))?;
        Ok(values)
    }

    /// The declared names of the options that these set, each as a part of a text too.
    pub fn chosen<'a>(&self, given: impl Iterator<Item = &'a String>) -> Vec<String> {
        let given = BTreeSet::from_iter(given.filter_map(|name| Some(self.find(name).ok()?.0)));
        let is_set = |(name, option): &(&String, &Declaration)| {
            given.contains(name) || option.parts.iter().any(|part| given.contains(part))
        };
        self.0.iter().filter(is_set).map(|own| own.0.clone()).collect()
    }

    /// Sets options that were given in one place. There, nothing says which of two names for the
    /// same thing should count, so that is an error.
    fn overlay<'a>(
        &self,
        values: &mut Values,
        given: impl Iterator<Item = (&'a String, &'a Value, Option<&'a Span>)>,
    ) -> Result<(), Diagnostic> {
        let mut set_by: BTreeMap<&String, &String> = BTreeMap::new();
        for (written, value, span) in given {
            let placed = |error| span.into_iter().fold(error, Diagnostic::at);
            let (name, option) = self.find(written).map_err(placed)?;
            let value = self.accept(written, value).map_err(placed)?;
            for target in option.parts.iter().chain([name]) {
                if let Some(other) = set_by.insert(target, written) {
                    let both = format!("`{other}` and `{written}` set the same thing: give one");
                    return Err(placed(Diagnostic::error(both)));
                }
            }
            self.set(values, name, value);
        }
        Ok(())
    }

    /// Sets one option, and keeps a text of numbers and its parts in agreement.
    fn set(&self, values: &mut Values, name: &String, value: Value) {
        for (whole, option) in self.0.iter().filter(|(_, option)| !option.parts.is_empty()) {
            let (first, new) = match (option.parts.iter().position(|part| part == name), &value) {
                (Some(place), &Value::Number(x)) => (place, vec![x]),
                _ if whole == name => (0, numbers(&value).unwrap_or_default()),
                _ => continue,
            };
            let mut all = numbers(&values.0[whole]).unwrap_or_default();
            all.iter_mut().skip(first).zip(new).for_each(|(old, new)| *old = new);
            let parts = option.parts.iter().cloned().zip(all.iter().copied().map(Value::Number));
            values.0.extend(parts);
            let words: Vec<String> = all.iter().map(f64::to_string).collect();
            values.0.insert(whole.clone(), Value::Word(words.join(" ").into()));
        }
        if self.0[name].parts.is_empty() {
            values.0.insert(name.clone(), value);
        }
    }
}

/// Whole numbers go without a decimal point, since typed readers refuse `10.0` for an integer.
impl Serialize for Values {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| match *value {
            Value::Number(x) if x.fract() == 0.0 && x.abs() <= LARGEST_WHOLE => {
                (name, serde_json::json!(x as i32))
            }
            _ => (name, serde_json::json!(value)),
        }))
    }
}
