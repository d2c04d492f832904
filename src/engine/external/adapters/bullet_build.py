"""Builds a scene's bodies in PyBullet: a multibody for each tree, or body without joints."""

from dataclasses import dataclass
from itertools import combinations, product

import pybullet

from . import bullet_shapes, bullet_urdf
from .linkage import Link, Linkage
from .model import WORLD, Json, Script, State, Unsupported, colliders, open_axes, principal
from .vectors import AXES, ZERO, Vector, compose, scale, w_last

# PyBullet's messages have room for this many links of a multibody.
MOST_LINKS = 127

KINDS = {
    "hinge": pybullet.JOINT_REVOLUTE,
    "slide": pybullet.JOINT_PRISMATIC,
    "ball": pybullet.JOINT_SPHERICAL,
    "weld": pybullet.JOINT_FIXED,
}


@dataclass
class Piece:
    """A base or a link, with its frame and its centre of mass at the start, in world axes."""

    frame: State
    centre: Vector
    parent: "Piece | None" = None
    kind: int = pybullet.JOINT_FIXED
    axis: Vector = AXES[0]
    mass: float = 0.0
    inertia: Vector = ZERO
    shape: int = -1
    # PyBullet's numbers for its multibody and for it. The base is −1.
    place: tuple[int, int] = (-1, -1)

    @property
    def inertial_frame(self) -> State:
        return self.frame._replace(position=self.centre)


def principal_frame(body: Json) -> State:
    """Bullet's inertia is diagonal, so a body's piece has its principal axes."""
    frame = State.at_start(body)
    if "products" not in body:
        return frame
    return frame._replace(orientation=compose(frame.orientation, principal(body)[1]))


