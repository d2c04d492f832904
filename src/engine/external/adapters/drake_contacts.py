"""Reads Drake's contact results as forces at points."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np


class Forces(NamedTuple):
    """What two shapes exert on each other. Each array has a row for each point."""

    points: Any
    # Toward the first shape, on which the loads and the friction act.
    normals: Any
    loads: Any
    friction: Any


class Contact(NamedTuple):
    shapes: tuple[Any, Any]
    # Reading a patch takes about as long as solving for it, and a run may ask for few of them.
    forces: Callable[[], Forces]


def contacts(results: Any) -> Iterator[Contact]:
    for index in range(results.num_point_pair_contacts()):
        info = results.point_pair_contact_info(index)
        pair = info.point_pair()
        yield Contact((pair.id_A, pair.id_B), cache(partial(_point, info)))
    for index in range(results.num_hydroelastic_contacts()):
        info = results.hydroelastic_contact_info(index)
        surface = info.contact_surface()
        yield Contact((surface.id_M(), surface.id_N()), cache(partial(_patch, info)))


def _point(info: Any) -> Forces:
    normal, force = info.point_pair().nhat_BA_W, -info.contact_force()
    load = force @ normal
    rows = (info.contact_point(), normal, load, force - load * normal)
    return Forces(*(np.array([own]) for own in rows))


def _patch(info: Any) -> Forces:
    """Drake gives only a patch's whole force and torque, which this shares out over its faces.

    The loads follow the elastic pressure. What they leave of the force is friction, as is the
    torque about the mean normal.
    """
    surface, wrench = info.contact_surface(), info.F_Ac_W()
    field = surface.tri_e_MN() if surface.is_triangle() else surface.poly_e_MN()
    faces = range(surface.num_faces())
    points = np.array([surface.centroid(face) for face in faces])
    normals = np.array([surface.face_normal(face) for face in faces])
    areas = np.array([surface.area(face) for face in faces])
    pressures = np.array([field.EvaluateCartesian(face, points[face]) for face in faces])
    # Within a margin the pressure is negative, and yet a contact that closes in this step pushes.
    shares = areas * (pressures.clip(min=0.0) if pressures.max() > 0.0 else 1.0)
    shares /= shares.sum()
    mean, force = shares @ normals, wrench.translational()
    load = max(force @ mean / (mean @ mean), 0.0)
    centre, axis = shares @ points, mean / np.linalg.norm(mean)
    twist = axis @ (wrench.rotational() + np.cross(surface.centroid() - centre, force))
    around = np.cross(axis, points - centre)
    spread = shares @ (around**2).sum(axis=1)
    friction = force - load * mean + (around * twist / spread if len(faces) > 1 and spread else 0.0)
    return Forces(points, normals, load * shares, shares[:, None] * friction)
