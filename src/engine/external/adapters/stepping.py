"""Steps a model, and applies loads, springs, events and prescribed motion between its steps."""

import math
from collections import deque
from collections.abc import Callable

from .gauges import contact_sums
from .linkage import Linkage
from .model import WORLD, Json, Model, State, open_axes, principal, times_inertia
from .vectors import AXES, ZERO, Vector, add, compose, cross, dot, inverse, rotate, scale, sub, turn

# The features that every engine has, or that this module builds from forces and states.
COMMON_FEATURES = [
    *("plane", "sphere", "box", "capsule", "cylinder"),
    *("loads", "springs", "impulses", "teleports", "varying_gravity", "prescribed_motion"),
    *("locked_axes", "contact_forces"),
    *(
        "parts",
        "part_surfaces",
        "hull",
        "mesh",
        "inertia_tensor",
        "spring_points",
        "excluded_pairs",
    ),
    *("hinge", "slide", "ball", "weld", "loops", "joint_limits", "joint_damping", "joint_springs"),
    *("efforts", "joint_drives", "joint_drive_limits", "coupling"),
    *("joint_positions", "joint_forces"),
]

CONTACT_PROBES = ("normal_force", "friction_force", "contact")

# Slip is read from poses over this time, s. Over one step, their rounding would look like a creep.
SLIP_WINDOW = 0.1

# By what is driven and its index: a vector for each step's start, and one for the last step's end.
Drives = dict[tuple[str, int], list[Vector]]


