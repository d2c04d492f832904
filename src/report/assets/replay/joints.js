// The marks of joints. They are faint where a body hides them, since most joints lie inside one.

import { penOf } from "./strokes.js";
import { add, along, clamp, dot, norm, sub, tangents, times, turned } from "./vector.js";

/** The least and the greatest radius of a mark, px. */
const MARK_RADIUS = [2, 7];
/** An axis reaches out of its body, but no farther from its point than this many radii of the mark. */
const LONGEST_AXIS = 12;
const HIDDEN_MARK = 0.5;

function ring(centre, u, v, sides = 20) {
  const angles = Array.from({ length: sides + 1 }, (_, n) => (2 * Math.PI * (n + 0.5)) / sides);
  return angles.map((angle) => along(along(centre, u, Math.cos(angle)), v, Math.sin(angle)));
}

/** Each gives the lines of a mark, as lists of points. `axes` are the child's, and `radius` long. */
const MARKS = {
  /** The axis, a ring about it, and a spoke that turns with the child. */
  hinge({ point, axis, axes, radius, span }) {
    const [u, v] = tangents(axis).map((across) => times(across, radius));
    const spoke = axes.map((own) => along(own, axis, -dot(own, axis))).find((own) => norm(own) > 0.7 * radius);
    const rim = along(point, spoke, radius / norm(spoke));
    return [span.map((end) => along(point, axis, end)), ring(point, u, v), [point, rim]];
  },
  /** The axis with a head at each end. It reaches back to where the child started. */
  slide({ point, base, axis, radius, span, camera }) {
    const travel = dot(sub(base, point), axis);
    const [u, v] = tangents(axis);
    const side = along(times(u, dot(v, camera.back)), v, -dot(u, camera.back));
    const reach = [Math.min(span[0], travel - 2 * radius), Math.max(span[1], travel + 2 * radius)];
    const ends = reach.map((end) => along(point, axis, end));
    const head = (tip, n) => {
      const neck = along(tip, axis, n ? -radius : radius);
      const wing = times(side, (0.6 * radius) / (norm(side) || 1));
      return [add(neck, wing), tip, sub(neck, wing)];
    };
    return [ends, ...ends.map(head)];
  },
  /** Three rings, as of a globe. */
  ball: ({ point, axes }) => axes.map((u, n) => ring(point, u, axes[(n + 1) % 3])),
  /** A cube. */
  weld({ point, axes }) {
    const face = (n, side) => ring(along(point, axes[n], side * Math.SQRT1_2), axes[n + 1], axes[(n + 2) % 3], 4);
    return [face(0, -1), face(0, 1), face(1, -1), face(1, 1)];
  },
};

/** From where to where a body lies along an axis through a point. */
function spanOf(solids, point, axis) {
  const endsOf = (solid) => [-1, 1].map((side) => dot(sub(solid.centre, point), axis) + side * solid.reach(axis));
  const ends = solids.flatMap(endsOf);
  return [ends.reduce((a, b) => Math.min(a, b), 0), ends.reduce((a, b) => Math.max(a, b), 0)];
}

export function paintJoints(strokes, state, theme) {
  const { camera } = strokes;
  const { world } = state;
  const armPen = penOf(theme.ink, 0.55, 1.2);
  for (const { kind, ends, axis: own } of world.joints) {
    const [base, point] = ends.map((end) => state.placeOf(end));
    const [parent, child] = ends.map(({ body }) => state.frames[body]);
    const axis = parent ? turned(parent.axes, own) : own;
    const scale = Math.abs(camera.scaleAt(point));
    const pixels = clamp(0.25 * scale * Math.max(child.body.radius, norm(sub(point, child.position))), ...MARK_RADIUS);
    const radius = pixels / scale;
    const reach = (end, n) => clamp(end + (n ? 4 : -4) * radius, -LONGEST_AXIS * radius, LONGEST_AXIS * radius);
    const span = spanOf(child.solids, point, axis).map(reach);
    const axes = child.axes.map((each) => times(each, radius));
    const lines = MARKS[kind]({ point, base, axis, axes, radius, span, camera });
    // A bob that hangs from a distant point would seem to float, so an arm joins them.
    ends.forEach(({ body, at }, n) => {
      const frame = state.frames[body];
      if (!at || frame.body.fixed || frame.body.parts.some((part) => part.isNear(at, radius))) return;
      strokes.line(n ? point : base, frame.position, armPen);
    });
    // It has no length unless the joint has come apart.
    if (kind !== "slide") lines.push([base, point]);
    const width = clamp(pixels / 4, 1, 1.5);
    const faint = { hidden: HIDDEN_MARK };
    for (const pen of [penOf(theme.sky, 0.45, width + 2, faint), penOf(theme.ink, 0.95, width, faint)]) {
      for (const line of lines) strokes.path(line, pen);
    }
    strokes.dot(point, penOf(theme.ink, 0.95, 2.5 * width, faint));
  }
}
