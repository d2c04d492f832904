//! Copies an island out of the lanes into a [`Problem`], and its solution back.

use super::super::super::algebra::Rows;
use super::super::super::body::Body;
use super::super::super::constraint::Contact;
use super::super::super::cores::in_parallel;
use super::super::Solver;
use super::super::sweeps::Goal;
use super::cholesky::narrow_order;
use super::corner::{Corner, Limit, Six};
use super::mechanism;
use super::patch::{Block, Face, Patch, add_scaled, dot};
use super::problem::{Problem, SMALL, Scales};
use super::resistance::{Resistance, Torques};
use crate::engine::cpu::lanes::{Lanes, Mask};
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::tuning::{
    CONVERGED_FLOOR, CORRECTION_GAIN, SLIVER_SHARE, SPEED_ULPS, THICKNESS_SHARE, TINY,
};
use crate::scene::math::{self, Vec3};

/// One lane of a contact.
#[derive(Clone, Copy)]
struct Member {
    world: usize,
    island: usize,
    contact: usize,
    lane: usize,
    bodies: [usize; 2],
}

/// An island that has been copied into a [`Problem`].
struct Posed<'a> {
    world: usize,
    island: usize,
    members: &'a [Member],
    /// Its free bodies, with each one's [`mass_root`] and its place in the problem.
    free: Vec<usize>,
    roots: Vec<Block>,
    places: Vec<usize>,
    scales: Scales,
    /// Of the solution.
    error: f64,
}

