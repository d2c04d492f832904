//! `study preview`: one study's page on the loopback address, rerun when its file is saved or a
//! control is moved.
//!
//! One thread renders the `page` whenever something has changed, and `server` answers from the
//! latest. Pages live in memory, so no request can reach a file.

mod controls;
mod guard;
mod live;
mod page;
mod server;

use std::collections::BTreeSet;
use std::error::Error;
use std::ffi::OsString;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, SystemTime};

use notify::{EventKind, RecursiveMode, Watcher};

use crate::engine::Registry;
use crate::input::{Diagnostic, Origin};
use crate::locate::Selection;
use crate::runner::Runner;
use controls::Chosen;
use page::RenderedPage;

/// An editor saves in several steps. This much quiet means that it has finished.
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

/// What the threads share.
#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// Counts saves and moves of controls. A page's `version` is this count when its run began.
    wanted: u64,
    saved: bool,
    /// The extensions of the files that the study has read. Any file with one may be a new trial.
    extensions: BTreeSet<OsString>,
    chosen: Chosen,
    page: Option<Arc<RenderedPage>>,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn update(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.lock());
        self.changed.notify_all();
    }

    /// The state once it is `ready`, or when the time is up.
    fn wait(&self, patience: Duration, ready: impl Fn(&State) -> bool) -> MutexGuard<'_, State> {
        let waited = self.changed.wait_timeout_while(self.lock(), patience, |state| !ready(state));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }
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
    pub fn serve(self, tell: impl Fn(&str)) -> Result<(), Diagnostic> {
        let Self { subject, server, port } = self;
        let shared = Arc::new(Shared::default());
        // A page left open from an earlier preview on this port must not take ours for its own.
        let since = SystemTime::UNIX_EPOCH.elapsed().map_or(1, |time| time.as_millis() as u64);
        shared.update(|state| (state.wanted, state.saved) = (since, true));
        let mut watcher = watcher(&shared, &subject.selection.origins[0])?;
        let serving = Arc::clone(&shared);
        thread::spawn(move || server::serve(&server, port, &serving));
        loop {
            let outdated =
                |state: &State| state.page.as_ref().is_none_or(|page| page.version != state.wanted);
            let saved = shared.wait(Duration::MAX, outdated).saved;
            if saved {
                thread::sleep(SETTLING);
            }
            let mut state = shared.lock();
            state.saved = false;
            let (version, chosen, last) = (state.wanted, state.chosen.clone(), state.page.clone());
            drop(state);
            let page = RenderedPage::render(&subject, &chosen, version, last.as_deref());
            for file in page.inputs() {
                // The study's own folder is watched already, and a file that is gone shows as an error.
                watcher.watch(&folder_of(file), RecursiveMode::NonRecursive).ok();
                shared.lock().extensions.insert(file.extension().unwrap_or_default().into());
            }
            if saved {
                tell(&page.summary);
            }
            shared.update(|state| state.page = Some(Arc::new(page)));
        }
    }
}

/// The folder that really holds a file, which may be a link.
fn folder_of(file: &Path) -> std::path::PathBuf {
    file.canonicalize().unwrap_or_else(|_| file.into()).with_file_name(".")
}

/// Watches the study's folder, not its file, since many editors save by replacing the file.
fn watcher(shared: &Arc<Shared>, origin: &Origin) -> Result<impl Watcher + use<>, Diagnostic> {
    let study = match origin {
        Origin::File(path) => Some(path.canonicalize().unwrap_or_else(|_| path.clone())),
        Origin::Library(_) => None,
    };
    let (shared, name) =
        (Arc::clone(shared), study.as_ref().and_then(|path| Some(path.file_name()?.to_owned())));
    let on_event = move |event: notify::Result<notify::Event>| {
        let matters = |path: &std::path::PathBuf| {
            let end = path.extension().unwrap_or_default();
            path.file_name() == name.as_deref()
                || ["csv", "tsv", "obj", "stl", "parquet", "xml", "urdf"]
                    .iter()
                    .any(|data| end.eq_ignore_ascii_case(data))
                || shared.lock().extensions.contains(end)
        };
        // Our own reading of the study is reported too.
        if event
            .is_ok_and(|e| !matches!(e.kind, EventKind::Access(_)) && e.paths.iter().any(matters))
        {
            shared.update(|state| (state.wanted, state.saved) = (state.wanted + 1, true));
        }
    };
    let refuse =
        |error: notify::Error| Diagnostic::error(format!("cannot watch the study: {error}"));
    let mut watcher = notify::recommended_watcher(on_event).map_err(refuse)?;
    if let Some(study) = study {
        watcher.watch(&folder_of(&study), RecursiveMode::NonRecursive).map_err(refuse)?;
    }
    Ok(watcher)
}
