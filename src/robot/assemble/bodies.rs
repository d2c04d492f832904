//! A body for each link, and massless ones that carry joints.

use super::Assembler;
use crate::robot::tree::{Geom, Link};
use crate::scene::geom::GeomRules;
use crate::scene::math::{self, IDENTITY};
use crate::scene::model::{Format, ModelBody};
use crate::scene::motion::BodyState;
use crate::scene::pose::Pose;
use crate::scene::{Body, Geometry, JointKind, Load, Part, Shape, Surface, Target};

/// A body with neither shape nor mass has this share of the model's size, or of a metre.
const POINT_SHARE: f64 = 1e-2;

impl Assembler<'_> {
    pub(super) fn add_links(&mut self) {
        for (index, link) in self.robot.links.iter().enumerate() {
            let hangs = self
                .robot
                .joints
                .iter()
                .any(|own| own.link == index && own.kind != JointKind::Weld);
            let is_free = link.free.is_some() && !(self.placement.fixed && link.parent.is_none());
            let fixed = !hangs
                && !is_free
                && link.parent.is_none_or(|parent| self.scene.bodies[self.first + parent].fixed);
            let centre = if fixed && link.mass.mass == 0.0 { [0.0; 3] } else { link.mass.centre };
            let part = |geom: &Geom| Part {
                position: math::sub(geom.pose.position, centre),
                orientation: geom.pose.orientation,
                ..Part::new(geom.geometry.clone(), self.surface(geom))
            };
            let colliders =
                Vec::from_iter((0..link.geoms.len()).filter(|&geom| self.collides((index, geom))));
            let parts = colliders.iter().map(|&geom| part(&link.geoms[geom])).collect();
            let is_plane =
                |geom: &&Geom| matches!(geom.geometry, Geometry::Primitive(Shape::Plane { .. }));
            let state = self.start.links[index].carrying(&Pose { position: centre, ..Pose::WORLD });
            let mut body =
                Body { mass: link.mass.mass, fixed, ..self.shapeless(&link.label, &state) };
            body.set_inertia(link.mass.inertia);
            shape(&mut body, parts);
            let drawn = link.geoms.iter().filter(|geom| !is_plane(geom)).map(part).collect();
            let geoms =
                colliders.iter().map(|&geom| link.geoms[geom].source.name.clone()).collect();
            let is_default = self.placement.surface.friction == Surface::default().friction;
            let inherits_friction =
                !is_default && link.geoms.iter().any(|geom| geom.inherits_friction);
            self.check(link, &body);
            let (name, place) = (Some(link.source.name.clone()), link.source.place.clone());
            self.add_body(
                body,
                ModelBody { body: 0, name, centre, geoms, inherits_friction, place, drawn },
            );
        }
    }

    /// Gives its index.
    pub(super) fn add_carrier(&mut self, state: &BodyState, place: &str) -> usize {
        let body = self.shapeless(&format!("(carrier {})", self.model.bodies.len()), state);
        let (geoms, drawn, centre, inherits_friction) = Default::default();
        self.add_body(
            body,
            ModelBody {
                body: 0,
                name: None,
                centre,
                geoms,
                inherits_friction,
                place: place.into(),
                drawn,
            },
        )
    }

    fn add_body(&mut self, body: Body, own: ModelBody) -> usize {
        self.model.bodies.push(ModelBody { body: self.scene.bodies.len(), ..own });
        self.scene.bodies.push(body);
        self.scene.bodies.len() - 1
    }

    /// Every body needs a shape, so it gets a ball that touches nothing.
    fn shapeless(&self, label: &str, state: &BodyState) -> Body {
        let size = Some(self.start.spread()).filter(|&size| size > 0.0).unwrap_or(1.0);
        let BodyState { position, orientation, velocity, spin } = *state;
        let surface = Surface { geom: Some(GeomRules::UNTOUCHABLE), ..Surface::default() };
        let ball = Body::new(
            format!("{}.{label}", self.model.name),
            Shape::Sphere { radius: POINT_SHARE * size },
        );
        Body {
            position,
            orientation,
            velocity,
            spin,
            surface,
            mass: 0.0,
            inertia: [0.0; 3],
            ..ball
        }
    }

    /// Whether a geom, given by its link and its place in that, may touch anything.
    pub(super) fn collides(&self, (link, geom): (usize, usize)) -> bool {
        let has_masks =
            self.robot.links[link].geoms[geom].surface.geom.is_some_and(|own| own.masks != [0; 2]);
        has_masks || self.robot.pairs.iter().any(|pair| pair.geoms.contains(&(link, geom)))
    }

    fn surface(&self, geom: &Geom) -> Surface {
        let mut surface = geom.surface;
        if geom.inherits_friction {
            let Surface { friction, kinetic_friction, .. } = self.placement.surface;
            (surface.friction, surface.kinetic_friction) = (friction, kinetic_friction);
        }
        if let Some(rules) = surface.geom.as_mut().filter(|_| self.model.format == Format::Urdf) {
            rules.family =
                (!self.placement.self_collision).then_some(self.scene.models.len() as u32);
        }
        surface
    }

    fn check(&mut self, link: &Link, body: &Body) {
        let lack = match body {
            Body { fixed: true, .. } => return,
            Body { shape: Shape::Plane { .. }, .. } => "a plane that moves",
            _ if body.parts.iter().any(|own| matches!(own.geometry, Geometry::Mesh(_))) => {
                "a flat or concave mesh that moves"
            }
            _ => return,
        };
        self.findings.lacks(&link.source.place, lack);
    }

    /// A body that moves needs mass of its own, or to be joined to one that has some.
    pub(super) fn check_masses(&mut self) {
        for (index, link) in self.robot.links.iter().enumerate() {
            let body = self.first + index;
            if !self.scene.bodies[body].fixed && self.scene.lightest_neighbour(body).is_none() {
                self.findings.lacks(&link.source.place, "no mass, and yet it moves");
            }
        }
    }

    pub(super) fn compensate_gravity(&mut self) {
        for (index, link) in self.robot.links.iter().enumerate().filter(|own| own.1.gravcomp != 0.0)
        {
            let body = &self.scene.bodies[self.first + index];
            if !body.fixed {
                let force = math::scale(self.scene.gravity, -link.gravcomp * body.mass);
                self.scene.loads.push(Load::new(Target::Body(self.first + index), force));
                if self.placement.gravity_varies {
                    self.findings
                        .lacks(&link.source.place, "`gravcomp` under a gravity that varies");
                }
            }
        }
    }
}

/// One shape about the centre of mass is the body's own. Without any, its ball is as wide as its mass.
fn shape(body: &mut Body, parts: Vec<Part>) {
    match parts[..] {
        [] => {
            let radius = (body.inertia.iter().sum::<f64>() / (2.0 * body.mass)).sqrt();
            body.shape = if radius.is_normal() { Shape::Sphere { radius } } else { body.shape };
        }
        [
            Part {
                geometry: Geometry::Primitive(shape),
                position: [0.0, 0.0, 0.0],
                orientation: IDENTITY,
                surface,
            },
        ] => {
            (body.shape, body.surface) = (shape, surface);
        }
        _ => {
            body.surface = parts[0].surface;
            body.set_parts(parts);
        }
    }
}
