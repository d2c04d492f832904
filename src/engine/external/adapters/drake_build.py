"""Builds a scene's bodies and joints in a Drake rig."""

import math

from .linkage import Link, Linkage
from .model import Json, Script, State, open_axes, prescribed_mass
from .vectors import AXES, IDENTITY, ZERO, Vector, add, sub

KINDS = {
    "hinge": "RevoluteJoint",
    "slide": "PrismaticJoint",
    "ball": "BallRpyJoint",
    "weld": "WeldJoint",
}

# Drake takes the limit of an actuator's force as a number, which a script can hold. N or N·m.
UNLIMITED = 1e30

# Drake's solver stops at a residual of 1e-6 of the momenta, each over the root of its mass. A fixed
# body of the usual weight would so hide whole forces, and gets this share of it where it moves.
MOVING_SHARE = 1e-3


def joint_name(index: int) -> str:
    return f"joint{index}"


def brake_name(index: int) -> str:
    return f"brake{index}"


def copy_name(link: Link) -> str:
    return f"copy{link.joint}"


class Builder:
    def __init__(self, script: Script, scene: Json, linkage: Linkage, options: Json) -> None:
        self.stiction_tolerance: float = options["stiction_tolerance"]
        self.script, self.scene, self.linkage = script, scene, linkage
        self.bodies: list[Json] = scene["bodies"]
        # The rig's name for each body. Those that stand still are parts of its world.
        self.names = [
            "world" if body["motion"] == "static" and not body["surface_velocity"] else f"body{i}"
            for i, body in enumerate(self.bodies)
        ]
        for index, name in enumerate(self.names):
            if name != "world":
                self._add_body(index)
        for link in linkage.links.values():
            self._add_link(link)
        for index in linkage.closures:
            self._close(index)
        for index in linkage.links:
            if follows := linkage.joints[index]["follows"]:
                script("couple", joint_name(index), joint_name(follows["joint"]), follows["ratio"])

    def _name(self, body: int | None) -> str:
        """What a joint holds. A belt's own body moves, though the belt stands still."""
        is_still = body is None or self.bodies[body]["motion"] == "static"
        return "world" if body is None or is_still else self.names[body]

    def _add_body(self, index: int) -> None:
        body, name = self.bodies[index], self.names[index]
        if body["motion"] == "free":
            self._add_piece(name, index)
        else:
            start = (body["position"], body["orientation"])
            self.script("add_body", name, start, *self._ballast(index), has_weight=False)
        if any(body["locked"]):
            self._lock(index)
        elif index not in self.linkage.carried:
            self.script("set_free", name)

    def _ballast(self, index: int) -> tuple[float, Vector]:
        """The mass and moments that keep a fixed body on its course for a step."""
        body, heavy = self.bodies[index], prescribed_mass(self.scene)
        driven = {drive["what"] for drive in self.scene["driven"] if drive["index"] == index}
        shifts = any(body["velocity"]) or body["surface_velocity"] or "velocity" in driven
        # As if its mass lay as far out as that of any free body.
        reaches = (
            math.dist(body["position"], own["position"])
            + math.sqrt(max(own["inertia"]) / own["mass"])
            for own in self.bodies
            if own["motion"] == "free"
        )
        spins = any(body["spin"]) or "spin" in driven
        moment = heavy * max(reaches, default=1.0) ** 2 * (MOVING_SHARE if spins else 1.0)
        return heavy * (MOVING_SHARE if shifts else 1.0), [moment] * 3

    def _add_piece(self, name: str, index: int) -> None:
        body, share = self.bodies[index], 1.0 / self.linkage.pieces[index]
        tensor = [share * entry for entry in (*body["inertia"], *body.get("products", ZERO))]
        start = (body["position"], body["orientation"])
        self.script("add_body", name, start, share * body["mass"], tensor)

    def _lock(self, index: int) -> None:
        """A chain of joints from the world, for the open axes, with massless links between."""
        name, point = self.names[index], self.bodies[index]["position"]
        slides, turns = open_axes(self.bodies[index])
        chain: list[tuple[str, str, Json]] = [
            (f"{name} {'xyz'[axis]}", "slide", {"axis": AXES[axis]}) for axis in slides
        ]
        if len(turns) == 3:
            chain.append((f"{name} turn", "ball", {}))
        elif turns:
            chain.append((f"{name} turn", "hinge", {"axis": AXES[turns[0]]}))
        chain, parent = chain or [(f"{name} weld", "weld", {})], "world"
        for joint, kind, own in chain:
            child = name if joint == chain[-1][0] else joint
            if child != name:
                self.script("add_body", child, (point, IDENTITY), 0.0, ZERO)
            self.script("add_joint", joint, KINDS[kind], (parent, child), point, **own)
            parent = child

    def _add_link(self, link: Link) -> None:
        joint, name = self.linkage.joints[link.joint], joint_name(link.joint)
        child = copy_name(link) if link.is_copy else self.names[link.body]
        if link.is_copy:
            self._add_piece(child, link.body)
            self.script("weld", (child, self.names[link.body]), self.bodies[link.body]["position"])
        has_axis = joint["kind"] in ("hinge", "slide")
        own: Json = {"axis": self.linkage.axis(link)} if has_axis else {}
        if joint["kind"] != "weld":
            own["damping"] = joint["damping"]
        if has_axis and joint["limits"]:
            own["pos_lower_limit"], own["pos_upper_limit"] = joint["limits"]
        bodies = (self._name(link.parent), child)
        self.script("add_joint", name, KINDS[joint["kind"]], bodies, joint["point"], **own)
        if has_axis:
            self._equip(link.joint, joint)

    def _equip(self, index: int, joint: Json) -> None:
        name = joint_name(index)
        if friction := joint["friction"]:
            # Drake's joints have no friction. This damper reaches it at the stiction tolerance.
            gain = friction / self.stiction_tolerance
            self.script("add_actuator", brake_name(index), name, p=0.0, d=gain, limit=friction)
        if joint["stiffness"]:
            self.script("add_spring", name, joint["rest"], joint["stiffness"])
        drive, own = joint["drive"], {"p": 0.0, "d": 0.0, "limit": UNLIMITED}
        # Drake refuses a limit of zero, which is no drive.
        if drive and drive["limit"] != 0.0:
            limit = drive["limit"] or UNLIMITED
            own = {"p": drive["stiffness"], "d": drive["damping"], "limit": limit}
        if joint["armature"] or own["p"] or own["d"]:
            self.script("add_actuator", name, name, armature=joint["armature"], **own)

    def _is_anchored(self, body: int | None) -> bool:
        while body in self.linkage.carried:
            link = self.linkage.carried[body]
            if self.linkage.joints[link.joint]["kind"] != "weld":
                return False
            body = link.parent
        return body is None or self._name(body) == "world" or all(self.bodies[body]["locked"])

    def _close(self, index: int) -> None:
        joint = self.linkage.joints[index]
        # Such a joint has nothing to hold, and Drake refuses it.
        if self._is_anchored(joint["child"]) and self._is_anchored(joint["parent"]):
            return
        bodies = (self._name(joint["child"]), self._name(joint["parent"]))
        if joint["kind"] == "weld":
            self.script("weld", bodies, joint["point"])
        else:
            for point in self.linkage.pins(index):
                self.script("pin", bodies, point)

    def start(self) -> None:
        """Sets the velocities and the joints' inputs, once the rig is finalized."""
        for index, body in enumerate(self.bodies):
            if self.names[index] != "world" and index not in self.linkage.carried:
                for setting in self.settings(index, State.at_start(body), body["surface_velocity"]):
                    self.script("set_joint", *setting)
        for index, link in self.linkage.links.items():
            joint, name = self.linkage.joints[index], joint_name(index)
            if any(rates := self.linkage.rates(link)):
                self.script("set_joint", name, rates=rates)
            if joint["effort"] or joint["drive"] or joint["friction"]:
                drive = joint["drive"] or {"position": 0.0, "velocity": 0.0}
                self.script("actuate", name, joint["effort"], drive["position"], drive["velocity"])

    def settings(
        self, index: int, state: State, belt: Vector | None = None
    ) -> list[tuple[str, Vector, Vector]]:
        """The arguments of `set_joint` that give this state to a body that no link carries."""
        body, name = self.bodies[index], self.names[index]
        position, orientation, velocity, spin = state
        if not any(body["locked"]):
            return [(name, [*orientation, *position], [*spin, *add(velocity, belt or ZERO)])]
        slides, turns = open_axes(body)
        offset = sub(position, body["position"])
        settings: list[tuple[str, Vector, Vector]] = [
            (f"{name} {'xyz'[axis]}", [offset[axis]], [velocity[axis]]) for axis in slides
        ]
        return settings + ([(f"{name} turn", [], [spin[axis] for axis in turns])] if turns else [])
