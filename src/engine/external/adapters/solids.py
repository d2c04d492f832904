"""Whether a mesh's convex hull can stand for it, for engines that take only that."""

import numpy as np

from .model import Json, State

# A mesh counts as flat, regular or convex to within this share of its size, which is about what
# single precision keeps of it.
TOLERANCE = 1e-6


def is_solid(scene: Json, body: Json, part: Json) -> bool:
    """Whether the part's mesh is closed and convex, and no free body starts inside."""
    vertices, triangles = np.array(part["shape"]["vertices"]), np.array(part["shape"]["triangles"])
    frame = State.at_start(body).carrying(part)
    centres = [frame.point(own["position"]) for own in scene["bodies"] if own["motion"] == "free"]
    edges = np.sort(np.stack([triangles, np.roll(triangles, 1, axis=1)], axis=2).reshape(-1, 2))
    if np.any(np.unique(edges, axis=0, return_counts=True)[1] != 2):
        return False
    a, b, c = vertices[triangles].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    normals *= np.sign(np.sum(normals * (a - vertices.mean(axis=0)), axis=1, keepdims=True))
    levels = np.sum(normals * a, axis=1)
    slack = TOLERANCE * np.ptp(vertices) * np.linalg.norm(normals, axis=1)
    is_convex = all(np.all(normals @ vertex <= levels + slack) for vertex in vertices)
    return is_convex and not any(np.all(normals @ np.array(own) < levels) for own in centres)
