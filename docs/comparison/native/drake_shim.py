"""thin-parts, "The block moves less than 1% of the shim's thickness": a tonne on a gram."""

import math

from pydrake import geometry
from pydrake.math import RigidTransform
from pydrake.multibody import plant as plants
from pydrake.multibody.tree import SpatialInertia
from pydrake.systems.analysis import Simulator
from pydrake.systems.framework import DiagramBuilder

builder = DiagramBuilder()
defaults = geometry.DefaultProximityProperties(compliance_type="compliant")
plant, _ = plants.AddMultibodyPlant(
    plants.MultibodyPlantConfig(time_step=1 / 960),
    geometry.SceneGraphConfig(default_proximity_properties=defaults),
    builder,
)
rigid, here = geometry.ProximityProperties(), RigidTransform()
geometry.AddRigidHydroelasticProperties(rigid)
plant.RegisterCollisionGeometry(plant.world_body(), here, geometry.HalfSpace(), "floor", rigid)
for name, mass, size, start in (
    ("shim", 0.001, (0.08, 0.08, 0.001), (0, 0, 0.0005 - 1e-9)),
    ("block", 1000, (0.1, 0.1, 0.1), (0.01, 0.005, 0.051 - 2e-9)),
):
    body = plant.AddRigidBody(name, SpatialInertia.SolidBoxWithMass(mass, *size))
    bare = geometry.ProximityProperties()
    plant.RegisterCollisionGeometry(body, here, geometry.Box(*size), name, bare)
    plant.SetDefaultFloatingBaseBodyPose(body, RigidTransform(start))
plant.Finalize()
simulator, moved = Simulator(builder.Build()), 0.0
for step in range(1, 481):
    simulator.AdvanceTo(step / 240)
    pose = body.EvalPoseInWorld(plant.GetMyContextFromRoot(simulator.get_context()))
    moved = max(moved, math.dist(pose.translation(), start))
print(f"{moved:.3g} m")
