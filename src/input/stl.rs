//! STL files, binary or text. Their normals are not read: many programs write zeros or NaN there.

use std::sync::Arc;

use super::model::{Triangles, coordinate, too_many};
use super::text::{decode, unreadable};
use super::{Result, SourceText, limits};
use crate::units::{count, counted};

/// A binary file has 80 bytes of free text, its number of triangles, and then a record for each.
const HEADER: usize = 84;
/// A normal and three corners in f32, and two spare bytes.
const RECORD: usize = 50;
/// The lines of a facet in a text file, by their first words.
const FACET: [&str; 7] = ["facet", "outer", "vertex", "vertex", "vertex", "endloop", "endfacet"];

pub(super) fn read(bytes: &[u8], path: &str) -> Result<Triangles> {
    // Many binary files begin with "solid" too. But the top byte of their count is zero, and text
    // has a zero only in UTF-16.
    let is_utf16 = matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    let points = match bytes.split_first_chunk::<HEADER>() {
        Some((&[.., a, b, c, 0], records)) if !is_utf16 => {
            binary(u32::from_le_bytes([a, b, c, 0]) as usize, records, path)?
        }
        _ => {
            let text = decode(bytes, path)?;
            ascii(&Arc::new(SourceText { path: path.into(), text, sha256: String::new() }))?
        }
    };
    if points.is_empty() {
        return Err(unreadable(path, "it has no triangles").hint("export the model again"));
    }
    let corners = (0..points.len() as u32).step_by(3).map(|n| [n, n + 1, n + 2]).collect();
    Ok(Triangles { points, corners, groups: Vec::new() })
}

fn binary(announced: usize, records: &[u8], path: &str) -> Result<Vec<[f64; 3]>> {
    let damaged = |why: String| Err(unreadable(path, why).hint("it is damaged: export it again"));
    let (records, _) = records.as_chunks::<RECORD>();
    if records.len() != announced {
        let (announced, found) = (counted(announced, "triangle"), count(records.len()));
        return damaged(format!("its header announces {announced}, and it holds {found}"));
    }
    if announced > limits::TRIANGLES {
        return Err(too_many(limits::TRIANGLES, "triangles"));
    }
    let corners = records.iter().flat_map(|record| record[12..48].as_chunks::<12>().0);
    let point = |corner: &[u8; 12]| {
        std::array::from_fn(|axis| f64::from(f32::from_le_bytes(corner.as_chunks().0[axis])))
    };
    let points: Vec<[f64; 3]> = corners.map(point).collect();
    match points.as_flattened().iter().position(|x| !x.is_finite()) {
        Some(n) => {
            damaged(format!("triangle {} has a corner that is not finite", count(n / 9 + 1)))
        }
        None => Ok(points),
    }
}

fn ascii(source: &Arc<SourceText>) -> Result<Vec<[f64; 3]>> {
    let mut points = Vec::new();
    // Within a solid: the index in `FACET` of the next line.
    let mut next = None;
    for line in source.text.lines() {
        let mut words = line.split_whitespace();
        let Some(keyword) = words.next() else { continue };
        let is = |word: &str| keyword.eq_ignore_ascii_case(word);
        next = match next {
            None if is("solid") => Some(0),
            Some(0) if is("endsolid") => None,
            Some(n) if is(FACET[n]) => Some((n + 1) % FACET.len()),
            _ => {
                let message =
                    format!("an STL file has `{}` here", next.map_or("solid", |n| FACET[n]));
                let hint = "it is damaged, or is no STL file: export it again";
                return source.span_of(keyword).refuse(message, hint);
            }
        };
        if is("vertex") {
            let numbers: Vec<f64> =
                words.map(|word| coordinate(source, word)).collect::<Result<_>>()?;
            let Ok(point) = numbers[..].try_into() else {
                let message = format!("a vertex cannot have {}", counted(numbers.len(), "number"));
                return source.span_of(keyword).refuse(message, "write `vertex x y z`");
            };
            if points.len() == 3 * limits::TRIANGLES {
                return Err(too_many(limits::TRIANGLES, "triangles").at(&source.span_of(keyword)));
            }
            points.push(point);
        }
    }
    match source.text.split_whitespace().next_back().filter(|_| next.is_some()) {
        Some(last) => source.span_of(last).refuse(
            "this STL file ends before `endsolid`",
            "it is cut short: copy or export it again",
        ),
        None => Ok(points),
    }
}
