"""Shapes in Newton's model builder."""

from .model import Expression, Json, Script
from .newton_import import newton


def add(script: Script, shape: Json, **place: object) -> int:
    """Returns Newton's index of the shape."""
    kind = shape["kind"]
    size: Json
    if kind == "plane":
        size = {"width": 0.0, "length": 0.0}
    elif kind == "box":
        size = dict(zip(("hx", "hy", "hz"), shape["half_extents"], strict=True))
    elif kind == "sphere":
        size = {"radius": shape["radius"]}
    elif kind in ("capsule", "cylinder"):
        size = {"radius": shape["radius"], "half_height": shape["half_length"]}
    else:
        vertices, indices = shape["vertices"], [i for own in shape["triangles"] for i in own]
        # By default Newton keeps only 64 corners of a hull.
        keywords = {"compute_inertia": False, "maxhullvert": len(vertices)}
        mesh = newton.Mesh(vertices, indices, **keywords)
        size = {"mesh": Expression(mesh, f"newton.Mesh({vertices}, {indices}, **{keywords})")}
        kind = "convex_hull" if kind == "hull" else kind
    return int(script(f"add_shape_{kind}", **place, **size))
