"""What each engine supplies, and the parts of a scene that all of them read alike."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any, ClassVar, NamedTuple

from .vectors import (
    AXES,
    IDENTITY,
    ZERO,
    Vector,
    add,
    compose,
    cross,
    dot,
    inverse,
    rotate,
    sub,
    z_onto,
)

# A decoded message, or a part of one. docs/adapters.md gives the keys.
Json = dict[str, Any]
# A body, and one of its parts or 0.
Collider = tuple[int, int]

# Where an engine's fixed bodies have no velocity, one that moves is a free body, this many times as
# heavy as all the others together, whose state is reset at each step.
PRESCRIBED_MASS_RATIO = 1e6


class Unsupported(Exception):
    """The scene cannot be expressed. The reason says whether the engine or our adapter is why."""


class BadOptions(Exception):
    """The options, each of which is valid alone, make no sense together."""


def option(default: object, description: str, **keys: object) -> Json:
    """An option's declaration in the reply to `hello`."""
    return {"default": default, "description": description, **keys}


class State(NamedTuple):
    """A body's pose and velocities, in world axes."""

    position: Vector
    orientation: Vector
    velocity: Vector
    spin: Vector

    @staticmethod
    def at_start(body: Json) -> "State":
        return State(body["position"], body["orientation"], body["velocity"], body["spin"])

    def point(self, point: Vector) -> Vector:
        """A point of the world, in this body's frame."""
        return self.direction(sub(point, self.position))

    def direction(self, vector: Vector) -> Vector:
        return rotate(inverse(self.orientation), vector)

    def pose(self, other: "State") -> tuple[Vector, Vector]:
        """Another body's position and orientation, in this one's frame."""
        return self.point(other.position), compose(inverse(self.orientation), other.orientation)

    def place(self, point: Vector) -> Vector:
        """The reverse of `point`."""
        return add(self.position, rotate(self.orientation, point))

    def velocity_at(self, point: Vector) -> Vector:
        return add(self.velocity, cross(self.spin, sub(point, self.position)))

    def carrying(self, part: Json) -> "State":
        """The state of a frame that has the part's `position` and `orientation` in this one."""
        position = self.place(part["position"])
        orientation = compose(self.orientation, part["orientation"])
        return State(position, orientation, self.velocity_at(position), self.spin)


WORLD = State(ZERO, IDENTITY, ZERO, ZERO)


class Touch(NamedTuple):
    """One point of contact in the last step. A body that only a model's file knows is None."""

    bodies: tuple[int | None, int | None]
    point: Vector
    normal: Vector
    load: float
    # The tangential force on one of the bodies, the same one at all their points.
    friction: Vector
    coefficient: float


