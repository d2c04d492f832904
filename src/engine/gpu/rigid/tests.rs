//! What the public API cannot ask for: either mapping, and any budget.

use super::super::stream::cut_short;
use super::harness::{Inspected, gpu};
use super::*;
use crate::engine::{Channel, Probe};
use crate::scene::{
    Action, Body, Cone, Event, Joint, JointKind, Load, Object, Pair, Part, Shape, Spring,
    SpringEnd, Target, math,
};

fn ground() -> Body {
    Body::new("ground", Shape::Plane { normal: [0.0, 0.0, 1.0] })
}

/// Layers of `side` × `side` bodies that are thrown together, under a force that swings. Each
/// layer is offset, so that a body rests on several.
fn pile(world: usize, side: usize, layers: usize, shapes: &[Shape]) -> Scene {
    let mut scene = Scene { bodies: vec![ground()], ..Scene::default() };
    for index in 0..side * side * layers {
        let noise = |size: f64| {
            [1.0, 2.3, 3.7].map(|rate| size * libm::sin(rate * (1 + index + 100 * world) as f64))
        };
        let [x, y, z] = [index % side, index / side % side, index / side / side].map(|n| n as f64);
        let mut body = Body::new("body", shapes[index % shapes.len()]);
        body.position = [0.102 * x + 0.03 * z, 0.102 * y + 0.03 * z, 0.051 + 0.103 * z];
        body.orientation = math::from_rotation_vector(noise(0.005));
        body.velocity = math::add(noise(0.3), [0.0, 0.0, -0.5 * z]);
        body.surface.kinetic_friction = 0.8 * body.surface.friction;
        scene.bodies.push(body);
    }
    scene.loads.push(Load::new(Target::Body(1), [0.0; 3]));
    scene.springs.push(Spring::new(Target::Body(2), SpringEnd::Body(5), 50.0));
    scene.events.push(Event::new(9, Target::Body(5), Action::Teleport([0.1, 0.1, 0.5])));
    scene
}

const STEPS: usize = 18;

fn within(budget: u32) -> Limits {
    Limits { budget, ..Limits::default() }
}

/// Every body's state and forces after every step.
fn history(scenes: &[Scene], mapping: Mapping, limits: Limits) -> (Samples, Batch) {
    let probes = (0..scenes[0].bodies.len()).flat_map(|body| {
        let object = Object::Body(body);
        let state = [Probe::Position, Probe::Orientation, Probe::Velocity, Probe::Spin];
        let forces = [Probe::NormalForce(object), Probe::FrictionForce(object)];
        state.map(|probe| probe(body)).into_iter().chain(forces)
    });
    let probes = probes.chain([Probe::Residual]);
    let plan =
        Plan { probes: probes.collect(), channels: vec![Channel::Force(0)], ..Plan::default() };
    let drives: Vec<f64> =
        (0..(STEPS + 1) * 3 * scenes.len()).map(|at| 5.0 * libm::sin(at as f64)).collect();
    let every_step: Vec<usize> = (0..=STEPS).collect();
    let chunk = Chunk { drives: &drives, ..Chunk::new(STEPS, &plan.probes, &every_step) };
    // Less room than usual, so that a small pile can run out of it.
    let model = Model { capacity: 10 * scenes[0].bodies.len(), ..Model::new(scenes, &plan) };
    let mut batch = Batch::new(model, scenes, &plan, Some(mapping), limits).unwrap();
    let mut samples = Samples::default();
    batch.advance(&chunk, &mut samples).unwrap();
    (samples, batch)
}

/// Checks that a workgroup with each of these budgets gives the results of one invocation.
fn fates_in_either_form(scenes: &[Scene], budgets: &[u32]) -> Vec<WorldStatus> {
    let (alone, mut batch) = history(scenes, Mapping::Invocation, Limits::default());
    let fates = batch.status().unwrap();
    for &budget in budgets {
        let (shared, mut batch) = history(scenes, Mapping::Workgroup, within(budget));
        // `Debug` prints enough digits to tell any two numbers apart, zeros of either sign too.
        assert!(format!("{shared:?}") == format!("{alone:?}"), "with a budget of {budget}");
        assert_eq!(batch.status().unwrap(), fates);
    }
    let weight_on_ground = -alone.get(15, STEPS, 0);
    assert!(weight_on_ground > 9.81 * scenes[0].bodies[1].mass, "{weight_on_ground}");
    fates
}

