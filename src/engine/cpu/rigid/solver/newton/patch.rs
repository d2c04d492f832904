//! A contact in Newton's method: its corners, and their sums in its six rows.
//!
//! Under patch friction all corners have their friction at the centre of pressure, with the patch's
//! twist radius. Their cones then add up to the patch's own limit. Both are those of the last round.

use super::corner::{Corner, Limit, Six, tangential};
use super::resistance::Resistance;
use crate::engine::rigid::tuning::{SLIVER_SHARE, SUPPORT_SLACK, TINY, TWIST_LINE};

pub type Block = [Six; 6];

pub fn dot(one: &Six, other: &Six) -> f64 {
    (one[0] * other[0] + one[1] * other[1] + one[2] * other[2])
        + (one[3] * other[3] + one[4] * other[4] + one[5] * other[5])
}

pub fn add_scaled(sum: &mut Six, other: &Six, scale: f64) {
    for (sum, other) in sum.iter_mut().zip(other) {
        *sum += other * scale;
    }
}

/// As in `Support`.
#[derive(Clone, Copy)]
pub struct Face {
    pub middle: [f64; 2],
    pub spread: f64,
    pub twist_share: f64,
}

pub struct Patch {
    /// A and B among the island's free bodies, each with the rows of J in its scaled velocities.
    pub ends: [Option<(usize, Block)>; 2],
    /// The residual and the impulse that the sweeps left, with its torques.
    pub residual: Six,
    pub impulse: Six,
    /// `None` without rolling and spin friction.
    pub resistance: Option<Resistance>,
    pub corners: [Corner; 4],
    pub count: usize,
    /// `None` under point friction.
    pub face: Option<Face>,
    pub limit: Limit,
    /// 1/K of its load, kg, and a length that turns a spin into a speed, m.
    pub mass: f64,
    pub length: f64,
    /// Its target, so that the residual and this make its velocity.
    pub target: Six,
    pub penalty: f64,
    /// Its residual now, and how that changes along the line search.
    pub now: Six,
    pub along: Six,
}

impl Patch {
    pub fn corners(&self) -> &[Corner] {
        &self.corners[..self.count]
    }

    /// Its two bodies, if both are free.
    pub fn pair(&self) -> Option<[usize; 2]> {
        Some([self.ends[0].as_ref()?.0, self.ends[1].as_ref()?.0])
    }

    /// J·y.
    pub fn rows(&self, velocities: &[Six]) -> Six {
        let mut rows = [0.0; 6];
        for (body, jacobian) in self.ends.iter().flatten() {
            for (row, weights) in rows.iter_mut().zip(jacobian) {
                *row += dot(weights, &velocities[*body]);
            }
        }
        rows
    }

    pub fn move_to(&mut self, velocities: &[Six]) {
        self.now = self.rows(velocities);
        add_scaled(&mut self.now, &self.residual, 1.0);
    }

    /// Projects each corner at the present residual, and gives whether any changed its state.
    pub fn project(&mut self) -> bool {
        let mut changed = false;
        for corner in &mut self.corners[..self.count] {
            let new = corner.project(corner.velocity(&self.now), self.penalty, self.limit);
            changed |= (new.touches, new.sticks) != (corner.now.touches, corner.now.sticks);
            corner.now = new;
        }
        let velocity = self.velocity_at(self.now);
        if let Some(own) = &mut self.resistance {
            let new = own.project(own.velocity(&velocity), self.penalty);
            changed |= new.sticks != own.now.sticks;
            own.now = new;
        }
        changed
    }

    fn velocity_at(&self, mut residual: Six) -> Six {
        add_scaled(&mut residual, &self.target, 1.0);
        residual
    }

    pub fn acts(&self) -> bool {
        self.corners().iter().any(|corner| corner.now.acts())
            || self.resistance.as_ref().is_some_and(|own| own.now.acts())
    }

    /// The sum of its corners' present impulses.
    pub fn total(&self) -> Six {
        let mut rows = [0.0; 6];
        self.corners().iter().for_each(|corner| corner.add_rows(corner.now.impulse, &mut rows));
        rows
    }

