//! `study preview`: one study's page on the loopback address, rerun when a file that it reads is
//! saved or a control is moved.
//!
//! The threads share a `state`. One notices saves, `server` answers the browser, and the first makes
//! an `attempt` whenever the page is not what is wished for. Pages live in memory, so no request can
//! reach a file.

mod attempt;
mod controls;
mod guard;
mod live;
mod meter;
mod page;
mod panel;
mod pulling;
mod rig;
mod server;
mod state;

use std::error::Error;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use crate::engine::Registry;
use crate::input::{Diagnostic, journal};
use crate::locate::Selection;
use crate::runner::Runner;
use state::Shared;

/// How often the study's files are looked at, unless there are very many.
const LOOK_EVERY: Duration = Duration::from_millis(80);
/// An editor saves in several steps, and has finished after this long.
const SETTLING: Duration = Duration::from_millis(40);

/// The study to show, and how to run it.
pub(crate) struct Subject {
    /// Must name one study.
    pub selection: Selection,
    /// The `-P` values of the command line.
    pub overrides: Vec<String>,
    /// Every engine that the study may name.
    pub registry: Registry,
    /// Holds the engines to run.
    pub runner: Runner,
}

/// A preview that listens, and does not answer yet.
pub(crate) struct Preview {
    subject: Subject,
    server: tiny_http::Server,
    port: u16,
}

impl Preview {
    /// Listens on 127.0.0.1, on any free port if `port` is 0.
    pub fn listen(subject: Subject, port: u16) -> Result<Self, Diagnostic> {
        let [origin] = &subject.selection.origins[..] else {
            return Err(Diagnostic::error("the preview shows one study").hint("name its file"));
        };
        // A mistake in the study is shown in the page, but without a file there is nothing to edit.
        origin.read(crate::input::limits::STUDY_BYTES)?;
        let bind = || -> Result<_, Box<dyn Error + Send + Sync>> {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
            Ok((listener.local_addr()?.port(), tiny_http::Server::from_listener(listener, None)?))
        };
        let (port, server) = bind().map_err(|why| {
            Diagnostic::error(format!("cannot listen on 127.0.0.1:{port}: {why}"))
                .hint("leave out `--port` to take a free one")
        })?;
        Ok(Self { subject, server, port })
    }

    /// Where a browser finds it.
    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/", self.port)
    }

    /// Serves until the process ends. `tell` gets a line for the terminal after each save.
    pub fn serve(self, tell: impl Fn(&str)) -> ! {
        let Self { subject, server, port } = self;
        let shared = Arc::new(Shared::new());
        let subject =
            Subject { runner: subject.runner.with_progress(shared.meter.clone()), ..subject };
        let (serving, watching) = (Arc::clone(&shared), Arc::clone(&shared));
        thread::spawn(move || server::serve(&server, port, &serving));
        thread::spawn(move || watch(&watching));
        let (mut read, mut told) = (None, None);
        loop {
            let (wish, cancel) = shared.begin_attempt();
            // Files that the study no longer names must not rerun it.
            if read.replace(wish.saves) != Some(wish.saves) {
                journal::begin();
            }
            let ending = attempt::make(&subject, &shared, &wish, &cancel);
            if let Some(ending) = ending.as_ref().filter(|_| told != Some(wish.saves)) {
                told = Some(wish.saves);
                tell(ending.as_ref().map_or_else(|problem| &problem.text, |own| &own.summary));
            }
            shared.update(|state| state.end_attempt(wish, ending));
        }
    }
}

fn watch(shared: &Shared) {
    loop {
        let started = Instant::now();
        let changed = journal::has_changed();
        // Looking takes at most a tenth of the time.
        let pause = LOOK_EVERY.max(9 * started.elapsed());
        if changed {
            thread::sleep(SETTLING);
            journal::has_changed();
            shared.update(|state| state.wish.saves += 1);
        }
        thread::sleep(pause);
    }
}
