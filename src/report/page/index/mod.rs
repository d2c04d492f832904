//! The index: every study in the folder by every engine, failures first. It needs only summary.json.

mod entry;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Value, json};

use self::entry::Entry;
use crate::engine::Capabilities;
use crate::report::html::{address, with_code};
use crate::report::plot::engine_hex;
use crate::report::prose::markdown::text_with_maths;
use crate::report::rows::joined;
use crate::report::template::{self, INDEX_SCRIPT, Layout};
use crate::report::{ReportError, glossary};
use crate::results::summary::{CheckSummary, EngineRows, StudySummary};
use crate::results::{Summary, Verdict};
use crate::units::counted;

const VERDICTS: [Verdict; 5] =
    [Verdict::Pass, Verdict::Fail, Verdict::Known, Verdict::Unsupported, Verdict::Skipped];

#[derive(Serialize)]
struct EngineColumn<'a> {
    name: &'a str,
    colour: String,
    software: bool,
    meaning: String,
    detail: String,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(skip)]
    study: &'a StudySummary,
    /// Its place in the order by topic, and its topic's.
    place: usize,
    topic: usize,
    href: String,
    /// HTML.
    title: String,
    summary: &'a str,
    remark: String,
    /// What the filter searches, beside the title.
    words: String,
    entries: Vec<Entry>,
}

pub(crate) fn index_page(summary: &Summary) -> Result<String, ReportError> {
    let studies = &summary.studies;
    let (engines, sorted) = (engines(studies), by_topic(studies));
    let mut topics: Vec<Option<&str>> = sorted.iter().map(|study| study.topic.as_deref()).collect();
    topics.dedup();
    let line = |(place, &study)| Line::new(study, place, &topics, &engines);
    let mut lines: Vec<Line<'_>> = sorted.iter().enumerate().map(line).collect();
    // The page's script sorts them in the same way, among the engines that the reader chooses.
    lines.sort_by_key(|line| Reverse(line.failing_engines()));
    let (failing, others) = lines.split_at(lines.partition_point(|own| own.failing_engines() > 0));
    let unnamed = if topics.len() > 1 { "Other studies" } else { "Studies" };
    let of_topic = |(index, topic): (usize, &Option<&str>)| {
        let own: Vec<_> = others.iter().filter(|line| line.topic == index).collect();
        json!({ "name": topic.unwrap_or(unnamed), "lines": own })
    };
    let mut groups = vec![json!({ "name": "Failing", "lines": failing })];
    groups.extend(topics.iter().enumerate().map(of_topic));
    let checks = || studies.iter().flat_map(|study| &study.checks);
    let term = |own: &Verdict| json!({ "name": own.as_str(), "meaning": glossary::verdict(*own) });
    let appears = |verdict: &&Verdict| checks().any(|check| check.verdict == **verdict);
    let view = json!({
        "studies": counted(studies.len(), "study"),
        "groups": groups,
        "failing": counted(failing.len(), "study"),
        "failures": failing.iter().flat_map(|line| failures(line.study)).collect::<Vec<_>>(),
        "judged": checks().any(|check| check.counts.pass > 0),
        "missing": EngineRows::without_results(studies.iter().flat_map(StudySummary::rows)),
        "known": checks().any(|check| check.verdict == Verdict::Known),
        "verdicts": VERDICTS.iter().filter(appears).map(term).collect::<Vec<_>>(),
        "example": lines.iter().flat_map(|line| &line.entries).find_map(Entry::example),
        "parity": engines.iter().filter(|engine| Capabilities::of_stored(engine.name).built_in).count() > 1,
        "absent": absent(studies, &engines),
        "engines": engines,
    });
    let layout = Layout { title: "Stiction", modules: INDEX_SCRIPT, ..Layout::default() };
    layout.around(&template::render("index.html", &view)?)
}

