//! A model's file as it was loaded, from which each row gets its robot.

use std::borrow::Cow;
use std::sync::Arc;

use super::assets::Assets;
use super::{Edit, Robot, mjcf, urdf};
use crate::input::toml::Word;
use crate::input::xml::Document;
use crate::input::{Diagnostic, Origin, Result, SourceText, Span};
use crate::scene::model::Format;

#[derive(Debug)]
pub(crate) struct ModelFile {
    pub format: Format,
    /// With its includes. Every element that a study can name has a name, and every file a whole path.
    pub document: Document,
    pub digest: Arc<str>,
    assets: Assets,
    warnings: Vec<Diagnostic>,
}

impl ModelFile {
    /// Reads a file and all that it names. `span` is where it is named itself.
    pub fn load(origin: &Origin, span: &Span) -> Result<Self> {
        let (mut document, mut assets) = (Document::default(), Assets::default());
        let source = assets.read_xml(origin, span)?;
        let root = parse_file(&mut document, &source)?;
        let root = &document.elements[root];
        let format = match &*root.tag {
            "mujoco" => Format::Mjcf,
            "robot" => Format::Urdf,
            other => {
                let hint = "an MJCF file starts with <mujoco>, and a URDF file with <robot>";
                return root.span.refuse(format!("a model cannot start with <{other}>"), hint);
            }
        };
        let warnings = match format {
            Format::Mjcf => {
                mjcf::prepare(&mut document, origin, &mut assets).map(|()| Vec::new())?
            }
            Format::Urdf => urdf::prepare(&mut document, origin, &mut assets)?,
        };
        Ok(Self { format, document, digest: assets.digest().into(), assets, warnings })
    }

    /// Every file that it has read.
    pub fn sources(&self) -> &[Arc<SourceText>] {
        &self.assets.sources
    }

    /// The robot at a keyframe, with some XML as its file's last lines, and then these attributes changed.
    pub fn robot(
        &self,
        appended: Option<&Word>,
        edits: &[(&Edit, String)],
        keyframe: Option<&Word>,
    ) -> Result<Robot> {
        let mut document = Cow::Borrowed(&self.document);
        appended.into_iter().try_for_each(|xml| append(document.to_mut(), xml))?;
        edits.iter().for_each(|(edit, value)| edit.apply(document.to_mut(), value));
        let mut robot = match (self.format, keyframe) {
            (Format::Mjcf, _) => mjcf::read(&document, &self.assets, keyframe)?,
            (Format::Urdf, None) => urdf::read(&document, &self.assets)?,
            (Format::Urdf, Some(name)) => {
                return name.span.refuse("a URDF has no keyframes", "remove `keyframe`");
            }
        };
        robot.make_labels_distinct();
        robot.findings.warnings.extend_from_slice(&self.warnings);
        Ok(robot)
    }
}

/// Files are found once, when the model is loaded, so these lines may name none.
fn append(document: &mut Document, Word { text, span }: &Word) -> Result<()> {
    let first = document.elements.len();
    let outermost = document.parse(text, span)?;
    document.elements[0].children.extend(outermost);
    let mut attributes = document.elements[first..].iter().flat_map(|own| &own.attributes);
    match attributes.find(|own| names_file(&own.name)) {
        Some(own) => {
            own.span.refuse("`append` cannot name a file", "put this line into the model's file")
        }
        None => Ok(()),
    }
}

/// Whether an attribute says which files a model reads.
pub(super) fn names_file(attribute: &str) -> bool {
    attribute.starts_with("file") || attribute.ends_with("dir") || attribute == "strippath"
}

/// Adds a file's elements to a document, and gives the index of their root.
pub(super) fn parse_file(document: &mut Document, source: &Arc<SourceText>) -> Result<usize> {
    match document.parse(&source.text, &source.span(0..source.text.len()))?[..] {
        [root] => Ok(root),
        [] => source.span(0..1).refuse("this file has no XML element", "name an MJCF or URDF file"),
        [_, second, ..] => {
            let hint = "move it inside the first, which holds all others";
            document.elements[second].span.refuse("this element stands outside the root", hint)
        }
    }
}
