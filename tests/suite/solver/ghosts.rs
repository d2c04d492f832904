//! A body is touched by what it hits, and by nothing else.

use std::f64::consts::FRAC_PI_2;

use stiction::engine::CpuEngine;
use stiction::scene::{Body, Scene, Shape, Vec3};

use super::rig::*;

const UP: Vec3 = [0.0, 0.0, 1.0];

/// The body's furthest point along a unit direction, from its centre.
fn support(body: &Body, direction: Vec3) -> Vec3 {
    let own @ [x, y, z] = rotate(inverse(body.orientation), direction);
    let end = |half: f64| [0.0, 0.0, half.copysign(z)];
    let point = match body.shape {
        Shape::Box { half_extents } => std::array::from_fn(|i| half_extents[i].copysign(own[i])),
        Shape::Sphere { radius } => scale(own, radius),
        Shape::Capsule { radius, half_length } => add(scale(own, radius), end(half_length)),
        Shape::Cylinder { radius, half_length } => {
            add(scale([x, y, 0.0], radius / x.hypot(y).max(1e-12)), end(half_length))
        }
        _ => unreachable!("a plane has no furthest point"),
    };
    rotate(body.orientation, point)
}

fn weightless(mut scene: Scene, dt: f64) -> Scene {
    (scene.gravity, scene.dt) = ([0.0; 3], dt);
    scene
}

/// The change of a body's velocity along x and y, as a share of its speed.
fn kick(history: &History, body: usize) -> f64 {
    let before = history.scene.bodies[body].velocity;
    let [x, y, _] = sub(history.end(body).velocity, before);
    x.hypot(y) / length(before)
}

/// A body whose nearest point passes that of a fixed one at this distance along y, after 20 steps.
fn passing(random: &mut Random, kinds: [usize; 2], distance: f64) -> Scene {
    let [mut post, mut flier] = kinds.map(|kind| body(shape(kind, random), [0.0; 3]));
    (post.orientation, flier.orientation) = (random.orientation(), random.orientation());
    let (dt, heading) = (1.0 / random.between(60.0, 120.0), random.angle());
    flier.velocity = scale([heading.cos(), 0.0, heading.sin()], random.between(2.0, 10.0));
    let nearest = sub(support(&post, [0.0, 1.0, 0.0]), support(&flier, [0.0, -1.0, 0.0]));
    let before = scale(flier.velocity, dt * random.between(20.0, 21.0));
    flier.position = sub(add(nearest, [0.0, distance, 0.0]), before);
    weightless(scene(0.5, [fixed(post), flier]), dt)
}

#[test]
fn a_body_that_misses_another_by_a_millimetre_is_untouched_and_one_that_grazes_it_is_not() {
    for kinds in (0..4).flat_map(|a| (0..4).map(move |b| [a, b])) {
        let mut hits = true;
        let histories = sweep(70, 32, 30, 30, |random| {
            hits = !hits;
            passing(random, kinds, if hits { -1e-3 } else { 1e-3 })
        });
        for pair in histories.chunks(2) {
            pair[0].below(&format!("the kick of a miss of {kinds:?}"), kick(&pair[0], 1), 1e-6);
            assert!(kick(&pair[1], 1) > 1e-4, "{}: {kinds:?} passed through", pair[1].label);
        }
    }
}

#[test]
fn a_spinning_box_whose_corners_clear_the_floor_is_untouched() {
    for floor in [ground(), table(1.0)] {
        for history in sweep(71, 16, 30, 30, |random| {
            let size = [random.between(0.05, 0.2), 0.05, random.between(0.002, 0.05)];
            let place = [0.0, 0.0, size[0].hypot(size[2]) + 1e-3];
            let mut rotor = turned(block(size, place), [0.0, random.angle(), 0.0]);
            rotor.spin = [0.0, random.between(5.0, 50.0), 0.0];
            weightless(scene(0.5, [floor.clone(), rotor]), 1.0 / 60.0)
        }) {
            history.below("the speed", length(history.end(1).velocity), 1e-6);
        }
    }
}

/// Six by two tiles whose tops are at z = 0, with a seam along the x axis.
fn tiles() -> impl Iterator<Item = Body> {
    (0..12).map(|at| {
        let place = [0.2 * f64::from(at / 2), 0.6 * f64::from(at % 2) - 0.3, -0.05];
        block([0.1, 0.3, 0.05], place)
    })
}

/// It lies or stands on z = 0, or is about to land there in any pose.
fn slider(random: &mut Random, kind: usize, lands: bool) -> Body {
    let mut own = body(shape(kind, random), [0.0; 3]);
    let tilt = [0.0, FRAC_PI_2, random.between(0.0, 0.05), random.angle()];
    let tilt = tilt[random.between(0.0, if lands { 4.0 } else { 2.0 }) as usize];
    own = turned(turned(own, [tilt, 0.0, 0.0]), [0.0, 0.0, random.angle()]);
    let height = support(&own, UP)[2] + if lands { random.between(0.005, 0.06) } else { 0.0 };
    own.position = [random.between(0.05, 0.25), random.between(-0.1, 0.1), height];
    own.velocity = level(random.between(-0.2, 0.2), random.between(1.0, 3.0));
    own
}

