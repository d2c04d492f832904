"""PhysX's D6 joints, for what an articulation lacks: balls, loops, dry friction and some locks."""

import math
from dataclasses import dataclass
from typing import Any

from .linkage import Link
from .model import Json
from .physx_build import Builder, Piece, is_articulated, locks_by_links
from .physx_script import Pose, physx, x_onto
from .vectors import AXES, IDENTITY, ZERO, Vector, add, scale

# A drive with this damping reaches its velocity in a step, or else exerts its limit. SI units.
RIGID = 1e15
# What sapien takes for a drive with no limit.
NO_LIMIT = 3.4028234663852886e38


@dataclass(eq=False)
class Tie:
    """A D6 joint, and the axes of its frame on the parent along and about which it acts."""

    joint: Any
    child: Piece
    parent: Piece | None
    forces: tuple[int, ...] = ()
    torques: tuple[int, ...] = ()


class Ties:
    def __init__(self, built: Builder, substep: float) -> None:
        self.built, self.script, self.linkage = built, built.script, built.linkage
        self.substep = substep
        # TGS lets a D6 joint's damping act for a further share of the step in each velocity
        # iteration, so it is given that much less.
        options = built.options
        further = options["velocity_iterations"] / options["position_iterations"]
        self.overdamping = 1.0 + further if options["solver"] == "TGS" else 1.0
        self.all: list[Tie] = []
        # By joint: those that stand for it, and the one that is its dry friction.
        self.holding: dict[int, list[Tie]] = {}
        self.brakes: dict[int, Tie] = {}
        # By body.
        self.locks: dict[int, list[Tie]] = {}
        for link in self.linkage.links.values():
            self._of_link(link)
        for index in self.linkage.closures:
            joint = self.linkage.joints[index]
            self.holding[index] = self._close(
                index, *map(self._end, (joint["child"], joint["parent"]))
            )
        for index, body in enumerate(built.bodies):
            if any(body["locked"]) and body["motion"] == "free" and not locks_by_links(body):
                self.locks[index] = self._lock(body, built.of_body[index])

    def _end(self, body: int | None) -> Piece | None:
        if body is None or self.built.bodies[body]["motion"] == "static":
            return None
        return self.built.of_body[body]

    def _tie(self, child: Piece, parent: Piece | None, point: Vector, axes: Vector) -> Tie:
        joint = self.script.new("joint", physx, "PhysxDriveComponent", child.actor)
        if parent:
            self.script.set(joint, parent=parent.actor)
        self.script.set(
            joint,
            pose_in_parent=parent.anchor(point, axes) if parent else Pose(point, axes),
            pose_in_child=child.anchor(point, axes),
        )
        self.script.call(self.script.get(child.actor, "entity"), "add_component", joint)
        self.all.append(Tie(joint, child, parent))
        return self.all[-1]

    def _pins(
        self, child: Piece, parent: Piece | None, points: list[Vector], axes: Vector
    ) -> list[Tie]:
        """sapien cannot lock a D6 joint's swing. But one point held along x, y and z is a ball, a
        second further along x and held along y and z makes it a hinge, and a third makes a weld."""
        pins = [self._tie(child, parent, point, axes) for point in points]
        for number, pin in enumerate(pins):
            pin.forces = (0, 1, 2)[number:]
            for axis in pin.forces:
                self.script.call(pin.joint, f"set_limit_{'xyz'[axis]}", 0.0, 0.0)
        return pins

    def _weld(self, child: Piece, parent: Piece | None) -> list[Tie]:
        assert child.body is not None
        body, centre = self.built.bodies[child.body], child.start.position
        # As in `Linkage.pins`, they are as far apart as the body's mass is spread.
        apart = 2.0 * math.sqrt(max(body["inertia"]) / body["mass"])
        points = [centre, *(add(centre, scale(axis, apart)) for axis in AXES[:2])]
        return self._pins(child, parent, points, IDENTITY)

    def _close(self, index: int, child: Piece | None, parent: Piece | None) -> list[Tie]:
        if not child or child.body is None:
            child, parent = parent, child
        assert child
        joint = self.linkage.joints[index]
        if joint["kind"] == "weld":
            return self._weld(child, parent)
        return self._pins(child, parent, self.linkage.pins(index), x_onto(joint["axis"]))

    def _of_link(self, link: Link) -> None:
        joint, piece = self.linkage.joints[link.joint], self.built.of_joint[link.joint]
        if link.is_copy:
            self._weld(piece, self.built.of_body[link.body])
        if not is_articulated(self.linkage, link):
            (pin,) = self.holding[link.joint] = self._close(
                link.joint, piece, self._end(link.parent)
            )
            if joint["damping"]:
                damping = joint["damping"] / self.overdamping
                self.script.call(pin.joint, "set_drive_property_slerp", 0.0, damping)
                pin.torques = (0, 1, 2)
        elif joint["friction"]:
            # The limit of a D6 joint's drive is an impulse.
            self.brakes[link.joint] = self.damper(link, RIGID, joint["friction"] * self.substep)

    def damper(self, link: Link, damping: float, limit: float = NO_LIMIT) -> Tie:
        """A drive that aims at rest, beside a joint of an articulation."""
        joint, piece = self.linkage.joints[link.joint], self.built.of_joint[link.joint]
        tie = self._tie(piece, piece.parent, joint["point"], x_onto(self.linkage.axis(link)))
        tie.forces, tie.torques = ((0,), ()) if joint["kind"] == "slide" else ((), (0,))
        self.script.call(tie.joint, _setter(tie), 0.0, damping / self.overdamping, limit)
        return tie

    def friction(self, joint: int) -> float:
        """The limit of a joint's brake, as PhysX holds it."""
        tie = self.brakes[joint]
        return float(getattr(tie.joint, _setter(tie).replace("set", "get"))()[2] / self.substep)

    def _lock(self, body: Json, piece: Piece) -> list[Tie]:
        """A locked axis keeps its velocity. With none, one of translation keeps its place too."""
        ties = []
        for axis in (axis for axis in range(6) if body["locked"][axis]):
            tie = self._tie(piece, None, body["position"], x_onto(AXES[axis % 3]))
            rate = (*body["velocity"], *body["spin"])[axis]
            tie.forces, tie.torques = ((0,), ()) if axis < 3 else ((), (0,))
            if axis < 3 and not rate:
                self.script.call(tie.joint, "set_limit_x", 0.0, 0.0)
            else:
                self.script.call(tie.joint, _setter(tie), 0.0, RIGID)
                aim = [(rate, 0.0, 0.0), ZERO]
                self.script.call(
                    tie.joint, "set_drive_velocity_target", *(aim if axis < 3 else aim[::-1])
                )
            ties.append(tie)
        return ties


def _setter(tie: Tie) -> str:
    return "set_drive_property_x" if tie.forces else "set_drive_property_twist"
