//! The contact of two convex solids: the direction with the widest gap, and the overlap of what they
//! turn to each other. B's centre is the origin.

use super::super::tuning::STRAY_SKINS;
use super::Tolerances;
use super::feature::{Feature, Side, Window};
use super::gjk::{self, Nearest};
use super::outline::Spot;
use super::patch::Patch;
use super::solid::Solid;
use super::vector::Vector;

/// The patch of two solids whose gap is within the `margin`, and whether they can touch on it.
pub fn collide(
    [a, b]: [&Solid<'_>; 2],
    margin: f64,
    tolerances: Tolerances,
) -> Option<(Patch, bool)> {
    let mut nearest = gjk::nearest(a, b, margin);
    if nearest.gap >= margin || nearest.gap.is_nan() {
        return None;
    }
    if b.rounding() == 0.0 {
        let own = nearest.normal;
        let faces = [a.face_normal(own), b.face_normal(-own).map(|normal| -normal)];
        let prefers = |face| nearest.preferring([a, b], face, tolerances.preference());
        nearest = faces.into_iter().flatten().find_map(prefers).unwrap_or(nearest);
    }
    let mut window = Window::new(b.feature(-nearest.normal), tolerances);
    let (under, mut spots) = (a.feature(nearest.normal), Vec::with_capacity(16));
    window.clip(&under.corners, &mut spots);
    let touches = !passes([a, b], [&under, &window.feature], Vector::ZERO, tolerances.skin);
    // The spots are exact for solids that touch. They may miss the full depth of an overlap, or a
    // nearest point that lies just beside the face that was preferred.
    if spots.iter().all(|spot| spot.gap > nearest.gap + tolerances.skin * STRAY_SKINS) {
        spots.clear();
    }
    let mut patch = nearest.patch(&window, spots, b, tolerances);
    patch.widen((nearest.gap + tolerances.preference() - patch.least_gap()).min(0.0));
    Some((patch, touches))
}

/// Of a solid whose centre is `height` above a plane.
pub fn on_plane(b: &Solid<'_>, normal: Vector, height: f64, tolerances: Tolerances) -> Patch {
    let window = Window::new(b.feature(-normal), tolerances);
    let spot = |&corner| Spot::new(window.basis.local(corner), height + normal.dot(corner));
    Patch::new(&window, window.feature.corners.iter().map(spot).collect(), tolerances)
}

impl Nearest {
    /// With a face's normal, if the gap along that is narrower by less than the `preference`.
    pub fn preferring(
        self,
        [a, b]: [&Solid<'_>; 2],
        face: Vector,
        preference: f64,
    ) -> Option<Self> {
        let gap = a.separation(b, face);
        (gap >= self.gap - preference).then_some(Self { normal: face, gap, ..self })
    }

    /// The patch of some spots, or else that of B's nearest point.
    pub fn patch(
        &self,
        window: &Window,
        mut spots: Vec<Spot>,
        b: &Solid<'_>,
        tolerances: Tolerances,
    ) -> Patch {
        if spots.is_empty() {
            let point = window.feature.nearest(self.on_b - self.normal * b.rounding());
            spots.push(Spot::new(window.basis.local(point), self.gap));
        }
        // The slack of a steep feature would put a spot below its lowest point.
        spots.iter_mut().for_each(|spot| spot.gap = spot.gap.max(self.gap));
        Patch::new(window, spots, tolerances)
    }
}

/// Whether the two overlap sideways by less than the skin, even once B has moved by `travel`. They then
/// pass each other, as a box does the side of a flush floor. A round one has no such side.
pub fn passes(
    [a, b]: [&Solid<'_>; 2],
    [of_a, of_b]: [&Feature; 2],
    travel: Vector,
    skin: f64,
) -> bool {
    let clears = |own: &Feature, other: &Feature, sign: f64| {
        own.sides().any(|Side { outward, limit }| {
            let onward = outward * sign;
            other.corners.iter().all(|corner| outward.dot(*corner) >= limit - skin)
                && a.separation(b, onward) + onward.dot(travel).min(0.0) >= -skin
        })
    };
    b.rounding() == 0.0 && (clears(of_a, of_b, 1.0) || clears(of_b, of_a, -1.0))
}
