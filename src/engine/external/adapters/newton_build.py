"""Adds a scene to a Newton model as one world, with its joints as trees."""

from collections.abc import Callable
from itertools import product
from typing import Any

from . import newton_shapes
from .coefficients import by_pair, summands
from .linkage import Link, Linkage
from .model import (
    WORLD,
    Expression,
    Json,
    Script,
    State,
    Unsupported,
    colliders,
    open_axes,
    shape_axes,
)
from .newton_import import newton
from .vectors import AXES, Vector, inverse, rotate, w_last

KINDS = {"hinge": "revolute", "slide": "prismatic", "ball": "ball", "weld": "fixed"}

# By the name of a field of `ShapeConfig`, its value for each of a scene's materials.
Materials = dict[str, dict[int, float]]


def means(scene: Json, key: str, lowest: float = 0.0) -> dict[int, float]:
    """Values whose mean for each pair of materials is that pair's."""
    return summands({pair: 2.0 * mean for pair, mean in by_pair(scene, key).items()}, key, lowest)


def resists_spin(scene: Json) -> bool:
    return any(own["rolling_friction"] or own["spin_friction"] for own in scene["surfaces"])


def spin_materials(scene: Json, undo: Callable[[Json, str], dict[int, float]]) -> Materials:
    """Rolling and spin friction, which act only in a shape's friction mode that includes them."""
    modes = newton.ShapeFrictionMode
    mode = int(modes.SLIDING_TORSIONAL_ROLLING if resists_spin(scene) else modes.SLIDING)
    materials = (part["material"] for body in scene["bodies"] for part in colliders(body))
    return {
        "mu_rolling": undo(scene, "rolling_friction"),
        "mu_torsional": undo(scene, "spin_friction"),
        "friction_mode": dict.fromkeys(materials, mode),
    }


def inertia_entries(body: Json) -> Vector:
    (x, y, z), (xy, xz, yz) = body["inertia"], body.get("products", (0.0, 0.0, 0.0))
    return x, xy, xz, xy, y, yz, xz, yz, z


def transform(position: Vector, orientation: Vector) -> object:
    return tuple(position), w_last(orientation)


def unlimited(axes: list[Vector]) -> Expression:
    make = newton.ModelBuilder.JointDofConfig.create_unlimited
    return Expression(list(map(make, axes)), f"list(map(unlimited, {axes}))")


def limits(joint: Json) -> Json:
    return dict(zip(("limit_lower", "limit_upper"), joint["limits"] or (), strict=False))


def first_leader(joints: list[Json], follows: Json) -> tuple[int, float]:
    """Newton allows no chain of mimic joints, so each follows the head of its chain."""
    leader, ratio = follows["joint"], follows["ratio"]
    for _ in joints:
        if not (follows := joints[leader]["follows"]):
            return leader, ratio
        leader, ratio = follows["joint"], ratio * follows["ratio"]
    raise Unsupported("Newton allows no ring of joints that follow each other")


