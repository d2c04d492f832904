"""The probe `contact`: sums over the points at which two bodies touch."""

import math
from collections.abc import Callable, Iterable
from functools import reduce

from .model import Touch
from .vectors import Vector, add, cross, dot, scale, sub

# Points whose normals agree to this many decimals are one patch.
NORMAL_DIGITS = 2


def contact_sums(
    touches: Iterable[Touch], slip_at: Callable[[int, int, Vector, Vector], float]
) -> dict[tuple[int | None, ...], Vector]:
    """For each two bodies that touch, and for each with None. `slip_at` takes two bodies, a point
    and a normal."""
    patches: dict[tuple[object, ...], list[Touch]] = {}
    for touch in (own for own in touches if own.load > 0.0):
        facing = (round(own, NORMAL_DIGITS) for own in touch.normal)
        patches.setdefault((*touch.bodies, *facing), []).append(touch)
    sums: dict[tuple[int | None, ...], Vector] = {}
    for points in patches.values():
        a, b = points[0].bodies
        load = sum(own.load for own in points)
        limit = sum(own.coefficient * own.load for own in points)
        slip = 0.0
        if a is not None and b is not None:
            slip = sum(own.load * slip_at(a, b, own.point, own.normal) for own in points)
        terms = (load, limit, _net_friction(points, load), slip)
        for key in {(a, b), (b, a), (a, None), (b, None)}:
            sums[key] = [x + y for x, y in zip(sums.get(key, [0.0] * 4), terms, strict=True)]
    return sums


def _net_friction(points: list[Touch], load: float) -> float:
    """A patch's force, with its twist as a force at its mean radius. What its points only exert
    against each other, as an iterative solver may leave them, does not count."""
    centre = reduce(add, (scale(own.point, own.load / load) for own in points))
    arms = [(sub(own.point, centre), own) for own in points]
    radius = sum(math.hypot(*arm) * own.load / load for arm, own in arms)
    twist = sum(dot(cross(arm, own.friction), own.normal) for arm, own in arms)
    force = reduce(add, (own.friction for own in points))
    net = math.hypot(*force, twist / radius if radius > 0.0 else 0.0)
    return min(net, sum(math.hypot(*own.friction) for own in points))
