"""The forces along a joint that Bullet has no setting for. Native scripts hold this text too."""

import math
from dataclasses import dataclass

import pybullet


@dataclass
class Servo:
    body: int
    link: int
    dt: float
    # A motor gets its force for the whole step in each substep.
    substeps: int
    effort: float = 0.0
    # The joint's spring.
    stiffness: float = 0.0
    rest: float = 0.0
    # The drive.
    position: float = 0.0
    velocity: float = 0.0
    drive_stiffness: float = 0.0
    drive_damping: float = 0.0
    limit: float | None = None
    # Whether the joint's one motor is not needed for friction.
    has_motor: bool = True

    def apply(self, client: int = 0) -> None:
        """Call it before each step."""
        joint = (self.body, self.link)
        q, rate, *_ = pybullet.getJointState(*joint, client)
        force = self.effort + self.stiffness * (self.rest - q)
        # At the step's end, the drive's force is gain × (aim − the rate then).
        if gain := self.drive_damping + self.dt * self.drive_stiffness:
            pull = self.drive_stiffness * (self.position - q) + self.drive_damping * self.velocity
            aim = pull / gain
            size = min(gain * abs(aim - rate), math.inf if self.limit is None else self.limit)
            if self.has_motor:
                # A motor with that force never overshoots the aim, however stiff the drive is.
                pybullet.setJointMotorControl2(
                    *joint,
                    pybullet.VELOCITY_CONTROL,
                    targetVelocity=aim,
                    force=size / self.substeps,
                    physicsClientId=client,
                )
            else:
                force += math.copysign(size, aim - rate)
        if force:
            control = pybullet.TORQUE_CONTROL
            pybullet.setJointMotorControl2(*joint, control, force=force, physicsClientId=client)
