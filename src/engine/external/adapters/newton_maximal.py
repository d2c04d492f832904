"""Newton's solvers in maximal coordinates, where each body has a state and joints constrain it."""

from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import numpy as np

from .linkage import Link, Linkage
from .model import (
    WORLD,
    Json,
    Script,
    State,
    Unsupported,
    colliders,
    open_axes,
    option,
    touching_pairs,
)
from .newton_build import Built, Materials, inertia_entries, limits, transform, unlimited
from .newton_import import wp
from .newton_model import NewtonModel
from .vectors import (
    AXES,
    IDENTITY,
    ZERO,
    Vector,
    add,
    compose,
    inverse,
    scale,
    sub,
    turn,
    w_last,
    z_onto,
)

OPTIONS: Json = {
    "substeps": option(1, "Substeps in a step. Each finds its own contacts.", whole=True, min=1),
    "rigid_gap": option(0.1, "How far from a shape Newton looks for contacts, m.", min=0),
}

# The most contacts that Newton keeps between two convex shapes, and between one and a mesh.
CONVEX_CONTACTS, MESH_CONTACTS = 5, 256
# Past this many neighbours for each moving shape, room for all pairs would only cost time.
NEIGHBOURS = 40

NO_DRIVE = {"stiffness": 0.0, "damping": 0.0}


def most_contacts(scene: Json) -> int:
    """Room for the contacts that Newton can find in a scene."""
    parts = [colliders(body) for body in scene["bodies"]]
    convex = meshes = 0
    for one, other, _ in touching_pairs(scene):
        has_mesh = any(parts[body][i]["shape"]["kind"] == "mesh" for body, i in (one, other))
        convex, meshes = convex + (not has_mesh), meshes + has_mesh
    convex = min(convex, NEIGHBOURS * moving_shapes(scene))
    return max(CONVEX_CONTACTS * convex + MESH_CONTACTS * meshes, 1)


def moving_shapes(scene: Json) -> int:
    return sum(len(colliders(body)) for body in scene["bodies"] if body["motion"] == "free")


class MaximalBuilt(Built):
    """All joints are alike, and their axes are those of their frames, as XPBD needs."""

    def __init__(
        self, script: Script, scene: Json, materials: Materials, forces: Callable[[Json], Json]
    ) -> None:
        """`forces` gives the builder's arguments for what acts along a joint."""
        self.forces = forces
        super().__init__(script, scene, Linkage(scene, is_maximal=True), materials)

    def _lock(self, body: Json, link: int) -> Any:
        linear, angular = (unlimited([AXES[axis] for axis in axes]) for axes in open_axes(body))
        frames = {
            "parent_xform": transform(body["position"], IDENTITY),
            "child_xform": transform(ZERO, inverse(body["orientation"])),
            "collision_filter_parent": False,
        }
        axes = {"linear_axes": linear, "angular_axes": angular}
        return self.script("add_joint_d6", -1, link, **axes, **frames)

    def _hang(self, link: Link, outer: int) -> int:
        joint = self.linkage.joints[link.joint]
        frame = WORLD._replace(position=joint["point"])
        own = {} if joint["kind"] == "weld" else self.forces(joint)
        if joint["kind"] in ("hinge", "slide"):
            frame = frame._replace(orientation=z_onto(self.linkage.axis(link)))
            own |= {"axis": AXES[2], **limits(joint)}
        return self._join(joint["kind"], frame, link.parent, link.body, outer, **own)

    def _add_constraints(self) -> None:
        for link in map(self.linkage.closing, self.linkage.closures):
            self.joints[link.joint] = self._hang(link, self.bodies[link.body])
        for index in self.linkage.carried:
            if any(self.scene["bodies"][index]["locked"]):
                self._lock(self.scene["bodies"][index], self.bodies[index])
        for index in self.joints:
            self._couple(index)


