"""Gives each pair of colliders its coefficients, or keeps it apart, by materials and groups.

PhysX takes the mean of two shapes' coefficients, and sapien cannot choose another rule. It checks
only that mean, so a material's own values may be negative. Two shapes touch if one's group 0 meets
the other's group 1, unless their groups 2 meet and they have the same group 3.
"""

import math
from collections import defaultdict
from itertools import combinations
from typing import Any, NamedTuple

from .coefficients import by_pair, summands
from .model import Json, Unsupported, colliders, touching_pairs
from .physx_script import Recorder, physx

# The arguments of `PhysxMaterial`.
KEYS = ("friction", "kinetic_friction", "restitution")
GROUP_BITS = 32

# A body and one of its materials.
Coat = tuple[int, int]


class Layer(NamedTuple):
    """One of the coincident shapes of a collider: its material, and its groups 0 and 1."""

    material: Any
    groups: tuple[int, int] = (1, 1)


def layers(script: Recorder, scene: Json) -> dict[int, list[Layer]]:
    """By material. Each has one, if there are values whose means are those of all pairs."""
    used = sorted({part["material"] for body in scene["bodies"] for part in colliders(body)})
    tables = [by_pair(scene, key) for key in KEYS]

    def material(values: list[float]) -> Any:
        return script.new("material", physx, "PhysxMaterial", *values)

    try:
        halves = [summands(own, key, -math.inf) for own, key in zip(tables, KEYS, strict=True)]
        return {m: [Layer(material([2.0 * own.get(m, 0.0) for own in halves]))] for m in used}
    except Unsupported:
        if len(used) > GROUP_BITS:
            raise
    # Otherwise a first layer touches its own kind, and one more touches the first layer of each
    # earlier material.
    bits = {m: 1 << place for place, m in enumerate(used)}
    first = {m: [table.get((m, m), 0.0) for table in tables] for m in used}
    found = {m: [Layer(material(first[m]), (bits[m], bits[m]))] for m in used}
    for a, b in (pair for pair in tables[0] if pair[0] != pair[1]):
        values = [2.0 * table[a, b] - own for table, own in zip(tables, first[a], strict=True)]
        found[b].append(Layer(material(values), (0, bits[a])))
    return found


def exclusions(
    scene: Json, joined: set[frozenset[int]], heavy: set[int]
) -> dict[Coat, tuple[int, int]]:
    """The groups 2 and 3. PhysX keeps the `joined` pairs of bodies apart by itself, and so it does
    two fixed bodies, unless one is `heavy` and thus free in its eyes."""
    bodies = scene["bodies"]
    free = heavy | {index for index, body in enumerate(bodies) if body["motion"] == "free"}
    own = [[(i, part["material"]) for part in colliders(body)] for i, body in enumerate(bodies)]
    touching = {frozenset((own[a][i], own[b][j])) for (a, i), (b, j), _ in touching_pairs(scene)}
    coats = sorted({coat for parts in own for coat in parts})
    apart = [
        (a, b)
        for a, b in combinations(coats, 2)
        if a[0] != b[0]
        and (a[0] in free or b[0] in free)
        and frozenset((a, b)) not in touching
        and frozenset((a[0], b[0])) not in joined
    ]
    # Coats that no exclusion connects can use the same bits.
    family = {coat: number for number, coat in enumerate(coats)}
    for a, b in apart:
        if (old := family[b]) != (new := family[a]):
            family = {coat: new if own == old else own for coat, own in family.items()}
    bits: dict[int, list[set[Coat]]] = defaultdict(list)
    for pair in apart:
        cliques = bits[family[pair[0]]]
        if any(clique.issuperset(pair) for clique in cliques):
            continue
        for clique in cliques:
            if not any(frozenset((a, b)) in touching for a in pair for b in clique):
                clique.update(pair)
                break
        else:
            cliques.append(set(pair))
        if len(cliques) > GROUP_BITS:
            raise Unsupported(f"sapien's {GROUP_BITS} collision groups cannot exclude these pairs")
    return {
        coat: (sum(1 << bit for bit, clique in enumerate(bits[number]) if coat in clique), number)
        for coat, number in family.items()
        if bits[number]
    }
