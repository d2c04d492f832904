"""MuJoCo: one model and one data for each scene."""

import sys
from typing import ClassVar

import mujoco
import numpy as np

from . import mjcf
from .linkage import Linkage
from .mjcf_bodies import geom_name, is_driven_by_joint, joint_rates, link_name, name_of
from .model import Collider, Json, Model, State, Unsupported, colliders, open_axes, tensor
from .mujoco_joints import Joints
from .mujoco_options import OPTIONS
from .vectors import AXES, ZERO, Vector, add, compose, inverse, rotate, scale, sub, turn

# Without a handler, MuJoCo writes MUJOCO_LOG.TXT into the user's folder.
mujoco.set_mju_user_warning(lambda text: print(text, file=sys.stderr))

# After these MuJoCo has dropped contacts, or has reset the world and gone on.
FATAL_WARNINGS = ("CONTACTFULL", "CNSTRFULL", "BADQPOS", "BADQVEL", "BADQACC")

# Older versions lack `surfacevel`.
HAS_BELTS = hasattr(mujoco.MjModel, "geom_surfacevel")

LACKS = {
    "kinetic_friction": "MuJoCo has one coefficient for rest and for sliding",
    "joint_kinetic_friction": "MuJoCo has one frictionloss for rest and for sliding",
    "joint_load_friction": "MuJoCo's frictionloss does not depend on the load",
    "restitution": "MuJoCo bounces by a negative solref, but our adapter derives none from a "
    "coefficient of restitution",
    "belts": "our adapter makes belts with surfacevel, which this version of MuJoCo lacks",
}


