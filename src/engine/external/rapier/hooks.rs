//! What Rapier asks us about a contact: whether it counts, and its surface.

use rapier3d::prelude::*;

use super::place::Place;

/// What a collider's `user_data` holds.
#[derive(Clone, Copy)]
pub(super) struct Tag {
    pub place: usize,
    pub body: usize,
    pub material: usize,
}

impl Tag {
    pub fn packed(self) -> u128 {
        bytemuck::cast([self.place as u32, self.body as u32, self.material as u32, 0])
    }

    pub fn of(collider: &Collider) -> Self {
        let [place, body, material, _] =
            bytemuck::cast::<_, [u32; 4]>(collider.user_data).map(|n| n as usize);
        Self { place, body, material }
    }
}

/// Keeps excluded pairs apart, and gives pairs their own surfaces and belts their speed.
pub(super) struct Hooks<'a>(pub &'a [Place]);

impl Hooks<'_> {
    /// A shared floor belongs to the first scene, so the larger number tells the scene.
    fn find(&self, colliders: &ColliderSet, pair: [ColliderHandle; 2]) -> (&Place, [Tag; 2]) {
        let tags = pair.map(|handle| Tag::of(&colliders[handle]));
        (&self.0[tags[0].place.max(tags[1].place)], tags)
    }
}

impl PhysicsHooks for Hooks<'_> {
    fn filter_contact_pair(&self, context: &PairFilterContext<'_>) -> Option<SolverFlags> {
        let (place, [a, b]) = self.find(context.colliders, [context.collider1, context.collider2]);
        let pair = [a.body.min(b.body), a.body.max(b.body)];
        place.filtered.binary_search(&pair).is_err().then(SolverFlags::default)
    }

    fn modify_solver_contacts(&self, context: &mut ContactModificationContext<'_>) {
        let (place, [a, b]) = self.find(context.colliders, [context.collider1, context.collider2]);
        let (Some(surface), Some(manifold)) = (place.surface([a, b]), context.rigid_mut()) else {
            return;
        };
        *manifold.friction = surface.friction as f32;
        *manifold.restitution = surface.restitution as f32;
        let belt =
            (place.belts[a.body] - place.belts[b.body]).reject_from_normalized(*manifold.normal);
        manifold.solver_contacts.iter_mut().for_each(|contact| contact.tangent_velocity = belt);
    }
}
