// What to look at, from where, and the projection onto the canvas.

import { clearView, directions } from "./sight.js";
import { Bounds, along, dot, sub, times } from "./vector.js";
import { boundsOf } from "./world.js";

/** The tangent of half the field of view, across the shorter side. */
const LENS = 0.22;
/** How far from the middle of the view the corners of what it shows may lie. */
const FILLED = 0.5;
const SAMPLED_INSTANTS = 24;
/** A journey this many times the size of what moves is followed, not shown whole. */
const LONG_JOURNEY = 32;
/** A world that goes this many times its size away has blown up, and must not take the view along. */
const RUNAWAY = 1e5;

/** What the variants have in common: the space that they use, and a good first view of it. */
export function survey(worlds, magnify) {
  const [journey, scenery] = [new Bounds(), new Bounds()];
  let size = 0;
  for (const world of worlds) {
    const start = world.at(0, magnify);
    const free = start.solids.filter((solid) => !solid.body.fixed).map(({ body }) => body.radius);
    size = Math.max(size, ...free, start.softs.length ? boundsOf(start).radius : 0);
    for (let instant = 0; instant <= SAMPLED_INSTANTS; instant++) {
      const state = world.at((world.duration * instant) / SAMPLED_INSTANTS, magnify);
      const now = boundsOf(state);
      scenery.join(boundsOf(state, true));
      if (now.radius < RUNAWAY * (size || 1)) journey.join(now);
    }
  }
  if (journey.isEmpty) journey.join(scenery.isEmpty ? new Bounds().hold([0, 0, 0]) : scenery);
  size ||= journey.radius / 10 || 0.1;
  const floor = new Bounds().join(journey).join(scenery);
  // What moves, or has a shape of its own as a bowl has, is shown whole even if it is rather large.
  const driven = worlds.some(({ bodies }) => bodies.some((body) => body.fixed && body.track));
  const shaped = worlds[0].bodies.some(({ fixed, parts }) => fixed && parts.some(({ form }) => form.given));
  const whole = floor.radius < Math.max(3 * journey.radius, (driven || shaped ? 16 : 7) * size);
  const bounds = new Bounds().join(whole ? floor : journey);
  // A lone shape needs room around it to be read. A soft body or a mechanism needs its details large.
  const [{ softs, joints, free }] = worlds;
  const isIntricate = softs.length || joints.length || free.some(({ parts }) => parts.length > 1);
  const room = isIntricate ? [1.1, 0.8, 0.5] : [2.2, 1.5, 1];
  bounds.hold(journey.centre, times(room, size));
  const [x, y, z] = journey.half;
  const spreadsOut = Math.min(x, y) > 3 * z;
  const isHeld = worlds.some((world) => world.isHeld);
  const yaw = y > 3 * x ? -0.4 : -Math.PI / 2 + 0.35;
  return {
    bounds,
    size,
    // What hangs from a joint must not seem to touch a floor that is not there.
    lowest: Math.min(floor.low[2], journey.low[2] - (isHeld ? 0.15 * journey.radius : 0)),
    follow: !isHeld && journey.radius > LONG_JOURNEY * size,
    ...clearView(worlds, magnify, { yaw, pitch: spreadsOut ? 0.7 : 0.38 }),
  };
}

export class Camera {
  /** Fits `bounds` into `viewport` as seen from the `first` view, so that orbiting does not zoom. */
  constructor(bounds, viewport, first, orbit) {
    Object.assign(this, directions(orbit), { viewport, bounds });
    this.focal = Math.min(viewport.width, viewport.height) / 2 / LENS;
    const { back, right, up } = directions(first);
    const needed = (corner) => {
      const across = Math.abs(dot(corner, right)) / viewport.width;
      const down = Math.abs(dot(corner, up)) / viewport.height;
      return dot(corner, back) + (Math.max(across, down) * this.focal) / FILLED;
    };
    const corners = [0, 1, 2, 3, 4, 5, 6, 7].map((n) => bounds.half.map((h, axis) => (n >> axis & 1 ? h : -h)));
    this.distance = Math.max(...corners.map(needed)) / orbit.zoom;
    this.eye = along(bounds.centre, this.back, this.distance);
    this.forward = times(this.back, -1);
    this.near = this.distance * 0.02;
    this.nearPlane = dot(this.eye, this.forward) + this.near;
  }

  /** Half the width of what shows at the target, m. */
  get span() {
    return (this.distance * Math.max(this.viewport.width, this.viewport.height)) / 2 / this.focal;
  }

  sees(point) {
    return dot(point, this.forward) >= this.nearPlane;
  }

  /** Whether a point lies inside the picture. */
  shows(point) {
    const [[left, top], { x, y, width, height }] = [this.project(point), this.viewport];
    return this.sees(point) && left >= x && left <= x + width && top >= y && top <= y + height;
  }

  faces({ polygon, normal }) {
    return dot(normal, sub(this.eye, polygon[0])) > 0;
  }

  /** Pixels to a metre at this point. */
  scaleAt(point) {
    return this.focal / dot(sub(point, this.eye), this.forward);
  }

  project(point) {
    const { x, y, width, height } = this.viewport;
    const [offset, scale] = [sub(point, this.eye), this.scaleAt(point)];
    return [
      x + width / 2 + scale * dot(offset, this.right),
      y + height / 2 - scale * dot(offset, this.up),
    ];
  }
}
