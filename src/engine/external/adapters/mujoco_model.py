"""MuJoCo: one model and one data for each scene."""

import sys
from collections.abc import Iterator
from typing import ClassVar

import mujoco
import numpy as np

from . import mjcf
from .linkage import Linkage
from .mjcf_bodies import geom_name, is_driven_by_joint, joint_rates, link_name, name_of
from .model import Collider, Json, Model, State, Touch, Unsupported, colliders, open_axes, tensor
from .mujoco_contacts import Contacts, contact_law
from .mujoco_files import Files
from .mujoco_joints import Joints, find
from .mujoco_links import Links
from .mujoco_options import OPTIONS
from .vectors import AXES, IDENTITY, ZERO, Vector, add, compose, inverse, rotate, scale, sub, turn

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
        self.linkage = Linkage(self.scene)
        try:
            self.files = Files(self.scene, self.linkage, options) if self.scene["models"] else None
            self.text = "" if self.files else mjcf.write(self.scene, self.linkage, options)
            self.model = (
                self.files.model if self.files else mujoco.MjModel.from_xml_string(self.text)
            )
        except (ValueError, RecursionError) as error:
            raise Unsupported(f"MuJoCo refuses the model: {error}") from error
        integrator = mujoco.mjtIntegrator(self.model.opt.integrator).name
        self.spring_lead = 0.5 if integrator == "mjINT_RK4" else 0.0
        self.has_implicit_drives = integrator == "mjINT_DISCRETE"
        self.data = mujoco.MjData(self.model)
        if self.files:
            self.inputs = self.files.start(self.data)
        elif self.model.nkey:
            mujoco.mj_resetDataKeyframe(self.model, self.data, 0)
        self.qpos, self.qvel = self.data.qpos, self.data.qvel
        # MuJoCo's indices of each body, and of its geoms; −1 for what only the scene has.
        self.ids = [
            find(self.model, "BODY", name_of(self.scene, i)) for i in range(len(self.bodies))
        ]
        self.geoms = [
            [
                find(self.model, "GEOM", geom_name(self.scene, i, n))
                for n in range(len(colliders(body)))
            ]
            for i, body in enumerate(self.bodies)
        ]
        self.contacts = Contacts(self.model, self.data, self.ids, self.geoms)
        joints = self.model.body_jntadr[self.ids]
        self.first_q = [int(self.model.jnt_qposadr[joint]) if joint >= 0 else 0 for joint in joints]
        self.first_dof = [max(dof, 0) for dof in self.model.body_dofadr[self.ids].tolist()]
        self.joints = Joints(self.model, self.data, self.scene, self.linkage)
        self.links = Links(self.joints, self.ids)

    @staticmethod
    def describe() -> Json:
        features = ["rolling_friction", "spin_friction", "armature", "contact_sums"]
        features += ["joint_friction", "joint_friction_forces", "mjcf", "model_joints"]
        if HAS_BELTS:
            features.append("belts")
        return {
            "version": f"MuJoCo {mujoco.mj_versionString()}",
            "device": "CPU",
            "double": True,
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
        return "xml", self.files.native() if self.files else self.text

    def mass_properties(self, world: int, body: int) -> tuple[float, Vector, Vector]:
        model, links = self.model, self.linkage.links.values()
        copies = (link_name(self.scene, own) for own in links if own.is_copy and own.body == body)
        ids = [self.ids[body], *(model.body(name).id for name in copies)]
        tensors = [
            tensor(model.body_inertia[own].tolist(), model.body_iquat[own].tolist()) for own in ids
        ]
        moments, products = np.sum(tensors, axis=0).tolist()
        return float(model.body_mass[ids].sum()), moments, products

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
        return contact_law(self.model, a, b)[0]

    def set_control(self, world: int, index: int, value: float) -> None:
        self.inputs[index][0] = value

    def state(self, world: int, body: int) -> State:
        if "model" in self.bodies[body]:
            return self.links.file_state(body)
        if body in self.linkage.carried:
            return self.links.link_state(body)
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
        if "model" in start:
            state = state.carrying(
                {"position": scale(start["source"]["centre"], -1.0), "orientation": IDENTITY}
            )
        if any(start["locked"]):
            slides = open_axes(start)[0]
            offset = sub(state.position, start["position"])
            self.qpos[q : q + len(slides)] = [offset[axis] for axis in slides]
        else:
            self.qpos[q : q + 7] = (*state.position, *state.orientation)
        rates = joint_rates(start, state.orientation, state.velocity, state.spin)
        self.qvel[dof : dof + len(rates)] = rates
        self.links.is_stale = True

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
        self.links.is_stale = True

    def contact_force(self, world: int, body: int) -> tuple[Vector, Vector]:
        return self.contacts.force_on(body)

    def touches(self, world: int) -> Iterator[Touch]:
        return self.contacts.touches()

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
