//! A robot as its file describes it, in SI units and in the same terms for every format.

use std::collections::HashSet;
use std::sync::Arc;

use crate::input::xml::Element;
use crate::input::{Diagnostic, Result, Span, limits};
use crate::scene::mass::MassProperties;
use crate::scene::math::{IDENTITY, Quat, Vec3};
use crate::scene::pose::Pose;
use crate::scene::{Geometry, JointKind, Surface};

/// A range that clamps nothing.
pub(crate) const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

#[derive(Clone, Debug, Default)]
pub(crate) struct Robot {
    /// The file as an engine gets it.
    pub text: Arc<str>,
    pub step: Option<f64>,
    pub gravity: Option<Vec3>,
    /// Each follows its parent.
    pub links: Vec<Link>,
    /// In the order of their links.
    pub joints: Vec<TreeJoint>,
    pub couplings: Vec<Coupling>,
    pub closures: Vec<Closure>,
    pub tendons: Vec<Tendon>,
    pub actuators: Vec<Actuator>,
    pub pairs: Vec<ExplicitPair>,
    /// Links that pass through each other.
    pub excludes: Vec<[usize; 2]>,
    /// A link also passes through its parent, unless that is fixed.
    pub filters_parents: bool,
    pub findings: Findings,
}

/// What a reader has to say of a file that it can read.
#[derive(Clone, Debug, Default)]
pub(crate) struct Findings {
    /// What may change the motion, and has no translation. Each names its element and line.
    pub untranslated: Vec<String>,
    pub warnings: Vec<Diagnostic>,
}

/// An element of the file.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    /// Its name there.
    pub name: String,
    pub span: Span,
    /// Such as "<geom> at hand.xml:12".
    pub place: String,
}

/// A rigid body. A plane is one of its own, since a scene's plane cannot be a part.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    /// For a plane it is the body that holds it.
    pub source: Source,
    /// Its name in a study.
    pub label: String,
    pub parent: Option<usize>,
    /// In its parent's axes, with every joint at its reference.
    pub pose: Pose,
    pub mass: MassProperties,
    pub geoms: Vec<Geom>,
    pub free: Option<FreeStart>,
    /// The share of its weight that is taken off it.
    pub gravcomp: f64,
}

/// How a link starts that no joint holds.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FreeStart {
    /// In the model's axes, if not the link's own pose.
    pub pose: Option<Pose>,
    /// Of its origin, in the model's axes.
    pub velocity: Vec3,
    /// In its own axes.
    pub spin: Vec3,
}

#[derive(Clone, Debug)]
pub(crate) struct Geom {
    pub source: Source,
    pub geometry: Geometry,
    /// In its link's axes.
    pub pose: Pose,
    pub surface: Surface,
    /// The file gives no friction, so the scene's holds.
    pub inherits_friction: bool,
}

/// A joint between a link and its parent. Positions are in the file's own coordinate.
#[derive(Clone, Debug)]
pub(crate) struct TreeJoint {
    pub source: Source,
    pub label: String,
    pub link: usize,
    pub kind: JointKind,
    /// These two are in the link's axes.
    pub point: Vec3,
    pub axis: Vec3,
    /// The position at which the link has its `pose`, and the one at the start.
    pub reference: f64,
    pub start: f64,
    /// The study has set that start.
    pub is_moved: bool,
    /// A ball's rotation at the start.
    pub turn: Quat,
    /// A ball's spin in the link's axes, or in x the rate of any other.
    pub rates: Vec3,
    pub passive: Passive,
    /// Bounds the sum of its actuators' forces.
    pub efforts: [f64; 2],
}

/// The forces along a joint or a tendon that need no actuator.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Passive {
    pub limits: Option<[f64; 2]>,
    pub friction: f64,
    pub damping: f64,
    pub stiffness: f64,
    pub rest: f64,
    pub armature: f64,
}

/// q − its reference = `offset` + `ratio` · (the leader's q − its reference). Without a leader, the
/// joint is locked.
#[derive(Clone, Debug)]
pub(crate) struct Coupling {
    pub source: Source,
    pub follower: usize,
    pub leader: Option<usize>,
    pub offset: f64,
    pub ratio: f64,
}

/// A ball or a weld that closes a loop. It holds two frames together.
#[derive(Clone, Debug)]
pub(crate) struct Closure {
    pub source: Source,
    pub kind: JointKind,
    /// `None` is the world.
    pub links: [Option<usize>; 2],
    pub first: Pose,
    /// By default, wherever the first frame is when every joint is at its reference.
    pub second: Option<Pose>,
}

/// A length that is a weighted sum of joints' positions.
#[derive(Clone, Debug)]
pub(crate) struct Tendon {
    pub source: Source,
    pub terms: Vec<(usize, f64)>,
    pub passive: Passive,
}

