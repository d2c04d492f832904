"""Newton's Kamino solver, which poses joints and hard contacts as one complementarity problem."""

import math
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from .coefficients import by_pair, factors
from .kamino_options import FIELDS, OPTIONS
from .linkage import Linkage
from .model import Expression, Json, Script, Unsupported
from .newton_build import Materials, means, resists_spin, spin_materials
from .newton_import import newton
from .newton_maximal import MaximalModel, most_contacts, moving_shapes, summed_gain, summed_target
from .newton_model import description

LACKS = {
    "kinetic_friction": "Kamino has one coefficient for rest and for sliding",
    "belts": "Kamino has no belts",
    "coupling": "Kamino does not couple joints",
    "joint_kinetic_friction": "Kamino has one joint friction for rest and for sliding",
    "joint_load_friction": "Kamino's joint friction does not depend on the load",
}
FEATURES = ["rolling_friction", "spin_friction", "armature", "joint_friction"]

SHARED_LIMIT = "Kamino has one limit for a joint's drive, effort and spring together"

# Kamino keeps only the contacts that a step can close. A block in a tower has about this many.
CONTACTS_PER_SHAPE = 16
# A body or two may lie on many tiles, or many triangles.
SPARE_CONTACTS = 48


class Rule(NamedTuple):
    """One of Kamino's ways to combine two shapes' coefficients."""

    combine: Callable[[float, float], float]
    undo: Callable[[Json, str], dict[int, float]]


RULES = {
    "average": Rule(lambda a, b: (a + b) / 2.0, means),
    "multiply": Rule(lambda a, b: a * b, lambda scene, key: factors(by_pair(scene, key), key)),
}


def _friction_materials(scene: Json, rule: str) -> Materials:
    undo = RULES[rule].undo
    return {"mu": undo(scene, "friction"), **spin_materials(scene, undo)}


def _restitution_materials(scene: Json, rule: str) -> Materials:
    return {"restitution": RULES[rule].undo(scene, "restitution")}


def _by_either_rule(
    scene: Json, materials: Callable[[Json, str], Materials]
) -> tuple[str, Materials]:
    try:
        return "average", materials(scene, "average")
    except Unsupported:
        return "multiply", materials(scene, "multiply")


def _rules(scene: Json) -> tuple[str, str]:
    """Those that give each pair its friction, and its restitution."""
    friction, _ = _by_either_rule(scene, _friction_materials)
    return friction, _by_either_rule(scene, _restitution_materials)[0]


def _has_limited_drive(joint: Json) -> bool:
    return bool(joint["drive"]) and joint["drive"]["limit"] is not None


