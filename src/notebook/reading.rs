//! The first pass over a study: what its cells declare, and the files that they name.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::markdown::{Document, Fence, Kind, Piece};
use super::parameters::{Declaration, Declarations, Override, PREDEFINED, read_params};
use super::template::{LoadedModel, ShapeStore};
use super::{References, TRIAL};
use crate::input::model::Model;
use crate::input::toml::Word;
use crate::input::{Diagnostic, Origin, Result, SourceText, limits};
use crate::robot::ModelFile;
use crate::scene::settings::Setting;

/// What reading a study gathers besides its cells.
pub(super) struct Reading {
    origin: Origin,
    files: Vec<(Origin, Arc<SourceText>)>,
    models: Vec<(Origin, Arc<Model>)>,
    robots: Vec<(Origin, Arc<ModelFile>)>,
    pub shapes: Arc<ShapeStore>,
    pub warnings: Vec<Diagnostic>,
}

impl Reading {
    pub fn new(origin: &Origin) -> Self {
        let (files, models, robots, shapes, warnings) = Default::default();
        Self { origin: origin.clone(), files, models, robots, shapes, warnings }
    }

    /// The files that have been read.
    pub fn files(&self) -> Vec<Arc<SourceText>> {
        let models =
            self.models.iter().filter(|model| self.files.iter().all(|file| file.0 != model.0));
        let mut seen = HashSet::new();
        let of_robots = self.robots.iter().flat_map(|own| own.1.sources());
        self.files
            .iter()
            .map(|file| &file.1)
            .chain(models.map(|model| &model.1.source))
            .chain(of_robots.filter(|own| seen.insert(&own.path)))
            .cloned()
            .collect()
    }

    /// Adds warnings, but each only once: every run below a scene reads it again.
    pub fn warn(&mut self, found: impl IntoIterator<Item = Diagnostic>) {
        let is_new = |new: &Diagnostic| !self.warnings.iter().any(|known| known.same_place(new));
        let new = Vec::from_iter(found.into_iter().filter(is_new));
        self.warnings.extend(new);
    }

    /// The OBJ or STL file of a hull or a mesh.
    pub fn model(&mut self, name: &Word) -> Result<Arc<Model>> {
        let origin = self.origin.beside(&name.text);
        if let Some((_, model)) = self.models.iter().find(|model| model.0 == origin) {
            return Ok(Arc::clone(model));
        }
        let model = Arc::new(Model::read(&origin, name, &mut self.warnings)?);
        self.models.push((origin, Arc::clone(&model)));
        Ok(model)
    }

    /// The MJCF or URDF file of a `[model]`.
    pub fn robot_file(&mut self, name: &Word) -> Result<Arc<ModelFile>> {
        let origin = self.origin.beside(&name.text);
        if let Some((_, file)) = self.robots.iter().find(|own| own.0 == origin) {
            return Ok(Arc::clone(file));
        }
        let file = Arc::new(ModelFile::load(&origin, &name.span)?);
        self.robots.push((origin, Arc::clone(&file)));
        Ok(file)
    }

    /// A CSV or OBJ file that the study names.
    pub fn file(&mut self, name: &Word) -> Result<Arc<SourceText>> {
        let origin = self.origin.beside(&name.text);
        if let Some((_, source)) = self.files.iter().find(|file| file.0 == origin) {
            return Ok(Arc::clone(source));
        }
        let source = origin.read(limits::DATA_BYTES).map_err(|error| error.at(&name.span))?;
        self.files.push((origin, Arc::clone(&source)));
        Ok(source)
    }
}

/// What the `params` and `run` cells declare, each in the order of the file.
pub(super) struct Declared {
    pub params: Vec<Declaration>,
    /// For each piece, how many of `params` it sees.
    pub params_above: Vec<usize>,
    /// For each piece, the models of the scene above it, or else of the first scene.
    pub models: Vec<Arc<[Arc<LoadedModel>]>>,
    pub runs: Vec<Declarations>,
    pub names: HashSet<String>,
    pub references: Arc<References>,
    /// The series that the study or `-P` names, such as `lab.x`, each once.
    pub series: Vec<String>,
}

impl Declared {
    pub fn read(
        document: &Document,
        text: &str,
        overrides: &[Override],
        reading: &mut Reading,
    ) -> Result<Self> {
        let fences = || document.cells().map(|(_, fence)| fence);
        let references = References::read(fences(), &reading.origin, &mut reading.warnings)?;
        let (mut params, mut params_above, mut runs) = (Vec::new(), Vec::new(), Vec::new());
        for piece in &document.pieces {
            if let Piece::Cell(Fence { kind: Kind::Params, table, .. }) = piece {
                params.extend(read_params(&table.entries)?);
            }
            params_above.push(params.len());
        }
        let mut models: Vec<Arc<[_]>> = Vec::new();
        for (piece, scene) in document.cells().filter(|cell| cell.1.kind == Kind::Scene) {
            let own: Arc<[_]> = LoadedModel::all(&scene.table, reading)?.into();
            models.resize(piece, Arc::clone(models.last().unwrap_or(&own)));
            models.push(own);
        }
        models.resize(document.pieces.len() + 1, models.last().cloned().unwrap_or_default());
        for fence in fences().filter(|fence| fence.kind == Kind::Run) {
            runs.push(Declarations::read(&fence.table, &params, &references, reading)?);
        }
        // So that the summary, which stands above everything, can quote a parameter.
        let first_cell = params_above.iter().copied().find(|&count| count > 0).unwrap_or(0);
        for (count, piece) in params_above.iter_mut().zip(&document.pieces) {
            if matches!(piece, Piece::Prose(_)) {
                *count = first_cell.max(*count);
            }
        }
        let all = params.iter().chain(runs.iter().flat_map(Declarations::introduced));
        let trial = references.all_data().next().map(|_| TRIAL);
        let own: Vec<&str> = all.map(|declaration| &*declaration.name.text).chain(trial).collect();
        let known: Vec<&str> = own.iter().copied().chain(PREDEFINED.map(|p| p.0)).collect();
        references
            .check_names(|name| known.contains(&name) || Setting::named(name).is_some(), &known)?;
        let series = named_series(&references, overrides.iter().map(Override::text).chain([text]));
        let names = own.into_iter().map(String::from).chain(series.iter().cloned()).collect();
        Ok(Self {
            params,
            params_above,
            models,
            runs,
            names,
            references: Arc::new(references),
            series,
        })
    }
}

/// Only the series that some text names get a slot in each row: a logger's file may have hundreds.
fn named_series<'a>(references: &References, texts: impl Iterator<Item = &'a str>) -> Vec<String> {
    let ends_name = |c: char| !c.is_alphanumeric() && !"_.".contains(c);
    let texts = texts.filter(|_| references.names().next().is_some());
    let words = texts.flat_map(|text| text.split(ends_name));
    let named: BTreeSet<&str> = words.filter(|word| references.series(word).is_some()).collect();
    named.into_iter().map(String::from).collect()
}
