"""The options of Kamino: fields of `SolverKamino.Config`, with their defaults."""

from . import newton_maximal
from .model import Json, option


def _field(path: str, default: object, description: str, **keys: object) -> Json:
    """An option that is a field of one of the configuration's parts, and has that name too."""
    return option(default, description, aliases=[path], **keys)


FIELDS: Json = {
    "max_iterations": _field(
        "padmm.max_iterations", 200, "The most iterations of PADMM.", whole=True, min=1
    ),
    "primal_tolerance": _field(
        "padmm.primal_tolerance",
        1e-6,
        "The error in impulses at which PADMM stops, N·s.",
        min=1e-30,
    ),
    "dual_tolerance": _field(
        "padmm.dual_tolerance", 1e-6, "The error in velocities at which it stops, m/s.", min=1e-30
    ),
    "rho_0": _field("padmm.rho_0", 1.0, "PADMM's penalty parameter.", min=1e-30),
    "use_acceleration": _field(
        "padmm.use_acceleration", True, "Speeds PADMM up by Nesterov's method."
    ),
    "warmstart_scale": _field(
        "padmm.warmstart_scale",
        0.9,
        "The share of the last step's impulses that PADMM starts from.",
        min=0,
        max=1,
    ),
    "scc_iterations": _field(
        "scc.max_alternating_iterations", 24, "The most iterations of SCC.", whole=True, min=1
    ),
    "scc_tolerance": _field("scc.tolerance", 1e-5, "The error at which SCC stops.", min=0),
    "use_schur_complement": _field(
        "scc.use_schur_complement",
        False,
        "SCC eliminates the joints from its problem, and no longer alternates between them and the "
        "contacts. If false, it does so only in a scene with a limited drive.",
    ),
    "lox_iterations": _field(
        "lox.max_iterations", 16, "The most iterations of LOX.", whole=True, min=1
    ),
    "lox_tolerance": _field(
        "lox.velocity_tolerance",
        1e-5,
        "The error in velocities at which LOX stops, m/s.",
        min=1e-30,
    ),
    "alpha": _field(
        "constraints.alpha", 0.01, "The share of a joint's gap that a step closes.", min=0, max=1
    ),
    "beta": _field(
        "constraints.beta", 0.01, "The same for a joint that is past its limit.", min=0, max=1
    ),
    "gamma": _field(
        "constraints.gamma", 0.01, "The share of an overlap that a step undoes.", min=0, max=1
    ),
    "delta": _field(
        "constraints.delta", 1e-6, "The gap or overlap that counts as just touching, m.", min=0
    ),
}

OPTIONS: Json = {
    "dynamics_solver": option(
        "padmm",
        "The method: proximal ADMM on a dense matrix, projected Gauss–Seidel (`scc`), or a "
        "splitting in the bodies' velocities (`lox`).",
        choices=["padmm", "scc", "lox"],
    ),
    **FIELDS,
    **newton_maximal.OPTIONS,
    "max_contacts_per_world": option(
        0,
        "Room for the contacts that a step can close. PADMM's cost grows with its square. 0 "
        "estimates it from the shapes.",
        whole=True,
        min=0,
    ),
}
