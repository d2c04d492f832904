//! Everything that lasts from step to step, for as many worlds as a register has lanes.

use super::audit::Audit;
use super::body::Body;
use super::collision::{CachedContact, Marks, Mount, Shape};
use super::forces::Forces;
use super::integrate;
use super::joint::Mechanism;
use super::materials::Materials;
use super::parameters::Parameters;
use super::reused::{Reused, held};
use super::simd::{Fill, Layout, PerBody};
use crate::engine::cpu::lanes::{Lanes, Mask};
use crate::engine::rigid::{Model, Start, Surfaces, Trouble};
use crate::scene::{Scene, Vec3};

pub struct Worlds<L: Lanes> {
    pub zero: L,
    /// The batch's index of the world in lane 0, and the number of worlds.
    pub first: usize,
    pub count: usize,
    /// Their lanes. The others repeat the last world, without its contacts.
    pub occupied: L::Mask,
    pub parameters: Parameters<L>,
    pub forces: Forces<L>,
    pub bodies: PerBody<Body<L>>,
    pub mechanisms: Vec<Mechanism<L>>,
    /// One for each collider.
    pub shapes: Vec<Shape<L>>,
    pub mounts: Vec<Mount<L>>,
    pub materials: Materials<L>,
    /// Each world's origin, and then each body's offsets to the world's coordinates, lane by lane.
    pub origins: Vec<Vec3>,
    pub offsets: Vec<Vec3>,
    /// What the last step's contacts left behind, and which contacts those were.
    pub cache: Reused<CachedContact<L>>,
    pub layout: Layout,
    pub marks: Marks,
    pub audit: Audit<L>,
    /// The sums of each `Probe::Contact` over the last step, with impulses in place of forces.
    pub gauges: Vec<[L; 4]>,
    /// The worst [`Trouble`] so far, by number.
    pub trouble: L,
    pub steps_taken: u32,
}

impl<L: Lanes> Worlds<L> {
    pub fn new(zero: L, model: &Model, scenes: &[Scene], first: usize) -> Self {
        let own: Vec<_> = scenes.iter().map(|scene| Start::new(model, scene)).collect();
        let surfaces = scenes.iter().map(|scene| Surfaces::new(model, scene)).collect();
        let last = scenes.len() - 1;
        let starts: Vec<_> = (0..L::WIDTH).map(|lane| &own[lane.min(last)]).collect();
        let scenes: Vec<_> = (0..L::WIDTH).map(|lane| &scenes[lane.min(last)]).collect();
        let fill = Fill { zero, scenes: &scenes, starts: &starts };
        let mut bodies: PerBody<_> =
            (0..model.bodies.len()).map(|body| Body::new(&fill, model, body)).collect();
        integrate::orient_all(&mut bodies, model, zero);
        let occupied = zero.fill(|lane| f64::from(lane <= last)).gt(0.0);
        let mechanisms =
            model.mechanisms.iter().map(|own| Mechanism::new(&fill, own, &bodies, occupied));
        Self {
            mechanisms: mechanisms.collect(),
            zero,
            first,
            count: last + 1,
            occupied,
            parameters: Parameters::new(&fill),
            forces: Forces::new(&fill, model),
            bodies,
            shapes: (0..model.colliders.len()).map(|own| Shape::new(&fill, model, own)).collect(),
            mounts: Mount::all(&fill, model),
            materials: Materials::new(zero, model, surfaces),
            origins: starts.iter().map(|start| start.origin).collect(),
            offsets: (0..model.bodies.len())
                .flat_map(|body| starts.iter().map(move |start| start.bodies[body].offset))
                .collect(),
            cache: Reused::default(),
            layout: Layout::first(model, last + 1, L::WIDTH),
            marks: Marks::default(),
            audit: Audit::new(zero),
            gauges: vec![[zero; 4]; model.gauges.len()],
            trouble: zero,
            steps_taken: 0,
        }
    }

    #[inline(always)]
    pub fn report(&mut self, trouble: Trouble, worlds: L::Mask) {
        if worlds.any() {
            self.trouble = self.trouble.replace(worlds, self.trouble.max(f64::from(trouble as u8)));
        }
    }

    pub fn bytes(&self) -> usize {
        let fixed = held(&self.shapes) + self.materials.bytes() + self.forces.bytes();
        let bodies =
            self.bodies.bytes() + held(&self.mounts) + held(&self.origins) + held(&self.offsets);
        let joints: usize = self.mechanisms.iter().map(Mechanism::bytes).sum();
        let contacts = self.cache.bytes() + self.layout.bytes() + self.marks.bytes();
        size_of::<Self>() + joints + fixed + bodies + contacts
    }
}
