//! `<link>`: its inertia, its surface and the shapes that it collides with.

use super::{not_negative, numbers, origin};
use crate::input::Result;
use crate::input::model::Triangles;
use crate::input::xml::Node;
use crate::robot::Robot;
use crate::robot::assets::Assets;
use crate::robot::tree::{Geom, Link, Source};
use crate::scene::geom::{GeomRules, Mixing};
use crate::scene::mass::{self, MassProperties};
use crate::scene::math::{self, Vec3};
use crate::scene::pose::Pose;
use crate::scene::{Geometry, GeometryError, Hull, Mesh, Shape, Surface};

/// Gives the new link's index.
pub(super) fn add(
    robot: &mut Robot,
    element: Node<'_>,
    parent: Option<usize>,
    pose: Pose,
    assets: &Assets,
) -> Result<usize> {
    let contact = |tag: &str| {
        element.child("contact").map_or(Ok(None), |own| not_negative(own, tag, "value"))
    };
    let mut mass = inertial(element, robot)?;
    let factor = contact("inertia_scaling")?.unwrap_or(1.0);
    mass.inertia = mass.inertia.map(|row| math::scale(row, factor));
    let link = robot.add_link(Link { mass, ..Link::new(Source::of(&element), parent, pose) })?;
    let friction = contact("lateral_friction")?;
    let surface = Surface {
        restitution: contact("restitution")?.unwrap_or(0.0).min(1.0),
        rolling_friction: contact("rolling_friction")?.unwrap_or(0.0),
        spin_friction: contact("spinning_friction")?.unwrap_or(0.0),
        geom: Some(GeomRules { mixing: Mixing::Urdf, masks: [1; 2], family: None, number: None }),
        ..Surface::with_friction(friction.unwrap_or(0.0))
    };
    for collision in element.all("collision") {
        let source =
            Source { name: robot.links[link].source.name.clone(), ..Source::of(&collision) };
        match ["group", "mask"].map(|name| collision.text(name)) {
            [None, None] => {}
            [Some("0"), _] | [_, Some("0")] => continue,
            _ => robot.findings.lacks(&source.place, "a `group` or a `mask`"),
        }
        let geometries = shapes(collision, assets)?.unwrap_or_else(|lack| {
            robot.findings.lacks(&source.place, lack);
            Vec::new()
        });
        for geometry in geometries {
            let (mut pose, mut holder) = (origin(collision)?, link);
            if let Geometry::Primitive(Shape::Plane { .. }) = geometry {
                let plane = Link::new(
                    source.clone(),
                    Some(link),
                    std::mem::replace(&mut pose, Pose::WORLD),
                );
                holder =
                    robot.add_link(Link { label: format!("{}_plane", plane.label), ..plane })?;
            }
            let (source, inherits_friction) = (source.clone(), friction.is_none());
            robot.add_geom(holder, Geom { source, geometry, pose, surface, inherits_friction })?;
        }
    }
    Ok(link)
}

fn inertial(link: Node<'_>, robot: &mut Robot) -> Result<MassProperties> {
    let Some(own) = link.child("inertial") else {
        if link.text("name") == Some("world") {
            return Ok(MassProperties::default());
        }
        let warning = link
            .span
            .warning("this link has no <inertial>, so it gets 1 kg and 1 kg·m², as in Bullet");
        let hint = "for a link that only marks a place, add an <inertial> with a mass of 0";
        robot.findings.warnings.push(warning.hint(hint));
        return Ok(MassProperties { mass: 1.0, centre: [0.0; 3], inertia: math::UNIT_AXES });
    };
    let missing = || own.span.error("this <inertial> has no mass").hint("add <mass value=\"…\"/>");
    let mass = not_negative(own, "mass", "value")?.ok_or_else(missing)?;
    let entries = |names: [&str; 3]| -> Result<Vec3> {
        let [x, y, z] = names
            .map(|name| numbers(own, "inertia", name).map(|own| own.map_or(0.0, |[value]| value)));
        Ok([x?, y?, z?])
    };
    let (mut moments, mut products) =
        (entries(["ixx", "iyy", "izz"])?, entries(["ixy", "ixz", "iyz"])?);
    let [x, y, z] = mass::diagonalise(moments, products).0;
    if x > y + z || y > x + z || z > x + y {
        let warning =
            own.span.warning("no body can have this inertia, so it gets none, as in Bullet");
        robot
            .findings
            .warnings
            .push(warning.hint("no principal moment may exceed the sum of the other two"));
        (moments, products) = ([0.0; 3], [0.0; 3]);
    }
    let inertia = mass::tensor(moments, products);
    Ok(MassProperties { mass, centre: [0.0; 3], inertia }.placed(&origin(own)?))
}

