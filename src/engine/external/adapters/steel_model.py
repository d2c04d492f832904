"""Newton's Steel solver: one model and one captured graph for all scenes with the same step."""

from typing import Any, ClassVar

import newton
import numpy as np
import warp as wp
from newton.solvers import SolverSteel

from . import steel_build
from .linkage import Linkage
from .model import Collider, Json, Model, State, Unsupported, colliders, inputs_note, open_axes
from .steel_options import OPTIONS
from .vectors import Vector, add, scale, sub, w_first, w_last

LACKS = {
    "kinetic_friction": "Steel has one coefficient for rest and for sliding",
    "rolling_friction": "Steel has rolling friction on CUDA only, and our adapter never sets it",
    "spin_friction": "Steel has spin friction on CUDA only, and our adapter never sets it",
    "belts": "Steel has belts of meshes only, and our adapter makes none",
    "joint_friction": "Steel has joint friction on CUDA only, and our adapter never sets it",
    "joint_kinetic_friction": "Steel has one joint friction for rest and for sliding",
    "joint_load_friction": "Steel's joint friction does not depend on the load",
}

# Steel drops the rows that do not fit. Its default holds eight stacked boxes, but not a heap.
DEFAULT_ROWS, ROWS_PER_BODY = 512, 112

SCRIPT_START = """import newton
from newton.solvers import SolverSteel

unlimited = newton.ModelBuilder.JointDofConfig.create_unlimited
builder = newton.ModelBuilder()
SolverSteel.register_custom_attributes(builder)"""

SCRIPT_END = """model = builder.finalize()
model.steel.rigid_body_angular_damping.zero_()
pipeline = newton.CollisionPipeline(model, contact_matching={matching!r})
contacts = pipeline.contacts()
solver = SolverSteel(model, **{arguments})
now, after = model.state(), model.state()
now.joint_qd.assign({rates})
control = model.control()
{controls}
newton.eval_fk(model, now.joint_q, now.joint_qd, now)
for _ in range(round(1.0 / {dt})):
    pipeline.collide(now, contacts)
    solver.step(now, after, control, contacts, {dt})
    now, after = after, now
print(now.body_q.numpy())
"""


