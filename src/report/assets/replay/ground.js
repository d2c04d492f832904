// The planes, as the pieces of them that are drawn.

import { AXES, along, clipped, cross, dot, sub, tangents, times, unit } from "./vector.js";

/** The share of its nearness that a plane keeps, so that a face that lies in it shows. */
const FLUSH = 1 - 1e-5;
/** The same for a floor that the scene does not have. It must hide nothing. */
const BACKDROP = 1e-6;

/** The rectangle of a plane under the middle of `bounds`, anticlockwise. */
function square({ normal, position }, bounds, halfSide) {
  const centre = along(bounds.centre, normal, dot(sub(position, bounds.centre), normal));
  const [u, v] = tangents(normal).map((axis) => times(axis, halfSide(axis)));
  return [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([a, b]) => along(along(centre, u, a), v, b));
}

/** A floor reaches past the view. A wall is only a little higher than what happens before it. */
function planePiece(plane, planes, { bounds, span }) {
  const wide = (axis) => plane.normal[2] > 0.3 || Math.abs(axis[2]) < 0.5;
  let polygon = square(plane, bounds, (axis) => (wide(axis) ? span * 5 : bounds.reach(axis) + bounds.radius * 0.15));
  for (const other of planes.filter((each) => each !== plane)) {
    polygon = clipped(polygon, other.normal, dot(other.normal, other.position) - bounds.radius * 1e-6);
  }
  return { polygon, normal: plane.normal, plane, isHazy: true, yields: FLUSH, rim: planes.length > 1 ? 0.25 : 0 };
}

function backdropAt(z, camera) {
  const floor = { body: { belt: [0, 0, 0] }, position: [0, 0, z], axes: AXES, normal: AXES[2] };
  return { ...planePiece(floor, [], camera), yields: BACKDROP };
}

/** The piece of a plane that lies under what happens. */
export function patchOf(plane, { bounds }) {
  return square(plane, bounds, (axis) => bounds.reach(axis) + bounds.radius * 0.1);
}

/** An endless slope would fill the view and look level, so a piece of it stands on a floor. */
function wedge(plane, camera) {
  const top = patchOf(plane, camera);
  const foot = Math.min(...top.map((corner) => corner[2]));
  const sides = top.map((a, index) => {
    const b = top[(index + 1) % 4];
    return { polygon: [a, b, [b[0], b[1], foot], [a[0], a[1], foot]], normal: unit(cross(sub(b, a), AXES[2])) };
  });
  const faces = [...sides, { polygon: top, normal: plane.normal, plane }].filter((face) => camera.faces(face));
  return [backdropAt(foot, camera), ...faces.map((face) => ({ ...face, isHazy: false, yields: FLUSH, rim: 0.3 }))];
}

/**
 * The pieces of these planes, or without one a floor at the height `lowest`. Each has a `polygon` and its `normal`,
 * the `plane` whose grid it shows if any, the alpha of its `rim`, and `isHazy` and `yields` as a finish has them.
 */
export function groundOf(planes, camera, lowest) {
  if (!planes.length) return [backdropAt(lowest, camera)];
  const upright = planes[0].normal[2];
  if (planes.length === 1 && upright > 0.2 && upright < 0.9999) return wedge(planes[0], camera);
  return planes.map((plane) => planePiece(plane, planes, camera)).filter(({ polygon }) => polygon.length > 2);
}
