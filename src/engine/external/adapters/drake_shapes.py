"""Gives Drake a scene's shapes, so that each pair of them has its own friction.

Drake takes 2ab / (a + b) of two shapes' coefficients, which cannot give every table of pairs. So a
shape is added once for each coefficient that it meets, and only copies with the same one touch.
"""

from .drake_options import COARSEST, FINEST, has_patches
from .model import WORLD, Collider, Json, Script, State, Unsupported, colliders, shape_axes
from .solids import is_solid
from .vectors import scale

# A material, and a coefficient of friction.
Group = tuple[int, float]

NO_MESH = (
    "Drake's point contact takes a mesh as its convex hull, which `{}` is not. Its hydroelastic "
    'contact takes the mesh itself: set `compliance_type = "compliant"`'
)


class Shapes:
    def __init__(self, script: Script, scene: Json, holders: list[str], options: Json) -> None:
        """`holders` names each body's counterpart in the rig."""
        self.script, self.options = script, options
        self.surfaces: list[Json] = scene["surfaces"]
        self.groups: dict[Group, int] = {}
        pairs = [
            tuple(self._group((own, surface["friction"])) for own in surface["materials"])
            for surface in self.surfaces
        ]
        self.on_meshes = self._meeting_meshes(scene)
        # Whose each shape is, and its group, in the order of adding.
        self.added: list[tuple[Collider, Group]] = []
        of_body: list[list[int]] = []
        for index, (body, holder) in enumerate(zip(scene["bodies"], holders, strict=True)):
            first = len(self.added)
            for number, part in enumerate(colliders(body)):
                is_hull = part["shape"]["kind"] == "mesh" and not has_patches(options)
                if is_hull and not is_solid(scene, body, part):
                    raise Unsupported(NO_MESH.format(body["name"]))
                frame = State.at_start(body) if holder == "world" else WORLD
                self._add((index, number), part, holder, frame, self._compliance(body, part))
            of_body.append(list(range(first, len(self.added))))
        script("allow", pairs, but=[(of_body[a], of_body[b]) for a, b in scene["excluded"]])

    def _group(self, group: Group) -> int:
        return self.groups.setdefault(group, len(self.groups))

    def touching(self, one: Collider, other: Collider) -> tuple[int, int]:
        """The copies of two colliders that touch, by order of adding."""
        materials = {collider: group[0] for collider, group in self.added}
        pair = sorted((materials[one], materials[other]))
        friction = next(own["friction"] for own in self.surfaces if own["materials"] == pair)
        a, b = (self.added.index((own, (materials[own], friction))) for own in (one, other))
        return a, b

    def _meeting_meshes(self, scene: Json) -> set[int]:
        """The materials that can touch a mesh."""
        parts = (part for body in scene["bodies"] for part in colliders(body))
        meshes = {part["material"] for part in parts if part["shape"]["kind"] == "mesh"}
        pairs = (surface["materials"] for surface in self.surfaces)
        return {own for pair in pairs if meshes.intersection(pair) for own in pair}

    def _add(
        self, collider: Collider, part: Json, holder: str, frame: State, compliance: str
    ) -> None:
        frame = frame.carrying(part)
        pose = (frame.position, shape_axes(part, frame.orientation))
        for group, number in self.groups.items():
            if group[0] == part["material"]:
                own = {"friction": group[1], "compliance": compliance, "group": number}
                own["hint"] = self._hint(part["shape"])
                self.script("add_shape", holder, *_form(part["shape"]), pose, **own)
                self.added.append((collider, group))

    def _hint(self, shape: Json) -> float:
        hint: float = self.options["resolution_hint"]
        if shape["kind"] == "box":
            # A box is exact with the fewest triangles.
            return 2.0 * float(max(shape["half_extents"]))
        if "radius" in shape and self.options["bounded_resolution"]:
            return float(min(max(hint, shape["radius"] / FINEST), shape["radius"] / COARSEST))
        return hint

    def _compliance(self, body: Json, part: Json) -> str:
        is_point = self.options["point_spheres"] and part["material"] not in self.on_meshes
        if not has_patches(self.options) or (is_point and part["shape"]["kind"] == "sphere"):
            return "undefined"
        # Only a rigid mesh keeps its hollows, and only a rigid plane has a patch with a box.
        return "compliant" if body["motion"] == "free" else "rigid"


def _form(shape: Json) -> tuple[str, list[object]]:
    """Drake's class for a shape, and its sizes."""
    kind = shape["kind"]
    if kind == "plane":
        return "HalfSpace", []
    if kind == "sphere":
        return "Sphere", [shape["radius"]]
    if kind == "box":
        return "Box", list(scale(shape["half_extents"], 2.0))
    if kind == "hull":
        return "Convex", shape["vertices"]
    if kind == "mesh":
        return "Mesh", [_obj(shape)]
    return kind.title(), [shape["radius"], 2.0 * shape["half_length"]]


def _obj(mesh: Json) -> str:
    """Drake's triangles push only from their fronts, so each is there twice."""
    lines = [f"v {x!r} {y!r} {z!r}" for x, y, z in mesh["vertices"]]
    for a, b, c in mesh["triangles"]:
        lines += [f"f {a + 1} {b + 1} {c + 1}", f"f {a + 1} {c + 1} {b + 1}"]
    return "\n".join([*lines, ""])
