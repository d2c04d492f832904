"""linkages, "The tip follows 3 θ″ = −3.5 g cos θ through the flat poses": a double four-bar of
rods of 1 m and 1 kg turns for 10 s. Two pairs of ball constraints close its loops."""

import math

import numpy as np
from pydrake.math import RigidTransform
from pydrake.multibody import tree
from pydrake.multibody.plant import MultibodyPlant
from pydrake.systems.analysis import Simulator

STEP = 1 / 1440
plant = MultibodyPlant(STEP)


def rod(name: str, parent: object, at: list[float], centre: list[float]) -> tree.RigidBody:
    """Its origin is at the hinge that carries it."""
    moments = [1e-3 if offset else 1 / 12 for offset in centre]
    inertia = tree.SpatialInertia.MakeFromCentralInertia(
        1, centre, tree.RotationalInertia(*moments)
    )
    body = plant.AddRigidBody(name, inertia)
    frame = plant.AddFrame(tree.FixedOffsetFrame(f"{name} hinge", parent, RigidTransform(at)))
    plant.AddJoint(tree.RevoluteJoint(name, frame, body.body_frame(), [0, 1, 0]))
    return body


cranks = [rod(f"crank{i}", plant.world_body(), [i, 0, 0], [0, 0, 0.5]) for i in range(3)]
for i in range(2):
    coupler = rod(f"coupler{i}", cranks[i], [0, 0, 1], [0.5, 0, 0])
    for y in (0, 0.58):
        plant.AddBallConstraint(coupler, [1, y, 0], cranks[i + 1], [0, y, 1])
plant.Finalize()
simulator = Simulator(plant)
context = simulator.get_mutable_context()
for name in ("crank0", "crank1", "crank2", "coupler0", "coupler1"):
    plant.GetJointByName(name).set_angular_rate(context, 1 if "crank" in name else -1)

exact, worst = np.array([math.pi / 2, -1.0]), 0.0
for steps in range(4, 14401, 4):
    slopes = [np.zeros(2)]
    for share in (0, 0.5, 0.5, 1):
        theta, omega = exact + share * 4 * STEP * slopes[-1]
        slopes.append(np.array([omega, -3.5 / 3 * 9.81 * math.cos(theta)]))
    exact += 4 * STEP * (slopes[1] + 2 * slopes[2] + 2 * slopes[3] + slopes[4]) / 6
    simulator.AdvanceTo(steps * STEP)
    tip = cranks[0].EvalPoseInWorld(context) @ np.array([0, 0, 1])
    worst = max(worst, math.dist(tip, (math.cos(exact[0]), 0, math.sin(exact[0]))))
print(f"the tip strays by {worst:.3g} m")
