//! The surface between any two colliders, in a register's worlds.

use super::constraint::Material;
use super::reused::held;
use crate::engine::cpu::lanes::{ByLane, Lanes};
use crate::engine::rigid::{Model, Surfaces};

/// A table grows as the square of the materials. Up to this many, it is smaller than their bodies.
const MOST_IN_TABLE: usize = 32;

/// Both give the same numbers.
pub enum Materials<L> {
    /// By [`Model::surface_index`].
    Table(Vec<Material<L>>),
    /// One for each world. A contact's surface is worked out in each step.
    Rules(Vec<Surfaces>),
}

impl<L: Lanes> Materials<L> {
    pub fn new(zero: L, model: &Model, worlds: Vec<Surfaces>) -> Self {
        if model.materials.len() > MOST_IN_TABLE {
            return Self::Rules(worlds);
        }
        let of_pair = |pair| {
            let mut material = Material::blank(zero);
            for (lane, own) in worlds.iter().enumerate() {
                material.set_lane(lane, &own.between(pair));
            }
            material
        };
        Self::Table(model.pairs_of_materials().map(of_pair).collect())
    }

    /// That of a world-major pair, if it needs no gathering.
    #[inline(always)]
    pub fn in_table(&self, colliders: [usize; 2], model: &Model) -> Option<&Material<L>> {
        match self {
            Self::Table(table) => Some(&table[model.surface_index(colliders)]),
            Self::Rules(_) => None,
        }
    }

    /// For lanes that are each given with their world and their colliders.
    #[inline(never)]
    pub fn gather(
        &self,
        zero: L,
        lanes: impl Iterator<Item = (usize, usize, [usize; 2])>,
        model: &Model,
    ) -> Material<L> {
        let mut material = Material::blank(zero);
        for (lane, world, colliders) in lanes {
            match self {
                Self::Table(table) => {
                    material.copy_lane(lane, &table[model.surface_index(colliders)], world);
                }
                Self::Rules(worlds) => {
                    let pair = colliders.map(|own| model.colliders[own].material);
                    material.set_lane(lane, &worlds[world].between(pair));
                }
            }
        }
        material
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Table(table) => held(table),
            Self::Rules(worlds) => worlds.iter().map(Surfaces::bytes).sum(),
        }
    }
}
