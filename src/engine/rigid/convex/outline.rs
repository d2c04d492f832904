//! Convex polygons in the plane of a contact.

use super::least;
use super::vector::Vector;

/// A point of B, in axes whose z is the contact's normal, and the gap below it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spot {
    pub x: f64,
    pub y: f64,
    pub height: f64,
    pub gap: f64,
}

impl Spot {
    pub fn new(Vector([x, y, height]): Vector, gap: f64) -> Self {
        Self { x, y, height, gap }
    }

    pub fn point(self) -> Vector {
        Vector([self.x, self.y, self.height])
    }

    /// The way to another within the plane.
    #[inline]
    pub fn to(self, other: Self) -> Vector {
        Vector([other.x - self.x, other.y - self.y, 0.0])
    }

    /// Twice the area of a triangle; negative if it runs clockwise.
    #[inline]
    pub fn area(self, second: Self, third: Self) -> f64 {
        self.to(second).cross(self.to(third)).0[2]
    }

    /// Itself, moved by `share` of the difference between two others.
    pub fn moved(self, [from, to]: [Self; 2], share: f64) -> Self {
        Self::new(
            self.point() + (to.point() - from.point()) * share,
            self.gap + (to.gap - from.gap) * share,
        )
    }
}

/// Each corner of a polygon, with the next.
#[inline(always)]
pub fn sides<T: Copy>(corners: &[T]) -> impl Iterator<Item = [T; 2]> + '_ {
    (0..corners.len()).map(|from| [corners[from], *corners.get(from + 1).unwrap_or(&corners[0])])
}

/// How far along a segment it comes nearest to the origin, from 0 to 1.
#[inline]
pub fn share_of_nearest(from: Vector, along: Vector) -> f64 {
    (-from.dot(along) / along.dot(along).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// The point of a convex polygon that is nearest to `point`. The polygon runs anticlockwise about the unit `normal`.
#[inline]
pub fn nearest_on(corners: &[Vector], normal: Vector, point: Vector) -> Vector {
    let faces = |&[from, to]: &[Vector; 2]| {
        corners.len() < 3 || (to - from).cross(point - from).dot(normal) < 0.0
    };
    let on_side =
        |[from, to]: [Vector; 2]| from + (to - from) * share_of_nearest(from - point, to - from);
    least(sides(corners).filter(faces).map(on_side), |&own| (own - point).dot(own - point))
        .unwrap_or_else(|| point - normal * normal.dot(point - corners[0]))
}

/// Leaves the corners of the spots' convex hull, anticlockwise, but for those that stand out by less
/// than `slack`. This is Andrew's monotone chain.
pub fn wrap(spots: &mut Vec<Spot>, slack: f64) {
    spots.sort_unstable_by(|a, b| {
        let place = (a.x + 0.0).total_cmp(&(b.x + 0.0)).then(a.y.total_cmp(&b.y));
        place.then(a.gap.total_cmp(&b.gap)).then(a.height.total_cmp(&b.height))
    });
    spots.dedup_by(|a, b| (a.x, a.y) == (b.x, b.y));
    let Some((&last, others)) = spots.split_last() else { return };
    let mut ring = Vec::with_capacity(spots.len() + 1);
    let mut extend = |spot: Spot, fixed: usize| {
        while let Some(&[a, b]) = ring[fixed..].last_chunk() {
            let [a, b, c] = [a, b, spot].map(|Spot { x, y, .. }| robust::Coord { x, y });
            if robust::orient2d(a, b, c) > 0.0 {
                break;
            }
            ring.pop();
        }
        ring.push(spot);
        ring.len() - 1
    };
    others.iter().for_each(|&spot| _ = extend(spot, 0));
    let turn = extend(last, 0);
    others.iter().rev().for_each(|&spot| _ = extend(spot, turn));
    ring.truncate((ring.len() - 1).max(1));

    let mut corner = 0;
    while corner < ring.len() && ring.len() > 1 {
        let [before, own, after] = around(&ring, corner);
        let (from, along) = (own.to(before), before.to(after));
        if (from + along * share_of_nearest(from, along)).length() < slack {
            ring.remove(corner);
        } else {
            corner += 1;
        }
    }
    *spots = ring;
}

/// A corner between its neighbours.
pub fn around<T: Copy>(ring: &[T], corner: usize) -> [T; 3] {
    [ring.len() - 1, 0, 1].map(|step| ring[(corner + step) % ring.len()])
}

/// Up to `most` corners of a polygon that span much of it, ascending: the `first`, the farthest from it,
/// and then always the one that adds the most area.
pub fn spanning(ring: &[Spot], first: usize, most: usize) -> Vec<usize> {
    if ring.len() <= most {
        return (0..ring.len()).collect();
    }
    let far = least(0..ring.len(), |&corner| -ring[first].to(ring[corner]).length());
    let mut kept = vec![first, far.unwrap_or(first)];
    loop {
        kept.sort_unstable();
        if kept.len() == most {
            return kept;
        }
        let cut = sides(&kept).flat_map(|[from, to]| {
            between(from, to, ring.len()).map(move |corner| [from, corner, to])
        });
        let best = least(cut, |&[from, corner, to]| -ring[from].area(ring[corner], ring[to]));
        kept.push(best.map_or(first, |[_, corner, _]| corner));
    }
}

/// The corners after `from` and before `to`, of a polygon with `count`.
pub fn between(from: usize, to: usize, count: usize) -> impl Iterator<Item = usize> {
    (from + 1..from + (to + count - from) % count).map(move |corner| corner % count)
}

/// The area of a polygon that has one, and its centre.
pub fn centroid(ring: &[Spot]) -> (f64, Spot) {
    let (mut twice, mut centre) = (0.0, ring[0]);
    for [b, c] in sides(ring) {
        let own = ring[0].area(b, c);
        if own > 0.0 {
            twice += own;
            let middle = ring[0].moved([ring[0], b], 1.0 / 3.0).moved([ring[0], c], 1.0 / 3.0);
            centre = centre.moved([centre, middle], own / twice);
        }
    }
    (twice / 2.0, centre)
}

/// The mean distance of a polygon's area from a point in it: its twist radius under uniform pressure.
///
/// Over the triangle on a side at the distance d, ∫r dA = [d·s·√(d² + s²) + d³·asinh(s/d)]/6, between
/// the places s of the side's ends.
pub fn mean_distance(ring: &[Spot], (area, centre): (f64, Spot)) -> f64 {
    let of_side = |[from, to]: [Spot; 2]| {
        let along = from.to(to).unit()?;
        let d = Some(centre.to(from).cross(along).0[2]).filter(|&d| d > 0.0)?;
        let up_to = |end: Spot| {
            let s = centre.to(end).dot(along);
            d * s * centre.to(end).length() + d * d * d * libm::asinh(s / d)
        };
        Some(up_to(to) - up_to(from))
    };
    sides(ring).filter_map(of_side).sum::<f64>() / (6.0 * area)
}
