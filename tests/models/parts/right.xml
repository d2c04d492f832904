<mujocoinclude>
  <body name="right_driver" pos="0 0.03 0.06">
    <joint name="right_driver" class="driver"/><geom fromto="0 0 0 0 0.03 0.03"/>
  </body>
  <body name="right_spring" pos="0 0.01 0.06">
    <joint name="right_spring" class="spring"/><geom fromto="0 0 0 0 0.03 0.03"/>
    <body name="right_finger" pos="0 0.03 0.03">
      <joint name="right_finger"/><geom fromto="0 0 0 0 0.02 0"/>
      <body name="right_pad" pos="0 -0.002 0.03">
        <inertial mass="0.004" pos="0 0 0" diaginertia="4e-7 3e-7 2e-7"/>
        <geom name="right_tip" class="pad" pos="0 0 0.008" friction="0.7"/>
        <geom name="right_heel" class="pad" pos="0 0 -0.008" friction="0.6"/>
        <body name="right_skin"><geom class="pad" contype="0" conaffinity="0"/></body>
      </body>
    </body>
  </body>
</mujocoinclude>
