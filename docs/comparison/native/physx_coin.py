"""rocking, "It keeps its tilt": a coin, as sapien's own cylinder, that wobbles at 60°."""

import math

import sapien

RADIUS, HALF, TILT = 0.04, 1e-4, math.radians(60)
sin, cos = math.sin(TILT), math.cos(TILT)
rate = math.sqrt(4 * 9.81 / (RADIUS * sin))

sapien.physx.set_body_config(sleep_threshold=0.0)
scene = sapien.Scene([sapien.physx.PhysxCpuSystem()])
scene.set_timestep(1 / 2000)
grippy = sapien.physx.PhysxMaterial(1.0, 1.0, 0.0)
scene.add_ground(0.0, render=False, material=grippy)
builder = scene.create_actor_builder()
upright = sapien.Pose(q=[math.sqrt(0.5), 0.0, -math.sqrt(0.5), 0.0])
builder.add_cylinder_collision(upright, radius=RADIUS, half_length=HALF, material=grippy)
coin = builder.build()
leaning = [math.cos(TILT / 2), 0.0, math.sin(TILT / 2), 0.0]
coin.pose = sapien.Pose([0.0, 0.0, RADIUS * sin + HALF * cos], leaning)
body = coin.components[0]
body.angular_damping = 0.0
body.linear_velocity = [0.0, rate * sin * HALF, 0.0]
body.angular_velocity = [-rate * sin * cos, 0.0, rate * sin**2]
tilts = []
for _ in range(2000):
    scene.step()
    tilts.append(2 * math.asin(min(math.hypot(*coin.pose.q[1:3]), 1.0)))
print(f"it loses {TILT - sum(tilts[1000:]) / 1000:.2f} rad")
