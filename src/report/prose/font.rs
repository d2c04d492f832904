//! The font of a page's maths. Roots and brackets stretch only with a font that is made for it, and
//! many machines have none, so a page carries its own.

use base64::prelude::{BASE64_STANDARD, Engine};

/// Two subsets of STIX Two Math, which subset.sh makes. The first has the characters of common.txt.
const COMMON: &[u8] = include_bytes!("../assets/maths/common.woff2");
const WIDE: &[u8] = include_bytes!("../assets/maths/wide.woff2");
const COMMON_CHARACTERS: &str = include_str!("../assets/maths/common.txt");

/// The CSS rule of the smallest font that serves the maths in `body`; empty if there is none. A page
/// whose content `may_change` gets the widest.
pub(crate) fn face(body: &str, may_change: bool) -> String {
    let formulas = || body.split("<math").skip(1).filter_map(|rest| rest.split("</math>").next());
    let is_rare = |c: char| !COMMON_CHARACTERS.contains(c);
    let font = match formulas().next() {
        _ if may_change || formulas().any(|formula| formula.contains(is_rare)) => WIDE,
        Some(_) => COMMON,
        None => return String::new(),
    };
    let data = BASE64_STANDARD.encode(font);
    format!(
        "@font-face {{ font-family: \"Embedded Math\"; src: url(data:font/woff2;base64,{data}); }}\n"
    )
}
