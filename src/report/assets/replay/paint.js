// Paints one state of a world with a depth buffer: first its surfaces, then the lines among them.

import { WHITE, mixed, rgbOf } from "./colour.js";
import { gridPen, paintCut, paintFaceGrid, paintSolidGrid } from "./grid.js";
import { groundOf } from "./ground.js";
import { paintJoints } from "./joints.js";
import { withSharedScenery } from "./scenery.js";
import { shadedImage } from "./shading.js";
import { ShadowMap } from "./shadow.js";
import { Strokes, penOf } from "./strokes.js";
import { Surfaces } from "./surfaces.js";
import { clamp, dot, norm, sub, times } from "./vector.js";

const MOST_TRAILS = 6;
const MOST_DOTS = 1200;
/** A mesh with more creases than this is rough all over, and lines along them would blacken it. */
const MOST_CREASES = 3000;
/** Particles rest a little inside what they lie on, px. */
const PARTICLE_SLACK = 1.5;

function finishOf(colour, owner, { gloss = 0, isHazy = false, yields = 1 }) {
  return { colour: Float64Array.from(colour), owner, gloss, isHazy, yields };
}

function colourOf(theme, state, { body }) {
  if (body.fixed) return theme.fixed;
  return body.colour ? rgbOf(body.colour) : mixed(rgbOf(state.world.colour), WHITE, [0.12, 0.5, 0.3][body.place % 3]);
}

/** Returns what the solid's lines are drawn from. */
function addSolid(surfaces, theme, solid, colour, owner) {
  const { body, form } = solid;
  const mesh = solid.meshFor(surfaces.camera);
  const gloss = form.shape.kind === "sphere" ? 0.3 : 0;
  const marked = body.fixed ? mixed(colour, theme.ink, 0.07) : mixed(colour, WHITE, 0.36);
  const finishes = [colour, body.track ? marked : colour].map((own) => finishOf(own, owner, { gloss }));
  return { solid, mesh, colour, owner, shown: surfaces.addSolid(solid, mesh, ...finishes) };
}

function paintCreases(strokes, { solid, mesh, colour, owner }) {
  if (mesh.creases.length > MOST_CREASES) return;
  const eye = solid.ownPoint(strokes.camera.eye);
  const pen = penOf(times(colour, 0.45), 0.7, 0.8, { owner });
  for (const { ends, faces } of mesh.creases) {
    if (solid.form.isClosed && faces.every((face) => mesh.side(face, eye) <= 0)) continue;
    strokes.line(solid.place(mesh.points[ends[0]]), solid.place(mesh.points[ends[1]]), pen);
  }
}

/** A rounded hull has no creases to show its rotation by, so it gets a seam about each of its axes. */
function paintSeams(strokes, { solid, mesh, owner, shown }) {
  const pen = penOf(WHITE, 0.55, 1.5, { owner, isConfined: true });
  for (const triangle of shown.map((face) => solid.triangle(mesh, face))) {
    for (const axis of solid.axes) paintCut(strokes, triangle, axis, dot(axis, solid.centre), pen);
  }
}

function paintGroundLines(strokes, theme, piece, time) {
  const { polygon, plane, owner, isHazy, rim } = piece;
  if (plane && strokes.camera.faces(piece)) paintFaceGrid(strokes, piece, plane, time, gridPen(theme, owner, isHazy));
  if (rim) strokes.path([...polygon, polygon[0]], penOf(theme.ink, rim, 0.9, { owner, isHazy }));
}

/** Springs and particles that a solid hides still show faintly. */
function paintSoft(strokes, theme, { world }, { soft: { links, pins }, points }, alpha) {
  const colour = rgbOf(world.colour);
  const hiding = { hidden: 0.18, slack: PARTICLE_SLACK };
  const springPen = penOf(colour, 0.8 * alpha, clamp(30 / Math.sqrt(links.length / 2), 0.5, 1.6), hiding);
  for (let at = 0; at < links.length; at += 2) strokes.line(points[links[at]], points[links[at + 1]], springPen);
  const [a, b] = [points[links[0]], points[links[1]]];
  const spacing = links.length ? norm(sub(a, b)) * strokes.camera.scaleAt(a) : Infinity;
  const width = 2 * clamp(Math.min(22 / Math.sqrt(points.length), spacing / 4), 1.2, 4.5);
  const dotPen = penOf(colour, alpha, width, hiding);
  const pinPen = penOf(theme.ink, alpha, width + 2, { ...hiding, hidden: 0.5 });
  if (points.length <= MOST_DOTS || !links.length) for (const point of points) strokes.dot(point, dotPen);
  for (const pin of pins) strokes.dot(points[pin], pinPen);
}

/** The scene's own springs, between bodies or to a point. They too are faint inside a body. */
function paintTethers(strokes, theme, state) {
  const hiding = { hidden: 0.45, slack: PARTICLE_SLACK };
  for (const ends of state.world.tethers) {
    const places = ends.map((end) => state.placeOf(end));
    strokes.path(places, penOf(theme.ink, 0.7, 2.5, { ...hiding, dash: 4 }));
    for (const place of places) strokes.dot(place, penOf(theme.ink, 0.8, 5, hiding));
  }
}

function paintTrails(strokes, { world, frames, time, recorded }, magnify) {
  if (!recorded || world.free.length > MOST_TRAILS) return;
  for (const { body, position } of frames.filter(({ body }) => !body.fixed && body.track)) {
    strokes.path([...world.trail(body, time, magnify), position], penOf(rgbOf(body.colour ?? world.colour), 0.7, 1.4));
  }
}

/** The image of the first of the `states`, with the trails and soft bodies of the others. It is valid until the next call. */
export function pictureOf(states, { camera, theme, density, lowest, magnify }) {
  const [state, ghosts] = [withSharedScenery(states, camera), states.slice(1)];
  const surfaces = new Surfaces(camera, density);
  const drawn = state.solids.map((solid, n) => addSolid(surfaces, theme, solid, colourOf(theme, state, solid), n + 1));
  const ground = groundOf(state.planes, camera, lowest).map((piece, n) => ({ ...piece, owner: drawn.length + 1 + n }));
  // A plane that is seen from behind is clear.
  for (const piece of ground.filter((each) => camera.faces(each))) {
    surfaces.addPolygon(piece, finishOf(piece.isHazy ? theme.ground : theme.fixed, piece.owner, piece));
  }
  const image = shadedImage(surfaces, new ShadowMap(camera, state), theme.sky);
  const strokes = new Strokes(surfaces, image);
  for (const piece of ground) paintGroundLines(strokes, theme, piece, state.time);
  for (const each of drawn) {
    const { solid, owner } = each;
    if (solid.body.fixed) paintSolidGrid(strokes, each, state.time, gridPen(theme, owner, false));
    else if (solid.form.given?.isCurved && solid.body.track) paintSeams(strokes, each);
    paintCreases(strokes, each);
  }
  for (const each of [state, ...ghosts]) {
    paintTrails(strokes, each, magnify);
    for (const soft of each.softs) paintSoft(strokes, theme, each, soft, each === state ? 1 : 0.55);
  }
  paintTethers(strokes, theme, state);
  paintJoints(strokes, state, theme);
  return image;
}
