//! Whether a step resolves a scene's bodies: the one rule of the step's warning and `study stress`.
//!
//! A stepper takes each point of a body to move in a straight line within a step h. So:
//!
//! - A blow at the speed v leaves a body of radius R turning at about v/R, and its rim strays from
//!   the line by (v·h)²/2R. That must stay within half of the body's least half-extent t:
//!   v·h ≤ √(R·t).
//! - Nothing may turn by more than a radian in a step: ω·h ≤ 1.
//! - The same holds for the phase of a spring. From ω·h = 2 on it is unstable.
//!
//! Speeds are foreseen from the scene as it starts, so the verdict is the same for every engine.

use std::borrow::Cow;

use super::math::{self, Vec3, dot, length, scale, sub};
use super::penetration::Solid;
use super::{Action, Body, Geometry, Part, Scene, Shape, SpringEnd, Target};

/// Surfaces are flush if they are level within this share of a body's least half-extent.
const FLUSH_SHARE: f64 = 0.01;

/// What limits the step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cause {
    /// Two bodies may meet at this speed, m/s. The first is the one that is too small for it.
    Blow { body: usize, other: usize, speed: f64 },
    /// A body turns at this rate, rad/s.
    Turn { body: usize, rate: f64 },
    /// The spring with this index.
    Spring(usize),
}

/// The longest step that resolves a scene, s, and what sets it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Limit {
    pub step: f64,
    pub cause: Cause,
}

/// The strictest limit that the scene's step, taken by `substeps`, exceeds in a run of this length.
pub(crate) fn exceeded(scene: &Scene, duration: f64) -> Option<Limit> {
    let scene = &*kicked(scene);
    let limits = blows(scene, duration).into_iter().chain(turns(scene)).chain(springs(scene));
    let step = scene.dt / f64::from(scene.settings.substeps);
    limits.filter(|limit| limit.step < step).min_by(|a, b| a.step.total_cmp(&b.step))
}

/// The scene with each body as fast as any one of its impulses makes it.
fn kicked(scene: &Scene) -> Cow<'_, Scene> {
    let mut kicked = Cow::Borrowed(scene);
    for event in &scene.events {
        if let (&Target::Body(index), Action::Impulse { linear, point, angular }) =
            (&event.target, event.action)
            && !scene.bodies[index].fixed
        {
            let (start, body) = (&scene.bodies[index], &mut kicked.to_mut().bodies[index]);
            let (velocity, spin) = start.kick(linear, point, angular);
            let faster = |a: Vec3, b: Vec3| if length(a) > length(b) { a } else { b };
            body.velocity = faster(math::add(start.velocity, velocity), body.velocity);
            body.spin = faster(math::add(start.spin, spin), body.spin);
        }
    }
    kicked
}

fn springs(scene: &Scene) -> impl Iterator<Item = Limit> {
    scene.springs.iter().enumerate().filter_map(move |(index, spring)| {
        // A spring on particles is judged with the soft body's own springs.
        let Target::Body(near) = spring.target else { return None };
        let far = if let SpringEnd::Body(far) = spring.to { Some(far) } else { None };
        let [from, to] = spring.ends_at_start(scene, near);
        let line = math::unit(sub(to, from)).unwrap_or_default();
        // 1/m + (r × n)·I⁻¹·(r × n): how readily a body's point gives way along the line n.
        let of_end = |(end, point): (usize, Vec3)| {
            let body = Some(&scene.bodies[end]).filter(|body| !body.fixed)?;
            let arm = math::cross(point, math::rotate(math::inverse(body.orientation), line));
            Some(1.0 / body.mass + dot(arm, body.spin_of(arm)))
        };
        let ends = [near].into_iter().chain(far).zip(spring.points);
        let mobility: f64 = ends.filter_map(of_end).sum();
        let rate = (spring.stiffness * mobility).sqrt().max(spring.damping * mobility);
        Some(Limit { step: 1.0 / rate, cause: Cause::Spring(index) })
    })
}

fn turns(scene: &Scene) -> impl Iterator<Item = Limit> {
    scene.bodies.iter().enumerate().filter_map(|(index, body)| {
        let rate = length(body.spin);
        let is_about = |axis: Vec3| {
            let across = length(math::cross(body.spin, math::rotate(body.orientation, axis)));
            across <= f64::from(f32::EPSILON) * rate
        };
        // A shape that turns into itself looks the same in every step.
        let is_steady = |part: &Part| {
            let Geometry::Primitive(shape) = part.geometry else { return false };
            let is_along = |axis: Vec3| is_about(math::rotate(part.orientation, axis));
            math::unit(part.position).is_none_or(is_about)
                && match shape {
                    Shape::Sphere { .. } => true,
                    Shape::Plane { normal } => is_along(normal),
                    Shape::Capsule { .. } | Shape::Cylinder { .. } => is_along([0.0, 0.0, 1.0]),
                    Shape::Box { .. } => false,
                }
        };
        let is_steady = rate == 0.0 || body.colliders().iter().all(is_steady);
        (!is_steady).then_some(Limit { step: 1.0 / rate, cause: Cause::Turn { body: index, rate } })
    })
}

