//! `study engines`

use std::path::Path;
use std::sync::Arc;

use console::style;

use crate::cli::Verdict;
use crate::cli::terminal::{printable, say};
use crate::engine::{Engine, EngineError, EngineInfo, Entry, GpuEngine, Registry};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  study engines\n  study engines mujoco mujoco-accurate")]
pub struct Arguments {
    /// Show only these, with their settings and what each does
    #[arg(value_name = "NAME", value_delimiter = ',')]
    names: Vec<String>,
}

pub fn run(arguments: Arguments) -> Verdict {
    let registry = Registry::load(Path::new("."))?;
    let detailed = !arguments.names.is_empty();
    let entries =
        if detailed { registry.select(&arguments.names)? } else { registry.entries().into() };
    let width = entries.iter().map(|entry| entry.engine.name().chars().count()).max().unwrap_or(0);
    for (entry, (engine, info)) in entries.iter().zip(ask_all(&entries)) {
        let (state, words) = match &info {
            Ok(info) => (style("ready").green(), describe(entry, info)),
            Err(EngineError::Missing(why)) => (style("missing").yellow(), why.clone()),
            Err(error) => (style("broken").red(), error.to_string()),
        };
        let words = words.lines().map(printable).collect::<Vec<_>>().join("\n    ");
        say(format!("{:width$}  {state:7}  {words}", style(engine.name()).bold()));
        if engine.capabilities().graphics_adapter {
            list_adapters();
        }
        let prefix = if engine.capabilities().solver_settings {
            String::new()
        } else {
            format!("{}.", engine.family())
        };
        let help = engine.option_help();
        for (name, value) in info.iter().filter(|_| detailed).flat_map(|info| &info.settings) {
            say(printable(&format!("    {prefix}{name} = {value}")));
            for line in help.get(name).map(|text| wrapped(text)).unwrap_or_default() {
                say(format!("        {}", style(printable(&line)).dim()));
            }
        }
    }
    Ok(true)
}

fn list_adapters() {
    let adapters = GpuEngine::adapters();
    for (adapter, chosen) in &adapters {
        say(printable(&format!(
            "    adapter: {adapter}{}",
            if *chosen { " (in use)" } else { "" }
        )));
    }
    if adapters.len() > 1 {
        say("    To use another, set WGPU_ADAPTER_NAME to its address, or to a part of its name.");
    }
}

/// Lines that fit a terminal of 100 columns when they are indented.
fn wrapped(text: &str) -> Vec<String> {
    const WIDTH: usize = 90;
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH => *line += &format!(" {word}"),
            _ => lines.push(word.into()),
        }
    }
    lines
}

/// Asks them all at once, since a Python engine takes seconds to load.
pub fn ask_all(entries: &[Entry]) -> Vec<(Arc<dyn Engine>, Result<EngineInfo, EngineError>)> {
    std::thread::scope(|scope| {
        for entry in entries {
            // An engine remembers its answer.
            scope.spawn(|| entry.engine.info());
        }
    });
    entries.iter().map(|entry| (entry.engine.clone(), entry.engine.info())).collect()
}

fn describe(entry: &Entry, info: &EngineInfo) -> String {
    let parts = [
        (true, &*info.version),
        (!info.device.is_empty(), &info.device),
        (info.software_device, "a software GPU: right results, but no GPU's speed"),
        (entry.by_default, "runs by default"),
    ];
    parts.iter().filter(|part| part.0).map(|part| part.1).collect::<Vec<_>>().join("; ")
}
