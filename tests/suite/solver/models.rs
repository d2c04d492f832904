//! The friction models side by side: what they share, and what sets each apart.

use stiction::scene::{Cone, ContactFriction, FrictionMode, Load, Scene, Shape, Target};

use super::rig::*;

type Model = (ContactFriction, FrictionMode);
const PATCH: Model = (ContactFriction::Patch, FrictionMode::FixedNormal);
const ANCHORS: Model = (ContactFriction::Anchors, FrictionMode::FixedNormal);
const POINT: Model = (ContactFriction::Point, FrictionMode::FixedNormal);
const COUPLED: Model = (ContactFriction::Point, FrictionMode::Coupled);
const CONVEX: Model = (ContactFriction::Point, FrictionMode::Convex);

fn under((friction, mode): Model, mut scene: Scene) -> Scene {
    (scene.settings.friction, scene.settings.friction_mode) = (Some(friction), mode);
    scene
}

/// The slope of a tilted scene, and its floor's normal.
fn slope_of(history: &History) -> (f64, [f64; 3]) {
    let normal = rotate(history.scene.bodies[0].orientation, [0.0, 0.0, 1.0]);
    (normal[2].acos(), normal)
}

#[test]
fn every_model_holds_a_box_below_the_limit() {
    for model in [ANCHORS, POINT, COUPLED, CONVEX] {
        for history in sweep(1, 8, 240, 120, |random| {
            let mu = random.between(0.2, 1.2);
            let mut scene = resting_box(random, mu, ground());
            surfaces(&mut scene, |surface| surface.kinetic_friction = 0.6 * mu);
            tilt(&mut scene, (0.95 * mu).atan(), random.angle());
            under(model, scene)
        }) {
            let creep = sub(history.end(1).position, history.samples[1][1].position);
            history.below(&format!("the creep under {model:?}"), length(creep), 1e-7);
        }
    }
}

#[test]
fn past_the_limit_every_model_slides_with_the_kinetic_coefficient() {
    for model in [ANCHORS, POINT, COUPLED] {
        for history in sweep(2, 8, 120, 60, |random| {
            let mu = random.between(0.2, 1.2);
            let mut scene = resting_box(random, mu, ground());
            surfaces(&mut scene, |surface| surface.kinetic_friction = 0.6 * mu);
            tilt(&mut scene, (1.05 * mu).atan(), random.angle());
            under(model, scene)
        }) {
            let (slope, kinetic) =
                (slope_of(&history).0, history.scene.bodies[1].surface.kinetic_friction);
            let gained = length(sub(history.end(1).velocity, history.samples[1][1].velocity));
            let expected = G * (slope.sin() - kinetic * slope.cos()) * 60.0 * DT;
            history.near(&format!("the gain under {model:?}"), gained, expected, 1e-3 * expected);
        }
    }
}

#[test]
fn with_sweeps_alone_points_creep_and_anchors_rest_at_an_offset_that_falls_as_one_over_beta() {
    let cold = |model: Model, seed: u64, beta: f64| {
        let mut random = Random(seed);
        let mut scene = resting_box(&mut random, 0.5, ground());
        tilt(&mut scene, (0.95 * 0.5f64).atan(), random.angle());
        let settings = &mut scene.settings;
        (settings.warm_start, settings.direct) = (false, false);
        (settings.iterations, settings.anchor_beta) = (4, beta);
        under(model, scene)
    };
    for engine in engines() {
        for seed in 0..4 {
            let scenes = [0.0, 0.05, 0.2, 0.5].map(|beta| cold(ANCHORS, seed, beta));
            let histories = run(engine.as_ref(), &scenes, 480, 240);
            // Without memory, each step leaves the velocity ε.
            let left = length(histories[0].end(1).velocity);
            assert!(left > 1e-6, "{}: the sweeps converged", histories[0].label);
            for history in &histories[1..] {
                let offset = left * DT / history.scene.settings.anchor_beta;
                history.near("the offset", length(history.moved(1)), offset, 0.2 * offset);
                let creep = sub(history.end(1).position, history.samples[1][1].position);
                history.below("the creep in the last second", length(creep), 0.01 * left);
            }
            let history = &run(engine.as_ref(), &[cold(POINT, seed, 0.2)], 480, 240)[0];
            let [first, whole] = [1, 2].map(|at| {
                length(sub(history.samples[at][1].position, history.samples[0][1].position))
            });
            assert!(first > 1e-6, "{}: the sweeps converged", history.label);
            history.near("the creep", whole, 2.0 * first, 0.1 * first);
        }
    }
}

