"""Infers the forces that PhysX 5.3 does not report: friction, and those of D6 joints.

Over a step h, each body obeys  m Δv / h = Σ f  and  I Δω / h + ω × I ω = Σ τ.  Its weight, its
loads, its normal forces and the forces of an articulation's joints are known. That leaves A x = b,
where x has two forces and a twist for each patch, and a force for each axis of a D6 joint. Where
the balance does not determine x, patches share the force in proportion to their limits:
x = P Aᵀ (A P Aᵀ + R)⁻¹ b, the mean of x if P is its variance beforehand and R that of b.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from .gauges import NORMAL_DIGITS
from .model import WORLD, State, Touch, times_inertia
from .physx_build import Builder, Piece, locks_by_links
from .physx_ties import Tie, Ties
from .vectors import AXES, ZERO, Vector, add, compose, cross, dot, rotate, scale, sub, z_onto

# The errors of a balance, as shares of the forces in it. That of an actor's forces is rounding.
# PhysX's friction acts at anchors near the points, and a link's velocity is of its new pose.
FORCE_ERROR, TORQUE_ERROR, LINK_ERROR = 1e-5, 1e-2, 1e-3
# Of single precision.
EPSILON = 2.0**-23
# A joint may exert any force. This many times all others on its bodies stands for that.
ANY_FORCE = 1e2


def state_of(actor: Any) -> State:
    pose = actor.entity_pose
    velocities = actor.linear_velocity.tolist(), actor.angular_velocity.tolist()
    return State(pose.p.tolist(), pose.q.tolist(), *velocities)


def mean_friction(one: Any, other: Any) -> float:
    """The static coefficient between two shapes."""
    return (
        float(one.physical_material.static_friction + other.physical_material.static_friction) / 2
    )


def incoming(piece: Piece) -> tuple[Vector, Vector]:
    """The force and the torque of an articulation's joint on this link, in world axes."""
    link = piece.actor
    own = link.articulation.link_incoming_joint_forces[link.index].tolist()
    axes = link.joint.global_pose.q.tolist()
    return rotate(axes, own[:3]), rotate(axes, own[3:])


class Patch(NamedTuple):
    """The loaded points of two shapes that have one normal, which points at the first."""

    bodies: tuple[int, int]
    normal: Vector
    coefficient: float
    points: list[tuple[Vector, float]]


def patches_of(system: Any, owners: dict[Any, int]) -> list[Patch]:
    patches: list[Patch] = []
    for contact in system.get_contacts():
        found: dict[tuple[float, ...], Patch] = {}
        for point in contact.points:
            normal = point.normal.tolist()
            if (load := dot(point.impulse.tolist(), normal) / system.timestep) > 0.0:
                facing = tuple(round(own, NORMAL_DIGITS) for own in normal)
                if facing not in found:
                    a, b = (owners[actor] for actor in contact.bodies)
                    found[facing] = Patch((a, b), normal, mean_friction(*contact.shapes), [])
                found[facing].points.append((point.position.tolist(), load))
        patches += found.values()
    return patches


class Unknown(NamedTuple):
    """A multiple of a force at a point and of a torque, on one piece and against another."""

    ends: tuple[Piece | None, Piece | None]
    point: Vector
    force: Vector
    torque: Vector


