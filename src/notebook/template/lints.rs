//! Lints: warnings about a scene that is valid, but probably not what was meant.

use std::cell::RefCell;
use std::f64::consts::TAU;

use super::number::{At, Vector};
use super::{SceneTemplate, World, joint};
use crate::input::{Diagnostic, Result, Span};
use crate::scene::{Object, Scene, Vec3, penetration};
use crate::units::{number, quantity};

/// An overlap of up to this share of the smaller body is rounding, or a contact under load.
const HARMLESS_OVERLAP: f64 = 1e-3;

impl SceneTemplate {
    /// Builds a row's world, and adds the lints' warnings about it to `warnings`.
    pub(in crate::notebook) fn build_warily(
        &self,
        row: &[f64],
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<World> {
        let found = RefCell::default();
        let at = At::new(row, Some(&found));
        let world = self.build_at(at)?;
        warnings.extend(found.take());
        warnings.extend(self.softs.iter().flat_map(|soft| soft.lints(&world)));
        warnings.extend(self.overlaps(&world.scene));
        warnings.extend(world.scene.joints.iter().filter_map(|own| {
            let (table, _) = self.names.joints.lookup(&own.name)?;
            joint::lints::of(own, &world.scene, &self.joints.get(table)?.span)
        }));
        for angle in &self.angles {
            let value = angle.raw(at);
            let looks_like_degrees =
                value.abs() > TAU && value.abs() <= 360.0 && (2.0 * value).fract() == 0.0;
            warnings.extend(looks_like_degrees.then(|| in_degrees(value, &angle.expr.span)));
        }
        Ok(world)
    }

    fn overlaps(&self, scene: &Scene) -> impl Iterator<Item = Diagnostic> {
        penetration::overlaps(scene).filter_map(|(a, b, depth)| {
            let (a, b) = (&scene.bodies[a], &scene.bodies[b]);
            let size = a.bounding_radius().min(b.bounding_radius());
            if depth <= HARMLESS_OVERLAP * size {
                return None;
            }
            let (free, other) = if b.fixed { (a, b) } else { (b, a) };
            let span = self.place_of_body(&free.name)?;
            let depth = quantity(depth, "m");
            let message = format!("`{}` starts {depth} inside `{}`", free.name, other.name);
            let hint = match a.parts.is_empty() && b.parts.is_empty() {
                _ if free.name.contains('.') => "each engine pushes the two apart in its own way",
                true => "`pos` is a body's centre, and sizes are half-extents and radii",
                false => "`pos` is the origin of a body's axes, in which its shapes are placed",
            };
            Some(span.warning(message).hint(hint))
        })
    }
}

fn in_degrees(angle: f64, span: &Span) -> Diagnostic {
    let angle = number(angle, 6);
    span.warning(format!("an angle of {angle} looks like degrees"))
        .hint(format!("angles are radians: for {angle}°, write \"{angle} * deg\""))
}

/// More than a whole turn, or a bare 5 or 6, is rarely meant in radians.
pub(super) fn rotation(written: &Vector, vector: Vec3) -> Option<Diagnostic> {
    let suspect = |angle: f64| {
        angle.abs() > TAU * (1.0 + 1e-3) || (angle.abs() >= 5.0 && angle.fract() == 0.0)
    };
    let axis = (0..3)
        .find(|&axis| suspect(vector[axis]) && !written.axes[axis].expr.text().contains("deg"))?;
    Some(in_degrees(vector[axis], &written.axes[axis].expr.span))
}

pub(super) fn kinetic_above_static([kinetic, fixed]: [f64; 2], span: &Span) -> Option<Diagnostic> {
    (kinetic > fixed).then(|| {
        let [kinetic, fixed] = [kinetic, fixed].map(|mu| number(mu, 6));
        span.warning(format!("kinetic friction ({kinetic}) is above static friction ({fixed})"))
            .hint("`friction` is the static coefficient, and normally the larger: are the two swapped?")
    })
}

/// For a pair of two bodies, of which a joint says that they do not collide.
pub(super) fn passes_through(
    pair: [Option<Object>; 2],
    scene: &Scene,
    span: &Span,
) -> Option<Diagnostic> {
    let joint = scene.joints.iter().find(|joint| {
        let ends = [joint.parent, Some(joint.child)].map(|end| end.map(Object::Body));
        !joint.collide && joint.parent.is_some() && (ends == pair || ends == [pair[1], pair[0]])
    })?;
    let warning = span.warning("these two pass through each other, so this has no effect");
    Some(warning.hint(format!("add `collide = true` to the joint `{}`", joint.name)))
}

pub(super) fn on_fixed_body(object: Object, scene: &Scene, span: &Span) -> Option<Diagnostic> {
    let Object::Body(index) = object else { return None };
    let body = &scene.bodies[index];
    body.fixed.then(|| {
        span.warning(format!("`{}` is fixed, so this has no effect", body.name))
            .hint("move a fixed body with `velocity` and `spin`, or use `lock` in place of `fixed`")
    })
}

pub(super) fn never_happens(step: u32, world: &World, span: &Span) -> Option<Diagnostic> {
    (step as usize >= world.steps && world.steps > 0).then(|| {
        let end = quantity(world.steps as f64 * world.scene.dt, "s");
        span.warning(format!("the run ends at {end}, before this event"))
            .hint("lengthen `duration`, or use `enabled` to leave the event out")
    })
}
