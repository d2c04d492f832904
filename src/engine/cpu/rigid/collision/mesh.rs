//! The several contacts that a collider may have with one mesh.
//!
//! They are found before the narrow phase, which then takes each as a pair of its own. A contact keeps
//! its *number* from step to step, whichever triangles it is on, and with it its item of the cache.

use super::super::reused::held;
use super::super::simd::{Pair, set_bits};
use super::collider::{Collider, CollisionPair, Shape};
use super::detail::{Details, LaneDetail, vector};
use super::mount::Poses;
use crate::engine::cpu::lanes::{Lanes, WIDEST, kernel};
use crate::engine::rigid::convex::{self, Approach, Basis, Form, MeshPatch, Solid, Vector};
use crate::engine::rigid::tuning::REACH_STEPS;
use crate::engine::rigid::{Detail, Model, ShapeType};
use crate::scene::{Mesh, math};

/// A contact whose normal has turned by more than this in a step, rad, is another.
const MOST_TURN: f64 = 0.35;

/// A pair's key, a world's lane, and a contact's number.
type Address = ((usize, usize), usize, u8);

pub struct MeshContact {
    address: Address,
    /// In world axes.
    pub found: MeshPatch,
    /// From the mesh's centre to the collider's.
    between: Vector,
}

impl MeshContact {
    /// Of its triangles, from the mesh's centre.
    pub fn extent(&self, direction: Vector) -> f64 {
        self.found.extent(direction) + direction.dot(self.between)
    }
}

/// What a contact is known by in the next step.
#[derive(Clone, Copy)]
struct Mark {
    address: Address,
    normal: Vector,
    /// From the collider's centre.
    middle: Vector,
}

/// Of the last step, and of this one. Both ascend by their addresses.
#[derive(Default)]
pub struct Marks {
    last: Vec<Mark>,
    now: Vec<Mark>,
}

impl Marks {
    /// A step may find its contacts more than once.
    pub fn begin_step(&mut self) {
        std::mem::swap(&mut self.last, &mut self.now);
    }

    pub fn bytes(&self) -> usize {
        held(&self.last) + held(&self.now)
    }

    /// Numbers the contacts of one pair in one world. Those that are most alike keep the old numbers,
    /// and the others get ones that were not in use.
    fn number(&self, new: &mut [Mark], radius: f64) {
        let Some(&Mark { address: (key, world, _), .. }) = new.first() else { return };
        let old = &self.last[self.last.partition_point(|own| own.address < (key, world, 0))..];
        let old = &old[..old.partition_point(|own| own.address <= (key, world, u8::MAX))];
        let mut matches = Vec::with_capacity(old.len());
        for (index, own) in new.iter().enumerate() {
            for other in old {
                let (turn, way) = (own.normal - other.normal, own.middle - other.middle);
                if turn.length() < MOST_TURN {
                    matches.push((turn.length() + way.length() / radius, index, other.address.2));
                }
            }
        }
        matches.sort_by(|one, two| one.0.total_cmp(&two.0));
        let (mut numbered, mut taken) = (0_u64, 0_u64);
        for (_, index, number) in matches {
            if (numbered >> index | taken >> number) & 1 == 0 {
                (new[index].address.2, numbered, taken) =
                    (number, numbered | 1 << index, taken | 1 << number);
            }
        }
        const _: () = assert!(2 * convex::MOST_PATCHES <= u64::BITS as usize);
        let mut used = old.iter().fold(0_u64, |used, own| used | 1 << own.address.2);
        for (_, own) in new.iter_mut().enumerate().filter(|(index, _)| numbered >> index & 1 == 0) {
            own.address.2 = used.trailing_ones() as u8;
            used |= 1 << own.address.2;
        }
    }
}

/// Those of one step, ascending by their addresses.
#[derive(Default)]
pub struct MeshContacts(Vec<MeshContact>);

/// Where the details of the colliders of a register's worlds are.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub model: &'a Model,
    /// The batch's index of the world in lane 0.
    pub first: usize,
    pub contacts: &'a MeshContacts,
}

type Members<'a> = dyn Iterator<Item = (usize, usize, [usize; 2], u8)> + 'a;