class KaminoModel(MaximalModel):
    title = "Kamino"
    carried = ()
    pose_lead = 0.0

    def __init__(self, scenes: list[Json], options: Json) -> None:
        self.rules = _rules(scenes[0])
        is_lox = options["dynamics_solver"] == "lox"
        if resists_spin(scenes[0]) and not is_lox:
            raise Unsupported(
                "Kamino has rolling and spin friction only with `dynamics_solver` lox"
            )
        if is_lox and any(probe["what"] == "joint_force" for probe in scenes[0]["probed"]):
            raise Unsupported("Kamino reports no joint's force with `dynamics_solver` lox")
        # One more than is needed, so that a full buffer means that contacts were dropped.
        self.room = options["max_contacts_per_world"] or 1 + max(
            min(most_contacts(scene), CONTACTS_PER_SHAPE * moving_shapes(scene) + SPARE_CONTACTS)
            for scene in scenes
        )
        super().__init__(scenes, options)

    @staticmethod
    def describe() -> Json:
        return description(FEATURES, LACKS, OPTIONS)

    @classmethod
    def materials(cls, scene: Json) -> Materials:
        _, friction = _by_either_rule(scene, _friction_materials)
        return friction | _by_either_rule(scene, _restitution_materials)[1]

    @classmethod
    def batch_key(cls, scene: Json) -> Hashable:
        return scene["dt"], _rules(scene), resists_spin(scene)

    @classmethod
    def check(cls, scene: Json) -> None:
        super().check(scene)
        linkage = Linkage(scene, is_maximal=True)
        linkage.refuse_on_balls(("limits", "friction"), "Kamino has a ball's {} only axis by axis")
        linkage.refuse_on_balls(("stiffness",), "our adapter gives a ball no {} in Kamino")
        for joint in filter(_has_limited_drive, scene["joints"]):
            if joint["effort"] or joint["stiffness"]:
                raise Unsupported(SHARED_LIMIT)

    def _arguments(self) -> Json:
        Script("model", self.model, self.lines).set(
            "rigid_contact_max", self.room * len(self.scenes)
        )
        # By default a hinge's angle jumps after a whole turn.
        own = {
            "dynamics_solver": self.options["dynamics_solver"],
            "rotation_correction": "continuous",
        }
        config = newton.solvers.SolverKamino.Config(**own)
        self.lines.append(f"config = newton.solvers.SolverKamino.Config(**{own})")
        fields = {field["aliases"][0]: self.options[name] for name, field in FIELDS.items()}
        fields["materials.friction_mix_mode"], fields["materials.restitution_mix_mode"] = self.rules
        # `None` leaves the choice to Kamino.
        fields["scc.use_schur_complement"] = self.options["use_schur_complement"] or None
        # SCC's default also reorders the matrix. On the CPU a captured graph skips that at random,
        # and then ignores joints.
        fields["scc.bilateral_solver_type"] = fields["dynamics.linear_solver_type"] = "LLTB"
        for path, value in fields.items():
            part, name = path.split(".")
            Script(f"config.{part}", getattr(config, part), self.lines).set(name, value)
        return {"config": Expression(config, "config")}

    def _counts(self) -> list[Any]:
        # Kamino only prints a warning when it drops contacts, and has no public count of them.
        return [*super()._counts(), self.solver._contacts_kamino.world_active_contacts]

    def _friction(self, one: int, other: int) -> float:
        mu = self.mirror.read(self.model.shape_material_mu)
        return RULES[self.rules[0]].combine(float(mu[one]), float(mu[other]))

    def _joint_forces(self, scene: Json, joint: Json) -> Json:
        """Kamino ignores a joint's own spring, so that becomes a part of its drive."""
        own = {key: joint[key] for key in ("damping", "armature", "friction")}
        if joint["kind"] == "ball":
            return own
        ke, kd = (
            summed_gain(joint, "stiffness"),
            joint["drive"]["damping"] if joint["drive"] else 0.0,
        )
        mode = "POSITION_VELOCITY" if ke or kd else "EFFORT"
        code = f"newton.JointTargetMode.{mode}"
        own |= {"target_ke": ke, "target_kd": kd}
        own["actuator_mode"] = Expression(newton.JointTargetMode[mode], code)
        unlimited = Expression(math.inf, "wp.inf")
        own["effort_limit"] = joint["drive"]["limit"] if _has_limited_drive(joint) else unlimited
        return own

    def joint_properties(self, world: int, index: int) -> Json:
        joint = self.scenes[world]["joints"][index]
        if joint["kind"] == "weld" or index not in self.built[world].joints:
            return {}
        own: Json = {
            key: self._held(world, index, key) for key in ("damping", "armature", "friction")
        }
        if not joint["drive"]:
            own["stiffness"] = self._held(world, index, "target_ke")
        return own | {"limits": self._limits(world, index)}

    def joint_friction(self, world: int, joint: int) -> float:
        return float(self.mirror.read(self.now.joint_lambdas_f)[self._dof(world, joint)])

    def actuate(self, world: int, index: int, effort: float, position: float, rate: float) -> None:
        joint = self.scenes[world]["joints"][index]
        if effort and _has_limited_drive(joint):
            self.troubles[world] = SHARED_LIMIT
        position = summed_target(joint, "stiffness", joint["rest"], position)
        super().actuate(world, index, effort, position, rate)

    def trouble(self, world: int) -> str | None:
        if self.mirror.read(self.peaks[1][1])[world] >= self.room:
            return f"Kamino's room for {self.room} contacts ran out: raise `max_contacts_per_world`"
        is_lox = self.options["dynamics_solver"] == "lox"
        if is_lox and self.solver.status.numpy()["failed"][world]:
            return "Kamino's LOX solver has failed"
        return super().trouble(world)


ENGINE = KaminoModel
