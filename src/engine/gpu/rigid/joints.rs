//! The mechanisms' records. The shader has one list of each kind for a world, so every index is
//! shifted by the mechanisms that come before.

use super::layout;
use super::shader::NONE;
use super::upload::{Items, index, split};
use crate::engine::rigid::tuning::{GYRATION_FACTOR, HUGE, REDUNDANT_ULPS};
use crate::engine::rigid::{JointModel, MechanismModel, Model, Start};
use crate::scene::{JointKind, Scene, math};

/// Where a mechanism's items begin in each list.
#[derive(Clone, Copy, Default)]
struct First {
    member: usize,
    joint: usize,
    sum: usize,
    block: usize,
    square: usize,
}

impl First {
    /// Those of the next mechanism. Each has two matrices: one has contacts folded in.
    fn after(self, own: &MechanismModel) -> Self {
        Self {
            member: self.member + own.members.len(),
            joint: self.joint + own.joints.len(),
            sum: self.sum + own.sums.len(),
            block: self.block + own.blocks.len(),
            square: self.square + 2 * own.size,
        }
    }

    fn of_each(model: &Model) -> Vec<Self> {
        let next = |first: &mut Self, own| Some(std::mem::replace(first, first.after(own)));
        model.mechanisms.iter().scan(Self::default(), next).collect()
    }
}

fn range(first: usize, count: usize) -> [f64; 2] {
    [first as f64, (first + count) as f64]
}

/// The joint whose law acts in a block, if any.
fn joint_of(own: &MechanismModel, block: usize) -> Option<usize> {
    let has_it = |joint: &JointModel| {
        joint.block == block || joint.axis_row.is_some_and(|row| row / 6 == block)
    };
    own.joints.iter().position(has_it)
}

/// What all worlds share.
pub fn shared_items(model: &Model) -> [Items; 6] {
    use layout::{BLOCK_MODELS, JOINT_MODELS, LINKS, MECHANISM_MODELS, MEMBER_MODELS, SUM_MODELS};
    let mut all =
        [&MECHANISM_MODELS, &MEMBER_MODELS, &JOINT_MODELS, &SUM_MODELS, &BLOCK_MODELS, &LINKS]
            .map(Items::new);
    let [mechanisms, members, joints, sums, blocks, links] = &mut all;
    let mut link = |list: Vec<usize>| {
        list.iter().for_each(|&own| links.push(&[("link", &[&[own as f64]])]));
        range(links.count() - list.len(), list.len())
    };
    let firsts = First::of_each(model);
    for (own, first) in model.mechanisms.iter().zip(&firsts) {
        let numbers: [&[f64]; 7] = [
            &range(first.member, own.members.len()),
            &[(first.member + own.free) as f64, own.floats().into()],
            &range(first.joint, own.joints.len()),
            &range(first.block, own.blocks.len()),
            &range(first.sum, own.sums.len()),
            &range(first.square, own.size),
            &[own.has_loops().into(), own.articulated.into()],
        ];
        mechanisms.push(&[("mechanism_model", &numbers)]);
        for member in &own.members {
            let list = member.joints.iter().map(|[joint, end]| 2 * (first.joint + joint) + end);
            members.push(&[("member_model", &[&[member.body as f64], &link(list.collect())])]);
        }
        for joint in &own.joints {
            let numbers: [&[f64]; 5] = [
                &[f64::from(joint.kind as u8), (first.block + joint.block) as f64],
                &joint.ends.map(|end| index(end.map(|end| own.members[end].body))),
                &joint.ends.map(|end| index(end.map(|end| first.member + end))),
                &[joint.axis_row.map(|row| first.block + row / 6), joint.channel].map(index),
                &[joint.outer as f64],
            ];
            let [mechanism, place] = model.joints[joints.count()];
            let place = (firsts[mechanism].joint + place) as f64;
            joints.push(&[("joint_model", &numbers), ("joint_place", &[&[place]])]);
        }
        for sum in &own.sums {
            let blocks = [sum.block, sum.rows[0] / 6, sum.rows[1] / 6];
            let coupled = |both: [usize; 2]| both.map(|joint| (first.joint + joint) as f64);
            let others = sum.neighbours.iter().chain([&sum.block]).map(|at| first.block + at);
            let numbers: [&[f64]; 3] = [
                &blocks.map(|block| (first.block + block) as f64),
                &sum.coupled.map_or([NONE.into(); 2], coupled),
                &link(others.collect()),
            ];
            sums.push(&[("sum_model", &numbers)]);
        }
        for (at, block) in own.blocks.iter().enumerate() {
            let joint = joint_of(own, at);
            let places = [first.block + block.first, first.square + block.offset];
            // A ball's limit gives way where its joint does.
            let on_loop = own.blocks[joint.map_or(at, |joint| own.joints[joint].block)].on_loop;
            let numbers: [&[f64]; 3] = [
                &places.map(|own| own as f64),
                &[block.equalities as f64, block.rows as f64],
                &[index(joint.map(|joint| first.joint + joint)), on_loop.into()],
            ];
            blocks.push(&[("block_model", &numbers)]);
        }
    }
    all
}

