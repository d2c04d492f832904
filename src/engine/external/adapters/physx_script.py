"""Makes calls to sapien and writes each down, so that the native script is what ran."""

import math
import warnings
from collections import Counter
from typing import Any

from .vectors import Vector, compose, turn, z_onto

with warnings.catch_warnings():
    # Its renderer, which never starts, warns of a machine with no Vulkan driver.
    warnings.simplefilter("ignore")
    import sapien

__all__ = ["IMPORTS", "X_ONTO_Z", "Pose", "Recorder", "physx", "sapien", "x_onto"]

physx, Pose = sapien.physx, sapien.Pose

IMPORTS = """import warnings
from math import inf

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # the renderer's, on a machine with no Vulkan driver
    import sapien
    from sapien import Pose, physx
"""

X_ONTO_Z = turn((0.0, -math.pi / 2, 0.0))


def x_onto(direction: Vector) -> Vector:
    """A rotation that takes x, the axis of PhysX's joints, planes and capsules, to a direction."""
    return compose(z_onto(direction), X_ONTO_Z)


class Recorder:
    def __init__(self) -> None:
        # By identity. Holding each object also keeps sapien from freeing it.
        self.named: dict[int, tuple[Any, str]] = {
            id(sapien): (sapien, "sapien"),
            id(physx): (physx, "physx"),
        }
        self.counts: Counter[str] = Counter()
        # Each is a template and its values. Few models are ever written out, and meshes are long.
        self.lines: list[tuple[str, tuple[Any, ...]]] = []

    def new(self, name: str, maker: Any, method: str, *args: Any) -> Any:
        """Calls a method, and keeps the result in a variable whose name starts with `name`."""
        made = getattr(maker, method)(*args)
        self.counts[name] += 1
        self.named[id(made)] = made, f"{name}_{self.counts[name]}"
        self.lines.append((f"{{}} = {_call(method, args)}", (made, maker, *args)))
        return made

    def call(self, target: Any, method: str, *args: Any) -> None:
        getattr(target, method)(*args)
        self.lines.append((_call(method, args), (target, *args)))

    def get(self, target: Any, attribute: str) -> Any:
        """An attribute that is itself an object of sapien."""
        found = getattr(target, attribute)
        self.named.setdefault(id(found), (found, f"{self.code(target)}.{attribute}"))
        return found

    def set(self, target: Any, **attributes: Any) -> None:
        for attribute, value in attributes.items():
            setattr(target, attribute, value)
            self.lines.append((f"{{}}.{attribute} = {{}}", (target, value)))

    def code(self, value: Any) -> str:
        if id(value) in self.named:
            return self.named[id(value)][1]
        if isinstance(value, Pose):
            return "Pose([{}], [{}])".format(
                *(", ".join(map(str, own)) for own in (value.p, value.q))
            )
        if isinstance(value, list | tuple):
            return f"[{', '.join(map(self.code, value))}]"
        return repr(value)

    def text(self) -> list[str]:
        return [line.format(*map(self.code, values)) for line, values in self.lines]


def _call(method: str, args: tuple[Any, ...]) -> str:
    return f"{{}}.{method}({', '.join(['{}'] * len(args))})"
