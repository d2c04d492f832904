use std::collections::BTreeSet;

use super::super::Shape;
use super::*;

/// Points spread evenly over a unit sphere.
fn sphere(count: usize) -> Vec<Vec3> {
    let point = |index: usize| {
        let (z, angle) = (1.0 - (2 * index + 1) as f64 / count as f64, 2.399_963 * index as f64);
        let radius = (1.0 - z * z).sqrt();
        [radius * libm::cos(angle), radius * libm::sin(angle), z]
    };
    (0..count).map(point).collect()
}

/// 5 × 5 × 5 points that fill a box, of which most lie exactly on its faces and edges.
fn lattice() -> Vec<Vec3> {
    let at = |index: i32, step: f64| f64::from(index % 5 - 2) * step;
    (0..125).map(|n| n * 38 % 125).map(|n| [at(n, 0.5), at(n / 5, 1.0), at(n / 25, 1.5)]).collect()
}

fn assert_holds(hull: &Hull, points: &[Vec3]) {
    let edges: BTreeSet<_> =
        hull.triangles().iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
    assert!(edges.iter().all(|&[from, to]| edges.contains(&[to, from])));
    assert_eq!(hull.triangles().len(), 2 * hull.vertices().len() - 4);
    for triangle in hull.triangles() {
        let [a, b, c] = triangle.map(|corner| hull.vertices()[corner as usize]);
        let normal = math::cross(math::sub(b, a), math::sub(c, a));
        assert!(points.iter().all(|&point| math::dot(normal, math::sub(point, a)) < 1e-12));
    }
}

#[test]
fn a_filled_box_gives_its_eight_corners_and_the_inertia_of_a_box() {
    let points: Vec<_> = lattice().into_iter().map(|p| math::add(p, [10.0, 0.0, -4.0])).collect();
    let hull = Hull::new(&points).unwrap();
    assert_holds(&hull, &points);
    assert_eq!((hull.vertices().len(), hull.volume()), (8, 48.0));
    assert_eq!(hull.centroid(), [10.0, 0.0, -4.0]);
    let moments = Shape::Box { half_extents: [1.0, 2.0, 3.0] }.inertia(2.0);
    for (i, row) in hull.inertia(2.0).into_iter().enumerate() {
        for (j, entry) in row.into_iter().enumerate() {
            assert!((entry - if i == j { moments[i] } else { 0.0 }).abs() < 1e-13);
        }
    }
}

#[test]
fn a_corner_of_a_cube_has_the_products_of_inertia_of_the_closed_form() {
    let hull = Hull::new(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]).unwrap();
    assert_eq!((hull.volume(), hull.centroid()), (1.0 / 6.0, [0.25; 3]));
    let [xx, xy, _] = hull.inertia(80.0)[0];
    assert!((xx - 6.0).abs() < 1e-13 && (xy - 1.0).abs() < 1e-13, "{xx} {xy}");
}

#[test]
fn points_that_are_coplanar_but_for_rounding_give_a_closed_hull() {
    for turn in sphere(20) {
        let turn = math::from_rotation_vector(turn);
        let points: Vec<_> = lattice().into_iter().map(|p| math::rotate(turn, p)).collect();
        let hull = Hull::new(&points).unwrap();
        assert_holds(&hull, &points);
        assert!((hull.volume() - 48.0).abs() < 1e-12);
    }
}

#[test]
fn a_stored_hull_comes_back_the_same() {
    let hull = Hull::new(&[sphere(200), vec![[0.0; 3]]].concat()).unwrap();
    let back: Hull = rmp_serde::from_slice(&rmp_serde::to_vec(&hull).unwrap()).unwrap();
    assert_eq!((&back, back.triangles(), back.vertices().len()), (&hull, hull.triangles(), 200));
}

#[test]
fn points_that_make_no_hull_say_why() {
    let tilt = math::from_rotation_vector([0.3, 0.5, 0.7]);
    let sheet = |[x, y, _]: Vec3| math::rotate(tilt, [x, y, 0.0]).map(|x| f64::from(x as f32));
    for (points, error) in [
        (vec![], GeometryError::NoPoints),
        (vec![[1.0; 3]; 5], GeometryError::Flat),
        (vec![[0.0; 3], [0.1; 3], [0.2; 3], [0.7; 3]], GeometryError::Flat),
        (sphere(50).into_iter().map(sheet).collect(), GeometryError::Flat),
        (vec![[0.0; 3], [f64::NAN, 0.0, 0.0]], GeometryError::NotFinite(1)),
        (vec![[1e200; 3]], GeometryError::NotFinite(0)),
        (sphere(Hull::MOST_VERTICES + 1), GeometryError::TooManyVertices),
    ] {
        assert_eq!(Hull::new(&points).err(), Some(error));
    }
}
