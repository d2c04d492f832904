//! Where a soft body's particles come from: an OBJ file, a lattice or formulas.

use super::super::binder::{Binder, Sees};
use super::super::number::{At, Number, factors};
use super::check_particles;
use crate::input::obj::{self, Mesh};
use crate::input::toml::{Item, Table, Value, Word};
use crate::input::{Result, Span};
use crate::notebook::expr::is_count;
use crate::notebook::reading::Reading;
use crate::scene::Vec3;

pub(super) const KEYS: &[&str] = &["obj", "scale", "lattice", "spacing", "count", "points"];

#[derive(Debug)]
pub(super) enum PointsTemplate {
    /// With one scale, or one for each axis, or none.
    Obj {
        mesh: Mesh,
        scale: Vec<Number>,
    },
    Lattice {
        counts: [Number; 3],
        spacing: Vec<Number>,
        span: Span,
    },
    Formulas {
        count: Number,
        point: [Number; 3],
    },
    Listed(Vec<[Number; 3]>),
}

impl PointsTemplate {
    pub fn read(
        name: &Word,
        table: &Table,
        binder: &mut Binder<'_>,
        reading: &mut Reading,
    ) -> Result<Self> {
        let source = table.one_of(&["obj", "lattice", "points"])?;
        for (key, needs) in [("scale", "obj"), ("spacing", "lattice"), ("count", "points")] {
            if let Some(item) = table.get(key).filter(|_| !table.has(needs)) {
                let message = format!("`{key}` goes with `{needs}`");
                return item.span.refuse(message, format!("add `{needs}`, or remove `{key}`"));
            }
        }
        let sees = Sees::PARAMETERS;
        Ok(match source {
            Some(("obj", item)) => {
                let mesh = read_obj(item, table, reading)?;
                Self::Obj { mesh, scale: binder.per_axis(table.get("scale"), "scale", sees)? }
            }
            Some(("lattice", item)) => Self::Lattice {
                counts: binder.list(item, "lattice", "[nx, ny, nz]", sees)?,
                spacing: binder.per_axis(Some(table.need("spacing", "0.1")?), "spacing", sees)?,
                span: item.span.clone(),
            },
            Some((_, item)) if item.each().iter().any(|p| matches!(p.value, Value::List(_))) => {
                if let Some(count) = table.get("count") {
                    let hint = "remove it, or write `points` as three formulas in `i`";
                    return count.span.refuse("a list of points takes no `count`", hint);
                }
                check_particles(item.each().len() as f64, &item.span)?;
                Self::Listed(table.each("points", |p| binder.list(p, "points", "[x, y, z]", sees))?)
            }
            Some((_, item)) => Self::Formulas {
                count: binder.item(table.need("count", "10")?, "count", sees)?,
                point: binder.list(item, "points", "[x, y, z], in `i`", Sees::index_if(true))?,
            },
            None => {
                let message = format!("`{}` has no particles", name.text);
                return name.span.refuse(message, "give it `obj`, `lattice` or `points`");
            }
        })
    }

    pub fn numbers(&self) -> Vec<&Number> {
        match self {
            Self::Obj { scale, .. } => scale.iter().collect(),
            Self::Lattice { counts, spacing, .. } => counts.iter().chain(spacing).collect(),
            Self::Formulas { count, point } => point.iter().chain([count]).collect(),
            Self::Listed(points) => points.as_flattened().iter().collect(),
        }
    }

    /// The number of particles, if no parameter changes it.
    pub fn fixed_count(&self) -> Option<usize> {
        let constant = |number: &Number| {
            let reads_nothing = number.program.slots().next().is_none();
            reads_nothing.then(|| whole(number, At::new(&[], None)).ok())?
        };
        match self {
            Self::Obj { mesh, .. } => Some(mesh.points.len()),
            Self::Lattice { counts, .. } => {
                counts.iter().map(constant).product::<Option<f64>>().map(|count| count as usize)
            }
            Self::Formulas { count, .. } => constant(count).map(|count| count as usize),
            Self::Listed(points) => Some(points.len()),
        }
    }

    /// The points, and the edges between neighbours.
    pub fn get(&self, at: At<'_>) -> Result<(Vec<Vec3>, Vec<[u32; 2]>)> {
        let point = |[x, y, z]: &[Number; 3], at| Ok([x.get(at)?, y.get(at)?, z.get(at)?]);
        let points: Result<Vec<Vec3>> = match self {
            Self::Obj { mesh, scale } => {
                let [x, y, z] = factors(scale, at)?;
                let points = mesh.points.iter().map(|p| [p[0] * x, p[1] * y, p[2] * z]);
                return Ok((points.collect(), mesh.edges.clone()));
            }
            Self::Lattice { counts: [x, y, z], spacing, span } => {
                let counts = [whole(x, at)?, whole(y, at)?, whole(z, at)?];
                check_particles(counts.iter().product(), span)?;
                return Ok(lattice(counts.map(|count| count as u32), factors(spacing, at)?));
            }
            Self::Formulas { count, point: formulas } => {
                let count = check_particles(whole(count, at)?, &count.expr.span)?;
                (0..count).map(|index| point(formulas, at.copy(index))).collect()
            }
            Self::Listed(points) => points.iter().map(|numbers| point(numbers, at)).collect(),
        };
        points.map(|points| {
            let chain = (1..points.len() as u32).map(|index| [index - 1, index]).collect();
            (points, chain)
        })
    }
}

fn read_obj(item: &Item, table: &Table, reading: &mut Reading) -> Result<Mesh> {
    let mut found = Vec::new();
    let mesh = obj::read(&reading.file(&item.word()?)?, &mut found)?;
    let chosen = super::links::KEYS.iter().any(|key| table.has(key));
    if mesh.edges.is_empty() && mesh.points.len() > 1 && !chosen {
        let warning = item.span.warning("this model has no faces or lines, so it gets no springs");
        found.push(warning.hint("set `springs` to \"all\", to a distance, or to \"none\""));
    }
    reading.warn(found);
    Ok(mesh)
}

fn whole(number: &Number, at: At<'_>) -> Result<f64> {
    number.such_that(at, "a whole number from 1", is_count)
}

/// Centred on the origin, x fastest, each particle joined to the next along each axis.
fn lattice(counts: [u32; 3], spacing: Vec3) -> (Vec<Vec3>, Vec<[u32; 2]>) {
    let strides = [1, counts[0], counts[0] * counts[1]];
    let (mut points, mut edges) = (Vec::new(), Vec::new());
    for index in 0..counts.iter().product() {
        let cell = [0, 1, 2].map(|axis| index / strides[axis] % counts[axis]);
        let offset = |axis: usize| f64::from(cell[axis]) - f64::from(counts[axis] - 1) / 2.0;
        points.push([0, 1, 2].map(|axis| offset(axis) * spacing[axis]));
        let inner = (0..3).filter(|&axis| cell[axis] + 1 < counts[axis]);
        edges.extend(inner.map(|axis| [index, index + strides[axis]]));
    }
    (points, edges)
}
