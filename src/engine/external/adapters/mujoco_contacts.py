"""Reads the contacts of a MuJoCo model, and the coefficients that they will have."""

from collections.abc import Iterator
from typing import Any

import mujoco
import numpy as np

from .model import Touch
from .vectors import ZERO, Vector, add, scale


def contact_law(model: Any, a: int, b: int) -> list[float]:
    """The coefficients of sliding, spin and rolling that MuJoCo will use between two geoms."""
    first, second = model.pair_geom1, model.pair_geom2
    if len(pairs := np.flatnonzero((first == a) & (second == b) | (first == b) & (second == a))):
        condim, friction = model.pair_dim[pairs[-1]], model.pair_friction[pairs[-1], [0, 2, 3]]
    else:
        highest = model.geom_priority[[a, b]].max()
        geoms = [geom for geom in (a, b) if model.geom_priority[geom] == highest]
        condim, both = model.geom_condim[geoms].max(), model.geom_friction[geoms]
        # The rules of `fricmix`, in its order. Older versions have only the first.
        rules = (both.max(axis=0), np.sqrt(both[0] * both[-1]), both.min(axis=0))
        friction = rules[int(getattr(model.opt, "fricmix", 0))]
    return [
        float(own) * bool(condim >= least) for own, least in zip(friction, (3, 4, 6), strict=True)
    ]


class Contacts:
    def __init__(self, model: Any, data: Any, ids: list[int], geoms: list[list[int]]) -> None:
        """Takes MuJoCo's index of each body of the scene, and those of its geoms."""
        self.model, self.data = model, data
        # The scene's body for each geom. A file's planes are bodies of their own.
        owners = {own: index for index, own in reversed(list(enumerate(ids)))}
        self.owners = [owners.get(body) for body in model.geom_bodyid.tolist()]
        for index, own in enumerate(geoms):
            for geom in (geom for geom in own if geom >= 0):
                self.owners[geom] = index

    def _contacts(self, body: int | None) -> Iterator[tuple[int, list[int | None], Vector, Vector]]:
        """Those of one body, or all: index, bodies, frame, and the force on the second body."""
        local, contacts = np.zeros(6), self.data.contact
        for index, geoms in enumerate(contacts.geom.tolist()):
            bodies = [self.owners[geom] if geom >= 0 else None for geom in geoms]
            if body is None or body in bodies:
                mujoco.mj_contactForce(self.model, self.data, index, local)
                yield index, bodies, contacts.frame[index].tolist(), local.tolist()

    def force_on(self, body: int) -> tuple[Vector, Vector]:
        normal = friction = ZERO
        for _, bodies, frame, local in self._contacts(body):
            # The frame's rows are the normal, toward the second geom, and two tangents.
            force = scale(local, 1.0 if body == bodies[1] else -1.0)
            normal = add(normal, scale(frame[:3], force[0]))
            friction = add(friction, add(scale(frame[3:6], force[1]), scale(frame[6:], force[2])))
        return normal, friction

    def touches(self) -> Iterator[Touch]:
        contacts = self.data.contact
        for index, (a, b), frame, (load, along, across, *_) in self._contacts(None):
            mu = float(contacts.friction[index, 0]) if contacts.dim[index] > 1 else 0.0
            friction = add(scale(frame[3:6], along), scale(frame[6:], across))
            yield Touch((a, b), contacts.pos[index].tolist(), frame[:3], load, friction, mu)
