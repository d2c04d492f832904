//! The `study` command: arguments, terminal output and exit status.

mod commands;
mod first_run;
mod messages;
mod options;
mod progress;
#[cfg(target_os = "linux")]
mod restart;
mod session;
mod shard;
mod terminal;

use std::error::Error;
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use commands::{
    bench, compare, conform, diagnose, engines, figure, list, new, preview, run, stress, submit,
    verify,
};

/// Whether all is well, or why the command could not be carried out.
type Verdict = Result<bool, Box<dyn Error>>;

const EXAMPLES: &str = "Examples:
  study                                 run ./studies, or else the built-in library
  study run rolling --open              run one study, and open its report
  study run sliding -P mu=0.3,0.5       sweep a parameter
  study run --quick --engine mujoco     a few short studies, on another engine
  study figure sliding 2 -o stop.pdf    write a plot for a paper
  study diagnose gripper.xml            find out why your model creeps
  study new my-study                    start a study of your own
  study verify --accept                 rewrite the snapshots

Exit status: 0 all is well, 1 a check or a snapshot failed, 2 bad input or set-up.";

/// Is this simulator's friction right, and at what cost?
#[derive(Parser)]
#[command(name = "study", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// The form of errors, warnings and notes on standard error
    #[arg(long, global = true, value_enum, value_name = "FORM", default_value_t)]
    message_format: messages::Format,
}

#[derive(Subcommand)]
enum Command {
    /// Run studies and write their reports (the default)
    Run(run::Arguments),
    /// Run studies afresh, and compare them with their snapshots
    Verify(verify::Arguments),
    /// Serve a study's page, and rerun it on save
    Preview(preview::Arguments),
    /// Write a study's plots as PDF, SVG or PNG files
    Figure(figure::Arguments),
    /// Write a small working study to start from
    New(new::Arguments),
    /// Find out why an MJCF or URDF model creeps, and what cures it
    Diagnose(diagnose::Arguments),
    /// Show what got worse between two report folders
    Compare(compare::Arguments),
    /// List studies
    List(list::Arguments),
    /// List engines, and how to get the missing ones
    Engines(engines::Arguments),
    /// Time every engine on the same scenes
    Bench(bench::Arguments),
    /// Run studies on a Slurm cluster
    Submit(submit::Arguments),
    /// Test an engine's adapter against the protocol
    Conform(conform::Arguments),
    /// Throw random scenes at an engine, and judge it by invariants
    Stress(stress::Arguments),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(study completions bash)")]
    Completions { shell: clap_complete::Shell },
}

/// The whole `study` program: carries out this process's arguments, and gives its exit status.
pub fn command_line() -> ExitCode {
    #[cfg(target_os = "linux")]
    restart::without_display_probe();
    terminal::choose_colours();
    let verdict = match Arguments::try_parse_from(with_default_command()) {
        Ok(arguments) => {
            messages::choose(arguments.message_format);
            carry_out(arguments.command)
        }
        Err(misuse) if misuse.use_stderr() => misuse.exit(),
        Err(help) => {
            terminal::keep_failure(help.print());
            Ok(true)
        }
    };
    match verdict.and_then(|passes| Ok(terminal::flush().map(|()| passes)?)) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            terminal::error(&*error);
            ExitCode::from(2)
        }
    }
}

fn carry_out(command: Command) -> Verdict {
    match command {
        Command::Run(arguments) => run::run(arguments),
        Command::Verify(arguments) => verify::run(arguments),
        Command::Preview(arguments) => preview::run(arguments),
        Command::Figure(arguments) => figure::run(arguments),
        Command::New(arguments) => new::run(arguments),
        Command::Diagnose(arguments) => diagnose::run(arguments),
        Command::Compare(arguments) => compare::run(arguments),
        Command::List(arguments) => list::run(arguments),
        Command::Engines(arguments) => engines::run(arguments),
        Command::Bench(arguments) => bench::run(arguments),
        Command::Submit(arguments) => submit::run(arguments),
        Command::Conform(arguments) => conform::run(arguments),
        Command::Stress(arguments) => stress::run(arguments),
        Command::Completions { shell } => completions(shell),
    }
}

/// The arguments, with `run` put in where they begin with nothing, an option of it, or a study.
fn with_default_command() -> Vec<OsString> {
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    // This option belongs to every command, so it may stand before the command's name.
    let first = match arguments.get(1).and_then(|word| word.to_str()) {
        Some("--message-format") => 3,
        Some(word) if word.starts_with("--message-format=") => 2,
        _ => 1,
    };
    let implied = arguments.get(first).is_none_or(|first| {
        let first = first.to_string_lossy();
        let general = matches!(&*first, "-h" | "--help" | "-V" | "--version");
        !general && (first.starts_with('-') || Path::new(&*first).extension().is_some())
    });
    if implied {
        arguments.insert(arguments.len().min(1), "run".into());
    }
    arguments
}

fn completions(shell: clap_complete::Shell) -> Verdict {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "study", &mut script);
    terminal::say(String::from_utf8_lossy(&script).trim_end());
    Ok(true)
}
