<!-- Every way to give a pose, a shape and a mass -- in degrees. -->
<mujoco>
  <compiler eulerseq="zXy" meshdir="meshes"/>
  <option timestep="0.001" gravity="0.5 0 -9"/>
  <include file="parts/classes.xml"/>
  <asset>
    <mesh class="small" file="bracket.obj"/>
    <mesh name="exact" file="bracket.obj" scale="0.002 -0.001 0.001" inertia="exact"/>
    <mesh name="convex" class="small" file="bracket.obj" inertia="convex" refpos="5 1 0" refquat="1 0.2 0 0.4"/>
    <mesh name="shell" class="small" file="bracket.obj" inertia="shell"/>
    <mesh name="wedge" vertex="0 0 0  0.1 0 0  0 0.05 0  0 0 0.07  0.01 0.01 0.01"/>
  </asset>
  <worldbody>
    <body name="upper" pos="0 0 1" euler="10 20 30" childclass="limb">
      <joint name="shoulder" ref="15" range="-170 170"/>
      <joint name="roll" axis="1 0 0" pos="0 0 0.03"/>
      <geom class="offset" quat="1 0.3 0 0"/>
      <geom class="offset" zaxis="0 1 1"/>
      <geom class="thin" axisangle="1 2 3 40"/>
      <geom class="main" type="box" size="0.01" fromto="0 0 0 0.1 0.05 -0.1"/>
      <geom class="main" type="ellipsoid" size="0.01 0.02 0.03" zaxis="1 0 1" contype="0" conaffinity="0" mass="0.2"/>
      <body name="lower" pos="0.05 0 -0.25" axisangle="0 0 1 25" gravcomp="0.5">
        <joint name="elbow" class="thin"/>
        <frame pos="0 0.02 0" euler="0 30 0" childclass="thin">
          <geom type="cylinder" fromto="0 0 0 0 0 -0.15"/>
          <frame zaxis="0 0 -1"><geom type="sphere" pos="0 0 0.1"/></frame>
          <include file="parts/tip.xml"/>
        </frame>
      </body>
    </body>
    <body name="cart" pos="1 0 1">
      <joint name="x" type="slide" axis="1 0 1"/>
      <joint name="y" type="slide" axis="0 1 0" ref="0.1"/>
      <joint name="swivel" type="ball" armature="0.0001"/>
      <inertial pos="0.01 0.02 0.03" mass="2" fullinertia="0.02 0.03 0.04 0.001 0.002 -0.003"/>
      <geom size="0.05"/>
      <body name="load" pos="0 0.1 0" quat="0 1 1 0">
        <inertial pos="0 0 0.05" euler="5 10 15" mass="0.5" diaginertia="0.001 0.002 0.0025"/>
      </body>
    </body>
    <body name="rock" pos="2 0 1">
      <freejoint/>
      <geom type="mesh" mesh="exact" pos="0.1 0 0"/>
      <geom type="mesh" mesh="convex" euler="0 45 0"/>
      <geom type="mesh" mesh="shell" density="3" pos="0 0.1 0"/>
      <geom type="mesh" mesh="wedge" pos="0 0 0.1" mass="0.1"/>
    </body>
  </worldbody>
  <keyframe>
    <key name="thrown" qpos="0.5 -0.3 0.7  0.9 0.1 0.2 0.3  0.1 0.2  0.8 0 0.6 0  2 0.5 1.2 0.5 0.5 0.1 0.7"
      qvel="1 -1 0.5  0.3 0.2 -2  0.1 -0.2  1 2 0.5  0.3 0 2 1 -3 2"/>
  </keyframe>
</mujoco>
