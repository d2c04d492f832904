"""The forces of the last substep. Those that PhysX does not report follow from a balance."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from typing import Any

from .linkage import Link
from .model import WORLD, State, Touch
from .physx_balance import Balance, Ends, Wrench
from .physx_build import Piece, locks_by_links
from .physx_contacts import Patch
from .physx_joints import Joints
from .physx_script import physx
from .physx_ties import Tie, Ties
from .vectors import AXES, ZERO, Vector, add, compose, dot, rotate, scale, sub

# How far a drive's force may be from what its gains give at the step's end, and friction from
# Coulomb's law while it slides, as shares. They matter only where the balance leaves a choice.
DRIVE_ERROR, SLIDING_ERROR = 0.5, 0.05
# Well above the speeds that the solver leaves in what sticks, m/s or rad/s.
SLIDING = 0.02


class Forces:
    def __init__(
        self,
        joints: Joints,
        ties: Ties,
        before: dict[Piece, State],
        applied: dict[Piece, tuple[Vector, Vector]],
        patches: list[Patch],
    ) -> None:
        """`before` has the state of each piece with mass, and `applied` its weight and loads."""
        self.joints, self.built, self.linkage = joints, joints.built, joints.linkage
        self.before, self.patches = before, patches
        self.balance = Balance(joints.substep)
        for piece, old in before.items():
            assert piece.body is not None
            share = 1.0 / self.linkage.pieces[piece.body]
            self.balance.open(piece, self.built.bodies[piece.body], share, old, piece.state())
            self.balance.known((piece, None), Wrench(old.position, *applied[piece]))
        self.of_patch = self._add_patches()
        # By joint: the force on what it carries as PhysX has it, or else that force's unknowns.
        self.reported: dict[int, Vector] = {}
        self.of_joint: dict[int, list[int]] = {}
        self.of_brake: dict[int, int] = {}
        opaque = self._opaque(ties)
        for index, piece in self.built.of_joint.items():
            if piece.parent:
                self._add_joint(self.linkage.links[index], piece.actor.articulation in opaque)
        self.of_tie = {tie: self._add_tie(tie) for tie in ties.constraints}
        for index, body in enumerate(self.built.bodies):
            if body["motion"] == "free" and any(body["locked"]) and locks_by_links(body):
                locked = [axis for axis in range(6) if body["locked"][axis]]
                piece = self.built.of_body[index]
                self._add_axes((piece, None), before[piece].position, WORLD.orientation, locked)
        self.values = self.balance.solve()

    def _ends(self, patch: Patch) -> tuple[Piece, Piece]:
        return self.built.of_body[patch.bodies[0]], self.built.of_body[patch.bodies[1]]

    def _velocity(self, body: int, point: Vector) -> Vector:
        piece = self.built.of_body[body]
        is_static = isinstance(piece.actor, physx.PhysxRigidStaticComponent)
        return ZERO if is_static else piece.state().velocity_at(point)

    def _add_patches(self) -> list[list[int]]:
        """With these spreads, patches share what the balance leaves open as their limits do."""
        limits: dict[Piece, float] = defaultdict(float)
        for patch in self.patches:
            for piece in self._ends(patch):
                limits[piece] += patch.coefficient * patch.load
        places = []
        for patch in self.patches:
            ends = self._ends(patch)
            self.balance.known(ends, Wrench(patch.centre, scale(patch.normal, patch.load)))
            self.balance.anchor(ends)
            variance = patch.coefficient * patch.load * min(limits[end] for end in ends)
            spread = math.sqrt(max(variance, 0.0))
            slip = sub(*(self._velocity(body, patch.centre) for body in patch.bodies))
            along = [dot(slip, own.force) for own in patch.frictions]
            speed, kinetic = math.hypot(*along), patch.kinetic * patch.load
            drag = -kinetic / speed if speed > SLIDING else 0.0
            spreads = [SLIDING_ERROR * spread if drag else spread] * 2 + [spread]
            parts = zip(patch.frictions, spreads, scale(along, drag), strict=True)
            places.append([self.balance.unknown(ends, *part) for part in parts])
        return places

    def _opaque(self, ties: Ties) -> set[Any]:
        """The articulations whose joints' forces must be inferred too.

        PhysX's report of them is wrong if a constraint acts between two of the links, and it does
        not tell a joint's friction from its other forces.
        """
        pairs = [(tie.child, tie.parent) for tie in ties.constraints]
        pairs += map(self._ends, self.patches)
        inner = [(a.actor, b.actor) for a, b in pairs if b and a.is_link and b.is_link]
        found = {a.articulation for a, b in inner if a.articulation is b.articulation}
        for index, (articulation, _) in self.joints.places.items():
            joint = self.linkage.joints[index]
            if joint["friction"] or joint["follows"] or index in ties.dampers:
                found.add(articulation)
        return found

    def _frame(self, piece: Piece | None, pose: Any) -> State:
        """A pose in a piece, in the world as it was before the substep."""
        state = (self.before.get(piece) or piece.state()) if piece else WORLD
        return state.carrying({"position": pose.p.tolist(), "orientation": pose.q.tolist()})

    def _add_axes(self, ends: Ends, point: Vector, axes: Vector, held: list[int]) -> list[int]:
        """Any force along those of a frame's axes 0 to 2, and any torque about those of 3 to 5."""
        return [self.balance.unknown(ends, _unit(point, axes, axis)) for axis in held]

    def _add_tie(self, tie: Tie) -> list[int]:
        point = self._frame(tie.child, tie.joint.pose_in_child).position
        axes = self._frame(tie.parent, tie.joint.pose_in_parent).orientation
        return self._add_axes((tie.child, tie.parent), point, axes, tie.axes)

    def _add_joint(self, link: Link, is_opaque: bool) -> None:
        index, piece = link.joint, self.built.of_joint[link.joint]
        ends = piece, None if link.parent is None else self.built.of_body[link.parent]
        actor, kind = piece.actor, self.linkage.joints[index]["kind"]
        point, axes, _, _ = self._frame(piece, actor.joint.pose_in_child)
        if not is_opaque:
            own = actor.articulation.link_incoming_joint_forces[actor.index].tolist()
            now = compose(piece.state().orientation, actor.joint.pose_in_child.q.tolist())
            self.reported[index] = rotate(now, own[:3])
            self.balance.known(ends, Wrench(point, self.reported[index], rotate(now, own[3:])))
            return
        free = {"slide": 0, "hinge": 3}.get(kind)
        held = [axis for axis in range(6) if axis != free or self.joints.is_held(index)]
        self.of_joint[index] = self._add_axes(ends, point, axes, held)
        if free is not None:
            along, (own, drive) = _unit(point, axes, free), self.joints.efforts(index)
            self.balance.unknown(ends, along, DRIVE_ERROR * abs(drive), own + drive)
            friction, rate = self.linkage.joints[index]["friction"], self.joints.rate(index)
            sliding = (SLIDING_ERROR * friction, -math.copysign(friction, rate))
            prior = sliding if abs(rate) > SLIDING else (friction, 0.0)
            self.of_brake[index] = self.balance.unknown(ends, along, *prior)

    def _sum(self, places: list[int]) -> Vector:
        forces = (scale(self.balance.unknowns[own][1].force, self.values[own]) for own in places)
        return reduce(add, forces, ZERO)

    def on_link(self, joint: int) -> Vector:
        """The force of an articulation's joint. A slide's may lack the part along its axis."""
        return self.reported.get(joint) or self._sum(self.of_joint[joint])

    def on_child(self, tie: Tie) -> Vector:
        return self._sum(self.of_tie[tie])

    def friction(self, joint: int) -> float:
        return self.values[self.of_brake[joint]]

    def touches(self) -> Iterator[Touch]:
        for patch, places in zip(self.patches, self.of_patch, strict=True):
            yield from patch.touches(*(self.values[place] for place in places))


def _unit(point: Vector, axes: Vector, axis: int) -> Wrench:
    direction = rotate(axes, AXES[axis % 3])
    return Wrench(point, direction) if axis < 3 else Wrench(point, ZERO, direction)
