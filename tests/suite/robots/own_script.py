"""Loads and steps a model as its owner's script would, and prints signals by their study's names.

The argument is JSON: file, steps, dt, keyframe, control by actuator, and flags to disable.
"""

import json
import math
import sys


def named(name, fields, values):
    plain = "".join(c if c.isalnum() else "_" for c in name)
    return {f"m.{plain}.{field}": float(x) for field, x in zip(fields.split(), values, strict=True)}


def moments(axes, principal):
    return [sum(axes[3 * i + k] ** 2 * principal[k] for k in range(3)) for i in range(3)]


def of_mujoco(request):
    import mujoco
    import numpy as np

    model = mujoco.MjModel.from_xml_path(request["file"])
    model.opt.timestep = request["dt"]
    for flag in request["flags"]:
        model.opt.disableflags |= int(getattr(mujoco.mjtDisableBit, f"mjDSBL_{flag.upper()}"))
    data = mujoco.MjData(model)
    if request["keyframe"]:
        mujoco.mj_resetDataKeyframe(model, data, model.key(request["keyframe"]).id)
    names = [model.actuator(i).name or f"actuator{i}" for i in range(model.nu)]
    control = request["control"]
    if control is None:
        control = {name: 0.05 * math.sin(1 + i) for i, name in enumerate(names)}
    for name, value in control.items():
        data.ctrl[names.index(name)] = value
    bodies = {i: model.body(i).name or f"body{i}" for i in range(1, model.nbody)}
    bodies = {i: name for i, name in bodies.items() if model.body_mass[i] > 0}
    start, end, axes = {}, {}, np.zeros(9)
    mujoco.mj_kinematics(model, data)
    for i, name in bodies.items():
        mujoco.mju_quat2Mat(axes, model.body_iquat[i])
        start |= named(name, "mass", [model.body_mass[i]])
        start |= named(name, "ixx iyy izz", moments(axes, model.body_inertia[i]))
        start |= named(name, "x y z qw qx qy qz", [*data.xipos[i], *data.xquat[i]])
    for _ in range(request["steps"]):
        mujoco.mj_step(model, data)
    mujoco.mj_kinematics(model, data)
    for i, name in bodies.items():
        end |= named(name, "x y z", data.xipos[i])
    return {"start": start, "end": end, "control": control}


def of_bullet(request):
    import pybullet as p

    p.connect(p.DIRECT)
    body = p.loadURDF(request["file"], flags=p.URDF_USE_INERTIA_FROM_FILE)
    links = range(p.getNumJoints(body))
    names = {-1: p.getBodyInfo(body)[0], **{i: p.getJointInfo(body, i)[12] for i in links}}
    names = {i: name.decode() for i, name in names.items() if p.getDynamicsInfo(body, i)[0] > 0}

    def place(i):
        if i < 0:
            return p.getBasePositionAndOrientation(body)[0]
        return p.getLinkState(body, i, computeForwardKinematics=1)[0]

    start, end = {}, {}
    for i, name in names.items():
        mass, _, principal, _, axes, *_ = p.getDynamicsInfo(body, i)
        start |= named(name, "mass x y z", [mass, *place(i)])
        start |= named(name, "ixx iyy izz", moments(p.getMatrixFromQuaternion(axes), principal))
    p.setGravity(0, 0, -9.81)
    p.setTimeStep(request["dt"])
    p.changeDynamics(body, -1, linearDamping=0, angularDamping=0)
    joints = {p.getJointInfo(body, i)[1].decode(): i for i in links}
    for i in links:
        p.setJointMotorControl2(body, i, p.VELOCITY_CONTROL, force=0)
    control = request["control"] or {}
    for _ in range(request["steps"]):
        for name, effort in control.items():
            p.setJointMotorControl2(body, joints[name], p.TORQUE_CONTROL, force=effort)
        p.stepSimulation()
    for i, name in names.items():
        end |= named(name, "x y z", place(i))
    return {"start": start, "end": end, "control": control}


if __name__ == "__main__":
    given = json.loads(sys.argv[1])
    with open("expected.json", "w", encoding="utf-8") as file:
        json.dump((of_bullet if given["file"].endswith(".urdf") else of_mujoco)(given), file)
