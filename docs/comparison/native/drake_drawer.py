"""jamming, "The drawer jams when it is pushed more than L / (2 μ) off centre": a push of 10 N.

Prints how far the drawer slides from 0.2 s to 0.5 s. The study calls less than 0.3 mm a jam.
"""

import math

from pydrake import geometry
from pydrake.math import RigidTransform, RotationMatrix
from pydrake.multibody import plant as plants
from pydrake.multibody.math import SpatialForce
from pydrake.multibody.tree import SpatialInertia
from pydrake.systems.analysis import Simulator
from pydrake.systems.framework import DiagramBuilder

SIZE, SKEW = (0.2, 0.1, 0.06), 0.002


def slid(mu: float, offset: float) -> float:
    builder = DiagramBuilder()
    defaults = geometry.DefaultProximityProperties(
        compliance_type="compliant", static_friction=mu, dynamic_friction=mu
    )
    plant, _ = plants.AddMultibodyPlant(
        plants.MultibodyPlantConfig(time_step=1 / 960),
        geometry.SceneGraphConfig(default_proximity_properties=defaults),
        builder,
    )
    plant.mutable_gravity_field().set_gravity_vector([0, 0, 0])
    bare, rigid = geometry.ProximityProperties(), geometry.ProximityProperties()
    geometry.AddRigidHydroelasticProperties(2.0, rigid)
    apart = (SIZE[1] * math.cos(SKEW) + SIZE[0] * math.sin(SKEW)) / 2 + 0.02 - 1e-9
    for side in (-1, 1):
        place, rail = RigidTransform([0.45, side * apart, 0]), geometry.Box(1.2, 0.04, 0.08)
        plant.RegisterCollisionGeometry(plant.world_body(), place, rail, f"rail{side}", rigid)
    drawer = plant.AddRigidBody("drawer", SpatialInertia.SolidBoxWithMass(1, *SIZE))
    plant.RegisterCollisionGeometry(drawer, RigidTransform(), geometry.Box(*SIZE), "box", bare)
    skewed = RigidTransform(RotationMatrix.MakeZRotation(-SKEW))
    plant.SetDefaultFloatingBaseBodyPose(drawer, skewed)
    plant.Finalize()
    simulator, places = Simulator(builder.Build()), []
    context = plant.GetMyMutableContextFromRoot(simulator.get_mutable_context())
    push = plants.ExternallyAppliedSpatialForce()
    push.body_index, push.p_BoBq_B = drawer.index(), [0, offset, 0]
    push.F_Bq_W = SpatialForce([0, 0, 0], [10, 0, 0])
    plant.get_applied_spatial_force_input_port().FixValue(context, [push])
    for time in (0.2, 0.5):
        simulator.AdvanceTo(time)
        places.append(drawer.EvalPoseInWorld(context).translation()[0])
    return float(places[1] - places[0])


for short in (0.068, 0.074):
    print(f"{short} m short of the limit: {slid(0.2, SIZE[0] / (2 * 0.2) - short):.2g} m")
