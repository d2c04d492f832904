//! How an adapter's process is started.

use std::io;
use std::path::{Path, PathBuf, absolute};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use super::log::{ProtocolLog, Transcript};
use super::process::Process;
use crate::engine::EngineError;
use crate::shell;

/// How long a user's adapter may take over one reply, unless `engines.toml` says.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(20);

pub(super) struct Launcher {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    /// A Python program for `-c`, and the line that it reads before `hello`.
    pub script: Option<(&'static str, Vec<u8>)>,
    pub folder: Option<PathBuf>,
    /// Variables to set, unless the user has.
    pub environment: &'static [(&'static str, &'static str)],
    /// What to do if the program or its engine is missing.
    pub remedy: String,
    pub timeout: Duration,
    /// The log of the protocol, and the engine's name in it.
    pub log: Option<(Arc<ProtocolLog>, String)>,
}

impl Launcher {
    pub fn command(program: &Path, arguments: &[String], folder: &Path) -> Self {
        Self {
            program: program.into(),
            arguments: arguments.into(),
            script: None,
            folder: Some(folder.into()),
            environment: &[],
            remedy: "build or install it, or correct its `command` in engines.toml".into(),
            timeout: DEFAULT_TIMEOUT,
            log: None,
        }
    }

    pub fn spawn(&self) -> Result<Process, EngineError> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).envs(self.variables());
        command.args(self.script.iter().flat_map(|(script, _)| ["-c", script]));
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        let transcript = self.log.as_ref().and_then(|(log, engine)| log.begin(engine));
        if let Some(transcript) = &transcript {
            transcript.remark(&format!("to replay: {}", self.replay_command(transcript)));
        }
        let process = Process::spawn(command, transcript.clone()).map_err(|error| {
            let problem = format!("cannot start {}: {error}", self.program.display());
            transcript.inspect(|transcript| transcript.remark(&problem));
            match error.kind() {
                io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied => self.missing(&problem),
                _ => EngineError::Failed(problem),
            }
        })?;
        if let Some((_, preamble)) = &self.script {
            process.feed(preamble.clone());
        }
        Ok(process)
    }

    pub fn missing(&self, problem: &str) -> EngineError {
        EngineError::Missing(format!("{problem}; {}", self.remedy))
    }

    fn variables(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.environment.iter().copied().filter(|(name, _)| std::env::var_os(name).is_none())
    }

    /// The shell command, for any folder, that gives a new process the input of a logged one.
    fn replay_command(&self, transcript: &Transcript) -> String {
        let whole = |path: &Path| absolute(path).unwrap_or(path.into()).display().to_string();
        let folder = whole(self.folder.as_deref().unwrap_or(Path::new(".")));
        let variables = self.variables().map(|(name, value)| format!("{name}={value} "));
        let script = self.script.iter().map(|(script, _)| whole(&transcript.save_script(script)));
        let program = [self.program.display().to_string()];
        format!(
            "cd {} && {}{} < {}",
            shell::command([folder]),
            variables.collect::<String>(),
            shell::command(program.into_iter().chain(self.arguments.clone()).chain(script)),
            shell::command([whole(&transcript.requests())]),
        )
    }
}
