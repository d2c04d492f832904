"""Reads and drives the joints of a MuJoCo model."""

from typing import Any

import mujoco

from .linkage import Linkage
from .mjcf_bodies import joint_name, link_name, servo_control
from .model import Json
from .vectors import ZERO, Vector, add, scale


def find(model: Any, kind: str, name: str) -> int:
    """MuJoCo's index of what has this name, or −1."""
    return (
        int(mujoco.mj_name2id(model, getattr(mujoco.mjtObj, f"mjOBJ_{kind}"), name)) if name else -1
    )


class Joints:
    def __init__(self, model: Any, data: Any, scene: Json, linkage: Linkage) -> None:
        self.model, self.data, self.scene, self.linkage = model, data, scene, linkage
        indices = range(len(scene["joints"]))
        # MuJoCo's index for each joint of the scene, or −1.
        self.ids = [self._find("JOINT", joint_name(scene, index)) for index in indices]
        self.motors = [self._find("ACTUATOR", f"effort{index}") for index in indices]
        self.servos = [self._find("ACTUATOR", f"drive{index}") for index in indices]

    def _find(self, kind: str, name: str) -> int:
        return find(self.model, kind, name)

    def properties(self, joint: int) -> Json:
        model, own = self.model, self.ids[joint]
        # A file's margins, flags and actuators are in the scene's numbers, and not in these.
        if own < 0 or "model" in self.scene["joints"][joint]:
            return {}
        dof = model.jnt_dofadr[own]
        return {
            "limits": model.jnt_range[own].tolist() if model.jnt_limited[own] else None,
            "friction": float(model.dof_frictionloss[dof]),
            "damping": float(model.dof_damping[dof]),
            "stiffness": float(model.jnt_stiffness[own]),
            "armature": float(model.dof_armature[dof]),
        }

    def actuate(self, joint: int, effort: float, position: float, velocity: float) -> None:
        self.data.ctrl[self.motors[joint]] = effort
        if (servo := self.servos[joint]) >= 0:
            drive = self.scene["joints"][joint]["drive"]
            self.data.ctrl[servo] = servo_control(drive, position, velocity)

    def position(self, joint: int) -> float:
        start = self.scene["joints"][joint].get("source", {}).get("start", 0.0)
        return float(self.data.qpos[self.model.jnt_qposadr[self.ids[joint]]] - start)

    def rate(self, joint: int) -> float:
        return float(self.data.qvel[self.model.jnt_dofadr[self.ids[joint]]])

    def _rows(self, kind: str, index: int) -> list[float]:
        """The forces of one constraint in the last step."""
        data, kind = self.data, getattr(mujoco.mjtConstraint, f"mjCNSTR_{kind}")
        return list(data.efc_force[(data.efc_type == int(kind)) & (data.efc_id == index)].tolist())

    def friction(self, joint: int) -> float:
        return sum(self._rows("FRICTION_DOF", self.model.jnt_dofadr[self.ids[joint]]))

    def force(self, joint: int) -> Vector:
        if link := self.linkage.links.get(joint):
            body = self._find("BODY", link_name(self.scene, link))
            return scale(self.data.cfrc_int[body, 3:].tolist(), link.sign)
        if "model" in self.scene["joints"][joint]:
            return list(self.data.cfrc_int[self.model.jnt_bodyid[self.ids[joint]], 3:].tolist())
        # An equality's first three rows are the force on its first body.
        pins = (self._rows("EQUALITY", self._find("EQUALITY", f"loop{joint}_{n}")) for n in (0, 1))
        return add(*(rows or ZERO for rows in pins))
