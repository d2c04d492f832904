"""The options of the installed version of Steel: arguments of `SolverSteel`, with its defaults."""

import inspect

from .model import Json, option
from .newton_import import newton

KNOWN: Json = {
    "iterations": option(12, "Sweeps over the contacts.", whole=True, min=1),
    "velocity_iterations": option(
        0,
        "Further sweeps, which take back the speed of pushing bodies apart.",
        whole=True,
        min=0,
    ),
    "friction_anchor_beta": option(
        0.2,
        "The share of a friction anchor's displacement that a step takes back. 0 selects point "
        "friction.",
        min=0,
        max=1,
    ),
    "contact_warmstart": option(False, "Starts a step from the last one's impulses."),
    "contact_regularization": option(
        0.0, "Softens contacts, so that they share a load evenly but sink.", min=0
    ),
    "baumgarte": option(0.2, "The share of an overlap that a step undoes.", min=0, max=1),
    "restitution_velocity_threshold": option(
        0.5, "The speed below which nothing bounces, m/s.", min=0
    ),
}

ARGUMENTS = inspect.signature(newton.solvers.SolverSteel.__init__).parameters
OPTIONS: Json = {name: declaration for name, declaration in KNOWN.items() if name in ARGUMENTS}
