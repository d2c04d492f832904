"""Builds a scene's bodies in PhysX: an articulation for each tree, and an actor for each other."""

import math
from dataclasses import dataclass
from typing import Any

from .linkage import Link, Linkage
from .model import WORLD, Json, State, Unsupported, open_axes, principal
from .physx_script import Pose, Recorder, physx, sapien, x_onto
from .physx_shapes import Shapes
from .physx_surfaces import exclusions
from .vectors import AXES, ZERO, Vector, scale

KINDS = {"hinge": "revolute_unwrapped", "slide": "prismatic", "weld": "fixed"}

# PhysX numbers an articulation's links with a byte, and crashes on more.
MOST_LINKS = 255
# In place of PhysX's limits on speed. Single precision holds its square.
ANY_SPEED = 1e16
# The share of its body's mass that a link has which only passes a joint on.
LIGHT = 1e-7
# The mass of a free piece that stands for a prescribed body, over that of all the free bodies.
HEAVY = 1e7


@dataclass(eq=False)
class Piece:
    """An actor or a link, with its state at the start."""

    actor: Any
    start: State
    # The body whose mass it has, or a share of it.
    body: int | None = None
    # The link that it hangs from, and the rate of its joint at the start, if that has a coordinate.
    parent: "Piece | None" = None
    rate: float | None = None

    @property
    def is_link(self) -> bool:
        return isinstance(self.actor, physx.PhysxArticulationLinkComponent)

    def state(self) -> State:
        """Of one that is not static."""
        actor, pose = self.actor, self.actor.entity_pose
        velocities = actor.linear_velocity.tolist(), actor.angular_velocity.tolist()
        return State(pose.p.tolist(), pose.q.tolist(), *velocities)

    def anchor(self, point: Vector, axes: Vector) -> Any:
        """A frame of the world at the start, as a pose in this piece."""
        return Pose(*self.start.pose(WORLD._replace(position=point, orientation=axes)))


def is_articulated(linkage: Linkage, link: Link) -> bool:
    """sapien has no spherical joint for articulations, so a ball starts a new one."""
    return bool(linkage.joints[link.joint]["kind"] != "ball")


def locks_by_links(body: Json) -> bool:
    """Whether sliders and at most one hinge leave a body just its open axes."""
    rates = (*body["velocity"], *body["spin"])
    coasts = any(locked and rate for locked, rate in zip(body["locked"], rates, strict=True))
    return len(open_axes(body)[1]) < 2 and not coasts


def _spinning(scene: Json) -> set[int]:
    """The prescribed bodies that may turn, if there is a free body to feel it."""
    bodies = scene["bodies"]
    driven = {drive["index"] for drive in scene["driven"] if drive["what"] == "spin"}
    prescribed = (i for i, body in enumerate(bodies) if body["motion"] == "prescribed")
    is_felt = any(body["motion"] == "free" for body in bodies)
    return {i for i in prescribed if is_felt and (i in driven or any(bodies[i]["spin"]))}


