//! `[soft.NAME]` in studies: models, signals, refusals and warnings.

use crate::common::{Csv, Folder, Ran, assert_near};

/// A study of one scene and one run, whose first lines are its own keys.
fn study(scene: &str, run: &str) -> Folder {
    Folder::with_study(&format!(
        "# Soft\n\n```toml scene\n{scene}\n```\n\n```toml run r\n{run}\n```\n"
    ))
}

fn run(folder: &Folder) -> Csv {
    folder.study("run --engine cpu64").exits(0);
    folder.table("s", "r")
}

fn dry_run(scene: &str, run: &str) -> Ran {
    study(scene, run).study("run --dry-run --engine cpu64")
}

/// A model whose last particle is thrown. Its energy tells of every spring and every point.
fn model_study(obj: impl AsRef<[u8]>) -> Folder {
    let folder = study(
        "[soft.m]\nobj = \"m.obj\"\npin = [0]\n[[event]]\nbody = \"m\"\nparticles = [4]\ntime = 0\nimpulse = [0.2, 0.1, 0.3]",
        "duration = 0.2\n[measure]\nenergy = \"m.elastic\"\nx = \"m.p4.x\"",
    );
    folder.write("studies/m.obj", obj);
    folder
}

const VERTICES: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0.5 0.5 1\n";

#[test]
fn an_obj_file_gives_the_same_body_however_it_was_written() {
    let faces = "f 1 2 3 4\nf 1 2 5\nf 3 4 5\n";
    let plain = format!("{VERTICES}{faces}");
    let blender = "# Blender 4.2\nmtllib missing.mtl\no Pyramid\nv -0.000000 0.000000 0.000000\n\
        v 1.000000 0.000000 0.000000\nv 1.000000 1.000000 0.000000\nv 0.000000 1.000000 0.000000\n\
        v 0.500000 0.500000 1.000000\nvn 0 0 1\nvt 0.5 0.5\ns 0\nusemtl Stone\ng base\n\
        f 1/1/1 2/1/1 3/1/1 4/1/1\nf 1//1 2//1 5//1\nf 3/1 4/1 5/1";
    let forms = [
        blender.into(),
        format!("\u{feff}{plain}").replace('\n', "\r\n"),
        format!(
            "{}{faces}",
            VERTICES.replace('\n', " 0.7 0.7 0.7 # grey\n").replace("v ", "vn 0 0 1\n  v\t")
        ),
        format!("{VERTICES}f -5 -4 \\\n  -3 -2\nl -5 -1 -4\nl -3 -1 -2\np 1"),
        format!("{faces}{VERTICES}"),
    ];
    let expected = run(&model_study(&plain)).numbers("energy")[0];
    assert!(expected > 0.0);
    for form in forms {
        let folder = model_study(&form);
        assert!(!folder.study("run --engine cpu64").exits(0).text.contains("m.obj"), "{form}");
        assert_near(folder.table("s", "r").numbers("energy")[0], expected, 1e-12);
    }

    let unwelded =
        model_study(format!("{VERTICES}v 0.5 0.5 1.0\nv 1 1 0\nf 1 2 3 4\nf 1 2 5\nf 7 4 6\n"));
    unwelded.study("run --engine cpu64").exits(0).says("m.obj:6").says("7 give 5 particles");
    assert_near(unwelded.table("s", "r").numbers("energy")[0], expected, 1e-12);

    let cloud = model_study(VERTICES);
    cloud.study("run --engine cpu64").exits(0).says("gets no springs");
    assert_near(cloud.table("s", "r").numbers("x")[0], 0.5 + 0.2 * 5.0 * 0.2, 1e-12);
}

#[test]
fn a_fault_in_an_obj_file_is_refused_with_its_line() {
    let faults = [
        ("f 1 2 6", "there is no vertex 6"),
        ("f 0 1 2", "there is no vertex 0"),
        ("l -6 1", "there is no vertex -6"),
        ("f 1 2/a 3", "not a vertex's index"),
        ("f 1 2", "too few vertices"),
        ("v 1 nan 0", "not a finite number"),
        ("v 1,5 0 0", "decimal point"),
        ("v 1 2", "cannot have 2 numbers"),
    ];
    for (line, words) in faults {
        model_study(format!("{VERTICES}{line}\n"))
            .study("run")
            .exits(2)
            .says("m.obj:6")
            .says(words);
    }
    model_study("# nothing\n").study("run").exits(2).says("no vertices");
    let too_many: String = (0..100_001).map(|n| format!("v {n} 0 0\n")).collect();
    model_study(too_many).study("run").exits(2).says("m.obj:100001").says("100,000");
}

