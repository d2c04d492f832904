//! Joints: their keys, their signals at the start, and what is said of those that cannot be.

use super::coasting::coast;
use super::scenes::{assert_all_near, measured};
use super::{quiet, refuses, rows_of_scene, scene, warns};
use crate::common::{cells, run_exactly};

const BODIES: &str = "[body.base]\nbox = [0.1, 0.1, 0.1]\nfixed = true\n\
    [body.arm]\nsphere = 0.1\npos = [1, 0, 0]\n";
const HINGE: &str =
    "kind = 'hinge'\nbodies = ['base', 'arm']\naxis = [0, 1, 0]\npoint = [0, 0, 0]\n";

fn with_joint(keys: &str) -> String {
    scene(&format!("{BODIES}[joint.j]\n{keys}"))
}

#[test]
fn a_rate_is_that_of_the_child_against_the_parent_along_the_axis_of_the_frame() {
    let scene = r#"
        [body.cart]
        box = [0.1, 0.1, 0.1]
        rotate = [0, 0, "pi / 2"]
        velocity = [0, 3, 0]
        spin = [0, 0, 1]
        [body.bead]
        sphere = 0.1
        pos = [0, 2, 0]
        velocity = [-2, 8, 0]
        spin = [0, 0, 1]
        [body.wheel]
        sphere = 0.1
        pos = [0, 0, 1]
        velocity = [0, 3, 0]
        spin = [0, 0, -3]
        [joint.rail]
        kind = "slide"
        bodies = ["cart", "bead"]
        frame = "cart"
        axis = [7, 0, 0]
        [joint.axle]
        kind = "hinge"
        bodies = ["cart", "wheel"]
        axis = [0, 0, 1]
        [joint.socket]
        kind = "ball"
        bodies = ["cart", "wheel"]"#;
    quiet(scene);
    let read = ["rail.rate", "axle.rate", "socket.rate", "rail.gap", "axle.gap"];
    assert_all_near(measured(scene, 0.0, read), [5.0, -4.0, 4.0, 0.0, 0.0]);
}

#[test]
fn a_gap_is_between_the_points_that_the_two_bodies_carry() {
    let scene = r#"
        [body.rotor]
        sphere = 0.1
        rotate = [0.3, 0.2, 0.1]
        spin = [0, 0, "pi / 2"]
        [body.bead]
        sphere = 0.1
        pos = [1, 0, 0]
        velocity = [3, 5, 0]
        [joint.pin]
        kind = "ball"
        bodies = ["rotor", "bead"]
        [joint.rail]
        kind = "slide"
        bodies = ["rotor", "bead"]
        axis = [1, 0, 0]"#;
    // After 1 s the rotor's point is at (0, 1) and its axis along y, and the bead is at (4, 5).
    let expected = [32_f64.sqrt(), 4.0, 5.0 - 4.0 * std::f64::consts::FRAC_PI_2];
    assert_all_near(coast(scene, 1.0, ["pin.gap", "rail.gap", "rail.rate"]), expected);
}

#[test]
fn only_the_inputs_that_read_signals_are_held_for_a_period() {
    let scene = r#"
        [body.cart]
        sphere = 0.1
        mass = 3
        velocity = [2, 0, 0]
        [joint.j]
        kind = "slide"
        bodies = ["cart"]
        axis = [1, 0, 0]
        stiffness = 10
        rest = 0.25
        armature = 0.5
        effort = "cart.mass * cart.x + j.rate"
        drive = { position = "1 + t", stiffness = 1 }
        period = 0.5"#;
    assert_all_near(coast(scene, 0.75, ["j.friction", "j.q", "j.energy"]), [5.0, 1.75, 12.25]);
}

#[test]
fn each_copy_of_a_joint_names_its_own_bodies_and_goes_when_they_do() {
    let chain = r#"
        [body.link]
        repeat = 4
        enabled = "i != 3"
        sphere = 0.1
        pos = [0, 0, "i"]
        spin = [0, 0, "i^2"]
        [joint.j]
        repeat = 3
        kind = "hinge"
        bodies = ["link", "link{i + 1}"]
        frame = "link"
        point = [0, 0, 0.5]
        axis = [0, 0, 1]"#;
    let run = "duration = 0\n[measure]\na = 'j0.rate'\nb = 'j1.rate'\nc = 'j2.rate'";
    let table = rows_of_scene("", chain, run, "");
    assert_eq!(["a", "b", "c"].map(|name| table.texts(name)[0]), ["1.0", "3.0", ""]);
    assert!(table.texts("note")[0].contains("`j2` is not enabled"));
    refuses(&scene(&chain.replace("i + 1", "i + 2")), "link{i + 2}", "`link` has no copy 4");
    refuses(&scene(&chain.replace("i + 1", "k + 1")), "k", "unknown name");
    refuses(&scene(&chain.replace("repeat = 3", "")), "link", "stands for several bodies");
}