class World:
    """One scene under way inside a model."""

    def __init__(self, model: Model, index: int, scene: Json) -> None:
        self.model, self.index, self.scene = model, index, scene
        self.bodies: list[Json] = scene["bodies"]
        # Engines differ in whether and how they move fixed bodies, so their states are kept here.
        self.fixed = {
            i: State.at_start(body)
            for i, body in enumerate(self.bodies)
            if body["motion"] != "free"
        }
        self.guided = [
            i
            for i, body in enumerate(self.bodies)
            if body["motion"] == "prescribed" or body["surface_velocity"] is not None
        ]
        self.belts: dict[int, Vector] = {}
        self.linkage = linkage = Linkage(scene, model.is_maximal)
        # The joints whose q the engine tells. That of the others follows from their bodies' poses.
        self.told = set() if model.is_maximal else linkage.with_coordinate
        # A hinge with no coordinate in the engine is watched at each step, to count its turns.
        self.angles = {
            probe["joint"]: 0.0
            for probe in scene["probed"]
            if probe["what"] == "joint_position"
            and probe["joint"] not in self.told
            and linkage.joints[probe["joint"]]["kind"] == "hinge"
        }
        # The bodies' states before each of the last steps, if slip is checked against their motion.
        is_gauged = not model.moves_as_reported and any("bodies" in p for p in scene["probed"])
        steps = math.ceil(SLIP_WINDOW / scene["dt"]) if is_gauged else 0
        self.history: deque[list[State]] = deque(maxlen=steps)
        self.needs_every_step = is_gauged or any(
            (scene["loads"], scene["springs"], scene["driven"], self.guided, self.angles)
        )
        # An impulse on a body with joints is a force for one step, which the engine passes on.
        # Each is a body, an impulse and an angular impulse.
        self.kicks = [] if model.is_maximal else list(linkage.start_kicks())
        self.last_kicked: list[int] = []

    def is_busy(self) -> bool:
        return bool(self.needs_every_step or self.kicks or self.last_kicked)

    def state(self, body: int | None) -> State:
        if body is None:
            return WORLD
        return self.fixed.get(body) or self.model.state(self.index, body)

    def sample(self, probes: list[Json]) -> list[float]:
        values: list[float] = []
        last, state = -1, None
        touches = self.model.touches(self.index) if any("bodies" in p for p in probes) else ()
        sums = contact_sums(touches, self._slip)
        for probe in probes:
            if "bodies" in probe:
                values += sums.get(tuple(probe["bodies"]), (0.0, 0.0, 0.0, 0.0))
                continue
            if "joint" in probe:
                values += self._read_joint(probe["what"], probe["joint"])
                continue
            what, body = probe["what"], probe["body"]
            if what in CONTACT_PROBES:
                values += self.model.contact_force(self.index, body)[what == "friction_force"]
                continue
            if body != last:
                last, state = body, self.state(body)
            values += getattr(state, what)
        return values

    def _slip(self, a: int, b: int, point: Vector, normal: Vector) -> float:
        def speed(of: Callable[[int], Vector]) -> float:
            one, other = (add(of(body), self.belts.get(body, ZERO)) for body in (a, b))
            return math.hypot(*cross(sub(one, other), normal))

        def mean_velocity(body: int) -> Vector:
            now = self.state(body)
            own, time = now.point(point), len(self.history) * self.scene["dt"]
            return scale(sub(now.place(own), self.history[0][body].place(own)), 1.0 / time)

        reported = speed(lambda body: self.state(body).velocity_at(point))
        # A point that rolls has moved without slipping, so the lesser of the two counts.
        return min(reported, speed(mean_velocity)) if self.history else reported

    def _read_joint(self, what: str, index: int) -> Vector:
        joint, linkage = self.linkage.joints[index], self.linkage
        is_link = index in linkage.with_coordinate
        if what == "joint_friction":
            acts = is_link and joint["friction"]
            return [self.model.joint_friction(self.index, index) if acts else 0.0]
        if what == "joint_force":
            acts = is_link or index in linkage.closures
            force = self.model.joint_force(self.index, index) if acts else ZERO
            if joint["kind"] != "slide":
                return force
            axis = linkage.axis_now(index, self.state(joint["parent"]))
            return sub(force, scale(axis, dot(force, axis)))
        if index in self.told and joint["kind"] in ("hinge", "slide"):
            return [self.model.joint_position(self.index, index)]
        q = linkage.coordinate(index, self.state(joint["parent"]), self.state(joint["child"]))
        if index in self.angles:
            q = self.angles[index] = q + math.tau * round((self.angles[index] - q) / math.tau)
        return [q]

    def happen(self, event: Json) -> None:
        body = event["body"]
        state = self.state(body)
        if "teleport" in event:
            state = state._replace(position=event["teleport"])
            self.model.forget_contacts(self.index)
        elif body in self.linkage.jointed:
            self.kicks.append((body, event["impulse"], _moment(state, event)))
            return
        elif body not in self.fixed:
            state = _after_impulse(self.bodies[body], state, event)
        if body in self.fixed:
            self.fixed[body] = state
        else:
            self.model.set_state(self.index, body, state)

    def prepare_step(self, drives: Drives, step: int) -> None:
        if self.history.maxlen:
            self.history.append([self.state(body) for body in range(len(self.bodies))])
        if ("gravity", 0) in drives:
            self.model.set_gravity(self.index, drives["gravity", 0][step])
        for joint in self.angles:
            self._read_joint("joint_position", joint)
        for (what, index), values in drives.items():
            if what == "control":
                self.model.set_control(self.index, index, values[step][0])
        for joint in self.linkage.driven & self.linkage.with_coordinate:
            now, then = drives["actuation", joint][step : step + 2]
            position = (then if self.model.has_implicit_drives else now)[1]
            self.model.actuate(self.index, joint, now[0], position, then[2])
        for body in self.guided if self.model.has_relative_velocities else ():
            if body in self.fixed and body in self.linkage.children:
                self._leave_behind(body, drives, step)
        for body, (force, torque) in self._wrenches(drives, step).items():
            if body not in self.fixed:
                self.model.push(self.index, body, force, torque)
        for body in self.guided:
            self._guide(body, drives, step)

    def _leave_behind(self, body: int, drives: Drives, step: int) -> None:
        """Takes back the change that a root's new velocity makes to those of its links."""
        state = self.fixed[body]
        old, new = (
            self.model.drifted(self.index, body, state),
            _prescribed(drives, body, step, state),
        )
        back = state._replace(
            velocity=sub(old.velocity, new.velocity), spin=sub(old.spin, new.spin)
        )
        for link in self.linkage.below(self.linkage.children[body]):
            position, orientation, _, _ = self.state(link.body)
            change = (back.velocity_at(position), back.spin)
            self.kicks.append(self.linkage.momenta(link, orientation, *change))

    def _wrenches(self, drives: Drives, step: int) -> dict[int, tuple[Vector, Vector]]:
        wrenches = dict.fromkeys(self.last_kicked, (ZERO, ZERO))

        def apply(body: int, force: Vector, torque: Vector) -> None:
            so_far = wrenches.get(body, (ZERO, ZERO))
            wrenches[body] = (add(so_far[0], force), add(so_far[1], torque))

        for i, load in enumerate(self.scene["loads"]):
            force = _driven(drives, "force", i, step, load["force"])
            torque = _driven(drives, "torque", i, step, load["torque"])
            point = _driven(drives, "load_point", i, step, load["point"])
            if any(point):
                arm = rotate(self.state(load["body"]).orientation, point)
                torque = add(torque, cross(arm, force))
            apply(load["body"], force, torque)
        for i, spring in enumerate(self.scene["springs"]):
            near, near_arm = self._spring_end(spring, "body")
            far, far_arm = self._spring_end(spring, "other")
            force = self._spring_force(spring, near, far, drives.get(("spring_point", i)), step)
            apply(spring["body"], force, cross(near_arm, force))
            if "other" in spring:
                apply(spring["other"], scale(force, -1.0), cross(force, far_arm))
        for body, *impulses in self.kicks:
            apply(body, *(scale(impulse, 1.0 / self.scene["dt"]) for impulse in impulses))
        self.last_kicked, self.kicks = [kick[0] for kick in self.kicks], []
        return wrenches

    def _spring_end(self, spring: Json, end: str) -> tuple[State, Vector]:
        """The state of the point that the spring holds, and its offset from its body's centre."""
        if end not in spring:
            return WORLD._replace(position=spring["point"]), ZERO
        state = self.state(spring[end])
        if "points" not in spring:
            return state, ZERO
        arm = rotate(state.orientation, spring["points"][end == "other"])
        point = add(state.position, arm)
        return state._replace(position=point, velocity=state.velocity_at(point)), arm

    def _spring_force(
        self, spring: Json, near: State, other: State, path: list[Vector] | None, step: int
    ) -> Vector:
        far, _, far_velocity, _ = other
        if path and "other" not in spring:
            far = path[step]
            far_velocity = scale(sub(path[step + 1], far), 1.0 / self.scene["dt"])
        lead = scale(sub(far_velocity, near.velocity), self.model.spring_lead * self.scene["dt"])
        span = add(sub(far, near.position), lead)
        distance = math.hypot(*span)
        if distance == 0.0:
            return ZERO
        rate = dot(sub(far_velocity, near.velocity), span) / distance
        tension = spring["stiffness"] * (distance - spring["length"]) + spring["damping"] * rate
        return scale(span, tension / distance)

    def _guide(self, body: int, drives: Drives, step: int) -> None:
        belt = self.bodies[body]["surface_velocity"] or ZERO
        self.belts[body] = belt = _driven(drives, "surface_velocity", body, step + 1, belt)
        state = _prescribed(drives, body, step, self.state(body))
        _, _, velocity, spin = state
        self.model.prescribe(self.index, body, state, belt)
        if body in self.fixed:
            dt = self.scene["dt"]
            position = add(state.position, scale(velocity, dt))
            orientation = compose(turn(scale(spin, dt)), state.orientation)
            self.fixed[body] = State(position, orientation, velocity, spin)