#[test]
fn two_anchors_resist_a_spin_with_half_of_the_load_at_each_end_of_a_diagonal() {
    for history in sweep(3, 8, 24, 12, |random| {
        let size = [random.between(0.05, 0.2), random.between(0.05, 0.2), 0.02];
        let mut scene = scene(random.between(0.1, 0.4), [ground(), block(size, [0.0, 0.0, 0.02])]);
        scene.bodies[1].spin = [0.0, 0.0, 30.0];
        under(ANCHORS, scene)
    }) {
        let body = &history.scene.bodies[1];
        let Shape::Box { half_extents: [x, y, _] } = body.shape else { unreachable!() };
        let slowing = (history.samples[1][1].spin[2] - history.end(1).spin[2]) / (12.0 * DT);
        let arm = slowing * body.inertia[2] / (body.surface.friction * body.mass * G);
        history.near("the arm", arm, x.hypot(y), 1e-3 * arm);
    }
}

/// A box on a floor, pulled along at a steady speed by as much as its friction.
fn dragged(random: &mut Random, mu: f64) -> Scene {
    let mut scene = resting_box(random, mu, ground());
    let (heading, speed) = (random.angle(), random.between(0.05, 1.0));
    scene.bodies[1].velocity = level(heading, speed);
    scene.loads.push(Load::new(Target::Body(1), level(heading, mu * G * scene.bodies[1].mass)));
    scene
}

#[test]
fn under_the_convex_law_a_sliding_box_glides_by_mu_v_dt_and_under_the_others_it_does_not() {
    for model in [CONVEX, COUPLED, ANCHORS] {
        for history in sweep(4, 8, 360, 360, |random| {
            let mu = random.between(0.1, 1.0);
            under(model, dragged(random, mu))
        }) {
            let mu = history.scene.bodies[1].surface.friction;
            let glide = mu * length(history.end(1).velocity) * DT;
            assert!(glide > 1e-5, "{}: the box has stopped", history.label);
            let expected = if model == CONVEX { glide } else { 0.0 };
            history.near(
                &format!("the lift under {model:?}"),
                history.moved(1)[2],
                expected,
                0.01 * glide,
            );
        }
    }
}

#[test]
fn on_a_pyramid_the_convex_law_glides_by_the_friction_that_its_heading_meets() {
    for (cone, reach) in [(Cone::Inscribed, 0.5f64.sqrt()), (Cone::Circumscribed, 2f64.sqrt())] {
        for history in sweep(5, 4, 360, 360, |random| {
            let mut scene = scene(0.4, [ground(), block([0.1, 0.1, 0.01], [0.0, 0.0, 0.01])]);
            let diagonal = std::f64::consts::FRAC_PI_4;
            scene.bodies[1].velocity = level(diagonal, random.between(0.1, 1.0));
            let pull = level(diagonal, reach * 0.4 * G * scene.bodies[1].mass);
            scene.loads.push(Load::new(Target::Body(1), pull));
            scene.settings.cone = cone;
            under(CONVEX, scene)
        }) {
            let glide = reach * 0.4 * length(history.end(1).velocity) * DT;
            history.near("the lift", history.moved(1)[2], glide, 0.02 * glide);
        }
    }
}