#[test]
fn a_slides_signals_have_the_units_of_a_line_and_a_hinges_those_of_a_turn() {
    let slide = HINGE.replace("hinge", "slide");
    let scene = format!("{BODIES}[joint.j]\nrepeat = 1\n{slide}[joint.j5]\n{HINGE}");
    let names = ["j0.q", "j0.rate", "j0.friction", "j5.q", "j5.rate", "j5.friction", "j5.load"];
    let measures: String =
        names.iter().map(|own| format!("{} = '{own}'\n", own.replace('.', "_"))).collect();
    let run = format!("duration = 0\n[measure]\n{measures}");
    let outcome = run_exactly(&cells(&[("scene", &scene), ("run r", &run)]), &[]);
    let table = outcome.table("r").unwrap();
    let units = names.map(|name| table.column(&name.replace('.', "_")).unwrap().unit());
    assert_eq!(units, ["m", "m/s", "N", "rad", "rad/s", "N*m", "N"]);
}

#[test]
fn the_new_words_are_still_free_as_names() {
    let params = "joint = 1\nparts = 2\nhull = 3\nq = 4\ncom = 5\nsolver.friction = 'point'";
    let scene = "[body.joint]\nsphere = 'joint'\nmass = 'parts + hull'\n[body.q]\nsphere = 1\npos = ['q', 0, 0]";
    let run = "duration = 0\n[measure]\nrate = 'joint.mass + q.x + com'\n\
        gap = \"q.x + (solver.friction == 'point')\"";
    let table = rows_of_scene(params, scene, run, "");
    assert_eq!([table.numbers("rate"), table.numbers("gap")], [[14.0], [5.0]]);
}

#[test]
fn impossible_values_are_refused() {
    for key in ["friction", "kinetic_friction", "load_friction", "damping", "stiffness", "armature"]
    {
        refuses(&with_joint(&format!("{HINGE}{key} = -2")), "-2", "must be 0 or more");
    }
    for (keys, marked, words) in [
        ("limits = [0.5, 1]", "[0.5, 1]", "starts outside its limits"),
        ("limits = [-2, -1]", "[-2, -1]", "starts outside its limits"),
        ("limits = [1, -1]", "[1, -1]", "the least comes first: [-1, 1]"),
        ("limits = 1", "1", "write [least, greatest]"),
        ("drive = { stiffness = -2 }", "-2", "must be 0 or more"),
        ("drive = { limit = -2 }", "-2", "must be 0 or more"),
        ("drive = { stifness = 2 }", "stifness", "did you mean `stiffness`?"),
        ("friction = 't'", "t", "has no value here"),
        ("effort = 'j.angle'", "angle", "unknown signal"),
        ("effort = 'arm.q'", "q", "unknown signal"),
        ("frictionloss = 1", "frictionloss", "`friction` under `[joint.NAME]`"),
        ("repeat = 3000", "3000", "at most 2,048 joints"),
        ("follows = { joint = 'other' }", "other", "unknown joint"),
        ("follows = { joint = 'j' }", "j", "cannot follow itself"),
        ("repeat = 2\nfollows = { joint = 'j{1 - i}' }", "j{1 - i}", "a cycle: j0 -> j1 -> j0"),
        (
            "follows = { joint = 'k' }\n[joint.k]\nkind = 'ball'\nbodies = 'arm'",
            "k",
            "cannot be followed",
        ),
    ] {
        refuses(&with_joint(&format!("{HINGE}{keys}")), marked, words);
    }
}

