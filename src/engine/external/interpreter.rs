//! Which Python runs the embedded adapters.

use std::env;
use std::path::{Path, PathBuf};

use glob::Pattern;

/// `STUDY_PYTHON`; else the one that installed this program from a wheel; else the active virtual
/// environment's; else the one on the path.
pub(super) fn users_python() -> PathBuf {
    let set = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let (inside, on_path) =
        if cfg!(windows) { ("Scripts/python.exe", "python") } else { ("bin/python", "python3") };
    let active = || set("VIRTUAL_ENV").map(|folder| folder.join(inside));
    // pipx and uv put a link to the program on the path.
    let program = || env::current_exe().and_then(|own| own.read_link().or(Ok(own))).ok();
    let own = || installer_of(&program()?);
    set("STUDY_PYTHON").or_else(own).or_else(active).unwrap_or_else(|| on_path.into())
}

/// The Python whose package `stiction` lies under the same prefix as the program. A program that
/// cargo installed has none, even if it stands beside a Python.
fn installer_of(program: &Path) -> Option<PathBuf> {
    let scripts = program.parent()?;
    let prefix = scripts.parent()?;
    if prefix.join("Lib/site-packages/stiction").is_dir() {
        let places = [scripts, prefix].map(|folder| folder.join("python.exe"));
        return places.into_iter().find(|python| python.is_file());
    }
    let packages =
        format!("{}/lib*/python3*/*-packages/stiction", Pattern::escape(prefix.to_str()?));
    let package = glob::glob(&packages).ok()?.flatten().next()?;
    // The folder is named as its interpreter is, such as python3.12. After `pip install --user`
    // that is elsewhere on the path. Conda adds a link named python3.1.
    let folder = package.ancestors().nth(2)?.canonicalize().ok()?;
    let name = folder.file_name()?;
    Some(if scripts.join(name).is_file() { scripts.join(name) } else { name.into() })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The interpreter for a program among these files, as a path from their folder.
    fn found(program: &str, files: &[&str]) -> Option<PathBuf> {
        let folder = tempfile::Builder::new().prefix("my [env] ").tempdir().unwrap();
        for file in files {
            crate::output::replace(&folder.path().join(file), b"").unwrap();
        }
        let python = installer_of(&folder.path().join(program))?;
        Some(python.strip_prefix(folder.path()).unwrap_or(&python).into())
    }

    #[test]
    fn a_wheels_program_finds_the_python_that_installed_it() {
        let package = "lib/python3.12/site-packages/stiction/__init__.py";
        let pythons = ["bin/python3.11", "bin/python3.12"];
        assert_eq!(found("bin/study", &[pythons[0], pythons[1], package]), Some(pythons[1].into()));
        assert_eq!(found("bin/study", &[package]), Some("python3.12".into()));
        for python in ["Scripts/python.exe", "python.exe"] {
            let files = [python, "Lib/site-packages/stiction/__init__.py"];
            assert_eq!(found("Scripts/study.exe", &files), Some(python.into()));
        }
    }

    #[test]
    fn a_python_that_only_stands_beside_the_program_is_not_taken() {
        let files = ["bin/python3.12", "lib/python3.12/site-packages/numpy/__init__.py"];
        assert_eq!(found("bin/study", &files), None);
    }
}
