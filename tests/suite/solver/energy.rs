//! Energy never grows without a source, and the solver owns up where it does.

use stiction::scene::Shape;

use super::rig::*;

/// The most that the energy exceeds the first sample's, as a share of that.
fn gain(history: &History) -> f64 {
    let energies = (0..history.samples.len()).map(|sample| history.energy(sample));
    energies.fold(0.0, f64::max) / history.energy(0) - 1.0
}

#[test]
fn an_elastic_box_keeps_its_energy_however_many_corners_strike() {
    let mut tilts = [0.0, 1e-3, 0.02, 0.1, 0.3, 1.0].into_iter().cycle();
    for history in sweep(1, 24, 60, 60, |random| {
        let mut falling = block([0.05, 0.04, 0.03], [0.0, 0.0, random.between(0.1, 0.12)]);
        falling.velocity = [0.0, 0.0, -3.0];
        let tilt = level(random.angle(), tilts.next().unwrap());
        let mut scene = scene(0.0, [ground(), turned(falling, tilt)]);
        surfaces(&mut scene, |surface| surface.restitution = 1.0);
        scene.gravity = [0.0; 3];
        scene
    }) {
        history.near("the energy kept", history.energy(1) / history.energy(0), 1.0, 0.01);
        assert!(history.end(1).velocity[2] > 0.0, "{}", history.label);
    }
}

/// A blow from a mass M at the speed V sends a mass m off at 2·V·M/(M + m).
#[test]
fn one_blow_is_elastic_even_if_the_light_body_leaves_faster_than_the_step_resolves() {
    for history in sweep(9, 4, 12, 12, |random| {
        let (mut heavy, light) = (ball(0.02, [-0.1, 0.0, 0.0]), ball(0.02, [0.0; 3]));
        heavy.set_mass(light.mass * 10f64.powf(random.between(1.0, 4.0)));
        heavy.velocity = [10.0, 0.0, 0.0];
        let mut scene = scene(0.0, [heavy, light]);
        surfaces(&mut scene, |surface| surface.restitution = 1.0);
        scene.gravity = [0.0; 3];
        scene
    }) {
        let expected = 20.0 / (1.0 + history.scene.bodies[1].mass / history.scene.bodies[0].mass);
        history.near("the speed", history.end(1).velocity[0], expected, 1e-5 * expected);
    }
}

/// Each bounce off the heavy ball adds twice its speed. The step resolves
/// a ball up to its radius in a step.
#[test]
fn a_light_ball_that_rattles_against_a_heavy_one_stays_as_slow_as_the_step_resolves() {
    let radius = 0.02;
    for history in sweep(10, 4, 480, 1, |random| {
        let mut light = ball(radius, [0.0, 0.0, random.between(0.1, 0.2)]);
        let mut heavy = ball(radius, [0.0, 0.0, 0.5]);
        heavy.set_mass(light.mass * 1e4);
        (light.velocity, heavy.velocity) = ([0.0, 0.0, 2.0], [0.0, 0.0, -0.2]);
        let mut scene = scene(0.0, [ground(), light, heavy]);
        surfaces(&mut scene, |surface| surface.restitution = 1.0);
        scene.gravity = [0.0; 3];
        scene
    }) {
        let speeds = history.samples.iter().map(|sample| length(sample[1].velocity));
        history.near("its top speed", speeds.fold(0.0, f64::max), radius / DT - 0.2, 0.25);
    }
}

/// No impulses could turn back all of its corners at once.
#[test]
fn an_elastic_lid_that_jams_in_a_narrow_shaft_gains_no_energy() {
    for history in sweep(11, 8, 240, 1, |random| {
        let wall = |[x, y]: [f64; 2]| {
            body(Shape::Plane { normal: [x, y, 0.0] }, [-0.16 * x, -0.16 * y, 0.0])
        };
        let mut lid = block([0.15, 0.15, 0.05], [0.0, 0.0, 0.1]);
        (lid.velocity, lid.spin) = (random.vector(1.5), random.vector(15.0));
        let walls = [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]].map(wall);
        let mut scene = scene(0.0, [lid, ground()].into_iter().chain(walls));
        surfaces(&mut scene, |surface| surface.restitution = 1.0);
        scene
    }) {
        history.below("the energy gained", gain(&history), 0.01);
    }
}

