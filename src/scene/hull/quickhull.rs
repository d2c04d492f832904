//! Quickhull (Barber, Dobkin and Huhdanpaa, 1996), on Shewchuk's exact orientation test.
//!
//! Which side of a face a point lies on is never in doubt, so the result is closed and convex for any
//! input, and has the same bits on every machine.

use foldhash::HashMap;

use super::super::geometry::{GeometryError, bounds};
use super::super::math::{self, Vec3};
use super::Hull;

/// Points that stand out of one plane by less than this share of their span are flat. A file in f32
/// rounds a flat sheet by about a tenth of it.
const FLAT_SHARE: f64 = 1e-6;
/// So are points that span less than this, m.
const LEAST_SPAN: f64 = 1e-9;

type Triangle = [u32; 3];

/// The corners among `points`, in their order, and the triangles between them.
pub fn hull(points: &[Vec3]) -> Result<(Vec<Vec3>, Vec<Triangle>), GeometryError> {
    let mut vertices = points.to_vec();
    // A point that was taken early may end up within a face or an edge. The second pass has none.
    loop {
        let surface = Surface::around(&vertices)?;
        let corners = surface.corners();
        if corners.len() > Hull::MOST_VERTICES {
            return Err(GeometryError::TooManyVertices);
        } else if corners.len() == vertices.len() {
            let triangles = surface.faces.iter().flatten().map(|face| face.corners).collect();
            return Ok((vertices, triangles));
        }
        vertices = corners;
    }
}

struct Face {
    corners: Triangle,
    /// The points that are above it and belong to no other face.
    outside: Vec<u32>,
}

/// The hull of the points that have been added so far.
struct Surface<'a> {
    points: &'a [Vec3],
    /// None for a face that a later point has covered.
    faces: Vec<Option<Face>>,
    /// The face on the left of each directed edge.
    left: HashMap<[u32; 2], usize>,
}

fn edges([a, b, c]: Triangle) -> [[u32; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

impl<'a> Surface<'a> {
    fn around(points: &'a [Vec3]) -> Result<Self, GeometryError> {
        let mut surface = Self { points, faces: Vec::new(), left: HashMap::default() };
        let [mut a, mut b, c, d] = tetrahedron(points)?;
        if surface.height([a, b, c], d) > 0.0 {
            (a, b) = (b, a);
        }
        let all = (0..points.len() as u32).collect();
        surface.cover(&[[a, b, c], [b, a, d], [c, b, d], [a, c, d]], all);
        let mut next = 0;
        while next < surface.faces.len() {
            if let Some(Face { corners, outside }) = &surface.faces[next] {
                let heights = outside.iter().map(|&point| (surface.height(*corners, point), point));
                if let Some((_, apex)) = heights.max_by(|one, two| one.0.total_cmp(&two.0)) {
                    surface.add(apex, next);
                }
            }
            // A closed surface has three edges for each corner, and each is listed twice. A quarter
            // of the corners at least will stay, unless the input is made to be slow.
            if surface.left.len() > 6 * 4 * Hull::MOST_VERTICES {
                return Err(GeometryError::TooManyVertices);
            }
            next += 1;
        }
        Ok(surface)
    }

    /// Six times the volume that a point spans above a triangle. Its sign is exact.
    fn height(&self, [a, b, c]: Triangle, point: u32) -> f64 {
        let [a, b, c, d] = [a, b, c, point].map(|index| {
            let [x, y, z] = self.points[index as usize];
            robust::Coord3D { x, y, z }
        });
        -robust::orient3d(a, b, c, d)
    }

    /// Replaces the faces that `apex` sees, of which `seen` is one, by a cone on their horizon.
    fn add(&mut self, apex: u32, seen: usize) {
        let (mut cone, mut orphans) = (Vec::new(), Vec::new());
        let mut covered = Vec::from_iter(self.faces[seen].take());
        while let Some(face) = covered.pop() {
            orphans.extend(face.outside);
            for [from, to] in edges(face.corners) {
                self.left.remove(&[from, to]);
                let Some(&beyond) = self.left.get(&[to, from]) else { continue };
                match &self.faces[beyond] {
                    Some(other) if self.height(other.corners, apex) > 0.0 => {
                        covered.extend(self.faces[beyond].take());
                    }
                    Some(_) => cone.push([from, to, apex]),
                    None => {}
                }
            }
        }
        self.cover(&cone, orphans);
    }

    /// Adds faces, and gives each of the `points` to the first that it is above.
    fn cover(&mut self, triangles: &[Triangle], mut points: Vec<u32>) {
        for &corners in triangles {
            let outside =
                points.extract_if(.., |point| self.height(corners, *point) > 0.0).collect();
            self.left.extend(edges(corners).map(|edge| (edge, self.faces.len())));
            self.faces.push(Some(Face { corners, outside }));
        }
    }

    /// The points at which three or more creases meet.
    fn corners(&self) -> Vec<Vec3> {
        let mut creases = vec![0; self.points.len()];
        for face in self.faces.iter().flatten() {
            for [from, to] in edges(face.corners) {
                let mut beyond = self.faces[self.left[&[to, from]]].iter().flat_map(|f| f.corners);
                creases[from as usize] +=
                    u32::from(beyond.any(|point| self.height(face.corners, point) != 0.0));
            }
        }
        let counted = self.points.iter().zip(creases);
        counted.filter(|&(_, creases)| creases >= 3).map(|(&point, _)| point).collect()
    }
}

/// Four points that span a volume: each the farthest from the point, line or plane of those before it.
fn tetrahedron(points: &[Vec3]) -> Result<[u32; 4], GeometryError> {
    let first = *points.first().ok_or(GeometryError::NoPoints)?;
    let farthest = |distance: &dyn Fn(Vec3) -> f64| {
        let distances = points.iter().map(|&point| distance(point)).zip(0..);
        distances.fold((0.0, 0), |best, own| if own.0 > best.0 { own } else { best })
    };
    let (_, a) = farthest(&|point| math::length(math::sub(point, first)));
    let from_a = |point| math::sub(point, points[a]);
    let (_, b) = farthest(&|point| math::length(from_a(point)));
    let (_, c) = farthest(&|point| math::length(math::cross(from_a(points[b]), from_a(point))));
    let normal = math::unit(math::cross(from_a(points[b]), from_a(points[c]))).unwrap_or_default();
    let (height, d) = farthest(&|point| math::dot(normal, from_a(point)).abs());
    let [low, high] = bounds(points.iter().copied());
    let span = math::length(math::sub(high, low));
    if height > span * FLAT_SHARE && span > LEAST_SPAN {
        Ok([a, b, c, d].map(|index| index as u32))
    } else {
        Err(GeometryError::Flat)
    }
}
