//! Answers the preview's requests.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::json;
use tiny_http::{Header, Method, Request, Response, Server};

use super::guard;
use super::page::{self, Status};
use super::pulling::{self, Running};
use super::state::{Shared, State};
use crate::report::html::unescape_address;
use crate::scene::Value;

const LARGEST_BODY: u64 = 64 << 10;
/// How long a request for the status is held while nothing changes, at rest and during a run. A
/// browser has only a few connections for all its tabs, so none may be kept for long.
const PATIENCE: Duration = Duration::from_secs(2);
const PROGRESS_EVERY: Duration = Duration::from_millis(200);
/// How long the first run may take before the page is sent without its article.
const FIRST_PAGE: Duration = Duration::from_millis(500);
const HEADERS: [(&str, &str); 4] = [
    ("Cache-Control", "no-store"),
    ("X-Content-Type-Options", "nosniff"),
    ("X-Frame-Options", "DENY"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
];

type Answer = Response<Cursor<Vec<u8>>>;
/// A status, and why.
type Refusal = (u16, String);

pub(super) fn serve(server: &Server, port: u16, shared: &Shared) {
    let running = Running::default();
    thread::scope(|scope| {
        for mut request in server.incoming_requests() {
            let running = &running;
            scope.spawn(move || {
                let reply = match guard::refusal(&request, port) {
                    Some(why) => Err((403, why.into())),
                    None => route(&mut request, shared, running),
                };
                let reply = reply.unwrap_or_else(|(status, why)| answer(status, "text/plain", why));
                // A browser that has gone away is no error of ours.
                request.respond(reply).ok();
            });
        }
    });
}

fn answer(status: u16, kind: &str, body: impl Into<Vec<u8>>) -> Answer {
    let kind =
        if kind.starts_with("text/") { format!("{kind}; charset=utf-8") } else { kind.into() };
    let headers = HEADERS.into_iter().chain([("Content-Type", kind.as_str())]);
    let headers = headers.filter_map(|(name, value)| Header::from_bytes(name, value).ok());
    headers.fold(Response::from_data(body).with_status_code(status), Response::with_header)
}

fn route(request: &mut Request, shared: &Shared, running: &Running) -> Result<Answer, Refusal> {
    let address = request.url().to_owned();
    let (path, query) = address.split_once('?').unwrap_or((&address, ""));
    let missing = || (404, "The report has no such file.".to_owned());
    let status = |state: &State| json!(Status::of(state, &shared.meter));
    let results = |state: &State| state.results.as_ref().map(|results| Arc::clone(&results.1));
    let shown = || results(&shared.lock()).ok_or_else(missing);
    let has_answered = |state: &State| state.answered.is_some() || state.is_halted();
    let reply = match (request.method(), path) {
        (Method::Get | Method::Head, "/" | "/index.html") => {
            let state = shared.wait(FIRST_PAGE, has_answered);
            let (status, results) = (Status::of(&state, &shared.meter), results(&state));
            drop(state);
            return Ok(answer(200, "text/html", status.page(results.as_deref())));
        }
        (Method::Get, "/.preview/status") => {
            let known = query.strip_prefix("after=").and_then(|revision| revision.parse().ok());
            let patience = if shared.lock().is_running() { PROGRESS_EVERY } else { PATIENCE };
            status(&shared.wait(patience, |state| Some(state.revision) != known))
        }
        (Method::Get | Method::Head, _) => {
            let name = unescape_address(path.strip_prefix('/').ok_or_else(missing)?);
            let results = results(&shared.wait(Duration::MAX, has_answered)).ok_or_else(missing)?;
            let file = page::file(&results, &name).ok_or_else(missing)?;
            return Ok(answer(200, "application/octet-stream", file));
        }
        (Method::Post, "/.preview/parameters") => {
            set_parameters(shared, body(request)?)?;
            status(&shared.lock())
        }
        (Method::Post, "/.preview/cancel") => {
            shared.update(State::cancel);
            status(&shared.lock())
        }
        (Method::Post, "/.preview/resume") => {
            shared.update(State::resume);
            status(&shared.lock())
        }
        (Method::Post, "/.preview/start") => {
            running.start(&*shown()?, &body(request)?).map_err(bad)?
        }
        (Method::Post, "/.preview/advance") => running.advance(&body(request)?),
        (Method::Post, "/.preview/rig") => {
            pulling::rig(&*shown()?, &body(request)?).map_err(bad)?
        }
        (Method::Post, _) => return Err(missing()),
        _ => return Err((405, "The preview takes GET and POST.".into())),
    };
    Ok(answer(200, "application/json", reply.to_string()))
}

fn bad(why: impl ToString) -> Refusal {
    (400, why.to_string())
}

fn body<T: DeserializeOwned>(request: &mut Request) -> Result<T, Refusal> {
    serde_json::from_reader(request.as_reader().take(LARGEST_BODY)).map_err(bad)
}

/// A null gives a parameter back to the study.
fn set_parameters(shared: &Shared, values: BTreeMap<String, Option<Value>>) -> Result<(), Refusal> {
    let text = |value: Option<Value>| value.map(|value| value.to_string().trim().to_owned());
    let texts = Vec::from_iter(values.into_iter().map(|(name, value)| (name, text(value))));
    let state =
        shared.wait(Duration::MAX, |own| own.answered.is_some() || !own.controls.is_empty());
    for (name, text) in texts.iter().filter_map(|(name, text)| Some((name, text.as_ref()?))) {
        let control = state.controls.iter().find(|control| control.name == *name);
        let control = control.ok_or_else(|| bad(format!("the study has no parameter `{name}`")))?;
        control.check(text).map_err(|error| bad(error.message()))?;
    }
    drop(state);
    shared.update(|state| {
        for (name, text) in texts {
            match text {
                Some(text) => state.wish.chosen.insert(name, text),
                None => state.wish.chosen.remove(&name),
            };
        }
    });
    Ok(())
}
