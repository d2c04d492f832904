//! Wavefront OBJ files, as points and the edges between them, or as triangles.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use earcut::Earcut;
use earcut::utils3d::project3d_to_2d;

use super::model::{Triangles, coordinate, too_many};
use super::{Diagnostic, Result, SourceText, Span, limits};
use crate::units::count;

/// Statements about looks, grouping and free-form surfaces, which give no particles or springs.
const IGNORED: &str = "vt vn vp vc g o s mg usemtl mtllib usemap maplib lod bevel c_interp \
    d_interp shadow_obj trace_obj ctech stech cstype deg bmat step curv curv2 surf parm trim hole \
    scrv sp end con";

/// Distinct points in the order of the file, and each edge of its faces and lines once.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Mesh {
    pub points: Vec<[f64; 3]>,
    pub edges: Vec<[u32; 2]>,
}

pub(crate) fn read(source: &Arc<SourceText>, warnings: &mut Vec<Diagnostic>) -> Result<Mesh> {
    let reader = Reader::new(source, limits::PARTICLES, warnings)?;
    warnings.extend(reader.first_duplicate.map(|keyword| {
        let (all, distinct) = (count(reader.point_of.len()), count(reader.points.len()));
        (reader.span(keyword))
            .warning(format!("duplicate vertices are welded: {all} give {distinct} particles"))
            .hint("this is the first duplicate; particles count from 0, without the duplicates")
    }));
    let (mut known, mut edges) = (HashSet::new(), Vec::new());
    reader.read_elements(|keyword, mut path| {
        match keyword {
            "f" => path.push(path[0]),
            "p" => return Ok(()),
            _ => {}
        }
        for ends in path.windows(2).filter(|ends| ends[0] != ends[1]) {
            let edge = [ends[0].min(ends[1]), ends[0].max(ends[1])];
            if known.insert(edge) {
                if edges.len() == limits::SPRINGS {
                    return Err(too_many(limits::SPRINGS, "edges"));
                }
                edges.push(edge);
            }
        }
        Ok(())
    })?;
    Ok(Mesh { points: reader.points, edges })
}

/// Its faces as triangles. A face of more corners may be concave.
pub(super) fn read_triangles(
    source: &Arc<SourceText>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Triangles> {
    let reader = Reader::new(source, 3 * limits::TRIANGLES, warnings)?;
    let (mut corners, mut groups, mut earcut) = (Vec::new(), Vec::new(), Earcut::new());
    let (mut flat, mut cut) = (Vec::new(), Vec::<usize>::new());
    reader.read_elements(|keyword, face| {
        match face[..] {
            [] => groups.push(corners.len()),
            _ if keyword != "f" => {}
            [a, b, c] => corners.push([a, b, c]),
            _ if face.len() > limits::FACE_CORNERS => {
                return Err(too_many(limits::FACE_CORNERS, "corners in a face"));
            }
            _ => {
                let outline = Vec::from_iter(face.iter().map(|&n| reader.points[n as usize]));
                // A face without area has no plane to be cut up in, and gives no triangle.
                if project3d_to_2d(&outline, outline.len(), &mut flat) {
                    earcut.earcut_slice(&flat, &[], &mut cut);
                    corners.extend(cut.as_chunks().0.iter().map(|own| own.map(|n| face[n])));
                }
            }
        }
        let is_within = corners.len() <= limits::TRIANGLES;
        if is_within { Ok(()) } else { Err(too_many(limits::TRIANGLES, "triangles")) }
    })?;
    Ok(Triangles { points: reader.points, corners, groups })
}

struct Reader<'a> {
    source: &'a Arc<SourceText>,
    /// The distinct vertices.
    points: Vec<[f64; 3]>,
    /// For each of the file's vertices, the point that it was welded to.
    point_of: Vec<u32>,
    /// The keyword of the first vertex that repeats another.
    first_duplicate: Option<&'a str>,
}

