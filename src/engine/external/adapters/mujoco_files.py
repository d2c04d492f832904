"""Compiles and starts a scene whose models are users' own MJCF files."""

from typing import Any
from xml.etree.ElementTree import Element, SubElement

import mujoco
import numpy as np

from . import mjcf, mjcf_files
from .linkage import Linkage
from .mjcf_bodies import Bodies, geom_name, prefix
from .mjcf_shapes import numbers
from .model import Json, State, Unsupported, touching_pairs
from .mujoco_contacts import contact_law
from .vectors import add, compose, rotate

FREE = int(mujoco.mjtJoint.mjJNT_FREE)


class Files:
    """The files as they are, or else with the study's bodies and each other in the first."""

    def __init__(self, scene: Json, linkage: Linkage, options: Json) -> None:
        self.scene, self.linkage = scene, linkage
        self.roots = [mjcf_files.changed(model, scene, options) for model in scene["models"]]
        root = self.roots[0]
        self.added: Bodies | None = None
        mjcf.sense_joint_forces(root, scene)
        self.alone = [mujoco.MjModel.from_xml_string(mjcf_files.text_of(own)) for own in self.roots]
        self.model = self.alone[0]
        things = (*scene["bodies"], *scene["joints"])
        is_alone = all(own.get("model") is scene["models"][0] for own in things)
        if not is_alone or scene["paired"] or scene["excluded"]:
            for own, alone, model in zip(self.roots, self.alone, scene["models"], strict=True):
                mjcf_files.make_room(own, alone, model, linkage)
            self.added = mjcf_files.add_study(root, scene, linkage, options)
            self._compile()
            self._add_pairs(root, options)
            self._compile()

    def _compile(self) -> None:
        texts = [mjcf_files.text_of(root) for root in self.roots]
        if len(texts) == 1:
            self.model = mujoco.MjModel.from_xml_string(texts[0])
            return
        if not hasattr(mujoco.MjSpec, "attach"):
            raise Unsupported("several MJCF files in one scene need MuJoCo 3.3 or later")
        self.spec = mujoco.MjSpec.from_string(texts[0])
        for model, text in zip(self.scene["models"][1:], texts[1:], strict=True):
            name, frame = prefix(self.scene, model), self.spec.worldbody.add_frame()
            self.spec.attach(mujoco.MjSpec.from_string(text), prefix=name, frame=frame)
        self.model = self.spec.compile()

    def native(self) -> str:
        mjcf_files.add_note(self.roots[0], self.scene)
        return (
            mjcf_files.text_of(self.roots[0]) if len(self.roots) == 1 else str(self.spec.to_xml())
        )

    def _add_pairs(self, root: Element, options: Json) -> None:
        """Gives the study's own contacts their surfaces, where MuJoCo's rule would give another."""
        scene, model, contact = self.scene, self.model, SubElement(root, "contact")
        for a, b, surface in touching_pairs(scene):
            owners = [scene["bodies"][body].get("model") for body, _ in (a, b)]
            is_paired = [a[0], b[0]] in scene["paired"]
            if owners[0] and owners[0] is owners[1] and not is_paired:
                continue
            names = [geom_name(scene, *a), geom_name(scene, *b)]
            geoms = [model.geom(name).id for name in names]
            condim, slide, spin, roll = mjcf.contact_law(surface, options)
            is_filtered = is_paired or self._are_relatives(*model.geom_bodyid[geoms])
            if is_filtered or contact_law(model, *geoms) != [slide, spin, roll]:
                deciding = [
                    g for g in geoms if model.geom_priority[g] == model.geom_priority[geoms].max()
                ]
                own = {
                    "class": mjcf_files.CLASS,
                    "geom1": names[0],
                    "geom2": names[1],
                    "condim": condim,
                }
                own["friction"] = numbers([slide, slide, spin, roll, roll])
                own["margin"] = numbers([model.geom_margin[geoms].sum()])
                own["solref"] = numbers(model.geom_solref[deciding].mean(axis=0))
                own["solimp"] = numbers(model.geom_solimp[deciding].mean(axis=0))
                SubElement(contact, "pair", own)

    def _are_relatives(self, a: int, b: int) -> bool:
        """Whether MuJoCo would skip them as parent and child, which is meant for a file's own."""
        groups = self.model.body_weldid[[a, b]]
        above = self.model.body_weldid[self.model.body_parentid[groups]]
        return bool((groups.all() and (above[::-1] == groups).any()) or groups[0] == groups[1])

    def start(self, data: Any) -> dict[int, Any]:
        """Puts the state at the start into `data`. Gives the view of `ctrl` for each control."""
        model, inputs = self.model, {}
        added = self.added.names() if self.added else set()
        joints = (
            own for own in range(model.njnt) if model.body(model.jnt_bodyid[own]).name not in added
        )
        motors = (
            own
            for own in range(len(model.actuator_actnum))
            if model.actuator(own).name not in added
        )
        mocaps = (own for own in range(model.nbody) if model.body_mocapid[own] >= 0)
        mocaps = (own for own in mocaps if model.body(own).name not in added)
        for entry, alone in zip(self.scene["models"], self.alone, strict=True):
            state = _at_keyframe(alone, entry)
            for joint in range(alone.njnt):
                ours, theirs = data.joint(next(joints)), state.joint(joint)
                ours.qpos[:], ours.qvel[:] = theirs.qpos, theirs.qvel
            for motor in range(len(alone.actuator_actnum)):
                own = next(motors)
                data.actuator(own).ctrl[:] = state.actuator(motor).ctrl
                if (count := alone.actuator_actnum[motor]) > 0:
                    to, source = model.actuator_actadr[own], alone.actuator_actadr[motor]
                    data.act[to : to + count] = state.act[source : source + count]
            for mocap in range(alone.nmocap):
                own = model.body_mocapid[next(mocaps)]
                data.mocap_pos[own], data.mocap_quat[own] = (
                    state.mocap_pos[mocap],
                    state.mocap_quat[mocap],
                )
            for moved in (own for own in entry["joints"] if own["is_given"]):
                data.joint(prefix(self.scene, entry) + moved["name"]).qpos[0] = moved["start"]
            for control in entry["controls"]:
                name = prefix(self.scene, entry) + control["actuator"]
                inputs[control["index"]] = data.actuator(name).ctrl
                if control["is_given"]:
                    inputs[control["index"]][0] = control["value"]
        if self.added:
            self._start_study(data, self.added)
        return inputs

    def _start_study(self, data: Any, added: Bodies) -> None:
        model = self.model
        for name, rates in added.rates.items():
            first = model.body_dofadr[model.body(name).id]
            data.qvel[first : first + len(rates)] = rates
        for name, control in added.controls.items():
            data.actuator(name).ctrl[0] = control
        # The compiler closes a loop in the file's own pose, which a keyframe may have left.
        mujoco.mj_kinematics(model, data)
        names = added.names()
        for own in map(model.equality, range(model.neq)):
            if own.name in names:
                ends = (own.obj1id[0], own.obj2id[0])
                first, second = (State(data.xpos[end], data.xquat[end], (), ()) for end in ends)
                if own.type[0] == mujoco.mjtEq.mjEQ_WELD:
                    own.data[3:6], own.data[6:10] = first.pose(second)
                else:
                    own.data[3:6] = second.point(first.place(own.data[:3]))


