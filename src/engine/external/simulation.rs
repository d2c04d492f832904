//! A batch of worlds under way in an adapter's process.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::native::Natives;
use super::options::Values;
use super::pool::Connection;
use super::reply::{Hello, MISTRANSLATED, WorldReply, Worlds};
use super::request::{Drive, Reading, Request};
use super::world::{Driven, World};
use crate::engine::plan::drive_offset;
use crate::engine::{Chunk, EngineError, Plan, Probe, Samples, Simulation, WorldStatus};
use crate::scene::Scene;

/// The most numbers in one request's drives, or in one reply's samples.
const MOST_NUMBERS: usize = 1 << 20;
/// Bodies times steps in a batch's first request, when the engine's speed is still unknown.
const FIRST_WORK: usize = 2048;
/// Later requests aim to take this long, or a tenth of the timeout if that is shorter. So a long
/// run is never taken for a hang, and an adapter soon notices that we are gone.
const AIM: Duration = Duration::from_secs(1);

pub(super) struct Remote {
    connection: Connection,
    plan: Plan,
    /// For each of the plan's channels, unless the adapter does not need it.
    driven: Vec<Option<Driven>>,
    remarks: Vec<Option<String>>,
    knots_per_step: usize,
    statuses: Vec<WorldStatus>,
    /// The most steps to ask for at once.
    pace: usize,
    has_advanced: bool,
}

impl Remote {
    pub fn start(
        mut connection: Connection,
        (hello, scenes): (&Hello, &[Scene]),
        plan: &Plan,
        (options, chosen): (&Values, &[String]),
    ) -> Result<Self, EngineError> {
        let natives = Vec::from_iter(scenes.iter().map(|scene| Natives::of(hello, scene)));
        let mut worlds: Vec<_> = natives.iter().map(|own| own.world(plan)).collect();
        let probes = &Reading::all(&plan.probes)?;
        let meshes = &connection.meshes(&mut worlds);
        let chosen = if worlds[0].models.is_empty() { &[] } else { chosen };
        let request = Request::Start { options, chosen, probes, worlds: &worlds, meshes };
        let replies = ask(&mut connection, &request, worlds.len())?;
        let (statuses, remarks) =
            replies.iter().zip(&worlds).map(|(reply, world)| verdict(reply, world)).unzip();
        Ok(Self {
            connection,
            plan: plan.clone(),
            driven: plan.channels.iter().map(|&channel| natives[0].driven(channel)).collect(),
            remarks,
            knots_per_step: scenes[0].knots_per_step(),
            statuses,
            pace: (FIRST_WORK / (scenes.len() * scenes[0].bodies.len().max(1))).max(1),
            has_advanced: false,
        })
    }

    /// The steps and the samples of the next request, after those that are done.
    fn next_piece(&self, chunk: &Chunk<'_>, step: usize, sample: usize) -> Piece {
        let fitting = |each: usize| (MOST_NUMBERS / (each * self.statuses.len()).max(1)).max(1);
        let most_steps = self.pace.min(fitting(3 * self.plan.channels.len()));
        let most_samples = fitting(chunk.probes.iter().map(Probe::components).sum());
        let last_fitting = chunk.sample_after.get(sample + most_samples - 1);
        let end = chunk.steps.min(step + most_steps).min(*last_fitting.unwrap_or(&usize::MAX));
        Piece {
            steps: step..end,
            samples: sample..chunk.sample_after.partition_point(|&after| after <= end),
        }
    }

    fn drives(&self, chunk: &Chunk<'_>, steps: &Range<usize>) -> Vec<Drive> {
        if steps.is_empty() {
            return Vec::new();
        }
        let worlds = self.statuses.len();
        let drive = |(channel, &driven): (usize, &Option<Driven>)| {
            let table = |world: usize| {
                let vector = |step: usize| {
                    let x = drive_offset(&self.plan, step * self.knots_per_step, channel, worlds);
                    [0, 1, 2].map(|axis| chunk.drives[x + axis * worlds + world])
                };
                (steps.start..=steps.end).map(vector).collect()
            };
            Some(Drive { driven: driven?, values: (0..worlds).map(table).collect() })
        };
        self.driven.iter().enumerate().filter_map(drive).collect()
    }

