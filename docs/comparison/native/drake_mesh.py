"""meshes, "A ball crosses a flat mesh's inner edges untouched" and "A ball swings in a mesh bowl
…". In hydroelastic contact a ball is a polyhedron, so it is jolted on a plane too."""

import math
from typing import Any

import numpy as np
from pydrake import geometry
from pydrake.common import MemoryFile
from pydrake.math import RigidTransform
from pydrake.multibody.plant import AddMultibodyPlantSceneGraph, CoulombFriction
from pydrake.multibody.tree import SpatialInertia
from pydrake.systems.analysis import Simulator
from pydrake.systems.framework import DiagramBuilder


def terrain(half: float, count: int, bowl: float = 0.0) -> geometry.Mesh:
    grid = np.linspace(-half, half, count)
    points = (
        (x, y, bowl and bowl - math.sqrt(bowl**2 - x * x - y * y)) for y in grid for x in grid
    )
    lines = [f"v {x} {y} {z}" for x, y, z in points]
    for n in (count * j + i + 1 for j in range(count - 1) for i in range(count - 1)):
        lines += [f"f {n} {n + 1} {n + count + 1}", f"f {n} {n + count + 1} {n + count}"]
    return geometry.Mesh(
        geometry.InMemoryMesh(mesh_file=MemoryFile("\n".join(lines), ".obj", "terrain"))
    )


def roll(
    floor: geometry.Shape,
    r: float,
    mu: float,
    start: list[float],
    steps: int,
    is_preset: bool = False,
) -> Any:
    """`start` has the ball's position, spin and velocity, and so has each row of the result."""
    builder = DiagramBuilder()
    plant, _ = AddMultibodyPlantSceneGraph(builder, 1 / 960)
    plant.set_stiction_tolerance(1e-6 if is_preset else 1e-4)
    soft, hard = geometry.ProximityProperties(), geometry.ProximityProperties()
    geometry.AddCompliantHydroelasticProperties(min(0.02, r / 2), 1e9 if is_preset else 1e7, soft)
    geometry.AddRigidHydroelasticProperties(0.02, hard)
    for properties in (soft, hard):
        geometry.AddContactMaterial(properties, friction=CoulombFriction(mu, mu))
    plant.RegisterCollisionGeometry(plant.world_body(), RigidTransform(), floor, "floor", hard)
    ball = plant.AddRigidBody("ball", SpatialInertia.SolidSphereWithDensity(1000, r))
    plant.RegisterCollisionGeometry(ball, RigidTransform(), geometry.Sphere(r), "ball", soft)
    plant.Finalize()
    simulator, states = Simulator(builder.Build()), []
    context = plant.GetMyMutableContextFromRoot(simulator.get_mutable_context())
    plant.SetPositionsAndVelocities(context, [1, 0, 0, 0, *start])
    for step in range(steps + 1):
        simulator.AdvanceTo(4 * step * plant.time_step())
        states.append(plant.GetPositionsAndVelocities(context)[4:])
    return np.array(states)


# The study's worst headings, at 0.5 m/s.
for name, floor, heading, is_preset in (
    ("drake, on a mesh", terrain(0.6, 13), 0.0, False),
    ("drake, on a plane", geometry.HalfSpace(), 0.0, False),
    ("drake-accurate, on a mesh", terrain(0.6, 13), math.pi / 4, True),
):
    vx, vy = 0.5 * math.cos(heading), 0.5 * math.sin(heading)
    start = [-vx, -vy, 0.03 - 1e-9, -vy / 0.03, vx / 0.03, 0, vx, vy, 0]
    jolts = np.linalg.norm(roll(floor, 0.03, 0.5, start, 120, is_preset)[:, 6:] - start[6:], axis=1)
    print(f"{name}: the ball's velocity changes by {jolts.max() / 0.5:.3f} of its speed")

for r in (0.02, 0.05, 0.1, 0.2):
    out, height = (0.5 - r) * math.sin(0.2), 0.50005 - (0.5 - r) * math.cos(0.2)
    start = [out * math.cos(0.4), out * math.sin(0.4), height, *[0.0] * 6]
    x = roll(terrain(0.15, 31, bowl=0.5), r, 1.0, start, 552)[:, 0]
    times = [(i + x[i] / (x[i] - x[i + 1])) / 240 for i in np.where(np.diff(np.sign(x)) < 0)[0]]
    print(f"r = {r}: it passes the bowl's middle leftward at {np.round(times, 3)} s")
