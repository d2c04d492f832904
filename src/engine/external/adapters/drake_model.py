"""Drake: one discrete MultibodyPlant for each scene."""

import copy
import math
from collections.abc import Iterator
from importlib import metadata
from typing import Any, ClassVar

import numpy as np
from pydrake.multibody.math import SpatialForce
from pydrake.multibody.plant import (
    CalcContactFrictionFromSurfaceProperties,
    ExternallyAppliedSpatialForce,
)

from . import drake_rig
from .drake_build import Builder, brake_name, copy_name, joint_name
from .drake_contacts import Contact, contacts
from .drake_options import OF_PLANT, OF_SHAPES, check_together, offered
from .drake_shapes import Shapes
from .linkage import Linkage
from .model import Collider, Json, Model, Script, State, Touch, Unsupported, inputs_note
from .stepping import CONTACT_PROBES
from .vectors import ZERO, Vector, scale

# Drake raises the second where one of its own assertions fails.
ERRORS = (RuntimeError, SystemExit)

LACKS = {
    "kinetic_friction": "Drake's discrete solvers use one coefficient for rest and for sliding",
    "restitution": "Drake has no coefficient of restitution, only its contacts' dissipation",
    "rolling_friction": "Drake has no rolling friction",
    "spin_friction": "Drake has no coefficient of spin friction, only the twist of a patch",
    "joint_kinetic_friction": "Drake's joints have no friction that is lower in motion",
    "joint_load_friction": "Drake's joints have no friction that depends on the load",
}

SCRIPT_END = """
for _ in range(round(1.0 / (substeps * rig.plant.time_step()))):
    for belt in belts:
        rig.set_joint(*belt)
    rig.step(substeps)
for name, body in rig.bodies.items():
    print(name, body.EvalPoseInWorld(rig.context).translation().tolist())
"""