impl<L: Lanes> Solver<'_, L> {
    #[inline(never)]
    pub(super) fn solve_due_islands(&mut self, goal: Goal) {
        let mut members = Vec::new();
        for term in self.layout.terms(self.contacts.len()) {
            let own = &self.contacts[term.contact].constraint;
            for (lane, world, bodies) in own.map.members(term.lanes(own.active)) {
                let island = own.map.island(lane);
                if self.work.islands[island].due.lane(world) {
                    members.push(Member { world, island, contact: term.contact, lane, bodies });
                }
            }
        }
        // Stable, so that each island's contacts stay in pair order.
        members.sort_by_key(|own| (own.world, own.island));
        let mut linked = Vec::new();
        for (number, own) in self.mechanisms.iter().enumerate() {
            for map in own.links.iter().take(1) {
                let worlds = (0..L::WIDTH).filter(|&world| own.active.lane(world));
                let due =
                    worlds.filter(|&world| self.work.islands[map.island(world)].due.lane(world));
                linked.extend(due.map(|world| ((world, map.island(world)), number)));
            }
        }
        linked.sort_unstable();
        let (mut members, mut linked) = (&members[..], &linked[..]);
        let (mut problems, mut posed) = (std::mem::take(&mut self.work.newton), Vec::new());
        let key = |own: &Member| (own.world, own.island);
        while let Some(next) =
            members.first().map(key).into_iter().chain(linked.first().map(|own| own.0)).min()
        {
            let (contacts, mechanisms);
            (contacts, members) = members.split_at(members.partition_point(|own| key(own) == next));
            (mechanisms, linked) = linked.split_at(linked.partition_point(|own| own.0 == next));
            let mechanisms: Vec<_> = mechanisms.iter().map(|own| own.1).collect();
            if problems.len() == posed.len() {
                problems.push(Problem::default());
            }
            posed.extend(self.pose(&mut problems[posed.len()], next, contacts, &mechanisms, goal));
            if self.cores == 1 || (members.is_empty() && linked.is_empty()) {
                in_parallel(problems.iter_mut().zip(&mut posed), &|(problem, own)| {
                    own.error = problem.solve(&own.scales);
                });
                for (problem, own) in problems.iter().zip(posed.drain(..)) {
                    self.take_solution(problem, &own, goal);
                }
            }
        }
        self.work.newton = problems;
    }

    /// Copies an island into the `problem`, unless that would cost more than its error is worth.
    fn pose<'m>(
        &self,
        problem: &mut Problem,
        (world, island): (usize, usize),
        members: &'m [Member],
        mechanisms: &[usize],
        goal: Goal,
    ) -> Option<Posed<'m>> {
        let own = &self.work.islands[island];
        let most_error =
            THICKNESS_SHARE * self.parameters.rate.lane(world) / own.thinness.lane(world);
        let budget = own.budget(world, members.len(), most_error)?;
        let mut free: Vec<_> = members.iter().flat_map(|own| own.bodies).collect();
        let models = || mechanisms.iter().map(|&number| &self.model.mechanisms[number]);
        free.extend(models().flat_map(|model| model.members.iter().map(|own| own.body)));
        free.retain(|&body| self.bodies[body].free);
        free.sort_unstable();
        free.dedup();
        let node = |body: usize| free.binary_search(&body).ok();
        let pair = |own: &Member| Some([node(own.bodies[0])?, node(own.bodies[1])?]);
        let joined = models().flat_map(|model| {
            let end = |end: Option<usize>| node(model.members[end?].body);
            model.joints.iter().filter_map(move |own| Some([end(own.ends[0])?, end(own.ends[1])?]))
        });
        let places =
            narrow_order(free.len(), members.iter().filter_map(pair).chain(joined.clone()));
        let load =
            |own: &Member| self.contacts[own.contact].constraint.impulse.normal.x.lane(own.lane);
        let acting = members.iter().filter(|own| load(own) > 0.0).filter_map(pair).chain(joined);
        if problem.matrix.cost(free.len(), acting.map(|ends| ends.map(|end| places[end]))) > budget
        {
            return None;
        }
        let roots: Vec<_> = free.iter().map(|&body| mass_root(&self.bodies[body], world)).collect();

        problem.patches.clear();
        for member in members {
            let contact = &self.contacts[member.contact];
            let changes = member.bodies.map(|body| change_of(&self.bodies[body], world));
            let ends =
                member.bodies.map(|body| node(body).map(|node| (places[node], &roots[node])));
            let at_points = self.model.friction.at_points;
            problem.patches.push(gather(contact, member.lane, changes, ends, at_points, goal));
        }
        problem.joints.clear();
        for (&number, model) in mechanisms.iter().zip(models()) {
            let end = |body: usize| free.partition_point(|&other| other < body);
            let own = (number, &self.mechanisms[number], model);
            mechanism::gather(&mut problem.joints, own, world, |body| {
                (places[end(body)], &roots[end(body)])
            });
        }
        problem.velocities.resize(free.len(), [0.0; 6]);
        for ((&body, root), &place) in free.iter().zip(&roots).zip(&places) {
            problem.velocities[place] =
                scaled(root, change_of(&self.bodies[body], world).map(|part| -part));
        }

        let mass = |&body: &usize| 1.0 / self.bodies[body].dynamics.pivot_scale[0].lane(world);
        let speed = own.speed.lane(world).max(own.change.lane(world));
        let left = own.change.lane(world);
        let swept = problem.patches.iter().map(Patch::motion).fold(0.0, f64::max);
        let scales = Scales {
            mass: free.iter().map(mass).sum(),
            speed,
            most_error: most_error / own.mass_ratio.lane(world),
            rounding: speed * (SPEED_ULPS * L::EPSILON).max(CONVERGED_FLOOR),
            most_motion: match goal {
                Goal::Positions if own.restless.lane(world) => (swept + left) * CORRECTION_GAIN,
                _ => f64::MAX,
            },
        };
        Some(Posed { world, island, members, free, roots, places, scales, error: f64::MAX })
    }

    /// Copies the solution back, if it is better than what the sweeps left.
    fn take_solution(&mut self, problem: &Problem, posed: &Posed<'_>, goal: Goal) {
        let &Posed { world, island, members, ref free, ref roots, ref places, ref scales, error } =
            posed;
        let island = &mut self.work.islands[island];
        let (left, motion) = (island.change.lane(world), island.motion.lane(world));
        if error.min(left) > motion * SMALL {
            set_flag(&mut island.failed, world, true);
        }
        if error * 2.0 > left {
            return;
        }

        for ((&body, root), &place) in free.iter().zip(roots).zip(places) {
            let mut change = change_of(&self.bodies[body], world);
            for (part, row) in change.iter_mut().zip(root) {
                *part += dot(row, &problem.velocities[place]);
            }
            let own = &mut self.bodies[body].deltas.solver.change;
            set_six([&mut own.linear, &mut own.angular], world, change);
        }
        for (member, patch) in members.iter().zip(&problem.patches) {
            scatter(&mut self.contacts[member.contact], member.lane, patch);
        }
        for row in problem.joint_rows() {
            let (mechanism, index, scale) = row.source;
            let impulse = &mut self.mechanisms[mechanism].rows[index / 6].impulse[index % 6];
            impulse.set_lane(world, impulse.lane(world) + row.added() * scale);
        }
        // Such loads do not match the velocities closely enough to tell the energy of a bounce.
        if problem.patches.iter().any(|patch| scales.is_strain(patch.total()[0])) {
            set_flag(&mut island.failed, world, true);
        }
        island.change.set_lane(world, error);
        set_flag(&mut island.exact, world, true);
        if goal == Goal::Velocities {
            island.error.set_lane(world, error.max(scales.speed * SPEED_ULPS * L::EPSILON));
        }
    }
}

