//! A control for each of a study's parameters: what it can be set to.

use std::collections::BTreeMap;

use crate::formula::Formula;
use crate::input::{Diagnostic, Result};
use crate::notebook::{Grid, Override, Role, Rows, Run, Study, TRIAL, slot};
use crate::scene::Value;
use crate::scene::settings::{Domain, Setting};

/// How many of a run's rows are read to learn a parameter's values.
const SAMPLED_ROWS: usize = 400;
pub(super) const PARTICLE_SETTINGS: [&str; 4] =
    ["integrator", "particle_friction", "contact_epsilon", "static_threshold"];

/// The values that the reader has set, by parameter, each as `-P` takes it.
pub(super) type Chosen = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Section {
    Own,
    Derived,
    Predefined,
    Solver,
}

#[derive(Clone, Debug)]
pub(super) struct Control {
    pub name: String,
    pub section: Section,
    pub unit: &'static str,
    /// Whether it is an angle that the study writes with `deg`.
    pub in_degrees: bool,
    /// Whether it takes only whole numbers.
    pub is_count: bool,
    /// The distinct values that the parameter has in the study as written.
    pub values: Vec<Value>,
    /// Whether a formula gives it text, so that `-P` would take a bare word for a name.
    needs_quotes: bool,
}

/// The controls of a study as it is written.
pub(super) fn of(study: &Study) -> Vec<Control> {
    let (mut controls, mut has_particles) = (with_values(study), false);
    for (run, rows) in runs(study) {
        has_particles |=
            run.scene.build(rows.first()).is_ok_and(|world| !world.scene.softs.is_empty());
        for control in controls.iter_mut().filter(|own| own.section == Section::Own) {
            control.is_count = control.is_count || counts(run, &rows, &control.name);
        }
    }
    controls.retain(|control| has_particles || !PARTICLE_SETTINGS.contains(&control.name.as_str()));
    controls
}

/// Each run, with the rows that it has on our own engines.
fn runs(study: &Study) -> impl Iterator<Item = (&Run, Rows)> {
    study.runs.iter().filter_map(|run| Some((run, run.grid.rows(true, "").ok()?)))
}

/// Whether a parameter is a whole number, and the scene refuses the halves on both sides of it.
fn counts(run: &Run, rows: &Rows, name: &str) -> bool {
    let Some(slot) = run.grid.slot(name) else { return false };
    let value = rows.first()[slot];
    let is_refused = |other: f64| {
        let mut row = rows.first().to_vec();
        rows.fill_with(0, &[(slot, other)], &mut row);
        run.scene.build(&row).is_err()
    };
    value.fract() == 0.0 && is_refused(value + 0.5) && is_refused(value - 0.5)
}

fn with_values(study: &Study) -> Vec<Control> {
    let mut controls = Vec::new();
    for (run, rows) in runs(study) {
        let last = rows.len() - 1;
        let mut row = rows.first().to_vec();
        // An odd stride, so that it does not always land on the same value of a short axis.
        for index in (0..rows.len()).step_by((rows.len() / SAMPLED_ROWS) | 1).chain([last]) {
            rows.fill(index, &mut row);
            for (slot, parameter) in run.grid.parameters.iter().enumerate() {
                let is_settable = study.accepts(&parameter.name) && rows.shows(slot);
                if slot != slot::WORLD
                    && !run.grid.searched.contains(&slot)
                    && parameter.role != Role::Series
                    && is_settable
                {
                    record(&mut controls, &run.grid, slot, row[slot]);
                }
            }
        }
    }
    controls
}