impl<'a> Reader<'a> {
    /// Reads the vertices first, since a face may name one that stands below it.
    fn new(
        source: &'a Arc<SourceText>,
        limit: usize,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let mut reader =
            Self { source, points: Vec::new(), point_of: Vec::new(), first_duplicate: None };
        reader.read_vertices(limit, warnings)?;
        if reader.points.is_empty() {
            let message = "this OBJ file has no vertices";
            return source.span(0..1).refuse(message, "each is a line such as `v 0.5 0 1`");
        }
        Ok(reader)
    }

    fn read_vertices(&mut self, limit: usize, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        let (mut known, mut first_unknown) = (HashMap::new(), None);
        for (keyword, words) in statements(&self.source.text) {
            if keyword != "v" {
                let is_known = matches!(keyword, "f" | "l" | "p" | "vt" | "vn")
                    || first_unknown.is_some()
                    || IGNORED.split_whitespace().any(|ignored| ignored == keyword);
                first_unknown = first_unknown.or((!is_known).then_some(keyword));
                continue;
            }
            let point = self.point(keyword, words)?;
            // Adding zero makes −0 and 0 one place.
            self.point_of.push(match known.entry(point.map(|x| (x + 0.0).to_bits())) {
                Entry::Occupied(earlier) => {
                    self.first_duplicate.get_or_insert(keyword);
                    *earlier.get()
                }
                Entry::Vacant(_) if self.points.len() == limit => {
                    return Err(too_many(limit, "distinct vertices").at(&self.span(keyword)));
                }
                Entry::Vacant(new) => {
                    self.points.push(point);
                    *new.insert(self.points.len() as u32 - 1)
                }
            });
        }
        warnings.extend(first_unknown.map(|keyword| {
            let warning = self.span(keyword).warning("this is no OBJ statement, and is skipped");
            warning.hint("vertices start with `v `, lines with `l ` and faces with `f `")
        }));
        Ok(())
    }

    /// A weight or a colour may follow the three coordinates.
    fn point<'w>(&self, keyword: &str, words: impl Iterator<Item = &'w str>) -> Result<[f64; 3]> {
        let (mut point, mut numbers) = ([0.0; 3], 0);
        for word in words {
            let number = coordinate(self.source, word)?;
            point.iter_mut().skip(numbers).take(1).for_each(|axis| *axis = number);
            numbers += 1;
        }
        if !matches!(numbers, 3 | 4 | 6 | 7) {
            let message = format!("a vertex cannot have {numbers} numbers");
            let hint = "write `v x y z`; a weight or a colour may follow";
            return self.span(keyword).refuse(message, hint);
        }
        Ok(point)
    }

    /// Hands over the keyword and the points of each face, line and point. An object or a group has none.
    fn read_elements(&self, mut take: impl FnMut(&str, Vec<u32>) -> Result<()>) -> Result<()> {
        let mut above = 0;
        for (keyword, words) in statements(&self.source.text) {
            let (kind, fewest) = match keyword {
                "f" => ("face", 3),
                "l" => ("line", 2),
                "p" => ("point", 1),
                "o" | "g" => {
                    take(keyword, Vec::new())?;
                    continue;
                }
                other => {
                    above += usize::from(other == "v");
                    continue;
                }
            };
            let path: Vec<u32> =
                words.map(|word| self.corner(word, above)).collect::<Result<_, _>>()?;
            if path.len() < fewest {
                let message = format!("this {kind} has too few vertices");
                return self.span(keyword).refuse(message, format!("a {kind} needs {fewest}"));
            }
            take(keyword, path).map_err(|error| error.at(&self.span(keyword)))?;
        }
        Ok(())
    }

    /// The point that `v`, `v/vt`, `v//vn` or `v/vt/vn` names, with this many vertices above it.
    fn corner(&self, word: &str, above: usize) -> Result<u32> {
        let (vertex, rest) = word.split_once('/').unwrap_or((word, ""));
        let sound = rest.splitn(2, '/').all(|part| part.is_empty() || part.parse::<i64>().is_ok());
        let Some(number) = vertex.parse::<i64>().ok().filter(|_| sound) else {
            let message = "this is not a vertex's index";
            return self.span(word).refuse(message, "write a whole number, or `v/vt/vn`");
        };
        let index = if number < 0 { above as i64 + number } else { number - 1 };
        let point = usize::try_from(index).ok().and_then(|index| self.point_of.get(index));
        point.copied().ok_or_else(|| {
            self.span(vertex).error(format!("there is no vertex {number}")).hint(match number {
                ..0 => format!("a negative index counts back, and {above} vertices stand above it"),
                _ => format!("this file's vertices are 1 to {}", self.point_of.len()),
            })
        })
    }

    fn span(&self, word: &str) -> Span {
        self.source.span_of(word)
    }
}

