//! Writes a scene as an ordinary study, with a check for each of its violations and a replay.

use super::generate::Trial;
use super::invariant::{Invariant, Violation};
use crate::scene::{Body, Shape, Surface};

/// How such a study begins, which tells it from a user's file.
pub const OPENING: &str = "# Random scene ";
/// The axes whose signals a check reads.
const AXES: [&str; 3] = ["x", "y", "z"];

/// The study's Markdown. It gives the engine the very numbers that the trial did.
pub fn write(trial: &Trial, engine: &str, violations: &[Violation]) -> String {
    let Trial { seed, number, .. } = trial;
    let found = violations.iter().map(|violation| format!("- {}\n", violation.describe(trial)));
    let found = match found.collect::<String>() {
        list if list.is_empty() => format!("On `{engine}` it broke no invariant.\n"),
        list => format!("On `{engine}` it broke these invariants:\n\n{list}"),
    };
    let energy = over_free(trial, " + ", |Body { name, .. }| {
        format!("{name}.kinetic + {name}.rotational + {name}.potential")
    });
    let flag = if trial.assembly.is_some() { " --mechanisms" } else { "" };
    let rate = (1.0 / trial.scene.dt).round();
    let mut run = format!("dt = \"1/{rate}\"\nduration = \"{} / {rate}\"\n", trial.steps);
    run += &format!("\n[measure]\nenergy = {{ value = \"{energy}\", unit = \"J\" }}\n");
    let mut checks = String::new();
    for violation in violations {
        let (name, unit) = (violation.invariant.name(), violation.invariant.unit());
        let column = format!("{}_figure", name.replace(' ', "_"));
        let (measures, figure) = figure(trial, violation, &energy);
        run += &format!("{measures}{column} = {{ {figure}, unit = \"{unit}\" }}\n");
        let bound =
            if let Invariant::Finish(_) = violation.invariant { 1.0 } else { violation.bound };
        let check = format!("name = \"{name}\"\nvalue = \"{column}\"\nbelow = {bound:?}\n");
        checks += &cell("check", &check);
    }
    [
        format!("{OPENING}{number} of seed {seed}\n\n"),
        format!("`study stress{flag} --seed {seed} --scene {number}` draws this scene. {found}"),
        cell("scene", &scene(trial)),
        cell("run thrown", &run),
        checks,
        cell("replay", &format!("metric = \"{energy}\"\n")),
    ]
    .concat()
}

fn cell(kind: &str, text: &str) -> String {
    format!("\n```toml {kind}\n{text}```\n")
}

fn over_free(trial: &Trial, separator: &str, term: impl Fn(&Body) -> String) -> String {
    trial.scene.bodies[trial.free()].iter().map(term).collect::<Vec<_>>().join(separator)
}

fn scene(trial: &Trial) -> String {
    let Surface { friction, restitution, .. } = trial.scene.bodies[0].surface;
    let mut text = format!("friction = {friction:?}\nrestitution = {restitution:?}\n");
    for (index, body) in trial.scene.bodies.iter().enumerate() {
        let sizes = match body.shape {
            Shape::Plane { normal: sizes } | Shape::Box { half_extents: sizes } => {
                format!("{sizes:?}")
            }
            Shape::Sphere { radius } => format!("{radius:?}"),
            Shape::Capsule { radius, half_length } | Shape::Cylinder { radius, half_length } => {
                format!("{:?}", [radius, half_length])
            }
        };
        let Body { name, position, mass, velocity, spin, surface, .. } = body;
        let shape = trial.assembly.as_ref().and_then(|own| own.shapes[index].clone());
        let shape = shape.unwrap_or_else(|| format!("{} = {sizes}", body.shape.name()));
        text += &format!("\n[body.{name}]\n{shape}\npos = {position:?}\n");
        let Some(free) = index.checked_sub(trial.free().start) else {
            text += "fixed = true\n";
            continue;
        };
        text += &format!("rotate = {:?}\nmass = {mass:?}\n", trial.rotations[free]);
        text += &format!("velocity = {velocity:?}\nspin = {spin:?}\n");
        let Surface { rolling_friction: rolling, spin_friction, .. } = surface;
        if *spin_friction > 0.0 {
            text += &format!("rolling_friction = {rolling:?}\nspin_friction = {spin_friction:?}\n");
        }
    }
    text + trial.assembly.as_ref().map_or("", |own| &own.joints)
}

/// The measures that a violation's figure needs, and the keys of the figure's own.
fn figure(trial: &Trial, violation: &Violation, energy: &str) -> (String, String) {
    let name = |body: usize| &trial.scene.bodies[body].name;
    let time = |step: usize| format!("\"{step} * dt\"");
    let [first, last] = violation.steps;
    let at = |value: &str, step: usize| format!("value = \"{value}\", at = {}", time(step));
    let over = |value: &str, how: &str, [from, to]: [usize; 2]| {
        format!("value = \"{value}\", reduce = \"{how}\", over = [{}, {}]", time(from), time(to))
    };
    // Each of these signals at both ends of the window, and the integral of each of their rates.
    let ends = |body: usize, fields: &[&str], rate: &str| {
        let signal = |field: &str| format!("{}.{field}", name(body));
        let ends = fields.iter().map(|field| {
            let [start, end] = [first, last].map(|step| at(&signal(field), step));
            format!("{field}0 = {{ {start} }}\n{field}1 = {{ {end} }}\n")
        });
        let integral = |axis| over(&signal(&format!("{rate}{axis}")), "integral", [first, last]);
        ends.chain(AXES.map(|axis| format!("{rate}{axis} = {{ {} }}\n", integral(axis)))).collect()
    };
    let alone = |keys: String| (String::new(), keys);
    match violation.invariant {
        Invariant::Finish(_) => alone(format!("value = \"0 * ({energy})\"")),
        Invariant::Energy { earlier } => {
            let most = if earlier == [0, 0] { at(energy, 0) } else { over(energy, "max", earlier) };
            (format!("earlier = {{ {most} }}\n"), at(&format!("{energy} - earlier"), last))
        }
        Invariant::DeepOverlap([body, _]) => {
            alone(at(&format!("{}.penetration", name(body)), last))
        }
        Invariant::LastingOverlap([body, _]) => {
            alone(over(&format!("{}.penetration", name(body)), "mean", [first, last]))
        }
        Invariant::Escape(body) => {
            let (name, [[_, _, floor], [x, y, z]]) = (name(body), trial.room);
            let sides = format!("abs({name}.x) - {x}, abs({name}.y) - {y}, {name}.z - {z}");
            alone(at(&format!("max({sides}, {floor} - {name}.z)"), last))
        }
        Invariant::Gap(joint) => {
            alone(at(&format!("{}.gap", trial.scene.joints[joint].name), last))
        }
        Invariant::Rest => {
            let speeds = over_free(trial, ", ", |Body { name, shape, .. }| {
                format!("{name}.speed + {} * {name}.spin", shape.bounding_radius())
            });
            alone(over(&format!("max(0, {speeds})"), "mean", [first, last]))
        }
        Invariant::Speed(body) => (
            ends(body, &AXES, "v"),
            "value = \"hypot(x1 - x0 - vx, y1 - y0 - vy, z1 - z0 - vz)\"".into(),
        ),
        Invariant::Spin(body) => {
            let turned = "4 * asin(hypot(qw1 - qw0, qx1 - qx0, qy1 - qy0, qz1 - qz0) / 2)";
            let figure = format!("value = \"abs({turned} - hypot(wx, wy, wz))\"");
            (ends(body, &["qw", "qx", "qy", "qz"], "w"), figure)
        }
    }
}