class Builder:
    def __init__(self, script: Script, scene: Json, linkage: Linkage, options: Json) -> None:
        self.script, self.linkage, self.options = script, linkage, options
        self.bodies: list[Json] = scene["bodies"]
        # The piece that has a body's mass, that has each of its parts, and that a joint carries.
        self.of_body: dict[int, Piece] = {}
        self.of_parts: list[dict[int, Piece]] = [{} for _ in self.bodies]
        self.of_joint: dict[int, Piece] = {}
        for model in scene["models"]:
            self._load(model)
        for index, body in enumerate(self.bodies):
            if index not in linkage.carried and "model" not in body:
                self._add_tree(self._root(index), linkage.children.get(index, []))
        # A gear needs its joints in one multibody, and one with no shape at all does not move.
        grounded = linkage.children.get(None, [])
        is_one = grounded and (linkage.leaders or any(link.is_copy for link in grounded))
        for links in [grounded] if is_one else [[link] for link in grounded]:
            self._add_tree([Piece(WORLD, ZERO)], links)
        for a, b in scene["excluded"]:
            for first, second in product(self.shaped(a), self.shaped(b)):
                self._exclude(first, second)
        for index in range(len(self.bodies)):
            if index in linkage.carried or index in linkage.children:
                for first, second in combinations(self.shaped(index), 2):
                    self._exclude(first, second)

    def _load(self, model: Json) -> None:
        bodies, joints = bullet_urdf.load(self.script, model, self.options)
        for index, place in bodies.items():
            body = self.bodies[index]
            piece = self.of_body[index] = Piece(State.at_start(body), body["position"], place=place)
            self.of_parts[index] = dict.fromkeys(range(len(body["source"]["geoms"])), piece)
        self.of_joint |= {joint: Piece(WORLD, ZERO, place=place) for joint, place in joints.items()}

    def shaped(self, body: int) -> list[tuple[int, int]]:
        return sorted({piece.place for piece in self.of_parts[body].values()})

    def _exclude(self, a: tuple[int, int], b: tuple[int, int]) -> None:
        self.script("setCollisionFilterPair", a[0], b[0], a[1], b[1], 0)

    def _root(self, index: int) -> list[Piece]:
        """With locked axes: a fixed base, and a massless link for each open one."""
        body = self.bodies[index]
        pieces = [Piece(principal_frame(body), body["position"])]
        if any(body["locked"]):
            slides, turns = open_axes(body)
            joints = [("slide", axis) for axis in slides]
            joints += [("ball" if len(turns) == 3 else "hinge", turns[0])] if turns else []
            for kind, axis in joints or [("weld", 0)]:
                last = pieces[-1]
                pieces.append(Piece(last.frame, last.centre, last, KINDS[kind], AXES[axis]))
        self._weigh(pieces[-1], index)
        return pieces + self._shape(pieces[-1], index)

    def _weigh(self, piece: Piece, index: int) -> None:
        body, share = self.bodies[index], 1.0 / self.linkage.pieces[index]
        if body["motion"] == "free":
            piece.mass, piece.inertia = body["mass"] * share, scale(principal(body)[0], share)

    def _shape(self, piece: Piece, index: int) -> list[Piece]:
        """Makes it the body's piece. Returns massless links for the parts that it cannot hold."""
        body, self.of_body[index] = self.bodies[index], piece
        if "parts" not in body and "products" not in body and index not in self.linkage.carried:
            as_box = self.options["plane_as_box"] and body["shape"]["kind"] == "plane"
            own = bullet_shapes.geometry(body["shape"])
            own = bullet_shapes.slab(body, self.bodies) if as_box else own
            piece.shape, self.of_parts[index][0] = self.script("createCollisionShape", **own), piece
            return []
        parts = colliders(body)
        groups = bullet_shapes.groups(parts)
        more = [Piece(piece.frame, piece.centre, piece) for _ in groups[1:]]
        for holder, group in zip([piece, *more], groups, strict=True):
            held = [parts[part] for part in group]
            holder.shape = bullet_shapes.create(self.script, body, held, piece.frame)
            self.of_parts[index] |= dict.fromkeys(group, holder)
        return more

    def _add_tree(self, pieces: list[Piece], first: list[Link]) -> None:
        for link in self.linkage.below(first):
            joint, body = self.linkage.joints[link.joint], self.bodies[link.body]
            frame = principal_frame(body)._replace(position=joint["point"])
            parent = pieces[0] if link.parent is None else self.of_body[link.parent]
            kind, axis = KINDS[joint["kind"]], self.linkage.axis(link)
            piece = self.of_joint[link.joint] = Piece(frame, body["position"], parent, kind, axis)
            self._weigh(piece, link.body)
            pieces += [piece, *([] if link.is_copy else self._shape(piece, link.body))]
        self._create(pieces, touches_itself=bool(first))
        # Multibodies come damped, and with their speeds clamped at 100.
        undamped = {"linearDamping": 0.0, "angularDamping": 0.0, "maxJointVelocity": 1e30}
        self.script("changeDynamics", *pieces[0].place, **undamped)
        for piece in pieces:
            if piece.mass:
                self.script("changeDynamics", *piece.place, localInertiaDiagonal=piece.inertia)
            bullet_urdf.release(self.script, piece.place, piece.kind)

    def _create(self, pieces: list[Piece], touches_itself: bool) -> None:
        base, *links = pieces
        if len(links) > MOST_LINKS:
            raise Unsupported(f"a multibody may have at most {MOST_LINKS} links")
        own: Json = {"basePosition": base.centre, "baseOrientation": w_last(base.frame.orientation)}
        if links:
            numbers = {id(piece): number for number, piece in enumerate(pieces)}
            poses = [(link.parent or base).frame.pose(link.frame) for link in links]
            own |= {
                "linkMasses": [link.mass for link in links],
                "linkCollisionShapeIndices": [link.shape for link in links],
                "linkVisualShapeIndices": [-1] * len(links),
                "linkPositions": [position for position, _ in poses],
                "linkOrientations": [w_last(orientation) for _, orientation in poses],
                "linkInertialFramePositions": [link.frame.point(link.centre) for link in links],
                "linkInertialFrameOrientations": [(0.0, 0.0, 0.0, 1.0)] * len(links),
                "linkParentIndices": [numbers[id(link.parent)] for link in links],
                "linkJointTypes": [link.kind for link in links],
                "linkJointAxis": [link.frame.direction(link.axis) for link in links],
            }
        if touches_itself:
            own["flags"] = (
                pybullet.URDF_USE_SELF_COLLISION | pybullet.URDF_USE_SELF_COLLISION_INCLUDE_PARENT
            )
        multibody = self.script("createMultiBody", base.mass, base.shape, **own)
        base.place = (multibody, -1)
        # PyBullet numbers the links in an order of its own, and names them by the order given.
        for number in range(len(links)):
            name = self.script.unrecorded("getJointInfo", multibody, number)[12]
            pieces[int(name.removeprefix(b"link"))].place = (multibody, number)
