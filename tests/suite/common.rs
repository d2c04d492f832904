//! Drives the real binary in a folder of its own.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Arc;

use stiction::engine::{CpuEngine, Engine};
use stiction::results::Outcome;
use stiction::{Runner, Study};
use tempfile::TempDir;

/// A path in the repository, to read.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// An empty working folder with its own cache, removed when dropped.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder that holds one study, as `studies/s.md`.
    pub fn with_study(text: &str) -> Self {
        let folder = Self::new();
        folder.write("studies/s.md", text);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// `study` with these arguments, not yet started.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_study"));
        command.args(arguments).current_dir(self.0.path());
        command.env("STUDY_CACHE", self.path("cache")).env("NO_COLOR", "1");
        command
    }

    /// Runs `study` with arguments separated by spaces.
    #[track_caller]
    pub fn study(&self, arguments: &str) -> Ran {
        let arguments: Vec<&str> = arguments.split_whitespace().collect();
        Ran::from(self.command(&arguments).output().unwrap())
    }

    /// The table of a run, from `reports/`.
    #[track_caller]
    pub fn table(&self, study: &str, run: &str) -> Csv {
        let text = self.read(&format!("reports/{study}/{run}.csv"));
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let header = reader.headers().unwrap().iter().map(String::from).collect();
        Csv { header, rows: reader.records().map(Result::unwrap).collect() }
    }

    #[track_caller]
    pub fn summary(&self) -> serde_json::Value {
        serde_json::from_str(&self.read("reports/summary.json")).unwrap()
    }
}

/// A finished command that did not panic.
pub struct Ran {
    pub status: i32,
    /// Standard output, then standard error.
    pub text: String,
}

impl From<Output> for Ran {
    #[track_caller]
    fn from(output: Output) -> Self {
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(!text.contains("panicked"), "{text}");
        Self { status: output.status.code().unwrap_or(-1), text }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}", self.text);
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.text.contains(words), "no {words:?} in:\n{}", self.text);
        self
    }
}

pub struct Csv {
    pub header: Vec<String>,
    pub rows: Vec<csv::StringRecord>,
}

impl Csv {
    #[track_caller]
    pub fn texts(&self, column: &str) -> Vec<&str> {
        let index = self.header.iter().position(|name| name == column);
        let index = index.unwrap_or_else(|| panic!("no column {column} in {:?}", self.header));
        self.rows.iter().map(|row| &row[index]).collect()
    }

    /// An empty cell is NaN.
    #[track_caller]
    pub fn numbers(&self, column: &str) -> Vec<f64> {
        let number = |text: &str| if text.is_empty() { f64::NAN } else { text.parse().unwrap() };
        self.texts(column).into_iter().map(number).collect()
    }
}

#[track_caller]
pub fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not {expected} ± {tolerance}");
}

/// A ball that flies freely along x at 2 m/s. Every integrator gets its velocity exactly.
pub const FLIGHT: &str = "[body.ball]\nsphere = 0.1\nmass = 2\nvelocity = [2, 0, 0]";

/// A `params` cell under which that ball falls too far by `g · dt / 2` in a second.
pub const EULER: (&str, &str) = ("params", "solver.positions = 'euler'");

/// A study of these cells, each given as its kind and its text.
pub fn cells(cells: &[(&str, &str)]) -> String {
    let fence = |(kind, text): &(&str, &str)| format!("```toml {kind}\n{text}\n```\n\n");
    format!("# A study\n\nIts summary.\n\n{}", cells.iter().map(fence).collect::<String>())
}

/// Runs a study on these engines, through the library.
#[track_caller]
pub fn run_on(engines: Vec<Arc<dyn Engine>>, study: &str, overrides: &[&str]) -> Outcome {
    let folder = Folder::with_study(study);
    let study = Study::open(folder.path("studies/s.md"), overrides);
    let outcome = study.and_then(|study| Runner::new(engines).run(&study));
    outcome.unwrap_or_else(|error| panic!("{error}"))
}

/// The same on `cpu64`.
#[track_caller]
pub fn run_exactly(study: &str, overrides: &[&str]) -> Outcome {
    run_on(vec![Arc::new(CpuEngine::f64())], study, overrides)
}

/// A column of the run `r`, in which an empty cell is NaN.
#[track_caller]
pub fn column(outcome: &Outcome, name: &str) -> Vec<f64> {
    let table = outcome.table("r").unwrap();
    let column = table.column(name).unwrap();
    (0..table.rows()).map(|row| column.number(row).unwrap_or(f64::NAN)).collect()
}

/// Every file in a folder and below it, with its bytes.
pub fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        match fs::read(&path) {
            Ok(bytes) => drop(found.insert(path, bytes)),
            Err(_) => found.extend(files(&path)),
        }
    }
    found
}

/// Waits for another process. The limit only keeps a broken test from hanging.
#[track_caller]
pub fn wait_until(mut done: impl FnMut() -> bool) {
    for _ in 0..12_000 {
        if done() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    panic!("it never happened");
}
