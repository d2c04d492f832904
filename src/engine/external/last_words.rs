//! The end of what a process has written to standard error.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use super::log::{Mark, Transcript};
use super::process::within_grace;
use super::reply::quote;

/// How much of it is kept, in bytes and in lines.
const KEPT_BYTES: usize = 4096;
const KEPT_LINES: usize = 3;
/// A byte that we write into the pipe ourselves. Once it is read, so is all that came before it.
const BOOKMARK: u8 = 0;

pub(super) struct LastWords {
    heard: Arc<Mutex<Heard>>,
    reader: JoinHandle<()>,
    /// Our own end of the pipe, for bookmarks.
    writer: Option<PipeWriter>,
}

#[derive(Default)]
struct Heard {
    tail: Vec<u8>,
    bookmarks: usize,
}

fn lock(heard: &Mutex<Heard>) -> MutexGuard<'_, Heard> {
    heard.lock().unwrap_or_else(PoisonError::into_inner)
}

impl LastWords {
    /// Also gives the pipe's end for the process.
    pub fn listen(log: Option<Arc<Transcript>>) -> io::Result<(Self, PipeWriter)> {
        let ((pipe, writer), heard) = (io::pipe()?, Arc::default());
        let (theirs, shared) = (writer.try_clone()?, Arc::clone(&heard));
        let reader = thread::Builder::new().spawn(move || read(pipe, &shared, log.as_deref()))?;
        Ok((Self { heard, reader, writer: Some(writer) }, theirs))
    }

    /// Its last lines, as a clause to append; may be empty. A reply comes through another pipe, and
    /// can overtake what was written before it, so this waits for the reader to catch up.
    pub fn clause(&self) -> String {
        let before = lock(&self.heard).bookmarks;
        if self.writer.as_ref().is_some_and(|mut writer| writer.write_all(&[BOOKMARK]).is_ok()) {
            within_grace(|| (lock(&self.heard).bookmarks > before).then_some(()));
        }
        let heard = lock(&self.heard);
        let lines = heard.tail.rsplit(|&byte| byte == b'\n').map(quote);
        let mut lines: Vec<_> = lines.filter(|line| !line.is_empty()).take(KEPT_LINES).collect();
        lines.reverse();
        if lines.is_empty() {
            String::new()
        } else {
            format!("; last words: {}", lines.join(" | "))
        }
    }

    /// Waits for the rest, once the process has ended.
    pub fn close(&mut self) {
        self.writer = None;
        within_grace(|| self.reader.is_finished().then_some(()));
    }
}

fn read(mut pipe: PipeReader, heard: &Mutex<Heard>, log: Option<&Transcript>) {
    let (mut buffer, mut unlogged) = ([0; KEPT_BYTES], Vec::new());
    while let Ok(count @ 1..) = pipe.read(&mut buffer) {
        let words = Vec::from_iter(buffer[..count].iter().copied().filter(|&own| own != BOOKMARK));
        if let Some(log) = log {
            // A line may come in pieces. One that does not end is logged in stretches.
            unlogged.extend(&words);
            let whole = unlogged.iter().rposition(|&byte| byte == b'\n').map(|end| end + 1);
            if let Some(end) = whole.or(Some(unlogged.len()).filter(|&len| len > KEPT_BYTES)) {
                log.write(Mark::Errors, unlogged.drain(..end).as_slice());
            }
        }
        let mut heard = lock(heard);
        heard.bookmarks += count - words.len();
        heard.tail.extend(words);
        let excess = heard.tail.len().saturating_sub(KEPT_BYTES);
        heard.tail.drain(..excess);
    }
    if let Some(log) = log.filter(|_| !unlogged.is_empty()) {
        log.write(Mark::Errors, &unlogged);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_that_were_written_a_moment_ago_are_never_missed() {
        let (words, mut pipe) = LastWords::listen(None).unwrap();
        for round in 0..100 {
            writeln!(pipe, "{}\nround {round}", "x".repeat(5 * KEPT_BYTES)).unwrap();
            assert!(words.clause().ends_with(&format!("round {round}")), "round {round}");
        }
    }
}
