//! The warning that a step is too coarse for a scene.

use super::{SceneTemplate, World};
use crate::input::Diagnostic;
use crate::scene::resolution::{self, Cause};
use crate::units::quantity;

/// A suggested step is this share of the longest that would do, since speeds are only foreseen.
const MARGIN: f64 = 0.5;

/// A step that does not resolve a scene.
pub(in crate::notebook) struct CoarseStep {
    /// The steps in a second that would do.
    pub rate: f64,
    pub warning: Diagnostic,
}

impl SceneTemplate {
    pub(in crate::notebook) fn coarse_step(&self, world: &World) -> Option<CoarseStep> {
        let scene = &world.scene;
        let duration = Some(world.steps as f64 * scene.dt).filter(|&duration| duration > 0.0)?;
        let limit = resolution::exceeded(scene, duration)?;
        let (dt, name) = (quantity(scene.dt, "s"), |body: usize| &scene.bodies[body].name);
        let place = |body: usize| self.place_of_body(name(body));
        let warning = match limit.cause {
            Cause::Blow { body, other, speed } => {
                let (own, other, speed) = (name(body), name(other), quantity(speed, "m/s"));
                let why = format!("it may meet `{other}` at {speed}");
                place(body)?.warning(format!("a step of {dt} is too coarse for `{own}`: {why}"))
            }
            Cause::Turn { body, rate } => {
                let (own, turn) = (name(body), quantity(rate * scene.dt, "rad"));
                let why = format!("it turns by {turn} in each");
                place(body)?.warning(format!("a step of {dt} is too coarse for `{own}`: {why}"))
            }
            Cause::Spring(index) => world.spring_places[index]
                .warning(format!("this spring is too stiff for a step of {dt}")),
        };
        let rate = round_up(1.0 / (MARGIN * limit.step * f64::from(scene.settings.substeps)));
        Some(CoarseStep { rate, warning: warning.hint(format!("`dt = \"1/{rate}\"` would do")) })
    }
}

/// To a whole number with two significant digits.
fn round_up(rate: f64) -> f64 {
    let unit = libm::pow(10.0, (libm::log10(rate).floor() - 1.0).max(0.0));
    (rate / unit).ceil() * unit
}
