//! Every trial can fail: `cpu64` is given its scenes with one fault of translation at a time.

use std::collections::BTreeSet;

use super::*;
use crate::engine::{
    Capabilities, Chunk, CpuEngine, EngineError, EngineInfo, Plan, Probe, Samples, Simulation,
    WorldStatus,
};
use crate::scene::{Body, Combine, Joint, JointKind, Scene, Shape, Surface, math};

#[derive(Clone, Copy)]
enum Mistake {
    InScene(fn(&mut Scene)),
    InBodies(fn(&mut Body)),
    InJoints(fn(&mut Joint)),
    /// Every request's drives are read as if they began at zero, as the first does.
    DrivesRestart,
    /// `sample_after` counts from the run's start.
    SamplesLate,
    NormalForFriction,
    /// What varies with time stays at zero.
    DrivesIgnored,
    /// Changes every number of a sample.
    Samples(fn(f64) -> f64),
}

struct Mistaken(Mistake);

struct Running(Mistake, Box<dyn Simulation>, usize);

impl Engine for Mistaken {
    fn name(&self) -> &str {
        "mistaken"
    }

    fn info(&self) -> Result<EngineInfo, EngineError> {
        CpuEngine::f64().info()
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { mechanisms: true, ..Capabilities::default() }
    }

    fn start(&self, scenes: &[Scene], plan: &Plan) -> Result<Box<dyn Simulation>, EngineError> {
        let mut scenes = scenes.to_vec();
        match self.0 {
            Mistake::InScene(spoil) => scenes.iter_mut().for_each(spoil),
            Mistake::InBodies(spoil) => {
                scenes.iter_mut().flat_map(|s| &mut s.bodies).for_each(spoil)
            }
            Mistake::InJoints(spoil) => {
                scenes.iter_mut().flat_map(|s| &mut s.joints).for_each(spoil)
            }
            _ => {}
        }
        Ok(Box::new(Running(self.0, CpuEngine::f64().start(&scenes, plan)?, 0)))
    }
}

impl Simulation for Running {
    fn advance(&mut self, chunk: &Chunk<'_>, samples: &mut Samples) -> Result<(), EngineError> {
        let (mut drives, mut probes) = (chunk.drives.to_vec(), chunk.probes.to_vec());
        let mut sample_after = chunk.sample_after.to_vec();
        match self.0 {
            Mistake::DrivesRestart => {
                (0..drives.len()).for_each(|n| drives[n] -= chunk.drives[n % 3])
            }
            Mistake::DrivesIgnored => drives.fill(0.0),
            Mistake::SamplesLate if self.2 > 0 => sample_after.iter_mut().for_each(|n| *n -= 1),
            Mistake::NormalForFriction => probes.iter_mut().for_each(|probe| {
                if let Probe::FrictionForce(object) = *probe {
                    *probe = Probe::NormalForce(object);
                }
            }),
            _ => {}
        }
        self.2 += chunk.steps;
        let (drives, probes, sample_after) = (&drives, &probes, &sample_after);
        self.1.advance(&Chunk { drives, probes, sample_after, ..*chunk }, samples)?;
        if let Mistake::Samples(spoil) = self.0 {
            for component in 0..probes.iter().map(Probe::components).sum() {
                samples.column_mut(component).iter_mut().for_each(|value| *value = spoil(*value));
            }
        }
        Ok(())
    }

    fn status(&mut self) -> Result<Vec<WorldStatus>, EngineError> {
        self.1.status()
    }
}

fn findings(studies: &[(&str, &str)], mistake: Mistake) -> Vec<Finding> {
    let (engine, mut all) = (Arc::new(Mistaken(mistake)) as Arc<dyn Engine>, Vec::new());
    run_studies(studies, &engine, 0, |finding| all.push(finding)).unwrap();
    all
}

/// Each mistake fails the trials whose claims have its words, and that leaves no trial out.
fn catches(studies: &[(&str, &str)], mistakes: &[(&[&str], Mistake)]) {
    let sound = findings(studies, Mistake::InScene(|_| {}));
    for Finding { claim, hint, outcome } in &sound {
        assert!(outcome.is_ok() && !hint.is_empty(), "{claim}: {outcome:?}");
    }
    let mut untested: BTreeSet<String> = sound.into_iter().map(|finding| finding.claim).collect();
    for &(words, mistake) in mistakes {
        for Finding { claim, outcome, .. } in findings(studies, mistake) {
            if words.iter().any(|word| claim.contains(word)) {
                assert!(matches!(outcome, Err(Fault::Wrong(_))), "{claim}: {outcome:?}");
                untested.remove(&claim);
            }
        }
    }
    assert_eq!(untested, BTreeSet::new());
}

fn halved(body: &mut Body) {
    body.shape = match body.shape {
        Shape::Sphere { radius } => Shape::Sphere { radius: radius / 2.0 },
        Shape::Box { half_extents } => Shape::Box { half_extents: math::scale(half_extents, 0.5) },
        Shape::Capsule { radius, half_length } => {
            Shape::Capsule { radius: radius / 2.0, half_length }
        }
        Shape::Cylinder { radius, half_length } => {
            Shape::Cylinder { radius, half_length: half_length / 2.0 }
        }
        plane @ Shape::Plane { .. } => plane,
    }
}

