"""Shapes in MJCF."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from numpy.typing import NDArray

from .model import Json, Unsupported
from .solids import TOLERANCE, is_solid
from .vectors import Vector, add, compose, rotate, turn, z_onto

# A height field is solid down to this share of its half-width below its lowest point.
BASE = 0.05

NO_MESH = (
    "MuJoCo takes a mesh as its convex hull, or a regular grid as a height field. `{}` is neither "
    "solid and convex nor such a grid, and our adapter does not cut it into pieces"
)


def numbers(values: Iterable[float]) -> str:
    return " ".join(repr(float(value)) for value in values)


def geometry(shape: Json) -> dict[str, str]:
    kind = shape["kind"]
    if kind == "plane":
        return {"type": kind, "size": "0 0 1", "quat": numbers(z_onto(shape["normal"]))}
    if kind == "box":
        return {"type": kind, "size": numbers(shape["half_extents"])}
    size = [shape[key] for key in ("radius", "half_length") if key in shape]
    return {"type": kind, "size": numbers(size)}


def part_geom(assets: Element, scene: Json, body: Json, part: Json) -> dict[str, str]:
    """The attributes of a part's geom. Its asset is added, unless another part has done so."""
    shape, position, orientation = part["shape"], part["position"], part["orientation"]
    if "mesh" not in shape:
        return geometry(shape) | {"pos": numbers(position), "quat": numbers(orientation)}
    vertices, triangles = np.array(shape["vertices"]), np.array(shape["triangles"])
    if shape["kind"] == "mesh" and (field := _height_field(vertices, triangles)):
        kind, (asset, centre, turned) = "hfield", field
        position = add(position, rotate(orientation, centre))
        orientation = compose(orientation, turned)
    elif shape["kind"] == "hull" or is_solid(scene, body, part):
        kind, asset = "mesh", {"vertex": numbers(vertices.flat)}
    else:
        raise Unsupported(NO_MESH.format(body["name"]))
    if assets.find(f"{kind}[@name='{shape['mesh']}']") is None:
        SubElement(assets, kind, {"name": shape["mesh"]} | asset)
    pose = {"pos": numbers(position), "quat": numbers(orientation)}
    return {"type": kind, kind: shape["mesh"], **pose}


def _height_field(
    vertices: NDArray[np.float64], triangles: NDArray[np.int64]
) -> tuple[dict[str, str], Vector, Vector] | None:
    """The attributes and the pose of a height field that has the mesh's surface, if one does."""
    # MuJoCo cuts each cell along its rising diagonal, so a grid cut along the other is turned.
    for angle, points in ((0.0, vertices), (np.pi / 2, vertices[:, [1, 0, 2]] * [1, -1, 1])):
        if (heights := _grid(points, triangles)) is not None:
            low, high = points.min(axis=0), points.max(axis=0)
            (x, y, z), turned = (high - low).tolist(), turn((0.0, 0.0, angle))
            base = BASE * min(x, y) / 2
            asset = {
                "nrow": str(heights.shape[0]),
                "ncol": str(heights.shape[1]),
                "size": numbers([x / 2, y / 2, z or base, base]),
                # The first row is the one of greatest y.
                "elevation": numbers(((heights[::-1] - low[2]) / (z or 1.0)).flat),
            }
            return asset, rotate(turned, [*((low + high) / 2)[:2].tolist(), float(low[2])]), turned
    return None


def _grid(points: NDArray[np.float64], triangles: NDArray[np.int64]) -> NDArray[np.float64] | None:
    """The heights by row and column, if it is a regular grid cut along its rising diagonals."""
    slack, flat = TOLERANCE * np.ptp(points), points[:, :2] - points[:, :2].min(axis=0)
    cells = np.count_nonzero(np.diff(np.sort(flat, axis=0), axis=0) > slack, axis=0)
    if len(triangles) != 2 * cells.prod() or len(points) != (cells + 1).prod():
        return None
    spacing = flat.max(axis=0) / cells
    places = np.rint(flat / spacing).astype(int)
    heights = np.full(cells[::-1] + 1, np.nan)
    heights[places[:, 1], places[:, 0]] = points[:, 2]
    corners = places[triangles]
    is_regular = np.abs(places * spacing - flat).max() <= slack and not np.isnan(heights).any()
    if not is_regular or np.any(np.ptp(corners, axis=1) != 1):
        return None
    # A triangle lies on the rising diagonal if it has the cell's first and last corner.
    column, row = corners.min(axis=1).T
    rises = np.ptp(corners.sum(axis=2), axis=1) == 2
    twist = np.diff(np.diff(heights, axis=0), axis=1)[row, column]
    return heights if np.all(rises | (np.abs(twist) <= slack)) else None
