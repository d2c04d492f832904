//! Bodies made of hulls and meshes, and a way to run them on the engines that take them.

use std::f64::consts::TAU;
use std::sync::Arc;

use stiction::engine::CpuEngine;
use stiction::scene::{Body, Geometry, Hull, Mesh, Part, Scene, Shape, Vec3};

use super::rig::*;

fn with_geometry(mut body: Body, geometry: Geometry) -> Body {
    body.parts = vec![Part::new(geometry, body.surface)];
    body
}

/// Of 1000 kg/m³, where its points are. Its own axes are taken for its principal ones.
pub fn hull(points: &[Vec3]) -> Body {
    let own = Hull::new(points).unwrap();
    let mut body = block([1.0; 3], own.centroid());
    body.mass = 1000.0 * own.volume();
    body.inertia = [0, 1, 2].map(|axis| own.inertia(body.mass)[axis][axis]);
    let mut body = with_geometry(body, Geometry::Hull(Arc::new(own)));
    body.parts[0].position = scale(body.position, -1.0);
    body
}

pub fn corners(half_extents: Vec3) -> Vec<Vec3> {
    (0..8).map(|n| [0, 1, 2].map(|axis| half_extents[axis] * [1.0, -1.0][n >> axis & 1])).collect()
}

/// The same body, with a hull in place of its shape if that is a box.
pub fn as_hull(body: Body) -> Body {
    let Shape::Box { half_extents } = body.shape else { return body };
    with_geometry(body, Geometry::Hull(Arc::new(Hull::new(&corners(half_extents)).unwrap())))
}

/// A regular prism that stands on z = 0.
pub fn prism(sides: usize, radius: f64, height: f64) -> Body {
    let corner = |n: usize| {
        add(level(TAU * (n / 2) as f64 / sides as f64, radius), [0.0, 0.0, height * (n % 2) as f64])
    };
    hull(&(0..2 * sides).map(corner).collect::<Vec<_>>())
}

/// The hull of points on an ellipsoid, about the origin.
pub fn rock(random: &mut Random, points: usize, half_extents: Vec3) -> Body {
    let point = |_| {
        let own = random.vector(1.0);
        [0, 1, 2].map(|axis| own[axis] / length(own) * half_extents[axis])
    };
    hull(&(0..points).map(point).collect::<Vec<_>>())
}

