//! The expanding polytope algorithm (EPA), for overlaps with curved surfaces.
//!
//! The differences of two convex solids' points form a convex set, and the depth of their overlap is
//! the distance from the origin to its surface. A polytope inside that set bounds the depth from below
//! by its nearest face, and the set's extent along that face's normal bounds it from above. The
//! polytope grows there until the two agree.
//!
//! Its vertices lie on a grid of integers, where it is exact which side of a face a point is on.
//! In floating point, the many points in the plane of a flat side tear the polytope open.

use std::array::from_fn;

use crate::scene::math::{Vec3, dot, length, scale};

/// The cells of the grid in the solids' size. A product of three lengths then fits an `i128`.
const CELLS: f64 = (1_u64 << 40) as f64;
/// The bounds agree if they differ by this many cells, which is 4e-12 of the size.
const TOLERANCE: f64 = 4.0;
/// Only solids that are nearly concentric need more, as all directions then part them about equally
/// well. The upper bound is close by then, though the lower is not.
const MOST_VERTICES: usize = 256;

type Point = [i128; 3];

struct Face {
    /// Anticlockwise, seen from outside.
    corners: [Point; 3],
    /// Outward, and twice as long as the face's area.
    area: Point,
    normal: Vec3,
    /// Of its plane from the origin, in cells; negative if the origin is outside.
    distance: f64,
}

impl Face {
    fn new(corners @ [a, b, c]: [Point; 3]) -> Self {
        let [u, v]: [Point; 2] = [b, c].map(|corner| from_fn(|n| corner[n] - a[n]));
        let area = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| u[i] * v[j] - u[j] * v[i]);
        let outward = area.map(|x| x as f64);
        let normal = scale(outward, 1.0 / length(outward));
        Self { corners, area, normal, distance: dot(normal, a.map(|x| x as f64)) }
    }

    /// Above 0 for a point outside its plane, and below for one inside.
    fn side(&self, point: Point) -> i128 {
        (0..3).map(|n| self.area[n] * (point[n] - self.corners[0][n])).sum()
    }
}

/// The depth, from above and within the [`TOLERANCE`]; not above 0 if the origin is outside the set.
///
/// `support` gives the set's farthest point along a unit vector. The set lies within `size` of
/// `centre`, and holds the octahedron of `centre` ± each of the right-handed `arms`. The depth is
/// known to be at most `upper`, and the search ends once it is at most `harmless`.
pub(super) fn depth(
    support: impl Fn(Vec3) -> Vec3,
    (centre, arms): (Vec3, [Vec3; 3]),
    size: f64,
    [harmless, mut upper]: [f64; 2],
) -> f64 {
    let cell = size / CELLS;
    let on_grid = |point: Vec3| point.map(|x| (x / cell).round() as i128);
    let (centre, arms) = (on_grid(centre), arms.map(on_grid));
    let octant = |signs: u32| {
        let sign = |axis: usize| if signs >> axis & 1 == 0 { 1 } else { -1 };
        let [a, b, c] = [0, 1, 2].map(|axis| from_fn(|n| centre[n] + sign(axis) * arms[axis][n]));
        Face::new(if signs.count_ones().is_multiple_of(2) { [a, b, c] } else { [a, c, b] })
    };
    let mut faces: Vec<Face> = (0..8).map(octant).collect();
    // A solid that is thinner than a cell gives no polytope to start from.
    if faces[0].side(centre) >= 0 {
        return upper;
    }
    for _ in 0..MOST_VERTICES {
        let nearest = faces.iter().min_by(|a, b| a.distance.total_cmp(&b.distance));
        let Some(&Face { normal, distance, .. }) = nearest else { break };
        let farthest = support(normal);
        upper = upper.min(dot(normal, farthest));
        if upper <= harmless || upper / cell - distance <= TOLERANCE {
            break;
        }
        // The faces that the new vertex sees give way to a cone from it to their outline.
        let vertex = on_grid(farthest);
        let edges: Vec<[Point; 2]> = (faces.extract_if(.., |face| face.side(vertex) > 0))
            .flat_map(|Face { corners: [a, b, c], .. }| [[a, b], [b, c], [c, a]])
            .collect();
        let outline = edges.iter().filter(|&&[a, b]| !edges.contains(&[b, a]));
        faces.extend(outline.map(|&[a, b]| Face::new([a, b, vertex])));
    }
    upper
}
