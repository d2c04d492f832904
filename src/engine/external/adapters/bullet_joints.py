"""Gives PyBullet's joints their limits, friction and gears, closes loops, and reads them."""

import pybullet

from .bullet_build import Builder, Piece
from .bullet_servo import Servo
from .linkage import Link
from .model import WORLD, Json
from .vectors import ZERO, Vector, add, inverse, rotate, scale, w_first, w_last

# Limits and constraints give way at a force, which by default is that of a small robot. N or N·m.
UNYIELDING = 1e20


class Joints:
    def __init__(self, built: Builder, scene: Json) -> None:
        self.built, self.script, self.linkage = built, built.script, built.linkage
        self.dt: float = scene["dt"]
        self.substeps: int = built.options["substeps"]
        self.servos: dict[int, Servo] = {}
        for link in self.linkage.links.values():
            self._start(link)
        for index in sorted(self.linkage.with_coordinate - self.linkage.links.keys()):
            self._start_of_file(index)
        # `getJointInfo` answers from a copy, which this brings up to date.
        self.script.unrecorded("syncBodyInfo")
        self.closures = {index: self._close(index) for index in self.linkage.closures}

    def _start(self, link: Link) -> None:
        joint, piece = self.linkage.joints[link.joint], self.built.of_joint[link.joint]
        if link.is_copy:
            self._tie(pybullet.JOINT_FIXED, piece, self.built.of_body[link.body], piece.centre)
        rates = self.linkage.rates(link)
        if joint["kind"] == "ball":
            straight, spin = (0.0, 0.0, 0.0, 1.0), piece.frame.direction(rates)
            self.script("resetJointStateMultiDof", *piece.place, straight, spin)
        elif rates:
            self.script("resetJointState", *piece.place, 0.0, rates[0])
            self._equip(link.joint, joint, piece.place)

    def _start_of_file(self, index: int) -> None:
        """The loader has set its limits and its damping, but it skips friction and `<mimic>`."""
        joint, place = self.linkage.joints[index], self._place(index)
        if joint["kind"] in ("hinge", "slide"):
            if start := joint["source"]["start"]:
                self.script("resetJointState", *place, start)
            self._equip(index, joint | {"limits": None, "damping": 0.0}, place)

    def _origin(self, joint: int) -> float:
        """The engine's coordinate where the scene's is 0."""
        return float(self.linkage.joints[joint].get("source", {}).get("start", 0.0))

    def actuate(self, joint: int, effort: float, position: float, rate: float) -> None:
        servo = self.servos[joint]
        servo.effort, servo.position, servo.velocity = effort, position + self._origin(joint), rate

    def _equip(self, index: int, joint: Json, place: tuple[int, int]) -> None:
        if joint["limits"]:
            lower, upper = joint["limits"]
            limits = {"jointLowerLimit": lower, "jointUpperLimit": upper}
            self.script("changeDynamics", *place, **limits, jointLimitForce=UNYIELDING)
        if joint["damping"]:
            self.script("changeDynamics", *place, jointDamping=joint["damping"])
        if joint["friction"]:
            brake = {"targetVelocity": 0.0, "force": joint["friction"] / self.substeps}
            self.script("setJointMotorControl2", *place, pybullet.VELOCITY_CONTROL, **brake)
        if follows := joint["follows"]:
            ends = (*place, *self.built.of_joint[follows["joint"]].place)
            gear = self.script(
                "createConstraint", *ends, pybullet.JOINT_GEAR, (1, 0, 0), ZERO, ZERO
            )
            # Bullet reads a ratio of zero as none given.
            ratio = -follows["ratio"] or 1.0 / UNYIELDING
            own = {"gearRatio": ratio, "maxForce": UNYIELDING, "erp": 1.0}
            if offset := self._origin(index) + ratio * self._origin(follows["joint"]):
                own["relativePositionTarget"] = offset
            self.script("changeConstraint", gear, **own)
        if joint["effort"] or joint["stiffness"] or joint["drive"] or index in self.linkage.driven:
            servo = Servo(
                *place, self.dt, self.substeps, joint["effort"], joint["stiffness"], joint["rest"]
            )
            if drive := joint["drive"]:
                servo.position, servo.velocity = (
                    drive["position"] + self._origin(index),
                    drive["velocity"],
                )
                servo.drive_stiffness, servo.drive_damping = drive["stiffness"], drive["damping"]
                servo.limit, servo.has_motor = drive["limit"], not joint["friction"]
            self.servos[index] = servo

    def _close(self, index: int) -> list[int]:
        joint = self.linkage.joints[index]
        child, parent = (self.built.of_body.get(joint[end]) for end in ("child", "parent"))
        assert child
        if joint["kind"] == "weld":
            return [self._tie(pybullet.JOINT_FIXED, child, parent, joint["point"])]
        pins = self.linkage.pins(index)
        return [self._tie(pybullet.JOINT_POINT2POINT, child, parent, pin) for pin in pins]

    def _tie(self, kind: int, first: Piece, second: Piece | None, point: Vector) -> int:
        frames = (first.inertial_frame, second.inertial_frame if second else WORLD)
        ends = (*first.place, *(second.place if second else (-1, -1)))
        points = (frame.point(point) for frame in frames)
        axes = (w_last(inverse(frame.orientation)) for frame in frames)
        constraint = self.script("createConstraint", *ends, kind, ZERO, *points, *axes)
        self.script("changeConstraint", constraint, maxForce=UNYIELDING)
        return int(constraint)

    def properties(self, index: int) -> Json:
        joint = self.linkage.joints[index]
        if index not in self.linkage.links or joint["kind"] in ("ball", "weld"):
            return {}
        damping, _, *limits = self.script.unrecorded("getJointInfo", *self._place(index))[6:10]
        return {"damping": damping, "limits": limits}

    def _place(self, joint: int) -> tuple[int, int]:
        return self.built.of_joint[joint].place

    def position(self, joint: int) -> float:
        return float(
            self.script.unrecorded("getJointState", *self._place(joint))[0]
        ) - self._origin(joint)

    def friction(self, joint: int) -> float:
        motor = self.script.unrecorded("getJointState", *self._place(joint))[3]
        return float(motor * self.substeps)

    def watch_forces(self) -> None:
        for piece in self.built.of_joint.values():
            self.script.unrecorded("enableJointForceTorqueSensor", *piece.place, True)

    def force(self, joint: int) -> Vector:
        if joint in self.linkage.with_coordinate:
            link = self.linkage.links.get(joint)
            place = self._place(joint)
            reaction = self.script.unrecorded("getJointStateMultiDof", *place)[2]
            orientation = self.script.unrecorded("getLinkState", *place, 0, 1)[1]
            return scale(rotate(w_first(orientation), reaction[:3]), link.sign if link else 1.0)
        force = ZERO
        for constraint in self.closures[joint]:
            force = add(force, self.script.unrecorded("getConstraintState", constraint))
        return force
