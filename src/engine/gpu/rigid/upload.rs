//! A batch's starting numbers, in the layout of the buffers.

use super::joints;
use super::layout::{self, Region, Slot};
use super::mapping::Mapping;
use super::shader::{Job, NONE};
use crate::engine::rigid::{Model, Start, Surfaces};
use crate::scene::{Scene, math};

const WORD_BITS: usize = u32::BITS as usize;

/// Each value's nearest f32, and then what those leave out.
pub fn split<const N: usize>(values: [f64; N]) -> [[f64; N]; 2] {
    let high = values.map(|value| f64::from(value as f32));
    [high, std::array::from_fn(|index| values[index] - high[index])]
}

pub fn index(index: Option<usize>) -> f64 {
    index.map_or(f64::from(NONE), |index| index as f64)
}

/// One region's items, one after another.
pub struct Items {
    region: &'static Region,
    slots: Vec<Slot>,
}

impl Items {
    pub fn new(region: &'static Region) -> Self {
        Self { region, slots: Vec::new() }
    }

    pub fn blank(region: &'static Region, count: usize) -> Self {
        Self { region, slots: region.item().blank(count) }
    }

    pub fn count(&self) -> usize {
        self.slots.len() / self.region.item().slots
    }

    pub fn push(&mut self, records: &[(&str, &[&[f64]])]) {
        self.region.item().push(&mut self.slots, records);
    }
}

/// Fills buffers, and notes in `job` where their regions begin.
pub struct Writer {
    mapping: Mapping,
    pub job: Job,
}

impl Writer {
    pub fn new(model: &Model, mapping: Mapping) -> Self {
        let job = Job {
            body_count: model.bodies.len() as u32,
            collider_count: model.colliders.len() as u32,
            load_count: model.loads.len() as u32,
            spring_count: model.springs.len() as u32,
            event_count: model.events.len() as u32,
            mechanism_count: model.mechanisms.len() as u32,
            gravity_channel: index(model.gravity) as u32,
            channels: model.channels as u32,
            iterations: model.iterations,
            substeps: model.substeps as u32,
            direct: model.direct.into(),
            has_newton: model.has_newton().into(),
            shares_loads: model.shares_loads().into(),
            lead_bits: (model.lead as f32).to_bits(),
            law: model.friction.law as u32,
            records_forces: model.records_forces.into(),
            capacity: model.capacity as u32,
            ..bytemuck::Zeroable::zeroed()
        };
        Self { mapping, job }
    }

    /// What all worlds share.
    pub fn structure(&mut self, model: &Model) -> Vec<Slot> {
        let mut structure = Vec::new();
        for Items { region, slots } in
            shared_items(model).into_iter().chain(joints::shared_items(model))
        {
            self.job.regions[region.index()] = structure.len() as u32;
            structure.extend(slots);
        }
        structure
    }

    /// The state buffer of these worlds.
    pub fn state(&mut self, model: &Model, scenes: &[Scene], starts: &[Start]) -> Vec<Slot> {
        let (worlds, mut state) = (scenes.len(), Vec::new());
        for (world, (scene, start)) in scenes.iter().zip(starts).enumerate() {
            let mut first = 0;
            let joints = joints::world_items(model, scene, start);
            for Items { region, slots } in
                world_items(model, scene, start).into_iter().chain(joints)
            {
                let end = first + slots.len();
                state.resize(state.len().max(end * worlds), [0; 4]);
                for (at, words) in slots.into_iter().enumerate() {
                    state[first * worlds + region.offset(self.mapping, [world, worlds], at)] =
                        words;
                }
                self.job.regions[region.index()] = first as u32;
                first = end;
            }
        }
        state
    }
}

/// A row of bits for each collider, with one for each earlier collider that it may touch.
fn eligible(model: &Model) -> Items {
    let (mut words, count) = (Items::new(&layout::ELIGIBLE), model.colliders.len());
    for later in 0..count {
        let mut row = vec![0_u32; count.div_ceil(WORD_BITS)];
        for earlier in 0..later {
            let touches = model.collides([earlier, later]);
            row[earlier / WORD_BITS] |= u32::from(touches) << (earlier % WORD_BITS);
        }
        row.into_iter().for_each(|word| words.push(&[("eligible", &[&[word.into()]])]));
    }
    words
}

