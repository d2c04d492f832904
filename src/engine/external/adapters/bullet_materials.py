"""Splits the coefficients of pairs into the ones that Bullet keeps for each body."""

from .coefficients import by_pair, factors, summands
from .model import Json, Unsupported

# Bullet clamps the product of two bodies' friction to this.
MAX_FRICTION = 10.0


def needs_material(body: Json) -> bool:
    """Whether the study sets its friction: it is the study's own, or its link gives none."""
    return "model" not in body or body["source"]["inherits_friction"]


def materials_of(scene: Json) -> dict[str, dict[int, float]]:
    """Bullet multiplies friction f and restitution, and takes r₁f₂ + r₂f₁ for the two lengths."""
    sliding = by_pair(scene, "friction")
    friction = factors(sliding, "friction")
    materials = {
        "lateralFriction": friction,
        "restitution": factors(by_pair(scene, "restitution"), "restitution"),
    }
    for theirs, ours in (
        ("rollingFriction", "rolling_friction"),
        ("spinningFriction", "spin_friction"),
    ):
        lengths = by_pair(scene, ours)
        if any(length and not sliding[pair] for pair, length in lengths.items()):
            raise Unsupported(f"Bullet has no {ours} without sliding friction")
        ratios = {pair: length / sliding[pair] for pair, length in lengths.items() if sliding[pair]}
        materials[theirs] = {m: ratio * friction[m] for m, ratio in summands(ratios, ours).items()}
    return materials
