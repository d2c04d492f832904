//! A hull as collision reads it: about its centroid, with whole faces in place of triangles.

use foldhash::HashMap;

use super::super::tuning::{PREFERENCE, SKIN_SHARE};
use super::least;
use super::outline::{self, Spot};
use super::vector::{Basis, Vector};
use crate::scene::Hull;

/// The most corners of a face that are clipped at once. A circle keeps 99.5% of its radius.
const MOST_CORNERS: usize = 32;
/// Up to this many corners, looking at all of them is quicker than climbing.
const FEW_VERTICES: usize = 16;
/// A climb starts from the top of one of this many cells along each side of a cube of directions.
const CELLS: usize = 4;
/// The rounding of a file in f32, in ulps of its largest coordinate, that still leaves a face flat.
const FILE_ULPS: f64 = 4.0;
/// But no more than this share of the hull's thickness.
const COARSEST_SHARE: f64 = 1e-2;

pub struct Polytope {
    vertices: Vec<Vector>,
    /// Those that leave each vertex.
    edges: Vec<Vec<Edge>>,
    faces: Vec<Face>,
    starts: Vec<usize>,
    /// Of the box, and of the least and the largest sphere, about the centroid.
    pub half_extents: Vector,
    pub radius: f64,
    pub thickness: f64,
}

#[derive(Clone, Copy)]
struct Edge {
    to: usize,
    direction: Vector,
    faces: [usize; 2],
}

pub struct Face {
    pub normal: Vector,
    /// In one plane, and anticlockwise about the normal.
    corners: Vec<Vector>,
    /// The ascending indices of those that span the most.
    major: Vec<usize>,
}

impl Polytope {
    pub fn new(hull: &Hull) -> Self {
        let (centroid, thickness) = (Vector(hull.centroid()), inner_radius(hull));
        let largest = hull.vertices().as_flattened().iter().fold(0.0, |most, x| x.abs().max(most));
        let rounding = largest * FILE_ULPS * f64::from(f32::EPSILON);
        let flat =
            rounding.min(thickness * COARSEST_SHARE).max(thickness * SKIN_SHARE * PREFERENCE);
        let welded = welded(hull, flat);
        let hull = welded.as_ref().unwrap_or(hull);
        let vertices: Vec<_> = hull.vertices().iter().map(|&own| Vector(own) - centroid).collect();
        let triangles: Vec<_> =
            hull.triangles().iter().map(|own| own.map(|n| n as usize)).collect();
        let left: HashMap<_, _> = (triangles.iter().enumerate())
            .flat_map(|(triangle, &corners)| sides(corners).map(|side| (side, triangle)))
            .collect();
        let (faces, face_of) = merged(&vertices, &triangles, &left, flat);
        let mut edges = vec![Vec::new(); vertices.len()];
        for [from, to] in triangles.iter().flat_map(|&corners| sides(corners)) {
            let direction = (vertices[to] - vertices[from]).unit().unwrap_or_default();
            let faces = [[from, to], [to, from]].map(|side| face_of[left[&side]]);
            edges[from].push(Edge { to, direction, faces });
        }
        let most = |of: &dyn Fn(&Vector) -> f64| vertices.iter().map(of).fold(0.0, f64::max);
        let half_extents = Vector([0, 1, 2].map(|axis| most(&|own| own.0[axis].abs())));
        let radius = most(&|own| own.length());
        let mut own =
            Self { vertices, edges, faces, starts: Vec::new(), half_extents, radius, thickness };
        if own.vertices.len() > FEW_VERTICES {
            own.starts = (0..6 * CELLS * CELLS).map(|cell| own.top(middle_of(cell))).collect();
        }
        own
    }

    /// The corner that lies farthest along `direction`.
    #[inline]
    pub fn support(&self, direction: Vector) -> Vector {
        self.vertices[self.top(direction)]
    }

    /// On a convex surface, a corner that is above its neighbours is above all others.
    #[inline]
    fn top(&self, direction: Vector) -> usize {
        let depth = |&vertex: &usize| -self.vertices[vertex].dot(direction);
        let Some(&(mut top)) = self.starts.get(cell_of(direction)) else {
            return least(0..self.vertices.len(), depth).unwrap_or(0);
        };
        loop {
            match least(self.edges[top].iter().map(|edge| edge.to), depth) {
                Some(next) if depth(&next) < depth(&top) => top = next,
                _ => return top,
            }
        }
    }

    /// The most level edge of the top corner, and the more level face of that edge. That is what a
    /// plane would come to lie on. The most level face of the corner might leave out the edge.
    pub fn facing(&self, direction: Vector) -> ([Vector; 2], &Face) {
        let top = self.top(direction);
        let edges = &self.edges[top];
        let edge = least(edges, |edge| -edge.direction.dot(direction)).unwrap_or(&edges[0]);
        let [one, two] = edge.faces.map(|face| &self.faces[face]);
        let face = if (two.normal - one.normal).dot(direction) > 0.0 { two } else { one };
        ([self.vertices[top], self.vertices[edge.to]], face)
    }
}

