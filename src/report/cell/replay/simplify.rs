//! Fewer triangles for the same shape, by edge collapses with quadric errors (Garland and Heckbert,
//! 1997). A vertex is moved onto a neighbour, so those that remain lie on the surface, and the two
//! sides of a thin wall stay apart.

use rayon::prelude::*;

use super::parts::Triangles;
use crate::scene::{Vec3, math};

/// What a collapse must keep of each triangle that it changes: the least cosine to its first normal,
/// and the least ratio of its height to its length. Each is used until it allows hardly any collapse.
/// The last allows all, so that any soup of triangles comes within its limit.
const STANDARDS: [(f64, f64); 4] = [(0.95, 0.1), (0.8, 0.0), (0.0, 0.0), (f64::NEG_INFINITY, 0.0)];
/// A round that removes less than this share of the triangles lowers the standard.
const STALLED: f64 = 0.02;
/// An open edge is held in place this many times as firmly as a face.
const OPEN_EDGE_WEIGHT: f64 = 10.0;
/// An edge costs this times its length⁴ on top, so that on a flat face the shortest go first.
const LENGTH_WEIGHT: f64 = 1e-8;
/// So many neighbours are tried. Each trial goes round the whole fan, which in a disc's middle is long.
const TRIALS: usize = 6;

/// The box in which a mesh should keep the most detail.
#[derive(Clone, Copy)]
pub(super) struct Focus {
    low: Vec3,
    high: Vec3,
}

impl Focus {
    /// The box around an earlier one and a ball.
    pub fn holding(earlier: Option<Self>, centre: Vec3, radius: f64) -> Self {
        let Self { low, high } = earlier.unwrap_or(Self { low: centre, high: centre });
        Self {
            low: [0, 1, 2].map(|n| low[n].min(centre[n] - radius)),
            high: [0, 1, 2].map(|n| high[n].max(centre[n] + radius)),
        }
    }

    /// What an error counts for at a point: less the farther it is, as it looks smaller.
    fn weight(self, point: Vec3) -> f64 {
        let outside =
            [0, 1, 2].map(|n| (self.low[n] - point[n]).max(point[n] - self.high[n]).max(0.0));
        let size = math::length(math::sub(self.high, self.low));
        if size > 0.0 { (1.0 + math::length(outside) / size).powi(-4) } else { 1.0 }
    }
}

/// Σ w·(n·x + d)² over some planes (n, d), as the symmetric matrix Q of (x, 1)ᵀ Q (x, 1).
#[derive(Clone, Copy, Default)]
struct Quadric([[f64; 4]; 4]);

impl Quadric {
    /// The plane through a point. Its weight is the square of the normal's length.
    fn of_plane(normal: Vec3, point: Vec3) -> Self {
        let plane = [normal[0], normal[1], normal[2], -math::dot(normal, point)];
        Self(plane.map(|row| plane.map(|column| row * column)))
    }

    fn add(&mut self, other: Self) {
        for (own, other) in self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()) {
            *own += other;
        }
    }

    fn at(&self, point: Vec3) -> f64 {
        let [x, y, z, last] = self.0.map(|[a, b, c, d]| math::dot([a, b, c], point) + d);
        math::dot([x, y, z], point) + last
    }
}

struct Face {
    corners: [usize; 3],
    /// Its unit normal before any collapse.
    normal: Vec3,
}

impl Face {
    fn is_collapsed(&self) -> bool {
        let [a, b, c] = self.corners;
        a == b || b == c || c == a
    }
}

struct Surface {
    /// From the first vertex, since the quadrics lose digits far from their origin.
    points: Vec<Vec3>,
    weights: Vec<f64>,
    quadrics: Vec<Quadric>,
    faces: Vec<Face>,
    /// For each vertex, the faces that had it at the start of this round.
    fans: Vec<Vec<usize>>,
}

/// At most `most` triangles, on some of the mesh's own vertices.
pub(super) fn simplified(
    mesh: Triangles<'_>,
    focus: Option<Focus>,
    most: usize,
) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let mut surface = Surface::new(mesh, focus);
    let mut standard = 0;
    while surface.faces.len() > most {
        let before = surface.faces.len();
        surface.collapse_round(STANDARDS[standard], before - most);
        if ((before - surface.faces.len()) as f64) < STALLED * before as f64 {
            standard = (standard + 1).min(STANDARDS.len() - 1);
        }
    }
    let (mut vertices, mut places) = (Vec::new(), vec![None; mesh.vertices.len()]);
    let mut place = |vertex: usize| {
        *places[vertex].get_or_insert_with(|| {
            vertices.push(mesh.vertices[vertex]);
            vertices.len() as u32 - 1
        })
    };
    let triangles = surface.faces.iter().map(|face| face.corners.map(&mut place)).collect();
    (vertices, triangles)
}

