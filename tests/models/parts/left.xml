<mujocoinclude>
  <body name="left_driver" pos="0 0.03 0.06">
    <joint name="left_driver" class="driver"/><geom fromto="0 0 0 0 0.03 0.03"/>
  </body>
  <body name="left_spring" pos="0 0.01 0.06">
    <joint name="left_spring" class="spring"/><geom fromto="0 0 0 0 0.03 0.03"/>
    <body name="left_finger" pos="0 0.03 0.03">
      <joint name="left_finger"/><geom fromto="0 0 0 0 0.02 0"/>
      <body name="left_pad" pos="0 -0.002 0.03">
        <inertial mass="0.004" pos="0 0 0" diaginertia="4e-7 3e-7 2e-7"/>
        <geom name="left_tip" class="pad" pos="0 0 0.008" friction="0.7"/>
        <geom name="left_heel" class="pad" pos="0 0 -0.008" friction="0.6"/>
        <body name="left_skin"><geom class="pad" contype="0" conaffinity="0"/></body>
      </body>
    </body>
  </body>
</mujocoinclude>
