"""From Python's values to those of `-P`. What they mean is for the program to say."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Set
from decimal import Decimal
from numbers import Integral, Real
from typing import SupportsFloat, TypeAlias

Value: TypeAlias = str | SupportsFloat
Params: TypeAlias = Mapping[str, "Value | Iterable[Value] | Params"]
"""A value for each name. Several values are a sweep, and a mapping holds dotted names."""


def overrides(params: Params, prefix: str = "") -> Iterator[str]:
    """A line for each parameter, such as `mu=0.3,0.5`."""
    if not hasattr(params, "items"):
        raise TypeError(f"`params` is a dict, such as {{'mu': 0.3}}, not {type(params).__name__}")
    for key, given in params.items():
        if not isinstance(key, str) or not key.isprintable() or {"=", ":"} & set(key):
            raise ValueError(f"params: {key!r} cannot be the name of a parameter")
        name = prefix + key
        if isinstance(given, Mapping):
            yield from overrides(given, f"{name}.")
            continue
        values = [_scalar(name, value) for value in _each(name, given)]
        if any(isinstance(value, str) for value in values):
            # As JSON, a text's commas and quotes cannot be taken for those of a list.
            shortest = values if len(values) > 1 else values[0]
            yield f"{name}:={json.dumps(shortest, ensure_ascii=False, separators=(',', ':'))}"
        else:
            yield f"{name}={','.join(map(json.dumps, values))}"


def _plain(value: object) -> object:
    """The Python numbers and lists in an array, a series or a scalar of NumPy or the like."""
    to_list = getattr(value, "tolist", None)
    return value if to_list is None else to_list()


def _each(name: str, given: object) -> list[object]:
    given = _plain(given)
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        return [given]
    # A set's own order changes from one session to the next, and the rows' order would with it.
    values = sorted(given) if isinstance(given, Set) else list(given)
    if not values:
        raise ValueError(f"params: the sweep of `{name}` is empty; give at least one value")
    return values


def _scalar(name: str, value: object) -> bool | int | float | str:
    value = _plain(value)
    if isinstance(value, bool | str):
        return value
    if isinstance(value, Integral):
        return int(value)
    if not isinstance(value, Real | Decimal):
        raise TypeError(
            f"params: `{name}` takes a number, a bool, text or a flat list of those, "
            f"and not {type(value).__name__}"
        )
    if not math.isfinite(value):
        raise ValueError(f"params: `{name}` is {value}; give a finite number")
    return float(value)
