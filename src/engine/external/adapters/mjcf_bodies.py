"""Bodies and joints in MJCF: the kinematic tree, its equalities and its actuators."""

from xml.etree.ElementTree import Element, SubElement

from .linkage import Link, Linkage
from .mjcf_shapes import geometry, numbers, part_geom
from .model import WORLD, Json, State, colliders, open_axes, prescribed_mass, principal
from .native import file_frame
from .vectors import AXES, Vector, compose, inverse, rotate, scale, z_onto

# MJCF's names for the numbers of a joint.
ATTRIBUTES = {
    "friction": "frictionloss",
    "damping": "damping",
    "stiffness": "stiffness",
    "rest": "springref",
    "armature": "armature",
}


def prefix(scene: Json, model: Json) -> str:
    """What stands before the names of a model's file. The first keeps its own."""
    return "" if model is scene["models"][0] else f"{model['name']}/"


def _of_file(scene: Json, thing: Json, name: str | None) -> str:
    return prefix(scene, thing["model"]) + name if name else ""


def name_of(scene: Json, index: int) -> str:
    """Unique, and MuJoCo's own `world` only for the geoms that a model's file has there."""
    if "model" in (body := scene["bodies"][index]):
        return (
            "world"
            if body["source"]["name"] == "world"
            else _of_file(scene, body, body["source"]["name"])
        )
    return f"{index}_{scene['bodies'][index]['name']}"


def geom_name(scene: Json, body: int, part: int) -> str:
    if "model" in (own := scene["bodies"][body]):
        return _of_file(scene, own, [*own["source"]["geoms"], None][part])
    return name_of(scene, body) + (f"_{part}" if "parts" in scene["bodies"][body] else "")


def joint_name(scene: Json, index: int) -> str:
    if "model" in (joint := scene["joints"][index]):
        return _of_file(scene, joint, joint["source"]["name"])
    return f"{index}_{scene['joints'][index]['name']}"


def link_name(scene: Json, link: Link) -> str:
    return f"copy{link.joint}_" * link.is_copy + name_of(scene, link.body)


def is_driven_by_joint(body: Json) -> bool:
    """MuJoCo allows a plane on no jointed body, so a moving plane is a mocap body with a belt."""
    return bool(body["motion"] == "prescribed" and body["shape"]["kind"] != "plane")


def joint_rates(body: Json, orientation: Vector, velocity: Vector, spin: Vector) -> list[float]:
    """Free and ball joints count angular velocity in the body's axes."""
    slides, turns = open_axes(body)
    if len(turns) == 3:
        spin = rotate(inverse(orientation), spin)
    return [*(velocity[i] for i in slides), *(spin[i] for i in turns)]


def servo_control(drive: Json, position: float, velocity: float) -> float:
    """A drive's force is this, less stiffness × q and damping × the rate of q."""
    return float(drive["stiffness"] * position + drive["damping"] * velocity)