/// On the steady wobble of a thin disk, Ω²·sin α = 4·g/R, and nothing slips.
#[test]
fn a_wobbling_coin_keeps_its_energy() {
    for history in sweep(2, 2, 1000, 100, |random| {
        let (radius, half_length, tilt) = (0.04, 2e-4, random.between(0.4, 1.1));
        let (sine, cosine) = libm::sincos(tilt);
        let height = radius * sine + half_length * cosine;
        let mut coin = body(Shape::Cylinder { radius, half_length }, [0.0, 0.0, height]);
        coin.spin = scale([-cosine, 0.0, sine], (4.0 * G * sine / radius).sqrt());
        let mut scene = scene(1.0, [ground(), turned(coin, [0.0, tilt, 0.0])]);
        scene.dt = 1e-3;
        scene
    }) {
        history.near("the energy kept", history.energy(10) / history.energy(0), 1.0, 2e-3);
    }
}

#[test]
fn a_wire_that_spins_about_its_axis_falls_over() {
    for history in sweep(3, 3, 480, 4, |random| {
        let (radius, half_length, tilt) = (1e-3, 0.4, random.between(0.1, 0.3));
        let (sine, cosine) = libm::sincos(tilt);
        let height = half_length * cosine + radius * sine;
        let mut wire = body(Shape::Cylinder { radius, half_length }, [0.0, 0.0, height]);
        wire.spin = scale([sine, 0.0, cosine], random.between(3.0, 500.0));
        scene(0.5, [ground(), turned(wire, [0.0, tilt, 0.0])])
    }) {
        history.below("the gain", gain(&history), 0.01);
        history.below("its height", history.end(1).position[2], 0.01);
    }
}

#[test]
fn a_heavy_body_that_wedges_a_light_one_into_a_rough_corner_adds_no_energy() {
    for kind in 0..4 {
        for history in sweep(4, 3, 200, 2, |random| {
            let wall = body(Shape::Plane { normal: [1.0, 0.0, 0.0] }, [-0.15, 0.0, 0.0]);
            let light = turned(body(shape(kind, random), [0.0, 0.0, 0.18]), random.vector(1.0));
            let mut heavy = turned(block([0.08; 3], [0.05, 0.0, 0.55]), random.vector(1.0));
            heavy.set_mass(light.mass * 10f64.powf(random.between(2.0, 4.0)));
            scene(random.between(1.0, 3.0), [ground(), wall, light, heavy])
        }) {
            history.below("the gain", gain(&history), 0.01);
        }
    }
}

#[test]
fn the_solver_reports_the_energy_of_a_push_out_and_an_overlap_that_stays() {
    let mut cases = [(0.0, 50.0), (0.01, 50.0), (0.01, 0.0)].into_iter();
    for history in sweep(5, 3, 120, 120, |_| {
        let (depth, rate) = cases.next().unwrap();
        let mut scene = scene(0.5, [ground(), block([0.05; 3], [0.0, 0.0, 0.05 - depth])]);
        scene.settings.push_out_rate = rate;
        scene
    }) {
        let (mass, faults) = (history.scene.bodies[1].mass, history.faults);
        history.near(
            "the energy gained",
            faults.energy_gained,
            mass * G * history.moved(1)[2],
            1e-4,
        );
        let depth = 0.05 - history.scene.bodies[1].position[2];
        let stays = history.scene.settings.push_out_rate == 0.0;
        let expected = if stays { depth / 0.05 } else { 0.0 };
        history.near("the lasting overlap", faults.lasting_overlap, expected, 1e-4);
    }
}