/// Each statement's keyword and its other words.
fn statements(mut text: &str) -> impl Iterator<Item = (&str, impl Iterator<Item = &str>)> {
    let each = std::iter::from_fn(move || {
        // A backslash continues a statement on the next line, unless it ends a comment or a path.
        let mut len = 0;
        for line in text.split_inclusive('\n') {
            len += line.len();
            let continues = line.trim_end().ends_with('\\') && !line.contains('#');
            if !continues
                || !matches!(text.trim_start().as_bytes(), [b'v' | b'f' | b'l' | b'p', ..])
            {
                break;
            }
        }
        let statement;
        (statement, text) = text.split_at(len);
        (len > 0).then(|| statement.split('#').next().unwrap_or_default())
    });
    each.filter_map(|statement| {
        let words = statement.split(|c: char| c.is_whitespace() || c == '\\');
        let mut words = words.filter(|word| !word.is_empty());
        Some((words.next()?, words))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PYRAMID: &str = "# a pyramid\nmtllib gone.mtl\no pyramid\nv 0 0 0 1 0 0\nv 1 0 0\n\
        v 1 1 0\nv 0 1 0\nv 0.5 0.5 1e0\nvt 0 0\nvn 0 0 1\nf 1/1/1 2//1 3/1 \\\n 4\nl -1 -2\np 1\n";
    const SPLINTERS: &[&str] = &[
        "",
        " ",
        "\n",
        "\\\n",
        "#",
        "/",
        "-",
        "0",
        "v ",
        "f ",
        "l ",
        "é",
        "\u{a0}",
        "nan",
        "1e999",
        ",",
        "9223372036854775807",
        "-9223372036854775808",
    ];

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(5),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_damaged_file_gives_a_sound_mesh_or_an_error_with_its_line(
            cuts in prop::collection::vec((0..200_usize, 0..6_usize, prop::sample::select(SPLINTERS)), 1..6),
        ) {
            let mut text = String::from(PYRAMID);
            for (at, len, splinter) in cuts {
                let start = text.floor_char_boundary(at % text.len());
                text.replace_range(start..text.floor_char_boundary(start + len), splinter);
            }
            let (source, mut warnings) = (SourceText::new("model.obj", text), Vec::new());
            match read(&source, &mut warnings) {
                Ok(Mesh { points, edges }) => {
                    prop_assert!(points.as_flattened().iter().all(|x| x.is_finite()));
                    prop_assert!(edges.iter().all(|&[a, b]| a < b && (b as usize) < points.len()));
                }
                Err(error) => warnings.push(error),
            }
            match read_triangles(&source, &mut warnings) {
                Ok(Triangles { points, corners, .. }) => {
                    prop_assert!(corners.as_flattened().iter().all(|&n| (n as usize) < points.len()));
                }
                Err(error) => warnings.push(error),
            }
            prop_assert!(warnings.iter().all(|said| said.to_string().contains("model.obj:")));
        }
    }
}