class MujocoModel(Model):
    packages: ClassVar[dict[str, str]] = {"mujoco": "mujoco"}

    def __init__(self, scenes: list[Json], options: Json) -> None:
        (self.scene,) = scenes
        self.bodies: list[Json] = self.scene["bodies"]
        integrator = mjcf.integrator(self.scene, options)
        self.spring_lead = 0.5 if integrator == "RK4" else 0.0
        self.has_implicit_drives = integrator == "discrete"
        self.linkage = Linkage(self.scene)
        try:
            self.text = mjcf.write(self.scene, self.linkage, options)
            self.model = mujoco.MjModel.from_xml_string(self.text)
        except (ValueError, RecursionError) as error:
            raise Unsupported(f"MuJoCo refuses the model: {error}") from error
        self.data = mujoco.MjData(self.model)
        if self.model.nkey:
            mujoco.mj_resetDataKeyframe(self.model, self.data, 0)
        self.qpos, self.qvel = self.data.qpos, self.data.qvel
        # MuJoCo's indices of each body, and of its geoms.
        self.ids = [self.model.body(name_of(self.scene, i)).id for i in range(len(self.bodies))]
        self.geoms = [
            [self.model.geom(geom_name(self.scene, i, n)).id for n in range(len(colliders(body)))]
            for i, body in enumerate(self.bodies)
        ]
        joints = self.model.body_jntadr[self.ids]
        self.first_q = [int(self.model.jnt_qposadr[joint]) if joint >= 0 else 0 for joint in joints]
        self.first_dof = [max(dof, 0) for dof in self.model.body_dofadr[self.ids].tolist()]
        self.joints = Joints(self.model, self.data, self.scene, self.linkage)
        # A step leaves the bodies' poses and velocities as they were at its start.
        self.is_stale = True

    @staticmethod
    def describe() -> Json:
        features = ["rolling_friction", "spin_friction", "armature"]
        features += ["joint_friction", "joint_friction_forces"]
        if HAS_BELTS:
            features.append("belts")
        return {
            "version": f"MuJoCo {mujoco.mj_versionString()}",
            "device": "CPU",
            "features": features,
            "lacks": {feature: why for feature, why in LACKS.items() if feature not in features},
            "options": OPTIONS,
        }

    @classmethod
    def check(cls, scene: Json) -> None:
        super().check(scene)
        moving = (body for body in scene["bodies"] if body["motion"] == "prescribed")
        if not HAS_BELTS and not all(map(is_driven_by_joint, moving)):
            raise Unsupported("our adapter moves a plane with surfacevel, which this MuJoCo lacks")
        linkage = Linkage(scene)
        linkage.refuse_on_balls(("friction",), "MuJoCo limits a ball's {} axis by axis, not in all")
        for body in (joint[end] for joint in scene["joints"] for end in ("parent", "child")):
            own = None if body is None else scene["bodies"][body]
            if own and own["motion"] == "prescribed" and not is_driven_by_joint(own):
                raise Unsupported(
                    "our adapter makes a moving plane a mocap body, which has no joints"
                )

    def native(self) -> tuple[str, str]:
        return "xml", self.text

    def mass_properties(self, world: int, body: int) -> tuple[float, Vector, Vector]:
        model, links = self.model, self.linkage.links.values()
        copies = (link_name(self.scene, own) for own in links if own.is_copy and own.body == body)
        ids = [self.ids[body], *(model.body(name).id for name in copies)]
        moments, axes = model.body_inertia[ids].sum(axis=0), model.body_iquat[ids[0]]
        return float(model.body_mass[ids].sum()), *tensor(moments.tolist(), axes.tolist())

    def joint_properties(self, world: int, joint: int) -> Json:
        return self.joints.properties(joint)

    def joint_position(self, world: int, joint: int) -> float:
        return self.joints.position(joint)

    def joint_friction(self, world: int, joint: int) -> float:
        return self.joints.friction(joint)

    def joint_force(self, world: int, joint: int) -> Vector:
        return self.joints.force(joint)

    def actuate(self, world: int, joint: int, effort: float, position: float, rate: float) -> None:
        self.joints.actuate(joint, effort, position, rate)

    def friction(self, world: int, one: Collider, other: Collider) -> float:
        a, b = (self.geoms[body][part] for body, part in (one, other))
        model = self.model
        if model.npair:
            first, second = model.pair_geom1, model.pair_geom2
            (pair,) = np.flatnonzero((first == a) & (second == b) | (first == b) & (second == a))
            condim, friction = model.pair_dim[pair], model.pair_friction[pair, 0]
        else:
            condim, friction = model.geom_condim[[a, b]].max(), model.geom_friction[[a, b], 0].max()
        return float(friction) if condim > 1 else 0.0

    def _link_state(self, body: int) -> State:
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

    def state(self, world: int, body: int) -> State:
        if body in self.linkage.carried:
            return self._link_state(body)
        q = self.qpos[self.first_q[body] : self.first_q[body] + 7].tolist()
        rates = self.qvel[self.first_dof[body] : self.first_dof[body] + 6].tolist()
        start = self.bodies[body]
        if not any(start["locked"]):
            return State(q[:3], q[3:], rates[:3], rotate(q[3:], rates[3:]))
        slides, turns = open_axes(start)
        position, velocity = list(start["position"]), [0.0] * 3
        for joint, axis in enumerate(slides):
            position[axis] += q[joint]
            velocity[axis] = rates[joint]
        q, rates = q[len(slides) :], rates[len(slides) :]
        orientation, spin = start["orientation"], ZERO
        if len(turns) == 3:
            orientation = compose(orientation, q[:4])
            spin = rotate(orientation, rates[:3])
        elif turns:
            orientation = compose(turn(scale(AXES[turns[0]], q[0])), orientation)
            spin = scale(AXES[turns[0]], rates[0])
        return State(position, orientation, velocity, spin)

    def set_state(self, world: int, body: int, state: State) -> None:
        start, q, dof = self.bodies[body], self.first_q[body], self.first_dof[body]
        if any(start["locked"]):
            slides = open_axes(start)[0]
            offset = sub(state.position, start["position"])
            self.qpos[q : q + len(slides)] = [offset[axis] for axis in slides]
        else:
            self.qpos[q : q + 7] = (*state.position, *state.orientation)
        rates = joint_rates(start, state.orientation, state.velocity, state.spin)
        self.qvel[dof : dof + len(rates)] = rates
        self.is_stale = True

    def prescribe(self, world: int, body: int, state: State, belt: Vector) -> None:
        start, spin = self.bodies[body], ZERO
        if is_driven_by_joint(start):
            self.set_state(world, body, state)
        elif start["motion"] == "prescribed":
            mocap = self.model.body_mocapid[self.ids[body]]
            self.data.mocap_pos[mocap], self.data.mocap_quat[mocap] = state[:2]
            belt, spin = add(belt, state.velocity), state.spin
        if start["surface_velocity"] is not None or any(belt) or any(spin):
            for geom in self.geoms[body]:
                to_geom = inverse(compose(state.orientation, self.model.geom_quat[geom].tolist()))
                self.model.geom_surfacevel[geom] = (*rotate(to_geom, belt), *rotate(to_geom, spin))
            self.model.flg_surfacevel = True
        elif start["shape"]["kind"] == "plane":
            self.model.geom_surfacevel[self.geoms[body]] = 0.0

    def push(self, world: int, body: int, force: Vector, torque: Vector) -> None:
        self.data.xfrc_applied[self.ids[body]] = (*force, *torque)

    def set_gravity(self, world: int, gravity: Vector) -> None:
        self.model.opt.gravity = gravity

    def step(self, count: int) -> None:
        mujoco.mj_step(self.model, self.data, count)
        self.is_stale = True

    def contact_force(self, world: int, body: int) -> tuple[Vector, Vector]:
        normal = friction = ZERO
        local = np.zeros(6)
        contacts = self.data.contact
        own = self.ids[body]
        for index, bodies in enumerate(self.model.geom_bodyid[contacts.geom].tolist()):
            if own in bodies:
                mujoco.mj_contactForce(self.model, self.data, index, local)
                # The frame's rows are the normal, toward the second geom, and two tangents.
                frame = contacts.frame[index].tolist()
                force = scale(local.tolist(), 1.0 if own == bodies[1] else -1.0)
                normal = add(normal, scale(frame[:3], force[0]))
                friction = add(
                    friction, add(scale(frame[3:6], force[1]), scale(frame[6:], force[2]))
                )
        return normal, friction

    def trouble(self, world: int) -> str | None:
        counts = self.data.warning.number
        if not counts.any():
            return None
        for name in FATAL_WARNINGS:
            kind = int(getattr(mujoco.mjtWarning, f"mjWARN_{name}"))
            if counts[kind]:
                text = mujoco.mju_warningText(kind, self.data.warning[kind].lastinfo)
                return f"MuJoCo warns: {text}"
        return None


ENGINE = MujocoModel
