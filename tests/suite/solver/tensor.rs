//! A full inertia tensor, and points that are given in a body's axes.

use std::f64::consts::TAU;

use stiction::engine::{Channel, Chunk, Plan, Probe, Samples};
use stiction::scene::{Action, Body, Event, Load, Quat, Scene, Spring, SpringEnd, Target};

use super::assembly::*;
use super::rig::*;

#[test]
fn a_lopsided_dumbbell_tumbles_with_constant_energy_and_angular_momentum() {
    for history in sweep(121, 6, 1200, 1200, |random| {
        let ends = [ball(0.05, random.vector(0.2)), block([0.02, 0.05, 0.08], random.vector(0.2))];
        let mut dumbbell = turned(assembled(ends), random.vector(3.0));
        dumbbell.spin = random.vector(8.0);
        let mut scene = scene(0.5, [dumbbell]);
        scene.gravity = [0.0; 3];
        scene
    }) {
        let (energy, momentum) = (history.energy(0), history.momentum(0, 0));
        history.near("the energy", history.energy(1), energy, 1e-4 * energy);
        let change = length(sub(history.momentum(1, 0), momentum));
        history.below("the change of momentum", change, 1e-4 * length(momentum));
    }
}

/// A plain box under a load, a blow and two springs, all off its centre. With `axes` it is the same
/// box, described in axes that this rotation takes to its own.
fn pestered(axes: Option<Quat>) -> Scene {
    let own = turned(block([0.1, 0.06, 0.03], [0.0, 0.0, 0.5]), [0.3, -0.5, 0.2]);
    let mut described = own.clone();
    let back = inverse(axes.unwrap_or([1.0, 0.0, 0.0, 0.0]));
    if let Some(axes) = axes {
        let mut piece = own.clone();
        piece.orientation = back;
        described = assembled([piece]);
        described.orientation = compose(own.orientation, axes);
    }
    let mut scene = scene_of_parts(0.5, [described, ball(0.05, [0.5, 0.0, 0.5])]);
    let mut load = Load::new(Target::Body(0), [1.0, 0.5, 0.0]);
    load.point = rotate(back, [0.05, 0.0, 0.02]);
    let (linear, point) = ([0.0, 0.1, 0.1], rotate(back, [0.0, 0.04, -0.03]));
    let blow = Action::Impulse { linear, point, angular: [0.0; 3] };
    let mut near = Spring::new(Target::Body(0), SpringEnd::Point([0.0, 0.0, 1.0]), 200.0);
    near.points[0] = rotate(back, [0.02, 0.01, 0.03]);
    let mut far = Spring::new(Target::Body(1), SpringEnd::Body(0), 20.0);
    (far.points[1], far.damping) = (rotate(back, [0.1, 0.0, 0.0]), 0.5);
    (scene.loads, scene.springs) = (vec![load], vec![near, far]);
    scene.events.push(Event::new(20, Target::Body(0), blow));
    scene
}

#[test]
fn a_body_moves_the_same_in_whatever_axes_it_is_described() {
    let mut random = Random(122);
    let axes = [(); 4].map(|()| random.orientation());
    for engine in engines() {
        let plain = run(engine.as_ref(), &[pestered(None)], 120, 120)[0].end(0);
        let scenes = axes.map(|axes| pestered(Some(axes)));
        for (history, axes) in run(engine.as_ref(), &scenes, 120, 120).iter().zip(axes) {
            let end = history.end(0);
            let [_, turn @ ..] =
                compose(end.orientation, inverse(compose(plain.orientation, axes)));
            history.below("the distance", length(sub(end.position, plain.position)), 1e-5);
            history.below("the angle", 2.0 * length(turn), 1e-4);
        }
    }
}

#[test]
fn a_point_of_action_that_is_tabulated_is_in_the_bodys_own_axes_too() {
    let mut random = Random(123);
    let scenes = [(); 3].map(|()| pestered(Some(random.orientation())));
    let mut plan = Plan::default();
    plan.probes = vec![Probe::Spin(0)];
    let knot = (0..3).flat_map(|axis| scenes.iter().map(move |scene| scene.loads[0].point[axis]));
    let drives = Vec::from_iter(knot).repeat(41);
    for engine in engines() {
        let spins = |channels: &[Channel]| {
            let (mut plan, mut samples) = (plan.clone(), Samples::default());
            plan.channels = channels.to_vec();
            let mut chunk = Chunk::new(40, &plan.probes, &[40]);
            chunk.drives = &drives[..channels.len() * drives.len()];
            engine.start(&scenes, &plan).unwrap().advance(&chunk, &mut samples).unwrap();
            samples
        };
        assert_eq!(spins(&[Channel::LoadPoint(0)]), spins(&[]), "{}", engine.name());
    }
}

fn on_springs(body: Body, points: [[f64; 3]; 2], stiffness: f64) -> Scene {
    let hold = |point| {
        let above = add(add(body.position, point), [0.0, 0.0, 1.0]);
        let mut spring = Spring::new(Target::Body(0), SpringEnd::Point(above), stiffness);
        spring.points[0] = point;
        spring
    };
    let springs = points.map(hold).to_vec();
    let mut scene = scene(0.5, [body]);
    (scene.springs, scene.gravity) = (springs, [0.0; 3]);
    scene
}

/// Two springs at ±a give the torque −(2·k·a²·θ + 2·c·a²·θ′).
#[test]
fn a_bar_on_two_springs_rocks_at_its_frequency_and_their_damping_slows_it() {
    let (arm, period, spin) = (0.2, 0.5, 0.01);
    let mut ratios = [0.0, 0.02].into_iter().cycle();
    for history in sweep(124, 2, 240, 30, |_| {
        let mut bar = block([0.25, 0.02, 0.02], [0.0; 3]);
        bar.spin[1] = spin;
        let (rate, each) = (TAU / period, bar.inertia[1] / (2.0 * arm * arm));
        let mut scene = on_springs(bar, [[-arm, 0.0, 0.0], [arm, 0.0, 0.0]], each * rate * rate);
        let damping = 2.0 * ratios.next().unwrap() * rate * each;
        scene.springs.iter_mut().for_each(|spring| spring.damping = damping);
        scene
    }) {
        let decay =
            history.scene.springs[0].damping * arm * arm / history.scene.bodies[0].inertia[1];
        for (sample, share) in [(2, -1.0), (4, 1.0), (8, 1.0)] {
            let expected = share * spin * libm::exp(-decay * sample as f64 / 8.0);
            history.near("the spin", history.samples[sample][0].spin[1], expected, 2e-3 * spin);
        }
    }
}
