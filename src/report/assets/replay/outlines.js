// Bodies that are seen through, over a finished picture. Nothing hides them.

import { css, rgbOf } from "./colour.js";
import { patchOf } from "./ground.js";
import { ownScenery } from "./scenery.js";
import { clamp, dot, hull, sub } from "./vector.js";
import { GHOST_COLOUR } from "./world.js";

/** The convex outline of points, anticlockwise on the canvas. */
function outlineOf(camera, points) {
  const path = new Path2D();
  const seen = points.filter((point) => camera.sees(point)).map((point) => camera.project(point));
  hull(seen).forEach(([x, y], n) => path[n ? "lineTo" : "moveTo"](x, y));
  path.closePath();
  return path;
}

/** The outlines of convex solids, as one path. All run the same way round, so their overlaps fill once. */
function silhouettes({ camera }, solids) {
  const path = new Path2D();
  for (const solid of solids) path.addPath(outlineOf(camera, solid.meshFor(camera).points.map((point) => solid.place(point))));
  return path;
}

const freeSolids = (state) => state.solids.filter(({ body }) => !body.fixed);

/** The creases of solids that face the camera, as one path. */
function frontEdges(brush, solids) {
  const edgesOf = (solid) => {
    const [mesh, eye] = [solid.meshFor(brush.camera), solid.ownPoint(brush.camera.eye)];
    const seen = mesh.creases.filter(({ faces }) => faces.some((face) => mesh.side(face, eye) > 0));
    return seen.map(({ ends }) => ends.map((end) => solid.place(mesh.points[end])));
  };
  return brush.segments(solids.flatMap(edgesOf));
}

/** A body at its recorded pose. Its edges show how it has turned. */
export function paintRecording(brush, solids) {
  const path = silhouettes(brush, solids);
  brush.fill(path, css(rgbOf(GHOST_COLOUR), 0.3));
  brush.stroke(frontEdges(brush, solids), css(brush.theme.ink, 0.55), 1);
  brush.stroke(path, css(brush.theme.ink, 0.8), 1.3);
}

/** Another variant's free bodies. */
export function paintGhost(brush, state) {
  const [colour, path] = [rgbOf(state.world.colour), silhouettes(brush, freeSolids(state))];
  brush.fill(path, css(colour, 0.28));
  brush.stroke(frontEdges(brush, freeSolids(state)), css(colour, 0.6));
  brush.stroke(path, css(colour), 1.5);
}

/** The scenery in which overlaid `states` differ, each in its variant's colour. */
export function paintOwnScenery(brush, states) {
  for (const state of states) {
    const { planes, solids } = ownScenery(state, states, brush.camera);
    const [colour, path] = [rgbOf(state.world.colour), silhouettes(brush, solids)];
    for (const plane of planes) path.addPath(outlineOf(brush.camera, patchOf(plane, brush.camera)));
    brush.fill(path, css(colour, 0.1));
    brush.stroke(frontEdges(brush, solids), css(colour, 0.5));
    brush.stroke(path, css(colour, 0.8));
  }
}

/** Dashed outlines where the free bodies started, against which a magnified creep shows. */
export function paintStart(brush, start) {
  brush.stroke(silhouettes(brush, freeSolids(start)), css(brush.theme.ink, 0.6), 1, [4, 3]);
}

function paintSoftOutline(brush, { soft: { links }, points }, colour) {
  const springs = Array.from({ length: links.length / 2 }, (_, n) => [points[links[2 * n]], points[links[2 * n + 1]]]);
  brush.stroke(brush.segments(springs), css(colour, 0.7), clamp(10 / Math.sqrt(springs.length), 0.3, 1.5));
  brush.fill(brush.dots(points, clamp(12 / Math.sqrt(points.length), 0.5, 2.5)), css(colour, 0.7));
}

/** The outlines of `all` free and soft bodies, or else of those that have sunk through a plane and would be lost. */
export function paintOutlines(brush, state, all) {
  for (const soft of all ? state.softs : []) paintSoftOutline(brush, soft, rgbOf(state.world.colour));
  const isUnder = (solid, { position, normal }) => dot(sub(solid.centre, position), normal) < -0.5 * solid.reach(normal);
  const hasSunk = ({ solids }) => state.planes.some((plane) => solids.every((solid) => isUnder(solid, plane)));
  for (const { body, solids } of state.frames.filter((frame) => !frame.body.fixed && (all || hasSunk(frame)))) {
    const [colour, path] = [rgbOf(body.colour ?? state.world.colour), silhouettes(brush, solids)];
    brush.fill(path, css(colour, 0.3));
    brush.stroke(path, css(colour, 0.9), 1.2);
  }
}
