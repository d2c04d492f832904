"""What adapters share that run a model's own file."""

from .model import WORLD, Json, State
from .vectors import add, compose, inverse, rotate, scale, turn


def mark(scene: Json) -> None:
    """Gives a file's bodies and joints the keys `model`, the file, and `source`, their entry."""
    for model in scene["models"]:
        for kind, key in (("bodies", "body"), ("joints", "joint")):
            for entry in model[kind]:
                scene[kind][entry[key]] |= {"model": model, "source": entry}


def file_frame(body: Json) -> State:
    """The state at the start of the frame in which a body's children are placed."""
    centre = body.get("source", {}).get("centre", WORLD.position)
    part = {"position": scale(centre, -1.0), "orientation": WORLD.orientation}
    return State.at_start(body).carrying(part)


def carried(scene: Json, joint: Json, parent: State, q: float, rate: float) -> State:
    """The state of a carrier: a massless body at the point of its own hinge or slide."""
    before = WORLD if joint["parent"] is None else State.at_start(scene["bodies"][joint["parent"]])
    position, orientation = before.pose(State.at_start(scene["bodies"][joint["child"]]))
    held = parent.carrying({"position": position, "orientation": orientation})
    axis = rotate(compose(parent.orientation, inverse(before.orientation)), joint["axis"])
    if joint["kind"] == "slide":
        point = add(held.position, scale(axis, q))
        velocity = add(held.velocity_at(point), scale(axis, rate))
        return held._replace(position=point, velocity=velocity)
    orientation = compose(turn(scale(axis, q)), held.orientation)
    return held._replace(orientation=orientation, spin=add(held.spin, scale(axis, rate)))
