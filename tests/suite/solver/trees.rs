//! Trees of hinges, slides and welds, which are solved without a matrix.

use stiction::engine::CpuEngine;
use stiction::scene::{Coupling, JointKind, Scene};

use super::jointed::*;
use super::rig::*;

/// Ten links with every law, and some joints written from the outer body to the inner one. It hangs on a
/// turning base unless it `floats`. The last two joints are hinges with no law, on one link.
fn tree(random: &mut Random, floats: bool) -> Scene {
    use JointKind::{Hinge, Slide, Weld};
    let (mut shape, mut tips) = (Random(1), vec![[0.0; 3]]);
    let (mut bars, mut joints) = (vec![block([0.05; 3], [0.0; 3])], Vec::new());
    (bars[0].fixed, bars[0].spin) = (!floats, random.vector(1.0));
    for link in 1..=10 {
        let inner = match link {
            1 => 0,
            2..9 => shape.between(1.0, link as f64) as usize,
            _ => 8,
        };
        tips.push(add(tips[inner], random.vector(0.2)));
        bars.push(bar(tips[inner], tips[link], random.between(0.3, 3.0), 0.015));
        let kind = if link > 8 { Hinge } else { [Hinge, Hinge, Slide, Weld][link % 4] };
        let [parent, child] = if link % 3 == 2 { [link, inner] } else { [inner, link] };
        let mut own = joint(kind, Some(parent), child, tips[inner], random.vector(1.0));
        if kind != Weld && link < 9 {
            own = rough(own, 0.2, 0.1);
            (own.damping, own.armature, own.limits) = (0.3, 0.002, Some([-0.1, 0.1]));
            own.drive = servo(random.between(-0.2, 0.2), 300.0, 1.0);
        }
        joints.push(own);
    }
    mechanism(bars, joints)
}

#[test]
fn a_tree_moves_as_it_does_when_a_coupling_takes_it_to_the_matrix() {
    let mut random = Random(230);
    for floats in [false, true] {
        let mut scenes = [Vec::new(), Vec::new()];
        for _ in 0..4 {
            let mut welded = tree(&mut random, floats);
            let mut coupled = welded.clone();
            // A joint that follows another by a ratio of zero is as good as a weld.
            (welded.joints[9].kind, coupled.joints[9].follows) =
                (JointKind::Weld, Some(Coupling::new(8, 0.0)));
            scenes[0].push(welded);
            scenes[1].push(coupled);
        }
        let exact = run(&CpuEngine::f64(), &scenes[1], 60, 60);
        for engine in engines() {
            let bound = if engine.name() == "cpu64" { 1e-8 } else { 1e-4 };
            for (history, exact) in run(engine.as_ref(), &scenes[0], 60, 60).iter().zip(&exact) {
                for body in 0..=10 {
                    let way = sub(history.end(body).position, exact.end(body).position);
                    history.below("the distance between the two", length(way), bound);
                }
                let force = sub(history.last_joint(0).force, exact.last_joint(0).force);
                history.below("the difference of their forces", length(force), 1e4 * bound);
            }
        }
    }
}

#[test]
fn driven_gimbals_with_nearly_massless_rings_hold_together() {
    let arm = |random: &mut Random| {
        let (mut bars, mut joints, mut from) = (Vec::new(), Vec::new(), [0.0; 3]);
        for link in 0..12usize {
            let (size, mass) = if link % 3 < 2 { (1e-3, 3e-4) } else { (0.2, 2.0) };
            let to = add(from, random.vector(size));
            bars.push(bar(from, to, mass, 2e-3f64.max(size / 15.0)));
            let own = joint(JointKind::Hinge, link.checked_sub(1), link, from, random.vector(1.0));
            let mut own = rough(own, 0.02, 0.01);
            (own.damping, own.limits, own.drive) = (0.1, Some([-0.3, 0.3]), servo(0.0, 100.0, 1.0));
            joints.push(own);
            from = to;
        }
        mechanism(bars, joints)
    };
    let histories = sweep(231, 16, 120, 4, arm);
    for (history, exact) in histories.iter().zip(histories[..16].iter().cycle()) {
        history.below("the gap", history.widest_gap(), 1e-6);
        let way = sub(history.end(11).position, exact.end(11).position);
        history.below("the tip's distance from that on cpu64", length(way), 1e-3);
    }
}

#[test]
fn a_tree_falls_freely_without_bending() {
    let histories = sweep(232, 2, 240, 240, |random| {
        let mut scene = chain(12, random.vector(0.3), JointKind::Hinge);
        scene.joints.remove(0);
        scene
    });
    for history in histories {
        for link in 0..12 {
            history.near("the drop", history.moved(link)[2], -G / 2.0, 2e-6);
            history.below("the turn", history.turned(link), 1e-6);
        }
    }
}

#[test]
fn a_tree_s_only_locked_body_keeps_its_locked_axes() {
    let histories = sweep(233, 2, 60, 60, |random| {
        let mut scene = chain(2, level(random.between(-0.5, 0.5), 0.3), JointKind::Hinge);
        scene.joints.remove(0);
        scene.joints[0] = rough(scene.joints[0].clone(), 0.01, 0.01);
        scene.bodies[0].locked = [false, false, true, true, true, true];
        scene
    });
    for history in histories {
        history.below("the locked link's turn", history.turned(0), 1e-6);
        history.below("its drop", history.moved(0)[2].abs(), 1e-6);
        assert!(history.turned(1) > 0.3, "{}: the other link has not swung", history.label);
    }
}
