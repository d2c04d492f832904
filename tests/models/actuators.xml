<!-- Each kind of actuator and tendon, on pendulums that do not touch. -->
<mujoco>
  <compiler angle="radian"/>
  <option integrator="implicitfast"/>
  <default>
    <geom type="capsule" fromto="0 0 0 0.2 0 0" size="0.02" contype="0" conaffinity="0"/>
    <joint axis="0 1 0" damping="0.01"/>
    <equality solref="0.0005 1" solimp="0.9999 0.9999 0.001"/>
    <default class="servo"><general biastype="affine" gainprm="8" biasprm="0 -8 -0.3" forcerange="-0.5 0.4"/></default>
  </default>
  <worldbody>
    <body name="a"><joint name="a"/><geom/>
      <body name="b" pos="0.2 0 0"><joint name="b" range="-2 1.5"/><geom/></body>
    </body>
    <body name="c" pos="0 0.1 0"><joint name="c" ref="0.2"/><geom/></body>
    <body name="d" pos="0 0.2 0"><joint name="d" actuatorfrcrange="-0.3 0.2"/><geom/></body>
    <body name="e" pos="0 0.3 0"><joint name="e"/><geom/>
      <body name="f" pos="0.2 0 0"><joint name="f"/><geom/></body>
    </body>
    <body name="g" pos="0 0.4 0"><joint name="g" type="slide" axis="1 0 0"/><geom/></body>
    <body name="h" pos="0 0.5 0"><joint name="h" type="slide" axis="0 0 1"/><geom/></body>
    <body name="k" pos="0 0.6 0"><joint name="k"/><geom/></body>
    <body name="l" pos="0 0.7 0"><joint name="l"/><geom/></body>
  </worldbody>
  <tendon>
    <fixed name="wrist" stiffness="2" damping="0.05" springlength="0.1"><joint joint="e" coef="1"/><joint joint="f" coef="-0.5"/></fixed>
    <fixed name="split"><joint joint="g" coef="0.5"/><joint joint="h" coef="0.5"/></fixed>
    <fixed name="sum"><joint joint="k" coef="1"/><joint joint="l" coef="2"/></fixed>
  </tendon>
  <equality><joint joint1="g" joint2="h" polycoef="0 2 0 0 0"/></equality>
  <actuator>
    <motor name="motor" joint="a" gear="2" ctrlrange="-0.3 1"/>
    <velocity name="velocity" joint="a" kv="0.2"/>
    <position name="position" joint="b" kp="3" dampratio="0.7" inheritrange="0.5"/>
    <general name="affine" class="servo" joint="c" gear="-1.5"/>
    <position name="bounded" joint="d" kp="5" kv="0.1"/>
    <motor name="push" joint="d" forcerange="-0.1 0.1"/>
    <motor name="pull" tendon="wrist"/>
    <general name="grip" tendon="split" gainprm="0.3" biastype="affine" biasprm="0.5 -100 -10" forcerange="-5 5"/>
    <position name="differential" tendon="sum" kp="4" kv="0.05"/>
    <damper name="brake" joint="k" kv="0.1" ctrlrange="0 2"/>
  </actuator>
  <keyframe><key name="home" qpos="0.1 0.2 0.3 0.4 0.5 0.6 0.02 0.01 0.2 -0.1" ctrl="0 0 0.4 0 0 0 0 0 0 1"/></keyframe>
</mujoco>
