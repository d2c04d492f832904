//! An engine whose states are known exactly, to test what is made of them apart from any solver.

use std::sync::Arc;

use nalgebra::{Quaternion, UnitQuaternion, Vector3};
use stiction::engine::{
    Capabilities, Channel, Chunk, Engine, EngineError, EngineInfo, Plan, Probe, Samples,
    Simulation, WorldStatus,
};
use stiction::scene::Scene;
use stiction::{Runner, Study};

use crate::common::{Folder, cells, column};

/// Every body keeps its velocity and its spin. A joint echoes its inputs: its q is its drive's
/// position, and its friction is its effort.
pub struct Coasting;

struct Running {
    scene: Scene,
    channels: Vec<Channel>,
    step: usize,
}

impl Engine for Coasting {
    fn name(&self) -> &str {
        "coasting"
    }

    fn info(&self) -> Result<EngineInfo, EngineError> {
        Ok(EngineInfo::default())
    }

    fn capabilities(&self) -> Capabilities {
        let mut capabilities = Capabilities::default();
        capabilities.mechanisms = true;
        capabilities
    }

    fn start(&self, scenes: &[Scene], plan: &Plan) -> Result<Box<dyn Simulation>, EngineError> {
        Ok(Box::new(Running { scene: scenes[0].clone(), channels: plan.channels.clone(), step: 0 }))
    }
}

impl Running {
    fn read(&self, probe: Probe, chunk: &Chunk<'_>, after: usize) -> Vec<f64> {
        let (bodies, time) = (&self.scene.bodies, (self.step + after) as f64 * self.scene.dt);
        let input = |joint: usize, n: usize| {
            let channel = self.channels.iter().position(|own| *own == Channel::Actuation(joint));
            let driven = |channel| chunk.drives[(after * self.channels.len() + channel) * 3 + n];
            vec![channel.map_or(self.scene.joints[joint].actuation()[n], driven)]
        };
        match probe {
            Probe::Position(body) => {
                (0..3).map(|n| bodies[body].position[n] + bodies[body].velocity[n] * time).collect()
            }
            Probe::Orientation(body) => {
                let [w, x, y, z] = bodies[body].orientation;
                let turn = UnitQuaternion::new(Vector3::from(bodies[body].spin) * time);
                let now = *turn * Quaternion::new(w, x, y, z);
                vec![now.w, now.i, now.j, now.k]
            }
            Probe::Velocity(body) => bodies[body].velocity.into(),
            Probe::Spin(body) => bodies[body].spin.into(),
            Probe::JointPosition(joint) => input(joint, 1),
            Probe::JointFriction(joint) => input(joint, 0),
            other => panic!("{other:?}"),
        }
    }
}

impl Simulation for Running {
    fn advance(&mut self, chunk: &Chunk<'_>, samples: &mut Samples) -> Result<(), EngineError> {
        samples.reset(chunk, 1);
        for (sample, &after) in chunk.sample_after.iter().enumerate() {
            let values = chunk.probes.iter().flat_map(|&probe| self.read(probe, chunk, after));
            values.enumerate().for_each(|(n, value)| samples.column_mut(n)[sample] = value);
        }
        self.step += chunk.steps;
        Ok(())
    }

    fn status(&mut self) -> Result<Vec<WorldStatus>, EngineError> {
        Ok(vec![WorldStatus::Ok])
    }
}

/// For each formula, its values at the end of a run with these keys. `folder` has the scene's files.
#[track_caller]
pub fn coast_in(
    folder: &Folder,
    scene: &str,
    keys: &str,
    formulas: &[impl AsRef<str>],
) -> Vec<Vec<f64>> {
    let measures =
        formulas.iter().enumerate().map(|(n, own)| format!("m{n} = '{}'\n", own.as_ref()));
    let run = format!("{keys}\n[measure]\n{}", measures.collect::<String>());
    folder.write("studies/s.md", cells(&[("scene", scene), ("run r", &run)]));
    let runner = Runner::new([Arc::new(Coasting) as Arc<dyn Engine>]);
    let outcome =
        Study::open(folder.path("studies/s.md"), &[]).and_then(|study| runner.run(&study));
    let outcome = outcome.unwrap_or_else(|error| panic!("{error}"));
    (0..formulas.len()).map(|n| column(&outcome, &format!("m{n}"))).collect()
}

/// The values of formulas after this long, in a run of one row.
#[track_caller]
pub fn coast<const N: usize>(
    scene: &str,
    duration: f64,
    formulas: [impl AsRef<str>; N],
) -> [f64; N] {
    let columns = coast_in(&Folder::new(), scene, &format!("duration = {duration}"), &formulas);
    std::array::from_fn(|n| columns[n][0])
}
