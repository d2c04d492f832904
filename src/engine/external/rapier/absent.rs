//! Stands in for Rapier in a build without the `rapier` feature.

use super::{RAPIER, Recipe};
use crate::engine::{Engine, EngineError, EngineInfo, Plan, Simulation};
use crate::scene::Scene;

const MISSING: &str = "this build of `study` has no Rapier; Stiction's wheel has it, or get it with \
                       `cargo install --path . --features rapier` in Stiction's folder";

pub(super) struct Rapier(pub Recipe);

impl Engine for Rapier {
    fn name(&self) -> &str {
        &self.0.name
    }

    fn family(&self) -> &str {
        RAPIER
    }

    fn info(&self) -> Result<EngineInfo, EngineError> {
        Err(EngineError::Missing(MISSING.into()))
    }

    fn start(&self, _: &[Scene], _: &Plan) -> Result<Box<dyn Simulation>, EngineError> {
        Err(EngineError::Missing(MISSING.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_the_feature_rapier_is_missing_and_says_how_to_get_it() {
        let preset = Recipe::presets().into_iter().find(|recipe| recipe.name == RAPIER).unwrap();
        let Err(EngineError::Missing(why)) = Rapier(preset).info() else { panic!("it is there") };
        assert!(why.contains("--features rapier"));
    }
}
