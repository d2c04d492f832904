//! Box against box, by separating axes: six faces and nine pairs of edges.
//!
//! Along a unit axis n the gap is |n·d| − Σ aᵢ·|n·Aᵢ| − Σ bᵢ·|n·Bᵢ|, where d joins the centres, and
//! aᵢ and Aᵢ are A's half-extents and axes. The axis with the widest gap is the normal. Huynh derives
//! the fifteen cases in "Separating Axis Theorem for Oriented Bounding Boxes" (2009).

use super::super::super::algebra::{components, transposed};
use super::super::clip::{Facing, Largest};
use super::super::collider::CollisionPair;
use super::super::manifold::Manifold;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::cpu::vector::{Axes, V3};
use crate::engine::rigid::tuning::{FACE_COSINE, GAP_ULPS, HUGE, TINY};

#[inline(never)]
pub fn collide<L: Lanes>(pair: &CollisionPair<'_, L>, manifold: &mut Manifold<L>) {
    kernel!(pair.noise, {
        let CollisionPair { a, b, between, .. } = *pair;
        let turn = Axes {
            x: a.pose.axes.local(b.pose.axes.x),
            y: a.pose.axes.local(b.pose.axes.y),
            z: a.pose.axes.local(b.pose.axes.z),
        };
        let spread = Axes { x: turn.x.abs(), y: turn.y.abs(), z: turn.z.abs() };
        let offset = a.pose.axes.local(between);
        let gaps_a = offset.abs() - a.shape.size - spread.out(b.shape.size);
        let gaps_b = b.pose.axes.local(between).abs() - b.shape.size - spread.local(a.shape.size);
        let (axis_a, axis_b) = (Largest::of(gaps_a), Largest::of(gaps_b));
        let (gaps_a, gaps_b) = (axis_a.last(gaps_a), axis_b.last(gaps_b));
        let near = pair.near & gaps_a.z.max(gaps_b.z).lt(pair.margin);
        if !near.any() {
            return *manifold = Manifold::none(between);
        }
        let preference = pair.preference();
        let use_b = gaps_b.z.gt(gaps_a.z + preference);
        let gaps = gaps_a.replace(use_b, gaps_b);
        let reference = Reference { use_b, axis_a, axis_b };
        *manifold = faces(pair, &reference, near);
        manifold.touching = manifold.touching & near & gaps.x.max(gaps.y).lt(-pair.skin);

        // With one axis in common, every pair of edges repeats a face's direction.
        let largest = spread
            .x
            .x
            .max(spread.x.y)
            .max(spread.x.z)
            .max(spread.y.x.max(spread.y.y).max(spread.y.z));
        let largest = largest.max(spread.z.x.max(spread.z.y).max(spread.z.z));
        let skew = near & largest.lt(1.0 - GAP_ULPS * L::EPSILON);
        if skew.any() {
            let edges = Edges::widest(pair, &turn, offset);
            let crossing = skew & edges.gap.gt(gaps.z + preference);
            if crossing.any() {
                // Nearly flat, the deepest of the face's points is where the edges cross.
                let point = edges.manifold(pair, &turn, offset);
                let cosine = point.normal.dot(manifold.normal);
                let flat = crossing & manifold.touching & cosine.gt(FACE_COSINE);
                manifold.take(crossing & !flat, &point);
                manifold.normal = manifold.normal.replace(flat, point.normal);
                for gap in &mut manifold.gaps {
                    *gap = gap.replace(flat, *gap * cosine);
                }
            }
        }
        manifold.normal = manifold.normal.keep(near);
    })
}

/// The face that gives the normal.
struct Reference<L: Lanes> {
    use_b: L::Mask,
    axis_a: Largest<L>,
    axis_b: Largest<L>,
}

