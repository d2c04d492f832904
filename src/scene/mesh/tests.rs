use std::sync::Arc;

use super::super::{Body, Geometry, Part, Scene, Shape, Surface};
use super::*;

/// A wavy sheet of `cells` × `cells` squares, as separate triangles.
fn sheet(cells: u32, height: f64) -> Mesh {
    let corners = (0..cells * cells).flat_map(|cell| {
        [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)].map(|(right, up)| {
            let (x, y) = (f64::from(cell % cells + right), f64::from(cell / cells + up));
            [x, y, height * libm::sin(x * y)]
        })
    });
    let triangles = (0..2 * cells * cells).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]);
    Mesh::new(corners.collect(), triangles.collect()).unwrap()
}

#[test]
fn equal_vertices_are_welded_and_idle_triangles_dropped() {
    assert_eq!((sheet(3, 1.0).vertices().len(), sheet(3, 1.0).triangles().len()), (16, 18));
    let points = vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [-0.0; 3], [2.0, 0.0, 0.0]];
    let mesh = Mesh::new(points, vec![[0, 1, 4], [0, 1, 2], [2, 1, 3], [1, 1, 2]]).unwrap();
    assert_eq!((mesh.vertices().len(), mesh.triangles()), (3, &[[0, 1, 2]][..]));
}

#[test]
fn the_tree_finds_what_a_search_of_all_triangles_does() {
    let mesh = sheet(20, 2.0);
    for step in 0..40 {
        let low = [f64::from(step) * 0.5, f64::from(step * 7 % 20), f64::from(step % 4) - 2.0];
        let high = math::add(low, [1.5, 2.5, 1.0]);
        let meets = |triangle: &usize| {
            let [from, to] = geometry::bounds(mesh.corners(*triangle));
            (0..3).all(|n| from[n] <= high[n] && low[n] <= to[n])
        };
        assert_eq!(mesh.triangles_near(low, high), Vec::from_iter((0..800).filter(meets)));
    }
}

#[test]
fn triangles_that_make_no_mesh_say_why() {
    let line = vec![[0.0; 3], [1.0; 3], [2.0; 3]];
    let many = Mesh::MOST_TRIANGLES + 1;
    for (vertices, triangles, error) in [
        (vec![], vec![], GeometryError::NoTriangles),
        (line.clone(), vec![[0, 1, 2]], GeometryError::NoTriangles),
        (line.clone(), vec![[0, 1, 3]], GeometryError::NoSuchVertex { triangle: 0, vertices: 3 }),
        (line, vec![[0; 3]; many], GeometryError::TooManyTriangles(many)),
        (vec![[f64::INFINITY; 3]], vec![], GeometryError::NotFinite(0)),
    ] {
        assert_eq!(Mesh::new(vertices, triangles).err(), Some(error));
    }
}

#[test]
fn a_scene_is_stored_whole_and_its_key_is_short() {
    let scene = |height| {
        let mut body = Body::new("ground", Shape::Box { half_extents: [20.0; 3] });
        let mesh = Geometry::Mesh(Arc::new(sheet(20, height)));
        body.parts.push(Part::new(mesh, Surface::default()));
        Scene { bodies: vec![body], ..Scene::default() }
    };
    let stored = serde_json::to_string(&scene(1.0)).unwrap();
    assert_eq!(serde_json::from_str::<Scene>(&stored).unwrap(), scene(1.0));
    let keys = [1.0, 2.0].map(|height| rmp_serde::to_vec(&scene(height).abridged()).unwrap());
    assert!(keys[0] != keys[1] && keys[0].len() < 1000);
}
