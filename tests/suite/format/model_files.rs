//! The OBJ and STL files of hulls and meshes, as CAD programs write them and as they get damaged.

use stiction::{Diagnostic, Study};

use super::coasting::coast_in;
use super::encodings::utf16;
use super::scene;
use crate::common::{Folder, assert_near, cells};

/// A cube's corner, whose volume is 1/6 m³.
const CORNERS: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
const FACES: [[usize; 3]; 4] = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
const OBJ: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

fn text_stl(faces: &[[usize; 3]]) -> String {
    let facet = |face: &[usize; 3]| {
        let corners =
            face.map(|n| CORNERS[n]).map(|[x, y, z]| format!("  vertex {x:e} {y:e} {z:e}\n"));
        format!("facet normal 0 0 0\n outer loop\n{} endloop\nendfacet\n", corners.concat())
    };
    format!("solid part\n{}endsolid part\n", faces.iter().map(facet).collect::<String>())
}

fn binary_stl(header: &str) -> Vec<u8> {
    let mut bytes = [format!("{header:80}").as_bytes(), &4_u32.to_le_bytes()].concat();
    for face in FACES {
        let numbers = [[f32::NAN; 3]].into_iter().chain(face.map(|n| CORNERS[n])).flatten();
        bytes.extend(numbers.flat_map(f32::to_le_bytes).chain([0x1f, 0x7c]));
    }
    bytes
}

fn open(name: &str, bytes: &[u8], keys: &str) -> Result<Study, Diagnostic> {
    let folder = Folder::with_study(&scene(&format!("[body.b]\n{keys}")));
    folder.write(&format!("studies/{name}"), bytes);
    Study::open(folder.path("studies/s.md"), &[])
}

#[test]
fn every_way_to_save_a_model_gives_the_same_hull_and_the_same_mesh() {
    let text = text_stl(&FACES);
    let exported = "# Blender\nmtllib gone.mtl\no corner\nv 0 0 0\nv 1.0E+00 0 0 0.5 0.5 0.5\nv 0 1 0\n\
        v -0 0 1\nvt 0 0\nvn 0 0 1\ng sides\ns off\nf 1/1/1 3/1/1 2/1/1\nf 1//1 2//1 4//1\nf 1 4 3\n\
        g lid\nusemtl red\nf -3 -2 \\\n -1";
    let files: [(&str, Vec<u8>); 12] = [
        ("obj", OBJ.into()),
        ("OBJ", format!("\u{feff}{}", exported.replace('\n', "\r\n")).into()),
        ("stl", text.clone().into()),
        ("STL", text.to_uppercase().replace('\n', "\r\n").into()),
        ("stl", text.replace(" part", "").replace("e0", "E+000").replace(' ', "\t").into()),
        (
            "stl",
            text.replace("part", "Körper 1").replace("normal 0 0 0", "normal nan -1.#IND 0").into(),
        ),
        ("stl", (text_stl(&FACES[..2]) + "\n" + &text_stl(&FACES[2..])).into()),
        ("stl", utf16(&format!("\u{feff}{text}"), u16::to_le_bytes)),
        ("stl", binary_stl("Exported by a modeller")),
        ("Stl", binary_stl("solid part")),
        ("stl", binary_stl("solid part\nfacet normal 0 0 1\n")),
        ("stl", [&binary_stl("")[..], b"\r\n"].concat()),
    ];
    let (folder, mut bodies, mut formulas) = (Folder::new(), String::new(), Vec::new());
    for (n, (extension, bytes)) in files.iter().enumerate() {
        let file = format!("my models/m{n}.{extension}");
        folder.write(&format!("studies/{file}"), bytes);
        // The ball's centre is 0.1·√3 above the middle of the last face.
        bodies += &format!(
            "[body.hull{n}]\nhull = '{file}'\ndensity = 6\npos = ['2 * {n}', 5, 0]\n\
            [body.mesh{n}]\nmesh = '{file}'\nscale = 1.5\npos = ['2 * {n}', 0, 0]\n\
            [body.ball{n}]\nsphere = 0.25\npos = ['2 * {n} + 0.6', 0.6, 0.6]\n"
        );
        formulas.extend([format!("hull{n}.mass"), format!("ball{n}.penetration")]);
    }
    for pair in coast_in(&folder, &bodies, "duration = 0", &formulas).concat().chunks(2) {
        assert_near(pair[0], 1.0, 1e-12);
        assert_near(pair[1], 0.25 - 0.1 * 3_f64.sqrt(), 1e-9);
    }
}