impl<'a> Sources<'a> {
    /// For some lanes, each given with its world, its colliders A and B, and its contact's number. Two
    /// primitives have none.
    #[inline(always)]
    pub fn details(self, [a, b]: [ShapeType; 2], lanes: &mut Members<'_>) -> Option<Details<'a>> {
        if a.is_detailed() || b.is_detailed() { Some(self.gather(lanes)) } else { None }
    }

    #[inline(never)]
    fn gather(self, lanes: &mut Members<'_>) -> Details<'a> {
        let (mut details, contacts) = ([[None; WIDEST]; 2], &self.contacts.0);
        for (lane, world, ends @ [a, b], number) in lanes {
            for (own, collider) in details.iter_mut().zip(ends) {
                own[lane] = match self.model.geometries.get(collider, self.first + world) {
                    Some(Detail::Hull(hull)) => Some(LaneDetail::Hull(hull)),
                    Some(Detail::Mesh(_)) => {
                        let address = ((a.max(b), a.min(b)), world, number);
                        let at = contacts.binary_search_by_key(&address, |own| own.address);
                        at.ok().map(|at| LaneDetail::Mesh(&contacts[at]))
                    }
                    None => None,
                };
            }
        }
        details
    }
}

impl MeshContacts {
    pub fn bytes(&self) -> usize {
        held(&self.0)
    }

    /// Replaces each `near` pair that has a mesh by one for each number that a contact of it has.
    #[inline(never)]
    pub fn find<L: Lanes>(
        &mut self,
        near: &mut Vec<Pair>,
        marks: &mut Marks,
        (shapes, poses): (&[Shape<L>], Poses<'_, L>),
        (model, first): (&Model, usize),
        step: L,
    ) {
        self.0.clear();
        marks.now.clear();
        for own in std::mem::take(near) {
            let [a, b] = model.ordered(own.key.1, own.key.0);
            if model.colliders[a].shape != ShapeType::Mesh {
                near.push(own);
                continue;
            }
            let mut worlds = [0; 2 * convex::MOST_PATCHES];
            for world in set_bits(own.worlds) {
                let Some(Detail::Mesh(mesh)) = model.geometries.get(a, first + world) else {
                    unreachable!("the worlds of a batch have the same types of collider")
                };
                let mut details = [None; WIDEST];
                if let Some(Detail::Hull(hull)) = model.geometries.get(b, first + world) {
                    details[world] = Some(LaneDetail::Hull(hull));
                }
                let [a, b] = Collider::pair([&shapes[a], &shapes[b]], [poses.get(a), poses.get(b)]);
                let ends = [a, Collider { details: &details, ..b }];
                let pair = kernel!(step, CollisionPair::new(ends, step.mask(true), step));
                let (found, between) = (patches(&pair, mesh, world), pair.precisely_between(world));

                let mark = |MeshPatch { patch, .. }: &MeshPatch| Mark {
                    address: (own.key, world, 0),
                    normal: patch.normal(),
                    middle: patch.middle(pair.skin.lane(world)),
                };
                let mut new: Vec<_> = found.iter().map(mark).collect();
                marks.number(&mut new, b.shape.radius.lane(world));
                for (found, Mark { address, .. }) in found.into_iter().zip(&new) {
                    worlds[usize::from(address.2)] |= 1 << world;
                    self.0.push(MeshContact { address: *address, found, between });
                }
                marks.now.extend(new);
            }
            let numbered = (0..).zip(worlds).filter(|&(_, worlds)| worlds != 0);
            near.extend(numbered.map(|(number, worlds)| Pair { number, worlds, ..own }));
        }
        self.0.sort_unstable_by_key(|own| own.address);
        marks.now.sort_unstable_by_key(|own| own.address);
    }
}

/// The contacts of one lane, in world axes.
fn patches<L: Lanes>(pair: &CollisionPair<'_, L>, mesh: &Mesh, lane: usize) -> Vec<MeshPatch> {
    let Some(solid) = pair.b.solid(lane) else { return Vec::new() };
    let (a, b, axes) = (pair.a.pose, pair.b.pose, pair.a.basis(lane));
    let (between, step) = (pair.precisely_between(lane), pair.step.lane(lane));
    let spin = vector(&a.spin, lane);
    let velocity = vector(&a.velocity, lane) + spin.cross(between);
    // The mesh's own reach is that of its farthest and fastest point.
    let own_reach = (velocity.length() + spin.length() * solid.radius) * step * REACH_STEPS;
    let mut turn = (vector(&b.spin, lane) - spin) * step;
    if let Form::Cylinder { .. } = solid.form {
        turn = turn.across(solid.axes.0[2]);
    }
    let approach = Approach {
        mesh,
        origin: Vector(math::mean(&mesh.bounds())) + axes.local(between),
        solid: Solid { axes: Basis(solid.axes.0.map(|axis| axes.local(axis))), ..solid },
        travel: axes.local(vector(&b.velocity, lane) - velocity) * step,
        kick: axes.local(vector(&b.kick, lane)) * step,
        turn: axes.local(turn),
        margin: b.reach.lane(lane) + own_reach,
        thickness: pair.b.shape.thickness.lane(lane),
        tolerances: pair.tolerances(lane),
    };
    let mut found = convex::patches(&approach);
    found.iter_mut().for_each(|patch| patch.turn(&axes));
    found
}
