"""Collision shapes in PhysX."""

import math
from collections import defaultdict
from itertools import product
from typing import Any

import numpy as np

from .model import Collider, Json, Unsupported, colliders
from .physx_script import X_ONTO_Z, Pose, Recorder, physx, x_onto
from .physx_surfaces import Coat, layers
from .vectors import IDENTITY, compose

# Cooking drops what lies near a face: within 0.7 mm, or about a thousandth of the hull's length. So
# a hull is cooked at about this size along each axis, and scaled back by powers of two, exactly.
COOKED_SIZE = 256.0
# It still keeps only 255 faces, which costs a round hull about 1% of its size. More than this share
# means that cooking has failed.
MOST_SIMPLIFIED = 0.05


class Shapes:
    def __init__(
        self, script: Recorder, scene: Json, options: Json, exclusions: dict[Coat, tuple[int, int]]
    ) -> None:
        self.script, self.bodies, self.options = script, scene["bodies"], options
        self.layers, self.exclusions = layers(script, scene), exclusions
        self.of_collider: dict[Collider, list[Any]] = defaultdict(list)

    def attach(self, index: int, actor: Any) -> None:
        body = self.bodies[index]
        for number, part in enumerate(colliders(body)):
            for layer in self.layers[part["material"]]:
                groups = [*layer.groups, *self.exclusions.get((index, part["material"]), (0, 0))]
                for shape in self._make(part, layer.material, body["name"]):
                    self._equip(shape, groups)
                    self.script.call(actor, "attach", shape)
                    self.of_collider[index, number].append(shape)

    def _equip(self, shape: Any, groups: list[int]) -> None:
        if groups != shape.collision_groups:
            self.script.call(shape, "set_collision_groups", groups)
        if radius := self.options["torsional_patch_radius"]:
            self.script.set(shape, patch_radius=radius)
        if radius := self.options["min_torsional_patch_radius"]:
            self.script.set(shape, min_patch_radius=radius)

    def meeting(self, one: Collider, other: Collider) -> tuple[Any, Any]:
        """The shapes of two colliders whose groups let them touch."""
        return next(
            (a, b)
            for a, b in product(self.of_collider[one], self.of_collider[other])
            if any(a.collision_groups[i] & b.collision_groups[1 - i] for i in (0, 1))
        )

    def _make(self, part: Json, material: Any, name: str) -> list[Any]:
        shape, axes = part["shape"], IDENTITY
        match shape["kind"]:
            case "plane":
                made, axes = [self._new("Plane", material)], x_onto(shape["normal"])
            case "sphere":
                made = [self._new("Sphere", shape["radius"], material)]
            case "box":
                made = [self._new("Box", shape["half_extents"], material)]
            case "capsule":
                made = [self._new("Capsule", shape["radius"], shape["half_length"], material)]
                axes = X_ONTO_Z
            case "cylinder":
                made = [self._prism(shape, material)]
            case "hull":
                made = [self._hull(shape, material, name)]
            case _:
                # PhysX's triangles have one side.
                sides = (shape["triangles"], [own[::-1] for own in shape["triangles"]])
                made = [
                    self._new("TriangleMesh", shape["vertices"], side, (1.0, 1.0, 1.0), material)
                    for side in sides
                ]
        for own in made:
            self.script.set(
                own, local_pose=Pose(part["position"], compose(part["orientation"], axes))
            )
        return made

    def _new(self, kind: str, *args: Any) -> Any:
        try:
            return self.script.new("shape", physx, f"PhysxCollisionShape{kind}", *args)
        except RuntimeError as error:
            raise Unsupported(f"PhysX cannot cook a shape: {error}") from error

    def _prism(self, cylinder: Json, material: Any) -> Any:
        sides, radius = self.options["cylinder_sides"], cylinder["radius"]
        vertices = [
            [COOKED_SIZE * own for own in (math.cos(angle), math.sin(angle), end)]
            for angle in (math.tau * side / sides for side in range(sides))
            for end in (-1.0, 1.0)
        ]
        sizes = [size / COOKED_SIZE for size in (radius, radius, cylinder["half_length"])]
        return self._new("ConvexMesh", vertices, sizes, material)

    def _hull(self, hull: Json, material: Any, name: str) -> Any:
        given = np.array(hull["vertices"])
        sizes = np.ptp(given, axis=0)
        units = 2.0 ** np.round(np.log2(sizes / COOKED_SIZE))
        shape = self._new("ConvexMesh", (given / units).tolist(), units.tolist(), material)
        a, b, c = given[np.array(hull["triangles"]).T]
        normals = np.cross(b - a, c - a)
        reach = (normals @ (shape.vertices * units).T).max(axis=1) - (normals * a).sum(axis=1)
        if (abs(reach) > MOST_SIMPLIFIED * sizes.max() * np.linalg.norm(normals, axis=1)).any():
            raise Unsupported(
                f"PhysX simplifies a hull of `{name}` by over {MOST_SIMPLIFIED:.0%} of its size"
            )
        return shape