    /// What it adds to the sweeps' impulse at present.
    pub fn added(&self) -> Six {
        let mut added = self.total();
        if let Some(own) = &self.resistance {
            add_scaled(&mut added, &own.rows(own.now.impulse), 1.0);
        }
        add_scaled(&mut added, &self.impulse, -1.0);
        added
    }

    /// How the impulse's rows fall as the residual's rise: r·Π′, summed over the corners.
    pub fn stiffness(&self) -> Block {
        let mut block = [[0.0; 6]; 6];
        for corner in self.corners().iter().filter(|corner| corner.now.acts()) {
            for (row, answer) in block.iter_mut().enumerate() {
                let mut unit = [0.0; 6];
                unit[row] = self.penalty;
                corner.add_rows(corner.now.derivative(corner.velocity(&unit)), answer);
            }
        }
        if let Some(own) = &self.resistance {
            for (row, answer) in block.iter_mut().enumerate() {
                let mut unit = [0.0; 6];
                unit[row] = self.penalty;
                add_scaled(answer, &own.rows(own.now.derivative(own.velocity(&unit))), 1.0);
            }
        }
        block
    }

    /// Its part of the cost's slope and curvature, `distance` along the line search.
    pub fn on_line(&self, distance: f64) -> [f64; 2] {
        let mut residual = self.now;
        add_scaled(&mut residual, &self.along, distance);
        let (mut slope, mut curvature) = (dot(&self.impulse, &self.along), 0.0);
        for corner in self.corners() {
            let there = corner.project(corner.velocity(&residual), self.penalty, self.limit);
            let along = corner.velocity(&self.along);
            let answer = there.derivative(along);
            for part in 0..4 {
                slope -= there.impulse[part] * along[part];
                curvature += self.penalty * answer[part] * along[part];
            }
        }
        if let Some(own) = &self.resistance {
            let there = own.project(own.velocity(&self.velocity_at(residual)), self.penalty);
            let answer = there.derivative(own.velocity(&self.along));
            slope -= dot(&own.rows(there.impulse), &self.along);
            curvature += self.penalty * dot(&own.rows(answer), &self.along);
        }
        [slope, curvature]
    }

    /// How far its present velocity is from its law, m/s.
    pub fn error(&self) -> f64 {
        let mut error =
            self.resistance.as_ref().map_or(0.0, |own| own.change().sqrt() / self.penalty);
        for corner in self.corners() {
            let (rise, now) = (corner.velocity(&self.now)[0], corner.now.impulse);
            error = error.max(if now[0] > 0.0 { rise.abs() } else { -rise });
            let change = std::array::from_fn(|part| now[part] - corner.impulse[part]);
            error = error.max(tangential(change) / self.penalty);
        }
        error
    }

    /// The part of that which comes from s, and which no penalty would lessen.
    pub fn slip_error(&self) -> f64 {
        let Limit::Cone(mu) = self.limit else { return 0.0 };
        let lag = |own: &Corner| mu * (tangential(own.velocity(&self.now)) - own.slip).abs();
        let sliding = self.corners().iter().filter(|own| own.now.touches && !own.now.sticks);
        sliding.map(lag).fold(0.0, f64::max)
    }

    /// The fastest of its rows, as a speed.
    pub fn motion(&self) -> f64 {
        let speed = |row: usize| (self.now[row] + self.target[row]).abs();
        let turning = speed(1).max(speed(2)).max(speed(5)) * self.length;
        turning.max(speed(0)).max(speed(3)).max(speed(4))
    }

    pub fn load(&self) -> f64 {
        self.corners().iter().map(|corner| corner.impulse[0]).sum()
    }

