"""Where XPBD's joints differ from a scene's: the gains of drives, and the range of a hinge."""

import math

from .model import Json, State, principal
from .newton_build import first_leader
from .newton_maximal import summed_gain
from .vectors import compose, cross, inverse, rotate, sub

# A drive too stiff for the passes to deliver gets this many times its gains, and so nearly the most
# that they can.
MOST_BOOST = 100.0


def gain_factor(scene: Json, joint: Json, options: Json) -> float:
    """What a drive's gains must be multiplied by, for XPBD to exert their force.

    XPBD forgets a joint's impulse between passes, so each of n passes adds the share r of the force
    anew. Each is implicit in the joint's two bodies alone, whose inverse inertia along q is w. With
    gains g k and g d, a substep h thus exerts n r g / (1 + g s) times the force of k and d, where
    s = (k h + d) h w. That is 1 for g = 1 / (n r − s).
    """
    kind = "linear" if joint["kind"] == "slide" else "angular"
    repeats = options["iterations"] * options[f"joint_{kind}_relaxation"]
    h = scene["dt"] / options["substeps"]
    ends = (scene["bodies"][end] for end in (joint["parent"], joint["child"]) if end is not None)
    w = sum(_inverse_inertia(body, joint) for body in ends if body["motion"] == "free")
    s = (summed_gain(joint, "stiffness") * h + summed_gain(joint, "damping")) * h * w
    return float(1.0 / max(repeats - s, repeats / MOST_BOOST))


def _inverse_inertia(body: Json, joint: Json) -> float:
    """At the start."""
    is_slide, (moments, axes) = joint["kind"] == "slide", principal(body)
    arm = sub(joint["point"], body["position"])
    torque = cross(arm, joint["axis"]) if is_slide else joint["axis"]
    local = rotate(inverse(compose(body["orientation"], axes)), torque)
    turning = sum(part * part / moment for part, moment in zip(local, moments, strict=True))
    return float(turning + is_slide / body["mass"])


def must_not_wrap(joints: list[Json]) -> list[int]:
    """The hinges that go wrong past half a turn, where XPBD's angle jumps from π to −π."""
    held = {i for i, own in enumerate(joints) if own["limits"] or summed_gain(own, "stiffness")}
    for joint in (joint for joint in joints if joint["follows"]):
        leader, ratio = first_leader(joints, joint["follows"])
        if joint["kind"] == "slide" or ratio != round(ratio):
            held.add(leader)
    return [
        index
        for index in sorted(held)
        if joints[index]["kind"] == "hinge"
        and max(map(abs, joints[index]["limits"] or [math.pi])) >= math.pi
    ]


def has_wrapped(starts: list[State], nows: list[State]) -> bool:
    """Whether a hinge between two bodies is past half a turn. XPBD never negates a quaternion."""
    pairs = zip(starts, nows, strict=True)
    parent, child = (compose(now.orientation, inverse(start.orientation)) for start, now in pairs)
    return sum(a * b for a, b in zip(parent, child, strict=True)) < 0.0
