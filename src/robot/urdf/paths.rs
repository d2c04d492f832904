//! Finds the meshes that a URDF's links collide with. Those of `<visual>` are never read.

use std::path::{Path, PathBuf};

use crate::input::xml::Document;
use crate::input::{Origin, Result};
use crate::robot::assets::{Assets, locate};

pub(super) fn resolve(document: &mut Document, file: &Origin, assets: &mut Assets) -> Result<()> {
    let collisions = document.root().all("link").flat_map(|link| link.all("collision"));
    let shapes =
        collisions.flat_map(|own| own.walk(|_| true)).filter(|own| own.get("filename").is_some());
    for index in Vec::from_iter(shapes.map(|own| own.index)) {
        let name = document.elements[index].need("filename")?.clone();
        let origin = locate(&name, places(name.value.trim(), file))?;
        let path = assets.read(origin, &name).map_err(|error| match name.value.starts_with("package://") {
            true => error.hint("a package is looked for in the folders above the model, and in ROS_PACKAGE_PATH"),
            false => error,
        })?;
        document.elements[index].set("filename", &path, &name.span);
    }
    Ok(())
}

/// Where a file may be, from the likeliest place on.
fn places(name: &str, file: &Origin) -> Vec<Origin> {
    let whole = file.whole_path();
    let above = || Path::new(&whole).ancestors().skip(1).map(PathBuf::from);
    let Some(path) = name.strip_prefix("package://").or(name.strip_prefix("model://")) else {
        let name =
            name.strip_prefix("file://").filter(|path| path.starts_with('/')).unwrap_or(name);
        let others = above().map(|folder| Origin::File(folder.join(name)));
        return [file.beside(name)].into_iter().chain(others).collect();
    };
    let listed = |variable| {
        Vec::from_iter(std::env::split_paths(&std::env::var_os(variable).unwrap_or_default()))
    };
    let shares = listed("AMENT_PREFIX_PATH").into_iter().map(|prefix| prefix.join("share"));
    let holders =
        above().chain(listed("ROS_PACKAGE_PATH")).chain(shares).filter(|own| own.is_absolute());
    // A checkout's folder need not have its package's name.
    let within = path.split_once('/').map_or(path, |parts| parts.1);
    let others =
        holders.map(|folder| folder.join(path)).chain(above().map(|folder| folder.join(within)));
    [file.beside(path)].into_iter().chain(others.map(Origin::File)).collect()
}
