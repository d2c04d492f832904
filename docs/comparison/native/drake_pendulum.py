"""pendulum, "The period is 4 √(I / m g l) · K(sin²(θ₀/2))": a rod of 0.2 m swings about its end."""

import math

from pydrake.multibody.plant import MultibodyPlant
from pydrake.multibody.tree import RevoluteJoint, SpatialInertia
from pydrake.systems.analysis import Simulator

errors = []
for amplitude in map(math.radians, (5, 30, 60, 90, 120, 150, 170)):
    plant = MultibodyPlant(1 / 960)
    inertia = SpatialInertia.SolidBoxWithMass(1, 0.01, 0.01, 0.2).Shift([0, 0, 0.1])
    rod = plant.AddRigidBody("rod", inertia)
    pivot = plant.AddJoint(RevoluteJoint("pivot", plant.world_frame(), rod.body_frame(), [0, 1, 0]))
    pivot.set_default_angle(amplitude)
    plant.Finalize()
    simulator, before, crossings = Simulator(plant), amplitude, []
    for steps in range(4, 2401, 4):
        simulator.AdvanceTo(steps * plant.time_step())
        angle = pivot.get_angle(simulator.get_context())
        if angle < 0 <= before:
            crossings.append((steps - 4 * angle / (angle - before)) / 960)
        before = angle
    a, b = 1.0, math.cos(amplitude / 2)
    for _ in range(8):
        a, b = (a + b) / 2, math.sqrt(a * b)
    period = 2 * math.pi * math.sqrt((4 * 0.1**2 + 0.005**2) / 3 / (9.81 * 0.1)) / a
    errors.append(abs(crossings[1] - crossings[0] - period))
print(f"the period is off by at most {max(errors):.3g} s")
