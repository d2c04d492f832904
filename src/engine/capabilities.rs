//! What an engine says of itself, so that nothing has to be guessed from its name.

/// The traits of an engine that decide how it is run and reported. By default it has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capabilities {
    /// It reads `Scene::settings`, so sweeping a solver setting multiplies its rows.
    pub solver_settings: bool,
    /// More worlds in a batch cost it little, so a search may try many values at once.
    pub batched: bool,
    /// It is one of Stiction's own solvers. They share one method, so their agreement proves
    /// nothing about the physics.
    pub built_in: bool,
    /// Its results have the same bits on every machine, so snapshots hold its numbers.
    pub reproducible: bool,
    /// It shares a batch out among the threads of the rayon pool that it is called in.
    pub threaded: bool,
    /// It runs on the graphics adapter that Stiction opens.
    pub graphics_adapter: bool,
    /// It runs on the CPU, so the benchmark says on how many cores. `threaded` implies this.
    pub on_cpu: bool,
    /// Its option `pack` puts that many scenes side by side in one of its worlds.
    pub packs_scenes: bool,
    /// It reads joints, parts and the rest of [`Scene::has_mechanisms`](crate::scene::Scene), and
    /// either simulates them or says that it cannot. No other engine is given such a scene.
    pub mechanisms: bool,
    /// Its results may change while its version stays the same, so no later run may reuse them.
    pub uncacheable: bool,
    /// Why this build does not show it at its best speed, and what to do about that.
    pub speed_caveat: Option<&'static str>,
}

impl Capabilities {
    pub(super) const BUILT_IN: Self = Self {
        solver_settings: true,
        batched: true,
        built_in: true,
        reproducible: false,
        threaded: false,
        graphics_adapter: false,
        on_cpu: false,
        packs_scenes: false,
        mechanisms: true,
        uncacheable: false,
        speed_caveat: None,
    };

    /// For stored results and `engines.toml`, which have only the names of their engines. No other
    /// engine can take the name of a built-in one.
    pub(crate) fn of_stored(name: &str) -> Self {
        let engine = super::built_in().into_iter().find(|engine| engine.name() == name);
        engine.map(|engine| engine.capabilities()).unwrap_or_default()
    }
}
