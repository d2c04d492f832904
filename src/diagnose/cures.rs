//! Tries an engine's settings on what creeps, and keeps the least changes that cure it.

use super::measures::{Spot, late_speed, measure};
use super::settings::{self, Setting, is_better_low};
use super::subject::{Examination, quoted};
use super::survey::{Survey, Verdict};
use crate::input::Result;
use crate::results::Status;

/// The most changes that the study times.
const MOST_TIMED: usize = 5;

/// For each setting, 0 to leave it, or else the place of its value, from 1.
type Change = Vec<usize>;

pub(super) struct Cures {
    pub tried: usize,
    /// The body of a run that times the best of them, and the model as it is.
    pub run: String,
    /// Where the user pastes a change.
    pub place: &'static str,
}

struct Search<'a> {
    subject: &'a Examination<'a>,
    settings: &'static [Setting],
    spots: Vec<&'a Spot>,
}

/// `None` if nothing creeps, or if we know no settings of the engine.
pub(super) fn search(subject: &Examination<'_>, survey: &Survey) -> Result<Option<Cures>> {
    let spots = survey.spots(Verdict::Creeps);
    let known = settings::of(subject.engine.family(), subject.file.format);
    let Some((settings, place)) = known.filter(|_| !spots.is_empty()) else { return Ok(None) };
    let search = Search { subject, settings, spots };
    let (mut left, mut cured, mut failed) = (search.changes(), Vec::new(), Vec::new());
    // From the smallest changes on. One that holds all of a cure cannot be cheaper, and is not tried.
    while let Some(size) = left.iter().map(|change| change.iter().sum::<usize>()).min() {
        let round =
            Vec::from_iter(left.extract_if(.., |change| change.iter().sum::<usize>() == size));
        for (creep, change) in search.creeps(&round)?.into_iter().zip(round) {
            if creep <= subject.question.tolerance {
                left.retain(|other| !search.is_within(&change, other));
                cured.push(change);
            } else {
                failed.push((creep, change));
            }
        }
    }
    let tried = cured.len() + failed.len();
    if cured.is_empty() {
        failed.sort_by(|a, b| a.0.total_cmp(&b.0));
        cured.extend(failed.into_iter().map(|own| own.1));
    }
    cured.truncate(MOST_TIMED);
    Ok(Some(Cures { tried, run: search.run(&cured) + &ranking(), place }))
}

/// The measures that time each case, and put first the one that creeps least among the cheapest cures.
fn ranking() -> String {
    let cheap = "cured and step_time <= 1.1 * least_time";
    measure("step_time", "cost.step_time", r#"unit = "s""#)
        + &measure("cured", "slip_speed <= tolerance and slip_touch > 0.5", "")
        + &measure(
            "least_slip",
            "if(slip_touch > 0.5, slip_speed, 1)",
            r#"across = "label", reduce = "min", unit = "m/s""#,
        )
        + &measure(
            "least_time",
            "if(cured, step_time, 1)",
            r#"across = "label", reduce = "min", unit = "s""#,
        )
        + &measure(
            "rank",
            &format!(
                "if(cured and label == 'as it is', -1, if({cheap}, 0, if(slip_touch > 0.5, 1, 2)) + slip_speed)"
            ),
            "",
        )
}

/// A number or a flag as it is, and a word in quotes.
fn as_toml(value: &str) -> String {
    if value.parse::<toml::Value>().is_ok() { value.into() } else { quoted(value) }
}

impl Search<'_> {
    /// Every combination of values that the engine offers, and that go beyond those in force.
    fn changes(&self) -> Vec<Change> {
        let (engine, root) = (self.subject.engine, self.subject.file.document.root());
        let options = Vec::from_iter(root.all("option").flat_map(|own| own.walk(|_| true)));
        let offered = engine.info().unwrap_or_default().settings;
        let mut all: Vec<Change> = vec![Vec::new()];
        for Setting { option, values, .. } in self.settings {
            let of_file = options.iter().rev().find_map(|own| own.text(option));
            let in_force = match engine.family() {
                "mujoco" => {
                    of_file.unwrap_or(if *option == "cone" { "pyramidal" } else { "" }).into()
                }
                _ => offered.get(*option).map(ToString::to_string).unwrap_or_default(),
            };
            let adds = |value: &str| match (value.parse::<f64>(), in_force.parse::<f64>()) {
                (Ok(value), Ok(own)) if is_better_low(option) => value < own,
                (Ok(value), Ok(own)) => value > own,
                _ => value != in_force,
            };
            let is_tried = |&place: &usize| {
                place == 0 || offered.contains_key(*option) && adds(values[place - 1])
            };
            let places = Vec::from_iter((0..=values.len()).filter(is_tried));
            all = all
                .iter()
                .flat_map(|change| places.iter().map(|&place| [&change[..], &[place]].concat()))
                .collect();
        }
        all.split_off(1)
    }

    /// Whether one change is a part of another. That never goes for two cones, since either may be the faster.
    fn is_within(&self, part: &Change, whole: &Change) -> bool {
        let mut places = self.settings.iter().zip(part.iter().zip(whole));
        places.all(|(setting, (part, whole))| {
            part == whole || part < whole && setting.option != "cone"
        })
    }

    /// The creep under each change. It is infinite if the grip is lost, or if the engine fails.
    fn creeps(&self, changes: &[Change]) -> Result<Vec<f64>> {
        let tables = String::from_iter(self.spots.iter().map(|spot| spot.table()));
        let outcome =
            self.subject.run(&tables, &self.cases(changes.iter().map(|own| self.case(own))))?;
        let table = &outcome.runs[0].table;
        let number = |name: &str, row| table.column(name).and_then(|own| own.number(row));
        let holds = |row| table.status(row) == Status::Ok && number("slip_touch", row) > Some(0.5);
        let creep = |row| number("slip_speed", row).filter(|_| holds(row)).unwrap_or(f64::INFINITY);
        Ok((0..changes.len()).map(creep).collect())
    }

    fn run(&self, changes: &[Change]) -> String {
        let unchanged = "  { label = \"as it is\" },\n".to_owned();
        self.cases([unchanged].into_iter().chain(changes.iter().map(|own| self.case(own))))
    }

    /// On MuJoCo a case is its label, pasted into the file. Elsewhere it sets the options that stand for it.
    fn case(&self, change: &Change) -> String {
        let family = self.subject.engine.family();
        let given = || {
            self.settings
                .iter()
                .zip(change)
                .filter(|own| *own.1 > 0)
                .map(|(own, place)| (own, own.values[place - 1]))
        };
        let written = given().map(|(own, value)| own.written.replace("{}", value));
        if family == "mujoco" {
            let inside = String::from_iter(written);
            return format!(
                "  {{ label = '<option{inside}{}' }},\n",
                if inside.contains('>') { ">" } else { "/>" }
            );
        }
        let options = String::from_iter(
            given().map(|(own, value)| format!(", {family}.{} = {}", own.option, as_toml(value))),
        );
        let label = Vec::from_iter(written).join(if family == "steel" { ", " } else { "; " });
        format!("  {{ label = {}{options} }},\n", quoted(&label))
    }

    fn cases(&self, cases: impl Iterator<Item = String>) -> String {
        let (engine, cases) = (self.subject.engine, String::from_iter(cases));
        let pasted = if engine.family() == "mujoco" {
            "lines = \"if(label == 'as it is', '', label)\"\n"
        } else {
            ""
        };
        let measures = late_speed("slip", &self.spots);
        format!(
            "engines = [{}]\n{pasted}cases = [\n{cases}]\n\n[measure]\n{measures}",
            quoted(engine.name())
        )
    }
}
