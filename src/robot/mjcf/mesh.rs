//! `<mesh>`: it touches as its convex hull, and weighs by one of MuJoCo's four rules.

use std::borrow::Cow;

use super::Reader;
use super::geom::Form;
use super::style::{Styled, unit_quaternion};
use crate::input::Result;
use crate::input::model::Triangles;
use crate::input::xml::Attribute;
use crate::scene::mass::{MassProperties, Tensor};
use crate::scene::math::{self, IDENTITY, Vec3, add, cross, dot, scale, sub};
use crate::scene::{Geometry, Hull};

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    Legacy,
    Exact,
    Convex,
    Shell,
}

const RULES: &[(&str, Rule)] = &[
    ("legacy", Rule::Legacy),
    ("exact", Rule::Exact),
    ("convex", Rule::Convex),
    ("shell", Rule::Shell),
];

impl<'a> Reader<'a> {
    /// Only what is needed is worked out, since most meshes are only for looks.
    pub(super) fn mesh(&mut self, geom: &Styled<'a>, [touches, weighs]: [bool; 2]) -> Result<Form> {
        let name = geom.get("mesh").map_or_else(|| geom.element().need("mesh"), Ok)?;
        let mut form = Form { geometry: None, solid: None, lack: None };
        let found = self.find("mesh", &self.meshes, name)?;
        let Some(element) = found.filter(|_| touches || weighs) else { return Ok(form) };
        let (own, assets) = (self.styled(element, None)?, self.assets);
        let (source, triangles) = match (own.get("file"), own.get("vertex")) {
            (Some(file), _) if let Some(read) = assets.triangles(&file.value) => {
                (file, Cow::Borrowed(read?))
            }
            (None, Some(vertices)) => (vertices, Cow::Owned(inline(vertices, own.get("face"))?)),
            _ => {
                return Ok(Form {
                    lack: Some("a mesh that is no OBJ or STL file, and no list of vertices".into()),
                    ..form
                });
            }
        };
        let (factors, origin) =
            (own.exactly("scale")?.unwrap_or([1.0; 3]), own.exactly("refpos")?.unwrap_or([0.0; 3]));
        let turn =
            own.get("refquat").map_or(Ok(IDENTITY), |own| unit_quaternion(own.exactly()?, own))?;
        let points = || {
            let moved = triangles
                .points
                .iter()
                .map(|&own| math::rotate(math::inverse(turn), sub(own, origin)));
            Vec::from_iter(moved.map(|own| [0, 1, 2].map(|n| own[n] * factors[n])))
        };
        let rule = own.choice("inertia", Rule::Legacy, RULES)?;
        let numbers =
            [&factors[..], &origin, &turn, &[f64::from(rule as u8), element.index as f64]].concat();
        let recipe = (source.value.clone(), Vec::from_iter(numbers.into_iter().map(f64::to_bits)));
        let needs_hull = rule == Rule::Convex || triangles.corners.is_empty();
        let mut hull = None;
        if touches || needs_hull {
            let make = || Ok(Hull::new(&points()).map(|hull| vec![Geometry::Hull(hull.into())]));
            match assets.shapes.get(recipe.clone(), make)?.as_deref() {
                Ok([Geometry::Hull(made)]) => hull = Some(made.clone()),
                other => form.lack = other.err().map(|why| format!("a mesh of which {why}")),
            }
        }
        let most = own.number("maxhullvert", -1.0)?;
        if hull.as_ref().is_some_and(|hull| most > 0.0 && hull.vertices().len() as f64 > most) {
            form.lack = Some("a mesh whose hull `maxhullvert` simplifies".into());
        }
        form.solid = match &hull {
            _ if !weighs => None,
            Some(hull) if needs_hull => Some(weigh(hull.vertices(), hull.triangles(), rule)),
            None if needs_hull => None,
            _ => {
                Some(assets.masses.get(recipe, || Ok(weigh(&points(), &triangles.corners, rule)))?)
            }
        };
        Ok(Form { geometry: hull.map(Geometry::Hull), ..form })
    }
}

fn inline(vertices: &Attribute, faces: Option<&Attribute>) -> Result<Triangles> {
    let triples = |own: &Attribute| match own.numbers()?.as_chunks::<3>() {
        (triples, []) => Ok(triples.to_vec()),
        _ => own
            .span
            .refuse(format!("`{}` needs its numbers in threes", own.name), "complete the last"),
    };
    let (points, mut corners) = (triples(vertices)?, Vec::new());
    if let Some(faces) = faces {
        let indices = triples(faces)?;
        if indices.as_flattened().iter().any(|index| !(0.0..points.len() as f64).contains(index)) {
            return faces
                .span
                .refuse("a face names a vertex that is not there", "they count from 0");
        }
        corners = indices.iter().map(|own| own.map(|index| index as u32)).collect();
    }
    Ok(Triangles { points, corners, ..Triangles::default() })
}

/// At a density of 1. Each triangle is the base of a tetrahedron, whose apex is first the surface's
/// centroid and then the centre of mass. The legacy rule counts each one's volume as positive.
///
/// With the corners a, b and c from the apex, and s = a + b + c, ∫r·rᵀ = V·(aaᵀ + bbᵀ + ccᵀ + ssᵀ)/20.
/// For a shell it is the triangle's area in place of V, and 12 in place of 20.
fn weigh(points: &[Vec3], corners: &[[u32; 3]], rule: Rule) -> MassProperties {
    let from =
        |apex: Vec3| corners.iter().map(move |own| own.map(|n| sub(points[n as usize], apex)));
    let size = |[a, b, c]: [Vec3; 3], rule: Rule| match rule {
        Rule::Shell => math::length(cross(sub(b, a), sub(c, a))) / 2.0,
        Rule::Legacy => dot(a, cross(b, c)).abs() / 6.0,
        _ => dot(a, cross(b, c)) / 6.0,
    };
    let centroid = |apex: Vec3, rule: Rule| {
        let share = if rule == Rule::Shell { 1.0 / 3.0 } else { 1.0 / 4.0 };
        let (sum, moment) = from(apex).fold((0.0, [0.0; 3]), |(sum, moment), own @ [a, b, c]| {
            (sum + size(own, rule), add(moment, scale(add(add(a, b), c), share * size(own, rule))))
        });
        add(apex, scale(moment, 1.0 / sum))
    };
    let centre = centroid(centroid([0.0; 3], Rule::Shell), rule);
    let (mut mass, mut second): (f64, Tensor) = Default::default();
    for own @ [a, b, c] in from(centre) {
        let (size, divisor) = (size(own, rule), if rule == Rule::Shell { 12.0 } else { 20.0 });
        mass += size;
        for r in [a, b, c, add(add(a, b), c)] {
            second = [0, 1, 2].map(|row| add(second[row], scale(r, r[row] * size / divisor)));
        }
    }
    let trace = second[0][0] + second[1][1] + second[2][2];
    let inertia = [0, 1, 2].map(|row| sub(scale(math::UNIT_AXES[row], trace), second[row]));
    // A mirrored mesh is inside out.
    MassProperties { mass, centre, inertia }.scaled(mass.signum())
}
