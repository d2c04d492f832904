//! Where a file comes from: the disk, or the library of studies inside the binary.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::digest::sha256;
use super::text::{decode, unreadable};
use super::{Result, SourceText, journal, nearest};

/// Each file of studies/ by name, in order; build.rs writes the list.
static LIBRARY: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/library.rs"));

/// A file to read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    File(PathBuf),
    /// A file of the built-in library, such as `rolling.md`.
    Library(String),
}

impl Origin {
    /// The argument that stands for a study on standard input.
    pub const PIPE: &str = "-";

    /// The studies of the built-in library.
    pub fn library() -> impl Iterator<Item = Self> {
        let studies =
            LIBRARY.iter().filter(|file| file.0.ends_with(".md") && !file.0.contains('/'));
        studies.map(|file| Self::Library(file.0.into()))
    }

    /// The names of all files of the built-in library.
    pub fn library_files() -> impl Iterator<Item = &'static str> {
        LIBRARY.iter().map(|file| file.0)
    }

    fn path(&self) -> &Path {
        match self {
            Self::File(path) => path,
            Self::Library(name) => Path::new(name),
        }
    }

    /// The file's name without its extension: a study's name.
    pub fn stem(&self) -> String {
        self.path().file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The file at a path that is relative to this one's folder.
    pub fn beside(&self, name: &str) -> Self {
        match self {
            Self::File(path) => Self::File(path.with_file_name("").join(name.replace('\\', "/"))),
            Self::Library(_) => Self::Library(name.into()),
        }
    }

    /// The file as messages name it.
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            Self::Library(name) => format!("studies/{name}"),
        }
    }

    pub fn exists(&self) -> bool {
        match self {
            Self::File(path) => {
                journal::note_file(path);
                path.exists()
            }
            Self::Library(name) => Self::library_files().any(|own| own == name),
        }
    }

    /// The file as another program can find it, from any folder.
    pub fn whole_path(&self) -> String {
        std::path::absolute(self.path())
            .map_or_else(|_| self.name(), |path| path.display().to_string())
    }

    /// The same for every way to name one file.
    pub fn identity(&self) -> String {
        self.path().canonicalize().map_or_else(|_| self.name(), |path| path.display().to_string())
    }

    /// Reads and decodes the file, unless it has more than `limit` bytes.
    pub fn read(&self, limit: u64) -> Result<Arc<SourceText>> {
        let (bytes, path) = (self.read_binary(limit)?, self.name());
        Ok(Arc::new(SourceText { text: decode(&bytes, &path)?, sha256: sha256(&bytes), path }))
    }

    /// The same for a file that is not text.
    pub fn read_binary(&self, limit: u64) -> Result<Vec<u8>> {
        let path = self.name();
        self.bytes(limit).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => {
                unreadable(&path, "there is no such file").hint(self.where_to_look())
            }
            io::ErrorKind::FileTooLarge => {
                unreadable(&path, format!("it is larger than the limit of {} MiB", limit >> 20))
                    .hint("split it into smaller files")
            }
            _ => unreadable(&path, error),
        })
    }

    /// The file as it is, unless it has more than `limit` bytes.
    pub fn bytes(&self, limit: u64) -> io::Result<Vec<u8>> {
        let path = match self {
            Self::File(path) => path,
            Self::Library(name) => {
                let file = LIBRARY.iter().find(|file| file.0 == name);
                return Ok(file.ok_or(io::ErrorKind::NotFound)?.1.to_vec());
            }
        };
        journal::note_file(path);
        // Opening a pipe would wait for ever, and a device has no end.
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        if metadata.len() > limit {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        File::open(path)?.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn where_to_look(&self) -> String {
        let folder = self.path().with_file_name(".").read_dir().into_iter().flatten().flatten();
        let names = folder.map(|entry| entry.file_name().to_string_lossy().into_owned());
        match nearest(&self.path().file_name().unwrap_or_default().to_string_lossy(), names) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "check the path; one inside a study starts from that study's folder".into(),
        }
    }
}