/// A layer has more boxes than a workgroup has invocations, so the first level overflows.
#[test]
fn a_workgroup_gives_a_pile_of_boxes_the_same_bits_as_one_invocation() {
    let Some(_) = gpu() else { return };
    let cube = [Shape::Box { half_extents: [0.05; 3] }];
    let mut scenes = [0, 1, 2].map(|world| pile(world, 6, 2, &cube));
    scenes[1].bodies[40].set_mass(50.0);
    scenes[2].bodies[30..].iter_mut().for_each(|body| body.position = [2.0, 0.0, 2.0]);
    // The smaller budget makes it pause within each long stage.
    let fates = fates_in_either_form(&scenes, &[BUDGET, 100]);
    assert_eq!(fates[..2], [WorldStatus::Ok, WorldStatus::Ok]);
    assert!(matches!(&fates[2], WorldStatus::Failed(why) if why.contains("contacts were dropped")));
}

#[test]
fn a_workgroup_gives_the_same_bits_with_round_shapes_bounces_and_point_friction() {
    let Some(_) = gpu() else { return };
    let shapes = [
        Shape::Box { half_extents: [0.05; 3] },
        Shape::Sphere { radius: 0.05 },
        Shape::Capsule { radius: 0.03, half_length: 0.02 },
    ];
    let scenes = [0, 1].map(|world| {
        let mut scene = pile(world, 4, 2, &shapes);
        scene.bodies[20].shape = Shape::Cylinder { radius: 0.05, half_length: 0.05 };
        for Body { surface, .. } in &mut scene.bodies {
            (surface.restitution, surface.rolling_friction) = (0.6, 0.002);
        }
        (scene.settings.anchor_beta, scene.settings.cone) = (0.0, Cone::Inscribed);
        scene
    });
    assert_eq!(fates_in_either_form(&scenes, &[BUDGET]), [WorldStatus::Ok, WorldStatus::Ok]);
}

#[test]
fn a_workgroup_gives_the_same_bits_with_parts_and_excluded_pairs() {
    let Some(_) = gpu() else { return };
    let scenes = [0, 1].map(|world| {
        let mut scene = pile(world, 3, 2, &[Shape::Box { half_extents: [0.05; 3] }]);
        for body in scene.bodies[1..].iter_mut().step_by(2) {
            let half = Geometry::Primitive(Shape::Box { half_extents: [0.025, 0.05, 0.05] });
            let half =
                |x| Part { position: [x, 0.0, 0.0], ..Part::new(half.clone(), body.surface) };
            body.parts = vec![half(-0.025), half(0.025)];
        }
        // It strikes the others hard enough to send them beyond their reach.
        scene.bodies[14].velocity = [4.0, 0.0, -4.0];
        scene.springs[0].points = [[0.05, 0.0, 0.0], [0.0, 0.0, 0.05]];
        let pair = Pair::new(Object::Body(1), Object::Body(10), scene.bodies[1].surface);
        scene.pairs.push(Pair { collide: false, ..pair });
        scene
    });
    assert_eq!(fates_in_either_form(&scenes, &[BUDGET, 100]), [WorldStatus::Ok, WorldStatus::Ok]);
}

#[test]
fn worlds_that_outgrow_a_buffer_go_on_in_halves_with_the_same_bits() {
    let Some(_) = gpu() else { return };
    let cube = [Shape::Box { half_extents: [0.05; 3] }];
    let scenes = [0, 1, 2, 3, 4].map(|world| pile(world, 3, 4, &cube));
    for mapping in [Mapping::Invocation, Mapping::Workgroup] {
        let (whole, batch) = history(&scenes, mapping, Limits::default());
        let binding = batch.partitions[0].contacts.size() as usize / 2;
        let model = Model::new(&scenes, &Plan::default());
        assert!(partition::most_worlds(&model, &scenes[0], binding) >= scenes.len());
        let (halved, parted) = history(&scenes, mapping, Limits { binding, ..Limits::default() });
        assert!(batch.partitions.len() == 1 && parted.partitions.len() > 1);
        assert!(format!("{halved:?}") == format!("{whole:?}"), "{mapping:?}");
    }
}

#[test]
fn a_thousand_worlds_of_64_bodies_start_as_one_partition_even_under_the_least_limit() {
    for side in [3, 4] {
        let scenes = [pile(0, side, side, &[Shape::Box { half_extents: [0.05; 3] }])];
        let (model, least) = (Model::new(&scenes, &Plan::default()), wgpu::Limits::default());
        let binding = least.max_storage_buffer_binding_size as usize;
        let most = partition::most_worlds(&model, &scenes[0], binding);
        assert!(most >= 1024, "{most} worlds of {side}³ bodies");
    }
}