#[test]
fn each_rule_for_springs_joins_the_pairs_that_it_names() {
    // A teleport moves particle 0 of a 3 × 2 lattice by 1 m along z, and stretches its springs alone.
    let energy = |springs: &str| {
        let scene = format!(
            "gravity = [0, 0, 0]\n[[event]]\nbody = \"s\"\nparticles = [0]\ntime = 0\nteleport = [-1, -0.5, 1]\n\
             [soft.s]\nlattice = [3, 2, 1]\nspacing = 1\npin = \"i >= 0\"\nstiffness = 2\n{springs}"
        );
        run(&study(&scene, "duration = 0.01\n[measure]\ne = \"s.elastic\"")).numbers("e")[0]
    };
    let [edge, diagonal, far, farthest] =
        [1.0, 2.0, 4.0, 5.0].map(|square: f64| ((square + 1.0).sqrt() - square.sqrt()).powi(2));
    let rules = [
        ("", 2.0 * edge),
        ("springs = \"none\"", 0.0),
        ("springs = \"all\"", 2.0 * edge + diagonal + far + farthest),
        ("springs = \"sqrt(2)\"", 2.0 * edge + diagonal),
        ("springs = [[0, 2], [4, 0, 6], [1, 2]]", far + 3.0 * diagonal),
        ("[[soft.s.spring]]\nparticles = [1, 0]\nstiffness = 4\nlength = 0", edge + 4.0),
    ];
    for (springs, expected) in rules {
        assert_near(energy(springs), expected, 1e-12);
    }
}

#[test]
fn a_spinning_body_has_the_signals_of_a_rigid_one() {
    let scene = "[body.base]\nsphere = 0.1\nfixed = true\npos = [0, 0, 5]\nrotate = [0, 0, \"pi / 2\"]\n\
        [soft.s]\nlattice = [2, 2, 2]\nspacing = 0.2\nsprings = \"all\"\nstiffness = 1e5\nmass = 2\n\
        frame = \"base\"\npos = [1, 0, 0]\nvelocity = [3, 0, 0]\nspin = [0, 0, 2]";
    let (turn, inertia, fall) = (1.0_f64, 2.0 * 0.02, 9.81 * 0.5);
    let signals = [
        ("y", 2.5),
        ("dy", 1.5),
        ("speed", 3.0_f64.hypot(fall)),
        ("kinetic", 9.0 + fall * fall),
        ("potential", 2.0 * 9.81 * (5.0 - fall / 4.0)),
        ("rotational", inertia * 2.0),
        ("lz", inertia * 2.0),
        ("izz", inertia),
        ("wz", 2.0),
        ("spin", 2.0),
        ("rotation", turn),
        ("qz", (turn / 2.0).sin()),
        ("p0.x", 0.1 * (turn.cos() + turn.sin())),
        ("p0.vz", -fall),
        ("p0.mass", 0.25),
    ];
    let measures =
        signals.iter().enumerate().map(|(n, (name, _))| format!("m{n} = \"s.{name}\"\n"));
    let keys = "integrator = \"rk4\"\ndt = 1e-4\nduration = 0.5\n[measure]\n";
    let table = run(&study(scene, &format!("{keys}{}", String::from_iter(measures))));
    for (n, (_, expected)) in signals.into_iter().enumerate() {
        assert_near(table.numbers(&format!("m{n}"))[0], expected, 2e-5 * expected.abs());
    }
}

#[test]
fn rigid_and_soft_bodies_share_a_floor_and_keep_their_own_loads() {
    let scene = "[body.floor]\nplane = [0, 0, 1]\n[body.crate]\nbox = [0.2, 0.2, 0.05]\nmass = 3\npos = [0, 2, 0.05]\n\
        [soft.s]\ncount = 2\npoints = [0, \"0.1 * i\", 0]\n\
        [[pair]]\nbodies = [\"floor\", \"s\"]\nfriction = 0.1\n\
        [[load]]\nbody = \"s\"\nforce = [\"1 + t\", 0, 0]\n\
        [[load]]\nbody = \"crate\"\nforce = [0, 0, \"-10 * t\"]\n\
        [[load]]\nbody = \"s\"\nforce = [0, 0, \"-if(s.p1.x > -1, 1, 0)\"]\nperiod = 0.25";
    let measures =
        "integrator = \"midpoint\"\n[measure]\nv = \"s.vx\"\nweight = \"floor.normal_force\"";
    let folder = study(scene, measures);
    folder.study("run").exits(0).says("pass through each other");
    let table = folder.table("s", "r");
    for row in (0..3).filter(|&row| table.texts("status")[row] != "skipped") {
        assert_near(table.numbers("v")[row], 3.0 - 0.1 * (9.81 + 2.0), 1e-5);
        assert_near(table.numbers("weight")[row], 4.0 * 9.81 + 2.0 + 10.0 * 239.5 / 240.0, 1e-3);
    }
}

