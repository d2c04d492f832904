"""Gives the joints of PhysX's articulations their limits, drives, efforts and couplings."""

import math
from typing import Any

import numpy as np

from .linkage import Link
from .model import Json, Unsupported, times_inertia
from .physx_build import Builder, Piece
from .physx_ties import NO_LIMIT, Ties
from .vectors import cross, dot, sub

NO_DRIVE: Json = {"stiffness": 0.0, "damping": 0.0, "position": 0.0, "velocity": 0.0, "limit": None}

# PhysX solves a tendon joint by joint, which skews the ratio of its two forces by about its
# stiffness × h² × the difference of the joints' inverse inertias, where h is an iteration's step.
TENDON_SKEW = 0.01
# That difference is taken to be at least this share of the larger, since both are estimates.
LEAST_DIFFERENCE = 0.01


def is_limited(joint: Json) -> bool:
    """A joint has one drive. Its own spring and damping are part of that, unless it has a limit."""
    return (joint["drive"] or NO_DRIVE)["limit"] is not None


class Joints:
    def __init__(self, built: Builder, substep: float) -> None:
        """Sets what PhysX takes only before an articulation is in a scene."""
        self.built, self.script, self.linkage = built, built.script, built.linkage
        self.substep = substep
        # The hinges and slides, by the scene's index.
        self.own = {
            index: self.script.get(piece.actor, "joint")
            for index, piece in built.of_joint.items()
            if piece.rate is not None
        }
        for index, own in self.own.items():
            joint = self.linkage.joints[index]
            if joint["limits"]:
                self.script.set(own, limits=[joint["limits"]])
            if joint["armature"]:
                self.script.set(own, armature=[joint["armature"]])
            if any(gains := self._gains(joint)):
                limit = joint["drive"]["limit"] if is_limited(joint) else NO_LIMIT
                self.script.call(own, "set_drive_properties", *gains, limit)
            if joint["follows"]:
                self._couple(index, joint["follows"]["joint"], joint["follows"]["ratio"])
        # For each joint, its articulation and its coordinate's place there.
        self.places: dict[int, tuple[Any, int]] = {}
        # For each articulation, along its coordinates: the efforts, and the stiffness and the rest
        # of the springs that are not part of a drive.
        self.forces: dict[Any, Any] = {}
        self.pending: set[Any] = set()
        self.sprung: set[Any] = set()

    def start(self, ties: Ties) -> None:
        """Sets the rest, in the scene."""
        joint_of = {piece: index for index, piece in self.built.of_joint.items()}
        for articulation, pieces in self.built.articulations().items():
            forces = self.forces[articulation] = np.zeros((3, len(pieces)))
            for place, index in enumerate(map(joint_of.get, pieces)):
                if index is None:
                    continue
                self.places[index], joint = (articulation, place), self.linkage.joints[index]
                forces[0, place] = joint["effort"]
                if is_limited(joint):
                    forces[1:, place] = joint["stiffness"], joint["rest"]
                    if joint["damping"]:
                        ties.damper(self.linkage.links[index], joint["damping"])
                drive = joint["drive"] or NO_DRIVE
                for method, target in self._targets(joint, drive["position"], drive["velocity"]):
                    self.script.call(self.own[index], method, target)
            if forces[1].any():
                self.sprung.add(articulation)
            elif forces[0].any():
                self.script.set(articulation, qf=forces[0].tolist())

    @staticmethod
    def _gains(joint: Json) -> list[float]:
        drive, share = joint["drive"] or NO_DRIVE, 0.0 if is_limited(joint) else 1.0
        return [drive[gain] + share * joint[gain] for gain in ("stiffness", "damping")]

    def _targets(self, joint: Json, position: float, rate: float) -> list[tuple[str, float]]:
        """Those at which the one drive exerts what the scene's drive, spring and damping do."""
        drive, (stiffness, damping) = joint["drive"] or NO_DRIVE, self._gains(joint)
        targets = []
        if stiffness:
            share = drive["stiffness"] / stiffness
            targets.append(("set_drive_target", share * position + (1.0 - share) * joint["rest"]))
        if damping:
            targets.append(("set_drive_velocity_target", rate * drive["damping"] / damping))
        return targets

    def actuate(self, index: int, effort: float, position: float, rate: float) -> None:
        articulation, place = self.places[index]
        if self.forces[articulation][0, place] != effort:
            self.forces[articulation][0, place] = effort
            self.pending.add(articulation)
        for method, target in self._targets(self.linkage.joints[index], position, rate):
            getattr(self.own[index], method)(target)

    def exert(self) -> None:
        """Call it before each substep. PhysX keeps a joint's force until it gets another."""
        for articulation in self.pending | self.sprung:
            effort, stiffness, rest = self.forces[articulation]
            articulation.qf = effort + stiffness * (rest - articulation.qpos)
        self.pending.clear()

    def _couple(self, follower: int, leader: int, ratio: float) -> None:
        """A stiff tendon, as in sapien's own mimic joints. It runs along the links between them."""
        ends = [self.built.of_joint[index] for index in (follower, leader)]
        paths = [_ancestors(piece) for piece in ends]
        root = next((own for own in paths[0][1:] if own in paths[1][1:]), None)
        name = self.linkage.joints[follower]["name"]
        if not root:
            raise Unsupported(f"PhysX couples only the joints of one articulation, unlike `{name}`")
        chain = list(dict.fromkeys(own for path in paths for own in path[path.index(root) :: -1]))
        if any(piece.rate is None for piece in chain[1:]):
            raise Unsupported(f"sapien's tendons cannot pass the weld that leads to `{name}`")
        shares = [{ends[0]: 1.0, ends[1]: -ratio}.get(piece, 0.0) for piece in chain]
        first, second = (1.0 / self._inertia(self.linkage.links[own]) for own in (follower, leader))
        difference = max(abs(first - second), LEAST_DIFFERENCE * max(first, second))
        step = self.substep / self.built.options["position_iterations"]
        stiffness = TENDON_SKEW / (step**2 * difference * max(1.0, ratio**2))
        articulation = self.script.get(root.actor, "articulation")
        links = [piece.actor for piece in chain]
        self.script.call(
            articulation, "create_fixed_tendon", links, shares, shares, 0.0, 0.0, stiffness
        )

    def _inertia(self, link: Link) -> float:
        """Along a joint at the start, if its parent were still and all that it carries rigid."""
        joint = self.linkage.joints[link.joint]
        total: float = joint["armature"]
        for own in self.linkage.below([link]):
            body, start = self.linkage.bodies[own.body], self.linkage.start(own.body)
            inertia = body["mass"]
            if joint["kind"] == "hinge":
                axis, arm = start.direction(joint["axis"]), sub(start.position, joint["point"])
                inertia *= math.hypot(*cross(arm, joint["axis"])) ** 2
                inertia += dot(axis, times_inertia(body, axis))
            total += inertia / self.linkage.pieces[own.body]
        return total

    def properties(self, index: int) -> Json:
        own, joint = self.own[index], self.linkage.joints[index]
        found = {"armature": float(own.armature[0])}
        limits = {"limits": own.limits[0].tolist()} if joint["limits"] else {}
        gains = {} if joint["drive"] else {"stiffness": own.stiffness, "damping": own.damping}
        return found | limits | gains

    def position(self, index: int) -> float:
        articulation, place = self.places[index]
        return float(articulation.qpos[place])


def _ancestors(piece: Piece) -> list[Piece]:
    """The link, its parent, and so on to the root."""
    path = [piece]
    while parent := path[-1].parent:
        path.append(parent)
    return path
