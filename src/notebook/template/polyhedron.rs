//! The shapes that are made of triangles: `hull`, `mesh` and `terrain`.

use std::sync::Arc;

use super::binder::{Binder, Sees};
use super::number::{At, Number, factors};
use super::store::ShapeStore;
use super::terrain::TerrainTemplate;
use crate::input::model::Model;
use crate::input::toml::{Item, Table, Value};
use crate::input::{Diagnostic, Result, Span};
use crate::notebook::reading::Reading;
use crate::scene::geometry::bounds;
use crate::scene::{Geometry, GeometryError, Hull, Mesh, Vec3};
use crate::units::quantity;

/// A model that is longer than this, m, and has no `scale`, is probably in millimetres.
const LONGEST_IN_METRES: f64 = 10.0;

#[derive(Debug)]
pub(super) struct PolyhedronTemplate {
    source: Source,
    is_hull: bool,
    /// One for all axes, one for each, or none.
    scale: Vec<Number>,
    /// Whether it may differ between the rows of a run.
    pub varies: bool,
    span: Span,
    store: Arc<ShapeStore>,
}

#[derive(Debug)]
enum Source {
    Points(Vec<[Number; 3]>),
    File(Arc<Model>),
    Terrain(Box<TerrainTemplate>),
}

impl PolyhedronTemplate {
    pub fn read(
        (key, item): (&str, &Item),
        table: &Table,
        binder: &mut Binder<'_>,
        reading: &mut Reading,
        sees: Sees,
    ) -> Result<Self> {
        let source = match (key, &item.value) {
            ("terrain", _) => Source::Terrain(TerrainTemplate::read(item, binder, sees)?.into()),
            (_, Value::Text(_)) => {
                let model = reading.model(&item.word()?)?;
                reading.warn(in_millimetres(&model, &item.span).filter(|_| !table.has("scale")));
                Source::File(model)
            }
            ("hull", Value::List(_)) => Source::Points(
                table.each("hull", |point| binder.list(point, "hull", "[[x, y, z], …]", sees))?,
            ),
            ("hull", _) => return Err(item.expected("[[x, y, z], …], or a file: \"rock.obj\"")),
            _ => return Err(item.expected("an OBJ or STL file, such as \"bowl.stl\"")),
        };
        let scale = binder.per_axis(table.get("scale"), "scale", sees)?;
        let numbers = match &source {
            Source::Points(points) => points.as_flattened().iter().collect(),
            Source::File(_) => Vec::new(),
            Source::Terrain(terrain) => terrain.numbers(),
        };
        let slots = numbers.into_iter().chain(&scale).flat_map(|number| number.program.slots());
        let varies = slots
            .filter_map(|slot| binder.grid.parameters.get(slot))
            .any(|own| own.varies.at_all());
        Ok(Self {
            source,
            varies,
            is_hull: key == "hull",
            scale,
            span: item.span.clone(),
            store: Arc::clone(&reading.shapes),
        })
    }

    pub fn get(&self, at: At<'_>) -> Result<Geometry> {
        let scale = factors(&self.scale, at)?;
        let (source, numbers) = match &self.source {
            Source::Points(points) => {
                let numbers = points.as_flattened().iter().map(|number| number.get(at));
                ("", numbers.collect::<Result<_>>()?)
            }
            Source::File(model) => (&*model.source.sha256, Vec::new()),
            Source::Terrain(terrain) => terrain.recipe(at)?,
        };
        let all = [f64::from(self.is_hull)].into_iter().chain(scale).chain(numbers.iter().copied());
        self.store.get((source.into(), all.map(f64::to_bits).collect()), || match &self.source {
            Source::Points(_) => self.build(numbers.as_chunks().0, &[], scale),
            Source::File(model) => {
                self.build(&model.triangles.points, &model.triangles.corners, scale)
            }
            Source::Terrain(terrain) => {
                let triangles = terrain.get(at)?;
                self.build(&triangles.points, &triangles.corners, scale)
            }
        })
    }

    fn build(&self, points: &[Vec3], corners: &[[u32; 3]], scale: Vec3) -> Result<Geometry> {
        let points =
            Vec::from_iter(points.iter().map(|point| [0, 1, 2].map(|n| point[n] * scale[n])));
        let built = match self.is_hull {
            true => Hull::new(&points).map(|hull| Geometry::Hull(hull.into())),
            false => Mesh::new(points, corners.to_vec()).map(|mesh| Geometry::Mesh(mesh.into())),
        };
        built.map_err(|error| {
            self.span.error(error.to_string()).hint(match error {
                GeometryError::NoPoints | GeometryError::Flat => {
                    "give it at least four points that are not in one plane; a flat sheet can be a `mesh`"
                }
                GeometryError::NoTriangles => "a mesh needs faces; points alone can make a `hull`",
                GeometryError::NotFinite(_) => "sizes are in metres",
                _ => "simplify the model",
            })
        })
    }
}

fn in_millimetres(model: &Model, span: &Span) -> Option<Diagnostic> {
    let [low, high] = bounds(model.triangles.points.iter().copied());
    let length = (0..3).map(|axis| high[axis] - low[axis]).fold(0.0, f64::max);
    (length > LONGEST_IN_METRES).then(|| {
        span.warning(format!("this model is {} long", quantity(length, "m")))
            .hint("if its file is in millimetres, add `scale = 0.001`; if not, `scale = 1`")
    })
}
