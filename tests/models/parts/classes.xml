<mujocoinclude>
  <default>
    <geom density="700" friction="0.7 0.02"/>
    <joint damping="0.002"/>
    <default class="limb">
      <geom type="capsule" size="0.02 0.1"/>
      <joint axis="0 1 0" armature="0.001"/>
      <default class="offset"><geom pos="0.01 0 0" euler="0 20 0"/></default>
      <default class="thin"><geom size="0.01"/><joint stiffness="0.3" springref="20"/></default>
    </default>
    <default class="small"><mesh scale="0.001 0.001 0.001"/></default>
  </default>
</mujocoinclude>