fn join(one: Vec3, other: Vec3) -> Six {
    [one[0], one[1], one[2], other[0], other[1], other[2]]
}

fn rows_of<L: Lanes>(rows: &Rows<L>, lane: usize) -> Six {
    join(rows.normal.lane(lane), rows.friction.lane(lane))
}

fn change_of<L: Lanes>(body: &Body<L>, world: usize) -> Six {
    let change = &body.deltas.solver.change;
    join(change.linear.lane(world), change.angular.lane(world))
}

fn set_vector<L: Lanes>(vector: &mut V3<L>, lane: usize, values: &[f64]) {
    for (part, &value) in [&mut vector.x, &mut vector.y, &mut vector.z].into_iter().zip(values) {
        part.set_lane(lane, value);
    }
}

fn set_six<L: Lanes>([one, other]: [&mut V3<L>; 2], lane: usize, values: Six) {
    set_vector(one, lane, &values[..3]);
    set_vector(other, lane, &values[3..]);
}

fn set_flag<M: Mask>(mask: &mut M, lane: usize, value: bool) {
    *mask = mask.with_bits(mask.bits() & !(1 << lane) | u32::from(value) << lane);
}

/// The lower triangle S with S·Sᵀ = M⁻¹, so that a velocity is S·y. A locked axis has a column of zeros.
fn mass_root<L: Lanes>(body: &Body<L>, world: usize) -> Block {
    let (inverse, mut root) = (&body.dynamics.inverse_mass, [[0.0; 6]; 6]);
    for (axis, value) in inverse.linear.lane(world).into_iter().enumerate() {
        root[axis][axis] = value.sqrt();
    }
    let m = &inverse.angular;
    let lower = [&[&m.xx][..], &[&m.xy, &m.yy], &[&m.xz, &m.yz, &m.zz]];
    for (row, values) in (3..).zip(lower) {
        for (column, value) in (3..).zip(values) {
            let left = value.lane(world) - dot(&root[row], &root[column]);
            root[row][column] = match root[column][column] {
                _ if row == column => left.max(0.0).sqrt(),
                0.0 => 0.0,
                pivot => left / pivot,
            };
        }
    }
    root
}

/// The y of a velocity.
fn scaled(root: &Block, velocity: Six) -> Six {
    let mut scaled = [0.0; 6];
    for (axis, row) in root.iter().enumerate().filter(|(axis, row)| row[*axis] > 0.0) {
        scaled[axis] = (velocity[axis] - dot(row, &scaled)) / row[axis];
    }
    scaled
}

