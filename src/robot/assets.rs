//! The files that a model reads, and the shapes that are made from them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::input::model::{Model, Triangles};
use crate::input::toml::Word;
use crate::input::xml::Attribute;
use crate::input::{Origin, Result, SourceText, Span, limits, sha256};
use crate::scene::mass::MassProperties;
use crate::scene::{Geometry, GeometryError};
use crate::units::count;

/// Shapes are kept for the next row, but a sweep of a mesh's size gives each row its own.
const KEPT_SHAPES: usize = 4096;

#[derive(Debug, Default)]
pub(super) struct Assets {
    /// Every file, each once. Those that are not XML have no text.
    pub sources: Vec<Arc<SourceText>>,
    /// The latter, by their whole paths.
    files: HashMap<Arc<str>, Arc<Asset>>,
    xml_bytes: u64,
    other_bytes: u64,
    pub shapes: Memo<Result<Vec<Geometry>, GeometryError>>,
    /// At a density of 1.
    pub masses: Memo<MassProperties>,
}

#[derive(Debug)]
pub(super) struct Asset {
    origin: Origin,
    name: Word,
    model: OnceLock<Result<Model>>,
}

/// What is made from a mesh: its file or its vertices as text, and the bits of some numbers.
pub(super) type Recipe = (Arc<str>, Vec<u64>);

#[derive(Debug)]
pub(super) struct Memo<T>(Mutex<HashMap<Recipe, T>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Memo<T> {
    pub fn get(&self, recipe: Recipe, make: impl FnOnce() -> Result<T>) -> Result<T> {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = known().get(&recipe) {
            return Ok(value.clone());
        }
        let (value, mut known) = (make()?, known());
        if known.len() == KEPT_SHAPES {
            known.clear();
        }
        known.insert(recipe, value.clone());
        Ok(value)
    }
}

/// The first of these places at which the file is, or else the first of all. A name that is an address,
/// or a share of another machine, is an error.
pub(super) fn locate(name: &Attribute, places: impl IntoIterator<Item = Origin>) -> Result<Origin> {
    let places = Vec::from_iter(places);
    let is_remote = |path: &str| path.contains("://") || path.replace('\\', "/").starts_with("//");
    if places.iter().any(|own| is_remote(&own.name())) {
        let hint = "download the file, and give its path from the model's folder";
        return name.span.refuse("a model reads only files of this machine", hint);
    }
    Ok(places.iter().find(|own| own.exists()).unwrap_or(&places[0]).clone())
}

impl Assets {
    /// `span` is where the file is named.
    pub fn read_xml(&mut self, origin: &Origin, span: &Span) -> Result<Arc<SourceText>> {
        let source = origin.read(limits::XML_BYTES).map_err(|error| error.at(span))?;
        self.xml_bytes += source.text.len() as u64;
        self.add(Arc::clone(&source), span)?;
        Ok(source)
    }

    /// Takes note of a file that is not XML, and gives its whole path.
    pub fn read(&mut self, origin: Origin, name: &Attribute) -> Result<Arc<str>> {
        let path: Arc<str> = origin.whole_path().into();
        if !self.files.contains_key(&path) {
            let bytes =
                origin.read_binary(limits::DATA_BYTES).map_err(|error| error.at(&name.span))?;
            self.other_bytes += bytes.len() as u64;
            let source =
                SourceText { path: origin.name(), text: String::new(), sha256: sha256(&bytes) };
            self.add(source.into(), &name.span)?;
            let name = Word { text: name.value.to_string(), span: name.span.clone() };
            self.files
                .insert(Arc::clone(&path), Asset { origin, name, model: OnceLock::new() }.into());
        }
        Ok(path)
    }

    fn add(&mut self, source: Arc<SourceText>, span: &Span) -> Result<()> {
        self.sources.push(source);
        let most = match self {
            _ if self.sources.len() > limits::MODEL_FILES => {
                format!("{} files", count(limits::MODEL_FILES))
            }
            _ if self.xml_bytes > limits::XML_BYTES => {
                format!("{} MiB of XML", limits::XML_BYTES >> 20)
            }
            _ if self.other_bytes > limits::ASSET_BYTES => {
                format!("{} MiB of assets", limits::ASSET_BYTES >> 20)
            }
            _ => return Ok(()),
        };
        span.refuse(format!("a model may read at most {most}"), "simplify it")
    }

    /// The triangles of a file that has been read, if it is an OBJ or STL file.
    pub fn triangles(&self, path: &str) -> Option<Result<&Triangles>> {
        let Asset { origin, name, model } = &**self.files.get(path)?;
        let is_known = [".obj", ".stl"].iter().any(|end| path.to_lowercase().ends_with(end));
        let read = || model.get_or_init(|| Model::read(origin, name, &mut Vec::new()));
        is_known.then(|| read().as_ref().map(|model| &model.triangles).map_err(Clone::clone))
    }

    /// Changes with any of the files.
    pub fn digest(&self) -> String {
        sha256(String::from_iter(self.sources.iter().map(|own| &*own.sha256)).as_bytes())
    }
}
