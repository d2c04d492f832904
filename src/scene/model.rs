//! A robot's file in a scene: what an engine needs to run the file itself, in place of the bodies
//! and joints that it was translated to.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::pose::Pose;
use super::{Geometry, Part, Scene, Shape, Vec3};

/// In a replay, a body without a shape is a ball of this share of its radius of gyration.
const DOT_SHARE: f64 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Format {
    Mjcf,
    Urdf,
}

/// Most field names are those of the adapter protocol.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Model {
    pub name: Arc<str>,
    pub format: Format,
    /// The file with its includes and the study's changes. It names other files by whole paths.
    pub text: Arc<str>,
    /// Changes with any of those files.
    pub digest: Arc<str>,
    #[serde(flatten)]
    pub pose: Pose,
    pub fixed: bool,
    pub self_collision: bool,
    pub keyframe: Option<String>,
    pub bodies: Vec<ModelBody>,
    pub joints: Vec<ModelJoint>,
    pub controls: Vec<Control>,
    /// Those of the scene's loads and pairs that stand for something in the file.
    pub loads: Range<usize>,
    pub pairs: Range<usize>,
    /// What the translation lacks, if that could change the motion.
    pub untranslated: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ModelBody {
    /// An index into the scene's bodies.
    pub body: usize,
    /// The file's name for it. A massless body that only carries a joint has none.
    pub name: Option<String>,
    /// The origin of the scene's body, in the axes of the file's.
    pub centre: Vec3,
    /// The file's name for each of its colliders.
    pub geoms: Vec<String>,
    /// The file gives it no friction, and the scene's is not the default.
    pub inherits_friction: bool,
    /// Its element, file and line.
    pub place: String,
    /// Its shapes, with those that touch nothing.
    #[serde(skip)]
    pub drawn: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ModelJoint {
    /// An index into the scene's joints.
    pub joint: usize,
    /// The file's name for it, if it is a joint there too.
    pub name: Option<String>,
    /// The file's coordinate at the start, where the scene's is 0.
    pub start: f64,
    /// By the study, and not by the file.
    pub is_given: bool,
    pub place: String,
}

/// The input of one of the file's actuators.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Control {
    /// The index of its [`Channel::Control`](crate::engine::Channel).
    pub index: usize,
    pub actuator: String,
    /// At the start.
    pub value: f64,
    /// By the study, and not by the keyframe.
    pub is_given: bool,
}

impl Scene {
    pub(crate) fn model_body(&self, body: usize) -> Option<&ModelBody> {
        self.models.iter().flat_map(|model| &model.bodies).find(|own| own.body == body)
    }

    pub(crate) fn model_joint(&self, joint: usize) -> Option<&ModelJoint> {
        self.models.iter().flat_map(|model| &model.joints).find(|own| own.joint == joint)
    }

    /// What to add to a joint's q to get the coordinate of its file.
    pub(crate) fn joint_start(&self, joint: usize) -> f64 {
        self.model_joint(joint).map_or(0.0, |own| own.start)
    }

    /// Why its bodies and joints do not move as its models' files say, if they do not.
    pub(crate) fn untranslated(&self) -> Option<String> {
        self.models.iter().find_map(|model| model.untranslated.clone())
    }

    /// The scene as a replay shows it, and not to be run.
    pub(crate) fn into_drawn(mut self) -> Self {
        for own in self.models.iter().flat_map(|model| &model.bodies) {
            let body = &mut self.bodies[own.body];
            if !own.drawn.is_empty() {
                body.set_parts(own.drawn.clone());
            } else if let Geometry::Primitive(Shape::Sphere { radius }) =
                body.colliders()[0].geometry
            {
                body.shape = Shape::Sphere { radius: DOT_SHARE * radius };
            }
        }
        let hidden =
            self.models.iter().flat_map(|model| &model.joints).filter(|own| own.name.is_none());
        hidden.rev().for_each(|own| drop(self.joints.remove(own.joint)));
        self
    }
}