/// The shapes of a `<collision>`, or else what it has that cannot be one.
fn shapes(collision: Node<'_>, assets: &Assets) -> Result<Result<Vec<Geometry>, String>> {
    let Some(own) = collision.child("geometry").and_then(|own| own.children().next()) else {
        return collision
            .span
            .refuse("this <collision> has no shape", "add <geometry>, with a shape in it");
    };
    let length = |name: &str| own.need(name)?.number();
    let shape = match &*own.tag {
        "box" => Shape::Box { half_extents: math::scale(own.need("size")?.exactly()?, 0.5) },
        "sphere" => Shape::Sphere { radius: length("radius")? },
        "cylinder" => {
            Shape::Cylinder { radius: length("radius")?, half_length: length("length")? / 2.0 }
        }
        "capsule" => {
            Shape::Capsule { radius: length("radius")?, half_length: length("length")? / 2.0 }
        }
        "plane" => match math::unit(own.need("normal")?.exactly()?) {
            Some(normal) => Shape::Plane { normal },
            None => {
                return own
                    .span
                    .refuse("a plane's normal cannot be zero", "it is a direction, such as 0 0 1");
            }
        },
        "mesh" => {
            let path = &own.need("filename")?.value;
            let Some(triangles) = assets.triangles(path).transpose()? else {
                return Ok(Err("a mesh that is no OBJ or STL file".into()));
            };
            let factors = match own.get("scale") {
                Some(given) if given.numbers()?.len() == 1 => [given.number()?; 3],
                given => given.map_or(Ok([1.0; 3]), |own| own.exactly())?,
            };
            let is_concave = collision.text("concave") == Some("yes");
            let numbers = factors.into_iter().chain([f64::from(is_concave)]).map(f64::to_bits);
            let made = assets.shapes.get((path.clone(), numbers.collect()), || {
                Ok(polyhedra(triangles, factors, is_concave))
            })?;
            return Ok(made.map_err(|why| format!("a mesh of which {why}")));
        }
        other => return Ok(Err(format!("the shape <{other}>"))),
    };
    let is_solid =
        shape.inner_radius() > 0.0 && !matches!(shape, Shape::Capsule { half_length: ..0.0, .. });
    Ok(if is_solid {
        Ok(vec![Geometry::Primitive(shape)])
    } else {
        Err("a shape without volume".into())
    })
}

/// A hull for each object of the file, which is how a convex decomposition is stored. An object that is
/// flat is no such piece, and then the file is one solid, or else a sheet.
fn polyhedra(
    file: &Triangles,
    factors: Vec3,
    is_concave: bool,
) -> Result<Vec<Geometry>, GeometryError> {
    let points =
        Vec::from_iter(file.points.iter().map(|own| [0, 1, 2].map(|n| own[n] * factors[n])));
    let sheet =
        || Ok(vec![Geometry::Mesh(Mesh::new(points.clone(), file.corners.clone())?.into())]);
    let hull = |corners: &[[u32; 3]]| {
        let mut used = corners.as_flattened().to_vec();
        used.sort_unstable();
        used.dedup();
        Ok(Geometry::Hull(
            Hull::new(&Vec::from_iter(used.iter().map(|&n| points[n as usize])))?.into(),
        ))
    };
    if is_concave {
        return sheet();
    }
    let ends = Vec::from_iter(
        [0].into_iter().chain(file.groups.iter().copied()).chain([file.corners.len()]),
    );
    let pieces = ends
        .windows(2)
        .filter(|ends| ends[0] < ends[1])
        .map(|ends| hull(&file.corners[ends[0]..ends[1]]));
    match pieces.collect::<Result<Vec<_>, _>>() {
        Err(GeometryError::Flat) => {
            hull(&file.corners).map(|whole| vec![whole]).or_else(|_| sheet())
        }
        Ok(none) if none.is_empty() => Ok(vec![Geometry::Hull(Hull::new(&points)?.into())]),
        made => made,
    }
}
