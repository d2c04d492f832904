//! A flat contact of any outline, and the four corners that stand for it in the solver.

use super::super::tuning::{
    CENTRAL_SHARE, CORNER_BIAS, STRAY_SKINS, TWIST_DISK, TWIST_SQUARE, UPRIGHT_SINE,
};
use super::feature::{Kind, Window};
use super::outline::{self, Spot, around, between, sides};
use super::solid::RIM_CORNERS;
use super::vector::{Basis, Vector};
use super::{Tolerances, least};

/// A corner that stands out by less than this many slacks is one that clipping has made of rounding.
const ROUNDED_SLACKS: f64 = 4.0;

/// Its gap is an affine function of the place on it.
#[derive(Clone)]
pub struct Patch {
    /// Its z is the normal, from A to B.
    pub basis: Basis,
    /// Anticlockwise, from B's centre. There is at least one.
    pub(super) ring: Vec<Spot>,
    /// It is the whole of a cylinder's cap.
    is_cap: bool,
}

/// As in `Manifold`.
pub struct Quad {
    pub points: [Vector; 4],
    pub gaps: [f64; 4],
    pub twist_share: f64,
}

impl Patch {
    /// The outline of some spots of a window.
    pub(super) fn new(window: &Window, mut ring: Vec<Spot>, tolerances: Tolerances) -> Self {
        let slack = tolerances.slack() * ROUNDED_SLACKS;
        outline::wrap(&mut ring, slack);
        let is_on_rim = |corner: &Vector| {
            let own = Spot::new(window.basis.local(*corner), 0.0);
            ring.iter().any(|spot| spot.to(own).length() < 2.0 * slack)
        };
        let is_cap = window.feature.kind == Kind::Cap
            && ring.len() == RIM_CORNERS
            && window.feature.corners.iter().all(is_on_rim);
        Self { basis: window.basis, ring, is_cap }
    }

    pub(super) fn point(normal: Vector, point: Vector, gap: f64) -> Self {
        let basis = Basis::around(normal);
        Self { basis, ring: vec![Spot::new(basis.local(point), gap)], is_cap: false }
    }

    pub fn normal(&self) -> Vector {
        self.basis.0[2]
    }

    pub fn least_gap(&self) -> f64 {
        self.ring[self.deepest()].gap
    }

    pub(super) fn widen(&mut self, by: f64) {
        self.ring.iter_mut().for_each(|spot| spot.gap += by);
    }

    /// The mean of its corners that touch, or nearly, as the solver weighs them.
    pub fn middle(&self, skin: f64) -> Vector {
        let (least, mut sum, mut weights) = (self.least_gap(), Vector::ZERO, 0.0);
        for spot in &self.ring {
            let weight = 1.0 / (1.0 + (spot.gap - least) * (spot.gap - least) / (skin * skin));
            (sum, weights) = (sum + spot.point() * weight, weights + weight);
        }
        self.basis.out(sum * (1.0 / weights))
    }

    /// Where the line from a `point` along `down` meets it, or else the point.
    pub fn under(&self, point: Vector, down: Vector) -> Vector {
        let (height, rate) =
            (self.ring[0].height - self.normal().dot(point), self.normal().dot(down));
        if rate.abs() > 0.5 * down.length() { point + down * (height / rate) } else { point }
    }

    /// Of a level patch, the same corner in every step.
    fn deepest(&self) -> usize {
        least(0..self.ring.len(), |&corner| self.ring[corner].gap).unwrap_or(0)
    }

    /// Four corners that hold the `load`, which is from B's centre.
    pub fn quad(&self, load: Vector, tolerances: Tolerances) -> Quad {
        let (ring, load) = (&self.ring[..], Spot::new(self.basis.local(load), 0.0));
        let spots = match *ring {
            [a] => [a; 4],
            [a, b] => [a, b, b, a],
            [a, b, c] => [a, b, c, c],
            [a, b, c, d] => [a, b, c, d],
            _ if self.is_cap => self.square(load),
            _ => self.corners_for(load, tolerances).map(|corner| ring[corner]),
        };
        Quad {
            points: spots.map(|spot| self.basis.out(spot.point())),
            gaps: spots.map(|spot| spot.gap),
            twist_share: if self.is_cap { TWIST_DISK } else { self.twist_share(spots, tolerances) },
        }
    }