/// For each free body, the hardest blow that it may get.
fn blows(scene: &Scene, duration: f64) -> Vec<Limit> {
    let bodies = &scene.bodies;
    let gravity = length(scene.gravity);
    let landing = |drop: f64| (2.0 * gravity * drop).sqrt().min(gravity * duration);
    let excluded = scene.excluded_pairs();
    let collide = |a: usize, b: usize| a != b && !excluded.contains(&[a.min(b), a.max(b)]);
    let drops = drops(scene, collide);
    let falls: Vec<f64> = drops.iter().copied().map(landing).collect();
    let hardest = |(index, body): (usize, &Body)| {
        let (radius, thickness) = (body.bounding_radius(), body.inner_radius());
        let others = bodies.iter().enumerate().filter(|&(other, _)| collide(index, other));
        let speeds = others.filter_map(|(other, far)| {
            let fall = falls[index].max(falls[other]);
            let speed = closing_speed((body, thickness), far, fall, scene)?;
            let gap = far.outer_clearance(body.position) - radius;
            (gap < speed * duration).then_some((other, speed))
        });
        let (other, speed) = speeds.max_by(|a, b| a.1.total_cmp(&b.1))?;
        // A body that lies still is held flat by what it lies on, so only its turning counts.
        let lies_still = body.velocity == [0.0; 3] && drops[index] <= thickness;
        let travel = if lies_still { radius } else { (radius * thickness).sqrt() };
        Some(Limit { step: travel / speed, cause: Cause::Blow { body: index, other, speed } })
    };
    bodies.iter().enumerate().filter(|(_, body)| !body.fixed).filter_map(hardest).collect()
}

/// How fast a free body with this least half-extent may strike another, if falling gives them the
/// speed `fall`.
fn closing_speed(
    (body, thickness): (&Body, f64),
    other: &Body,
    fall: f64,
    scene: &Scene,
) -> Option<f64> {
    let relative = sub(body.velocity, other.velocity);
    let thrown = match (body.shape, other.shape) {
        // This gap is linear in the ball's position, so no step is too long for it.
        (Shape::Sphere { .. }, Shape::Plane { .. }) => return None,
        (_, Shape::Plane { normal }) => {
            dot(relative, math::rotate(other.orientation, normal)).abs()
        }
        _ if relative == [0.0; 3] => 0.0,
        _ => {
            // Only the speed across a plane between them counts, if they slide along that plane or
            // the other holds it still.
            let flush = FLUSH_SHARE * thickness;
            let separates = |&normal: &Vec3| {
                let gap =
                    dot(normal, sub(body.support(scale(normal, -1.0)), other.support(normal)));
                gap >= -flush && (gap <= flush || other.velocity == [0.0; 3])
            };
            let axes = Solid::of(other).axes().into_iter().chain(math::unit(scene.gravity));
            let normals = axes.flat_map(|axis| [axis, scale(axis, -1.0)]).filter(separates);
            normals.map(|normal| dot(relative, normal).abs()).fold(length(relative), f64::min)
        }
    };
    Some(length([thrown, fall, 0.0]))
}

/// How far each body falls before it lands, m; 0 if there is nothing to land on.
fn drops(scene: &Scene, collide: impl Fn(usize, usize) -> bool) -> Vec<f64> {
    let (bodies, mut drops) = (&scene.bodies, vec![0.0; scene.bodies.len()]);
    let Some(up) = math::unit(scale(scene.gravity, -1.0)) else { return drops };
    let level = math::cross(up, if up[0].abs() < 0.5 { [1.0, 0.0, 0.0] } else { [0.0, 1.0, 0.0] });
    let level = scale(level, 1.0 / length(level));
    let extents = |body: &Body| {
        let extent = |axis| [-1.0, 1.0].map(|side| dot(axis, body.support(scale(axis, side))));
        [level, math::cross(up, level), up].map(extent)
    };
    let extents: Vec<[[f64; 2]; 3]> = bodies.iter().map(extents).collect();
    let mechanisms = scene.mechanisms();
    // By mechanism: it stops once any of its bodies lands.
    let mut landings: Vec<Option<f64>> = vec![None; bodies.len()];
    let is_held = |index: usize| {
        let hangs = |spring: &super::Spring| {
            spring.target == Target::Body(index) || spring.to == SpringEnd::Body(index)
        };
        let is_locked = (0..3).all(|axis| bodies[index].locked[axis] || up[axis] == 0.0);
        mechanisms[index].is_none() || is_locked || scene.springs.iter().any(hangs)
    };
    let mut upward: Vec<usize> = (0..bodies.len()).filter(|&index| !is_held(index)).collect();
    upward.sort_by(|&a, &b| extents[a][2][0].total_cmp(&extents[b][2][0]));
    for index in upward {
        let (body, own) = (&bodies[index], extents[index]);
        let onto = |other: usize| {
            let (far, extent) = (&bodies[other], extents[other]);
            if let Shape::Plane { normal } = far.shape {
                let normal = math::rotate(far.orientation, normal);
                let lowest = body.support(scale(normal, -1.0));
                return (dot(normal, up) > 0.0).then(|| far.clearance(lowest) / dot(normal, up));
            }
            // A flat mesh has no height.
            let is_below = (extent[2][0] < own[2][0] || extent[2][1] == own[2][0])
                && (0..2).all(|n| extent[n][0] < own[n][1] && own[n][0] < extent[n][1]);
            // One that moves sideways to the other will not be there to land on.
            let stays = far.fixed || far.velocity == body.velocity;
            (is_below && stays).then(|| (own[2][0] - extent[2][1]).max(0.0) + drops[other])
        };
        let below =
            |&other: &usize| collide(index, other) && mechanisms[other] != mechanisms[index];
        let landing = &mut landings[mechanisms[index].unwrap_or(index)];
        *landing =
            (0..bodies.len()).filter(below).filter_map(onto).chain(*landing).reduce(f64::min);
        drops[index] = landing.unwrap_or(0.0).max(0.0);
    }
    drops
}
