//! `study submit`: one Slurm job array that computes the shards, and one job that renders them.

mod extra;
mod sbatch;

use std::error::Error;
use std::ffi::OsStr;
use std::path::{Path, absolute};
use std::time::Duration;

use self::extra::Extra;
use self::sbatch::Job;
use crate::cli::Verdict;
use crate::cli::options::{CacheOptions, Common};
use crate::cli::session::{Session, Setup};
use crate::cli::terminal::{printable, say};
use crate::input::Origin;
use crate::shell::command as join;
use crate::units::counted;

const EXAMPLES: &str = "Examples:
  study submit big-sweep --shards 64 --engine cpu --time 2:00:00 --cpus-per-task 8
  study submit --engine gpu --partition gpu --gpus 1 -- --account physics
  study submit big-sweep --shards 64 --engine cpu --only 3,17     rerun lost shards
  study submit --dry-run                                          print the script";

const LOGS: &str = "slurm-logs";
/// The lines of a failed job's log that are shown.
const LAST_LINES: usize = 6;
/// How long a shared file system may take to show a file that another node has written.
const FILE_DELAY: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    cache: CacheOptions,
    /// How many shares to split the rows into
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = crate::cli::shard::count())]
    shards: u32,
    /// Submit only these shards, and the job that renders
    #[arg(long, value_name = "I,…", value_delimiter = ',')]
    only: Vec<u32>,
    /// Wait for the job that renders, and exit as it does
    #[arg(long)]
    wait: bool,
    /// For sbatch
    #[arg(long, short)]
    partition: Option<String>,
    /// For sbatch: GPUs in each job
    #[arg(long, value_name = "N")]
    gpus: Option<String>,
    /// For sbatch: each job's time limit
    #[arg(long)]
    time: Option<String>,
    /// For sbatch: cores in each job
    #[arg(long, value_name = "N")]
    cpus_per_task: Option<String>,
    /// Any other options of sbatch
    #[arg(last = true, value_name = "SBATCH_OPTION")]
    sbatch: Vec<String>,
}

pub fn run(arguments: Arguments) -> Verdict {
    let extra = Extra::read(&arguments.sbatch)?;
    let tasks = tasks(&arguments, &extra)?;
    if arguments.common.studies.named.iter().any(|study| study.as_os_str() == Origin::PIPE) {
        return Err("the jobs cannot read a study from standard input; save it as a file".into());
    }
    // An engine that is missing here may well be on the nodes.
    let setup = Setup { elsewhere: true, ..Setup::default() };
    let session = Session::start(&arguments.common, setup)?;
    let logs = absolute(arguments.common.out.join(LOGS))?;
    let [array, render] = jobs(&arguments, &extra, &tasks, &text(&logs)?)?;
    if arguments.common.dry_run {
        let shards = counted(arguments.shards as usize, "shard");
        say(format!("#!/bin/sh\n# {} in {shards}\nset -e", session.size()));
        say(join(["mkdir", "-p", &text(&logs)?]));
        say(format!("array=$({}\n)", array.as_shell("")));
        say(render.as_shell(" --dependency=\"afterany:${array%%;*}\""));
        return Ok(true);
    }
    std::fs::create_dir_all(&logs)
        .map_err(|error| format!("cannot create {}: {error}", logs.display()))?;
    let (array, _) =
        array.submit(&[]).map_err(|refusal| sbatch::explain_array(refusal, arguments.shards))?;
    say(format!("Submitted the shards as job array {array}: {}.", session.size()));
    // `afterany`, not `afterok`: the job that renders is the one that reports a lost shard.
    let mut options = vec![format!("--dependency=afterany:{array}")];
    let waits = arguments.wait || extra.wait;
    options.extend(waits.then(|| "--wait".into()));
    let (render, status) = render
        .submit(&options)
        .map_err(|refusal| format!("{}; {}", refusal.trim_end(), sbatch::cancel(&array)))?;
    let log = (!extra.names_log).then(|| logs.join(format!("render-{render}.log")));
    let place = log.as_ref().map(|log| format!("; its log is {}", log.display()));
    let (out, place) = (arguments.common.out.display(), place.unwrap_or_default());
    say(format!("Job {render} renders them into {out}{place}."));
    if !waits {
        return Ok(true);
    }
    // sbatch itself exits with 1 for a job that was killed, and may with 0 for one that was cancelled.
    let problem = match exit_status(&logs.join(format!("render-{render}.status")), status) {
        Some(0) => return Ok(true),
        Some(1) => return Ok(false),
        Some(2) => "wrote no report",
        _ => {
            "was killed or cancelled before it had judged the studies, as for lack of time or memory"
        }
    };
    Err(format!("job {render} {problem}{}", log.as_deref().map(last_lines).unwrap_or_default())
        .into())
}

