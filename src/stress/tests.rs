//! That the scenes span their ranges, and that each invariant can fail.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::generate::FAMILY;
use super::*;
use crate::engine::{EngineInfo, Simulation};
use crate::results::Verdict;
use crate::scene::math::{self, IDENTITY};
use crate::scene::{Body, Geometry, Joint, JointKind, Shape, Surface, penetration};
use crate::statistics::extent;
use crate::{Runner, Study};

const HALF: f64 = 0.05;

/// Changes the motion of a body that would lie still, given the time.
type Script = fn(&mut Motion, f64);

/// An engine whose last body follows a script.
#[derive(Clone)]
struct Scripted {
    script: Script,
    scenes: Vec<Scene>,
    step: usize,
}

impl Engine for Scripted {
    fn name(&self) -> &str {
        "scripted"
    }

    fn info(&self) -> Result<EngineInfo, EngineError> {
        Ok(EngineInfo::default())
    }

    fn start(&self, scenes: &[Scene], _: &Plan) -> Result<Box<dyn Simulation>, EngineError> {
        Ok(Box::new(Self { scenes: scenes.into(), ..self.clone() }))
    }
}

impl Simulation for Scripted {
    fn advance(&mut self, chunk: &Chunk<'_>, samples: &mut Samples) -> Result<(), EngineError> {
        samples.reset(chunk, 1);
        let scene = &self.scenes[0];
        for (sample, after) in chunk.sample_after.iter().enumerate() {
            let motion = |body: usize| {
                let mut motion = Motion::of(&scene.bodies[body]);
                if body + 1 == scene.bodies.len() && self.step + after > 0 {
                    (self.script)(&mut motion, (self.step + after) as f64 * scene.dt);
                }
                motion
            };
            let values = chunk.probes.iter().flat_map(|probe| match *probe {
                Probe::Position(body) => motion(body).position.to_vec(),
                Probe::Orientation(body) => motion(body).orientation.to_vec(),
                Probe::Velocity(body) => motion(body).velocity.to_vec(),
                Probe::Spin(body) => motion(body).spin.to_vec(),
                _ => vec![0.0; probe.components()],
            });
            values.enumerate().for_each(|(n, value)| samples.column_mut(n)[sample] = value);
        }
        self.step += chunk.steps;
        Ok(())
    }

    fn status(&mut self) -> Result<Vec<WorldStatus>, EngineError> {
        Ok(vec![WorldStatus::Ok])
    }
}

/// A cube on the floor of a room of planes, 2 m wide, for 10 s.
fn resting_cube() -> Trial {
    let planes = |trial: &Trial| matches!(trial.scene.bodies[0].shape, Shape::Plane { .. });
    let mut trial = (0..).map(|number| Trial::draw(0, number)).find(planes).unwrap();
    trial.scene.bodies.truncate(trial.free().start);
    for wall in &mut trial.scene.bodies {
        let length = math::length(wall.position).max(f64::MIN_POSITIVE);
        (wall.position, wall.surface) = (wall.position.map(|x| x / length), Surface::default());
    }
    let cube = Body::new("b0", Shape::Box { half_extents: [HALF; 3] });
    trial.scene.bodies.push(Body { position: [0.0, 0.0, HALF], ..cube });
    trial.scene.dt = 1.0 / 200.0;
    let room = [[-1.0, -1.0, 0.0], [1.0; 3]];
    Trial { steps: 2000, fineness: 20, size: 0.1, room, rotations: vec![[0.0; 3]], ..trial }
}

/// Asserts which invariants a script breaks, and that the written study fails on each of them with
/// the same figure. Returns the figures.
#[track_caller]
fn breaks(names: &[&str], script: Script) -> Vec<f64> {
    let (engine, trial) = (Scripted { script, scenes: Vec::new(), step: 0 }, resting_cube());
    let violations = examine(&engine, std::slice::from_ref(&trial)).remove(0).outcome.unwrap();
    assert_eq!(Vec::from_iter(violations.iter().map(|own| own.invariant.name())), names);
    let study = Study::embedded("s.md", &study::write(&trial, "", &violations), &[]).unwrap();
    let outcome = Runner::new([Arc::new(engine) as Arc<dyn Engine>]).run(&study).unwrap();
    assert_eq!(outcome.checks().len(), names.len());
    for (check, violation) in outcome.checks().iter().zip(&violations) {
        let own = &check.engines()[0];
        assert_eq!(own.verdict(), Verdict::Fail, "{}", check.name());
        let ratio = own.rows[0].measured / violation.figure;
        assert!(violation.figure.is_infinite() || (ratio - 1.0).abs() < 0.01, "{violation:?}");
    }
    violations.iter().map(|violation| violation.figure).collect()
}

