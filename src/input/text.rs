//! From a file's bytes to text, in whatever encoding an editor or a spreadsheet saved it.

use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use super::{Diagnostic, Result};
use crate::shell;

/// The detector reads only about 10 MB a second, so it sees at most this many bytes.
const SAMPLE_BYTES: usize = 16 << 10;
/// The detector takes its prior from a top-level domain. Without a Western one, it reads the `µm`
/// of a Windows-1252 file as the `ľm` of ISO-8859-2.
const WESTERN: &[u8] = b"uk";

/// Decodes the file at `path`, drops its byte order mark, and ends its lines with `\n`.
pub(super) fn decode(bytes: &[u8], path: &str) -> Result<String> {
    // Lines of plain ASCII say nothing about the encoding.
    let lines = bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii());
    let sample: Vec<u8> = lines.flatten().copied().take(SAMPLE_BYTES).collect();
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, sample.len() < SAMPLE_BYTES);
    // A byte order mark overrules the guess.
    let (text, encoding, damaged) =
        detector.guess(Some(WESTERN), Utf8Detection::Allow).decode(bytes);
    // DOS editors end a file with Ctrl-Z, and some exporters with a zero.
    let mut text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}').to_owned();
    if text.ends_with("\n\0") || text.ends_with(">\0") {
        text.pop();
    }
    if text.contains('\0') {
        return Err(not_text(path));
    }
    if text.contains('\r') {
        text = text.replace("\r\r\n", "\n");
        text = text.replace("\r\n", "\n");
        text = text.replace('\r', "\n");
    }
    if damaged {
        let line = 1 + text.split('\u{fffd}').next().unwrap_or_default().matches('\n').count();
        let why = format!("line {line} is not {}, as the rest of it is", encoding.name());
        return Err(unreadable(path, why).hint("save it as UTF-8 text"));
    }
    Ok(text)
}

pub(crate) fn unreadable(path: &str, why: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot read {path}: {why}"))
}

fn not_text(path: &str) -> Diagnostic {
    let extension = Path::new(path).extension().unwrap_or_default().display();
    let copy = Path::new(path).with_extension(format!("utf8.{extension}"));
    let convert = shell::command(["iconv", "-f", "UTF-16LE", "-t", "UTF-8", &shell::operand(path)]);
    unreadable(path, "it is not a text file")
        .hint(
            "if it is UTF-16 without a byte order mark, convert it and use the copy in its place:",
        )
        .hint(format!("{convert} > {}", shell::command([copy.to_string_lossy()])))
}