const PAIR: &str = "[soft.s]\nlattice = [2, 1, 1]\nspacing = 0.1\n";

#[test]
fn impossible_soft_bodies_are_refused_with_their_line() {
    let faults = [
        ("mass = 0", "`mass` must be above 0"),
        ("damping = -1", "`damping` must be 0 or more"),
        ("pin = [2]", "a particle from 0 to 1"),
        ("springs = [[0, 0]]", "both ends"),
        ("springs = [[0, 1], [1, 0]]", "already have a spring"),
        ("springs = [0, 1]", "not a spring"),
        ("springs = \"edgs\"", "edges"),
        ("stifness = 5", "stiffness"),
        ("obj = \"m.obj\"", "cannot both be given"),
        ("scale = 2", "goes with `obj`"),
    ];
    for (line, words) in faults {
        dry_run(&format!("{PAIR}{line}"), "").exits(2).says("s.md:7").says(words);
    }
    dry_run(PAIR, "[measure]\nx = \"s.p2.x\"").exits(2).says("no particle `p2`");
    dry_run(PAIR, "[measure]\nx = \"s.p1.qw\"").exits(2).says("signal of a particle");
    dry_run(&format!("{PAIR}[[load]]\nbody = \"s\"\ntorque = [1, 0, 0]"), "")
        .exits(2)
        .says("takes no `torque`");
    dry_run("[soft.s]\nobj = \"gone.obj\"", "").exits(2).says("s.md:5").says("no such file");
}

#[test]
fn too_many_particles_or_springs_are_refused() {
    let lattice = |keys: &str| dry_run(&format!("[soft.s]\nspacing = 1\n{keys}"), "").exits(2);
    lattice("lattice = [1e9, 1e9, 1e9]").says("100,000 particles");
    lattice("lattice = [100, 100, 1]\nsprings = \"all\"").says("5,000,000 springs");
    lattice("lattice = [100, 100, 10]\nsprings = 1000").says("5,000,000 springs");
}

/// The step that a warning suggests, as a key.
fn suggestion(ran: &Ran) -> &str {
    let after = ran.text.split_once("`dt = ").expect("no step is suggested").1;
    after.split('`').next().unwrap()
}

#[test]
fn a_step_too_long_for_the_springs_blows_up_and_the_suggested_one_does_not() {
    let scene = "[soft.s]\nlattice = [2, 2, 2]\nspacing = 0.1\nsprings = \"all\"\nstiffness = 3e4\npin = [0]";
    for integrator in ["symplectic", "euler", "midpoint", "rk4"] {
        let keys = format!("integrator = \"{integrator}\"\n[measure]\nz = \"s.z\"");
        let folder = study(scene, &keys);
        let warned = folder.study("run --engine cpu64").says("too stiff");
        let table = folder.table("s", "r");
        assert_eq!(table.texts("status"), ["error"]);
        assert!(table.texts("note")[0].contains("blew up"));

        let mended = study(scene, &format!("dt = {}\n{keys}", suggestion(&warned)));
        assert!(!mended.study("run --engine cpu64").exits(0).text.contains("too stiff"));
        assert!(mended.table("s", "r").numbers("z")[0].abs() < 0.2);
    }
}

#[test]
fn a_step_too_long_for_threshold_friction_gets_one_that_creeps_rightly() {
    let scene =
        "gravity = [1, 0, -10]\n[body.floor]\nplane = [0, 0, 1]\n[soft.s]\npoints = [[0, 0, 0]]";
    let keys =
        "particle_friction = \"threshold\"\nstatic_threshold = 0.005\n[measure]\nv = \"s.vx\"";
    let warned = dry_run(scene, keys).exits(0).says("threshold friction on `s` is unstable");
    let table = run(&study(scene, &format!("dt = {}\n{keys}", suggestion(&warned))));
    assert_near(table.numbers("v")[0], 0.005 * 0.1 / 0.5, 1e-12);
}

#[test]
fn a_particle_that_starts_inside_a_body_gets_a_warning() {
    let scene = format!("[body.floor]\nplane = [0, 0, 1]\n{PAIR}pos = [0, 0, -0.02]");
    dry_run(&scene, "").exits(0).says("starts 20 mm inside `floor`");
}
