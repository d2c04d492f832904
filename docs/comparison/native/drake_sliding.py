"""invariance, "A fast box does not lift": a box slides for 1 s on a level plane. Launches from a
tiny height show what the preset's modulus does to a box that lands."""

import math

from pydrake import geometry
from pydrake.math import RigidTransform
from pydrake.multibody import plant as plants
from pydrake.multibody.tree import SpatialInertia
from pydrake.systems.analysis import Simulator
from pydrake.systems.framework import DiagramBuilder

STEP, SIZE, HEADING = 1 / 960, (0.2, 0.2, 0.1), 0.4


def launch(mu: float, speed: float, gap: float = -1e-9, **properties: float) -> tuple[float, float]:
    """The greatest lift, and the speed at the end."""
    defaults = geometry.DefaultProximityProperties(
        compliance_type="compliant", static_friction=mu, dynamic_friction=mu, **properties
    )
    config, builder = plants.MultibodyPlantConfig(time_step=STEP), DiagramBuilder()
    scene = geometry.SceneGraphConfig(default_proximity_properties=defaults)
    plant, _ = plants.AddMultibodyPlant(config, scene, builder)
    box = plant.AddRigidBody("box", SpatialInertia.SolidBoxWithDensity(1000, *SIZE))
    own = geometry.ProximityProperties()
    plant.RegisterCollisionGeometry(box, RigidTransform(), geometry.Box(*SIZE), "box", own)
    geometry.AddRigidHydroelasticProperties(own)
    below = RigidTransform([0, 0, -SIZE[2] / 2 - gap])
    plant.RegisterCollisionGeometry(plant.world_body(), below, geometry.HalfSpace(), "floor", own)
    plant.Finalize()
    simulator = Simulator(builder.Build())
    context = plant.GetMyMutableContextFromRoot(simulator.get_mutable_context())
    plant.SetVelocities(context, [0, 0, 0, speed * math.cos(HEADING), speed * math.sin(HEADING), 0])
    lift = 0.0
    for steps in range(4, 961, 4):
        simulator.AdvanceTo(steps * STEP)
        lift = max(lift, plant.GetPositions(context)[6])
    return lift, math.hypot(*plant.GetVelocities(context)[3:5])


for mu in (0.5, 1.0):
    print(f"lift at mu = {mu}:", *(f"{launch(mu, speed)[0]:.3g} m" for speed in (5, 10, 25)))
print(f"at 1e9 Pa, mu = 1 and 25 m/s: {launch(1.0, 25, hydroelastic_modulus=1e9)[0]:.3g} m")
for modulus in (1e7, 3e7, 1e9):
    left = launch(0.2, 3, gap=1e-9, hydroelastic_modulus=modulus)[1]
    print(f"after a drop of 1 nm at {modulus:g} Pa: {left:.3f} m/s, for {3 - 0.2 * 9.81:.3f}")
