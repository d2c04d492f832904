//! The log of the protocol: all that passes between `study` and each process of an adapter.
//! docs/adapters.md describes its files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

use crate::output::{self, OutputError};

/// A process's log ends at this size, so that an adapter which prints without end fills no disk.
const MOST_BYTES: usize = 1 << 30;
/// The extensions of the files beside a log.
const REQUESTS: &str = "requests";
const SCRIPT: &str = "py";

/// The folder that gets a [`Transcript`] of each process. Files that are in it stay.
pub(crate) struct ProtocolLog {
    folder: PathBuf,
    /// The logs that this command has begun.
    begun: Mutex<Vec<PathBuf>>,
    /// The first failure to write.
    trouble: OnceLock<String>,
}

impl ProtocolLog {
    pub fn create(folder: &Path) -> Result<Arc<Self>, OutputError> {
        fs::create_dir_all(folder).map_err(output::failed(folder))?;
        let (begun, trouble) = Default::default();
        Ok(Arc::new(Self { folder: folder.into(), begun, trouble }))
    }

    /// The logs of this command, in the order in which their processes started, or why they are
    /// not whole.
    pub fn files(&self) -> Result<Vec<PathBuf>, String> {
        self.trouble.get().cloned().map_or_else(|| Ok(lock(&self.begun).clone()), Err)
    }

    /// Begins the files of one process, under the engine's name and the first number that is free.
    pub(super) fn begin(self: &Arc<Self>, engine: &str) -> Option<Arc<Transcript>> {
        // An adapter that is given as a command is named by its program's path.
        let engine = Path::new(engine).file_name().unwrap_or_default().to_string_lossy();
        let mut begun = lock(&self.begun);
        let numbered = (1..).map(|number| self.folder.join(format!("{engine}-{number}.log")));
        let is_free =
            |log: &PathBuf| [REQUESTS, SCRIPT].iter().all(|end| !log.with_extension(end).exists());
        let mut created = numbered.filter(is_free).map(|path| (File::create_new(&path), path));
        let is_taken = |error: &io::Error| error.kind() == io::ErrorKind::AlreadyExists;
        let (log, path) = created.find(|own| !own.0.as_ref().is_err_and(is_taken))?;
        let log = self.keep_failure(&path, log)?;
        let requests = self.keep_failure(&path, File::create_new(path.with_extension(REQUESTS)))?;
        begun.push(path.clone());
        let files = Mutex::new(Files { log, requests, bytes: 0 });
        Some(Arc::new(Transcript { owner: self.clone(), path, started: Instant::now(), files }))
    }

    fn keep_failure<T>(&self, path: &Path, written: io::Result<T>) -> Option<T> {
        let keep = |error| self.trouble.get_or_init(|| output::failed(path)(error).to_string());
        written.map_err(keep).ok()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What a line of a log holds, by the mark that it has there.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(super) enum Mark {
    Request = b'>',
    Output = b'<',
    Errors = b'!',
    Remark = b'#',
}

/// One process's traffic. Each line is written at once, so that it survives a crash of either side.
pub(super) struct Transcript {
    owner: Arc<ProtocolLog>,
    pub path: PathBuf,
    started: Instant,
    files: Mutex<Files>,
}

struct Files {
    log: File,
    /// The process's standard input, byte for byte.
    requests: File,
    /// Written to `log` so far.
    bytes: usize,
}

impl Transcript {
    /// Adds each line of the text to the log.
    pub fn write(&self, mark: Mark, text: &[u8]) {
        let mut files = lock(&self.files);
        for line in text.strip_suffix(b"\n").unwrap_or(text).split(|&byte| byte == b'\n') {
            let seconds = self.started.elapsed().as_secs_f64();
            let stamp = format!("{seconds:.3} {} ", char::from(mark as u8));
            let mut entry = [stamp.as_bytes(), line, b"\n"].concat();
            if files.bytes > MOST_BYTES {
                return;
            }
            files.bytes += entry.len();
            if files.bytes > MOST_BYTES {
                entry.extend(format!("{seconds:.3} # the log ends here, at its limit\n").bytes());
            }
            self.owner.keep_failure(&self.path, files.log.write_all(&entry));
        }
    }

    pub fn remark(&self, words: &str) {
        self.write(Mark::Remark, words.as_bytes());
    }

    /// Saves what goes to the process's standard input.
    pub fn save_input(&self, bytes: &[u8]) {
        let written = lock(&self.files).requests.write_all(bytes);
        self.owner.keep_failure(&self.requests(), written);
    }

    /// Saves the Python program that the process runs, and gives its path.
    pub fn save_script(&self, text: &str) -> PathBuf {
        let path = self.path.with_extension(SCRIPT);
        let written = File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes()));
        self.owner.keep_failure(&path, written);
        path
    }

    pub fn requests(&self) -> PathBuf {
        self.path.with_extension(REQUESTS)
    }
}
