"""Writes a scene as MJCF, MuJoCo's model format."""

import re
from xml.etree.ElementTree import Comment, Element, SubElement, indent, tostring

from .linkage import Linkage
from .mjcf_bodies import Bodies, geom_name, is_driven_by_joint, name_of
from .mjcf_shapes import numbers
from .model import BadOptions, Json, Unsupported, inputs_note, prescribed_mass, touching_pairs

# Flags that are off by default. Only recent versions have them.
FLAGS = {
    "primalnoslip": "Removes slip with the Newton or CG solver, in place of sweeps.",
    "diagexact": "Scales a contact's softness by its exact inertia, in place of an estimate.",
    "speculative": "Makes a contact before the bodies overlap.",
}

# Options that are attributes of <option> under the same names.
OPTIONS = (
    "cone",
    "impratio",
    "noslip_iterations",
    "noslip_tolerance",
    "solver",
    "iterations",
    "tolerance",
)


def softness(options: Json) -> dict[str, dict[str, str]]:
    """By tag, the attributes that give a constraint the options' spring."""
    if (options["timeconst"] > 0) != (options["dampratio"] > 0):
        # MuJoCo would warn, and go on with its default.
        raise BadOptions(f'solref is "{options["solref"]}", but both numbers must have one sign')
    own = {name: options[name] for name in ("solref", "solimp")}
    joint = {name + use: value for name, value in own.items() for use in ("limit", "friction")}
    return {"geom": own, "pair": own, "equality": own, "joint": joint}


def add_comment(root: Element, lines: list[str]) -> None:
    """No two dashes stay together, so no name can end the comment."""
    if lines:
        root.append(Comment(re.sub("-(?=-)", "- ", "\n    ".join(["", *lines, ""]))))


def sense_joint_forces(root: Element, scene: Json) -> None:
    """With any such sensor, MuJoCo works out the force in every joint at each step."""
    if any(probe["what"] == "joint_force" for probe in scene["probed"]):
        SubElement(SubElement(root, "worldbody"), "site", name="stiction_origin")
        SubElement(SubElement(root, "sensor"), "force", site="stiction_origin")


def write(scene: Json, linkage: Linkage, options: Json) -> str:
    root = Element("mujoco", model="stiction")
    add_comment(root, inputs_note(scene))
    SubElement(root, "compiler", angle="radian")
    _add_options(root, scene, options)
    defaults = SubElement(root, "default")
    soft = softness(options)
    # Explicit pairs bypass the broad phase, so they are for scenes whose contacts differ.
    laws = {contact_law(surface, options) for surface in scene["surfaces"]}
    explicit = len(laws) != 1
    if not explicit:
        condim, slide, spin, roll = laws.pop()
        friction = numbers([slide, spin, roll])
        SubElement(defaults, "geom", soft["geom"], condim=condim, friction=friction)
    else:
        SubElement(defaults, "geom", contype="0", conaffinity="0")
        SubElement(defaults, "pair", soft["pair"])
    if scene["joints"]:
        SubElement(defaults, "joint", soft["joint"])
        SubElement(defaults, "equality", soft["equality"])
    bodies = Bodies(root, scene, linkage)
    contact = SubElement(root, "contact")
    if explicit:
        _add_pairs(contact, scene, options)
    else:
        for a, b in scene["excluded"]:
            SubElement(contact, "exclude", body1=name_of(scene, a), body2=name_of(scene, b))
    sense_joint_forces(root, scene)
    if rates := [rate for own in bodies.rates.values() for rate in own]:
        start = {"qvel": numbers(rates)}
        start |= {"ctrl": numbers(bodies.controls.values())} if bodies.controls else {}
        SubElement(SubElement(root, "keyframe"), "key", {"name": "start"} | start)
    for section in ("asset", "equality", "actuator", "contact"):
        if not len(element := root.findall(section)[0]):
            root.remove(element)
    indent(root)
    return tostring(root, encoding="unicode") + "\n"


def integrator(scene: Json, options: Json) -> str:
    has_drives = any(joint["drive"] for joint in scene["joints"])
    is_own = has_drives and options["drive_integrator"] != "same"
    return str(options["drive_integrator" if is_own else "integrator"])


def _add_options(root: Element, scene: Json, options: Json) -> None:
    option = SubElement(root, "option", {name: str(options[name]) for name in OPTIONS})
    option.set("integrator", integrator(scene, options))
    option.attrib |= {"timestep": repr(scene["dt"]), "gravity": numbers(scene["gravity"])}
    flags = SubElement(option, "flag", {flag: "enable" for flag in FLAGS if options.get(flag)})
    if scene["joints"]:
        # The scene says itself which bodies pass through each other.
        flags.set("filterparent", "disable")
    free = [body for body in scene["bodies"] if body["motion"] == "free"]
    if free and (heavy := sum(map(is_driven_by_joint, scene["bodies"]))):
        # The solvers' tolerances are relative to the trace of the inertia, which huge masses swell.
        trace = sum(3.0 * body["mass"] + sum(body["inertia"]) for body in free)
        share = trace / (trace + 6.0 * heavy * prescribed_mass(scene))
        option.set("tolerance", repr(options["tolerance"] * share))
        option.set("noslip_tolerance", repr(options["noslip_tolerance"] * share))
        flags.set("island", "disable")


def contact_law(surface: Json, options: Json) -> tuple[str, float, float, float]:
    slide, spin, roll = (surface[key] for key in ("friction", "spin_friction", "rolling_friction"))
    needed = 6 if roll else 4 if spin else 3 if slide else 1
    condim = options["condim"] or needed
    if condim < needed:
        raise Unsupported(f"the option condim is {condim}, and the scene's friction needs {needed}")
    return str(condim), slide, spin, roll


def _add_pairs(contact: Element, scene: Json, options: Json) -> None:
    for a, b, surface in touching_pairs(scene):
        condim, slide, spin, roll = contact_law(surface, options)
        geoms = {"geom1": geom_name(scene, *a), "geom2": geom_name(scene, *b)}
        friction = numbers([slide, slide, spin, roll, roll])
        SubElement(contact, "pair", geoms, condim=condim, friction=friction)
