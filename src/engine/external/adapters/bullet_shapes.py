"""Collision shapes in PyBullet."""

import pybullet

from .model import Json, Script, State
from .vectors import add, inverse, rotate, sub, w_last, z_onto

# The half-extents of the box that stands for a plane under `plane_as_box`, m.
SLAB = (1000.0, 1000.0, 5.0)

# The most shapes that `createCollisionShapeArray` takes.
COMPOUND_SIZE = 16


def groups(parts: list[Json]) -> list[list[int]]:
    """The parts that each link gets. A link has one surface, and a compound only primitives."""
    compounds: dict[int, list[int]] = {}
    alone = []
    for index, part in enumerate(parts):
        if "mesh" in part["shape"]:
            alone.append([index])
        else:
            compounds.setdefault(part["material"], []).append(index)
    cuts = ((own, n) for own in compounds.values() for n in range(0, len(own), COMPOUND_SIZE))
    return [own[n : n + COMPOUND_SIZE] for own, n in cuts] + alone


def create(script: Script, body: Json, parts: list[Json], frame: State) -> int:
    """One shape for these parts of a body, on a link that has this frame at the start."""
    poses = [frame.pose(State.at_start(body).carrying(part)) for part in parts]
    shape = parts[0]["shape"]
    if "mesh" in shape:
        ((position, orientation),) = poses
        mesh: Json = {
            "vertices": [add(position, rotate(orientation, v)) for v in shape["vertices"]]
        }
        if shape["kind"] == "mesh":
            mesh["indices"] = [corner for triangle in shape["triangles"] for corner in triangle]
            mesh["flags"] = pybullet.GEOM_CONCAVE_INTERNAL_EDGE
        return int(script("createCollisionShape", pybullet.GEOM_MESH, **mesh))
    shapes = [geometry(part["shape"]) for part in parts]
    compound = {
        "shapeTypes": [own["shapeType"] for own in shapes],
        "radii": [own.get("radius", 0.0) for own in shapes],
        "halfExtents": [own.get("halfExtents", (0.0, 0.0, 0.0)) for own in shapes],
        "lengths": [own.get("height", 0.0) for own in shapes],
        "collisionFramePositions": [position for position, _ in poses],
        "collisionFrameOrientations": [w_last(orientation) for _, orientation in poses],
    }
    return int(script("createCollisionShapeArray", **compound))


def slab(plane: Json, bodies: list[Json]) -> Json:
    """A box whose top face lies in the plane, centred under the first free body."""
    axes = z_onto(plane["shape"]["normal"])
    centre = next((body for body in bodies if body["motion"] == "free"), plane)["position"]
    offset = rotate(inverse(plane["orientation"]), sub(centre, plane["position"]))
    x, y, _ = rotate(inverse(axes), offset)
    return {
        "shapeType": pybullet.GEOM_BOX,
        "halfExtents": SLAB,
        "collisionFramePosition": rotate(axes, (x, y, -SLAB[2])),
        "collisionFrameOrientation": w_last(axes),
    }


def geometry(shape: Json) -> Json:
    kind = shape["kind"]
    if kind == "plane":
        return {"shapeType": pybullet.GEOM_PLANE, "planeNormal": shape["normal"]}
    if kind == "box":
        return {"shapeType": pybullet.GEOM_BOX, "halfExtents": shape["half_extents"]}
    if kind == "sphere":
        return {"shapeType": pybullet.GEOM_SPHERE, "radius": shape["radius"]}
    theirs = pybullet.GEOM_CAPSULE if kind == "capsule" else pybullet.GEOM_CYLINDER
    return {"shapeType": theirs, "radius": shape["radius"], "height": 2.0 * shape["half_length"]}
