//! `<contact>`, `<tendon>` and `<equality>`.

use std::collections::BTreeMap;

use super::geom::DIMENSIONS;
use super::style::{FLAGS, Styled, unit_quaternion};
use super::{Reader, define};
use crate::input::Result;
use crate::input::xml::Node;
use crate::robot::tree::{Closure, Coupling, ExplicitPair, Passive, Source, Tendon};
use crate::scene::pose::Pose;
use crate::scene::{JointKind, Surface};

impl<'a> Reader<'a> {
    pub(super) fn read_contacts(&mut self) -> Result<()> {
        for element in self.section("contact") {
            match &*element.tag {
                "pair" if self.settings.has("contact") => self.read_pair(element)?,
                "pair" => {}
                "exclude" => {
                    let [first, second] =
                        [self.links_of(element, "body1")?, self.links_of(element, "body2")?];
                    self.robot
                        .excludes
                        .extend(first.iter().flat_map(|&a| second.iter().map(move |&b| [a, b])));
                }
                _ => self.unknown(element),
            }
        }
        Ok(())
    }

    /// The body that an attribute names, and its planes.
    fn links_of(&self, element: Node<'a>, key: &str) -> Result<Vec<usize>> {
        let (name, links) = (element.need(key)?, &self.robot.links);
        self.find("body", &self.bodies, name)?;
        Ok((0..links.len()).filter(|&link| links[link].source.name == *name.value).collect())
    }

    fn read_pair(&mut self, element: Node<'a>) -> Result<()> {
        let (own, source) = (self.styled(element, None)?, Source::of(&element));
        let names = [element.need("geom1")?, element.need("geom2")?];
        let [first, second] = names.map(|name| self.find("geom", &self.geoms, name));
        let Some((first, second)) = first?.flatten().zip(second?.flatten()) else { return Ok(()) };
        let condim = own.choice("condim", 3, DIMENSIONS)?;
        let [slide, across, spin, roll, other_roll] =
            own.numbers("friction", [1.0, 1.0, 0.005, 0.0001, 0.0001])?.map(|value| value.max(0.0));
        if condim >= 3 && slide != across || condim == 6 && roll != other_roll {
            self.robot
                .findings
                .lacks(&source.place, "a `friction` that differs between its two tangents");
        }
        if own.number("margin", 0.0)?
            != names.iter().filter_map(|name| self.margins.get(&*name.value)).sum::<f64>()
        {
            self.robot.findings.lacks(&source.place, "a `margin` other than the sum of its geoms'");
        }
        self.check_softness(&own)?;
        let surface = Surface {
            spin_friction: spin,
            rolling_friction: roll,
            ..Surface::with_friction(slide)
        };
        self.robot.add_pair(
            ExplicitPair { geoms: [first, second], surface: surface.within(condim) },
            &source.span,
        )
    }

    pub(super) fn read_tendons(&mut self) -> Result<()> {
        for element in self.section("tendon") {
            let (own, source) = (self.styled(element, None)?, Source::of(&element));
            let mut passive = self.passive(&own, 1.0)?;
            if &*element.tag != "fixed" {
                if passive != Passive::default() {
                    self.robot
                        .findings
                        .lacks(&source.place, "limits or forces along a path in space");
                }
                define(&mut self.tendons, element, None)?;
                continue;
            }
            let mut terms = Vec::new();
            for term in element.all("joint") {
                let [weight] = term.need("coef")?.exactly()?;
                terms.extend(self.axis_joint(term, "joint")?.map(|joint| (joint, weight)));
            }
            let [first, second] = own.numbers("springlength", [-1.0, f64::NAN])?;
            if second > first && passive.stiffness > 0.0 {
                self.robot.findings.lacks(&source.place, "a spring with a dead band");
            }
            let slack =
                terms.iter().map(|&(joint, weight)| weight * self.robot.joints[joint].passive.rest);
            if passive.stiffness > 0.0 {
                passive.rest = if first == -1.0 { slack.sum() } else { first };
            }
            define(
                &mut self.tendons,
                element,
                Some(self.robot.tendons.len()).filter(|_| !terms.is_empty()),
            )?;
            self.robot.tendons.extend((!terms.is_empty()).then_some(Tendon {
                source,
                terms,
                passive,
            }));
        }
        Ok(())
    }

    /// The hinge or slide that an attribute names.
    fn axis_joint(&self, element: Node<'a>, key: &str) -> Result<Option<usize>> {
        let name = element.need(key)?;
        match self.find("joint", &self.joints, name)? {
            Some(found) if found.is_none_or(|joint| !self.robot.joints[joint].kind.has_axis()) => {
                name.span.refuse("this joint has no one coordinate", "name a hinge or a slide")
            }
            found => Ok(found.flatten()),
        }
    }