    /// Sets λ̄ from the sweeps' impulse. The loads are the affine function of the place that has its
    /// centre of pressure, over those corners at which that is positive.
    pub fn share_out(&mut self) {
        let [load, moment_x, moment_y, ..] = self.impulse;
        let corners = &mut self.corners[..self.count];
        corners.iter_mut().for_each(|corner| corner.impulse[0] = load.max(0.0));
        for _ in (0..self.count).filter(|_| load > 0.0) {
            let loaded = || corners.iter().filter(|own| own.impulse[0] > 0.0).map(|own| own.place);
            let count = loaded().count() as f64;
            let middle = [0, 1].map(|axis| loaded().map(|place| place[axis]).sum::<f64>() / count);
            let (mut xx, mut xy, mut yy) = (0.0, 0.0, 0.0);
            for [x, y] in loaded().map(|[x, y]| [x - middle[0], y - middle[1]]) {
                (xx, xy, yy) = (xx + x * x, xy + x * y, yy + y * y);
            }
            // The corners may make a line or a point.
            let slack = (xx + yy) * SLIVER_SHARE * SLIVER_SHARE + TINY;
            let offset = [moment_x - middle[0] * load, moment_y - middle[1] * load];
            let determinant = (xx + slack) * (yy + slack) - xy * xy;
            let slope_x = ((yy + slack) * offset[0] - xy * offset[1]) / determinant;
            let slope_y = ((xx + slack) * offset[1] - xy * offset[0]) / determinant;
            for Corner { place: [x, y], impulse, .. } in corners.iter_mut() {
                let own = load / count + slope_x * (*x - middle[0]) + slope_y * (*y - middle[1]);
                impulse[0] = if impulse[0] > 0.0 && own > load * SUPPORT_SLACK { own } else { 0.0 };
            }
        }
        self.pool_friction(&{ self.impulse });
    }

    /// Starts from no impulse.
    pub fn unload(&mut self) {
        self.corners.iter_mut().for_each(|corner| corner.impulse = [0.0; 4]);
        if let Some(own) = &mut self.resistance {
            (own.impulse, own.load) = ([0.0; 3], 0.0);
        }
    }

    /// Starts a round from the present impulses.
    pub fn accept(&mut self) {
        let total = self.total();
        for corner in &mut self.corners[..self.count] {
            corner.impulse = corner.now.impulse;
        }
        self.pool_friction(&total);
        if let Some(own) = &mut self.resistance {
            own.impulse = own.now.impulse;
            if let Limit::Cone(_) = self.limit {
                own.load = total[0];
            }
        }
    }

    /// Sets each s from the present residual.
    pub fn follow_slip(&mut self) {
        for corner in &mut self.corners[..self.count] {
            corner.slip = tangential(corner.velocity(&self.now));
        }
    }

    /// Moves a patch's friction to the centre of its corners' loads, and shares the friction of these
    /// rows out in proportion to them. An unloaded patch keeps its centre, at first its origin.
    fn pool_friction(&mut self, rows: &Six) {
        let Some(face) = self.face else { return };
        let load = self.load();
        let corners = &mut self.corners[..self.count];
        if load <= 0.0 {
            return;
        }
        let mean = |value: &dyn Fn([f64; 2]) -> f64| {
            corners.iter().map(|own| own.impulse[0] * value(own.place)).sum::<f64>() / load
        };
        let (x, y) = (mean(&|[x, _]| x), mean(&|[_, y]| y));
        let distance = |[to_x, to_y]: [f64; 2]| (to_x - x) * (to_x - x) + (to_y - y) * (to_y - y);
        // As in `Support::pressure`.
        let radius = match corners.iter().filter(|own| own.impulse[0] > 0.0).count() {
            1 => 0.0,
            2 => TWIST_LINE * mean(&distance).sqrt(),
            _ => face.twist_share * (face.spread - distance(face.middle)).max(0.0).sqrt(),
        };
        let twist = if radius > 0.0 { (rows[5] - x * rows[4] + y * rows[3]) / radius } else { 0.0 };
        for corner in corners {
            let share = corner.impulse[0] / load;
            corner.pressure = [x, y, radius];
            corner.impulse = [corner.impulse[0], rows[3] * share, rows[4] * share, twist * share];
        }
    }
}
