//! The triangles of an OBJ or STL file, from which a hull or a mesh is made.

use std::path::Path;
use std::sync::Arc;

use super::toml::Word;
use super::{Diagnostic, Origin, Result, SourceText, limits, obj, stl};

/// As the file has them: points may repeat, and triangles may have no area.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Triangles {
    pub points: Vec<[f64; 3]>,
    pub corners: Vec<[u32; 3]>,
    /// The indices into `corners` at which an OBJ file starts an object or a group.
    pub groups: Vec<usize>,
}

#[derive(Debug)]
pub(crate) struct Model {
    /// The file's name and digest, without its text.
    pub source: Arc<SourceText>,
    pub triangles: Triangles,
}

impl Model {
    /// Reads the file that the study calls `name`.
    pub fn read(origin: &Origin, name: &Word, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let extension = Path::new(&name.text).extension().unwrap_or_default().to_ascii_lowercase();
        let read = match extension.to_str() {
            Some("obj") => origin.read(limits::DATA_BYTES).and_then(|source| {
                Ok((obj::read_triangles(&source, warnings)?, source.sha256.clone()))
            }),
            Some("stl") => origin
                .read_binary(limits::DATA_BYTES)
                .and_then(|bytes| Ok((stl::read(&bytes, &origin.name())?, super::sha256(&bytes)))),
            _ => {
                let hint =
                    "export the model as one of those, with a name that ends in .obj or .stl";
                return name.span.refuse("this is not an OBJ or STL file", hint);
            }
        };
        let (triangles, sha256) = read.map_err(|error| error.at(&name.span))?;
        let source = Arc::new(SourceText { path: origin.name(), text: String::new(), sha256 });
        Ok(Self { source, triangles })
    }
}

pub(super) fn too_many(limit: usize, what: &str) -> Diagnostic {
    let limit = crate::units::count(limit);
    Diagnostic::error(format!("this model has more than the limit of {limit} {what}"))
        .hint("simplify the mesh")
}

/// The number in a word of a model's text.
pub(super) fn coordinate(source: &Arc<SourceText>, word: &str) -> Result<f64> {
    word.parse().ok().filter(|number: &f64| number.is_finite()).ok_or_else(|| {
        let hint = match word.contains(',') {
            true => "write a decimal point, and only spaces between the numbers",
            false => "write a number such as 0.5 or 1e-3",
        };
        source.span_of(word).error("this is not a finite number").hint(hint)
    })
}
