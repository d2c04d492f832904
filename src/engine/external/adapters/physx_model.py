"""PhysX on the CPU, through sapien: one scene of PhysX for each of ours."""

import re
from collections.abc import Iterator
from functools import reduce
from typing import ClassVar

from .linkage import Linkage
from .model import Collider, Json, Model, State, Touch, Unsupported, inputs_note, open_axes, tensor
from .physx_build import Builder, Piece, is_articulated
from .physx_contacts import Patch, frictions_of, patches_of
from .physx_forces import Forces
from .physx_guides import Guides
from .physx_joints import Joints
from .physx_options import OPTIONS, new_scene
from .physx_script import IMPORTS, Pose, Recorder, physx, sapien
from .physx_ties import Ties
from .vectors import ZERO, Vector, add, scale, sub

LACKS = {
    "rolling_friction": "PhysX has no rolling friction",
    "spin_friction": "PhysX has spin friction only under TGS, by a radius of each shape, which our "
    "adapter offers as an option and does not take from a scene",
    "joint_kinetic_friction": "PhysX 5.3 has one joint friction for rest and for sliding",
    "joint_load_friction": "PhysX 5.3's joint friction grows with the sum of the joint's whole "
    "force and torque, and not with the force across its axis",
}

# The probes that need a balance of momentum, and so the velocities before a step.
INFERRED = {"friction_force", "contact", "joint_friction", "joint_force"}

SCRIPT_END = """
for _ in range({steps}):
    for articulation, (effort, stiffness, rest) in springs:
        articulation.qf = effort + (rest - articulation.qpos) * stiffness
    {system}.step()
for body in {bodies}:
    print(repr(body.name), *body.entity_pose.p, *body.entity_pose.q)
"""


