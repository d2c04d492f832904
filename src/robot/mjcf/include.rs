//! Makes one document of an MJCF file and its includes, and finds the other files that it names.

use std::collections::{HashMap, HashSet};

use super::schema;
use crate::input::xml::{Attribute, Document};
use crate::input::{Origin, Result};
use crate::robot::assets::{Assets, locate};
use crate::robot::file::parse_file;

/// How deep models may attach models.
const DEEPEST_MODEL: usize = 16;

/// The file of each element that is not the main one's, by its source's path.
type Origins = HashMap<String, Origin>;

pub(in crate::robot) fn prepare(
    document: &mut Document,
    main: &Origin,
    assets: &mut Assets,
) -> Result<()> {
    gather(document, main, assets, &mut vec![main.identity()])?;
    name_the_unnamed(document);
    Ok(())
}

/// `around` holds the files of this model and of those that attach it.
fn gather(
    document: &mut Document,
    main: &Origin,
    assets: &mut Assets,
    around: &mut Vec<String>,
) -> Result<()> {
    let origins = splice_includes(document, main, assets)?;
    let root = document.root();
    let setting = |name: &str| root.all("compiler").rev().find_map(|own| own.element().text(name));
    let strips = setting("strippath") == Some("true");
    let [meshes, textures] = ["meshdir", "texturedir"]
        .map(|name| setting(name).or(setting("assetdir")).filter(|own| !own.is_empty()));
    let mut paths = Vec::new();
    for element in root.walk(|_| true) {
        let is_file = |own: &&Attribute| own.name.starts_with("file") && !own.value.is_empty();
        for file in element.attributes.iter().filter(is_file) {
            let name = if strips {
                file.value.rsplit(['/', '\\']).next().unwrap_or_default()
            } else {
                &file.value
            };
            let folder = match &*element.tag {
                "model" => None,
                "texture" => textures,
                _ => meshes,
            };
            let own = origins.get(&element.span.source.path).map(|origin| origin.beside(name));
            let in_folder =
                folder.map_or(main.clone(), |own| main.beside(&format!("{own}/_"))).beside(name);
            let origin = locate(file, [in_folder].into_iter().chain(own))?;
            if &*element.tag == "model" {
                follow_model(&origin, file, assets, around)?;
            }
            paths.push((element.index, file.clone(), assets.read(origin, file)?));
        }
    }
    for (index, Attribute { name, value, span }, path) in paths {
        let element = &mut document.elements[index];
        if &*element.tag == "mesh" && element.get("name").is_none() {
            let file = value.rsplit(['/', '\\']).next().unwrap_or_default();
            element.set("name", file.rsplit_once('.').map_or(file, |parts| parts.0), &span);
        }
        element.set(&name, &path, &span);
    }
    for element in &mut document.elements {
        element.attributes.retain(|own| &*own.name != "strippath");
    }
    Ok(())
}

/// MuJoCo reads a `<model>` itself. We only need to know its files.
fn follow_model(
    origin: &Origin,
    name: &Attribute,
    assets: &mut Assets,
    around: &mut Vec<String>,
) -> Result<()> {
    if around.contains(&origin.identity()) || around.len() == DEEPEST_MODEL {
        let message = format!("models attach each other in a circle, or over {DEEPEST_MODEL} deep");
        return name.span.refuse(message, "remove this <model>");
    }
    if name.value.to_lowercase().ends_with(".xml") {
        let mut document = Document::default();
        parse_file(&mut document, &assets.read_xml(origin, &name.span)?)?;
        around.push(origin.identity());
        gather(&mut document, origin, assets, around)?;
        around.pop();
    }
    Ok(())
}

/// Puts the children of each included file's root in the place of its `<include>`.
fn splice_includes(document: &mut Document, main: &Origin, assets: &mut Assets) -> Result<Origins> {
    let (mut origins, mut seen) = (Origins::new(), HashSet::from([main.identity()]));
    let mut pending = vec![0];
    while let Some(parent) = pending.pop() {
        let mut left = std::mem::take(&mut document.elements[parent].children);
        left.reverse();
        while let Some(child) = left.pop() {
            let element = &document.elements[child];
            if &*element.tag != "include" {
                document.elements[parent].children.push(child);
                pending.push(child);
                continue;
            }
            let file = element.need("file")?.clone();
            let holder = origins.get(&element.span.source.path);
            let places =
                [Some(main), holder].into_iter().flatten().map(|own| own.beside(&file.value));
            let origin = locate(&file, places)?;
            if !seen.insert(origin.identity()) {
                let message =
                    format!("{} is included again, in a cycle or a second time", origin.name());
                return file
                    .span
                    .refuse(message, "a file can be included once; remove this <include>");
            }
            let source = assets.read_xml(&origin, &file.span)?;
            let root = parse_file(document, &source)?;
            left.extend(document.elements[root].children.iter().rev());
            origins.insert(source.path.clone(), origin);
        }
    }
    Ok(origins)
}

/// Names such an element by its kind and its number in the file: `body3`, `joint0`.
fn name_the_unnamed(document: &mut Document) {
    for kind in ["body", "joint", "geom", "tendon", "actuator", "key"] {
        let all = schema::of_kind(document.root(), kind);
        let mut taken: HashSet<String> =
            all.iter().filter_map(|own| own.text("name")).map(String::from).collect();
        // The world is body 0.
        let numbered = all.iter().zip(usize::from(kind == "body")..);
        let unnamed = numbered.filter(|(own, _)| own.text("name").is_none_or(str::is_empty));
        for (index, number) in Vec::from_iter(unnamed.map(|(own, number)| (own.index, number))) {
            let mut name = format!("{kind}{number}");
            while !taken.insert(name.clone()) {
                name.push('_');
            }
            let element = &mut document.elements[index];
            element.set("name", &name, &element.span.clone());
        }
    }
}
