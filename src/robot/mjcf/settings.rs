//! `<compiler>`, `<option>` and its `<flag>`.

use super::schema::audit;
use super::style::{FLAGS, Styled};
use crate::input::Result;
use crate::input::xml::Node;
use crate::robot::Robot;
use crate::scene::Combine;

pub(super) struct Settings {
    /// The file's unit of angle, rad.
    pub angle: f64,
    pub euler: [u8; 3],
    /// Whether geoms give a body's inertia. By default they do unless it has an `<inertial>`.
    pub inertia_from_geoms: Option<bool>,
    pub inertia_groups: [f64; 2],
    pub least_mass: f64,
    pub least_inertia: f64,
    pub balances_inertia: bool,
    pub total_mass: f64,
    pub aligns: bool,
    pub mixing: Combine,
    pub idle_groups: Vec<f64>,
    /// The flags that are `"disable"`.
    disabled: Vec<String>,
}

impl Settings {
    /// Also gives the robot its step and gravity.
    pub fn read(root: Node<'_>, robot: &mut Robot) -> Result<Self> {
        let compiler = Styled::plain("compiler", root.all("compiler"));
        let option = Styled::plain("option", root.all("option"));
        let flags = Styled::plain("flag", root.all("option").flat_map(|own| own.all("flag")));
        [&compiler, &option, &flags].into_iter().for_each(|own| audit(own, &mut robot.findings));
        compiler.choice("coordinate", (), &[("local", ())])?;
        let mut disabled = Vec::new();
        for flag in flags.layers.iter().flat_map(|own| &own.attributes) {
            disabled.retain(|name| *name != *flag.name);
            let is_off = flag.choice(&[("enable", false), ("disable", true)])?;
            disabled.extend(is_off.then(|| flag.name.to_string()));
        }
        let degree = std::f64::consts::PI / 180.0;
        let from_geoms = [("true", Some(true)), ("false", Some(false)), ("auto", None)];
        let mixing =
            [("max", Combine::Max), ("min", Combine::Min), ("geometric", Combine::Geometric)];
        let settings = Self {
            angle: compiler.choice("angle", degree, &[("degree", degree), ("radian", 1.0)])?,
            euler: euler_sequence(&compiler)?,
            inertia_from_geoms: compiler.choice("inertiafromgeom", None, &from_geoms)?,
            inertia_groups: compiler.exactly("inertiagrouprange")?.unwrap_or([0.0, 5.0]),
            least_mass: compiler.number("boundmass", 0.0)?,
            least_inertia: compiler.number("boundinertia", 0.0)?,
            balances_inertia: compiler.choice("balanceinertia", false, FLAGS)?,
            total_mass: compiler.number("settotalmass", 0.0)?,
            aligns: compiler.choice("alignfree", false, FLAGS)?,
            mixing: option.choice("fricmix", Combine::Max, &mixing)?,
            idle_groups: option
                .get("actuatorgroupdisable")
                .map_or(Ok(Vec::new()), |own| own.numbers())?,
            disabled,
        };
        let step = option.number("timestep", 0.002)?;
        if let Some(given) = option.get("timestep").filter(|_| step <= 0.0) {
            return given.span.refuse("this step is not above 0", "MuJoCo's default is 0.002");
        }
        let gravity = option.exactly("gravity")?.unwrap_or([0.0, 0.0, -9.81]);
        robot.step = Some(step);
        robot.gravity = Some(if settings.has("gravity") { gravity } else { [0.0; 3] });
        robot.filters_parents = settings.has("filterparent");
        Ok(settings)
    }

    /// Whether a flag that is on by default is still on, and the one that includes it too.
    pub fn has(&self, flag: &str) -> bool {
        let including = match flag {
            "contact" | "equality" | "frictionloss" | "limit" => "constraint",
            "spring" | "damper" => "passive",
            _ => flag,
        };
        !self.disabled.iter().any(|own| own == flag || own == including)
    }
}

fn euler_sequence(compiler: &Styled<'_>) -> Result<[u8; 3]> {
    let Some(given) = compiler.get("eulerseq") else { return Ok(*b"xyz") };
    let letters = <[u8; 3]>::try_from(given.value.as_bytes()).ok();
    letters.filter(|own| own.iter().all(|letter| b"xyzXYZ".contains(letter))).ok_or_else(|| {
        given.span.error("this is no sequence of axes").hint("write three of x, y, z, X, Y and Z")
    })
}