/// The array's tasks, as sbatch takes them.
fn tasks(arguments: &Arguments, extra: &Extra) -> Result<String, String> {
    let Arguments { only, shards, .. } = arguments;
    let (tasks, named) = match &extra.array {
        Some(_) if !only.is_empty() => return Err("give --only or --array, not both".into()),
        Some(array) => (array.clone(), extra::ends(array)?),
        None if only.is_empty() => (format!("1-{shards}"), Vec::new()),
        None => (only.iter().map(u32::to_string).collect::<Vec<_>>().join(","), only.clone()),
    };
    if let Some(bad) = named.iter().find(|shard| !(1..=*shards).contains(shard)) {
        return Err(format!(
            "there is no shard {bad}; they count from 1 to {shards}, as --shards says"
        ));
    }
    Ok(tasks)
}

/// The status of `study` that the job has left in a file. `reported` is that of sbatch.
fn exit_status(file: &Path, reported: Option<i32>) -> Option<i32> {
    let read = || std::fs::read_to_string(file).ok()?.trim().parse().ok();
    let pauses = std::iter::repeat_n(FILE_DELAY / 50, 50).map(std::thread::sleep);
    let status = read().or_else(|| pauses.into_iter().find_map(|()| read()));
    // Job numbers start again on another cluster, so the file may be an older job's.
    status.filter(|_| status == reported)
}

fn last_lines(log: &Path) -> String {
    let text = String::from_utf8_lossy(&std::fs::read(log).unwrap_or_default()).into_owned();
    let lines: Vec<String> = text.lines().map(|line| format!("\n  {}", printable(line))).collect();
    lines[lines.len().saturating_sub(LAST_LINES)..].concat()
}

fn jobs(
    arguments: &Arguments,
    extra: &Extra,
    tasks: &str,
    logs: &str,
) -> Result<[Job; 2], Box<dyn Error>> {
    let Arguments { common, shards, .. } = arguments;
    let cache = arguments.cache.folder().ok_or("name a cache that all nodes see, with --cache")?;
    let folder = text(std::env::current_dir()?)?;
    let mut words = vec![text(std::env::current_exe()?)?, "run".into()];
    words.push(format!("--cache={}", text(absolute(cache)?)?));
    words.push(format!("--cache-limit={}", arguments.cache.limit()?));
    words.extend(common.studies.quick.then(|| "--quick".into()));
    words.extend(common.engine.iter().map(|engine| format!("--engine={engine}")));
    words.extend(common.overrides.iter().flat_map(|given| ["-P".into(), given.clone()]));
    let studies: Vec<String> = common.studies.named.iter().map(text).collect::<Result<_, _>>()?;
    let threads =
        common.jobs.map_or("\"${SLURM_CPUS_ON_NODE:-1}\"".into(), |jobs| jobs.to_string());
    let start = format!("#!/bin/sh\ncd {} || exit 2\n", join([&folder]));
    let study = |own: &str| format!("{} -j {threads} {own} -- {}\n", join(&words), join(&studies));

    let mut reporting = vec![format!("--gather={shards}"), format!("--out={}", text(&common.out)?)];
    reporting
        .extend(common.junit.as_ref().map(text).transpose()?.map(|file| format!("--junit={file}")));
    reporting.extend(common.strict.then(|| "--strict".into()));
    let status_file = format!("{}-\"$SLURM_JOB_ID\".status", join([format!("{logs}/render")]));
    let logs = literal(logs);

    let Arguments { partition, gpus, time, cpus_per_task, .. } = arguments;
    let named = [
        ("partition", partition),
        ("gpus", gpus),
        ("time", time),
        ("cpus-per-task", cpus_per_task),
    ];
    let named = named.map(|(name, value)| Some(format!("--{name}={}", value.as_ref()?)));
    let job = |name: &str, log: &str, script: String| {
        let mut options = vec![
            "--parsable".into(),
            format!("--job-name={name}"),
            format!("--output={logs}/{log}"),
        ];
        options.extend(named.iter().flatten().chain(&extra.for_both).cloned());
        Job { options, script: format!("{start}{script}") }
    };
    let shard = study(&format!("--shard=\"$SLURM_ARRAY_TASK_ID/{shards}\""));
    let mut array = job("study-shard", "shard-%A-%a.log", format!("exec {shard}"));
    array.options.push(format!("--array={tasks}"));
    let render = study(&join(&reporting));
    let render = format!("{render}status=$?\necho $status > {status_file}\nexit $status\n");
    Ok([array, job("study-render", "render-%j.log", render)])
}

fn text(path: impl AsRef<OsStr>) -> Result<String, String> {
    let path = path.as_ref();
    path.to_str().map(String::from).ok_or_else(|| format!("a job script cannot name {path:?}"))
}

/// Escapes a folder for sbatch's file name patterns. There `%` starts a symbol, unless the pattern
/// has a `\`.
fn literal(folder: &str) -> String {
    if folder.contains('\\') { folder.replace('\\', "\\\\") } else { folder.replace('%', "%%") }
}