def _at_keyframe(alone: Any, entry: Json) -> Any:
    """The state of one file. A keyframe places free and mocap bodies in the file's own axes."""
    state = mujoco.MjData(alone)
    if entry["keyframe"] is None:
        return state
    mujoco.mj_resetDataKeyframe(alone, state, alone.key(entry["keyframe"]).id)
    place, turn = entry["position"], entry["orientation"]
    if any(place) or any(turn[1:]):
        for joint in (state.joint(own) for own in range(alone.njnt) if alone.jnt_type[own] == FREE):
            first = alone.jnt_qposadr[joint.id]
            # A key without `qpos` has the compiled one, which is in its place already.
            if not np.array_equal(joint.qpos, alone.qpos0[first : first + 7]):
                joint.qpos[:] = (
                    *add(place, rotate(turn, joint.qpos[:3])),
                    *compose(turn, joint.qpos[3:]),
                )
            joint.qvel[:3] = rotate(turn, joint.qvel[:3])
        for body in (own for own in map(alone.body, range(alone.nbody)) if own.mocapid[0] >= 0):
            position, orientation = (
                state.mocap_pos[body.mocapid[0]],
                state.mocap_quat[body.mocapid[0]],
            )
            if not np.array_equal(position, body.pos):
                position[:] = add(place, rotate(turn, position))
            if not np.array_equal(orientation, body.quat):
                orientation[:] = compose(turn, orientation)
    return state
