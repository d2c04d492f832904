"""The options of XPBD: arguments of `SolverXPBD` and of its pipeline, with their defaults."""

from . import newton_maximal
from .model import Json, option

SOLVER: Json = {
    "iterations": option(2, "Passes over the contacts and joints.", whole=True, min=1),
    "rigid_contact_relaxation": option(
        0.8, "The share of a contact's correction that a pass applies.", min=0, max=2
    ),
    "rigid_contact_con_weighting": option(
        True,
        "Divides a body's correction by its number of contacts. That steadies stacks, but does not "
        "keep momentum.",
    ),
    "enable_restitution": option(
        False,
        "Corrects the contacts' normal velocities after the positions. A scene with restitution "
        "always has it.",
    ),
    "rigid_contact_restitution_iterations": option(
        2, "Passes of that correction.", whole=True, min=1
    ),
    "joint_linear_relaxation": option(
        0.4,
        "The share of a joint's gap that a pass closes. Newton's default is 0.7, but joints keep "
        "angular momentum only if this equals `joint_angular_relaxation`.",
        min=0.001,
        max=2,
    ),
    "joint_angular_relaxation": option(
        0.4, "The share of a joint's misalignment that a pass undoes.", min=0.001, max=2
    ),
    "joint_linear_compliance": option(0.0, "Lets joints stretch, m/N.", min=0),
    "joint_angular_compliance": option(0.0, "Lets joints bend, rad/(N·m).", min=0),
}

OPTIONS: Json = {
    **newton_maximal.OPTIONS,
    # XPBD has no default step. Newton's examples give it about 1 ms, a quarter of a study's.
    "substeps": newton_maximal.OPTIONS["substeps"] | {"default": 4},
    **SOLVER,
    "contact_matching": option(
        "disabled",
        "With `sticky`, a contact keeps its points between steps, and they anchor its friction.",
        choices=["disabled", "sticky"],
    ),
}
