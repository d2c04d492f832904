//! The hulls and meshes that a study's rows have built, so that rows with the same one share it.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::family::PARTS;
use crate::input::{Result, Span, limits};
use crate::scene::Geometry;
use crate::units::count;

/// What a hull or a mesh is built from: a file's digest or a formula, and the bits of some numbers.
pub(super) type Recipe = (Arc<str>, Vec<u64>);

/// An entry takes about as much memory as this many triangles, besides its own.
const ENTRY: usize = 16;

#[derive(Debug, Default)]
pub(in crate::notebook) struct ShapeStore(Mutex<Shelf>);

#[derive(Debug, Default)]
struct Shelf {
    shapes: HashMap<Recipe, Arc<OnceLock<Option<Geometry>>>>,
    /// The triangles that have been added since it was last cleared.
    added: usize,
}

impl ShapeStore {
    /// The shape of this recipe, which is built unless it is known. Threads that need the same one
    /// wait for the first.
    pub(super) fn get(
        &self,
        recipe: Recipe,
        build: impl Fn() -> Result<Geometry>,
    ) -> Result<Geometry> {
        let shelf = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let size = ENTRY + recipe.1.len() / 3;
        let (entry, mut built) = (Arc::clone(shelf().shapes.entry(recipe).or_default()), None);
        let shape = entry.get_or_init(|| built.insert(build()).clone().ok()).clone();
        if let Some(Ok(new)) = &built {
            shelf().count(size + triangles(new));
        }
        // An error is not kept, since it points at the place that asks.
        shape.map_or_else(|| built.unwrap_or_else(build), Ok)
    }
}

impl Shelf {
    /// A sweep of a shape's size gives each row its own, so forget from time to time those that no
    /// world has now.
    fn count(&mut self, triangles: usize) {
        self.added += triangles;
        if self.added > limits::WORLD_TRIANGLES {
            self.added = 0;
            self.shapes.retain(|_, entry| match entry.get() {
                Some(Some(Geometry::Hull(hull))) => Arc::strong_count(hull) > 1,
                Some(Some(Geometry::Mesh(mesh))) => Arc::strong_count(mesh) > 1,
                _ => false,
            });
        }
    }
}

/// How many triangles a shape has.
pub(in crate::notebook) fn triangles(shape: &Geometry) -> usize {
    match shape {
        Geometry::Primitive(_) => 0,
        Geometry::Hull(hull) => hull.triangles().len(),
        Geometry::Mesh(mesh) => mesh.triangles().len(),
    }
}

/// Holds one world's parts and triangles to their limits, while it is built.
#[derive(Default)]
pub(super) struct Tally {
    parts: usize,
    triangles: usize,
    /// Those of them that other rows may not share.
    pub own_triangles: usize,
    /// The digests of its hulls and meshes. Copies of one share their triangles.
    digests: HashSet<[u8; 32]>,
}

impl Tally {
    pub fn add(&mut self, shape: &Geometry, varies: bool, span: &Span) -> Result<()> {
        let is_new = match shape {
            Geometry::Primitive(_) => false,
            Geometry::Hull(hull) => self.digests.insert(hull.digest()),
            Geometry::Mesh(mesh) => self.digests.insert(mesh.digest()),
        };
        self.parts += 1;
        self.triangles += if is_new { triangles(shape) } else { 0 };
        self.own_triangles += if is_new && varies { triangles(shape) } else { 0 };
        if self.triangles > limits::WORLD_TRIANGLES {
            let most = count(limits::WORLD_TRIANGLES);
            let message = format!("a world's hulls and meshes may have at most {most} triangles");
            return span.refuse(message, "simplify them; copies with the same `scale` count once");
        }
        if self.parts > PARTS.limit { Err(PARTS.too_many(span)) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notebook::Study;

    #[test]
    fn rows_and_runs_with_the_same_numbers_share_one_mesh() {
        let text = "# T\n```toml scene\nfriction = 'mu'\n[body.ground]\n\
            terrain = { size = [1, 1], count = [3, 3], height = 'a * x' }\n```\n\
            ```toml run one\n[sweep]\na = [1, 2]\nmu = [0.1, 0.2]\n```\n\
            ```toml run other\ncases = [{ a = 1, mu = 0.3 }]\n```\n";
        let study = Study::embedded("t.md", text, &[]).unwrap();
        let mesh = |(run, row): (usize, usize)| {
            let rows = study.runs[run].grid.rows(true, "").unwrap();
            let mut values = rows.first().to_vec();
            rows.fill(row, &mut values);
            match &study.runs[run].scene.build(&values).unwrap().scene.bodies[0].parts[0].geometry {
                Geometry::Mesh(mesh) => Arc::clone(mesh),
                other => panic!("{other:?}"),
            }
        };
        let [first, rest @ ..] = [(0, 0), (0, 1), (0, 2), (1, 0)].map(mesh);
        assert_eq!(rest.map(|own| Arc::ptr_eq(&own, &first)), [true, false, true]);
    }
}
