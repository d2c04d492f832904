use std::f64::consts::TAU;

use super::*;
use crate::scene::{Hull, math};

struct Random(u64);

impl Random {
    /// From −1 to 1.
    fn signed(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 11) as f64 / (1_u64 << 52) as f64 - 1.0
    }

    fn vector(&mut self) -> Vector {
        Vector([self.signed(), self.signed(), self.signed()])
    }

    fn direction(&mut self) -> Vector {
        self.vector().unit().unwrap()
    }

    /// Rocks, balls of many facets, needles, sheets, and prisms whose last corner repeats the first.
    fn hull(&mut self, kind: usize) -> Hull {
        let stretch =
            [[1.0; 3], [1.0; 3], [1.0, 0.01, 0.02], [1.0, 0.7, 0.003], [1.0; 3]][kind % 5];
        let point = |index: usize| {
            let angle = (index / 2) as f64 * TAU / 50.0;
            let Vector(point) = match kind % 5 {
                1 => self.direction(),
                4 => Vector([libm::cos(angle), libm::sin(angle), (index % 2) as f64]),
                _ => self.vector(),
            };
            [0, 1, 2].map(|n| point[n] * stretch[n])
        };
        Hull::new(&(0..[4 + kind, 300, 12, 12, 102][kind % 5]).map(point).collect::<Vec<_>>())
            .unwrap()
    }

    /// Half of them are not turned, so that sides are parallel.
    fn solid<'a>(&mut self, hull: &'a Polytope, kind: usize) -> Solid<'a> {
        let half_extents = self.vector() * 0.45 + Vector([0.5; 3]);
        let Vector([radius, half_length, _]) = half_extents;
        let form = match kind % 5 {
            0 => Form::Hull(hull),
            1 => Form::Box { half_extents },
            2 => Form::Cylinder { radius, half_length },
            3 => Form::Capsule { radius, half_length },
            _ => Form::Capsule { radius, half_length: 0.0 },
        };
        let turn = math::from_rotation_vector((self.vector() * self.signed().max(0.0) * 6.0).0);
        let axes = Basis(Basis::IDENTITY.0.map(|axis| Vector(math::rotate(turn, axis.0))));
        Solid { form, centre: Vector::ZERO, axes, radius: 2.0 }
    }
}

const TOLERANCES: Tolerances = Tolerances { noise: 1e-15, skin: 1e-5 };

fn polytopes(random: &mut Random) -> Vec<(Hull, Polytope)> {
    (0..20).map(|kind| random.hull(kind)).map(|hull| (hull.clone(), Polytope::new(&hull))).collect()
}

#[test]
fn a_climb_ends_on_the_farthest_corner() {
    let mut random = Random(1);
    for (hull, polytope) in polytopes(&mut random) {
        let axes = Basis::IDENTITY.0.into_iter().flat_map(|axis| [axis, -axis]);
        for direction in axes.chain((0..100).map(|_| random.direction())) {
            let height = |&own| (Vector(own) - Vector(hull.centroid())).dot(direction);
            let most = hull.vertices().iter().map(height).fold(f64::MIN, f64::max);
            assert!((polytope.support(direction).dot(direction) - most).abs() < 1e-14);
        }
    }
}

/// Each pair is moved to a known gap along its normal, from far apart to a slight overlap.
#[test]
fn a_patch_has_the_gap_of_its_pair_and_lies_on_both() {
    let mut random = Random(2);
    let hulls = polytopes(&mut random);
    for case in 0..1000 {
        let mut a = random.solid(&hulls[case % 20].1, case / 20 % 2);
        let b = random.solid(&hulls[case / 7 % 20].1, case / 40);
        a.centre = if case % 3 == 0 { Vector([0.0, 0.1, 5.0]) } else { random.direction() * 5.0 };
        let far = gjk::nearest(&a, &b, f64::MAX);
        let found = (far.on_b - far.on_a).length() - b.rounding();
        assert!((found - far.gap).abs() < 1e-7, "case {case}: {found} and {}", far.gap);
        for gap in [1e-2, 1e-6, 1e-10, 0.0, -1e-10, -1e-6] {
            let a = a.shifted(far.normal * (far.gap - gap));
            let own = gjk::nearest(&a, &b, f64::MAX).gap;
            assert!(own > gap - 1e-7 && own < gap.abs() + 1e-7, "case {case}: {own}, not {gap}");
            let (patch, _) = collide([&a, &b], 1.0, TOLERANCES).unwrap();
            let quad = patch.quad(random.vector(), TOLERANCES);
            let least = quad.gaps.into_iter().fold(f64::MAX, f64::min);
            assert!((least - own).abs() < 2e-6, "case {case}: {least}, not {own}");
            for (point, gap) in quad.points.into_iter().zip(quad.gaps) {
                for (solid, point) in [(&b, point), (&a, point - patch.normal() * gap)] {
                    let form = Form::Capsule { radius: 0.0, half_length: 0.0 };
                    let outside = gjk::nearest(solid, &Solid { form, centre: point, ..b }, 1.0).gap;
                    assert!(outside < 1e-2, "case {case}: a point is {outside} outside");
                }
            }
        }
    }
}

#[test]
fn no_direction_leads_out_of_a_deep_overlap_sooner() {
    let mut random = Random(3);
    let hulls = polytopes(&mut random);
    for case in 0..400 {
        let a = random.solid(&hulls[case % 20].1, case / 20 % 2);
        let a = a.shifted(random.vector() * random.signed().max(0.0));
        let b = random.solid(&hulls[case / 7 % 20].1, case / 40);
        let found = gjk::nearest(&a, &b, f64::MAX);
        assert!((a.separation(&b, found.normal) - found.gap).abs() < 1e-12);
        let best = (0..200).map(|_| a.separation(&b, random.direction())).fold(f64::MIN, f64::max);
        // Round solids about one centre leave by any direction about as soon.
        assert!(found.gap > best - 0.03 * best.abs(), "case {case}: {} and {best}", found.gap);
    }
}
