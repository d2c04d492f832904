//! A model's `set`: changes to attributes of its file, by their own names.

use super::file::names_file;
use super::{ModelFile, label, mjcf, urdf};
use crate::input::toml::Word;
use crate::input::xml::{Document, Node};
use crate::input::{Result, Span, meant};
use crate::scene::model::Format;

/// What says which things a model has, and so must be the same in every row.
const STRUCTURAL: &[&str] = &["name", "type", "class", "childclass", "link"];

/// One attribute of some elements.
#[derive(Clone, Debug)]
pub(crate) struct Edit {
    elements: Vec<usize>,
    /// The tags of the children, one below the other, that have it. Those that are missing are added.
    below: Vec<String>,
    attribute: String,
    /// Where the study gives the value.
    span: Span,
}

impl Edit {
    /// Reads a path such as `geom.pad.friction`, `option.flag.contact` or `joint.elbow.dynamics.damping`.
    pub fn new(file: &ModelFile, path: &Word, value: &Span) -> Result<Self> {
        let form =
            "write KIND.NAME.ATTRIBUTE, such as \"geom.pad.friction\", or \"option.impratio\"";
        let Some((kind, rest)) = path.text.split_once('.') else {
            return path.span.refuse("this names no attribute", form);
        };
        let root = file.document.root();
        let (elements, mut steps) = match (file.format, kind) {
            // Of several such sections the last counts, so the change goes into one of its own.
            (Format::Mjcf, "option" | "compiler" | "size") => {
                (Vec::new(), Vec::from_iter(path.text.split('.')))
            }
            _ => {
                let candidates = match file.format {
                    Format::Mjcf => mjcf::named(root, kind, &path.span)?,
                    Format::Urdf => urdf::named(root, kind, &path.span)?,
                };
                let (elements, rest) = pick(&candidates, kind, rest, &path.span)?;
                (elements, rest.split('.').collect())
            }
        };
        let attribute = steps.pop().unwrap_or_default().to_owned();
        let is_word = |step: &&str| {
            !step.is_empty() && step.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        if !steps.iter().all(is_word) || !is_word(&&*attribute) {
            return path.span.refuse("this names no attribute", form);
        }
        let mut below = Vec::from_iter(steps.into_iter().map(String::from));
        let tag = below.last().map_or(kind, String::as_str);
        let attribute = match file.format {
            Format::Mjcf => check_attribute(tag, attribute, mjcf::attributes(tag), &path.span)?,
            Format::Urdf => urdf::complete(kind, &mut below, attribute, &path.span)?,
        };
        if STRUCTURAL.contains(&&*attribute) || names_file(&attribute) {
            return path
                .span
                .refuse(format!("`set` cannot change `{attribute}`"), "change it in the file");
        }
        Ok(Self { elements, below, attribute, span: value.clone() })
    }

    pub(super) fn apply(&self, document: &mut Document, value: &str) {
        let (mut elements, mut below) = (self.elements.clone(), self.below.iter());
        if elements.is_empty() {
            elements.extend(below.next().map(|tag| document.add_child(0, tag, &self.span)));
        }
        for tag in below {
            let mut children = Vec::new();
            for parent in elements {
                let before = children.len();
                children.extend(document.node(parent).all(tag).map(|child| child.index));
                if children.len() == before {
                    children.push(document.add_child(parent, tag, &self.span));
                }
            }
            elements = children;
        }
        for element in elements {
            document.elements[element].set(&self.attribute, value, &self.span);
        }
    }
}

/// The elements whose name starts `path`, or all for a `*`, and the rest of it. A name may hold dots.
fn pick<'a>(
    candidates: &[(&str, Node<'_>)],
    kind: &str,
    path: &'a str,
    span: &Span,
) -> Result<(Vec<usize>, &'a str)> {
    for (dot, _) in path.rmatch_indices('.') {
        let name = &path[..dot];
        let exactly = |own: &str| own == name;
        let loosely = |own: &str| name == "*" || label(own) == name;
        for fits in [&exactly as &dyn Fn(&str) -> bool, &loosely] {
            let found =
                Vec::from_iter(candidates.iter().filter(|own| fits(own.0)).map(|own| own.1.index));
            if !found.is_empty() {
                return Ok((found, &path[dot + 1..]));
            }
        }
    }
    let name = path.split('.').next().unwrap_or(path);
    Err(span.unknown(kind, name, candidates.iter().map(|own| own.0)))
}

/// An attribute that we do not know may be a newer one of MuJoCo's, unless it is nearly one that we know.
fn check_attribute(tag: &str, attribute: String, known: Vec<&str>, span: &Span) -> Result<String> {
    match (tag, &*attribute) {
        ("option", "timestep") => {
            span.refuse("the step is the study's own", "set the parameter `dt`")
        }
        ("option" | "flag", "gravity") => span.refuse(
            "gravity is the study's own",
            "set the parameter `g`, or the scene's `gravity`",
        ),
        _ if !known.contains(&&*attribute) && meant(&attribute, &known).is_some() => {
            Err(span.unknown("attribute", &attribute, known))
        }
        _ => Ok(attribute),
    }
}
