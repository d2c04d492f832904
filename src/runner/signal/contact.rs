//! The signals of a `[contact]`. Those that are means by load are 0 while nothing touches.

use super::{Sensor, component};
use crate::engine::Probe;
use crate::notebook::{Contact, Field};

pub(super) fn sensor(&Contact { body, other, .. }: &Contact, field: Field) -> Option<Sensor> {
    let probe = Probe::Contact { body, other };
    let [load, limit, friction, slip] = [0, 1, 2, 3];
    let (above, below) = match field {
        Field::NormalForce => return Some(component(probe, load)),
        Field::FrictionForce => return Some(component(probe, friction)),
        Field::Coefficient => (limit, load),
        Field::Share => (friction, limit),
        Field::Slip => (slip, load),
        _ => return None,
    };
    Some(Sensor::new([probe], move |state, out| {
        let read = state.reader::<4>(probe);
        let ratio =
            |sums: [f64; 4]| if sums[below] > 0.0 { sums[above] / sums[below] } else { 0.0 };
        state.fill(out, |at| ratio(read(at.index)));
    }))
}
