"""The options of the installed version of Drake, with its defaults."""

from pydrake.geometry import DefaultProximityProperties
from pydrake.multibody.plant import DiscreteContactApproximation, MultibodyPlantConfig

from .model import BadOptions, Json, option

APPROXIMATIONS = [
    name
    for name in ("lagged", "similar", "sap", "tamsi")
    if hasattr(DiscreteContactApproximation, f"k{name.title()}")
]

# The edges in a radius. Drake's one hint would make an octahedron of a pea, and half a million
# tetrahedra of a boulder.
COARSEST, FINEST = 2, 32

# Fields of `MultibodyPlantConfig`.
OF_PLANT: Json = {
    "discrete_contact_approximation": option(
        None,
        "The model of contact in a step. With lagged, friction is limited by the normal force of "
        "the step before. With similar and sap, a sliding body glides above its support.",
        choices=APPROXIMATIONS,
        aliases=["approximation"],
    ),
    "contact_model": option(
        None,
        "One point for each pair of shapes, or a patch of pressure. The fallback takes a point "
        "for the pairs that have no patch.",
        choices=["hydroelastic_with_fallback", "hydroelastic", "point"],
    ),
    "stiction_tolerance": option(
        None, "The speed at which a stuck contact may creep, m/s. sap ignores it.", min=1e-15
    ),
    "sap_near_rigid_threshold": option(
        None,
        "With sap, a contact is softened until its period is this many steps. 0 softens none.",
        aliases=["near_rigid_threshold"],
        min=0,
    ),
    "contact_surface_representation": option(
        None,
        "The faces of a hydroelastic patch, each of which is one point of contact.",
        choices=["polygon", "triangle"],
    ),
}

# Fields of `DefaultProximityProperties`.
OF_SHAPES: Json = {
    "point_stiffness": option(None, "Each shape's stiffness in point contact, N/m.", min=1e-6),
    "hydroelastic_modulus": option(
        None, "The pressure at the core of a compliant shape, Pa.", min=1e-6
    ),
    "resolution_hint": option(
        None,
        "The length of a round shape's edges in hydroelastic contact, m. See bounded_resolution.",
        min=1e-6,
    ),
    "margin": option(
        0.0, "The gap at which a compliant shape's contacts enter the solver, m.", min=0
    ),
    "hunt_crossley_dissipation": option(
        None,
        "A contact's force grows by this share for each m/s of approach, s/m. sap ignores it.",
        aliases=["dissipation"],
        min=0,
    ),
    "relaxation_time": option(None, "With sap, each shape's damping over its stiffness, s.", min=0),
}

# What Drake leaves to the author of a model. With one point of contact, or at four times the step
# that its defaults are made for, a box does not slide as Coulomb's law says.
OF_ADAPTER: Json = {
    "compliance_type": option(
        "compliant",
        "Compliant shapes touch in hydroelastic patches; those of fixed bodies are rigid. "
        "Undefined ones touch at one point. That is Drake's own default, and ours differs.",
        choices=["compliant", "undefined"],
    ),
    "point_spheres": option(
        False,
        "Of our adapter: leaves spheres undefined, so that they stay round and touch at a point. "
        "Those that can touch a mesh are still compliant.",
    ),
    "bounded_resolution": option(
        True,
        f"Of our adapter: keeps a round shape's resolution hint between 1/{FINEST} and "
        f"1/{COARSEST} of its radius.",
    ),
    "substeps": option(
        4,
        "Of our adapter: Drake's steps in one of the study's. Four in 1/240 s are about its own "
        "default step of 1 ms.",
        whole=True,
        min=1,
    ),
}


def offered() -> Json:
    """Those that this Drake has. Its default replaces ours, unless it has none."""
    options = {}
    for fields, config in (
        (OF_PLANT, MultibodyPlantConfig()),
        (OF_SHAPES, DefaultProximityProperties()),
    ):
        for name in filter(lambda name: name in dir(config), fields):
            default = getattr(config, name)
            options[name] = fields[name] | ({} if default is None else {"default": default})
    return options | OF_ADAPTER


def has_patches(options: Json) -> bool:
    """Whether contact is hydroelastic."""
    return bool(options["compliance_type"] == "compliant" and options["contact_model"] != "point")


def check_together(options: Json) -> None:
    has_points = options["compliance_type"] == "undefined" or options["point_spheres"]
    if options["contact_model"] == "hydroelastic" and has_points:
        raise BadOptions(
            'with no fallback, `contact_model = "hydroelastic"` needs '
            '`compliance_type = "compliant"`, and `point_spheres` off'
        )
