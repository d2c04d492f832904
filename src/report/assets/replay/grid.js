// The grid on what bodies stand on. It is fixed in the surface, so that it moves with a belt or a turntable.

import { penOf } from "./strokes.js";
import { along, clipped, dot, sub, tangents, times, turned } from "./vector.js";

/** The grid ends this many lines from the middle of the view. */
const GRID_LINES = 30;

/** The grid's pitch for this view: 1, 2 or 5 times a power of ten, m. */
export function gridPitch(camera) {
  const rough = camera.span / 4;
  const decade = 10 ** Math.floor(Math.log10(rough));
  return decade * [5, 2, 1].find((factor) => factor * decade <= rough * 1.000001);
}

export const gridPen = (theme, owner, isHazy) => penOf(theme.ink, 0.11, 1, { owner, isConfined: true, isHazy });

/** Draws the line in which a convex polygon meets the plane `dot(normal, p) = offset`. */
export function paintCut(strokes, polygon, normal, offset, pen) {
  const ends = [];
  for (let index = 0; index < polygon.length; index++) {
    const a = polygon[index], b = polygon[(index + 1) % polygon.length];
    const here = dot(a, normal) - offset, next = dot(b, normal) - offset;
    if (here > 0 !== next > 0) ends.push(along(a, sub(b, a), here / (here - next)));
  }
  if (ends.length > 1) strokes.line(ends[0], ends[1], pen);
}

/** A function that rules a convex polygon with lines across each of two unit `directions`, counted from `origin`. */
function ruler(strokes, origin, directions, pen) {
  const [pitch, { centre }] = [gridPitch(strokes.camera), strokes.camera.bounds];
  const sides = directions.flatMap((direction) => [direction, times(direction, -1)]);
  const borders = sides.map((normal) => ({ normal, offset: dot(normal, centre) - GRID_LINES * pitch }));
  return (polygon) => {
    for (const { normal, offset } of borders) {
      if (polygon.some((point) => dot(point, normal) < offset)) polygon = clipped(polygon, normal, offset);
    }
    for (const direction of directions) {
      const start = dot(origin, direction);
      let low = Infinity, high = -Infinity;
      for (const point of polygon) {
        const place = (dot(point, direction) - start) / pitch;
        low = Math.min(low, place);
        high = Math.max(high, place);
      }
      // A line that runs through a corner must not be lost to rounding.
      const first = Math.ceil(low - 1e-6), last = Math.min(2 * GRID_LINES, high + 1e-6 - first);
      for (let n = 0; n <= last; n++) paintCut(strokes, polygon, direction, start + (first + n) * pitch, pen);
    }
  };
}

/** The grid on a flat face of something with a `body`, a `position` and `axes`. */
export function paintFaceGrid(strokes, { polygon, normal }, { body, position, axes }, time, pen) {
  const inPlane = axes.filter((axis) => Math.abs(dot(axis, normal)) < 1e-3);
  ruler(strokes, along(position, body.belt, time), inPlane.length === 2 ? inPlane : tangents(normal), pen)(polygon);
}

/**
 * The grid on those of a fixed solid's `shown` faces that look up. On a hull or a mesh it is as if it were cast
 * from above, which shows their relief. A primitive has it only on its flat faces.
 */
export function paintSolidGrid(strokes, { solid, mesh, shown }, time, pen) {
  const { body, form, axes } = solid;
  const [eye, up] = [solid.ownPoint(strokes.camera.eye), solid.own([0, 0, 1])];
  const level = axes.toSorted((a, b) => Math.abs(a[2]) - Math.abs(b[2])).slice(0, 2);
  const rule = ruler(strokes, along(solid.position, body.belt, time), level, pen);
  for (const face of shown) {
    const normal = mesh.normal(face);
    const rise = Math.sign(mesh.side(face, eye)) * dot(normal, up);
    if (form.given) {
      if (rise > 0.05) rule(solid.triangle(mesh, face));
    } else if (rise > 0.3 && (form.shape.kind === "box" || Math.abs(normal[2]) > 1 - 1e-9)) {
      paintFaceGrid(strokes, { polygon: solid.triangle(mesh, face), normal: turned(axes, normal) }, solid, time, pen);
    }
  }
}
