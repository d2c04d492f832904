//! Warnings about a joint that its bodies' start, or an event, is at odds with.

use std::collections::BTreeSet;

use crate::input::{Diagnostic, Span};
use crate::scene::math::{length, sub};
use crate::scene::{Action, Body, Joint, Scene, Target};
use crate::units::{number, quantity};

/// A velocity may miss what a joint allows by this share, as one does that is rounded to three digits.
const HARMLESS_SHARE: f64 = 1e-2;

/// `span` is where the study has the joint.
pub(in super::super) fn of(joint: &Joint, scene: &Scene, span: &Span) -> Option<Diagnostic> {
    stray_start(joint, scene, span)
        .or_else(|| out_of_gear(joint, scene, span))
        .or_else(|| torn_apart(joint, scene, span))
}

fn stray_start(joint: &Joint, scene: &Scene, span: &Span) -> Option<Diagnostic> {
    let (motion, child) = (joint.motion_at_start(scene), &scene.bodies[joint.child]);
    let bodies = || joint.parent.iter().map(|&parent| &scene.bodies[parent]).chain([child]);
    let spin = bodies().map(|body| length(body.spin)).fold(0.0, f64::max);
    let size = bodies().map(Body::bounding_radius).fold(f64::INFINITY, f64::min);
    let speeds = bodies().map(|body| {
        let arm = length(sub(joint.point, body.position)).max(size);
        length(body.velocity) + length(body.spin) * arm
    });
    let (key, given, stray) = if length(motion.stray_spin) > HARMLESS_SHARE * spin {
        ("spin", child.spin, motion.stray_spin)
    } else if length(motion.stray_velocity) > HARMLESS_SHARE * speeds.fold(0.0, f64::max) {
        ("velocity", child.velocity, motion.stray_velocity)
    } else {
        return None;
    };
    let rounded = |x: f64| number(if x.abs() < 1e-9 * length(stray) { 0.0 } else { x }, 6);
    let (name, fitting) = (&child.name, sub(given, stray).map(rounded).join(", "));
    let message = format!("`{name}` starts with a {key} that `{}` does not allow", joint.name);
    let hint = format!("the first step changes it; in world axes, `{key} = [{fitting}]` would fit");
    Some(span.warning(message).hint(hint))
}

fn out_of_gear(joint: &Joint, scene: &Scene, span: &Span) -> Option<Diagnostic> {
    let coupling = joint.follows?;
    let leader = &scene.joints[coupling.joint];
    let [own, other] = [joint, leader].map(|joint| joint.motion_at_start(scene).rate);
    let wanted = coupling.ratio * other;
    ((own - wanted).abs() > HARMLESS_SHARE * own.abs().max(wanted.abs())).then(|| {
        let ([own, wanted], name) = ([own, wanted].map(|rate| number(rate, 6)), &joint.name);
        span.warning(format!("`{name}` starts at the rate {own}, and `follows` asks for {wanted}"))
            .hint("the first step changes both joints' rates; start their bodies in gear")
    })
}

fn torn_apart(joint: &Joint, scene: &Scene, span: &Span) -> Option<Diagnostic> {
    let teleports = |body: Option<usize>| -> BTreeSet<u32> {
        let own = scene
            .events
            .iter()
            .filter(|event| Some(&event.target) == body.map(Target::Body).as_ref());
        own.filter(|event| matches!(event.action, Action::Teleport(_)))
            .map(|event| event.step)
            .collect()
    };
    let step =
        *teleports(joint.parent).symmetric_difference(&teleports(Some(joint.child))).next()?;
    let time = quantity(f64::from(step) * scene.dt, "s");
    let warning = span.warning(format!("a teleport at {time} moves one end of `{}`", joint.name));
    Some(warning.hint("the joint pulls it back, unless it allows that move; teleport both bodies"))
}