/// Those that ran any study: ours first, then the others by name.
fn engines<'a>(studies: &'a [StudySummary]) -> Vec<EngineColumn<'a>> {
    let all = || studies.iter().map(|study| &study.provenance.engines);
    let names = all().flat_map(BTreeMap::keys);
    let names: BTreeSet<_> =
        names.map(|name| (!Capabilities::of_stored(name).built_in, name)).collect();
    let column = |(_, name): (bool, &'a String)| {
        let info = all().filter_map(|own| own.get(name)).max_by_key(|info| info.software_device)?;
        let warning = "a software GPU adapter: its results count, its times do not";
        let warning = if info.software_device { warning } else { "" };
        Some(EngineColumn {
            name,
            colour: engine_hex(name),
            software: info.software_device,
            meaning: glossary::any_engine(name, None),
            detail: joined([info.version.clone(), info.device.clone(), warning.into()]),
        })
    };
    names.into_iter().filter_map(column).collect()
}

/// The engines that were asked for and ran nothing, and how to get each.
fn absent(studies: &[StudySummary], engines: &[EngineColumn<'_>]) -> Vec<Value> {
    let missing: BTreeMap<_, _> = studies.iter().flat_map(|own| &own.provenance.missing).collect();
    let absent = missing.into_iter().filter(|own| engines.iter().all(|ran| ran.name != own.0));
    absent.map(|(name, advice)| json!({ "name": name, "advice": advice })).collect()
}

fn by_topic(studies: &[StudySummary]) -> Vec<&StudySummary> {
    let mut sorted: Vec<&StudySummary> = studies.iter().collect();
    let order = |study: &StudySummary| study.order.unwrap_or(i64::MAX);
    let first_of =
        |topic: &Option<String>| studies.iter().filter(|s| s.topic == *topic).map(order).min();
    sorted.sort_by_cached_key(|&study| {
        (study.topic.is_none(), first_of(&study.topic), &study.topic, order(study))
    });
    sorted
}

fn page_of(study: &StudySummary) -> String {
    format!("{}/index.html", address(&study.name))
}

impl<'a> Line<'a> {
    fn new(
        study: &'a StudySummary,
        place: usize,
        topics: &[Option<&str>],
        engines: &[EngineColumn<'_>],
    ) -> Self {
        let overrides = study.provenance.overrides.iter().map(|argument| format!("-P {argument}"));
        let stale = (!study.stale.is_empty())
            .then(|| format!("{} no longer failing", counted(study.stale.len(), "known failure")));
        let checks = study.checks.iter().map(|check| &*check.name);
        let words: BTreeSet<&str> =
            checks.chain([&*study.name]).chain(study.topic.as_deref()).collect();
        Self {
            study,
            place,
            topic: topics.iter().position(|own| *own == study.topic.as_deref()).unwrap_or(0),
            href: page_of(study),
            title: text_with_maths(&study.title),
            summary: &study.summary,
            remark: overrides.chain(stale).collect::<Vec<_>>().join(" "),
            words: Vec::from_iter(words).join(" "),
            entries: engines.iter().map(|engine| Entry::new(study, engine.name)).collect(),
        }
    }

    fn failing_engines(&self) -> usize {
        self.entries.iter().filter(|entry| entry.fails).count()
    }
}

/// One line for each check that fails on any engine, and each run with rows in error.
fn failures(study: &StudySummary) -> Vec<Value> {
    let failure = |href: String, what: String| json!({ "href": href, "study": study.name, "what": with_code(&what) });
    let failed: Vec<&CheckSummary> =
        study.checks.iter().filter(|check| check.verdict == Verdict::Fail).collect();
    let groups = failed.chunk_by(|a, b| (a.number, &a.name, &a.run) == (b.number, &b.name, &b.run));
    let checks = groups.filter_map(|group| {
        let worst = entry::worst_of(group.iter().copied())?;
        let engines = joined(group.iter().map(|check| check.engine.clone()));
        let which =
            if group.len() > 1 { format!("worst on {}: ", worst.engine) } else { String::new() };
        let what = format!("“{}” on {engines} ({which}{})", worst.name, entry::finding(worst));
        Some(failure(entry::link_to(study, worst), what))
    });
    let runs = study.runs.iter().filter(|run| run.errors > 0).map(|run| {
        let what =
            format!("{} of {} rows of run {} ended in an error", run.errors, run.rows, run.name);
        failure(page_of(study), what)
    });
    checks.chain(runs).collect()
}
