"""What Newton's solvers share: one model and one captured graph for a batch of scenes."""

from abc import abstractmethod
from collections.abc import Iterator
from operator import attrgetter
from typing import Any, ClassVar

import numpy as np

from .model import (
    BadOptions,
    Collider,
    Expression,
    Json,
    Model,
    Script,
    State,
    Touch,
    Unsupported,
    inputs_note,
)
from .newton_arrays import Mirror
from .newton_build import Built, Materials, first_leader
from .newton_contacts import Contacts
from .newton_import import SCRIPT_IMPORTS, newton, wp
from .vectors import Vector, add, scale, w_first

SCRIPT_START = """
unlimited = newton.ModelBuilder.JointDofConfig.create_unlimited
builder = newton.ModelBuilder()
newton.solvers.{solver}.register_custom_attributes(builder)"""

SCRIPT_END = """with wp.ScopedCapture() as capture:
    pipeline.collide(now, contacts)
    solver.step(now, {after}, control, contacts, {dt})
    for name in {carried}:
        wp.copy(getattr(now, name), getattr(after, name))
for _ in range({steps}):
    wp.capture_launch(capture.graph)
print(now.body_q.numpy())
"""


def description(features: list[str], lacks: dict[str, str], options: Json) -> Json:
    return {
        "version": f"Newton {newton.__version__}, Warp {wp.__version__}",
        "device": str(wp.get_device().name),
        "features": ["restitution", "contact_sums", "joint_friction_forces", *features],
        "lacks": lacks,
        "options": options,
        "batch": 1024 if wp.get_device().is_cuda else 32,
    }


