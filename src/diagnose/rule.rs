//! Says in words why a contact has its coefficient of friction.

use super::subject::Subject;
use super::write::escaped;
use crate::scene::geom::Mixing;
use crate::scene::{Combine, Part, Scene, math};
use crate::units::number;

/// One collider of a body.
struct Side {
    body: usize,
    part: Part,
    /// Its name, with its file and line if it has them.
    name: String,
}

/// The rule, as Markdown, for two bodies between which an engine has used this coefficient. Of the
/// geoms that give it, it names the two that start nearest to each other; if none do, the nearest on either side.
pub(super) fn of(subject: &Subject<'_>, bodies: [usize; 2], coefficient: f64) -> String {
    let (scene, [first, second]) = (&subject.scene, bodies.map(|body| sides(subject, body)));
    let pairs = first.iter().flat_map(|a| second.iter().map(move |b| (a, b)));
    let pairs = pairs.filter(|(a, b)| scene.parts_touch(&a.part.surface, &b.part.surface));
    let friction = |(a, b): &(&Side, &Side)| {
        scene.surface_between_parts((a.body, &a.part.surface), (b.body, &b.part.surface)).friction
    };
    let place = |own: &Side| {
        crate::scene::motion::BodyState::at_start(&scene.bodies[own.body]).place(own.part.position)
    };
    let distance = |(a, b): &(&Side, &Side)| math::length(math::sub(place(a), place(b)));
    let rounding = 1e-4 * coefficient.max(1.0);
    let nearest = |fits: &dyn Fn(f64) -> bool| {
        let fitting = pairs.clone().filter(|pair| fits(friction(pair) - coefficient));
        let pair = fitting.min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        Some(of_geoms(scene, pair, friction(&pair)))
    };
    let mean = || {
        let [above, below] = [nearest(&|more| more > 0.0)?, nearest(&|more| more < 0.0)?];
        Some(format!("a mean by load, of {above}; and of {below}"))
    };
    let rule = nearest(&|more| more.abs() <= rounding).or_else(mean);
    rule.unwrap_or("that of geoms which only the engine reads".into())
}

fn of_geoms(scene: &Scene, (a, b): (&Side, &Side), friction: f64) -> String {
    let [one, other] =
        [a, b].map(|own| format!("{} of {}", number(own.part.surface.friction, 4), own.name));
    let mixings = [a, b].map(|own| own.part.surface.geom.map(|rules| rules.mixing));
    let rule = match mixings {
        _ if scene.geom_pair(&a.part.surface, &b.part.surface).is_some() => {
            return format!("the `<pair>` of {} and {}", a.name, b.name);
        }
        [
            Some(Mixing::Mjcf { priority: p, condim: c, rule }),
            Some(Mixing::Mjcf { priority: q, condim: d, .. }),
        ] => {
            let [(winner, condim), (loser, _)] =
                if p > q { [(&one, c), (&other, d)] } else { [(&other, d), (&one, c)] };
            match (p == q, friction) {
                (true, 0.0) if c.max(d) == 1 => {
                    return format!("none, since {} and {} have a `condim` of 1", a.name, b.name);
                }
                (false, _) if condim == 1 => {
                    return format!(
                        "none, since the geom of the higher `priority` has a `condim` of 1: {winner}"
                    );
                }
                (false, _) => return format!("{winner}, whose `priority` overrides {loser}"),
                _ => rule,
            }
        }
        [Some(Mixing::Urdf), Some(Mixing::Urdf)] => Combine::Product,
        _ => scene.combine,
    };
    let word = match rule {
        Combine::Max => "larger",
        Combine::Min => "smaller",
        Combine::Geometric => "geometric mean",
        Combine::Mean => "mean",
        Combine::Product => "product",
    };
    format!("the {word} of {one} and {other}")
}

fn sides(subject: &Subject<'_>, body: usize) -> Vec<Side> {
    let (own, names) =
        (&subject.scene.bodies[body], subject.scene.model_body(body).map(|own| &own.geoms));
    let name = |part: usize| {
        let name = names.and_then(|names| names.get(part)).map_or(&*own.name, String::as_str);
        let geom = subject
            .robot
            .links
            .iter()
            .flat_map(|link| &link.geoms)
            .find(|geom| names.is_some() && geom.source.name == name);
        let line = geom
            .and_then(|geom| geom.source.place.split_once(" at "))
            .map(|place| format!(" ({})", place.1));
        escaped(&format!("{name}{}", line.unwrap_or_default()))
    };
    own.colliders()
        .iter()
        .enumerate()
        .map(|(index, part)| Side { body, part: part.clone(), name: name(index) })
        .collect()
}
