<?xml version="1.0"?>
<!-- An arm with a turned inertia, a massless link, a mesh in a package, a slide and a mimic joint. -->
<robot name="arm">
  <link name="base">
    <inertial><mass value="3"/><inertia ixx=".1" iyy=".1" izz=".1" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry><mesh filename="package://elsewhere/looks.dae"/></geometry></visual>
    <collision><geometry><box size=".4 .4 .1"/></geometry></collision>
    <contact><lateral_friction value="0.8"/></contact>
  </link>
  <link name="upper">
    <inertial>
      <origin xyz=".1 0 0" rpy=".1 .2 .3"/><mass value="1"/>
      <inertia ixx=".01" iyy=".02" izz=".025" ixy=".001" ixz="0" iyz="0"/>
    </inertial>
    <collision><geometry><mesh filename="package://models/meshes/bracket.obj" scale=".001 .001 .001"/></geometry></collision>
  </link>
  <link name="flange">
    <inertial><mass value="0"/><inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <link name="lower">
    <inertial><origin xyz=".1 0 0"/><mass value=".5"/><inertia ixx=".01" iyy=".01" izz=".01" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz=".1 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius=".02" length=".2"/></geometry></collision>
  </link>
  <link name="hand">
    <inertial><origin xyz=".1 0 0"/><mass value=".2"/><inertia ixx=".01" iyy=".01" izz=".01" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <link name="finger">
    <inertial><mass value=".1"/><inertia ixx=".001" iyy=".001" izz=".001" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="shoulder" type="revolute">
    <parent link="base"/><child link="upper"/><origin xyz="0 0 1" rpy="0 .2 0"/><axis xyz="0 1 0"/>
    <limit lower="-3" upper="3" effort="10" velocity="5"/><dynamics damping=".05" friction=".1"/>
  </joint>
  <joint name="mount" type="fixed"><parent link="upper"/><child link="flange"/><origin xyz=".2 0 0"/></joint>
  <joint name="elbow" type="continuous"><parent link="flange"/><child link="lower"/><axis xyz="0 1 0"/></joint>
  <joint name="wrist" type="revolute">
    <parent link="lower"/><child link="hand"/><origin xyz=".2 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-3" upper="3" effort="10" velocity="5"/><mimic joint="elbow" multiplier="-2" offset=".3"/>
  </joint>
  <joint name="slide" type="prismatic">
    <parent link="hand"/><child link="finger"/><origin xyz=".1 0 0"/><axis xyz="0 .6 .8"/>
    <limit lower="-1" upper="1" effort="10" velocity="5"/>
  </joint>
</robot>
