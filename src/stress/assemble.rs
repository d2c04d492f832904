//! Turns a drawn scene into one with mechanisms: hulls, parts, a terrain for its floor, and joints.
//!
//! All of that is written as a study would say it, and read back as one.

use super::generate::{FAMILY, Trial, rounded};
use super::study;
use crate::Study;
use crate::input::Diagnostic;
use crate::random::Draws;
use crate::runner::Worlds;
use crate::scene::math::{self, Vec3};
use crate::scene::{Body, JointKind, Shape};

/// The depth of a terrain's hollows, as a share of L.
const RELIEF: f64 = 0.1;

/// What a scene with mechanisms has in its text.
#[derive(Clone, Debug)]
pub struct Assembly {
    /// For each body, the keys that stand in for its drawn shape.
    pub shapes: Vec<Option<String>>,
    pub joints: String,
}

impl Trial {
    /// Each new shape lies within the drawn one's bounding sphere, so the bodies still start apart.
    pub fn with_mechanisms(mut self) -> Result<Self, Diagnostic> {
        // A family shares the first draws, and so its structure.
        let family = &mut Draws::new(&[self.seed, 2, self.number / FAMILY]);
        let draws = &mut Draws::new(&[self.seed, 3, self.number]);
        let mut shapes = vec![None; self.scene.bodies.len()];
        if family.chance(0.3) {
            shapes[0] = Some(self.terrain(draws));
        }
        let mut joints = String::new();
        for body in self.free() {
            shapes[body] = reshaped(family, self.scene.bodies[body].shape);
            let parent = (body > self.free().start).then(|| body - 1);
            if family.chance(if parent.is_some() { 0.6 } else { 0.3 }) {
                joints += &self.joint(family, draws, parent, body);
            }
        }
        // Joining the ends closes a loop if all between them are joined.
        if self.free().len() > 2 && family.chance(0.3) {
            joints += &self.joint(family, draws, Some(self.free().end - 1), self.free().start);
        }
        self.assembly = Some(Assembly { shapes, joints });
        let study = Study::embedded("random.md", &study::write(&self, "", &[]), &[])?;
        self.scene = Worlds::of_run(&study.runs[0], 1)?.scenes.swap_remove(0);
        Ok(self)
    }

    /// It lies below the drawn floor, and reaches beyond the walls.
    fn terrain(&mut self, draws: &mut Draws) -> String {
        let (depth, [x, y, _]) = (rounded(RELIEF * self.size), self.room[1]);
        (self.room[0][2], self.scene.bodies[0].position) = (-depth, [0.0; 3]);
        let [along, across] = [(); 2].map(|()| rounded(draws.uniform(0.5, 2.0) / self.size));
        let size = [x, y].map(|half| rounded(half + self.size));
        let height = format!("{depth:?} * (sin({along:?} * x) * cos({across:?} * y) - 1) / 2");
        format!("terrain = {{ size = {size:?}, count = [13, 13], height = \"{height}\" }}")
    }

    /// Halfway between two bodies, or beside one. In a scene that is made to settle it has dry friction.
    fn joint(
        &self,
        family: &mut Draws,
        draws: &mut Draws,
        parent: Option<usize>,
        child: usize,
    ) -> String {
        use JointKind::{Ball, Hinge, Slide, Weld};
        let (kind, limited) =
            (family.pick(&[Hinge, Hinge, Hinge, Ball, Ball, Slide, Weld]), family.chance(0.4));
        let ends: Vec<&Body> =
            parent.into_iter().chain([child]).map(|end| &self.scene.bodies[end]).collect();
        let names: Vec<&str> = ends.iter().map(|end| &*end.name).collect();
        let mut vector = |most: f64| [(); 3].map(|()| draws.uniform(-most, most));
        let middle = math::mean(&Vec::from_iter(ends.iter().map(|end| end.position)));
        let (point, axis) =
            (math::add(middle, vector(0.5 * self.size)).map(rounded), vector(1.0).map(rounded));
        let mut text =
            format!("\n[joint.j{child}_{}]\nkind = \"{}\"\n", parent.unwrap_or(0), kind.name());
        text += &format!("bodies = {names:?}\npoint = {point:?}\ncollide = true\n");
        if kind.has_axis() {
            text += &format!("axis = {axis:?}\n");
        }
        if kind == Weld {
            return text;
        }
        let (unit, arm) = if kind == Slide { (self.size, 1.0) } else { (1.0, self.size) };
        if limited {
            let [low, high] = [(); 2].map(|()| rounded(unit * draws.uniform(0.3, 1.5)));
            text += &format!("limits = [{:?}, {high:?}]\n", if kind == Ball { 0.0 } else { -low });
        }
        if self.scene.bodies[child].surface.spin_friction > 0.0 || draws.chance(0.3) {
            let mass: f64 = self.scene.bodies[self.free()].iter().map(|body| body.mass).sum();
            let most = mass * math::length(self.scene.gravity) * arm;
            text += &format!("friction = {:?}\n", rounded(most * draws.log_uniform(0.1, 1.0)));
        }
        text
    }
}

/// A box may become a hull or a step of two boxes, and a cylinder a spool.
fn reshaped(family: &mut Draws, shape: Shape) -> Option<String> {
    let (is_hull, is_changed) = (family.chance(0.5), family.chance(0.6));
    let shrinks: [Vec3; 8] = [(); 8].map(|()| [(); 3].map(|()| family.uniform(0.6, 1.0)));
    let keys = match shape {
        Shape::Box { half_extents } if is_hull => {
            let corner = |(index, shrink): (usize, &Vec3)| {
                [0, 1, 2].map(|n| {
                    half_extents[n] * shrink[n] * if index >> n & 1 == 0 { -1.0 } else { 1.0 }
                })
            };
            format!("hull = {:?}", Vec::from_iter(shrinks.iter().enumerate().map(corner)))
        }
        Shape::Box { half_extents: [x, y, z] } => {
            let low =
                format!("{{ box = {:?}, pos = {:?} }}", [x / 2.0, y, z], [-x / 2.0, 0.0, 0.0]);
            let high = format!(
                "{{ box = {:?}, pos = {:?} }}",
                [x / 2.0, y / 2.0, z],
                [x / 2.0, y / 2.0, 0.0]
            );
            format!("parts = [{low}, {high}]")
        }
        Shape::Cylinder { radius, half_length } => {
            let disk = |radius: f64, z: f64| {
                format!("{{ cylinder = {:?}, pos = [0, 0, {z:?}] }}", [radius, half_length / 3.0])
            };
            let end = 2.0 * half_length / 3.0;
            format!(
                "parts = [{}, {}, {}]",
                disk(radius, -end),
                disk(radius / 2.0, 0.0),
                disk(radius, end)
            )
        }
        _ => return None,
    };
    is_changed.then(|| keys + "\ncom = [0, 0, 0]")
}