/// With the control u, the length L and its rate V, its force is
/// (gain₀ + gain₁·L + gain₂·V)·u + bias₀ + bias₁·L + bias₂·V.
#[derive(Clone, Debug)]
pub(crate) struct Actuator {
    pub source: Source,
    /// Or else why it has no translation.
    pub transmission: Result<Transmission, String>,
    /// L is this times the transmission's position.
    pub gear: f64,
    pub gain: Vec3,
    pub bias: Vec3,
    /// If above 0, it sets bias₂ to this share of critical damping.
    pub damping_ratio: f64,
    pub controls: [f64; 2],
    pub forces: [f64; 2],
    /// Its control unless the study gives one.
    pub control: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Transmission {
    Joint(usize),
    Tendon(usize),
}

/// Two geoms that touch whatever their masks and links say. Each is a link, and an index in that.
#[derive(Clone, Debug)]
pub(crate) struct ExplicitPair {
    pub geoms: [(usize, usize); 2],
    pub surface: Surface,
}

/// A name of the file as formulas can spell it.
pub(crate) fn label(name: &str) -> String {
    let kept = |c: char| if c.is_alphabetic() || c.is_ascii_digit() { c } else { '_' };
    if name.is_empty() { "_".into() } else { name.chars().map(kept).collect() }
}

fn has_room(count: usize, limit: usize, things: &str, span: &Span) -> Result<()> {
    let message = || format!("a model may have at most {} {things}", crate::units::count(limit));
    if count < limit { Ok(()) } else { span.refuse(message(), "simplify it") }
}

impl Robot {
    pub fn add_link(&mut self, link: Link) -> Result<usize> {
        has_room(self.links.len(), limits::BODIES, "bodies", &link.source.span)?;
        self.links.push(link);
        Ok(self.links.len() - 1)
    }

    pub fn add_joint(&mut self, joint: TreeJoint) -> Result<()> {
        has_room(self.joints.len(), limits::JOINTS, "joints", &joint.source.span)?;
        self.joints.push(joint);
        Ok(())
    }

    /// Gives its place among the link's. Those that touch nothing count too, since replays draw them.
    pub fn add_geom(&mut self, link: usize, geom: Geom) -> Result<usize> {
        let count = self.links.iter().map(|own| own.geoms.len()).sum();
        has_room(count, limits::PARTS, "shapes", &geom.source.span)?;
        self.links[link].geoms.push(geom);
        Ok(self.links[link].geoms.len() - 1)
    }

    pub fn add_pair(&mut self, pair: ExplicitPair, span: &Span) -> Result<()> {
        has_room(self.pairs.len(), limits::GEOM_PAIRS, "pairs", span)?;
        self.pairs.push(pair);
        Ok(())
    }

    /// Gives a suffix to each label that would stand for two links, or two joints. A name that needed no
    /// change keeps its own.
    pub(super) fn make_labels_distinct(&mut self) {
        fn distinct<'a>(all: impl Iterator<Item = (&'a mut String, &'a String)>) {
            let (mut all, mut taken) = (Vec::from_iter(all), HashSet::new());
            all.sort_by_key(|(label, name)| *label != *name);
            for (label, _) in all {
                let mut numbered = (2..).map(|n| format!("{label}_{n}"));
                if taken.contains(label) {
                    *label = numbered.find(|own| !taken.contains(own)).unwrap_or_default();
                }
                taken.insert(label.clone());
            }
        }
        distinct(self.links.iter_mut().map(|own| (&mut own.label, &own.source.name)));
        distinct(self.joints.iter_mut().map(|own| (&mut own.label, &own.source.name)));
    }
}

impl Findings {
    /// The first warning of each kind, which its first words tell.
    pub fn first_warnings(&self) -> Vec<Diagnostic> {
        let kind = |own: &Diagnostic| String::from_iter(own.message().split(' ').take(3));
        let mut kinds: Vec<(&Diagnostic, usize)> = Vec::new();
        for warning in &self.warnings {
            match kinds.iter_mut().find(|first| kind(first.0) == kind(warning)) {
                Some((_, more)) => *more += 1,
                None => kinds.push((warning, 0)),
            }
        }
        let counted = |(first, more): (&Diagnostic, usize)| match more {
            0 => first.clone(),
            _ => first.clone().hint(format!("the model has {more} more like it")),
        };
        kinds.into_iter().map(counted).collect()
    }

    /// Notes that the element at this place has something without a translation.
    pub fn lacks(&mut self, place: &str, what: impl std::fmt::Display) {
        self.untranslated.push(format!("{place} has {what}"));
    }
}

impl Source {
    pub fn of(element: &Element) -> Self {
        let name = element.text("name").unwrap_or_default().into();
        Self { name, span: element.span.clone(), place: element.place() }
    }
}

impl Link {
    /// A massless link without geoms, which is welded to its parent.
    pub fn new(source: Source, parent: Option<usize>, pose: Pose) -> Self {
        let (label, mass) = (label(&source.name), MassProperties::default());
        Self { source, label, parent, pose, mass, geoms: Vec::new(), free: None, gravcomp: 0.0 }
    }
}

impl TreeJoint {
    /// An ideal joint about the link's z axis.
    pub fn new(source: Source, link: usize, kind: JointKind) -> Self {
        Self {
            label: label(&source.name),
            source,
            link,
            kind,
            point: [0.0; 3],
            axis: [0.0, 0.0, 1.0],
            reference: 0.0,
            start: 0.0,
            is_moved: false,
            turn: IDENTITY,
            rates: [0.0; 3],
            passive: Passive::default(),
            efforts: UNBOUNDED,
        }
    }
}

impl Actuator {
    /// A motor without bounds, whose force is its control.
    pub fn new(source: Source, transmission: Result<Transmission, String>) -> Self {
        Self {
            source,
            transmission,
            gear: 1.0,
            gain: [1.0, 0.0, 0.0],
            bias: [0.0; 3],
            damping_ratio: 0.0,
            controls: UNBOUNDED,
            forces: UNBOUNDED,
            control: 0.0,
        }
    }
}
