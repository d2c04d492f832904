"""PhysX's options, with sapien's defaults. Their aliases are the names in Isaac and sapien."""

from typing import Any

from .model import BadOptions, Json, option
from .physx_script import Recorder, physx, sapien

OPTIONS: Json = {
    "solver": option(
        "TGS",
        "TGS, Isaac's 1, moves the bodies after each position iteration. PGS, its 0, moves them "
        "once, and is PhysX's own default.",
        aliases=["solver_type"],
        choices=["TGS", "PGS"],
    ),
    "position_iterations": option(
        10,
        "Sweeps that also undo overlap. PhysX's own default is 4.",
        aliases=[
            "solver_position_iteration_count",
            "solver_position_iterations",
            "num_position_iterations",
        ],
        whole=True,
        min=1,
        max=255,
    ),
    "velocity_iterations": option(
        1,
        "Further sweeps, which take back the speed of pushing bodies apart.",
        aliases=[
            "solver_velocity_iteration_count",
            "solver_velocity_iterations",
            "num_velocity_iterations",
        ],
        whole=True,
        min=0,
        max=255,
    ),
    "substeps": option(1, "Steps of PhysX in a step.", whole=True, min=1),
    "friction_every_iteration": option(
        True,
        "Under PGS: solves friction in all position iterations, and not only in the last three.",
        aliases=["enable_friction_every_iteration"],
    ),
    "torsional_patch_radius": option(
        0.0,
        "Under TGS: gives a contact of one point friction against spin, on a radius that grows "
        "with the overlap, m.",
        aliases=["patch_radius"],
        min=0,
    ),
    "min_torsional_patch_radius": option(
        0.0,
        "Under TGS: the least radius of friction against spin, m.",
        aliases=["min_patch_radius"],
        min=0,
    ),
    "contact_offset": option(
        0.01, "Two shapes get contact points within the sum of their offsets, m.", min=0
    ),
    "rest_offset": option(0.0, "Two shapes rest at the sum of their offsets, m."),
    "pcm": option(
        True,
        "Keeps contact points from step to step, in persistent manifolds. Off, each step finds "
        "them anew.",
        aliases=["enable_pcm"],
    ),
    "bounce_threshold": option(
        2.0,
        "The speed below which nothing bounces, m/s.",
        aliases=["bounce_threshold_velocity"],
        min=0,
    ),
    "max_depenetration_velocity": option(
        1e32, "The greatest speed at which an overlap is undone, m/s.", min=0
    ),
    "tolerance_length": option(
        0.1,
        "The size of a typical body, m. Friction anchors form at gaps below 4% of it, and last "
        "until they are 2.5% of it apart. PhysX's own default is 1.",
        min=1e-6,
        max=1e6,
    ),
    "enhanced_determinism": option(
        False,
        "Keeps bodies that do not touch from changing each other's order in the solver.",
        aliases=["enable_enhanced_determinism"],
    ),
    "cylinder_sides": option(
        32,
        "PhysX has no cylinder, and gets a prism with this many sides. sapien's own has 32, and "
        "cooking simplifies one of over 96.",
        whole=True,
        min=8,
        max=96,
    ),
}


def new_scene(script: Recorder, options: Json, dt: float, gravity: Any) -> Any:
    """sapien's configuration is global, and read as things are made. So each scene sets it all."""
    if options["contact_offset"] <= options["rest_offset"]:
        raise BadOptions("PhysX needs a `contact_offset` above its `rest_offset`")
    # The process has one engine, which keeps its scales until the last of its objects is freed. The
    # second, a speed, only gives defaults to thresholds that are set here.
    script.new("engine", physx, "PhysxEngine", options["tolerance_length"], 0.2)
    for kind, values in {
        "Scene": {
            "gravity": gravity,
            "enable_tgs": options["solver"] == "TGS",
            "enable_friction_every_iteration": options["friction_every_iteration"],
            "enable_pcm": options["pcm"],
            "bounce_threshold": options["bounce_threshold"],
            "enable_enhanced_determinism": options["enhanced_determinism"],
        },
        "Body": {
            "solver_position_iterations": options["position_iterations"],
            "solver_velocity_iterations": options["velocity_iterations"],
            "sleep_threshold": 0.0,
        },
        "Shape": {name: options[name] for name in ("contact_offset", "rest_offset")},
    }.items():
        config = script.new("config", physx, f"Physx{kind}Config")
        script.set(config, **values)
        script.call(physx, f"set_{kind.lower()}_config", config)
    system = script.new("system", physx, "PhysxCpuSystem")
    script.set(system, timestep=dt / options["substeps"])
    return script.new("scene", sapien, "Scene", [system])