fn record(controls: &mut Vec<Control>, grid: &Grid, slot: usize, value: f64) {
    let parameter = &grid.parameters[slot];
    let Some(value) = parameter.value(value) else { return };
    if let Some(control) = controls.iter_mut().find(|control| *control.name == *parameter.name) {
        if !control.values.contains(&value) {
            control.values.push(value);
        }
        return;
    }
    let section = match parameter.role {
        Role::Setting => Section::Solver,
        _ if slot <= slot::SEED => Section::Predefined,
        _ if grid.definition(&parameter.name).is_some() && matches!(value, Value::Number(_)) => {
            Section::Derived
        }
        _ => Section::Own,
    };
    let in_degrees = grid.degrees.shown(&Formula::name(&parameter.name), parameter.unit).converts();
    controls.push(Control {
        name: parameter.name.to_string(),
        section,
        unit: if in_degrees { "rad" } else { parameter.unit },
        in_degrees,
        is_count: ["worlds", "seed", TRIAL].contains(&&*parameter.name),
        needs_quotes: parameter.role == Role::Common && grid.definition(&parameter.name).is_some(),
        values: vec![value],
    });
}

/// Gives the derived parameters the values that they have in `study`, with the reader's choices.
pub(super) fn follow(controls: &mut [Control], study: &Study, chosen: &Chosen) {
    let is_derived =
        |now: &Control| now.section == Section::Derived && !chosen.contains_key(&now.name);
    for now in with_values(study).into_iter().filter(is_derived) {
        if let Some(control) = controls.iter_mut().find(|control| control.name == now.name) {
            control.values = now.values;
        }
    }
}

impl Control {
    /// Refuses a text that the control could not have sent, or that is likely to be misread.
    pub fn check(&self, text: &str) -> Result<()> {
        if !matches!(self.values[0], Value::Number(_)) {
            let is_offered = self.options().iter().any(|option| option.1 == text);
            let message = || format!("`{}` cannot be {text}", self.name);
            return is_offered.then_some(()).ok_or_else(|| Diagnostic::error(message()));
        }
        let given = Override::parse_all(&[format!("{}={text}", self.name)])?.remove(0);
        match doubtful_comma(text, &Vec::from_iter(given.words())) {
            Some([a, b]) => Err(Diagnostic::error(format!(
                "`{a},{b}` could be one number or two: write a number without commas, as in 0.3, \
                 or the list `{a}, {b}` with a space"
            ))),
            None => Ok(()),
        }
    }

    pub fn domain(&self) -> Option<Domain> {
        Setting::named(&self.name).map(|setting| setting.domain)
    }

    /// For a flag or a word: each value that it offers, and how `-P` takes that.
    pub fn options(&self) -> Vec<(String, String)> {
        let words = match (self.domain(), &self.values[0]) {
            (Some(Domain::Words(words)), _) => words.iter().map(|&word| word.into()).collect(),
            (_, Value::Flag(_)) => vec!["true".into(), "false".into()],
            _ => Vec::from_iter(self.values.iter().map(Value::to_string)),
        };
        let is_word = matches!(self.values[0], Value::Word(_));
        let spelt = |word: &str| match is_word && (self.needs_quotes || word.contains(',')) {
            true if word.contains('\'') => format!("\"{word}\""),
            true => format!("'{word}'"),
            false => word.into(),
        };
        words.into_iter().map(|word: String| (word.clone(), spelt(&word))).collect()
    }
}

/// Two of the `values` of a list, if the comma between them may as well be part of one number: `0,3`
/// is how much of the world writes 0.3, and `1,000.5` how the rest writes 1000.5.
fn doubtful_comma<'a>(text: &str, values: &[&'a str]) -> Option<[&'a str; 2]> {
    let digits = |value: &str| value.bytes().take_while(u8::is_ascii_digit).count();
    let is_doubtful = |&[a, b]: &[&str; 2]| {
        let ends_whole = a.strip_suffix(|c: char| c.is_ascii_digit()).is_some_and(|rest| {
            !rest.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with(['.', '/'])
                && !a.contains("e-")
        });
        // One number has one decimal mark at most, so `1,2,4` and `0,0.5` can only be lists.
        let may_be_decimal = !b.contains('.') && (values.len() == 2 || text.contains(", "));
        let may_go_on = digits(b) == 3 || (digits(b) > 0 && may_be_decimal);
        ends_whole && may_go_on && text.contains(&format!("{a},{b}"))
    };
    values.array_windows().copied().find(is_doubtful)
}
