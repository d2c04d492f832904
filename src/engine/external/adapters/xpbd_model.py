"""Newton's XPBD solver, which corrects positions."""

import math
from collections.abc import Hashable
from functools import partial

from .coefficients import by_pair
from .linkage import Linkage
from .model import Json, Unsupported
from .newton_build import Materials, means, spin_materials
from .newton_maximal import MaximalModel, summed_gain, summed_target
from .newton_model import description
from .xpbd_joints import gain_factor, has_wrapped, must_not_wrap
from .xpbd_options import OPTIONS, SOLVER

LACKS = {
    "kinetic_friction": "XPBD has one coefficient for rest and for sliding",
    "armature": "XPBD has no armature",
    "joint_friction": "XPBD has no joint friction",
    "joint_kinetic_friction": "XPBD has no kinetic joint friction",
    "joint_load_friction": "XPBD has no joint friction that grows with the load",
    "joint_drive_limits": "XPBD does not limit a drive's force",
}

GAINS = {"stiffness": "target_ke", "damping": "target_kd"}


def bounces(scene: Json) -> bool:
    return any(by_pair(scene, "restitution").values())


class XpbdModel(MaximalModel):
    title = "XPBD"
    carried = ("body_q", "body_qd")
    pose_lead = 1.0

    def __init__(self, scenes: list[Json], options: Json) -> None:
        has_belt = any(body["surface_velocity"] is not None for body in scenes[0]["bodies"])
        if has_belt and options["contact_matching"] == "sticky":
            raise Unsupported("XPBD's sticky contacts do not move with a belt")
        super().__init__(scenes, options)
        self.watched = [
            (world, index)
            for world, scene in enumerate(scenes)
            for index in must_not_wrap(scene["joints"])
            if index in self.built[world].joints
        ]

    @staticmethod
    def describe() -> Json:
        return description(["rolling_friction", "spin_friction", "belts"], LACKS, OPTIONS)

    @classmethod
    def materials(cls, scene: Json) -> Materials:
        # XPBD uses only the mean, so a shape's own value may be negative.
        undo = partial(means, lowest=-math.inf)
        own = {"mu": undo(scene, "friction"), "restitution": undo(scene, "restitution")}
        return own | spin_materials(scene, undo)

    @classmethod
    def batch_key(cls, scene: Json) -> Hashable:
        return scene["dt"], bounces(scene)

    @classmethod
    def check(cls, scene: Json) -> None:
        super().check(scene)
        linkage = Linkage(scene, is_maximal=True)
        linkage.refuse_on_balls(("limits", "stiffness", "damping"), "XPBD gives a ball no {}")
        # A belt is a fixed body with a velocity, which friction sees, and so would restitution.
        for body in (own for own in scene["bodies"] if own["surface_velocity"] is not None):
            if body["motion"] == "free" or bounces(scene):
                raise Unsupported(
                    "our adapter gives XPBD belts only on fixed bodies, with no restitution"
                )

    def _pipeline_arguments(self) -> Json:
        matching = {"contact_matching": self.options["contact_matching"]}
        return super()._pipeline_arguments() | matching

    def _arguments(self) -> Json:
        arguments = {name: self.options[name] for name in SOLVER}
        arguments["enable_restitution"] |= bounces(self.scenes[0])
        return arguments

    def _joint_forces(self, scene: Json, joint: Json) -> Json:
        """XPBD ignores a joint's own spring and damper, so they become a part of its drive."""
        if joint["kind"] == "ball":
            return {}
        factor = gain_factor(scene, joint, self.options)
        return {theirs: summed_gain(joint, ours) * factor for ours, theirs in GAINS.items()}

    def joint_properties(self, world: int, index: int) -> Json:
        joint = self.scenes[world]["joints"][index]
        if joint["kind"] not in ("hinge", "slide") or index not in self.built[world].joints:
            return {}
        own: Json = {"limits": self._limits(world, index)}
        if not joint["drive"]:
            factor = gain_factor(self.scenes[world], joint, self.options)
            for ours, theirs in GAINS.items():
                own[ours] = self._held(world, index, theirs) / factor
        return own

    def actuate(self, world: int, index: int, effort: float, position: float, rate: float) -> None:
        joint = self.scenes[world]["joints"][index]
        position = summed_target(joint, "stiffness", joint["rest"], position)
        if joint["limits"]:
            # XPBD moves a target to within the limits. The pull that this loses is an effort.
            within = min(max(position, joint["limits"][0]), joint["limits"][1])
            effort += summed_gain(joint, "stiffness") * (position - within)
        super().actuate(world, index, effort, position, summed_target(joint, "damping", 0.0, rate))

    def step(self, count: int) -> None:
        if not self.watched:
            super().step(count)
            return
        for _ in range(count):
            super().step(1)
            for world, index in self.watched:
                self._watch(world, index)

    def _watch(self, world: int, index: int) -> None:
        built = self.built[world]
        joint = built.linkage.joints[index]
        ends = (joint["parent"], joint["child"])
        starts = [built.linkage.start(end) for end in ends]
        nows = [
            self.state(world, end) if end in built.bodies else start
            for end, start in zip(ends, starts, strict=True)
        ]
        if has_wrapped(starts, nows):
            self.troubles[world] = f"XPBD's hinges wrap at ±π, and `{joint['name']}` went further"


ENGINE = XpbdModel
