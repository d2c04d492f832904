"""Adds a scene to a Newton model, as one world."""

from itertools import product
from typing import Any

import newton

from . import steel_shapes
from .coefficients import by_pair, summands
from .linkage import Link, Linkage
from .model import (
    WORLD,
    Expression,
    Json,
    Script,
    State,
    colliders,
    open_axes,
    shape_axes,
)
from .vectors import AXES, Vector, inverse, rotate, w_last

KINDS = {"hinge": "revolute", "slide": "prismatic", "ball": "ball", "weld": "fixed"}


def materials(scene: Json) -> dict[str, dict[int, float]]:
    """Steel takes the mean of two shapes' friction, and of their restitution."""
    return {
        theirs: summands({pair: 2.0 * mean for pair, mean in by_pair(scene, ours).items()}, ours)
        for theirs, ours in (("mu", "friction"), ("restitution", "restitution"))
    }


def _transform(position: Vector, orientation: Vector) -> object:
    return tuple(position), w_last(orientation)


class Built:
    """Builds one world, and keeps Newton's indices of what is in it."""

    def __init__(self, builder: Any, lines: list[str], scene: Json) -> None:
        self.scene, self.linkage = scene, Linkage(scene)
        self.script = Script("builder", builder, lines)
        self.config = Script("builder.default_shape_cfg", builder.default_shape_cfg, lines)
        self.materials = materials(scene)
        # By the scene's index. A static body is Newton's world, −1, and has no entry.
        self.bodies: dict[int | None, int] = {}
        self.shapes: dict[int, list[int]] = {}
        # The joint that holds a tree's root to the world, and that which stands for a scene's.
        self.root_joints: dict[int, int] = {}
        self.joints: dict[int, int] = {}
        self.links: dict[int, int] = {}
        self.script("begin_world", gravity=tuple(scene["gravity"]))
        for index, body in enumerate(scene["bodies"]):
            if body["motion"] == "static":
                self._add_shapes(index)
            elif index not in self.linkage.carried:
                self._add_tree([self._add_root(index)], self.linkage.children.get(index, []))
        # Steel couples joints and closes loops only within one articulation.
        if grounded := self.linkage.children.get(None):
            self._add_tree([], grounded)
        self._add_constraints()
        self.script("end_world")

    def _add_link(self, index: int) -> int:
        body, share = self.scene["bodies"][index], 1.0 / self.linkage.pieces[index]
        (x, y, z), (xy, xz, yz) = body["inertia"], body.get("products", (0.0, 0.0, 0.0))
        own = {
            "xform": _transform(body["position"], body["orientation"]),
            "mass": body["mass"] * share,
            "inertia": tuple(entry * share for entry in (x, xy, xz, xy, y, yz, xz, yz, z)),
            "is_kinematic": body["motion"] != "free",
        }
        return int(self.script("add_link", **own, lock_inertia=True))

    def _add_shapes(self, index: int) -> None:
        body, self.shapes[index] = self.scene["bodies"][index], []
        for part in colliders(body):
            for key, values in self.materials.items():
                self.config.set(key, values.get(part["material"], 0.0))
            position, orientation = part["position"], part["orientation"]
            if body["motion"] == "static":
                position, orientation, _, _ = State.at_start(body).carrying(part)
            xform = _transform(position, shape_axes(part, orientation))
            place = {"body": self.bodies.get(index, -1), "xform": xform}
            self.shapes[index].append(steel_shapes.add(self.script, part["shape"], **place))

    def _add_root(self, index: int) -> int:
        body = self.scene["bodies"][index]
        link = self.bodies[index] = self._add_link(index)
        self._add_shapes(index)
        if any(body["locked"]):
            # A joint with the open axes only, whose frame is the body's at the start.
            linear, angular = (_unlimited(body, axes) for axes in open_axes(body))
            own = {"linear_axes": linear, "angular_axes": angular}
            pose = _transform(body["position"], body["orientation"])
            joint = self.script("add_joint_d6", -1, link, **own, parent_xform=pose)
        else:
            joint = self.script("add_joint_free", link)
        self.root_joints[index] = joint
        return int(joint)

    def _add_tree(self, joints: list[int], first: list[Link]) -> None:
        for link in self.linkage.below(first):
            joint = self.linkage.joints[link.joint]
            outer = self.links[link.joint] = self._add_link(link.body)
            if not link.is_copy:
                self.bodies[link.body] = outer
                self._add_shapes(link.body)
            own = _properties(joint, self.linkage.axis(link))
            ends = (link.parent, link.body, outer)
            self.joints[link.joint] = self._join(joint["kind"], joint["point"], *ends, **own)
            joints.append(self.joints[link.joint])
        self.script("add_articulation", joints)

    def _join(
        self, kind: str, point: Vector, parent: int | None, child: int, outer: int, **own: object
    ) -> int:
        """The joint's frame has the world's axes at the start. `outer` stands for `child`."""
        frame = WORLD._replace(position=point)
        inner = self.linkage.start(parent if parent in self.bodies else None)
        frames = {
            "parent_xform": _transform(*inner.pose(frame)),
            "child_xform": _transform(*self.linkage.start(child).pose(frame)),
            "collision_filter_parent": False,
        }
        method = f"add_joint_{KINDS[kind]}"
        return int(self.script(method, self.bodies.get(parent, -1), outer, **frames, **own))

    def _add_constraints(self) -> None:
        joints, bodies = self.linkage.joints, self.scene["bodies"]
        for link in self.linkage.links.values():
            if link.is_copy:
                centre = bodies[link.body]["position"]
                self._join("weld", centre, link.body, link.body, self.links[link.joint])
            if follows := joints[link.joint]["follows"]:
                leader, ratio = first_leader(joints, follows)
                pair = (self.joints[link.joint], self.joints[leader])
                self.script("set_joint_mimic", *pair, coeffs=(0.0, ratio))
        for joint in (joints[index] for index in self.linkage.closures):
            parent, child = joint["parent"], joint["child"]
            if bodies[child]["motion"] != "free":
                parent, child = child, parent
            own = {"axis": tuple(joint["axis"])} if joint["kind"] == "hinge" else {}
            self._join(joint["kind"], joint["point"], parent, child, self.bodies[child], **own)
        for a, b in self.scene["excluded"]:
            for pair in product(self.shapes[a], self.shapes[b]):
                self.script("add_shape_collision_filter_pair", *pair)