    pub(super) fn read_equalities(&mut self) -> Result<()> {
        for element in self.section("equality") {
            if !self.settings.has("equality")
                || !self.classes.style(element, None)?.choice("active", true, FLAGS)?
            {
                continue;
            }
            match &*element.tag {
                "connect" => self.read_closure(element, JointKind::Ball)?,
                "weld" => self.read_closure(element, JointKind::Weld)?,
                "joint" => self.read_coupling(element)?,
                "tendon" => self.read_tendon_coupling(element)?,
                _ => self.unknown(element),
            }
        }
        Ok(())
    }

    fn read_coupling(&mut self, element: Node<'a>) -> Result<()> {
        let Some(follower) = self.axis_joint(element, "joint1")? else { return Ok(()) };
        let (own, source) = (self.styled(element, None)?, Source::of(&element));
        let leader =
            own.get("joint2").map(|_| self.axis_joint(element, "joint2")).transpose()?.flatten();
        let [offset, ratio] = self.line(&own, leader.is_some(), &source)?;
        self.robot.couplings.push(Coupling { source, follower, leader, offset, ratio });
        Ok(())
    }

    /// An equality of fixed tendons is a coupling if it leaves one joint or two.
    fn read_tendon_coupling(&mut self, element: Node<'a>) -> Result<()> {
        let (own, source) = (self.styled(element, None)?, Source::of(&element));
        let names = [Some(element.need("tendon1")?), own.get("tendon2")];
        let [offset, ratio] = self.line(&own, names[1].is_some(), &source)?;
        let mut weights = BTreeMap::new();
        for (name, factor) in names.into_iter().flatten().zip([1.0, -ratio]) {
            let Some(tendon) = self.find("tendon", &self.tendons, name)?.flatten() else {
                self.robot.findings.lacks(&source.place, "a spatial tendon to hold");
                return Ok(());
            };
            for &(joint, weight) in &self.robot.tendons[tendon].terms {
                *weights.entry(joint).or_insert(0.0) += factor * weight;
            }
        }
        match Vec::from_iter(weights.into_iter().filter(|own| own.1 != 0.0))[..] {
            [] => {}
            [(follower, weight), ref rest @ ..] if rest.len() < 2 => {
                let (leader, other) = rest.first().copied().unzip();
                let [offset, ratio] = [offset, -other.unwrap_or(0.0)].map(|own| own / weight);
                self.robot.couplings.push(Coupling { source, follower, leader, offset, ratio });
            }
            _ => self.robot.findings.lacks(&source.place, "more than two joints to tie"),
        }
        Ok(())
    }

    /// The offset and the ratio of an equality's `polycoef`.
    fn line(&mut self, own: &Styled<'_>, has_leader: bool, source: &Source) -> Result<[f64; 2]> {
        let [offset, ratio, higher @ ..] = own.numbers("polycoef", [0.0, 1.0, 0.0, 0.0, 0.0])?;
        if has_leader && higher != [0.0; 3] {
            self.robot.findings.lacks(&source.place, "a `polycoef` that is not linear");
        }
        Ok([offset, ratio])
    }

    fn read_closure(&mut self, element: Node<'a>, kind: JointKind) -> Result<()> {
        let (own, source) = (self.styled(element, None)?, Source::of(&element));
        let kind = if own.number("torquescale", 1.0)? == 0.0 { JointKind::Ball } else { kind };
        let (links, first, second) = if let Some(site) = own.get("site1") {
            let [first, second] =
                [site, element.need("site2")?].map(|name| self.find("site", &self.sites, name));
            let Some((first, second)) = first?.zip(second?) else { return Ok(()) };
            ([first.0, second.0], first.1, Some(second.1))
        } else {
            let first = self.find("body", &self.bodies, element.need("body1")?)?;
            let second = own
                .get("body2")
                .map_or(Ok(Some(None)), |name| self.find("body", &self.bodies, name))?;
            let Some((first, second)) = first.zip(second) else { return Ok(()) };
            let anchor =
                Pose { position: own.exactly("anchor")?.unwrap_or_default(), ..Pose::WORLD };
            match &*element.tag {
                "connect" => ([first, second], anchor, None),
                // A weld's anchor is on its second body.
                _ => ([second, first], anchor, relative_pose(&own)?),
            }
        };
        self.robot.closures.push(Closure { source, kind, links, first, second });
        Ok(())
    }
}

/// A weld's `relpose`, unless it is left to the compiler.
fn relative_pose(own: &Styled<'_>) -> Result<Option<Pose>> {
    let Some(given) = own.get("relpose") else { return Ok(None) };
    let [x, y, z, turn @ ..] = given.exactly::<7>()?;
    let pose = || Ok(Pose { position: [x, y, z], orientation: unit_quaternion(turn, given)? });
    (turn != [0.0; 4]).then(pose).transpose()
}
