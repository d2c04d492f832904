//! The depth of an overlap, by van den Bergen's expanding polytope algorithm (2001).
//!
//! A polytope within the set of differences grows at its face that is nearest to the origin, until the set
//! ends there too. Flat sides put many points in one plane, so which faces a point sees is decided exactly.

use super::gjk::{Difference, MOST_ROUNDS, Search, Simplex};
use super::least;
use super::vector::{Basis, Vector};

/// The bounds agree to this many times the precision of a distance. A round costs more here.
const COARSER: f64 = 100.0;

#[derive(Clone, Copy)]
struct Face {
    /// Anticlockwise, as seen from outside.
    corners: [usize; 3],
    outward: Vector,
    /// Of its plane from the origin; negative if that is outside.
    depth: f64,
}

/// Widens the search's gap to the least overlap, and gives the part of the set's surface that has it.
/// It gives none if the corners, which are near the origin, show that the two just touch.
pub fn deepest(search: &mut Search<'_>, corners: &[Difference]) -> Option<Simplex> {
    let (mut points, precision) = (tetrahedron(search, corners)?, search.precision * COARSER);
    let face = |points: &[Difference], corners: [usize; 3]| {
        let [a, b, c] = corners.map(|corner| points[corner].point);
        let outward = (b - a).cross(c - a).unit();
        let depth = outward.map_or(f64::MAX, |outward| outward.dot(a));
        Face { corners, outward: outward.unwrap_or_default(), depth }
    };
    if sees(&points, [0, 1, 2], points[3]) {
        points.swap(0, 1);
    }
    let mut faces =
        [[0, 1, 2], [1, 0, 3], [2, 1, 3], [0, 2, 3]].map(|own| face(&points, own)).to_vec();
    let mut nearest = faces[0];
    for _ in 0..MOST_ROUNDS {
        nearest = *least(&faces, |face| face.depth)?;
        let new = search.probe(-nearest.outward);
        if -search.gap - nearest.depth <= precision || !sees(&points, nearest.corners, new) {
            break;
        }
        let mut horizon: Vec<[usize; 2]> = Vec::new();
        for Face { corners: [a, b, c], .. } in
            faces.extract_if(.., |f| sees(&points, f.corners, new))
        {
            for [from, to] in [[a, b], [b, c], [c, a]] {
                match horizon.iter().position(|&edge| edge == [to, from]) {
                    Some(shared) => _ = horizon.swap_remove(shared),
                    None => horizon.push([from, to]),
                }
            }
        }
        points.push(new);
        faces.extend(horizon.iter().map(|&[from, to]| face(&points, [from, to, points.len() - 1])));
    }
    // Of faces in one plane, that which is under the origin.
    let level =
        faces.iter().filter(|face| face.depth <= nearest.depth + precision).chain([&nearest]);
    least(level.map(|face| Simplex::of_triangle(face.corners.map(|n| points[n]))), |own| {
        own.distance
    })
}

fn sees(points: &[Difference], [a, b, c]: [usize; 3], point: Difference) -> bool {
    let [a, b, c, d] = [points[a], points[b], points[c], point].map(|own| {
        let [x, y, z] = own.point.0;
        robust::Coord3D { x, y, z }
    });
    robust::orient3d(a, b, c, d) < 0.0
}

/// Adds points of the set until they span a volume, if it has one.
fn tetrahedron(search: &mut Search<'_>, corners: &[Difference]) -> Option<Vec<Difference>> {
    let mut points = Vec::with_capacity(8);
    points.extend(corners);
    while points.len() < 4 {
        let from_first = |own: &Difference| own.point - corners[0].point;
        let aside = match &points[1..] {
            [b] => Basis::around(from_first(b).unit()?).0[..2].to_vec(),
            [b, c] => vec![from_first(b).cross(from_first(c)).unit()?],
            _ => Basis::IDENTITY.0.to_vec(),
        };
        let probes = aside.into_iter().flat_map(|own| [own, -own]).map(|direction| {
            let new = search.probe(direction);
            (from_first(&new).dot(direction), new)
        });
        let (height, new) = least(probes, |own| own.0)?;
        if height > -search.precision || search.gap.abs() <= search.precision {
            return None;
        }
        points.push(new);
    }
    Some(points)
}
