//! Particles against the parts of a fixed body, and tethered to a point of one.

use std::f64::consts::FRAC_1_SQRT_2;

use stiction::scene::{Geometry, Object, Part, Spring, SpringEnd};

use super::*;

/// Two slabs whose tops are at z = 0, with a gap between x = −0.1 and 0.1. The second is smoother,
/// and is given on its side.
fn two_slabs() -> Body {
    let slab = |half_extents, x: f64, friction| {
        let geometry = Geometry::Primitive(Shape::Box { half_extents });
        let mut part = Part::new(geometry, Surface::with_friction(friction));
        part.position = [x, 0.0, -0.1];
        part
    };
    let mut body = fixed(Shape::Box { half_extents: [1.1, 1.0, 0.2] }, [0.0; 3]);
    body.parts = vec![slab([0.5, 1.0, 0.1], -0.6, 0.5), slab([0.5, 0.1, 1.0], 0.6, 0.02)];
    body.parts[1].orientation = [FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0, 0.0];
    body
}

#[test]
fn a_particle_slides_on_each_part_with_its_surface_and_falls_between_them() {
    let scenes =
        [0.6, -0.6, 0.0].map(|x| lone_particle([x, 0.0, 0.0], [0.0, 2.0, 0.0], vec![two_slabs()]));
    for engine in engines() {
        let run = Run::with(&*engine, &scenes, 200, &[], &[Probe::NormalForce(Object::Body(0))]);
        assert_near(&*engine, run.velocity(0), [0.0, 2.0 - 0.1 * G * 0.2, 0.0], 1e-4);
        assert_near(&*engine, run.velocity(1), [0.0, 2.0 - 0.5 * G * 0.2, 0.0], 1e-4);
        assert_near(&*engine, run.velocity(2), [0.0, 2.0, -G * 0.2], 1e-4);
        assert_near(&*engine, run.probe(0), [0.0, 0.0, -G], 1e-4);
    }
}

#[test]
fn a_part_that_turns_about_its_body_carries_a_particle_round() {
    let mut turning = two_slabs();
    turning.spin[2] = 1.0;
    let scene = lone_particle([-0.8, 0.0, 0.0], [0.0, -0.8, 0.0], vec![turning]);
    for engine in engines() {
        let run = Run::new(&*engine, std::slice::from_ref(&scene), 1000);
        assert_near(&*engine, run.position(0), [-0.8 * 1_f64.cos(), -0.8 * 1_f64.sin(), 0.0], 1e-5);
    }
}

/// A spring of no length draws a particle round at k / (k − m·ω²) times the radius of its point.
#[test]
fn a_tether_follows_its_point_on_a_turning_body() {
    let (spin, stiffness, arm) = (2.0, 8.0, 0.3);
    let mut crank = fixed(Shape::Sphere { radius: 0.01 }, [0.0; 3]);
    crank.spin[2] = spin;
    let radius = arm * stiffness / (stiffness - spin * spin);
    let mut scene = lone_particle([radius, 0.0, 0.0], [0.0, spin * radius, 0.0], vec![crank]);
    let mut tether = Spring::new(particles(&[0]), SpringEnd::Body(0), stiffness);
    (tether.points[1], tether.length) = ([arm, 0.0, 0.0], Some(0.0));
    (scene.springs, scene.gravity) = (vec![tether], [0.0; 3]);
    scene.settings.integrator = Integrator::Rk4;
    for engine in engines() {
        let run = Run::new(&*engine, std::slice::from_ref(&scene), 500);
        assert_near(
            &*engine,
            run.position(0),
            [radius * 1_f64.cos(), radius * 1_f64.sin(), 0.0],
            1e-5,
        );
    }
}
