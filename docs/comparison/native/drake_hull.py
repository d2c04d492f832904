"""meshes, "Box or hull, on a plane or a mesh, it slides as Coulomb's law says": the same block as a
box and as a hull, on a plane at 1.8 times the slope that its friction holds."""

import itertools
import math

import numpy as np
from pydrake import geometry
from pydrake.math import RigidTransform, RollPitchYaw
from pydrake.multibody.plant import AddMultibodyPlantSceneGraph
from pydrake.multibody.tree import SpatialInertia
from pydrake.systems.analysis import Simulator
from pydrake.systems.framework import DiagramBuilder

SLOPE, SIZE = math.atan(0.9), (0.12, 0.1, 0.06)
corners = np.array(list(itertools.product((-0.5, 0.5), repeat=3))) * SIZE

for shape in (geometry.Box(*SIZE), geometry.Convex(corners.T, "hull")):
    builder = DiagramBuilder()
    plant, _ = AddMultibodyPlantSceneGraph(builder, 1 / 960)
    soft, hard = geometry.ProximityProperties(), geometry.ProximityProperties()
    geometry.AddCompliantHydroelasticProperties(0.02, 1e7, soft)
    geometry.AddRigidHydroelasticProperties(hard)
    ramp = RigidTransform(RollPitchYaw(0, SLOPE, 0), [0, 0, 0])
    plant.RegisterCollisionGeometry(plant.world_body(), ramp, geometry.HalfSpace(), "ramp", hard)
    block = plant.AddRigidBody("block", SpatialInertia.SolidBoxWithDensity(1000, *SIZE))
    plant.RegisterCollisionGeometry(block, RigidTransform(), shape, "block", soft)
    on_ramp = RigidTransform(RollPitchYaw(0, 0, 0.3), [-0.45, 0.02, 0.03 - 1e-9])
    plant.SetDefaultFloatingBaseBodyPose(block, ramp @ on_ramp)
    plant.Finalize()
    simulator, speeds = Simulator(builder.Build()), []
    for time in (0.2, 0.6):
        simulator.AdvanceTo(time)
        velocity = plant.GetVelocities(plant.GetMyContextFromRoot(simulator.get_context()))[3:]
        speeds.append(math.hypot(*velocity))
    exact = 9.81 * (math.sin(SLOPE) - 0.5 * math.cos(SLOPE))
    print(f"{type(shape).__name__}: {(speeds[1] - speeds[0]) / 0.4:.3f} m/s², for {exact:.3f}")