class Balance:
    """Of the last substep."""

    def __init__(
        self,
        built: Builder,
        ties: Ties,
        before: dict[Piece, State],
        applied: dict[Piece, tuple[Vector, Vector]],
        patches: list[Patch],
    ) -> None:
        self.built, self.before, self.patches = built, before, patches
        self.step = ties.substep
        self.rows = {piece: row for row, piece in enumerate(applied)}
        # For each piece: what the unknowns must add up to, the size of its forces, and its own.
        self.missing = [[0.0] * 6 for _ in applied]
        self.sizes = [np.finfo(np.float32).tiny.item()] * len(applied)
        self.radii = [0.0] * len(applied)
        self.unknowns: list[Unknown] = []
        self.variances: list[float] = []
        for piece, wrench in applied.items():
            self._add_piece(piece, *wrench)
        self.jointed = {own for own in applied if own.body in built.linkage.jointed}
        for piece in (piece for piece in built.of_joint.values() if piece.parent):
            self._add_joint(piece)
        self.limits: dict[Piece | None, float] = {}
        self.measures = [self._add_loads(patch) for patch in patches]
        for patch, measures in zip(patches, self.measures, strict=True):
            self._add_friction(patch, *measures)
        self.of_tie = {tie: self._add_tie(tie) for tie in ties.all}
        for piece in applied:
            self._add_locks(piece)
        self.values = self._solve()

    def _exert(self, piece: Piece | None, point: Vector, force: Vector, torque: Vector) -> None:
        if piece in self.rows:
            row, wrench = self.rows[piece], self._wrench(piece, point, force, torque)
            self.missing[row] = [a - b for a, b in zip(self.missing[row], wrench, strict=True)]
            self.sizes[row] += math.hypot(*force) + math.hypot(*torque) / self.radii[row]

    def _wrench(self, piece: Piece, point: Vector, force: Vector, torque: Vector) -> Vector:
        return (*force, *add(torque, cross(sub(point, self.before[piece].position), force)))

    def _add_piece(self, piece: Piece, force: Vector, torque: Vector) -> None:
        assert piece.body is not None
        body, row = self.built.bodies[piece.body], self.rows[piece]
        share, old, new = (
            1.0 / self.built.linkage.pieces[piece.body],
            self.before[piece],
            state_of(piece.actor),
        )
        self.radii[row] = math.sqrt(max(body["inertia"]) / body["mass"])

        def momentum(spin: Vector) -> Vector:
            return rotate(old.orientation, times_inertia(body, old.direction(scale(spin, share))))

        linear = scale(sub(new.velocity, old.velocity), share * body["mass"] / self.step)
        angular = momentum(scale(sub(new.spin, old.spin), 1.0 / self.step))
        angular = add(angular, cross(old.spin, momentum(old.spin)))
        self._exert(piece, old.position, force, torque)
        self._exert(piece, old.position, scale(linear, -1.0), scale(angular, -1.0))
        rounding = EPSILON * share * body["mass"] * math.hypot(*new.velocity) / self.step
        self.sizes[row] += rounding / FORCE_ERROR

    def _add_joint(self, piece: Piece) -> None:
        force, torque = incoming(piece)
        old, parent = self.before[piece], piece.parent
        point = add(
            old.position, rotate(old.orientation, piece.actor.joint.pose_in_child.p.tolist())
        )
        while parent and parent.body is None:
            parent = parent.parent
        self._exert(piece, point, force, torque)
        self._exert(parent, point, scale(force, -1.0), scale(torque, -1.0))

    def _ends(self, patch: Patch) -> tuple[Piece, Piece]:
        return self.built.of_body[patch.bodies[0]], self.built.of_body[patch.bodies[1]]

    def _add_loads(self, patch: Patch) -> tuple[float, Vector, float]:
        """Returns the patch's load, its centre of pressure, and its radius of gyration."""
        load = sum(own for _, own in patch.points)
        centre = [sum(point[i] * own for point, own in patch.points) / load for i in range(3)]
        square = sum(math.dist(point, centre) ** 2 * own for point, own in patch.points) / load
        for piece, sign in zip(self._ends(patch), (1.0, -1.0), strict=True):
            self._exert(piece, centre, scale(patch.normal, sign * load), ZERO)
            self.limits[piece] = self.limits.get(piece, 0.0) + patch.coefficient * load
        return load, centre, math.sqrt(square) if len(patch.points) > 1 else 0.0

    def _add_friction(self, patch: Patch, load: float, centre: Vector, radius: float) -> None:
        ends, axes = self._ends(patch), z_onto(patch.normal)
        self.unknowns += [Unknown(ends, centre, rotate(axes, axis), ZERO) for axis in AXES[:2]]
        self.unknowns.append(Unknown(ends, centre, ZERO, scale(patch.normal, radius)))
        self.variances += [patch.coefficient * load * min(self.limits[end] for end in ends)] * 3

    def _add_free(self, unknown: Unknown) -> None:
        rows = [self.rows[end] for end in unknown.ends if end in self.rows]
        size = max(self.sizes[row] for row in rows)
        if not any(unknown.force):
            size *= max(self.radii[row] for row in rows)
        self.unknowns.append(unknown)
        self.variances.append((ANY_FORCE * size) ** 2)

    def _add_tie(self, tie: Tie) -> range:
        first, ends = len(self.unknowns), (tie.child, tie.parent)
        child = self.before[tie.child]
        point = add(child.position, rotate(child.orientation, tie.joint.pose_in_child.p.tolist()))
        parent = tie.parent.actor.entity_pose.q.tolist() if tie.parent else WORLD.orientation
        if tie.parent in self.before:
            parent = self.before[tie.parent].orientation
        axes = compose(parent, tie.joint.pose_in_parent.q.tolist())
        for axis in tie.forces:
            self._add_free(Unknown(ends, point, rotate(axes, AXES[axis]), ZERO))
        for axis in tie.torques:
            self._add_free(Unknown(ends, point, ZERO, rotate(axes, AXES[axis])))
        return range(first, len(self.unknowns))

    def _add_locks(self, piece: Piece) -> None:
        assert piece.body is not None
        body, centre = self.built.bodies[piece.body], self.before[piece].position
        if any(body["locked"]) and locks_by_links(body) and piece is self.built.of_body[piece.body]:
            for axis in (axis for axis in range(6) if body["locked"][axis]):
                wrench = (AXES[axis], ZERO) if axis < 3 else (ZERO, AXES[axis - 3])
                self._add_free(Unknown((piece, None), centre, *wrench))

    def _solve(self) -> list[float]:
        if not self.unknowns:
            return []
        matrix = np.zeros((len(self.rows), 6, len(self.unknowns)))
        for column, (ends, *wrench) in enumerate(self.unknowns):
            for end, sign in zip(ends, (1.0, -1.0), strict=True):
                if end in self.rows:
                    matrix[self.rows[end], :, column] = self._wrench(end, *wrench)
                    matrix[self.rows[end], :, column] *= sign
        errors = np.array(
            [
                [size * (LINK_ERROR if piece in self.jointed else FORCE_ERROR)] * 3
                + [size * radius * TORQUE_ERROR] * 3
                for piece, size, radius in zip(self.rows, self.sizes, self.radii, strict=True)
            ]
        ).ravel()
        spreads = np.sqrt(np.maximum(self.variances, 0.0))
        # In units of the errors and the spreads, x makes |A x − b|² + |x|² least.
        scaled = matrix.reshape(len(errors), -1) * spreads / errors[:, None]
        stacked = np.vstack([scaled, np.eye(len(spreads))])
        wanted = np.concatenate([np.ravel(self.missing) / errors, np.zeros(len(spreads))])
        return list((np.linalg.lstsq(stacked, wanted, rcond=None)[0] * spreads).tolist())

    def force(self, tie: Tie) -> Vector:
        """What a D6 joint exerted on its child."""
        total = ZERO
        for column in self.of_tie[tie]:
            total = add(total, scale(self.unknowns[column].force, self.values[column]))
        return total

    def effort(self, tie: Tie) -> float:
        """The same along the one axis of a brake."""
        return self.values[self.of_tie[tie][0]]

    def touches(self) -> Iterator[Touch]:
        """A patch's force is spread over its points by their loads, and its twist by their arms."""
        for number, (patch, (load, centre, radius)) in enumerate(
            zip(self.patches, self.measures, strict=True)
        ):
            first, second, twist = self.values[3 * number : 3 * number + 3]
            tangents = [own.force for own in self.unknowns[3 * number : 3 * number + 2]]
            force = add(scale(tangents[0], first), scale(tangents[1], second))
            for point, own in patch.points:
                around = scale(
                    cross(patch.normal, sub(point, centre)), twist / radius if radius else 0.0
                )
                friction = scale(add(force, around), own / load)
                yield Touch(patch.bodies, point, patch.normal, own, friction, patch.coefficient)
