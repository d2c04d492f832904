"""patch-friction, "The box stays within 0.45 µm, even from a cold start" and "It sinks less than
0.45 µm": a box rests for 11 s on a ramp at 98% of its friction limit."""

import math

from pydrake import geometry
from pydrake.math import RigidTransform
from pydrake.multibody import plant as plants
from pydrake.multibody.tree import SpatialInertia
from pydrake.systems.analysis import Simulator
from pydrake.systems.framework import DiagramBuilder

SLOPE, SIZE = math.atan(0.98 * 0.5), (0.24, 0.16, 0.12)


def rest(name: str, step: float, tolerance: float, **properties: object) -> None:
    """The ramp is level and gravity leans. Drake's default friction is the study's 0.5."""
    defaults, builder = geometry.DefaultProximityProperties(**properties), DiagramBuilder()
    plant, _ = plants.AddMultibodyPlant(
        plants.MultibodyPlantConfig(time_step=step, stiction_tolerance=tolerance),
        geometry.SceneGraphConfig(default_proximity_properties=defaults),
        builder,
    )
    gravity = [9.81 * math.sin(SLOPE), 0, -9.81 * math.cos(SLOPE)]
    plant.mutable_gravity_field().set_gravity_vector(gravity)
    box = plant.AddRigidBody("box", SpatialInertia.SolidBoxWithDensity(1000, *SIZE))
    bare, rigid = geometry.ProximityProperties(), geometry.ProximityProperties()
    plant.RegisterCollisionGeometry(box, RigidTransform(), geometry.Box(*SIZE), "box", bare)
    geometry.AddRigidHydroelasticProperties(2.0, rigid)
    ramp, below = geometry.Box(1.6, 0.6, 0.1), RigidTransform([0, 0, -0.11 + 1e-9])
    plant.RegisterCollisionGeometry(plant.world_body(), below, ramp, "ramp", rigid)
    plant.Finalize()
    simulator, places = Simulator(builder.Build()), []
    for time in (1, 11):
        simulator.AdvanceTo(time)
        places.append(plant.GetPositions(plant.GetMyContextFromRoot(simulator.get_context()))[4:])
    creep = math.dist(places[0][:2], places[1][:2])
    print(f"{name}: creep {creep:.3g} m, sinking {-places[1][2]:.3g} m")


rest("drake", 1 / 960, 1e-4, compliance_type="compliant")
rest("drake-accurate", 1 / 960, 1e-6, compliance_type="compliant", hydroelastic_modulus=1e9)
rest("point contact", 1 / 960, 1e-4)
rest("point contact at 1/240 s", 1 / 240, 1e-4)