/// `changes` are those of the bodies' velocities, and `ends` each free body's place and [`mass_root`].
fn gather<L: Lanes>(
    contact: &Contact<L>,
    lane: usize,
    changes: [Six; 2],
    ends: [Option<(usize, &Block)>; 2],
    at_points: bool,
    goal: Goal,
) -> Patch {
    let (own, law) = (&contact.constraint, &contact.law);
    let [normal, x, y] =
        [&own.frame.normal, &own.frame.x, &own.frame.y].map(|axis| axis.lane(lane));
    let (mut target, impulse) = (rows_of(&own.target, lane), rows_of(&own.impulse, lane));
    let mut residual = rows_of(&own.start, lane);
    add_scaled(&mut residual, &target, -1.0);
    let ends = [(0, -1.0, &own.frame.arm_a), (1, 1.0, &own.frame.arm_b)].map(|(end, sign, arm)| {
        let push = |axis| join(axis, math::cross(arm.lane(lane), axis));
        let turn = |axis| join([0.0; 3], axis);
        let rows =
            [push(normal), turn(math::scale(y, -1.0)), turn(x), push(x), push(y), turn(normal)];
        add_scaled(&mut residual, &rows.map(|row| dot(&row, &changes[end])), sign);
        let (place, root) = ends[end]?;
        let scaled = |row: Six| {
            let mut sum = [0.0; 6];
            row.into_iter()
                .zip(root)
                .for_each(|(weight, root)| add_scaled(&mut sum, root, weight * sign));
            sum
        };
        Some((place, rows.map(scaled)))
    });

    let length = own.length.lane(lane);
    let (mut corners, mut count) = ([Corner::default(); 4], 0);
    for slot in 0..law.support.corners {
        let place = [law.support.x[slot].lane(lane), law.support.y[slot].lane(lane)];
        let apart =
            |other: &Corner| (place[0] - other.place[0]).abs() + (place[1] - other.place[1]).abs();
        if corners[..count].iter().all(|other| apart(other) > length * SLIVER_SHARE) {
            corners[count] = Corner { slot, place, ..Corner::default() };
            if at_points {
                let [load, along, across] = law.points[slot].lane(lane);
                corners[count].impulse = [load, along, across, 0.0];
                corners[count].pressure = [place[0], place[1], 0.0];
            }
            count += 1;
        }
    }
    let opposed = math::dot(own.impulse.friction.lane(lane), law.heading.lane(lane)) <= 0.0;
    let slides = law.kinetic.lane(lane) && opposed;
    let mu = if slides { &law.material.kinetic_friction } else { &law.material.static_friction }
        .lane(lane);
    if goal == Goal::Velocities && !contact.bounced.lane(lane) {
        // The target of a curved path may ask a corner to rise, which bodies in a jam cannot all do.
        let rise =
            corners[..count].iter().map(|corner| corner.velocity(&target)[0]).fold(0.0, f64::max);
        (target[0], residual[0]) = (target[0] - rise, residual[0] + rise);
    }
    // A correction keeps the friction that the velocities had: its own sweeps may have jammed.
    let load = if goal == Goal::Velocities { impulse[0] } else { contact.load.lane(lane) };
    let k = rows_of(&own.block.diagonal(), lane);
    let mass = 1.0 / k[0].max(k[3]).max(k[4]).max(TINY);
    let mut patch = Patch {
        resistance: resistance(contact, lane, load, mass * k[1].max(k[2]).max(k[5])),
        ends,
        residual,
        impulse,
        corners,
        count,
        face: (!at_points).then(|| Face {
            middle: law.support.middle.each_ref().map(|part| part.lane(lane)),
            spread: law.support.spread.lane(lane),
            twist_share: law.support.twist_share.lane(lane),
        }),
        limit: match goal {
            Goal::Velocities => Limit::Cone(mu),
            Goal::Positions => Limit::Fixed(mu * load.max(0.0) / count as f64),
        },
        mass,
        length,
        target,
        penalty: 0.0,
        now: residual,
        along: [0.0; 6],
    };
    if !at_points {
        patch.share_out();
    }
    if let Some(own) = &patch.resistance {
        add_scaled(&mut patch.impulse, &own.rows(own.impulse), 1.0);
    }
    patch
}

/// `gyration` is the contact's mass over its least moment of inertia, 1/m².
fn resistance<L: Lanes>(
    contact: &Contact<L>,
    lane: usize,
    load: f64,
    gyration: f64,
) -> Option<Resistance> {
    let law = &contact.law;
    let at_one_point = !law.bearing.on_face.lane(lane) && !law.bearing.on_edge.lane(lane);
    let spin = if at_one_point { law.material.spin_friction.lane(lane) } else { 0.0 };
    let (arms, torques) =
        ([law.material.rolling_friction.lane(lane), spin], law.resistance.lane(lane));
    let radius = 1.0 / gyration.sqrt();
    (gyration > 0.0 && (arms != [0.0; 2] || torques != [0.0; 3])).then(|| Resistance {
        radius,
        coefficients: arms.map(|arm| arm / radius),
        load,
        impulse: torques.map(|torque| torque / radius),
        now: Torques::default(),
    })
}

fn scatter<L: Lanes>(contact: &mut Contact<L>, lane: usize, patch: &Patch) {
    let (own, law) = (&mut contact.constraint, &mut contact.law);
    set_six([&mut own.impulse.normal, &mut own.impulse.friction], lane, patch.total());
    if let Some(own) = &patch.resistance {
        set_vector(&mut law.resistance, lane, &own.now.impulse.map(|part| part * own.radius));
    }
    for corner in patch.corners().iter().filter(|_| patch.face.is_none()) {
        set_vector(&mut law.points[corner.slot], lane, &corner.now.impulse[..3]);
    }
    let loaded = || patch.corners().iter().filter(|corner| corner.now.impulse[0] > 0.0);
    set_flag(&mut law.stuck, lane, loaded().any(|corner| corner.now.sticks));
    let on_face = loaded().count() > 2 && law.support.is_face.lane(lane);
    set_flag(&mut law.bearing.on_face, lane, on_face);
    set_flag(&mut law.bearing.on_edge, lane, loaded().count() > 1 && !on_face);
    if let (Some(first), Some(last)) = (loaded().next(), loaded().next_back()) {
        for axis in 0..2 {
            law.bearing.from[axis].set_lane(lane, first.place[axis]);
            law.bearing.along[axis].set_lane(lane, last.place[axis] - first.place[axis]);
        }
    }
}
