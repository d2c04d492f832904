"""structures, "No card moves 1 µm in 10 s", and the same at a step of 1/60 s: seven cards."""

import math

import numpy as np
from pydrake import geometry
from pydrake.math import RigidTransform, RotationMatrix
from pydrake.multibody.plant import AddMultibodyPlantSceneGraph
from pydrake.multibody.tree import SpatialInertia
from pydrake.systems.analysis import Simulator
from pydrake.systems.framework import DiagramBuilder

SIZE, LEAN, OVERLAP = (0.0003, 0.06, 0.09), math.radians(15), 1e-9
REACH = (SIZE[2] * math.sin(LEAN) + SIZE[0] * math.cos(LEAN)) / 2 - OVERLAP
STOREY = SIZE[2] * math.cos(LEAN) + SIZE[0] * math.sin(LEAN)
# Each card's x, z, and turn about y from upright.
LOWER, UPPER = STOREY / 2 - OVERLAP, 1.5 * STOREY + SIZE[0] - 3 * OVERLAP
CARDS = [(x + side * REACH, LOWER, -side * LEAN) for x in (-0.04, 0.04) for side in (-1, 1)]
CARDS += [(0.0, STOREY + SIZE[0] / 2 - 2 * OVERLAP, math.pi / 2)]
CARDS += [(side * REACH, UPPER, -side * LEAN) for side in (-1, 1)]


def moved(rate: int, tolerance: float, modulus: float) -> float:
    """A step of the study is four of Drake's. Drake's default friction is the study's 0.5."""
    builder = DiagramBuilder()
    plant, _ = AddMultibodyPlantSceneGraph(builder, 0.25 / rate)
    plant.set_stiction_tolerance(tolerance)
    soft, hard = geometry.ProximityProperties(), geometry.ProximityProperties()
    geometry.AddCompliantHydroelasticProperties(0.02, modulus, soft)
    geometry.AddRigidHydroelasticProperties(hard)
    floor = geometry.HalfSpace()
    plant.RegisterCollisionGeometry(plant.world_body(), RigidTransform(), floor, "floor", hard)
    for i, (x, z, turn) in enumerate(CARDS):
        card = plant.AddRigidBody(f"card{i}", SpatialInertia.SolidBoxWithDensity(1000, *SIZE))
        plant.RegisterCollisionGeometry(card, RigidTransform(), geometry.Box(*SIZE), "card", soft)
        pose = RigidTransform(RotationMatrix.MakeYRotation(turn), [x, 0, z])
        plant.SetDefaultFloatingBaseBodyPose(card, pose)
    plant.Finalize()
    simulator, places = Simulator(builder.Build()), []
    context = plant.GetMyContextFromRoot(simulator.get_context())
    for step in range(10 * rate + 1):
        simulator.AdvanceTo(4 * step * plant.time_step())
        places.append(plant.GetPositions(context).reshape(7, 7)[:, 4:])
    return float(np.linalg.norm(places - places[0], axis=2).max())


for name, options in (("drake", (1e-4, 1e7)), ("drake-accurate", (1e-6, 1e9))):
    print(f"{name}: {moved(240, *options):.2g} m, and at 1/60 s {moved(60, *options):.2g} m")
