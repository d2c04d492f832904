"""The states of bodies that MuJoCo places by forward kinematics."""

import mujoco
import numpy as np

from .model import State
from .mujoco_joints import Joints
from .native import carried
from .vectors import IDENTITY


class Links:
    def __init__(self, joints: Joints, ids: list[int]) -> None:
        """Takes MuJoCo's index of each body of the scene, or −1."""
        self.model, self.data, self.joints, self.ids = joints.model, joints.data, joints, ids
        self.scene, self.linkage = joints.scene, joints.linkage
        self.bodies = self.scene["bodies"]
        # A step leaves the bodies' poses and velocities as they were at its start.
        self.is_stale = True

    def link_state(self, body: int) -> State:
        model, data, own = self.model, self.data, self.ids[body]
        if self.is_stale:
            mujoco.mj_kinematics(model, data)
            mujoco.mj_comPos(model, data)
            mujoco.mj_comVel(model, data)
            self.is_stale = False
        rates = np.zeros(6)
        mujoco.mj_objectVelocity(model, data, mujoco.mjtObj.mjOBJ_XBODY, own, rates, 0)
        pose = data.xpos[own].tolist(), data.xquat[own].tolist()
        return State(*pose, rates[3:].tolist(), rates[:3].tolist())

    def file_state(self, body: int) -> State:
        if self.ids[body] >= 0:
            own = self.model.body(self.ids[body])
            centre = own.ipos.tolist() if own.mass[0] else self.bodies[body]["source"]["centre"]
            return self.link_state(body).carrying({"position": centre, "orientation": IDENTITY})
        for index, joint in enumerate(self.scene["joints"]):
            if joint["child"] == body and joint["kind"] != "ball" and self.joints.ids[index] >= 0:
                parent = self._any_state(joint["parent"])
                return carried(
                    self.scene, joint, parent, self.joints.position(index), self.joints.rate(index)
                )
            if joint["child"] == body and joint["kind"] == "ball":
                # Only slides can follow a ball, so the carrier turns as the file's body does.
                held = carried(self.scene, joint, self._any_state(joint["parent"]), 0.0, 0.0)
                own = self.file_state(self.ids.index(self.model.jnt_bodyid[self.joints.ids[index]]))
                return held._replace(orientation=own.orientation, spin=own.spin)
        return State.at_start(self.bodies[body])

    def _any_state(self, body: int | None) -> State:
        if body is None or self.bodies[body]["motion"] != "free":
            return self.linkage.start(body)
        return self.file_state(body)
