//! The templates, the style sheet and the scripts, and the layout that every page shares.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use sha2::{Digest, Sha256};
use tera::{Context, Tera};

use super::ReportError;
use super::prose::font;

macro_rules! templates {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("templates/", $name)))),+] };
}

/// Tera escapes what it prints in a template whose name ends in `.html`.
const TEMPLATES: [(&str, &str); 10] = templates!(
    "layout.html",
    "index.html",
    "study.html",
    "run.html",
    "data.html",
    "check.html",
    "figure.html",
    "grid.html",
    "replay.html",
    "snapshots.html"
);

const STYLE: &str = include_str!("assets/report.css");

/// JavaScript modules, each after those that it imports.
pub(crate) const PAGE_SCRIPT: &[&str] =
    &[include_str!("assets/page.js"), include_str!("assets/narrow.js")];
pub(crate) const INDEX_SCRIPT: &[&str] =
    &[include_str!("assets/page.js"), include_str!("assets/index.js")];
pub(crate) const STUDY_SCRIPT: &[&str] = &[
    include_str!("assets/page.js"),
    include_str!("assets/narrow.js"),
    include_str!("assets/tooltip.js"),
    include_str!("assets/download.js"),
    include_str!("assets/plot.js"),
    include_str!("assets/replay/vector.js"),
    include_str!("assets/replay/colour.js"),
    include_str!("assets/replay/mesh.js"),
    include_str!("assets/replay/solid.js"),
    include_str!("assets/replay/world.js"),
    include_str!("assets/replay/sight.js"),
    include_str!("assets/replay/camera.js"),
    include_str!("assets/replay/depth.js"),
    include_str!("assets/replay/shadow.js"),
    include_str!("assets/replay/surfaces.js"),
    include_str!("assets/replay/shading.js"),
    include_str!("assets/replay/strokes.js"),
    include_str!("assets/replay/grid.js"),
    include_str!("assets/replay/ground.js"),
    include_str!("assets/replay/joints.js"),
    include_str!("assets/replay/scenery.js"),
    include_str!("assets/replay/paint.js"),
    include_str!("assets/replay/brush.js"),
    include_str!("assets/replay/outlines.js"),
    include_str!("assets/replay/legend.js"),
    include_str!("assets/replay/player.js"),
];

static TERA: LazyLock<Result<Tera, String>> = LazyLock::new(|| {
    let mut tera = Tera::new();
    tera.add_raw_templates(TEMPLATES).map_err(|error| error.to_string())?;
    Ok(tera)
});

/// Fills a template with the fields of `view`.
pub(super) fn render(template: &str, view: &impl Serialize) -> Result<String, ReportError> {
    let tera = TERA.as_ref().map_err(|why| ReportError(why.clone()))?;
    let page = Context::from_serialize(view).and_then(|context| tera.render(template, &context));
    page.map_err(|error| ReportError(error.to_string()))
}

/// What stands around a page's content.
#[derive(Default)]
pub(crate) struct Layout<'a> {
    pub title: &'a str,
    /// The address of the index, if the page has one to go back to.
    pub home: &'a str,
    pub topic: &'a str,
    pub modules: &'a [&'a str],
    pub more_style: &'a str,
    /// Whether its script may talk to the server that it came from.
    pub served: bool,
}

impl Layout<'_> {
    /// The whole page. Its policy lets only our own script run, and nothing load.
    pub fn around(&self, body: &str) -> Result<String, ReportError> {
        let script = bundle(self.modules);
        let hash = BASE64_STANDARD.encode(Sha256::digest(&script));
        let connect = if self.served { "; connect-src 'self'" } else { "" };
        let policy = format!(
            "default-src 'none'; script-src 'sha256-{hash}'; style-src 'unsafe-inline'; \
             img-src data:; font-src data:; base-uri 'none'; form-action 'none'{connect}"
        );
        let view = serde_json::json!({
            "title": self.title,
            "home": self.home,
            "topic": self.topic,
            "policy": policy,
            "style": format!("{}{STYLE}{}", font::face(body, self.served), self.more_style),
            "script": script,
            "body": body,
        });
        render("layout.html", &view)
    }
}

/// Joins modules into one, since a page on disk cannot import. Their top-level names must differ,
/// and each `import` must stand on one line.
fn bundle(modules: &[&str]) -> String {
    let lines = modules.iter().flat_map(|module| module.lines());
    let kept = lines.filter(|line| !line.starts_with("import "));
    kept.flat_map(|line| [line.strip_prefix("export ").unwrap_or(line), "\n"]).collect()
}
