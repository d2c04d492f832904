//! The controls as HTML.

use super::attempt::Problem;
use super::controls::{Chosen, Control, PARTICLE_SETTINGS, Section};
use crate::formula::Formula;
use crate::notebook::TRIAL;
use crate::report::{escape, round_step};
use crate::scene::Value;
use crate::scene::settings::Domain;
use crate::statistics::extent;
use crate::units;

const SLIDER_STEPS: f64 = 200.0;
const SECTIONS: [(Section, &str); 4] = [
    (Section::Own, "The study's parameters"),
    (Section::Derived, "Derived from those"),
    (Section::Predefined, "Time, gravity and worlds"),
    (Section::Solver, "Solver"),
];

/// All sections, each with its controls. An empty one is there too, hidden.
pub(super) fn sections(controls: &[Control], chosen: &Chosen, problem: Option<&Problem>) -> String {
    let has_particles = controls.iter().any(|control| control.name == PARTICLE_SETTINGS[0]);
    let html = |control: &Control| {
        let text = chosen.get(&control.name).filter(|text| control.check(text).is_ok());
        let problem = problem.filter(|problem| problem.at_fault.contains_key(&control.name));
        control.html(text.map(String::as_str), problem.map_or("", |problem| &problem.message))
    };
    let section = |&(section, title): &(Section, &str)| {
        let own = controls.iter().filter(|control| control.section == section);
        let inputs: String = own.map(html).collect();
        let state = match section {
            _ if inputs.is_empty() => " hidden",
            Section::Own => " open",
            Section::Solver if has_particles => " open",
            _ => "",
        };
        format!("<details{state}><summary>{title}</summary>{inputs}</details>")
    };
    SECTIONS.iter().map(section).collect()
}

impl Control {
    fn html(&self, chosen: Option<&str>, fault: &str) -> String {
        let name = escape(&self.name);
        let id = format!("id=\"set-{name}\" aria-describedby=\"fault-{name}\"");
        let (input, slider) = match self.values[..] {
            [Value::Flag(own)] => {
                let checked =
                    if chosen.map_or(own, |text| text == "true") { " checked" } else { "" };
                (format!("<input {id} type=\"checkbox\"{checked}>"), String::new())
            }
            [Value::Number(first), ..] => {
                let is_swept = self.values.len() > 1;
                let own = if is_swept { String::new() } else { self.written(first) };
                let [least, most] = <[f64; 2]>::from(self.range()).map(|end| units::number(end, 2));
                let sign = if self.in_degrees { "°" } else { "" };
                let sweep = if is_swept { format!("{least}…{most}{sign}") } else { own.clone() };
                let input = format!(
                    "<input {id} type=\"text\" value=\"{}\" placeholder=\"{sweep}\" \
                     autocomplete=\"off\" autocapitalize=\"off\" spellcheck=\"false\" \
                     title=\"A number, a formula such as 1/500, or a list such as 0.1, 0.2\">",
                    escape(chosen.unwrap_or(&own)),
                );
                (input, self.slider(self.shown(chosen.and_then(constant).unwrap_or(first))))
            }
            _ => (format!("<select {id}>{}</select>", self.menu(chosen)), String::new()),
        };
        format!(
            "<div class=\"control{}\" data-name=\"{name}\"><label for=\"set-{name}\">{} \
             <span class=\"muted\">{}</span></label>{input}\
             <button type=\"button\" title=\"Back to the study's value\">↺</button>{slider}\
             <p class=\"fault\" id=\"fault-{name}\">{}</p></div>",
            if chosen.is_some() { " changed" } else { "" },
            name.replace('.', ".<wbr>"),
            escape(&units::typeset(self.unit)),
            escape(fault),
        )
    }

    fn menu(&self, chosen: Option<&str>) -> String {
        let own = Some(self.values[0].to_string()).filter(|_| self.values.len() == 1);
        let option = |(word, text): (String, String)| {
            let is_set = chosen.map_or(own.as_ref() == Some(&word), |chosen| chosen == text);
            let selected = if is_set { " selected" } else { "" };
            format!("<option value=\"{}\"{selected}>{}</option>", escape(&text), escape(&word))
        };
        let all = own.is_none().then(|| "<option value=\"\">varies</option>".to_owned());
        all.into_iter().chain(self.options().into_iter().map(option)).collect()
    }

    /// A value in the unit of the slider.
    fn shown(&self, value: f64) -> f64 {
        if self.in_degrees { value.to_degrees() } else { value }
    }

    /// What turns a number of that unit into a value for `-P`.
    fn suffix(&self) -> &'static str {
        if self.in_degrees { " * deg" } else { "" }
    }

    fn written(&self, value: f64) -> String {
        units::number(self.shown(value), 5) + self.suffix()
    }

    fn range(&self) -> (f64, f64) {
        extent(self.values.iter().filter_map(number).map(|value| self.shown(value)))
    }

    fn slider(&self, value: f64) -> String {
        let (least, most) = self.range();
        let by_ratio = least > 0.0 && !self.is_count && (most < 0.01 || most >= 100.0 * least);
        let spare = if least == most { 2.0 } else { 1.25 };
        let stepped =
            |low: f64, high: f64| (low, high, round_step((high - low) / SLIDER_STEPS), false);
        let (low, high, step, log) = match self.domain() {
            Some(Domain::Whole { min, max, step }) => {
                (min.into(), f64::from(max).min((4.0 * most).max(32.0)), step.into(), false)
            }
            Some(Domain::Real { min, max }) if max < f64::MAX => stepped(min, max),
            Some(_) if most == 0.0 => stepped(0.0, 1e-4),
            _ if self.name == TRIAL => (least, most, 1.0, false),
            _ if self.is_count => (least.min(1.0), (spare * most).max(16.0), 1.0, false),
            _ if self.in_degrees && least == 0.0 && most == 0.0 => stepped(-90.0, 90.0),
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
            "<input type=\"range\" min=\"{low}\" max=\"{high}\" step=\"{}\" value=\"{}\" \
             aria-label=\"{}\" data-suffix=\"{}\"{}>",
            units::number(step, 3),
            if log { libm::log10(value.max(f64::MIN_POSITIVE)) } else { value },
            escape(&self.name),
            self.suffix(),
            if log { " data-log=\"true\"" } else { "" },
        )
    }
}

fn number(value: &Value) -> Option<f64> {
    if let Value::Number(number) = *value { Some(number) } else { None }
}

/// The value of a formula that reads no name.
fn constant(text: &str) -> Option<f64> {
    let program = Formula::parse(text).ok()?.bind(|_| None).ok()?;
    Some(program.eval(&[])).filter(|value| value.is_finite())
}