#[test]
fn under_every_model_with_corners_a_compliant_box_sinks_by_its_weight_over_four_springs() {
    for model in [ANCHORS, COUPLED, CONVEX, PATCH] {
        for history in sweep(6, 4, 480, 480, |random| {
            let mut scene = resting_box(random, 0.5, ground());
            scene.settings.compliance = random.between(1e-5, 1e-4) / scene.bodies[1].mass;
            under(model, scene)
        }) {
            let sag = history.scene.bodies[1].mass * G * history.scene.settings.compliance / 4.0;
            history.near(
                &format!("the sag under {model:?}"),
                -history.moved(1)[2],
                sag,
                0.01 * sag,
            );
        }
    }
}

#[test]
fn under_every_model_rolling_friction_slows_a_ball_at_five_sevenths_of_its_share_of_gravity() {
    for model in [ANCHORS, COUPLED, CONVEX] {
        for history in sweep(7, 4, 120, 60, |random| {
            let mut scene = scene(0.5, [ground(), ball(0.05, [0.0, 0.0, 0.05])]);
            let (velocity, arm) = (level(random.angle(), 1.0), random.between(5e-4, 2e-3));
            surfaces(&mut scene, |surface| surface.rolling_friction = arm);
            (scene.bodies[1].velocity, scene.bodies[1].spin) =
                (velocity, cross([0.0, 0.0, 20.0], velocity));
            under(model, scene)
        }) {
            let lost = length(sub(history.end(1).velocity, history.samples[1][1].velocity));
            let expected =
                5.0 / 7.0 * G * history.scene.bodies[1].surface.rolling_friction / 0.05 * 60.0 * DT;
            history.near(&format!("the loss under {model:?}"), lost, expected, 1e-3 * expected);
        }
    }
}

/// A rod that falls straight down on one end, which friction can hold: it keeps its angular momentum
/// about that point. Solved in turn, load and friction would take many sweeps to find this.
#[test]
fn the_patch_and_the_coupled_law_plant_a_leaning_rods_end_in_one_sweep() {
    for model in [PATCH, COUPLED] {
        for history in sweep(8, 8, 1, 1, |random| {
            let (lean, radius, half_length) = (random.between(0.3, 1.2), 0.005, 0.5);
            let height = half_length * f64::cos(lean) + radius;
            let rod = body(Shape::Capsule { radius, half_length }, [0.0, 0.0, height]);
            let mut scene =
                scene(random.between(1.5, 5.0), [ground(), turned(rod, [0.0, lean, 0.0])]);
            (scene.gravity, scene.bodies[1].velocity) = ([0.0; 3], [0.0, 0.0, -0.01]);
            scene.settings.iterations = 1;
            under(model, scene)
        }) {
            let rod = &history.scene.bodies[1];
            let (out, up) = (rotate(rod.orientation, [0.0, 0.0, 0.5])[0], rod.position[2]);
            let spin = rod.mass * 0.01 * out / (rod.inertia[1] + rod.mass * (out * out + up * up));
            history.near(
                &format!("the spin under {model:?}"),
                history.end(1).spin[1],
                spin,
                1e-3 * spin,
            );
        }
    }
}

#[test]
fn under_no_model_does_a_rod_that_skids_on_its_end_gain_energy_with_mu_up_to_five() {
    for model in [PATCH, ANCHORS, POINT, COUPLED, CONVEX] {
        for history in sweep(9, 16, 120, 1, |random| {
            let (lean, radius, half_length) = (random.between(0.2, 1.3), 0.02, 0.5);
            let height = half_length * f64::cos(lean) + radius + 1e-3;
            let rod = body(Shape::Capsule { radius, half_length }, [0.0, 0.0, height]);
            let mut scene =
                scene(random.between(1.5, 5.0), [ground(), turned(rod, [0.0, lean, 0.0])]);
            scene.bodies[1].velocity = [random.between(-3.0, 3.0), 0.0, 0.0];
            under(model, scene)
        }) {
            let most = (0..history.samples.len()).map(|at| history.energy(at)).fold(0.0, f64::max);
            history.below(&format!("the energy under {model:?}"), most, 1.01 * history.energy(0));
        }
    }
}