/// A slab of a tonne on 4 × 4 legs of 10 g. It comes first, so its row and column fill the matrix, which
/// outgrows its first room.
#[test]
fn newtons_method_holds_a_slab_on_light_legs_with_the_same_bits_however_often_it_pauses() {
    let Some(_) = gpu() else { return };
    let block = |half_extents, position, mass| {
        let mut body = Body { position, ..Body::new("block", Shape::Box { half_extents }) };
        body.set_mass(mass);
        body
    };
    let mut bodies = vec![ground(), block([0.5, 0.5, 0.05], [0.3, 0.3, 0.15], 1000.0)];
    for leg in 0..16 {
        let [x, y] = [leg % 4, leg / 4].map(|place| 0.2 * f64::from(place));
        bodies.push(block([0.02, 0.02, 0.05], [x, y, 0.05], 0.01));
    }
    let scenes = [Scene { bodies, ..Scene::default() }];
    let probes = vec![Probe::Position(1), Probe::NormalForce(Object::Body(0)), Probe::Residual];
    let plan = Plan { probes, ..Plan::default() };
    let forms =
        [(Mapping::Invocation, BUDGET), (Mapping::Invocation, 100), (Mapping::Workgroup, BUDGET)];
    let [first, others @ ..] = forms.map(|(mapping, budget)| {
        let mut batch =
            Batch::new(Model::new(&scenes, &plan), &scenes, &plan, Some(mapping), within(budget))
                .unwrap();
        let mut samples = Samples::default();
        batch.advance(&Chunk::new(4, &plan.probes, &[4]), &mut samples).unwrap();
        assert_eq!(batch.partitions[0].job.matrix_room, 17 * 18 / 2);
        samples
    });
    let (sunk, weight) = (0.15 - first.get(2, 0, 0), scenes[0].gravity[2] * 1000.16);
    assert!(sunk.abs() < 1e-7, "{sunk}");
    assert!((first.get(5, 0, 0) / weight - 1.0).abs() < 1e-4, "{}", first.get(5, 0, 0));
    others.iter().for_each(|other| assert_eq!(format!("{other:?}"), format!("{first:?}")));
}

/// Cubes in a row along x, each hinged to the one that `parent` gives.
fn linked(links: usize, parent: impl Fn(usize) -> Option<usize>) -> Scene {
    let mut scene = Scene::default();
    for link in 0..links {
        let [middle, end] = [0.05, 0.0].map(|x| [0.1 * link as f64 + x, 0.0, 0.0]);
        let cube = Body::new("link", Shape::Box { half_extents: [0.02; 3] });
        scene.bodies.push(Body { position: middle, ..cube });
        let axis = [0.0, 1.0, 0.0];
        scene.joints.push(Joint::new("pin", JointKind::Hinge, parent(link), link, end, axis));
    }
    scene
}

/// Each joint's position after three steps.
fn joints_after(scenes: &[Scene], budget: u32) -> Samples {
    let probes = (0..scenes[0].joints.len()).map(Probe::JointPosition).collect();
    let (plan, mut samples) = (Plan { probes, ..Plan::default() }, Samples::default());
    let model = Model::new(scenes, &plan);
    let mut batch =
        Batch::new(model, scenes, &plan, Some(Mapping::Invocation), within(budget)).unwrap();
    batch.advance(&Chunk::new(3, &plan.probes, &[3]), &mut samples).unwrap();
    samples
}

#[test]
fn the_largest_mechanisms_have_the_same_bits_however_often_they_pause() {
    let Some(_) = gpu() else { return };
    let chain = linked(MAX_JOINTS, |link| link.checked_sub(1));
    let star = linked(44, |link| (link > 0).then_some(0));
    let pendulums = linked(MAX_JOINTS, |_| None);
    for scene in [chain, star, pendulums] {
        assert_eq!(unsupported(&scene), None);
        // Their frictions take the worlds through different rounds.
        let scenes = [0.0, 1e-3, 1e-2].map(|friction| {
            let mut own = scene.clone();
            for joint in own.joints.iter_mut().take(3) {
                (joint.friction, joint.kinetic_friction) = (friction, friction);
            }
            own
        });
        let whole = joints_after(&scenes, BUDGET);
        assert!(whole.get(0, 0, 0) > 1e-5, "the first link falls");
        assert!(format!("{whole:?}") == format!("{:?}", joints_after(&scenes, 1000)));
    }
}

#[test]
fn a_larger_mechanism_is_refused() {
    let chain = unsupported(&linked(MAX_JOINTS + 1, |link| link.checked_sub(1))).unwrap();
    assert_eq!(chain, "the scene has 129 joints, and `gpu` takes up to 128");
    let star = unsupported(&linked(45, |link| (link > 0).then_some(0))).unwrap();
    assert!(star.contains("1035 blocks, and the limit is 1024"), "{star}");
}

