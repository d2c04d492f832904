"""near-misses, "Flush tiles act as one slab": a box, a puck and a ball land at 3 m/s. Each start is
that of the study's worst row. Prints the share of its speed that each loses, beyond friction's."""

import math

from pydrake import geometry
from pydrake.math import RigidTransform, RotationMatrix
from pydrake.multibody.plant import AddMultibodyPlantSceneGraph, CoulombFriction
from pydrake.multibody.tree import CalcSpatialInertia
from pydrake.systems.analysis import Simulator
from pydrake.systems.framework import DiagramBuilder

# The x and the drop.
PLAIN = (0.005573583261122055, 0.010907934991378179)
PRESET = (0.07622788281597769, 0.02669594690350499)
# Each one's shape, its y, the height of its centre, and its heading.
BODIES = [
    (geometry.Box(0.1, 0.1, 0.05), -0.2, 0.025, math.radians(20)),
    (geometry.Cylinder(0.05, 0.05), 0.0, 0.025, 0.0),
    (geometry.Sphere(0.05), 0.2, 0.05, 0.0),
]


def throw(tiles: int, mu: float, start: float, drop: float, is_preset: bool) -> object:
    builder = DiagramBuilder()
    plant, _ = AddMultibodyPlantSceneGraph(builder, 1 / 960)
    plant.set_stiction_tolerance(1e-6 if is_preset else 1e-4)
    soft, hard, bare = (geometry.ProximityProperties() for _ in range(3))
    geometry.AddCompliantHydroelasticProperties(0.02, 1e9 if is_preset else 1e7, soft)
    geometry.AddRigidHydroelasticProperties(2.0, hard)
    for own in (soft, hard, bare):
        geometry.AddContactMaterial(own, point_stiffness=1e8, friction=CoulombFriction(mu, mu))
    for i in range(tiles):
        pose = RigidTransform([1.2 * (i + 0.5) / tiles - 0.1, 0, -0.05])
        tile = geometry.Box(1.2 / tiles, 0.6, 0.1)
        plant.RegisterCollisionGeometry(plant.world_body(), pose, tile, f"tile{i}", hard)
    for shape, y, z, heading in BODIES:
        body = plant.AddRigidBody(type(shape).__name__, CalcSpatialInertia(shape, 1000))
        own = bare if is_preset and body.name() == "Sphere" else soft
        plant.RegisterCollisionGeometry(body, RigidTransform(), shape, body.name(), own)
        pose = RigidTransform(RotationMatrix.MakeZRotation(heading), [start, y, z + drop])
        plant.SetDefaultFloatingBaseBodyPose(body, pose)
    plant.Finalize()
    simulator = Simulator(builder.Build())
    context = plant.GetMyMutableContextFromRoot(simulator.get_mutable_context())
    plant.SetVelocities(context, [0, 0, 0, 3, 0, 0] * 3)
    simulator.AdvanceTo(0.25)
    ends = plant.GetVelocities(context).reshape(3, 6)
    return (1 - (ends[:, 3] + mu * (ends[:, 5] + 9.81 * 0.25)) / 3).round(3)


for count in (8, 1):
    print(f"on {count}: drake", throw(count, 0.2, *PLAIN, False))
    print(f"on {count}: drake-accurate", throw(count, 0.0, *PRESET, True))
