"""Collision shapes in PhysX, with their materials and the groups that keep pairs apart."""

import math
from collections import defaultdict
from itertools import combinations
from typing import Any

import numpy as np

from .coefficients import by_pair, summands
from .model import Collider, Json, Unsupported, colliders, touching_pairs
from .physx_script import X_ONTO_Z, Pose, Recorder, physx, x_onto
from .vectors import IDENTITY, compose

# Cooking drops what lies within 0.7 mm of a face, whatever the hull's size. So a hull is cooked at
# about this size, and scaled back by a power of two, which is exact.
COOKED_SIZE = 256.0
# It still keeps only 255 faces and vertices. A hull may lose this share of its size.
MOST_SIMPLIFIED = 0.01
GROUP_BITS = 32

# A body and one of its materials.
Coat = tuple[int, int]


def _materials(script: Recorder, scene: Json) -> dict[int, Any]:
    """PhysX takes the mean of two shapes' coefficients, and sapien cannot choose another rule.

    Only the mean of two frictions need be positive. A negative restitution means a soft contact.
    """
    lowest = {"friction": -math.inf, "kinetic_friction": -math.inf, "restitution": 0.0}
    halves = [summands(by_pair(scene, key), key, least) for key, least in lowest.items()]
    used = {part["material"] for body in scene["bodies"] for part in colliders(body)}
    return {
        material: script.new(
            "material", physx, "PhysxMaterial", *(2.0 * own.get(material, 0.0) for own in halves)
        )
        for material in sorted(used)
    }


def _groups(
    scene: Json, touching: set[frozenset[Coat]], joined: set[frozenset[int]]
) -> dict[Coat, list[int]]:
    """Two shapes pass through each other if they share a bit of group 2, and have one group 3."""
    bodies = scene["bodies"]
    coats = {(i, part["material"]) for i, body in enumerate(bodies) for part in colliders(body)}
    apart = [
        (a, b)
        for a, b in combinations(sorted(coats), 2)
        if a[0] != b[0]
        and "free" in (bodies[a[0]]["motion"], bodies[b[0]]["motion"])
        and frozenset((a, b)) not in touching
        and frozenset((a[0], b[0])) not in joined
    ]
    # Coats that no exclusion connects can use the same bits.
    family = {coat: number for number, coat in enumerate(sorted(coats))}
    for a, b in apart:
        if (old := family[b]) != (new := family[a]):
            family = {coat: new if own == old else own for coat, own in family.items()}
    bits: dict[int, list[set[Coat]]] = defaultdict(list)
    for pair in apart:
        cliques = bits[family[pair[0]]]
        if any(clique.issuperset(pair) for clique in cliques):
            continue
        for clique in cliques:
            if not any(frozenset((a, b)) in touching for a in pair for b in clique):
                clique.update(pair)
                break
        else:
            cliques.append(set(pair))
        if len(cliques) > GROUP_BITS:
            raise Unsupported(f"sapien's {GROUP_BITS} collision groups cannot exclude these pairs")
    return {
        coat: [1, 1, sum(1 << bit for bit, own in enumerate(bits[number]) if coat in own), number]
        for coat, number in family.items()
        if bits[number]
    }


class Shapes:
    def __init__(
        self, script: Recorder, scene: Json, options: Json, joined: set[frozenset[int]]
    ) -> None:
        """`joined` has the pairs of bodies that PhysX keeps apart by itself."""
        self.script, self.bodies, self.options = script, scene["bodies"], options
        self.materials = _materials(script, scene)
        self.of_collider: dict[Collider, Any] = {}
        own = [[part["material"] for part in colliders(body)] for body in self.bodies]
        touching = {
            frozenset(((a, own[a][i]), (b, own[b][j])))
            for (a, i), (b, j), _ in touching_pairs(scene)
        }
        self.groups = _groups(scene, touching, joined)

    def attach(self, index: int, actor: Any) -> None:
        body = self.bodies[index]
        for number, part in enumerate(colliders(body)):
            for shape in self._make(part, body["name"]):
                if groups := self.groups.get((index, part["material"])):
                    self.script.call(shape, "set_collision_groups", groups)
                for radius in ("patch_radius", "min_patch_radius"):
                    if value := self.options[radius.replace("patch", "torsional_patch")]:
                        self.script.set(shape, **{radius: value})
                self.script.call(actor, "attach", shape)
                self.of_collider[index, number] = shape

    def _make(self, part: Json, name: str) -> list[Any]:
        shape, material, axes = part["shape"], self.materials[part["material"]], IDENTITY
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
        size = float(np.ptp(given, axis=0).max())
        unit = 2.0 ** round(math.log2(size / COOKED_SIZE))
        shape = self._new("ConvexMesh", (given / unit).tolist(), [unit] * 3, material)
        a, b, c = given[np.array(hull["triangles"]).T]
        normals = np.cross(b - a, c - a)
        reach = (normals @ shape.vertices.T).max(axis=1) * unit - (normals * a).sum(axis=1)
        if (abs(reach) > MOST_SIMPLIFIED * size * np.linalg.norm(normals, axis=1)).any():
            raise Unsupported(
                f"PhysX simplifies a hull of `{name}` by over {MOST_SIMPLIFIED:.0%} of its size"
            )
        return shape