/// From 0 to 1 between these times, and its rate.
fn ramp(time: f64, from: f64, to: f64) -> (f64, f64) {
    let rate = if (from..to).contains(&time) { 1.0 / (to - from) } else { 0.0 };
    (((time - from) / (to - from)).clamp(0.0, 1.0), rate)
}

/// Moves a body along an axis between these times, and reports the speed that it has.
fn shift(motion: &mut Motion, axis: usize, by: f64, (share, rate): (f64, f64)) {
    motion.position[axis] += by * share;
    motion.velocity[axis] += by * rate;
}

#[test]
fn a_body_that_lies_still_breaks_nothing() {
    breaks(&[], |_, _| {});
}

#[test]
fn a_state_that_is_not_finite_does_not_finish() {
    breaks(&["finish"], |motion, time| motion.spin[0] = if time > 1.0 { f64::NAN } else { 0.0 });
}

#[test]
fn a_body_that_rises_by_itself_gains_energy() {
    let gain = breaks(&["energy"], |motion, time| shift(motion, 2, 0.002, ramp(time, 1.0, 2.0)));
    assert!((gain[0] / (1.0 * 9.81 * 0.002) - 1.0).abs() < 1e-3, "{gain:?}");
    // Also where it only wins back what it had lost.
    breaks(&["energy"], |motion, time| {
        shift(motion, 2, -0.001, ramp(time, 1.3, 1.5));
        shift(motion, 2, 0.001, ramp(time, 2.0, 2.2));
    });
}

#[test]
fn a_body_that_dips_half_way_into_the_floor_overlaps_deeply() {
    // It comes back, which takes the energy that it has lost, but within one window.
    let depth = breaks(&["deep overlap"], |motion, time| {
        motion.position[2] -= if (1.1..1.2).contains(&time) { 0.04 } else { 0.0 };
    });
    assert!((depth[0] - 0.04).abs() < 1e-12, "{depth:?}");
}

#[test]
fn a_body_that_stays_in_the_floor_overlaps_lastingly() {
    let depth = breaks(&["lasting overlap"], |motion, _| motion.position[2] -= 0.001);
    assert!((depth[0] - 0.001).abs() < 1e-12, "{depth:?}");
    breaks(&[], |motion, _| motion.position[2] -= 0.0004);
}

#[test]
fn a_body_beyond_a_wall_has_escaped() {
    let figures = breaks(&["escape"], |motion, time| {
        // For one step, which no measure of overlaps meets.
        motion.position[0] += if (1.003..1.007).contains(&time) { 1.5 } else { 0.0 };
    });
    assert_eq!(figures, [0.5]);
}

#[test]
fn a_body_that_creeps_for_ever_does_not_rest() {
    let speed = breaks(&["rest"], |motion, time| shift(motion, 0, 0.04, ramp(time, 0.0, 20.0)));
    assert!((speed[0] - 0.002).abs() < 1e-12, "{speed:?}");
}

#[test]
fn a_speed_without_motion_is_found_and_so_is_motion_without_a_speed() {
    breaks(&["speed"], |motion, time| motion.velocity[1] = 0.01 * ramp(time, 1.0, 2.0).1);
    breaks(&["speed"], |motion, time| motion.position[1] += 0.01 * ramp(time, 1.0, 2.0).0);
}

#[test]
fn a_spin_without_turning_is_found_and_so_is_turning_without_a_spin() {
    breaks(&["spin"], |motion, time| motion.spin[2] = 0.2 * ramp(time, 1.0, 2.0).1);
    breaks(&["spin"], |motion, time| {
        motion.orientation = math::from_rotation_vector([0.0, 0.0, 0.2 * ramp(time, 1.0, 2.0).0]);
    });
}