class MaximalModel(NewtonModel):
    is_maximal = True
    has_relative_velocities = False
    # The solvers leave a fixed body where it is put. This is the share of a substep after which
    # they take it to be there.
    pose_lead: ClassVar[float]

    def __init__(self, scenes: list[Json], options: Json) -> None:
        super().__init__(scenes, options)
        # By world and body: a fixed body's state at the step's start, and its belt.
        self.guided: dict[tuple[int, int], tuple[State, Vector]] = {}
        self.troubles: dict[int, str] = {}
        # Each count of contacts, with the greatest that it has been.
        self.peaks = [(count, wp.zeros_like(count)) for count in self._counts()]
        for world, built in enumerate(self.built):
            for index, body in enumerate(built.scene["bodies"]):
                if index in built.bodies:
                    self._place(
                        world, index, State.at_start(body), body["surface_velocity"] or ZERO
                    )
            self._start_drives(world)

    @abstractmethod
    def _joint_forces(self, scene: Json, joint: Json) -> Json:
        """The builder's arguments for what acts along a joint that is no weld."""

    def _counts(self) -> list[Any]:
        """The arrays that count contacts against a buffer."""
        return [self.contacts.found.rigid_contact_count]

    @classmethod
    def check(cls, scene: Json) -> None:
        super().check(scene)
        linkage = Linkage(scene, is_maximal=True)
        twice_held = {linkage.closing(index).body for index in linkage.closures}
        twice_held.update(i for i in linkage.carried if any(scene["bodies"][i]["locked"]))
        for index in (own["joint"] for own in scene["probed"] if own["what"] == "joint_force"):
            link = linkage.links.get(index)
            if index in linkage.closures or (link and link.body in twice_held):
                raise Unsupported(
                    f"{cls.title} reports only the sum of the forces of the joints that hold a body"
                )

    def _build(self, script: Script, scene: Json) -> Built:
        script.set("rigid_gap", self.options["rigid_gap"])
        return MaximalBuilt(
            script, scene, self.materials(scene), partial(self._joint_forces, scene)
        )

    def _mend_model(self) -> None:
        """Newton raises a moment of inertia below 1e-10 kg·m² to 1e-6."""
        held, inverses = self.model.body_inertia.numpy(), self.model.body_inv_inertia.numpy()
        is_mended = False
        for built in self.built:
            for index, body in enumerate(built.scene["bodies"]):
                given = np.reshape(inertia_entries(body), (3, 3))
                own = built.bodies.get(index)
                if body["motion"] == "free" and not np.allclose(held[own], given, atol=0.0):
                    held[own], inverses[own], is_mended = given, np.linalg.inv(given), True
        if is_mended:
            for name, values in (("body_inertia", held), ("body_inv_inertia", inverses)):
                array = Script(f"model.{name}", getattr(self.model, name), self.lines)
                array("assign", values.tolist())

    def _pipeline_arguments(self) -> Json:
        most = sum(map(most_contacts, self.scenes))
        return {"rigid_contact_max": most, "include_static_kinematic_pairs": False}

    def _start_lines(self) -> list[str]:
        return [f"now.body_qd.assign({self.now.body_qd.numpy().tolist()})"]

    def joint_position(self, world: int, joint: int) -> float:
        raise NotImplementedError("in maximal coordinates, q follows from the bodies' poses")

    def set_state(self, world: int, body: int, state: State) -> None:
        self._place(world, body, state, ZERO)

    def _place(self, world: int, body: int, state: State, belt: Vector) -> None:
        index = self.built[world].bodies[body]
        position = sub(state.position, self.roundings[world][body])
        self.mirror.edit(self.now.body_q)[index] = (*position, *w_last(state.orientation))
        self.mirror.edit(self.now.body_qd)[index] = (*add(state.velocity, belt), *state.spin)

    def prescribe(self, world: int, body: int, state: State, belt: Vector) -> None:
        self.guided[world, body] = state, belt

    def step(self, count: int) -> None:
        if not self.guided:
            super().step(count)
            return
        for taken in range(count * self.substeps):
            time = (taken + self.pose_lead) * self.substep
            for (world, body), (state, belt) in self.guided.items():
                position = add(state.position, scale(state.velocity, time))
                orientation = compose(turn(scale(state.spin, time)), state.orientation)
                self._place(world, body, State(position, orientation, *state[2:]), belt)
            self._launch(1)

    def _record_substep(self) -> None:
        super()._record_substep()
        for count, peak in self.peaks:
            wp.map(wp.max, peak, count, out=peak)

    def trouble(self, world: int) -> str | None:
        if self.mirror.read(self.peaks[0][1])[0] > self.contacts.found.rigid_contact_max:
            return "Newton dropped contacts that did not fit its buffer: lower `rigid_gap`"
        return self.troubles.get(world)


def summed_gain(joint: Json, gain: str) -> float:
    """The `stiffness` or `damping` of a joint and of its drive together."""
    return float(joint[gain] + (joint["drive"] or NO_DRIVE)[gain])


def summed_target(joint: Json, gain: str, own: float, drives: float) -> float:
    """The one target at which that sum pulls as the joint's own target and its drive's do."""
    total = summed_gain(joint, gain)
    return float(drives + (own - drives) * joint[gain] / total) if total else 0.0