class DrakeModel(Model):
    packages: ClassVar[dict[str, str]] = {"pydrake": "drake"}

    def __init__(self, scenes: list[Json], options: Json) -> None:
        (self.scene,) = scenes
        check_together(options)
        self.substeps: int = options["substeps"]
        self.spring_lead = 0.5 - 0.5 / self.substeps
        self.linkage = Linkage(self.scene)
        probed = {probe["what"] for probe in self.scene["probed"]}
        self.reads_contacts = not probed.isdisjoint(CONTACT_PROBES)
        self.reads_joints = not probed.isdisjoint(("joint_force", "joint_friction"))
        try:
            self._build(options)
        except ERRORS as error:
            raise Unsupported(f"Drake refuses the model: {error}") from error
        self.plant, self.context = self.rig.plant, self.rig.context
        bodies = (body for (body, _), _ in self.shapes.added)
        self.owners = dict(zip(self.rig.shapes, bodies, strict=True))
        self.wrenches: dict[int, tuple[Vector, Vector]] = {}
        self.has_new_wrenches = False
        self.failure: str | None = None
        # Of the last step: each substep's contacts, and the mean forces of joints and actuators.
        self.results: list[Any] = []
        self.contacts: list[Contact] | None = None
        self.reactions: dict[int, Any] = {}
        self.actuation = np.zeros(len(self.rig.actuators))

    def _build(self, options: Json) -> None:
        config = {name: options[name] for name in OF_PLANT if name in options} | {
            "time_step": self.scene["dt"] / self.substeps,
            # The scene says itself which bodies of joints touch.
            "adjacent_bodies_collision_filters": False,
            # Sampled outputs are those of the step just taken. They only cost time otherwise.
            "use_sampled_output_ports": self.reads_contacts or self.reads_joints,
        }
        defaults = {name: options[name] for name in OF_SHAPES if name in options}
        self.rig = drake_rig.Rig(config, defaults, self.scene["gravity"])
        self.lines = [f"rig = Rig({config!r}, {defaults!r}, {self.scene['gravity']!r})"]
        script = Script("rig", self.rig, self.lines)
        self.built = Builder(script, self.scene, self.linkage, options)
        self.shapes = Shapes(script, self.scene, self.built.names, options)
        is_tamsi = options["discrete_contact_approximation"] == "tamsi"
        if is_tamsi and any(own.has_controller() for own in self.rig.actuators.values()):
            raise Unsupported("Drake's tamsi ignores PD gains, and so a joint's drive and friction")
        script("finalize")
        self.built.start()

    @staticmethod
    def describe() -> Json:
        return {
            "version": f"Drake {_version()}",
            "device": "CPU",
            "double": True,
            "features": [
                "belts",
                "armature",
                "joint_friction",
                "joint_friction_forces",
                "contact_sums",
            ],
            "lacks": LACKS,
            "options": offered(),
        }

    @classmethod
    def check(cls, scene: Json) -> None:
        super().check(scene)
        if any(b["motion"] == "free" and b["surface_velocity"] for b in scene["bodies"]):
            raise Unsupported("our adapter makes a belt only of a fixed body")
        linkage = Linkage(scene)
        linkage.refuse_on_balls(
            ("limits", "stiffness", "armature", "friction"), "Drake's ball joint has no {}"
        )
        for joint in (linkage.joints[i] for i in (*linkage.links, *linkage.closures)):
            ends = (scene["bodies"][i] for i in (joint["parent"], joint["child"]) if i is not None)
            if any(end["motion"] == "prescribed" and end["surface_velocity"] for end in ends):
                raise Unsupported("our adapter makes no belt of a moving body that carries a joint")
        for probe in scene["probed"]:
            if probe["what"] == "joint_force" and probe["joint"] in linkage.closures:
                name = linkage.joints[probe["joint"]]["name"]
                raise Unsupported(f"Drake reports no force for `{name}`, which closes a loop")

    def native(self) -> tuple[str, str]:
        notes = [f"# {line}" for line in inputs_note(self.scene)]
        belts = [
            self.built.settings(index, State.at_start(body), body["surface_velocity"])[0]
            for index, body in enumerate(self.scene["bodies"])
            if body["surface_velocity"] and body["motion"] == "static"
        ]
        source = vars(drake_rig)["__source__"]
        loop = f"substeps, belts = {self.substeps}, {belts!r}"
        return "py", "\n".join([*notes, source, "", *self.lines, loop, SCRIPT_END])

    def mass_properties(self, world: int, body: int) -> tuple[float, Vector, Vector]:
        links = self.linkage.links.values()
        copies = (copy_name(link) for link in links if link.is_copy and link.body == body)
        pieces = [self.rig.bodies[name] for name in (self.built.names[body], *copies)]
        held = [piece.CalcSpatialInertiaInBodyFrame(self.context) for piece in pieces]
        tensors = [own.CalcRotationalInertia() for own in held]
        moments = np.sum([own.get_moments() for own in tensors], axis=0)
        products = np.sum([own.get_products() for own in tensors], axis=0)
        return sum(own.get_mass() for own in held), moments.tolist(), products.tolist()

    def friction(self, world: int, one: Collider, other: Collider) -> float:
        return self._coefficient(
            *(self.rig.shapes[own] for own in self.shapes.touching(one, other))
        )

    def _coefficient(self, *shapes: Any) -> float:
        inspector = self.rig.scene_graph.model_inspector()
        properties = (inspector.GetProximityProperties(shape) for shape in shapes)
        own = (each.GetProperty("material", "coulomb_friction") for each in properties)
        return float(CalcContactFrictionFromSurfaceProperties(*own).dynamic_friction())

    def joint_properties(self, world: int, joint: int) -> Json:
        name, kind = joint_name(joint), self.linkage.joints[joint]["kind"]
        if name not in self.rig.joints or kind == "weld":
            return {}
        held, actuator = self.rig.joints[name], self.rig.actuators.get(name)
        properties: Json = {"damping": held.GetDampingVector(self.context)[0]}
        if kind == "ball":
            return properties
        properties["stiffness"] = self.rig.stiffness(name)
        properties["armature"] = actuator.calc_reflected_inertia(self.context) if actuator else 0.0
        brake = self.rig.actuators.get(brake_name(joint))
        properties["friction"] = brake.effort_limit() if brake else 0.0
        if self.linkage.joints[joint]["limits"]:
            properties["limits"] = [held.position_lower_limit(), held.position_upper_limit()]
        return properties

    def joint_position(self, world: int, joint: int) -> float:
        return float(self.rig.joints[joint_name(joint)].GetOnePosition(self.context))

    def joint_force(self, world: int, joint: int) -> Vector:
        force = self.reactions[joint].tolist() if joint in self.reactions else ZERO
        return scale(force, self.linkage.links[joint].sign)

    def joint_friction(self, world: int, joint: int) -> float:
        return float(self.actuation[self.rig.actuators[brake_name(joint)].input_start()])

    def actuate(self, world: int, joint: int, effort: float, position: float, rate: float) -> None:
        self.rig.actuate(joint_name(joint), effort, position, rate)

    def state(self, world: int, body: int) -> State:
        name = self.built.names[body]
        if joint := self.rig.joints.get(name):
            # A floating joint's coordinates are its body's state, and are quicker to read.
            q = self.plant.GetPositions(self.context)[joint.position_start() :][:7].tolist()
            v = self.plant.GetVelocities(self.context)[joint.velocity_start() :][:6].tolist()
            size = math.hypot(*q[:4])
            return State(q[4:], [own / size for own in q[:4]], v[3:], v[:3])
        held = self.rig.bodies[name]
        pose = held.EvalPoseInWorld(self.context)
        v = held.EvalSpatialVelocityInWorld(self.context).get_coeffs().tolist()
        orientation = pose.rotation().ToQuaternion().wxyz().tolist()
        return State(pose.translation().tolist(), orientation, v[3:], v[:3])

    def drifted(self, world: int, body: int, state: State) -> State:
        return self.state(world, body)

    def set_state(self, world: int, body: int, state: State) -> None:
        self.prescribe(world, body, state, ZERO)

    def prescribe(self, world: int, body: int, state: State, belt: Vector) -> None:
        # Putting a body back at each step, with the velocity of its surface, makes a belt.
        if not self.failure:
            for setting in self.built.settings(body, state, belt):
                self.rig.set_joint(*setting)

    def push(self, world: int, body: int, force: Vector, torque: Vector) -> None:
        self.has_new_wrenches |= self.wrenches.get(body) != (force, torque)
        self.wrenches[body] = (force, torque)

    def _apply_wrenches(self) -> None:
        applied = []
        for body, (force, torque) in self.wrenches.items():
            applied.append(own := ExternallyAppliedSpatialForce())
            own.body_index = self.rig.bodies[self.built.names[body]].index()
            own.p_BoBq_B, own.F_Bq_W = ZERO, SpatialForce(torque, force)
        self.plant.get_applied_spatial_force_input_port().FixValue(self.context, applied)
        self.has_new_wrenches = False

    def set_gravity(self, world: int, gravity: Vector) -> None:
        self.plant.mutable_gravity_field().set_gravity_vector(gravity)

    def step(self, count: int) -> None:
        if self.failure:
            return
        if self.has_new_wrenches:
            self._apply_wrenches()
        watched = self.substeps if self.reads_contacts or self.reads_joints else 0
        self.results, self.contacts, self.reactions = [], None, {}
        self.actuation[:] = 0.0
        try:
            if unwatched := count * self.substeps - watched:
                self.rig.step(unwatched)
            for _ in range(watched):
                self._take_watched_substep()
            if not np.isfinite(self.plant.GetPositionsAndVelocities(self.context)).all():
                raise RuntimeError("its state is no longer finite")
        except ERRORS as error:
            self.failure = f"Drake stopped: {' '.join(str(error).split())}"
            # The rest of this request still reads the world.
            self.plant.SetDefaultContext(self.context)

    def _take_watched_substep(self) -> None:
        # A reaction is in the axes of the joint's frame on its child, as they are before the step.
        joints = {
            i: self.rig.joints[joint_name(i)] for i in self.linkage.links if self.reads_joints
        }
        axes = {
            index: joint.frame_on_child().CalcRotationMatrixInWorld(self.context)
            for index, joint in joints.items()
        }
        self.rig.step(1)
        if self.reads_contacts:
            results = self.plant.get_contact_results_output_port().Eval(self.context)
            self.results.append(copy.copy(results))
        if joints:
            actuation = self.plant.get_net_actuation_output_port().Eval(self.context)
            self.actuation += actuation / self.substeps
            reactions = self.plant.get_reaction_forces_output_port().Eval(self.context)
            for index, joint in joints.items():
                force = axes[index] @ reactions[joint.index()].translational() / self.substeps
                self.reactions[index] = self.reactions.get(index, 0.0) + force

    def _contacts(self) -> Iterator[tuple[int, int, Contact]]:
        """Those of each substep of the last step, after their two bodies."""
        if self.contacts is None:
            self.contacts = [own for results in self.results for own in contacts(results)]
        for contact in self.contacts:
            a, b = (self.owners[shape] for shape in contact.shapes)
            yield a, b, contact

    def contact_force(self, world: int, body: int) -> tuple[Vector, Vector]:
        normal, friction = np.zeros(3), np.zeros(3)
        for a, b, contact in self._contacts():
            if weight := ((a == body) - (b == body)) / self.substeps:
                forces = contact.forces()
                normal += weight * forces.loads @ forces.normals
                friction += weight * forces.friction.sum(axis=0)
        return normal.tolist(), friction.tolist()

    def touches(self, world: int) -> Iterator[Touch]:
        for a, b, contact in self._contacts():
            mu = self._coefficient(*contact.shapes)
            points, normals, loads, friction = contact.forces()
            columns = (points, normals, loads / self.substeps, friction / self.substeps)
            for point, normal, load, force in zip(*(own.tolist() for own in columns), strict=True):
                yield Touch((a, b), point, normal, load, force, mu)

    def trouble(self, world: int) -> str | None:
        return self.failure


def _version() -> str:
    try:
        return metadata.version("drake")
    except metadata.PackageNotFoundError:
        return "of a version that pip does not know"


ENGINE = DrakeModel