#[test]
fn frictionless_tiles_cannot_change_the_speed_of_a_body_that_slides_or_lands_on_them() {
    for (kind, free) in (0..4).flat_map(|kind| [(kind, false), (kind, true)]) {
        let mut lands = true;
        for history in sweep(72, 16, 20, 20, |random| {
            lands = !lands;
            let mut bed = ground();
            bed.position[2] = -0.1;
            let floor = tiles().map(|tile| if free { tile } else { fixed(tile) });
            let mut scene = scene(0.0, [slider(random, kind, lands), bed].into_iter().chain(floor));
            scene.dt = 1.0 / 100.0;
            scene
        }) {
            let what = format!("the kick of shape {kind}, with free tiles: {free}");
            history.below(&what, kick(&history, 0), 1e-5);
        }
    }
}

#[test]
fn a_body_that_friction_drags_over_tiles_does_not_hop() {
    for kind in 0..4 {
        for history in sweep(73, 16, 120, 1, |random| {
            let mut own = slider(random, kind, false);
            while kind == 2 && support(&own, UP)[2] > 0.08 {
                // A capsule that stands would fall over.
                own = slider(random, kind, false);
            }
            own.velocity = scale(own.velocity, random.between(0.0, 0.2));
            let mut scene = scene(0.1, [own].into_iter().chain(tiles().map(fixed)));
            scene.gravity[0] = 3.0;
            scene
        }) {
            let rise = history.samples.iter().map(|all| all[0].velocity[2].abs());
            history.below(&format!("shape {kind}'s rise"), rise.fold(0.0, f64::max), 1e-3);
        }
    }
}

#[test]
fn a_box_rides_level_rollers() {
    for roller in [
        Shape::Cylinder { radius: 0.02, half_length: 0.2 },
        Shape::Capsule { radius: 0.02, half_length: 0.2 },
    ] {
        let mut driven = true;
        for history in sweep(74, 16, 60, 60, |random| {
            driven = !driven;
            let (speed, drop) = (random.between(0.2, 2.0), random.between(-0.02, 0.02).max(0.0));
            let place = [random.between(0.1, 0.2), 0.0, 0.03 + drop];
            let mut parcel =
                turned(block([0.1, 0.08, 0.03], place), [0.0, 0.0, random.between(-0.3, 0.3)]);
            parcel.velocity = [speed, 0.0, 0.0];
            let rollers = (0..18).map(|at| {
                let own = body(roller, [0.05 * f64::from(at), 0.0, -0.02]);
                let mut own = fixed(turned(own, [FRAC_PI_2, 0.0, 0.0]));
                own.spin = [0.0, if driven { speed / 0.02 } else { 0.0 }, 0.0];
                own
            });
            scene(if driven { 0.5 } else { 0.0 }, [parcel].into_iter().chain(rollers))
        }) {
            history.below("the kick", kick(&history, 0), 1e-5);
        }
    }
}

#[test]
fn a_paddle_sends_a_ball_off_at_twice_its_own_speed_along_its_normal_at_the_impact() {
    for history in sweep(75, 32, 50, 50, |random| {
        let (radius, turn) = (random.between(0.002, 0.02), random.between(0.05, 0.8));
        let mut paddle = fixed(block([0.4, random.between(0.001, 0.005), 0.03], [0.0; 3]));
        paddle.spin = [0.0, 0.0, turn * 60.0];
        let paddle = turned(paddle, [0.0, 0.0, -random.between(1.4, 2.2)]);
        let mut scene = scene(0.0, [paddle, ball(radius, [random.between(0.25, 0.38), 0.0, 0.0])]);
        surfaces(&mut scene, |surface| surface.restitution = 1.0);
        weightless(scene, 1.0 / 60.0)
    }) {
        let [paddle, ball] = &history.scene.bodies[..] else { unreachable!() };
        let (Shape::Box { half_extents }, Shape::Sphere { radius }) = (paddle.shape, ball.shape)
        else {
            unreachable!()
        };
        let angle = ((radius + half_extents[1]) / ball.position[0]).asin();
        let speed = 2.0 * paddle.spin[2] * ball.position[0] * angle.cos();
        let error = sub(history.end(1).velocity, level(FRAC_PI_2 - angle, speed));
        history.below("the error of the velocity", length(error) / speed, 0.01);
    }
}

