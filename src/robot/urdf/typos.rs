//! Mends slips in a URDF's numbers that Bullet's loader passes over, where they have one meaning.

use crate::input::Diagnostic;
use crate::input::xml::{Document, Element};

/// How many numbers an attribute takes, if it is numeric.
fn count(name: &str) -> Option<usize> {
    match name {
        "xyz" | "rpy" | "size" | "scale" | "normal" => Some(3),
        "value" | "radius" | "length" | "lower" | "upper" | "effort" | "velocity" | "damping"
        | "friction" | "multiplier" | "offset" | "ixx" | "iyy" | "izz" | "ixy" | "ixz" | "iyz" => {
            Some(1)
        }
        _ => None,
    }
}

/// Drops a comma or a full stop after a number, and numbers beyond the last. Each gets a warning.
pub(super) fn mend(document: &mut Document) -> Vec<Diagnostic> {
    let is_read = |own: &Element| !["visual", "gazebo"].contains(&&*own.tag);
    let mut warnings = Vec::new();
    for index in Vec::from_iter(document.root().walk(is_read).map(|own| own.index)) {
        for own in &mut document.elements[index].attributes {
            let Some(count) = count(&own.name) else { continue };
            let words = Vec::from_iter(own.value.split_whitespace());
            let is_number = |word: &str| word.parse::<f64>().is_ok();
            let kept = words.iter().take(count).map(|&word| {
                if is_number(word) { word } else { word.trim_end_matches([',', '.']) }
            });
            let kept = Vec::from_iter(kept);
            if kept != words && kept.iter().all(|word| is_number(word)) {
                own.value = kept.join(" ").into();
                let warning =
                    own.span.warning(format!("this is read as \"{}\", as in Bullet", own.value));
                warnings.push(warning.hint("write it so, to be rid of this warning"));
            }
        }
    }
    warnings
}
