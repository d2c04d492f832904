// Bodies that are seen through, over a finished picture. Nothing hides them.

import { css, rgbOf } from "./colour.js";
import { dot, hull, sub } from "./vector.js";
import { GHOST_COLOUR } from "./world.js";

/** The outlines of convex solids, as one path. All run the same way round, so their overlaps fill once. */
function silhouettes({ camera }, solids) {
  const path = new Path2D();
  for (const solid of solids) {
    const seen = solid.meshFor(camera).points.map((point) => solid.place(point)).filter((point) => camera.sees(point));
    hull(seen.map((point) => camera.project(point))).forEach(([x, y], n) => path[n ? "lineTo" : "moveTo"](x, y));
    path.closePath();
  }
  return path;
}

const freeSolids = (state) => state.solids.filter(({ body }) => !body.fixed);

/** A body at its recorded pose. Its edges show how it has turned. */
export function paintRecording(brush, solids) {
  const edgesOf = (solid) => {
    const [mesh, eye] = [solid.meshFor(brush.camera), solid.ownPoint(brush.camera.eye)];
    const seen = mesh.creases.filter(({ faces }) => faces.some((face) => mesh.side(face, eye) > 0));
    return seen.map(({ ends }) => ends.map((end) => solid.place(mesh.points[end])));
  };
  const path = silhouettes(brush, solids);
  brush.fill(path, css(rgbOf(GHOST_COLOUR), 0.3));
  brush.stroke(brush.segments(solids.flatMap(edgesOf)), css(brush.theme.ink, 0.55), 1);
  brush.stroke(path, css(brush.theme.ink, 0.8), 1.3);
}

/** Another variant's free bodies. */
export function paintGhost(brush, state) {
  const [colour, path] = [rgbOf(state.world.colour), silhouettes(brush, freeSolids(state))];
  brush.fill(path, css(colour, 0.28));
  brush.stroke(path, css(colour), 1.5);
}

/** Dashed outlines where the free bodies started, against which a magnified creep shows. */
export function paintStart(brush, start) {
  brush.stroke(silhouettes(brush, freeSolids(start)), css(brush.theme.ink, 0.6), 1, [4, 3]);
}

/** The outlines of `all` free bodies, or else of those that have sunk through a plane and would be lost. */
export function paintOutlines(brush, state, all) {
  const isUnder = (solid, { position, normal }) => dot(sub(solid.centre, position), normal) < -0.5 * solid.reach(normal);
  const hasSunk = ({ solids }) => state.planes.some((plane) => solids.every((solid) => isUnder(solid, plane)));
  for (const { body, solids } of state.frames.filter((frame) => !frame.body.fixed && (all || hasSunk(frame)))) {
    const [colour, path] = [rgbOf(body.colour ?? state.world.colour), silhouettes(brush, solids)];
    brush.fill(path, css(colour, 0.3));
    brush.stroke(path, css(colour, 0.9), 1.2);
  }
}
