//! The signals of a rigid body.

use super::{Sensor, State, component, length};
use crate::engine::Probe;
use crate::notebook::Field;
use crate::scene::motion::BodyState;
use crate::scene::{Body, Vec3, math};

pub(super) fn sensor(body: usize, field: Field) -> Option<Sensor> {
    let (position, velocity) = (Probe::Position(body), Probe::Velocity(body));
    let (orientation, spin) = (Probe::Orientation(body), Probe::Spin(body));
    Some(match field {
        Field::Position(axis) => component(position, axis),
        Field::Orientation(n) => component(orientation, n),
        Field::Velocity(axis) => component(velocity, axis),
        Field::AngularVelocity(axis) => component(spin, axis),
        Field::Speed => length(velocity),
        Field::Spin => length(spin),
        Field::Offset(axis) => {
            derived(position, body, move |x: Vec3, start| x[axis] - start.position[axis])
        }
        Field::Displacement => {
            derived(position, body, |x, start| math::length(math::sub(x, start.position)))
        }
        Field::Rotation => derived(orientation, body, |q, start| math::angle(start.orientation, q)),
        Field::Kinetic => derived(velocity, body, |v, body| 0.5 * body.mass * math::dot(v, v)),
        Field::Potential => Sensor::new([position], move |state, out| {
            let x = state.reader(position);
            state.fill(out, |at| {
                0.0 - at.scene.bodies[body].mass * math::dot(state.gravity(at), x(at.index))
            });
        }),
        Field::Rotational => of_momentum(body, |momentum, spin| 0.5 * math::dot(momentum, spin)),
        Field::AngularMomentum(axis) => of_momentum(body, move |momentum, _| momentum[axis]),
        Field::Elastic => Sensor::new([], |_, out| out.fill(0.0)),
        _ => return None,
    })
}

/// What [`reader`] needs.
pub(super) fn probes(body: usize) -> [Probe; 4] {
    [Probe::Position(body), Probe::Velocity(body), Probe::Spin(body), Probe::Orientation(body)]
}

/// Reads a body's whole state, at any index.
pub(super) fn reader<'a>(state: &State<'a>, body: usize) -> impl Fn(usize) -> BodyState + use<'a> {
    let [vectors @ .., orientation] = probes(body);
    let [position, velocity, spin] = vectors.map(|probe| state.reader(probe));
    let orientation = state.reader(orientation);
    move |index| BodyState {
        position: position(index),
        orientation: math::normalized(orientation(index)),
        velocity: velocity(index),
        spin: spin(index),
    }
}

/// A function of one probe, and of the body as it started.
fn derived<const N: usize>(
    probe: Probe,
    body: usize,
    value: impl Fn([f64; N], &Body) -> f64 + Send + Sync + 'static,
) -> Sensor {
    Sensor::new([probe], move |state, out| {
        let read = state.reader(probe);
        state.fill(out, |at| value(read(at.index), &at.scene.bodies[body]));
    })
}

/// A function of the angular momentum R·I·Rᵀ·ω and of ω, both in world axes.
fn of_momentum(body: usize, value: impl Fn(Vec3, Vec3) -> f64 + Send + Sync + 'static) -> Sensor {
    let (orientation, spin) = (Probe::Orientation(body), Probe::Spin(body));
    Sensor::new([orientation, spin], move |state, out| {
        let (orientation, spin) = (state.reader(orientation), state.reader(spin));
        state.fill(out, |at| {
            let (q, spin) = (math::normalized(orientation(at.index)), spin(at.index));
            let own = math::rotate(math::inverse(q), spin);
            value(math::rotate(q, at.scene.bodies[body].angular_momentum(own)), spin)
        });
    })
}