/// It is as long as twice the triangle's area.
fn area_normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    math::cross(math::sub(b, a), math::sub(c, a))
}

/// A triangle's height over its longest side, as a share of that side.
fn plumpness(corners: [Vec3; 3]) -> f64 {
    let sides = [0, 1, 2].map(|n| math::sub(corners[n], corners[(n + 1) % 3]));
    let longest = sides.into_iter().map(|side| math::dot(side, side)).fold(0.0, f64::max);
    math::length(area_normal(corners)) / longest
}

impl Surface {
    fn new(mesh: Triangles<'_>, focus: Option<Focus>) -> Self {
        let points: Vec<_> =
            mesh.vertices.iter().map(|&at| math::sub(at, mesh.vertices[0])).collect();
        let faces = mesh.triangles.iter().map(|corners| {
            let corners = corners.map(|n| n as usize);
            let normal = math::unit(area_normal(corners.map(|n| points[n]))).unwrap_or_default();
            Face { corners, normal }
        });
        let mut surface = Self {
            faces: faces.collect(),
            weights: mesh
                .vertices
                .iter()
                .map(|&at| focus.map_or(1.0, |own| own.weight(at)))
                .collect(),
            quadrics: vec![Quadric::default(); points.len()],
            fans: vec![Vec::new(); points.len()],
            points,
        };
        surface.list_fans();
        surface.sum_quadrics();
        surface
    }

    fn list_fans(&mut self) {
        self.fans.iter_mut().for_each(Vec::clear);
        for (index, face) in self.faces.iter().enumerate() {
            for corner in face.corners {
                self.fans[corner].push(index);
            }
        }
    }

    /// Each vertex gets the planes of its faces, by area, and one upright on each of its open edges.
    fn sum_quadrics(&mut self) {
        let Self { points, quadrics, faces, fans, .. } = self;
        for Face { corners, normal } in faces.iter() {
            let area = math::length(area_normal(corners.map(|n| points[n])));
            let own = Quadric::of_plane(math::scale(*normal, area.sqrt()), points[corners[0]]);
            for side in 0..3 {
                let (from, to) = (corners[side], corners[(side + 1) % 3]);
                quadrics[from].add(own);
                let fan = if fans[from].len() < fans[to].len() { &fans[from] } else { &fans[to] };
                let has_edge = |face: &&usize| {
                    [from, to].iter().all(|end| faces[**face].corners.contains(end))
                };
                if fan.iter().filter(has_edge).count() == 1 {
                    let outward = math::cross(math::sub(points[to], points[from]), *normal);
                    let wall = Quadric::of_plane(
                        math::scale(outward, OPEN_EDGE_WEIGHT.sqrt()),
                        points[from],
                    );
                    quadrics[from].add(wall);
                    quadrics[to].add(wall);
                }
            }
        }
    }

    /// Makes the cheaper half of the vertices' best collapses, but no two at one vertex, until
    /// `excess` faces are gone.
    fn collapse_round(&mut self, standard: (f64, f64), mut excess: usize) {
        let vertices = (0..self.points.len()).into_par_iter();
        let mut collapses: Vec<_> = vertices.filter_map(|from| self.best(from, standard)).collect();
        collapses.sort_by(|a, b| a.0.total_cmp(&b.0));
        collapses.truncate(collapses.len().div_ceil(2));
        let mut is_used = vec![false; self.points.len()];
        for (_, from, to) in collapses {
            if excess == 0 || is_used[from] || is_used[to] || !self.allows(from, to, standard) {
                continue;
            }
            (is_used[from], is_used[to]) = (true, true);
            let moved = self.quadrics[from];
            self.quadrics[to].add(moved);
            for &index in &self.fans[from] {
                let face = &mut self.faces[index];
                let was_whole = !face.is_collapsed();
                face.corners = face.corners.map(|n| if n == from { to } else { n });
                excess = excess.saturating_sub(usize::from(was_whole && face.is_collapsed()));
            }
        }
        self.faces.retain(|face| !face.is_collapsed());
        self.list_fans();
    }

