//! A direct solve along the trees of the contact graph. It holds up stacks, and heavy bodies on
//! light ones, where sweeps would take hundreds of rounds.
//!
//! The rows that the last sweep left at their targets are taken as equalities. Without loops, those
//! can be solved in linear time by eliminating leaves, as in Baraff, "Linear-Time Dynamics using
//! Lagrange Multipliers" (1996). Contacts with fixed bodies go first, and contacts on loops keep
//! their impulses. Each tree then takes as much of its correction as all of its laws allow, so the
//! error never grows. The contact that stopped it gives up that equality.
//!
//! A mechanism is the root of all trees that hang on its bodies, and is solved with them folded in.

use super::super::algebra::Twist;
use super::super::body::Body;
use super::super::constraint::Contact;
use super::super::joint::Mechanism;
use super::super::reused::{Reused, held};
use super::super::simd::{LaneMap, PerBody};
use super::elimination::{Elimination, Subtree};
use super::island::Island;
use super::mobility::Mobility;
use super::roots;
use super::velocities::Velocities;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::rigid::tuning::{HUGE, TREE_ROUNDS};
use crate::engine::rigid::{FrictionModel, MechanismModel};

/// The degree of a jointed body, which is never a leaf.
const ROOT: f64 = f64::INFINITY;

pub struct Trees<L: Lanes> {
    nodes: PerBody<Node<L>>,
    /// For each body, whether its node's subtree is set. In a large world most lie on loops, and need none.
    included: Vec<bool>,
    /// For each contact, the lanes in which it is yet to be eliminated.
    pending: Vec<L::Mask>,
    eliminations: Reused<Elimination<L>>,
    /// For each mechanism, the lanes in which a contact has been folded into it.
    roots: Vec<L::Mask>,
}

#[derive(Clone, Copy)]
pub struct Node<L> {
    pub subtree: Subtree<L>,
    /// The number of its pending contacts with other free bodies.
    degree: L,
    /// The share of the correction that its tree can take.
    pub share: L,
}

