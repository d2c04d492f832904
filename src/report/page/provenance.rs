//! What made a study's results, as a list of facts.

use serde_json::{Value, json};

use crate::input::sha256;
use crate::notebook::Study;
use crate::report::rows::joined;
use crate::results::Outcome;
use crate::results::summary::Swept;
use crate::units::count;

pub(crate) fn facts(study: &Study, outcome: &Outcome) -> Vec<Value> {
    let made = &outcome.provenance;
    let files = [&study.source].into_iter().chain(&study.files);
    let files = files.map(|file| fact("file", &file.path, &format!("SHA-256 {}", file.sha256)));
    let data = study.references.all_data().map(|(_, data)| match &data.set.files[..] {
        [(path, sha256)] => fact("data", path, &format!("SHA-256 {sha256}")),
        files => {
            let digests = String::from_iter(files.iter().map(|file| format!("{}\n", file.1)));
            let detail =
                format!("SHA-256 {} of their own, one to a line", sha256(digests.as_bytes()));
            fact("data", &format!("{} and {} more", files[0].0, count(files.len() - 1)), &detail)
        }
    });
    let commit = made.commit.as_ref().map(|commit| format!("commit {commit}"));
    let machine = [
        fact("Stiction", &joined([made.version.clone(), commit.unwrap_or_default()]), ""),
        fact("processor", &made.cpu, ""),
    ];
    let engines = outcome.engines.iter().map(|name| match made.engines.get(name) {
        Some(info) => {
            let software = if info.software_device { "a software GPU adapter" } else { "" };
            let swept = made.swept.get(name).cloned().unwrap_or_default();
            let fixed = info.settings.iter().filter(|(name, _)| !swept.contains_key(*name));
            let fixed = fixed.map(|(name, value)| format!("{name} = {value}"));
            let settings = swept.iter().map(describe).chain(fixed);
            let text = joined([info.version.clone(), info.device.clone(), software.into()]);
            fact(name, &text, &joined(settings))
        }
        None => fact(name, "not on this machine", made.missing.get(name).map_or("", |why| why)),
    });
    files.chain(data).chain(machine).chain(engines).collect()
}

fn fact(name: &str, text: &str, detail: &str) -> Value {
    json!({ "name": name, "text": text, "detail": detail })
}

fn describe((name, Swept { values, more }): (&String, &Swept)) -> String {
    let listed = values.iter().map(ToString::to_string).chain(more.then(|| "…".into()));
    match &values[..] {
        [value] => format!("{name} = {value} (set for this study)"),
        _ => format!("{name} swept over [{}]", joined(listed)),
    }
}