class Model(ABC):
    """Scenes inside an engine. `world` counts the scenes that the model was built from."""

    # The modules that are the engine, each with the package that holds it.
    packages: ClassVar[dict[str, str]]
    # Whether one model holds all the scenes that have the same `batch_key`, or only one scene.
    holds_many: ClassVar[bool] = False
    # Whether each body has a state of its own, which joints only constrain.
    is_maximal: ClassVar[bool] = False
    # A spring's force is held for a step. That keeps its energy under semi-implicit Euler, which
    # moves a body by v h + a h². For an integrator that moves it by v h + (1 − lead) a h², the same
    # holds if the spring is read where its ends will be after this share of the step.
    spring_lead: float = 0.0
    # Whether a drive's force is from q at a step's end, so that its target is that of the end too.
    has_implicit_drives: bool = True
    # Whether a velocity that `prescribe` gives a tree's root changes its links' by as much.
    has_relative_velocities: bool = True
    # Whether bodies move at the velocities that it reports. If not, slip is checked against poses.
    moves_as_reported: ClassVar[bool] = True

    @abstractmethod
    def __init__(self, scenes: list[Json], options: Json) -> None: ...

    @staticmethod
    @abstractmethod
    def describe() -> Json:
        """The reply to `hello`, less the protocol's version and the features of all engines."""

    @classmethod
    def check(cls, scene: Json) -> None:
        """Raises `Unsupported` for a scene that has only declared features, and yet cannot run."""
        _check_locks_are_joints(scene)

    @classmethod
    def batch_key(cls, scene: Json) -> Hashable:
        """What the scenes of one model must agree in."""
        return float(scene["dt"])

    @abstractmethod
    def native(self) -> tuple[str, str]:
        """A file extension, and the model in a form that needs only the engine."""

    @abstractmethod
    def mass_properties(self, world: int, body: int) -> tuple[float, Vector, Vector]:
        """A free body's mass, moments and products of inertia, as the engine holds them."""

    @abstractmethod
    def friction(self, world: int, one: Collider, other: Collider) -> float:
        """The coefficient that the engine will use between two colliders."""

    @abstractmethod
    def joint_properties(self, world: int, joint: int) -> Json:
        """What the engine can tell of a joint, for the reply to `start`."""

    @abstractmethod
    def joint_position(self, world: int, joint: int) -> float:
        """The coordinate of a hinge or slide that is a link of a tree."""

    @abstractmethod
    def joint_force(self, world: int, joint: int) -> Vector:
        """The force that a joint exerted on its child in the last step."""

    @abstractmethod
    def actuate(self, world: int, joint: int, effort: float, position: float, rate: float) -> None:
        """Sets a joint's effort and its drive's targets for the next step."""

    @abstractmethod
    def state(self, world: int, body: int) -> State:
        """The state of a free body."""

    @abstractmethod
    def set_state(self, world: int, body: int, state: State) -> None:
        """Changes the position and velocities of a free body that hangs from no joint."""

    @abstractmethod
    def prescribe(self, world: int, body: int, state: State, belt: Vector) -> None:
        """Sets, for the next step, the state of a body that is not free and any body's belt."""

    @abstractmethod
    def push(self, world: int, body: int, force: Vector, torque: Vector) -> None:
        """Sets the force and the torque on a free body. It is called before every step."""

    @abstractmethod
    def set_gravity(self, world: int, gravity: Vector) -> None: ...

    @abstractmethod
    def step(self, count: int) -> None: ...

    @abstractmethod
    def contact_force(self, world: int, body: int) -> tuple[Vector, Vector]:
        """The sums of the normal and of the tangential forces on a body in the last step."""

    def joint_friction(self, world: int, joint: int) -> float:
        """What dry friction exerted in the last step, on a joint that has some."""
        raise NotImplementedError

    def touches(self, world: int) -> Iterator[Touch]:
        """For an engine with the feature `contact_sums`."""
        raise NotImplementedError

    def set_control(self, world: int, index: int, value: float) -> None:
        """Sets the input of an actuator of a model's file, for the next step."""
        raise NotImplementedError

    def drifted(self, world: int, body: int, state: State) -> State:
        """A prescribed body's state as the engine's last step left it, if that changes it."""
        return state

    def watch_contact_forces(self) -> None:
        """Announces, before the first step, that `contact_force` will be called."""

    def forget_contacts(self, world: int) -> None:
        """Drops what the solver remembers of a world's contacts, after a teleport."""

    def trouble(self, world: int) -> str | None:
        """What the engine has said that makes a world's states worthless."""
        return None

    def close(self) -> None:
        """Frees what the engine holds."""


def colliders(body: Json) -> list[Json]:
    """The body's parts, or else its shape as one."""
    whole = {"shape": body["shape"], "material": body["material"]}
    return body.get("parts") or [whole | {"position": ZERO, "orientation": IDENTITY}]


def touching_pairs(scene: Json) -> Iterator[tuple[Collider, Collider, Json]]:
    """Every two colliders that can touch, with the surface between them."""
    surfaces = {tuple(surface["materials"]): surface for surface in scene["surfaces"]}
    bodies, excluded = scene["bodies"], set(map(tuple, scene["excluded"]))
    materials = [list(enumerate(part["material"] for part in colliders(body))) for body in bodies]
    for b, second in enumerate(bodies):
        for a, first in enumerate(bodies[:b]):
            if "free" in (first["motion"], second["motion"]) and (a, b) not in excluded:
                for (i, one), (j, other) in product(materials[a], materials[b]):
                    # Some geoms of a file touch only some others.
                    if surface := surfaces.get((min(one, other), max(one, other))):
                        yield (a, i), (b, j), surface