class SteelModel(Model):
    packages: ClassVar[dict[str, str]] = {"newton": "newton", "warp": "warp-lang"}
    holds_many = True

    def __init__(self, scenes: list[Json], options: Json) -> None:
        self.scenes = scenes
        self.lines: list[str] = []
        builder = newton.ModelBuilder()
        SolverSteel.register_custom_attributes(builder)
        self.built = [steel_build.Built(builder, self.lines, scene) for scene in scenes]
        if not builder.body_count:
            raise Unsupported("our adapter needs a body that moves")
        self.model = builder.finalize()
        self.model.steel.rigid_body_angular_damping.zero_()
        self.matching = "latest" if options.get("contact_warmstart") else "disabled"
        self.pipeline = newton.CollisionPipeline(self.model, contact_matching=self.matching)
        self.contacts = self.pipeline.contacts()
        shapes = sum(len(colliders(body)) for body in scenes[0]["bodies"])
        rows = max(DEFAULT_ROWS, ROWS_PER_BODY * shapes)
        self.arguments = {**options, "free_body_constraint_max": rows}
        if joints := [joint for scene in scenes for joint in scene["joints"]]:
            # By default Steel ignores limits, and clamps only a part of a drive's force.
            self.arguments |= {"articulation_constraint_max": rows, "drive_mode": "rows"}
            self.arguments["enable_joint_limits"] = any(joint["limits"] for joint in joints)
        try:
            self.solver = SolverSteel(self.model, **self.arguments)
        except NotImplementedError as error:
            raise Unsupported(f"Steel refuses the model: {error}") from error
        self.now, self.after = self.model.state(), self.model.state()
        self.control = self.model.control()
        self.forces: Any = None
        self.observed: list[Any] = []
        if any(probe["what"] == "joint_force" for probe in scenes[0]["probed"]):
            self._observe(SolverSteel.ObservableKind.BODY_PARENT_F)
        self.graph: Any = None
        # Host copies of the device's arrays, valid until the next step, and those that were edited.
        self.copies: dict[int, Any] = {}
        self.edited: dict[int, Any] = {}
        # What each start loses in single precision, which is no motion.
        starts = np.array([[body["position"] for body in scene["bodies"]] for scene in scenes])
        self.roundings = (starts - starts.astype(np.float32)).tolist()
        self.first_q = self.model.joint_q_start.numpy().tolist()
        self.first_dof = self.model.joint_qd_start.numpy().tolist()
        for world, scene in enumerate(scenes):
            for index, body in enumerate(scene["bodies"]):
                if index in self.built[world].root_joints:
                    self.set_state(world, index, State.at_start(body))
            self._start_joints(world)
        self._upload()

    def _start_joints(self, world: int) -> None:
        built = self.built[world]
        for index, link in built.linkage.links.items():
            joint, rates = built.linkage.joints[index], built.linkage.rates(link)
            self._edit(self.now.joint_q)
            self._edit(self.now.joint_qd)[self._dof(world, index) :][: len(rates)] = rates
            if len(rates) == 1:
                drive = joint["drive"] or {"position": 0.0, "velocity": 0.0}
                self.actuate(world, index, joint["effort"], drive["position"], drive["velocity"])

    @staticmethod
    def describe() -> Json:
        return {
            "version": f"Newton {newton.__version__}, Warp {wp.__version__}",
            "device": str(wp.get_device().name),
            "features": ["restitution", "armature", "joint_friction_forces"],
            "lacks": LACKS,
            "options": OPTIONS,
            "batch": 1024 if wp.get_device().is_cuda else 32,
        }

    @classmethod
    def check(cls, scene: Json) -> None:
        super().check(scene)
        if max(steel_build.materials(scene)["restitution"].values(), default=0.0) > 1.0 + 1e-9:
            raise Unsupported("Steel takes the mean restitution, and no values give every pair's")
        for body in scene["bodies"]:
            if body["motion"] == "prescribed" and body["shape"]["kind"] == "plane":
                raise Unsupported(
                    "Newton's planes are static, and our adapter puts no box in their place"
                )
            if any(body["locked"]) and len(open_axes(body)[1]) == 3:
                raise Unsupported("our adapter puts no ball joint on sliders in Newton")
        linkage = Linkage(scene)
        linkage.refuse_gears_across_trees("Steel")
        linkage.refuse_on_balls(("limits", "stiffness"), "Steel gives a ball no {}")
        for joint in (joint for joint in scene["joints"] if joint["follows"]):
            if scene["joints"][steel_build.first_leader(scene["joints"], joint["follows"])[0]][
                "follows"
            ]:
                raise Unsupported("Newton allows no ring of joints that follow each other")
        probed = (probe["joint"] for probe in scene["probed"] if probe["what"] == "joint_force")
        if set(probed) & set(linkage.closures):
            raise Unsupported("Steel does not report the force in a joint that closes a loop")

    def watch_contact_forces(self) -> None:
        self._observe(SolverSteel.ObservableKind.CONTACT_F)

    def _observe(self, kind: Any) -> None:
        self.observed.append(kind)
        self.forces = self.solver.observables(self.observed, contacts=self.contacts)

    def native(self) -> tuple[str, str]:
        notes = [f"# {line}" for line in inputs_note(self.scenes[0])]
        end = SCRIPT_END.format(
            matching=self.matching,
            arguments=self.arguments,
            rates=self.now.joint_qd.numpy().tolist(),
            controls="\n".join(
                f"control.{name}.assign({getattr(self.control, name).numpy().tolist()})"
                for name in ("joint_f", "joint_target_q", "joint_target_qd")
                if self.scenes[0]["joints"]
            ),
            dt=self.scenes[0]["dt"],
        )
        return "py", "\n".join([*notes, SCRIPT_START, *self.lines, end])

    def _read(self, array: Any) -> Any:
        if id(array) not in self.copies:
            self.copies[id(array)] = array.numpy()
        return self.copies[id(array)]

    def _edit(self, array: Any) -> Any:
        self.edited[id(array)] = array
        return self._read(array)

    def _upload(self) -> None:
        for key, array in self.edited.items():
            array.assign(self.copies[key])
        if id(self.now.joint_q) in self.edited:
            newton.eval_fk(self.model, self.now.joint_q, self.now.joint_qd, self.now)
        self.copies, self.edited = {}, {}

    def _dof(self, world: int, joint: int) -> int:
        return int(self.first_dof[self.built[world].joints[joint]])

    def mass_properties(self, world: int, body: int) -> tuple[float, Vector, Vector]:
        built = self.built[world]
        copies = (
            j for j, link in built.linkage.links.items() if link.is_copy and link.body == body
        )
        indices = [built.bodies[body], *(built.links[joint] for joint in copies)]
        inertia = self._read(self.model.body_inertia)[indices].sum(axis=0)
        mass = float(self._read(self.model.body_mass)[indices].sum())
        return mass, inertia.diagonal().tolist(), inertia[[0, 0, 1], [1, 2, 2]].tolist()

    def friction(self, world: int, one: Collider, other: Collider) -> float:
        shapes = [self.built[world].shapes[body][part] for body, part in (one, other)]
        return float(self._read(self.model.shape_material_mu)[shapes].mean())

    def joint_properties(self, world: int, joint: int) -> Json:
        if (
            joint not in self.built[world].joints
            or self.scenes[world]["joints"][joint]["kind"] == "weld"
        ):
            return {}

        def held(name: str) -> float:
            return float(self._read(getattr(self.model, f"joint_{name}"))[self._dof(world, joint)])

        own: Json = {name: held(name) for name in ("damping", "stiffness", "armature")}
        return own | {"limits": [held("limit_lower"), held("limit_upper")]}

    def joint_position(self, world: int, joint: int) -> float:
        return float(self._read(self.now.joint_q)[self.first_q[self.built[world].joints[joint]]])

    def joint_force(self, world: int, joint: int) -> Vector:
        built = self.built[world]
        force = self._read(self.forces.body_parent_f)[built.links[joint], :3].tolist()
        return scale(force, built.linkage.links[joint].sign)

    def actuate(self, world: int, joint: int, effort: float, position: float, rate: float) -> None:
        dof, q = self._dof(world, joint), self.first_q[self.built[world].joints[joint]]
        self._edit(self.control.joint_f)[dof] = effort
        self._edit(self.control.joint_target_q)[q] = position
        self._edit(self.control.joint_target_qd)[dof] = rate

    def state(self, world: int, body: int) -> State:
        if id(self.now.joint_q) in self.edited:
            self._upload()
        index = self.built[world].bodies[body]
        pose = self._read(self.now.body_q)[index].tolist()
        rates = self._read(self.now.body_qd)[index].tolist()
        position = add(pose[:3], self.roundings[world][body])
        return State(position, w_first(pose[3:]), rates[:3], rates[3:])

    def set_state(self, world: int, body: int, state: State) -> None:
        start, joint = self.scenes[world]["bodies"][body], self.built[world].root_joints[body]
        if any(start["locked"]):
            slides, turns = open_axes(start)
            offset = sub(state.position, start["position"])
            q = [offset[i] for i in slides]
            rates = [*(state.velocity[i] for i in slides), *(state.spin[i] for i in turns)]
        else:
            q = [*sub(state.position, self.roundings[world][body]), *w_last(state.orientation)]
            rates = [*state.velocity, *state.spin]
        self._edit(self.now.joint_q)[self.first_q[joint] :][: len(q)] = q
        self._edit(self.now.joint_qd)[self.first_dof[joint] :][: len(rates)] = rates

    def forget_contacts(self, world: int) -> None:
        mask = np.arange(len(self.scenes) + 1) == world
        self.solver.reset(self.now, wp.array(mask, dtype=wp.bool))

    def prescribe(self, world: int, body: int, state: State, belt: Vector) -> None:
        self.set_state(world, body, state)

    def push(self, world: int, body: int, force: Vector, torque: Vector) -> None:
        self._edit(self.now.body_f)[self.built[world].bodies[body]] = (*force, *torque)

    def set_gravity(self, world: int, gravity: Vector) -> None:
        self._edit(self.model.gravity)[world] = gravity

    def step(self, count: int) -> None:
        self._upload()
        if self.graph is None:
            with wp.ScopedCapture() as capture:
                self._record_step()
            self.graph = capture.graph
        for _ in range(count):
            wp.capture_launch(self.graph)
        wp.synchronize()

    def _record_step(self) -> None:
        self.pipeline.collide(self.now, self.contacts)
        dt = self.scenes[0]["dt"]
        self.solver.step(
            self.now, self.after, self.control, self.contacts, dt, observables=self.forces
        )
        for name in ("joint_q", "joint_qd", "body_q", "body_qd"):
            wp.copy(getattr(self.now, name), getattr(self.after, name))

    def contact_force(self, world: int, body: int) -> tuple[Vector, Vector]:
        contacts, shapes = self.contacts, self.built[world].shapes[body]
        count = min(self._read(contacts.rigid_contact_count)[0], contacts.rigid_contact_max)
        # The solver reports the force on the first shape.
        sign = np.isin(self._read(contacts.rigid_contact_shape0)[:count], shapes).astype(float)
        sign -= np.isin(self._read(contacts.rigid_contact_shape1)[:count], shapes)
        (own,) = sign.nonzero()
        forces = self._read(self.forces.contact_f)[own, :3] * sign[own, None]
        normals = self._read(contacts.rigid_contact_normal)[own]
        normal = (normals * (forces * normals).sum(axis=1, keepdims=True)).sum(axis=0)
        return normal.tolist(), (forces.sum(axis=0) - normal).tolist()

    def trouble(self, world: int) -> str | None:
        if self._read(self.solver.constraint_overflow)[world]:
            return "Steel dropped contacts that did not fit its buffers"
        return None


ENGINE = SteelModel
