//! `terrain`: a grid of triangles whose height is a formula of x and y.

use super::binder::{Binder, Sees};
use super::number::{At, Number};
use crate::input::model::Triangles;
use crate::input::toml::Item;
use crate::input::{Result, Span, limits};
use crate::units::{count, number};

#[derive(Debug)]
pub(super) struct TerrainTemplate {
    /// Half-extents.
    size: [Number; 2],
    /// The grid's points along x and along y.
    counts: ([Number; 2], Span),
    height: Number,
}

impl TerrainTemplate {
    pub fn read(item: &Item, binder: &mut Binder<'_>, sees: Sees) -> Result<Self> {
        let table = item.table()?;
        table.allow(&["size", "count", "height"])?;
        let (size, counts) = (table.need("size", "[1, 1]")?, table.need("count", "[32, 32]")?);
        let height = table.need("height", "\"0.1 * sin(x)\"")?;
        Ok(Self {
            size: binder.list(size, "size", "its half-extents, [x, y]", sees)?,
            counts: (binder.list(counts, "count", "[nx, ny]", sees)?, counts.span.clone()),
            height: binder.item(height, "height", sees.and_place())?,
        })
    }

    pub fn numbers(&self) -> Vec<&Number> {
        self.size.iter().chain(&self.counts.0).chain([&self.height]).collect()
    }

    /// All that it depends on: its formula, and the numbers that go into that.
    pub fn recipe(&self, at: At<'_>) -> Result<(&str, Vec<f64>)> {
        let (size, counts) = self.grid(at)?;
        let at = At { signals: &[0.0; 2], ..at };
        let read = self.height.program.slots().map(|slot| at.read(slot));
        let numbers = size.into_iter().chain(counts.map(f64::from)).chain(read);
        Ok((self.height.expr.text(), numbers.collect()))
    }

    fn grid(&self, at: At<'_>) -> Result<([f64; 2], [u32; 2])> {
        let ([x, y], ([nx, ny], span)) = (&self.size, &self.counts);
        let whole =
            |n: &Number| n.such_that(at, "a whole number from 2", |n| n >= 2.0 && n.fract() == 0.0);
        let (size, counts) = ([x.positive(at)?, y.positive(at)?], [whole(nx)?, whole(ny)?]);
        let triangles = 2.0 * (counts[0] - 1.0) * (counts[1] - 1.0);
        if triangles > limits::TRIANGLES as f64 {
            let (triangles, most) = (number(triangles, 3), count(limits::TRIANGLES));
            let message =
                format!("this gives {triangles} triangles, more than the limit of {most}");
            return span.refuse(message, "use a coarser grid; each of its cells has two");
        }
        Ok((size, counts.map(|count| count as u32)))
    }

    /// Its triangles are anticlockwise as seen from above.
    pub fn get(&self, at: At<'_>) -> Result<Triangles> {
        let (size, counts @ [nx, ny]) = self.grid(at)?;
        let mut triangles = Triangles::default();
        for index in 0..nx * ny {
            let cell = [index % nx, index / nx];
            let place @ [x, y] = [0, 1].map(|axis| {
                let last = f64::from(counts[axis] - 1);
                size[axis] * ((2.0 * f64::from(cell[axis]) - last) / last)
            });
            triangles.points.push([x, y, self.height.get(At { signals: &place, ..at })?]);
            if cell[0] + 1 < nx && cell[1] + 1 < ny {
                let across = index + nx + 1;
                triangles.corners.extend([[index, index + 1, across], [index, across, index + nx]]);
            }
        }
        Ok(triangles)
    }
}