#[test]
fn a_joint_needs_a_kind_an_axis_and_two_rigid_bodies_of_which_one_moves() {
    let rope = "[soft.rope]\npoints = [[0, 0, 5], [0, 0, 6]]";
    for (old, new, marked, words) in [
        ("kind = 'hinge'", "", "[joint.j]", "`kind` is missing"),
        ("hinge", "hing", "hing", "did you mean `hinge`?"),
        ("axis = [0, 1, 0]", "", "[joint.j]", "`axis` is missing"),
        ("[0, 1, 0]", "[0, 0, 0.0]", "[0, 0, 0.0]", "axis cannot be zero"),
        ("'arm'", "'arms'", "arms", "did you mean `arm`?"),
        ("'base'", "'arm'", "arm", "both ends are on one body"),
        ("'base', 'arm'", "'base'", "base", "needs a body that is free"),
        ("'base', 'arm'", "", "[]", "one body or two"),
        ("'arm'", "'arm{1}'", "arm{1}", "has no copies"),
        ("'arm'", "'rope'", "rope", "needs rigid bodies"),
    ] {
        refuses(&with_joint(&format!("{}{rope}", HINGE.replace(old, new))), marked, words);
    }
}

#[test]
fn a_kind_takes_only_the_keys_and_the_signals_that_it_has() {
    for (kind, keys, marked, words) in [
        ("weld", "friction = 1", "friction", "a weld joint has no `friction`"),
        ("weld", "axis = [0, 0, 1]", "axis", "a weld joint has no `axis`"),
        ("weld", "[[load]]\nbody = 'arm'\nforce = ['j.q', 0, 0]", "q", "known here: load, gap"),
        ("ball", "rest = 1", "rest", "a ball joint has no `rest`"),
        ("ball", "drive = {}", "drive", "a ball joint has no `drive`"),
        ("ball", "limits = [-1, 1]", "[-1, 1]", "only an upper limit"),
    ] {
        refuses(&with_joint(&format!("kind = '{kind}'\nbodies = ['arm']\n{keys}")), marked, words);
    }
}

#[test]
fn a_joint_cannot_share_a_name() {
    for name in ["arm", "solver"] {
        refuses(&scene(&format!("{BODIES}[joint.{name}]\n{HINGE}")), name, "is taken");
    }
    for (other, marked) in [("[marker.j1]\nbody = 'arm'", "j1"), ("[body.j0]\nsphere = 1", "j0")] {
        refuses(&with_joint(&format!("{HINGE}repeat = 2\n{other}")), marked, "is taken");
    }
}

#[test]
fn a_start_that_the_joint_does_not_allow_gets_the_one_that_would_fit() {
    let moving = |motion: &str| format!("{BODIES}{motion}\n[joint.j]\n{HINGE}");
    warns(&scene(&moving("spin = [0, 2, 0]")), "j", "`velocity = [0, 0, -2]` would fit");
    warns(&scene(&moving("spin = [1, 0, 0]")), "j", "`spin = [0, 0, 0]` would fit");
    let swinging = moving("spin = [0, 2, 0]\nvelocity = [0, 0, -2]");
    quiet(&swinging);
    let gear = "[body.gear]\nsphere = 0.1\npos = [0, 5, 0]\n[joint.k]\nkind = 'hinge'\n\
        bodies = ['gear']\naxis = [0, 1, 0]\nfollows = { joint = 'j', ratio = -3 }";
    warns(&scene(&format!("{swinging}{gear}")), "k", "asks for -6");
}

#[test]
fn what_is_probably_not_meant_gets_a_warning() {
    for (keys, marked, words) in [
        ("friction = 1\nkinetic_friction = 2", "2", "above static friction"),
        ("limits = [-1, 90]", "90", "looks like degrees"),
        ("drive = { position = 1.5, damping = 1 }", "1.5", "without a `stiffness`"),
        ("[[event]]\ntime = 0.5\nbody = 'arm'\nteleport = [0, 0, 1]", "j", "moves one end of `j`"),
        ("[[pair]]\nbodies = ['arm', 'base']\nfriction = 1", "base", "add `collide = true`"),
    ] {
        warns(&with_joint(&format!("{HINGE}{keys}")), marked, words);
    }
}

#[test]
fn a_body_that_a_joint_holds_is_not_foreseen_to_fall() {
    let high =
        "[body.floor]\nplane = [0, 0, 1]\n[body.pin]\nbox = [0.01, 0.01, 0.001]\npos = [0, 0, 4]\n";
    warns(&scene(high), "pin", "too coarse");
    quiet(&format!("{high}[joint.j]\nkind = 'ball'\nbodies = ['pin']"));
    let cart = "[body.cart]\nbox = [1, 1, 1]\npos = [5, 0, 1]\n";
    quiet(&format!("{high}{cart}[joint.j]\nkind = 'weld'\nbodies = ['cart', 'pin']"));
}