class PhysxModel(Model):
    packages: ClassVar[dict[str, str]] = {"sapien": "sapien"}
    has_relative_velocities = False
    # Under TGS a body that is held to a nanometre can report a millimetre a second.
    moves_as_reported = False

    def __init__(self, scenes: list[Json], options: Json) -> None:
        (self.scene,) = scenes
        self.bodies: list[Json] = self.scene["bodies"]
        self.substeps: int = options["substeps"]
        self.substep: float = self.scene["dt"] / self.substeps
        self.spring_lead = 0.5 - 0.5 / self.substeps
        self.linkage, self.script = Linkage(self.scene), Recorder()
        # sapien cannot change a scene's gravity, so a change is a force on each body.
        self.gravity: Vector = self.scene["gravity"]
        world = new_scene(self.script, options, self.scene["dt"], self.gravity)
        self.system = world.physx_system
        self.built = built = Builder(self.script, self.scene, self.linkage, options)
        self.joints = Joints(built, self.substep)
        built.enter(world)
        self.ties = Ties(built, self.substep)
        self.joints.start(self.ties)
        self.masses = {own: own.actor.mass for own in built.pieces if own.body is not None}
        self.owners = {piece.actor: index for index, piece in built.of_body.items()}
        # What each start loses in single precision, which is no motion.
        self.roundings = {
            index: sub(self.bodies[index]["position"], piece.actor.entity_pose.p.tolist())
            for index, piece in built.of_body.items()
        }
        self.pushes: dict[Piece, tuple[Vector, Vector]] = {}
        self.extra_weights: dict[Piece, Vector] = {}
        self.guides = Guides(built, self.scene, self.substep)
        self.is_watched = any(probe["what"] in INFERRED for probe in self.scene["probed"])
        # Of the last substep: the states before it, its pushes, and what has been worked out.
        self.before: dict[Piece, State] = {}
        self.pushed = self.pushes
        self.patches: list[Patch] | None = None
        self.forces: Forces | None = None

    @staticmethod
    def describe() -> Json:
        release = re.findall(r"physx-(\d+(?:\.\d+)*)", physx.version())[0]
        return {
            "version": f"PhysX {release} (sapien {sapien.__version__}; on the CPU, not Isaac's GPU "
            "pipeline)",
            "device": "CPU",
            "features": [
                *("kinetic_friction", "restitution", "belts", "contact_sums"),
                *("joint_friction", "joint_friction_forces", "armature"),
            ],
            "lacks": LACKS,
            "options": OPTIONS,
        }

    @classmethod
    def check(cls, scene: Json) -> None:
        if any(b["motion"] == "free" and b["surface_velocity"] for b in scene["bodies"]):
            raise Unsupported("sapien cannot modify contacts, so only a fixed body can be a belt")
        if any(own["kinetic_friction"] > own["friction"] for own in scene["surfaces"]):
            raise Unsupported("PhysX raises a static coefficient to the kinetic one")
        linkage = Linkage(scene)
        linkage.refuse_on_balls(
            ("friction", "limits"), "PhysX has a ball's {} axis by axis, not in all"
        )
        linkage.refuse_on_balls(
            ("stiffness",), "the {} of PhysX's D6 joint acts on the sine of half a ball's angle"
        )
        linkage.refuse_on_balls(("armature",), "sapien has no ball in an articulation, so no {}")
        balls = [i for i, link in linkage.links.items() if not is_articulated(linkage, link)]
        for joint in (scene["joints"][index] for index in (*linkage.closures, *balls)):
            ends = [joint["child"], joint["parent"]]
            moves = [end is not None and scene["bodies"][end]["motion"] == "free" for end in ends]
            if all(moves) and sorted(ends) not in scene["excluded"]:
                raise Unsupported(
                    f"`{joint['name']}` is a D6 joint, whose bodies sapien never lets touch"
                )

    def native(self) -> tuple[str, str]:
        notes = [f"# {line}" for line in inputs_note(self.scene)]
        code, forces = self.script.code, self.joints.forces
        springs = [[own, forces[own].tolist()] for own in forces if own in self.joints.sprung]
        end = SCRIPT_END.format(
            steps=round(1.0 / self.scene["dt"]) * self.substeps,
            system=code(self.system),
            bodies=code([self.built.of_body[index].actor for index in range(len(self.bodies))]),
        )
        return "py", "\n".join(
            [*notes, IMPORTS, *self.script.text(), f"springs = {code(springs)}", end]
        )

    def mass_properties(self, world: int, body: int) -> tuple[float, Vector, Vector]:
        actors = [piece.actor for piece in self.masses if piece.body == body]
        moments = reduce(add, (actor.inertia.tolist() for actor in actors))
        axes = actors[0].cmass_local_pose.q.tolist()
        return sum(actor.mass for actor in actors), *tensor(moments, axes)

    def friction(self, world: int, one: Collider, other: Collider) -> float:
        return frictions_of(*self.built.shapes.meeting(one, other))[0]

    def joint_properties(self, world: int, joint: int) -> Json:
        return self.joints.properties(joint, self.ties) if joint in self.joints.own else {}

    def joint_position(self, world: int, joint: int) -> float:
        return self.joints.position(joint)

    def joint_friction(self, world: int, joint: int) -> float:
        return self._forces().friction(joint) if self.before else 0.0

    def joint_force(self, world: int, joint: int) -> Vector:
        if not self.before:
            return ZERO
        if joint not in self.ties.of_joint:
            return scale(self._forces().on_link(joint), self.linkage.links[joint].sign)
        force = ZERO
        for tie in self.ties.of_joint[joint]:
            sign = 1.0 if tie.child.body == self.linkage.joints[joint]["child"] else -1.0
            force = add(force, scale(self._forces().on_child(tie), sign))
        return force

    def actuate(self, world: int, joint: int, effort: float, position: float, rate: float) -> None:
        self.joints.actuate(joint, effort, position, rate)

    def state(self, world: int, body: int) -> State:
        position, *rest = self.built.of_body[body].state()
        return State(add(position, self.roundings[body]), *rest)

    def set_state(self, world: int, body: int, state: State) -> None:
        piece = self.built.of_body[body]
        actor, shift = piece.actor, sub(state.position, self.state(world, body).position)
        if piece.parent:
            slides, turns = open_axes(self.bodies[body])
            rates = [state.velocity[i] for i in slides] + [state.spin[i] for i in turns]
            actor.articulation.qvel, held = rates, [(actor.articulation, "root_pose")]
        else:
            actor.linear_velocity, actor.angular_velocity = state.velocity, state.spin
            locks = self.ties.locks.get(body, [])
            held = [(actor.entity, "pose"), *((tie.joint, "pose_in_parent") for tie in locks)]
        # A new pose costs a body its friction anchors, so an impulse sets none.
        for owner, attribute in held if any(shift) else ():
            pose = getattr(owner, attribute)
            setattr(owner, attribute, Pose(add(pose.p.tolist(), shift), pose.q))

    def prescribe(self, world: int, body: int, state: State, belt: Vector) -> None:
        position = sub(state.position, self.roundings[body])
        self.guides.prescribe(body, state._replace(position=position), belt)

    def push(self, world: int, body: int, force: Vector, torque: Vector) -> None:
        self.pushes[self.built.of_body[body]] = force, torque

    def set_gravity(self, world: int, gravity: Vector) -> None:
        change = sub(gravity, self.gravity)
        self.extra_weights = {piece: scale(change, mass) for piece, mass in self.masses.items()}

    def step(self, count: int) -> None:
        pushes, self.pushes = self.pushes, {}
        for piece, weight in self.extra_weights.items():
            force, torque = pushes.get(piece, (ZERO, ZERO))
            pushes[piece] = add(force, weight), torque
        last = count * self.substeps - 1
        for substep in range(last + 1):
            for piece, wrench in pushes.items():
                piece.actor.add_force_torque(*wrench)
            self.guides.move(substep)
            self.joints.exert()
            if substep == last and self.is_watched:
                self.before = {piece: piece.state() for piece in self.masses}
            self.system.step()
        self.pushed, self.patches, self.forces = pushes, None, None

    def _patches(self) -> list[Patch]:
        if self.patches is None:
            self.patches = patches_of(self.system, self.owners)
        return self.patches

    def _forces(self) -> Forces:
        if not self.forces:
            applied = {}
            for piece, mass in self.masses.items():
                force, torque = self.pushed.get(piece, (ZERO, ZERO))
                applied[piece] = add(force, scale(self.gravity, mass)), torque
            self.forces = Forces(self.joints, self.ties, self.before, applied, self._patches())
        return self.forces

    def contact_force(self, world: int, body: int) -> tuple[Vector, Vector]:
        normal = friction = ZERO
        for patch in self._patches():
            if sign := (patch.bodies[0] == body) - (patch.bodies[1] == body):
                normal = add(normal, scale(patch.normal, sign * patch.load))
        for touch in self.touches(world):
            if sign := (touch.bodies[0] == body) - (touch.bodies[1] == body):
                friction = add(friction, scale(touch.friction, sign))
        return normal, friction

    def touches(self, world: int) -> Iterator[Touch]:
        return self._forces().touches() if self.before and self._patches() else iter(())

    def close(self) -> None:
        # The engine takes new scales only after every object of its old ones is freed.
        vars(self).clear()


ENGINE = PhysxModel
