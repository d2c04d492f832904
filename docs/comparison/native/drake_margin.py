"""Why the preset has no margin: a stiff box slides down a plane with no friction, as in the trial
of `study conform`, and Drake's default approximation leaves it too slow."""

import math

import pydrake.geometry as geometry
import pydrake.multibody.plant as plants
from pydrake.math import RigidTransform, RotationMatrix
from pydrake.multibody.tree import SpatialInertia
from pydrake.systems.analysis import Simulator
from pydrake.systems.framework import DiagramBuilder

TIME = 0.25


def shortfall(margin: float, slope: float) -> float:
    """The share of its speed that the box lacks."""
    scene = geometry.SceneGraphConfig()
    defaults = scene.default_proximity_properties
    defaults.compliance_type, defaults.margin = "compliant", margin
    defaults.hydroelastic_modulus = 1e9
    defaults.static_friction = defaults.dynamic_friction = 0.0
    builder = DiagramBuilder()
    plant, _ = plants.AddMultibodyPlant(plants.MultibodyPlantConfig(), scene, builder)
    ramp = RigidTransform(RotationMatrix.MakeYRotation(slope))
    box = plant.AddRigidBody("box", SpatialInertia.SolidBoxWithMass(4, 0.4, 0.4, 0.1))
    plant.SetDefaultFloatingBaseBodyPose(box, ramp @ RigidTransform([0, 0, 0.05]))
    own = geometry.ProximityProperties()
    plant.RegisterCollisionGeometry(box, RigidTransform(), geometry.Box(0.4, 0.4, 0.1), "box", own)
    geometry.AddRigidHydroelasticProperties(own)
    plant.RegisterCollisionGeometry(plant.world_body(), ramp, geometry.HalfSpace(), "ramp", own)
    plant.Finalize()
    simulator = Simulator(builder.Build())
    simulator.AdvanceTo(TIME)
    velocity = plant.GetVelocities(plant.GetMyContextFromRoot(simulator.get_context()))[3:]
    return 1 - math.hypot(*velocity) / (TIME * 9.81 * math.sin(slope))


# Whether it happens depends on how a slope's numbers round.
for margin in (0.0, 1e-4, 1e-3):
    worst = max(shortfall(margin, math.radians(degrees)) for degrees in range(10, 30, 2))
    print(f"margin {margin:g} m: at worst {worst:.1%} too slow, on slopes of 10° to 28°")