class Bodies:
    """Adds a scene's bodies to a model, and collects the starting velocities and the controls."""

    def __init__(self, root: Element, scene: Json, linkage: Linkage) -> None:
        self.scene, self.linkage = scene, linkage
        # By the name of a body, and of an actuator, in the order of the model.
        self.rates: dict[str, Vector] = {}
        self.controls: dict[str, float] = {}
        # For each body of a model's file, the links that hang from it.
        self.hanging: dict[int, Element] = {}
        sections = ("asset", "worldbody", "equality", "actuator")
        self.assets, world, self.equalities, self.actuators = (
            SubElement(root, s) for s in sections
        )
        self.world = world
        for index, body in enumerate(scene["bodies"]):
            if "model" in body:
                if links := linkage.children.get(index):
                    self._add_links(self.hanging.setdefault(index, Element("body")), links)
            elif index not in linkage.carried:
                self._add_links(self._add_root(world, index), linkage.children.get(index, []))
        self._add_links(world, linkage.children.get(None, []))
        for index in linkage.closures:
            self._close(index)

    def names(self) -> set[str]:
        """Of all the bodies, equalities and actuators that it has added."""
        holders = (self.world, self.equalities, self.actuators, *self.hanging.values())
        return {
            own.attrib["name"]
            for holder in holders
            for own in holder.iter()
            if "name" in own.attrib
        }

    def _frame(self, body: int | None) -> State:
        return WORLD if body is None else file_frame(self.scene["bodies"][body])

    def _add_body(self, parent: Element, index: int, frame: State, name: str) -> Element:
        position, orientation = frame.pose(State.at_start(self.scene["bodies"][index]))
        pose = {"pos": numbers(position), "quat": numbers(orientation)}
        return SubElement(parent, "body", pose, name=name)

    def _add_geoms(self, element: Element, index: int) -> None:
        body = self.scene["bodies"][index]
        for number, part in enumerate(colliders(body)):
            shape, is_part = part["shape"], "parts" in body
            own = part_geom(self.assets, self.scene, body, part) if is_part else geometry(shape)
            geom = SubElement(element, "geom", own, name=geom_name(self.scene, index, number))
            if body["motion"] != "free":
                geom.set("contype", "0")
            if body["surface_velocity"] is not None:
                turned = [float(x) for x in own.get("quat", numbers(z_onto(AXES[2]))).split()]
                axes = compose(body["orientation"], turned)
                belt = rotate(inverse(axes), body["surface_velocity"])
                geom.set("surfacevel", numbers([*belt, 0.0, 0.0, 0.0]))

    def _add_inertial(self, element: Element, index: int) -> None:
        body, share = self.scene["bodies"][index], 1.0 / self.linkage.pieces[index]
        mass, (moments, axes) = body["mass"] * share, principal(body)
        own = {"mass": repr(mass), "diaginertia": numbers(scale(moments, share))}
        # With `fullinertia`, MuJoCo would find these axes itself, to fewer digits.
        turned = {"quat": numbers(axes)} if "products" in body else {}
        SubElement(element, "inertial", {"pos": "0 0 0"} | own | turned)

    def _add_root(self, world: Element, index: int) -> Element:
        body = self.scene["bodies"][index]
        element = self._add_body(world, index, WORLD, name_of(self.scene, index))
        self._add_geoms(element, index)
        if body["motion"] == "free":
            _add_open_axes(element, body)
            self._add_inertial(element, index)
        elif is_driven_by_joint(body):
            mass = prescribed_mass(self.scene)
            element.set("gravcomp", "1")
            SubElement(element, "freejoint")
            heavy = {"mass": repr(mass), "diaginertia": numbers([mass] * 3)}
            SubElement(element, "inertial", {"pos": "0 0 0"} | heavy)
        else:
            if body["motion"] == "prescribed":
                element.set("mocap", "true")
            return element
        rates = joint_rates(body, body["orientation"], body["velocity"], body["spin"])
        self.rates[name_of(self.scene, index)] = rates
        return element

    def _add_links(self, root: Element, first: list[Link]) -> None:
        elements: dict[int | None, Element] = {}
        for link in self.linkage.below(first):
            frame, name = self._frame(link.parent), link_name(self.scene, link)
            element = self._add_body(elements.get(link.parent, root), link.body, frame, name)
            if link.is_copy:
                ends = {"body1": name, "body2": name_of(self.scene, link.body)}
                SubElement(self.equalities, "weld", ends, name=name)
            else:
                elements[link.body] = element
                self._add_geoms(element, link.body)
            self._add_inertial(element, link.body)
            if self.scene["joints"][link.joint]["kind"] != "weld":
                self._add_joint(element, link)

    def _add_joint(self, body: Element, link: Link) -> None:
        joint, name = self.scene["joints"][link.joint], joint_name(self.scene, link.joint)
        frame, rates = self.linkage.start(link.body), self.linkage.rates(link)
        own = {theirs: repr(joint[ours]) for ours, theirs in ATTRIBUTES.items() if joint[ours]}
        own = {
            "name": name,
            "type": joint["kind"],
            "pos": numbers(frame.point(joint["point"])),
        } | own
        if joint["kind"] == "ball":
            self.rates[body.attrib["name"]] = frame.direction(rates)
            limits = joint["limits"] and [0.0, joint["limits"][1]]
        else:
            self.rates[body.attrib["name"]] = rates
            own["axis"], limits = numbers(frame.direction(self.linkage.axis(link))), joint["limits"]
        if limits:
            own |= {"limited": "true", "range": numbers(limits)}
        SubElement(body, "joint", own)
        if follows := joint["follows"]:
            pair = {"joint1": name, "joint2": joint_name(self.scene, follows["joint"])}
            ratio = numbers([0.0, follows["ratio"], 0.0, 0.0, 0.0])
            SubElement(self.equalities, "joint", pair, polycoef=ratio)
        if joint["effort"] or link.joint in self.linkage.driven:
            SubElement(self.actuators, "motor", name=f"effort{link.joint}", joint=name)
            self.controls[f"effort{link.joint}"] = joint["effort"]
        if drive := joint["drive"]:
            bias = numbers([0.0, -drive["stiffness"], -drive["damping"]])
            servo = {"name": f"drive{link.joint}", "joint": name, "biastype": "affine"}
            if (most := drive["limit"]) is not None:
                servo["forcerange"] = numbers([-most, most])
            # MuJoCo reads a range of zero as none.
            if most != 0.0:
                SubElement(self.actuators, "general", servo, biasprm=bias)
                self.controls[servo["name"]] = servo_control(
                    drive, drive["position"], drive["velocity"]
                )

    def _close(self, index: int) -> None:
        joint = self.scene["joints"][index]
        ends = {"body1": name_of(self.scene, joint["child"])}
        if joint["parent"] is not None:
            ends["body2"] = name_of(self.scene, joint["parent"])
        if joint["kind"] == "weld":
            SubElement(self.equalities, "weld", ends, name=f"loop{index}_0")
            return
        for number, pin in enumerate(self.linkage.pins(index)):
            anchor = numbers(self._frame(joint["child"]).point(pin))
            SubElement(
                self.equalities, "connect", ends, name=f"loop{index}_{number}", anchor=anchor
            )


def _add_open_axes(element: Element, body: Json) -> None:
    if not any(body["locked"]):
        SubElement(element, "freejoint")
        return
    slides, turns = open_axes(body)
    axes = [numbers(rotate(inverse(body["orientation"]), axis)) for axis in AXES]
    for i in slides:
        SubElement(element, "joint", type="slide", axis=axes[i])
    if len(turns) == 3:
        SubElement(element, "joint", type="ball")
    elif turns:
        SubElement(element, "joint", type="hinge", axis=axes[turns[0]])
