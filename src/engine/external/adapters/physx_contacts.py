"""PhysX's contacts in the last substep. Version 5.3 reports their normal forces alone."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from .gauges import NORMAL_DIGITS
from .model import Touch
from .physx_balance import Wrench
from .vectors import AXES, ZERO, Vector, add, cross, dot, rotate, scale, sub, z_onto


def frictions_of(one: Any, other: Any) -> tuple[float, float]:
    """The static and the kinetic coefficient between two shapes."""
    a, b = one.physical_material, other.physical_material
    return (a.static_friction + b.static_friction) / 2, (
        a.dynamic_friction + b.dynamic_friction
    ) / 2


@dataclass(eq=False)
class Patch:
    """The loaded points of two shapes that have one normal, which points at the first."""

    bodies: tuple[int, int]
    normal: Vector
    coefficient: float
    kinetic: float
    # Each with its load.
    points: list[tuple[Vector, float]] = field(default_factory=list)

    @cached_property
    def load(self) -> float:
        return sum(load for _, load in self.points)

    @cached_property
    def centre(self) -> Vector:
        return [sum(point[i] * load for point, load in self.points) / self.load for i in range(3)]

    @cached_property
    def radius(self) -> float:
        """Of gyration, of the load about its centre."""
        square = sum(math.dist(point, self.centre) ** 2 * load for point, load in self.points)
        return math.sqrt(square / self.load) if len(self.points) > 1 else 0.0

    @cached_property
    def frictions(self) -> list[Wrench]:
        """What friction is made of: two forces, and a twist by a force at the radius."""
        axes = z_onto(self.normal)
        forces = (Wrench(self.centre, rotate(axes, axis)) for axis in AXES[:2])
        return [*forces, Wrench(self.centre, ZERO, scale(self.normal, self.radius))]

    def touches(self, first: float, second: float, twist: float) -> Iterator[Touch]:
        """Spreads those three over the points, by their loads."""
        force = add(scale(self.frictions[0].force, first), scale(self.frictions[1].force, second))
        for point, load in self.points:
            around = cross(self.normal, sub(point, self.centre))
            own = add(force, scale(around, twist / self.radius)) if self.radius else force
            friction = scale(own, load / self.load)
            yield Touch(self.bodies, point, self.normal, load, friction, self.coefficient)


def patches_of(system: Any, owners: dict[Any, int]) -> list[Patch]:
    """`owners` gives each actor's body."""
    patches: list[Patch] = []
    step = system.timestep
    for contact in system.get_contacts():
        found: dict[tuple[float, ...], Patch] = {}
        for point in contact.points:
            normal = point.normal.tolist()
            if (load := dot(point.impulse.tolist(), normal) / step) > 0.0:
                facing = tuple(round(own, NORMAL_DIGITS) for own in normal)
                if facing not in found:
                    a, b = (owners[actor] for actor in contact.bodies)
                    found[facing] = Patch((a, b), normal, *frictions_of(*contact.shapes))
                found[facing].points.append((point.position.tolist(), load))
        patches += found.values()
    return patches
