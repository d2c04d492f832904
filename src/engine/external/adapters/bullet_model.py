"""PyBullet: one physics client for each scene, with its multibodies."""

import math
from collections.abc import Iterator
from typing import Any, ClassVar

import pybullet

from . import bullet_servo, bullet_urdf
from .bullet_build import Builder
from .bullet_joints import Joints
from .bullet_materials import MAX_FRICTION, materials_of, needs_material
from .bullet_options import PARAMETERS, argument, offered
from .linkage import Linkage
from .model import (
    Collider,
    Json,
    Model,
    Script,
    State,
    Touch,
    Unsupported,
    colliders,
    inputs_note,
    open_axes,
    principal,
    tensor,
)
from .vectors import (
    IDENTITY,
    ZERO,
    Vector,
    add,
    compose,
    inverse,
    rotate,
    scale,
    sub,
    w_first,
    w_last,
)

# A client takes 29 MB, and 50 ms to connect, so there are few and they are reused.
MAX_WORLDS = 64
idle_clients: list[int] = []

LACKS = {
    "kinetic_friction": "Bullet has one coefficient for rest and for sliding",
    "joint_kinetic_friction": "Bullet has one joint friction for rest and for sliding",
    "joint_load_friction": "Bullet's joint friction does not depend on the load",
    "armature": "Bullet's joints have no armature",
}

SCRIPT_END = """
for _ in range(round(1.0 / p.getPhysicsEngineParameters()["fixedTimeStep"])):
    for servo in servos:
        servo.apply()
    p.stepSimulation()
for body in range(p.getNumBodies()):
    links = [p.getLinkState(body, link, 0, 1)[:2] for link in range(p.getNumJoints(body))]
    print(p.getBasePositionAndOrientation(body), *links)
"""


