//! Finds misspelt parameters. Any name declares a new parameter, so the only sign is that nothing
//! reads it.

use std::collections::HashSet;

use crate::input::{Diagnostic, Result, meant};
use crate::notebook::markdown::{Document, Piece};
use crate::notebook::parameters::{Declaration, PREDEFINED};
use crate::scene::settings::{SETTINGS, Setting};

/// Shorter built-in names are too near to ordinary words: `seed` and `speed`.
const DISTINCT: usize = 6;
/// The most names that are compared with all others.
const MOST_COMPARED: usize = 100;

/// Refuses, or warns of, a parameter that nothing reads and whose name is nearly another's.
/// `introduced` are those that runs declare.
pub(super) fn check<'a>(
    document: &Document,
    params: &'a [Declaration],
    introduced: impl Iterator<Item = &'a Declaration>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<()> {
    let read = words_read(document);
    let built_in: Vec<&str> =
        PREDEFINED.iter().map(|p| p.0).chain(SETTINGS.iter().map(|s| s.name)).collect();
    let in_params: Vec<&str> = params.iter().map(|declaration| &*declaration.name.text).collect();
    let all = params.iter().map(|d| (d, false)).chain(introduced.map(|d| (d, true)));
    let is_unread = |name: &str| {
        !read.contains(name) && !built_in.contains(&name) && name != "label" && !name.contains('.')
    };
    for (declaration, by_run) in all.filter(|(d, _)| is_unread(&d.name.text)).take(MOST_COMPARED) {
        let (name, span) = (declaration.name.text.as_str(), &declaration.name.span);
        let own = in_params
            .iter()
            .filter(|known| by_run && read.contains(**known) && !in_params.contains(&name));
        let others = built_in.iter().chain(&["label"]).chain(own).copied();
        let is_typo = |known: &str| {
            let misspelt = known.len() >= DISTINCT
                && strsim::osa_distance(name, known) <= known.len() / DISTINCT;
            misspelt || (known.len() > 1 && known.eq_ignore_ascii_case(name))
        };
        let message = format!("nothing reads the parameter `{name}`");
        let prefixed = || Setting::but_for_prefix(name).map(|setting| setting.name);
        let Some(meant) = meant(name, others).or_else(prefixed) else { continue };
        let hint = format!("did you mean `{meant}`?");
        if is_typo(meant) {
            return span.refuse(message, hint);
        }
        let is_likely = by_run || prefixed().is_some();
        warnings.extend(is_likely.then(|| span.warning(message).hint(hint)));
    }
    Ok(())
}

/// Every word in the cells' strings and in inline values.
fn words_read(document: &Document) -> HashSet<&str> {
    let is_formula = |key: &str| !["name", "because", "label", "param"].contains(&key);
    let mut texts = Vec::new();
    for piece in &document.pieces {
        match piece {
            Piece::Cell(fence) => {
                texts.extend(fence.table.texts(is_formula).iter().map(|text| text.1))
            }
            Piece::Prose(span) => texts
                .extend(span.text().split("{=").skip(1).filter_map(|rest| rest.split('}').next())),
        }
    }
    let ends_word = |c: char| !c.is_alphanumeric() && c != '_';
    texts.into_iter().flat_map(|text| text.split(ends_word)).collect()
}
