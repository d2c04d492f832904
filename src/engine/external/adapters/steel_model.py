"""Newton's Steel solver, which works in joint coordinates."""

import numpy as np

from .linkage import Linkage
from .model import Json, Script, State, Unsupported, colliders, open_axes
from .newton_build import Built, Materials, means
from .newton_import import newton, wp
from .newton_model import NewtonModel, description
from .steel_options import OPTIONS
from .vectors import Vector, sub, w_last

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


class SteelModel(NewtonModel):
    title = "Steel"
    carried = ("joint_q", "joint_qd", "body_q", "body_qd")

    def __init__(self, scenes: list[Json], options: Json) -> None:
        super().__init__(scenes, options)
        for world, built in enumerate(self.built):
            for index in built.root_joints:
                self.set_state(world, index, built.linkage.start(index))
            for index, link in built.linkage.links.items():
                rates, dof = built.linkage.rates(link), self._dof(world, index)
                self.mirror.edit(self.now.joint_qd)[dof:][: len(rates)] = rates
            self._start_drives(world)
        self._upload()

    @staticmethod
    def describe() -> Json:
        return description(["armature"], LACKS, OPTIONS)

    @classmethod
    def materials(cls, scene: Json) -> Materials:
        materials = {"mu": means(scene, "friction"), "restitution": means(scene, "restitution")}
        if max(materials["restitution"].values(), default=0.0) > 1.0 + 1e-9:
            raise Unsupported("Steel takes the mean restitution, and no values give every pair's")
        return materials

    @classmethod
    def check(cls, scene: Json) -> None:
        super().check(scene)
        if any(any(body["locked"]) and len(open_axes(body)[1]) == 3 for body in scene["bodies"]):
            raise Unsupported("our adapter puts no ball joint on sliders in Newton")
        linkage = Linkage(scene)
        linkage.refuse_gears_across_trees("Steel")
        linkage.refuse_on_balls(("limits", "stiffness"), "Steel gives a ball no {}")
        probed = (probe["joint"] for probe in scene["probed"] if probe["what"] == "joint_force")
        if set(probed) & set(linkage.closures):
            raise Unsupported("Steel does not report the force in a joint that closes a loop")

    def _build(self, script: Script, scene: Json) -> Built:
        return Built(script, scene, Linkage(scene), self.materials(scene))

    def _pipeline_arguments(self) -> Json:
        is_warm = self.options.get("contact_warmstart")
        return {"contact_matching": "latest" if is_warm else "disabled"}

    def _mend_model(self) -> None:
        damping = self.model.steel.rigid_body_angular_damping
        Script("model.steel.rigid_body_angular_damping", damping, self.lines)("zero_")

    def _arguments(self) -> Json:
        shapes = sum(len(colliders(body)) for body in self.scenes[0]["bodies"])
        rows = max(DEFAULT_ROWS, ROWS_PER_BODY * shapes)
        arguments = {**self.options, "free_body_constraint_max": rows}
        if joints := [joint for scene in self.scenes for joint in scene["joints"]]:
            # By default Steel ignores limits, and clamps only a part of a drive's force.
            arguments |= {"articulation_constraint_max": rows, "drive_mode": "rows"}
            arguments["enable_joint_limits"] = any(joint["limits"] for joint in joints)
        return arguments

    def _start_lines(self) -> list[str]:
        return [
            f"now.joint_qd.assign({self.now.joint_qd.numpy().tolist()})",
            "newton.eval_fk(model, now.joint_q, now.joint_qd, now)",
        ]

    def _is_stale(self) -> bool:
        """Whether the bodies' states have yet to follow the joints'."""
        return self.mirror.is_edited(self.now.joint_qd)

    def _upload(self) -> None:
        is_stale = self._is_stale()
        super()._upload()
        if is_stale:
            newton.eval_fk(self.model, self.now.joint_q, self.now.joint_qd, self.now)

    def joint_properties(self, world: int, joint: int) -> Json:
        is_weld = self.scenes[world]["joints"][joint]["kind"] == "weld"
        if is_weld or joint not in self.built[world].joints:
            return {}
        own = {key: self._held(world, joint, key) for key in ("damping", "stiffness", "armature")}
        return {"limits": self._limits(world, joint), **own}

    def joint_position(self, world: int, joint: int) -> float:
        index = self.first_q[self.built[world].joints[joint]]
        return float(self.mirror.read(self.now.joint_q)[index])

    def state(self, world: int, body: int) -> State:
        if self._is_stale():
            self._upload()
        return super().state(world, body)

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
        self.mirror.edit(self.now.joint_q)[self.first_q[joint] :][: len(q)] = q
        self.mirror.edit(self.now.joint_qd)[self.first_dof[joint] :][: len(rates)] = rates

    def forget_contacts(self, world: int) -> None:
        mask = np.arange(len(self.scenes) + 1) == world
        self.solver.reset(self.now, wp.array(mask, dtype=wp.bool))

    def prescribe(self, world: int, body: int, state: State, belt: Vector) -> None:
        self.set_state(world, body, state)

    def trouble(self, world: int) -> str | None:
        if self.mirror.read(self.solver.constraint_overflow)[world]:
            return "Steel dropped contacts that did not fit its buffers"
        return None


ENGINE = SteelModel
