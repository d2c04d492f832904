//! Puts a robot into a scene, as bodies, joints, pairs and loads.

mod actuation;
mod bodies;
mod contacts;
mod joints;
mod kinematics;
mod loops;
mod reflected;

use std::sync::Arc;

pub(crate) use actuation::{Actuation, Command};
use kinematics::Kinematics;
pub(crate) use kinematics::link_poses;

use super::tree::Findings;
use super::{ModelFile, Robot};
use crate::input::Diagnostic;
use crate::scene::model::{Control, Model};
use crate::scene::pose::Pose;
use crate::scene::{Scene, Surface};

/// How many of the things without a translation a row's note names.
const NAMED: usize = 3;

/// How a study uses a robot.
pub(crate) struct Placement<'a> {
    pub name: &'a Arc<str>,
    pub pose: Pose,
    /// Holds its base.
    pub fixed: bool,
    pub self_collision: bool,
    pub keyframe: Option<&'a str>,
    /// The scene's own.
    pub surface: Surface,
    pub gravity_varies: bool,
    pub commands: &'a [Command],
}

/// What a robot has become, besides the scene's last model.
pub(crate) struct Assembled {
    /// For each of its joints, the index in the scene. A weld of two fixed links has none.
    pub joints: Vec<Option<usize>>,
    pub actuations: Vec<Actuation>,
    pub warnings: Vec<Diagnostic>,
}

struct Assembler<'a> {
    robot: &'a Robot,
    placement: &'a Placement<'a>,
    scene: &'a mut Scene,
    model: Model,
    start: Kinematics,
    /// The scene's index of the first link. The others follow it, and then come the carriers.
    first: usize,
    joints: Vec<Option<usize>>,
    findings: Findings,
}

pub(crate) fn assemble(
    file: &ModelFile,
    robot: &Robot,
    placement: &Placement<'_>,
    scene: &mut Scene,
) -> Assembled {
    let model = Model {
        name: Arc::clone(placement.name),
        format: file.format,
        text: Arc::clone(&robot.text),
        digest: Arc::clone(&file.digest),
        pose: placement.pose,
        fixed: placement.fixed,
        self_collision: placement.self_collision,
        keyframe: placement.keyframe.map(String::from),
        bodies: Vec::new(),
        joints: Vec::new(),
        controls: Vec::new(),
        loads: scene.loads.len()..0,
        pairs: scene.pairs.len()..0,
        untranslated: None,
    };
    let (start, first) = (Kinematics::at_start(robot, &placement.pose), scene.bodies.len());
    let (joints, findings) = (vec![None; robot.joints.len()], robot.findings.clone());
    let mut own = Assembler { robot, placement, scene, model, start, first, joints, findings };
    own.add_links();
    own.add_tree();
    own.add_couplings();
    own.add_closures();
    own.add_contact_rules();
    let actuations = own.add_actuators();
    own.compensate_gravity();
    own.finish(actuations)
}

impl Assembler<'_> {
    fn finish(self, actuations: Vec<Actuation>) -> Assembled {
        let Self { placement, scene, mut model, joints, mut findings, robot, .. } = self;
        (model.loads.end, model.pairs.end) = (scene.loads.len(), scene.pairs.len());
        let first: usize = scene.models.iter().map(|own| own.controls.len()).sum();
        let of_file = placement.commands.iter().take(robot.actuators.len()).zip(first..);
        let control = |(own, index): (&Command, _)| Control {
            index,
            actuator: own.actuator.source.name.clone(),
            value: own.value,
            is_given: own.is_given,
        };
        model.controls = of_file.map(control).collect();
        let mut seen = std::collections::HashSet::new();
        findings.untranslated.retain(|own| seen.insert(own.clone()));
        if let lacks @ [_, ..] = &findings.untranslated[..] {
            let more = lacks.len().saturating_sub(NAMED);
            let more = if more > 0 { format!("; and {more} more") } else { String::new() };
            let named = lacks[..lacks.len().min(NAMED)].join("; ");
            model.untranslated =
                Some(format!("the model `{}` cannot be translated: {named}{more}", model.name));
        }
        scene.models.push(model);
        Assembled { joints, actuations, warnings: findings.first_warnings() }
    }
}
