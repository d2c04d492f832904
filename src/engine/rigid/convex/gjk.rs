//! The signed distance of two convex solids, by the method of Gilbert, Johnson and Keerthi (1988).
//!
//! The differences b − a of their cores' points form a convex set, and their distance is that of the set
//! from the origin. A simplex of its points bounds that from above, and the gap along the direction to
//! the simplex from below. The simplex takes the set's nearest point along that direction, until the
//! two agree. The result is the direction with the widest gap, so an inexact one errs toward contact.

use arrayvec::ArrayVec;

use super::outline::share_of_nearest;
use super::solid::Solid;
use super::vector::{Basis, Vector};
use super::{epa, least};

/// The bounds agree to this share of the solids' size. Flat sides get there in a few rounds, and a rim
/// gains a factor of four in each.
const PRECISION: f64 = 1e-12;
pub const MOST_ROUNDS: usize = 64;
/// Nearer than this share of their size, rounding blurs the direction from the origin to an edge.
const TOUCHING: f64 = 1e-7;

/// Where two solids come nearest, or overlap most.
#[derive(Clone, Copy, Debug)]
pub struct Nearest {
    /// From A to B.
    pub normal: Vector,
    /// Along the normal; negative in an overlap.
    pub gap: f64,
    /// On their cores.
    pub on_a: Vector,
    pub on_b: Vector,
}

/// A point b − a, with its a.
#[derive(Clone, Copy, Default)]
pub struct Difference {
    pub point: Vector,
    on_a: Vector,
}

/// The set of differences, and the widest gap that has been seen of it.
pub struct Search<'a> {
    solids: [&'a Solid<'a>; 2],
    normal: Vector,
    pub gap: f64,
    pub precision: f64,
}

impl Search<'_> {
    /// The least point of the set along a unit direction.
    #[inline]
    pub fn probe(&mut self, normal: Vector) -> Difference {
        let on_a = self.solids[0].support(normal);
        let point = self.solids[1].support(-normal) - on_a;
        if normal.dot(point) >= self.gap {
            (self.normal, self.gap) = (normal, normal.dot(point));
        }
        Difference { point, on_a }
    }
}

/// The least corners of a simplex that hold its point nearest to the origin.
#[derive(Clone)]
pub struct Simplex {
    pub corners: ArrayVec<Difference, 4>,
    pub nearest: Difference,
    pub distance: f64,
}

impl Simplex {
    fn new(corners: &[Difference], weights: &[f64]) -> Self {
        let mut nearest = Difference::default();
        for (corner, &weight) in corners.iter().zip(weights) {
            nearest.point = nearest.point + corner.point * weight;
            nearest.on_a = nearest.on_a + corner.on_a * weight;
        }
        Self {
            corners: corners.iter().copied().collect(),
            nearest,
            distance: nearest.point.length(),
        }
    }

    fn of_segment([a, b]: [Difference; 2]) -> Self {
        match share_of_nearest(a.point, b.point - a.point) {
            0.0 => Self::new(&[a], &[1.0]),
            1.0 => Self::new(&[b], &[1.0]),
            share => Self::new(&[a, b], &[1.0 - share, share]),
        }
    }

    pub fn of_triangle(corners @ [a, b, c]: [Difference; 3]) -> Self {
        let (normal, sides) =
            ((b.point - a.point).cross(c.point - a.point), [[b, c], [c, a], [a, b]]);
        let areas = sides.map(|[from, to]| normal.dot(from.point.cross(to.point - from.point)));
        if areas.iter().all(|&area| area > 0.0) {
            let sum = areas[0] + areas[1] + areas[2];
            return Self::new(&corners, &areas.map(|area| area / sum));
        }
        let facing = sides.into_iter().zip(areas).filter(|&(_, area)| area <= 0.0);
        least(facing.map(|(side, _)| Self::of_segment(side)), |own| own.distance)
            .unwrap_or_else(|| Self::new(&[a], &[1.0]))
    }

    /// With a further corner. If it then holds the origin, it keeps all four.
    fn with(&self, new: Difference) -> Self {
        match self.corners[..] {
            [a] => Self::of_segment([a, new]),
            [a, b] => Self::of_triangle([a, b, new]),
            [a, b, c, ..] => {
                let facing =
                    [[a, b, c], [b, c, a], [c, a, b]].into_iter().filter(|[p, q, other]| {
                        let normal = (p.point - new.point).cross(q.point - new.point);
                        normal.dot(new.point) * normal.dot(other.point - new.point) >= 0.0
                    });
                let faces = facing.map(|[p, q, _]| Self::of_triangle([p, q, new]));
                least(faces, |own| own.distance).unwrap_or_else(|| Self {
                    corners: [a, b, c, new].into(),
                    distance: 0.0,
                    ..*self
                })
            }
            [] => Self::new(&[new], &[1.0]),
        }
    }

    /// From the origin to it. Its corners give that more exactly than a point so near the origin does.
    fn direction(&self) -> Option<Vector> {
        let way = self.nearest.point;
        match self.corners[..] {
            [a, b] => way.across((b.point - a.point).unit()?).unit(),
            [a, b, c] => (b.point - a.point).cross(c.point - a.point).toward(way).unit(),
            [_] => way.unit(),
            _ => None,
        }
    }
}

/// Stops early once the gap is known to be beyond `limit`.
pub fn nearest(a: &Solid<'_>, b: &Solid<'_>, limit: f64) -> Nearest {
    let (size, rounding) = (a.radius + b.radius, a.rounding() + b.rounding());
    let normal = (b.centre - a.centre).unit().unwrap_or(Basis::IDENTITY.0[2]);
    let mut search = Search { solids: [a, b], normal, gap: f64::MIN, precision: size * PRECISION };
    let (mut simplex, mut stalls) = (Simplex::new(&[search.probe(normal)], &[1.0]), 0);
    let is_done = |search: &Search<'_>, simplex: &Simplex| {
        search.gap - rounding > limit || simplex.distance - search.gap <= search.precision
    };
    for _ in 0..MOST_ROUNDS {
        let Some(direction) = simplex.direction().filter(|_| stalls < 2) else { break };
        let new = search.probe(direction);
        if is_done(&search, &simplex) || simplex.distance <= search.precision {
            break;
        }
        let next = simplex.with(new);
        stalls += usize::from(next.distance >= simplex.distance);
        simplex = next;
    }
    if !is_done(&search, &simplex) && simplex.distance < size * TOUCHING {
        simplex = epa::deepest(&mut search, &simplex.corners).unwrap_or(simplex);
    }
    let Difference { point, on_a } = simplex.nearest;
    Nearest { normal: search.normal, gap: search.gap - rounding, on_a, on_b: on_a + point }
}
