//! Keeps a thin, fast hull from slapping through a mesh.
//!
//! A contact shows one face of a hull. The blow on that face may turn it past several others within the
//! step, and take its centre through the surface. So the corners that would then come down get contacts too.

use super::super::super::tuning::{FLAT_SLOPE, REACH_STEPS};
use super::super::feature::Window;
use super::super::outline::{Spot, nearest_on};
use super::super::solid::Form;
use super::super::vector::Vector;
use super::Approach;
use super::planes::SAFE_SHARE;

impl Approach<'_> {
    /// The lowest corner after the largest turn toward each of four sides, if it is over one of the
    /// `triangles` once the solid has moved `aside`, and is not in the window already.
    pub(super) fn outriggers(
        &self,
        window: &Window,
        triangles: &[[Vector; 3]],
        aside: Vector,
    ) -> Vec<Spot> {
        let (solid, [x, y, up], skin) = (&self.solid, window.basis.0, self.tolerances.skin);
        let mut spots: Vec<Spot> = Vec::new();
        if !matches!(solid.form, Form::Hull(_)) || self.margin < self.thickness * SAFE_SHARE {
            return spots;
        }
        let turn = (self.margin * REACH_STEPS / solid.radius).min(1.0);
        for side in [x, -x, y, -y] {
            let corner = solid.support(side * turn - up);
            let gap = |corners @ [a, b, c]: &[Vector; 3]| {
                let way = corner + aside
                    - nearest_on(corners, (*b - *a).cross(*c - *a).unit()?, corner + aside);
                (way.across(up).length() <= skin + FLAT_SLOPE * way.length()).then(|| way.dot(up))
            };
            let Some(gap) = triangles.iter().filter_map(gap).reduce(f64::min) else { continue };
            let spot = Spot::new(window.basis.local(corner), gap);
            let is_new = (window.feature.nearest(corner) - corner).length() > skin
                && spots.iter().all(|other| other.to(spot).length() > skin);
            if is_new {
                spots.push(spot);
            }
        }
        spots
    }
}
