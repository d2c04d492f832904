//! What the preview's server answers, and whom. Its page is tested in tests/browser.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use crate::common::{FLIGHT, Folder, assert_near, cells, repository};

/// A preview of `studies/s.md`, stopped when dropped.
struct Preview {
    folder: Folder,
    server: Child,
    host: String,
}

impl Preview {
    fn of(study: &str) -> Self {
        let folder = Folder::with_study(study);
        let mut server = folder.command(&["preview", "s"]).stdout(Stdio::piped()).spawn().unwrap();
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

    /// The first page, from the current one on, that holds `words`.
    #[track_caller]
    fn page_with(&self, words: &str) -> String {
        let mut page = self.get("/").1;
        while !page.contains(words) {
            let version = page.split_once("data-version=\"").unwrap().1.split('"').next().unwrap();
            let (status, next) = self.get(&format!("/.preview/next?after={version}"));
            assert_eq!(status, 200, "no page came with {words:?}");
            page = next;
        }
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

#[test]
fn a_control_reruns_the_study_and_takes_only_its_own_values() {
    let preview = Preview::of(&starter());
    for bad in [r#"{"nosuch": 1}"#, r#"{"mu": "0.1,0.2"}"#, r#"{"cone": "square"}"#, "{"] {
        assert_eq!(preview.post("parameters", bad).0, 400, "{bad}");
    }
    preview.post("parameters", r#"{"mu": -1}"#);
    preview.page_with("role=\"alert\"><pre>");
    preview.post("parameters", r#"{"mu": 0.25, "speed": 1}"#);
    assert!(preview.page_with("-P mu=0.25 -P speed=1").contains("role=\"alert\"></div>"));
    let csv = preview.get("/slide.csv").1;
    let distance = csv.trim_end().rsplit(',').next().unwrap().parse().unwrap();
    assert_near(distance, 1.0 / (2.0 * 0.25 * 9.81), 1.0 / 240.0);
}

#[test]
fn the_dotted_settings_have_controls_too() {
    let preview = Preview::of(&starter());
    let page = preview.page_with("data-name=\"solver.friction_mode\"");
    assert!(page.contains("<option value=\"anchors\">") && page.contains("set-solver.direct"));
    assert_eq!(preview.post("parameters", r#"{"solver.friction": "glue"}"#).0, 400);
    preview.post("parameters", r#"{"solver.direct": false, "solver.friction": "point"}"#);
    preview.page_with("solver.friction = point (set for this study)");
    assert!(preview.get("/slide.csv").1.contains(",point,fixed_normal,false,"));
}

#[test]
fn a_study_that_starts_broken_shows_its_error_until_it_is_mended() {
    let preview = Preview::of(&starter().replace("friction =", "fricton ="));
    preview.page_with("did you mean `friction`");
    preview.folder.write("studies/saving", starter());
    fs::rename(preview.folder.path("studies/saving"), preview.folder.path("studies/s.md")).unwrap();
    preview.page_with("Stopping distance");
}

#[test]
fn the_preview_follows_the_files_of_a_model() {
    let scene = "[model.m]\nfile = 'm.xml'";
    let preview = Preview::of(&cells(&[("scene", scene), ("run r", "measure.mass = 'm.b.mass'")]));
    preview.page_with("m.xml");
    let part = |mass: &str| {
        let body = format!("<body name='b'><freejoint/><geom size='1' mass='{mass}'/></body>");
        format!("<mujoco><worldbody>{body}</worldbody></mujoco>")
    };
    preview.folder.write("studies/parts/b.xml", part("heavy"));
    preview.folder.write("studies/m.xml", "<mujoco><include file='parts/b.xml'/></mujoco>");
    preview.page_with("heavy");
    preview.folder.write("studies/parts/b.xml", part("123"));
    preview.page_with(">123");
    preview.folder.write("studies/parts/b.xml", part("456"));
    preview.page_with(">456");
}

#[test]
fn a_held_particle_follows_the_hand_and_the_body_keeps_its_shape_when_let_go() {
    let preview = Preview::of(&fs::read_to_string(repository("tests/studies/jelly.md")).unwrap());
    assert_eq!(preview.post("start", r#"{"block": 9, "variant": 0, "time": 0}"#).0, 400);
    assert_eq!(
        preview.post("start", r#"{"block": 0, "variant": 0, "time": 0.2}"#).1,
        r#"{"id":1}"#
    );
    let after = |seconds: f64, held: &str| -> Vec<f64> {
        let request = format!(r#"{{"id": 1, "seconds": 0.05, "held": [{held}]}}"#);
        let answers = (0..(seconds / 0.05) as usize).map(|_| preview.post("advance", &request).1);
        let state: serde_json::Value =
            serde_json::from_str(&answers.fold(String::new(), |_, last| last)).unwrap();
        serde_json::from_value(state["particles"][0].clone()).unwrap()
    };
    let held = after(4.0, r#"{"soft": 0, "particle": 1, "to": [0.6, -0.2, 0.6]}"#);
    assert_near(held[3], 0.6, 0.05);
    assert_near(held[5], 0.6, 0.05);
    let free = after(4.0, "");
    let edge = (0..3).map(|axis| (free[axis] - free[3 + axis]).powi(2)).sum::<f64>().sqrt();
    assert_near(edge, 0.4, 0.01);
    let stray =
        r#"{"id": 1, "seconds": 0.05, "held": [{"soft": 0, "particle": 8, "to": [0, 0, 0]}]}"#;
    assert!(preview.post("advance", stray).1.contains("problem"));
}

#[test]
fn the_preview_notices_a_changed_file_of_data_in_another_folder() {
    let run = ("run r", "trace = 'lab.x'\n[measure]\nlast = 'lab.x'");
    let study = cells(&[("data lab", "file = 'logs/lab.dat'"), ("scene", FLIGHT), run]);
    let preview = Preview::of(&starter());
    preview.folder.write("studies/logs/lab.dat", "t,x\n0,0\n1,1234\n");
    preview.folder.write("studies/s.md", study + "It ends at `{= max(last)}`.");
    preview.page_with("1234");
    preview.folder.write("studies/logs/lab.dat", "t,x\n0,0\n1,4321\n");
    preview.page_with("4321");
    assert!(preview.get("/r.trace.parquet").1.starts_with("PAR1"));
}
