"""Round compliant shapes on a plane: the skid of slide-to-roll, the coin of rocking and the puck of
sideways-launch."""

import math
from typing import Any

import numpy as np
from pydrake import geometry as g
from pydrake.math import RigidTransform, RotationMatrix
from pydrake.multibody.plant import AddMultibodyPlantSceneGraph
from pydrake.multibody.tree import CalcSpatialInertia
from pydrake.systems.analysis import Simulator
from pydrake.systems.framework import DiagramBuilder


def run(shape: Any, pose: Any, rates: list[float], mu: float, slope: float, dt: float) -> Any:
    """Yields the positions and the velocities after each step of four substeps."""
    builder = DiagramBuilder()
    plant, scene = AddMultibodyPlantSceneGraph(builder, dt / 4)
    friction = {"static_friction": mu, "dynamic_friction": mu}
    defaults = g.DefaultProximityProperties(compliance_type="compliant", **friction)
    scene.set_config(g.SceneGraphConfig(default_proximity_properties=defaults))
    down = [math.sin(slope), 0, -math.cos(slope)]
    plant.mutable_gravity_field().set_gravity_vector(9.81 * np.array(down))
    density = 1 / g.CalcVolume(shape) if isinstance(shape, g.Sphere) else 1000
    body, own = plant.AddRigidBody("b", CalcSpatialInertia(shape, density)), g.ProximityProperties()
    plant.RegisterCollisionGeometry(body, RigidTransform(), shape, "body", own)
    g.AddRigidHydroelasticProperties(own)
    floor = RigidTransform([0, 0, 1e-9])
    plant.RegisterCollisionGeometry(plant.world_body(), floor, g.HalfSpace(), "floor", own)
    plant.SetDefaultFloatingBaseBodyPose(body, pose)
    plant.Finalize()
    simulator = Simulator(builder.Build())
    context = plant.GetMyMutableContextFromRoot(simulator.get_mutable_context())
    plant.SetVelocities(context, rates)
    while True:
        simulator.AdvanceTo((simulator.get_num_steps_taken() + 4) * plant.time_step())
        yield plant.GetPositions(context), plant.GetVelocities(context)


def after(steps: int, *scene: Any) -> list[Any]:
    return [state for _, state in zip(range(steps), run(*scene), strict=False)]


for topspin in (-4, -3, -1, 0, 0.5, 2):
    skid = (g.Sphere(0.05), RigidTransform([0, 0, 0.05]), [0, 40 * topspin, 0, 2, 0, 0], 0.3, 0)
    speed = after(384, *skid, 1 / 240)[-1][1][3]
    print(f"ball with topspin {topspin}: {speed:.3f} m/s, for {2 * (1 + 0.4 * topspin) / 1.4:.3f}")
sin, cos = math.sin(math.pi / 3), math.cos(math.pi / 3)
rate = math.sqrt(4 * 9.81 / (0.04 * sin)) * sin
pose = RigidTransform(RotationMatrix.MakeYRotation(math.pi / 3), [0, 0, 0.04 * sin + 1e-4 * cos])
coin = (g.Cylinder(0.04, 2e-4), pose, [-rate * cos, 0, rate * sin, 0, rate * 1e-4, 0], 1, 0)
tilts = [
    2 * math.asin(math.hypot(*q[1:3]) / math.hypot(*q[:4])) for q, _ in after(2000, *coin, 5e-4)
]
print(f"coin: its tilt is off by {math.pi / 3 - np.mean(tilts[1000:]):.3f} rad")
puck = (
    g.Cylinder(0.15, 0.06),
    RigidTransform([0, 0, 0.03]),
    [0, 0, 0, 0, 4, 0],
    0.5,
    math.atan(0.5),
)
print(f"puck: off by {math.hypot(*after(1920, *puck, 1 / 240)[-1][1][3:5]) - 2:.3g} m/s")
