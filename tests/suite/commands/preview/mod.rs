//! What the preview's server answers, and whom. Its page is tested in tests/browser.

mod controls;
mod files;
mod long_runs;
mod pulling;

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::Value;

use crate::common::{Folder, repository, wait_until};

/// A preview of `studies/s.md`, stopped when dropped.
struct Preview {
    folder: Folder,
    server: Child,
    host: String,
}

impl Preview {
    fn of(study: &str) -> Self {
        Self::start(Folder::with_study(study), &[])
    }

    fn start(folder: Folder, options: &[&str]) -> Self {
        let mut command = folder.command(&["preview", "s"]);
        let mut server = command.args(options).stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let host = line.split_once("http://").unwrap().1.split('/').next().unwrap().to_owned();
        Self { folder, server, host }
    }

    /// The status and the body of the answer.
    fn ask(&self, request: &str, headers: &str, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let length = body.len();
        write!(stream, "{request} HTTP/1.0\r\n{headers}\r\nContent-Length: {length}\r\n\r\n{body}")
            .unwrap();
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).unwrap();
        let answer = String::from_utf8_lossy(&answer);
        (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.into())
    }

    fn get(&self, path: &str) -> (u16, String) {
        self.ask(&format!("GET {path}"), &format!("Host: {}", self.host), "")
    }

    fn post(&self, what: &str, json: &str) -> (u16, String) {
        let headers = format!("Host: {}\r\nContent-Type: application/json", self.host);
        self.ask(&format!("POST /.preview/{what}"), &headers, json)
    }

    #[track_caller]
    fn set(&self, json: &str) {
        let (status, answer) = self.post("parameters", json);
        assert_eq!(status, 200, "{answer}");
    }

    /// The first status, from the current one on, that passes a test.
    #[track_caller]
    fn status_when(&self, holds: impl Fn(&Value) -> bool) -> Value {
        let mut status = Value::Null;
        wait_until(|| {
            let path = format!("/.preview/status?after={}", status["revision"]);
            status = serde_json::from_str(&self.get(&path).1).unwrap();
            holds(&status)
        });
        status
    }

    /// The status once nothing runs.
    #[track_caller]
    fn settled(&self) -> Value {
        self.status_when(|status| status["running"] == false)
    }

    /// The first page, from the current one on, that holds `words`.
    #[track_caller]
    fn page_with(&self, words: &str) -> String {
        let mut page = String::new();
        wait_until(|| {
            self.settled();
            page = self.get("/").1;
            page.contains(words)
        });
        page
    }
}

impl Drop for Preview {
    fn drop(&mut self) {
        self.server.kill().unwrap();
        self.server.wait().unwrap();
    }
}

fn starter() -> String {
    fs::read_to_string(repository("src/cli/commands/starter.md")).unwrap()
}

#[test]
fn the_preview_refuses_other_hosts_and_origins() {
    let preview = Preview::of(&starter());
    let (ours, port) = (format!("Host: {}", preview.host), preview.host.split_once(':').unwrap().1);
    assert!(preview.host.starts_with("127.0.0.1:"));
    for (headers, status) in [
        (ours.clone(), 200),
        (format!("Host: localhost:{port}\r\nOrigin: http://localhost:{port}"), 200),
        (format!("Host: rebound.example:{port}"), 403),
        (format!("Host: localhost.example:{port}"), 403),
        ("Accept: */*".into(), 403),
        (format!("{ours}\r\nOrigin: http://other.example"), 403),
        (format!("{ours}\r\nOrigin: null"), 403),
        (format!("{ours}\r\nSec-Fetch-Site: cross-site"), 403),
    ] {
        assert_eq!(preview.ask("GET /", &headers, "").0, status, "{headers}");
    }
    let form = format!("{ours}\r\nContent-Type: text/plain");
    assert_eq!(preview.ask("POST /.preview/parameters", &form, r#"{"mu": 1}"#).0, 403);
}

#[test]
fn the_preview_serves_the_report_and_nothing_else() {
    let preview = Preview::of(&starter());
    assert!(preview.get("/slide.csv").1.starts_with("engine,"));
    assert!(preview.get("/slide.parquet").1.starts_with("PAR1"));
    assert_eq!(preview.get("/replay-1.json").0, 200);
    let whole = format!("/{}", preview.folder.path("studies/s.md").display());
    for path in ["/s.md", "/studies/s.md", "/../studies/s.md", "/%2e%2e/studies/s.md", "/%", &whole]
    {
        assert_eq!(preview.get(path).0, 404, "{path}");
    }
    assert!(!preview.folder.path("reports").exists());
}
