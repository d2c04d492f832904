//! A control for each of a study's parameters: what it can be set to, and its HTML.

use std::collections::BTreeMap;

use crate::notebook::{Grid, Role, Study, slot};
use crate::report::{escape, round_step};
use crate::scene::Value;
use crate::scene::settings::{Domain, Setting};
use crate::statistics::extent;
use crate::units;

/// How many of a run's rows are read to learn a parameter's values.
const SAMPLED_ROWS: usize = 400;
const SLIDER_STEPS: f64 = 200.0;
const PARTICLE_SETTINGS: [&str; 4] =
    ["integrator", "particle_friction", "contact_epsilon", "static_threshold"];

/// The values that the reader has set, by parameter.
pub(super) type Chosen = BTreeMap<String, Value>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Section {
    Own,
    Derived,
    Predefined,
    Solver,
}

const SECTIONS: [(Section, &str); 4] = [
    (Section::Own, "The study's parameters"),
    (Section::Derived, "Derived from those"),
    (Section::Predefined, "Time, gravity and worlds"),
    (Section::Solver, "Solver"),
];

#[derive(Clone, Debug)]
pub(super) struct Control {
    pub name: String,
    section: Section,
    unit: &'static str,
    /// The distinct values that the parameter has in the study as written.
    values: Vec<Value>,
}