def principal(body: Json) -> tuple[Vector, Vector]:
    """The principal moments, and the rotation from their axes to the body's."""
    return body.get("principal_inertia") or body["inertia"], body.get("principal_axes", IDENTITY)


def tensor(moments: Vector, axes: Vector) -> tuple[Vector, Vector]:
    """The reverse of `principal`: the moments and the products in the body's axes."""
    columns = [rotate(axes, axis) for axis in AXES]

    def entry(i: int, j: int) -> float:
        return dot(moments, [column[i] * column[j] for column in columns])

    return [entry(i, i) for i in range(3)], [entry(0, 1), entry(0, 2), entry(1, 2)]


def times_inertia(body: Json, spin: Vector) -> Vector:
    """The angular momentum of a spin, both in the body's axes."""
    (xx, yy, zz), (xy, xz, yz) = body["inertia"], body.get("products", ZERO)
    return [dot(row, spin) for row in ((xx, xy, xz), (xy, yy, yz), (xz, yz, zz))]


def prescribed_mass(scene: Json) -> float:
    others = sum(body["mass"] for body in scene["bodies"] if body["motion"] == "free")
    return PRESCRIBED_MASS_RATIO * (others or 1.0)


def shape_axes(body: Json, orientation: Vector) -> Vector:
    """The body's orientation; for a plane, turned so that z is the normal, as engines have it."""
    shape = body["shape"]
    return compose(orientation, z_onto(shape["normal"])) if "normal" in shape else orientation


def open_axes(body: Json) -> tuple[list[int], list[int]]:
    """The world axes along which, and those about which, a body may move. Only free ones lock."""
    locked = body["locked"]
    return [i for i in range(3) if not locked[i]], [i for i in range(3) if not locked[3 + i]]


def _check_locks_are_joints(scene: Json) -> None:
    """Refuses the locks that no chain of sliders and one hinge or ball joint can stand for."""
    how = "our adapter locks axes with joints, and no joint"
    for body in scene["bodies"]:
        rates = (*body["velocity"], *body["spin"])
        if any(locked and rate for locked, rate in zip(body["locked"], rates, strict=True)):
            raise Unsupported(f"{how} keeps `{body['name']}` moving on a locked axis")
        if len(open_axes(body)[1]) == 2:
            raise Unsupported(f"{how} locks only one world axis of `{body['name']}`'s rotation")


def inputs_note(scene: Json) -> list[str]:
    """Lines that tell the reader of a native model what the adapter adds while it steps."""
    lines = [
        f"{kind[:-1]}: {item}" for kind in ("loads", "springs", "events") for item in scene[kind]
    ]
    lines += [
        f"prescribed motion of body {index}: velocity {body['velocity']}, spin {body['spin']}"
        for index, body in enumerate(scene["bodies"])
        if body["motion"] == "prescribed"
    ]
    lines += [f"varies with time: {drive}" for drive in scene["driven"]]
    return ["Applied between steps, and not part of this file:", *lines] if lines else []


@dataclass
class Expression:
    """An argument for a `Script` whose `repr` would not make it again, and the code that does."""

    value: object
    code: str

    def __repr__(self) -> str:
        return self.code


class Script:
    """Calls an object's methods and writes each call down, so that the script is what ran."""

    def __init__(self, name: str, target: Any, lines: list[str], **unwritten: Any) -> None:
        self.name, self.target, self.lines, self.unwritten = name, target, lines, unwritten

    def __call__(self, method: str, *args: Any, **keywords: Any) -> Any:
        arguments = [*map(repr, args), *(f"{key}={value!r}" for key, value in keywords.items())]
        self.lines.append(f"{self.name}.{method}({', '.join(arguments)})")
        values = {k: v.value if isinstance(v, Expression) else v for k, v in keywords.items()}
        return self.unrecorded(method, *args, **values)

    def unrecorded(self, method: str, *args: Any, **keywords: Any) -> Any:
        return getattr(self.target, method)(*args, **keywords, **self.unwritten)

    def set(self, attribute: str, value: Any) -> None:
        self.lines.append(f"{self.name}.{attribute} = {value!r}")
        setattr(self.target, attribute, value)
