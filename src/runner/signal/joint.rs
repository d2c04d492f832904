//! The signals of a joint. Its rate and its gap follow from its bodies' states alone.

use super::{At, Sensor, State, body, component, length};
use crate::engine::Probe;
use crate::notebook::Field;
use crate::scene::motion::JointMotion;
use crate::scene::{Joint, Scene};

pub(super) fn sensor(scene: &Scene, joint: usize, field: Field) -> Option<Sensor> {
    let position = Probe::JointPosition(joint);
    Some(match field {
        Field::JointPosition if scene.models.is_empty() => component(position, 0),
        Field::JointPosition => Sensor::new([position], move |state, out| {
            let read = state.reader::<1>(position);
            state.fill(out, |at| read(at.index)[0] + at.scene.joint_start(joint));
        }),
        Field::JointFriction => component(Probe::JointFriction(joint), 0),
        Field::JointLoad => length(Probe::JointForce(joint)),
        Field::JointRate => of_motion(scene, joint, None, |motion, _, _| motion.rate),
        Field::JointGap => of_motion(scene, joint, None, |motion, _, _| motion.gap),
        Field::Energy => {
            of_motion(scene, joint, Some(position), |motion, own, q| own.energy(q, motion.rate))
        }
        _ => return None,
    })
}

/// A function of the joint's motion, of the joint, and of one more number that a probe records.
fn of_motion(
    scene: &Scene,
    joint: usize,
    more: Option<Probe>,
    value: fn(JointMotion, &Joint, f64) -> f64,
) -> Sensor {
    let Joint { parent, child, .. } = scene.joints[joint];
    let probes = parent.into_iter().chain([child]).flat_map(body::probes).chain(more);
    Sensor::new(Vec::from_iter(probes), move |state: &State<'_>, out| {
        let [of_parent, of_child] =
            [parent.unwrap_or(child), child].map(|own| body::reader(state, own));
        let more = more.map(|probe| state.reader::<1>(probe));
        state.fill(out, |At { index, scene, .. }| {
            let own = &scene.joints[joint];
            let state = |body| if body == child { of_child(index) } else { of_parent(index) };
            value(own.motion(scene, state), own, more.as_ref().map_or(0.0, |read| read(index)[0]))
        });
    })
}
