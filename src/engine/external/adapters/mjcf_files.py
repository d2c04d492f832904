"""Makes one MJCF text of a user's own file and the study's changes to it."""

import math
from typing import Any
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

import mujoco

from . import mjcf
from .linkage import Linkage
from .mjcf_bodies import Bodies, name_of
from .mjcf_shapes import numbers
from .model import Json, Unsupported, inputs_note

# The class of what the study adds. It undoes what the file's outermost class may set.
CLASS = "stiction"
PLAIN = {
    "geom": "pos=0 0 0;quat=1 0 0 0;margin=0;gap=0;priority=0;solmix=1;group=0;fluidshape=none",
    "joint": "ref=0;springref=0;stiffness=0;damping=0;armature=0;frictionloss=0;margin=0;"
    "range=0 0;limited=auto;actuatorfrcrange=0 0;actuatorfrclimited=auto",
    "general": "gear=1 0 0 0 0 0;ctrlrange=0 0;ctrllimited=auto;forcerange=0 0;forcelimited=auto;"
    "gaintype=fixed;gainprm=1 0 0;biastype=none;biasprm=0 0 0;dyntype=none;group=0",
    "equality": "active=true",
    "pair": "margin=0;gap=0",
    "mesh": "scale=1 1 1",
}
# A study's shapes touch every geom that touches anything.
ALL_BITS = str(2**31 - 1)


def changed(model: Json, scene: Json, options: Json) -> Element:
    """The file at its place, with the study's step and gravity, and the chosen options."""
    root, chosen = fromstring(model["text"]), set(scene["chosen"])
    if any(model["position"]) or any(model["orientation"][1:]):
        pose = {"pos": numbers(model["position"]), "quat": numbers(model["orientation"])}
        for world in root.findall("worldbody"):
            frame = Element("frame", pose)
            frame[:], world[:] = list(world), [frame]
    for compiler in root.findall("compiler"):
        # It would remove bodies that the study can name.
        compiler.attrib.pop("fusestatic", None)
    own = {name: str(options[name]) for name in (*mjcf.OPTIONS, "integrator") if name in chosen}
    option = SubElement(root, "option", own, timestep=repr(scene["dt"]))
    option.set("gravity", numbers(scene["gravity"]))
    flags = {
        flag: "enable" if options[flag] else "disable" for flag in mjcf.FLAGS if flag in chosen
    }
    SubElement(option, "flag", flags, gravity="enable")
    for name in chosen & {"solref", "solimp", "condim"}:
        if options[name]:
            _set_everywhere(root, name, str(options[name]))
    return root


def _set_everywhere(root: Element, name: str, value: str) -> None:
    def within(section: str, tag: str) -> list[Element]:
        return root.findall(f"{section}//{tag}")

    for element in (*within("worldbody", "geom"), *within("contact", "pair")):
        element.set(name, value)
    if name != "condim":
        for element in root.findall("equality/*"):
            element.set(name, value)
        for element in (*within("worldbody", "joint"), *root.findall("tendon/*")):
            element.attrib |= {name + "limit": value, name + "friction": value}


def text_of(root: Element) -> str:
    return tostring(root, encoding="unicode") + "\n"


def make_room(root: Element, alone: Any, model: Json, linkage: Linkage) -> None:
    """Readies a file, which compiles to `alone`, to share one model with other bodies."""
    for keyframes in root.findall("keyframe"):
        root.remove(keyframes)
    pieces = ((own["name"], linkage.pieces[own["body"]]) for own in model["bodies"])
    _fix_masses(root, alone, {name: 1.0 / count for name, count in pieces if count > 1})


def add_study(root: Element, scene: Json, linkage: Linkage, options: Json) -> Bodies:
    """Adds the study's own bodies and joints to the first file."""
    added = Element("mujoco")
    bodies = Bodies(added, scene, linkage)
    degrees = _setting(root, "angle", "degree") == "degree"
    for element in (*added.iter(), *(e for own in bodies.hanging.values() for e in own.iter())):
        if element.tag in ("geom", "joint", "mesh", "weld", "connect", "motor", "general"):
            element.set("class", CLASS)
        if element.tag == "geom":
            element.attrib |= {"contype": ALL_BITS, "conaffinity": ALL_BITS}
        if degrees and element.get("type") in ("hinge", "ball"):
            for key in {"range", "springref"} & element.attrib.keys():
                element.set(
                    key, numbers(math.degrees(float(x)) for x in element.attrib[key].split())
                )
    named = {body.get("name"): body for body in root.iter("body")}
    for index, links in bodies.hanging.items():
        if scene["bodies"][index]["model"] is not scene["models"][0]:
            raise Unsupported("our adapter hangs bodies only from a scene's first MJCF file")
        named[name_of(scene, index)].extend(links)
    _add_class(root, options)
    contact = SubElement(added, "contact")
    for a, b in scene["excluded"]:
        SubElement(contact, "exclude", body1=name_of(scene, a), body2=name_of(scene, b))
    root.extend(section for section in added if len(section))
    return bodies


def _setting(root: Element, name: str, default: str) -> str:
    given = [own.attrib[name] for own in root.findall("compiler") if name in own.attrib]
    return given[-1] if given else default


def _add_class(root: Element, options: Json) -> None:
    if (outermost := root.find("default")) is None:
        outermost = SubElement(root, "default")
    own, softness = SubElement(outermost, "default", {"class": CLASS}), mjcf.softness(options)
    for tag, settings in PLAIN.items():
        values = dict(setting.split("=") for setting in settings.split(";"))
        SubElement(own, tag, values | softness.get(tag, {}))


def _fix_masses(root: Element, alone: Any, shares: dict[str, float]) -> None:
    """Writes out the file's masses where its compiler's rules would reach other bodies, or
    where a body keeps only a share of its mass, and a copy has the rest."""
    rules = {"inertiafromgeom": "auto", "settotalmass": "-1", "boundmass": "0", "boundinertia": "0"}
    if not shares and all(_setting(root, name, plain) == plain for name, plain in rules.items()):
        return
    SubElement(root, "compiler", rules)
    for element in root.findall("worldbody//body"):
        name = element.get("name", "")
        if (found := mujoco.mj_name2id(alone, mujoco.mjtObj.mjOBJ_BODY, name)) > 0:
            for holder in (element, *element.findall("frame")):
                holder[:] = [child for child in holder if child.tag != "inertial"]
            body, share = alone.body(found), shares.get(name, 1.0)
            own = {"mass": numbers(body.mass * share), "diaginertia": numbers(body.inertia * share)}
            SubElement(element, "inertial", own, pos=numbers(body.ipos), quat=numbers(body.iquat))


def add_note(root: Element, scene: Json) -> None:
    """Tells the reader of the file what the adapter does besides stepping it."""
    lines = inputs_note(scene)
    for model in scene["models"]:
        lines += [f"start from the keyframe {model['keyframe']!r}"] if model["keyframe"] else []
        moved = {own["name"]: own["start"] for own in model["joints"] if own["is_given"]}
        lines += [f"joints at the start: {moved}"] if moved else []
        controls = {own["actuator"]: own["value"] for own in model["controls"] if own["value"]}
        lines += [f"controls at the start: {controls}"] if controls else []
    mjcf.add_comment(root, lines)