    fn take(
        &mut self,
        chunk: &Chunk<'_>,
        piece: &Piece,
        samples: &mut Samples,
    ) -> Result<(), EngineError> {
        let wanted = &chunk.sample_after[piece.samples.clone()];
        let request = Request::Advance {
            steps: piece.steps.len(),
            drives: &self.drives(chunk, &piece.steps),
            probes: &Reading::all(chunk.probes)?,
            sample_after: &wanted.iter().map(|after| after - piece.steps.start).collect::<Vec<_>>(),
        };
        let (started, worlds) = (Instant::now(), self.statuses.len());
        let replies = ask(&mut self.connection, &request, worlds)?;
        self.adjust_pace(piece.steps.len(), started.elapsed());
        let components = chunk.probes.iter().map(Probe::components).sum();
        for (world, reply) in replies.into_iter().enumerate() {
            let rows = self.accept(world, reply, wanted.len(), components)?;
            for component in 0..components {
                let column = samples.column_mut(component);
                for (row, sample) in piece.samples.clone().enumerate() {
                    let value = rows.get(row).and_then(|values| values[component]);
                    column[sample * worlds + world] = value.unwrap_or(f64::NAN);
                }
            }
        }
        Ok(())
    }

    /// One world's samples, in the shape that was asked for; none if the world is out of the run.
    fn accept(
        &mut self,
        world: usize,
        reply: WorldReply,
        count: usize,
        components: usize,
    ) -> Result<Vec<Vec<Option<f64>>>, EngineError> {
        if self.statuses[world] == WorldStatus::Ok {
            self.statuses[world] = reply.trouble().unwrap_or(WorldStatus::Ok);
        }
        if self.statuses[world] != WorldStatus::Ok {
            return Ok(Vec::new());
        }
        let rows = reply.samples.unwrap_or_default();
        if rows.len() != count || rows.iter().any(|row| row.len() != components) {
            let lengths = rows.iter().map(Vec::len);
            let found = lengths.clone().find(|&length| length != components).or(lengths.max());
            return Err(self.connection.fail(&format!(
                "was asked for {count} `samples` of {components} numbers, and gave {} of {}",
                rows.len(),
                found.unwrap_or(0)
            )));
        }
        if rows.iter().flatten().any(Option::is_none) {
            let words = self.connection.last_words();
            let why = format!("the adapter returned NaN or an infinity{words}");
            self.statuses[world] = WorldStatus::Failed(why);
        }
        Ok(rows)
    }

    fn adjust_pace(&mut self, steps: usize, took: Duration) {
        let aim = AIM.min(self.connection.pool.launcher.timeout / 10);
        let fitting = (steps as f64 * aim.div_duration_f64(took)) as usize;
        // A few quick steps say little, since contacts may be about to begin.
        self.pace = match took > aim {
            true => fitting.max(1),
            false => self.pace.max(fitting.min(4 * steps)),
        };
    }
}

/// What an answer to `start` means for one world. An engine's reading of its own format counts over
/// ours, so there a difference is only remarked on.
fn verdict(reply: &WorldReply, world: &World) -> (WorldStatus, Option<String>) {
    match (reply.trouble(), reply.proves(world)) {
        (Some(trouble), _) => (trouble, None),
        (None, Ok(())) => (WorldStatus::Ok, None),
        (None, Err(why)) => {
            match why.strip_prefix(MISTRANSLATED).filter(|_| !world.models.is_empty()) {
                Some(what) => (
                    WorldStatus::Ok,
                    Some(format!("the engine reads the model's file otherwise than we do: {what}")),
                ),
                None => (WorldStatus::Failed(why), None),
            }
        }
    }
}

struct Piece {
    steps: Range<usize>,
    samples: Range<usize>,
}

fn ask(
    connection: &mut Connection,
    request: &Request<'_>,
    worlds: usize,
) -> Result<Vec<WorldReply>, EngineError> {
    let replies = connection.ask::<Worlds>(request)?.worlds;
    if replies.len() != worlds {
        let (asked, found) = (request.name(), replies.len());
        return Err(
            connection.fail(&format!("answered `{asked}` for {found} `worlds` of {worlds}"))
        );
    }
    Ok(replies)
}

impl Simulation for Remote {
    fn advance(&mut self, chunk: &Chunk<'_>, samples: &mut Samples) -> Result<(), EngineError> {
        samples.reset(chunk, self.statuses.len());
        self.has_advanced = true;
        let (mut step, mut sample) = (0, 0);
        loop {
            let piece = self.next_piece(chunk, step, sample);
            self.take(chunk, &piece, samples)?;
            (step, sample) = (piece.steps.end, piece.samples.end);
            if step == chunk.steps {
                return Ok(());
            }
        }
    }

    fn status(&mut self) -> Result<Vec<WorldStatus>, EngineError> {
        Ok(self.statuses.clone())
    }

    fn remarks(&self) -> Vec<Option<String>> {
        self.remarks.clone()
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        if self.has_advanced && self.connection.is_open() {
            self.connection.pool.note_progress();
        }
    }
}