class BulletModel(Model):
    packages: ClassVar[dict[str, str]] = {"pybullet": "pybullet"}

    def __init__(self, scenes: list[Json], options: Json) -> None:
        (self.scene,) = scenes
        self.bodies: list[Json] = self.scene["bodies"]
        # Files alone keep the coefficients that they have.
        is_changed = self.scene["paired"] or any(needs_material(body) for body in self.bodies)
        materials = materials_of(self.scene) if is_changed else {}
        if options["friction_anchor"] and any(body["surface_velocity"] for body in self.bodies):
            raise Unsupported(
                "our adapter makes a belt in a way that friction anchors do not follow"
            )
        self.client = _take_client()
        self.substeps = options["substeps"]
        self.spring_lead = 0.5 - 0.5 / self.substeps
        self.lines: list[str] = []
        self.script = Script("p", pybullet, self.lines, physicsClientId=self.client)
        self.script("setTimeStep", self.scene["dt"])
        self.script("setGravity", *self.scene["gravity"])
        parameters = {argument(name): options[name] for name in PARAMETERS if name in options}
        self.script("setPhysicsEngineParameter", **parameters)
        self.linkage = Linkage(self.scene)
        try:
            self.built = Builder(self.script, self.scene, self.linkage, options)
        except (Unsupported, pybullet.error) as error:
            self.close()
            raise Unsupported(f"PyBullet refuses the model: {error}") from error
        # The multibody and the link that carry each body's mass; link −1 is the base.
        self.places = [self.built.of_body[index].place for index in range(len(self.bodies))]
        for index, body in enumerate(self.bodies):
            is_carrier = index in self.linkage.children
            if "model" in body:
                self._adopt(index, materials, options)
                continue
            if (body["motion"] == "free" or is_carrier) and index not in self.linkage.carried:
                self._set_state(self.script, index, State.at_start(body), moved=False)
            pieces, parts = self.built.of_parts[index], colliders(body)
            for place, part in {pieces[n].place: part for n, part in enumerate(parts)}.items():
                own = {key: values.get(part["material"], 0.0) for key, values in materials.items()}
                # Bullet would add its margin of 1 mm to a hull all round.
                own |= {"collisionMargin": 0.0} if "mesh" in part["shape"] else {}
                anchor = int(options["friction_anchor"])
                self.script("changeDynamics", *place, **own, frictionAnchor=anchor)
        self.joints = Joints(self.built, self.scene)
        # The rotation from each body's axes to those that Bullet holds its inertia in.
        self.axes = [
            compose(inverse(body["orientation"]), self._held(index).orientation)
            if "model" in body
            else body.get("principal_axes")
            for index, body in enumerate(self.bodies)
        ]
        if any(probe["what"] == "joint_force" for probe in self.scene["probed"]):
            self.joints.watch_forces()

    def _adopt(self, index: int, materials: dict[str, dict[int, float]], options: Json) -> None:
        """Makes the study's changes to a link of a URDF."""
        body = self.bodies[index]
        material = body["material"]
        own = {key: values[material] for key, values in materials.items() if material in values}
        if "friction_anchor" in self.scene["chosen"]:
            own["frictionAnchor"] = int(options["friction_anchor"])
        if own and body["source"]["geoms"]:
            self.script("changeDynamics", *self.places[index], **own)

    def _call(self, function: str, *args: Any, **keywords: Any) -> Any:
        return getattr(pybullet, function)(*args, **keywords, physicsClientId=self.client)

    @staticmethod
    def describe() -> Json:
        idle_clients.append(_take_client())
        return {
            "version": f"PyBullet {_version()}",
            "device": "CPU",
            "double": True,
            "features": [
                "restitution",
                "rolling_friction",
                "spin_friction",
                "belts",
                "joint_friction",
                "joint_friction_forces",
                "contact_sums",
                "urdf",
            ],
            "lacks": LACKS,
            "options": offered(idle_clients[-1]),
            "max_worlds": MAX_WORLDS,
        }

    @classmethod
    def check(cls, scene: Json) -> None:
        super().check(scene)
        if any(b["motion"] == "free" and b["surface_velocity"] for b in scene["bodies"]):
            raise Unsupported("our adapter makes a belt only of a fixed body")
        if any(surface["friction"] > MAX_FRICTION for surface in scene["surfaces"]):
            raise Unsupported(f"Bullet clamps friction at {MAX_FRICTION}")
        linkage = Linkage(scene)
        linkage.refuse_gears_across_trees("Bullet")
        linkage.refuse_on_balls(("friction",), "Bullet limits a ball's {} axis by axis, not in all")
        linkage.refuse_on_balls(
            ("limits", "damping", "stiffness"), "our adapter gives a ball no {}"
        )
        if any(i is not None and scene["bodies"][i]["surface_velocity"] for i in linkage.children):
            raise Unsupported("our adapter makes no belt of a moving body that carries a joint")

    def native(self) -> tuple[str, str]:
        notes = [f"# {line}" for line in inputs_note(self.scene)]
        servos = list(self.joints.servos.values())
        source = [vars(bullet_servo)["__source__"], ""] if servos else []
        source += [bullet_urdf.WRITE] if self.scene["models"] else []
        start = [*notes, *source, "import pybullet as p", "", "p.connect(p.DIRECT)"]
        return "py", "\n".join([*start, *self.lines, f"servos = {servos}", SCRIPT_END])

    def mass_properties(self, world: int, body: int) -> tuple[float, Vector, Vector]:
        copies = (j for j, link in self.linkage.links.items() if link.is_copy and link.body == body)
        mass, moments = 0.0, ZERO
        for place in (self.places[body], *(self.built.of_joint[joint].place for joint in copies)):
            own_mass, _, own_moments, *_ = self._call("getDynamicsInfo", *place)
            mass, moments = mass + own_mass, add(moments, own_moments)
        axes = compose(inverse(self.bodies[body]["orientation"]), self._held(body).orientation)
        return mass, *(tensor(moments, axes) if self.axes[body] else (moments, ZERO))

    def friction(self, world: int, one: Collider, other: Collider) -> float:
        places = (self.built.of_parts[body][part].place for body, part in (one, other))
        return self._coefficient(*places)

    def _coefficient(self, *places: tuple[int, int]) -> float:
        first, second = (self._call("getDynamicsInfo", *place)[1] for place in places)
        return float(min(first * second, MAX_FRICTION))

    def joint_properties(self, world: int, joint: int) -> Json:
        return self.joints.properties(joint)

    def joint_position(self, world: int, joint: int) -> float:
        return self.joints.position(joint)

    def joint_friction(self, world: int, joint: int) -> float:
        return self.joints.friction(joint)

    def joint_force(self, world: int, joint: int) -> Vector:
        return self.joints.force(joint)

    def actuate(self, world: int, joint: int, effort: float, position: float, rate: float) -> None:
        self.joints.actuate(joint, effort, position, rate)

    def _held(self, body: int) -> State:
        """The state of a body's principal axes."""
        multibody, number = self.places[body]
        if number < 0:
            position, orientation = pybullet.getBasePositionAndOrientation(multibody, self.client)
            velocity, spin = pybullet.getBaseVelocity(multibody, self.client)
        else:
            link = pybullet.getLinkState(multibody, number, 1, 1, self.client)
            position, orientation, velocity, spin = link[0], link[1], link[6], link[7]
        return State(position, w_first(orientation), velocity, spin)

    def state(self, world: int, body: int) -> State:
        state = self._held(body)
        if axes := self.axes[body]:
            return state._replace(orientation=compose(state.orientation, inverse(axes)))
        return state

    def drifted(self, world: int, body: int, state: State) -> State:
        # A fixed base that spins turns its velocity with it.
        return self.state(world, body)

    def set_state(self, world: int, body: int, state: State) -> None:
        moved = math.dist(state.position, self.state(world, body).position) > 0.0
        self._set_state(self._call, body, state, moved)

    def _set_state(self, call: Any, body: int, state: State, moved: bool) -> None:
        start, multibody = self.bodies[body], self.places[body][0]
        axes = compose(
            state.orientation,
            self.axes[body] or IDENTITY if "model" in start else principal(start)[1],
        )
        if not any(start["locked"]):
            if moved:
                call("resetBasePositionAndOrientation", multibody, state.position, w_last(axes))
            call("resetBaseVelocity", multibody, state.velocity, state.spin)
            return
        slides, turns = open_axes(start)
        offset = sub(state.position, start["position"])
        for joint, axis in enumerate(slides):
            call("resetJointState", multibody, joint, offset[axis], state.velocity[axis])
        if turns:
            angle = self._call("getJointStateMultiDof", multibody, len(slides))[0]
            rates = rotate(inverse(axes), state.spin) if len(turns) == 3 else [state.spin[turns[0]]]
            call("resetJointStateMultiDof", multibody, len(slides), angle, rates)

    def prescribe(self, world: int, body: int, state: State, belt: Vector) -> None:
        # Contacts see a static body's velocity. Putting the body back at each step makes a belt.
        moving = state._replace(velocity=add(state.velocity, belt))
        self._set_state(self._call, body, moving, moved=True)

    def push(self, world: int, body: int, force: Vector, torque: Vector) -> None:
        place, centre = self.places[body], self.state(world, body).position
        self._call("applyExternalForce", *place, force, centre, pybullet.WORLD_FRAME)
        if any(torque):
            self._call("applyExternalTorque", *place, torque, pybullet.WORLD_FRAME)

    def set_gravity(self, world: int, gravity: Vector) -> None:
        self._call("setGravity", *gravity)

    def step(self, count: int) -> None:
        for _ in range(count):
            for servo in self.joints.servos.values():
                servo.apply(self.client)
            pybullet.stepSimulation(self.client)

    def contact_force(self, world: int, body: int) -> tuple[Vector, Vector]:
        normal = friction = ZERO
        own = self.built.shaped(body)
        # Asked for one body's points, PyBullet flips their normals but not their tangents.
        for point in self._call("getContactPoints"):
            # Its force is the last substep's impulse over the whole step.
            weight = ((point[1:4:2] in own) - (point[2:5:2] in own)) * self.substeps
            direction, _, pressing, first, first_tangent, second, second_tangent = point[7:14]
            dragging = add(scale(first_tangent, first), scale(second_tangent, second))
            normal = add(normal, scale(direction, weight * pressing))
            friction = add(friction, scale(dragging, weight))
        return normal, friction

    def touches(self, world: int) -> Iterator[Touch]:
        owners = {
            place: index for index in range(len(self.bodies)) for place in self.built.shaped(index)
        }
        for point in self._call("getContactPoints"):
            a, b = point[1:4:2], point[2:5:2]
            dragging = add(scale(point[11], point[10]), scale(point[13], point[12]))
            load, friction = self.substeps * point[9], scale(dragging, self.substeps)
            mu = self._coefficient(a, b)
            yield Touch((owners.get(a), owners.get(b)), point[6], point[7], load, friction, mu)

    def close(self) -> None:
        self._call("resetSimulation")
        idle_clients.append(self.client)


def _take_client() -> int:
    return idle_clients.pop() if idle_clients else int(pybullet.connect(pybullet.DIRECT))


def _version() -> str:
    # Imported here because it is slow to load, and fails for a build that pip did not install.
    from importlib import metadata

    try:
        return metadata.version("pybullet")
    except metadata.PackageNotFoundError:
        return f"API {pybullet.getAPIVersion()}"


ENGINE = BulletModel
