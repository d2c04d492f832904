"""PhysX's D6 joints, for what an articulation lacks: balls, loops, more drives and some locks."""

import math
from dataclasses import dataclass, field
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
    """A D6 joint."""

    joint: Any
    child: Piece
    parent: Piece | None
    # Where it acts: along the axes 0 to 2 of its frame on the parent, and about them as 3 to 5.
    axes: list[int] = field(default_factory=list)

    @property
    def drive(self) -> str:
        """sapien's name for the drive along or about x."""
        return "drive_property_x" if self.axes == [0] else "drive_property_twist"


class Ties:
    def __init__(self, built: Builder, substep: float) -> None:
        self.built, self.script, self.linkage = built, built.script, built.linkage
        self.substep = substep
        # TGS lets a D6 joint's damping act for a further share of the step in each velocity
        # iteration, so it is given that much less.
        options = built.options
        further = options["velocity_iterations"] / options["position_iterations"]
        self.overdamping = 1.0 + further if options["solver"] == "TGS" else 1.0
        # All that hold bodies, and those of them that stand for each joint and each body's locks.
        self.constraints: list[Tie] = []
        self.of_joint: dict[int, list[Tie]] = {}
        self.locks: dict[int, list[Tie]] = {}
        # By joint, the drives beside those of articulations.
        self.brakes: dict[int, Tie] = {}
        self.dampers: dict[int, Tie] = {}
        for link in self.linkage.links.values():
            self._of_link(link)
        for index in self.linkage.closures:
            joint = self.linkage.joints[index]
            self._close(index, built.holder(joint["child"]), built.holder(joint["parent"]))
        for index, body in enumerate(built.bodies):
            if any(body["locked"]) and body["motion"] == "free" and not locks_by_links(body):
                locked = (axis for axis in range(6) if body["locked"][axis])
                self.locks[index] = [self._lock(body, built.of_body[index], own) for own in locked]
                self.constraints += self.locks[index]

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
        return Tie(joint, child, parent)

    def _pins(
        self, child: Piece, parent: Piece | None, points: list[Vector], axes: Vector
    ) -> list[Tie]:
        """sapien cannot lock a D6 joint's swing. But one point held along x, y and z is a ball, a
        second further along x and held along y and z makes it a hinge, and a third makes a weld."""
        pins = [self._tie(child, parent, point, axes) for point in points]
        for number, pin in enumerate(pins):
            pin.axes = list(range(number, 3))
            for axis in pin.axes:
                self.script.call(pin.joint, f"set_limit_{'xyz'[axis]}", 0.0, 0.0)
        self.constraints += pins
        return pins

    def _weld(self, child: Piece, parent: Piece | None) -> list[Tie]:
        assert child.body is not None
        body, centre = self.built.bodies[child.body], child.start.position
        # As in `Linkage.pins`, they are as far apart as the body's mass is spread.
        apart = 2.0 * math.sqrt(max(body["inertia"]) / body["mass"])
        points = [centre, *(add(centre, scale(axis, apart)) for axis in AXES[:2])]
        return self._pins(child, parent, points, IDENTITY)

    def _close(self, index: int, child: Piece | None, parent: Piece | None) -> None:
        if not child or child.body is None:
            child, parent = parent, child
        assert child
        joint = self.linkage.joints[index]
        if joint["kind"] == "weld":
            self.of_joint[index] = self._weld(child, parent)
        else:
            pins, axes = self.linkage.pins(index), x_onto(joint["axis"])
            self.of_joint[index] = self._pins(child, parent, pins, axes)

    def _of_link(self, link: Link) -> None:
        joint, piece = self.linkage.joints[link.joint], self.built.of_joint[link.joint]
        if link.is_copy:
            self._weld(piece, self.built.of_body[link.body])
        if not is_articulated(self.linkage, link):
            self._close(link.joint, piece, self.built.holder(link.parent))
            if damping := joint["damping"] / self.overdamping:
                (pin,) = self.of_joint[link.joint]
                self.script.call(pin.joint, "set_drive_property_slerp", 0.0, damping)
                pin.axes += [3, 4, 5]

    def _beside(self, link: Link, damping: float, limit: float) -> Tie:
        """A drive that aims at rest, beside a joint of an articulation."""
        joint, piece = self.linkage.joints[link.joint], self.built.of_joint[link.joint]
        tie = self._tie(piece, piece.parent, joint["point"], x_onto(self.linkage.axis(link)))
        tie.axes = [0 if joint["kind"] == "slide" else 3]
        self.script.call(tie.joint, f"set_{tie.drive}", 0.0, damping, limit)
        return tie

    def add_damper(self, link: Link, damping: float) -> None:
        self.dampers[link.joint] = self._beside(link, damping / self.overdamping, NO_LIMIT)

    def add_brake(self, link: Link, friction: float) -> None:
        # The limit of a D6 joint's drive is an impulse.
        self.brakes[link.joint] = self._beside(link, RIGID, friction * self.substep)

    def friction(self, joint: int) -> float:
        """The limit of a joint's brake, as PhysX holds it."""
        tie = self.brakes[joint]
        return float(getattr(tie.joint, f"get_{tie.drive}")()[2] / self.substep)

    def _lock(self, body: Json, piece: Piece, axis: int) -> Tie:
        """A locked axis keeps its velocity. With none, one of translation keeps its place too."""
        tie = self._tie(piece, None, body["position"], x_onto(AXES[axis % 3]))
        rate, tie.axes = (*body["velocity"], *body["spin"])[axis], [0 if axis < 3 else 3]
        if axis < 3 and not rate:
            self.script.call(tie.joint, "set_limit_x", 0.0, 0.0)
        else:
            # The drive's spin is that of the parent against the child.
            aims = ((rate, 0.0, 0.0), ZERO) if axis < 3 else (ZERO, (-rate, 0.0, 0.0))
            self.script.call(tie.joint, f"set_{tie.drive}", 0.0, RIGID)
            self.script.call(tie.joint, "set_drive_velocity_target", *aims)
        return tie
