"""The options of the installed version of MuJoCo, with its defaults."""

import mujoco

from .mjcf import FLAGS
from .model import Json, option

INTEGRATORS = ("Euler", "RK4", "implicit", "implicitfast", "discrete")
OFFERED = [name for name in INTEGRATORS if hasattr(mujoco.mjtIntegrator, f"mjINT_{name.upper()}")]

OPTIONS: Json = {
    "cone": option(
        "pyramidal",
        "The limit of friction: a pyramid inside Coulomb's cone, or the cone itself.",
        choices=["pyramidal", "elliptic"],
    ),
    "impratio": option(
        1.0,
        "How much harder friction is than the normal force. More creeps less, in an elliptic cone.",
        min=1e-9,
    ),
    "noslip_iterations": option(
        0, "Sweeps of a second solver that removes slip from sticking contacts.", whole=True, min=0
    ),
    "noslip_tolerance": option(1e-6, "The improvement at which those sweeps stop early.", min=0),
    "solver": option("Newton", "The constraint solver.", choices=["Newton", "CG", "PGS"]),
    "iterations": option(100, "The most iterations of the constraint solver.", whole=True, min=1),
    "tolerance": option(1e-8, "The improvement at which that solver stops early.", min=0),
    "integrator": option(
        "Euler",
        "How a step is taken. RK4 solves the contacts four times, and keeps a tumbling body's "
        "energy.",
        choices=OFFERED,
    ),
    "drive_integrator": option(
        OFFERED[-1],
        "Of our adapter: replaces `integrator` in a scene whose joints have drives, which Euler "
        "and RK4 take explicitly. implicitfast takes their damping implicitly"
        + (", and discrete their stiffness too." if "discrete" in OFFERED else "."),
        choices=[*OFFERED[2:], "same"],
    ),
    "solref": option(
        "0.02 1",
        "The spring of contacts, limits, joint friction and equalities: timeconst and dampratio "
        "or, if both are negative, stiffness and damping for a unit of mass. "
        'Little damping makes contacts bounce, as with "-10000 -20".',
        parts=["timeconst", "dampratio"],
    ),
    "timeconst": option(
        0.02, "The first number of solref, s. MuJoCo raises it to at least two steps.", min=1e-9
    ),
    "dampratio": option(1.0, "The second number of solref. 1 is critical damping.", min=1e-9),
    "solimp": option(
        "0.9 0.95 0.001 0.5 2",
        "How hard a contact is, from 0 to 1: at first touch, and from a depth on; then that depth, "
        "and the midpoint and power of the curve between. Numbers left out stay as they were.",
        parts=["dmin", "dmax"],
    ),
    "dmin": option(0.9, "The first number of solimp.", min=0, max=1),
    "dmax": option(0.95, "The second number of solimp.", min=0, max=1),
    "condim": option(
        0,
        "A contact's dimensions: 1 has no friction, 3 sliding friction, 4 also spin friction, and "
        "6 also rolling friction. With 0 our adapter takes the fewest that the scene needs.",
        choices=[0, 1, 3, 4, 6],
    ),
    **{
        flag: option(False, description)
        for flag, description in FLAGS.items()
        if hasattr(mujoco.mjtEnableBit, f"mjENBL_{flag.upper()}")
    },
}