#[test]
fn each_trial_catches_the_mistake_that_it_is_for() {
    use Mistake::{InBodies, InScene};
    let mistakes: [(&[&str], Mistake); 22] = [
        (
            &["starting state", "keeps turning"],
            InBodies(|b| b.spin = math::rotate(b.orientation, b.spin)),
        ),
        (&["its own step"], InScene(|scene| scene.dt = 1.0 / 240.0)),
        (&["fast body"], InBodies(|b| b.velocity = b.velocity.map(|v| v.min(100.0)))),
        (&["slow body"], InBodies(|b| b.velocity = b.velocity.map(f64::trunc))),
        (&["same again"], Mistake::SamplesLate),
        (&["on a plane"], InBodies(halved)),
        (&["frictionless"], InBodies(|b| b.surface = Surface::with_friction(0.01))),
        (&["its material"], InScene(|scene| scene.combine = Combine::Mean)),
        (&["pair's own"], InScene(|scene| scene.pairs.clear())),
        (&["kinetic"], InBodies(|b| b.surface.kinetic_friction = b.surface.friction)),
        (&["restitution"], InBodies(|b| b.surface.restitution *= b.surface.restitution)),
        (&["rolling friction"], InBodies(|b| b.surface.rolling_friction *= 0.1)),
        (&["spin friction"], InBodies(|b| b.surface.spin_friction *= 0.1)),
        (&["contact forces"], Mistake::NormalForFriction),
        (&["its slip"], Mistake::Samples(|force| force / 240.0)),
        (&["force at a point"], InScene(|s| s.loads.iter_mut().for_each(|l| l.point = [0.0; 3]))),
        (&["follows its drive"], Mistake::DrivesRestart),
        (&["spring"], InScene(|s| s.springs.iter_mut().for_each(|own| own.length = Some(0.9)))),
        (&["impulse", "teleport"], InScene(|s| s.events.iter_mut().for_each(|e| e.step -= 1))),
        (&["a hinge", "only slide", "held in a plane"], InBodies(|b| b.locked.reverse())),
        (&["turning plane"], InBodies(|b| b.spin = [0.0; 3])),
        (
            &["belt"],
            InBodies(|b| b.surface_velocity = math::rotate(b.orientation, b.surface_velocity)),
        ),
    ];
    catches(&STUDIES[..3], &mistakes);
}

#[test]
fn each_trial_of_shapes_catches_its_feature_being_ignored() {
    use Mistake::{InBodies, InScene};
    let one_surface = |body: &mut Body| {
        let first = body.colliders()[0].surface;
        body.parts.iter_mut().for_each(|part| part.surface = first);
    };
    let mistakes: [(&[&str], Mistake); 5] = [
        (&["of parts", "a hull", "a mesh"], InBodies(|b| b.parts.clear())),
        (&["own friction"], InBodies(one_surface)),
        (&["excluded"], InScene(|scene| scene.pairs.clear())),
        (&["principal"], InBodies(|b| b.products = [0.0; 3])),
        (
            &["its points"],
            InScene(|s| s.springs.iter_mut().for_each(|own| own.points = [[0.0; 3]; 2])),
        ),
    ];
    catches(&STUDIES[3..4], &mistakes);
}

#[test]
fn each_trial_of_joints_catches_its_feature_being_ignored() {
    use Mistake::{InJoints, InScene};
    let plain = |joint: &mut Joint| {
        let Joint { name, kind, parent, child, point, axis, .. } = joint.clone();
        *joint = Joint::new(name, kind, parent, child, point, axis);
    };
    let features: &[&str] = &[
        "effort turns a hinge",
        "effort pushes",
        "damping",
        "spring",
        "armature",
        "dry friction",
        "stops at",
        "toward its position",
        "toward its velocity",
        "follows a hinge",
        "friction is",
    ];
    let other_kind = |joint: &mut Joint| {
        let kind = if joint.kind == JointKind::Weld { JointKind::Slide } else { JointKind::Weld };
        *joint = Joint::new("other", kind, joint.parent, joint.child, joint.point, [0.0, 0.0, 1.0]);
    };
    let lesser = |joint: &mut Joint| {
        (joint.kinetic_friction, joint.load_friction) = (joint.friction, 0.0);
        joint.drive.iter_mut().for_each(|drive| drive.limit = None);
    };
    let mistakes: [(&[&str], Mistake); 6] = [
        (features, InJoints(plain)),
        (&["its body", "a weld", "a kick", "left behind"], InJoints(other_kind)),
        (&["lower friction", "its load", "within its limit"], InJoints(lesser)),
        (&["position that moves", "a parent"], Mistake::DrivesIgnored),
        (&["whole turns", "force is reported"], Mistake::Samples(|value| value % 1.0)),
        (&["a loop"], InScene(|s| s.joints.retain(|joint| &*joint.name != "third"))),
    ];
    catches(&STUDIES[4..], &mistakes);
}

#[test]
fn a_wrong_vector_is_shown_beside_its_answer() {
    let found = findings(
        &STUDIES[..1],
        Mistake::InBodies(|b| b.velocity = b.velocity.map(|v| v.min(100.0))),
    );
    let outcome =
        &found.iter().find(|finding| finding.claim.contains("fast body")).unwrap().outcome;
    let words = "the velocity after 4 steps is [0, 0, 100], and should be [0, 0, 500] within 0.5";
    assert!(matches!(outcome, Err(Fault::Wrong(why)) if why == words), "{outcome:?}");
}