/// The controls of a study as it is written.
pub(super) fn of(study: &Study) -> Vec<Control> {
    let (mut controls, mut has_particles) = (Vec::<Control>::new(), false);
    for run in &study.runs {
        let Ok(rows) = run.grid.rows(true, "") else { continue };
        let Some(last) = rows.len().checked_sub(1) else { continue };
        has_particles |=
            run.scene.build(rows.first()).is_ok_and(|world| !world.scene.softs.is_empty());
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
    controls.retain(|control| has_particles || !PARTICLE_SETTINGS.contains(&control.name.as_str()));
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
    controls.push(Control {
        name: parameter.name.to_string(),
        section,
        unit: parameter.unit,
        values: vec![value],
    });
}

/// Gives the derived parameters the values that they have in `study`, with the reader's choices.
pub(super) fn follow(controls: &mut [Control], study: &Study, chosen: &Chosen) {
    let is_derived =
        |now: &Control| now.section == Section::Derived && !chosen.contains_key(&now.name);
    for now in of(study).into_iter().filter(is_derived) {
        if let Some(control) = controls.iter_mut().find(|control| control.name == now.name) {
            control.values = now.values;
        }
    }
}

/// The whole panel. `status` says how the last run went.
pub(super) fn panel(controls: &[Control], chosen: &Chosen, version: u64, status: &str) -> String {
    let has_particles = controls.iter().any(|control| control.name == PARTICLE_SETTINGS[0]);
    let section = |&(section, title): &(Section, &str)| {
        let own = controls.iter().filter(|control| control.section == section);
        let inputs: String = own.map(|control| control.html(chosen.get(&control.name))).collect();
        let open = section == Section::Own || (section == Section::Solver && has_particles);
        let open = if open { " open" } else { "" };
        (!inputs.is_empty())
            .then(|| format!("<details{open}><summary>{title}</summary>{inputs}</details>"))
    };
    format!(
        "<aside id=\"controls\" data-version=\"{version}\"><header><b>Preview</b>\
         <span id=\"status\" role=\"status\">{}</span></header>{}</aside>",
        escape(status),
        SECTIONS.iter().filter_map(section).collect::<String>()
    )
}

impl Control {
    /// Whether the control could have sent this. Nothing else may become a `-P` value.
    pub fn takes(&self, value: &Value) -> bool {
        match (&self.values[0], value) {
            (Value::Word(_), Value::Word(_)) => self.words().contains(&value.to_string()),
            (Value::Flag(_), Value::Flag(_)) | (Value::Number(_), Value::Number(_)) => true,
            _ => false,
        }
    }

    fn domain(&self) -> Option<Domain> {
        Setting::named(&self.name).map(|setting| setting.domain)
    }

    fn words(&self) -> Vec<String> {
        match self.domain() {
            Some(Domain::Words(words)) => words.iter().map(|&word| word.into()).collect(),
            _ => self.values.iter().map(Value::to_string).collect(),
        }
    }

    fn html(&self, chosen: Option<&Value>) -> String {
        let name = escape(&self.name);
        let value = chosen.or(self.values.first().filter(|_| self.values.len() == 1));
        let id = format!("id=\"set-{name}\"");
        let (input, slider) = match self.values[0] {
            Value::Flag(_) => {
                let checked = if value == Some(&Value::Flag(false)) { "" } else { " checked" };
                (format!("<input {id} type=\"checkbox\"{checked}>"), String::new())
            }
            Value::Word(_) => {
                (format!("<select {id}>{}</select>", self.options(value)), String::new())
            }
            Value::Number(first) => {
                let number = value.and_then(number);
                let (least, most) = self.range();
                let text = number.map(|number| units::number(number, 5)).unwrap_or_default();
                let input = format!(
                    "<input {id} type=\"number\" step=\"any\" value=\"{text}\" placeholder=\"{}…{}\">",
                    units::number(least, 2),
                    units::number(most, 2)
                );
                (input, self.slider(number.unwrap_or(first)))
            }
        };
        let unit = escape(&units::typeset(self.unit));
        let varies =
            if value.is_none() && matches!(self.values[0], Value::Flag(_)) { "varies" } else { "" };
        format!(
            "<div class=\"control{}\" data-name=\"{name}\"><label for=\"set-{name}\">{name} \
             <span class=\"muted\">{unit}{varies}</span></label>{input}\
             <button type=\"button\" title=\"Back to the study's value\">↺</button>{slider}</div>",
            if chosen.is_some() { " changed" } else { "" },
        )
    }

    fn options(&self, value: Option<&Value>) -> String {
        let option = |word: String| {
            let selected =
                if value.is_some_and(|value| value.to_string() == word) { " selected" } else { "" };
            format!("<option value=\"{0}\"{selected}>{0}</option>", escape(&word))
        };
        let all = (self.values.len() > 1).then(|| "<option value=\"\">varies</option>".to_owned());
        all.into_iter().chain(self.words().into_iter().map(option)).collect()
    }

    fn range(&self) -> (f64, f64) {
        extent(self.values.iter().filter_map(number))
    }

    fn slider(&self, value: f64) -> String {
        let (least, most) = self.range();
        let is_count = ["worlds", "seed"].contains(&self.name.as_str());
        let by_ratio = least > 0.0 && !is_count && (most < 0.01 || most >= 100.0 * least);
        let spare = if least == most { 2.0 } else { 1.25 };
        let stepped =
            |low: f64, high: f64| (low, high, round_step((high - low) / SLIDER_STEPS), false);
        let (low, high, step, log) = match self.domain() {
            Some(Domain::Whole { min, max, step }) => {
                (min.into(), f64::from(max).min((4.0 * most).max(32.0)), step.into(), false)
            }
            Some(Domain::Real { min, max }) if max < f64::MAX => stepped(min, max),
            Some(_) if most == 0.0 => stepped(0.0, 1e-4),
            _ if is_count => (least.min(1.0), (spare * most).max(16.0), 1.0, false),
            _ if by_ratio => {
                (libm::log10(least) - spare + 1.0, libm::log10(most) + spare - 1.0, 0.01, true)
            }
            _ if least == 0.0 && most == 0.0 => stepped(-1.0, 1.0),
            _ if least < 0.0 => stepped(spare * least, spare * most.max(-least)),
            _ => stepped(0.0, spare * most),
        };
        let [low, high] =
            [(low / step).floor() * step, (high / step).ceil() * step].map(|x| units::number(x, 9));
        format!(
            "<input type=\"range\" min=\"{low}\" max=\"{high}\" step=\"{}\" value=\"{}\" aria-label=\"{}\"{}>",
            units::number(step, 3),
            if log { libm::log10(value.max(f64::MIN_POSITIVE)) } else { value },
            escape(&self.name),
            if log { " data-log=\"true\"" } else { "" },
        )
    }
}

fn number(value: &Value) -> Option<f64> {
    if let Value::Number(number) = *value { Some(number) } else { None }
}