class Lockstep:
    """The worlds that share a model, and so take their steps together."""

    def __init__(self, model: Model, scenes: list[Json]) -> None:
        self.model = model
        self.worlds = [World(model, index, scene) for index, scene in enumerate(scenes)]
        self.events: dict[int, list[tuple[World, Json]]] = {}
        for world in self.worlds:
            for event in world.scene["events"]:
                self.events.setdefault(event["step"], []).append((world, event))
        self.steps_taken = 0

    def advance(self, request: Json, drives: list[Drives]) -> list[Json]:
        """Takes the request's steps, and gives each world's part of the reply."""
        samples: list[list[list[float]]] = [[] for _ in self.worlds]
        first = self.steps_taken
        for stop in request["sample_after"]:
            self._run(first, first + stop, drives)
            for world, taken in zip(self.worlds, samples, strict=True):
                taken.append(world.sample(request["probes"]))
        self._run(first, first + request["steps"], drives)
        troubles = map(self.model.trouble, range(len(self.worlds)))
        return [
            {"failed": trouble} if trouble else {"samples": taken}
            for trouble, taken in zip(troubles, samples, strict=True)
        ]

    def _run(self, first: int, until: int, drives: list[Drives]) -> None:
        while self.steps_taken < until:
            for world, event in self.events.pop(self.steps_taken, []):
                world.happen(event)
            busy = [world for world in self.worlds if world.is_busy()]
            for world in busy:
                world.prepare_step(drives[world.index], self.steps_taken - first)
            # With nothing to apply, the engine runs in its own loop, at its own speed.
            count = 1 if busy else min([until, *self.events]) - self.steps_taken
            self.model.step(count)
            self.steps_taken += count


def _driven(drives: Drives, what: str, index: int, knot: int, constant: Vector) -> Vector:
    table = drives.get((what, index))
    return table[knot] if table else constant


def _prescribed(drives: Drives, body: int, step: int, state: State) -> State:
    velocity = _driven(drives, "velocity", body, step + 1, state.velocity)
    return state._replace(
        velocity=velocity, spin=_driven(drives, "spin", body, step + 1, state.spin)
    )


def _moment(state: State, event: Json) -> Vector:
    arm = rotate(state.orientation, event["point"])
    return add(event["angular_impulse"], cross(arm, event["impulse"]))


def _after_impulse(body: Json, state: State, event: Json) -> State:
    slides, turns = open_axes(body)
    impulse, q = event["impulse"], state.orientation
    push = [impulse[i] / body["mass"] if i in slides else 0.0 for i in range(3)]
    moment = _moment(state, event)
    twist = ZERO
    if len(turns) > 1:
        moments, axes = principal(body)
        axes = compose(q, axes)

        def spin_from(moment: Vector) -> Vector:
            local = rotate(inverse(axes), moment)
            return rotate(axes, [local[i] / moments[i] for i in range(3)])

        twist = spin_from(moment)
        for locked in {0, 1, 2}.difference(turns):
            response = spin_from(AXES[locked])
            twist = sub(twist, scale(response, twist[locked] / response[locked]))
    elif turns:
        axis = AXES[turns[0]]
        about_axis = dot(state.direction(axis), times_inertia(body, state.direction(axis)))
        twist = scale(axis, dot(moment, axis) / about_axis)
    return state._replace(velocity=add(state.velocity, push), spin=add(state.spin, twist))
