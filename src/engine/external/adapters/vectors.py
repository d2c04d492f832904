"""Vectors and quaternions (w, x, y, z) as plain sequences, which beat NumPy at this size."""

import math
from collections.abc import Sequence

Vector = Sequence[float]

ZERO: Vector = (0.0, 0.0, 0.0)
IDENTITY: Vector = (1.0, 0.0, 0.0, 0.0)
AXES: Sequence[Vector] = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


def add(a: Vector, b: Vector) -> Vector:
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


def sub(a: Vector, b: Vector) -> Vector:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


def scale(a: Vector, s: float) -> Vector:
    return (a[0] * s, a[1] * s, a[2] * s)


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def compose(a: Vector, b: Vector) -> Vector:
    """The rotation `b`, then `a`."""
    u, v = a[1:], b[1:]
    return (a[0] * b[0] - dot(u, v), *add(add(scale(v, a[0]), scale(u, b[0])), cross(u, v)))


def inverse(q: Vector) -> Vector:
    return (q[0], -q[1], -q[2], -q[3])


def rotate(q: Vector, v: Vector) -> Vector:
    u = q[1:]
    t = scale(cross(u, v), 2.0)
    return add(add(v, scale(t, q[0])), cross(u, t))


def turn(rotation_vector: Vector) -> Vector:
    """The quaternion of an axis times an angle."""
    angle = math.hypot(*rotation_vector)
    if angle == 0.0:
        return IDENTITY
    return (math.cos(angle / 2), *scale(rotation_vector, math.sin(angle / 2) / angle))


def z_onto(direction: Vector) -> Vector:
    """The shortest rotation that takes the z axis to a unit vector."""
    x, y, z = direction
    sine = math.hypot(x, y)
    axis = (-y / sine, x / sine, 0.0) if sine > 0.0 else AXES[0]
    return turn(scale(axis, math.atan2(sine, z)))


def w_last(q: Vector) -> Vector:
    return (q[1], q[2], q[3], q[0])


def w_first(q: Vector) -> Vector:
    return (q[3], q[0], q[1], q[2])