def first_leader(joints: list[Json], follows: Json) -> tuple[int, float]:
    """Newton allows no chain of mimic joints, so each follows the head of its chain."""
    leader, ratio = follows["joint"], follows["ratio"]
    for _ in joints:
        if follows := joints[leader]["follows"]:
            leader, ratio = follows["joint"], ratio * follows["ratio"]
    return leader, ratio


def _unlimited(body: Json, axes: list[int]) -> Expression:
    own = [rotate(inverse(body["orientation"]), AXES[axis]) for axis in axes]
    make = newton.ModelBuilder.JointDofConfig.create_unlimited
    return Expression(list(map(make, own)), f"list(map(unlimited, {own}))")


def _properties(joint: Json, axis: Vector) -> Json:
    if joint["kind"] == "weld":
        return {}
    own = {key: joint[key] for key in ("damping", "armature")}
    if joint["kind"] == "ball":
        return own
    own |= {"axis": axis, "stiffness": joint["stiffness"], "rest_q": joint["rest"]}
    if joint["limits"]:
        own |= dict(zip(("limit_lower", "limit_upper"), joint["limits"], strict=True))
    if drive := joint["drive"]:
        own |= {"target_ke": drive["stiffness"], "target_kd": drive["damping"]}
        own["effort_limit"] = 1e30 if drive["limit"] is None else drive["limit"]
    return own