#[inline(always)]
fn faces<L: Lanes>(
    pair: &CollisionPair<'_, L>,
    choice: &Reference<L>,
    lanes: L::Mask,
) -> Manifold<L> {
    let (CollisionPair { a, b, between, .. }, use_b) = (pair, choice.use_b);
    let mut reference = Facing::on_axis(&a.pose.axes, a.shape.size, &choice.axis_a, *between);
    let mut other = Facing { axes: b.pose.axes, size: b.shape.size };
    if use_b.any() {
        let own = Facing::on_axis(&b.pose.axes, b.shape.size, &choice.axis_b, -*between);
        reference = Facing {
            axes: reference.axes.replace(use_b, &own.axes),
            size: reference.size.replace(use_b, own.size),
        };
        other = Facing {
            axes: b.pose.axes.replace(use_b, &a.pose.axes),
            size: b.shape.size.replace(use_b, a.shape.size),
        };
    }
    let normal = reference.axes.z;
    let incident = Facing::toward(&other.axes, other.size, -normal);
    let mut face = incident.face();
    face.centre += between.replace(use_b, -*between);
    let load = (pair.load_point + between.keep(!use_b), pair.loaded);
    let mut manifold = reference.clip(&face, incident.axes.z, load, pair.noise, lanes);
    manifold.normal = normal.replace(use_b, -normal);
    for corner in 0..4 {
        let on_reference = manifold.points[corner];
        let on_incident = on_reference + normal * manifold.gaps[corner] - *between;
        manifold.points[corner] = on_incident.replace(use_b, on_reference);
    }
    manifold
}

/// The pair of edges with the widest gap, in A's axes.
struct Edges<L> {
    gap: L,
    normal: V3<L>,
    /// The edges' directions, each in its own box's axes.
    along_a: V3<L>,
    along_b: V3<L>,
}

impl<L: Lanes> Edges<L> {
    #[inline(always)]
    fn widest(pair: &CollisionPair<'_, L>, turn: &Axes<L>, offset: V3<L>) -> Self {
        let zero = offset.x.zero();
        let (unit, rows) = (Axes::identity(zero), transposed(turn));
        let (units, columns) = ([unit.x, unit.y, unit.z], [turn.x, turn.y, turn.z]);
        let rows = [components(rows.x), components(rows.y), components(rows.z)];
        let (size_a, size_b) = (components(pair.a.shape.size), components(pair.b.shape.size));
        let at = components(offset);
        let mut best =
            Self { gap: zero.splat(-HUGE), normal: unit.z, along_a: unit.x, along_b: unit.x };
        for i in 0..3 {
            let (i1, i2) = ((i + 1) % 3, (i + 2) % 3);
            for j in 0..3 {
                let (j1, j2) = ((j + 1) % 3, (j + 2) % 3);
                // The axis is A's axis i crossed with B's axis j: (−q, p) on A's other two.
                let (p, q) = (rows[i1][j], rows[i2][j]);
                let length = (p * p + q * q).sqrt();
                let extent = size_a[i1] * q.abs()
                    + size_a[i2] * p.abs()
                    + size_b[j1] * rows[i][j2].abs()
                    + size_b[j2] * rows[i][j1].abs();
                let gap = ((at[i2] * p - at[i1] * q).abs() - extent) / length.max(TINY);
                let better = gap.gt(best.gap) & length.gt(L::EPSILON.sqrt() * 10.0);
                best.gap = best.gap.replace(better, gap);
                best.along_a = best.along_a.replace(better, units[i]);
                best.along_b = best.along_b.replace(better, units[j]);
            }
        }
        let along_b =
            columns[0] * best.along_b.x + columns[1] * best.along_b.y + columns[2] * best.along_b.z;
        let normal = best.along_a.cross(along_b).direction_or(unit.z);
        best.normal = normal * normal.dot(offset).sign();
        best
    }

    /// One point, where the two edges come nearest.
    #[inline(always)]
    fn manifold(&self, pair: &CollisionPair<'_, L>, turn: &Axes<L>, offset: V3<L>) -> Manifold<L> {
        let (a, b, one) = (pair.a, pair.b, V3::all(self.gap.splat(1.0)));
        let middle_a = self.normal.sign().times(a.shape.size).times(one - self.along_a);
        let middle_b =
            (-turn.local(self.normal)).sign().times(b.shape.size).times(one - self.along_b);
        let (along, apart) = (turn.out(self.along_b), middle_a - offset - turn.out(middle_b));
        let cosine = along.dot(self.along_a);
        let sine2 = (-cosine * cosine + 1.0).max(TINY);
        let half = b.shape.size.dot(self.along_b);
        let at =
            ((apart.dot(along) - cosine * apart.dot(self.along_a)) / sine2).min(half).max(-half);
        let point = b.pose.axes.out(middle_b + self.along_b * at);
        Manifold::new(a.pose.axes.out(self.normal), [point; 4], [self.gap; 4])
    }
}