#[test]
fn workgroups_take_few_worlds_of_many_bodies_and_only_on_a_real_card() {
    let model =
        |side| Model::new(&[pile(0, side, 2, &[Shape::Sphere { radius: 0.05 }])], &Plan::default());
    let mut few = model(2);
    few.bodies.truncate(4);
    assert_eq!(Mapping::for_batch(&model(3), 1, false), Mapping::Workgroup);
    assert_eq!(Mapping::for_batch(&model(3), 16_384, false), Mapping::Invocation);
    assert_eq!(Mapping::for_batch(&few, 1, false), Mapping::Invocation);
    assert_eq!(Mapping::for_batch(&model(3), 1, true), Mapping::Invocation);
}

#[test]
fn worlds_that_are_spread_over_workgroups_have_the_same_bits() {
    let Some(_) = gpu() else { return };
    let cube = [Shape::Box { half_extents: [0.05; 3] }];
    let scenes = [0, 1, 2, 3, 4].map(|world| pile(world, 2, 2, &cube));
    let [together, others @ ..] = [1, 2, 5].map(|spread| {
        let limits = Limits { spread: Some(spread), ..Limits::default() };
        let (samples, batch) = history(&scenes, Mapping::Invocation, limits);
        assert_eq!(batch.partitions[0].group_worlds(), scenes.len().div_ceil(spread));
        format!("{samples:?}")
    });
    assert!(others.iter().all(|own| *own == together));
}

#[test]
fn each_collider_of_a_body_has_its_own_contact_and_they_ignore_each_other() {
    let Some(_) = gpu() else { return };
    // 33 colliders need two words in a row of the broad phase, where 17 bodies need one.
    let mut cube = Body::new("cube", Shape::Box { half_extents: [0.1; 3] });
    cube.parts = vec![cube.colliders()[0].clone(); 2];
    let cube = |at: u32| Body { position: [f64::from(at), 0.0, 0.1], ..cube.clone() };
    let bodies = [ground()].into_iter().chain((0..16).map(cube)).collect();
    let scenes = [Scene { bodies, ..Scene::default() }];
    let weight = -scenes[0].gravity[2] * scenes[0].bodies[16].mass;
    let plan = Plan { probes: vec![Probe::NormalForce(Object::Body(16))], ..Plan::default() };
    for mapping in [Mapping::Invocation, Mapping::Workgroup] {
        let model = Model::new(&scenes, &plan);
        let mut batch =
            Inspected(Batch::new(model, &scenes, &plan, Some(mapping), within(BUDGET)).unwrap());
        let mut samples = Samples::default();
        batch.0.advance(&Chunk::new(16, &plan.probes, &[16]), &mut samples).unwrap();
        assert_eq!(batch.read().cache(0).len(), 32);
        let support = samples.get(2, 0, 0) / weight;
        assert!((support - 1.0).abs() < 1e-5, "{support}");
    }
}

/// How far a box slides on a plane in 10 s, at 1 m/s.
fn slide(mapping: Mapping, budget: u32) -> Result<f64, EngineError> {
    let mut block = Body::new("box", Shape::Box { half_extents: [0.1; 3] });
    (block.position, block.velocity) = ([0.0, 0.0, 0.1], [1.0, 0.0, 0.0]);
    (block.surface.friction, block.surface.kinetic_friction) = (0.0, 0.0);
    let scenes = [Scene { bodies: vec![ground(), block], ..Scene::default() }];
    let (plan, probes, mut samples) = (Plan::default(), [Probe::Position(1)], Samples::default());
    Batch::new(Model::new(&scenes, &plan), &scenes, &plan, Some(mapping), within(budget))?
        .advance(&Chunk::new(2_400, &probes, &[2_400]), &mut samples)?;
    Ok(samples.get(0, 0, 0))
}

#[test]
fn a_shader_that_the_driver_cuts_short_gives_an_error_and_no_result() {
    let Some(gpu) = gpu() else { return };
    for mapping in [Mapping::Invocation, Mapping::Workgroup] {
        assert!((slide(mapping, BUDGET).unwrap() - 10.0).abs() < 1e-5);
        if !gpu.info().software_device {
            crate::skip::skipped("only the software adapter limits its loops");
            continue;
        }
        match slide(mapping, u32::MAX) {
            Err(error) => assert_eq!(error, cut_short()),
            // A later Mesa may have no such limit, and then the answer must be whole.
            Ok(distance) => {
                assert!((distance - 10.0).abs() < 1e-5, "{distance}");
                assert!(!gpu.info().version.contains("Mesa 22.3"), "{mapping:?} ran to its end");
            }
        }
    }
}
