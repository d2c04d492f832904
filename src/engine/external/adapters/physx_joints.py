"""Gives the joints of PhysX's articulations their limits, drives, friction and efforts.

Such a joint has one drive, and no other spring or damper. Its `friction` is a share of all that it
carries, so it stays 0, and dry friction is a drive that aims at rest with a limited force.
"""

from typing import Any

import numpy as np

from .model import Json
from .physx_build import Builder
from .physx_tendons import couple
from .physx_ties import NO_LIMIT, RIGID, Ties

NO_DRIVE: Json = {"stiffness": 0.0, "damping": 0.0, "position": 0.0, "velocity": 0.0, "limit": None}

# A joint that is this near its limit may be pressing on it, rad or m.
AT_LIMIT = 1e-4


def _drive_is_brake(joint: Json) -> bool:
    """Otherwise a D6 joint is, which PhysX solves less well within an articulation."""
    return bool(joint["friction"]) and not joint["drive"] and not joint["stiffness"]


def _drive(joint: Json) -> Json:
    brake = NO_DRIVE | {"damping": RIGID, "limit": joint["friction"]}
    return brake if _drive_is_brake(joint) else joint["drive"] or NO_DRIVE


def _gains(joint: Json) -> list[float]:
    """The joint's own spring and damping add to its drive's, unless that has a limit."""
    drive = _drive(joint)
    share = 1.0 if drive["limit"] is None else 0.0
    return [drive[gain] + share * joint[gain] for gain in ("stiffness", "damping")]


def _targets(joint: Json, position: float, rate: float) -> list[tuple[str, float]]:
    """The calls that make a drive of those gains exert the sum of its parts."""
    drive, (stiffness, damping), calls = joint["drive"] or NO_DRIVE, _gains(joint), []
    if stiffness:
        share = drive["stiffness"] / stiffness
        calls.append(("set_drive_target", share * position + (1.0 - share) * joint["rest"]))
    if drive["damping"]:
        calls.append(("set_drive_velocity_target", rate * drive["damping"] / damping))
    return calls


class Joints:
    def __init__(self, built: Builder, substep: float) -> None:
        """Sets what PhysX takes only before an articulation is in a scene."""
        self.built, self.script, self.linkage = built, built.script, built.linkage
        self.substep = substep
        # The hinges and slides, by the scene's index, and the targets of the scene's drives.
        self.own = {
            index: self.script.get(piece.actor, "joint")
            for index, piece in built.of_joint.items()
            if piece.rate is not None
        }
        self.aims: dict[int, tuple[float, float]] = {}
        for index in self.own:
            self._equip(index)
        # For each joint, its articulation and its coordinate's place there.
        self.places: dict[int, tuple[Any, int]] = {}
        # For each articulation, along its coordinates: the efforts, and the stiffness and the rest
        # of the springs that are not part of a drive.
        self.forces: dict[Any, Any] = {}
        # Those with such springs, and those whose efforts have changed.
        self.sprung: set[Any] = set()
        self.pending: set[Any] = set()

    def _equip(self, index: int) -> None:
        own, joint = self.own[index], self.linkage.joints[index]
        if joint["limits"]:
            self.script.set(own, limits=[joint["limits"]])
        if joint["armature"]:
            self.script.set(own, armature=[joint["armature"]])
        drive = _drive(joint)
        if any(gains := _gains(joint)):
            limit = NO_LIMIT if drive["limit"] is None else drive["limit"]
            self.script.call(own, "set_drive_properties", *gains, limit)
        self.aims[index] = drive["position"], drive["velocity"]
        if joint["follows"]:
            couple(self.built, index, self.substep)

    def start(self, ties: Ties) -> None:
        """Sets the rest, in the scene."""
        joint_of = {piece: index for index, piece in self.built.of_joint.items()}
        for articulation, pieces in self.built.articulations().items():
            forces = self.forces[articulation] = np.zeros((3, len(pieces)))
            for place, index in enumerate(map(joint_of.get, pieces)):
                if index is not None:
                    self.places[index] = articulation, place
                    forces[:, place] = self._start(index, ties)
            if forces[1].any():
                self.sprung.add(articulation)
            elif forces[0].any():
                self.script.set(articulation, qf=forces[0].tolist())

    def _start(self, index: int, ties: Ties) -> tuple[float, float, float]:
        """Returns the joint's part of `forces`."""
        joint, link = self.linkage.joints[index], self.linkage.links[index]
        for method, target in _targets(joint, *self.aims[index]):
            self.script.call(self.own[index], method, target)
        if joint["friction"] and not _drive_is_brake(joint):
            ties.add_brake(link, joint["friction"])
        if _drive(joint)["limit"] is None:
            return joint["effort"], 0.0, 0.0
        if joint["damping"]:
            ties.add_damper(link, joint["damping"])
        return joint["effort"], joint["stiffness"], joint["rest"]

    def actuate(self, index: int, effort: float, position: float, rate: float) -> None:
        articulation, place = self.places[index]
        if self.forces[articulation][0, place] != effort:
            self.forces[articulation][0, place] = effort
            self.pending.add(articulation)
        self.aims[index] = position, rate
        for method, target in _targets(self.linkage.joints[index], position, rate):
            getattr(self.own[index], method)(target)

    def exert(self) -> None:
        """Call it before each substep. PhysX keeps a joint's force until it gets another."""
        for articulation in self.pending | self.sprung:
            effort, stiffness, rest = self.forces[articulation]
            articulation.qf = effort + stiffness * (rest - articulation.qpos)
        self.pending.clear()

    def properties(self, index: int, ties: Ties) -> Json:
        own, joint = self.own[index], self.linkage.joints[index]
        found = {"armature": float(own.armature[0])}
        if joint["limits"]:
            found["limits"] = own.limits[0].tolist()
        if joint["friction"]:
            found["friction"] = own.force_limit if _drive_is_brake(joint) else ties.friction(index)
        if _drive(joint) is NO_DRIVE:
            found |= {"stiffness": own.stiffness, "damping": own.damping}
        return found

    def position(self, index: int) -> float:
        articulation, place = self.places[index]
        return float(articulation.qpos[place])

    def rate(self, index: int) -> float:
        articulation, place = self.places[index]
        return float(articulation.qvel[place])

    def is_held(self, index: int) -> bool:
        """Whether a limit or a coupling may have exerted a force along the joint."""
        joint, q = self.linkage.joints[index], self.position(index)
        stopped = (
            joint["limits"]
            and not joint["limits"][0] + AT_LIMIT < q < joint["limits"][1] - AT_LIMIT
        )
        return bool(stopped or joint["follows"]) or index in self.linkage.leaders

    def efforts(self, index: int) -> tuple[float, float]:
        """By their laws at the step's end: the joint's own forces but friction, and its drive's."""
        (articulation, place), joint = self.places[index], self.linkage.joints[index]
        q, rate = self.position(index), self.rate(index)
        own = float(self.forces[articulation][0, place]) + joint["stiffness"] * (joint["rest"] - q)
        own -= joint["damping"] * rate + joint["armature"] * float(articulation.qacc[place])
        drive, (position, velocity) = joint["drive"] or NO_DRIVE, self.aims[index]
        force = drive["stiffness"] * (position - q) + drive["damping"] * (velocity - rate)
        limit = NO_LIMIT if drive["limit"] is None else drive["limit"]
        return own, min(max(force, -limit), limit)