/// One world's, as the Rust `Mechanism::new` sets them.
pub fn world_items(model: &Model, scene: &Scene, start: &Start) -> [Items; 5] {
    let [mut members, mut joints, mut blocks] =
        [&layout::MEMBERS, &layout::JOINTS, &layout::BLOCKS].map(Items::new);
    for own in &model.mechanisms {
        (0..own.members.len()).for_each(|at| push_member(&mut members, own, at, scene, start));
        own.joints.iter().for_each(|joint| push_joint(&mut joints, joint.index, scene, start));
        let scales = |joint: &JointModel| {
            let (linear, angular) = ([1.0; 3], [start.joints[joint.index].length; 3]);
            if joint.kind == JointKind::Slide { [angular, linear] } else { [linear, angular] }
        };
        for block in 0..own.blocks.len() {
            let sum = own.sums.iter().find(|sum| sum.block == block);
            let of_block = sum.map_or(block, |sum| sum.rows[0] / 6);
            let joint = &own.joints[own.joints.partition_point(|own| own.block < of_block)];
            let (mut scale, mut weights) = (scales(joint), [0.0; 6]);
            if let Some(sum) = sum {
                scale = [[scale[1][0], 0.0, 0.0], [0.0; 3]];
                if let Some(coupling) = sum.coupled.and(scene.joints[joint.index].follows) {
                    (weights[2], weights[5]) = (1.0, -coupling.ratio);
                }
            }
            blocks.push(&[("row_scale", &[scale.as_flattened()]), ("weights", &[&weights])]);
        }
    }
    let squares = model.mechanisms.iter().fold(First::default(), First::after).square;
    let mechanisms = Items::blank(&layout::MECHANISMS, model.mechanisms.len());
    [mechanisms, members, joints, blocks, Items::blank(&layout::SKYLINES, squares)]
}

/// The Rust `measure_members`.
fn push_member(out: &mut Items, own: &MechanismModel, at: usize, scene: &Scene, start: &Start) {
    let member = &own.members[at];
    let (body, mut least_inertia) = (&start.bodies[member.body], scene.bodies[member.body].inertia);
    let (mut length, mut levered) = (body.radius, [0.0; 3]);
    for &[joint, end] in &member.joints {
        let joint = &start.joints[own.joints[joint].index];
        let least = joint.swung[end] * GYRATION_FACTOR * REDUNDANT_ULPS * f64::from(f32::EPSILON);
        length = length.max(math::length(joint.points[end]));
        levered = [0, 1, 2].map(|axis| joint.levered[end][axis].max(levered[axis]));
        least_inertia = least_inertia.map(|own| own.max(least));
    }
    out.push(&[("member_scales", &[&[length], &least_inertia, &levered])]);
}

fn push_joint(out: &mut Items, index: usize, scene: &Scene, start: &Start) {
    let (joint, own) = (&scene.joints[index], &start.joints[index]);
    let frames = own.frames.map(|[w, x, y, z]| [x, y, z, w]);
    let (parent_point, drive) = (split(own.points[0]), joint.drive.unwrap_or_default());
    let coefficients: [&[f64]; 4] = [
        &[joint.friction, joint.kinetic_friction, joint.load_friction],
        &[joint.damping, joint.stiffness, joint.rest, joint.armature],
        &[drive.stiffness, drive.damping, own.drive_limit],
        &own.limits,
    ];
    out.push(&[
        ("joint_mounts", &[frames.as_flattened(), parent_point.as_flattened(), &own.points[1]]),
        ("coefficients", &coefficients),
        ("joint_length", &[&[own.length]]),
        ("actuation", &[&joint.actuation(), &[0.0; 3]]),
        // The Rust `Axis::free` and `Ball::free`.
        ("axis", &[&[0.0, 1.0], &[0.0; 6], &[HUGE, -HUGE, HUGE], &[0.0; 4]]),
        ("ball", &[&[0.0, 0.0, 0.0, 1.0], &[0.0; 12]]),
    ]);
}
