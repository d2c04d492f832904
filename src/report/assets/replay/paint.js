// Paints one state of a world: ground, solids from back to front, then particles and springs.

import { LIGHT, css, mixed, rgbOf } from "./brush.js";
import { linked, paintGrid, paintGround, paintShadows } from "./ground.js";
import { paintingOrder } from "./solid.js";
import { clamp, dot, hull, norm, sub } from "./vector.js";
import { GHOST_COLOUR } from "./world.js";

/** With more solids than this, only fixed ones take shadows: each pair costs a hull. */
const MUTUAL_SHADOWS = 12;
const MOST_TRAILS = 6;
const MOST_DOTS = 1200;
const WHITE = [255, 255, 255];

function colourOf(brush, state, { body }) {
  if (body.fixed) return brush.theme.fixed;
  return body.colour ? rgbOf(body.colour) : mixed(rgbOf(state.world.colour), WHITE, [0.12, 0.5, 0.3][body.place % 3]);
}

function silhouette({ camera }, solid) {
  const path = new Path2D();
  const seen = solid.points.filter((point) => camera.sees(point));
  for (const [x, y] of hull(seen.map((point) => camera.project(point)))) path.lineTo(x, y);
  path.closePath();
  return path;
}

function paintBall(brush, solid, colour) {
  const { camera, context } = brush;
  if (!camera.sees(solid.position)) return;
  const [x, y] = camera.project(solid.position);
  const radius = solid.shape.radius * camera.scaleAt(solid.position);
  const [dx, dy] = [dot(LIGHT, camera.right), -dot(LIGHT, camera.up)].map((d) => d * radius * 0.6);
  const shading = context.createRadialGradient(x + dx, y + dy, 0, x + dx / 2, y + dy / 2, radius * 1.3);
  shading.addColorStop(0, css(mixed(colour, WHITE, 0.45)));
  shading.addColorStop(0.45, css(colour));
  shading.addColorStop(1, css(colour.map((channel) => channel * 0.5)));
  brush.fill(brush.dots([solid.position], radius), shading);
}

function paintSolid(brush, state, solid) {
  const { body } = solid;
  const colour = colourOf(brush, state, solid);
  const seen = (faces) => faces.map((face) => solid.face(face)).filter((face) => brush.faces(face));
  const faces = solid.shape.kind === "sphere" ? [] : seen(body.mesh.faces);
  if (solid.shape.kind === "sphere") paintBall(brush, solid, colour);
  for (const face of faces) {
    const [path, shade] = [brush.outline([face.polygon]), css(brush.lit(colour, face.normal))];
    brush.fill(path, shade);
    // The stroke closes the hairline that anti-aliasing leaves between neighbours.
    brush.stroke(path, shade, 0.7);
  }
  if (body.track) {
    const marks = seen(body.mesh.marks).map((face) => face.polygon);
    brush.fill(brush.outline(marks), css(body.fixed ? brush.theme.ink : WHITE, body.fixed ? 0.07 : 0.36));
  }
  for (const face of faces.filter(({ flat }) => flat)) {
    const path = brush.outline([face.polygon]);
    if (body.fixed || state.solids.length <= MUTUAL_SHADOWS) {
      brush.within(path, () => {
        if (body.fixed && face.normal[2] > 0.3) paintGrid(brush, face, solid, state.time);
        paintShadows(brush, face, state, solid);
      });
    }
    brush.stroke(path, css(colour.map((channel) => channel * 0.45), 0.55), 0.8);
  }
}

/** Springs and particles that a solid hides still show faintly. */
function paintSoft(brush, state, { soft, points }) {
  const { eye } = brush.camera;
  const colour = rgbOf(state.world.colour);
  const hidden = new Set(points.filter((p) => state.solids.some((solid) => solid.hides(p, eye))));
  const springs = linked(soft.links, points);
  const width = clamp(30 / Math.sqrt(springs.length), 0.5, 1.6);
  const spacing = springs.length ? norm(sub(...springs[0])) * brush.camera.scaleAt(springs[0][0]) : Infinity;
  const radius = clamp(Math.min(22 / Math.sqrt(points.length), spacing / 4), 1.2, 4.5);
  for (const behind of [true, false]) {
    const part = springs.filter(([a, b]) => (hidden.has(a) && hidden.has(b)) === behind);
    brush.stroke(brush.segments(part), css(colour, behind ? 0.14 : 0.8), width);
    if (points.length > MOST_DOTS && springs.length) continue;
    const dots = brush.dots(points.filter((point) => hidden.has(point) === behind), radius);
    brush.fill(dots, css(colour, behind ? 0.18 : 1));
  }
  brush.fill(brush.dots(soft.pins.map((pin) => points[pin]), radius + 1), css(brush.theme.ink));
}

/** The scene's own springs, between bodies or to a point. */
function paintTethers(brush, state) {
  const place = ({ body, soft, particle, point }) =>
    point ?? state.places[body] ?? state.softs[soft].points[particle];
  const tethers = state.world.tethers.map((ends) => ends.map(place));
  brush.stroke(brush.segments(tethers), css(brush.theme.ink, 0.7), 2.5, [1.5, 2.5]);
  brush.fill(brush.dots(tethers.flat(), 2.5), css(brush.theme.ink, 0.8));
}

function paintTrail(brush, state, solid, magnify) {
  const { body } = solid;
  if (body.fixed || !body.track || !state.recorded || state.world.free.length > MOST_TRAILS) return;
  const trail = [...state.world.trail(body, state.time, magnify), solid.position];
  const steps = trail.slice(1).map((point, index) => [trail[index], point]);
  brush.stroke(brush.segments(steps), css(rgbOf(body.colour ?? state.world.colour), 0.7), 1.4);
}

export function paintWorld(brush, state, lowest, magnify) {
  paintGround(brush, state, lowest);
  for (const solid of paintingOrder(state.solids, brush.camera.eye)) {
    paintTrail(brush, state, solid, magnify);
    paintSolid(brush, state, solid);
  }
  for (const soft of state.softs) paintSoft(brush, state, soft);
  paintTethers(brush, state);
  if (state.ghost) paintRecording(brush, state.ghost);
}

/** A body at its recorded pose, seen through. Its edges show how it has turned. */
function paintRecording(brush, solid) {
  const path = silhouette(brush, solid);
  const faces = solid.body.mesh.faces.map((face) => solid.face(face)).filter((face) => face.flat && brush.faces(face));
  brush.fill(path, css(rgbOf(GHOST_COLOUR), 0.3));
  brush.stroke(brush.outline(faces.map((face) => face.polygon)), css(brush.theme.ink, 0.55), 1);
  brush.stroke(path, css(brush.theme.ink, 0.8), 1.3);
}

/** Another variant's free bodies, seen through, over a painted world. */
export function paintGhost(brush, state, magnify) {
  const colour = rgbOf(state.world.colour);
  for (const solid of state.solids.filter(({ body }) => !body.fixed)) {
    const path = silhouette(brush, solid);
    brush.fill(path, css(colour, 0.28));
    brush.stroke(path, css(colour), 1.5);
    paintTrail(brush, state, solid, magnify);
  }
  brush.context.globalAlpha = 0.55;
  for (const soft of state.softs) paintSoft(brush, state, soft);
  brush.context.globalAlpha = 1;
}

/** Dashed outlines where the free bodies started, against which a magnified creep shows. */
export function paintStart(brush, start) {
  for (const solid of start.solids.filter(({ body }) => !body.fixed)) {
    brush.stroke(silhouette(brush, solid), css(brush.theme.ink, 0.6), 1, [4, 3]);
  }
}
