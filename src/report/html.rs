//! Text that stays text: in HTML, SVG, embedded JSON and addresses.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

/// `text` for an element or a quoted attribute, in HTML or SVG.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    pulldown_cmark_escape::escape_html(&mut escaped, &printable(text)).ok();
    escaped
}

/// The same for a message, whose `names` between backticks are set as code.
pub(super) fn with_code(message: &str) -> String {
    let escaped = escape(message);
    let parts: Vec<&str> = escaped.split('`').collect();
    if parts.len().is_multiple_of(2) {
        return escaped;
    }
    let marked = |pair: &[&str]| match pair {
        [text, code] => format!("{text}<code>{code}</code>"),
        _ => pair.concat(),
    };
    parts.chunks(2).map(marked).collect()
}

/// Without the control characters that XML forbids, even escaped.
pub(super) fn printable(text: &str) -> Cow<'_, str> {
    let forbidden = |c: char| {
        (c.is_control() && !matches!(c, '\n' | '\t')) || matches!(c, '\u{FFFE}' | '\u{FFFF}')
    };
    if text.contains(forbidden) { text.replace(forbidden, "\u{FFFD}").into() } else { text.into() }
}

/// JSON that cannot end its `<script>` element, or open a comment in it.
pub(crate) fn json_for_script(value: &serde_json::Value) -> String {
    value.to_string().replace('<', "\\u003c")
}

/// A relative path as an address. No character of it can start a scheme, a query or a fragment.
pub(super) fn address(path: &str) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'/');
    utf8_percent_encode(path, ESCAPED).collect()
}

/// The inverse of [`address`].
pub(crate) fn unescape_address(address: &str) -> String {
    percent_decode_str(address).decode_utf8_lossy().into_owned()
}
