<!-- A gripper built as those of real robots are: each finger is a four-bar that connect closes, an equality ties
     the two drivers, and one affine actuator pulls a fixed tendon. -->
<mujoco model="hand">
  <compiler angle="radian"/>
  <option cone="elliptic" impratio="10"/>
  <default>
    <joint axis="1 0 0" armature="0.001"/>
    <geom type="capsule" size="0.003" density="2700"/>
    <equality solref="0.005 1" solimp="0.99 0.999 0.001"/>
    <default class="driver"><joint range="-0.2 1" armature="0.004" damping="0.2"/></default>
    <default class="spring"><joint stiffness="0.04" springref="-1" damping="0.002"/></default>
    <default class="pad"><geom type="box" size="0.01 0.002 0.008" mass="0" priority="1" solref="0.005 1"/></default>
  </default>
  <worldbody>
    <body name="base">
      <geom type="box" size="0.02 0.02 0.02" pos="0 0 0.02"/>
      <include file="parts/right.xml"/>
      <frame euler="0 0 3.141592653589793"><include file="parts/left.xml"/></frame>
    </body>
    <body name="block" pos="0 0 0.12">
      <freejoint/><geom name="block" type="box" size="0.015 0.036 0.02" mass="0.3" friction="1.2"/>
    </body>
  </worldbody>
  <contact>
    <exclude body1="right_driver" body2="right_finger"/><exclude body1="left_driver" body2="left_finger"/>
  </contact>
  <tendon>
    <fixed name="both"><joint joint="right_driver" coef="0.5"/><joint joint="left_driver" coef="0.5"/></fixed>
  </tendon>
  <equality>
    <connect anchor="0 0.02 0" body1="right_finger" body2="right_driver"/>
    <connect anchor="0 0.02 0" body1="left_finger" body2="left_driver"/>
    <joint joint1="right_driver" joint2="left_driver"/>
  </equality>
  <actuator>
    <general name="fingers" tendon="both" biastype="affine" gainprm="0.5" biasprm="0 -50 -2" ctrlrange="0 100" forcerange="-2 2"/>
  </actuator>
</mujoco>