#[test]
fn scenes_span_their_ranges_and_start_without_overlap() {
    let trials: Vec<Trial> = (0..4000).map(|number| Trial::draw(1, number)).collect();
    let free = |trial: &Trial| trial.scene.bodies[trial.free()].to_vec();
    let bodies: Vec<Body> = trials.iter().flat_map(free).collect();
    let spans = |(least, most): (f64, f64), [low, high]: [f64; 2]| {
        assert!((0.999 * low..=1.5 * low).contains(&least), "{least} for {low}");
        assert!((high / 1.5..=1.001 * high).contains(&most), "{most} for {high}");
    };
    spans(extent(trials.iter().map(|trial| 1.0 / trial.scene.dt)), [30.0, 1000.0]);
    spans(extent(bodies.iter().map(|body| 2.0 * body.shape.bounding_radius())), [1e-3, 10.0]);
    spans(extent(bodies.iter().map(|body| body.surface.friction)), [0.0, 3.0]);
    spans(extent(bodies.iter().map(|body| body.surface.restitution)), [0.0, 1.0]);
    let masses = trials.iter().map(|trial| extent(free(trial).iter().map(|body| body.mass)));
    spans(extent(masses.map(|(least, most)| most / least)), [1.0, 1e4]);
    assert_eq!(BTreeSet::from_iter(bodies.iter().map(|body| body.shape.name())).len(), 4);
    assert!(bodies.iter().any(|body| body.orientation == IDENTITY));

    assert!(trials.iter().all(|trial| penetration::overlaps(&trial.scene).next().is_none()));
    let share = |test: fn(&Trial) -> bool| trials.iter().filter(|own| test(own)).count() / 40;
    assert!(share(Trial::must_settle) > 30);
    assert!((50..95).contains(&share(Trial::is_resolved)));
    for family in trials.chunks(FAMILY as usize) {
        assert!(family.iter().all(|own| own.scene.structure() == family[0].scene.structure()));
    }
}

#[test]
fn a_written_study_holds_the_very_scene() {
    for number in (0..2000).step_by(37) {
        let trial = Trial::draw(2, number);
        let study = Study::embedded("s.md", &study::write(&trial, "", &[]), &[]).unwrap();
        let worlds = crate::runner::Worlds::of_run(&study.runs[0], 1).unwrap();
        assert_eq!((&worlds.scenes[0], worlds.steps), (&trial.scene, trial.steps));
        let warns = study.warnings.iter().any(|own| own.to_string().contains("too coarse"));
        assert_eq!(warns, !trial.is_resolved());
    }
}

#[test]
fn scenes_with_mechanisms_have_every_kind_of_joint_and_shape_and_are_written_as_they_are() {
    let (mut kinds, mut forms) = (BTreeSet::new(), BTreeSet::new());
    for number in (0..960).step_by(17) {
        let trial = Trial::draw(3, number).with_mechanisms().unwrap();
        let study = Study::embedded("s.md", &study::write(&trial, "", &[]), &[]).unwrap();
        let written = crate::runner::Worlds::of_run(&study.runs[0], 1).unwrap().scenes.remove(0);
        assert_eq!(
            (written.structure(), &written.joints),
            (trial.scene.structure(), &trial.scene.joints)
        );
        assert!(
            penetration::overlaps(&trial.scene).all(|(.., depth)| depth == 0.0),
            "scene {number}"
        );
        kinds.extend(trial.scene.joints.iter().map(|joint| joint.kind.name()));
        forms.extend(trial.scene.bodies.iter().flat_map(|body| &body.parts).map(|part| {
            match part.geometry {
                Geometry::Primitive(_) => "part",
                Geometry::Hull(_) => "hull",
                Geometry::Mesh(_) => "mesh",
            }
        }));
    }
    assert_eq!((kinds.len(), forms.len()), (4, 3));
}

#[test]
fn a_body_that_leaves_its_joint_opens_a_gap() {
    let mut trial = resting_cube();
    let pin =
        Joint::new("pin", JointKind::Ball, None, trial.free().start, [0.0, 0.0, HALF], [0.0; 3]);
    trial.scene.joints.push(pin);
    let script = |motion: &mut Motion, time| shift(motion, 0, 0.002, ramp(time, 1.0, 2.0));
    let engine = Scripted { script, scenes: Vec::new(), step: 0 };
    let violations = examine(&engine, std::slice::from_ref(&trial)).remove(0).outcome.unwrap();
    assert_eq!(Vec::from_iter(violations.iter().map(|own| own.invariant.name())), ["gap"]);
    assert!((violations[0].figure - 0.002).abs() < 1e-9, "{violations:?}");
}
