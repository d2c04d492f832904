//! Rapier as an [`Engine`], in our own process.

mod arena;
mod effort;
mod hooks;
mod impulse;
mod inputs;
mod joints;
mod multibody;
mod options;
mod place;
mod program;
mod program_joints;
mod translate;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use self::arena::Arena;
use self::inputs::Drives;
use self::options::{HELLO, number};
use super::options::Values;
use super::{RAPIER, Recipe, needs};
use crate::engine::plan::check_batch;
use crate::engine::{
    Capabilities, Chunk, Engine, EngineError, EngineInfo, Plan, Samples, Simulation, WorldStatus,
};
use crate::input::Diagnostic;
use crate::scene::{Scene, Value};

pub(super) struct Rapier(pub Recipe);

impl Rapier {
    fn options(&self, plan: &Plan) -> Result<Values, EngineError> {
        HELLO.options.apply(&HELLO.options.configure(&self.0.options)?, &plan.options)
    }
}

impl Engine for Rapier {
    fn name(&self) -> &str {
        &self.0.name
    }

    fn family(&self) -> &str {
        RAPIER
    }

    fn info(&self) -> Result<EngineInfo, EngineError> {
        Ok(HELLO.info(&self.options(&Plan::default())?))
    }

    fn capabilities(&self) -> Capabilities {
        let wide = rapier3d::parry::math::SIMD_WIDTH == 8 && cfg!(target_feature = "avx2");
        let speed_caveat = (cfg!(target_arch = "x86_64") && !wide).then_some(
            "Rapier is not at its best in this build. For that, build with \
             RUSTFLAGS=\"-C target-cpu=native\" and --features rapier-simd8.",
        );
        Capabilities {
            on_cpu: true,
            packs_scenes: true,
            mechanisms: true,
            speed_caveat,
            ..Capabilities::default()
        }
    }

    fn check_option(&self, name: &str, value: &Value) -> Result<(), Diagnostic> {
        HELLO.options.accept(name, value).map(drop)
    }

    fn check_together(&self, options: &BTreeMap<String, Value>) -> Result<(), Diagnostic> {
        HELLO.options.check_together(options)
    }

    fn option_help(&self) -> BTreeMap<String, String> {
        HELLO.options.help()
    }

    fn unsupported(&self, scene: &Scene, plan: &Plan) -> Option<String> {
        needs::lacking(&HELLO, scene, plan)
    }

    fn native_model(&self, scene: &Scene, plan: &Plan) -> Option<(String, String)> {
        let options =
            self.options(plan).ok().filter(|_| self.unsupported(scene, plan).is_none())?;
        let arena =
            contain(|| Arena::new(std::slice::from_ref(scene), plan, &options)).ok()?.ok()?;
        let is_whole = !matches!(arena.places[0].status, WorldStatus::Unsupported(_));
        is_whole.then(|| ("rs".into(), program::write(&arena)))
    }

    fn start(&self, scenes: &[Scene], plan: &Plan) -> Result<Box<dyn Simulation>, EngineError> {
        let knots_per_step = check_batch(scenes)?.knots_per_step();
        if let Some(why) = scenes.iter().find_map(|scene| self.unsupported(scene, plan)) {
            return Err(EngineError::Unsupported(why));
        }
        let options = self.options(plan)?;
        let packs = scenes.chunks(number(&options, "pack") as usize);
        let arenas = packs.map(|pack| contain(|| Arena::new(pack, plan, &options))?);
        let arenas = arenas.collect::<Result<_, _>>()?;
        Ok(Box::new(Batch { arenas, plan: plan.clone(), worlds: scenes.len(), knots_per_step }))
    }
}

/// A panic inside Rapier is that engine's crash, not ours.
fn contain<T>(work: impl FnOnce() -> T) -> Result<T, EngineError> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let words = panic.downcast_ref::<String>().map(String::as_str);
        let words = words.or(panic.downcast_ref::<&str>().copied()).unwrap_or("none");
        EngineError::Failed(format!("Rapier crashed; last words: {words}"))
    })
}

struct Batch {
    arenas: Vec<Arena>,
    plan: Plan,
    worlds: usize,
    knots_per_step: usize,
}

impl Simulation for Batch {
    fn advance(&mut self, chunk: &Chunk<'_>, samples: &mut Samples) -> Result<(), EngineError> {
        samples.reset(chunk, self.worlds);
        let (plan, worlds, knots_per_step) = (&self.plan, self.worlds, self.knots_per_step);
        let mut world = 0;
        for arena in &mut self.arenas {
            let first =
                Drives { plan, table: chunk.drives, worlds, knots_per_step, world, step: 0 };
            let run = || {
                let mut taken = 0;
                for (sample, &stop) in chunk.sample_after.iter().enumerate() {
                    (taken..stop).for_each(|step| arena.step(Drives { step, ..first }));
                    arena.sample(chunk.probes, samples, sample * worlds + world);
                    taken = stop;
                }
                (taken..chunk.steps).for_each(|step| arena.step(Drives { step, ..first }));
            };
            contain(run)?;
            world += arena.places.len();
        }
        Ok(())
    }

    fn status(&mut self) -> Result<Vec<WorldStatus>, EngineError> {
        Ok(self.arenas.iter().flat_map(Arena::statuses).collect())
    }
}
