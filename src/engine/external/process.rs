//! One child process that answers a line with a line, and cannot outlive or stall us.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::last_words::LastWords;
use super::log::{Mark, Transcript};
use crate::engine::Cancel;

/// No honest reply comes near this, since requests ask for a bounded number of values.
const LONGEST_LINE: u64 = 256 << 20;
/// How long a process may take to end by itself, and its last words to arrive.
const GRACE: Duration = Duration::from_secs(1);
/// How long a reply that nobody wants is still waited for, since a new process is slow to start.
const UNWANTED: Duration = Duration::from_millis(500);
const MOMENT: Duration = Duration::from_millis(2);

/// Why there is no reply.
pub(super) enum Silence {
    Ended(Option<ExitStatus>),
    TimedOut,
    /// Nobody wants the reply any more.
    Abandoned,
}

pub(super) struct Process {
    child: Child,
    /// See [`spawn_guard`].
    guard: Option<Child>,
    /// Threads do the writing and reading, so that neither can block past a deadline.
    input: Option<Sender<Vec<u8>>>,
    output: Receiver<Vec<u8>>,
    errors: LastWords,
    transcript: Option<Arc<Transcript>>,
}

impl Process {
    pub fn spawn(mut command: Command, transcript: Option<Arc<Transcript>>) -> io::Result<Self> {
        let (errors, stderr) = LastWords::listen(transcript.clone())?;
        let mut guard = spawn_guard(&mut command);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr);
        let mut child = command.spawn().inspect_err(|_| release(&mut guard))?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (mut stdin, stdout) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;

        let (input, to_write) = mpsc::channel::<Vec<u8>>();
        thread::Builder::new()
            .spawn(move || to_write.iter().try_for_each(|line| stdin.write_all(&line)))?;
        let (read, output) = mpsc::sync_channel(0);
        let mut stdout = BufReader::with_capacity(1 << 16, stdout);
        let output_log = transcript.clone();
        thread::Builder::new().spawn(move || {
            std::iter::from_fn(|| next_line(&mut stdout)).try_for_each(|line| {
                output_log.iter().for_each(|log| log.write(Mark::Output, &line));
                read.send(line)
            })
        })?;
        Ok(Self { child, guard, input: Some(input), output, errors, transcript })
    }

    /// Queues a request. If the process is gone, [`Self::receive`] will tell.
    pub fn send(&self, request: Vec<u8>) {
        self.transcript.iter().for_each(|log| log.write(Mark::Request, &request));
        self.feed(request);
    }

    /// The same for a line that is no part of the protocol.
    pub fn feed(&self, mut line: Vec<u8>) {
        line.push(b'\n');
        self.transcript.iter().for_each(|log| log.save_input(&line));
        if let Some(input) = &self.input {
            let _ = input.send(line);
        }
    }

    pub fn receive(&mut self, timeout: Duration) -> Result<Vec<u8>, Silence> {
        let started = Instant::now();
        let mut ended = None;
        loop {
            match self.output.recv_timeout(timeout.min(GRACE / 4)) {
                Ok(line) => return Ok(line),
                Err(RecvTimeoutError::Disconnected) => return Err(Silence::Ended(self.wait())),
                // A child of the adapter may hold the pipe open after the adapter has ended.
                Err(RecvTimeoutError::Timeout) if ended.is_some() => {
                    return Err(Silence::Ended(ended));
                }
                Err(RecvTimeoutError::Timeout) if started.elapsed() >= timeout => {
                    return Err(Silence::TimedOut);
                }
                Err(RecvTimeoutError::Timeout)
                    if started.elapsed() >= UNWANTED && Cancel::is_set_here() =>
                {
                    return Err(Silence::Abandoned);
                }
                Err(RecvTimeoutError::Timeout) => ended = self.child.try_wait().ok().flatten(),
            }
        }
    }

    /// Adds a line to its log, if it has one.
    pub fn remark(&self, words: &str) {
        self.transcript.iter().for_each(|log| log.remark(words));
    }

    pub fn log_file(&self) -> Option<&Path> {
        self.transcript.as_ref().map(|log| &*log.path)
    }

    /// The end of what it has written to standard error, as a clause to append; may be empty.
    pub fn last_words(&self) -> String {
        self.errors.clause()
    }

    /// Ends it and all that it started, at once, and waits for the rest of its last words.
    pub fn kill(&mut self) {
        // These fail only if it has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
        release(&mut self.guard);
        self.errors.close();
        if self.transcript.is_some() {
            // Output that nobody waited for, such as a reply that lacked its newline, belongs in the log.
            let started = Instant::now();
            while started.elapsed() < GRACE && self.output.recv_timeout(GRACE).is_ok() {}
        }
    }

    fn wait(&mut self) -> Option<ExitStatus> {
        within_grace(|| self.child.try_wait().ok().flatten())
    }
}

impl Drop for Process {
    /// The end of its input asks it to exit.
    fn drop(&mut self) {
        self.input = None;
        let status = self.wait();
        self.kill();
        self.remark(&match status {
            Some(status) => format!("the process has ended ({status})"),
            None => "the process was killed, as it did not exit at the end of its input".into(),
        });
    }
}

pub(super) fn within_grace<T>(mut poll: impl FnMut() -> Option<T>) -> Option<T> {
    let started = Instant::now();
    loop {
        match poll() {
            None if started.elapsed() < GRACE => thread::sleep(MOMENT),
            found => return found,
        }
    }
}

/// Starts a shell that leads a new process group, which `command` will join. The shell waits for
/// the end of a pipe from us, then kills the group. The pipe ends however we do, `kill -9` included.
#[cfg(unix)]
fn spawn_guard(command: &mut Command) -> Option<Child> {
    use std::os::unix::process::CommandExt;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0"]).process_group(0);
    let guard =
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?;
    command.process_group(guard.id() as i32);
    Some(guard)
}

#[cfg(not(unix))]
fn spawn_guard(_: &mut Command) -> Option<Child> {
    None
}

fn release(guard: &mut Option<Child>) {
    if let Some(mut guard) = guard.take() {
        // Waiting closes the pipe first.
        let _ = guard.wait();
    }
}

/// The next line that is not blank. One that cannot be a reply is cut short, as it may never end.
fn next_line(output: &mut impl BufRead) -> Option<Vec<u8>> {
    // Bounded, or an endless run of blank lines would keep this thread for ever.
    for _ in 0..LONGEST_LINE {
        let buffered = output.fill_buf().ok()?;
        let limit = match buffered.first()? {
            byte if byte.is_ascii_whitespace() => {
                output.consume(1);
                continue;
            }
            b'{' => LONGEST_LINE,
            _ => buffered.len() as u64,
        };
        let mut line = Vec::new();
        output.take(limit).read_until(b'\n', &mut line).ok()?;
        return Some(line);
    }
    None
}
