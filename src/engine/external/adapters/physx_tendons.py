"""Couples two joints by a stiff fixed tendon, as sapien does for a URDF's mimic joints."""

import math

from .linkage import Link, Linkage
from .model import Unsupported, times_inertia
from .physx_build import Builder, Piece
from .vectors import cross, dot, sub

# PhysX solves a tendon joint by joint, and too stiff a one gets the ratio of its forces wrong. Let
# s be its stiffness × h² × the difference of the joints' inverse inertias, for n iterations in a
# step h. Under TGS the ratio is off by about s / n², and PGS needs some sweeps for each unit of s.
TGS_SKEW, PGS_SWEEPS = 0.01, 10.0
# For two joints of one link that difference may be 0, but is taken as this share of the larger.
LEAST_DIFFERENCE = 0.01
# Axes that differ by less are parallel, rad.
PARALLEL = 1e-6


def couple(built: Builder, follower: int, substep: float) -> None:
    linkage, joint = built.linkage, built.linkage.joints[follower]
    leader, ratio = joint["follows"]["joint"], joint["follows"]["ratio"]
    ends = [built.of_joint[index] for index in (follower, leader)]
    paths = [_ancestors(piece) for piece in ends]
    root = next((own for own in paths[0][1:] if own in paths[1][1:]), None)
    if not root:
        raise Unsupported(f"PhysX cannot couple `{joint['name']}` to another articulation's joint")
    branches = [path[: path.index(root)][::-1] for path in paths]
    if not all(len(branch) == 1 or _is_planar(built, branch) for branch in branches):
        raise Unsupported(
            f"PhysX 5.3's tendon would give `{joint['name']}` the wrong forces: it is right only "
            "for two joints of one link, or along hinges whose axes point the same way"
        )
    chain = list(dict.fromkeys([root, *branches[0], *branches[1]]))
    lengths = {piece: {ends[0]: 1.0, ends[1]: -ratio}.get(piece, 0.0) for piece in chain}
    # The reaction to a link's force goes to the root, and not to the link's parent. So the parent
    # gets it as a force of its own.
    forces = [
        lengths[piece] - sum(lengths[own] for own in chain if own.parent is piece)
        for piece in chain[1:]
    ]
    first, second = (1.0 / _inertia(linkage, linkage.links[own]) for own in (follower, leader))
    least = LEAST_DIFFERENCE if len(chain) == 3 and ends[0].parent is ends[1].parent else 1.0
    difference = max(abs(first - second), least * max(first, second))
    sweeps, is_tgs = built.options["position_iterations"], built.options["solver"] == "TGS"
    s = TGS_SKEW * sweeps**2 if is_tgs else sweeps / PGS_SWEEPS
    stiffness = s / (substep**2 * difference)
    # All its joints undo its whole error at once, and together they must not overshoot.
    gain = sum(abs(lengths[own] * force) for own, force in zip(chain[1:], forces, strict=True))
    forces = [0.0, *(force / max(gain, 1.0) for force in forces)]
    tendon = [piece.actor for piece in chain], list(lengths.values()), forces
    articulation = built.script.get(root.actor, "articulation")
    built.script.call(articulation, "create_fixed_tendon", *tendon, 0.0, 0.0, stiffness)


def _ancestors(piece: Piece) -> list[Piece]:
    """The link, its parent, and so on to the root."""
    path = [piece]
    while parent := path[-1].parent:
        path.append(parent)
    return path


def _is_planar(built: Builder, branch: list[Piece]) -> bool:
    linkage = built.linkage
    links = [linkage.links[index] for index, piece in built.of_joint.items() if piece in branch]
    return len(links) == len(branch) and all(
        linkage.joints[link.joint]["kind"] == "hinge"
        and math.dist(linkage.axis(link), linkage.axis(links[0])) < PARALLEL
        for link in links
    )


def _inertia(linkage: Linkage, link: Link) -> float:
    """Along a joint at the start, if its parent were still and all that it carries rigid."""
    joint = linkage.joints[link.joint]
    total: float = joint["armature"]
    for own in linkage.below([link]):
        body, start = linkage.bodies[own.body], linkage.start(own.body)
        inertia = body["mass"]
        if joint["kind"] == "hinge":
            axis, arm = start.direction(joint["axis"]), sub(start.position, joint["point"])
            inertia *= math.hypot(*cross(arm, joint["axis"])) ** 2
            inertia += dot(axis, times_inertia(body, axis))
        total += inertia / linkage.pieces[own.body]
    return total
