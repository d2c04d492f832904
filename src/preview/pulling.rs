//! Answers the requests of a replay whose particles the reader pulls and joins.

use std::error::Error;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::attempt::Results;
use super::live::{Hold, Live};
use super::rig::{self, Join};
use crate::notebook::World;

type Answer = Result<Json, Box<dyn Error>>;

/// The one running simulation, and its number. Starting another ends it.
#[derive(Default)]
pub(super) struct Running(Mutex<(u64, Option<Live>)>);

/// One variant of a replay.
#[derive(Deserialize)]
struct Variant {
    /// The replay's index in the study.
    block: usize,
    variant: usize,
}

#[derive(Deserialize)]
pub(super) struct Start {
    #[serde(flatten)]
    of: Variant,
    time: f64,
}

#[derive(Deserialize)]
pub(super) struct Advance {
    id: u64,
    seconds: f64,
    held: Vec<Hold>,
    #[serde(default)]
    joined: Vec<Join>,
}

#[derive(Deserialize)]
pub(super) struct Rig {
    #[serde(flatten)]
    of: Variant,
    joined: Vec<Join>,
}

impl Variant {
    /// Its world, and the parameters of its row.
    fn world(&self, results: &Results) -> Result<(World, Vec<f64>), Box<dyn Error>> {
        let replay = results.outcome.replays.get(&self.block);
        let recording = replay.and_then(|replay| replay.rows.get(self.variant));
        let row = recording.ok_or("The page has no such replay.")?.row;
        let run = results.study.replays[self.block].run;
        let values = results.outcome.runs[run].table.parameters(row);
        Ok((results.study.runs[run].scene.build(&values)?, values))
    }
}

impl Running {
    fn lock(&self) -> MutexGuard<'_, (u64, Option<Live>)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn start(&self, results: &Results, wish: &Start) -> Answer {
        let (world, values) = wish.of.world(results)?;
        // The number comes first, so that of two requests the later wins, however long the run-up.
        let id = {
            let mut running = self.lock();
            *running = (running.0 + 1, None);
            running.0
        };
        let live = Live::new(world, values, wish.time, || self.lock().0 == id)?;
        let mut running = self.lock();
        if running.0 == id {
            running.1 = Some(live);
        }
        Ok(json!({ "id": id }))
    }

    /// A simulation that blows up or gives way is an answer for the reader, not a failed request.
    pub fn advance(&self, wish: &Advance) -> Json {
        match &mut *self.lock() {
            (id, Some(live)) if *id == wish.id => {
                match live.advance(wish.seconds, &wish.held, &wish.joined) {
                    Ok(state) => json!(state),
                    Err(error) => json!({ "problem": format!("The simulation stopped: {error}") }),
                }
            }
            _ => json!({ "problem": "Another replay has taken over the solver." }),
        }
    }
}

/// Of the reader's springs: those that the study lacks, and the lines that would add them to it.
pub(super) fn rig(results: &Results, wish: &Rig) -> Answer {
    let softs = wish.of.world(results)?.0.scene.softs;
    let run = results.study.replays[wish.of.block].run;
    let lacking = softs.iter().map(|soft| (soft, rig::lacking(soft, &wish.joined)));
    let (mut joined, mut lines) = (Vec::new(), Vec::new());
    for (soft, pairs) in lacking.filter(|own| !own.1.is_empty()) {
        lines.extend(rig::lines(&results.study, run, &soft.name, &pairs));
        joined.extend(pairs.iter().map(|ends| json!({ "body": soft.name, "ends": ends })));
    }
    let bodies = Vec::from_iter(softs.iter().map(|soft| &soft.name));
    Ok(json!({ "bodies": bodies, "joined": joined, "lines": lines }))
}