class Built:
    """Builds one world, and keeps Newton's indices of what is in it."""

    def __init__(self, script: Script, scene: Json, linkage: Linkage, materials: Materials) -> None:
        self.script, self.scene, self.linkage, self.materials = script, scene, linkage, materials
        defaults = script.target.default_shape_cfg
        self.config = Script("builder.default_shape_cfg", defaults, script.lines)
        # By the scene's index. A body that stands still is Newton's world, −1, and has no entry.
        self.bodies: dict[int | None, int] = {}
        self.shapes: dict[int, list[int]] = {}
        # The joint that holds a tree's root to the world, and that which stands for a scene's.
        self.root_joints: dict[int, int] = {}
        self.joints: dict[int, int] = {}
        self.links: dict[int, int] = {}
        self.script("begin_world", gravity=tuple(scene["gravity"]))
        for index, body in enumerate(scene["bodies"]):
            if body["motion"] == "static" and body["surface_velocity"] is None:
                self._add_shapes(index)
            elif index not in self.linkage.carried:
                self._add_tree([self._add_root(index)], self.linkage.children.get(index, []))
        # Steel couples joints and closes loops only within one articulation.
        if grounded := self.linkage.children.get(None):
            self._add_tree([], grounded)
        self._add_constraints()
        for a, b in self.scene["excluded"]:
            for pair in product(self.shapes[a], self.shapes[b]):
                self.script("add_shape_collision_filter_pair", *pair)
        self.script("end_world")

    def _add_link(self, index: int) -> int:
        body, share = self.scene["bodies"][index], 1.0 / self.linkage.pieces[index]
        own = {
            "xform": transform(body["position"], body["orientation"]),
            "mass": body["mass"] * share,
            "inertia": tuple(entry * share for entry in inertia_entries(body)),
            "is_kinematic": body["motion"] != "free",
        }
        return int(self.script("add_link", **own, lock_inertia=True))

    def _add_shapes(self, index: int) -> None:
        body, self.shapes[index] = self.scene["bodies"][index], []
        for part in colliders(body):
            for key, values in self.materials.items():
                self.config.set(key, values.get(part["material"], 0.0))
            position, orientation = part["position"], part["orientation"]
            if index not in self.bodies:
                position, orientation, _, _ = State.at_start(body).carrying(part)
            xform = transform(position, shape_axes(part, orientation))
            place = {"body": self.bodies.get(index, -1), "xform": xform}
            self.shapes[index].append(newton_shapes.add(self.script, part["shape"], **place))

    def _add_root(self, index: int) -> int:
        body = self.scene["bodies"][index]
        link = self.bodies[index] = self._add_link(index)
        self._add_shapes(index)
        is_locked = any(body["locked"])
        joint = self._lock(body, link) if is_locked else self.script("add_joint_free", link)
        self.root_joints[index] = joint
        return int(joint)

    def _lock(self, body: Json, link: int) -> Any:
        """A joint with the open axes only, whose frame is the body's at the start."""
        linear, angular = (
            unlimited([rotate(inverse(body["orientation"]), AXES[axis]) for axis in axes])
            for axes in open_axes(body)
        )
        own = {"linear_axes": linear, "angular_axes": angular}
        pose = transform(body["position"], body["orientation"])
        return self.script("add_joint_d6", -1, link, **own, parent_xform=pose)

    def _add_tree(self, joints: list[int], first: list[Link]) -> None:
        for link in self.linkage.below(first):
            outer = self._add_link(link.body)
            if not link.is_copy:
                self.bodies[link.body] = outer
                self._add_shapes(link.body)
            self.links[link.joint], self.joints[link.joint] = outer, self._hang(link, outer)
            joints.append(self.joints[link.joint])
        self.script("add_articulation", joints)

    def _hang(self, link: Link, outer: int) -> int:
        """The joint's frame has the world's axes at the start."""
        joint = self.linkage.joints[link.joint]
        own = _properties(joint, self.linkage.axis(link))
        frame = WORLD._replace(position=joint["point"])
        return self._join(joint["kind"], frame, link.parent, link.body, outer, **own)

    def _join(
        self, kind: str, frame: State, parent: int | None, child: int, outer: int, **own: object
    ) -> int:
        """`outer` is Newton's body that stands for `child`."""
        inner = self.linkage.start(parent if parent in self.bodies else None)
        frames = {
            "parent_xform": transform(*inner.pose(frame)),
            "child_xform": transform(*self.linkage.start(child).pose(frame)),
            "collision_filter_parent": False,
        }
        method = f"add_joint_{KINDS[kind]}"
        return int(self.script(method, self.bodies.get(parent, -1), outer, **frames, **own))

    def _couple(self, index: int) -> None:
        if follows := self.linkage.joints[index]["follows"]:
            leader, ratio = first_leader(self.linkage.joints, follows)
            pair = (self.joints[index], self.joints[leader])
            self.script("set_joint_mimic", *pair, coeffs=(0.0, ratio))

    def _add_constraints(self) -> None:
        for link in self.linkage.links.values():
            if link.is_copy:
                centre = WORLD._replace(position=self.scene["bodies"][link.body]["position"])
                self._join("weld", centre, link.body, link.body, self.links[link.joint])
            self._couple(link.joint)
        for link in map(self.linkage.closing, self.linkage.closures):
            joint = self.linkage.joints[link.joint]
            own = {"axis": tuple(joint["axis"])} if joint["kind"] == "hinge" else {}
            frame = WORLD._replace(position=joint["point"])
            self._join(joint["kind"], frame, link.parent, link.body, self.bodies[link.body], **own)


def _properties(joint: Json, axis: Vector) -> Json:
    if joint["kind"] == "weld":
        return {}
    own = {key: joint[key] for key in ("damping", "armature")}
    if joint["kind"] == "ball":
        return own
    own |= {"axis": axis, "stiffness": joint["stiffness"], "rest_q": joint["rest"], **limits(joint)}
    if drive := joint["drive"]:
        own |= {"target_ke": drive["stiffness"], "target_kd": drive["damping"]}
        own["effort_limit"] = 1e30 if drive["limit"] is None else drive["limit"]
    return own
