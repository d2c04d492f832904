<!-- A four-bar that is closed by connect, and bodies that welds hold. -->
<mujoco>
  <compiler angle="radian"/>
  <option integrator="implicitfast"/>
  <default>
    <geom type="capsule" size="0.01" contype="0" conaffinity="0"/>
    <joint axis="0 1 0"/>
    <equality solref="0.0005 1" solimp="0.9999 0.9999 0.001"/>
  </default>
  <worldbody>
    <site name="hook" pos="0 0.5 0"/>
    <body name="crank"><joint name="crank"/><geom fromto="0 0 0 0.1 0 -0.1"/>
      <body name="coupler" pos="0.1 0 -0.1"><joint name="knee"/><geom fromto="0 0 0 0.3 0 0"/></body>
    </body>
    <body name="rocker" pos="0.3 0 0"><joint name="rocker"/><geom fromto="0 0 0 0.1 0 -0.1"/></body>
    <body name="weight" pos="0.25 0 -0.15" euler="0.3 0 0"><freejoint/><geom type="box" size="0.02 0.03 0.01"/></body>
    <body name="bob" pos="0.1 0.5 0"><freejoint/><geom type="sphere" size="0.03"/><site name="eye" pos="-0.1 0 0"/></body>
  </worldbody>
  <equality>
    <connect body1="coupler" body2="rocker" anchor="0.3 0 0"/>
    <weld body1="coupler" body2="weight"/>
    <connect site1="hook" site2="eye"/>
    <weld body1="bob" active="false"/>
  </equality>
</mujoco>
