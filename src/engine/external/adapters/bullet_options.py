"""The options of the installed version of PyBullet, with its defaults."""

import pybullet

from .model import Json, option

# Arguments of `setPhysicsEngineParameter`. Where our name differs, the argument's is the alias.
PARAMETERS: Json = {
    "iterations": option(
        50, "The most sweeps over the contacts.", aliases=["numSolverIterations"], whole=True, min=1
    ),
    "substeps": option(1, "Substeps in a step.", aliases=["numSubSteps"], whole=True, min=1),
    "cone_friction": option(
        True,
        "Limits friction to Coulomb's cone, and otherwise to a pyramid around it.",
        aliases=["enableConeFriction"],
    ),
    "residual_threshold": option(
        1e-7,
        "The squared change of velocity at which the sweeps stop early. What is left creeps.",
        aliases=["solverResidualThreshold"],
        min=0,
    ),
    "contact_erp": option(
        0.08, "The share of an overlap that a step undoes.", aliases=["contactERP"], min=0, max=1
    ),
    "friction_erp": option(
        0.2,
        "The share of a friction anchor's displacement that a step takes back.",
        aliases=["frictionERP"],
        min=0,
        max=1,
    ),
    "restitution_threshold": option(
        0.2,
        "The speed below which nothing bounces, m/s.",
        aliases=["restitutionVelocityThreshold"],
        min=0,
    ),
    "contactSlop": option(1e-5, "The overlap that a resting contact keeps, m.", min=0),
}

OF_BODIES: Json = {
    "friction_anchor": option(
        False, "Pulls a sticking contact back to where it began.", aliases=["frictionAnchor"]
    ),
    "urdf_inertia": option(
        "file",
        "Where a URDF's links get their inertia. A plain loadURDF takes it from their shapes.",
        choices=["file", "shapes"],
    ),
    "urdf_damping": option(
        0.0, "The linear and angular damping of a URDF's links. That of loadURDF is 0.04.", min=0
    ),
    "plane_as_box": option(
        False,
        "Of our adapter: makes each plane a box 2 km wide. A box on a box gets all its contact "
        "points at once, and a box on Bullet's plane one in a step.",
    ),
}


def argument(name: str) -> str:
    """What `setPhysicsEngineParameter` calls one of `PARAMETERS`."""
    return str(PARAMETERS[name].get("aliases", [name])[0])


def offered(client: int) -> Json:
    """The options that this PyBullet takes. It sets them in `client`, to their defaults."""

    def is_taken(name: str) -> bool:
        default = {argument(name): PARAMETERS[name]["default"]}
        try:
            pybullet.setPhysicsEngineParameter(**default, physicsClientId=client)
        except TypeError:
            return False
        return True

    return {name: PARAMETERS[name] for name in filter(is_taken, PARAMETERS)} | OF_BODIES
