//! The signals of a marker: x + R·p, and v + ω × R·p.

use super::Sensor;
use crate::engine::Probe;
use crate::notebook::Field;
use crate::scene::math::{add, cross, length, normalized, rotate};

/// `marker` is its index in each world's list.
pub(super) fn sensor(marker: usize, body: usize, field: Field) -> Sensor {
    let (orientation, spin) = (Probe::Orientation(body), Probe::Spin(body));
    if let Field::Position(axis) = field {
        let position = Probe::Position(body);
        return Sensor::new([position, orientation], move |state, out| {
            let (x, q) = (state.reader::<3>(position), state.reader(orientation));
            state.fill(out, |at| {
                let point = state.worlds.markers[at.world][marker].point;
                x(at.index)[axis] + rotate(normalized(q(at.index)), point)[axis]
            });
        });
    }
    let velocity = Probe::Velocity(body);
    Sensor::new([velocity, orientation, spin], move |state, out| {
        let (v, q, spin) = (state.reader(velocity), state.reader(orientation), state.reader(spin));
        state.fill(out, |at| {
            let point = state.worlds.markers[at.world][marker].point;
            let own =
                add(v(at.index), cross(spin(at.index), rotate(normalized(q(at.index)), point)));
            if let Field::Velocity(axis) = field { own[axis] } else { length(own) }
        });
    })
}
