"""Answers the requests of docs/adapters.md for one engine."""

import json
import os
import sys
from collections.abc import Callable, Hashable
from typing import NoReturn

from .installed import is_release
from .linkage import Linkage
from .model import BadOptions, Json, Model, Unsupported, touching_pairs
from .native import mark
from .stepping import COMMON_FEATURES, CONTACT_PROBES, Lockstep, World

PROTOCOL = 1

# Stands for a joint's limit that is infinite, and so `null` in JSON.
FAR = 1e30


def complete(request: Json, meshes: Json) -> Json:
    """Fills in what a request leaves out of its scenes. Returns the meshes to hold from now on."""
    if "meshes" in request:
        meshes = {name: mesh or meshes[name] for name, mesh in request["meshes"].items()}
    for scene in request.get("worlds") or [request["world"]]:
        for key in ("excluded", "joints", "tree", "models", "paired"):
            scene.setdefault(key, [])
        scene["probed"], scene["chosen"] = request.get("probes", []), request.get("chosen", [])
        mark(scene)
        for shape in (part["shape"] for body in scene["bodies"] for part in body.get("parts", [])):
            shape |= meshes[shape["mesh"]] if "mesh" in shape else {}
        for joint in scene["joints"]:
            if limits := joint["limits"]:
                joint["limits"] = [
                    far if own is None else own
                    for own, far in zip(limits, (-FAR, FAR), strict=True)
                ]
    return meshes


def check(engine: type[Model], scene: Json) -> None:
    Linkage(scene, engine.is_maximal).check(scene)
    engine.check(scene)


class Batch:
    """The worlds of one `start` request."""

    def __init__(self, engine: type[Model], request: Json) -> None:
        scenes = request["worlds"]
        self.replies: list[Json] = [{} for _ in scenes]
        together: dict[Hashable, list[int]] = {}
        for place, scene in enumerate(scenes):
            try:
                check(engine, scene)
                key = engine.batch_key(scene) if engine.holds_many else place
                together.setdefault(key, []).append(place)
            except Unsupported as reason:
                self.replies[place] = {"unsupported": str(reason)}
        self.groups: list[tuple[Lockstep, list[int]]] = []
        for places in together.values():
            self._build(engine, request, places)

    def _build(self, engine: type[Model], request: Json, places: list[int]) -> None:
        scenes = [request["worlds"][place] for place in places]
        try:
            group = Lockstep(engine(scenes, request["options"]), scenes)
        except (Unsupported, BadOptions) as reason:
            fate = "unsupported" if isinstance(reason, Unsupported) else "failed"
            for place in places:
                self.replies[place] = {fate: str(reason)}
            return
        if any(probe["what"] in CONTACT_PROBES for probe in request["probes"]):
            group.model.watch_contact_forces()
        self.groups.append((group, places))
        for place, world in zip(places, group.worlds, strict=True):
            self.replies[place] = read_back(world)

    def advance(self, request: Json) -> Json:
        replies = list(self.replies)
        for group, places in self.groups:
            drives = [
                {(d["what"], d["index"]): d["values"][place] for d in request["drives"]}
                for place in places
            ]
            for place, reply in zip(places, group.advance(request, drives), strict=True):
                replies[place] = reply
        return {"worlds": replies}

    def close(self) -> None:
        for group, _ in self.groups:
            group.model.close()


def read_back(world: World) -> Json:
    bodies: list[Json | None] = [None] * len(world.bodies)
    for index, body in enumerate(world.bodies):
        # A carrier of a file's joint is no body in the engine.
        if index not in world.fixed and body.get("source", {"name": ""})["name"] is not None:
            mass, inertia, products = world.model.mass_properties(world.index, index)
            place = {"position": world.state(index).position} if "model" in body else {}
            bodies[index] = {"mass": mass, "inertia": inertia, "products": products} | place
    examples = {id(surface): (a, b) for a, b, surface in touching_pairs(world.scene)}
    friction = [
        world.model.friction(world.index, *examples[id(surface)])
        for surface in world.scene["surfaces"]
    ]
    indices = range(len(world.scene["joints"]))
    joints = [world.model.joint_properties(world.index, joint) for joint in indices]
    return {"bodies": bodies, "friction": friction, "joints": joints}


def native_model(engine: type[Model], request: Json) -> Json:
    try:
        check(engine, request["world"])
        model = engine([request["world"]], request["options"])
    except (Unsupported, BadOptions) as reason:
        return {"unsupported": str(reason)}
    extension, text = model.native()
    model.close()
    return {"extension": extension, "text": text}


def serve(load: Callable[[], type[Model]]) -> NoReturn:
    """`load` imports the engine, which may be missing, and may print."""
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)

    def reply(message: Json) -> None:
        replies.write(json.dumps(message, separators=(",", ":")) + "\n")
        replies.flush()

    sys.stdin.buffer.readline()
    try:
        engine = load()
    except ImportError as error:
        reply({"protocol": PROTOCOL, "missing": f"{sys.executable} cannot import it ({error})"})
        sys.exit()
    cache = all(is_release(module, package) for module, package in engine.packages.items())
    hello: Json = {"protocol": PROTOCOL, "cache": cache, **engine.describe()}
    common = [feature for feature in COMMON_FEATURES if feature not in hello["lacks"]]
    reply(hello | {"features": common + hello["features"]})
    batch = Batch(engine, {"worlds": []})
    meshes: Json = {}
    for line in sys.stdin.buffer:
        request = json.loads(line)
        if request["request"] in ("start", "model"):
            meshes = complete(request, meshes)
            # An engine may hold some options for as long as any of its scenes lives.
            batch.close()
            batch = Batch(engine, {"worlds": []})
        if request["request"] == "start":
            batch = Batch(engine, request)
            reply({"worlds": batch.replies})
        elif request["request"] == "advance":
            reply(batch.advance(request))
        elif request["request"] == "model":
            reply(native_model(engine, request))
        else:
            reply({"unsupported": f"unknown request `{request['request']}`"})
    # An orderly shutdown of these engines takes longer than most batches.
    os._exit(0)
