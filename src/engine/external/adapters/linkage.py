"""A scene's joints as trees of links and the constraints that close their loops."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from .model import WORLD, Json, State, Unsupported, times_inertia
from .vectors import ZERO, Vector, add, compose, cross, dot, inverse, rotate, scale, sub

# What a joint can do only along a coordinate of its own.
NEEDS_COORDINATE = (
    *("limits", "friction", "damping", "stiffness", "armature"),
    *("effort", "drive", "follows"),
)

# Starting velocities that a joint forbids by less than this share are rounding, and not a blow.
ROUNDING = 1e-12


class Link(NamedTuple):
    """A body on a joint of a tree."""

    body: int
    # The body that it hangs from. Static ones count as the world, which is None.
    parent: int | None
    joint: int
    # −1 if the body is the joint's parent. The axis times this keeps the sign of q.
    sign: float
    # A constraint has no coordinate. So a joint that closes a loop and needs one carries a
    # shapeless copy of its body, which takes a share of the mass and is welded to the body.
    is_copy: bool = False


class Linkage:
    def __init__(self, scene: Json, is_maximal: bool = False) -> None:
        """In maximal coordinates a joint that closes a loop can do all that a link's can."""
        self.is_maximal = is_maximal
        self.bodies: list[Json] = scene["bodies"]
        self.joints: list[Json] = scene["joints"]
        self.driven = {drive["index"] for drive in scene["driven"] if drive["what"] == "actuation"}
        self.leaders = {joint["follows"]["joint"] for joint in self.joints if joint["follows"]}
        # By joint. Each link follows the one that it hangs from.
        self.links = {own["joint"]: self._link(own["joint"], own["body"]) for own in scene["tree"]}
        self.carried = {link.body: link for link in self.links.values()}
        # The joints with a coordinate in the engine: those, and the ones that a model's file names.
        named = (i for i, joint in enumerate(self.joints) if joint.get("source", {}).get("name"))
        self.with_coordinate = set(named)
        # The joints that are constraints.
        self.closures: list[int] = []
        self.jointed: set[int] = set()
        for index, joint in enumerate(self.joints):
            free = [end for end in (joint["child"], joint["parent"]) if self._is_free(end)]
            self.jointed.update(free)
            if index in self.links or not free or "model" in joint:
                continue
            if self._needs_coordinate(index) and not is_maximal:
                self.links[index] = self._link(index, free[0])._replace(is_copy=True)
            else:
                self.closures.append(index)
        self.with_coordinate.update(self.links, self.closures if is_maximal else ())
        self.children: dict[int | None, list[Link]] = {}
        self.pieces = [1] * len(self.bodies)
        for link in self.links.values():
            self.children.setdefault(link.parent, []).append(link)
            self.pieces[link.body] += link.is_copy

    def _is_free(self, body: int | None) -> bool:
        return body is not None and self.bodies[body]["motion"] == "free"

    def _link(self, index: int, body: int) -> Link:
        joint = self.joints[index]
        other, sign = (joint["parent"], 1.0) if body == joint["child"] else (joint["child"], -1.0)
        is_still = other is None or self.bodies[other]["motion"] == "static"
        return Link(body, None if is_still else other, index, sign)

    def closing(self, index: int) -> Link:
        """A joint that closes a loop, as if it carried its free body."""
        joint = self.joints[index]
        return self._link(index, joint["child" if self._is_free(joint["child"]) else "parent"])

    def _needs_coordinate(self, index: int) -> bool:
        joint = self.joints[index]
        is_used = index in self.driven or index in self.leaders
        return joint["kind"] == "slide" or is_used or any(map(joint.get, NEEDS_COORDINATE))

    def check(self, scene: Json) -> None:
        """Refuses what joint coordinates cannot stand for."""
        how = "our adapter uses joint coordinates, and so cannot"
        for body in () if self.is_maximal else self.carried:
            if any(self.bodies[body]["locked"]):
                name = self.bodies[body]["name"]
                raise Unsupported(f"{how} lock an axis of `{name}`, which hangs from a joint")
        ends = {joint[end] for joint in self.joints for end in ("parent", "child")}
        for body in (event["body"] for event in scene["events"] if "teleport" in event):
            if body in ends and not self.is_maximal:
                raise Unsupported(f"{how} teleport `{self.bodies[body]['name']}` from its joint")
        for index, joint in enumerate(self.joints):
            leader = self.joints[joint["follows"]["joint"]] if joint["follows"] else {}
            if "model" in leader and "model" not in joint:
                raise Unsupported(
                    f"our adapter cannot make `{joint['name']}` follow a file's joint"
                )
            is_held = index in self.with_coordinate or "model" in joint
            if not is_held and (joint["follows"] or index in self.leaders):
                raise Unsupported(
                    f"our adapter cannot couple `{joint['name']}`, whose bodies are both fixed"
                )

    def root(self, joint: int) -> int | None:
        """The body at the root of a link's tree."""
        body = self.links[joint].parent
        while body is not None and body in self.carried:
            body = self.carried[body].parent
        return body

    def refuse_gears_across_trees(self, engine: str) -> None:
        for index, joint in enumerate(self.joints):
            if (
                "model" not in joint
                and joint["follows"]
                and self.root(index) != self.root(joint["follows"]["joint"])
            ):
                raise Unsupported(f"{engine} couples only the joints of one tree")

    def refuse_on_balls(self, keys: tuple[str, ...], why: str) -> None:
        """`why` has a place for the first of the keys that a ball joint sets."""
        for joint in self.joints:
            for key in keys:
                if joint["kind"] == "ball" and joint[key] and "model" not in joint:
                    raise Unsupported(why.format(key))

    def below(self, links: list[Link]) -> Iterator[Link]:
        """These links and all that they carry, depth first."""
        pending = links[::-1]
        while pending:
            yield (link := pending.pop())
            if not link.is_copy:
                pending += reversed(self.children.get(link.body, []))

    def start(self, body: int | None) -> State:
        return WORLD if body is None else State.at_start(self.bodies[body])

    def axis(self, link: Link) -> Vector:
        return scale(self.joints[link.joint]["axis"], link.sign)

    def rates(self, link: Link) -> Vector:
        """At the start: the rate of q, or a ball's relative spin in world axes, or none."""
        joint, inner, outer = self.joints[link.joint], *map(self.start, (link.parent, link.body))
        spin = sub(outer.spin, inner.spin)
        slip = sub(outer.velocity_at(joint["point"]), inner.velocity_at(joint["point"]))
        axis = self.axis(link)
        rates = {"hinge": [dot(spin, axis)], "slide": [dot(slip, axis)], "ball": spin, "weld": ()}
        return rates[joint["kind"]]

    def pins(self, index: int) -> list[Vector]:
        """The points at which two bodies must stay together, to close a loop at a ball or hinge."""
        joint = self.joints[index]
        if joint["kind"] == "ball":
            return [joint["point"]]
        body = next(self.bodies[e] for e in (joint["child"], joint["parent"]) if self._is_free(e))
        # Pins as far apart as the body's mass is spread resist a twist as well as a pull.
        apart = 2.0 * math.sqrt(max(body["inertia"]) / body["mass"])
        return [joint["point"], add(joint["point"], scale(joint["axis"], apart))]

    def allowed_starts(self) -> Iterator[tuple[Link, State]]:
        """Each link's state at the start, with only the velocities that its joints allow."""
        allowed: dict[int | None, State] = {}
        for link in self.links.values():
            joint, given = self.joints[link.joint], self.start(link.body)
            inner, rates = allowed.get(link.parent) or self.start(link.parent), self.rates(link)
            free = scale(self.axis(link), rates[0]) if len(rates) == 1 else rates or ZERO
            slip, turn = (free, ZERO) if joint["kind"] == "slide" else (ZERO, free)
            swing = cross(turn, sub(given.position, joint["point"]))
            velocity = add(inner.velocity_at(given.position), add(slip, swing))
            state = given._replace(velocity=velocity, spin=add(inner.spin, turn))
            if not link.is_copy:
                allowed[link.body] = state
            yield link, state

    def start_kicks(self) -> Iterator[tuple[int, Vector, Vector]]:
        """The momenta that links lose by starting with only the velocities that joints allow."""
        for link, (_, _, velocity, spin) in self.allowed_starts():
            given = self.start(link.body)
            lost = sub(given.velocity, velocity), sub(given.spin, spin)
            if math.hypot(*lost[0], *lost[1]) > ROUNDING * math.hypot(*velocity, *spin):
                yield self.momenta(link, given.orientation, *lost)

    def momenta(
        self, link: Link, orientation: Vector, velocity: Vector, spin: Vector
    ) -> tuple[int, Vector, Vector]:
        """The link's body, and its momentum and angular momentum in that motion."""
        body, share = self.bodies[link.body], 1.0 / self.pieces[link.body]
        angular = rotate(orientation, times_inertia(body, rotate(inverse(orientation), spin)))
        return link.body, scale(velocity, share * body["mass"]), scale(angular, share)

    def axis_now(self, index: int, parent: State) -> Vector:
        joint = self.joints[index]
        return rotate(parent.orientation, self.start(joint["parent"]).direction(joint["axis"]))

    def coordinate(self, index: int, parent: State, child: State) -> float:
        """A joint's q from the poses of its bodies. A hinge's is right only up to whole turns."""
        joint, points, turns = self.joints[index], [], []
        for end, now in (("parent", parent), ("child", child)):
            start = self.start(joint[end])
            points.append(now.place(start.point(joint["point"])))
            turns.append(compose(now.orientation, inverse(start.orientation)))
        w, *vector = compose(inverse(turns[0]), turns[1])
        if joint["kind"] == "slide":
            return dot(sub(points[1], points[0]), self.axis_now(index, parent))
        if joint["kind"] == "hinge":
            return 2.0 * math.atan2(dot(vector, joint["axis"]), w)
        return 2.0 * math.atan2(math.hypot(*vector), abs(w)) if joint["kind"] == "ball" else 0.0
