"""Moves the bodies whose motion is prescribed, and the belts."""

import math

from .model import Json, State
from .physx_build import Builder
from .physx_script import Pose
from .vectors import ZERO, Vector, add, compose, inverse, scale, sub, turn

# The share of its drift from a prescribed body that a carrier makes up in a step. The drift is
# rounding, and all of it at once would shake what the carrier holds.
CATCH_UP = 0.05


class Guides:
    def __init__(self, built: Builder, scene: Json, substep: float) -> None:
        self.built, self.dt, self.substep = built, scene["dt"], substep
        # For the coming step: each body's state, and its belt's velocity.
        self.courses: dict[int, tuple[State, Vector]] = {}
        # The bodies that may have to start a step elsewhere than at their last targets.
        self.displaced = {event["body"] for event in scene["events"] if "teleport" in event}
        self.displaced |= {i for i, body in enumerate(built.bodies) if body["surface_velocity"]}

    def prescribe(self, body: int, state: State, belt: Vector) -> None:
        self.courses[body] = state, belt
        if carrier := self.built.carriers.get(body):
            # A force for one substep changes its velocity, and its links feel that as they should.
            actor, now = carrier.actor, carrier.state()
            w, *vector = compose(state.orientation, inverse(now.orientation))
            catch_up = scale(sub(state.position, now.position), CATCH_UP / self.dt)
            velocity = add(state.velocity, catch_up)
            spin = add(state.spin, scale(vector, math.copysign(2.0, w) * CATCH_UP / self.dt))
            actor.add_force_torque(
                scale(sub(velocity, now.velocity), actor.mass / self.substep),
                scale(sub(spin, now.spin), float(actor.inertia[0]) / self.substep),
            )

    def move(self, substep: int) -> None:
        """A kinematic actor has the velocity that takes it to its target. A belt is put back."""
        for body, (state, belt) in self.courses.items():
            actor = self.built.of_body[body].actor
            if body in self.displaced:
                actor.entity.pose = _pose(state, substep * self.substep, ZERO)
            ahead = scale(belt, self.substep)
            actor.kinematic_target = _pose(state, (substep + 1) * self.substep, ahead)


def _pose(state: State, time: float, ahead: Vector) -> object:
    position = add(add(state.position, scale(state.velocity, time)), ahead)
    return Pose(position, compose(turn(scale(state.spin, time)), state.orientation))