impl Face {
    /// The outermost plane of some corners that are nearly in one.
    fn new(normal: Vector, points: impl Iterator<Item = Vector>, flat: f64) -> Self {
        let basis = Basis::around(normal);
        let mut spots: Vec<_> = points.map(|own| Spot::new(basis.local(own), 0.0)).collect();
        let height = spots.iter().map(|spot| spot.height).fold(f64::MIN, f64::max);
        outline::wrap(&mut spots, flat);
        let corners = spots.iter().map(|&own| basis.out(Spot { height, ..own }.point())).collect();
        Self { normal, corners, major: outline::spanning(&spots, 0, MOST_CORNERS) }
    }

    /// Its corners. Of very many, the major ones and those at its top along `direction`.
    pub fn corners(&self, direction: Vector) -> Vec<Vector> {
        let count = self.corners.len();
        if count <= MOST_CORNERS {
            return self.corners.clone();
        }
        let top = least(0..count, |&corner| -self.corners[corner].dot(direction)).unwrap_or(0);
        let mut kept =
            [&self.major[..], &[(top + count - 1) % count, top, (top + 1) % count]].concat();
        kept.sort_unstable();
        kept.dedup();
        kept.into_iter().map(|corner| self.corners[corner]).collect()
    }
}

fn sides<T: Copy>([a, b, c]: [T; 3]) -> [[T; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// The distance from the centroid to the nearest face. A sliver's normal is mere rounding.
fn inner_radius(hull: &Hull) -> f64 {
    let distance = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|corner| Vector(hull.vertices()[corner as usize]));
        let (area, span) = ((b - a).cross(c - a), (b - a).length() + (c - a).length());
        let normal = area.unit().filter(|_| area.length() > span * span * 1e-12)?;
        Some(normal.dot(a - Vector(hull.centroid())))
    };
    hull.triangles().iter().filter_map(distance).fold(f64::INFINITY, f64::min)
}

/// The hull without one end of each edge that is shorter than `flat`, if it has any. The direction of
/// such an edge says nothing about the faces beside it.
fn welded(hull: &Hull, flat: f64) -> Option<Hull> {
    let (points, mut kept) = (hull.vertices(), vec![true; hull.vertices().len()]);
    for side in hull.triangles().iter().flat_map(|&corners| sides(corners)) {
        let [from, to] = side.map(|corner| corner as usize);
        if kept[from] && (Vector(points[to]) - Vector(points[from])).length() < flat {
            kept[to] = false;
        }
    }
    let left: Vec<_> = points.iter().zip(kept).filter(|own| own.1).map(|own| *own.0).collect();
    let fewer = (left.len() < points.len()).then(|| Hull::new(&left).ok())??;
    Some(welded(&fewer, flat).unwrap_or(fewer))
}

/// Grows a face from each triangle that has none yet, the largest first, over the neighbours that lie
/// in its plane. Also gives each triangle's face.
fn merged(
    vertices: &[Vector],
    triangles: &[[usize; 3]],
    left: &HashMap<[usize; 2], usize>,
    flat: f64,
) -> (Vec<Face>, Vec<usize>) {
    let points = |triangle: usize| triangles[triangle].map(|corner| vertices[corner]);
    let areas: Vec<_> =
        (0..triangles.len()).map(points).map(|[a, b, c]| (b - a).cross(c - a)).collect();
    let mut order: Vec<_> = (0..triangles.len()).collect();
    order.sort_by(|&one, &two| areas[two].length().total_cmp(&areas[one].length()));
    let (mut faces, mut face_of) = (Vec::new(), vec![None; triangles.len()]);
    for seed in order {
        if face_of[seed].is_some() {
            continue;
        }
        let (mut members, mut next, mut area) = (vec![seed], 0, Vector::ZERO);
        let (origin, normal) = (points(seed)[0], areas[seed].unit().unwrap_or_default());
        face_of[seed] = Some(faces.len());
        while let Some(&member) = members.get(next) {
            for other in sides(triangles[member]).map(|[from, to]| left[&[to, from]]) {
                let level = points(other).iter().all(|&own| normal.dot(own - origin).abs() <= flat);
                if level && face_of[other].is_none() {
                    face_of[other] = Some(faces.len());
                    members.push(other);
                }
            }
            (next, area) = (next + 1, area + areas[member]);
        }
        let corners = members.into_iter().flat_map(points);
        faces.push(Face::new(area.unit().unwrap_or(normal), corners, flat));
    }
    (faces, face_of.into_iter().flatten().collect())
}

/// The cell that a direction passes through, on the sides of a cube about the origin.
#[inline]
fn cell_of(Vector(direction): Vector) -> usize {
    let axis = least(0..3, |&axis| -direction[axis].abs()).unwrap_or(0);
    let scale = 0.5 * CELLS as f64 / direction[axis].abs();
    let place = |turn: usize| {
        ((direction[(axis + turn) % 3] * scale + 0.5 * CELLS as f64) as usize).min(CELLS - 1)
    };
    ((2 * axis + usize::from(direction[axis] < 0.0)) * CELLS + place(1)) * CELLS + place(2)
}

fn middle_of(cell: usize) -> Vector {
    let place = |index: usize| (2 * (index % CELLS) + 1) as f64 / CELLS as f64 - 1.0;
    let side = cell / (CELLS * CELLS);
    let mut direction = [[1.0, -1.0][side % 2], place(cell / CELLS), place(cell)];
    direction.rotate_right(side / 2);
    Vector(direction)
}