class NewtonModel(Model):
    packages: ClassVar[dict[str, str]] = {"newton": "newton", "warp": "warp-lang"}
    holds_many = True
    # The solver's class is `Solver` and this.
    title: ClassVar[str]
    # The arrays of a step's result that the next starts from. With none, it steps in place.
    carried: ClassVar[tuple[str, ...]]

    def __init__(self, scenes: list[Json], options: Json) -> None:
        self.scenes, self.options = scenes, options
        self.substeps: int = options.get("substeps", 1)
        self.substep = scenes[0]["dt"] / self.substeps
        self.spring_lead = 0.5 - 0.5 / self.substeps
        self.lines: list[str] = []
        builder = newton.ModelBuilder()
        getattr(newton.solvers, f"Solver{self.title}").register_custom_attributes(builder)
        script = Script("builder", builder, self.lines)
        self.built = [self._build(script, scene) for scene in scenes]
        if not builder.body_count:
            raise Unsupported("our adapter needs a body that moves")
        self.model = builder.finalize()
        self.lines.append("model = builder.finalize()")
        self._mend_model()
        self.pipeline = self._make("pipeline", "CollisionPipeline", **self._pipeline_arguments())
        self.mirror = Mirror()
        self.contacts = Contacts(self.model, self.pipeline.contacts(), self.mirror, self.built)
        self.lines.append("contacts = pipeline.contacts()")
        try:
            self.solver = self._make("solver", f"solvers.Solver{self.title}", **self._arguments())
        except NotImplementedError as error:
            raise Unsupported(f"{self.title} refuses the model: {error}") from error
        except ValueError as error:
            raise BadOptions(f"{self.title} refuses to start: {error}") from error
        self.now, self.after = self.model.state(), self.model.state()
        self.control = self.model.control()
        self.lines.append("now, after, control = model.state(), model.state(), model.control()")
        self.forces: Any = None
        self.observed: list[Any] = []
        if any(probe["what"] == "joint_force" for probe in scenes[0]["probed"]):
            self._observe(self.solver.ObservableKind.BODY_PARENT_F)
        self.graph: Any = None
        # What each start loses in single precision, which is no motion.
        starts = np.array([[body["position"] for body in scene["bodies"]] for scene in scenes])
        self.roundings = (starts - starts.astype(np.float32)).tolist()
        self.first_q = self.model.joint_q_start.numpy().tolist()
        self.first_dof = self.model.joint_qd_start.numpy().tolist()

    @classmethod
    @abstractmethod
    def materials(cls, scene: Json) -> Materials:
        """Undoes the solver's rule for combining two shapes' coefficients."""

    @abstractmethod
    def _build(self, script: Script, scene: Json) -> Built: ...

    @abstractmethod
    def _mend_model(self) -> None:
        """Undoes what Newton has added to the scenes."""

    @abstractmethod
    def _pipeline_arguments(self) -> Json: ...

    @abstractmethod
    def _arguments(self) -> Json:
        """Those of the solver."""

    @abstractmethod
    def _start_lines(self) -> list[str]:
        """The native model's lines that give `now` its velocities."""

    def _make(self, name: str, maker: str, **keywords: Any) -> Any:
        self.lines.append(f"{name} = newton.{maker}(model, **{keywords})")
        values = {k: v.value if isinstance(v, Expression) else v for k, v in keywords.items()}
        return attrgetter(maker)(newton)(self.model, **values)

    def _start_drives(self, world: int) -> None:
        for index in self.built[world].joints:
            joint = self.scenes[world]["joints"][index]
            if joint["kind"] in ("hinge", "slide"):
                drive = joint["drive"] or {"position": 0.0, "velocity": 0.0}
                self.actuate(world, index, joint["effort"], drive["position"], drive["velocity"])

    @classmethod
    def check(cls, scene: Json) -> None:
        super().check(scene)
        cls.materials(scene)
        for body in scene["bodies"]:
            moves = body["motion"] == "prescribed" or body["surface_velocity"] is not None
            if moves and body["shape"]["kind"] == "plane":
                raise Unsupported(
                    "Newton's planes are static, and our adapter puts no box in their place"
                )
        for joint in (joint for joint in scene["joints"] if joint["follows"]):
            first_leader(scene["joints"], joint["follows"])

    def watch_contact_forces(self) -> None:
        self._observe(self.solver.ObservableKind.CONTACT_F)

    def _observe(self, kind: Any) -> None:
        self.observed.append(kind)
        self.forces = self.solver.observables(self.observed, contacts=self.contacts.found)

    def native(self) -> tuple[str, str]:
        self._upload()
        notes = [f"# {line}" for line in inputs_note(self.scenes[0])]
        start = SCRIPT_IMPORTS + SCRIPT_START.format(solver=f"Solver{self.title}")
        controls = [
            f"control.{name}.assign({getattr(self.control, name).numpy().tolist()})"
            for name in ("joint_f", "joint_target_q", "joint_target_qd")
            if self.scenes[0]["joints"]
        ]
        end = SCRIPT_END.format(
            after="after" if self.carried else "now",
            carried=self.carried,
            dt=self.substep,
            steps=round(1.0 / self.scenes[0]["dt"]) * self.substeps,
        )
        return "py", "\n".join([*notes, start, *self.lines, *controls, *self._start_lines(), end])

    def _upload(self) -> None:
        self.mirror.upload()

    def _dof(self, world: int, joint: int) -> int:
        return int(self.first_dof[self.built[world].joints[joint]])

    def _held(self, world: int, joint: int, name: str) -> float:
        """A property of a joint's first axis, as the model holds it."""
        values = self.mirror.read(getattr(self.model, f"joint_{name}"))
        return float(values[self._dof(world, joint)])

    def _limits(self, world: int, joint: int) -> list[float]:
        return [self._held(world, joint, name) for name in ("limit_lower", "limit_upper")]

    def mass_properties(self, world: int, body: int) -> tuple[float, Vector, Vector]:
        built = self.built[world]
        copies = (
            j for j, link in built.linkage.links.items() if link.is_copy and link.body == body
        )
        indices = [built.bodies[body], *(built.links[joint] for joint in copies)]
        inertia = self.mirror.read(self.model.body_inertia)[indices].sum(axis=0)
        mass = float(self.mirror.read(self.model.body_mass)[indices].sum())
        return mass, inertia.diagonal().tolist(), inertia[[0, 0, 1], [1, 2, 2]].tolist()

    def _friction(self, one: int, other: int) -> float:
        """Between two of Newton's shapes."""
        mu = self.mirror.read(self.model.shape_material_mu)
        return float(mu[one] + mu[other]) / 2.0

    def friction(self, world: int, one: Collider, other: Collider) -> float:
        return self._friction(*(self.built[world].shapes[body][i] for body, i in (one, other)))

    def joint_force(self, world: int, joint: int) -> Vector:
        built = self.built[world]
        force = self.mirror.read(self.forces.body_parent_f)[built.links[joint], :3].tolist()
        return scale(force, built.linkage.links[joint].sign)

    def actuate(self, world: int, joint: int, effort: float, position: float, rate: float) -> None:
        dof, q = self._dof(world, joint), self.first_q[self.built[world].joints[joint]]
        self.mirror.edit(self.control.joint_f)[dof] = effort
        self.mirror.edit(self.control.joint_target_q)[q] = position
        self.mirror.edit(self.control.joint_target_qd)[dof] = rate

    def state(self, world: int, body: int) -> State:
        index = self.built[world].bodies[body]
        pose = self.mirror.read(self.now.body_q)[index].tolist()
        rates = self.mirror.read(self.now.body_qd)[index].tolist()
        position = add(pose[:3], self.roundings[world][body])
        return State(position, w_first(pose[3:]), rates[:3], rates[3:])

    def push(self, world: int, body: int, force: Vector, torque: Vector) -> None:
        self.mirror.edit(self.now.body_f)[self.built[world].bodies[body]] = (*force, *torque)

    def set_gravity(self, world: int, gravity: Vector) -> None:
        self.mirror.edit(self.model.gravity)[world] = gravity

    def step(self, count: int) -> None:
        self._launch(count * self.substeps)

    def _launch(self, substeps: int) -> None:
        self._upload()
        if self.graph is None:
            with wp.ScopedCapture() as capture:
                self._record_substep()
            self.graph = capture.graph
        for _ in range(substeps):
            wp.capture_launch(self.graph)
        wp.synchronize()

    def _record_substep(self) -> None:
        now, found = self.now, self.contacts.found
        self.pipeline.collide(now, found)
        after = self.after if self.carried else now
        self.solver.step(now, after, self.control, found, self.substep, observables=self.forces)
        for name in self.carried:
            wp.copy(getattr(now, name), getattr(after, name))

    def contact_force(self, world: int, body: int) -> tuple[Vector, Vector]:
        return self.contacts.force_on(world, body, self.mirror.read(self.forces.contact_f))

    def touches(self, world: int) -> Iterator[Touch]:
        wrenches, poses = map(self.mirror.read, (self.forces.contact_f, self.now.body_q))
        return self.contacts.touches(world, wrenches, poses, self._friction)