pub fn mesh(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Body {
    let mesh = Geometry::Mesh(Arc::new(Mesh::new(vertices, triangles).unwrap()));
    with_geometry(fixed(block([1.0; 3], [0.0; 3])), mesh)
}

/// The surface `point`(u, v), with both from −1 to 1. Its triangles are wound both ways.
pub fn surface([across, along]: [u32; 2], mut point: impl FnMut(f64, f64) -> Vec3) -> Body {
    let place = |index: u32, cells: u32| 2.0 * f64::from(index) / f64::from(cells) - 1.0;
    let vertices = (0..(across + 1) * (along + 1))
        .map(|n| point(place(n % (across + 1), across), place(n / (across + 1), along)));
    let triangles = (0..across * along).flat_map(|cell| {
        let first = cell + cell / across;
        [[first, first + 1, first + across + 2], [first, first + across + 1, first + across + 2]]
    });
    mesh(vertices.collect(), triangles.collect())
}

/// A square at z = 0.
pub fn sheet(half: f64, cells: u32) -> Body {
    surface([cells; 2], |u, v| [u * half, v * half, 0.0])
}

/// The hull's faces, which hold bodies in as well as out.
pub fn shell(points: &[Vec3]) -> Body {
    let hull = Hull::new(points).unwrap();
    mesh(hull.vertices().to_vec(), hull.triangles().to_vec())
}

/// On `cpu64` and then `cpu`, with each part given its body's surface.
pub fn on_cpus(scenes: &[Scene], steps: usize, stride: usize) -> Vec<History> {
    let mut scenes = scenes.to_vec();
    for body in scenes.iter_mut().flat_map(|scene| &mut scene.bodies) {
        body.parts.iter_mut().for_each(|part| part.surface = body.surface);
    }
    let engines = [CpuEngine::f64(), CpuEngine::f32()];
    engines.iter().flat_map(|engine| run(engine, &scenes, steps, stride)).collect()
}

pub fn seeded(seed: u64, count: usize, make: impl FnMut(&mut Random) -> Scene) -> Vec<Scene> {
    let (mut random, mut make) = (Random(seed), make);
    (0..count).map(|_| make(&mut random)).collect()
}

/// Runs each scene as it is and after a `change`. The bodies must stay together to 1e-4 of their paths and
/// turns, or of their own size where they hardly move.
pub fn assert_same(what: &str, scenes: &[Scene], steps: usize, change: impl Fn(&mut Scene)) {
    let mut changed = scenes.to_vec();
    changed.iter_mut().for_each(change);
    for (plain, other) in on_cpus(scenes, steps, 10).iter().zip(on_cpus(&changed, steps, 10)) {
        for (index, body) in plain.scene.bodies.iter().enumerate().filter(|own| !own.1.fixed) {
            let mut way = body.shape.bounding_radius();
            for (pair, own) in plain.samples.windows(2).zip(&other.samples[1..]) {
                let apart = |one: State, two: State| {
                    let [_, turn @ ..] = compose(one.orientation, inverse(two.orientation));
                    length(sub(one.position, two.position))
                        + 2.0 * length(turn) * body.shape.bounding_radius()
                };
                way += apart(pair[0][index], pair[1][index]);
                other.below(what, apart(pair[1][index], own[index]), 1e-4 * way);
            }
        }
    }
}

/// A free body on a `floor` whose top is at z = 0, as the second body: sliding, sticking, spinning,
/// tipping, rolling and bouncing, each with a name.
pub fn trials(floor: &Body) -> Vec<(&'static str, Vec<Scene>)> {
    let slab = |random: &mut Random, mu: f64| {
        let size = [random.between(0.08, 0.15), random.between(0.08, 0.15), 0.03];
        let place = add(level(random.angle(), 0.1), [0.0, 0.0, size[2]]);
        scene(mu, [floor.clone(), turned(block(size, place), [0.0, 0.0, random.angle()])])
    };
    let thrown = |random: &mut Random, shape: Shape, height: f64| {
        let mut own = turned(body(shape, [0.03, 0.01, height]), [TAU / 4.0, 0.0, 0.0]);
        own.velocity = [random.between(0.3, 1.2), 0.0, 0.0];
        let mut scene = scene(0.3, [floor.clone(), own]);
        tilt(&mut scene, 0.05, random.angle());
        scene
    };
    let mut trials = vec![
        (
            "a sliding box",
            seeded(1, 4, |random| {
                let mut scene = slab(random, 0.3);
                scene.bodies[1].velocity = level(random.angle(), random.between(0.5, 2.0));
                scene
            }),
        ),
        (
            "a box on a slope",
            seeded(2, 6, |random| {
                let mut scene = slab(random, 0.4);
                tilt(&mut scene, random.between(0.3, 0.55), random.angle());
                scene
            }),
        ),
        (
            "a spinning box",
            seeded(3, 4, |random| {
                let mut scene = slab(random, 0.3);
                scene.bodies[1].spin = [0.0, 0.0, random.between(5.0, 15.0)];
                scene
            }),
        ),
        (
            "a tipping box",
            seeded(4, 4, |random| {
                let mut scene =
                    scene(1.0, [floor.clone(), block([0.03, 0.05, 0.2], [0.0, 0.0, 0.2])]);
                tilt(&mut scene, random.between(0.12, 0.2), 0.0);
                scene
            }),
        ),
        (
            "a bouncing box",
            seeded(5, 4, |random| {
                let mut scene = slab(random, 0.3);
                scene.bodies[1].position[2] += random.between(0.05, 0.2);
                surfaces(&mut scene, |surface| surface.restitution = 0.6);
                scene
            }),
        ),
        (
            "a standing cylinder",
            seeded(6, 4, |random| {
                let mut can =
                    body(Shape::Cylinder { radius: 0.06, half_length: 0.02 }, [0.0, 0.0, 0.02]);
                can.spin = [0.0, 0.0, random.between(5.0, 30.0)];
                scene(0.3, [floor.clone(), can])
            }),
        ),
    ];
    let (radius, half_length) = (0.05, 0.08);
    for (name, shape) in [
        ("a rolling ball", Shape::Sphere { radius }),
        ("a rolling capsule", Shape::Capsule { radius, half_length }),
        ("a rolling cylinder", Shape::Cylinder { radius, half_length }),
    ] {
        trials.push((name, seeded(7, 4, |random| thrown(random, shape, radius))));
    }
    trials
}

/// One of each primitive and a rock, in turn, in any pose.
pub fn any_body(kind: usize, random: &mut Random, position: Vec3) -> Body {
    let mut own = match kind % 5 {
        4 => {
            let (points, size) = (random.between(8.0, 40.0), random.between(0.06, 0.1));
            rock(random, points as usize, [0.1, 0.08, size])
        }
        kind => body(shape(kind, random), position),
    };
    (own.position, own.orientation) = (position, random.orientation());
    own
}

/// The bits of a world are the same alone, where its lanes are contacts, among copies of itself, where they
/// are worlds, and among others, on every instruction set.
pub fn assert_same_bits(scenes: &[Scene], steps: usize) {
    let bits = |history: &History| format!("{:?}", history.samples);
    for engine in [CpuEngine::f32(), CpuEngine::f64()] {
        let copies = bits(&run(&engine, &vec![scenes[1].clone(); 16], steps, steps)[5]);
        for engine in engine.on_each_instruction_set() {
            assert!(bits(&run(&engine, &scenes[1..2], steps, steps)[0]) == copies, "{engine:?}");
            assert!(bits(&run(&engine, scenes, steps, steps)[1]) == copies, "{engine:?}");
        }
    }
}
