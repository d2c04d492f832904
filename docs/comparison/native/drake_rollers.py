"""near-misses, "A crate keeps its speed on level rollers": a crate slides over fixed rollers with
no friction. In hydroelastic contact a roller is a prism."""

import math

from pydrake import geometry
from pydrake.math import RigidTransform, RotationMatrix
from pydrake.multibody.plant import AddMultibodyPlantSceneGraph, CoulombFriction
from pydrake.multibody.tree import SpatialInertia
from pydrake.systems.analysis import Simulator
from pydrake.systems.framework import DiagramBuilder

RADIUS, SIZE = 0.025, (0.28, 0.2, 0.1)

for speed in (0.5, 2.0):
    builder = DiagramBuilder()
    plant, _ = AddMultibodyPlantSceneGraph(builder, 1 / 960)
    of_roller, of_crate = geometry.ProximityProperties(), geometry.ProximityProperties()
    geometry.AddRigidHydroelasticProperties(RADIUS / 2, of_roller)
    geometry.AddCompliantHydroelasticProperties(0.02, 1e7, of_crate)
    geometry.AddContactMaterial(of_crate, friction=CoulombFriction(0, 0))
    for i in range(12):
        pose = RigidTransform(RotationMatrix.MakeXRotation(math.pi / 2), [0.08 * i, 0, -RADIUS])
        roller = geometry.Cylinder(RADIUS, 0.3)
        plant.RegisterCollisionGeometry(plant.world_body(), pose, roller, f"roller{i}", of_roller)
    crate = plant.AddRigidBody("crate", SpatialInertia.SolidBoxWithDensity(1000, *SIZE))
    plant.RegisterCollisionGeometry(crate, RigidTransform(), geometry.Box(*SIZE), "crate", of_crate)
    plant.Finalize()
    simulator, worst = Simulator(builder.Build()), 0.0
    context = plant.GetMyMutableContextFromRoot(simulator.get_mutable_context())
    plant.SetPositionsAndVelocities(
        context, [1, 0, 0, 0, 0.13, 0, 0.05 - 1e-9, 0, 0, 0, speed, 0, 0]
    )
    for steps in range(1, round(240 * 0.6 / speed) + 1):
        simulator.AdvanceTo(4 * steps * plant.time_step())
        worst = max(worst, abs(plant.GetVelocities(context)[3] / speed - 1))
    print(f"from {speed} m/s it loses {worst:.1%} of its speed")
