<mujoco>
  <body name="tip-1" pos="0 0 -0.2" xyaxes="1 1 0 -1 2 1">
    <joint name="wrist" class="limb" type="ball" pos="0 0.01 0.02"/>
    <geom type="mesh" mesh="bracket"/>
    <body name="p3" pos="0.05 0 0"/>
  </body>
</mujoco>
