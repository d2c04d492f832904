//! A body's mass and inertia: from its `<inertial>` or its geoms, and then as the compiler bounds them.

use super::Reader;
use super::body::Item;
use crate::input::Result;
use crate::scene::mass::{self, MassProperties};
use crate::scene::math;

/// Rounding may take a flat body's largest moment above the sum of the others by this share.
const ROUNDING: f64 = 1e-9;

impl<'a> Reader<'a> {
    pub(super) fn read_inertial(&mut self, item: Item<'a>) -> Result<MassProperties> {
        let own = self.styled(item.element, None)?;
        item.element.need("mass")?;
        let inertia = match own.exactly("fullinertia")? {
            Some([xx, yy, zz, xy, xz, yz]) => mass::tensor([xx, yy, zz], [xy, xz, yz]),
            None => mass::tensor(own.exactly("diaginertia")?.unwrap_or_default(), [0.0; 3]),
        };
        let solid =
            MassProperties { mass: own.not_negative("mass", 0.0)?, centre: [0.0; 3], inertia };
        Ok(solid.placed(&item.frame.carry(&own.pose(&self.settings)?)))
    }

    /// `solids` are those of its geoms whose mass counts.
    pub(super) fn weigh(
        &mut self,
        link: usize,
        inertial: Option<MassProperties>,
        solids: &[MassProperties],
    ) -> Result<()> {
        let (settings, link) = (&self.settings, &mut self.robot.links[link]);
        let size = solids.iter().map(|own| math::length(own.centre)).fold(0.0, f64::max);
        let mut whole = if solids.is_empty() {
            inertial.unwrap_or_default()
        } else {
            MassProperties::sum(solids, size)
        };
        whole.mass = whole.mass.max(settings.least_mass);
        let [moments, products] = mass::entries(whole.inertia);
        let (given, axes) = mass::diagonalise(moments, products);
        let mut moments = given.map(|moment| moment.max(settings.least_inertia));
        let sum: f64 = moments.iter().sum();
        if moments.iter().any(|&moment| 2.0 * moment > sum * (1.0 + ROUNDING)) {
            if !settings.balances_inertia {
                let hint = "no principal moment may exceed the sum of the other two; correct its <inertial>";
                return link.source.span.refuse("no body can have this one's inertia", hint);
            }
            moments = [sum / 3.0; 3];
        }
        if moments != given {
            whole.inertia = mass::turned(mass::tensor(moments, [0.0; 3]), axes);
        }
        link.mass = whole;
        Ok(())
    }

    /// The compiler's `settotalmass`.
    pub(super) fn scale_masses(&mut self) {
        let sum: f64 = self.robot.links.iter().map(|link| link.mass.mass).sum();
        if self.settings.total_mass > 0.0 && sum > 0.0 {
            for link in &mut self.robot.links {
                link.mass = link.mass.scaled(self.settings.total_mass / sum);
            }
        }
    }
}
