"""The contacts of a Newton model's last step, with the forces that its solver reports."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .model import Touch
from .newton_arrays import Mirror
from .newton_build import Built
from .vectors import Vector, add, dot, rotate, scale, sub, w_first


class Contacts:
    def __init__(self, model: Any, found: Any, mirror: Mirror, built: list[Built]) -> None:
        self.found, self.read = found, mirror.read
        self.shape_bodies = model.shape_body.numpy().tolist()
        # For each shape: its world, and its body in that scene.
        self.worlds, self.owners = model.shape_world.numpy(), np.zeros(model.shape_count, int)
        for own in built:
            for body, shapes in own.shapes.items():
                self.owners[shapes] = body

    def _of_world(self, world: int) -> tuple[Any, Any, Any]:
        """The indices of its contacts, and those of their two shapes."""
        found = self.found
        count = min(self.read(found.rigid_contact_count)[0], found.rigid_contact_max)
        first, second = self.read(found.rigid_contact_shape0), self.read(found.rigid_contact_shape1)
        (own,) = (self.worlds[first[:count]] == world).nonzero()
        return own, first[own], second[own]

    def force_on(self, world: int, body: int, wrenches: Any) -> tuple[Vector, Vector]:
        """`wrenches` has, for each contact, the one on its first shape."""
        indices, first, second = self._of_world(world)
        sign = (self.owners[first] == body).astype(float) - (self.owners[second] == body)
        (own,) = sign.nonzero()
        forces = wrenches[indices[own], :3] * sign[own, None]
        normals = self.read(self.found.rigid_contact_normal)[indices[own]]
        normal = (normals * (forces * normals).sum(axis=1, keepdims=True)).sum(axis=0)
        return normal.tolist(), (forces.sum(axis=0) - normal).tolist()

    def touches(
        self, world: int, wrenches: Any, poses: Any, friction: Callable[[int, int], float]
    ) -> Iterator[Touch]:
        """`friction` gives the coefficient between two shapes."""
        found, (own, first, second) = self.found, self._of_world(world)
        arrays = found.rigid_contact_point0, found.rigid_contact_normal, found.rigid_contact_margin0
        columns = (first, second, wrenches[own, :3], *(self.read(array)[own] for array in arrays))
        for a, b, force, point, normal, radius in zip(*(c.tolist() for c in columns), strict=True):
            if not any(force):
                continue
            if (body := self.shape_bodies[a]) >= 0:
                pose = poses[body].tolist()
                point = add(pose[:3], rotate(w_first(pose[3:]), point))
            # The normal leaves the first shape. A round shape's point is on its centre or axis.
            point, load = add(point, scale(normal, radius)), -dot(force, normal)
            bodies = (int(self.owners[a]), int(self.owners[b]))
            across = sub(force, scale(normal, -load))
            yield Touch(bodies, point, normal, load, across, friction(a, b))