impl<L: Lanes> Trees<L> {
    pub fn new() -> Self {
        Self {
            nodes: PerBody::from_iter([]),
            included: Vec::new(),
            pending: Vec::new(),
            eliminations: Reused::default(),
            roots: Vec::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.nodes.bytes() + held(&self.included) + held(&self.pending) + self.eliminations.bytes()
    }

    /// For the islands that are `due`. The sweep that follows has the number `next_sweep`.
    #[inline(never)]
    pub fn solve(
        &mut self,
        velocities: &mut Velocities<'_, L>,
        contacts: &mut [Contact<L>],
        (mechanisms, models): (&mut [Mechanism<L>], &[MechanismModel]),
        friction: &FrictionModel,
        islands: &mut [Island<L>],
        next_sweep: f64,
    ) {
        kernel!(islands[0].error, {
            self.initialise(velocities.bodies(), contacts, islands);
            for member in models.iter().flat_map(|model| &model.members) {
                self.include(velocities.bodies(), member.body);
                self.nodes[member.body].degree = islands[0].error.splat(ROOT);
            }
            self.eliminate_leaves(velocities, contacts, next_sweep);
            if !models.is_empty() {
                self.fold_grasped(velocities, contacts, islands);
            }
            self.roots.clear();
            for (own, model) in mechanisms.iter_mut().zip(models) {
                self.roots.push(roots::solve(&self.nodes, own, model, velocities.in_place()));
            }
            for (node, _) in self.nodes.iter_mut().zip(&self.included).filter(|own| *own.1) {
                node.subtree.carried = Twist::all(node.share.zero());
            }
            for ((own, model), &lanes) in mechanisms.iter().zip(models).zip(&self.roots) {
                roots::pass_down(&mut self.nodes, own, model, lanes);
            }
            self.substitute(contacts);
            self.find_shares(contacts, friction);
            for ((own, model), &lanes) in mechanisms.iter_mut().zip(models).zip(&self.roots) {
                roots::correct(
                    &mut self.nodes,
                    own,
                    model,
                    velocities.in_place(),
                    (lanes, next_sweep),
                );
            }
            self.correct(velocities, contacts, friction, islands, next_sweep);
        });
    }

    #[inline(always)]
    fn initialise(&mut self, bodies: &[Body<L>], contacts: &[Contact<L>], islands: &[Island<L>]) {
        self.eliminations.clear();
        self.nodes.resize(bodies.len(), Node::of(&bodies[0]));
        let zero = islands[0].error.zero();
        for node in self.nodes.iter_mut() {
            (node.degree, node.share) = (zero, zero.splat(1.0));
        }
        self.included.clear();
        self.included.resize(bodies.len(), false);
        self.pending.clear();
        for contact in contacts {
            let map = &contact.constraint.map;
            let lanes = map.in_islands(islands, |island| island.due, contact.loaded());
            self.pending.push(lanes);
            self.add_degree(map, 1.0, lanes);
        }
    }

    #[inline(always)]
    fn include(&mut self, bodies: &[Body<L>], body: usize) {
        if !std::mem::replace(&mut self.included[body], true) {
            self.nodes[body].subtree = Node::of(&bodies[body]).subtree;
        }
    }

    #[inline(always)]
    fn add_degree(&mut self, map: &LaneMap, change: f64, lanes: L::Mask) {
        if map.free == [true; 2] && lanes.any() {
            self.nodes.update(
                map,
                lanes,
                |node| &mut node.degree,
                #[inline(always)]
                |degrees| {
                    for degree in degrees {
                        *degree += degree.splat(change).keep(lanes);
                    }
                },
            );
        }
    }

    /// Round 0 takes the contacts with fixed bodies. The others take leaves, up and down the list in
    /// turn.
    #[inline(always)]
    fn eliminate_leaves(
        &mut self,
        velocities: &mut Velocities<'_, L>,
        contacts: &[Contact<L>],
        next_sweep: f64,
    ) {
        for round in 0..=TREE_ROUNDS {
            let before = self.eliminations.len();
            for position in 0..contacts.len() {
                let index = if round % 2 == 1 { position } else { contacts.len() - 1 - position };
                let (map, pending) = (&contacts[index].constraint.map, self.pending[index]);
                if !pending.any() || (map.free == [true; 2]) != (round > 0) {
                    continue;
                }
                let degrees = self.nodes.read(map, pending, |node| &mut node.degree);
                let mut can_keep = [degrees[1].eq(1.0), degrees[0].eq(1.0)];
                if round == 0 {
                    // A body that touches no other free one is left out once it has converged.
                    let free = usize::from(map.free[1]);
                    let dirty = velocities.ends(map, pending)[free].dirty;
                    let unsettled = dirty.ge(next_sweep);
                    can_keep = [dirty.mask(false); 2];
                    can_keep[free] = unsettled | degrees[free].gt(0.0);
                }
                for kept in [1, 0] {
                    let ready = self.pending[index] & can_keep[kept];
                    if ready.any() {
                        self.eliminate(velocities, (index, &contacts[index]), kept, ready);
                        self.pending[index] = self.pending[index] & !ready;
                        self.add_degree(map, -1.0, ready);
                    }
                }
            }
            if round > 0 && self.eliminations.len() == before {
                break;
            }
        }
    }

    /// A body that a mechanism holds in several places closes a loop. It is folded in through its first
    /// contact, and the others keep their impulses. So the mechanism at least feels its mass.
    #[inline(never)]
    fn fold_grasped(
        &mut self,
        velocities: &mut Velocities<'_, L>,
        contacts: &[Contact<L>],
        islands: &mut [Island<L>],
    ) {
        kernel!(self.nodes[0].share, {
            for (index, contact) in contacts.iter().enumerate() {
                let (map, pending) = (&contact.constraint.map, self.pending[index]);
                if !pending.any() || map.free != [true; 2] {
                    continue;
                }
                let [&a, &b] = self.nodes.read(map, pending, |node| &mut node.degree);
                for (kept, root, other) in [(0, a, b), (1, b, a)] {
                    let lanes = pending & root.eq(ROOT) & other.gt(0.0) & other.lt(ROOT);
                    if lanes.any() {
                        self.eliminate(velocities, (index, contact), kept, lanes);
                        self.add_degree(map, -HUGE, lanes);
                        map.flag_islands(islands, |island| &mut island.grasps, lanes);
                    }
                }
            }
        });
    }

    #[inline(never)]
    fn eliminate(
        &mut self,
        velocities: &mut Velocities<'_, L>,
        (index, contact): (usize, &Contact<L>),
        kept: usize,
        lanes: L::Mask,
    ) {
        let own = &contact.constraint;
        kernel!(own.length, {
            for body in own.map.bodies(lanes.bits()) {
                self.include(velocities.bodies(), body);
            }
            let [a, b] = velocities.ends(&own.map, lanes);
            let residual = own.residual([a, b]);
            let elimination = self.eliminations.next(|| Elimination::blank(contact));
            (elimination.contact, elimination.kept, elimination.lanes) = (index, kept, lanes);
            self.nodes.update(
                &own.map,
                lanes,
                |node| &mut node.subtree,
                #[inline(always)]
                |ends| elimination.fold(contact, &residual, ends),
            );
        });
    }

    #[inline(always)]
    fn substitute(&mut self, contacts: &[Contact<L>]) {
        for elimination in self.eliminations.iter_mut().rev() {
            let own = &contacts[elimination.contact].constraint;
            self.nodes.update(
                &own.map,
                elimination.lanes,
                |node| &mut node.subtree.carried,
                #[inline(always)]
                |later| elimination.substitute(&own.frame, later),
            );
        }
    }

    /// Passes the least feasible share of each tree up to its root.
    #[inline(always)]
    fn find_shares(&mut self, contacts: &[Contact<L>], friction: &FrictionModel) {
        for own in self.eliminations.iter_mut() {
            let (contact, kept, lanes) = (&contacts[own.contact], own.kept, own.lanes);
            own.feasible = contact.feasible_step(&own.impulse, friction);
            self.nodes.update(
                &contact.constraint.map,
                lanes,
                |node| &mut node.share,
                #[inline(always)]
                |shares| {
                    let least = own.feasible.share.min(*shares[1 - kept]).min(*shares[kept]);
                    *shares[kept] = shares[kept].replace(lanes, least);
                },
            );
        }
    }

    /// Passes each root's share down to its leaves, and applies that much of the correction.
    #[inline(always)]
    fn correct(
        &mut self,
        velocities: &mut Velocities<'_, L>,
        contacts: &mut [Contact<L>],
        friction: &FrictionModel,
        islands: &[Island<L>],
        next_sweep: f64,
    ) {
        for &Elimination { contact, kept, lanes, ref impulse, ref feasible, .. } in
            self.eliminations.iter().rev()
        {
            let (contact, mut share) = (&mut contacts[contact], feasible.share);
            self.nodes.update(
                &contact.constraint.map,
                lanes,
                |node| &mut node.share,
                #[inline(always)]
                |shares| {
                    share = *shares[kept];
                    *shares[1 - kept] = shares[1 - kept].replace(lanes, share);
                },
            );
            let stops = lanes & share.lt(1.0) & feasible.share.le(share);
            let step = contact.take_step(*impulse * share, (feasible, stops), friction, lanes);
            let own = &contact.constraint;
            let tolerance = own.map.of_islands(islands, |island| &island.tolerance);
            let matters = stops | (lanes & own.effect_of(&step).gt(tolerance));
            let [a, b] = velocities.ends(&own.map, lanes);
            own.mark_dirty([&mut a.dirty, &mut b.dirty], next_sweep, matters);
            own.apply([a, b], &step, lanes);
            velocities.put_back(&own.map, lanes);
        }
    }
}

impl<L: Lanes> Node<L> {
    #[inline(always)]
    fn of(body: &Body<L>) -> Self {
        let zero = body.radius.zero();
        let mobility = Mobility::of(&body.dynamics.inverse_mass);
        let subtree = Subtree { mobility, carried: Twist::all(zero) };
        Self { subtree, degree: zero, share: zero.splat(1.0) }
    }
}
