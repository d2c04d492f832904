"""Loads a user's own URDF with PyBullet's loader, and finds the scene's bodies and joints in it."""

import tempfile
from pathlib import Path

import pybullet

from .model import Expression, Json, Script, Unsupported
from .vectors import w_last

Place = tuple[int, int]

# The start of a native script, which has to write the file before it can load it.
WRITE = """
import atexit, os, tempfile

def written(text):
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".urdf", delete=False) as file:
        file.write(text)
    atexit.register(os.remove, file.name)
    return file.name
"""


def load(script: Script, model: Json, options: Json) -> tuple[dict[int, Place], dict[int, Place]]:
    """Gives the multibody and the link of each of its bodies, and those of each of its joints."""
    flags = pybullet.URDF_USE_INERTIA_FROM_FILE if options["urdf_inertia"] == "file" else 0
    flags |= pybullet.URDF_USE_SELF_COLLISION if model["self_collision"] else 0
    if 'type="floating"' in model["text"]:
        raise Unsupported("PyBullet's loader has no floating joints")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.urdf")
        path.write_text(model["text"], encoding="utf-8")
        multibody = script(
            "loadURDF",
            fileName=Expression(str(path), f"written({model['text']!r})"),
            basePosition=model["position"],
            baseOrientation=w_last(model["orientation"]),
            useFixedBase=model["fixed"],
            flags=flags,
        )
    infos = [
        script.unrecorded("getJointInfo", multibody, link)
        for link in range(script.unrecorded("getNumJoints", multibody))
    ]
    damping = {"linearDamping": options["urdf_damping"], "angularDamping": options["urdf_damping"]}
    script("changeDynamics", multibody, -1, **damping, maxJointVelocity=1e30)
    for link, _, kind, *_ in infos:
        release(script, (multibody, link), kind)
    links = {info[12].decode(): info[0] for info in infos}
    joints = {info[1].decode(): info[0] for info in infos}
    return (
        {own["body"]: (multibody, links.get(own["name"], -1)) for own in model["bodies"]},
        {own["joint"]: (multibody, joints[own["name"]]) for own in model["joints"] if own["name"]},
    )


def release(script: Script, place: Place, kind: int) -> None:
    """Every joint comes with a motor that brakes it."""
    if kind == pybullet.JOINT_SPHERICAL:
        control = (*place, pybullet.POSITION_CONTROL, [0.0, 0.0, 0.0, 1.0])
        script("setJointMotorControlMultiDof", *control, force=(0.0, 0.0, 0.0))
    elif kind in (pybullet.JOINT_REVOLUTE, pybullet.JOINT_PRISMATIC):
        script("setJointMotorControl2", *place, pybullet.VELOCITY_CONTROL, force=0)