fn shared_items(model: &Model) -> [Items; 7] {
    let mut bodies = Items::new(&layout::BODY_MODELS);
    for body in &model.bodies {
        let locked: u32 = (0..6).map(|axis| u32::from(body.locked[axis]) << axis).sum();
        let kind = [body.free.into(), locked.into(), body.moves.into()];
        let channels = [body.velocity, body.spin, body.belt].map(index);
        let colliders = [body.colliders.start as f64, body.colliders.end as f64];
        bodies.push(&[
            ("body_model", &[&kind, &channels, &colliders]),
            ("jointed", &[&[body.jointed.into()]]),
        ]);
    }
    let mut colliders = Items::new(&layout::COLLIDER_MODELS);
    for (at, collider) in model.colliders.iter().enumerate() {
        let (shape, free) = model.rank(at);
        let rank = 2 * shape as usize + usize::from(free);
        let numbers = [collider.body, free.into(), rank, collider.material].map(|own| own as f64);
        colliders.push(&[("collider_model", &[&numbers, &[collider.part.is_some().into()]])]);
    }
    let mut loads = Items::new(&layout::LOAD_MODELS);
    for load in &model.loads {
        let numbers = [Some(load.body), load.force, load.torque, load.point].map(index);
        loads.push(&[("load_model", &[&numbers])]);
    }
    let mut springs = Items::new(&layout::SPRING_MODELS);
    for own in &model.springs {
        springs.push(&[("spring_model", &[&[Some(own.body), own.other, own.point].map(index)])]);
    }
    let mut pyramid = Items::new(&layout::PYRAMID);
    let mut normals = Items::new(&layout::PYRAMID_NORMALS);
    if let Some(own) = &model.friction.pyramid {
        pyramid.push(&[("pyramid", &[&[own.normals.len() as f64, own.apothem, own.half_side]])]);
        own.normals.iter().for_each(|normal| normals.push(&[("pyramid_normal", &[normal])]));
    } else {
        pyramid.push(&[]);
    }
    [bodies, colliders, eligible(model), loads, springs, pyramid, normals]
}

fn world_items(model: &Model, scene: &Scene, start: &Start) -> [Items; 12] {
    let mut header = Items::new(&layout::HEADER);
    let (step, settings) = (start.step, &scene.settings);
    let numbers =
        [step, 1.0 / step, settings.anchor_beta, start.push_share, start.softness, start.damping];
    header.push(&[("parameters", &[&numbers, &[settings.warm_start.into()], &scene.gravity])]);

    let mut bodies = Items::new(&layout::BODIES);
    for (body, own) in scene.bodies.iter().zip(&start.bodies) {
        let [w, x, y, z] = math::normalized(body.orientation);
        bodies.push(&[
            (
                "inertia",
                &[
                    &body.inertia,
                    &[own.inverse_mass],
                    &own.inverse_moments,
                    &[own.radius],
                    &own.coupling,
                ],
            ),
            ("position", &[split(own.position).as_flattened()]),
            ("orientation", &[split([x, y, z, w]).as_flattened()]),
            ("velocity", &[split(body.velocity).as_flattened(), split(body.spin).as_flattened()]),
            ("belt", &[&body.surface_velocity, &[0.0; 4]]),
        ]);
    }
    let mut colliders = Items::new(&layout::COLLIDERS);
    for (collider, own) in model.colliders.iter().zip(&start.colliders) {
        let kind = f64::from(collider.shape as u8);
        colliders.push(&[("shape", &[&[kind], &own.size, &[own.radius, own.thickness]])]);
    }
    let mut mounts = Items::new(&layout::MOUNTS);
    for own in start.colliders.iter().filter(|_| model.has_parts) {
        mounts.push(&[("mount", &[split(own.offset).as_flattened(), own.axes.as_flattened()])]);
    }
    // A row of bits for each collider.
    let words = model.colliders.len() * model.colliders.len().div_ceil(WORD_BITS);
    let near = Items::blank(&layout::NEAR, words);

    let mut materials = Items::new(&layout::MATERIALS);
    let surfaces = Surfaces::new(model, scene);
    for own in model.pairs_of_materials().map(|pair| surfaces.between(pair)) {
        let sliding = [own.friction, own.kinetic_friction, own.restitution];
        materials.push(&[("material", &[&sliding, &[own.rolling_friction, own.spin_friction]])]);
    }
    let mut loads = Items::new(&layout::LOADS);
    for load in &scene.loads {
        loads.push(&[("load", &[&load.force, &load.torque, &load.point])]);
    }
    let mut springs = Items::new(&layout::SPRINGS);
    for (spring, own) in scene.springs.iter().zip(&start.springs) {
        let numbers = [spring.stiffness, spring.damping, own.length];
        springs.push(&[(
            "spring",
            &[split(own.point).as_flattened(), &numbers, spring.points.as_flattened()],
        )]);
    }
    let mut events = Items::new(&layout::EVENTS);
    for (own, &body) in start.events.iter().zip(&model.events) {
        let (when, linear) =
            ([own.step.into(), body as f64, own.teleports.into()], split(own.linear));
        events.push(&[("event", &[&when, linear.as_flattened(), &own.point, &own.angular])]);
    }
    let audit = Items::blank(&layout::AUDITS, 1);
    let islands = Items::blank(&layout::ISLANDS, model.free_bodies());
    let slopes = Items::blank(&layout::SLOPES, model.channels);
    [
        header, audit, bodies, islands, colliders, mounts, near, materials, loads, springs, events,
        slopes,
    ]
}