#[test]
fn a_whirling_rod_or_plate_cuts_no_deeper_into_a_table_than_the_thinnest_half_extent() {
    for (kind, floor) in (0..3).flat_map(|kind| [(kind, ground()), (kind, table(1.0))]) {
        for history in sweep(76, 16, 60, 1, |random| {
            let thin = random.between(0.002, 0.01);
            let shape = [
                Shape::Box { half_extents: [thin, thin, 0.1] },
                Shape::Box { half_extents: [thin, 0.07, 0.1] },
                Shape::Capsule { radius: thin, half_length: 0.1 },
            ];
            let mut own = body(shape[kind], [0.0, 0.0, 0.14]);
            (own.orientation, own.spin) = (random.orientation(), random.vector(30.0));
            scene(0.5, [floor.clone(), own])
        }) {
            let mut own = history.scene.bodies[1].clone();
            let depths = history.samples.iter().map(|all| {
                own.orientation = all[1].orientation;
                support(&own, UP)[2] - all[1].position[2]
            });
            history.below(&format!("shape {kind}'s depth"), depths.fold(0.0, f64::max), 0.002);
        }
    }
}

#[test]
fn a_struck_body_is_not_driven_into_one_beyond_its_own_reach() {
    for kind in [0, 1] {
        for history in sweep(77, 16, 6, 1, |random| {
            let at = |x| [block([0.02; 3], [x, 0.0, 0.0]), ball(0.02, [x, 0.0, 0.0])][kind].clone();
            let mut hammer = at(-random.between(0.3, 0.45));
            hammer.velocity = [random.between(5.0, 10.0), 0.0, 0.0];
            hammer.set_mass(10.0 * hammer.mass);
            let wall =
                fixed(block([0.001, 0.2, 0.2], [0.061 + random.between(0.002, 0.03), 0.0, 0.0]));
            weightless(scene(0.0, [hammer, at(0.0), at(0.04), wall]), 1.0 / 60.0)
        }) {
            let depths =
                history.samples.iter().map(|all| all[2].position[0] + 0.021 - all[3].position[0]);
            history.below("the depth in the wall", depths.fold(0.0, f64::max), 1e-3);
        }
    }
}

#[test]
fn a_ball_that_does_not_bounce_stays_in_front_of_a_paddle_that_turns_up_to_most_of_a_radian_a_step()
{
    for history in sweep(78, 32, 12, 12, |random| {
        let mut paddle = fixed(block([1.0, 0.005, 0.03], [0.0; 3]));
        paddle.spin = [0.0, 0.0, random.between(0.4, 0.8) * 60.0];
        let paddle = turned(paddle, [0.0, 0.0, -random.between(1.4, 2.2)]);
        weightless(scene(0.0, [paddle, ball(0.014, [0.25, 0.0, 0.0])]), 1.0 / 60.0)
    }) {
        // One that rides to the tip has at least the tip's speed, ω·1 m, and one that passes through
        // less than half of it. A step of this size loses some at each turn of the normal.
        let spin = history.scene.bodies[0].spin[2];
        history.below(
            "the tip's speed over the ball's",
            spin / length(history.end(1).velocity),
            2.0,
        );
    }
}

#[test]
fn a_deck_of_cards_and_a_block_of_cubes_have_room_for_their_contacts() {
    let card = |at| block([0.04, 0.03, 1.5e-4], [0.0, 0.0, 3e-4 * (f64::from(at) + 0.5)]);
    let cube = |at: u32| {
        let [x, y, z] = [at % 4, at / 4 % 4, at / 16].map(|n| 0.0999 * f64::from(n));
        block([0.05; 3], [x, y, z + 0.05])
    };
    for bodies in [Vec::from_iter((0..40).map(card)), Vec::from_iter((0..64).map(cube))] {
        let mut scene = scene(0.5, bodies.into_iter().chain([ground()]));
        scene.dt = 1.0 / 60.0;
        for engine in engines() {
            run(engine.as_ref(), std::slice::from_ref(&scene), 1, 1);
        }
    }
}

#[test]
fn distant_bodies_enough_for_a_tree_of_bounds_change_no_bit_of_a_heap() {
    let mut random = Random(79);
    let heap = (0..20).map(|at| {
        let place = add(
            random.vector(0.05),
            [0.3 * f64::from(at % 4), 0.0, 0.2 + 0.35 * f64::from(at / 4)],
        );
        turned(body(shape(at as usize, &mut random), place), random.vector(2.0))
    });
    let few = scene(0.5, [ground()].into_iter().chain(heap));
    let mut many = few.clone();
    many.bodies.extend((0..100).map(|at| fixed(ball(0.1, [f64::from(at), 50.0, 1.0]))));
    let [few, many] = [few, many].map(|own| run(&CpuEngine::f32(), &[own], 150, 150).remove(0));
    assert_eq!(few.samples[1][..], many.samples[1][..21]);
}
