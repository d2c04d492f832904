//! The signals of a `[contact]`, against closed forms.

use super::{G, measuring, table_on};
use crate::common::{Folder, assert_near, cells};

/// On a floor, 2 kg are pushed with half of their limit, 2 kg slide, and a ball rolls.
const SCENE: &str = "friction = 0.4
[body.floor]\nplane = [0, 0, 1]
[body.held]\nbox = [0.2, 0.2, 0.02]\nmass = 2\npos = [0, 0, 0.02]
[body.sliding]\nbox = [0.2, 0.2, 0.02]\nmass = 2\npos = [0, 1, 0.02]\nvelocity = [3, 0, 0]
[body.ball]\nsphere = 0.1\nmass = 1\npos = [0, 2, 0.1]\nvelocity = [1, 0, 0]\nspin = [0, 10, 0]
[[load]]\nbody = 'held'\nforce = ['0.4 * g', 0, 0]
[contact.held_on]\nbodies = ['floor', 'held']
[contact.sliding_on]\nbodies = ['sliding', 'floor']
[contact.ball_on]\nbodies = ['ball']
[contact.all]\nbodies = ['floor']
[contact.apart]\nbodies = ['held', 'ball']";

/// The tolerance is a share of each value, or of 1 if that is more.
pub fn are_read_by(engine: &str, tolerance: f64) {
    // A box that slides on MuJoCo hops, so its signals are taken when they are greatest.
    let expected = [
        ("held_on.normal_force", "mean", 2.0 * G),
        ("held_on.friction_force", "mean", 0.4 * G),
        ("held_on.mu", "mean", 0.4),
        ("held_on.share", "mean", 0.5),
        ("held_on.slip", "mean", 0.0),
        ("sliding_on.share", "max", 1.0),
        ("if(sliding_on.slip > 0, sliding_on.slip / sliding.vx, 0)", "max", 1.0),
        ("ball_on.slip", "mean", 0.0),
        ("all.normal_force - sliding_on.normal_force", "mean", 3.0 * G),
        ("apart.normal_force + apart.mu + apart.share + apart.slip", "max", 0.0),
    ];
    let mut run = "duration = 0.5\n[measure]\n".to_owned();
    run.extend(expected.iter().enumerate().map(|(n, (value, reduce, _))| {
        format!("v{n} = {{ value = '{value}', reduce = '{reduce}', over = [0.2, 0.5] }}\n")
    }));
    let table = table_on(engine, &Folder::with_study(&cells(&[("scene", SCENE), ("run r", &run)])));
    for (n, (signal, _, value)) in expected.into_iter().enumerate() {
        let found = table.numbers(&format!("v{n}"))[0];
        assert!(
            (found - value).abs() <= tolerance * value.max(1.0),
            "{signal} on {engine}: {found}"
        );
    }
}

#[test]
fn a_contact_gives_its_load_coefficient_share_and_slip() {
    are_read_by("cpu64", 1e-6);
    are_read_by("cpu", 1e-4);
}

#[test]
fn the_two_sides_of_a_grip_do_not_cancel() {
    let scene = "gravity = [0, 0, 0]\n[body.wall]\nplane = [1, 0, 0]\n[body.ball]\nsphere = 0.1\npos = [0.1, 0, 0]
        [body.jaw]\nbox = [0.1, 0.1, 0.1]\npos = [0.3, 0, 0]\n[[load]]\nbody = 'jaw'\nforce = [-7, 0, 0]
        [contact.grip]\nbodies = ['ball']";
    let run = measuring("duration = 0.1", &["grip.normal_force", "ball.normal_force"]);
    let table =
        table_on("cpu64", &Folder::with_study(&cells(&[("scene", scene), ("run r", &run)])));
    assert_near(table.numbers("v0")[0], 14.0, 1e-6);
    assert_near(table.numbers("v1")[0], 0.0, 1e-6);
}