    /// A cap shows the points that it does to a plane: a square from its lowest point or, if it is
    /// upright, from that nearest to the load.
    fn square(&self, load: Spot) -> [Spot; 4] {
        let [first, left, last, right] = [0, 1, 2, 3]
            .map(|turn| self.ring[(self.deepest() + turn * RIM_CORNERS / 4) % RIM_CORNERS]);
        let (middle, width) = (first.moved([first, last], 0.5), first.to(last).length());
        let aside = middle.to(load);
        if last.gap - first.gap > width * UPRIGHT_SINE || aside.length() == 0.0 {
            return [first, left, last, right];
        }
        let scale = 0.5 / (aside.length() * width);
        let (x, y) = (last.to(first).dot(aside) * scale, right.to(left).dot(aside) * scale);
        [(x, y), (-y, x), (-x, -y), (y, -x)]
            .map(|(x, y)| middle.moved([last, first], x).moved([right, left], y))
    }

    /// A side that cuts off corners is no edge of the patch, and a load on it would tip the body into the
    /// other. So the four have the true side that it may tip about: the lowest if it is tilted, and else
    /// that which an outlying load is heading for. Under a central load they span the most.
    fn corners_for(&self, load: Spot, tolerances: Tolerances) -> [usize; 4] {
        let (ring, count, deepest) = (&self.ring[..], self.ring.len(), self.deepest());
        let [before, lowest, after] = around(ring, deepest);
        if ring.iter().any(|spot| spot.gap - lowest.gap > tolerances.skin * STRAY_SKINS) {
            let slope = |other: Spot| (other.gap - lowest.gap) / lowest.to(other).length();
            return self
                .on_side((deepest + count - usize::from(slope(before) < slope(after))) % count);
        }
        let first =
            least(0..count, |&n| ring[n].gap + CORNER_BIAS * (0.8 * ring[n].x + 0.6 * ring[n].y));
        let widest = outline::spanning(ring, first.unwrap_or(0), 4);
        let is_borne = |[from, to]: [usize; 2]| {
            let chord = ring[from].to(ring[to]);
            (from + 1) % count != to
                && ring[from].area(ring[to], load) < chord.dot(chord) * CENTRAL_SHARE
        };
        let mut kept = [widest[0], widest[1], widest[2], widest[3]];
        let mut free = 0..4;
        if sides(&widest).any(is_borne) {
            let (_, centre) = outline::centroid(ring);
            let room = |&side: &usize| {
                let (from, to) = (ring[side], ring[(side + 1) % count]);
                from.area(to, load) / from.area(to, centre)
            };
            (kept, free) = (self.on_side(least(0..count, room).unwrap_or(0)), 2..4);
        }
        if kept.iter().all(|&corner| ring[corner].gap > lowest.gap + tolerances.noise) {
            let nearest = least(free, |&n| ring[kept[n]].to(lowest).length());
            kept[nearest.unwrap_or(0)] = deepest;
            kept.sort_unstable();
        }
        kept
    }

    /// The side from this corner to the next, and two more corners that span much with it.
    fn on_side(&self, first: usize) -> [usize; 4] {
        let (ring, count) = (&self.ring, self.ring.len());
        let mut kept = [0, 1, 1 + count / 3, 1 + 2 * count / 3].map(|step| (first + step) % count);
        for moved in [2, 3, 2, 3] {
            let (from, to) = (kept[moved - 1], kept[(moved + 1) % 4]);
            let best =
                least(between(from, to, count), |&own| -ring[from].area(ring[own], ring[to]));
            kept[moved] = best.unwrap_or(kept[moved]);
        }
        kept
    }

    /// What gives a load at its centre the twist radius of uniform pressure. A parallelogram has a
    /// square's share, as a box's face does.
    fn twist_share(&self, spots @ [a, b, c, d]: [Spot; 4], tolerances: Tolerances) -> f64 {
        let is_parallelogram =
            self.ring.len() == 4 && (a.to(b) + c.to(d)).length() < tolerances.skin;
        if self.ring.len() < 3 || is_parallelogram {
            return TWIST_SQUARE;
        }
        let (area, centre) = outline::centroid(&self.ring);
        let arms = spots.map(|spot| centre.to(spot));
        let middle = (arms[0] + arms[1] + arms[2] + arms[3]) * 0.25;
        let spread = arms.iter().map(|arm| arm.dot(*arm)).sum::<f64>() / 4.0;
        let share = outline::mean_distance(&self.ring, (area, centre))
            / (spread - 2.0 * middle.dot(middle)).sqrt();
        // Also for a share that is not a number.
        if share < 1.0 { share } else { 1.0 }
    }
}