#[test]
fn a_concave_face_leaves_its_notch_open() {
    let folder = Folder::new();
    // An upright L, from a corner from which a fan would cover the notch.
    folder.write(
        "studies/l.obj",
        "v 2 0 1\nv 1 0 1\nv 1 0 2\nv 0 0 2\nv 0 0 0\nv 2 0 0\nf 1 2 3 4 5 6\n",
    );
    let bodies = "[body.wall]\nparts = [{ mesh = 'l.obj', pos = [0, 0.05, 0] }]\n\
        [body.ball]\nrepeat = 3\nsphere = 0.1\npos = ['0.3 + i * i * 0.25', 0, '1.3 - mod(i, 2)']";
    let depths = coast_in(
        &folder,
        bodies,
        "duration = 0",
        &[0, 1, 2].map(|n| format!("ball{n}.penetration")),
    )
    .concat();
    depths.iter().zip([0.05, 0.05, 0.0]).for_each(|(&own, depth)| assert_near(own, depth, 1e-9));
}

#[test]
fn a_changed_file_is_not_taken_from_the_cache() {
    let scene = "[body.m]\nmesh = 'm.stl'\n[body.ball]\nsphere = 0.1\npos = [0.3, 0.3, -1]";
    let run = "duration = 0\n[measure]\nz = 'ball.z'";
    let folder = Folder::with_study(&cells(&[("scene", scene), ("run r", run)]));
    for (faces, is_known) in [(&FACES[..], false), (&FACES[..], true), (&FACES[1..], false)] {
        folder.write("studies/m.stl", text_stl(faces));
        let ran = folder.study("run --engine cpu64").exits(0);
        assert_eq!(ran.text.contains("all cached"), is_known, "{}", ran.text);
    }
}

#[test]
fn a_damaged_file_gets_an_error_that_names_the_cause() {
    let (text, binary) = (text_stl(&FACES), binary_stl("solid"));
    let patched = |at: usize, bytes: [u8; 4]| [&binary[..at], &bytes, &binary[at + 4..]].concat();
    let too_large = [&binary[..80], &1_000_001_u32.to_le_bytes(), &vec![0; 50_000_050]].concat();
    let cases: [(&str, Vec<u8>, &[&str]); 16] = [
        ("stl", Vec::new(), &["s.md:", "it has no triangles"]),
        ("stl", "solid\nendsolid".into(), &["it has no triangles"]),
        ("stl", binary[..234].into(), &["announces 4 triangles, and it holds 3"]),
        ("stl", patched(80, [1, 0, 0, 0]), &["announces 1 triangle, and it holds 4"]),
        (
            "stl",
            patched(150, f32::INFINITY.to_le_bytes()),
            &["triangle 2 has a corner that is not"],
        ),
        ("stl", too_large, &["limit of 1,000,000 triangles"]),
        ("stl", text.replace("endsolid part", "").into(), &["m.stl:29", "ends before `endsolid`"]),
        ("stl", text.replacen("1e0", "1,0", 1).into(), &["m.stl:5", "write a decimal point"]),
        ("stl", text.replacen("1e0", "nan", 1).into(), &["m.stl:5", "not a finite number"]),
        ("stl", text.replacen(" 1e0", "", 1).into(), &["m.stl:5", "cannot have 2 numbers"]),
        ("stl", text.replacen("endloop", "vertex 1 1 1", 1).into(), &["m.stl:7", "`endloop` here"]),
        ("stl", OBJ.into(), &["m.stl:1", "is no STL file"]),
        ("obj", Vec::new(), &["has no vertices"]),
        ("obj", OBJ.replace("2 3 4", "2 3 5").into(), &["m.obj:8", "there is no vertex 5"]),
        ("obj", OBJ[..32].into(), &["s.md:", "a mesh needs faces"]),
        ("obj", OBJ.replace("v 1 0", "v 1e200 0").into(), &["s.md:", "sizes are in metres"]),
    ];
    for (extension, bytes, words) in cases {
        let name = format!("m.{extension}");
        let error =
            open(&name, &bytes, &format!("mesh = '{name}'")).expect_err(words[0]).to_string();
        assert!(
            words.iter().chain(&["hint:"]).all(|own| error.contains(own)),
            "{words:?}: {error}"
        );
    }
    let flat = open("m.stl", text_stl(&FACES[..1]).as_bytes(), "hull = 'm.stl'");
    assert!(flat.unwrap_err().to_string().contains("the hull is flat"));
}

#[test]
fn an_stl_file_that_is_cut_anywhere_is_refused() {
    let text = text_stl(&FACES[..2]);
    for bytes in [&binary_stl("solid")[..], &text.as_bytes()[..text.find("endsolid").unwrap()]] {
        for length in (0..bytes.len()).step_by(7) {
            assert!(open("m.stl", &bytes[..length], "mesh = 'm.stl'").is_err(), "{length}");
        }
    }
}

#[test]
fn a_model_that_looks_like_millimetres_gets_a_warning_unless_it_has_a_scale() {
    let large = OBJ.replace("v 1 0", "v 80 0");
    let warnings = |keys| open("m.obj", large.as_bytes(), keys).unwrap().warnings().to_vec();
    assert!(warnings("hull = 'm.obj'")[0].to_string().contains("this model is 80 m long"));
    assert!(warnings("hull = 'm.obj'\nscale = 1").is_empty());
}
