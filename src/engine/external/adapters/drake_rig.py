"""Builds and steps a Drake plant from plain numbers. Native scripts hold this text too.

Vectors are in world axes, quaternions are w, x, y, z, and a body's origin is its centre of mass.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydrake import geometry
from pydrake.common import MemoryFile
from pydrake.common.eigen_geometry import Quaternion
from pydrake.math import RigidTransform
from pydrake.multibody import plant, tree
from pydrake.systems.analysis import Simulator
from pydrake.systems.framework import DiagramBuilder

Vector = Sequence[float]
Pose = tuple[Vector, Vector]

# Drake's ball joint has Euler angles, which are singular at a pitch of π/2. Past this pitch its
# frame on the child is turned so that the angles are zero again, which moves no body.
GREATEST_PITCH = 0.5


def transform(position: Vector, orientation: Vector) -> Any:
    return RigidTransform(Quaternion(np.array(orientation) / np.linalg.norm(orientation)), position)


def shape_of(kind: str, sizes: Sequence[Any]) -> Any:
    """`kind` is a class of Drake's. A hull's sizes are its vertices, and a mesh's an OBJ file."""
    if kind == "Convex":
        return geometry.Convex(np.array(sizes).T, "hull")
    if kind == "Mesh":
        return geometry.Mesh(geometry.InMemoryMesh(mesh_file=MemoryFile(sizes[0], ".obj", "mesh")))
    return getattr(geometry, kind)(*sizes)


