//! The model under diagnosis, and the cells that every study of it starts with.

use std::path::Path;

use super::settings;
use crate::engine::Engine;
use crate::input::toml::Word;
use crate::input::{Origin, Result, SourceText};
use crate::results::Outcome;
use crate::robot::{ModelFile, Robot, label};
use crate::scene::model::Format;
use crate::scene::{Scene, math};
use crate::{Runner, Study};

/// Soft contacts take up their load within this time, s. A short run gives them half of itself.
const SETTLING: f64 = 1.0;

/// What a user asks.
pub(crate) struct Question<'a> {
    pub model: &'a Path,
    /// Where the study will be, since it names the model from there.
    pub study: &'a Path,
    /// Each name, with its value as TOML.
    pub controls: &'a [(String, String)],
    /// The same for joints' positions at the start.
    pub start: &'a [(String, String)],
    pub keyframe: Option<&'a str>,
    pub duration: f64,
    /// The slip that counts as none, m/s.
    pub tolerance: f64,
    pub fixed: bool,
}

pub(crate) struct Subject<'a> {
    pub(super) question: &'a Question<'a>,
    pub(super) file: ModelFile,
    pub(super) robot: Robot,
    /// The model's name in the study.
    pub(super) name: String,
    /// The model, from the study's folder.
    pub(super) path: String,
    /// A URDF whose base is free gets a floor, at this height.
    pub(super) floor: Option<f64>,
    pub(super) scene: Scene,
}

/// A model on an engine.
pub(super) struct Examination<'a> {
    pub subject: &'a Subject<'a>,
    pub engine: &'a dyn Engine,
    /// Has that engine and the reference.
    pub runner: &'a Runner,
}

/// Text as a TOML string.
pub(crate) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}

impl<'a> Subject<'a> {
    /// Reads the model, and refuses a question that does not fit it.
    pub fn new(question: &'a Question<'a>) -> Result<Self> {
        let argument = |text: &str| SourceText::new("the command line", text).span(0..text.len());
        let shown = question.model.to_string_lossy();
        let file = ModelFile::load(&Origin::File(question.model.into()), &argument(&shown))?;
        let keyframe =
            question.keyframe.map(|name| Word { text: name.into(), span: argument(name) });
        let robot = file.robot(None, &[], keyframe.as_ref())?;
        let stem = label(&question.model.file_stem().unwrap_or_default().to_string_lossy());
        let is_free = crate::formula::is_name(&stem)
            && !["cost", "solver", "floor"].contains(&&*stem)
            // It would be taken for the prefix of that engine's options.
            && settings::of(&stem, Format::Mjcf).is_none();
        let name = if is_free { stem } else { "robot".into() };
        let (path, scene) = (from_folder_of(question.study, question.model), Scene::default());
        let mut own = Self { question, file, robot, name, path, floor: None, scene };
        own.scene = own.start()?;
        if own.file.format == Format::Urdf && !own.scene.bodies[0].fixed {
            let shaped = own.scene.bodies.iter().enumerate().filter(|(index, _)| {
                own.scene.model_body(*index).is_some_and(|own| !own.geoms.is_empty())
            });
            let down = math::scale(math::UNIT_AXES[2], -1.0);
            own.floor = shaped.map(|(_, body)| body.support(down)[2]).reduce(f64::min);
            own.scene = own.start()?;
        }
        Ok(own)
    }

    /// The engine that runs a file of its format as it is.
    pub fn own_engine(&self) -> &'static str {
        if self.file.format == Format::Mjcf { "mujoco" } else { "bullet" }
    }

    fn start(&self) -> Result<Scene> {
        let study = self.load(&format!("{}```toml run start\n```\n", self.cells("")))?;
        let run = &study.runs[0];
        Ok(run.scene.build(run.grid.rows(true, "")?.first())?.scene)
    }

    /// The `params` and `scene` cells, with more tables at the end of the scene.
    pub(super) fn cells(&self, tables: &str) -> String {
        let Question { controls, start, keyframe, duration, tolerance, fixed, .. } = *self.question;
        let mut model =
            format!("[model.{}]\nfile = {}\n", quoted_key(&self.name), quoted(&self.path));
        model.extend(keyframe.map(|name| format!("keyframe = {}\n", quoted(name))));
        model.extend(fixed.then_some("fixed = true\n"));
        for (key, given) in
            [("start", start), ("control", controls)].into_iter().filter(|own| !own.1.is_empty())
        {
            let pairs = given.iter().map(|(name, value)| format!("{} = {value}", quoted_key(name)));
            model += &format!("{key} = {{ {} }}\n", Vec::from_iter(pairs).join(", "));
        }
        let lines = if self.file.format == Format::Mjcf {
            "lines = \"''\"    # pasted at the end of the file\n"
        } else {
            ""
        };
        model.extend((!lines.is_empty()).then_some("append = \"lines\"\n"));
        let floor = self.floor.map(|z| format!("combine = \"product\"\n\n[body.floor]\nplane = [0, 0, 1]\npos = [0, 0, {z:?}]\nfriction = 1\n\n"));
        format!(
            "```toml params\nduration = {duration}\n\
             settle = \"min({SETTLING}, duration / 2)\"    # s: creep counts from then on\n\
             tolerance = {tolerance:e}    # m/s: a slower slip counts as none\n\
             slack = 1e-3    # m: a contact that ends after more slip than this has slid apart\n\
             arm = 0.1    # m: a joint that turns creeps at the speed of a point this far from its axis\n\
             {lines}```\n\n```toml scene\n{}{model}{tables}```\n\n",
            floor.unwrap_or_default()
        )
    }

    fn load(&self, text: &str) -> Result<Study> {
        Study::from_text(&Origin::File(self.question.study.into()), text)
    }
}

impl Examination<'_> {
    /// Runs a study of the model with these tables in its scene, and this one run.
    pub fn run(&self, tables: &str, run: &str) -> Result<Outcome> {
        let text = format!("{}```toml run survey\n{run}```\n", self.cells(tables));
        self.runner.run(&self.load(&text)?)
    }
}

impl<'a> std::ops::Deref for Examination<'a> {
    type Target = Subject<'a>;

    fn deref(&self) -> &Subject<'a> {
        self.subject
    }
}

/// A key of TOML, in quotes if it needs them.
pub(super) fn quoted_key(key: &str) -> String {
    let is_bare = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_bare { key.into() } else { quoted(key) }
}

/// A path to `file` from the folder of `other`, so that the two can move together.
fn from_folder_of(other: &Path, file: &Path) -> String {
    let real = |path: &Path| {
        let folder = std::path::absolute(path).ok()?.parent()?.to_owned();
        Some(folder.canonicalize().unwrap_or(folder))
    };
    let folder = real(file)
        .zip(real(other))
        .and_then(|(to, from)| pathdiff::diff_paths(&to, from).or(Some(to)));
    let path =
        folder.map_or(file.into(), |folder| folder.join(file.file_name().unwrap_or_default()));
    path.to_string_lossy().replace('\\', "/")
}
