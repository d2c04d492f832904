//! `study diagnose`: writes a study of one model's friction, and runs it.

use std::error::Error;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::cli::Verdict;
use crate::cli::options::{self, CacheOptions, Common};
use crate::cli::progress::Bar;
use crate::cli::session::{self, Session, Setup};
use crate::cli::terminal::{printable, say};
use crate::diagnose::{self, Question, REFERENCE, Subject};
use crate::engine::Registry;
use crate::input::{Origin, limits};
use crate::{Runner, output, shell};

const EXAMPLES: &str = "Examples:
  study diagnose gripper.xml --control left=20,right=20 --open
  study diagnose scene.xml --keyframe grasp --duration 10
  study diagnose gripper.xml -c squeeze=20 -c 'lift=0.05 * t'
  study diagnose hand.urdf --fixed -c 'finger={ position = 0.5, stiffness = 20, damping = 1 }'

Exit status: 0 friction holds, 1 something creeps or slides, 2 bad input or set-up.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// An MJCF or URDF file
    model: PathBuf,
    /// An actuator's control, or for a URDF a joint's effort or drive; it may be a formula of t
    #[arg(short, long, value_name = "NAME=VALUE,…", visible_alias = "controls")]
    control: Vec<String>,
    /// Start from this keyframe of the file, with its controls
    #[arg(long, value_name = "NAME")]
    keyframe: Option<String>,
    /// A hinge's or a slide's position at the start, rad or m
    #[arg(long, value_name = "JOINT=VALUE,…")]
    start: Vec<String>,
    /// The simulated time, s
    #[arg(long, value_name = "SECONDS", default_value_t = 2.0, value_parser = positive)]
    duration: f64,
    /// The slip that counts as none, m/s
    #[arg(long, value_name = "SPEED", default_value_t = 1e-5, value_parser = positive)]
    tolerance: f64,
    /// Hold a URDF's base; a free one stands on a floor
    #[arg(long)]
    fixed: bool,
    /// The engine to diagnose [default: mujoco for MJCF, bullet for URDF]
    #[arg(long, value_name = "NAME")]
    engine: Option<String>,
    /// The study to write [default: MODEL-diagnosis.md, in this folder]
    #[arg(long, value_name = "FILE")]
    study: Option<PathBuf>,
    /// The folder for its report
    #[arg(long, value_name = "DIR", default_value = "reports")]
    out: PathBuf,
    /// Threads, and processes of an external engine [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = options::threads)]
    jobs: Option<NonZeroUsize>,
    /// Open the report in a browser
    #[arg(long)]
    open: bool,
    #[command(flatten)]
    cache: CacheOptions,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|own: &f64| own.is_finite() && *own > 0.0)
        .ok_or("give a number above 0")
}

pub fn run(arguments: Arguments) -> Verdict {
    let threads = arguments.jobs.map_or(0, usize::from);
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    let path = arguments.study.clone().unwrap_or_else(|| default_study(&arguments.model));
    let (text, engine) = write_study(&arguments, &path)?;
    output::replace(&path, text.as_bytes())?;

    let engines = if engine == REFERENCE { vec![engine] } else { vec![engine, REFERENCE.into()] };
    let file = shell::operand(&path.to_string_lossy());
    let again = shell::command(["study", "run", &file, "--engine", &engines.join(",")]);
    let (overrides, junit, strict, dry_run) = Default::default();
    let common = Common {
        studies: options::Studies { named: vec![path], quick: false },
        engine: engines,
        overrides,
        out: arguments.out,
        jobs: None,
        junit,
        strict,
        dry_run,
    };
    let cache = arguments.cache.open()?.map(Arc::new);
    let session =
        Session::on_current_threads(&common, Setup { cache: cache.clone(), ..Setup::default() })?;
    let mut findings = Vec::new();
    let finished = session.report(|study, outcome| {
        findings = diagnose::findings(study, outcome);
        Ok(())
    })?;
    cache.iter().for_each(|cache| cache.trim());
    say("");
    findings.iter().for_each(|line| say(printable(line)));
    say(format!(
        "\nWrote {}. To run it again, here or in CI:\n  {}\n",
        printable(&file),
        printable(&again)
    ));
    session.conclude(&finished, arguments.open)
}

/// Gives the study's text, and the engine's name.
fn write_study(arguments: &Arguments, study: &Path) -> Result<(String, String), Box<dyn Error>> {
    if study.extension().is_none_or(|end| !end.eq_ignore_ascii_case("md")) {
        return Err("--study needs a file whose name ends in .md".into());
    }
    let is_ours = |_: &str| {
        Origin::File(study.into())
            .read(limits::STUDY_BYTES)
            .is_ok_and(|own| diagnose::is_unedited(&own.text))
    };
    output::check_replaceable(study, is_ours).map_err(|_| {
        format!("{} is there already, and has been edited; run it with `study run`, or name another file with --study", study.display())
    })?;
    let controls = assignments("--control", &arguments.control)?;
    let start = assignments("--start", &arguments.start)?;
    let Arguments { ref model, ref keyframe, duration, tolerance, fixed, .. } = *arguments;
    let question = Question {
        model,
        study,
        controls: &controls,
        start: &start,
        keyframe: keyframe.as_deref(),
        duration,
        tolerance,
        fixed,
    };
    let subject = Subject::new(&question)?;
    let name = arguments.engine.clone().unwrap_or_else(|| subject.own_engine().into());
    let mut names = vec![name.clone(), REFERENCE.into()];
    names.dedup();
    let entries = Registry::load(Path::new("."))?.select(&names)?;
    let engine =
        entries.iter().find(|own| own.engine.name() == name).map(|own| Arc::clone(&own.engine));
    let engine = engine.ok_or("--engine takes the name of one engine")?;
    session::require(&*engine)?;
    let bar = Arc::new(Bar::new());
    let runner = Runner::of_entries(entries).with_progress(bar.clone());
    let text = diagnose::diagnose(&subject, &*engine, &runner);
    bar.clear();
    Ok((text?, name))
}

fn default_study(model: &Path) -> PathBuf {
    let stem = model.file_stem().unwrap_or_default().to_string_lossy();
    let plain = stem.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "-");
    format!(
        "{}-diagnosis.md",
        Some(plain.trim_start_matches(['-', '_'])).filter(|own| !own.is_empty()).unwrap_or("model")
    )
    .into()
}

/// Each `NAME=VALUE`, with the value as TOML. A comma inside brackets belongs to its value.
fn assignments(option: &str, arguments: &[String]) -> Result<Vec<(String, String)>, String> {
    let mut found: Vec<(String, String)> = Vec::new();
    for argument in arguments {
        let mut depth = 0;
        let separates = |c: char| {
            depth += i32::from("({".contains(c)) - i32::from(")}".contains(c));
            c == ',' && depth == 0
        };
        for given in argument.split(separates) {
            let (name, value) = given.split_once('=').ok_or_else(|| {
                format!("{option} takes NAME=VALUE, such as grip=20, and not {given:?}")
            })?;
            let (name, value) = (name.trim(), value.trim());
            let is_toml = value
                .parse::<toml::Value>()
                .is_ok_and(|own| own.is_table() || own.is_integer() || own.is_float());
            let is_plain = is_toml && !value.contains(['\n', '\r', '#']);
            found.retain(|own| own.0 != name);
            found
                .push((name.into(), if is_plain { value.into() } else { diagnose::quoted(value) }));
        }
    }
    Ok(found)
}
