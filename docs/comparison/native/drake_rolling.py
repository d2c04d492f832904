"""rolling, "It accelerates as a rolling body, or as a sliding one": a solid ball on a slope of 30°,
with friction 0.4. A compliant sphere is a polyhedron."""

import math

import numpy as np
from pydrake.geometry import (
    AddCompliantHydroelasticProperties,
    AddContactMaterial,
    AddRigidHydroelasticProperties,
    HalfSpace,
    ProximityProperties,
    Sphere,
)
from pydrake.math import RigidTransform, RotationMatrix
from pydrake.multibody.plant import AddMultibodyPlantSceneGraph, CoulombFriction
from pydrake.multibody.tree import SpatialInertia
from pydrake.systems.analysis import Simulator
from pydrake.systems.framework import DiagramBuilder

SLOPE, RADIUS = math.radians(30), 0.1

for is_compliant in (True, False):
    builder = DiagramBuilder()
    plant, _ = AddMultibodyPlantSceneGraph(builder, time_step=1 / 960)
    of_ball, of_ramp = ProximityProperties(), ProximityProperties()
    for own in (of_ball, of_ramp):
        stiffness = 1e6 if is_compliant else 1e8
        AddContactMaterial(own, point_stiffness=stiffness, friction=CoulombFriction(0.4, 0.4))
    if is_compliant:
        AddCompliantHydroelasticProperties(0.02, 1e7, of_ball)
        AddRigidHydroelasticProperties(of_ramp)
    ramp = RigidTransform(RotationMatrix.MakeYRotation(SLOPE))
    plant.RegisterCollisionGeometry(plant.world_body(), ramp, HalfSpace(), "ramp", of_ramp)
    ball = plant.AddRigidBody("ball", SpatialInertia.SolidSphereWithMass(0.5, RADIUS))
    plant.RegisterCollisionGeometry(ball, RigidTransform(), Sphere(RADIUS), "ball", of_ball)
    plant.SetDefaultFloatingBaseBodyPose(ball, ramp @ RigidTransform([0, 0, RADIUS - 1e-9]))
    plant.Finalize()
    simulator = Simulator(builder.Build())
    context = plant.GetMyContextFromRoot(simulator.get_context())
    times, speeds = np.arange(192, 961, 4) * plant.time_step(), []
    for time in times:
        simulator.AdvanceTo(time)
        speeds.append(math.hypot(*plant.GetVelocities(context)[3:]))
    error = np.polyfit(times, speeds, 1)[0] - 9.81 * math.sin(SLOPE) / 1.4
    print(
        f"{'compliant' if is_compliant else 'point'}: the acceleration is off by {error:.3g} m/s²"
    )