class Builder:
    def __init__(self, script: Recorder, scene: Json, linkage: Linkage, options: Json) -> None:
        self.script, self.linkage, self.options = script, linkage, options
        self.bodies: list[Json] = scene["bodies"]
        self.excluded = set(map(frozenset, scene["excluded"]))
        self.pieces: list[Piece] = []
        # The piece that has a body's shapes, and the one that a joint carries.
        self.of_body: dict[int, Piece] = {}
        self.of_joint: dict[int, Piece] = {}
        # The roots that follow prescribed bodies, and hold their joints. No articulation can hang
        # from a kinematic actor, and the velocity of one is coarse, being a difference of poses.
        self.carriers: dict[int, Piece] = {}
        # The roots of articulations that are free to move, and the free actors.
        self.loose: list[Piece] = []
        self.ground: Piece | None = None
        # Under PGS, contacts miss a kinematic actor's spin. So these are heavy free actors instead.
        self.spinners = _spinning(scene) if options["solver"] == "PGS" else set()
        for index in range(len(self.bodies)):
            if index not in linkage.carried:
                self._root(index)
        for link, start in linkage.allowed_starts():
            self._carry(link, start)
        pairs = ((link.body, link.parent) for link in linkage.carried.values())
        joined = {frozenset((a, b)) for a, b in pairs if b is not None and self._is_free(b)}
        self.shapes = Shapes(
            script, scene, options, exclusions(scene, joined & self.excluded, self.spinners)
        )
        for index, piece in self.of_body.items():
            self.shapes.attach(index, piece.actor)

    def _is_free(self, index: int) -> bool:
        return bool(self.bodies[index]["motion"] == "free")

    def _has_links(self, index: int) -> bool:
        links = self.linkage.children.get(index, [])
        return any(is_articulated(self.linkage, link) for link in links)

    def _root(self, index: int) -> None:
        body, start = self.bodies[index], self.linkage.start(index)
        if self._is_free(index):
            if any(body["locked"]) and locks_by_links(body):
                piece = self._locked(index)
            else:
                piece = self._loose(start, self._has_links(index))
            self._weigh(piece, index)
        elif body["motion"] == "static" and not body["surface_velocity"]:
            piece = self._piece("PhysxRigidStaticComponent", start)
        else:
            if index in self.spinners:
                piece = self._heavy(start, is_link=False)
            else:
                piece = self._piece("PhysxRigidDynamicComponent", start)
                self.script.set(piece.actor, kinematic=True)
            ends = (joint[end] for joint in self.linkage.joints for end in ("parent", "child"))
            if body["motion"] == "prescribed" and index in ends and self.linkage.jointed:
                self.carriers[index] = self._heavy(start, is_link=True)
        self._name(piece, index)

    def _name(self, piece: Piece, index: int) -> None:
        self.of_body[index] = piece
        self.script.set(piece.actor, name=self.bodies[index]["name"])

    def _piece(self, kind: str, start: State, *parent: Any) -> Piece:
        piece = Piece(self.script.new("body", physx, kind, *parent), start)
        entity = self.script.new("entity", sapien, "Entity")
        self.script.call(entity, "add_component", piece.actor)
        self.script.set(entity, pose=Pose(start.position, start.orientation))
        self.pieces.append(piece)
        return piece

    def _moving(self, kind: str, start: State, *parent: Any) -> Piece:
        piece = self._piece(kind, start, *parent)
        self.script.set(
            piece.actor,
            linear_damping=0.0,
            angular_damping=0.0,
            max_linear_velocity=ANY_SPEED,
            max_angular_velocity=ANY_SPEED,
            max_depenetration_velocity=self.options["max_depenetration_velocity"],
        )
        return piece

    def _loose(self, start: State, is_link: bool) -> Piece:
        kind = "PhysxArticulationLinkComponent" if is_link else "PhysxRigidDynamicComponent"
        self.loose.append(self._moving(kind, start))
        return self.loose[-1]

    def _base(self, point: Vector) -> Piece:
        piece = self._piece("PhysxArticulationLinkComponent", WORLD._replace(position=point))
        self.script.set(self.script.get(piece.actor, "joint"), type="fixed")
        return piece

    def _heavy(self, start: State, is_link: bool) -> Piece:
        piece = self._loose(start, is_link)
        free = [body for body in self.bodies if body["motion"] == "free"]
        mass = sum(body["mass"] for body in free)
        inertia = sum(
            max(body["inertia"]) + body["mass"] * math.dist(body["position"], start.position) ** 2
            for body in free
        )
        self.script.set(
            piece.actor, mass=HEAVY * mass, inertia=[HEAVY * inertia] * 3, disable_gravity=True
        )
        return piece

    def _weigh(self, piece: Piece, index: int) -> None:
        piece.body = index
        self._set_mass(piece, index, 1.0 / self.linkage.pieces[index])

    def _set_mass(self, piece: Piece, index: int, share: float) -> None:
        moments, axes = principal(self.bodies[index])
        self.script.set(
            piece.actor,
            mass=share * self.bodies[index]["mass"],
            inertia=scale(moments, share),
            cmass_local_pose=Pose(ZERO, axes),
        )

    def _link(
        self, parent: Piece, start: State, kind: str, point: Vector, axis: Vector, rate: float
    ) -> Piece:
        if len(parent.actor.articulation.links) == MOST_LINKS:
            raise Unsupported(f"an articulation of PhysX has at most {MOST_LINKS} links")
        piece = self._moving("PhysxArticulationLinkComponent", start, parent.actor)
        piece.parent = parent
        joint, axes = self.script.get(piece.actor, "joint"), x_onto(axis)
        self.script.set(
            joint,
            type=KINDS[kind],
            pose_in_parent=parent.anchor(point, axes),
            pose_in_child=piece.anchor(point, axes),
            friction=0.0,
        )
        if kind != "weld":
            piece.rate = rate
            self.script.set(joint, limits=[[-math.inf, math.inf]], max_velocity=ANY_SPEED)
        return piece

    def _locked(self, index: int) -> Piece:
        """PhysX's own lock flags act only after the solver, which takes the body to be free."""
        start, (slides, turns) = self.linkage.start(index), open_axes(self.bodies[index])
        joints = [("slide", AXES[i], start.velocity[i]) for i in slides]
        joints += [("hinge", AXES[i], start.spin[i]) for i in turns]
        piece = self._base(start.position)
        for kind, axis, rate in joints or [("weld", AXES[0], 0.0)]:
            if piece.parent:
                self._set_mass(piece, index, LIGHT)
            piece = self._link(piece, start, kind, start.position, axis, rate)
        return piece

    def holder(self, body: int | None) -> Piece | None:
        """The piece to which a body's joints attach. Static bodies count as the world."""
        if body is None or self.bodies[body]["motion"] == "static":
            return None
        return self.carriers.get(body) or self.of_body[body]

    def _parent(self, link: Link) -> Piece:
        if parent := self.holder(link.parent):
            return parent
        # Coupled joints must be of one articulation.
        if not (self.ground and self.linkage.leaders):
            self.ground = self._base(self.linkage.joints[link.joint]["point"])
        return self.ground

    def _carry(self, link: Link, start: State) -> None:
        joint = self.linkage.joints[link.joint]
        if is_articulated(self.linkage, link):
            parent, point = self._parent(link), joint["point"]
            pair = frozenset((link.body, link.parent))
            if parent.body is not None and not link.is_copy and pair not in self.excluded:
                # A link never touches its parent, but does touch its parent's parent.
                parent = self._link(parent, start, "weld", point, AXES[0], 0.0)
                self._set_mass(parent, link.body, LIGHT)
            (rate,) = self.linkage.rates(link) or [0.0]
            piece = self._link(parent, start, joint["kind"], point, self.linkage.axis(link), rate)
        else:
            piece = self._loose(start, not link.is_copy and self._has_links(link.body))
        self._weigh(piece, link.body)
        self.of_joint[link.joint] = piece
        if not link.is_copy:
            self._name(piece, link.body)

    def enter(self, scene: Any) -> None:
        """Puts all into the scene, after which an articulation's joints can be given velocities."""
        for piece in self.pieces:
            self.script.call(scene, "add_entity", self.script.get(piece.actor, "entity"))
        for piece in self.loose:
            velocities = {
                "linear_velocity": piece.start.velocity,
                "angular_velocity": piece.start.spin,
            }
            if piece.is_link:
                of_root = {f"root_{name}": value for name, value in velocities.items()}
                self.script.set(self.script.get(piece.actor, "articulation"), **of_root)
            else:
                self.script.set(piece.actor, **velocities)
        for articulation, pieces in self.articulations().items():
            self.script.set(articulation, qvel=[piece.rate for piece in pieces])

    def articulations(self) -> dict[Any, list[Piece]]:
        """Each one's links that have a coordinate, in the order of the coordinates."""
        found: dict[Any, list[Piece]] = {}
        movable = (piece for piece in self.pieces if piece.rate is not None)
        for piece in sorted(movable, key=lambda own: own.actor.index):
            found.setdefault(self.script.get(piece.actor, "articulation"), []).append(piece)
        return found