    /// The cheapest collapse of a vertex that the standard allows, as its cost and its two ends.
    fn best(&self, from: usize, standard: (f64, f64)) -> Option<(f64, usize, usize)> {
        let corners = self.fans[from].iter().flat_map(|&face| self.faces[face].corners);
        let cost = |to: usize| {
            let (edge, at) = (math::sub(self.points[to], self.points[from]), self.points[to]);
            let error = self.quadrics[from].at(at) + self.quadrics[to].at(at);
            self.weights[from] * (error + LENGTH_WEIGHT * math::dot(edge, edge).powi(2))
        };
        let mut neighbours: Vec<usize> = corners.filter(|&to| to != from).collect();
        neighbours.sort_unstable();
        neighbours.dedup();
        let mut collapses: Vec<_> = neighbours.into_iter().map(|to| (cost(to), from, to)).collect();
        collapses.sort_by(|a, b| a.0.total_cmp(&b.0));
        collapses.into_iter().take(TRIALS).find(|&(_, _, to)| self.allows(from, to, standard))
    }

    fn allows(&self, from: usize, to: usize, (cosine, least): (f64, f64)) -> bool {
        let spoils = |Face { corners, normal }: &Face| {
            let moved = corners.map(|n| self.points[if n == from { to } else { n }]);
            let turned = math::unit(area_normal(moved)).map_or(-1.0, |own| math::dot(own, *normal));
            let shape = plumpness(moved);
            turned < cosine || (shape < least && shape < plumpness(corners.map(|n| self.points[n])))
        };
        let faces = self.fans[from].iter().map(|&face| &self.faces[face]);
        !faces.filter(|face| !face.is_collapsed() && !face.corners.contains(&to)).any(spoils)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIDE: u32 = 100;

    /// A roof over the unit square, with its ridge at x = 0.37, in 20,000 triangles.
    fn roof() -> (Vec<Vec3>, Vec<[u32; 3]>) {
        let at = |i: u32, j: u32| i * (SIDE + 1) + j;
        let square = |count: u32| (0..count).flat_map(move |i| (0..count).map(move |j| (i, j)));
        let vertex = |(i, j): (u32, u32)| {
            let [x, y] = [i, j].map(|n| f64::from(n) / f64::from(SIDE));
            [x, y, height(x)]
        };
        let halves = |(i, j)| {
            let (near, far) = (at(i, j), at(i + 1, j + 1));
            [[near, at(i + 1, j), far], [near, far, at(i, j + 1)]]
        };
        (square(SIDE + 1).map(vertex).collect(), square(SIDE).flat_map(halves).collect())
    }

    fn height(x: f64) -> f64 {
        -(x - 0.37).abs()
    }

    fn simplified_roof(focus: Option<Focus>) -> Vec<[Vec3; 3]> {
        let (vertices, triangles) = roof();
        let (vertices, triangles) =
            simplified(Triangles { vertices: &vertices, triangles: &triangles }, focus, 1000);
        assert!((800..=1000).contains(&triangles.len()), "{} triangles", triangles.len());
        triangles.iter().map(|corners| corners.map(|n| vertices[n as usize])).collect()
    }

    /// As seen from above.
    fn area(&[a, b, c]: &[Vec3; 3]) -> f64 {
        math::cross(math::sub(b, a), math::sub(c, a))[2] / 2.0
    }

    #[test]
    fn a_crease_and_the_open_edges_stay_in_place() {
        let triangles = simplified_roof(None);
        let covered: f64 = triangles.iter().map(area).sum();
        assert!((covered - 1.0).abs() < 1e-9, "{covered}");
        for [x, _, z] in triangles.iter().map(|corners| math::mean(corners)) {
            assert!((z - height(x)).abs() < 1e-9, "the ridge is cut at x = {x}");
        }
    }

    #[test]
    fn loose_triangles_come_within_the_limit() {
        let corners = |n| [[n, 0.0, 0.0], [n, 1.0, 0.0], [n, 0.0, 1.0]];
        let vertices: Vec<_> = (0..500).map(f64::from).flat_map(corners).collect();
        let triangles: Vec<_> = (0..500).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect();
        let (vertices, triangles) =
            simplified(Triangles { vertices: &vertices, triangles: &triangles }, None, 48);
        assert_eq!((vertices.len(), triangles.len()), (144, 48));
    }

    #[test]
    fn triangles_stay_smallest_where_things_move() {
        let triangles = simplified_roof(Some(Focus::holding(None, [0.2, 0.2, height(0.2)], 0.05)));
        let mean_area_about = |centre: f64| {
            let is_near = |[x, y, _]: Vec3| (x - centre).abs().max((y - centre).abs()) < 0.1;
            let near = triangles.iter().filter(|corners| is_near(math::mean(*corners)));
            crate::statistics::mean(&near.map(area).collect::<Vec<_>>()).unwrap()
        };
        assert!(mean_area_about(0.8) > 4.0 * mean_area_about(0.2));
    }
}