class Rig:
    def __init__(self, config: dict[str, Any], defaults: dict[str, Any], gravity: Vector) -> None:
        self.builder = DiagramBuilder()
        self.defaults = geometry.DefaultProximityProperties(**defaults)
        self.plant, self.scene_graph = plant.AddMultibodyPlant(
            plant.MultibodyPlantConfig(**config),
            geometry.SceneGraphConfig(default_proximity_properties=self.defaults),
            self.builder,
        )
        self.plant.mutable_gravity_field().set_gravity_vector(gravity)
        self.weightless = self.plant.AddModelInstance("weightless")
        self.plant.set_gravity_enabled(self.weightless, False)
        self.bodies = {"world": self.plant.world_body()}
        self.starts = {"world": RigidTransform()}
        self.joints: dict[str, Any] = {}
        self.springs: dict[str, Any] = {}
        self.actuators: dict[str, Any] = {}
        self.shapes: list[Any] = []
        self.groups: dict[int, list[Any]] = {}
        self.steps_taken = 0

    def add_body(
        self, name: str, start: Pose, mass: float, tensor: Vector, has_weight: bool = True
    ) -> None:
        """The tensor's entries are xx, yy, zz, xy, xz and yz."""
        inertia = tree.SpatialInertia.Zero()
        if mass:
            central = tree.RotationalInertia(*tensor)
            inertia = tree.SpatialInertia.MakeFromCentralInertia(mass, np.zeros(3), central)
        instance = tree.default_model_instance() if has_weight else self.weightless
        self.bodies[name] = self.plant.AddRigidBody(name, instance, inertia)
        self.starts[name] = transform(*start)

    def add_shape(
        self,
        body: str,
        kind: str,
        sizes: Sequence[Any],
        pose: Pose,
        friction: float,
        compliance: str,
        group: int,
        hint: float,
    ) -> None:
        """The pose is in the body's frame. It touches nothing until `allow` names its group."""
        own = geometry.ProximityProperties()
        geometry.AddContactMaterial(own, friction=plant.CoulombFriction(friction, friction))
        if compliance == "rigid":
            geometry.AddRigidHydroelasticProperties(hint, own)
        elif compliance == "compliant":
            geometry.AddCompliantHydroelasticProperties(
                hint, self.defaults.hydroelastic_modulus, own
            )
        name = f"shape{len(self.shapes)}"
        added = self.plant.RegisterCollisionGeometry(
            self.bodies[body], transform(*pose), shape_of(kind, sizes), name, own
        )
        self.shapes.append(added)
        self.groups.setdefault(group, []).append(added)

    def allow(self, groups: list[tuple[int, int]], but: list[tuple[list[int], list[int]]]) -> None:
        """Lets these pairs of groups touch, but not these pairs of shapes, by order of adding."""
        shapes = self.shapes
        rule = geometry.CollisionFilterDeclaration().ExcludeWithin(geometry.GeometrySet(shapes))
        for pair in groups:
            rule.AllowBetween(*(geometry.GeometrySet(self.groups[group]) for group in pair))
        for sides in but:
            rule.ExcludeBetween(*(geometry.GeometrySet([shapes[i] for i in own]) for own in sides))
        self.scene_graph.collision_filter_manager().Apply(rule)

    def _frame(self, body: str, point: Vector) -> Any:
        """The pose in a body of the frame that starts at this point, with the world's axes."""
        return self.starts[body].InvertAndCompose(RigidTransform(np.array(point, float)))

    def add_joint(
        self, name: str, kind: str, bodies: tuple[str, str], point: Vector, **keywords: Any
    ) -> None:
        """`kind` is a class of Drake's, with its own keywords. Its coordinates start at 0."""
        frames = [
            tree.FixedOffsetFrame(f"{name} on {body}", self.bodies[body], self._frame(body, point))
            for body in bodies
        ]
        keywords |= {"X_FM": RigidTransform()} if kind == "WeldJoint" else {}
        joint = getattr(tree, kind)(name, *map(self.plant.AddFrame, frames), **keywords)
        self.joints[name] = self.plant.AddJoint(joint)

    def set_free(self, body: str) -> None:
        """Gives it a floating joint of its name, whose coordinates are its pose."""
        frames = self.plant.world_frame(), self.bodies[body].body_frame()
        self.joints[body] = self.plant.AddJoint(tree.QuaternionFloatingJoint(body, *frames))
        self.joints[body].SetDefaultPose(self.starts[body])

    def add_spring(self, name: str, rest: float, stiffness: float) -> None:
        joint = self.joints[name]
        kind = (
            tree.RevoluteSpring if isinstance(joint, tree.RevoluteJoint) else tree.PrismaticSpring
        )
        self.springs[name] = self.plant.AddForceElement(kind(joint, rest, stiffness))

    def stiffness(self, name: str) -> float:
        if not (spring := self.springs.get(name)):
            return 0.0
        is_revolute = isinstance(spring, tree.RevoluteSpring)
        return float(spring.GetStiffness(self.context) if is_revolute else spring.stiffness())

    def add_actuator(
        self, name: str, joint: str, p: float, d: float, limit: float, armature: float = 0.0
    ) -> None:
        actuator = self.plant.AddJointActuator(name, self.joints[joint], limit)
        actuator.set_default_rotor_inertia(armature)
        actuator.set_controller_gains(tree.PdControllerGains(p=p, d=d))
        self.actuators[name] = actuator

    def couple(self, follower: str, leader: str, ratio: float) -> None:
        self.plant.AddCouplerConstraint(self.joints[follower], self.joints[leader], ratio)

    def pin(self, bodies: tuple[str, str], point: Vector) -> None:
        a, b = ((self._end(own), self._frame(own, point).translation()) for own in bodies)
        self.plant.AddBallConstraint(*a, *b)

    def weld(self, bodies: tuple[str, str], point: Vector) -> None:
        a, b = ((self._end(own), self._frame(own, point)) for own in bodies)
        self.plant.AddWeldConstraint(*a, *b)

    def _end(self, body: str) -> Any:
        """Drake 1.51 crashes on a constraint with its world, so a body welded to that stands in."""
        if body == "world" and "ground" not in self.bodies:
            self.bodies["ground"] = self.plant.AddRigidBody("ground", tree.default_model_instance())
            self.plant.WeldFrames(self.plant.world_frame(), self.bodies["ground"].body_frame())
        return self.bodies["ground" if body == "world" else body]

    def finalize(self) -> None:
        self.plant.Finalize()
        self.simulator = Simulator(self.builder.Build())
        self.context = self.plant.GetMyMutableContextFromRoot(self.simulator.get_mutable_context())
        self.balls = [own for own in self.joints.values() if isinstance(own, tree.BallRpyJoint)]
        self.efforts = np.zeros(self.plant.num_velocities())
        self.targets = np.zeros((2, len(self.actuators)))
        self.simulator.Initialize()

    def set_joint(self, name: str, positions: Vector = (), rates: Vector = ()) -> None:
        """Sets a joint's coordinates, or their rates, or both."""
        joint, state = self.joints[name], self.plant.GetPositionsAndVelocities(self.context)
        q, v = joint.position_start(), self.plant.num_positions() + joint.velocity_start()
        state[q : q + len(positions)], state[v : v + len(rates)] = positions, rates
        self.plant.SetPositionsAndVelocities(self.context, state)

    def actuate(self, name: str, effort: float, position: float, rate: float) -> None:
        """The targets are for the actuator of the joint's name. Any other aims at rest."""
        # As an actuator's input, the effort would count toward the drive's limit.
        self.efforts[self.joints[name].velocity_start()] = effort
        self.plant.get_applied_generalized_force_input_port().FixValue(self.context, self.efforts)
        if name in self.actuators:
            self.targets[:, self.actuators[name].input_start()] = position, rate
        port = self.plant.get_desired_state_input_port(tree.default_model_instance())
        port.FixValue(self.context, self.targets.ravel())

    def step(self, count: int) -> None:
        for stride in [1] * count if self.balls else [count]:
            self.steps_taken += stride
            self.simulator.AdvanceTo(self.steps_taken * self.plant.time_step())
            for ball in self.balls:
                if abs(ball.get_angles(self.context)[1]) > GREATEST_PITCH:
                    self._straighten(ball)

    def _straighten(self, ball: Any) -> None:
        frame = ball.frame_on_child()
        aligned = ball.frame_on_parent().CalcPose(self.context, frame.body().body_frame())
        point = frame.GetPoseInParentFrame(self.context).translation()
        frame.SetPoseInParentFrame(self.context, RigidTransform(aligned.rotation(), point))
        ball.set_angles(self.context, np.zeros(3))
