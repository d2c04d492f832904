"""Moves the bodies whose motion is prescribed, and the belts."""

import math

from .model import Json, State
from .physx_build import Builder
from .physx_script import Pose
from .vectors import Vector, add, compose, inverse, scale, sub, turn

# The share of its drift from a prescribed body that a heavy piece makes up in a step. The drift is
# rounding, and all of it at once would shake what the piece carries.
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
            velocity, spin = self._pursuit(now, state)
            actor.add_force_torque(
                scale(sub(velocity, now.velocity), actor.mass / self.substep),
                scale(sub(spin, now.spin), float(actor.inertia[0]) / self.substep),
            )

    def _pursuit(self, now: State, course: State) -> tuple[Vector, Vector]:
        w, *vector = compose(course.orientation, inverse(now.orientation))
        velocity = scale(sub(course.position, now.position), CATCH_UP / self.dt)
        spin = scale(vector, math.copysign(2.0, w) * CATCH_UP / self.dt)
        return add(course.velocity, velocity), add(course.spin, spin)

    def move(self, substep: int) -> None:
        """A kinematic actor has the velocity that takes it to its target. A belt is put back."""
        for body, (start, belt) in self.courses.items():
            piece = self.built.of_body[body]
            if body in self.displaced:
                piece.actor.entity.pose = Pose(*_later(start, substep * self.substep)[:2])
            if body in self.built.spinners:
                velocity, spin = self._pursuit(piece.state(), _later(start, substep * self.substep))
                piece.actor.linear_velocity, piece.actor.angular_velocity = (
                    add(velocity, belt),
                    spin,
                )
            else:
                position, orientation, _, _ = _later(start, (substep + 1) * self.substep)
                ahead = add(position, scale(belt, self.substep))
                piece.actor.kinematic_target = Pose(ahead, orientation)


def _later(state: State, time: float) -> State:
    position = add(state.position, scale(state.velocity, time))
    orientation = compose(turn(scale(state.spin, time)), state.orientation)
    return State(position, orientation, state.velocity, state.spin)
