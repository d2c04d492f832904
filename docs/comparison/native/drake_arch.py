"""arch, "The arch stands at 2% above its least thickness": nine hulls on a plane, for a second."""

import math

import numpy as np
from pydrake import geometry
from pydrake.math import RigidTransform, RotationMatrix
from pydrake.multibody.plant import AddMultibodyPlantSceneGraph, CoulombFriction
from pydrake.multibody.tree import CalcSpatialInertia, SpatialInertia, UnitInertia
from pydrake.systems.analysis import Simulator
from pydrake.systems.framework import DiagramBuilder

RADIUS, HALF = 0.2, math.pi / 18

for share in (1.02, 1.1):
    thickness = share * 0.10213
    # From the arch's centre, and then from the curved block's centre of mass.
    radii = RADIUS * (1 + thickness / 2), RADIUS * (1 - thickness / 2)
    centre = np.array([0, 0, RADIUS * (1 + thickness**2 / 12) * math.sin(HALF) / HALF])
    corners = [
        (side * (r * math.sin(HALF) + 1e-9), y, r * math.cos(HALF))
        for y in (-0.03, 0.03)
        for r in radii
        for side in (-1, 1)
    ]
    hull = geometry.Convex((corners - centre).T, "block")
    solid = CalcSpatialInertia(hull, 1000)
    central = solid.Shift(solid.get_com()).get_unit_inertia()
    inertia = SpatialInertia(solid.get_mass(), np.zeros(3), UnitInertia(central))
    builder = DiagramBuilder()
    plant, _ = AddMultibodyPlantSceneGraph(builder, 1 / 960)
    soft, hard = geometry.ProximityProperties(), geometry.ProximityProperties()
    geometry.AddCompliantHydroelasticProperties(0.02, 1e7, soft)
    geometry.AddRigidHydroelasticProperties(hard)
    for properties in (soft, hard):
        geometry.AddContactMaterial(properties, friction=CoulombFriction(0.4, 0.4))
    floor = geometry.HalfSpace()
    plant.RegisterCollisionGeometry(plant.world_body(), RigidTransform(), floor, "floor", hard)
    for i in range(9):
        block = plant.AddRigidBody(f"block{i}", inertia)
        plant.RegisterCollisionGeometry(block, RigidTransform(), hull, block.name(), soft)
        turn = RotationMatrix.MakeYRotation((2 * i + 1) * HALF - math.pi / 2)
        plant.SetDefaultFloatingBaseBodyPose(block, RigidTransform(turn, turn @ centre))
    plant.Finalize()
    simulator, sunk = Simulator(builder.Build()), 0.0
    context = plant.GetMyContextFromRoot(simulator.get_context())
    for step in range(1, 241):
        simulator.AdvanceTo(4 * step * plant.time_step())
        keystone = plant.GetBodyByName("block4").EvalPoseInWorld(context)
        sunk = max(sunk, centre[2] - keystone.translation()[2])
    print(f"at {share} of the least thickness the keystone sinks {sunk:.3g} m")
