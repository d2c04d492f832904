//! Talks to an adapter's processes, and keeps the idle ones for the next batch.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::de::DeserializeOwned;

use super::launcher::Launcher;
use super::parts::Meshes;
use super::process::{Process, Silence};
use super::reply::{self, Greeting, Hello};
use super::request::{PROTOCOL, Request};
use super::world::World;
use crate::engine::EngineError;

/// After this many hangs with no batch finished between them, the rest fail without the wait.
const MOST_HANGS: usize = 3;

pub(super) struct Pool {
    pub launcher: Launcher,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Each with the names of the meshes that it holds.
    idle: Vec<(Process, BTreeSet<String>)>,
    hangs: usize,
    last_hang: String,
}

impl Pool {
    pub fn new(launcher: Launcher) -> Arc<Self> {
        Arc::new(Self { launcher, state: Mutex::default() })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts a process, and hears what it says of itself.
    pub fn greet(self: &Arc<Self>) -> Result<(Connection, Hello), EngineError> {
        let mut connection = self.lend(self.launcher.spawn()?, BTreeSet::new());
        let line = connection.exchange(&Request::Hello { protocol: PROTOCOL })?;
        let Greeting { protocol, missing } = connection.parse(&line, "hello")?;
        if protocol != PROTOCOL {
            let speaks = format!("speaks protocol {protocol}, and this `study` speaks {PROTOCOL}");
            return Err(connection.fail(&speaks));
        }
        if let Some(problem) = missing {
            connection.fail("is missing");
            return Err(self.launcher.missing(&reply::quote(problem.as_bytes())));
        }
        let hello = connection.parse(&line, "hello")?;
        Ok((connection, hello))
    }

    /// An idle process, or a new one.
    pub fn connect(self: &Arc<Self>) -> Result<Connection, EngineError> {
        let mut state = self.state();
        if state.hangs >= MOST_HANGS {
            let why = format!("not tried, after {MOST_HANGS} hangs in a row: {}", state.last_hang);
            return Err(EngineError::Failed(why));
        }
        let idle = state.idle.pop();
        drop(state);
        match idle {
            Some((process, meshes)) => Ok(self.lend(process, meshes)),
            None => Ok(self.greet()?.0),
        }
    }

    fn lend(self: &Arc<Self>, process: Process, meshes: BTreeSet<String>) -> Connection {
        Connection { process: Ok(process), meshes, pool: self.clone() }
    }

    pub fn note_progress(&self) {
        self.state().hangs = 0;
    }
}

/// A process on loan from the pool. It goes back when this is dropped, unless it has failed.
pub(super) struct Connection {
    process: Result<Process, EngineError>,
    meshes: BTreeSet<String>,
    pub pool: Arc<Pool>,
}

impl Connection {
    pub fn ask<T: DeserializeOwned>(&mut self, request: &Request<'_>) -> Result<T, EngineError> {
        let line = self.exchange(request)?;
        self.parse(&line, request.name())
    }

    /// The meshes for a request with these worlds, which has to be the next one.
    pub fn meshes(&mut self, worlds: &mut [World]) -> Meshes {
        Meshes::gather(worlds, &mut self.meshes)
    }

    pub fn is_open(&self) -> bool {
        self.process.is_ok()
    }

    pub fn last_words(&self) -> String {
        self.process.as_ref().map(Process::last_words).unwrap_or_default()
    }

    /// Ends the process. `what` completes "the adapter …".
    pub fn fail(&mut self, what: &str) -> EngineError {
        let mut words = format!("the adapter {what}");
        if let Ok(process) = &mut self.process {
            process.kill();
            process.remark(&words);
            words += &process.last_words();
            words.extend(process.log_file().map(|log| format!("; its log is {}", log.display())));
        }
        let error = EngineError::Failed(words);
        self.process = Err(error.clone());
        error
    }

    fn parse<T: DeserializeOwned>(&mut self, line: &[u8], asked: &str) -> Result<T, EngineError> {
        reply::parse(line).map_err(|what| self.fail(&format!("was asked `{asked}` and {what}")))
    }

    fn exchange(&mut self, request: &Request<'_>) -> Result<Vec<u8>, EngineError> {
        let (timeout, asked) = (self.pool.launcher.timeout, request.name());
        let process = self.process.as_mut().map_err(|error| error.clone())?;
        process.send(serde_json::to_vec(request).map_err(|e| EngineError::Failed(e.to_string()))?);
        match process.receive(timeout) {
            Ok(line) => Ok(line),
            Err(Silence::Ended(Some(status))) => {
                Err(self.fail(&format!("ended ({status}) before it answered `{asked}`")))
            }
            Err(Silence::Ended(None)) => {
                Err(self.fail(&format!("closed its output before it answered `{asked}`")))
            }
            Err(Silence::Abandoned) => Err(self.fail(&format!("was stopped during `{asked}`"))),
            Err(Silence::TimedOut) => {
                let seconds = timeout.as_secs_f64();
                let error = self.fail(&format!(
                    "hung: no answer to `{asked}` in {seconds} s (flush each reply; `timeout` in \
                     engines.toml allows longer)"
                ));
                let mut state = self.pool.state();
                state.hangs += 1;
                state.last_hang = error.to_string();
                Err(error)
            }
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let returned = Err(EngineError::Failed(String::new()));
        if let Ok(process) = std::mem::replace(&mut self.process, returned) {
            self.pool.state().idle.push((process, std::mem::take(&mut self.meshes)));
        }
    }
}
